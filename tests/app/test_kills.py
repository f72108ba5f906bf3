"""Runs that are killed again and again must end with the files of an undisturbed run.

    test_kills.py KILLS

Every file of the folder is compared, so a new recorder or kind of state needs only to be in one of
the PROGRAMS. The kills are shared among independent runs, which go side by side.
"""

import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import h5py
from folders import bad_disk, launcher, plain, series, steps_in
from programs import command, main

KILLS = int(sys.argv.pop(1))
# Each program, with the flags that turn all of its output on, and what that must then include.
PROGRAMS = [
    (
        "mixer",
        "--snapshot-every 10 --image-every 15 --probe-every 2 --monitor-every 3",
        ["snapshot_*.hdf", "snapshot.hdf.series", "u_*.png", "probes.hdf", "monitors.csv"],
    ),
    (
        "surge",
        "--snapshot-interval 4 --probe 5.5,7.5 --probe-every 2",
        ["snapshot_*.hdf", "probes.hdf", "spectra.hdf", "means.hdf", "coarse_means.hdf"],
    ),
]
KILLS_A_RUN = min(20, KILLS // len(PROGRAMS))
RANKS = [None, 1, 2, 3, 4]  # None is without mpirun.
PATIENCE = 120

check = unittest.TestCase()
check.maxDiff = None


class Run:
    def __init__(self, number, folder):
        self.dice = random.Random(number)
        self.program, flags, self.kinds = PROGRAMS[number % len(PROGRAMS)]
        self.flags = f"{flags} --seed {number} --threads 1 --checkpoint-every 7".split()
        self.folder = Path(folder)
        self.out = self.folder / "out"
        self.ranks = None

    def start(self, *flags, before=()):
        """On another rank count than last time. Each rank notes its process in a file."""
        self.ranks = self.dice.choice([n for n in RANKS if (n or 1) != (self.ranks or 1)])
        (self.folder / "ranks").write_text("")
        noting = ["sh", "-c", 'echo $$ >> ranks && exec "$@"', "sh"]
        return subprocess.Popen(
            [*launcher(self.ranks), *noting, *before, *command(self.program, *self.flags, *flags)],
            cwd=self.folder,
            # Launchers side by side race to make and remove a shared folder.
            env=os.environ | {"TMPDIR": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    @contextlib.contextmanager
    def job(self, *flags, before=()):
        with self.start(*flags, before=before) as process:
            try:
                yield process
            finally:
                process.terminate()

    def saved_step(self):
        return max(steps_in(self.out, "checkpoint"), default=-1)

    def kill_once(self):
        saved = self.saved_step()
        moment = self.dice.choice(["starting", "stepping", "renaming"])
        before = bad_disk(kill_at=self.dice.randint(1, 40)) if moment == "renaming" else ()
        with self.job("--restart", "out", "--steps", "1e12", before=before) as job:
            if moment != "renaming":
                self.wait_for(job, saved if moment == "stepping" else None)
                time.sleep(self.dice.uniform(0, 0.05))
                ranks = list(map(int, (self.folder / "ranks").read_text().split()))
                for victim in self.dice.sample(ranks, self.dice.choice([1, len(ranks)])):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(victim, signal.SIGKILL)
            said = job.communicate(timeout=PATIENCE)[0]
        check.assertNotIn(job.returncode, [0, 2, 3], said)
        check.assertNotRegex(said, "skipped|cannot write")
        check.assertGreaterEqual(self.saved_step(), saved)

    def wait_for(self, job, saved):
        """Until the job is about to restore its checkpoint, or has a later one than `saved`."""
        said = ""
        while " cells, on " not in said:
            line = job.stdout.readline()
            check.assertTrue(line, f"the job ended by itself: {said}")
            said += line
        deadline = time.monotonic() + PATIENCE
        while saved is not None and self.saved_step() <= saved:
            if job.poll() is not None:
                check.fail(f"the job ended by itself: {job.stdout.read()}")
            check.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def check_readable(self):
        """What a user who looks between two jobs must find."""
        if (self.out / "snapshot.hdf.series").exists():
            for name in series(self.out):
                check.assertTrue((self.out / name).exists(), name)
        if self.saved_step() >= 0:
            with h5py.File(self.out / "probes.hdf", "r") as file:
                check.assertGreaterEqual(file["step"][-1], self.saved_step() - 1)

    def finish(self, *flags):
        with self.job(*flags) as job:
            said = job.communicate(timeout=PATIENCE)[0]
        check.assertEqual(job.returncode, 0, said)

    def compare(self):
        # Beyond what any killed job can have reached.
        last = max(self.saved_step(), 0) + 60
        self.finish("--restart", "out", "--steps", last)
        self.finish("--output", "calm", "--steps", last)
        check.assertEqual(plain(self.out), plain(self.folder / "calm"))
        for kind in [*self.kinds, "checkpoint_*.hdf"]:
            check.assertTrue(list(self.out.glob(kind)), kind)
        check.assertEqual([*self.out.glob("*/checkpoint_*"), *self.out.glob(".*.part*")], [])


def killed_run(number, kills):
    with tempfile.TemporaryDirectory(prefix="halogen-", ignore_cleanup_errors=True) as folder:
        run = Run(number, folder)
        for _ in range(kills):
            run.kill_once()
            run.check_readable()
        run.compare()


class Kills(unittest.TestCase):
    def test_the_files_are_those_of_an_undisturbed_run(self):
        counts = [min(KILLS_A_RUN, left) for left in range(KILLS, 0, -KILLS_A_RUN)]
        # A job spends much of its short life waiting for its launcher.
        with ProcessPoolExecutor(max(len(os.sched_getaffinity(0)) * 7 // 8, 1)) as pool:
            runs = [pool.submit(killed_run, *run) for run in enumerate(counts)]
            for number, run in enumerate(runs):
                with self.subTest(run=number):
                    run.result()


if __name__ == "__main__":
    main()
