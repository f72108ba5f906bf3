"""pip installs the committed tree from a git URL, as a wheel that runs a model outside the checkout."""

import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_a_wheel_from_a_git_url(python):
    pytest.importorskip("scikit_build_core")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    python.end(python.start([*pip, "wheel", *offline, f"git+file://{ROOT}"]), timeout=800)
    (wheel,) = Path().glob("halogen-*.whl")
    assert "halogen/py.typed" in zipfile.ZipFile(wheel).namelist()
    python.end(python.start([*pip, "install", *offline, "--target", "site", wheel]))
    code = "assert '/site/' in hg.__file__\nhg.run(Heat, size=(9, 9), steps=3)"
    places = {
        "PYTHONPATH": f"{Path('site').resolve()}:{ROOT}/examples/python",
        "HALOGEN_CACHE": "cache",
    }
    assert "result: out/snapshot_00000003.hdf" in python(code, **places).stdout
    command = ["site/bin/halogen", "view", "out", "-o", "run.html"]
    assert "run.html" in python.end(python.start(command, **places)).stdout
    refusal = python.end(python.start(["site/bin/halogen", "new", "cube"], **places), status=2)
    assert "add --python" in refusal.stderr
