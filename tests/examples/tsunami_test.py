"""The tsunami example against exact solutions, and the flags that count in simulated time."""

import h5py
import numpy as np
from example_case import ExampleTest
from programs import main

GRAVITY = 9.81


class Tsunami(ExampleTest):
    program = "tsunami"

    def test_a_lake_stays_at_rest_over_any_bed(self):
        bed = np.random.default_rng(1).normal(-1, 2, (31, 43))
        depth = np.maximum(0.3 - bed, 0)
        self.assertGreater((depth == 0).mean(), 0.2)
        end = self.simulate("--spacing 1 --steps 300", *self.inputs(bed=bed, depth=depth))
        np.testing.assert_allclose(end["depth"], depth, rtol=0, atol=1e-13)
        self.assertLess(max(np.abs(end[name]).max() for name in ("flow_x", "flow_y")), 1e-12)

    def test_ritters_dam_break(self):
        errors = []
        for cells in (100, 400):
            x = (np.arange(cells) + 0.5) * 100 / cells - 50
            depth = np.tile(1.0 * (x < 0), (3, 1))
            given = self.inputs(bed=0 * depth, depth=depth)
            end = self.simulate(f"--spacing {100 / cells} --until 6", *given)
            wave = GRAVITY**0.5
            exact = (2 * wave - np.clip(x / 6, -wave, 2 * wave)) ** 2 / (9 * GRAVITY)
            self.assertEqual(end["time"], 6)
            errors.append(np.abs(end["depth"] - exact).sum() / depth.sum())
        print("errors", errors)
        self.assertLess(errors[1], min(0.004, errors[0] / 3))

    def test_thackers_bowl(self):
        # A plane surface that goes round: J. Fluid Mech. 107 (1981).
        cells, deepest, swing = 120, 0.1, 0.5
        rate = (2 * GRAVITY * deepest) ** 0.5
        x = (np.arange(cells) + 0.5) * 4 / cells - 2
        y = x[:, None]
        bed = deepest * (x**2 + y**2 - 1)

        def depth(time):
            tilt = 2 * x * np.cos(rate * time) + 2 * y * np.sin(rate * time)
            return np.maximum(swing * deepest * (tilt - swing) - bed, 0)

        given = self.inputs(bed=bed, depth=depth(0), flow_y=swing * rate * depth(0))
        time = 1.25 * 2 * np.pi / rate
        end = self.simulate(f"--spacing {4 / cells} --until {time}", *given)
        error = np.abs(end["depth"] - depth(time)).sum() / depth(0).sum()
        print("error", error)
        self.assertLess(error, 0.05)
        self.assertAlmostEqual(end["depth"].sum() / depth(0).sum(), 1, delta=1e-13)

    def test_the_defaults_conserve_mass_at_any_size(self):
        for size in ("2x2", "5x90", "97x61"):
            end = self.simulate(f"--size {size}")
            volumes = np.array([row["volume"] for row in self.monitors()])
            np.testing.assert_allclose(volumes, volumes[0], rtol=1e-13)
            self.assertEqual(end["time"], 1500)
            self.assertLess(np.abs(end["surface"]).max(), 8)

    def test_verify(self):
        self.verify()


class SimulatedTime(ExampleTest):
    program = "tsunami"
    flags = (
        "--size 33x25 --snapshot-interval 70 --monitor-interval 30 --image-interval 140 "
        "--probe 25e3,30e3 --probe-interval 25 --probe-fields depth --until"
    )

    def history(self):
        snapshots = [self.read(path) for path in sorted(self.out.glob("snapshot_*.hdf"))]
        return {
            "snapshots": [(each["time"], each["depth"].tobytes()) for each in snapshots],
            "probes": list(zip(self.probes()["time"], self.probes()["depth"].ravel(), strict=True)),
            "monitors": [(row["time"], row["highest"]) for row in self.monitors()],
        }

    def test_output_lands_on_its_times_also_across_a_restart(self):
        self.simulate(f"{self.flags} 420")
        whole = self.history()
        for name, interval in (("snapshots", 70), ("probes", 25), ("monitors", 30)):
            self.assertEqual([time for time, _ in whole[name]], list(range(0, 421, interval)))
        self.assertEqual(len(list(self.out.glob("*.png"))), 4)

        self.simulate(f"{self.flags} 420 --checkpoint-every 7 --keep 100", ranks=2)
        first = min(self.out.glob("checkpoint_*.hdf"))
        with h5py.File(first) as file:
            self.assertLess(file.attrs["time"], 200)
        self.launch("tsunami", "--restart", first, "--output", self.out, ranks=3)
        self.assertEqual(self.history(), whole)

    def test_bad_intervals(self):
        self.refused("--snapshot-interval -1", "must not be negative")
        self.refused("--probe-every 2 --probe-interval 3", "not both")

    def test_a_bad_step_names_its_cell(self):
        depth = np.ones((9, 12))
        depth[4, 7] = -1
        message = self.launch("tsunami", *self.inputs(depth=depth), ranks=2, status=1).stderr
        self.assertRegex(message, r"stable_dt is NaN at step 0 .* cell \(7, 4\)")

    def test_parameters_have_help_and_bounds(self):
        text = " ".join(self.launch("tsunami", "--help").stdout.split())
        self.assertIn("--courant X The Courant number; above 0 and at most 0.5 [0.45]", text)
        (self.folder / "run.toml").write_text("courant = 0\n")
        for flags in ("--courant 0.6", "--config run.toml"):
            self.assertIn("courant", self.refused(flags, "above 0 and at most 0.5"))


if __name__ == "__main__":
    main()
