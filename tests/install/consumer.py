"""Builds and runs the project in consumer/, whichever way it comes by Halogen."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
from programs import ProgramTest

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BUILD = Path(os.environ["HALOGEN_BUILD"])
CMAKE = Path(os.environ["HALOGEN_CMAKE"])
HAS_CUDA = os.environ["HALOGEN_HAS_CUDA"] == "ON"


def blurred():
    """What consumer/blur.cpp computes."""
    y, x = np.mgrid[:23, :37]
    u = ((7 * x + 3 * y) % 11).astype("f4") * np.where(x < 18, 1, 1e-40).astype("f4")
    for _ in range(5):
        n = np.pad(u, 1)
        u = (n[1:-1, :-2] + np.float32(0.7) * u + n[2:, 1:-1]) / np.float32(2.7)
    return u


class ConsumerTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.project = shutil.copytree(HERE / "consumer", self.folder / "consumer")
        self.build = self.folder / "build"

    def call(self, *command, status=0, cwd=None):
        result = subprocess.run(
            list(map(str, command)),
            cwd=cwd or self.folder,
            env={**os.environ, "CCACHE_BASEDIR": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def install(self):
        """Installs this build, moves it, and returns where it is."""
        self.call(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved elsewhere")

    def repository(self):
        """The URL of a new git repository that holds the sources as they are now."""
        git = ["git", f"--git-dir={self.folder}/halogen.git", f"--work-tree={SOURCE}"]
        self.call("git", "init", "--bare", "--initial-branch=main", "halogen.git")
        self.call(*git, "add", "--all", cwd=SOURCE)
        self.call(*git, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false",
                  "commit", "--message=Sources")  # fmt: skip
        return (self.folder / "halogen.git").as_uri()

    def configure(self, flags="", status=0, **variables):
        variables["CMAKE_CXX_FLAGS"] = f"{os.environ['HALOGEN_CXX_FLAGS']} {flags}"
        variables["CMAKE_EXPORT_COMPILE_COMMANDS"] = "ON"
        options = [f"-D{name}={value}" for name, value in variables.items()]
        options += ["-C", BUILD / "tests/install/settings.cmake"]
        return self.call(CMAKE, "-S", self.project, "-B", self.build, *options, status=status)

    def compile(self):
        self.call(CMAKE, "--build", self.build, "--parallel", 2)

    def commands(self):
        """The command that compiles each source."""
        entries = json.loads((self.build / "compile_commands.json").read_text())
        return {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}

    def model_command(self):
        """Found by its target, as a unity build compiles blur.cpp under another name."""
        (command,) = (words for words in self.commands().values() if "/blur.dir/" in str(words))
        return command

    def check_result(self, *flags):
        self.call(os.environ["HALOGEN_MPIEXEC"], "-n", 2, self.build / "blur", *flags)
        with h5py.File(self.folder / "out/snapshot_00000005.hdf") as snapshot:
            np.testing.assert_array_equal(snapshot["u"][...].view("u4"), blurred().view("u4"))

    def check_package(self, prefix):
        self.configure("-O0", halogen_ROOT=prefix, HALOGEN_CUDA="OFF")
        self.compile()
        self.check_result()
        self.assertIn("Blur", self.call(prefix / "bin/halogen", "info", "out"))
