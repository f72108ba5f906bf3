"""Whole scripts: ranks, failures, signals and hg.run."""

import glob
import importlib.util
import signal

import h5py
import numpy as np
import pytest

from halogen._process import engine

PLATE = "sim = hg.Simulator(Heat, (33, 21), backend='cpu')\n"


def temperature(path):
    with h5py.File(path) as file:
        return file["temperature"][()]


def require_module(python, name):
    if not importlib.util.find_spec(name):
        pytest.skip(f"needs {name}")
    if name == "mpi4py":
        vendor = python("from mpi4py import MPI\nprint(MPI.get_vendor()[0])").stdout
        if ("Open MPI" in vendor) != engine().has_open_mpi:
            refusal = python(f"from mpi4py import MPI\n{PLATE}", status=1).stderr
            assert "build both with the same MPI" in refusal
            pytest.skip("needs an mpi4py with this build's MPI")


@pytest.mark.parametrize("first", ["h5py", "netCDF4", "mpi4py.MPI"])
def test_the_same_bits_on_three_ranks_beside_other_libraries(python, first):
    require_module(python, first.split(".")[0])
    code = f"import {first}\n{PLATE}sim.every(20, hg.Snapshots(sys.argv[1]))\nsim.run_to(20)\n"
    code += "hg.Poisson().solve(sim, 'temperature', 1, 2)\nprint(sim.sum('temperature'))"
    alone, shared = python(code, "alone").stdout, python(code, "shared", ranks=3).stdout
    assert shared.replace("\n", "") == 3 * alone.strip()
    np.testing.assert_array_equal(
        *(temperature(f"{f}/snapshot_00000020.hdf") for f in ("alone", "shared"))
    )


def test_a_communicator_of_mpi4py(python):
    require_module(python, "mpi4py")
    code = """
        from mpi4py import MPI
        half = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank % 2)
        sim = hg.Simulator(Heat, (8, 4 + MPI.COMM_WORLD.rank % 2), backend="cpu", communicator=half)
        assert (sim.rank(), sim.sum("temperature")) == (half.rank, 400 * sim.grid().size.y)
    """
    python(code, ranks=4)


def test_one_rank_simulates_while_the_others_do_not(python):
    require_module(python, "mpi4py")
    code = """
        from mpi4py import MPI
        if MPI.COMM_WORLD.rank == 1:
            sim = hg.Simulator(Heat, (8, 4), backend="cpu", communicator=MPI.COMM_SELF)
            sim.run_to(2)
            assert sim.step() == 2
            if sys.argv[1:]:
                raise ValueError("alone")
        MPI.COMM_WORLD.Barrier()
    """
    python(code, ranks=2)
    assert "ValueError: alone" in python(code, "fail", ranks=2, status=1).stderr


def test_an_mpi4py_of_another_mpi_is_refused(python):
    other = "MPICH" if engine().has_open_mpi else "Open MPI"
    code = f"""
        from types import SimpleNamespace
        sys.modules["mpi4py.MPI"] = SimpleNamespace(get_vendor=lambda: ("{other}", (4, 1, 0)))
        {PLATE}
    """
    assert f"mpi4py uses {other}, but Halogen was" in python(code, status=1).stderr


@pytest.mark.parametrize(
    "code, status, words",
    [
        ("sim.every(5, lambda s: 1 / (s.rank() - 1))\nsim.run_to(1e9)", 1, "ZeroDivisionError"),
        ("assert sim.rank() != 2, 'only here'\nsim.run_to(1e9)", 1, "AssertionError: only here"),
        (
            "hg.Simulator(type('Odd', (Heat,), {'name': sim.rank()}), (9, 9))",
            2,
            "same on all ranks",
        ),
        ("sim.sum(lambda n: n(0, 0).temperature * sim.rank())", 2, "same on all ranks"),
        ("sim.load('temperature', 'none.npy')", 2, "cannot read none.npy"),
        ("sys.exit('gave up') if sim.rank() == 1 else sim.run_to(1e9)", 1, "gave up"),
    ],
)
def test_a_failure_ends_the_job_with_one_message(python, code, status, words):
    assert python(PLATE + code, ranks=3, status=status).stderr.count(words) == 1


def test_ctrl_c_stops_at_a_whole_step_with_the_files_complete(python):
    code = f"""
        {PLATE}
        sim.every(1000, hg.Probes("out", [(1, 1)]))
        sim.every(1, lambda s: s.step() == 1 and print("running", flush=True))
        try:
            sim.run_to(1e12, progress=True)
        except KeyboardInterrupt:
            print(sim.step())
    """
    process = python.start(python.line(code))
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    step = int(python.end(process).stdout.split()[-1])
    assert len(temperature("out/probes.hdf")) == step // 1000 + 1


PROGRAM = """
    class Watched(Heat):
        class Monitors:
            total: float
            hot: np.int32
            ends: hg.Array[np.float32, 3]

        def monitors(self, sim):
            return self.Monitors(sim.sum("temperature"), sim.count("temperature"), [1, 2, sim.step()])

    share = hg.Flag("share", "Of the usual alpha", 1.0)

    def configure(model, options):
        if share.value > 1:
            raise hg.InputError("the share is too large")
        model.alpha, options.spacing = 0.2 * share.value, 1 / options.size.x

    def events(sim):
        sim.every(7, lambda s: s.write("temperature", s.step() / (s.step() - 700), ((0, 0), (1, 1))))

    hg.run(Watched, size=(16, 8), steps=30, monitor_every=10, checkpoint_every=10, backend="cpu",
           flags=[share], configure=configure, events=events,
           start=lambda sim: sim.write("temperature", 3, ((15, 7), (16, 8))))
    print("returned")
"""


def test_a_program_has_the_flags_and_restarts(python):
    assert "returned" in python(PROGRAM, "--share", 0.5, "--output", "calm").stdout
    python(PROGRAM, "--share", 0.5, "--steps", 13, ranks=2)
    python(PROGRAM, "--restart", "out", "--steps", 30, "--mpi-threads", "funneled", ranks=3)
    np.testing.assert_array_equal(
        *(temperature(f"{f}/snapshot_00000030.hdf") for f in ("out", "calm"))
    )
    with open("out/monitors.csv") as found, open("calm/monitors.csv") as expected:
        rows = found.read().splitlines()
        assert rows == expected.read().splitlines()
    assert rows[:2] == ["step,time,total,hot,ends[0],ends[1],ends[2]", "0,0,6403,65,1,2,0"]
    with h5py.File("out/snapshot_00000030.hdf") as file:
        assert (file["parameters"].attrs["alpha"], file["x"][0]) == (0.1, 1 / 32)


def test_keywords_yield_to_a_config_file_and_a_checkpoint(python):
    code = (
        "hg.run(Heat, size=(8, 6), steps=1, alpha=0.1, checkpoint_every=1, keep=5, backend='cpu', "
    )
    code += "seed=3, snapshot_box=((1, 2), (4, 6)), probe=[(1, 1), (2, 2)])"
    with open("run.toml", "w") as file:
        file.write("alpha = 0.05\nkeep = 1")
    assert "[5]" in python(code, "--help").stdout
    python(code, "--config", "run.toml")
    assert "restarted with" not in python(code, "--restart", "out", "--steps", 3).stdout
    with h5py.File("out/snapshot_00000003.hdf") as file:
        assert (file["parameters"].attrs["alpha"], file["temperature"].shape) == (0.05, (4, 3))
    assert (len(glob.glob("out/check*")), temperature("out/probes.hdf").shape) == (1, (4, 2))


def test_a_forked_worker_is_refused(python):
    code = f"import multiprocessing\n{PLATE}def work(step):\n    sim.run_to(step)\n"
    code += "with multiprocessing.get_context('fork').Pool(1) as pool:\n    pool.map(work, [5])"
    assert "get_context('spawn')" in python(code, status=1).stderr


def test_a_program_that_does_not_run_does_not_go_on(python):
    for flags, status, words in [
        ("--help", 0, "Of the usual alpha"),
        ("--verify", 0, "verified"),
        ("--share 2", 2, "script.py: the share is too large"),
        ("--steps 800 --output none --checkpoint-every 0", 1, "script.py: ZeroDivisionError"),
    ]:
        done = python(PROGRAM, *flags.split(), ranks=2, status=status)
        assert (done.stdout + done.stderr).count(words) == 1
        assert "returned" not in done.stdout
