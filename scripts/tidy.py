"""Runs clang-tidy on all of the project's C++ and CUDA code, or on the files named.

Parsing the same headers for each file would take most of the time, so the files of a target are
checked as one unit. A clean unit is not checked again until something that it reads changes.
"""

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("src", "storage", "simulators", "io", "examples", "benchmarks", "tests")
SUFFIXES = (".cpp", ".hpp", ".cu", ".cuh")
# Each model's GPU kernels take clang-tidy up to a minute, and are the same templates. So it checks
# them for these models only, and reads the others as plain C++.
WITH_KERNELS = ("heat2d.cpp", "tti.cpp", "zoo_masked.cpp", "wave_problems.cpp")


@dataclass(frozen=True)
class Unit:
    files: tuple[Path, ...]
    flags: tuple[str, ...]
    directory: Path


@dataclass(frozen=True)
class Result:
    read: set[Path]
    findings: str = ""


def clang_flags(command: list[str], toolkit: str | None) -> tuple[str, ...]:
    """What clang needs of a g++ or nvcc command: where the headers are, and the macros."""
    flags = ["-std=c++20", "-Wno-unknown-warning-option"]
    words = iter(command)
    for word in words:
        if word in ("-isystem", "-include"):
            flags += [word, next(words)]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-I", "-D", "-U", "-fopenmp")):
            flags.append(word)
    if toolkit:
        flags += ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}"]
        flags += ["--cuda-gpu-arch=sm_80", "-Wno-unknown-cuda-version"]
        # Choosing the tiles of a heavy model takes more than clang allows by default.
        flags.append("-fconstexpr-steps=100000000")
    return tuple(flags)


def own_files(source: Path, build: Path) -> list[Path]:
    """A source itself, or what a generated test runner or unity file includes."""
    if not source.is_relative_to(build):
        return [source]
    text = source.read_text() if source.exists() else ""
    included = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
    return [(source.parent / name).resolve() for name in included]


def cuda_toolkit(build: Path) -> str | None:
    cached = (build / "CMakeCache.txt").read_text()
    found = re.search(r"^HALOGEN_CUDA_ROOT:INTERNAL=(.+)", cached, re.MULTILINE)
    return found[1] if found else None


def needs_cuda(source: Path) -> bool:
    has_own = re.search(r"__global__|__device__|__CUDACC__|<<<|\.cuh", source.read_text())
    return source.suffix == ".cu" or source.name in WITH_KERNELS or has_own is not None


def find_units(build: Path) -> list[Unit]:
    groups: dict[tuple[str, tuple[str, ...], str], list[Path]] = defaultdict(list)
    toolkit = cuda_toolkit(build)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = shlex.split(entry["command"])
        is_cuda = Path(command[0]).name == "nvcc" and needs_cuda(Path(entry["file"]))
        flags = clang_flags(command, toolkit if is_cuda else None)
        # Sources that two compilers build are never one unit, and may share names.
        target = command[0] + command[command.index("-o") + 1].partition(".dir/")[0]
        groups[target, flags, entry["directory"]] += own_files(Path(entry["file"]).resolve(), build)
    return [
        Unit(tuple(files), flags, Path(directory))
        for (_, flags, directory), files in groups.items()
        if files
    ]


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""


def check(unit: Unit, folder: Path, version: str) -> Result:
    name = hashlib.sha256(f"{unit}{version}".encode()).hexdigest()[:16]
    record = folder / f"{name}.json"
    if record.exists():
        digests = {Path(path): value for path, value in json.loads(record.read_text()).items()}
        if all(digest(path) == value for path, value in digests.items()):
            return Result(set(digests))

    source = folder / f"{name}.cpp"
    source.write_text(
        "".join(
            f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in unit.files
        )
    )
    start = time.monotonic()
    settings = ROOT / ".clang-tidy"
    run = subprocess.run(
        [CLANG_TIDY, "--quiet", f"--config-file={settings}", source, "--", "-H", *unit.flags],
        cwd=unit.directory,
        capture_output=True,
        text=True,
        check=False,
    )
    print(
        f"{time.monotonic() - start:5.1f} s  {unit.files[0].relative_to(ROOT)}"
        + (f" and {len(unit.files) - 1} more" if len(unit.files) > 1 else ""),
        flush=True,
    )
    included = re.compile(r"^\.+ (.+)\n", re.MULTILINE)
    read = {(unit.directory / path).resolve() for path in included.findall(run.stderr)}
    if run.returncode != 0:
        return Result(read, run.stdout or f"{unit.files[0]}: {included.sub('', run.stderr)}")
    record.write_text(json.dumps({str(path): digest(path) for path in read | {settings}}))
    return Result(read)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a finished build")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="*", help="sources or test suites")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)

    units = find_units(build)
    if named := {file.resolve() for file in arguments.files}:
        units = [replace(u, files=tuple(f for f in u.files if f in named)) for u in units]
        units = [unit for unit in units if unit.files]
    units.sort(key=lambda unit: -len(unit.files))
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda unit: check(unit, folder, version), units))
    findings = [result.findings for result in results if result.findings]

    wanted = named or {
        file for top in FOLDERS for file in (ROOT / top).rglob("*") if file.suffix in SUFFIXES
    }
    # By contents, as the umbrella header is read from a copy.
    seen = {digest(file) for result in results for file in result.read}
    missed = sorted(file for file in wanted if digest(file) not in seen)
    unchecked = [f"{file.relative_to(ROOT)}: not checked, as no target uses it" for file in missed]
    print(*findings, *unchecked, sep="\n")
    # Only a build with CUDA uses every file.
    complete = any("-xcuda" in unit.flags for unit in units)
    return 1 if findings or (missed and (complete or named)) else 0


if __name__ == "__main__":
    sys.exit(main())
