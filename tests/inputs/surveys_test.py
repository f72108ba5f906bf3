"""halogen::load, from SEG-Y and raw files."""

import struct
import unittest

import numpy as np
from input_case import GRID, InputTest
from input_files import has_format
from programs import main
from sample_job import ramp


@unittest.skipUnless(has_format("segyio", "segyio"), "needs segyio, and its library")
class SegyTest(InputTest):
    def segy(self, traces, code=5, lines=None, endian="big"):
        import segyio

        spec = segyio.spec()
        spec.format, spec.endian = code, endian
        spec.tracecount, spec.samples = len(traces), 25.0 * np.arange(traces.shape[1])
        path = self.path()
        with segyio.create(path, spec) as file:
            for i, trace in enumerate(traces):
                inline, crossline = lines[i] if lines else (0, i)
                place = {181: 125 * crossline, 185: 300 * inline, 71: -10}
                file.header[i] = {189: inline, 193: crossline, **place}
                file.trace[i] = trace.astype(file.dtype)
        return path.name

    def test_sections_in_each_format(self):
        cases = [("value", self.segy((GRID.T - 50.25), code), GRID - 50.25) for code in (1, 5)]
        # Debian 12's segyio cannot write the narrow ones.
        headers = (self.folder / cases[0][1]).read_bytes()[:3600]
        for code, kind in ((2, ">i4"), (3, ">i2"), (8, "i1")):
            traces = [bytes(240) + trace.astype(kind).tobytes() for trace in GRID.T % 200 - 99]
            data = b"".join([headers[:3225], bytes([code]), headers[3226:], *traces])
            cases.append(("count", self.raw(data), GRID % 200 - 99))
        cases.append(("value", self.segy(GRID.T, endian="little"), GRID))
        data = (self.folder / cases[0][1]).read_bytes()
        cases.append(("value", self.raw(data[:3500] + b" " * 100 + data[3600:]), GRID - 50.25))
        self.loads((7, 5), cases)
        (found,) = self.report("info", cases[0][1])["variables"]
        self.assertEqual((found["type"], found["spacing"]), ("IBM float", [12.5, 25]))

    def test_cubes_in_any_order(self):
        cube = ramp(3, 4, 5)
        places = [(y, x) for y in range(4) for x in range(5)]

        def written(order):
            traces = np.array([cube[:, y, x] for y, x in order])
            return self.segy(traces, lines=[(100 + 2 * y, 7 + x) for y, x in order])

        orders = (places, places[::-1], sorted(places, key=lambda p: (p[1], -p[0])))
        self.loads((5, 4, 3), [("value", written(order), cube) for order in orders])
        swapped = places[:7] + [places[8], places[7]] + places[9:]
        cases = [
            (written(swapped), "irregular .* at trace 8"),
            (written(places[:-1]), "no regular"),
        ]
        self.refuses([("value", *case) for case in cases], (5, 4, 3))

    def revision_two(self, order, fields, before=b"", extra_headers=0, after=b""):
        header = bytearray(400)
        for byte, form, value in [(3225, "H", 5), (3297, "I", 0x01020304), (3501, "B", 2), *fields]:
            struct.pack_into(order + form, header, byte - 3201, value)
        start = bytes(240) + b"?" * 240 * extra_headers
        traces = b"".join(start + trace.astype(order + "f4").tobytes() for trace in GRID.T)
        return self.raw(b" " * 3200 + header + before + traces + after)

    def test_revision_two(self):
        files, samples, text = [], (3221, "H", 5), b"t" * 3200
        for order in "<>":
            files += [
                self.revision_two(order, [samples, (3507, "I", 2)], extra_headers=2),
                self.revision_two(
                    order,
                    [samples, (3502, "B", 1), (3507, "H", 1), (3509, "H", 7)],
                    extra_headers=1,
                ),
                self.revision_two(order, [(3221, "H", 3), (3269, "I", 5)]),
                self.revision_two(order, [samples, (3505, "h", -1), (3521, "Q", 6800)], text),
                self.revision_two(order, [samples, (3529, "i", 1)], after=text),
                self.revision_two(order, [samples, (3529, "i", -1), (3513, "Q", 7)], after=text),
            ]
        self.loads((7, 5), [("value", name, GRID) for name in files])
        cut = self.revision_two(">", [samples, (3513, "Q", 8)])
        self.refuses([("value", cut, "truncated")])

    def test_bad_files(self):
        data = (self.folder / self.segy(GRID.T)).read_bytes()
        (self.folder / "cut.sgy").write_bytes(data[:2000])
        (self.folder / "gain.sgy").write_bytes(data[:3225] + b"\4" + data[3226:])
        cases = [
            (self.raw(data[:-4]), "truncated"),
            ("cut.sgy", "truncated"),
            ("gain.sgy", "format 4"),
        ]
        cases.append((self.raw(data[:3220] + b"\xff\xff" + data[3222:]), "65535 samples"))
        self.refuses([("value", *case) for case in cases])


class RawTest(InputTest):
    def test_types_orders_and_sizes(self):
        def raw(array, kind):
            return self.raw(array.astype(kind).tobytes())

        self.loads(
            (7, 5),
            [
                ("value", raw(GRID, "<f4") + ":float32,little,7x5", GRID),
                ("value", raw(GRID, ">i2") + ":7X5, Big, INT16", GRID),
                ("value", raw(GRID.T, ">f8") + ":float64,big,7x5,columns", GRID),
                ("label", raw(GRID % 256, "u1") + ":uint8,7x5", GRID % 256),
            ],
        )
        name = raw(GRID, "<f4")
        cases = [
            (f"{name}:float32,little,7x6", "has 140 bytes, but float32,little,7x6 needs 168"),
            (f"{name}:float32,7x5", "needs a type, a byte order and a size"),
            (f"{name}:float32,little,4e9x4e9x4e9", "too large"),
            (name, "describe a raw one"),
        ]
        self.refuses([("value", *case) for case in cases])


if __name__ == "__main__":
    main()
