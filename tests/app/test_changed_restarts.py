"""A restart applies or refuses each difference from the job before it."""

import shutil

import h5py
import numpy as np
from jobs import JobTest, datasets, heat, hot_half
from programs import main


class ChangedRestarts(JobTest):
    def checkpoints(self):
        return {path: path.read_bytes() for path in self.folder.glob("out/*.hdf")}

    def assert_refused(self, program, flags, message, **how):
        saved = self.checkpoints()
        self.refused(program, f"--restart out {flags}", message, **how)
        self.assertEqual(self.checkpoints(), saved)

    def save(self, name, values, first=0.0, apart=None):
        """An HDF5 file, whose cells' centres are `apart` if that is given."""
        with h5py.File(self.folder / name, "w") as file:
            file["temperature"] = values
            for axis, label in enumerate("yx" if apart else ""):
                file[label] = first + apart * np.arange(values.shape[axis])
                file[label].make_scale(label)
                file["temperature"].dims[axis].attach_scale(file[label])

    def test_init_is_compared_by_its_values(self):
        start = np.random.default_rng(1).uniform(0, 1, (6, 9))
        np.save(self.folder / "a.npy", start)
        self.job("heat2d", "--restart out --init temperature=a.npy --steps 2")
        self.save("moved.hdf", start)
        self.job("heat2d", "--restart out --init temperature=moved.hdf --steps 4", ranks=2)
        np.save(self.folder / "a.npy", start + (start == start.max()))
        for steps in (4, 6):  # Finished, and not.
            flags = f"--init temperature=a.npy --steps {steps}"
            self.assert_refused("heat2d", flags, "--init temperature=a.npy is not what")
        self.assert_refused("heat2d", "--init temperature=typo.npy", "cannot read typo.npy")
        (self.folder / "a.npy").unlink()
        self.job("heat2d", "--restart out --init temperature=a.npy --steps 6")
        self.assert_bits(self.temperature(6), heat(start, 6, 0.2))

    def test_init_cannot_join_a_run_that_had_none(self):
        self.job("heat2d", "--restart out --size 9x6 --steps 2")
        np.save(self.folder / "a.npy", np.ones((6, 9)))
        self.assert_refused("heat2d", "--init temperature=a.npy --steps 4", "it filled nothing")

    def test_a_files_coordinates_give_the_grid_and_outlast_it(self):
        self.save("a.hdf", np.ones((6, 9)), first=1000, apart=25)
        flags = "--init temperature=a.hdf --steps"
        self.job("heat2d", f"{flags} 0 --spacing 2 --output typed")
        self.assertEqual(list(datasets(self.path(0, "typed"))["x"][:2]), [1, 3])
        self.job("heat2d", f"--restart out {flags} 1")
        self.save("a.hdf", np.ones((6, 9)), first=1050, apart=25)
        self.assert_refused("heat2d", f"{flags} 2", "a.hdf has the spacing .* and origin")
        (self.folder / "a.hdf").unlink()
        self.job("heat2d", "--restart out --steps 2")
        self.assertEqual(list(datasets(self.path(2))["x"][:2]), [1000, 1025])

    def test_the_grid_cannot_change(self):
        self.job("heat2d", "--restart out --size 8x8 --steps 1")
        self.assert_refused("heat2d", "--steps 2 --spacing 2", "is 1,1, but --spacing is 2,2")
        self.assert_refused("heat2d", "--steps 2 --origin -3", "is 0,0, but --origin is -3,-3")
        text = self.job("heat2d", "--restart out --steps 2 --spacing 1 --origin 0").stdout
        self.assertNotIn("restarted with", text)

    def test_a_finished_run_refuses_a_change(self):
        self.job("heat2d", "--restart out --size 8x8 --steps 3")
        self.assert_refused("heat2d", "--alpha 0.1", "--alpha 0.1 would have no effect")

    def test_a_flag_that_is_turned_off_reaches_configure(self):
        self.job("mixer", "--restart out --steps 2 --doubled")
        text = self.job("mixer", "--restart out --steps 4 --doubled false").stdout
        self.assertIn("restarted with --gain 1 --doubled false", text)
        self.assertEqual([self.parameter("gain", step) for step in (2, 4)], [2, 1])

    def test_faces_that_are_not_named_stay(self):
        self.job("heat2d", "--restart out --size 8x6 --steps 2 --boundary mirror")
        for steps in (4, 6):
            self.job("heat2d", f"--restart out --steps {steps} --boundary x=mirror")
        self.assert_bits(self.temperature(6), heat(hot_half(6, 8), 6, 0.2, "mirror"))

    def test_a_checkpoint_without_settings_takes_changed_flags(self):
        self.job("heat2d", "--restart out --size 8x6 --steps 2 --spacing 3")
        shutil.copy(self.path(2, kind="checkpoint"), self.folder / "old.hdf")
        with h5py.File(self.folder / "old.hdf", "r+") as file:
            for name in ("program_settings", "input_grid", "init"):
                del file["halogen/notes"].attrs[name]
        self.refused("heat2d", "--restart old.hdf --steps 4 --spacing 1", "--spacing is 1,1")
        self.job("heat2d", "--restart old.hdf --steps 4 --alpha 0.1")
        self.assert_bits(self.temperature(4), heat(heat(hot_half(6, 8), 2, 0.2), 2, 0.1))


main()
