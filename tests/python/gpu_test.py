"""The package on a GPU."""

import gc

import numpy as np
import pytest
from examples_test import TWINS, check_twins
from expressions_test import check_expressions
from models_test import check_math, check_rich
from simulator_test import START, T, check_reductions, heat, plate

import halogen as hg
from halogen._process import engine

pytestmark = pytest.mark.skipif(not engine().gpu_architectures(), reason="there is no GPU")


@pytest.mark.parametrize("seed", range(3))
def test_random_expressions(seed):
    check_expressions(seed, "cuda")


def test_the_model_interface():
    check_rich("cuda")
    check_math("cuda")


def test_reductions_and_assign():
    check_reductions("cuda")


@pytest.mark.parametrize("script, program, flags", TWINS)
def test_the_bits_of_cpp(python, script, program, flags):
    check_twins(python, script, program, flags + " --backend cuda")


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_views(library):
    from_dlpack = pytest.importorskip(library).from_dlpack
    sim = plate("cuda")
    shared = from_dlpack(sim.view(T))
    shared *= 2
    sim.run_to(3)
    assert sim.read(T).tobytes() == heat(2 * START, 3).tobytes()
    with pytest.raises(hg.Error, match="on a GPU"):
        np.asarray(sim.view(T))
    sim.close()
    del sim
    gc.collect()
    shared[:] = 1
    assert float(shared.sum()) == START.size
