"""Tracers, against closed forms and against Heun's rule done with `sample`."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import xarray
from walled import Walled, places, stirred, walled

import halogen as hg


def test_second_order_in_an_unsteady_flow(backend):
    errors, start = [], np.array([(0.5, 0), (0.1, -0.3)])
    for interval in (50, 25):
        sim = walled("mirror", model=Walled(spin_up=2), backend=backend)
        sim.write("u", -places(sim, (-0.5, 0))[1])
        sim.write("v", places(sim, (0, -0.5))[0])
        sim.every(interval, tracers := hg.Tracers(start, velocity=("u", "v")))
        with pytest.raises(hg.Error, match="until a run has begun"):
            tracers.positions()
        sim.run_to(1000)
        turned = start @ [1, 1j] * np.exp(2j)  # By the integral of 1 + 2 t.
        errors.append(abs(tracers.positions() @ [1, 1j] - turned).max())
    assert errors[0] < 3e-3 and np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.1)


def test_they_move_as_sample_says(backend):
    sim, points = stirred(backend=backend)
    sim.write("wet", True)
    sim.every(1, tracers := hg.Tracers(points, velocity=("u", "v")))

    def velocity(at):
        return np.transpose([sim.sample(name, at) for name in "uv"])

    def inside(at):
        x, y = at.T
        return np.transpose([(x + 1) % 2 - 1, np.where(abs(y) > 1, 2 * np.sign(y) - y, y)])

    for step in range(1, 20):
        before = velocity(points)
        sim.run_to(step)
        ahead = velocity(inside(points + sim.dt() * before))
        points = inside(points + sim.dt() * (before + ahead) / 2)
        assert np.allclose(tracers.positions(), points, atol=1e-12)
        points = tracers.positions()


def test_diffusion_spreads_them_as_it_should(backend):
    sim = walled(members=2, backend=backend)
    sim.every(4, tracers := hg.Tracers(np.zeros((20_000, 2)), velocity=("u", "v"), diffusivity=0.5))
    sim.run_to(40)
    found = tracers.positions()
    assert np.allclose(found.var(1), 2 * 0.5 * sim.time(), rtol=0.04)
    assert abs(np.corrcoef([*found[0].T, *found[1].T]) - np.eye(4)).max() < 0.03


def test_they_stay_in_the_water(backend):
    sim, points = stirred(backend=backend)
    options = {"diffusivity": 2, "folder": "out", "fields": ["wet", "T"], "store_every": 2}
    sim.every(1, tracers := hg.Tracers(points, velocity=("u", "v"), **options))
    sim.run_to(100)
    tracks = hg.open("out", "tracks")
    assert list(tracks.step) == list(range(0, 101, 2)) and tracks.x.dims == ("time", "tracer")
    assert np.all(tracks.wet == 1) and abs(tracks.y).max() <= 1 and abs(tracks.x).max() <= 1
    assert np.array_equal(np.transpose([tracks.x[-1], tracks.y[-1]]), tracers.positions())
    assert np.allclose(tracks["T"][-1], sim.sample("T", tracers.positions()))
    assert np.all(tracks.y[-1] != tracks.y[-10])


def test_xarray_opens_their_tracks_by_itself():
    sim, points = stirred(backend="cpu")
    sim.every(1, hg.Tracers(points, velocity=("u", "v"), folder="out"))
    sim.run_to(5)
    tracks = hg.open("out", "tracks")
    with xarray.open_dataset("out/tracks.hdf", engine="netcdf4") as plain:
        assert np.array_equal(plain.x, tracks.x) and plain.x.dims == tracks.x.dims


RUN = """
import pickle
from walled import stirred
folder, last, backend = sys.argv[1], int(sys.argv[2]), sys.argv[3]
sim, points = stirred(backend=backend)
sim.restart(folder)
tracers = hg.Tracers(points, velocity=("u", "v"), diffusivity=1, folder=folder, fields="T")
sim.every(3, tracers)
sim.every(10, hg.Checkpoints(folder))
sim.run_to(last)
found = tracers.positions()
if sim.rank() == 0:
    open(folder + ".pickle", "wb").write(pickle.dumps(found))
"""


def test_the_same_bits_on_any_ranks_and_across_a_restart(python, backend):
    python(RUN, "whole", 120, "cpu")
    python(RUN, "parts", 27, backend, ranks=4)
    python(RUN, "parts", 120, backend)
    whole, parts = (
        pickle.loads(Path(f"{each}.pickle").read_bytes()) for each in ("whole", "parts")
    )
    assert whole.tobytes() == parts.tobytes()
    assert hg.open("whole", "tracks").equals(hg.open("parts", "tracks"))


def test_a_sliding_lid_carries_those_that_touch_it(backend):
    sim = walled("x=periodic,u.y+=value:3", backend=backend)
    sim.every(10, tracers := hg.Tracers([(0, 1)], velocity=("u", "v")))
    sim.run_to(100)
    assert np.allclose(tracers.positions(), [(0.3, 1)])


def test_a_late_release_and_a_second_puff():
    def run(folder, steps):
        sim = walled()
        sim.restart(folder)
        options = {"velocity": ("u", "v"), "diffusivity": 1}
        first = hg.Tracers([(0, 0)], **options)
        second = hg.Tracers([(0, 0)], name="late", folder=folder, **options)
        sim.every(1, first), sim.every(10, hg.Checkpoints(folder))
        sim.run_to(10)
        sim.every(1, second)
        sim.run_to(steps)
        found = np.array([first.positions(), second.positions()])
        sim.close()
        return found

    run("parts", 13), run("parts", 24)
    assert np.array_equal(run("parts", 30), run("whole", 30))
    assert list(hg.open("parts", "tracks").step) == list(range(10, 31))

    sim = walled()
    sim.run_to(5)
    sim.every(10, hg.Tracers([(0, 0)], velocity=("u", "v")))
    sim.run_to(6)
    with pytest.raises(hg.Error, match="tracers have reached step 5"):
        sim.reset()
    sim.every(20, hg.Tracers([(0, 0)], velocity=("u", "v")))
    with pytest.raises(hg.InputError, match="give each its own name"):
        sim.run_to(7)


class Box(hg.Model):
    class Cell:
        velocity: hg.Array[np.float32, 3]

    stencil = hg.star(3, 0)

    def update(self, n):
        return n(0, 0, 0)


def test_members_in_three_dimensions(backend):
    sim = hg.Simulator(Box, (4, 5, 6), boundary="periodic", members=2, backend=backend)
    speeds = np.array([(1.5, -0.25, 7), (0, 3, -0.5)])
    sim.write("velocity", np.broadcast_to(speeds[:, None, None, None], (2, 6, 5, 4, 3)))
    points = np.random.default_rng(0).uniform(0, 4, (50, 3))
    sim.every(2, tracers := hg.Tracers(points, velocity="velocity"))
    sim.run_to(70)
    assert np.allclose(tracers.positions(), (points + 70 * speeds[:, None]) % (4, 5, 6))


@pytest.mark.parametrize(
    "point, options, cause",
    [
        ((0, 1.5), {}, r"the tracer at \(0, 1.5\) is outside the grid"),
        ((-0.2, 0), {}, "not active; it is number 1"),
        ((0.9, 0), {"velocity": "u"}, "has 1 component"),
        ((0.9, 0), {"velocity": ("u", "wet")}, "must be real"),
        ((0.9, 0), {"velocity": ("u", "w")}, "no field 'w'"),
        ((0.9, 0), {"diffusivity": -1}, "diffusivity is -1"),
        ((0.9, 0), {"fields": "T"}, "no folder"),
    ],
)
def test_bad_tracers_are_named(point, options, cause):
    sim, _ = stirred()
    sim.every(1, hg.Tracers([(0.9, 0.9), point], **{"velocity": ("u", "v")} | options))
    with pytest.raises(hg.InputError, match=cause):
        sim.run_to(1)
