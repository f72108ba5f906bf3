"""Drives tests/inputs/sample_job.cpp, and reads and writes the small files of its tests."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from programs import ProgramTest

FIRST = "snapshot_00000000.hdf"


def ramp(*shape: int) -> Any:
    """The sample model's first `value`: x + 100 y + 10000 z."""
    return sum(i * 100.0**axis for axis, i in enumerate(np.indices(shape)[::-1]))


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def read_png(path: Path) -> Any:
    """The pixels of an 8-bit RGB file as (y, x, channel), with y upward."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height, depth, colour = struct.unpack(">IIBB", data[16:26])
    assert (depth, colour) == (8, 2)
    while at < len(data):
        length, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    assert not rows[:, 0].any(), "Halogen writes rows without a filter"
    return rows[::-1, 1:].reshape(height, width, 3).astype(int)


def levels(values: Any, low: float | None = None, high: float | None = None) -> Any:
    """What the gray colour map makes of values."""
    low, high = (values.min(), values.max()) if low is None or high is None else (low, high)
    return np.floor(255 * np.clip((values - low) / (high - low), 0, 1) + 0.5)


class SampleTest(ProgramTest):
    def write_script(self, size: tuple[int, ...], *commands: tuple[object, ...]) -> None:
        lines = [("grid", " ".join(map(str, size))), *commands]
        text = "".join("\t".join(map(str, line)) + "\n" for line in lines)
        (self.folder / "script").write_text(text)

    def job(
        self, size: tuple[int, ...], *commands: tuple[object, ...], ranks: int | None = None
    ) -> list[str]:
        """Runs commands on a grid of `size` (x first), and returns their answers."""
        self.write_script(size, *commands)
        result = self.launch("sample_job", len(size), "script", ranks=ranks)
        first, *answers = result.stdout.splitlines()
        self.assertEqual((first, len(answers)), ("ok", len(commands)), result.stdout)
        return answers

    def make(
        self, size: tuple[int, ...], *commands: tuple[object, ...], ranks: int | None = None
    ) -> None:
        self.assertEqual(self.job(size, *commands, ranks=ranks), ["ok"] * len(commands))

    def stored(self, folder: str, field: str) -> Any:
        with h5py.File(self.folder / folder / FIRST) as file:
            return file[field][...]

    def tool(self, *arguments: object, status: int = 0) -> str:
        """What `halogen` prints: its message if it has trouble, else its output."""
        result = self.launch("halogen", *arguments, status=status)
        return result.stderr if status == 2 else result.stdout

    def report(self, *arguments: object, status: int = 0) -> Any:
        return json.loads(self.tool(*arguments, "--json", status=status))
