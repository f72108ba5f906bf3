"""Transports and devices as a user meets them, on a GPU, also when they fail."""

import ctypes
import os
import signal

import numpy as np
from jobs import JobTest, heat
from programs import command, main


class Transports(JobTest):
    FLAGS = "--backend cuda --init temperature=start.npy --boundary periodic --report report.json"

    def setUp(self):
        super().setUp()
        trial = self.start(command("heat2d", "--backend=cuda", "--steps=0", "--output=none"))
        complaint = trial.communicate()[1]
        if "needs a GPU" in complaint:
            self.skipTest(complaint)
        self.begin = np.random.default_rng(1).uniform(-50, 50, (141, 481))
        np.save(self.folder / "start.npy", self.begin)

    def assert_right(self, step):
        self.assert_bits(self.temperature(step), heat(self.begin, step, 0.2, "periodic"))

    def start_as_hosts(self, flags, **variables):
        """Two ranks, which NCCL takes for two hosts."""
        line = command("heat2d", *f"{self.FLAGS} {flags}".split(), ranks=2)
        line[3:3] = ["sh", "-c", 'NCCL_HOSTID=$$ exec "$0" "$@"']
        return self.start(line, env=os.environ | variables)

    def need_nccl(self):
        try:
            ctypes.CDLL("libnccl.so.2")
        except OSError as error:
            self.skipTest(str(error))

    def test_peer(self):
        result = self.job("heat2d", f"{self.FLAGS} --transport peer --steps 500", ranks=3)
        self.assertIn("peer transport", result.stdout)
        self.assertEqual(self.report()["transport"], "peer")
        self.assert_right(500)

    def test_nccl(self):
        self.need_nccl()
        self.ended(self.start_as_hosts("--transport nccl --steps 500"), 0)
        self.assertEqual(self.report()["transport"], "nccl")
        self.assert_right(500)

    def test_ranks_on_one_gpu_are_refused_nccl(self):
        flags = f"{self.FLAGS} --device 0 --transport nccl"
        self.refused("heat2d", flags, "a GPU for each rank", ranks=2)

    def test_a_device_that_is_not_there(self):
        self.refused("heat2d", "--device 99", "there is no GPU 99", ranks=2)

    def test_without_a_working_nccl_only_auto_goes_on(self):
        (self.folder / "libnccl.so.2").touch()
        unloadable = {"LD_LIBRARY_PATH": self.searching(self.folder)}
        failing = self.faulty_nccl("join")
        for variables, status, cause in [
            (unloadable, 2, "needs NCCL"),
            (failing, 1, "link broke"),
            (self.faulty_nccl("garble"), 2, "test pattern did not get through the nccl"),
        ]:
            result = self.ended(self.start_as_hosts("--transport nccl", **variables), status)
            self.assert_one_message(result.stderr, "heat2d", cause)
            self.ended(self.start_as_hosts("--steps 50", **variables), 0)
            self.assert_right(50)

    def test_an_error_on_the_way_ends_the_job(self):
        job = self.start_as_hosts("--transport nccl --steps 1e9", **self.faulty_nccl("later"))
        result = self.ended(job, 1)
        self.assert_one_message(result.stderr, "heat2d", "rank 1 on .*NCCL failed: the link broke")

    def test_a_dead_rank_ends_the_job(self):
        self.need_nccl()
        for transport in ["peer", "nccl"]:
            flags = f"--transport {transport} --steps 1e9 --snapshot-every 500 --output {transport}"
            job = self.start_as_hosts(flags)
            self.wait_until(self.path(500, transport).exists, job)
            os.kill(self.ranks_of("heat2d")[1], signal.SIGKILL)
            job.communicate(timeout=30)
            self.assertNotEqual(job.returncode, 0)

    def searching(self, folder):
        return f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"

    def faulty_nccl(self, fault):
        return {
            "LD_LIBRARY_PATH": self.searching(os.environ["HALOGEN_FAKE_NCCL"]),
            "NCCL_FAULT": fault,
        }


main()
