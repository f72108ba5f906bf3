"""Usage: released_test.py BIN MPIEXEC cpu|cuda [SUITE...]

Runs the programs in the folder BIN, and compares what they write with expected.json.
"""

import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import h5py
import numpy as np

HERE = Path(__file__).resolve().parent
BIN, MPIEXEC, BACKEND = Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3]
EXPECTED = json.loads((HERE / "expected.json").read_text())
SKIPPED = 77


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
    return {name: plain(node.attrs[name]) for name in names or node.attrs}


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
    """The files of the release's kinds. Others may lie beside them."""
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


def known_part(actual, expected):
    """Without the keys that the release did not have."""
    if not (isinstance(actual, dict) and isinstance(expected, dict)):
        return actual
    return {key: known_part(actual[key], expected[key]) for key in expected if key in actual}


def command_line(flags):
    """A list is a value for each axis, and a tuple repeats its flag."""
    words = []
    for name, values in flags.items():
        for value in values if isinstance(values, tuple) else [values]:
            words.append("--" + name.replace("_", "-"))
            if isinstance(value, list):
                words.append(("x" if name in ("size", "ranks") else ",").join(map(str, value)))
            elif value is not True:
                words.append("false" if value is False else str(value))
    return words


def pattern(*shape):
    return (np.arange(np.prod(shape)).reshape(shape) * 37 % 64 + 32) / 128


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="halogen-released-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def pin(self, key, actual):
        self.assertEqual(known_part(actual, EXPECTED[key]), EXPECTED[key], key)

    def pin_folder(self, key, folder):
        self.pin(key, read_folder(self.folder / folder))

    def launch(self, program, *arguments, ranks=1, status=0):
        """Returns the standard output."""
        launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
        result = subprocess.run(
            [*launcher, str(BIN / program), *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def job(self, program, line, *more, **options):
        return self.launch(program, *line.split(), *more, "--backend", BACKEND, **options)

    def config(self, flags):
        lines = [f"{name} = {json.dumps(value)}  # a comment\n" for name, value in flags.items()]
        (self.folder / "flags.toml").write_text("".join(lines))
        return ["--config", "flags.toml"]

    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def stored(self, name, copy):
        """Copies what the release wrote, which no test may change."""
        source, target = HERE / "files" / name, self.folder / copy
        if source.is_file():
            shutil.copyfile(source, target)
        else:
            target.mkdir()
            for file in source.iterdir():
                shutil.copyfile(file, target / file.name)
        return copy


class Library(Case):
    def check(self, ranks):
        np.save(self.folder / "grain.npy", pattern(9, 5, 6))
        points = "name, z, x, y\nlow, 0.5, 1.25, -1.5  # a comment\nhigh, 17, 3.75, 2.5\n"
        (self.folder / "points.csv").write_text(points)
        lines = self.launch("released_library", BACKEND, ranks=ranks).splitlines()
        results = [line.split(" ", 2)[1:] for line in lines if line.startswith("result ")]
        self.pin("library", dict(results))
        self.pin_folder("library/rod", "rod")
        self.pin_folder("library/block", "block")

    def test_one_rank(self):
        self.check(1)

    def test_three_ranks(self):
        self.check(3)


class Flags(Case):
    MANY = {
        "stiffness": 0.375,
        "rain_rate": 0.5,
        "reads": 5,
        "windy": True,
        "splash": -3.5,
        "shades": 3,
        "size": [21, 10],
        "steps": 24,
        "until": 100,
        "spacing": [0.75, 1.5],
        "origin": [-4, 1],
        "dt": 0.25,
        "boundary": ("x-=mirror,x+=fixed:1", "y-=fixed"),
        "init": ("dye=input.hdf:colours", "bed=bed.npy"),
        "seed": 12345678901,
        "no_guard": True,
        "output": "many",
        "snapshot_every": 16,
        "snapshot_fields": "height,slope,reed",
        "snapshot_box": "2:19,1:9",
        "snapshot_stride": "3x2",
        "snapshot_compression": 4,
        "output_buffer": "64MB",
        "monitor_every": 9,
        "probe": ([0.5, 2.5], [-3.25, 15.0]),
        "probe_every": 3,
        "probe_fields": "age,slope",
        "image_every": 20,
        "image_field": "dye",
        "image_component": 1,
        "image_colormap": "diverging",
        "image_range": "-1:3",
        "checkpoint_every": 10,
        "keep": 1,
        "max_time": "1h30min",
        "restart": "many",
        "backend": BACKEND,
        "threads": 2,
        "depth": 2,
        "ranks": [1, 1],
        "transport": "staged",
        "balance_every": 8,
        "report": "report.json",
        "quiet": True,
    }

    def many(self, arguments, layout):
        np.save(self.folder / "bed.npy", pattern(10, 21))
        with h5py.File(self.folder / "input.hdf", "w") as file:
            file["colours"], file["other"] = pattern(10, 21, 2), -pattern(10, 21, 2)
        ranks = layout[0] * layout[1]
        self.assertEqual(self.launch("released_pond", *arguments, ranks=ranks), "")
        self.pin_folder("flags/many", "many")

        report = self.report()
        results = "ended steps first_step last_step time model size parameters monitors"
        self.pin("flags/report", {key: report[key] for key in results.split()})
        how = [report[key] for key in ("backend", "ranks", "gpu_ranks", "layout")]
        self.assertEqual(how, [BACKEND, ranks, ranks * (BACKEND == "cuda"), layout])
        others = "device threads depth variant rebalancings seconds cell_updates_per_second"
        self.assertLessEqual(
            {*others.split(), "transport", "total_seconds", "version"}, set(report)
        )
        for part in ("compute_seconds", "halo_seconds", "output_seconds"):
            self.assertLessEqual({"min", "mean", "max"}, set(report[part]))

    def test_command_line(self):
        self.many(command_line(self.MANY | {"ranks": [2, 2]}), [2, 2])

    def test_config_file_yields_to_the_command_line(self):
        config = self.config(self.MANY | {"steps": 3, "reads": 1})
        self.many(["--steps=2.4e1", *config, "--reads", 9, "--reads", 5], [1, 1])

    def test_a_restart_takes_over_flags_unless_overridden(self):
        self.job("released_pond", "--steps 10 --windy --rain_rate 1 --checkpoint-every 10 --keep 1")
        self.job(
            "released_pond", "--restart out --until 9 --rain_rate 1 --windy false --max-time 1.5h"
        )
        self.pin_folder("flags/override", "out")

    def test_endings(self):
        for line, ended in [("--calm 150", "converged"), ("--ending early", "event")]:
            self.job("released_pond", f"{line} --output none --report report.json")
            self.assertEqual(self.report()["ended"], ended)
            self.pin(f"flags/{ended}", self.report()["last_step"])
        self.assertFalse((self.folder / "none").exists() or (self.folder / "out").exists())

        for line, ended in [("--max-time 0.1s", "max-time"), ("--interrupted", "signal")]:
            line += f" --steps 1e9 --output {ended} --report report.json"
            self.job("released_pond", line, status=3)
            self.assertEqual(self.report()["ended"], ended)
            name = f"checkpoint_{self.report()['last_step']:08}.hdf"
            self.assertEqual(read_state(self.folder / ended / name)["kind"], "checkpoint")

    def test_failures(self):
        self.job("released_pond", "--stiffness 1e300 --output guarded", status=1)
        self.job("released_pond", "--stiffness 1e300 --no-guard")
        for line in ["--no-such-flag", "--reads -1", "--shades 0"]:
            self.job("released_pond", f"{line} --output none", status=2)

    def test_flags_that_do_not_run(self):
        for words in [["--verify"], self.config({"verify": True, "size": [24, 16]})]:
            self.job("released_pond", "", *words)
        for words in [["--plan", 6], self.config({"plan": 6}), ["--version"]]:
            self.assertTrue(self.job("released_pond", "", *words).strip())
        text = self.launch("released_pond", "--help")
        for part in ["Rain on a pond.", "--rain-rate", "--splash", "The height of the first"]:
            self.assertIn(part, text)
        self.assertFalse((self.folder / "out").exists())


class OtherFlags(Case):
    """On a 3-D grid, or with values that Flags leaves out."""

    def test_slices_and_a_probe_file(self):
        (self.folder / "points.txt").write_text("0.5 1.5 2.5\n5 4 3\n")
        flags = {
            "steps": 1e3,
            "until": 3,
            "spacing": 1.25,
            "boundary": "x=periodic,z=mirror",
            "snapshot_stride": 2,
            "snapshot_slice": "z=2",
            "probe_file": "points.txt",
            "image_every": 3,
            "image_slice": "y=1",
            "image_colormap": "perceptual",
            "depth": "auto",
            "transport": "auto",
            "max_time": "01:30:00",
            "checkpoint_every": "10min",
        }
        for output, words in [("line", command_line(flags)), ("file", self.config(flags))]:
            self.job("released_names", f"extras --output {output}", *words)
            self.pin_folder("flags/slices", output)

    def test_other_choices(self):
        line = "extras --plan 2 --backend auto --transport direct --checkpoint-every 90s"
        self.launch("released_names", *line.split(), "--max-time", "2d")


class OwnNames(Case):
    """None of these values would suit a built-in flag of that name, or go unseen in the files."""

    INTERVALS = {f"{kind}_interval": 2 for kind in ("snapshot", "image", "probe", "monitor")}
    VALUES = {
        "parameters": INTERVALS
        | {
            "device": 77,
            "reads": 8,
            "forcing": -1.5,
            "probe_interpolation": 41,
            "init_missing": True,
            "init_record": -3,
            "init_box": 2.5,
            "init_pad": -0.5,
            "mpi_threads": 99,
            "tolerance": -2,
        },
        "extras": INTERVALS
        | {
            "device": "tide gauge",
            "stable_dt": -0.125,
            "forcing": "east wind",
            "probe_interpolation": "cubic",
            "init_missing": "ask",
            "init_record": -3,
            "init_box": "cardboard",
            "init_pad": True,
            "mpi_threads": "plenty",
            "tolerance": -2,
        },
    }

    def check(self, kind, output, *words, values=None, ranks=1):
        text = self.job("released_names", f"{kind} --quiet --output {output}", *words, ranks=ranks)
        seen = dict(line.split(" ", 2)[1:] for line in text.splitlines() if line.startswith("own "))
        values = values or self.VALUES[kind]
        self.assertEqual(seen, {name: str(value).lower() for name, value in values.items()})

    def test_command_line_and_restart(self):
        for kind, values in self.VALUES.items():
            self.check(kind, kind, *command_line(values), "--checkpoint-every", 100)
            self.pin_folder(f"names/{kind}", kind)
            self.check(kind, f"{kind}-on", "--restart", kind, "--steps", 8)
            self.pin_folder(f"names/{kind}/continued", f"{kind}-on")

    def test_config_file(self):
        for kind, values in self.VALUES.items():
            self.check(kind, kind, *self.config(values), "--checkpoint-every", 100, ranks=2)
            self.pin_folder(f"names/{kind}", kind)

    def test_flags_that_the_release_saved(self):
        for kind, values in self.VALUES.items():
            file = self.stored(f"names_{kind}.hdf", f"{kind}.hdf")
            self.check(kind, kind, "--restart", file, "--steps", 8)
            self.pin_folder(f"names/{kind}/continued", kind)
            words = ["--restart", file, "--steps", 5, "--device=55", "--mpi_threads", 66]
            self.check(kind, "none", *words, values=values | {"device": 55, "mpi_threads": 66})


class Files(Case):
    # files/pond is this run with --steps 20.
    RUN = "--windy --shades 3 --reads 4 --checkpoint-every 20 --snapshot-every 20"

    def test_the_files_verify(self):
        folder = self.stored("pond", "pond")
        self.pin_folder("files/stored", folder)
        self.launch("halogen", "check", folder)
        self.job("released_pond", f"{self.RUN} --steps 20")
        self.pin_folder("files/stored", "out")
        self.launch("halogen", "diff", folder, "out")

    def test_an_undisturbed_run(self):
        self.job("released_pond", f"{self.RUN} --steps 40")
        self.pin_folder("files/whole", "out")

    def test_the_files_continue(self):
        for ranks in (1, 3):
            folder = self.stored("pond", f"on-{ranks}")
            line = f"--restart {folder} --output {folder} --steps 40 --report report.json"
            self.job("released_pond", line, ranks=ranks)
            self.assertEqual([self.report()["first_step"], self.report()["backend"]], [20, BACKEND])
            self.pin_folder("files/whole", folder)


class Examples(Case):
    WAVE = "--frequency 100 --sponge 2 --source-x 45 --source-y 35"
    # The flags that made files/NAME.hdf, and the step that the test goes on to.
    RUNS = {
        "cavity": ("--size 8x7 --steps 10", 25),
        "channel3d": ("--size 6x5x4 --radius 1 --steps 10", 25),
        "fdtd": ("--size 6x5x4 --pulse-steps 16 --steps 10", 25),
        "gray_scott": ("--size 20x16 --steps 10", 25),
        "heat2d": ("--size 12x9 --steps 10", 25),
        "heat3d": ("--size 8x6x5 --steps 10", 25),
        "ising": ("--size 16x12 --seed 3 --steps 10", 25),
        "life": ("--size 24x16 --rule B36/S23 --steps 10", 25),
        "shock_tube": ("--size 48 --steps 10", 25),
        # Their sources have ended, as the rounding of a source is not pinned.
        "wave2d": (f"--size 12x10 {WAVE} --steps 35", 50),
        "wave3d": (f"--size 9x8x8 {WAVE} --source-z 45 --steps 35", 50),
    }
    # The same for files/NAME_early.hdf, in which the source has yet to peak.
    EARLY = {name: (f"{flags} --steps 10", 20) for name, (flags, _) in list(RUNS.items())[-2:]}

    def restart(self, name, file, last):
        self.stored(f"{file}.hdf", f"{file}.hdf")
        self.job(name, f"--restart {file}.hdf --steps {last} --output {file}")
        return self.folder / file / f"snapshot_{last:08}.hdf"

    def test_restarts(self):
        for name, (_, last) in self.RUNS.items():
            with self.subTest(name):
                state = read_state(self.restart(name, name, last))
                keys = ["step", "time", *state["fields"].split()]
                self.pin(f"examples/{name}", {key: state[key] for key in keys})

    def test_a_source_goes_on(self):
        for name, (_, last) in self.EARLY.items():
            with self.subTest(name):
                with h5py.File(self.restart(name, f"{name}_early", last), "r") as file:
                    pressure = file["pressure"][()]
                expected = np.load(HERE / "files" / f"{name}_early.npy")
                np.testing.assert_allclose(pressure, expected, 0, 1e-4 * np.abs(expected).max())


if __name__ == "__main__":
    if BACKEND == "cuda":
        probe = subprocess.run([BIN / "released_storage", "has-gpu"], check=False)
        if probe.returncode == SKIPPED:
            sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
