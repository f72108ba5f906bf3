"""Makes the small input files that tests need."""

import ctypes.util
import importlib.util
import itertools
import os
import struct
from typing import Any

import numpy as np


def has_modules(*names: str) -> bool:
    return all(map(importlib.util.find_spec, names))


def has_format(library: str, *modules: str) -> bool:
    """Whether Halogen was built with that library, and Python has those modules."""
    return f"lib{library}-dev" in os.environ["HALOGEN_FORMAT_PACKAGES"] and has_modules(*modules)


def has_library(name: str) -> bool:
    """For GDAL and UDUNITS-2, which need no build."""
    return ctypes.util.find_library(name) is not None


def esri(values: Any) -> bytes:
    """Of an array [y, x]."""
    lines = [f"ncols {values.shape[1]}", f"nrows {len(values)}", "xllcorner 100", "yllcorner 50"]
    lines += ["cellsize 2", "NODATA_value -9999"]
    return "\n".join(lines + [" ".join(map(str, row)) for row in values[::-1].tolist()]).encode()


def octahedron(centre: Any, radii: Any) -> Any:
    """As [triangle, corner, axis], anticlockwise from outside."""
    faces = [np.diag(signs)[:: np.prod(signs)] for signs in itertools.product((1, -1), repeat=3)]
    return np.array(faces) * radii + centre


def cuboid(low: Any, high: Any) -> Any:
    square = np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]])
    faces = [
        np.roll(np.insert(square[:, :: 2 * side - 1], 0, side, axis=2), axis, axis=2)
        for axis in range(3)
        for side in (0, 1)
    ]
    return np.where(np.concatenate(faces), high, low).astype(float)


def binary_stl(mesh: Any) -> bytes:
    records = [struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in mesh]
    return b"solid, though binary".ljust(80) + struct.pack("<I", len(mesh)) + b"".join(records)


def text_stl(mesh: Any) -> bytes:
    lines = ["solid a vertex in its name"]
    for triangle in mesh:
        corners = ["   vertex {:e} {:e} {:e}".format(*corner) for corner in triangle]
        lines += [" facet normal 0 0 0", "  outer loop", *corners, "  endloop", " endfacet"]
    return "\n".join([*lines, "endsolid a"]).encode()
