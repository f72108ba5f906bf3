"""Views of a simulator's cells, as NumPy, CuPy and PyTorch see them."""

import gc

import numpy as np
import pytest
from heat import Heat
from simulator_test import START, Growing, T, heat, plate

import halogen as hg


def test_views_share_memory_and_outlast_it():
    sim = plate()
    view = sim.view(T)
    shared, packed = np.asarray(view), np.from_dlpack(view)
    shared[2, 3] = 7
    assert packed[2, 3] == sim.read(T)[2, 3] == 7
    hg.Checkpoints("out").record(sim)
    sim.run_to(1)
    assert packed.tolist() == shared.tolist() == sim.read(T).tolist()

    large = hg.Simulator(Heat, (3000, 3000), backend="cpu")
    stale = np.asarray(large.view(T))
    large.close()
    del large
    gc.collect()
    stale[:] = 1
    assert stale.sum() == 9e6


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_views_of_a_gpu(library):
    from_dlpack = pytest.importorskip(library).from_dlpack
    sim = plate("cuda")
    shared = from_dlpack(sim.view(T))
    shared *= 2
    sim.run_to(3)
    assert sim.read(T).tobytes() == heat(2 * START, 3).tobytes()
    assert shared.tolist() == sim.read(T).tolist()
    with pytest.raises(hg.Error, match="on a GPU"):
        np.asarray(sim.view(T))
    sim.close()
    del sim
    gc.collect()
    shared[:] = 1
    assert float(shared.sum()) == START.size


def test_a_copy_has_no_gaps_and_stays_as_it_was():
    sim = plate()

    class Copying:
        def __dlpack__(self, **options):
            return sim.view(T).__dlpack__(copy=True)

        def __dlpack_device__(self):
            return sim.view(T).__dlpack_device__()

    copied = np.from_dlpack(Copying())
    sim.run_to(1)
    assert copied.flags.c_contiguous and copied.tolist() == START.tolist()


class Ground(hg.Model):
    class Cell:
        head: np.float64

    class Medium:
        conductivity: np.float64

    stencil = hg.star(2, 0)

    def update(self, n):
        return n(0, 0)


def test_a_solve_sees_writes_through_a_view():
    sim = hg.Simulator(Ground, (8, 4), boundary="mirror,x=fixed:0", backend="cpu")
    poisson, conductivity = hg.Poisson(), np.asarray(sim.view("conductivity"))
    for value, peak in ((1, 8), (4, 2)):
        conductivity[:] = value
        poisson.solve(sim, "head", 1.0, 0, "conductivity")
        assert sim.max("head") == pytest.approx(peak)


def test_the_guard_keeps_up_with_a_view():
    sim = hg.Simulator(Growing, 4, backend="cpu")
    sim.run_to(1000)
    cells = np.asarray(sim.view("u"))
    assert cells[0] == 2.0**1000
    with pytest.raises(hg.Error, match="infinite"):
        sim.run_to(1030)
