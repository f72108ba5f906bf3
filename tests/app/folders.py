"""Output folders as values that can be compared, and a file system that misbehaves."""

import hashlib
import json
import os
from pathlib import Path

import h5py
import numpy as np

# What tells who wrote a file, and when.
PROVENANCE = {"written", "host", "ranks", "run", "job", "version"}
# Links between datasets, which are addresses.
SCALES = {"DIMENSION_LIST", "REFERENCE_LIST"}


def digest(path):
    """Equal for two files of any kind that hold the same results."""
    if path.suffix != ".hdf" or not h5py.is_hdf5(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()
    total = hashlib.sha256()

    def add(name, item):
        if name.startswith(("halogen/notes", "VTKHDF")):
            return
        for key in sorted(set(item.attrs) - PROVENANCE - SCALES):
            total.update(f"{name} {key}".encode() + np.asarray(item.attrs[key]).tobytes())
        if isinstance(item, h5py.Dataset):
            total.update(f"{name} {item.shape}".encode() + item[()].tobytes())

    with h5py.File(path, "r") as file:
        add("", file)
        file.visititems(add)
    return total.hexdigest()


def plain(folder):
    """The digests of a folder's own files by name, without hidden ones."""
    return {
        path.name: digest(path)
        for path in sorted(Path(folder).iterdir())
        if path.is_file() and not path.name.startswith(".")
    }


def anywhere(folder):
    """The digests of all that is in a folder or its subfolders, and is not hidden."""
    return {digest(path) for path in Path(folder).rglob("[!.]*") if path.is_file()}


def subfolders(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*") if path.is_dir())


def series(folder):
    """The names that the series lists."""
    text = Path(folder, "snapshot.hdf.series").read_text()
    return [entry["name"] for entry in json.loads(text)["files"]]


def steps_in(folder, kind):
    return sorted(int(path.stem.split("_")[-1]) for path in Path(folder).glob(f"{kind}_[0-9]*"))


def bad_disk(**faults):
    """What goes before a program on a command line. tests/io/bad_disk.cpp lists the faults."""
    return [
        "env",
        f"LD_PRELOAD={os.environ['HALOGEN_BAD_DISK']}",
        f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        *(f"BAD_DISK_{name.upper()}={value}" for name, value in faults.items()),
    ]


def launcher(ranks):
    """What goes first on a command line; nothing for a program that is started by itself."""
    return [os.environ["HALOGEN_MPIEXEC"], "-n", str(ranks)] if ranks else []
