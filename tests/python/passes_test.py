"""No pass changes a bit: seeded random models with terms and masks, against NumPy."""

import random

import numpy as np
import pytest

import halogen as hg
from halogen._compiled import checked_tracer
from halogen._ir.evaluate import evaluate
from halogen._ir.operations import Op
from halogen._passes.mask import find_mask
from halogen._passes.pipeline import optimised
from halogen._passes.terms import hoist_medium_terms, share_terms
from halogen._passes.uniform import hoist_uniform

SIZES = {1: (83,), 2: (45, 13), 3: (37, 11, 9)}
SPACING, DT = 0.3, 0.125


def random_model(seed, dims, real=np.float32):
    """Three functions, each of which reads the one before in other cells. Values stay bounded."""
    draw = random.Random(seed)

    def hop():
        return tuple(draw.randint(-1, 1) for _ in range(dims))

    def hops(count):
        return [hop() for _ in range(count)]

    def beside(at, by):
        return [a + b for a, b in zip(at, by)]

    of_media, of_cells, of_inner, of_outer = hop(), hops(3), hops(3), [hops(3), hops(3)]
    squash = draw.choice([hg.math.tanh, hg.math.sin, lambda x: x / (1 + x * x)])
    count, is_masked, is_negated = draw.choice([1, 2]), seed % 3 != 0, draw.random() < 0.5
    centre = (0,) * dims

    class Random(hg.Model):
        class Cell:
            a: real
            b: hg.Array[np.float32, 2]
            half: real

        class Medium:
            angle: real
            kind: np.uint8

        stencil, stages = hg.box(dims, 3), count
        Scratch = ["half"] if count == 2 else []
        gain: float = 0.7
        solid: int = 1

        def inner(self, n, at):
            tilt = hg.math.cos(self.gain * n.medium(*beside(at, of_media)).angle) * hg.math.exp(
                -n.dt()
            )
            p, q, r = (n(*beside(at, by)) for by in of_cells)
            return squash(tilt * (p.a - q.b[0]) + r.half / n.spacing().x + q.b[1])

        def outer(self, n, at):
            p, q, r = (self.inner(n, beside(at, by)) for by in of_inner)
            return squash(hg.where(p > q, p * r, q - r) + 0.01 * n.time()), hg.math.exp(p * q) / 3

        def update(self, n, stage=0):
            c, (p, q, r) = n(*centre), (self.outer(n, by) for by in of_outer[stage])
            sponge = hg.math.cos(hg.math.sin(n.coordinates().x))
            new = [sponge * (p[0] - q[1]), q[0] + r[1] * self.gain**2, c.b[0] / 2 + r[0], p[1]]
            if is_masked:
                is_open = n.medium().kind != self.solid
                old = [c.a, *c.b, 0 if count == 2 else c.half]
                new = [
                    hg.where(~is_open, was, now) if is_negated else hg.where(is_open, now, was)
                    for now, was in zip(new, old)
                ]
            return self.Cell(new[0], new[1:3], new[3])

    return Random


def first_values(seed, dims, model):
    draw, shape = np.random.default_rng(seed), SIZES[dims][::-1]
    types = model.Cell._types | model.Medium._types
    values = {
        k: draw.normal(size=shape + v.shape).astype(v.dtype)
        for k, v in types.items()
        if k != "kind"
    }
    kind = draw.integers(0, 3, shape, np.uint8)
    kind[..., 3:29] = 1
    return values | {"kind": kind}


def numpy_step(traced, values, step, members):
    """On a periodic grid. A term is computed in all cells, and then moved."""
    shape = values["kind"].shape
    values, members = dict(values), dict(members)
    for name in traced.model._scratch():
        values[name] = np.zeros_like(values[name])

    def given(node):
        if node.op is Op.READ:
            field, component, offset, _ = node.detail
            array = values.get(f"{field.struct}.{field.name}", values.get(field.name))
            array = array if component is None else array[..., component]
            return np.roll(array, [-each for each in offset[::-1]], range(len(shape)))
        if node.op is Op.MEMBER:
            return members[node.detail]
        x = (np.arange(shape[-1]) + 0.5) * SPACING
        return {Op.DT: DT, Op.SPACING: SPACING, Op.TIME: step * DT, Op.COORDINATE: x}[node.op]

    def results(function):
        return {
            k: [np.broadcast_to(each, shape) for each in evaluate(v, given)]
            for k, v in function.results.items()
        }

    members |= {name: evaluate(parts, given)[0] for name, parts in traced.uniform.results.items()}
    for stage in traced.stages:
        for term in (*traced.medium_terms, *traced.terms):
            values |= {f"{term.name}.{k}": v for k, (v,) in results(term).items()}
        active = results(traced.others["active"])[""][0] if "active" in traced.others else True
        for name, parts in results(stage).items():
            old = values[name].reshape(*shape, -1)
            new = [np.where(active, part, old[..., i]) for i, part in enumerate(parts)]
            values[name] = np.stack(new, -1).reshape(values[name].shape)
    return {name: array for name, array in values.items() if "." not in name}


def assert_same_bits(found, expected):
    for name in ("a", "b"):
        assert np.isfinite(expected[name]).all()
        assert found[name].tobytes() == expected[name].tobytes(), name


@pytest.mark.parametrize("seed", range(18))
def test_each_pass(seed):
    dims, members = 1 + seed // 2 % 3, {"gain": 0.7, "solid": 1}
    model = random_model(seed, dims, [np.float32, np.float64][seed % 2])
    traced, values = checked_tracer(model()).traced, first_values(seed, dims, model)
    expected = numpy_step(traced, values, 3, members)
    for each in (find_mask, hoist_medium_terms, share_terms, hoist_uniform, optimised):
        assert_same_bits(numpy_step(each(traced), values, 3, members), expected)
    fast = optimised(traced)
    assert fast.medium_terms and fast.terms and fast.uniform.results
    assert ("active" in fast.others) == (seed % 3 != 0)


@pytest.mark.parametrize(
    "seed, dims, real", [(1, 3, np.float32), (5, 2, np.float64), (8, 1, np.float32)]
)
def test_a_run_follows_every_change(seed, dims, real, backend):
    """Idle cells are left out only while both of a field's buffers hold their values."""
    model, members = random_model(seed, dims, real), {"gain": 0.7, "solid": 1}
    traced, values = checked_tracer(model()).traced, first_values(seed, dims, model)
    sim = hg.Simulator(
        model, SIZES[dims], spacing=SPACING, dt=DT, boundary="periodic", backend=backend
    )

    def write(name, array):
        sim.write(name, array)
        values[name] = array

    def run(steps):
        for step in range(sim.step(), sim.step() + steps):
            values.update(numpy_step(traced, values, step, members))
        sim.run_to(sim.step() + steps)
        assert_same_bits({name: sim.read(name) for name in "ab"}, values)

    for name in values.keys() - model()._scratch():
        write(name, values[name])
    run(3)
    saved, then = sim.save(), dict(values)
    write("a", values["a"] + 1)
    run(3)
    write("kind", np.roll(values["kind"], 11, -1))
    run(3)
    write("angle", -values["angle"])
    run(1)
    members |= {"gain": 0.4, "solid": 2}
    sim.set(**members)
    run(3)
    sim.restore(saved)
    values.update(then)
    members |= {"gain": 0.7, "solid": 1}
    run(3)


class Pond(hg.Model):
    class Cell:
        level: np.float64

    class Medium:
        wet: bool

    stencil = hg.star(1, 1)

    def update(self, n):
        return self.Cell(n(-1).level + 1)

    def active(self, n):
        return n.medium().wet


def test_a_declared_mask_keeps_cells_but_for_their_sources(backend):
    sim = hg.Simulator(Pond, 64, backend=backend)
    sim.write("wet", np.arange(64) < 3)
    sim.inject("level", [[40.5]], [2.0, 3.0])
    for step in range(3, 9):
        sim.run_to(step)
        assert list(sim.read("level")) == [1, 2, 3] + [0] * 37 + [5] + [0] * 23


def test_a_mask_sees_only_media():
    class Drying(Pond):
        def active(self, n):
            return n(0).level > 0

    with pytest.raises(hg.ModelError, match="active sees only the media"):
        hg.source(Drying)


def test_parameters_may_have_the_names_of_what_passes_add():
    class Named(hg.Model):
        Cell, Medium, stencil = Pond.Cell, Pond.Medium, Pond.stencil
        active: bool = True
        term: float = 2.0
        uniform0: float = 3.0
        short: float = 1.0

        def update(self, n):
            rise = hg.math.exp(hg.math.sin(n.coordinates().x * 0)) * (self.term * self.uniform0)
            rise = rise * self.short
            return self.Cell(hg.where(n.medium().wet & self.active, n(0).level + rise, n(0).level))

    assert "the cells outside the mask" in hg.explain(Named)
    sim = hg.Simulator(Named, 2, backend="cpu")
    sim.write("wet", [True, False])
    sim.run_to(2)
    assert list(sim.read("level")) == [12, 0]
    sim.set(term=1, short=0.5)
    sim.run_to(4)
    sim.set(active=False)
    sim.run_to(6)
    assert list(sim.read("level")) == [15, 0]


@pytest.mark.parametrize(
    "result",
    [
        lambda n: hg.where(n(0).level > 0, 1, n(0).level),
        lambda n: hg.where(n.medium().wet & (n.step() > 2), 1, n(0).level),
        lambda n: hg.where(n.medium().wet, 1, n(1).level),
        lambda n: hg.where(n.medium().wet, 1, 0),
        lambda n: hg.where(n.medium().wet, 1, n(0).level.astype(np.float32)),
    ],
)
def test_other_choices_are_no_masks(result):
    class Choosing(hg.Model):
        Cell, Medium, stencil = Pond.Cell, Pond.Medium, Pond.stencil

        def update(self, n):
            return self.Cell(result(n))

    assert "active" not in find_mask(checked_tracer(Choosing()).traced).others
