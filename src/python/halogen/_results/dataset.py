"""A run's files as xarray Datasets. It needs h5py and xarray, and neither MPI nor the extension."""

import importlib
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import FilePath, choice
from .._declarations import ACTIVE
from .._errors import InputError


def open(path: FilePath | Iterable[FilePath], kind: str = "snapshots") -> Any:
    """A folder's "snapshots", "probes", "tracks" or "monitors", along `time`.

    `path` may also be one of Halogen's files, or a list of snapshots.

    Cells and probes are read only when they are used.
    """
    readers = {
        "snapshots": snapshots_in,
        "probes": lambda folder: probes_of(folder / "probes.hdf"),
        "tracks": lambda folder: probes_of(folder / "tracks.hdf"),
        "monitors": monitors_in,
    }
    choice("kind", kind, list(readers))
    try:
        if not isinstance(path, str | os.PathLike):
            return series([Path(each).absolute() for each in path])
        place = Path(path).absolute()
        return file_at(place) if place.is_file() else readers[kind](place)
    except (OSError, KeyError) as error:
        raise InputError(f"cannot read the {kind} of {path}: {error}") from None


def file_at(path: Path) -> Any:
    with stored().hdf5(path) as file:
        kind = plain(file["halogen"].attrs["kind"])
    return {"probes": probes_of, "tracks": probes_of, "averages": sums_of, "spectra": sums_of}.get(
        kind, lambda p: series([p])
    )(path)


def stored() -> Any:
    """It imports h5py and xarray, which the rest of the package does without."""
    return importlib.import_module(".stored", __package__)


def plain(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value


def is_axis(file: Any, name: str) -> bool:
    """Without members, a field may be named member."""
    return name in file and plain(file[name].attrs.get("CLASS")) == "DIMENSION_SCALE"


def sums_of(path: Path) -> Any:
    import xarray

    with stored().hdf5(path) as file:
        axes = [axis for axis in ("frequency", "member", *"zyx") if is_axis(file, axis)]
        names = [name for name, item in file.items() if "DIMENSION_LIST" in item.attrs]
        variables = {name: stored().lazy(path, file[name], axes) for name in names}
        notes = {key: plain(file.attrs[key]) for key in ("model", "first_time", "time")}
        return xarray.Dataset(variables, {axis: file[axis][()] for axis in axes}, notes)


def snapshots_in(folder: Path) -> Any:
    paths = sorted(folder.glob("snapshot_*.hdf"), key=lambda path: (len(path.name), path.name))
    return series(paths)


def series(paths: list[Path]) -> Any:
    import xarray

    def header(path: Path) -> dict[str, Any]:
        with stored().hdf5(path) as file:
            own = {key: plain(value) for key, value in file["halogen"].attrs.items()}
            form = [
                np.ravel(own.get(key, "")).tolist()
                for key in ("run", "fields", "size", "first", "stride")
            ]
            return (
                own
                | dict(file.attrs)
                | {
                    "form": form,
                    "checksums": {k: v.attrs.get("checksum") for k, v in file.items()},
                    "parameters": dict(file["parameters"].attrs),
                }
            )

    if not paths:
        raise FileNotFoundError("there are none")
    headers = {path: header(path) for path in paths}
    for path in paths:
        form, first = headers[path]["form"], headers[paths[0]]["form"]
        if form != first:
            what = "runs" if form[0] != first[0] else "fields or cells"
            raise InputError(
                f"{paths[0]} and {path} are of different {what}: "
                "open a list of the snapshots that belong together"
            )

    last = headers[paths[-1]]
    coordinates: dict[str, Any] = {
        key: ("time", [headers[path][key] for path in paths]) for key in ("time", "step")
    }
    notes = {
        key: plain(last[key]) for key in ("model", "dt", "spacing", "origin", "boundary", "seed")
    }
    notes |= last["parameters"]
    with stored().hdf5(paths[-1]) as file:
        axes = [axis for axis in ("member", *"zyx") if is_axis(file, axis)]
        names = [name.lstrip("/") for name in last["fields"].split() if "/" not in name.lstrip("/")]
        is_masked = ACTIVE in names
        names = [name for name in names if name != ACTIVE]
        for axis in axes:
            said = {k: plain(v) for k, v in file[axis].attrs.items() if k in ("long_name", "units")}
            coordinates[axis] = axis, file[axis][()], said
            if "long_name" in said and said["long_name"] not in (*names, *axes):
                coordinates.setdefault(said["long_name"], coordinates[axis])
        variables = {
            name + "_" * (name in coordinates): stored().lazy_series(
                {path: headers[path]["checksums"][name] for path in paths},
                file[name],
                axes,
                is_masked,
            )
            for name in names
        }
    for name, value in last["parameters"].items():
        history = [headers[path]["parameters"].get(name, value) for path in paths]
        values = np.array(np.broadcast_arrays(*history))
        changes = any(own.tobytes() != values[0].tobytes() for own in values)
        if name not in variables and (changes or values.ndim > 1):
            along = ("time",) * changes + ("member",) * (values.ndim - 1)
            coordinates.setdefault(name, (along, values if changes else values[0]))
    return xarray.Dataset(variables, coordinates, notes)


def probes_of(path: Path) -> Any:
    import xarray

    with stored().hdf5(path) as file:
        coordinates = {name: ("time", file[name][()]) for name in ("time", "step")}
        members = ["member"] * is_axis(file, "member")
        coordinates |= {name: (name, file[name][()]) for name in members}
        point, variables = "tracer" if is_axis(file, "tracer") else "probe", {}
        for name, item in file.items():
            if getattr(item, "ndim", 0) > 1:
                variables[name] = stored().lazy(path, item, ["time", *members, point])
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
    lead, coordinates, first = ["time"], {}, table
    members = np.sum(table[:, 0] == table[:1, 0]) if names[2:3] == ["member"] else 0
    if members and np.array_equal(table[:, 2], np.arange(len(table)) % members):
        table = table[: len(table) - len(table) % members].reshape(-1, members, len(names))
        lead, coordinates, first = ["time", "member"], {"member": np.arange(members)}, table[:, 0]
    variables = {}
    for name in dict.fromkeys(each.partition("[")[0] for each in names[len(lead) + 1 :]):
        parts = [i for i, each in enumerate(names) if each.startswith(f"{name}[")]
        axes = [*lead, f"component_{len(parts)}"] if parts else lead
        variables[name] = axes, table[..., parts or names.index(name)]
    times = {"time": first[:, 1], "step": ("time", first[:, 0].astype(np.int64))}
    return xarray.Dataset(variables, coordinates | times)
