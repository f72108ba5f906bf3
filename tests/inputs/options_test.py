"""The options of halogen::load, against NumPy."""

import numpy as np
from input_case import GRID, InputTest
from programs import main


def nearest(values):
    """By trying every cell; the first of equally near ones."""
    known, filled = np.argwhere(~np.isnan(values)), values.copy()
    for cell in np.argwhere(np.isnan(values)):
        filled[tuple(cell)] = values[tuple(known[((known - cell) ** 2).sum(1).argmin()])]
    return filled


class LoadOptionsTest(InputTest):
    def test_random_boxes_pads_and_gaps(self):
        random = np.random.default_rng(3)
        for trial in range(9):
            dims, pad = 1 + trial % 3, int(random.integers(0, 6))
            size = random.integers(3, 14, dims)
            cases = []
            for missing in ("nearest", "-2.5", "NEAREST", "nearest"):
                low = random.integers(0, 4, dims)
                whole = random.random((2, *(low + size + 2)[::-1]))
                whole[random.random(whole.shape) < random.choice([0.1, 0.9])] = np.nan
                whole[(1, *low[::-1])] = 7
                part = whole[(1, *map(slice, low[::-1], (low + size)[::-1]))]
                part = np.nan_to_num(part, nan=-2.5) if missing == "-2.5" else nearest(part)
                box = ":".join(" ".join(map(str, corner)) for corner in (low, low + size))
                name = self.npy(np.asfortranarray(whole) if random.random() < 0.5 else whole)
                source = f"{name}\tmissing={missing}\trecord=1\tbox={box}\tpad={pad}"
                cases.append(("value", source, np.pad(part, pad, "edge")))
            self.loads(tuple(size + 2 * pad), cases, ranks=1 + trial % 4)

    def test_the_nearest_value_may_lie_blocks_away(self):
        random = np.random.default_rng(4)
        for shape in ((1500, 1300), (130, 110, 120)):
            values = np.full(shape, np.nan)
            places = np.indices(shape)
            least, expected = np.full(shape, np.inf), np.zeros(shape)
            # On a coarse lattice, many cells are equally near to two.
            corners = {tuple(10 * random.integers(0, np.array(shape) // 14)) for _ in range(9)}
            for label, corner in enumerate(sorted(corners)):
                values[corner] = label
                squared = sum((axis - at) ** 2 for axis, at in zip(places, corner, strict=True))
                expected[squared < least] = label
                least = np.minimum(least, squared)
            self.loads(shape[::-1], [("label", self.npy(values) + "\tmissing=nearest", expected)])

    def test_components_and_whole_numbers(self):
        flow = np.dstack([GRID, -GRID])
        flow[2, 0, 0] = flow[0, 6, 1] = np.nan
        large = 2**60 + GRID.astype("i8")
        holed = self.hdf5(np.where(GRID == 3, -1, large), attributes={"_FillValue": -1})
        filled = np.dstack([nearest(flow[..., k]) for k in (0, 1)])
        cases = [("flow", self.npy(flow) + "\tmissing=nearest", filled)]
        self.loads(
            (7, 5), [*cases, ("count", holed + "\tmissing=9", np.where(GRID == 3, 9, large))]
        )

    def test_refusals(self):
        name = self.npy(GRID)
        cases = [
            (f"{name}\tmissing=mean", "a number or 'nearest'"),
            (f"{name}\tpad=-1", "padding"),
            (f"{name}\tpad=1", "gives 9x7 cells"),
            (f"{name}\tbox=1 0:8 5", "7 cells in x, so the box cannot take 1:8"),
            (self.npy(GRID * np.nan) + "\tmissing=nearest", "no value in any cell"),
            (self.npy(np.zeros((3, 5, 7))), "--init-record"),
        ]
        self.refuses([("value", *case) for case in cases])


if __name__ == "__main__":
    main()
