#!/usr/bin/env python3
"""Gcell/s of five production models, as whole programs with default settings, and their first starts."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MODELS = {
    name: ROOT / folder / f"{name}.py"
    for folder, names in (
        ("examples/python", "tti weno"),
        ("benchmarks/models", "mhd cardiac porous"),
    )
    for name in names.split()
}


def run(name: str, side: int, steps: int, backend: str, environment: dict[str, str]) -> Any:
    """Gives the report."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        flags = [f"--size={side}x{side}x{side}", f"--steps={steps}", f"--backend={backend}"]
        flags += ["--output=none", "--monitor-every=0", "--quiet", f"--report={report}"]
        subprocess.run([sys.executable, "-B", MODELS[name], *flags], env=environment, check=True)
        return json.loads(report.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--side", type=int, help="of the cube; by default 384 on a GPU, or else 128"
    )
    parser.add_argument("--steps", type=int, help="by default 1200 on a GPU, or else 120")
    given = parser.parse_args()
    side, steps = (384, 1200) if given.backend == "cuda" else (128, 120)
    for name in given.only:
        with tempfile.TemporaryDirectory() as cache:
            own = os.environ | {"PYTHONPATH": str(given.build / "python"), "HALOGEN_CACHE": cache}
            began = time.perf_counter()
            run(name, 32, 1, given.backend, own)
            first = time.perf_counter() - began
            report = run(name, given.side or side, given.steps or steps, given.backend, own)
        rate = report["cell_updates_per_second"] / 1e9
        print(
            f"{name}: {rate:.4g} Gcell/s, {report['variant']}; first start {first:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
