"""halogen::load, from files that the netCDF libraries themselves wrote."""

import importlib.util
import unittest

import numpy as np
from programs import main
from sample_job import SampleTest, ramp


@unittest.skipUnless(
    all(map(importlib.util.find_spec, ("xarray", "netCDF4", "h5netcdf"))),
    "needs xarray, netCDF4 and h5netcdf",
)
class NetcdfTest(SampleTest):
    def test_files_from_xarray(self):
        import xarray

        grid = ramp(5, 7)
        coordinates = {"time": [0.0], "lat": np.linspace(60, 20, 5), "lon": np.arange(7)}
        sst = xarray.DataArray(grid[None] / 4 + 10, coordinates, name="sst")
        packing = {"dtype": "i2", "scale_factor": 0.25, "add_offset": 10, "_FillValue": -1}
        sst.to_netcdf(self.folder / "classic.nc", format="NETCDF3_CLASSIC")
        for engine in ("netcdf4", "h5netcdf"):
            files = {
                "packed": sst,
                "bare": xarray.DataArray(grid, dims=("row", "column"), name="a"),
                "holed": sst.where(sst != 10),
                "turned": sst.transpose("time", "lon", "lat"),
            }
            for name, array in files.items():
                encoding = {"sst": {**packing, "zlib": True}} if array.name == "sst" else {}
                array.to_netcdf(self.folder / f"{name}.nc", engine=engine, encoding=encoding)
            *good, holed, turned, classic = self.job(
                (7, 5),
                ("load", "value", "packed.nc"),
                ("load", "speed", "bare.nc"),
                ("snapshot", engine, "value", "speed"),
                *[("load", "value", f"{name}.nc") for name in ("holed", "turned", "classic")],
                ranks=2,
            )
            self.assertEqual(good, ["ok"] * 3)
            np.testing.assert_array_equal(self.stored(engine, "value"), sst.sortby("lat")[0])
            np.testing.assert_array_equal(self.stored(engine, "speed"), grid)
            self.assertIn("no value at cell (0, 4): its _FillValue", holed)
            self.assertIn("(time, lon, lat)", turned)
            self.assertIn("classic netCDF", classic)


if __name__ == "__main__":
    main()
