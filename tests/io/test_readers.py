"""What Halogen writes, as other programs read it: values are checked by physical position."""

import importlib
import json
import os

import h5py
import numpy as np
from programs import ProgramTest, main

DRIVER = os.environ["HALOGEN_IO_DRIVER"]
SPACING = {"x": 0.5, "y": 2.0, "z": 3.0}
ORIGIN = {"x": -1.0, "y": 10.0, "z": 100.0}
SNAPSHOT = "out/snapshot_00000002.hdf"

# The driver's arguments, its ranks, and the cells that it should keep along x, y and z.
CASES = [
    ("size=5x4x3", 3, [range(5), range(4), range(3)]),
    ("size=5x4", 2, [range(5), range(4)]),
    ("size=5", None, [range(5)]),
    (
        "size=9x8x7 low=1x5x0 high=9x6x7 stride=3x1x2",
        3,
        [range(1, 9, 3), [5], range(0, 7, 2)],
    ),
    ("size=5x4 low=3x0 high=4x4 compression=6", 2, [[3], range(4)]),
]


def centres(axis, cells):
    return ORIGIN[axis] + (np.array(cells) + 0.5) * SPACING[axis]


def cell_at(axis, position):
    return np.floor((position - ORIGIN[axis]) / SPACING[axis])


def ramp(step, **position):
    weights = {"x": 1, "y": 100, "z": 10000}
    return 1e6 * step + sum(weights[axis] * cell_at(axis, at) for axis, at in position.items())


def checksum(values):
    """As docs/files.md gives it."""
    values = np.ravel(values)
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), values.dtype.type("nan"), values)
    z = values.view(f"u{values.itemsize}").astype(np.uint64)
    z += np.arange(1, z.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (z ^ z >> np.uint64(31)).sum()


class ReaderTest(ProgramTest):
    def module(self, name):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError:
            self.skipTest(f"{name} is not installed")

    def snapshots(self):
        """For each case, its snapshot of step 2 and the positions that it should hold."""
        for arguments, ranks, cells in CASES:
            self.launch(DRIVER, "steps=2", "snapshots=2", *arguments.split(), ranks=ranks)
            yield (
                self.folder / SNAPSHOT,
                {a: centres(a, c) for a, c in zip("xyz", cells)},
            )

    def run_pond(self):
        self.launch(
            DRIVER,
            "pond",
            "size=7x5",
            "steps=2",
            "snapshots=2",
            "checkpoints=2",
            ranks=2,
        )


class H5py(ReaderTest):
    def test_values_lie_at_their_scales(self):
        for path, positions in self.snapshots():
            with h5py.File(path) as file:
                value = file["value"]
                axes = [dimension[0].name[1:] for dimension in value.dims]
                self.assertEqual(axes, list(reversed(positions)))
                for axis in axes:
                    np.testing.assert_array_equal(file[axis], positions[axis])
                grids = np.meshgrid(*(file[axis] for axis in axes), indexing="ij")
                np.testing.assert_array_equal(value, ramp(2, **dict(zip(axes, grids))))
                np.testing.assert_array_equal(file["pair"][..., 0], cell_at("x", grids[-1]))
                self.assertEqual(list(file["pair"].attrs["offset"]), [0.5, 0, 0][: len(axes)])
                self.assertEqual(value.chunks is None, value.compression is None)

    def test_header_checksums_and_series(self):
        self.run_pond()
        with h5py.File(self.folder / "out/checkpoint_00000002.hdf") as file:
            self.assertEqual(
                dict(file.attrs),
                {"format_version": 1, "model": b"Pond", "step": 2, "time": 0.5},
            )
            self.assertEqual(
                dict(file["parameters"].attrs),
                {"rain": 0.1, "weight": 3, "windy": True},
            )
            fields = file["halogen"].attrs["fields"].split()
            self.assertEqual(len(fields), 9)
            for field in fields:
                self.assertEqual(file[field].attrs["checksum"], checksum(file[field][...]), field)
        series = json.loads((self.folder / "out/snapshot.hdf.series").read_text())
        self.assertEqual(series["files"][1], {"name": "snapshot_00000002.hdf", "time": 0.5})


class Xarray(ReaderTest):
    def engines(self):
        """The ways in which xarray can open a file here."""
        xarray = self.module("xarray")
        names = {"netcdf4", "h5netcdf"} & set(xarray.backends.list_engines())
        if not names:
            self.skipTest("xarray has no engine for HDF5")
        return [lambda path, name=name: xarray.load_dataset(path, engine=name) for name in names]

    def test_values_lie_at_their_coordinates(self):
        engines = self.engines()
        for path, positions in self.snapshots():
            for load in engines:
                data = load(path)
                self.assertEqual(data.pair.dims, (*reversed(positions), "component_2"))
                expected = ramp(2, **{axis: data[axis] for axis in positions})
                self.assertTrue((data.value.sel(positions) == expected).all())

    def test_checkpoints_and_probes(self):
        engines = self.engines()
        self.run_pond()
        for load in engines:
            self.assertEqual(load(self.folder / "out/checkpoint_00000002.hdf").wet.dims, ("y", "x"))
        (self.folder / "out").rename(self.folder / "pond")
        self.launch(DRIVER, "size=5x4x3", "steps=6", "probes=2", "checkpoints=2", ranks=2)
        for load in engines:
            probes = load(self.folder / "out/probes.hdf")
            self.assertEqual(list(probes.time), [0, 0.5, 1, 1.5])
            self.assertEqual(list(probes.x), [0.25, -0.75])
            self.assertEqual(probes.pair.dims, ("time", "probe", "component_2"))
            expected = ramp(probes.step, x=probes.x, y=probes.y, z=probes.z)
            self.assertTrue((probes.value == expected).all())


class Vtk(ReaderTest):
    def test_values_lie_at_their_points(self):
        readers = self.module("vtkmodules.vtkIOHDF")
        for path, positions in self.snapshots():
            reader = readers.vtkHDFReader()
            reader.SetFileName(str(path))
            reader.Update()
            image = reader.GetOutputDataObject(0)
            counts = [max(len(positions.get(axis, [])), 2) for axis in "xyz"]
            self.assertEqual(list(image.GetDimensions()), counts)
            fields = image.GetPointData()
            for place in np.stack(np.meshgrid(*positions.values()), -1).reshape(-1, len(positions)):
                point = (*place, 0, 0)[:3]
                index = image.FindPoint(point)
                self.assertEqual(image.GetPoint(index), point)
                expected = ramp(2, **dict(zip("xyz", place)))
                self.assertEqual(fields.GetArray("value").GetValue(index), expected)
                x = cell_at("x", place[0])
                self.assertEqual(fields.GetArray("pair").GetComponent(index, 0), x)
                self.assertEqual(fields.GetArray("odd").GetComponent(index, 0), x % 2)
            # The second layer along a flat axis repeats the first.
            values = fields.GetArray("value")
            distinct = {values.GetValue(i) for i in range(image.GetNumberOfPoints())}
            self.assertEqual(len(distinct), np.prod([len(p) for p in positions.values()]))


if __name__ == "__main__":
    main()
