"""Output under what only another process can do: hold a file or a folder, fill a disk, kill."""

import os
import random
import shutil
import subprocess
import time
from unittest import mock

import h5py
import numpy as np
from programs import ProgramTest, command, main

DRIVER = os.environ["HALOGEN_IO_DRIVER"]


def datasets(path):
    with h5py.File(path) as file:
        return {name: item[...] for name, item in file.items() if isinstance(item, h5py.Dataset)}


class HazardTest(ProgramTest):
    def start(self, *arguments):
        process = subprocess.Popen(
            command(DRIVER, *arguments),
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def newest_checkpoint(self):
        return max((int(p.stem[-8:]) for p in self.folder.glob("out/checkpoint_*")), default=0)


class Hazards(HazardTest):
    def test_a_reader_holds_a_snapshot_that_is_written_again(self):
        path = self.folder / "out/snapshot_00000000.hdf"
        self.launch(DRIVER, "size=5x4", "steps=1", "snapshots=1")
        with h5py.File(path) as held:
            self.launch(DRIVER, "size=7x6", "steps=1", "snapshots=1", ranks=2)
            self.assertEqual(held["value"][-1, -1], 304)
        self.assertEqual(datasets(path)["value"][-1, -1], 506)

    def test_a_reader_holds_probes_that_go_on(self):
        path = self.folder / "out/probes.hdf"
        run = self.start("size=5x4", "steps=9", "probes=1", "checkpoints=2", "pause=5")
        self.wait_for(lambda: self.newest_checkpoint() == 4)
        with h5py.File(path) as held:
            run.stdin.write("\n")
            run.stdin.flush()
            self.assertEqual(run.wait(120), 0)
            self.assertEqual(list(held["step"]), list(range(5)))
        self.assertEqual(list(datasets(path)["step"]), list(range(10)))

    def test_without_thread_support_the_files_are_the_same(self):
        arguments = (
            "pond",
            "size=9x7",
            "steps=4",
            "snapshots=2",
            "checkpoints=4",
            "probes=1",
        )
        self.launch(DRIVER, *arguments, ranks=3)
        threaded = (self.folder / "out").rename(self.folder / "threaded")
        self.assertIn("threads: 0", self.launch(DRIVER, *arguments, "no-threads", ranks=3).stdout)
        names = [path.name for path in threaded.glob("*.hdf")]
        self.assertEqual(len(names), 5)
        for name in names:
            np.testing.assert_equal(datasets(self.folder / "out" / name), datasets(threaded / name))

    def test_four_aggregators_leave_no_wrong_cell(self):
        """Small slabs leave gaps in each collective write, which Open MPI may fill with old bytes."""
        arguments = ("size=37x41", "ranks=2x2", "slab=500", "steps=25", "snapshots=1")
        y, x = np.mgrid[:41, :37]
        for threads in ([], ["no-threads"]):
            with mock.patch.dict(os.environ, OMPI_MCA_io_ompio_num_aggregators="4"):
                self.launch(DRIVER, *arguments, *threads, ranks=4)
            for step in range(26):
                file = datasets(self.folder / f"out/snapshot_{step:08}.hdf")
                np.testing.assert_array_equal(file["value"], x + 100 * y + 1e6 * step)
                np.testing.assert_array_equal(file["pair"], np.stack([x, -y], -1))

    def test_one_rank_throws_while_files_are_being_written(self):
        arguments = (
            "size=300x200",
            "steps=9",
            "snapshots=1",
            "checkpoints=1",
            "probes=1",
        )
        result = self.launch(DRIVER, *arguments, "throw=4", ranks=3, status=1, timeout=120)
        self.assertEqual(result.stderr.count("rank 1 fails alone"), 1)
        self.assertEqual(self.newest_checkpoint(), 3)

    def test_a_write_lost_early_in_a_large_checkpoint_keeps_the_one_before(self):
        arguments = ("size=2000x1500", "slab=1000000", "checkpoints=1", "keep=1")
        self.launch(DRIVER, *arguments, "steps=1", ranks=2)
        result = self.launch(DRIVER, *arguments, "steps=2", "lose-a-write", ranks=2, status=1)
        self.assertRegex(result.stderr, r"cannot write \S+00000002\.hdf: .*Input/output error")
        self.assertEqual(self.newest_checkpoint(), 1)
        self.assertEqual(list(self.folder.glob("out/.*.part*")), [])

    def test_one_job_holds_a_folder_until_it_is_killed(self):
        arguments = ("size=5x4", "steps=2", "snapshots=1")
        first = self.start(*arguments, "pause=1")
        self.assertEqual(first.stdout.readline(), "paused\n")
        second = self.launch(DRIVER, *arguments, ranks=2, status=1)
        self.assertIn(f"another job is using it (process {first.pid} on", second.stderr)
        first.kill()
        self.launch(DRIVER, *arguments)

    def test_kills_lose_no_probe_record_up_to_the_newest_checkpoint(self):
        arguments = ("size=5x4", "probes=1", "checkpoints=3")
        moments = random.Random(3)
        for _ in range(8):
            before = self.newest_checkpoint()
            run = self.start(*arguments, "steps=1000000")
            self.wait_for(lambda before=before: self.newest_checkpoint() > before)
            time.sleep(moments.uniform(0, 0.05))
            run.kill()
            run.wait()
            self.assert_probes_reach(self.newest_checkpoint())
        last = self.newest_checkpoint() + 7
        self.launch(DRIVER, *arguments, f"steps={last}", ranks=2)
        self.assert_probes_reach(last)
        self.assertEqual(list(self.folder.glob("out/.*.part*")), [])

    def assert_probes_reach(self, step):
        probes = datasets(self.folder / "out/probes.hdf")
        steps = np.arange(max(step + 1, len(probes["step"])))
        np.testing.assert_array_equal(probes["step"], steps)
        np.testing.assert_array_equal(probes["value"], 1e6 * steps[:, None] + [102, 300])


class SmallDisk(HazardTest):
    """The output folder is a file system of 2 MiB, in a mount namespace of the test's own."""

    def in_small_folder(self, script, *program):
        (self.folder / "out").mkdir(exist_ok=True)
        namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        mount = "mount -t tmpfs -o size=2m none out"
        if not shutil.which("unshare"):
            self.skipTest("there is no unshare")
        if subprocess.run([*namespace, mount], cwd=self.folder, check=False).returncode:
            self.skipTest("mounting is not permitted")
        result = subprocess.run(
            [*namespace, f"{mount} && {{ {script}; }}; cp -a out kept", "sh", *program],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        (self.folder / "out").rmdir()
        (self.folder / "kept").rename(self.folder / "out")
        self.assertEqual(result.stdout, "status 1\n", result.stderr)
        self.assertEqual(list(self.folder.glob("out/.*.part*")), [])
        return result.stderr

    def assert_restarts(self, size):
        step = self.newest_checkpoint()
        self.assertGreater(step, 0)
        self.assertEqual(self.launch(DRIVER, size, f"steps={step}").stderr, "")

    def test_a_full_disk(self):
        for arguments in (
            ["checkpoints=1", "keep=99"],
            ["checkpoints=1", "snapshots=1", "compression=1", "probes=1"],
        ):
            program = command(DRIVER, "size=200x200", "steps=500", *arguments, ranks=3)
            message = self.in_small_folder('"$@"; echo status $?', *program)
            self.assertRegex(message, r"cannot write \S+\.hdf: .*No space left on device")
            self.assert_restarts("size=200x200")
            shutil.rmtree(self.folder / "out")

    def test_a_folder_that_has_become_unwritable(self):
        script = '"$@" steps=2 && mount -o remount,bind,ro out && "$@" steps=4; echo status $?'
        program = command(DRIVER, "size=20x20", "checkpoints=1", ranks=2)
        message = self.in_small_folder(script, *program)
        self.assertIn("cannot write to the output folder 'out': Read-only file system", message)
        self.assert_restarts("size=20x20")


if __name__ == "__main__":
    main()
