"""halogen::load, from TIFF files and Esri's ASCII grids."""

import gzip
import shutil
import struct
import subprocess
import unittest

import numpy as np
from input_case import GRID, InputTest
from input_files import esri, has_format
from programs import main
from sample_job import ramp

LARGE = np.random.default_rng(2).integers(0, 100, (45, 37))


@unittest.skipUnless(
    has_format("tiff", "tifffile") and shutil.which("tiffcp"), "needs libtiff, tifffile, tiffcp"
)
class TiffTest(InputTest):
    def tiff(self, array, copying="", **options):
        """With `copying`, as libtiff's own program writes it with those flags."""
        import tifffile

        path, copy = self.path(), self.path()
        tifffile.imwrite(path, array, **{"photometric": "minisblack"} | options)
        if copying:
            subprocess.run(
                ["tiffcp", *copying.split(), path, copy], check=True, capture_output=True
            )
        return (copy if copying else path).name

    def test_types_layouts_and_compressions(self):
        top_first = LARGE[::-1]
        kinds = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8")
        sources = [self.tiff(top_first.astype(k), byteorder=o) for k in kinds for o in "<>"]
        sources.append(self.tiff(top_first.astype("f4"), bigtiff=True, tile=(16, 32)))
        for method in ("lzw", "lzw:2", "zip:3", "packbits", "zstd", "lzma"):
            for layout in ("-r 7", "-r 1000", "-t -w 16 -l 32"):
                sources.append(self.tiff(top_first.astype("f4"), f"-c {method} {layout}"))
        sources.append(self.tiff(LARGE[:, ::-1], extratags=[(274, "H", 1, 3)]))
        sources.append(self.tiff(top_first.T, extratags=[(274, "H", 1, 5)]))
        cases = [("value", source, LARGE) for source in sources]
        cases += [("flag", self.tiff(top_first > 50, way), LARGE > 50) for way in ("", "-c g4")]
        self.loads((37, 45), cases)

    def test_bands_and_pages(self):
        bands = np.dstack([GRID, 2 * GRID]).astype("u2")
        together = self.tiff(bands[::-1], planarconfig="contig")
        apart = self.tiff(np.moveaxis(bands[::-1], 2, 0), planarconfig="separate")
        cases = [("flow", source, bands) for source in (together, apart)]
        self.loads((7, 5), cases + [("value", f"{s}:2", 2 * GRID) for s in (together, apart)])
        self.refuses([("value", apart, "2 bands.*FILE:1"), ("value", apart + ":3", "from 1 to 2")])
        scan = ramp(6, 4, 5).astype("f4")
        self.loads((5, 4, 6), [("value", self.tiff(scan[:, ::-1], "-c lzw"), scan)])

    def test_geotiff(self):
        import tifffile

        heights = np.where(GRID == 102, -9999, GRID).astype("i2")
        scaling = (
            '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>'
        )
        tags = [
            (33550, "d", 3, (30, 20, 0)),
            (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)),
            (42112, "s", 0, scaling),
            (42113, "s", 0, "-9999"),
        ]
        for raster, origin in ((1, [5e5, 4e6 - 100]), (2, [5e5 - 15, 4e6 - 90])):
            path = self.path()
            with tifffile.TiffWriter(path) as file:
                keys = (34735, "H", 8, (1, 1, 0, 1, 1025, 0, 1, raster))
                file.write(heights[::-1], extratags=[*tags, keys])
                file.write(heights[::2, ::2], subfiletype=1)
            (found,) = self.report("info", path)["variables"]
            self.assertEqual(
                [found[key] for key in ("spacing", "origin", "missing")], [[30, 20], origin, 1]
            )
        self.loads((7, 5), [("value", f"{path}\tmissing=1", np.where(GRID == 102, 1, GRID / 2))])
        self.refuses([("value", path, r"\(2, 1\): its no-data value marks -9999")])

    def test_masks_that_are_not_read_get_a_warning(self):
        import tifffile

        masked, beside = self.path(), self.tiff(GRID)
        with tifffile.TiffWriter(masked) as file:
            file.write(GRID)
            file.write(GRID > 3, subfiletype=4, photometric="mask")
        (self.folder / f"{beside}.aux.xml").write_text("<NoDataValue>3</NoDataValue>")
        alpha = self.tiff(np.dstack([GRID, GRID]), planarconfig="contig", extrasamples=[2])
        self.write_script((7, 5), *[("load", "value", s) for s in (masked, beside, alpha + ":1")])
        said = self.launch("sample_job", 2, "script", ranks=2).stderr
        self.assertRegex(said, "(?s)a mask, which is not read.*aux.xml.*an alpha band")

    def test_bad_files(self):
        cases = [(self.tiff(GRID + 1j), "complex")]
        stack = ramp(16, 16, 16).astype("f4")
        for how in ({"imagej": True, "truncate": True}, {"volumetric": True, "tile": (16, 16, 16)}):
            cases.append((self.tiff(stack, **how), "a page for each slice"))
        for way in ("", "-c zip"):
            data = (self.folder / self.tiff(GRID, way)).read_bytes()
            cases += [(self.raw(data[:n]), "truncated") for n in (6, len(data) // 2)]
            for tag in (256, 257):
                at = min(
                    i for kind in (3, 4) if (i := data.find(struct.pack("<HHI", tag, kind, 1))) > 0
                )
                absurd = data[:at] + struct.pack("<HHII", tag, 4, 1, 10**9) + data[at + 12 :]
                cases.append((self.raw(absurd), "truncated"))
        self.refuses([("value", *case) for case in cases])


class EsriTest(InputTest):
    def test_as_programs_and_people_write_it(self):
        values = GRID / 4
        text = esri(values)
        forms = [
            text,
            b"\xef\xbb\xbf" + text.upper().replace(b"\n", b"\r\n") + b"\r\n\x1a",
            text.replace(b".", b",").replace(b" ", b"\t  "),
            text.replace(b"\n", b" ").replace(b"llcorner", b"llcenter"),
            gzip.compress(text),
        ]
        self.loads((7, 5), [("value", self.raw(form), values) for form in forms])
        (found,) = self.report("info", self.raw(text))["variables"]
        self.assertEqual((found["spacing"], found["origin"]), ([2, 2], [100, 50]))

    def test_a_large_one_with_gaps(self):
        values = np.random.default_rng(5).integers(0, 999, (1100, 1000))
        holed = np.where(values % 50 == 0, -9999, values)
        forms = (esri(holed), gzip.compress(esri(holed), 1))
        cases = [("count", self.raw(f) + "\tmissing=0", np.maximum(holed, 0)) for f in forms]
        self.loads((1000, 1100), cases, ranks=4)

    def test_bad_files(self):
        text = esri(GRID)
        cases = [
            (text[:-12], "truncated: it has 3. numbers"),
            (text + b" 1", "more than the 7x5"),
            (text.replace(b"203.0", b"2o3"), "'2o3' for a number, in row 3 and column 4"),
            (text.replace(b"ncols 7", b"ncols 700000000"), "truncated"),
            (text.replace(b"nrows 5", b"nrows 5.5"), "needs nrows"),
            (gzip.compress(text)[:-20], "truncated or damaged gzip"),
            (gzip.compress(b"\x93NUMPY"), "only text may be"),
            (text.replace(b"203.0", b"-9999"), r"\(3, 2\): its NODATA_value"),
            (
                text.replace(b"-9999", b"-3.4028234663852886e38").replace(
                    b"203.0", b"-3.402823e38"
                ),
                "NODATA",
            ),
        ]
        self.refuses([("value", self.raw(data), words) for data, words in cases])


if __name__ == "__main__":
    main()
