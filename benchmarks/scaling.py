#!/usr/bin/env python3
"""Weak and strong scaling of heat3d on this node or cluster, for each transport, with the bits
checked. Run it in a folder that all ranks share."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
REFUSED = 2


@dataclass
class Run:
    folder: Path
    rate: float
    transport: str


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8], help="besides one")
    parser.add_argument("--launcher", default="mpirun -n", help="the rank count comes after it")
    parser.add_argument(
        "--transports", nargs="+", default=["staged", "direct", "peer", "nccl", "auto"], help=" "
    )
    parser.add_argument("--side", type=int, default=1024, help="of one rank's cube, in cells")
    parser.add_argument("--steps", type=int, default=2400, help="of each run, tuning included")
    parser.add_argument("--backend", default="cuda", choices=["cuda", "cpu"], help=" ")
    parser.add_argument("--bin", type=Path, default=BIN, help="the folder of heat3d and halogen")
    arguments = parser.parse_args()
    if min(arguments.side, arguments.steps, *arguments.ranks) < 1:
        parser.error("--side, --steps and --ranks must be positive")
    return arguments


def grown(side: int, ranks: int) -> list[int]:
    """A grid of so many cubes, as near a cube as it can be."""
    size, factor = [side] * 3, 2
    while ranks > 1:
        if ranks % factor == 0:
            size = sorted([size[0] * factor, *size[1:]])
            ranks //= factor
        else:
            factor += 1
    return size


class Study:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.folder = folder
        self.refusals: dict[str, None] = {}
        self.faults: list[str] = []
        self.firsts: dict[str, Run] = {}  # For each size, what later runs must equal.

    def run(self, ranks: int, size: list[int], transport: str) -> Run | None:
        """None if the job refuses its flags or fails."""
        given, grid = self.arguments, "x".join(map(str, size))
        name = f"{grid} on {ranks} by {transport}"
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        flags = {
            "size": grid,
            "steps": given.steps,
            "backend": given.backend,
            "transport": transport,
            "snapshot-stride": max(given.side // 64, 1),
            "output": folder,
            "report": folder / "report.json",
        }
        line = [*shlex.split(given.launcher), str(ranks), str(given.bin / "heat3d")]
        line += [f"--{flag}={value}" for flag, value in flags.items()]
        job = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if job.returncode != 0:
            said = [text for text in job.stderr.splitlines() if text.startswith("heat3d:")]
            if job.returncode == REFUSED and said:
                self.refusals[said[-1]] = None
            else:
                self.faults.append(f"{name} failed: {job.stderr.strip()}")
            return None
        report = json.loads((folder / "report.json").read_text())
        run = Run(folder, report["cell_updates_per_second"], report["transport"])
        diff = [given.bin / "halogen", "diff", self.firsts.setdefault(grid, run).folder, folder]
        if (differ := subprocess.run(diff, capture_output=True, text=True)).returncode != 0:
            self.faults.append(f"{name} has other bits: {differ.stdout}{differ.stderr}")
        return run

    def print_table(self, title: str, one: Run, is_weak: bool) -> None:
        side, transports = self.arguments.side, self.arguments.transports
        print(f"\n{title}: Gcell/s, and the efficiency\n")
        print("| Ranks | " + " | ".join(transports) + " |\n|--:|" + "--:|" * len(transports))
        for ranks in self.arguments.ranks:
            cells = []
            for transport in transports:
                run = self.run(ranks, grown(side, ranks if is_weak else 1), transport)
                if run is None:
                    cells.append("-")
                    continue
                taken = f", {run.transport}" if transport == "auto" else ""
                cells.append(f"{run.rate / 1e9:.4g} ({run.rate / one.rate / ranks:.0%}{taken})")
            print(f"| {ranks} | " + " | ".join(cells) + " |", flush=True)


def main() -> int:
    arguments = read_arguments()
    with tempfile.TemporaryDirectory(prefix="halogen-scaling-", dir=".") as folder:
        study = Study(arguments, Path(folder).resolve())
        one = study.run(1, grown(arguments.side, 1), "auto")
        if one is not None:
            print(f"One rank: {one.rate / 1e9:.4g} Gcell/s")
            study.print_table(f"Strong scaling, {arguments.side}³ in all", one, is_weak=False)
            study.print_table(f"Weak scaling, {arguments.side}³ a rank", one, is_weak=True)
    print("", *study.refusals, *study.faults, sep="\n")
    if one is None or study.faults:
        return 1
    print("All runs of one size have the same bits in their sampled cells.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"scaling.py: {error}")
