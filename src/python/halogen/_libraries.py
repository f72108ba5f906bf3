"""Names the package of a shared library that this machine lacks."""

import re
import subprocess
from pathlib import Path

# For the start of a library's name: the package of Debian and Ubuntu, and that of conda-forge.
PACKAGES = {
    "libhdf5_openmpi": ("libhdf5-openmpi-dev", "hdf5"),
    "libhdf5_mpich": ("libhdf5-mpich-dev", "hdf5"),
    "libhdf5": ("libhdf5-dev", "hdf5"),
    "libmpich": ("libmpich-dev", "mpich"),
    "libmpi.so.12": ("libmpich-dev", "mpich"),
    "libmpi": ("libopenmpi-dev", "openmpi"),
    "libhwloc": ("libhwloc-dev", "libhwloc"),
    "libfmt": ("libfmt-dev", "fmt"),
    "libpng": ("libpng-dev", "libpng"),
    "libz.": ("zlib1g", "zlib"),
    "libgomp": ("libgomp1", "libgomp"),
    "libomp": ("libomp-dev", "llvm-openmp"),
    "libstdc++": ("libstdc++6", "libstdcxx"),
}


def with_package(library: str) -> str:
    for start, (debian, conda) in PACKAGES.items():
        if library.startswith(start):
            return f"{library} ({debian} on Debian and Ubuntu, or {conda} from conda-forge)"
    return library


def missing_for(binary: Path) -> str:
    """A message that names what a program or library needs and cannot find. Empty if it has all."""
    try:
        listed = subprocess.run(["ldd", binary], capture_output=True, text=True, check=False).stdout
    except OSError:
        return ""
    missing = dict.fromkeys(re.findall(r"(?m)^\s*(\S+) => not found", listed))
    if not missing:
        return ""
    return (
        f"this machine lacks {', '.join(map(with_package, missing))}. If it has another version, "
        "install Halogen from its sources here"
    )
