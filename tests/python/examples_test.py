"""The Python examples against their C++ twins, the inversion, and the code of the docs."""

import os
import re
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import command

import halogen as hg

ROOT = Path(__file__).parents[2]
TWINS = [
    ("heat", "heat2d", "--size 67x45 --steps 50"),
    ("gray_scott", "gray_scott", "--size 67x45 --steps 50 --feed 0.03"),
    ("channel3d", "channel3d", "--size 21x14x12 --steps 30 --radius 3 --boundary periodic"),
    ("tti", "tti", "--size 23x21x19 --steps 50 --sponge 4 --frequency 0.05"),
]


@pytest.mark.parametrize("script, program, flags", TWINS)
def test_the_bits_of_cpp(python, script, program, flags, backend):
    """The script also continues the program's checkpoint."""
    flags += f" --backend {backend}"
    line = [sys.executable, ROOT / f"examples/python/{script}.py", *flags.split()]
    python.end(
        python.start(command(program, *flags.split(), "--output=c", "--checkpoint-every=20"))
    )
    python.end(python.start([os.environ["HALOGEN_MPIEXEC"], "-n", "2", *line]))
    python.end(
        python.start(
            [
                *line,
                "--restart=c/checkpoint_00000020.hdf"
                if script == "channel3d"
                else "--restart=c/checkpoint_00000040.hdf",
                "--output=more",
            ]
        )
    )
    for folder in ("out", "more"):
        with (
            h5py.File(max(Path(folder).glob("snap*.hdf"))) as found,
            h5py.File(max(Path("c").glob("snap*.hdf"))) as expected,
        ):
            for name in np.bytes_(expected["halogen"].attrs["fields"]).decode().split():
                assert found[name][()].tobytes() == expected[name][()].tobytes(), name


def test_the_inversion_has_the_right_gradient_and_sharpens_the_section(backend):
    import inversion

    truth = inversion.made_up_section()
    survey, start = inversion.Survey(truth, 25, 7, 3, backend), inversion.smoothed(truth, 5)
    assert hg.check_gradient(survey.misfit, start, 1e-2) < 1e-2
    found = inversion.invert(survey, start, 12)
    assert survey.misfit(found)[0] < 0.1 * survey.misfit(start)[0]
    assert np.linalg.norm(found - truth) < 0.8 * np.linalg.norm(start - truth)


def test_the_aquifer_is_found_from_its_heads(backend):
    import aquifer

    truth = aquifer.hidden_ground()
    tomography = aquifer.Tomography(truth, backend)
    assert hg.check_gradient(tomography.misfit, truth / 2 + 0.1, 1e-5) < 1e-5
    found = aquifer.invert(tomography, 12)
    assert np.linalg.norm(found - truth) < 0.5 * np.linalg.norm(truth)


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_docs(python, page):
    code = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert "result: out/snapshot" in python("\n".join(code)).stdout


def test_the_page_on_members(python):
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/members.md").read_text(), re.S)
    printed = python("\n".join(code)).stdout
    assert "(5, 24, 32)" in printed and "\n4 0.25 " in printed


@pytest.mark.parametrize("page, printed", [("geometry", "[0.75]"), ("tracers", "-1.5")])
def test_the_pages_on_geometry(python, page, printed):
    code = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
    assert printed in python("\n".join(code)).stdout


def test_the_page_on_gradients(python):
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gradients.md").read_text(), re.S)
    assert "found the disc" in python("\n".join(code)).stdout
