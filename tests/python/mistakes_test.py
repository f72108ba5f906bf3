"""A mistake raises one short error, at the user's own line."""

import inspect
import math

import numpy as np
import pytest

import halogen as hg


class Plain(hg.Model):
    class Cell:
        u: np.float32
        pair: hg.Array[np.int8, 2]

    stencil = hg.star(2, 1)
    count: int = 3
    table: hg.Table[float]

    def update(self, n):
        return n(0, 0)


IN_UPDATE = [
    ("use hg.where", lambda self, n: 1 if n(0, 0).u > 0 else 0),
    ("np.minimum", lambda self, n: min(n(0, 0).u, 1)),
    ("use hg.where", lambda self, n: 0 < n(0, 0).u < 1),
    (r"\(1, 1\) is outside the stencil, which is hg.star\(2, 1\)", lambda self, n: n(1, 1).u),
    ("needs 2 offsets", lambda self, n: n(1).u),
    ("0.5 is no whole number", lambda self, n: n(0.5, 0).u),
    ("use hg.math.exp", lambda self, n: np.exp(n(0, 0).u)),
    ("np.arcsinh has no equivalent", lambda self, n: np.arcsinh(n(0, 0).u)),
    ("use hg.math.asin", lambda self, n: np.arcsin(n(0, 0).u)),
    ("np.mean has no equivalent", lambda self, n: np.mean(n(0, 0).u)),
    ("hg.math for functions", lambda self, n: math.sqrt(n(0, 0).u)),
    ("Cell has no field 'pairs': did you mean 'pair'", lambda self, n: n(0, 0).pairs),
    ("Cell has no field 'v': it has u, pair", lambda self, n: self.Cell(v=1)),
    ("a list of 2 numbers", lambda self, n: self.Cell(pair=1)),
    ("cannot be an index", lambda self, n: range(self.count)),
    ("index is an integer", lambda self, n: self.table[n.time()]),
    ("300 does not fit int8", lambda self, n: n(0, 0).pair[0] + 300),
    ("parentheses", lambda self, n: n(0, 0).u > 0 & n(0, 0).u < 1),
    ("lists of 2 and 3 numbers", lambda self, n: n(0, 0).pair * np.ones(3)),
    ("call it", lambda self, n: n.dt * n(0, 0).u),
    ("bools cannot be added", lambda self, n: (n(0, 0).u > 0) + (n(1, 0).u > 0)),
    ("cannot be an index", lambda self, n: n(0, 0).u in {1, 2}),
    ("from its end", lambda self, n: self.table[-1]),
    ("2-D grid has no z", lambda self, n: n.position().z),
    ("no class Medium", lambda self, n: n.medium()),
    ("remembers_previous", lambda self, n: n.previous()),
    ("number them", lambda self, n: n.random() - n.random()),
    ("did you mean 'position'", lambda self, n: n.postion()),
    ("must return self.Cell", lambda self, n: n(0, 0).u),
    ("must take self and one argument", lambda self, n, stage: n(0, 0)),
]


@pytest.mark.parametrize("words, update", IN_UPDATE)
def test_in_update(words, update):
    with pytest.raises(hg.ModelError, match=words) as caught:
        hg.source(type("Wrong", (Plain,), {"update": update}))
    assert str(caught.value).startswith(f"{__file__}:{inspect.getsourcelines(update)[1]}: ")


def cell(**types):
    return {"Cell": type("Cell", (), {"__annotations__": types})}


@pytest.mark.parametrize(
    "words, members",
    [
        ("needs 'stencil", {"stencil": None}),
        ("from 1 to 64 fields", cell()),
        ("u needs a type such as", cell(u=str)),
        ("u needs a type such as", cell(u=hg.Array[float, 3, 3, 3])),
        ("name 'real' is not defined", cell(u="real")),
        ("rate needs a type", {"rate": hg.parameter(1.0)}),
        ("leave out Local", {"Local": ["u"]}),
        ("cannot be named x", cell(x=float)),
        ("cannot be named double", cell(double=float)),
        ("cannot be named output", {"__annotations__": {"output": float}, "output": 1.0}),
        ("must return a condition", {"active": lambda self, n: None}),
        ("needs a default", {"__annotations__": {"rate": float}}),
        ("no such field as 'v'", {"Scratch": ["v"]}),
        ("need each other", {"output": lambda self, n: 0}),
        ("converged needs", {"converged": lambda self, now: True}),
        ("needs 'remembers_previous", {"initial_previous": lambda self, site: 0}),
        ("only its own cell", {"stable_dt": lambda self, n: n(1, 0).u}),
    ],
)
def test_in_declarations(words, members):
    with pytest.raises(hg.ModelError, match=words):
        hg.source(type("Wrong", (Plain,), members))


def test_what_only_the_compiler_finds_is_one_sentence():
    class Wrong(Plain):
        Layers = hg.Layer("u", 2, hg.Face.z_low)

    with pytest.raises(hg.ModelError, match=r"mistakes_test.py:\d+: A Layer needs [^\n]*has\.$"):
        hg.Simulator(Wrong, (4, 4), backend="cpu")


def test_what_would_have_no_effect():
    class Forgetful(Plain):
        def prepare(self, grid):
            self.rate = 2 * self.count

    with pytest.raises(hg.ModelError, match="hg.Derived"):
        hg.Simulator(Forgetful, (4, 4), backend="cpu")
    sim = hg.Simulator(Plain, (4, 4), backend="cpu")
    for owner in (sim, sim.model()):
        with pytest.raises(hg.InputError, match="set"):
            owner.count = 1
    sim.set(table=[1.0])
    with pytest.raises(ValueError, match="read-only"):
        sim.model().table[0] = 2


def test_parameters():
    for words, values in [
        ("no parameter 'cont'", {"cont": 1}),
        ("cannot hold 1.5", {"count": 1.5}),
    ]:
        with pytest.raises(hg.InputError, match=words):
            Plain(**values)


def test_a_keyword_of_the_wrong_type_is_named():
    with pytest.raises(hg.InputError, match="dt is 'short'"):
        hg.run(Plain, size=(8, 6), steps=1, dt="short", backend="cpu", argv=[])
