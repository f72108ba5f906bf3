"""A run's files as xarray Datasets. It needs h5py and xarray, and neither MPI nor the extension."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._checks import FilePath, choice
from ._errors import InputError


def open(path: FilePath, kind: str = "snapshots") -> Any:
    """A folder's "snapshots", "probes" or "monitors", along `time`; or one snapshot or checkpoint.

    Cells and probes are read only when they are used.
    """
    path = Path(path)
    readers = {"snapshots": snapshots_in, "probes": probes_in, "monitors": monitors_in}
    choice("kind", kind, list(readers))
    try:
        return series([path]) if path.is_file() else readers[kind](path)
    except (OSError, KeyError) as error:
        raise InputError(f"cannot read the {kind} of {path}: {error}") from None


def hdf5(path: Path) -> Any:
    import h5py

    return h5py.File(path, "r", locking=False)


def plain(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value


def lazy(paths: Sequence[Path], dataset: Any, axes: list[str], stacks: bool) -> Any:
    """A variable of such a dataset in each file, or in just one."""
    import xarray
    from xarray.core import indexing

    name, is_bool = dataset.name, plain(dataset.attrs.get("type")) == "bool"

    class Stored(xarray.backends.BackendArray):  # type: ignore[misc]
        shape = (len(paths),) * stacks + dataset.shape
        dtype = np.dtype(bool) if is_bool else dataset.dtype

        def __getitem__(self, key: Any) -> Any:
            support = indexing.IndexingSupport.OUTER_1VECTOR
            return indexing.explicit_indexing_adapter(key, self.shape, support, self.read)

        def read(self, key: tuple[Any, ...]) -> Any:
            chosen = np.arange(len(paths))[key[0]] if stacks else np.array(0)
            inner = key[stacks:]
            found = np.empty(
                chosen.shape + np.broadcast_to(0, self.shape[stacks:])[inner].shape, self.dtype
            )
            for place, index in np.ndenumerate(chosen):
                with hdf5(paths[index]) as file:
                    found[place] = file[name][inner]
            return found

    axes += [f"component_{length}" for length in dataset.shape[len(axes) - stacks :]]
    notes = {key: plain(dataset.attrs[key]) for key in ("role", "offset") if key in dataset.attrs}
    return xarray.Variable(axes, indexing.LazilyIndexedArray(Stored()), notes)


def snapshots_in(folder: Path) -> Any:
    paths = sorted(folder.glob("snapshot_*.hdf"), key=lambda path: (len(path.name), path.name))
    if not paths:
        raise FileNotFoundError("there are none")
    return series(paths)


def series(paths: list[Path]) -> Any:
    import xarray

    def header(path: Path) -> dict[str, Any]:
        with hdf5(path) as file:
            own = {key: plain(value) for key, value in file["halogen"].attrs.items()}
            form = [
                np.ravel(own.get(key, "")).tolist()
                for key in ("run", "fields", "size", "first", "stride")
            ]
            return (
                own
                | dict(file.attrs)
                | {"form": form, "parameters": dict(file["parameters"].attrs)}
            )

    headers = {path: header(path) for path in paths}
    newest = max(paths, key=lambda path: (headers[path]["written"], path.stat().st_mtime_ns))
    kept = [path for path in paths if headers[path]["form"] == headers[newest]["form"]]
    if len(kept) < len(paths):
        left = len(paths) - len(kept)
        warnings.warn(
            f"left out {left} of another run, box or set of fields than {newest}", stacklevel=4
        )

    last = headers[kept[-1]]
    coordinates = {key: ("time", [headers[path][key] for path in kept]) for key in ("time", "step")}
    notes = {
        key: plain(last[key]) for key in ("model", "dt", "spacing", "origin", "boundary", "seed")
    }
    notes |= last["parameters"]
    with hdf5(kept[-1]) as file:
        axes = [axis for axis in "zyx" if axis in file]
        coordinates |= {axis: (axis, file[axis][()]) for axis in axes}
        names = [name.lstrip("/") for name in last["fields"].split() if "/" not in name.lstrip("/")]
        variables = {name: lazy(kept, file[name], ["time", *axes], True) for name in names}
    for name, value in last["parameters"].items():
        history = [headers[path]["parameters"].get(name, value) for path in kept]
        if len(set(history)) > 1 and name not in variables:
            coordinates.setdefault(name, ("time", history))
    return xarray.Dataset(variables, coordinates, notes)


def probes_in(folder: Path) -> Any:
    import xarray

    path = folder / "probes.hdf"
    with hdf5(path) as file:
        coordinates = {name: ("time", file[name][()]) for name in ("time", "step")}
        variables = {}
        for name, item in file.items():
            if getattr(item, "ndim", 0) > 1:
                variables[name] = lazy([path], item, ["time", "probe"], False)
            elif name in ("x", "y", "z") or name.rstrip("_") == "name":
                coordinates[name] = "probe", (item.asstr() if item.dtype == object else item)[()]
        return xarray.Dataset(variables, coordinates, {"model": plain(file.attrs["model"])})


def monitors_in(folder: Path) -> Any:
    import xarray

    # A job may be in the middle of a row.
    head, _, rows = (folder / "monitors.csv").read_text().rpartition("\n")[0].partition("\n")
    names = head.split(",")
    rows = rows.replace("true", "1").replace("false", "0")
    table = (
        np.loadtxt(io.StringIO(rows), delimiter=",", ndmin=2) if rows else np.empty((0, len(names)))
    )
    variables = {}
    for name in dict.fromkeys(each.partition("[")[0] for each in names[2:]):
        parts = [i for i, each in enumerate(names) if each.startswith(f"{name}[")]
        axes = ["time", f"component_{len(parts)}"] if parts else ["time"]
        variables[name] = axes, table[:, parts or names.index(name)]
    return xarray.Dataset(
        variables, {"time": table[:, 1], "step": ("time", table[:, 0].astype(np.int64))}
    )
