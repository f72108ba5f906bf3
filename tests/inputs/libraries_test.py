"""On a machine without GDAL and UDUNITS-2, only the files that need them are refused."""

import os
from unittest import mock

import numpy as np
from input_case import GRID, InputTest
from input_files import esri
from programs import main


class MissingLibrariesTest(InputTest):
    def setUp(self):
        super().setUp()
        # The loader fails at the first file of a library's name, so empty ones hide the real ones.
        hidden = self.folder / "lib"
        hidden.mkdir()
        for name in ("libudunits2.so.0", "libgdal.so", *(f"libgdal.so.{i}" for i in range(99))):
            (hidden / name).touch()
        path = os.pathsep.join(filter(None, [str(hidden), os.environ.get("LD_LIBRARY_PATH")]))
        self.enterContext(mock.patch.dict(os.environ, LD_LIBRARY_PATH=path))

    def placed(self, units):
        coordinates = {"y": 1 + 2 * np.arange(5), "x": 0.25 + 0.5 * np.arange(7)}
        return self.hdf5(GRID, dimensions=coordinates, units=units) + "\tunit=m"

    def test_other_files_load(self):
        self.loads(
            (7, 5), [("value", source, GRID) for source in (self.npy(GRID), self.placed("m"))]
        )

    def test_the_message_names_the_package(self):
        cases = [
            (self.raw(esri(GRID)), "install gdal-bin"),
            (self.raw(b"II*\0" + bytes(99)), "install gdal-bin"),
            (self.placed("metres"), "install libudunits2-0"),
        ]
        self.refuses([("value", *case) for case in cases])


if __name__ == "__main__":
    main()
