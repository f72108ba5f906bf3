"""The Python examples against their C++ twins, the inversion, and the code of the docs."""

import os
import re
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import command

ROOT = Path(__file__).parents[2]
TWINS = [
    ("heat", "heat2d", "--size 67x45 --steps 50"),
    ("gray_scott", "gray_scott", "--size 67x45 --steps 50 --feed 0.03"),
    ("channel3d", "channel3d", "--size 21x14x12 --steps 30 --radius 3 --boundary periodic"),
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


def test_the_inversion_has_the_right_gradient_and_finds_the_disc(backend):
    import inversion

    disc = inversion.hidden_disc()
    survey = inversion.Survey(inversion.medium_of(disc), backend)
    start, way = 0.02 * np.random.default_rng(0).normal(size=(2, len(disc)))
    ahead, behind = (survey.misfit(start + step * way)[0] for step in (1e-3, -1e-3))
    assert survey.misfit(start)[1] @ way == pytest.approx((ahead - behind) / 2e-3, rel=1e-6)
    found = inversion.invert(survey)
    assert np.linalg.norm(found - disc) < 0.35 * np.linalg.norm(disc)
    assert found[disc > 0].mean() == pytest.approx(0.2, rel=0.12)


@pytest.mark.gpu
def test_the_gradient_has_the_same_bits_on_a_gpu():
    import inversion

    disc = inversion.hidden_disc()
    surveys = [inversion.Survey(inversion.medium_of(disc), each) for each in ("cpu", "cuda")]
    expected, found = (np.append(*survey.misfit(0.5 * disc)) for survey in surveys)
    assert expected.any() and found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_docs(python, page):
    code = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert "result: out/snapshot" in python("\n".join(code)).stdout
