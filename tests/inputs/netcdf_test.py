"""halogen::load, from files that the netCDF libraries themselves wrote, and from MATLAB's."""

import itertools
import unittest

import h5py
import numpy as np
from input_case import GRID, InputTest
from input_files import has_format, has_library
from programs import main
from sample_job import ramp

KINDS = ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4")


@unittest.skipUnless(
    has_format("netcdf", "xarray", "netCDF4", "h5netcdf") and has_library("udunits2"),
    "needs libnetcdf, UDUNITS-2, xarray and its engines",
)
class NetcdfTest(InputTest):
    def netcdf(self, kind, values, dimensions, **attributes):
        """`dimensions` maps each name to None, or to coordinates and their attributes."""
        import netCDF4

        path = self.path()
        with netCDF4.Dataset(path, "w", format=kind) as file:
            for (name, scale), length in zip(dimensions.items(), values.shape, strict=True):
                file.createDimension(name, None if name == "time" else length)
                if scale is not None:
                    file.createVariable(name, "f4", (name,)).setncatts(scale[1])
                    file[name][:] = scale[0]
            fill = attributes.pop("_FillValue", None)
            variable = file.createVariable("a", values.dtype, tuple(dimensions), fill_value=fill)
            variable.set_auto_maskandscale(False)
            variable.setncatts(attributes)
            variable[:] = values
        return path.name

    def test_files_from_xarray(self):
        import xarray

        coordinates = {"time": [0.0], "lat": np.linspace(60, 20, 5), "lon": np.arange(7)}
        sst = xarray.DataArray(GRID[None] / 4 + 10, coordinates, name="sst")
        packing = {"sst": {"dtype": "i2", "scale_factor": 0.25, "add_offset": 10, "_FillValue": -1}}
        good, holed = [], []
        for how in ({"engine": "netcdf4"}, {"engine": "h5netcdf"}, {"format": "NETCDF3_CLASSIC"}):
            for array, found in (
                (sst, good),
                (sst.transpose("lon", "time", "lat"), good),
                (sst.where(sst != 10), holed),
            ):
                found.append(self.path())
                array.to_netcdf(found[-1], encoding=packing, **how)
        self.loads((7, 5), [("value", path, sst.sortby("lat")[0]) for path in good])
        self.refuses([("value", path, r"\(0, 4\): its _FillValue.*init-missing") for path in holed])

    def test_axes_in_any_order_and_however_they_are_told(self):
        grid = ramp(3, 4, 5)
        ways = [
            {"zdim": None, "YDim": None, "dim_x": None},
            {"bottom_top": None, "south_north_stag": None, "west_east": None},
            {"k": {"units": "hPa"}, "nlat": None, "lon_u": None},
            {"depth": None, "northing": None, "easting": None},
            {"k": {"axis": "Z"}, "j": {"axis": "Y"}, "i": {"axis": "X"}},
            {"k": {"positive": "up"}, "j": {"units": "degrees_N"}, "i": {"units": "degrees_east"}},
            {"k": None, "j": {"standard_name": "latitude"}, "i": {"standard_name": "longitude"}},
        ]
        cases = []
        orders = itertools.permutations(range(3))
        for (order, way), kind in zip(
            itertools.product(orders, ways), itertools.cycle(KINDS[::3] * 2 + KINDS[1:2])
        ):
            told = list(way.items())
            scales = {told[i][0]: told[i][1] and (range(grid.shape[i]), told[i][1]) for i in order}
            cases.append(("value", self.netcdf(kind, grid.transpose(order), scales), grid))
        self.loads((5, 4, 3), cases)

    def test_unsigned_bytes_and_records(self):
        counts = (np.arange(35).reshape(5, 7) * 7).astype("u1")
        plane = {"y": None, "x": None}
        marks = {"_Unsigned": "true", "scale_factor": 0.5, "_FillValue": np.int8(-18)}
        records = np.stack([GRID, GRID + 1, GRID + 2]).astype("i2")
        cases, refused = [], []
        for kind in KINDS:
            source = self.netcdf(kind, counts.view("i1"), plane, **marks)
            cases.append(
                ("value", source + "\tmissing=-1", np.where(counts == 238, -1, counts / 2))
            )
            source = self.netcdf(kind, records, {"time": ([0, 1, 2], {})} | plane)
            cases += [("count", f"{source}\trecord={k}", records[k]) for k in (1, -1)]
            refused.append(("value", source, "3 records along 'time'.*--init-record"))
            refused.append(("value", source + "\trecord=3", "from 0 to 2"))
            data = (self.folder / source).read_bytes()
            refused += [("value", self.raw(data[:n]), "truncated") for n in (50, len(data) - 3)]
        self.loads((7, 5), cases)
        self.refuses(refused)

    def test_conventions_as_files_bend_them(self):
        plane, cases = {"y": None, "x": None}, []
        for kind in KINDS[::3]:
            packing = {
                "scale_factor": 0.5,
                "add_offset": 500.0,
                "valid_range": np.float32([500, 700]),
            }
            source = self.netcdf(kind, GRID.astype("i2"), plane, **packing)
            cases.append((source + "\tmissing=0", np.where(GRID > 400, 0, 500 + GRID / 2)))
            unwritten = np.where(GRID == 3, 9.969209968386869e36, GRID)
            source = self.netcdf(kind, unwritten, plane, missing_value=-1.0)
            cases.append((source + "\tmissing=0", np.where(GRID == 3, 0, GRID)))
            for lon in ([170, 175, 180, -175, -170, -165, -160], [350, 355, 0, 5, 10, 15, 20]):
                cases.append((self.netcdf(kind, GRID, {"lat": None, "lon": (lon, {})}), GRID))
            dates = (range(5), {"units": "days since 2001-01-01"})
            cases.append((self.netcdf(kind, GRID, {"date": dates, "x": None}), GRID))
        self.loads((7, 5), [("value", *case) for case in cases])

    def test_coordinates_that_are_packed_or_auxiliary(self):
        import netCDF4

        cases = []
        for kind in KINDS[::3]:
            packed, auxiliary = self.path(), self.path()
            for path, name in ((packed, "row"), (auxiliary, "latitude")):
                with netCDF4.Dataset(path, "w", format=kind) as file:
                    file.createDimension("row", 5)
                    file.createDimension("column", 7)
                    file.createVariable(name, "i2", ("row",))[:] = np.arange(5)
                    file[name].setncatts({"scale_factor": -0.25, "add_offset": 10.0})
                    file.createVariable("a", "f4", ("row", "column"))[:] = GRID[::-1]
                    file["a"].coordinates = name
                cases.append(("value", path, GRID))
                found = self.report("info", f"{path}:a")["variables"][0]
                self.assertEqual(found["dimensions"], [name, "column"])
            section = {"distance": None, "p": (range(5), {"units": "dbar"})}
            cases.append(("value", self.netcdf(kind, GRID.T, section), GRID))
        self.loads((7, 5), cases)

    def test_a_curvilinear_grid_is_refused_but_not_a_projected_one(self):
        import xarray

        rows, columns = np.indices(GRID.shape)
        dimensions = ("row", "column")
        on_earth = {"lon": (dimensions, columns + 0.1 * rows), "lat": (dimensions, rows)}
        projected = {"row": 1 + 2 * np.arange(5.0), "column": 0.25 + 0.5 * np.arange(7), **on_earth}
        good, bad = [], []
        for kind in KINDS[::3]:
            for coordinates, sources in ((projected, good), (on_earth, bad)):
                sources.append(self.path())
                array = xarray.DataArray(GRID, coordinates, dimensions, name="value")
                array.to_netcdf(sources[-1], format=kind)
        self.loads((7, 5), [("value", s, GRID) for s in bad + [f"{s}\tunit=" for s in good]])
        self.refuses([("value", f"{source}\tunit=", "rotated or curvilinear") for source in bad])

    def test_bytes_whose_range_is_unsigned(self):
        counts = (np.arange(35).reshape(5, 7) * 7).astype("u1")
        plane, cases = {"y": None, "x": None}, []
        for kind in KINDS[::3]:
            for limits, values in (([0, 255], counts), ([-128, 127], counts.view("i1"))):
                source = self.netcdf(kind, counts.view("i1"), plane, valid_range=np.int16(limits))
                cases.append(("value", source, values))
        self.loads((7, 5), cases)

    def test_info_tells_the_grid_and_warns_of_uneven_coordinates(self):
        for kind, north in itertools.product(
            KINDS[::3], ([0, 2, 6, 14, 30], 50.4 - 0.1 * np.arange(5))
        ):
            scales = {"northing": (north, {}), "easting": (5 + 10 * np.arange(7), {})}
            source = self.netcdf(kind, GRID, scales, missing_value=0.0)
            (found,) = self.report("info", source)["variables"]
            self.assertEqual("unevenly spaced coordinates 'northing'" in str(found), north[0] == 0)
            wanted = {
                "name": "a",
                "shape": [5, 7],
                "size": [7, 5],
                "min": 1,
                "max": 406,
                "missing": 1,
            }
            self.assertEqual({key: found[key] for key in wanted}, wanted)
        np.testing.assert_allclose(
            found["spacing"] + found["origin"], [10, 0.1, 0, 49.95], atol=1e-5
        )
        self.assertIn("--size 7x5 --spacing 10,0.1", self.tool("info", source))

    def test_matlab_matrices_are_not_transposed(self):
        for size, matrix in (((7, 5), GRID), ((5, 4, 3), ramp(3, 4, 5)), ((5,), GRID[:, :1])):
            path = self.path()
            with h5py.File(path, "w", userblock_size=512) as file:
                file["A"], file["title"] = matrix.T, np.ones((3, 2, 1), "u2")
                file["A"].attrs["MATLAB_class"] = np.bytes_("double")
                file["title"].attrs["MATLAB_class"] = np.bytes_("char")
            with open(path, "r+b") as file:
                file.write(b"MATLAB 7.3 MAT-file")
            self.loads(size, [("value", path, matrix.reshape(size[::-1]))])
        self.refuses([("value", self.raw(b"MATLAB 5.0 MAT-file" + bytes(200)), "-v7.3")])


if __name__ == "__main__":
    main()
