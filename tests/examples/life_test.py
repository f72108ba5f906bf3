"""The life example, on famous patterns and against NumPy."""

import numpy as np
from example_case import ExampleTest
from programs import main

# Cell positions from Stephen Silver's Life Lexicon (CC BY-SA 3.0).
PATTERNS = {
    "r-pentomino": ["b2o", "2o", "bo"],
    "diehard": ["6bo", "2o", "bo3b3o"],
    "gosper-gun": [
        "24bo",
        "22bobo",
        "12b2o6b2o12b2o",
        "11bo3bo4b2o12b2o",
        "2o8bo5bo3b2o",
        "2o8bo3bob2o4bobo",
        "10bo5bo7bo",
        "11bo3bo",
        "12b2o",
    ],
}

# On an unbounded plane, by generation: the population, and the least and greatest x and y from
# the pattern's top left, with y downward.
OUTCOMES = {
    "r-pentomino": {
        0: (5, 0, 2, 0, 2),
        100: (121, -34, 15, -11, 12),
        1102: (118, -240, 260, -258, 266),
        1103: (116, -240, 260, -258, 266),
    },
    "diehard": {0: (7, 0, 7, 0, 2), 129: (2, 0, 0, 12, 13), 130: (0,)},
    "gosper-gun": {
        0: (36, 0, 35, 0, 8),
        30: (41, 0, 35, 0, 11),
        60: (46, 0, 35, 0, 19),
        300: (86, 0, 92, 0, 79),
    },
}


def evolved(alive, steps, birth, survival):
    for _ in range(steps):
        count = sum(np.roll(alive, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - alive
        alive = np.where(alive, np.isin(count, survival), np.isin(count, birth)).astype(np.uint8)
    return alive


class Life(ExampleTest):
    program = "life"

    def write(self, text, name="p.rle"):
        (self.folder / name).write_text(text)

    def test_outcomes(self):
        size = 560
        for name, outcomes in OUTCOMES.items():
            self.write("$".join(PATTERNS[name]) + "!")
            width, height = outcomes[0][2] + 1, outcomes[0][4] + 1
            left, top = (size - width) // 2, (size - height) // 2 + height - 1
            for steps, expected in outcomes.items():
                with self.subTest(name, steps=steps):
                    end = self.simulate(f"--pattern p.rle --size {size}x{size} --steps {steps}")
                    y, x = np.nonzero(end["alive"])
                    x, y = x - left, top - y
                    bounds = (x.min(), x.max(), y.min(), y.max()) if len(x) else ()
                    self.assertEqual((len(x), *bounds), expected)
                    self.assertEqual(end["alive"].dtype, np.uint8)

    def test_a_glider_crosses_the_corner_on_four_ranks(self):
        self.write(".O.\n..O\nOOO\n", "p.cells")
        end = self.simulate(
            "--pattern p.cells --size 12x12 --steps 48 --snapshot-every 48", ranks=4
        )
        self.assertEqual(end["alive"].sum(), 5)
        np.testing.assert_array_equal(end["alive"], self.snapshot(0)["alive"])

    def test_other_rules_from_a_random_start(self):
        for rule, birth, survival in (
            ("B3678/S34678", [3, 6, 7, 8], [3, 4, 6, 7, 8]),
            ("0125/01", [0, 1], [0, 1, 2, 5]),
        ):
            end = self.simulate(f"--rule {rule} --size 75x41 --steps 9 --snapshot-every 9")
            start = self.snapshot(0)["alive"]
            self.assertAlmostEqual(start.mean(), 0.3, delta=0.04)
            np.testing.assert_array_equal(end["alive"], evolved(start, 9, birth, survival))

    def test_the_files_rule_survives_a_restart_and_yields_to_the_flag(self):
        # HighLife's replicator.
        self.write("x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!")
        self.simulate(
            "--pattern p.rle --size 48x40 --steps 7 --checkpoint-every 7 --snapshot-every 7"
        )
        start = self.snapshot(0)["alive"]
        end = self.simulate("--steps 24 --restart", self.out)
        np.testing.assert_array_equal(end["alive"], evolved(start, 24, [3, 6], [2, 3]))
        conway = self.simulate("--pattern p.rle --rule b3/s23 --size 48x40 --steps 24")
        np.testing.assert_array_equal(conway["alive"], evolved(start, 24, [3], [2, 3]))
        self.assertTrue((conway["alive"] != end["alive"]).any())

    def test_a_rule_may_name_its_grid(self):
        for grid, population in (
            ("T8,6", 5),
            ("P8,6", 4),
        ):  # A glider ends as a block in a corner.
            self.write(f"x = 3, y = 3, rule = B3/S23:{grid}\nbo$2bo$3o!")
            alive = self.simulate("--pattern p.rle --steps 40")["alive"]
            self.assertEqual((alive.shape, alive.sum()), ((6, 8), population))

    def test_refusals(self):
        self.write("x = 3, y = 3\nbo$2bo$")
        self.refused("--pattern p.rle", "may be cut short")
        self.write("1999999999o!")
        self.refused("--pattern p.rle", "does not fit the grid of 1024x1024")
        self.refused("--pattern absent.rle", "absent.rle")
        self.refused("--rule B2/S/C3", "several states")
        np.save(self.folder / "grey.npy", np.full((4, 4), 255))
        self.refused("--init alive=grey.npy", "0 or 1")

    def test_verify(self):
        self.verify()


if __name__ == "__main__":
    main()
