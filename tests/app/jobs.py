"""What the tests of whole programs share."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from programs import ProgramTest, command

PADDING = {"fixed": "constant", "mirror": "symmetric", "periodic": "wrap"}


def heat(t, steps, alpha, boundary="fixed"):
    """The heat examples' update, with their order of additions."""
    for _ in range(steps):
        padded = np.pad(t, 1, PADDING[boundary])
        around = None
        for axis in reversed(range(t.ndim)):
            low, high = [slice(1, -1)] * t.ndim, [slice(1, -1)] * t.ndim
            low[axis], high[axis] = slice(None, -2), slice(2, None)
            pair = padded[tuple(low)] + padded[tuple(high)]
            around = pair if around is None else around + pair
        t = t + alpha * (around - 2 * t.ndim * t)
    return t


def hot_half(*shape):
    t = np.zeros(shape)
    t[..., : shape[-1] // 2] = 100
    return t


def datasets(path):
    """A file's top-level datasets, and its time."""
    with h5py.File(path) as file:
        found = {name: item[()] for name, item in file.items() if isinstance(item, h5py.Dataset)}
        return found | {"clock": np.array(file.attrs.get("time", 0.0))}


class JobTest(ProgramTest):
    def job(self, program, flags="", **how):
        return self.launch(program, *flags.split(), **how)

    def refused(self, program, flags, message, ranks=None, status=2):
        """Checks for just one message, which matches a pattern."""
        result = self.job(program, flags, ranks=ranks, status=status, timeout=60)
        self.assert_one_message(result.stderr, program, message)

    def assert_one_message(self, stderr, program, message):
        # Open MPI 5 ends its own banner with a null byte.
        printed = stderr.replace("\0", "").splitlines()
        lines = [line for line in printed if line.startswith(program + ":")]
        self.assertEqual(len(lines), 1, stderr)
        self.assertRegex(lines[0], message)

    def start(self, line, **how):
        """Starts a command, which is ended with the test at the latest."""
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        process = subprocess.Popen(
            line,
            cwd=self.folder,
            text=True,
            **(streams | how),
        )

        def end():
            with process:
                process.terminate()

        self.addCleanup(end)
        return process

    def start_job(self, program, flags, ranks=None, **how):
        return self.start(command(program, *flags.split(), ranks=ranks), **how)

    def ended(self, process, status):
        out, err = process.communicate(timeout=60)
        self.assertEqual(process.returncode, status, out + err)
        return subprocess.CompletedProcess(process.args, status, out, err)

    def mixed(self, program, flags, *own_flags, status=0):
        """One rank for each of `own_flags`, through mpirun's colon syntax."""
        line = [os.environ["HALOGEN_MPIEXEC"]]
        for own in own_flags:
            line += ["-n", "1", *command(program, *f"{flags} {own}".split()), ":"]
        return self.ended(self.start(line[:-1]), status)

    def wait_until(self, condition, process):
        deadline = time.monotonic() + 60
        while not condition():
            if process.poll() is not None:
                self.fail(process.communicate())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def read_until(self, text, process):
        while text not in (line := process.stdout.readline()):
            self.assertTrue(line, f"the job ended before it printed '{text}'")

    def ranks_of(self, program):
        """The process of each rank that runs `program` in this test's folder."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if (entry / "cwd").readlink() != self.folder.resolve():
                    continue
                if (entry / "exe").readlink().name == program:
                    variables = (entry / "environ").read_bytes()
                    rank = re.search(rb"(?:OMPI_COMM_WORLD|PMI)_RANK=(\d+)", variables)
                    found[int(rank[1]) if rank else 0] = int(entry.name)
            except OSError:
                continue
        return found

    def steps_of(self, kind, folder="out"):
        return sorted(int(p.stem.split("_")[1]) for p in self.folder.glob(f"{folder}/{kind}_*.hdf"))

    def path(self, step, folder="out", kind="snapshot"):
        return self.folder / folder / f"{kind}_{step:08}.hdf"

    def temperature(self, step, folder="out", kind="snapshot"):
        return datasets(self.path(step, folder, kind))["temperature"]

    def parameter(self, name, step, folder="out"):
        with h5py.File(self.path(step, folder)) as file:
            return file["parameters"].attrs[name]

    def report(self, name="report.json"):
        return json.loads((self.folder / name).read_text())

    def assert_bits(self, got, expected):
        np.testing.assert_array_equal(got, expected)
        self.assertEqual((got.shape, got.tobytes()), (expected.shape, expected.tobytes()))

    def assert_as_undisturbed(self, flags, step, folder="out"):
        """Compares all that mixer wrote with what it writes in one serial job."""
        self.job("mixer", f"{flags} --steps {step} --output calm")
        steps = self.steps_of("snapshot", "calm")
        self.assertEqual(self.steps_of("snapshot", folder), steps)
        for name in ["probes.hdf", *(self.path(step).name for step in steps)]:
            got, expected = (datasets(self.folder / where / name) for where in (folder, "calm"))
            self.assertEqual(got.keys(), expected.keys())
            for key, values in expected.items():
                self.assert_bits(got[key], values)
        for name in ["monitors.csv", "snapshot.hdf.series"]:
            got, expected = (self.folder / where / name for where in (folder, "calm"))
            self.assertEqual(got.read_text(), expected.read_text())
