"""The heat examples against NumPy, on CPUs and GPUs."""

import numpy as np
from jobs import JobTest, heat, hot_half
from programs import command, main


class HeatTest(JobTest):
    def random_start(self, *shape):
        start = np.random.default_rng(1).uniform(-50, 50, shape)
        np.save(self.folder / "start.npy", start)
        return start


class Cpu(HeatTest):
    def test_equals_numpy_on_any_ranks(self):
        for program, shape in [("heat2d", (41, 67)), ("heat3d", (13, 17, 22))]:
            start = self.random_start(*shape)
            for ranks, boundary in [(None, "fixed"), (2, "mirror"), (3, "periodic")]:
                with self.subTest(program=program, ranks=ranks):
                    flags = f"--init temperature=start.npy --boundary {boundary} --alpha 0.15"
                    self.job(program, f"{flags} --backend cpu --steps 37", ranks=ranks)
                    self.assert_bits(self.temperature(37), heat(start, 37, 0.15, boundary))

    def test_defaults_and_where_the_result_is(self):
        result = self.job("heat2d", "--size 30x20")
        self.assertRegex(result.stdout, r"^Heat, 30x20 cells, on (cpu|cuda)")
        self.assertIn("result: out/snapshot_00001000.hdf", result.stdout)
        self.assertEqual(self.steps_of("snapshot") + self.steps_of("checkpoint"), [1000])
        self.assert_bits(self.temperature(1000), heat(hot_half(20, 30), 1000, 0.2))

    def test_simulator_used_directly_stops_when_cool(self):
        t, step = hot_half(24, 24), 0
        while t.max() >= 60:
            t, step = heat(t, 10, 0.1), step + 10
        self.assertEqual(int(self.job("direct_use", ranks=2).stdout), step)
        self.assertEqual(self.steps_of("snapshot"), list(range(0, step + 1, 100)))
        self.assert_bits(self.temperature(100), heat(hot_half(24, 24), 100, 0.1))


class Gpu(HeatTest):
    FLAGS = "--init temperature=start.npy --boundary mirror --report report.json"

    def setUp(self):
        super().setUp()
        trial = self.start(command("heat2d", "--backend=cuda", "--steps=0", "--output=none"))
        complaint = trial.communicate()[1]
        if "needs a GPU" in complaint:
            self.skipTest(complaint)
        self.begin = self.random_start(141, 481)

    def assert_right(self, step, backend):
        self.assert_bits(self.temperature(step), heat(self.begin, step, 0.2, "mirror"))
        self.assertEqual(self.report()["backend"], backend)

    def test_auto_takes_the_gpu(self):
        self.assertIn("on cuda (", self.job("heat2d", f"{self.FLAGS} --steps 500").stdout)
        self.assert_right(500, "cuda")

    def test_staged_transport(self):
        self.job("heat2d", f"{self.FLAGS} --backend cuda --transport staged --steps 500", ranks=2)
        self.assert_right(500, "cuda")
        self.assertEqual(self.report()["transport"], "staged")

    def test_mixed_ranks_with_balancing(self):
        flags = f"{self.FLAGS} --steps 500 --balance-every 50"
        self.mixed("heat2d", flags, "--backend cuda", "--backend cpu --threads 2", "")
        self.assert_right(500, "mixed")

    def test_restart_across_back_ends(self):
        for step, backend, ranks in [(33, "cuda", 2), (70, "cpu", 3), (121, "cuda", None)]:
            flags = f"{self.FLAGS} --restart out --backend {backend} --steps {step}"
            self.job("heat2d", flags, ranks=ranks)
            self.assert_right(step, backend)

    def test_verify_covers_both_back_ends(self):
        for program in ["heat2d", "heat3d"]:
            self.assertRegex(self.job(program, "--verify", ranks=2).stdout, r"(?s)cpu, .*cuda \(")

    def test_a_grid_too_large_for_the_card(self):
        self.refused("heat2d", "--backend cuda --size 4e5x4e5", "does not fit", ranks=2)


class GpuDirect(HeatTest):
    FLAGS = "--backend cuda --transport direct --init temperature=start.npy --report report.json"

    def test_direct_transport(self):
        start = self.random_start(141, 481)
        job = self.start_job("heat2d", f"{self.FLAGS} --boundary periodic --steps 500", ranks=2)
        complaint = job.communicate(timeout=120)[1]
        if "needs a GPU" in complaint or "CUDA-aware" in complaint:
            self.skipTest(complaint.splitlines()[0])
        self.assertEqual(job.returncode, 0, complaint)
        self.assertEqual(self.report()["transport"], "direct")
        self.assert_bits(self.temperature(500), heat(start, 500, 0.2, "periodic"))


main()
