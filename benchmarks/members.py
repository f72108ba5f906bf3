#!/usr/bin/env python3
"""Gcell/s of a sweep of Gray-Scott: as members, as one run after another, and as one large grid."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

import halogen as hg

sys.path.append(str(Path(__file__).parents[1] / "examples/python"))
from gray_scott import GrayScott  # noqa: E402


def seconds_for(feed: Any, size: tuple[int, int], members: int, given: Any) -> Any:
    """Those of the steps, and those with the making of the simulator and the reading of its result."""
    began, model = time.perf_counter(), GrayScott(feed=feed)
    with hg.Simulator(
        model, size, members=members, boundary="periodic", backend=given.backend
    ) as sim:
        sim.run_to(0)
        ready = time.perf_counter()
        sim.run_to(given.steps)
        stepping = time.perf_counter() - ready
        sim.read("v")
    return np.array([stepping, time.perf_counter() - began])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--members", type=int, default=200)
    parser.add_argument("--side", type=int, default=128)
    parser.add_argument("--steps", type=int, default=50_000)
    given = parser.parse_args()
    side, feeds = given.side, np.linspace(0.02, 0.06, given.members)
    seconds_for(0.04, (side, side), 0, given)  # It compiles the model.
    seconds = {
        "members": seconds_for(feeds, (side, side), given.members, given),
        "one after another": sum(seconds_for(feed, (side, side), 0, given) for feed in feeds),
        "one large grid": seconds_for(0.04, (side, side * given.members), 0, given),
    }
    cells = side * side * given.members * given.steps
    for name, taken in seconds.items():
        stepping, whole = cells / taken / 1e9
        print(f"{name}: {stepping:.3g} in the steps, and {whole:.3g} with all else")


if __name__ == "__main__":
    main()
