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
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from ._emit.library import CPU_HEADERS
from ._errors import Error, InputError, ModelError
from ._process import engine

PACKAGE = Path(__file__).parent
SILENT_SECONDS = 2  # After so long, the user is told what is being compiled.
PARTS_WORTH_HEADERS = 5

compiles: Counter[str] = Counter()  # By this process, for each set of precompiled headers.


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
    # A notebook's kernel may not have its own environment on the PATH.
    folders = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    compiler = shutil.which(built, path=folders) or shutil.which(Path(built).name, path=folders)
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


def temporary_folder() -> Path | None:
    """The user's own, on this host."""
    folder = Path(tempfile.gettempdir(), f"halogen-cache-{os.getuid()}")
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, exist_ok=True)
        # What lies there is run, so nobody else may have written it.
        if folder.lstat().st_uid == os.getuid() and folder.lstat().st_mode & 0o022 == 0:
            return folder
    return None


def cache_folders() -> Iterator[Path]:
    """The user's, and then one for where that cannot be written."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    yield Path(os.environ.get("HALOGEN_CACHE") or Path(home, "halogen")).absolute()
    if spare := temporary_folder():
        yield spare


@contextlib.contextmanager
def making(target: Path) -> Iterator[None]:
    """Keeps others from making it meanwhile. Without locks several do, which does no harm."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with open(target.with_suffix(".lock"), "a") as lock:
        with contextlib.suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
            for left in target.parent.glob(f"{target.stem}-*"):
                shutil.rmtree(left, ignore_errors=True)
        yield


def command_for(part: Part) -> list[str]:
    level = "-O3" if part.is_hot and not part.gpu else "-O1"
    return [*command(part.gpu), level, f"-I{PACKAGE / 'include'}"]


def precompiled_headers(part: Part) -> list[str]:
    """g++'s flags for them, which halve its time for a small part.

    They take as long to make as three parts, and 90 MB. So only a program that compiles many parts
    makes them, and they lie among the temporary files.
    """
    line, folder = command_for(part), temporary_folder()
    if part.gpu or folder is None or "clang" in Path(line[0]).resolve().name:
        return []
    key = hashlib.sha256(fingerprint(0) + repr(line).encode()).hexdigest()[:32]
    target = folder / f"{key}.gch"
    compiles[key] += 1
    if compiles[key] == PARTS_WORTH_HEADERS:
        with contextlib.suppress(OSError, subprocess.CalledProcessError), making(target):
            if not target.exists():
                with tempfile.TemporaryDirectory(prefix=f"{key}-", dir=folder) as scratch:
                    (folder / key).write_text(CPU_HEADERS)
                    line += ["-x", "c++-header", str(folder / key), "-o", f"{scratch}/made"]
                    subprocess.run(line, capture_output=True, check=True)
                    Path(scratch, "made").replace(target)
    return ["-include", str(folder / key)] if target.exists() and (folder / key).exists() else []


def take_launchers_cores() -> None:
    """For this thread and its compilers, as mpirun may have bound the rank to a single core."""
    if "PMIX_RANK" in os.environ or "PMI_RANK" in os.environ:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, os.sched_getaffinity(0) | os.sched_getaffinity(os.getppid()))


def compiled(parts: list[Part], place: str, what: str) -> list[str]:
    """The shared objects, which are made side by side.

    `place` is the model's file and line, for a mistake that only C++ finds. `what` names the parts
    to the user, who is told nothing if it is empty.
    """
    with ThreadPoolExecutor(len(parts), initializer=take_launchers_cores) as pool:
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
                with making(target):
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
        line = [*command_for(part), *precompiled_headers(part), "-shared", "model.cpp"]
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
