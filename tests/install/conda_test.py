"""The conda package, from a local channel into an empty environment."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import h5py
import numpy as np
from programs import ProgramTest, main

SOURCE = Path(__file__).resolve().parents[2]
# With HALOGEN_CHANNEL set, the packages that are there are tested as they are.
CHANNEL = Path(os.environ.get("HALOGEN_CHANNEL") or Path(os.environ["HALOGEN_BUILD"], "channel"))


@unittest.skipUnless(shutil.which("micromamba"), "there is no micromamba")
class Conda(ProgramTest):
    def call(self, *command):
        # What lets the tests' ranks run anywhere stays, and what points to this build goes.
        variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "LD_PRELOAD")}
        variables |= {"HALOGEN_CACHE": str(self.folder / "cache"), "OMPI_MCA_btl": "self,sm"}
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def inside(self, line):
        return self.call("micromamba", "run", "-p", self.folder / "environment", "sh", "-ec", line)

    def temperature(self, folder):
        with h5py.File(self.folder / folder / "snapshot_00001000.hdf") as file:
            return file["temperature"][()]

    def check(self, build, *options):
        if (
            not any(CHANNEL.glob(f"linux-64/halogen-*-{build}_*"))
            or "HALOGEN_CHANNEL" not in os.environ
        ):
            self.call(SOURCE / "scripts/package", "--channel", CHANNEL, *options)
        place = ["-p", self.folder / "environment", "-c", CHANNEL, "-c", "conda-forge"]
        self.call("micromamba", "create", "-y", "-q", *place, f"halogen=*={build}_*")
        devices = self.inside("halogen devices")
        self.assertRegex(devices, r"Launcher +\S*environment/bin/mpirun fits")
        compilers = re.findall(r"can be compiled, by \S*environment/bin/(.*)", devices)
        self.assertEqual(compilers, ["g++", "nvcc"][: 1 + build.startswith("cuda")])

        readme = (SOURCE / "README.md").read_text()
        self.inside("halogen new heat")
        for language, name in (("python", "heat.py"), ("cpp", "heat/heat.cpp")):
            (self.folder / name).write_text(re.search(f"(?s)```{language}\n(.*?)```", readme)[1])
        self.assertIn("2 ranks", self.inside("mpirun -n 2 python heat.py --output from_python"))
        built = self.inside("cmake -S heat -B build && cmake --build build --verbose")
        self.assertIn("-march=native", built)
        self.inside("mpirun -n 2 build/heat --output from_cpp")
        self.launch("heat2d", "--size", "1024x1024", "--steps", 1000, "--alpha", 0.2)
        for folder in ("from_python", "from_cpp"):
            np.testing.assert_array_equal(self.temperature(folder), self.temperature("out"))
        self.inside("halogen view from_cpp -o run.html")
        self.inside(
            """python -c 'import halogen as hg; hg.open("from_cpp").temperature.plot(); hg.view("out")'"""
        )

    def test_cpu_openmpi(self):
        self.check("cpu_openmpi")

    def test_cpu_mpich(self):
        self.check("cpu_mpich", "--mpich")

    def test_cuda_openmpi(self):
        self.check("cuda_openmpi", "--cuda")

    def test_cuda_mpich(self):
        self.check("cuda_mpich", "--cuda", "--mpich")


if __name__ == "__main__":
    main()
