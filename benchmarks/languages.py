#!/usr/bin/env python3
"""Gcell/s of the Python examples beside their C++ twins, as whole programs with the same flags."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The script, the program, and the size and steps for a CPU and for a GPU.
CASES = [
    ("heat", "heat2d", ("8192x8192", 240), ("16384x16384", 9600)),
    ("gray_scott", "gray_scott", ("8192x8192", 240), ("16384x16384", 7200)),
    ("channel3d", "channel3d", ("192x192x192", 96), ("384x384x384", 960)),
    ("tti", "tti", ("128x128x128", 240), ("384x384x384", 1200)),
]


def rate(command: list[str], build: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        environment = os.environ | {"PYTHONPATH": str(build / "python")}
        subprocess.run(
            [*command, "--output=none", "--quiet", f"--report={report}"],
            env=environment,
            check=True,
        )
        return float(json.loads(report.read_text())["cell_updates_per_second"]) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=3, help="the median of so many, taken in turns")
    given = parser.parse_args()
    for script, program, *grids in CASES:
        size, steps = grids[given.backend == "cuda"]
        flags = [f"--backend={given.backend}", f"--size={size}", f"--steps={steps}"]
        twins = (
            [sys.executable, str(ROOT / f"examples/python/{script}.py")],
            [str(given.build / "bin" / program)],
        )
        rates = [[rate([*twin, *flags], given.build) for twin in twins] for _ in range(given.runs)]
        python, cpp = (statistics.median(pair[i] for pair in rates) for i in (0, 1))
        print(
            f"{program} {size}: Python {python:.4g}, C++ {cpp:.4g}, {python / cpp:.1%}", flush=True
        )


if __name__ == "__main__":
    main()
