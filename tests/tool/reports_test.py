"""halogen info, stats, check, diff and devices."""

import math
import os
import shutil
from unittest import mock

import h5py
import numpy as np
from programs import main
from sample_job import FIRST, SampleTest, ramp

FILE = f"out/{FIRST}"


class ReportsTest(SampleTest):
    def edited(self, name, *changes):
        """A copy of FILE; each change is a field, an index and a value."""
        shutil.copy(self.folder / FILE, self.folder / name)
        with h5py.File(self.folder / name, "r+") as file:
            for field, index, value in changes:
                file[field][index] = value
        return name

    def test_the_snapshots_of_two_runs_are_never_mixed(self):
        self.make((7, 5), ("run", 9), ("snapshot", "out"))
        self.make((7, 5), ("run", 4), ("snapshot", "out"))
        self.assertIn("step 4", self.tool("stats", "out"))
        name = "snapshot_00000009.hdf"
        (self.folder / "out/earlier_1" / name).rename(self.folder / "out" / name)
        for command in ("stats", "info", "render"):
            said = self.launch("halogen", command, "out", status=2).stderr
            self.assertIn("snapshots of different runs", said)
        self.assertIn("step 9", self.tool("stats", f"out/{name}"))

    def test_info(self):
        self.make((7, 5), ("snapshot", "out"), ("run", 4), ("checkpoint", "out"), ranks=2)
        info = self.report("info", FILE)
        expected = {
            "model": "Sample",
            "kind": "snapshot",
            "step": 0,
            "size": [7, 5],
            "ranks": 2,
            "spacing": [0.5, 2],
            "parameters": {"rate": 0.5},
        }
        self.assertEqual({key: info[key] for key in expected}, expected)
        self.assertIn(
            ("flow", "float32", 2),
            [(f["name"], f["type"], f["components"]) for f in info["fields"]],
        )
        info = self.report("info", "out")
        self.assertEqual((info["kind"], info["step"]), ("checkpoint", 4))
        self.assertEqual(
            info["folder"], {"path": "out", "running": False, "snapshots": [0], "checkpoints": [4]}
        )
        text = self.tool("info", "out")
        for pattern in (r"model +Sample", r"size +7x5", r"speed +float32 +medium", r"rate +0.5"):
            self.assertRegex(text, pattern)

    def test_text_from_a_file_stays_text(self):
        self.make((2, 2), ("snapshot", "out"))
        with h5py.File(self.folder / FILE, "r+") as file:
            file.attrs["model"] = np.bytes_(b'a"\x1b[2J')
        self.assertEqual(self.report("info", FILE)["model"], 'a"\x1b[2J')
        self.assertNotIn("\x1b", self.tool("info", FILE))

    def test_stats(self):
        values = np.random.default_rng(1).normal(size=(3, 4, 5))
        values[0, 0, :4] = np.nan, np.inf, -np.inf, 1e200
        values[2, 1, 3] = -1e200
        np.save(self.folder / "in.npy", values)
        self.make((5, 4, 3), ("load", "value", "in.npy"), ("snapshot", "out"))
        value, _, flow = self.report("stats", "--field", "value,flow", FILE)["fields"]
        finite = values[np.isfinite(values)]
        self.assertEqual((value["min"], value["min_at"]), (-1e200, [3, 1, 2]))
        self.assertEqual((value["max"], value["max_at"]), (1e200, [3, 0, 0]))
        self.assertEqual((value["nan"], value["inf"]), (1, 2))
        self.assertEqual(value["mean"], math.fsum(finite) / finite.size)
        self.assertAlmostEqual(value["norm"] / math.hypot(*finite), 1, 14)
        self.assertEqual((flow["component"], flow["max"], flow["mean"]), (1, 16, 8))
        self.assertRegex(self.tool("stats", "out"), r"count +-4 +\(4, 0, 0\) +0 +\(0, 0, 0\) +-2 ")
        self.assertIn("it has value, flow", self.tool("stats", FILE, "-f", "other", status=2))

    def test_positions_in_a_partial_snapshot_are_those_of_the_run(self):
        self.make((9, 8), ("part", "out", "2 1", "9 8", "3 2"))
        value = self.report("stats", FILE)["fields"][0]
        self.assertEqual((value["min_at"], value["max_at"], value["max"]), ([2, 1], [8, 7], 708))
        self.assertIn("3x4 cells from (2, 1) in steps of (3, 2)", self.tool("info", FILE))

    def test_check_names_the_damaged_field(self):
        self.make(
            (7, 5), ("snapshot", "out"), ("checkpoint", "out"), ("part", "zip", "0 0", "7 5", "1")
        )
        self.assertEqual(self.tool("check", "out", "zip").count(": ok"), 3)
        for path in (FILE, f"zip/{FIRST}"):
            with h5py.File(self.folder / path) as file:
                flow = file["flow"].id
                at = flow.get_offset() or flow.get_chunk_info(0).byte_offset
            data = bytearray((self.folder / path).read_bytes())
            data[at + 9] ^= 1
            (self.folder / path).write_bytes(data)
            self.assertRegex(self.tool("check", path, status=1), "checksum of flow$")
        files = self.report("check", "out", status=1)["files"]
        self.assertEqual([file["damaged_fields"] for file in files], [[], ["flow"]])
        self.assertIn(
            "flow does not match its checksum", self.launch("halogen", "stats", FILE).stderr
        )

    def test_diff_counts_and_locates(self):
        self.make((7, 5), ("snapshot", "out"))
        self.make((7, 5), ("snapshot", "again"), ranks=3)
        self.assertIn("value: identical", self.tool("diff", "out", "again"))
        other = self.edited(
            "b", ("value", (1, 2), 102.25), ("value", (4, 6), 407), ("flow", (3, 1), [3.5, 5])
        )
        value, flow, label, *_ = self.report("diff", FILE, other, status=1)["fields"]
        self.assertEqual((value["count"], value["first"]["cell"]), (2, [2, 1]))
        self.assertEqual(
            value["worst"],
            {
                "cell": [6, 4],
                "member": None,
                "component": None,
                "a": 406,
                "b": 407,
                "difference": 1,
            },
        )
        self.assertEqual((flow["count"], flow["worst"]["component"], label["count"]), (1, 1, 0))
        self.assertIn("first at (2, 1): 102 and 102.25", self.tool("diff", FILE, other, status=1))
        for flags, status in (
            ("--abs 1", 0),
            ("--abs 0.9", 1),
            ("--rel 0.2001", 0),
            ("--rel 0.1", 1),
            ("--rel 0.0025 -f value", 0),
            ("--abs -1", 2),
            ("--rel nan", 2),
        ):
            self.tool("diff", FILE, other, *flags.split(), status=status)

    def test_diff_of_special_values_and_unlike_files(self):
        self.make(
            (7, 5),
            ("snapshot", "out"),
            ("snapshot", "few", "value"),
            ("grid", "5 7"),
            ("snapshot", "turned"),
        )
        zero = self.edited("zero", ("value", (0, 0), -0.0))
        nan = self.edited("nan", ("value", (0, 0), np.nan))
        self.tool("diff", FILE, zero, status=1)
        self.tool("diff", FILE, zero, "--abs", 0)
        self.tool("diff", nan, self.edited("minus", ("value", (0, 0), -np.nan)))
        self.tool("diff", FILE, nan, "--abs", 1e300, status=1)
        self.tool(
            "diff",
            FILE,
            self.edited("inf", ("value", ..., ramp(5, 7) + np.inf)),
            "--rel",
            1,
            status=1,
        )
        self.assertIn("7x5 and 5x7", self.tool("diff", "out", "turned", status=1))
        self.assertIn("flow is only in", self.tool("diff", "few", "out", status=1))
        self.tool("diff", "few", "out", "--field", "value")

    def test_devices(self):
        report = self.report("devices")
        text = self.tool("devices")
        self.assertIn(report["version"], self.tool("--version"))
        for word in [report["hdf5"], report["mpi"]] + [gpu["name"] for gpu in report["gpus"]]:
            self.assertIn(word, text)

    def test_devices_checks_the_compiler_and_the_launcher(self):
        launcher = self.folder / "mpirun"
        launcher.symlink_to(os.environ["HALOGEN_MPIEXEC"])
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            report = self.report("devices")
            self.assertTrue(report["cpu_compiler"]["ok"] and report["launcher"]["ok"], report)
            self.assertEqual(report["gpu_compiler"]["ok"], report["cuda"])
            launcher.unlink()
            launcher.write_text("#!/bin/sh\necho 'mpirun (Open MPI) 1.10.2'")
            launcher.chmod(0o755)
            with mock.patch.dict(os.environ, CPLUS_INCLUDE_PATH=str(self.folder)):
                (self.folder / "span").write_text("#error a broken library")
                text = self.tool("devices")
        self.assertRegex(text, "CPU models +cannot be compiled: .*a broken library")
        self.assertIn("is of Open MPI 1, but Halogen uses", text)

    def test_bad_usage(self):
        for arguments in ([], ["other"], ["info"], ["info", "a", "--other"], ["diff", "a"]):
            self.assertTrue(self.tool(*arguments, status=2))


if __name__ == "__main__":
    main()
