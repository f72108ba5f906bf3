"""Datasets of HDF5 files as xarray's variables, which are read when they are used."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray
from xarray.core import indexing

from .._declarations import ACTIVE
from .._errors import Error


@contextlib.contextmanager
def hdf5(path: Path) -> Iterator[Any]:
    """By name, HDF5 would mind a job's lock, or how this process has opened the file before."""
    with path.open("rb", buffering=0) as stream, h5py.File(stream, "r") as file:
        yield file


def mark_of(dataset: Any) -> Any:
    """What tells it from that of another run."""
    whole = dataset.file.attrs
    return dataset.attrs.get("checksum", whole.get("run", whole.get("time")))


class Stored(xarray.backends.BackendArray):  # type: ignore[misc]
    def __init__(
        self, marks: dict[Path, Any], dataset: Any, stacks: bool, is_masked: bool = False
    ) -> None:
        self.is_masked = is_masked and dataset.dtype.kind in "fc"
        self.marks, self.name, self.stacks = list(marks.items()), dataset.name, stacks
        self.shape = (len(marks),) * stacks + dataset.shape
        self.dtype = (
            np.dtype(bool) if dataset.attrs.get("type") in ("bool", b"bool") else dataset.dtype
        )

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(key, self.shape, support, self.read)

    def read(self, key: tuple[Any, ...]) -> Any:
        chosen = np.arange(len(self.marks))[key[0]] if self.stacks else np.array(0)
        shape = self.shape[self.stacks :]
        # A file of probes may have grown.
        inner = tuple(
            slice(*k.indices(n)) if isinstance(k, slice) else k
            for k, n in zip(key[self.stacks :], shape)
        )
        lengths = [
            np.arange(n)[k].size for k, n in zip(inner, shape) if np.ndim(k) or isinstance(k, slice)
        ]
        found = np.empty((*chosen.shape, *lengths), self.dtype)
        for place, index in np.ndenumerate(chosen):
            path, mark = self.marks[index]
            with hdf5(path) as file:
                if self.name not in file or mark_of(file[self.name]) != mark:
                    raise Error(f"another run has replaced {path}: open it again")
                values = file[self.name][inner]
                if self.is_masked:
                    inside = file[ACTIVE][inner[: file[ACTIVE].ndim]] != 0
                    values = np.where(np.transpose(inside), np.transpose(values), np.nan).T
                found[place] = values
        return found


def variable(array: Stored, dataset: Any, axes: list[str]) -> Any:
    axes = axes + [f"component_{length}" for length in array.shape[len(axes) :]]
    notes = {"offset": dataset.attrs["offset"]} if "offset" in dataset.attrs else {}
    return xarray.Variable(axes, indexing.LazilyIndexedArray(array), notes)


def lazy(path: Path, dataset: Any, axes: list[str]) -> Any:
    return variable(Stored({path: mark_of(dataset)}, dataset, False), dataset, axes)


def lazy_series(checksums: dict[Path, Any], dataset: Any, axes: list[str], is_masked: bool) -> Any:
    """Of such a dataset in each file, along time. If masked, it is NaN outside the domain."""
    return variable(Stored(checksums, dataset, True, is_masked), dataset, ["time", *axes])
