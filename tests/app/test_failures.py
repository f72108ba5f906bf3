"""Exceptions on some ranks, and jobs that are killed."""

import contextlib
import os
import random
import signal
import socket
import time
from unittest import mock

from jobs import NO_LINGERING, JobTest
from programs import main


class Exceptions(JobTest):
    def assert_fails(self, fault, mask, blamed, status=1):
        where = f"rank {blamed} on {socket.gethostname()}: " if blamed is not None else ""
        flags = f"--fault {fault} --on {mask} --checkpoint-every 10 --snapshot-every 20"
        message = f"^faulty: {where}broken in {fault}$"
        self.refused("faulty", f"{flags} --output {fault}", message, ranks=3, status=status)

    def test_on_one_rank(self):
        for fault in ["configure", "start", "step", "output"]:
            with self.subTest(fault):
                self.assert_fails(fault, 0b010, blamed=1)

    def test_on_two_ranks_with_a_launcher_that_is_slow_to_kill(self):
        with mock.patch.dict(os.environ):
            del os.environ[NO_LINGERING]
            self.assert_fails("input", 0b110, blamed=1, status=2)

    def test_on_all_ranks_and_the_checkpoint_before_it_restarts(self):
        self.assert_fails("event", 0b111, blamed=None)
        text = self.job("faulty", "--restart event --output event --fault none").stdout
        self.assertIn("from step 10", text)


class Soak(JobTest):
    KILLS = 8

    def test_killed_at_random_moments(self):
        dice = random.Random(self.KILLS)
        flags = "--seed 3 --snapshot-every 50 --probe-every 2"
        ranks = 0
        for _ in range(self.KILLS):
            ranks = dice.choice([count for count in (2, 3, 4) if count != ranks])
            endless = f"{flags} --restart out --checkpoint-every 7 --steps 1e12"
            job = self.start_job("mixer", endless, ranks=ranks)
            # Its first line comes just before it restores the checkpoint.
            self.read_until("cells", job)
            time.sleep(dice.uniform(0, 0.3))
            victims = list(self.ranks_of("mixer").values())
            self.assertEqual(len(victims), ranks)
            for victim in dice.sample(victims, dice.choice([1, ranks])):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
            self.assertNotIn("skipped", job.communicate(timeout=60)[1])
            self.assertNotEqual(job.returncode, 0)
            while self.ranks_of("mixer"):
                time.sleep(0.01)

        self.assertTrue(self.steps_of("checkpoint"))
        last = max(self.steps_of("checkpoint") + self.steps_of("snapshot")) + 61
        self.job("mixer", f"{flags} --restart out --steps {last}", ranks=2)
        self.assert_as_undisturbed(flags, last)
        self.job("halogen", "check out")
        self.assertEqual(list(self.folder.glob("out/*.part")), [])


class LongSoak(Soak):
    KILLS = 200


main()
