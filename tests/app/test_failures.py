"""Exceptions on some ranks."""

import os
import socket
from unittest import mock

from jobs import JobTest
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
            del os.environ["OMPI_MCA_odls_base_sigkill_timeout"]
            self.assert_fails("input", 0b110, blamed=1, status=2)

    def test_on_all_ranks_and_the_checkpoint_before_it_restarts(self):
        self.assert_fails("event", 0b111, blamed=None)
        text = self.job("faulty", "--restart event --output event --fault none").stdout
        self.assertIn("from step 10", text)


main()
