"""One history under a folder's plain names, and file systems that misbehave."""

import errno
import itertools
import os
import re
import shutil
import signal
import subprocess

import h5py
from folders import anywhere, bad_disk, digest, launcher, plain, series, steps_in, subfolders
from jobs import JobTest
from programs import command, main

ALL = "--snapshot-every 10 --image-every 10 --monitor-every 5"
SAVING = f"{ALL} --checkpoint-every 20 --keep 9"
BRANCH = "--restart out/checkpoint_00000020.hdf --gain 3"


class FolderTest(JobTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"

    def faulty(self, flags, ranks=None, before=(), **faults):
        line = [*launcher(ranks), *before, *bad_disk(**faults), *command("mixer", *flags.split())]
        return subprocess.run(
            line,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def undisturbed(self, *jobs):
        """The files of these jobs, one after another in a folder of their own."""
        shutil.rmtree(self.folder / "calm", ignore_errors=True)
        for flags in jobs:
            self.job("mixer", f"{flags} --restart calm --output calm")
        return plain(self.folder / "calm")

    def assert_nothing_lost(self, before):
        """The series only lists other files."""
        lost = set(before.values()) - anywhere(self.out) - {before.get("snapshot.hdf.series")}
        self.assertEqual([name for name, value in before.items() if value in lost], [])


class Reruns(FolderTest):
    def test_a_shorter_run_moves_all_kinds_aside_and_no_file_of_the_users(self):
        self.job("mixer", f"{ALL} --steps 40")
        before = plain(self.out)
        own = [
            "notes.txt",
            "frame_00000010.png",
            "kicks_00000010.png",
            "snapshot_best.hdf",
            "snapshot_00000033.hdf",
            "earlier_1/snapshot_00000000.hdf",
        ]
        (self.out / "earlier_1").mkdir()
        for name in own:
            (self.out / name).write_text(name)
        said = self.job("heat2d", "--size 8x8 --steps 15 --snapshot-every 15", ranks=2).stdout
        self.assertIn("moved the earlier output to out/earlier_2", said)
        self.assertEqual(plain(self.out / "earlier_2"), before)
        written = ["snapshot_00000000.hdf", "snapshot_00000015.hdf"]
        self.assertEqual(series(self.out), written)
        self.assertEqual(set(plain(self.out)), {*written, "snapshot.hdf.series", *own[:-1]})
        for name in own:
            self.assertEqual((self.out / name).read_text(), name)

    def test_each_run_gets_a_subfolder_of_its_own(self):
        runs = []
        for seed in range(3):
            self.job("mixer", f"{ALL} --steps 30 --seed {seed}")
            runs.append(plain(self.out))
        self.assertEqual([plain(self.out / name) for name in subfolders(self.out)], runs[:2])

    def test_a_job_that_is_refused_moves_nothing(self):
        self.job("mixer", f"{ALL} --steps 20")
        before = plain(self.out)
        for flags in ["--snapshot-fields v", "--probe 99,99", "--image-every 5 --image-field v"]:
            self.job("mixer", flags, status=2)
            self.assertEqual((plain(self.out), subfolders(self.out)), (before, []))

    def test_a_run_never_moves_its_own_input(self):
        self.job("heat2d", "--size 8x8 --steps 5")
        before, flags = plain(self.out), "--init temperature=out/snapshot_00000005.hdf --steps 9"
        self.refused("heat2d", flags, "snapshot_00000005.hdf is an input of this run", ranks=2)
        self.assertEqual((plain(self.out), subfolders(self.out)), (before, []))
        self.path(5).rename(self.out / "start.hdf")
        self.job("heat2d", "--init temperature=out/start.hdf --steps 0")
        with h5py.File(self.out / "start.hdf") as file:
            self.assert_bits(self.temperature(0), file["temperature"][()])

    def test_a_folder_that_was_stored_without_a_list_of_owners(self):
        self.job("mixer", f"{SAVING} --steps 45")
        self.path(45, kind="checkpoint").unlink()
        (self.out / ".halogen.owners").unlink()
        (self.out / "frame_00000050.png").write_text("mine")
        self.job("mixer", "--restart out --steps 60")
        (self.out / "frame_00000050.png").unlink()
        self.assertEqual(plain(self.out), self.undisturbed(f"{SAVING} --steps 60"))

        for path in [*self.out.glob("checkpoint_*"), self.out / ".halogen.owners"]:
            path.unlink()
        self.job("mixer", "--steps 1 --probe-every 0")
        left = ["monitors.csv", "snapshot.hdf.series", "snapshot_00000001.hdf"]
        self.assertEqual(list(plain(self.out)), left)


class Branches(FolderTest):
    def setUp(self):
        super().setUp()
        self.job("mixer", f"{SAVING} --steps 60")
        self.first = plain(self.out)

    def test_going_back_keeps_the_abandoned_future_apart(self):
        said = self.job("mixer", f"{BRANCH} --steps 45", ranks=2).stdout
        self.assertIn("moved the output past step 20 to out/earlier_1", said)
        expected = self.undisturbed(f"{SAVING} --steps 20", "--gain 3 --steps 45")
        self.assertEqual(plain(self.out), expected)
        self.assertEqual(steps_in(self.out / "earlier_1", "checkpoint"), [40, 60])
        self.assert_nothing_lost(self.first)

    def test_kinds_that_the_branch_does_not_write_end_where_it_began(self):
        flags = f"{BRANCH} --steps 25 --probe-every 0 --image-every 0"
        self.assertEqual(self.faulty(flags, no_links=1).returncode, 0)
        self.assertEqual(steps_in(self.out, "u"), [0, 10, 20])
        with h5py.File(self.out / "probes.hdf") as file:
            self.assertEqual((list(file["step"]), len(file["u"])), (list(range(21)), 21))
        self.assert_nothing_lost(self.first)

    def test_going_back_again_loses_nothing(self):
        self.job("mixer", f"{BRANCH} --steps 60")
        second = plain(self.out)
        self.job("mixer", f"{BRANCH} --gain 5 --steps 60")
        self.assert_nothing_lost(self.first)
        self.assert_nothing_lost(second)

    def test_a_checkpoint_in_a_subfolder_is_never_mixed_with_the_other_branch(self):
        self.job("mixer", f"{BRANCH} --steps 45")
        second = plain(self.out)
        self.job("mixer", "--restart out/earlier_1/checkpoint_00000060.hdf --steps 80")
        self.assertEqual(plain(self.out / "earlier_2"), second)
        self.assertEqual(series(self.out), [self.path(step).name for step in (70, 80)])
        expected = self.undisturbed(f"{SAVING} --steps 80")
        self.assertEqual(digest(self.path(80)), expected[self.path(80).name])
        with h5py.File(self.out / "probes.hdf") as file:
            self.assertEqual(list(file["step"]), list(range(61, 81)))

    def test_a_copy_of_a_checkpoint_continues_the_folder(self):
        self.path(60, kind="checkpoint").rename(self.folder / "saved.hdf")
        self.job("mixer", "--restart saved.hdf --steps 80")
        expected = self.undisturbed(f"{SAVING} --steps 80")
        del expected["checkpoint_00000060.hdf"]
        self.assertEqual((plain(self.out), subfolders(self.out)), (expected, []))


class KilledWhileMoving(FolderTest):
    def test_at_each_change_of_a_name(self):
        saving = "--snapshot-every 20 --image-every 20 --checkpoint-every 20 --keep 9"
        self.job("mixer", f"{saving} --steps 60 --output first")
        first = plain(self.folder / "first")
        second = self.undisturbed(f"{saving} --steps 20", "--gain 3 --steps 40")
        for call in itertools.count(1):
            shutil.rmtree(self.out, ignore_errors=True)
            shutil.copytree(self.folder / "first", self.out)
            status = self.faulty(f"{BRANCH} --steps 40", kill_at=call).returncode
            if status == 0:
                break
            with self.subTest(call):
                self.assertEqual(status, -signal.SIGKILL)
                self.assert_nothing_lost(first)
                self.assert_one_history(first, second)
                self.job("mixer", f"{BRANCH} --steps 40")
                self.assertEqual(plain(self.out), second)
                self.assert_nothing_lost(first)
        self.assertGreater(call, 15)

    def assert_one_history(self, first, second):
        found = plain(self.out)
        self.assertLessEqual(set(series(self.out)), set(found))
        whole = [
            {name for name in found if found[name] == one.get(name)} for one in (first, second)
        ]
        self.assertFalse(whole[0] - whole[1] and whole[1] - whole[0], whole)
        saved = steps_in(self.out, "checkpoint")[-1]
        for kind in ("snapshot", "u"):
            self.assertLessEqual(set(range(0, saved + 1, 20)), set(steps_in(self.out, kind)))
        with h5py.File(self.out / "probes.hdf") as file:
            self.assertGreaterEqual(file["step"][-1], saved)
        self.assertIn(f"\n{saved},", (self.out / "monitors.csv").read_text())


class LostFolders(FolderTest):
    def test_a_job_never_writes_into_the_folder_that_replaced_its_own(self):
        def empty(folder):
            for path in folder.iterdir():
                path.unlink()

        expected = self.undisturbed(f"{SAVING} --steps 20")
        for lose, flags, ranks in [
            (shutil.rmtree, f"{ALL} --checkpoint-every 1", None),
            (lambda folder: folder.rename(self.folder / "moved"), ALL, 2),
            (empty, "--monitor-every 0 --probe-every 0", None),
        ]:
            with self.subTest(flags):
                shutil.rmtree(self.out, ignore_errors=True)
                job = self.start_job("mixer", f"{flags} --steps 1e12", ranks=ranks)
                self.wait_until((self.out / "monitors.csv").exists, job)
                stopped = list(self.ranks_of("mixer").values())
                try:
                    for rank in stopped:
                        self.suspend(rank)
                    lose(self.out)
                    self.job("mixer", f"{SAVING} --steps 20")
                finally:
                    for rank in stopped:
                        os.kill(rank, signal.SIGCONT)
                message = "lost its output folder 'out': it has been deleted, moved or replaced"
                self.assert_one_message(self.ended(job, 1).stderr, "mixer", message)
                self.assertEqual(plain(self.out), expected)
                self.assertEqual(list(self.out.glob(".*.part*")), [])

    def suspend(self, process):
        os.kill(process, signal.SIGSTOP)
        tasks = self.folder.joinpath(f"/proc/{process}/task")
        while not all(") T " in path.read_text() for path in tasks.glob("*/stat")):
            os.sched_yield()


class BadDisks(FolderTest):
    def test_without_locks_the_job_that_comes_last_has_the_folder(self):
        expected = self.undisturbed(f"{SAVING} --steps 20")
        for number in (errno.ENOSYS, errno.ENOLCK):
            shutil.rmtree(self.out, ignore_errors=True)
            flags = "--steps 1e12 --monitor-every 1e9 --probe-every 0".split()
            first = self.start([*bad_disk(locks=number), *command("mixer", *flags)])
            self.wait_until((self.out / "monitors.csv").exists, first)
            done = self.faulty(f"{SAVING} --steps 20", ranks=2, locks=number)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.assert_one_message(self.ended(first, 1).stderr, "mixer", "another job has taken")
            self.assertEqual(plain(self.out), expected)

    def test_only_a_lack_of_room_makes_fallocate_fatal(self):
        expected = self.undisturbed(f"{SAVING} --steps 20")
        for number in (errno.ENOSYS, errno.EINVAL, errno.EPERM):
            shutil.rmtree(self.out, ignore_errors=True)
            self.assertEqual(self.faulty(f"{SAVING} --steps 20", fallocate=number).returncode, 0)
            self.assertEqual(plain(self.out), expected)
        done = self.faulty("--restart out --steps 40", fallocate=errno.EDQUOT)
        self.assertEqual(done.returncode, 1)
        self.assert_one_message(done.stderr, "mixer", os.strerror(errno.EDQUOT))

    def test_a_checkpoint_that_does_not_read_back_displaces_none(self):
        for ranks in (None, 3):
            shutil.rmtree(self.out, ignore_errors=True)
            flags = "--size 200x200 --steps 30 --checkpoint-every 10 --keep 1"
            done = self.faulty(flags, ranks=ranks, spoil="checkpoint_00000020")
            self.assertEqual(done.returncode, 1)
            self.assert_one_message(done.stderr, "mixer", "00000020.hdf: .* does not read back")
            self.assertEqual(steps_in(self.out, "checkpoint"), [10])
        self.job("halogen", "check out")

    def test_the_series_is_written_twice_in_all(self):
        flags = "--steps 200 --snapshot-every 1 --probe-every 0"
        done = self.faulty(flags, count="hdf.series", remote=1)
        self.assertEqual(series(self.out), [f"snapshot_{step:08}.hdf" for step in range(201)])
        written = int(re.search(r"counted (\d+)", done.stderr)[1])
        self.assertLess(written, 3 * (self.out / "snapshot.hdf.series").stat().st_size)

    def test_the_output_buffer_is_an_eighth_of_the_jobs_memory(self):
        group = self.folder / "sys/fs/cgroup/job"
        for folder in (group, self.folder / "proc/self"):
            folder.mkdir(parents=True)
        (self.folder / "proc/self/cgroup").write_text("0::/job\n")
        for limit in (64 << 20, 96 << 20):
            (group / "memory.max").write_text(f"{limit}\n")
            flags = "--size 1024x1024 --steps 0"
            done = self.faulty(flags, count="snapshot_0", cgroups=self.folder)
            self.assertEqual(done.returncode, 0, done.stderr)
            # One half of the buffer is written while the other is filled.
            self.assertEqual(int(re.search(r"largest (\d+)", done.stderr)[1]), limit // 8 // 2)

    def test_a_limit_on_file_size_tears_no_row(self):
        # Open MPI needs a few megabytes for files of its own, so only the table may be near it.
        self.job("mixer", "--steps 10 --monitor-every 1 --probe-every 0 --restart out")
        table = self.out / "monitors.csv"
        header, rows = table.read_text().split("\n", 1)
        limit = 32 << 20
        table.write_text(f"{header}\n0,{'0' * (limit - 5000)}\n{rows}")
        before = ["sh", "-c", f'ulimit -f {limit // 512} && exec "$@"', "sh"]
        done = self.faulty("--restart out --steps 1000", before=before)
        self.assertEqual(done.returncode, 1)
        self.assert_one_message(done.stderr, "mixer", "write out/monitors.csv: File too large")
        text = table.read_text()
        self.assertGreater(len(text), limit - 200)
        self.assertRegex(text[-300:], r"\n\d+(,[^,\n]+){6}\n$")

    def test_a_log_that_has_reached_the_limit_ends_no_job(self):
        limit = 32 << 20
        with open(self.folder / "log", "wb") as log:
            log.truncate(limit)
        before = ["sh", "-c", f'ulimit -f {limit // 512} && exec "$@" >> log', "sh"]
        self.assertEqual(self.faulty("--steps 5", before=before).returncode, 0)
        self.assertEqual(self.steps_of("snapshot"), [5])

    def test_probes_never_change_beneath_a_reader_that_takes_no_lock(self):
        os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"
        self.addCleanup(os.environ.pop, "HDF5_USE_FILE_LOCKING")
        for remote in (0, 1):
            shutil.rmtree(self.out, ignore_errors=True)
            flags = "--steps 1e12 --checkpoint-every 5".split()
            job = self.start([*bad_disk(remote=remote), *command("mixer", *flags)])
            self.wait_for_checkpoints(job)
            with open(self.out / "probes.hdf", "rb", buffering=0) as held:
                first = held.read()
                self.wait_for_checkpoints(job)
                held.seek(0)
                self.assertTrue(held.read() == first)
            job.send_signal(signal.SIGUSR1)
            self.ended(job, 3)
            with h5py.File(self.out / "probes.hdf") as file:
                last = steps_in(self.out, "checkpoint")[-1]
                self.assertEqual(list(file["step"]), list(range(last + 1)))

    def wait_for_checkpoints(self, job):
        def newest():
            return max(steps_in(self.out, "checkpoint"), default=0)

        goal = newest() + 25
        self.wait_until(lambda: newest() >= goal, job)


class ManyProbes(FolderTest):
    def test_a_million_go_on_after_a_restart(self):
        points = "".join(f"{x}.5,{y}.5\n" for y in range(1000) for x in range(1000))
        (self.folder / "points.csv").write_text(points)
        self.job("heat2d", "--size 1000x1000 --probe-file points.csv --steps 1 --restart out")
        self.job("heat2d", "--restart out --steps 2")
        with h5py.File(self.out / "probes.hdf") as file:
            self.assertEqual(list(file["step"]), [0, 1, 2])
            self.assert_bits(file["temperature"][2], self.temperature(2).ravel())

    def test_more_than_the_limit_are_refused(self):
        (self.folder / "points.csv").write_text("1 1\n" * 16_000_000)
        flags = "--size 8x8 --probe-file points.csv"
        self.refused("heat2d", flags, "more points than the limit of 4000000")


main()
