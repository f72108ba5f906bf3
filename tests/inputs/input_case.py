"""What the tests of input files share."""

import itertools
import struct

import h5py
import numpy as np
from sample_job import SampleTest, ramp

GRID = ramp(5, 7)


class InputTest(SampleTest):
    def setUp(self):
        super().setUp()
        self.names = (f"file{i}" for i in itertools.count())

    def raw(self, data):
        name = next(self.names)
        (self.folder / name).write_bytes(data)
        return name

    def npy(self, array, version=None):
        name = next(self.names)
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array(file, np.asanyarray(array), version)
        return name

    def npy_header(self, text):
        return self.raw(b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode() + bytes(64))

    def hdf5(self, array, dataset="data", dimensions=None, attributes=None, units=None, **options):
        """With `dimensions`, a map of names to coordinates, laid out as netCDF-4 does."""
        name = next(self.names)
        with h5py.File(self.folder / name, "w") as file:
            data = file.create_dataset(dataset, data=array, **options)
            data.attrs.update(attributes or {})
            for axis, (label, coordinates) in enumerate((dimensions or {}).items()):
                file[label] = np.array(coordinates, float)
                file[label].attrs.update({"units": units} if units else {})
                file[label].make_scale(label)
                data.dims[axis].attach_scale(file[label])
                file.attrs["_NCProperties"] = "version=2"
        return name

    def path(self, suffix=""):
        return self.folder / (next(self.names) + suffix)

    def loads(self, size, cases, ranks=3):
        """Each case is a field, a source with any options after tabs, and the values to give."""
        commands = []
        for i, (field, source, _) in enumerate(cases):
            commands += [("load", field, source), ("snapshot", f"out{i}", field)]
        self.make(size, *commands, ranks=ranks)
        for i, (field, source, expected) in enumerate(cases):
            np.testing.assert_array_equal(self.stored(f"out{i}", field), expected, f"{i}: {source}")

    def refuses(self, cases, size=(7, 5)):
        """Each case is a field, a source and a pattern for the message."""
        answers = self.job(size, *[("load", field, source) for field, source, _ in cases], ranks=3)
        for answer, (_, _, pattern) in zip(answers, cases, strict=True):
            self.assertRegex(answer, "^refused: .*" + pattern)
