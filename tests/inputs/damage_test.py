"""Seeded damage to the files that Halogen's own code parses or checks.

Each damaged file is refused by name, or loads what it really holds. Damage often leaves a valid
file with other values, so that is told by another reader wherever there is one.
"""

import gzip
import random
import re
import tokenize
import tomllib
import unittest
import warnings

import numpy as np
from input_case import GRID, InputTest
from input_files import binary_stl, cuboid, esri, has_format, has_library, text_stl
from programs import main

PIECES = [b"\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"-", b"1e308", b"nan", b"\n", b'"', b",",
          b";", b"\t", b"#", b"99999999999", b" "]  # fmt: skip


def numbers(words):
    return np.array([float(word.replace(",", ".")) for word in words])


def read_npy(path):
    try:
        return np.load(path)
    except (ValueError, SyntaxError, tokenize.TokenError):
        return GRID  # NumPy is stricter about the header's punctuation.


def read_esri(path):
    data = path.read_bytes()
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("latin-1")
    return numbers(text.split()[-GRID.size :]).reshape(GRID.shape)[::-1]


def read_netcdf(path):
    import netCDF4

    with netCDF4.Dataset(path) as file:
        (variable,) = [one for one in file.variables.values() if one.ndim == 3]
        values = variable[0].filled()
        for axis, name in enumerate(variable.dimensions[1:]):
            if name in file.variables and file[name][:].data[0] > file[name][:].data[-1]:
                values = np.flip(values, axis)
        return values


def as_typed(value):
    return ",".join(map(as_typed, value)) if isinstance(value, list) else str(value)


class DamageTest(InputTest):
    def damaged(self, data, count=250):
        draw = random.Random(len(data))
        for _ in range(count):
            at, piece = draw.randrange(len(data)), draw.choice([*PIECES, draw.randbytes(1)])
            rests = [b"", piece + data[at:], piece + data[at + len(piece) :]]
            rests.append(data[at + draw.randrange(1, 9) :])
            yield self.raw(data[:at] + draw.choice(rests))

    def accepted(self, data, size, command, *options):
        """The path and the answer for each damaged copy that is not refused."""
        names = list(self.damaged(data))
        # Any other exception, or a crash, fails the job.
        answers = self.job(size, *[(*command, name, *options) for name in names])
        found = []
        for name, answer in zip(names, answers, strict=True):
            if answer.startswith("refused: "):
                self.assertIn(name, answer)
            else:
                found.append((self.folder / name, answer))
        self.assertTrue(0 < len(found) < len(names), len(found))
        return found

    def loads_like(self, reader, samples, size=(7, 5)):
        for data in samples:
            for path, answer in self.accepted(data, size, ("load", "value"), "print"):
                with (
                    self.subTest(path.read_bytes()[:600]),
                    warnings.catch_warnings(action="ignore"),
                ):
                    try:
                        expected = reader(path)
                    except UnicodeError:
                        continue  # Halogen takes any bytes for a name.
                    np.testing.assert_array_equal(numbers(answer.split()), expected.ravel())

    def test_npy_files(self):
        self.loads_like(read_npy, [(self.folder / self.npy(GRID)).read_bytes()])

    @unittest.skipUnless(has_library("gdal"), "needs GDAL")
    def test_esri_grids(self):
        self.loads_like(read_esri, [esri(GRID), gzip.compress(esri(GRID), mtime=0)])

    @unittest.skipUnless(has_format("netcdf", "xarray", "netCDF4"), "needs libnetcdf and xarray")
    def test_classic_netcdf(self):
        import xarray

        coordinates = {"time": [0.0], "y": np.arange(5.0), "x": np.arange(7.0)}
        array, samples = xarray.DataArray(GRID[None], coordinates), []
        for kind in ("NETCDF3_CLASSIC", "NETCDF3_64BIT"):
            array.to_netcdf(self.folder / "a.nc", format=kind, unlimited_dims=["time"])
            samples.append((self.folder / "a.nc").read_bytes())
        self.loads_like(read_netcdf, samples)

    def test_meshes(self):
        # Damage reaches one triangle, and the other eleven still say what the solid is.
        mesh, solid = cuboid((1, 2, 4), (3, 8, 12)), np.zeros((4, 5, 7))
        solid[1:3, 1:4, 2:6] = 1
        self.loads_like(lambda _: solid, [binary_stl(mesh), text_stl(mesh)], size=(7, 5, 4))

    def test_lists_of_points(self):
        points = [(10 + i + 0.5, 70 + i + 0.25) for i in range(5)]
        rows = [f'"A {i}";{y};{x}'.replace(".", ",") for i, (x, y) in enumerate(points)]
        lists = [(["Title", "name;lat;lon", ";deg;deg"], rows)]
        lists.append((["# x y"], [f"{x} {y}" for x, y in points]))
        for head, rows in lists:
            data = "\n".join([*head, *rows, ""]).encode()
            for path, answer in self.accepted(data, (7, 5), ("points",)):
                lines = path.read_bytes().decode("latin-1").split("\n")
                found = [tuple(point) for point in numbers(answer.split()).reshape(-1, 2)]
                with self.subTest(lines):
                    # Whole lines give their points. Any other point is made of whole words.
                    whole = [p for p, row in zip(points, rows, strict=True) if row in lines]
                    self.assertEqual([point for point in found if point in whole], whole)
                    rest = " ".join(line for line in lines if line not in rows)
                    words = re.split(r'[\s;"#]', rest)
                    words += [part for word in words for part in word.split(",")]
                    held = numbers(
                        w for w in words if re.fullmatch(r"-?\d*[.,]?\d+[.,]?(e\d+)?", w)
                    )
                    for point in set(found) - set(whole):
                        self.assertLessEqual(set(point), set(held))

    def test_config_files(self):
        toml = b'size = [1_2, 8]  # c\noutput = """a\\\n b"""\nprobe = [[1, 2],\n ["3", 4.5]]\n'
        for path, answer in self.accepted(toml, (7, 5), ("config",)):
            with self.subTest(path.read_bytes()):
                expected = ""
                for name, value in sorted(tomllib.loads(path.read_text()).items()):
                    for item in value if name == "probe" else [value]:
                        expected += f"{name}={as_typed(item)}|"
                self.assertEqual(answer.encode(), re.sub(rb"[^ -~]", b"?", expected.encode()))


if __name__ == "__main__":
    main()
