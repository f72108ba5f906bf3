"""Where input files lie: for the flags, and for halogen::load."""

import unittest

import h5py
import numpy as np
from input_case import GRID, InputTest
from input_files import has_library
from programs import main

needs_udunits = unittest.skipUnless(has_library("udunits2"), "needs UDUNITS-2")
VELOCITY = np.full((12, 14), 1500.0)


class CoordinatesTest(InputTest):
    def placed(self, values, x, y, units="", dtype="f8"):
        """`x` and `y` are the first coordinate and the step."""
        name = next(self.names)
        with h5py.File(self.folder / name, "w") as file:
            file["data"] = values
            for axis, (label, (first, step)) in enumerate((("y", y), ("x", x))):
                file[label] = (first + step * np.arange(values.shape[axis])).astype(dtype)
                file[label].attrs["units"] = units
                file[label].make_scale(label)
                file["data"].dims[axis].attach_scale(file[label])
        return name

    def grid_of(self, program, *flags, ranks=None):
        """The spacing and origin of a run."""
        out = self.path()
        self.launch(program, *flags, "--steps", 0, "--output", out, ranks=ranks)
        found = self.report("info", out / "snapshot_00000000.hdf")
        return found["spacing"] + found["origin"]

    def refusal(self, program, *flags):
        return self.launch(program, *flags, "--steps", 0, status=2).stderr

    def test_they_give_the_spacing_and_origin_unless_those_are_typed(self):
        init = "--init=velocity=" + self.placed(VELOCITY, (1000, 25), (500, -25), "m")
        self.assertEqual(self.grid_of("wave2d", init), [25, 25, 987.5, 212.5])
        self.assertEqual(self.grid_of("wave2d", init, "--origin", "1,2"), [25, 25, 1, 2])
        cut = ("--init-box", "2:12,1:11", "--init-pad", 3)
        self.assertEqual(self.grid_of("wave2d", init, *cut, ranks=2), [25, 25, 962.5, 162.5])
        self.assertEqual(self.grid_of("wave2d", init, "--ignore-coordinates"), [10, 10, 0, 0])

    def test_floats_give_the_numbers_that_were_meant(self):
        source = self.placed(GRID, (130.05, 0.1), (50.45, -0.1), dtype="f4")
        self.assertEqual(
            self.grid_of("heat2d", "--init=temperature=" + source), [0.1, 0.1, 130, 50]
        )
        source = self.placed(VELOCITY, (7000, 100 / 3), (0, 100 / 3), dtype="f4")
        dx, dy, *_ = self.grid_of("wave2d", "--init=velocity=" + source)
        self.assertEqual(dx, dy)
        self.assertAlmostEqual(dx, 100 / 3, 4)

    def test_numbers_of_cells_are_no_coordinates(self):
        source = self.placed(VELOCITY, (0, 1), (0, 1))
        self.assertEqual(self.grid_of("wave2d", "--init=velocity=" + source), [10, 10, 0, 0])

    @needs_udunits
    def test_units(self):
        in_km = "--init=bed=" + self.placed(-VELOCITY, (2.045, 0.09), (0.045, 0.09), "kilometres")
        self.assertEqual(self.grid_of("tsunami", in_km), [90, 90, 2000, 0])
        in_degrees = "--init=bed=" + self.placed(-VELOCITY, (10, 0.01), (40, 0.01), "degree")
        self.assertRegex(self.refusal("tsunami", in_degrees), "in degrees, but.* in m.*--spacing")
        self.assertEqual(self.grid_of("tsunami", in_degrees, "--spacing", 90), [90, 90, 0, 0])

    @needs_udunits
    def test_files_must_lie_on_one_grid(self):
        u = "--init=u=" + self.placed(GRID / 999, (1000, 20), (0, 20), "m")
        same = self.placed(GRID / 999, (1, 0.02), (0.08, -0.02), "km", "f4")
        self.assertEqual(self.grid_of("gray_scott", u, "--init=v=" + same), [20, 20, 990, -10])
        for x in ((1010, 20), (1000, 21)):
            other = self.placed(GRID / 999, x, (0, 20), "m")
            said = self.refusal("gray_scott", u, "--init=v=" + other)
            self.assertRegex(said, f"{other}:data lie on different grids: along x")

    def test_uneven_coordinates_are_refused_within_the_box(self):
        source = self.hdf5(GRID, dimensions={"y": [30, 14, 6, 4, 2], "x": 10 * np.arange(7)})
        init = "--init=temperature=" + source
        self.assertIn("unevenly spaced coordinates 'y'", self.refusal("heat2d", init))
        self.assertEqual(self.grid_of("heat2d", init, "--init-box", "0:7,0:3"), [10, 2, -5, 1])

    @needs_udunits
    def test_load_takes_only_a_file_that_lies_on_the_grid(self):
        # The sample's cells measure 0.5 by 2, from the origin.
        good = [
            self.placed(GRID, (0.25, 0.5), (1, 2)) + "\tunit=",
            self.placed(GRID, (0, 0.5), (0, 2)) + "\tunit=",
            self.placed(GRID, (25, 50), (100, 200), "cm") + "\tunit=m",
            self.placed(GRID, (0, 1), (0, 1)) + "\tunit=",
        ]
        self.loads((7, 5), [("value", source, GRID) for source in good], ranks=2)
        bad = [
            ((0.25, 0.5), (11, 2), "", "origin 10 along y, but the grid has .* origin 0"),
            ((0.5, 1), (1, 2), "", "spacing 1 .* along x, but .* 0.5.*ignore_coordinates"),
            ((0.25, 0.5), (1, 2), "degrees", "in degrees along x"),
        ]
        self.refuses([("value", self.placed(GRID, *at) + "\tunit=m", why) for *at, why in bad])


if __name__ == "__main__":
    main()
