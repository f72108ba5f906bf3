"""halogen::load, from TIFF files and Esri's ASCII grids."""

import gzip
import os
import shutil
import socket
import struct
import subprocess
import unittest

import numpy as np
from input_case import GRID, InputTest
from input_files import esri, has_library, has_modules
from programs import main
from sample_job import ramp

LARGE = np.random.default_rng(2).integers(0, 100, (45, 37))


def pam(band):
    """An .aux.xml that says this of the first band."""
    return f'<PAMDataset><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'


@unittest.skipUnless(
    has_library("gdal") and has_modules("tifffile", "osgeo") and shutil.which("tiffcp"),
    "needs GDAL with its Python package, tifffile and tiffcp",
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

    def gdal(self, *bands, options=(), change=lambda file: None):
        """As GDAL writes the arrays [y, x], after `change` has had the open file."""
        from osgeo import gdal, gdal_array

        path, kind = self.path(".tif"), gdal_array.NumericTypeCodeToGDALTypeCode(bands[0].dtype)
        rows, columns = bands[0].shape
        driver = gdal.GetDriverByName("GTiff")
        file = driver.Create(str(path), columns, rows, len(bands), kind, list(options))
        for number, band in enumerate(bands, 1):
            file.GetRasterBand(number).WriteArray(band[::-1])
        change(file)
        del file
        return path.name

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
        cases.append(("value", self.tiff(-top_first.astype("i1")), -LARGE))
        cases.append(("count", self.tiff(top_first + 2**60), LARGE + 2**60))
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
        self.refuses([("value", path, r"\(2, 1\): its no-data value marks it")])

    def test_masks_and_alpha_mark_missing_cells(self):
        from osgeo import gdal

        values, covered = GRID.astype("f4"), GRID % 3 != 0

        def mask(file):
            file.CreateMaskBand(gdal.GMF_PER_DATASET)
            file.GetRasterBand(1).GetMaskBand().WriteArray(255 * covered[::-1].astype("u1"))

        sources = [self.gdal(values, covered.astype("f4"), options=["ALPHA=YES"])]
        for is_internal in ("YES", "NO"):
            gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", is_internal)
            sources.append(self.gdal(values, change=mask))
        sources.append(self.tiff(np.where(covered, values, 0.1).astype("f4")[::-1]))
        (self.folder / f"{sources[-1]}.aux.xml").write_text(pam("<NoDataValue>0.1</NoDataValue>"))
        filled = np.where(covered, GRID, -1)
        self.loads((7, 5), [("value", source + "\tmissing=-1", filled) for source in sources])
        marks = ("alpha band", "mask", "mask", "no-data value")
        self.refuses([("value", s, f"its {m} marks") for s, m in zip(sources, marks, strict=True)])

    def test_scales_by_band_and_beside_the_file_and_sparse_tiles(self):
        counts = GRID.astype("i2")
        scaled = self.gdal(counts, counts, change=lambda file: file.GetRasterBand(2).SetScale(0.25))
        beside = self.tiff(counts[::-1])
        (self.folder / f"{beside}.aux.xml").write_text(pam("<Offset>-50</Offset><Scale>2</Scale>"))
        cases = [("flow", scaled, np.dstack([GRID, GRID / 4])), ("value", scaled + ":2", GRID / 4)]
        self.loads((7, 5), [*cases, ("value", beside, 2 * GRID - 50)])
        (self.folder / f"{beside}.aux.xml").write_text(pam("<Scale>2</Scale>")[:-5])
        self.refuses([("value", beside, "aux.xml is truncated or damaged")])

        corner = np.pad(GRID, ((40, 0), (0, 30))).astype("f4")
        tiles = ["SPARSE_OK=YES", "TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]
        sparse = self.gdal(corner, options=tiles)
        self.assertLess((self.folder / sparse).stat().st_size, corner.nbytes / 4)
        self.loads((37, 45), [("value", sparse, corner)])

    def test_channels_and_times_of_a_stack_are_no_slices(self):
        stack = np.random.default_rng(3).integers(0, 99, (2, 3, 2, 4, 5)).astype("u2")  # TZCYX
        top_first = stack[..., ::-1, :]
        sources = [
            self.tiff(top_first, imagej=True),
            self.tiff(top_first, ome=True, metadata={"axes": "TZCYX"}),
            self.tiff(top_first.transpose(2, 0, 1, 3, 4), ome=True, metadata={"axes": "CTZYX"}),
        ]
        cases = [("value", f"{source}:2\trecord=1", stack[1, :, 1]) for source in sources]
        cases += [("flow", f"{s}\trecord=0", np.moveaxis(stack[0], 1, 3)) for s in sources]
        self.loads((5, 4, 3), cases)
        cases = [("value", source + "\trecord=0", "2 bands or channels") for source in sources]
        self.refuses(cases, size=(5, 4, 3))

    def test_the_unit_and_rotation_of_a_map(self):
        from osgeo import osr

        def mapped(code, transform):
            def place(file):
                file.SetGeoTransform(transform)
                if code:
                    file.SetProjection(osr.GetUserInputAsWKT(f"EPSG:{code}"))

            return self.gdal(GRID, change=place) + "\tunit=m"

        # The sample's cells measure 0.5 by 2 metres, from the origin.
        metres = np.array([0, 0.5, 0, 10, 0, -2])
        sources = [mapped(32632, metres), mapped(2263, metres * 3937 / 1200)]
        self.loads((7, 5), [("value", source, GRID) for source in sources])
        cases = [
            (mapped(4326, metres), "in degrees"),
            (mapped(None, [11, 0.001, 0, 46, 0, -0.001]), "in degrees"),
            (mapped(32632, [0, 0.5, 0.1, 10, 0.1, -2]), "rotated or curvilinear"),
        ]
        self.refuses([("value", *case) for case in cases])
        self.assertRegex(self.tool("info", cases[0][0].split()[0]), "units +degrees, degrees")

    def test_nothing_beside_a_file_leads_to_the_network(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            url = f"http://127.0.0.1:{server.getsockname()[1]}/a.tif"
            virtual = (
                '<VRTDataset rasterXSize="7" rasterYSize="5">'
                '<VRTRasterBand dataType="Byte" band="1"><SimpleSource>'
                f"<SourceFilename>/vsicurl/{url}</SourceFilename>"
                "</SimpleSource></VRTRasterBand></VRTDataset>"
            )
            item = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{url}</MDI></Metadata>'
            sidecars = [
                (".ovr", virtual, "ok"),
                (".aux", "EHFA_HEADER_TAG " + virtual, "ok"),
                (".aux.xml", f"<PAMDataset><SRS>{url}</SRS></PAMDataset>", "ok|refused"),
                (".aux.xml", f"<PAMDataset>{item}</PAMDataset>", "refused.*OVERVIEW_FILE"),
                (".msk", virtual, "refused.*msk"),
            ]
            cases = [(self.raw(virtual.encode()), "refused.*is not a")]
            cases.append(("/vsicurl/" + url, "refused: cannot read"))
            for suffix, text, answer in sidecars:
                tiff, grid = self.tiff(GRID), self.raw(esri(GRID))
                for name in (tiff, grid):
                    (self.folder / (name + suffix)).write_text(text)
                cases += [(tiff, answer), (grid, "ok|refused")]
            os.environ.update(GDAL_HTTP_TIMEOUT="1", no_proxy="127.0.0.1")
            answers = self.job((7, 5), *[("load", "value", source) for source, _ in cases])
            for answer, (_, pattern) in zip(answers, cases, strict=True):
                self.assertRegex(answer, pattern)
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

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


@unittest.skipUnless(has_library("gdal"), "needs GDAL")
class EsriTest(InputTest):
    def test_as_programs_and_people_write_it(self):
        values = GRID / 4
        text = esri(values)
        forms = [
            text,
            b"\xef\xbb\xbf" + text.upper().replace(b"\n", b"\r\n") + b"\r\n\x1a",
            text.replace(b".", b",").replace(b" ", b"\t  "),
            text.replace(b".0\n", b".0 ").replace(b"llcorner", b"llcenter"),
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
            (text[:-12], "truncated or damaged: it has 3. numbers"),
            (text + b" 1", "36 numbers, and its header says 7x5"),
            (text.replace(b"203.0", b"2o3"), "'2o3' for a number, in row 3 and column 4"),
            (text.replace(b"ncols 7", b"ncols 700000000"), "truncated"),
            (text.replace(b"cellsize", b" cellsize"), "start each line with its key"),
            (gzip.compress(text)[:-20], "truncated or damaged gzip"),
            (gzip.compress(b"\x93NUMPY"), "only text may be"),
            (text.replace(b"203.0", b"-9999"), r"\(3, 2\): its no-data value"),
            (
                text.replace(b"-9999", b"-3.4028234663852886e38").replace(
                    b"203.0", b"-3.402823e38"
                ),
                "no-data",
            ),
        ]
        self.refuses([("value", self.raw(data), words) for data, words in cases])


if __name__ == "__main__":
    main()
