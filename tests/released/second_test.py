"""Usage: second_test.py BIN MPIEXEC cpu [SUITE...]

As released_test.py, for what the second release added, with second/expected.json.
"""

import json
import shutil
import subprocess
import sys
import unittest

import h5py
import numpy as np
from released_test import EXPECTED, HERE, Case, pattern, summary

EXPECTED |= json.loads((HERE / "second/expected.json").read_text())


class SecondCase(Case):
    def setUp(self):
        super().setUp()
        records = pattern(3, 9, 14)
        records[:, 2:5, 3:6] = np.nan
        np.save(self.folder / "records.npy", records)
        (self.folder / "stations.csv").write_text("Title\nname;lat;lon\nweir;3,5;2,25\nmill;5;6\n")

    def pin_results(self, key, text):
        results = [
            line.split(" ", 2)[1:] for line in text.splitlines() if line.startswith("result ")
        ]
        self.pin(key, dict(results))


class SecondLibrary(SecondCase):
    def test_names(self):
        for ranks in (1, 3):
            self.pin_results(
                "second/library", self.launch("released_marsh", "library", ranks=ranks)
            )
            self.pin_folder("second/drum", "drum")


class SecondFiles(SecondCase):
    RUN = (
        "--init soil=records.npy --init-record 1 --init-box 1:13,0:9 --init-missing 0.5 --init-pad 2 "
        "--forcing rain=records.npy --forcing-dt 3 --forcing-every 2 --courant 0.5 --device auto "
        "--snapshot-interval 1.5 --monitor-interval 0.5 --probe-interval 0.25 --image-interval 3 "
        "--probe-file stations.csv --probe-interpolation sinc --probe-fields level "
        "--checkpoint-every 10 --keep 1 --mpi-threads multiple"
    )

    def check(self):
        self.pin_folder("second/marsh", "out")
        for name in ("means.hdf", "spectra.hdf"):
            with h5py.File(self.folder / name, "r") as file:
                self.pin(
                    f"second/{name}", {k: summary(v) for k, v in file.items() if k != "halogen"}
                )

    def test_flags(self):
        self.job("released_marsh", self.RUN, ranks=2)
        self.check()

    def test_a_stored_run_goes_on(self):
        shutil.copytree(HERE / "second/marsh", self.folder / "out")
        self.job("released_marsh", "--restart out --until 4", ranks=3)
        self.check()


class SecondPython(SecondCase):
    def test_names(self):
        line = [sys.executable, HERE / "second/reed.py"]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.pin_results("second/python", done.stdout)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
