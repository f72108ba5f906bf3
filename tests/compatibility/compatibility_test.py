"""Programs that follow the manual, and stored files, still give the values in expected.json."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
from programs import ProgramTest, main
from stored_values import read_folder, read_state, summary

HERE = Path(__file__).resolve().parent
EXPECTED = json.loads((HERE / "expected.json").read_text())


def known_part(actual, expected):
    """Without the keys that expected.json lacks."""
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


class Case(ProgramTest):
    backend = "cpu"
    maxDiff = None

    def pin(self, key, actual):
        self.assertEqual(known_part(actual, EXPECTED[key]), EXPECTED[key], key)

    def pin_folder(self, key, folder):
        self.pin(key, read_folder(self.folder / folder))

    def pin_results(self, key, text):
        """Of the lines `result NAME VALUES` that a program has printed."""
        lines = [line for line in text.splitlines() if line.startswith("result ")]
        self.pin(key, dict(line.split(" ", 2)[1:] for line in lines))

    def job(self, program, line, *more, **options):
        words = [*line.split(), *more, "--backend", self.backend]
        return self.launch(program, *words, **options).stdout

    def config(self, flags):
        lines = [f"{name} = {json.dumps(value)}  # a comment\n" for name, value in flags.items()]
        (self.folder / "flags.toml").write_text("".join(lines))
        return ["--config", "flags.toml"]

    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def stored(self, name, copy):
        """Copies a stored file or folder, which no test may change."""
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
        self.pin_results("library", self.launch("compatibility_library", ranks=ranks).stdout)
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
        "readings": 5,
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
        "backend": "cpu",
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
        self.assertEqual(self.launch("compatibility_pond", *arguments, ranks=ranks).stdout, "")
        self.pin_folder("flags/many", "many")

        report = self.report()
        results = "ended steps first_step last_step time model size parameters monitors"
        self.pin("flags/report", {key: report[key] for key in results.split()})
        how = [report[key] for key in ("backend", "ranks", "gpu_ranks", "layout")]
        self.assertEqual(how, ["cpu", ranks, 0, layout])
        others = "device threads depth variant rebalancings seconds cell_updates_per_second"
        self.assertLessEqual(
            {*others.split(), "transport", "total_seconds", "version"}, set(report)
        )
        for part in ("compute_seconds", "halo_seconds", "output_seconds"):
            self.assertLessEqual({"min", "mean", "max"}, set(report[part]))

    def test_command_line(self):
        self.many(command_line(self.MANY | {"ranks": [2, 2]}), [2, 2])

    def test_config_file_yields_to_the_command_line(self):
        config = self.config(self.MANY | {"steps": 3, "readings": 1})
        self.many(["--steps=2.4e1", *config, "--readings", 9, "--readings", 5], [1, 1])

    def test_a_restart_takes_over_flags_unless_overridden(self):
        self.job(
            "compatibility_pond", "--steps 10 --windy --rain_rate 1 --checkpoint-every 10 --keep 1"
        )
        self.job(
            "compatibility_pond",
            "--restart out --until 9 --rain_rate 1 --windy false --max-time 1.5h",
        )
        self.pin_folder("flags/override", "out")

    def test_endings(self):
        for line, ended in [("--calm 150", "converged"), ("--ending early", "event")]:
            self.job("compatibility_pond", f"{line} --output none --report report.json")
            self.assertEqual(self.report()["ended"], ended)
            self.pin(f"flags/{ended}", self.report()["last_step"])
        self.assertFalse((self.folder / "none").exists() or (self.folder / "out").exists())

        for line, ended in [("--max-time 0.1s", "max-time"), ("--interrupted", "signal")]:
            line += f" --steps 1e9 --output {ended} --report report.json"
            self.job("compatibility_pond", line, status=3)
            self.assertEqual(self.report()["ended"], ended)
            name = f"checkpoint_{self.report()['last_step']:08}.hdf"
            self.assertEqual(read_state(self.folder / ended / name)["kind"], "checkpoint")

    def test_failures(self):
        self.job("compatibility_pond", "--stiffness 1e300 --output guarded", status=1)
        self.job("compatibility_pond", "--stiffness 1e300 --no-guard")
        for line in ["--no-such-flag", "--readings -1", "--shades 0"]:
            self.job("compatibility_pond", f"{line} --output none", status=2)

    def test_flags_that_do_not_run(self):
        for words in [["--verify"], self.config({"verify": True, "size": [24, 16]})]:
            self.job("compatibility_pond", "", *words)
        for words in [["--plan", 6], self.config({"plan": 6}), ["--version"]]:
            self.assertTrue(self.job("compatibility_pond", "", *words).strip())
        text = self.launch("compatibility_pond", "--help").stdout
        for part in ["Rain on a pond.", "--rain-rate", "--splash", "The height of the first"]:
            self.assertIn(part, text)
        self.assertFalse((self.folder / "out").exists())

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
            self.job("compatibility_names", f"extras --output {output}", *words)
            self.pin_folder("flags/slices", output)

    def test_other_choices(self):
        line = "extras --plan 2 --backend auto --transport direct --checkpoint-every 90s"
        self.launch("compatibility_names", *line.split(), "--max-time", "2d")


class OwnNames(Case):
    """None of these values would suit a built-in flag of that name, or go unseen in the files."""

    INTERVALS = {f"{kind}_interval": 2 for kind in ("snapshot", "image", "probe", "monitor")}
    VALUES = {
        "parameters": INTERVALS
        | {
            "device": 77,
            "readings": 8,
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
            "period": -0.125,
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
        text = self.job(
            "compatibility_names", f"{kind} --quiet --output {output}", *words, ranks=ranks
        )
        seen = dict(line.split(" ", 2)[1:] for line in text.splitlines() if line.startswith("own "))
        values = values or self.VALUES[kind]
        self.assertEqual(seen, {name: str(value).lower() for name, value in values.items()})

    def test_stored_flags_stay_the_programs(self):
        for kind, values in self.VALUES.items():
            file = self.stored(f"names_{kind}.hdf", f"{kind}.hdf")
            renamed = command_line({k: values[k] for k in values.keys() & {"readings", "period"}})
            self.check(kind, kind, "--restart", file, "--steps", 8, *renamed)
            self.pin_folder(f"names/{kind}/continued", kind)
            words = ["--restart", file, "--steps", 5, "--device=55", "--mpi_threads", 66, *renamed]
            self.check(kind, "none", *words, values=values | {"device": 55, "mpi_threads": 66})


class StoredFiles(Case):
    # files/pond is this run with --steps 20.
    RUN = "--windy --shades 3 --readings 4 --checkpoint-every 20 --snapshot-every 20"

    def test_the_files_verify(self):
        folder = self.stored("pond", "pond")
        self.pin_folder("files/stored", folder)
        self.launch("halogen", "check", folder)
        self.job("compatibility_pond", f"{self.RUN} --steps 20")
        self.pin_folder("files/stored", "out")
        self.launch("halogen", "diff", folder, "out")

    def test_every_stored_file_verifies(self):
        for file in [*HERE.glob("files/*.hdf"), HERE / "files/marsh"]:
            self.launch("halogen", "check", file)

    def test_an_undisturbed_run(self):
        self.job("compatibility_pond", f"{self.RUN} --steps 40")
        self.pin_folder("files/whole", "out")

    def test_the_files_continue(self):
        for ranks in (1, 3):
            folder = self.stored("pond", f"on-{ranks}")
            line = (
                f"--restart {folder} --output {folder} --steps 40 --readings 4 --report report.json"
            )
            self.job("compatibility_pond", line, ranks=ranks)
            self.assertEqual(self.report()["first_step"], 20)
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


class ExamplesOnGpu(Examples):
    backend = "cuda"

    def setUp(self):
        super().setUp()
        if not json.loads(self.launch("halogen", "devices", "--json").stdout)["gpus"]:
            self.skipTest("there is no GPU")


class WithInputs(Case):
    def setUp(self):
        super().setUp()
        records = pattern(3, 9, 14)
        records[:, 2:5, 3:6] = np.nan
        np.save(self.folder / "records.npy", records)
        (self.folder / "stations.csv").write_text("Title\nname;lat;lon\nweir;3,5;2,25\nmill;5;6\n")


class Marsh(WithInputs):
    # files/marsh is this run with --until 1.5.
    RUN = (
        "--init soil=records.npy --init-record 1 --init-box 1:13,0:9 --init-missing 0.5 --init-pad 2 "
        "--forcing rain=records.npy --forcing-dt 3 --forcing-every 2 --courant 0.5 --device auto "
        "--snapshot-interval 1.5 --monitor-interval 0.5 --probe-interval 0.25 --image-interval 3 "
        "--probe-file stations.csv --probe-interpolation sinc --probe-fields level "
        "--checkpoint-every 10 --keep 1 --mpi-threads multiple"
    )

    def check(self, key):
        self.pin_folder(f"{key}/folder", "out")
        for name in ("means.hdf", "spectra.hdf"):
            with h5py.File(self.folder / name, "r") as file:
                self.pin(
                    f"{key}/{name}", {k: summary(v) for k, v in file.items() if k != "halogen"}
                )

    def test_library(self):
        for ranks in (1, 3):
            self.pin_results(
                "marsh/library", self.launch("compatibility_marsh", "library", ranks=ranks).stdout
            )
            self.pin_folder("marsh/drum", "drum")

    def test_flags(self):
        self.job("compatibility_marsh", self.RUN, ranks=2)
        self.check("marsh")

    def test_a_stored_run_goes_on(self):
        self.stored("marsh", "out")
        self.job("compatibility_marsh", "--restart out --until 4", ranks=3)
        self.check("marsh/continued")


class Python(WithInputs):
    def test_names(self):
        line = [sys.executable, HERE / "reed.py"]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.pin_results("python", done.stdout)


main()
