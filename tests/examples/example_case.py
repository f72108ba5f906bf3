"""What the tests of the examples share."""

import csv

import h5py
import numpy as np
from programs import ProgramTest


class ExampleTest(ProgramTest):
    """Runs `program`, which takes a GPU by itself where there is one."""

    program = ""
    runs = 0

    def simulate(self, flags, *more, ranks=None):
        """Runs into a new folder, and returns the last snapshot."""
        self.runs += 1
        self.out = self.folder / f"out{self.runs}"
        self.launch(self.program, *flags.split(), *more, "--output", self.out, ranks=ranks)
        return self.snapshot(-1)

    def inputs(self, **fields):
        """Saves arrays, and returns the flags that load them."""
        for name, values in fields.items():
            np.save(self.folder / f"{name}.npy", values)
        return [f"--init={name}={name}.npy" for name in fields]

    def snapshot(self, index):
        return self.read(sorted(self.out.glob("snapshot_*.hdf"))[index])

    def probes(self):
        return self.read(self.out / "probes.hdf")

    def monitors(self):
        with open(self.out / "monitors.csv", newline="") as file:
            return [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)]

    def read(self, path):
        """The attributes and datasets at the top of a file."""
        with h5py.File(path, "r") as file:
            arrays = {k: v[()] for k, v in file.items() if isinstance(v, h5py.Dataset)}
            return {**file.attrs, **arrays}

    def refused(self, flags, words):
        result = self.launch(self.program, *flags.split(), status=2, timeout=60)
        self.assertIn(words, result.stderr)
        return result.stderr

    def verify(self, flags=""):
        self.launch(self.program, "--verify", *flags.split())
