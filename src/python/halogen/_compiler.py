"""Compiles C++ into shared objects, in a cache that ranks and jobs share."""

import contextlib
import fcntl
import functools
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from ._errors import Error, InputError, ModelError
from ._process import engine

PACKAGE = Path(__file__).parent
SILENT_SECONDS = 2  # After so long, the user is told what is being compiled.


@dataclass(frozen=True)
class Part:
    """The C++ of one shared object."""

    source: str
    gpu: int = 0  # The architecture, as in 90; or 0 for the CPU alone.
    is_hot: bool = True  # Otherwise it is optimised less, and compiles sooner.


def code_for(gpu: int, nvcc: str) -> str:
    """nvcc's flag for a GPU. For one that is newer than nvcc, the driver finishes the compiling."""
    listed = subprocess.run([nvcc, "--list-gpu-arch"], capture_output=True, text=True, check=True)
    known = [int(number) for number in re.findall(r"compute_(\d+)", listed.stdout)]
    if gpu < min(known):
        raise InputError(
            f"the GPU is of sm_{gpu}, and this nvcc supports only sm_{min(known)} and later: "
            "choose another device, the cpu back end, or an older CUDA Toolkit"
        )
    best = max(each for each in known if each <= gpu)
    return f"-gencode=arch=compute_{best},code={'sm' if best == gpu else 'compute'}_{best}"


@functools.cache
def command(gpu: int) -> tuple[str, ...]:
    """As Halogen's build would compile a model: for a GPU's architecture, or for 0 the CPU alone."""
    built, *flags = (PACKAGE / f"compile_{'CUDA' if gpu else 'CXX'}.txt").read_text().splitlines()
    compiler = shutil.which(built) or shutil.which(Path(built).name)
    if compiler is None:
        hint = "; backend='cpu' does without" if gpu else ""
        raise Error(
            f"a model needs the compiler {Path(built).name}, which is not on the PATH{hint}"
        )
    flags = [flag for flag in flags if flag not in ("", "-I", "-I/usr/include")]
    host = ["-fPIC", "-fvisibility=hidden"]
    if gpu:
        host = ["-x", "cu", "-ccbin", command(0)[0], *(f"-Xcompiler={flag}" for flag in host)]
        host.append(code_for(gpu, compiler))
    return (compiler, "-std=c++20", "-DNDEBUG", "-w", *flags, *host)


@functools.cache
def fingerprint(gpu: int) -> bytes:
    """Of all but the source that a shared object depends on."""
    line = command(gpu)
    digest = hashlib.sha256(repr((engine().version, line, platform.machine())).encode())
    for compiler in dict.fromkeys([line[0], command(0)[0]]):
        digest.update(
            subprocess.run([compiler, "--version"], capture_output=True, check=True).stdout
        )
    if any(flag.endswith("=native") for flag in line):
        traits = r"^(?:flags|Features|model|cpu family|CPU part)\s*:.*"
        digest.update(
            repr(sorted(set(re.findall(traits, Path("/proc/cpuinfo").read_text(), re.M)))).encode()
        )
    for layer in ("core", "storage", "fields", "simulators"):
        for header in sorted((PACKAGE / "include/halogen" / layer).rglob("*")):
            if header.suffix in (".hpp", ".cuh"):
                digest.update(header.read_bytes())
    return digest.digest()


def cache_folders() -> Iterator[Path]:
    """The user's, and then one for where that cannot be written."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    yield Path(os.environ.get("HALOGEN_CACHE") or Path(home, "halogen")).absolute()
    spare = Path(tempfile.gettempdir(), f"halogen-cache-{os.getuid()}")
    with contextlib.suppress(OSError):
        spare.mkdir(0o700, exist_ok=True)
        # What lies there is run, so nobody else may have written it.
        if spare.lstat().st_uid == os.getuid() and spare.lstat().st_mode & 0o022 == 0:
            yield spare


def compiled(parts: list[Part], place: str, what: str) -> list[str]:
    """The shared objects, which are made side by side.

    `place` is the model's file and line, for a mistake that only C++ finds. `what` names the parts
    to the user, who is told nothing if it is empty.
    """
    with ThreadPoolExecutor(len(parts)) as pool:
        futures = [pool.submit(cached, part, place) for part in parts]
        if wait(futures, SILENT_SECONDS).not_done and what:
            print(
                f"halogen: compiling {what}, which is done only once", file=sys.stderr, flush=True
            )
        return [str(future.result()) for future in futures]


def cached(part: Part, place: str) -> Path:
    key = hashlib.sha256(fingerprint(part.gpu) + part.source.encode()).hexdigest()[:32]
    faults = []
    for folder in cache_folders():
        target = folder / f"{key}.so"
        try:
            if not target.exists():
                folder.mkdir(parents=True, exist_ok=True)
                with open(target.with_suffix(".lock"), "a") as lock:
                    # Without locks, several compile the same, which does no harm.
                    with contextlib.suppress(OSError):
                        fcntl.flock(lock, fcntl.LOCK_EX)
                        for left in folder.glob(f"{key}-*"):
                            shutil.rmtree(left, ignore_errors=True)
                    if not target.exists():
                        build(part, target, place)
            return target
        except OSError as error:
            faults.append(str(error))
    raise Error(
        f"cannot keep a compiled model ({'; '.join(faults)}): set HALOGEN_CACHE to a folder"
    )


def build(part: Part, target: Path, place: str) -> None:
    """The target appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=f"{target.stem}-", dir=target.parent) as scratch:
        folder = Path(scratch)
        (folder / "model.cpp").write_text(part.source, encoding="utf-8")
        (folder / "libengine.so").symlink_to(engine().__file__)
        line = [
            *command(part.gpu),
            "-O3" if part.is_hot and not part.gpu else "-O1",
            f"-I{PACKAGE / 'include'}",
            "-shared",
            "model.cpp",
        ]
        done = subprocess.run(
            [*line, "-o", "model.so", "-L.", "-lengine"],
            cwd=folder,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        (folder / "model.cpp").replace(target.with_suffix(".cpp"))
        if done.returncode != 0:
            log = target.with_suffix(".log")
            log.write_text(done.stdout + done.stderr, encoding="utf-8")
            if sentence := re.search(
                r'assertion failed[^:"]*(?::| with) "?([A-Za-z][^"\n]*)', done.stderr
            ):
                raise ModelError(f"{place}: {sentence[1]}")
            cause = re.search(r"(?:error|fatal)[^:\n]*: *(.{1,200})", done.stderr)
            raise Error(
                f"{place}: the compiler failed: {cause[1] if cause else done.returncode}; see {log}"
            )
        with open(folder / "model.so", "rb") as made:
            os.fsync(made.fileno())
        (folder / "model.so").replace(target)
