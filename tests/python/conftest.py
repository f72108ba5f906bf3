"""What the package's tests share."""

import os
import subprocess
import sys
import textwrap

import pytest
from programs import SKIPPED

from halogen._process import engine


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not engine().gpu_architectures():
        pytest.skip("there is no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Scripts:
    """Runs Python in another process, which has `Heat`, `hg` and `np`."""

    def line(self, code, *arguments, ranks=None):
        head = "import sys\nimport numpy as np\nimport halogen as hg\nfrom heat import Heat\n"
        with open("script.py", "w") as file:
            file.write(head + textwrap.dedent(code))
        launcher = [os.environ["HALOGEN_MPIEXEC"], "-n", str(ranks)] if ranks else []
        return [*launcher, sys.executable, "script.py", *map(str, arguments)]

    def start(self, line, **variables):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # This process may have started MPI, and the variables of that are not in os.environ.
        return subprocess.Popen(
            line, text=True, env=os.environ | variables, start_new_session=True, **pipes
        )

    def end(self, process, status=0, timeout=300):
        out, err = process.communicate(timeout=timeout)
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(process.args, status, out, err)

    def __call__(self, code, *arguments, ranks=None, status=0, **variables):
        return self.end(self.start(self.line(code, *arguments, ranks=ranks), **variables), status)


@pytest.fixture
def python():
    return Scripts()


def pytest_sessionfinish(session, exitstatus):
    """A run with a skipped test counts as skipped."""
    if exitstatus == 0 and session.config.pluginmanager.get_plugin("terminalreporter").stats.get(
        "skipped"
    ):
        session.exitstatus = SKIPPED
