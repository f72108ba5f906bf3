"""halogen extract, render and new."""

import contextlib
import os
import pty
import shutil
import subprocess
import unittest
from unittest import mock

import numpy as np
from programs import command, main
from sample_job import FIRST, SampleTest, levels, ramp, read_png

FILE = f"out/{FIRST}"


class ExtractTest(SampleTest):
    def test_csv_has_cells_positions_and_exact_values(self):
        values = np.random.default_rng(1).normal(size=(3, 4, 5))
        np.save(self.folder / "in.npy", values)
        self.make((5, 4, 3), ("load", "value", "in.npy"), ("snapshot", "out"))
        point = self.tool("extract", FILE, "-x", 2, "-y", 1, "-z", 0, "-f", "flow", "-f", "flag")
        self.assertEqual(point, "ix,iy,iz,x,y,z,flow[0],flow[1],flag\n2,1,0,1.25,3,2,6,8,0\n")
        self.tool("extract", FILE, "-f", "value", "-o", "all.CSV")
        table = np.loadtxt(self.folder / "all.CSV", delimiter=",", skiprows=1)
        np.testing.assert_array_equal(table[:, -1], values.ravel())

    def test_npy_is_indexed_as_numpy_would(self):
        self.make((5, 4, 3), ("snapshot", "out"))
        for field, flags, index in (
            ("value", "", np.s_[...]),
            ("value", "-x 1 -y 2 -z 0", np.s_[0, 2, 1]),
            ("count", "-y 2 -z 1", np.s_[1, 2]),
            ("flag", "-x 3", np.s_[..., 3]),
            ("flow", "-x 1:3 -y :1 -z 1:", np.s_[1:, :1, 1:3]),
        ):
            self.tool("extract", FILE, "-f", field, "-o", "a.npy", *flags.split())
            got, expected = np.load(self.folder / "a.npy"), self.stored("out", field)[index]
            self.assertEqual(got.shape, expected.shape)
            np.testing.assert_array_equal(got, expected)

    def test_cells_of_a_partial_snapshot_and_refusals(self):
        self.make((9, 8), ("part", "out", "2 1", "9 8", "3 2"))
        rows = self.tool("extract", FILE, "-f", "value", "-x", "3:", "-y", 3).split()
        self.assertEqual(rows[1:], ["5,3,2.75,7,305", "8,3,4.25,7,308"])
        for flags, message in (
            ("-x 3", "does not hold x=3"),
            ("-x 9", "outside the 9x8"),
            ("--x=-1", "outside"),
            ("-x 5:2", "no cell"),
            ("-y 1.5", "whole cells"),
            ("-z 0", "no z axis"),
            ("-o a.npy", "--field"),
            ("-o a.txt", ".csv or .npy"),
            ("-o no/a.csv", "cannot write no/a.csv"),
        ):
            self.assertIn(message, self.tool("extract", FILE, *flags.split(), status=2))


class RenderTest(SampleTest):
    def picture(self, *flags, colormap="gray"):
        self.tool("render", FILE, "-o", "a.png", "--colormap", colormap, *flags)
        pixels = read_png(self.folder / "a.png")
        return pixels[..., 0] if colormap == "gray" else pixels

    def test_slices_components_and_scale(self):
        self.make((5, 4, 3), ("snapshot", "out"))
        grid, x = ramp(3, 4, 5), np.indices((4, 5))[1]
        for flags, expected in (
            ("--range 10000:10400", levels(grid[1], 10000, 10400)),
            ("--slice y=1", levels(grid[:, 1])),
            ("--slice x=4 --scale 3", np.kron(levels(grid[..., 4]), np.ones((3, 3)))),
            ("-f flow --range -1:254", 5 * x + 1),
            ("-f flow -c 0 --range 0:255", 3 * x),
        ):
            np.testing.assert_array_equal(self.picture(*flags.split()), expected, flags)
        for flags in (
            "--slice z=3",
            "-c 1",
            "--range 1",
            "--colormap jet",
            "-o a.jpg",
            "--scale 4000 -o a.png",
        ):
            self.assertTrue(self.tool("render", FILE, *flags.split(), status=2))

    def test_colour_maps(self):
        values = np.tile(np.arange(256.0), (2, 1))
        values[1, :2] = np.nan, np.inf
        np.save(self.folder / "in.npy", values)
        self.make((256, 2), ("load", "value", "in.npy"), ("snapshot", "out"))
        weights = [0.2126, 0.7152, 0.0722]
        colours = self.picture(colormap="perceptual")
        self.assertTrue((np.diff((colours[0, ::4] / 255) ** 2.2 @ weights) > 0).all())
        self.assertEqual(colours[1, :2].tolist(), [[255, 0, 255], colours[0, -1].tolist()])
        colours = self.picture(colormap="diverging")[0]
        self.assertGreater(colours[0].min(), 230, "zero is near white")
        colours = self.picture("--range", "0:255", colormap="diverging")[0]
        self.assertEqual((colours[0].argmax(), colours[-1].argmax()), (2, 0))

    def test_a_series_shares_one_range(self):
        self.make((7, 5), ("snapshot", "out"), ("run", 200), ("snapshot", "out"))
        self.tool("render", "out", "-o", "film.png", "--colormap", "gray")
        for step in (0, 200):
            frame = read_png(self.folder / f"film_{step:08}.png")[..., 0]
            np.testing.assert_array_equal(frame, levels(ramp(5, 7) + step / 2, 0, 506))

    def film(self, name, *flags):
        """Its gray frames, with y upward."""
        self.tool("render", "out", "-o", name, "--colormap", "gray", *flags)
        decode = ["ffmpeg", "-v", "error", "-i", self.folder / name, "-pix_fmt", "rgb24"]
        subprocess.run(
            [
                *decode,
                "-y",
                "-fps_mode",
                "passthrough",
                "-pred",
                "none",
                self.folder / "seen_%d.png",
            ],
            check=True,
        )
        return [read_png(path)[..., 0] for path in sorted(self.folder.glob("seen_*.png"))]

    @unittest.skipUnless(shutil.which("ffmpeg"), "there is no ffmpeg")
    def test_films(self):
        self.make((7, 5), ("snapshot", "out"), ("run", 200), ("snapshot", "out"))
        expected = np.array([levels(ramp(5, 7) + step / 2, 0, 506) for step in (0, 200)])
        np.testing.assert_array_equal(self.film("it's: $(a).GIF", "--scale", 1), expected)
        frames = np.array(self.film("film.mp4", "--fps", 2))
        self.assertEqual(frames.shape, (2, 370, 518))
        np.testing.assert_allclose(frames[:, 37::74, 37::74], expected, atol=3)
        self.assertEqual(np.shape(self.film("odd.mp4", "--scale", 3)), (2, 16, 22))

    def test_a_film_that_fails_leaves_the_old_one(self):
        self.make((7, 5), ("snapshot", "out"))
        (self.folder / "film.mp4").write_text("old")
        before = {*self.folder.iterdir(), self.folder / "ffmpeg"}
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("needs ffmpeg", self.tool("render", "out", "-o", "film.mp4", status=2))
            (self.folder / "ffmpeg").write_text("#!/bin/sh\nexit 1")
            (self.folder / "ffmpeg").chmod(0o755)
            self.assertIn("could not write", self.tool("render", "out", "-o", "film.mp4", status=2))
        self.assertIn("--fps", self.tool("render", "out", "-o", "film.mp4", "--fps", 0, status=2))
        self.assertEqual((self.folder / "film.mp4").read_text(), "old")
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_a_wide_grid_is_strided(self):
        self.make((4100, 8), ("snapshot", "out", "value"))
        np.testing.assert_array_equal(self.picture(), levels(ramp(8, 4100)[::3, ::3]))

    def test_the_terminal(self):
        self.make((100, 300), ("snapshot", "out", "value"))
        *rows, caption = self.tool("render", "out").splitlines()
        self.assertEqual((set(rows[0]), set(rows[-1])), ({"@"}, {" "}))
        self.assertLess(len(rows), 24)
        self.assertIn("value, 1 cell in 7, step 0", caption)

        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        shown = b""
        with subprocess.Popen(
            command("halogen", "render", self.folder / FILE),
            stdout=theirs,
            env={**os.environ, "NO_COLOR": ""},
        ):
            os.close(theirs)
            with contextlib.suppress(OSError):  # The end of a terminal's output.
                while data := os.read(ours, 65536):
                    shown += data
        self.assertEqual(shown.decode().count("▀"), len(rows) * len(rows[0]))


class NewTest(SampleTest):
    def test_it_writes_a_project_and_overwrites_nothing(self):
        self.assertIn("build/my-model", self.tool("new", "my-model", "--dims", 3))
        source = self.folder / "my-model/my-model.cpp"
        self.assertRegex(source.read_text(), r"(?s)struct MyModel .*star<3>.*run<MyModel>")
        self.assertIn("(my-model my-model.cpp)", source.with_name("CMakeLists.txt").read_text())
        source.write_text("mine")
        source.with_name("CMakeLists.txt").unlink()
        self.assertIn("exists already", self.tool("new", "my-model", status=2))
        self.assertEqual([path.read_text() for path in source.parent.iterdir()], ["mine"])

    def test_bad_names(self):
        for name in ("", "2d", "a b", "../a", "a;b", "all", "halogen", "a" * 65):
            self.assertTrue(self.tool("new", name, status=2))
        self.tool("new", "a", "--dims", 4, status=2)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    main()
