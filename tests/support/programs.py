"""Starts the built programs for the Python tests, which CTest runs."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NoReturn

SKIPPED = 77


def command(program: str, *arguments: object, ranks: int | None = None) -> list[str]:
    """The command line for a program in the build's bin folder; under mpirun if given ranks."""
    launcher = [os.environ["HALOGEN_MPIEXEC"], "-n", str(ranks)] if ranks else []
    return [*launcher, str(Path(os.environ["HALOGEN_BIN"], program)), *map(str, arguments)]


class ProgramTest(unittest.TestCase):
    """A test with an empty folder of its own, in which it runs programs."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="halogen-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(
        self,
        program: str,
        *arguments: object,
        ranks: int | None = None,
        status: int = 0,
        timeout: float = 300,
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program to its end and checks its exit status."""
        result = subprocess.run(
            command(program, *arguments, ranks=ranks),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout * int(os.environ["HALOGEN_TEST_PATIENCE"]),
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result


def main() -> NoReturn:
    """Runs the tests named on the command line. A run with a skipped test counts as skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if result.skipped else 0)
