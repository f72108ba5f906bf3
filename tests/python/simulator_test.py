"""The simulator's calls, on one rank."""

import gc
import itertools
import math
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from heat import Heat

import halogen as hg

T = "temperature"
START = np.random.default_rng(0).random((9, 14))


def heat(t, steps, alpha=0.2):
    for _ in range(steps):
        p = np.pad(t, 1, "symmetric")
        t = t + alpha * ((p[1:-1, :-2] + p[1:-1, 2:]) + (p[:-2, 1:-1] + p[2:, 1:-1]) - 4 * t)
    return t


def plate(backend="cpu", **options):
    sim = hg.Simulator(Heat, (14, 9), boundary="mirror", backend=backend, **options)
    sim.write(T, START)
    return sim


def test_steps_and_parameters(backend):
    sim = plate(backend)
    sim.run_to(5)
    sim.set(alpha=0.1)
    assert sim.run_to(hg.Time(12))
    assert (sim.step(), sim.time(), sim.model().alpha, sim.grid().size) == (12, 12, 0.1, (14, 9))
    assert sim.read(T).tobytes() == heat(heat(START, 5), 7, 0.1).tobytes()


def test_arrays_in_any_layout(backend):
    sim, whole = plate(backend), np.arange(126).reshape(9, 14)
    forms = [
        np.asfortranarray(whole),
        whole.astype(">f4"),
        whole.tolist(),
        np.repeat(whole, 2, 1)[:, ::2],
    ]
    for form in [*forms, whole[::-1].copy()[::-1]]:
        sim.write(T, 0)
        sim.write(T, form)
        np.testing.assert_array_equal(sim.read(T), whole)
    sim.write(T, [1, 2], box=((3, 4), (5, 6)))
    assert sim.read(T, ((2, 5), (5, 6))).tolist() == [[72, 1, 2]]
    np.save("a.npy", START[1:-1, 1:-1])
    sim.load(T, "a.npy", pad=1)
    np.testing.assert_array_equal(sim.read(T), np.pad(START[1:-1, 1:-1], 1, "edge"))


@pytest.mark.parametrize(
    "words, call",
    [
        (r"shape \(9, 14\), .* not \(14, 9\)", lambda sim: sim.write(T, START.T)),
        ("real numbers", lambda sim: sim.write(T, START + 1j)),
        ("did you mean 'temperature'", lambda sim: sim.read("temprature")),
        ("no previous level", lambda sim: sim.read(sim.previous(T))),
        ("box", lambda sim: sim.read(T, ((0, 0), (15, 1)))),
        ("outside the grid", lambda sim: sim.record(T, [(20, 1)])),
        ("each step needs", lambda sim: sim.inject(T, [(1, 1), (2, 2)], [1, 2, 3])),
        ("masked", lambda sim: sim.write(T, np.ma.masked_less(START, 0.5))),
        ("wrong type", lambda sim: sim.set_dt("long")),
        ("whole number", lambda sim: sim.run_to(2.5)),
        ("each of 2 axes", lambda sim: hg.Simulator(Heat, 8, backend="cpu")),
        ("one of auto, cpu, cuda", lambda sim: hg.Simulator(Heat, (8, 8), backend="gpu")),
    ],
)
def test_bad_input(words, call):
    with pytest.raises(hg.InputError, match=words):
        call(plate())


def test_reductions_and_assign(backend):
    sim = plate(backend)
    assert (sim.sum(T), sim.max(T), sim.count(T)) == (math.fsum(START.ravel()), START.max(), 126)
    assert sim.min(T, box=((2, 1), (5, 3))) == START[1:3, 2:5].min()
    assert sim.sum(T, along="x").tolist() == list(map(math.fsum, START))
    for factor in (0.5, 3.0):
        before = sim.read(T)
        sim.assign(T, lambda n, k=factor: k * n(1, 0).temperature + n.position().y)
        shifted = np.c_[before[:, 1:], before[:, -1]]
        np.testing.assert_array_equal(sim.read(T), factor * shifted + np.arange(9)[:, None])
    assert len(sim._compiled.functions) == 1
    assert sim.count(lambda n: n(0, 0).temperature > 9) == (sim.read(T) > 9).sum()


def test_events_and_their_exceptions(backend):
    sim, seen = plate(backend, dt=0.5), []
    sim.every(hg.Time(2), lambda s: seen.append(s.step()))
    sim.every(10, lambda s: s.stop())
    assert (sim.run_to(1e3), seen) == (False, [4, 8])
    assert sim.run_until(lambda s: s.step() >= 13, every=2) and sim.step() == 14
    for error, event in [
        (ZeroDivisionError, lambda s: 1 / 0),
        (hg.Error, lambda s: s.run_to(99)),
        (hg.Error, lambda s: s.close()),
    ]:
        sim = plate(backend)
        sim.every(3, event)
        with pytest.raises(error):
            sim.run_to(5)
        assert sim.read(T).tobytes() == heat(START, 3).tobytes()


def test_a_simulator_that_its_own_event_names_is_freed():
    sim = plate()
    sim.every(1, lambda s, own=sim: None)
    reference = weakref.ref(sim)
    del sim
    gc.collect()
    assert reference() is None
    with plate() as sim:
        pass
    with pytest.raises(hg.Error, match="closed"):
        sim.read(T)


def test_restarts_saved_states_sources_and_traces(backend):
    sim = plate(backend)
    sim.value["kept"] += 2
    sim.inject(T, [(3.5, 2.5)], [10, 20], interpolation="nearest")
    traces = sim.record(T, [(3.5, 2.5), (0.5, 0.5)], interpolation="nearest")
    first = sim.save()
    sim.run_to(1)
    expected = heat(START, 1)
    expected[2, 3] += 10
    assert traces.values().tolist() == [[expected[2, 3], expected[0, 0]]]
    hg.Checkpoints("out").record(sim)
    sim.run_to(6)
    last, other = sim.read(T), plate(backend)
    assert other.restart("out") and other.value["kept"] == 2
    sim.restore(first)
    for each in (sim, other):
        each.run_to(6)
        assert each.read(T).tobytes() == last.tobytes()


def test_averages_spectra_and_a_solve(backend):
    sim, averages, spectra = plate(backend), hg.Averages("means.hdf"), hg.Spectra("", [0, 0.25])
    sim.every(1, averages)
    sim.every(1, spectra)
    sim.run_to(4)
    states = np.array([heat(START, step) for step in range(1, 5)])
    np.testing.assert_allclose(
        [averages.mean(T), averages.variance(T)], [states.mean(0), states.var(0)], rtol=1e-9
    )
    np.testing.assert_allclose(
        spectra.values(T)[1], np.tensordot([-1j, -1, 1j, 1], states, 1), atol=1e-13
    )
    result = hg.Poisson(boundary="x-=fixed:0,x+=fixed:14", tolerance=1e-12).solve(sim, T, 0)
    assert result.residual < 1e-12
    np.testing.assert_allclose(sim.read(T), np.tile(np.arange(14) + 0.5, (9, 1)))


def test_a_closed_box_needs_a_balanced_source_or_remove_mean():
    sim = plate()
    with pytest.raises(hg.Error, match="mean of 3 in the grid"):
        hg.Poisson(boundary="mirror").solve(sim, T, 3)
    np.testing.assert_array_equal(sim.read(T), START)
    hg.Poisson(boundary="mirror", remove_mean=True).solve(sim, T, 3)
    assert sim.norm_max(T) == 0


def test_a_run_releases_the_interpreter_and_refuses_other_threads():
    sim, faults = plate(), []

    def meanwhile():
        while sim.step() < 1000:
            pass
        try:
            sim.read(T)
        except hg.Error as error:
            faults.append(str(error))

    thread = threading.Thread(target=meanwhile, daemon=True)
    thread.start()
    assert sim.run_until(lambda s: faults, every=100_000)
    assert faults == ["the simulator is in use on another thread"]


CELL = """
def note(sim):
    seen.append(sim.step())
sim.every({steps}, note)
sim.every(3, lambda s: seen.append("lambda"))
sim.every(1, hg.Probes("out", [(0.5, 0.5)]))
"""


def test_a_cell_of_a_notebook_can_be_run_again():
    sim, seen = plate(), []
    names = {"hg": hg, "sim": sim, "seen": seen}
    for number, steps in enumerate((1, 2)):
        exec(compile(CELL.format(steps=steps), f"<cell {number}>", "exec"), names)  # noqa: S102
    for name in "ab":
        sim.every(4, lambda s, name=name: seen.append(name))
    sim.run_to(4)
    assert seen == [2, "lambda", 4, "a", "b"]

    clash = sim.every(2, hg.Probes("out", [(1.5, 0.5)]))
    for _ in range(2):
        with pytest.raises(hg.Error, match="probes"):
            sim.run_to(5)
    sim.every(2, hg.Probes("other", [(1.5, 0.5)]))
    assert sim.run_to(5) and not clash.is_active()
    for handle in sim.events():
        handle.remove()
    sim.reset()
    assert sim.run_to(9) and len(seen) == 5


def test_an_edited_cell_replaces_its_events():
    sim, seen = plate(), []
    names = {"hg": hg, "sim": sim, "seen": seen, "note": lambda s: seen.append(s.step())}
    numbers = itertools.count()

    def cell(text):
        exec(compile(text, f"<cell {next(numbers)}>", "exec"), names)  # noqa: S102

    for steps in (1, 3):
        cell(f"sim.every({steps}, note); sim.every({steps}, hg.Snapshots('out'))")
    cell("sim.every(2, lambda s: seen.append('old'))")
    with pytest.raises(hg.InputError, match="name it with def"):
        cell("sim.every(2, lambda s: seen.append('new'))")
    sim.run_to(3)
    assert seen == ["old", 3]
    assert sorted(int(path.stem[-8:]) for path in Path("out").glob("snapshot_*")) == [0, 3]


def test_a_source_that_a_checkpoint_holds_is_not_started_again():
    first, second = plate(), plate()
    first.inject(T, [(3.5, 2.5)], [1, 2, 4, 8])
    first.run_to(2)
    hg.Checkpoints("out").record(first)
    second.restart("out")
    second.inject(T, [(3.5, 2.5)], [1, 2, 4, 8])
    second.run_to(9)
    assert second.sum(T) == pytest.approx(START.sum() + 15)


def test_a_restart_asks_when_a_source_may_be_a_new_shot():
    def shoot(sim, samples=(1, 2), **options):
        sim.inject(T, [(3.5, 2.5)], samples, **options)
        sim.run_to(sim.step() + 4)

    def restarted():
        sim = plate()
        assert sim.restart("out")
        return sim

    first = plate()
    shoot(first)
    hg.Checkpoints("out").record(first)
    with pytest.raises(hg.InputError, match="first_step"):
        shoot(restarted(), (1, 3))
    repeating = restarted()
    shoot(repeating)
    with pytest.raises(hg.InputError, match="first_step"):
        shoot(repeating)

    shoot(first)
    hg.Checkpoints("out").record(first)
    with pytest.raises(hg.InputError, match="first_step"):
        shoot(restarted())
    shoot(third := restarted(), first_step=8)
    assert third.sum(T) == pytest.approx(START.sum() + 9)

    early = plate()
    early.inject(T, [(1.5, 1.5)], [1], name="added")
    with pytest.raises(hg.InputError, match="inject it after the restart"):
        early.restart("out")


def test_a_large_field_does_not_excuse_an_unbalanced_source():
    class Room(hg.Model):
        class Cell:
            u: np.float64
            f: np.float64
            pressure: np.float32

        stencil = hg.star(2, 0)

        def update(self, n):
            return n(0, 0)

    sim = hg.Simulator(Room, (32, 32), boundary="mirror", spacing=0.01, dt=1e-3, backend="cpu")
    sim.write("pressure", 1e5)
    sim.write("f", 1, box=((4, 4), (8, 8)))
    sim.write("f", -0.5, box=((20, 20), (24, 24)))
    with pytest.raises(hg.Error, match="no solution"):
        hg.Poisson().solve(sim, "u", "f")


GAIN = {"now": 2.0}


class Growing(hg.Model):
    class Cell:
        u: np.float64

    stencil = hg.star(1, 0)
    first: float = 1.0

    def initial(self, site):
        return self.Cell(self.first)

    def update(self, n):
        return self.Cell(GAIN["now"] * n(0).u)


def test_looking_at_the_first_cells_does_not_fix_them():
    sim = hg.Simulator(Growing, 4, backend="cpu")
    cells = np.asarray(sim.view("u"))
    sim.set(first=2)
    sim.set(first=3)
    assert cells.tolist() == [3, 3, 3, 3]
    cells[1] = 7
    sim.set(first=4)
    assert sim.read("u").tolist() == [3, 7, 3, 3]


def test_a_global_that_has_changed_is_refused(monkeypatch):
    sim = hg.Simulator(Growing, 4, backend="cpu")
    sim.every(2, lambda _: monkeypatch.setitem(GAIN, "now", 3.0))
    for _ in range(2):
        with pytest.raises(hg.ModelError, match="has changed since update was traced"):
            sim.run_to(5)
        assert sim.read("u")[0] == 4
