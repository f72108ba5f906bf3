"""Restarts, resubmission, signals and steering."""

import os
import signal
import socket
import subprocess

import h5py
import numpy as np
from jobs import JobTest, datasets, heat, hot_half
from programs import main

ENDLESS = "--steps 1e12 --restart out --report report.json"


class Restarts(JobTest):
    def files(self):
        return {p: p.stat().st_mtime_ns for p in self.folder.rglob("*") if p.is_file()}

    def assert_resubmitting_does_nothing(self, flags):
        before = self.files()
        self.assertIn("nothing to do", self.job("mixer", flags, ranks=2).stdout)
        self.assertEqual(self.files(), before)

    def test_three_chained_restarts_on_other_ranks(self):
        flags = "--seed 5 --kick-rate 0.1 --shape flat --probe 3,4 --probe-every 2"
        self.job("mixer", f"{flags} --steps 13 --checkpoint-every 100", ranks=2)
        for step, ranks in [(30, 3), (47, None), (64, 4)]:
            self.job("mixer", f"--restart out --steps {step}", ranks=ranks)
        self.assertEqual(self.steps_of("checkpoint"), [47, 64])
        for step in (13, 30, 47, 64):
            self.path(step).unlink()
        # A finished run whose result is gone writes it again.
        self.job("mixer", "--restart out")
        self.assert_as_undisturbed(flags, 64)

    def test_an_older_checkpoint_takes_back_later_records(self):
        self.job("mixer", "--steps 60 --checkpoint-every 15 --keep 9")
        self.assertEqual(self.steps_of("checkpoint"), [15, 30, 45, 60])
        self.path(60, kind="checkpoint").write_bytes(b"damaged")
        with open(self.folder / "out/monitors.csv", "a") as file:
            file.write("7")
        self.assertIn("skipped out/checkpoint_00000060", self.job("mixer", "--restart out").stderr)
        self.assert_as_undisturbed("", 60)

    def test_the_folder_follows_a_restart_from_an_older_file(self):
        self.job("heat2d", "--size 12x8 --steps 30 --checkpoint-every 10 --keep 3")
        result = self.job("heat2d", "--restart out/checkpoint_00000010.hdf --alpha 0.1 --steps 15")
        self.assertIn("moved the output past step 10 to out/earlier_1", result.stdout)
        self.assertEqual(self.job("heat2d", "--restart out --steps 40").stderr, "")
        self.assert_bits(self.temperature(40), heat(heat(hot_half(8, 12), 10, 0.2), 30, 0.1))
        self.assertEqual(self.steps_of("checkpoint", "out/earlier_1"), [20, 30])

    def test_a_finished_run_does_nothing(self):
        for folder, flags, ended in [
            ("a", "--until 40", "finished"),
            ("b", "--steps 900 --enough 300 --checkpoint-every 10", "converged"),
            ("c", "--stop-at 12 --checkpoint-every 6", "event"),
        ]:
            with self.subTest(ended):
                flags += f" --restart {folder} --output {folder} --report report.json"
                self.assertIn("starting afresh", self.job("mixer", flags, ranks=2).stdout)
                self.assertEqual(self.report()["ended"], ended)
                self.assertEqual(self.steps_of("snapshot", folder), [self.report()["last_step"]])
                self.assert_resubmitting_does_nothing(flags)

    def test_convergence_ends_at_the_first_row_that_has_it_until_the_test_changes(self):
        for enough in (300, 500):
            self.job("mixer", f"--restart out --steps 900 --enough {enough}")
            kicked = np.loadtxt(self.folder / "out/monitors.csv", delimiter=",", skiprows=1)[:, -1]
            self.assertTrue(kicked[-2] < enough <= kicked[-1])

    def test_only_a_changed_flag_overrides(self):
        start = np.random.default_rng(2).uniform(0, 1, (9, 14))
        np.save(self.folder / "start.npy", start)
        flags = "--restart out --init temperature=start.npy"
        self.job("heat2d", f"{flags} --alpha 0.1 --steps 5")
        (self.folder / "start.npy").unlink()
        result = self.job("heat2d", f"{flags} --alpha 1e-1 --steps 9")
        self.assertNotIn("restarted with", result.stdout)
        result = self.job("heat2d", f"{flags} --alpha 0.05 --boundary mirror --dt 2 --steps 14")
        self.assertIn("step 9: restarted with --alpha 0.05 --dt 2 --boundary mirror", result.stdout)
        self.assert_bits(self.temperature(14), heat(heat(start, 9, 0.1), 5, 0.05, "mirror"))
        self.assertEqual(datasets(self.path(14))["clock"], 19)

    def test_an_unchanged_flag_leaves_what_an_event_set(self):
        for step in (8, 20):
            self.job("mixer", f"--restart out --dt 0.5 --steps {step}")
        self.assertEqual(datasets(self.path(20))["clock"], 7 * 0.5 + 7 * 2 + 6 * 1.5)

    def test_a_changed_host_flag_goes_through_configure(self):
        self.job("mixer", "--restart out --steps 5")
        self.job("mixer", "--restart out --steps 9 --doubled")
        self.job("mixer", "--restart out --steps 12 --gain 3")
        self.job("mixer", "--restart out --steps 15 --shape flat")
        self.assertEqual([self.parameter("gain", step) for step in (5, 9, 12, 15)], [1, 2, 3, 3])

    def test_refusals_leave_the_checkpoint(self):
        self.job("heat2d", "--size 8x8 --steps 5 --checkpoint-every 5")
        saved = self.path(5, kind="checkpoint").read_bytes()
        self.refused("heat2d", "--size 8x8", "another run's checkpoint", ranks=2)
        self.refused("heat2d", "--restart out --size 9x9", "8x8, but --size is 9x9")
        self.refused("mixer", "--restart out", "model Heat, not of Mixer")
        self.assertEqual(self.path(5, kind="checkpoint").read_bytes(), saved)


class Interruptions(JobTest):
    def ended_through_the_launcher(self, job):
        """MPICH's launcher may exit with 0 once it has passed a signal on."""
        job.wait(timeout=60)
        line = [os.environ["HALOGEN_MPIEXEC"], "--version"]
        is_mpich = b"HYDRA" in subprocess.run(line, capture_output=True, check=True).stdout
        return self.ended(job, 0 if is_mpich and job.returncode == 0 else 3)

    def test_signals_to_any_rank_and_max_time(self):
        flags = "--snapshot-every 1e9 --probe-every 3"
        monitors = self.folder / "out/monitors.csv"
        for sent, ranks, target in [("SIGUSR1", 2, None), ("SIGTERM", 3, 2), ("SIGINT", 2, 0)]:
            size = monitors.stat().st_size if monitors.exists() else 0
            job = self.start_job("mixer", f"{flags} {ENDLESS}", ranks=ranks)
            self.wait_until(lambda at=size: monitors.exists() and monitors.stat().st_size > at, job)
            os.kill(
                job.pid if target is None else self.ranks_of("mixer")[target], signal.Signals[sent]
            )
            text = (
                self.ended_through_the_launcher(job) if target is None else self.ended(job, 3)
            ).stdout
            self.assertIn(f"stopped by {sent} at step {self.steps_of('checkpoint')[-1]}:", text)
            self.assertEqual(self.report()["ended"], "signal")
        self.job("mixer", f"{flags} {ENDLESS} --max-time 0.5s", ranks=2, status=3)
        self.assertEqual(self.report()["ended"], "max-time")
        last = self.report()["last_step"] + 25
        self.job("mixer", f"--restart out --steps {last}")
        self.assert_as_undisturbed(flags, last)

    def test_checkpoints_by_wall_time_and_a_second_job(self):
        flags = f"--size 64x64 {ENDLESS} --checkpoint-every 0.2s --keep 1000"
        job = self.start_job("heat2d", flags, ranks=2)
        self.wait_until(lambda: len(self.steps_of("checkpoint")) >= 2, job)
        self.refused("heat2d", flags, f"another job is using it.*{socket.gethostname()}")
        job.send_signal(signal.SIGUSR1)
        self.assertIn("stopped by SIGUSR1", self.ended_through_the_launcher(job).stdout)

    def steer(self, request, status=0):
        result = self.job("halogen", f"steer out {request}", status=status)
        return int(result.stdout.split()[-1]) if status == 0 else result.stderr

    def test_steering(self):
        # With alpha 0 nothing moves, so the step of each change decides the result.
        flags = "--size 400x300 --alpha 0 --restart out --snapshot-every 1e9 --backend cpu"
        job = self.start_job("heat2d", f"{flags} --steps 1e12 --report report.json", ranks=2)
        self.wait_until(self.path(0).exists, job)
        self.assertIn("no parameter 'beta'", self.steer("set beta=1", status=2))
        self.assertIn("cannot be 'hot'", self.steer("set alpha=hot", status=2))
        self.assert_bits(self.temperature(self.steer("snapshot")), hot_half(300, 400))
        changed = self.steer("set alpha=0.125")
        self.assertEqual([self.steer("checkpoint")], self.steps_of("checkpoint"))
        stopped = self.steer("stop")
        self.assertEqual(self.steps_of("checkpoint")[-1], stopped)
        self.ended(job, 3)
        self.assertEqual(self.report()["ended"], "steered")

        last = stopped + 3
        self.job("heat2d", f"{flags} --steps {last}")
        self.job("heat2d", f"--size 400x300 --alpha 0.125 --steps {last - changed} --output calm")
        self.assert_bits(self.temperature(last), self.temperature(last - changed, "calm"))
        with h5py.File(self.path(last)) as file:
            changes = np.bytes_(file["halogen/notes"].attrs["changes"]).decode()
        self.assertEqual(changes, f"step {changed}: set alpha=0.125\n")


main()
