"""A trace computes what the Python says, or the model is refused. Most cases need no compiler."""

import dataclasses
import datetime
import functools
import inspect
import itertools
import random
import time

import numpy as np
import pytest

import halogen as hg
from halogen._compiled import checked_tracer
from halogen._ir.evaluate import evaluate
from halogen._ir.graph import Read
from halogen._ir.operations import Op
from halogen._promotion import IS_NUMPY_1
from halogen._rules.values import ValueChecks


class Rod(hg.Model):
    class Cell:
        u: np.float32
        f: hg.Array[np.uint8, 3]
        wide: np.float64

    class Medium:
        solid: bool

    stencil = hg.star(1, 1)
    gain: int = 300
    loss: float = 0.5

    def update(self, n):
        return n(0)


def rod(**members):
    return type("Case", (Rod,), members)


def line_of(function):
    return f"{__file__}:{inspect.getsourcelines(function)[1]}: "


def computed(update, position=0, step=0):
    """The fields that update changes, in a cell with u = 1 and f = [200, 180, 220]."""
    model = rod(update=update)()

    def given(node):
        if node.op is Op.READ:
            return [200, 180, 220][node.detail.component] if node.detail.field.name == "f" else 1
        known = {Op.POSITION: position, Op.STEP: step}
        return known[node.op] if node.op in known else getattr(model, node.detail)

    (stage,) = checked_tracer(model).traced.stages
    return {k: [v.item() for v in evaluate(nodes, given)] for k, nodes in stage.results.items()}


def test_nodes_hold_the_read_and_the_line():
    def update(self, n):
        old = n.previous().u
        return self.Cell(u=n(-1).f[2] - old)

    traced = checked_tracer(rod(update=update, remembers_previous=True)()).traced
    (stage,), first = traced.stages, update.__code__.co_firstlineno
    assert [(node.op, node.line.number - first) for node in stage.nodes] == [
        (Op.READ, 1),
        (Op.READ, 2),
        (Op.CAST, 2),
        (Op.SUBTRACT, 2),
    ]
    assert stage.reads() == [
        Read(traced.fields["u"], None, (0,), is_previous=True),
        Read(traced.fields["f"], 2, (-1,)),
    ]


generator, counter, calls = np.random.default_rng(0), itertools.count(), []

CHANGING = [
    lambda self, n: self.Cell(u=np.random.normal()),
    lambda self, n: self.Cell(u=np.random.random() < 1e-9),
    lambda self, n: self.Cell(u=random.random() < 1e-9),
    lambda self, n: self.Cell(u=generator.random() < 1e-9),
    lambda self, n: self.Cell(u=np.random.default_rng().random() < 1e-9),
    lambda self, n: self.Cell(u=int(time.time())),
    lambda self, n: self.Cell(u=datetime.datetime.now().year),
    lambda self, n: self.Cell(u=next(counter) // 1000),
    lambda self, n: self.Cell(u=calls.append(1) or 0),
]


@pytest.mark.parametrize("update", CHANGING)
def test_a_changing_value_is_refused(update):
    with pytest.raises(hg.ModelError, match=r"traced only once.*n\.normal\(\)") as caught:
        hg.source(rod(update=update))
    assert str(caught.value).startswith(line_of(update))


def test_what_is_the_same_in_each_call_is_a_constant():
    weight = functools.cache(lambda k: np.random.default_rng(k).random())
    found = computed(lambda self, n: self.Cell(wide=weight(1) + np.random.default_rng(2).random()))
    assert found == {"wide": [weight(1) + weight(2)]}


def test_a_constant_that_changes_after_the_trace():
    rate, start = 1.0, 1.0
    model = rod(
        update=lambda self, n: self.Cell(u=rate * n(0).u),
        initial=lambda self, site: self.Cell(u=start),
    )
    tracer = checked_tracer(model())
    start = 2.0
    tracer.require_unchanged(["update"])
    rate = 2.0
    for name, variable in (("update", "rate"), ("initial", "start")):
        with pytest.raises(hg.ModelError, match=f"{variable} has changed since {name} was traced"):
            tracer.require_unchanged([name])


CONDITIONS = [
    ("initial", lambda self, site: self.Cell(u=hg.where(site.position == 5, 1, 2))),
    ("initial", lambda self, site: self.Cell(u=1 if site.position == [5] else 2)),
    ("initial", lambda self, site: self.Cell(u=1 if site.position < 5 else 2)),
    ("initial", lambda self, site: self.Cell(u=1 if site.position in [(5,)] else 2)),
    ("initial", lambda self, site: self.Cell(u=1 if site.medium else 2)),
    ("update", lambda self, n: self.Cell(u=hg.where(n(1) == 1, 1, 2))),
    ("update", lambda self, n: self.Cell(u=hg.where(n(1) != n(0), 1, 2))),
    ("update", lambda self, n: self.Cell(u=hg.where(n.medium(), 1, 2))),
    ("update", lambda self, n: self.Cell(u=np.where(n.medium(), 1, 2))),
    ("update", lambda self, n: self.Cell(u=hg.where(n.step == 0, 1, 2))),
    ("update", lambda self, n: self.Cell(u=1 if n.inside else 2)),
    ("update", lambda self, n: self.Cell(u=hg.where(self.update, 1, 2))),
    ("update", lambda self, n: self.Cell(u=hg.where(n.medium().solid is True, 1, 2))),
    ("boundary", lambda self, g: self.Cell(u=hg.where(g.face == hg.Face.x_low, 1, 2))),
    ("boundary", lambda self, g: self.Cell(u=hg.where(g.face() is hg.Face.x_low, 1, 2))),
]


@pytest.mark.parametrize("name, function", CONDITIONS)
def test_no_condition_becomes_a_constant(name, function):
    with pytest.raises(hg.ModelError) as caught:
        hg.source(rod(**{name: function}))
    assert str(caught.value).startswith(line_of(function))


def test_assignments_that_reach_the_result():
    def through_a_name(self, n):
        cell = n(0)
        f = cell.f
        f += 1
        return cell

    def to_a_slice(self, n):
        cell = n(0)
        cell.f[1:] += 1
        return cell

    def to_a_neighbours_copy(self, n):
        left = n(-1)
        left.u *= 3
        return self.Cell(u=left.u + n(-1).u)

    assert computed(through_a_name) == {"f": [201, 181, 221]}
    assert computed(to_a_slice) == {"f": [200, 181, 221]}
    assert computed(to_a_neighbours_copy) == {"u": [4]}


def to_the_cell(self, n):
    n(0).f += 1
    return n(0)


def to_a_neighbour(self, n):
    n(1).u = 2
    return n(0)


def to_a_component(self, n):
    n(0).f[1] = 2
    return n(0)


def to_the_model(self, n):
    self.loss += 1
    return n(0)


@pytest.mark.parametrize("update", [to_the_cell, to_a_neighbour, to_a_component, to_the_model])
def test_an_assignment_that_would_be_lost(update):
    with pytest.raises(hg.ModelError, match="is lost|cannot be assigned") as caught:
        hg.source(rod(update=update))
    assert str(caught.value).startswith(f"{__file__}:{update.__code__.co_firstlineno + 1}: ")


class InInit(Rod):
    def __init__(self, **values):
        super().__init__(**values)
        self.kept = 1 - self.loss

    def update(self, n):
        return self.Cell(u=self.kept * n(0).u)


@dataclasses.dataclass
class InPostInit(Rod):
    loss: float = 0.5
    update = InInit.update

    def __post_init__(self):
        self.kept = 1 - self.loss


@functools.total_ordering
class InTheClass(Rod):
    loss: float = 0.5
    half = loss / 2
    kept = 1 - 2 * half
    update = InInit.update
    __lt__ = None


@pytest.mark.parametrize("kind", [InInit, InPostInit, InTheClass])
def test_a_value_derived_from_a_parameter_cannot_go_stale(kind):
    model = kind()
    checks = ValueChecks(checked_tracer(model).traced)
    model.gain = 1
    checks.check(model, None)
    model.loss = 0.25
    with pytest.raises(hg.ModelError, match="(kept|half) .*loss, which has changed since"):
        checks.check(model, None)


def test_a_cached_property_follows_its_parameter():
    class Cached(Rod):
        kept = functools.cached_property(lambda self: 1 - self.loss)
        update = InInit.update

    model = Cached()
    assert model.kept == 0.5 and "1.0 - loss" in hg.source(model)


@pytest.mark.parametrize(
    "value, expected",
    [
        (lambda n: n.position().x ** 2, 100_000**2),
        (lambda n: np.sum(n(0).f), 600),
        (lambda n: np.sum([n(0).f[0], n(1).f[0]]), 400),
        (lambda n: np.sum([n(0).u > 0, n(1).u > 0]), 2),
        (lambda n: np.dot(n(0).f, [1, 2, 3]), 1220),
        (lambda n: n(0).f[0] + n.step(), 1200),
        # These wrap in NumPy too.
        (lambda n: n(0).f[0] + n(0).f[1], 124),
        (lambda n: n(0).f[0] + n.step() % 101, 35),
        (lambda n: (np.uint32(2**32 - 1) + n.step()) >> 1, 499),
    ],
)
def test_integers_wrap_only_where_numpys_do(value, expected):
    found = computed(lambda self, n: self.Cell(wide=value(n)), position=100_000, step=1000)
    assert found == {"wide": [expected]}


def test_the_simulator_checks_its_parameters_and_constants():
    offset = 0

    class Dose(InInit):
        def update(self, n):
            return self.Cell(u=self.kept, wide=n(0).f[0] * self.gain + offset)

    with pytest.raises(hg.ModelError, match="300, from gain, does not fit uint8"):
        hg.Simulator(Dose, 4, backend="cpu")
    sim = hg.Simulator(Dose(gain=2, loss=0.25), 4, backend="cpu")
    for words, values in (("does not fit", {"gain": -1}), ("derives kept", {"loss": 0.1})):
        with pytest.raises(hg.ModelError, match=words):
            sim.set(**values)
    sim.write("f", 3)
    sim.run_to(1)
    assert (sim.max("u"), sim.max("wide")) == (0.75, 6)


def test_numpy_1_gives_the_types_of_numpy_2(python):
    code = """
        class Slab(hg.Model):
            class Cell:
                u: np.float32

            stencil = hg.star(1, 0)

            def update(self, n):
                return self.Cell(np.float32(0.1) / 3 * n(0).u)

        print("double" in hg.source(Slab))
        THIRD = np.float32(0.1) / 3
        RATE = 2 * THIRD

        class Outside(Slab):
            def update(self, n):
                return self.Cell(RATE * n(0).u)

        try:
            print("double" in hg.source(Outside))
        except hg.ModelError as error:
            print(error)
    """
    inside, outside = python(code, NPY_PROMOTION_STATE="legacy").stdout.splitlines()
    assert inside == "False"
    assert "NumPy 1 makes THIRD float64" in outside if IS_NUMPY_1 else outside == "False"


@pytest.mark.parametrize(
    "name, value, meant",
    [
        ("inital", lambda self, site: 0, "initial"),
        ("initial_condition", lambda self, site: 0, "initial"),
        ("stable_timestep", lambda self, n: 0, "stable_dt"),
        ("boundaries", lambda self, ghost: 0, "boundary"),
        ("Update", lambda self, n: 0, "update"),
        ("scratch", ["u"], "Scratch"),
        ("remember_previous", True, "remembers_previous"),
    ],
)
def test_a_misspelt_name(name, value, meant):
    model = rod(**{name: value}) if meant != "update" else type("Case", (InInit,), {name: value})
    with pytest.raises(hg.ModelError, match=f"nothing uses Case.{name}: name it {meant} "):
        hg.source(model)


def test_a_helper_may_have_a_near_name():
    class Helped(Rod):
        def initial_value(self, site):
            return 7.5

        def medium(self, site):
            return self.Medium(self.initial_value(site) > site.coordinates.x)

    assert "7.5" in hg.source(Helped)


def shift(self, n):
    return self.Cell(u=n(-1).u, wide=n(0).wide + 1)


@pytest.mark.parametrize(
    "words, members",
    [
        ("boundary gives no u", {"boundary": lambda self, ghost: self.Cell(wide=1)}),
        ("is Scratch", {"Scratch": "wide", "stable_dt": lambda self, n: n(0).wide}),
        (
            "boundary cannot read wide",
            {
                "Layers": hg.Layer("wide", 2, hg.Face.x_low),
                "boundary": lambda self, ghost: self.Cell(u=ghost.inside().wide),
            },
        ),
    ],
)
def test_a_read_that_would_give_zero(words, members):
    with pytest.raises(hg.ModelError, match=words):
        hg.source(rod(update=shift, **members))


def test_a_boundary_may_leave_out_what_no_neighbour_reads():
    text = hg.source(rod(update=shift, boundary=lambda self, ghost: self.Cell(u=7.5)))
    assert "cell.u = 7.5F;" in text
