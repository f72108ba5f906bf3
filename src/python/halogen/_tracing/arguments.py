"""What a model's functions are given while they are traced: `n`, `ghost`, `site` and `self`."""

import copy
from typing import Any, NoReturn

import numpy as np

from .._declarations import Fields
from .._errors import lacking, mistake
from .._vectors import Vec
from .values import BOOL, FLOAT, INT, DType, Graph, Value, kind_of, whole_number

INT32 = np.dtype(np.int32)
ARGUMENTS = ("n", "ghost", "site", "stage", "cell")


class TracedTable:
    def __init__(self, graph: Graph, text: str, dtype: DType) -> None:
        self._graph, self._text, self.dtype = graph, text, dtype

    def __getitem__(self, index: Any) -> Value:
        if kind_of(index)[0].kind not in "iu":
            raise mistake("a table's index is an integer: use .astype(int)")
        if not isinstance(index, Value) and index < 0:
            raise mistake("a table does not count from its end: use .size() - 1")
        return self._graph.make(f"{self._text}[{{0}}]", self.dtype, self._graph.typed(index, INT))

    def size(self) -> Value:
        return self._graph.make(f"{self._text}.size()", INT, weak=True)

    def __len__(self) -> NoReturn:
        raise mistake("a table's length is not known while the model is traced: use .size()")

    __iter__ = __len__


def traced_model(model: Any, graph: Graph) -> Any:
    """A copy whose members are values of the graph."""
    traced = copy.copy(model)
    for name, member in model._members.items():
        text, number = f"this->{name}" if name in ARGUMENTS else name, member.number
        if member.role == "table":
            setattr(traced, name, TracedTable(graph, text, number.dtype))
        else:
            setattr(traced, name, graph.make(text, number.dtype, weak=number.is_weak))
            getattr(traced, name).is_constant = True
    return traced


class Argument:
    def __init__(self, model: Any, graph: Graph, name: str) -> None:
        self._model, self._graph, self._name = model, graph, name
        self._unnumbered: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        known = [each for each in dir(self) if not each.startswith("_")]
        raise mistake(lacking(f"this function's {self._name}", "member", name, known))

    def _number(self, text: str, dtype: DType, weak: bool = False) -> Value:
        return self._graph.make(f"{self._name}.{text}", dtype, weak=weak)

    def _vec(self, text: str, dtype: DType, weak: bool = False) -> Vec:
        axes = "xyz"[: self._model.stencil.dims]
        return Vec(self._number(f"{text}.{axis}", dtype, weak) for axis in axes)

    def _struct(
        self, kind: str, text: str, *operands: Value, offset: tuple[int, ...] | None = None
    ) -> Any:
        struct: type[Fields] | None = getattr(self._model, kind, None)
        if struct is None:
            raise mistake(f"the model has no class {kind}")
        found = struct()
        for name, number in struct._types.items():
            parts = []
            for i in range(number.length) if number.length else [None]:
                whole = f"{text}.{name}{'' if i is None else f'[{i}]'}"
                is_half = number.stored != number.dtype
                parts.append(
                    self._graph.make(
                        f"float{{{{{whole}}}}}" if is_half else whole, number.dtype, *operands
                    )
                )
                if offset is not None:
                    parts[-1].read = (f"{kind}::{name}", i, offset)
            setattr(found, name, parts if number.length else parts[0])
        return found

    def _draw(self, kind: str, draw: Any) -> Value:
        if draw is None and kind in self._unnumbered:
            raise mistake(f"two calls of {kind}() give the same number: number them 0, 1, 2...")
        if draw is None:
            self._unnumbered.add(kind)
        which = self._graph.typed(0 if draw is None else draw, INT32)
        return self._graph.make(f"{self._name}.{kind}({{0}})", FLOAT, which)

    def _widened(self, text: str) -> Value:
        """A Python int, of what C++ holds in 32 bits."""
        return self._graph.make(f"std::int64_t{{{{{self._name}.{text}}}}}", INT, weak=True)


class Site(Argument):
    """For `initial` and `medium`."""

    def __init__(self, model: Any, graph: Graph, has_medium: bool) -> None:
        super().__init__(model, graph, "site")
        self.position, self.coordinates = (
            self._vec("position", INT32),
            self._vec("coordinates", FLOAT),
        )
        self.size = Vec(self._widened(f"size.{axis}") for axis in "xyz"[: model.stencil.dims])
        self.spacing, self.dt = self._vec("spacing", FLOAT, True), self._number("dt", FLOAT, True)
        if has_medium:
            self.medium = self._struct("Medium", "site.medium")

    def random(self, draw: Any = None) -> Value:
        return self._draw("random", draw)

    def normal(self, draw: Any = None) -> Value:
        return self._draw("normal", draw)


class Place(Argument):
    def position(self) -> Vec:
        return self._vec("position()", INT32)

    def size(self) -> Vec:
        return Vec(self._widened(f"size().{axis}") for axis in "xyz"[: self._model.stencil.dims])

    def coordinates(self) -> Vec:
        return self._vec("coordinates()", FLOAT)

    def spacing(self) -> Vec:
        return self._vec("spacing()", FLOAT, True)


class Timed(Place):
    def step(self) -> Value:
        return self._number("step()", INT, True)

    def time(self) -> Value:
        return self._number("time()", FLOAT, True)

    def dt(self) -> Value:
        return self._number("dt()", FLOAT, True)


class Alone(Place):
    """For `stable_dt`."""

    def _offset(self, given: tuple[Any, ...], is_read: bool = True) -> tuple[tuple[int, ...], str]:
        stencil = self._model.stencil
        if len(given) == 1 and isinstance(given[0], (tuple, list, np.ndarray)):
            given = tuple(given[0])
        offset = tuple(map(whole_number, given))
        text = ", ".join(map(str, offset))
        if len(offset) != stencil.dims:
            raise mistake(f"a neighbour needs {stencil.dims} offsets, one for each axis")
        if is_read and not stencil.contains(offset):
            raise mistake(f"the offset ({text}) is outside the stencil, which is hg.{stencil}")
        return offset, text

    def __call__(self, *given: Any) -> Any:
        offset, text = self._offset(given)
        if any(offset) and not isinstance(self, Neighbours):
            raise mistake("stable_dt sees only its own cell, and the media")
        return self._struct("Cell", f"n({text})", offset=offset)

    def medium(self, *given: Any) -> Any:
        offset, text = self._offset(given or (0,) * self._model.stencil.dims)
        return self._struct("Medium", f"n.medium({text if any(offset) else ''})", offset=offset)


class Neighbours(Alone, Timed):
    """For `update`, `output` and the functions of reductions."""

    def previous(self) -> Any:
        if not getattr(self._model, "remembers_previous", False):
            raise mistake("n.previous() needs 'remembers_previous = True' in the model")
        return self._struct("Cell", "n.previous()")

    def inside(self, *given: Any) -> Value:
        return self._number(f"inside({self._offset(given, is_read=False)[1]})", BOOL)

    def has(self, field: str) -> Value:
        if field not in self._model.Cell._types:
            raise mistake(lacking("Cell", "field", field, self._model.Cell._types))
        return self._number(f"has(&Cell::{field})", BOOL)

    def random(self, draw: Any = None) -> Value:
        return self._draw("random", draw)

    def normal(self, draw: Any = None) -> Value:
        return self._draw("normal", draw)


class Ghost(Timed):
    """For `boundary`."""

    def face(self) -> Value:
        return self._graph.make("static_cast<int>(ghost.face())", INT32)

    def axis(self) -> Value:
        return self._number("axis()", INT32)

    def stage(self) -> Value:
        return self._number("stage()", INT32)

    def depth(self) -> Value:
        return self._number("depth()", INT32)

    def inside(self, k: Any = 0) -> Any:
        if not isinstance(k, Value) and not 0 <= whole_number(k) <= self._model.stencil.radius:
            raise mistake(
                f"ghost.inside({k}) is outside the stencil, which is hg.{self._model.stencil}"
            )
        return self._struct("Cell", "ghost.inside({0})", self._graph.typed(k, INT32))

    def medium(self) -> Any:
        return self._struct("Medium", "ghost.medium()")
