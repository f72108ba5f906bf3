"""What each flag does, and what bad ones are told."""

import csv
import os
import pty
import re
from pathlib import Path
from unittest import mock

import h5py
import numpy as np
from jobs import JobTest, datasets, heat, hot_half
from programs import command, main

ROOT = Path(__file__).parents[2]


class Flags(JobTest):
    def test_help_comes_once_and_agrees_with_the_manual(self):
        text = self.job("mixer", "--help", ranks=2).stdout
        self.assertEqual(text.count("Usage:"), 1)
        self.assertTrue(text.startswith("Mixes."))
        self.assertRegex(text, r"--kick-rate X +\[0.01\]")
        self.assertRegex(text, r"--shape TEXT +Of the wavelet: ramp or flat \[ramp\]")
        built_in = set(re.findall(r"^  --([\w-]+)", text.partition("Grid and time")[2], re.M))
        manual = (ROOT / "docs/flags.md").read_text()
        self.assertEqual(built_in - set(re.findall(r"`--([\w-]+)", manual)), set())

    def test_units_and_counts_as_people_type_them(self):
        flags = "--size 1e1X6 --spacing 0.5,2 --origin -1,-4 --dt=0.25 --until 2.5e1 --quiet"
        self.assertEqual(self.job("heat2d", f"{flags} --snapshot-every 4e1").stdout, "")
        self.assertEqual(self.steps_of("snapshot"), [0, 40, 80, 100])
        last = datasets(self.path(100))
        self.assertEqual((last["x"][0], last["y"][1], last["clock"]), (-0.75, -1, 25))

    def test_steps_and_until_replace_each_other_and_the_first_wins(self):
        self.job("mixer", "--steps 80")
        self.job("heat2d", "--size 8x8 --until 1200 --output later")
        self.job("heat2d", "--size 8x8 --until 30 --steps 40 --output both")
        found = [self.steps_of("snapshot", folder) for folder in ("out", "later", "both")]
        self.assertEqual(found, [[80], [1200], [30]])

    def test_flags_win_over_configure_and_change_only_the_faces_named(self):
        flags = "--doubled --gain 3 --kick_rate 0.5 --spacing 2 --probe 5,7 --boundary y+=fixed:1"
        self.job("mixer", f"{flags} --steps 1")
        self.assertEqual([self.parameter(name, 1) for name in ("gain", "kick_rate")], [3, 0.5])
        self.assertEqual(list(datasets(self.folder / "out/probes.hdf")["x"]), [5])
        with h5py.File(self.path(1)) as file:
            boundary = np.bytes_(file["halogen"].attrs["boundary"])
        self.assertEqual(boundary, b"x=periodic,y-=mirror,y+=fixed:1")

    def test_config_file_as_an_editor_saves_it(self):
        lines = [
            "\ufeff# A plate",
            "size = [12, 8]  # cells",
            "",
            "until = 5",
            "alpha = 0.3",
            "snapshot_every = 3",
            'boundary = "x=mirror,y=mirror"',
            "probe = [[0.5, 1.5],  # the plate's edge",
            "         [7.5, 2.5],]",
            'output = "run #2"  # not "#1"',
            "quiet = true",
        ]
        (self.folder / "run.toml").write_text(
            lines[0] + "\r" + "\r\n".join(lines[1:]), encoding="utf-8"
        )
        self.assertEqual(self.job("heat2d", "--config run.toml --alpha 0.1 --steps 7").stdout, "")
        self.assertEqual(self.steps_of("snapshot", "run #2"), [0, 3, 6, 7])
        self.assert_bits(self.temperature(7, "run #2"), heat(hot_half(8, 12), 7, 0.1, "mirror"))
        self.assertEqual(list(datasets(self.folder / "run #2/probes.hdf")["x"]), [0.5, 7.5])

    def test_slices_probes_and_images(self):
        (self.folder / "points.csv").write_text("x,y,z\n5.5,4.5,3.5\n")
        flags = "--size 12x10x8 --steps 6 --snapshot-slice y=4 --snapshot-stride 2x1x1"
        flags += " --snapshot-compression 4 --snapshot-fields temperature --output-buffer 1MB"
        flags += " --probe 0.5,1.5,2.5 --probe-file points.csv --probe-every 2"
        self.job("heat3d", f"{flags} --image-every 3 --image-slice x=5", ranks=2)
        states = [heat(hot_half(8, 10, 12), steps, 0.1) for steps in (0, 2, 4, 6)]
        self.assert_bits(self.temperature(6), states[-1][:, 4:5, ::2])
        probed = datasets(self.folder / "out/probes.hdf")["temperature"]
        self.assert_bits(probed, np.array([[t[2, 1, 0], t[3, 4, 5]] for t in states]))
        self.assertEqual(len(list(self.folder.glob("out/temperature_*.png"))), 3)
        self.job("heat2d", "--size 12x10 --steps 0 --snapshot-box 4:9,1:3")
        self.assert_bits(self.temperature(0), hot_half(10, 12)[1:3, 4:9])

    def test_monitors_have_all_their_digits(self):
        result = self.job("mixer", "--steps 25 --snapshot-every 10", ranks=2)
        with open(self.folder / "out/monitors.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([row["step"] for row in rows], ["0", "10", "20", "25"])
        for row in rows:
            state = datasets(self.path(int(row["step"])))
            self.assertEqual(
                [float(row[name]) for name in ("time", "range[0]", "range[1]", "kicked")],
                [state["clock"], state["u"].min(), state["u"].max(), (state["kicks"] > 0).sum()],
            )
        self.assertEqual(rows[0]["range[1]"], "100")
        self.assertIn(f"kicked {rows[-1]['kicked']}", result.stdout)

    def test_report_without_output(self):
        flags = "--size 64x48 --steps 90 --backend cpu --threads 1 --depth 4 --ranks 1x2"
        self.job("heat2d", f"{flags} --output none --report report.json", ranks=2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["report.json"])
        report = self.report()
        expected = {"backend": "cpu", "ranks": 2, "threads": 1, "depth": 4, "steps": 90}
        expected |= {"ended": "finished", "layout": [1, 2], "parameters": {"alpha": 0.2}}
        self.assertEqual({key: report[key] for key in expected}, expected)
        self.assertAlmostEqual(report["cell_updates_per_second"] * report["seconds"], 64 * 48 * 90)
        for part in (report[f"{name}_seconds"] for name in ("compute", "halo", "output")):
            self.assertTrue(0 <= part["min"] <= part["mean"] <= part["max"] <= report["seconds"])
        self.assertGreater(report["halo_seconds"]["max"], 0)

    def test_progress_on_a_terminal_and_in_a_log(self):
        flags = "--steps 1e12 --probe-every 0 --monitor-every 1000 --output none"
        line = r"step \d+ of 1000000000000, time \S+, \S+ \w+/s, .* left"
        job = self.start_job("mixer", flags)
        job.stdout.readline()
        self.assertRegex(job.stdout.readline(), rf"^{line}(; at step \d+)?, total .*, kicked \d+\n")
        job.terminate()
        self.assertIn("saved nothing", self.ended(job, 1).stderr)

        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.start_job("mixer", flags, stdout=theirs, stderr=theirs)
        os.close(theirs)
        shown = b""
        while shown.count(b"\x1b[K") < 2:
            shown += os.read(ours, 1000)
        self.assertRegex(shown.decode(), r"\rstep \d+ of [^\n]*\x1b\[K\rstep")

    def test_monitors_in_the_progress_line_name_their_step(self):
        job = self.start_job("mixer", "--steps 1e12 --probe-every 0 --monitor-every 0")
        job.stdout.readline()
        self.assertRegex(job.stdout.readline(), r"^step [1-9].*; at step 0, total .*kicked 0\n")

    def test_a_job_that_stops_early_reports_its_last_step(self):
        flags = "--steps 1e12 --monitor-every 0 --kick-rate 0.2 --max-time 1ms --report report.json"
        text = self.job("mixer", flags, ranks=2, status=3).stdout
        state = datasets(self.path(self.report()["last_step"], kind="checkpoint"))
        kicked = (state["kicks"] > 0).sum()
        self.assertEqual(self.report()["monitors"]["kicked"], kicked)
        self.assertIn(f"kicked {kicked}\n", text)
        self.assertEqual(len((self.folder / "out/monitors.csv").read_text().splitlines()), 2)

    def test_the_depth_is_what_the_events_allowed(self):
        flags = "--size 64x48 --steps 90 --depth 4 --probe 1,1 --report report.json"
        for every, depth in [(1, 1), (3, 3), (10, 4)]:
            text = self.job("heat2d", f"{flags} --snapshot-every {every}", ranks=2).stdout
            self.assertIn(f"at depth {depth}\n", text)
            self.assertEqual(self.report()["depth"], depth)

    def test_plan_of_a_grid_that_no_machine_holds(self):
        text = self.job("heat3d", "--plan 1e5 --size 5e4x5e4x4e4 --depth 2", timeout=30).stdout
        self.assertRegex(text, r"split +25x50x80\n +cells a rank +2000x1000x500\n")
        self.assertRegex(text, r"memory a rank +1[67]\.\d GB")
        self.assertIn("6 messages from a rank, the largest 16 MB, in all 56 MB", text)
        self.assertIn("26 messages from a rank, the largest 32 MB", text)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_only_how_to_run_may_differ_between_ranks(self):
        flags = "--size 30x20 --steps 9"
        self.mixed("heat2d", flags, "--threads 2 --depth 3", "--backend cpu")
        self.assert_bits(self.temperature(9), heat(hot_half(20, 30), 9, 0.2))
        for own in ["--alpha 0.1", "--help"]:
            stderr = self.mixed("heat2d", flags, "", own, status=2).stderr
            self.assert_one_message(stderr, "heat2d", f"rank 1 on .*{own.split()[0]} is not as on")

    def test_a_binding_that_wastes_cores_is_named(self):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("one core cannot be wasted")
        line = command("heat2d", "--size", "8x8", "--backend", "cpu", "--output", "none", ranks=1)
        for binding, flags, warnings in [
            ("hwthread", [], 1),
            ("hwthread", ["--threads", "1"], 0),
            ("none", [], 0),
        ]:
            job = self.start([line[0], "--bind-to", binding, *line[1:], *flags])
            stderr = self.ended(job, 0).stderr
            found = re.findall(r"bound the ranks on \S+ to 1 of its .* --bind-to none", stderr)
            self.assertEqual(len(found), warnings, stderr)

    def test_verify(self):
        text = self.job("mixer", "--verify --size 5000x5000", ranks=3).stdout
        self.assertRegex(text, r"(?s)3 ranks.* depth 1, .* depth 8, .*verified")
        self.assertEqual(list(self.folder.iterdir()), [])
        difference = r"at step 6, u in cell \(7, 3\) is .* the reference stepper gives 1 \(on cpu"
        self.refused("faulty", "--verify --fault impure", difference, ranks=2, status=1)
        self.refused("faulty", "--verify --fault read", r"\(1, 1\).*star", ranks=2, status=1)

    def test_verify_starts_from_the_middle_of_the_input(self):
        start = np.zeros((100, 400))
        for x, warns in [(3, True), (200, False)]:
            start[50, x] = 1
            np.save(self.folder / "start.npy", start)
            result = self.job("heat2d", "--verify --init temperature=start.npy", ranks=2)
            self.assertEqual("no cell changes" in result.stderr, warns, result.stderr)
        np.save(self.folder / "speed.npy", np.linspace(0, 0.2, start.size).reshape(start.shape))
        self.job("mixer", "--verify --init u=start.npy --init speed=speed.npy", ranks=3)

    def test_a_restart_says_if_it_leaves_its_folder(self):
        self.job("heat2d", "--size 8x8 --steps 2 --checkpoint-every 2 --output run")
        self.assertIn("add --output run", self.job("heat2d", "--restart run --steps 3").stdout)
        self.assertNotIn("--output", self.job("heat2d", "--restart ./out/ --steps 4").stdout)


class BadInput(JobTest):
    def test_under_mpirun(self):
        np.save(self.folder / "small.npy", np.zeros((3, 4)))
        (self.folder / "text.npy").write_text("1 2 3")
        for flags, message in [
            ("--size 1e6x1e6", "does not fit"),
            ("--size 0x10", "--size: the count in x is '0'"),
            ("--sizes 10x10", "unknown flag --sizes"),
            ("--backend cuda", "needs a GPU"),
            ("--device 0", "needs a GPU"),
            ("--device -1", "--device: '-1'"),
            ("--transport nvlink", "peer"),
            ("--init temperature=missing.npy", "missing.npy"),
            ("--init temperature=text.npy", "text.npy"),
            ("--init temperature=small.npy --size 8x8", "small.npy.*8"),
            ("--ranks 3x1", "ranks"),
        ]:
            with self.subTest(flags), mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""):
                self.refused("heat2d", flags, message, ranks=2)
        self.assertEqual(self.steps_of("snapshot"), [])

    def test_device_pointers_never_reach_an_mpi_that_cannot_take_them(self):
        with mock.patch.dict(os.environ, OMPI_MCA_opal_cuda_support="false"):
            self.job("heat2d", "--size 40x30 --steps 20 --report report.json", ranks=2)
            report = self.report()
            allowed = ["staged"] if report["backend"] == "cpu" else ["staged", "peer"]
            self.assertIn(report["transport"], allowed)
            self.refused("heat2d", "--transport direct", "needs a CUDA-aware MPI", ranks=2)

    def test_each_names_its_cause_before_a_step_is_taken(self):
        (self.folder / "typo.toml").write_text("alpah = 1\n")
        for flags, message in [
            ("--steps 1.5", "--steps: '1.5' is not a whole number"),
            ("--alpha hot", "--alpha: 'hot' is not a number"),
            ("--size 8", "--size: '8' is not a count for each axis"),
            ("--output --quiet", "--output needs a value"),
            ("stray", "unexpected argument stray"),
            ("--max-time 10", "--max-time: '10' is not a time with its unit"),
            ("--checkpoint-every 5 --output none", "need a folder"),
            ("--init heat=a.npy", "no field 'heat'"),
            ("--snapshot-fields heat", "no field 'heat'"),
            ("--probe 9,1", "outside the grid"),
            ("--report nowhere/report.json", "cannot write the report"),
            ("--config typo.toml", "typo.toml, line 1: 'alpah' is no flag"),
            ("--config .", "cannot read"),
            ("--restart missing.hdf", "missing.hdf"),
        ]:
            with self.subTest(flags):
                self.refused("heat2d", f"--size 8x8 --steps 1e15 {flags}", message)
        self.refused("mixer", "--shape round", "^mixer: there is no shape round$", ranks=2)

    def test_a_message_is_short_whatever_it_quotes(self):
        brackets, words = "[" * 200_000 + "]" * 200_000, '"' + "é " * 100_000 + '"'
        for key, value, cause in [
            ("probe", brackets, "line 1"),
            ("boundary", words, "is not a boundary"),
            ("init", brackets, "line 1"),
            ("snapshot_fields", words, "has no field .* it has u, kicks"),
            ("image_every = 1\nimage_colormap", words, "no colour map .* choose"),
            ("shape", words, "there is no shape"),
        ]:
            with self.subTest(key):
                (self.folder / "long.toml").write_text(f"{key} = {value}\n", encoding="utf-8")
                stderr = self.job("mixer", "--config long.toml", status=2).stderr
                self.assertLess(len(stderr.encode()), 2100)
                self.assert_one_message(stderr, "mixer", cause)

    def test_guard(self):
        flags = "--size 8x8 --alpha 1e200 --steps 10 --checkpoint-every 5"
        self.refused("heat2d", flags, "temperature became NaN", ranks=2, status=1)
        self.assertEqual(self.steps_of("checkpoint"), [])
        self.job("heat2d", f"{flags} --no-guard")
        self.assertTrue(np.isnan(self.temperature(10)).any())

    def test_a_run_that_blows_up_keeps_its_probes(self):
        flags = "--size 8x8 --alpha 1e100 --steps 10 --probe 4,4"
        self.refused("heat2d", flags, "temperature became NaN", ranks=2, status=1)
        with h5py.File(self.folder / "out/probes.hdf") as probes:
            self.assertEqual(list(probes["step"]), list(range(11)))
            values = probes["temperature"][:, 0]
        self.assertTrue(np.isfinite(values[0]) and not np.isfinite(values[-1]), values)


main()
