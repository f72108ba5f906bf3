"""The cache of compiled models."""

import os
import signal
import time
from pathlib import Path

import pytest

PARTS = 2  # The model, and its kernels for the CPU.
CODE = """
    import halogen._compiler as compiler
    build = compiler.build

    def counted(*arguments):
        with open("builds", "a") as file:
            file.write("+")
        build(*arguments)

    compiler.build = counted
    sim = hg.Simulator(Heat(alpha=float(sys.argv[1])), (8, 8), backend="cpu", boundary="mirror")
    sim.run_to(1)
    assert sim.read("temperature")[0, 4] == 100 * float(sys.argv[1])
"""


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "a cache, with 'marks'"


def test_one_of_many_ranks_and_jobs_compiles_even_after_a_kill(python, cache):
    killed = python.start(python.line(CODE, 0.1), HALOGEN_CACHE=str(cache))
    while len(list(cache.glob("*/model.cpp"))) < PARTS:
        assert killed.poll() is None
        time.sleep(0.01)
    os.killpg(killed.pid, signal.SIGKILL)
    killed.communicate()
    lines = [python.line(CODE, alpha, ranks=3) for alpha in (0.125, 0.25)]
    for job in [python.start(line, HALOGEN_CACHE=str(cache)) for line in lines]:
        python.end(job)
    assert Path("builds").read_text() == "++" * PARTS
    assert sorted(path.suffix for path in cache.iterdir()) == sorted(
        [".cpp", ".lock", ".so"] * PARTS
    )


def test_a_long_wait_is_explained_once(python, cache):
    impatient = CODE.replace("compiler.build = counted", "compiler.SILENT_SECONDS = 0")
    done = python(impatient, 0.25, HALOGEN_CACHE=str(cache))
    assert done.stderr == "halogen: compiling Heat for the CPU, which is done only once\n"


@pytest.mark.parametrize("ranks", [0, 1])
def test_only_a_launchers_binding_is_lifted_for_the_compilers(python, cache, ranks):
    cores = os.sched_getaffinity(0)
    if len(cores) == 1:
        pytest.skip("there is only one core")
    bound = CODE.replace('"+"', 'f"{len(os.sched_getaffinity(0))} "').replace(
        "compiler.build = counted",
        f"compiler.build = counted; import os; os.sched_setaffinity(0, [{min(cores)}])",
    )
    bound += "    assert len(os.sched_getaffinity(0)) == 1"
    python(bound, 0.25, ranks=ranks, HALOGEN_CACHE=str(cache))
    assert Path("builds").read_text().split() == [str(len(cores) if ranks else 1)] * PARTS


def test_a_home_that_cannot_be_written(python, tmp_path):
    Path("home").touch()  # No folder can be made in it, even by root.
    for _ in range(2):
        python(
            CODE,
            0.25,
            HALOGEN_CACHE="",
            XDG_CACHE_HOME="",
            HOME=str(tmp_path / "home"),
            TMPDIR=str(tmp_path),
        )
    assert Path("builds").read_text() == "+" * PARTS


def test_the_key_covers_the_version_and_the_command(monkeypatch):
    from halogen import _compiler

    def key():
        return _compiler.fingerprint.__wrapped__(0)

    keys, line = {key(), key()}, _compiler.command(0)
    monkeypatch.setattr(_compiler.engine(), "version", "9.9.9")
    keys.add(key())
    monkeypatch.setattr(_compiler, "command", lambda gpu: (*line, "-march=x86-64"))
    assert len(keys | {key()}) == 3


def test_the_flag_for_a_gpu_that_nvcc_may_not_know(tmp_path):
    from halogen import InputError
    from halogen._compiler import code_for

    nvcc = tmp_path / "nvcc"
    nvcc.write_text("#!/bin/sh\necho compute_75 compute_80 compute_90\n")
    nvcc.chmod(0o755)
    assert code_for(80, str(nvcc)) == "-gencode=arch=compute_80,code=sm_80"
    assert code_for(120, str(nvcc)) == "-gencode=arch=compute_90,code=compute_90"
    with pytest.raises(InputError, match="sm_61, and this nvcc supports only sm_75"):
        code_for(61, str(nvcc))
