"""Programs that do more than call `run`: with flags, simulators and an MPI of their own."""

import os
import re
import signal
import subprocess
import time
from unittest import mock

import numpy as np
from jobs import JobTest, datasets
from programs import main


class HostedTest(JobTest):
    def host(self, *ways):
        """Says what `hosted` does from here on."""
        patch = mock.patch.dict(os.environ, HOST=",".join(ways))
        patch.start()
        self.addCleanup(patch.stop)


class MpiThreads(HostedTest):
    def level(self, program, flags, **how):
        self.job(program, f"{flags} --report report.json", **how)
        return self.report()["mpi_threads"]

    def test_a_lower_level_writes_the_same_files(self):
        flags = "--snapshot-every 10"
        self.assertEqual(self.level("mixer", "--output none"), "multiple")
        (self.folder / "run.toml").write_text('mpi_threads = "serialized"\n')
        for step, given, level in [
            (10, "--mpi-threads single --checkpoint-every 4", "single"),
            (20, "--config run.toml --restart out", "serialized"),
            (30, "--restart out", "multiple"),
            (40, "--config run.toml --mpi-threads funneled --restart out", "funneled"),
        ]:
            self.assertEqual(self.level("mixer", f"{flags} {given} --steps {step}", ranks=2), level)
        self.assert_as_undisturbed(flags, 40)
        self.refused("mixer", "--mpi-threads 2", "--mpi-threads: '2' is not one of single", ranks=2)

    def test_a_program_that_starts_mpi_chooses(self):
        self.host("starts_mpi")
        stderr = self.job("hosted", "--mpi-threads multiple --report report.json").stderr
        self.assertEqual(self.report()["mpi_threads"], "funneled")
        self.assert_one_message(stderr, "hosted", "started MPI itself.*funneled")

    def test_a_parameter_of_that_name_wins(self):
        self.assertRegex(
            self.job("faulty", "--help").stdout, r"(?s)--mpi-threads N .*--halogen-mpi"
        )
        (self.folder / "run.toml").write_text('mpi_threads = 8\nhalogen-mpi-threads = "single"\n')
        for step, flags, own, level in [
            (1, "--mpi-threads 7", 7, "multiple"),
            (2, "--halogen-mpi-threads funneled", 7, "funneled"),
            (3, "--config run.toml", 8, "single"),
            (4, "", 8, "multiple"),
        ]:
            self.assertEqual(self.level("faulty", f"{flags} --restart out --steps {step}"), level)
            self.assertEqual(self.report()["parameters"], {"mpi_threads": own})

    def test_a_flag_of_that_name_wins_and_its_saved_value_stays_its_own(self):
        for step, ways, flags, own, level in [
            (1, "", "--mpi-threads funneled", [], "funneled"),
            (2, "own_flag", "", ["none"], "multiple"),
            (3, "own_flag", "--mpi_threads many", ["many"], "multiple"),
            (4, "", "", [], "multiple"),
            (5, "own_flag", "", ["many"], "multiple"),
        ]:
            self.host(ways)
            result = self.job(
                "hosted", f"{flags} --restart out --steps {step} --report report.json"
            )
            self.assertEqual(re.findall("own: (.*)", result.stdout), own)
            self.assertEqual(self.report()["mpi_threads"], level)


class InnerSimulators(HostedTest):
    def test_they_take_the_jobs_threads_unless_they_have_their_own(self):
        self.host("nests", "starts_mpi")
        with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"):
            text = self.job("hosted", "--backend cpu --threads 3 --quiet").stdout
        self.assertEqual(text, "configure: 3\nevent: 3\nchosen: 2\nafter: 1\n")


class Overrides(HostedTest):
    def restart(self, flags, step, **how):
        return self.job("hosted", f"--restart out --steps {step} {flags}", **how).stderr

    def assert_dt_is_refused(self, flags, dt):
        saved = {path: path.read_bytes() for path in self.folder.glob("out/*.hdf")}
        message = f"dt cannot change from 0.5 to {dt} .* previous level of u"
        self.refused("hosted", f"--restart out --steps 20 {flags}", message, ranks=2)
        self.assertEqual({p: p.read_bytes() for p in self.folder.glob("out/*.hdf")}, saved)

    def test_another_dt_is_refused_once_there_is_a_previous_level(self):
        self.restart("--dt 0.1", 0)
        self.assertEqual(self.restart("--dt 0.5", 10), "")
        self.assert_dt_is_refused("--dt 0.25", 0.25)
        self.assertEqual(self.restart("--dt 5e-1", 20), "")
        self.job("hosted", "--steps 20 --output calm")
        self.assert_bits(datasets(self.path(20))["u"], datasets(self.path(20, "calm"))["u"])

    def test_so_is_one_that_configure_derives(self):
        self.host("derives_dt")
        self.restart("", 10)
        self.assert_dt_is_refused("--courant 0.25", 0.25)
        self.assert_dt_is_refused("--tension 4", 0.125)
        self.restart("--tension 2 --dt 0.5", 20)
        self.assertEqual(self.stiffness(20), 2)

    def stiffness(self, step):
        """That of the last cell, which the model makes from the tension."""
        return datasets(self.path(step, kind="checkpoint"))["stiffness"][-1]

    def test_a_restart_or_steering_makes_a_medium_anew(self):
        self.restart("", 1)
        self.assertEqual(self.restart("--tension 0.5", 3, ranks=2), "")
        self.assertEqual(self.stiffness(3), 0.5)

        job = self.start_job("hosted", "--restart out --steps 1e12 --damping 0.2", ranks=2)
        self.read_until("restarted with", job)
        for request in ["set tension=0.25", "stop"]:
            self.job("halogen", f"steer out {request}")
        self.ended(job, 3)
        self.assertEqual(self.stiffness(self.steps_of("checkpoint")[-1]), 0.25)

    def test_a_medium_from_a_file_refuses_a_change_that_would_replace_it(self):
        np.save(self.folder / "wire.npy", np.full(40, 0.75))
        self.restart("--init stiffness=wire.npy", 1)
        message = "medium stiffness anew"
        self.refused("hosted", "--restart out --steps 2 --tension 0.5", message, ranks=2)

        job = self.start_job("hosted", "--restart out --steps 1e12 --damping 0.2", ranks=2)
        self.read_until("restarted with", job)
        self.assertIn(message, self.job("halogen", "steer out set tension=0.5", status=2).stderr)
        self.job("halogen", "steer out stop")
        self.ended(job, 3)
        self.assertEqual(self.stiffness(self.steps_of("checkpoint")[-1]), 0.75)

    def test_a_restart_in_start_leaves_the_job_its_own_flags(self):
        self.job("hosted", "--output warm --checkpoint-every 10")
        self.host("warm_start")
        self.job("hosted", "--steps 30 --checkpoint-every 5 --max-time 1ms", ranks=2, status=3)
        self.job("hosted", "--restart out")
        self.assertEqual(self.steps_of("checkpoint"), [25, 30])
        self.host()
        self.job("hosted", "--steps 30 --output calm")
        self.assert_bits(datasets(self.path(30))["u"], datasets(self.path(30, "calm"))["u"])


class BlowUp(HostedTest):
    def test_a_dt_from_cells_that_overflowed_is_a_failure(self):
        self.host("limits_dt")
        message = r"u became NaN.*(step.*cell|cell.*step)"
        self.refused("hosted", "--courant 30 --dt 30 --steps 4000", message, ranks=2, status=1)


class Shutdown(HostedTest):
    ENDLESS = "--steps 1e12 --restart out"

    def begin(self, flags):
        return self.start_job("hosted", flags, stdin=subprocess.PIPE)

    def test_signals_until_the_process_is_gone_leave_status_3(self):
        for ways, sent in [("", signal.SIGTERM), ("starts_mpi", signal.SIGUSR1)]:
            self.host(ways)
            job = self.begin(self.ENDLESS)
            self.read_until("cells", job)
            while job.poll() is None:
                job.send_signal(sent)
                time.sleep(0.0001)
            self.ended(job, 3)

    def test_a_signal_during_exit_leaves_any_status(self):
        self.host("slow_exit")
        for flags, status, sent in [
            ("", 0, signal.SIGINT),
            ("--dt 1e200", 1, signal.SIGTERM),
            ("--steps many", 2, signal.SIGUSR1),
            (f"{self.ENDLESS} --max-time 1ms", 3, signal.SIGTERM),
        ]:
            with self.subTest(status):
                job = self.begin(flags)
                self.read_until("exiting", job)
                job.send_signal(sent)
                self.ended(job, status)

    def test_a_program_that_goes_on_can_be_ended(self):
        self.host("goes_on")
        job = self.begin("")
        self.read_until("going on", job)
        job.terminate()
        self.assertEqual(job.wait(timeout=30), -signal.SIGTERM)

    def test_the_next_job_gets_a_signal_from_between_two(self):
        self.host("starts_mpi", "runs_again")
        job = self.begin("--restart out")
        self.read_until("between", job)
        job.terminate()
        job.stdin.write("\n")
        self.assertIn("stopped by SIGTERM", self.ended(job, 3).stdout)


main()
