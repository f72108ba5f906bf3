"""What a model's functions are given while they are traced: `n`, `ghost`, `site` and `self`."""

import copy
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from .._errors import lacking, mistake
from .._ir.graph import Field, Node, Offset, Read
from .._ir.model import centre_of, width_of
from .._ir.operations import BOOL, FLOAT, INT, INT32, DType, Op
from .._model import parts_of
from .._numbers import Number
from .._vectors import Vec
from .cells import copy_of_cell
from .complex_values import Complex
from .recording import Recording
from .values import Value, kind_of, node_of, whole_number

FURTHEST_PLACE = 64


class NoNumber:
    """Refuses what Python would otherwise answer with a plain True or False."""

    def _refuse(self, *operands: Any, **options: Any) -> NoReturn:
        raise mistake(self._advice())

    def _advice(self) -> str:
        raise NotImplementedError

    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __pow__ = __neg__ = __invert__ = _refuse
    __and__ = __rand__ = __or__ = __ror__ = __array_ufunc__ = _refuse
    __hash__ = object.__hash__


class Uncalled(NoNumber):
    """A method of `n` or its kin."""

    def __init__(self, function: Callable[..., Any], owner: Any) -> None:
        self._function, self._owner = function, owner

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._function(self._owner, *arguments, **options)

    def _advice(self) -> str:
        name = self._function.__name__
        return f"{name} is a method: call it, as in {self._owner._name}.{name}()"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self._refuse()


def method(function: Callable[..., Any]) -> Any:
    return property(lambda owner: Uncalled(function, owner))


class TracedTable(NoNumber):
    def __init__(self, recording: Recording, member: str, dtype: DType) -> None:
        self._recording, self._member, self.dtype = recording, member, dtype
        self._name = f"self.{member}"

    def _advice(self) -> str:
        return f"the table {self._member} is no number: index it, as in {self._name}[i]"

    def __getitem__(self, index: Any) -> Value:
        if kind_of(index)[0].kind not in "iu":
            raise mistake("a table's index is an integer: use .astype(int)")
        if not isinstance(index, Value) and index < 0:
            raise mistake("a table does not count from its end: use .size() - 1")
        at = node_of(index, INT, self._recording)
        node = self._recording.add(Op.TABLE, self.dtype, at, detail=self._member)
        return Value(self._recording, node)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise mistake("a table cannot be changed while the model runs: fill it in prepare")

    @method
    def size(self) -> Value:
        node = self._recording.add(Op.TABLE_SIZE, INT, detail=self._member)
        return Value(self._recording, node, is_weak=True)

    def __len__(self) -> NoReturn:
        raise mistake("a table's length is not known while the model is traced: use .size()")

    __iter__ = __len__


class ComplexTable(TracedTable):
    def __init__(self, real: TracedTable, imag: TracedTable) -> None:
        super().__init__(real._recording, real._member, np.result_type(real.dtype, np.complex64))
        self._name, self._parts = real._name.removesuffix("_real"), (real, imag)

    def __getitem__(self, index: Any) -> Any:
        return Complex(*(part[index] for part in self._parts))


def as_declared(parts: list[Value], number: Number) -> Any:
    """A field's value, from the engine's list of its numbers."""
    items: list[Any] = list(map(Complex, parts[::2], parts[1::2])) if number.is_complex else parts
    for length in reversed(number.users_shape):
        items = [items[i : i + length] for i in range(0, len(items), length)]
    return items[0]


def traced_self(model: Any, recording: Recording) -> Any:
    """A copy of the model whose members are traced, and to which nothing can be assigned."""
    traced = copy.copy(model)
    for name, member in model._members.items():
        dtype = member.number.dtype
        vars(traced)[name] = (
            TracedTable(recording, name, dtype)
            if member.role == "table"
            else Value(
                recording, recording.add(Op.MEMBER, dtype, detail=name), member.number.is_weak
            )
        )
    for name in model._complex:
        real, imag = (vars(traced)[part] for part in parts_of(name))
        vars(traced)[name] = (Complex if isinstance(real, Value) else ComplexTable)(real, imag)
    vars(traced)["_is_traced"] = True
    return traced


class Argument(NoNumber):
    _name = "n"
    _model: Any
    _fields: dict[str, Field]
    _recording: Recording
    _cells: dict[Any, dict[str, Any]]
    _unnumbered: set[Op]

    def __init__(self, model: Any, fields: dict[str, Field], recording: Recording) -> None:
        vars(self).update(_model=model, _fields=fields, _recording=recording)
        vars(self).update(_cells={}, _unnumbered=set())

    def _advice(self) -> str:
        return f"{self._name} is no number or condition: take one of its members"

    def __getattr__(self, name: str) -> Any:
        known = [each for each in dir(self) if not each.startswith("_")]
        raise mistake(lacking(f"this function's {self._name}", "member", name, known))

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise mistake(f"{self._name}.{name} cannot be assigned: return the new values")

    def _value(
        self, op: Op, dtype: DType, *operands: Node, detail: Any = None, is_weak: bool = False
    ) -> Value:
        node = self._recording.add(op, dtype, *operands, detail=detail)
        return Value(self._recording, node, is_weak)

    def _vec(self, op: Op, dtype: DType, is_weak: bool = False) -> Vec:
        axes = "xyz"[: self._model.stencil.dims]
        return Vec(self._value(op, dtype, detail=axis, is_weak=is_weak) for axis in axes)

    def _widths(self, offset: Offset) -> Vec:
        kinds = (width_of(self._model, axis, offset) for axis in "xyz"[: len(offset)])
        return Vec(self._value(op, FLOAT, detail=detail, is_weak=True) for op, detail in kinds)

    def _centre(self) -> Offset:
        return (0,) * int(self._model.stencil.dims)

    def _cell(
        self, struct: str, offset: Offset, is_previous: bool = False, inward: Node | None = None
    ) -> Any:
        """A new copy of the Cell or the Medium at that offset, or `inward` cells from the face."""
        if not hasattr(self._model, struct):
            raise mistake(f"the model has no class {struct}")
        op, operands = (Op.READ, ()) if inward is None else (Op.READ_INWARD, (inward,))

        def read(field: Field, component: int | None) -> Value:
            detail = Read(field, component, offset, is_previous)
            return self._value(op, field.number.dtype, *operands, detail=detail)

        key = (struct, offset, is_previous, inward)
        if key not in self._cells:
            self._cells[key] = {
                name: as_declared([read(field, i) for i in field.components], field.number)
                for name, field in self._fields.items()
                if field.struct == struct
            }
        return copy_of_cell(getattr(self._model, struct), self._cells[key], self._recording)

    def _draw(self, op: Op, draw: Any) -> Value:
        if draw is None and op in self._unnumbered:
            raise mistake(
                f"two calls of {op.name.lower()}() give the same number: number them 0, 1, 2..."
            )
        if draw is None:
            self._unnumbered.add(op)
        return self._value(op, FLOAT, node_of(0 if draw is None else draw, INT32, self._recording))


class Drawing(Argument):
    @method
    def random(self, draw: Any = None) -> Value:
        return self._draw(Op.RANDOM, draw)

    @method
    def normal(self, draw: Any = None) -> Value:
        return self._draw(Op.NORMAL, draw)


class Site(Drawing):
    """For `medium`."""

    _name = "site"

    def __init__(self, model: Any, fields: dict[str, Field], recording: Recording) -> None:
        super().__init__(model, fields, recording)
        vars(self).update(
            position=self._vec(Op.POSITION, INT),
            coordinates=self._vec(Op.COORDINATE, FLOAT),
            size=self._vec(Op.SIZE, INT, is_weak=True),
            spacing=self._widths(self._centre()),
            dt=self._value(Op.DT, FLOAT, is_weak=True),
        )


class SiteWithMedium(Site):
    """For `initial` and `initial_previous`."""

    def __init__(self, model: Any, fields: dict[str, Field], recording: Recording) -> None:
        super().__init__(model, fields, recording)
        if hasattr(model, "Medium"):
            vars(self)["medium"] = self._cell("Medium", self._centre())


class Place(Argument):
    @method
    def position(self) -> Vec:
        return self._vec(Op.POSITION, INT)

    @method
    def size(self) -> Vec:
        return self._vec(Op.SIZE, INT, is_weak=True)

    def _offset(self, given: tuple[Any, ...], is_read: bool = True) -> Offset:
        stencil = self._model.stencil
        if len(given) == 1 and isinstance(given[0], (tuple, list, np.ndarray)):
            given = tuple(given[0])
        offset = tuple(map(whole_number, given))
        if len(offset) != stencil.dims:
            raise mistake(f"a neighbour needs {stencil.dims} offsets, one for each axis")
        if is_read and not stencil.contains(offset):
            text = ", ".join(map(str, offset))
            raise mistake(f"the offset ({text}) is outside the stencil, which is hg.{stencil}")
        return offset

    def _near(self, given: tuple[Any, ...]) -> Offset:
        offset = self._offset(given or self._centre(), is_read=False)
        if any(abs(cells) > FURTHEST_PLACE for cells in offset):
            raise mistake(f"coordinates and spacing take offsets of up to {FURTHEST_PLACE} cells")
        return offset

    @method
    def coordinates(self, *given: Any) -> Vec:
        offset = self._near(given)
        kinds = (centre_of(axis, offset) for axis in "xyz"[: len(offset)])
        return Vec(self._value(op, FLOAT, detail=detail) for op, detail in kinds)

    @method
    def spacing(self, *given: Any) -> Vec:
        return self._widths(self._near(given))


class Timed(Place):
    @method
    def step(self) -> Value:
        return self._value(Op.STEP, INT, is_weak=True)

    @method
    def time(self) -> Value:
        return self._value(Op.TIME, FLOAT, is_weak=True)

    @method
    def dt(self) -> Value:
        return self._value(Op.DT, FLOAT, is_weak=True)


class Alone(Place):
    """For `stable_dt`."""

    def __call__(self, *given: Any) -> Any:
        offset = self._offset(given)
        if any(offset):
            raise mistake("stable_dt sees only its own cell, and the media")
        return self._cell("Cell", offset)

    @method
    def medium(self, *given: Any) -> Any:
        return self._cell("Medium", self._offset(given or self._centre()))


class Media(Alone):
    """For `active`."""

    def __call__(self, *given: Any) -> Any:
        raise mistake("active sees only the media: for a mask that changes, use hg.where in update")

    @method
    def inside(self, *given: Any) -> Value:
        return self._value(Op.INSIDE, BOOL, detail=self._offset(given, is_read=False))


class Neighbours(Media, Timed, Drawing):
    """For `update`, `output` and the functions of reductions."""

    def __call__(self, *given: Any) -> Any:
        return self._cell("Cell", self._offset(given))

    @method
    def previous(self) -> Any:
        if not getattr(self._model, "remembers_previous", False):
            raise mistake("n.previous() needs 'remembers_previous = True' in the model")
        return self._cell("Cell", self._centre(), is_previous=True)

    @method
    def has(self, field: str) -> Value:
        if field not in self._model.Cell._types:
            raise mistake(lacking("Cell", "field", field, self._model.Cell._types))
        return self._value(Op.HAS, BOOL, detail=field)


class Ghost(Timed):
    """For `boundary`."""

    _name = "ghost"

    @method
    def face(self) -> Value:
        return self._value(Op.FACE, INT32)

    @method
    def axis(self) -> Value:
        return self._value(Op.AXIS, INT32)

    @method
    def stage(self) -> Value:
        return self._value(Op.STAGE, INT32)

    @method
    def depth(self) -> Value:
        return self._value(Op.DEPTH, INT32)

    @method
    def inside(self, k: Any = 0) -> Any:
        if not isinstance(k, Value) and not 0 <= whole_number(k) <= self._model.stencil.radius:
            raise mistake(
                f"ghost.inside({k}) is outside the stencil, which is hg.{self._model.stencil}"
            )
        return self._cell("Cell", self._centre(), inward=node_of(k, INT32, self._recording))

    @method
    def medium(self) -> Any:
        return self._cell("Medium", self._centre())
