"""Follows docs/tutorial.md against an install of this build, in one shell."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
from consumer import BUILD, CMAKE, HAS_CUDA, SOURCE, ConsumerTest
from programs import main
from sample_job import read_png


def blocks():
    """Each fenced block's language and text."""
    page = (SOURCE / "docs/tutorial.md").read_text(encoding="utf-8")
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page)


def barkley(steps, a=0.75, b=0.06, epsilon=0.02, h=0.3, dt=0.01):
    y, x = np.mgrid[:256, :256]
    u, v = np.where(y > 128, 1.0, 0.0), np.where(x < 128, a / 2, 0.0)
    for _ in range(steps):
        n = np.pad(u, 1, "symmetric")
        around = (n[1:-1, :-2] + n[1:-1, 2:]) + (n[:-2, 1:-1] + n[2:, 1:-1])
        reaction = u * (1 - u) * (u - (v + b) / a) / epsilon
        u, v = u + dt * ((around - 4 * u) / (h * h) + reaction), v + dt * (u - v)
    return v


class TutorialTest(ConsumerTest):
    def follow(self, backend):
        # CMake reads this file first, so the page's own commands get this build's compilers.
        settings = self.folder / "settings.cmake"
        settings.write_text(
            (BUILD / "tests/install/settings.cmake").read_text()
            + f'set(CMAKE_CXX_FLAGS [[{os.environ["HALOGEN_CXX_FLAGS"]}]] CACHE STRING "")\n'
            + f'set(HALOGEN_CUDA {backend == "cuda"} CACHE STRING "")\n'
        )
        tools = f"{CMAKE.parent}:{Path(os.environ['HALOGEN_MPIEXEC']).parent}"
        script = f"export CMAKE_TOOLCHAIN_FILE={shlex.quote(str(settings))}\n"
        script += f"PATH={shlex.quote(tools)}:$PATH\n"
        launcher = shlex.quote(os.environ["HALOGEN_MPIEXEC"])
        for language, text in blocks():
            if language == "sh":
                script += text.replace("mpirun ", f"{launcher} ")
            elif language == "cpp":
                script += f"printf %s {shlex.quote(text)} > spiral.cpp\n"
        script = script.replace("~/halogen", shlex.quote(str(self.install())))
        printed = self.call("bash", "-ec", script.replace("--backend cuda", f"--backend {backend}"))

        for language, text in blocks():
            if not language:
                self.assertIn(text, printed)
        self.assertRegex(printed, rf"on {backend}.*2 ranks.*\n(.*\n)*continuing .* from step 2000")
        with h5py.File(self.folder / "spiral/whole/snapshot_00001000.hdf") as snapshot:
            np.testing.assert_array_equal(snapshot["v"], barkley(1000))
        np.testing.assert_array_equal(
            read_png(self.folder / "spiral/spiral.png"), read_png(SOURCE / "docs/images/spiral.png")
        )


class Tutorial(TutorialTest):
    def test_on_the_cpu(self):
        self.follow("cpu")


class TutorialOnGpu(TutorialTest):
    def test_as_written(self):
        if not HAS_CUDA or not shutil.which("nvidia-smi") or subprocess.call(["nvidia-smi", "-L"]):
            self.skipTest("there is no GPU, or this build has no CUDA")
        self.follow("cuda")


if __name__ == "__main__":
    main()
