"""Seeded damage to the files that Halogen's own code parses: each loads, or is refused."""

import gzip
import random
import re

import numpy as np
from input_case import GRID, InputTest
from input_files import binary_stl, esri, has_format, octahedron, text_stl
from programs import main

PIECES = [b"\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"-", b"1e308", b"nan", b"\n", b'"', b",",
          b";", b"\t", b"#", b"99999999999", b" "]  # fmt: skip


class DamageTest(InputTest):
    def damaged(self, data, count=250):
        draw = random.Random(len(data))
        for _ in range(count):
            copy = bytearray(data)
            for _ in range(draw.randint(1, 3)):
                at = draw.randrange(min(len(copy), draw.choice([200, len(data)])) + 1)
                piece = draw.choice([*PIECES, draw.randbytes(1)])
                copy[at : at + draw.choice([0, len(piece), len(piece), 9, len(data)])] = piece
            yield self.raw(copy)

    def survives(self, size, command, samples):
        for data in samples:
            answers = self.job(size, *[(*command, name) for name in self.damaged(data)])
            kinds = {re.sub("refused: .*file.*", "refused", answer) for answer in answers}
            self.assertEqual(kinds - {"ok"}, {"refused"})

    def test_grids(self):
        samples = [
            (self.folder / self.npy(GRID)).read_bytes(),
            esri(GRID),
            gzip.compress(esri(GRID)),
        ]
        if has_format("netcdf", "xarray", "netCDF4"):
            import xarray

            array = xarray.DataArray(
                GRID[None], {"time": [0.0], "y": np.arange(5.0), "x": np.arange(7.0)}
            )
            for kind in ("NETCDF3_CLASSIC", "NETCDF3_64BIT"):
                array.to_netcdf(self.folder / "a.nc", format=kind, unlimited_dims=["time"])
                samples.append((self.folder / "a.nc").read_bytes())
        self.survives((7, 5), ("load", "value"), samples)

    def test_meshes(self):
        mesh = octahedron((2, 5, 9), (2, 4, 8))
        self.survives((7, 5, 4), ("load", "flag"), [binary_stl(mesh), text_stl(mesh)])

    def test_lists_of_points(self):
        lists = [b'Title\nname;lat;lon\n;deg;deg\n"A b";1,5;2\nB;3;4 # c\n', b"# x y\n1 2\n3\t4\n"]
        self.survives((7, 5), ("points",), lists)

    def test_config_files(self):
        toml = b'size = [1_2, 8]  # c\noutput = """a\\\n b"""\nprobe = [[1, 2],\n ["3", 4.5]]\n'
        bare = b'; c\n[default]\nsize = 12 8\nprobe = [[.5, 1.], \'2,3\']\nprobe = "1,2" "3,4"\n'
        self.survives((7, 5), ("config",), [toml, bare])


if __name__ == "__main__":
    main()
