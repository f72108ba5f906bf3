"""The package in a real Jupyter kernel, and the notebooks in examples/notebooks."""

import json
import re
import sys
from pathlib import Path

import pytest

jupyter = pytest.importorskip("jupyter_client")
pytest.importorskip("ipykernel")
pytest.importorskip("matplotlib")

NOTEBOOKS = Path(__file__).parents[2] / "examples/notebooks"


class Kernel:
    def __init__(self, client):
        self.client = client

    def __call__(self, code, cell=None, fails=False):
        """Runs a cell as JupyterLab does. Returns its outputs and their updates, or its error."""
        content = {"code": code, "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell})
        self.client.shell_channel.send(request)
        shown, error = [], ""
        while (message := self.client.get_iopub_msg(timeout=300))["content"].get(
            "execution_state"
        ) != "idle" or message["parent_header"].get("msg_id") != request["msg_id"]:
            shown += [message["content"]["data"]] if "data" in message["content"] else []
            if message["msg_type"] == "error":
                error = "\n".join(message["content"]["traceback"])
        assert bool(error) == fails, error
        return error if fails else shown


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    manager = jupyter.KernelManager(transport="ipc", ip=str(folder / "socket"))
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=folder, extra_arguments=[f"--ipython-dir={folder}"])
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def kernel(client, tmp_path):
    run = Kernel(client)
    run(f"%reset -f\nimport os\nos.chdir({str(tmp_path)!r})")
    return run


@pytest.fixture
def heat(kernel):
    kernel("import numpy as np\nimport halogen as hg\nfrom heat import Heat")
    return kernel


@pytest.mark.parametrize("name", sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb")))
def test_an_example_runs_twice(kernel, name):
    cells = json.loads((NOTEBOOKS / f"{name}.ipynb").read_text())["cells"]
    code = {cell["id"]: "".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"}
    for _ in range(2):
        shown = [output for cell, source in code.items() for output in kernel(source, cell)]
        assert any("image/png" in output for output in shown)


def test_a_simulator_shows_itself(heat):
    (shown,) = heat(
        "sim = hg.Simulator(Heat(alpha=0.125), (12, 6))\nsim.every(5, lambda s: 0)\nsim"
    )
    for words in ("Heat", "12 x 6", "step 0", "temperature: float64", "alpha = 0.125"):
        assert words in shown["text/plain"] and words in shown["text/html"]
    assert "every(5, &lt;lambda&gt;)" in shown["text/html"]
    assert "closed" in heat("sim.close()\nsim")[0]["text/plain"]


@pytest.mark.parametrize(
    "call",
    [
        "sim = hg.Simulator(Heat, (12, 6))\nslow(sim)\nsim.run_to(30, progress=True);",
        "hg.run(Heat, size=(12, 6), steps=30, events=slow, output=None)",
    ],
)
def test_progress_is_a_bar(heat, call):
    heat("import time\ndef slow(sim): sim.every(1, lambda sim: time.sleep(0.04))")
    *bars, last = [output["text/html"] for output in heat(call)]
    for bar in bars:
        share, step = re.search(r'<progress value="(.*?)".* step (\d+) of 30', bar).groups()
        assert float(share) == pytest.approx(int(step) / 30, abs=1e-3)
    assert bars and last == ""


RECORDED = """
sim = hg.Simulator(Heat(alpha={}), (12, 6))
sim.every(2, hg.Snapshots("out"))
sim.every(2, hg.Checkpoints("out"))
sim.every(1, hg.Probes("out", [(5, 3)]))
sim.every(1, hg.Averages("out/means.hdf"))
sim.run_to({})
sim
"""


@pytest.mark.parametrize("cell", [None, "known"])
def test_a_new_simulator_takes_over_the_folder(heat, cell):
    heat(RECORDED.format(0.1, 8), cell)
    heat("old = sim")
    heat(RECORDED.format(0.2, 4), cell)
    heat(
        """
new, earlier = hg.open("out"), hg.open("out/earlier_1")
assert (new.alpha, list(new.step), earlier.alpha, len(earlier.step)) == (0.2, [0, 2, 4], 0.1, 5)
assert len(hg.open("out", "probes").step) == 5 and hg.open("out/means.hdf").time == 4
assert hg.Simulator(Heat(alpha=0.1), (12, 6)).restart("out/earlier_1")
"""
    )
    assert "a later simulator has taken over" in heat("old.run_to(9)", fails=True)


def test_other_kinds_of_file_and_other_folders(heat):
    heat("a = hg.Simulator(Heat, (12, 6))\na.every(2, hg.Snapshots('out'))\na.run_to(2)")
    code = "b = hg.Simulator(Heat, (12, 6))\nb.every(2, hg.Checkpoints('out'))\nb.run_to(2)"
    heat(f"os.mkdir('other')\nos.chdir('other')\n{code}\nos.chdir('..')\nassert a.events()")
    heat(code)
    assert [path.name for path in Path("out").glob("*.hdf")] == ["checkpoint_00000002.hdf"]
    assert len(list(Path("out/earlier_1").glob("snapshot_*.hdf"))) == 2


def test_a_program_starts_afresh(heat):
    heat(RECORDED.format(0.1, 8))
    for steps in (4, 2):
        heat(f"hg.run(Heat, size=(12, 6), steps={steps}, checkpoint_every=2)", "program")
    assert [path.name for path in Path("out").glob("check*")] == ["checkpoint_00000002.hdf"]
    assert Path("out/earlier_2/checkpoint_00000004.hdf").exists()
    assert "a later simulator has taken over" in heat("sim.run_to(9)", fails=True)
    heat(RECORDED.format(0.1, 2))


def test_an_edited_cell_replaces_its_source_its_lambda_and_its_tape(heat):
    heat(
        "sim, calls = hg.Simulator(Heat, (12, 6), boundary='mirror'), []\nsim.write('temperature', 0)"
    )
    code = "sim.inject('temperature', [(5, 3)], [{0}], name='n{0}', interpolation='nearest')\nsim.every({0}, lambda s: calls.append({0}))"
    for number in (1, 2):
        heat(code.format(number), "edited")
    assert "its own name" in heat(code.format(2).replace("[2]", "[3]"), "another", fails=True)
    for _ in range(2):
        heat("tape = sim.tape()", "tape")
    heat("sim.run_to(2)\nassert set(calls) == {2} and np.isclose(sim.sum('temperature'), 2)")
