"""halogen::Images: frames written while running, on several ranks."""

import numpy as np
from programs import main
from sample_job import SampleTest, levels, ramp, read_png


def image(folder, field="-", component="-", plane="-", colormap="gray", span="-"):
    return ("image", folder, field, component, plane, colormap, span)


class ImagesTest(SampleTest):
    def frame(self, folder, field="value"):
        return read_png(self.folder / folder / f"{field}_00000000.png")[..., 0]

    def test_fields_components_and_ranges(self):
        self.make(
            (7, 5),
            image("a"),
            image("b", "twice", span="100:610"),
            image("c", "flow", span="0:255"),
            image("d", "flow", 1, span="0:255"),
            ranks=4,
        )
        x = np.indices((5, 7))[1]
        np.testing.assert_array_equal(self.frame("a"), levels(ramp(5, 7)))
        np.testing.assert_array_equal(self.frame("b", "twice"), np.clip(ramp(5, 7) - 50, 0, 255))
        np.testing.assert_array_equal(self.frame("c", "flow"), 5 * x)
        np.testing.assert_array_equal(self.frame("d", "flow"), 4 * x)

    def test_slices_that_some_ranks_lack(self):
        self.make(
            (5, 4, 6),
            image("z", span="30000:30400"),
            image("y", plane="y=3"),
            image("x", plane="X=0"),
            ranks=4,
        )
        grid = ramp(6, 4, 5)
        np.testing.assert_array_equal(self.frame("z"), levels(grid[3], 30000, 30400))
        np.testing.assert_array_equal(self.frame("y"), levels(grid[:, 3]))
        np.testing.assert_array_equal(self.frame("x"), levels(grid[..., 0]))

    def test_a_wide_grid_is_strided(self):
        self.make((4100, 8), image("out"), ranks=3)
        np.testing.assert_array_equal(self.frame("out"), levels(ramp(8, 4100)[::3, ::3]))

    def test_a_run_writes_step_zero_and_each_multiple(self):
        self.make((16,), ("film", "out", 2), ("run", 5), ranks=2)
        names = sorted(path.name for path in self.folder.glob("out/*.png"))
        self.assertEqual(names, [f"value_{step:08}.png" for step in (0, 2, 4)])
        curve = self.frame("out") < 255
        self.assertEqual([curve[0, 0], curve[-1, -1], curve[-1, 0], curve[0, -1]], [1, 1, 0, 0])

    def test_bad_options(self):
        cases = {
            "no field 'other'": image("out", "other"),
            "no component 2": image("out", "flow", 2),
            "outside the 3x3x3 grid": image("out", plane="z=3"),
            "not x=CELL": image("out", plane="w=1"),
            "no colour map 'jet'": image("out", colormap="jet"),
            "LOW below HIGH": image("out", span="2:1"),
            "cannot write": image("script/out"),
        }
        for message, answer in zip(
            cases, self.job((3, 3, 3), *cases.values(), ranks=2), strict=True
        ):
            self.assertIn(message, answer)


if __name__ == "__main__":
    main()
