"""Reads an output folder without Halogen, and boils each array down to its type, shape and checksum."""

import json
import struct
import zlib

import h5py
import numpy as np

# The stored runs have parameters whose names are now those of a model's hooks.
RENAMED = {"reads": "readings", "stable_dt": "period"}


def checksum(values):
    """As docs/files.md defines it, for values without NaN."""
    values = np.ravel(values)
    z = values.view(f"u{values.itemsize}").astype(np.uint64)
    z += np.arange(1, z.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int((z ^ z >> np.uint64(31)).sum())


def summary(dataset):
    values = dataset[()]
    if values.dtype == object:
        return list(dataset.asstr())
    return f"{values.dtype.name} {'x'.join(map(str, values.shape))} {checksum(values):016x}"


def plain(value):
    """An attribute as one line of text."""
    items = np.ravel(value).tolist()
    return " ".join(item.decode() if isinstance(item, bytes) else str(item) for item in items)


def attributes(node, names=None):
    return {RENAMED.get(name, name): plain(node.attrs[name]) for name in names or node.attrs}


def read_state(path):
    """A snapshot or a checkpoint."""
    with h5py.File(path, "r") as file:
        state = attributes(file, ["model", "step", "time"])
        grid = "kind grid_size spacing origin size first stride dt seed boundary"
        state |= attributes(file["halogen"], grid.split())
        for group in ["parameters", "halogen/values"]:
            state[group] = attributes(file[group]) if group in file else {}
        state |= {axis: summary(file[axis]) for axis in "xyz" if axis in file}
        fields = plain(file["halogen"].attrs["fields"]).split()
        for name in fields:
            field = file[name]
            if int(plain(field.attrs["checksum"])) != checksum(field[()]):
                raise AssertionError(f"{path}: {name} does not have its checksum")
            notes = attributes(field, ["role", "type", "offset"]).values()
            state[name] = " ".join([summary(field), *notes])
        if state["kind"] == "snapshot":
            state["fields"] = " ".join(sorted(fields))
            state["compression"] = file[fields[0]].compression_opts
        return state


def read_probes(path):
    with h5py.File(path, "r") as file:
        return {
            name: summary(node)
            for name, node in file.items()
            if isinstance(node, h5py.Dataset) and not name.startswith(("probe", "record", "comp"))
        }


def read_monitors(path):
    header, *rows = path.read_text().splitlines()
    table = np.array([[float(value) for value in row.split(",")] for row in rows])
    return {name: summary(table[:, i]) for i, name in enumerate(header.split(","))}


def read_image(path):
    """The size and pixels of an 8-bit RGB picture, however they were filtered and packed."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, *form = struct.unpack(">IIBBBBB", data[16:29])
    if form != [8, 2, 0, 0, 0]:
        raise AssertionError(f"{path} is not plain RGB")
    while at < len(data):
        length, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    lines = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1).tolist()
    rows = [[0] * (3 * width + 3)]
    for method, *line in lines:
        row = [0, 0, 0]
        for i, value in enumerate(line):
            left, up, corner = row[i], rows[-1][i + 3], rows[-1][i]
            near = [left, up, corner]
            paeth = near[np.argmin([abs(left + up - corner - v) for v in near])]
            row.append((value + [0, left, up, (left + up) // 2, paeth][method]) % 256)
        rows.append(row)
    return f"{width}x{height} {checksum(np.array(rows, np.uint8)[1:, 3:]):016x}"


def read_series(path):
    return [
        f"{file['name']} {float(file['time'])}" for file in json.loads(path.read_text())["files"]
    ]


def read_folder(folder):
    """Files of other kinds may lie beside these."""
    readers = {
        "snapshot_*.hdf": read_state,
        "checkpoint_*.hdf": read_state,
        "snapshot.hdf.series": read_series,
        "probes.hdf": read_probes,
        "monitors.csv": read_monitors,
        "*.png": read_image,
    }
    files = {p.name: read(p) for glob, read in readers.items() for p in sorted(folder.glob(glob))}
    return {"names": " ".join(files)} | files
