"""Gradients of whole runs, against central differences."""

import math
import pickle
import signal
import sys

import numpy as np
import pytest
from gradient_models import (
    Wave,
    assert_matches_differences,
    give,
    random_run,
)

import halogen as hg

SIZE, RECEIVERS = (23, 17), [(0.7, 5.2), (20.5, 0.4), (11.0, 16.8)]


def test_a_random_model_with_sources_and_receivers(backend):
    misfit, gradient, values = random_run(backend=backend)
    found = gradient()
    assert_matches_differences(misfit, values, found)
    assert pickle.dumps(gradient(memory=150e3)) == pickle.dumps(found)


@pytest.mark.gpu
def test_a_gpu_gives_the_same_bits():
    found = [pickle.dumps(random_run(backend=each)[1]()) for each in ("cpu", "cuda")]
    assert found[0] == found[1]


def test_any_ranks_give_the_same_bits(python):
    code = """
        import pickle
        from gradient_models import random_run
        found = random_run(backend="cpu", threads=1, balance_every=2)[1](memory=150e3)
        sys.exit(pickle.dumps(found) != open("expected", "rb").read())
    """
    with open("expected", "wb") as file:
        pickle.dump(random_run(backend="cpu")[1](), file)
    python(code, ranks=2, PYTHONPATH=":".join(sys.path))


@pytest.fixture
def wave(backend):
    return hg.Simulator(Wave, SIZE, boundary="y-=antimirror,x=periodic", backend=backend)


def shoot(sim, goals, memory=None):
    sim.reset()
    sim.inject("u", [(9.3, 2.6)], [1, -2, 1])
    traces, tape = sim.record("u", RECEIVERS), sim.tape(memory)
    for goal in goals:
        sim.run_to(goal)
    return traces, tape


def least_memory(sim):
    with pytest.raises(hg.InputError, match=r"must be at least \d+") as refusal:
        sim.tape(memory=1)
    return int(str(refusal.value).split()[-1])


def test_the_memory_changes_only_how_many_steps_are_repeated(wave):
    least, steps = least_memory(wave), 60
    level = least // 4  # There are two media, and two levels of one field.
    traces, tape = shoot(wave, [steps])
    heard = traces.values()
    expected = tape.gradient({traces: heard}, "speed")["speed"]
    assert tape.repeated_steps() == 0 and np.any(expected)

    repeated = {}
    for levels, goals in [(2, [steps]), (5, [steps]), (20, [steps]), (20, range(steps + 1))]:
        traces, tape = shoot(wave, goals, least + (levels - 2) * level)
        for _ in range(2):
            found = tape.gradient({traces: heard}, "speed")["speed"]
            assert found.tobytes() == expected.tobytes()
            repeated.setdefault((levels, len(goals)), tape.repeated_steps())
        assert wave.step() == steps and np.array_equal(traces.values(), heard)
    assert repeated[2, 1] == math.comb(steps, 2)
    assert repeated[20, 1] <= steps - 14 and repeated[20, steps + 1] < 2 * steps


def test_no_event_runs_twice_and_a_source_may_change(wave):
    fired, sources = [], []

    def fire(sim):
        fired.append(sim.step())
        sources.append(sim.inject("u", [(3.1, 8)], samples[sim.step() // 8]))

    def misfit(given, memory=None):
        samples[:] = given["samples"]
        wave.reset()
        wave.inject("u", [], [])
        fired.clear(), sources.clear()
        traces, tape = wave.record("u", RECEIVERS), wave.tape(memory)
        wave.run_to(30)
        runs.append((traces, tape))
        return np.sum(traces.values() ** 2) / 2

    values = {"samples": np.random.default_rng(0).normal(size=(4, 11))}
    samples, runs = values["samples"].copy(), []
    wave.every(8, fire)
    misfit(values, least_memory(wave) * 1.5)
    traces, tape = runs[0]
    found = tape.gradient({traces: traces.values()}, sources)
    assert fired == [8, 16, 24] and tape.repeated_steps() > 0
    by_row = np.array([np.zeros(11), *found.values()])
    assert np.all(by_row[1:, 8:] == 0)
    assert_matches_differences(misfit, values, {"samples": by_row})


def test_parameters_act_through_the_medium_and_the_first_cells(wave):
    def misfit(given):
        give(wave, given)
        tapes.append(wave.tape())
        wave.run_to(9)
        return np.sum(weights * wave.read("u")) + wave.sum(wave.previous("u"))

    values, tapes = {"width": 3.0, "roughness": 0.1}, []
    weights = np.random.default_rng(0).normal(size=SIZE[::-1])
    written = {"width": 3.0, "speed": np.full(SIZE[::-1], 0.4)}
    for given in (values, values | {"u": weights[::-1]}, written):
        misfit(given)
        found = tapes[-1].gradient({"u": weights, wave.previous("u"): 1}, given)
        assert_matches_differences(misfit, given, found)
    both = tapes[-1].gradient({"u": weights, wave.previous("u"): 1}, ["width", wave.previous("u")])
    assert both["width"] == pytest.approx(found["width"], 1e-5)
    assert tapes[-1].gradient({"u": weights}, "roughness") == {"roughness": 0}


def test_a_tape_may_begin_late_and_end_early(wave):
    def misfit(given):
        wave.restore(saved)
        wave.write("u", given["u"])
        wave.write(wave.previous("u"), given[wave.previous("u")])
        tapes.append(wave.tape())
        wave.run_to(12)
        return wave.sum("u")

    wave.run_to(5)
    saved, tapes = wave.save(), []
    values = {name: wave.read(name) for name in ("u", wave.previous("u"))}
    misfit(values)
    tapes[0].end()
    wave.reset()
    assert_matches_differences(misfit, values, tapes[0].gradient({"u": 1}, values))


@pytest.mark.parametrize(
    "disturb, cause",
    [
        (lambda sim: sim.write("u", 1), "the field u was written at step 4"),
        (lambda sim: sim.write("speed", 0.3), "the field speed was written at step 4"),
        (lambda sim: sim.set(loss=0.5), "a parameter"),
        (lambda sim: sim.reset(), "reset"),
        (lambda sim: sim.view("u"), "a view was open"),
    ],
)
def test_what_the_tape_cannot_follow_is_refused(wave, disturb, cause):
    for goal in (4, 8):
        traces, tape = shoot(wave, [4])
        held = disturb(wave)
        wave.run_to(goal if wave.step() else goal - 4)
        with pytest.raises(hg.InputError, match=cause):
            tape.gradient({traces: 1}, "speed")
        del held


def test_bad_requests_are_refused(wave, backend):
    early = wave.record("u", RECEIVERS)
    wave.run_to(2)
    elsewhere = hg.Simulator(Wave, SIZE, backend=backend)
    foreign, stranger = elsewhere.record("u", RECEIVERS), elsewhere.inject("u", RECEIVERS[:1], [1])
    wave.write("speed", 0.2, ((0, 0), (3, 3)))
    of_medium, tape = wave.record("speed", RECEIVERS), wave.tape()
    wave.run_to(4)
    for weights, wrt, message in [
        ({"u": 1}, "sped", "did you mean 'speed'"),
        ({"u": 1}, "loss", "cannot follow loss through prepare, which derives decay"),
        ({"u": 1}, "decay", "no real parameter"),
        ({"u": 1}, "roughness", "a part of speed has been written"),
        ({"u": 1}, stranger, "was not there"),
        ({"u": np.nan}, "speed", "NaN"),
        ({"u": np.ones(3)}, "speed", "shape"),
        ({early: np.ones((3, 3))}, "speed", r"shape \(4, 3\)"),
        ({early: 1}, "speed", "a weight at step 1, but the tape goes from step 2 to step 4"),
        ({foreign: 1}, "speed", "not recorded by the tape's simulator"),
        ({of_medium: 1}, "speed", "cannot go through traces of speed"),
    ]:
        with pytest.raises(hg.InputError, match=message):
            tape.gradient(weights, wrt)


class Hurried(hg.Model):
    class Cell:
        u: np.float64

    stencil = hg.star(1, 0)

    def stable_dt(self, n):
        return 1 / n(0).u

    def update(self, n):
        return self.Cell(n(0).u + n.dt())


def test_self_chosen_steps_are_refused():
    with pytest.raises(hg.InputError, match="stable_dt"):
        hg.Simulator(Hurried, 4, backend="cpu").tape()


def test_ctrl_c_ends_a_gradient(wave):
    traces, tape = shoot(wave, [4])
    tape.gradient({traces: 1}, "speed", progress=True)
    traces, tape = shoot(wave, [20_000], least_memory(wave))
    before = signal.signal(signal.SIGALRM, lambda *unused: signal.raise_signal(signal.SIGINT))
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    with pytest.raises(KeyboardInterrupt):
        tape.gradient({traces: 1}, "speed")
    signal.signal(signal.SIGALRM, before)
    assert wave.step() == 20_000


class Ground(hg.Model):
    class Cell:
        head: np.float64
        tracer: np.float64

    class Medium:
        conductivity: np.float64
        storage: np.float64
        potential: np.float64

    class Output:
        right: np.float64

    stencil, stretched = hg.star(2, 1), "y"
    offsets = {"tracer": (-0.5, 0)}
    rain: float = 0.3

    def output(self, n):
        return self.Output(n.medium().storage * n(0, 0).head + self.rain * n(1, 0).tracer)

    def update(self, n):
        drift = n.medium(1, 0).potential * (n(0, 1).head - n(0, 0).head) / n.spacing(0, 1).y
        return self.Cell(n(0, 0).head, n(0, 0).tracer + 0.1 * hg.math.tanh(drift))


def test_assigns_and_solves(backend):
    size, draw = (8, 6), np.random.default_rng(0)
    faces, edges = "mirror,tracer.x=value:0.5,head.y-=gradient:0.4", {"y": np.geomspace(1, 6, 7)}
    sim = hg.Simulator(Ground, size, spacing=0.5, edges=edges, boundary=faces, backend=backend)
    held = hg.Poisson(boundary="x-=fixed:1.5,y+=antimirror", tolerance=1e-13)
    closed = hg.Poisson(tolerance=1e-13, remove_mean=True)
    is_open = np.ones(size[::-1])
    is_open[2, 3:5] = 0

    def solve(sim):
        held.solve(sim, "head", "right", "storage", "conductivity")
        closed.solve(sim, "potential", "tracer", 0, (2.0, 0.5))
        share = 1 / (1 + sim.step())
        sim.assign("tracer", lambda n: n(0, 0).tracer + share * n(-1, 0).head * n.time())

    def misfit(given, memory=None):
        give(
            sim,
            {k: v * is_open if k in ("conductivity", "storage") else v for k, v in given.items()},
        )
        runs.append((sim.record("tracer", [(1.2, 2.2)]), sim.tape(memory)))
        sim.run_to(4)
        return np.sum(runs[-1][0].values()) + np.sum(weights * sim.read("head"))

    names, runs = ("conductivity", "storage", "potential", "head", "tracer"), []
    values = {name: draw.uniform(1, 2, size[::-1]) for name in names} | {"rain": 0.3}
    weights = draw.normal(size=size[::-1])
    sim.every(1, solve)
    found = []
    for memory in (None, 3 * least_memory(sim)):
        misfit(values, memory)
        found.append(runs[-1][1].gradient({runs[-1][0]: 1, "head": weights}, values))
    assert pickle.dumps(found[0]) == pickle.dumps(found[1]) and runs[-1][1].repeated_steps() > 0
    for name in ("conductivity", "storage"):
        found[0][name] *= is_open
    assert_matches_differences(misfit, values, found[0], 1e-5)


def test_numbers_that_may_come_from_the_run_are_refused():
    sim = hg.Simulator(Ground, (8, 6), backend="cpu")
    sim.write("head", 3)
    tape, total = sim.tape(), sim.sum("head")
    sim.assign("tracer", lambda n: n(0, 0).tracer + 2.5 * n(-1, 0).head * n.time())
    assert np.all(tape.gradient({"storage": 2}, "storage")["storage"] == 2)
    sim.assign("tracer", lambda n: n(0, 0).tracer + total * n(-1, 0).head * n.time())
    with pytest.raises(hg.InputError, match="the assign at step 0 came after a read"):
        tape.gradient({"tracer": 1}, "head")

    tape = sim.tape()
    hg.Poisson().solve(sim, "head", sim.model().rain, 1)
    with pytest.raises(hg.InputError, match=r"the solve at step 0 came after a call of model\(\)"):
        tape.gradient({"head": 1}, "rain")


def test_check_gradient_tells_right_from_wrong():
    at = np.array([[0.0, 2.0], [-3.0, 1e3]])
    assert hg.check_gradient(lambda x: (np.sum(np.sin(x)), np.cos(x)), at, 1e-6) < 1e-6
    assert hg.check_gradient(lambda x: (x**3, 3 * x * x), 2) < 1e-3
    with pytest.raises(hg.Error, match="central differences"):
        hg.check_gradient(lambda x: (np.sum(np.sin(x)), 1.01 * np.cos(x)), at)
