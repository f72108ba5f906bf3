"""halogen::load, from files as NumPy, h5py, netCDF and image programs write them."""

import itertools
import struct
import zlib

import h5py
import numpy as np
from input_case import GRID, InputTest
from programs import main
from sample_job import FIRST, png_chunk, ramp

ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def png(samples, colour, depth, interlaced=False, extra=b"", size=None):
    """A PNG of samples given as (y, x, channel), with y upward."""
    rows = b""
    for x, y, dx, dy in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in samples[::-1][y::dy, x::dx].astype(">u2", order="C"):
            bits = np.unpackbits(row.reshape(-1, 1).view(np.uint8), axis=1)[:, 16 - depth :]
            rows += b"\0" + np.packbits(bits).tobytes() if row.size else b""
    height, width = size or samples.shape[:2]
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    body = png_chunk(b"IHDR", header) + extra + png_chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + body + png_chunk(b"IEND", b"")


class LoadTest(InputTest):
    def test_every_number_type_order_and_version(self):
        small = np.arange(35).reshape(5, 7)
        cases = []
        for kind in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]:
            values = small if kind[0] == "u" else small - 9 if kind[0] == "i" else small / 4 - 3
            for order in "<>":
                array = values.astype(order + kind)
                sources = [self.npy(array), self.hdf5(array)]
                cases += [("value", source, values) for source in sources]
        halves = np.resize(np.array([6e-8, -6.1e-5, 65504, np.inf, np.nan], "f2"), (5, 7))
        huge = np.iinfo(np.int64).max - small
        cases += [("value", self.npy(GRID + v, (v, 0)), GRID + v) for v in (1, 2, 3)]
        for write in (self.npy, self.hdf5):
            cases += [
                ("value", write(halves), halves),
                ("value", write(GRID.astype(np.longdouble)), GRID),
                ("flag", write(small % 3 == 0), small % 3 == 0),
                ("label", write(small % 2 == 0), small % 2 == 0),
                ("label", write(small * 7.0), small * 7),
                ("count", write(huge.astype("u8")), huge),
                ("speed", write(GRID / 3), (GRID / 3).astype("f4")),
                ("value", write(-GRID[None]), -GRID),
            ]
        self.loads((7, 5), cases)

    def test_axes_and_components_in_three_dimensions(self):
        grid = ramp(3, 4, 5)
        flow = np.stack([grid, -grid], axis=-1)
        cases = [
            ("value", self.npy(np.asfortranarray(grid + 1)), grid + 1),
            ("flow", self.npy(flow), flow),
            ("flow", self.npy(np.asfortranarray(flow + 1)), flow + 1),
            ("flow", self.hdf5(flow + 2, chunks=(2, 3, 2, 1), compression="gzip"), flow + 2),
        ]
        for signs in itertools.product((1, -1), repeat=3):
            axes = {
                name: range(n)[::s] for name, n, s in zip("zyx", grid.shape, signs, strict=True)
            }
            flipped = flow[:: signs[0], :: signs[1], :: signs[2]]
            cases.append(("flow", self.hdf5(flow, dimensions=axes), flipped))
        self.loads((5, 4, 3), cases, ranks=4)

    def test_one_dimension(self):
        line = np.arange(9.0) ** 2
        picture = self.raw(png(line[None, :, None], 0, 8)) + ":levels"
        self.loads((9,), [("value", self.npy(line), line), ("label", picture, line)], ranks=2)

    def test_grids_of_several_slabs(self):
        grid = np.random.default_rng(1).integers(0, 256, (1300, 1700), np.uint8)
        axes = {"y": range(1300)[::-1], "x": range(1700)}
        sources = [
            self.npy(np.asfortranarray(grid)),
            self.hdf5((grid ^ 1)[::-1], dimensions=axes, chunks=(500, 600)),
            self.raw(png((grid ^ 2)[..., None], 0, 8)) + ":levels",
            self.raw(png((grid ^ 3)[..., None], 0, 8, interlaced=True)) + ":levels",
        ]
        self.loads(
            (1700, 1300), [("label", s, grid ^ i) for i, s in enumerate(sources)], ranks=None
        )

    def test_choice_of_dataset_and_paths_with_colons(self):
        with h5py.File(self.folder / "a:b.h5", "w") as file:
            file["value"], file["group/a:b"], file["title"] = GRID + 1, GRID + 2, "text"
        np.save(self.folder / "12:30.npy", GRID + 3)
        self.make((7, 5), ("run", 2), ("snapshot", "own"))
        cases = [
            ("value", "a:b.h5", GRID + 1),
            ("value", "a:b.h5:/group/a:b", GRID + 2),
            ("value", "12:30.npy", GRID + 3),
            ("value", "own/snapshot_00000002.hdf", GRID + 1),
            ("value", "own/snapshot_00000002.hdf:twice", 2 * GRID + 2),
            ("speed", f"out2/{FIRST}", GRID + 3),
        ]
        self.loads((7, 5), cases)
        self.refuses(
            [
                ("speed", "a:b.h5", "one of group/a:b, value"),
                ("value", "a:b.h5:no", "no dataset 'no'"),
            ]
        )
        self.assertEqual(self.job((2, 2), ("size", "value", "a:b.h5"), ranks=2), ["7x5x1"])

    def test_netcdf_conventions(self):
        axes = {"time": [0], "lat": range(5)[::-1], "lon": range(7)}
        packing = {"scale_factor": [0.25], "add_offset": [10.0], "_FillValue": np.int16([-1])}
        packed = self.hdf5(GRID[None].astype("i2"), "sst", axes, packing)
        section = self.hdf5(GRID, dimensions={"depth": range(5), "x": range(7)})
        self.loads((7, 5), [("value", packed, GRID[::-1] / 4 + 10), ("value", section, GRID)])

        def marked(value, **attributes):
            return self.hdf5(np.where(GRID == 304, value, GRID).astype("f4"), attributes=attributes)

        def on(array=GRID, **dimensions):
            return self.hdf5(array, dimensions=dimensions)

        self.refuses(
            [
                ("value", marked(-1, _FillValue=-1), r"\(4, 3\): its _FillValue"),
                ("value", marked(np.nan, _FillValue=np.nan), r"\(4, 3\): its _FillValue"),
                ("value", marked(-99.9, missing_value=[-5, -99.9]), r"\(4, 3\): its missing_value"),
                ("value", marked(999, valid_range=[0, 500]), r"\(4, 3\): its valid_range"),
                ("value", marked(0, scale_factor="two"), "scale_factor"),
                ("value", on(GRID * 0 + 9.969209968386869e36, y=range(5)), "default _FillValue"),
                ("value", on(x=range(5), lon=range(7)), r"dimensions \(x, lon\)"),
                ("value", on(time=range(5), x=range(7)), "'time'"),
                ("value", on(y=[3, 4, 0, 1, 2]), "'y' that neither rise nor fall"),
            ]
        )

    def test_pictures_of_every_colour_type_agree(self):
        mask = (GRID % 3 == 0).astype(int)[..., None]
        gray = np.arange(35).reshape(5, 7, 1) * 7
        palette = png_chunk(b"PLTE", bytes(np.repeat(range(255, -1, -1), 3).tolist()))
        cases = [("flag", png(mask * (2**d - 1), 0, d), mask) for d in (1, 2, 4, 8, 16)]
        for depth, full in ((8, 255), (16, 65535)):
            for colour, channels, alpha in ((0, 1, 0), (4, 1, 1), (2, 3, 0), (6, 3, 1)):
                samples = np.dstack([gray * (full // 255)] * channels + [gray * 0 + full] * alpha)
                cases += [("value", png(samples, colour, depth, i), gray / 255) for i in (0, 1)]
        cases += [
            ("value", png(255 - gray, 3, 8, extra=palette), gray / 255),
            ("value", png(np.dstack([mask * 0, mask * 255, mask * 0]), 2, 8), mask * 0.587),
            ("value", png(np.dstack([mask * 0, mask * 255]), 4, 8), 1 - mask),
            ("value", png(mask * 0, 0, 8, extra=png_chunk(b"tRNS", bytes(2))), mask * 0 + 1),
        ]
        cases = [(field, self.raw(data), values[..., 0]) for field, data, values in cases]
        cases.append(("count", self.raw(png(gray * 99, 0, 16)) + ":levels", gray[..., 0] * 99))
        self.loads((7, 5), cases)

    def test_values_that_a_field_cannot_hold(self):
        def one(value, kind="f8"):
            array = np.zeros((5, 7), kind)
            array[4, 6] = value
            return self.npy(array)

        at = r" at cell \(6, 4\)"
        self.refuses(
            [
                ("label", one(256, "i4"), "256" + at + ", which the uint8 field label cannot hold"),
                ("label", one(-1, "i1"), "-1" + at),
                ("label", one(0.5), "0.5" + at),
                ("label", one(np.nan), "nan" + at),
                ("flag", one(2, "u1"), "2" + at),
                ("count", one(2**63, "u8"), "9223372036854775808" + at),
                ("count", one(2.0**63), at),
                ("speed", one(1e39), r"1e\+39" + at),
            ]
        )

    def test_bad_files(self):
        good = {
            "npy": (self.folder / self.npy(GRID)).read_bytes(),
            "hdf5": (self.folder / self.hdf5(GRID)).read_bytes(),
            "png": png(GRID[..., None], 0, 16),
        }
        header = "{'descr': '<f8', 'fortran_order': False, 'shape': %s}\n"
        cases = [
            (self.npy(GRID.T), r"shape \(7, 5\), but value on a 7x5 grid needs \(5, 7\)"),
            (self.npy(np.zeros((2, 5, 7))), r"shape \(2, 5, 7\), but value needs \(ny, nx\)"),
            (self.npy(1.0), r"shape \(\)"),
            (self.npy(np.zeros((0, 7))), "no cells"),
            (self.npy(GRID + 1j), "complex"),
            (self.hdf5(GRID + 1j, "value"), "complex"),
            (self.npy(GRID.astype("U3")), "not real numbers"),
            (self.npy(np.zeros((5, 7), "f4,f4")), "records"),
            (self.npy(GRID) + ":name", "no dataset 'name'"),
            (self.hdf5(GRID, compression="lzf"), "lzf"),
            (self.npy_header(header % "(999999, 999999)"), "truncated"),
            (self.npy_header(header % "(99999999999, 99999999999)"), "too large"),
            (self.npy_header(header % "(5, -7)"), "damaged"),
            (self.npy_header(header % "(5, 7"), "damaged"),
            (self.raw(png(GRID[..., None], 0, 16, size=(900000, 900000))), "truncated"),
            (self.raw(good["png"][:50] + b"\xff\xff" + good["png"][52:]), "damaged"),
            (self.raw(b"1,2,3\n"), "not a .npy, HDF5"),
            (self.raw(b"PK\3\4" + bytes(30)), "npz"),
            (self.raw(b""), "is empty"),
            ("missing.npy", "missing.npy: No such file"),
            (".", "not a regular file"),
        ]
        for data in good.values():
            cases += [(self.raw(data[:n]), "truncated") for n in (len(data) // 2, len(data) - 1)]
            cases.append((self.raw(data[:9]), "file"))
        self.refuses(
            [("value", source, pattern) for source, pattern in cases]
            + [
                ("flow", self.npy(np.zeros((5, 7, 3))), r"needs \(ny, nx, 2\)"),
                ("flow", self.raw(good["png"]), r"needs \(ny, nx, 2\)"),
                ("twice", self.npy(GRID), "cannot be loaded"),
                ("other", self.npy(GRID), "no field 'other'"),
            ]
        )


if __name__ == "__main__":
    main()
