"""Examples give the same bits from their users' own formats as from .npy files."""

import gzip
import unittest

import numpy as np
from example_case import ExampleTest
from input_files import binary_stl, cuboid, has_format, has_library, has_modules
from programs import main


class Inputs(ExampleTest):
    def same(self, program, flags, field, source, values, result):
        self.program = program
        found = self.simulate(flags, f"--init={field}={source}")[result]
        expected = self.simulate(flags, *self.inputs(**{field: values}))[result]
        self.assertEqual(found.tobytes(), expected.tobytes())
        self.assertGreater(np.ptp(found), 0)

    @unittest.skipUnless(has_library("gdal") and has_modules("tifffile"), "needs GDAL, tifffile")
    def test_a_tsunami_over_a_geotiff(self):
        import tifffile

        bed = np.tile(np.linspace(-80, 10, 40, dtype="f4"), (30, 1))
        bed[:9] -= 5
        holed = np.where(np.arange(40) > 37, np.float32(-9999), bed)
        tifffile.imwrite(
            self.folder / "coast.tif", holed[::-1], extratags=[(42113, "s", 0, "-9999")]
        )
        bed[:, 38:] = bed[:, 37:38]
        flags = "--init-missing nearest --spacing 90 --until 60"
        self.same("tsunami", flags, "bed", "coast.tif", bed, "surface")

    @unittest.skipUnless(has_format("segyio", "segyio"), "needs segyio, and its library")
    def test_a_migration_of_a_segy_model(self):
        import segyio

        velocity = np.tile(np.repeat(np.float32([2000, 2300]), 15)[:, None], 44)
        segyio.tools.from_array2D(self.folder / "model.sgy", velocity.T.copy())
        self.same("migration", "--shots 1", "velocity", "model.sgy", velocity, "image")

    def test_a_wind_tunnel_round_a_mesh(self):
        (self.folder / "box.stl").write_bytes(binary_stl(cuboid((0, 0, 0), (3, 2, 1))))
        solid = np.zeros((12, 14, 24))
        solid[5:7, 5:9, 6:12] = 1
        source = "box.stl:length=6,centre=9x7x6"
        self.same("windtunnel", "--size 24x14x12 --steps 9", "solid", source, solid, "velocity")

    def test_a_compressed_pattern(self):
        self.program = "life"
        (self.folder / "a.rle.gz").write_bytes(gzip.compress(b"x = 3, y = 3\nbo$2bo$3o!"))
        self.assertEqual(self.simulate("--size 9x9 --steps 8 --pattern a.rle.gz")["alive"].sum(), 5)


if __name__ == "__main__":
    main()
