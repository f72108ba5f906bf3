"""A model's class, and what it declares."""

import copy
import functools
import inspect
import sys
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ._declarations import Described, Fields, Layer, Table, names_in
from ._errors import InputError, lacking, mistake
from ._numbers import Number, complex_of, converted
from ._promotion import numpy2_promotion

STRUCTS = ("Cell", "Medium", "Output", "Monitors")
SETTINGS = (
    *STRUCTS,
    *"name stencil stages remembers_previous max_fused_steps Scratch Layers offsets stretched".split(),
)
TRACED = (
    "update",
    "initial",
    "initial_previous",
    "medium",
    "boundary",
    "output",
    "stable_dt",
    "active",
)
HOOKS = (*TRACED, "prepare", "monitors", "converged")
# Where a user's struct has one of these, it wins over that of Fields.
ARITHMETIC = [f"__{name}__" for name in "add radd sub mul rmul truediv neg".split()]


@dataclass(frozen=True)
class Member:
    role: str  # "parameter", "derived" or "table"
    number: Number
    described: Described

    def is_by_member(self, value: Any) -> bool:
        """Whether the value has one more axis, along which a run's members lie."""
        return np.ndim(value) == 1 + (self.role == "table")

    def checked(self, name: str, value: Any) -> Any:
        """The value in the member's own type."""
        dtype = self.number.dtype
        if self.role == "table":
            values = converted(value, dtype, f"the table {name}")
            if values.ndim != 1:
                raise InputError(
                    f"the table {name} needs a 1-D array, not the shape {values.shape}"
                )
            return values
        number = converted(value, dtype, name)
        if number.ndim != 0:
            raise InputError(f"{name} needs one number")
        return number.item() if self.number.is_weak else number[()]


def annotations_of(owner: type, names: dict[str, Any]) -> dict[str, Any]:
    """Those that are text may use `names`. They are evaluated once, as those may be a function's."""
    found: dict[str, Any] = {}
    for base in reversed(owner.__mro__):
        if base not in (Model, Fields, object):
            try:
                own = inspect.get_annotations(base, locals=names | dict(vars(base)), eval_str=True)
            except NameError as error:
                raise mistake(f"in the types of {base.__name__}, {error}", base) from None
            base.__annotations__ = own
            found |= own
    return {k: v for k, v in found.items() if ClassVar not in (v, typing.get_origin(v))}


def as_fields(declared: type, names: dict[str, Any]) -> type[Fields]:
    if "_types" in vars(declared):
        return declared
    types = {k: Number.named(v, k, declared) for k, v in annotations_of(declared, names).items()}
    if not 1 <= len(types) <= 64:
        raise mistake(
            f"{declared.__name__} needs from 1 to 64 fields, such as 'u: np.float64'", declared
        )
    for name in types:
        if hasattr(declared, name):
            raise mistake(
                f"the field {name} cannot have a default: give it one in initial", declared
            )
    bases: Any = (declared,) if issubclass(declared, Fields) else (Fields, declared)
    own = {name: getattr(declared, name) for name in ARITHMETIC if hasattr(declared, name)}
    return type(
        declared.__name__, bases, own | {"_types": types, "__module__": declared.__module__}
    )


def parts_of(name: str) -> tuple[str, str]:
    return f"{name}_real", f"{name}_imag"


class ComplexMember:
    """Stands for the two members that hold its parts."""

    def __init__(self, name: str) -> None:
        self._parts = parts_of(name)

    def __get__(self, model: Any, owner: type) -> Any:
        value = complex_of(
            *(getattr(owner if model is None else model, part) for part in self._parts)
        )
        if isinstance(value, np.ndarray):
            value.flags.writeable = False  # A change to this copy would be lost.
        return value


def members_of(
    owner: type, name: str, annotation: Any, inherited: dict[str, Member]
) -> dict[str, Member]:
    """One, or two for the parts of a complex one."""
    role = "parameter"
    if typing.get_origin(annotation) is Table:
        role, annotation = "table", typing.get_args(annotation)[0]
    elif "derived" in getattr(annotation, "__metadata__", ()):
        role = "derived"
    number = Number.named(annotation, name, owner)
    if number.users_shape or number.stored == np.float16:
        raise mistake(f"{name} must be one number, or an hg.Table, and not of Half", owner)
    default = getattr(owner, name, None)
    if default is None and role == "parameter":
        raise mistake(f"the parameter {name} needs a default", owner)
    if not isinstance(default, Described):
        base = inherited.get(parts_of(name)[0] if number.is_complex else name)
        like = base.described if base else Described(None, "", {})
        empty = () if role == "table" else 0
        default = Described(empty if default is None else default, like.help, like.bounds)
    if not number.is_complex:
        return {name: Member(role, number, default)}
    if default.bounds:
        raise mistake(f"the complex parameter {name} cannot have bounds", owner)
    real = Number(number.stored, is_weak=number.is_weak)
    return {
        part: Member(role, real, Described(value, default.help, {}))
        for part, value in split(name, default.default).items()
    }


def split(name: str, value: Any) -> dict[str, Any]:
    whole = converted(value, np.dtype(complex), name)
    return dict(zip(parts_of(name), (whole.real[()], whole.imag[()])))


@dataclass(frozen=True)
class Construction:
    """How a model with an __init__ of its own was made."""

    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    attributes: dict[str, Any]  # As __init__ left them.


def noting_construction(init: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(init)
    def wrapper(model: Any, /, *arguments: Any, **keywords: Any) -> None:
        with numpy2_promotion():
            init(model, *arguments, **keywords)
        vars(model).pop("_construction", None)  # That of a base class.
        vars(model)["_construction"] = Construction(arguments, keywords, dict(vars(model)))

    vars(wrapper)["notes_construction"] = True
    return wrapper


class Model:
    """The base of all models. Keyword arguments set parameters and tables."""

    _members: ClassVar[dict[str, Member]] = {}
    _complex: ClassVar[list[str]] = []  # Each of these has two of the members.
    _defined_at: ClassVar[tuple[str, int]]  # A file and a line.

    def __init_subclass__(cls) -> None:
        frame = sys._getframe(1)
        cls._defined_at = frame.f_code.co_filename, frame.f_lineno
        names = dict(frame.f_locals) | dict(vars(cls))
        for name in STRUCTS:
            if inspect.isclass(declared := getattr(cls, name, None)):
                setattr(cls, name, as_fields(declared, names))
        inherited = {
            k: v for base in cls.__mro__[:0:-1] for k, v in vars(base).get("_members", {}).items()
        }
        cls._members, cls._complex = {}, []
        for name, annotation in annotations_of(cls, names).items():
            if name in SETTINGS:
                continue
            members = members_of(cls, name, annotation, inherited)
            if taken := members.keys() & cls._members.keys():
                raise mistake(f"{taken.pop()} is also the name of a part of a complex member", cls)
            cls._members |= members
            if name not in members:
                cls._complex.append(name)
                setattr(cls, name, ComplexMember(name))
        for name, member in cls._members.items():
            setattr(cls, name, member.checked(name, member.described.default))
        for name, value in vars(cls).items():
            if isinstance(value, Described):
                raise mistake(
                    f"the parameter {name} needs a type, as in '{name}: float = ...'", cls
                )

    def __new__(cls, /, *arguments: Any, **keywords: Any) -> Self:
        # Not in __init_subclass__, as a decorator such as dataclass adds its __init__ after that.
        if cls.__init__ is not Model.__init__ and not hasattr(cls.__init__, "notes_construction"):
            cls.__init__ = noting_construction(cls.__init__)  # type: ignore[assignment]
        return super().__new__(cls)

    def __init__(self, **values: Any) -> None:
        for name, value in self._lowered(values).items():
            if name in self._members and self._members[name].is_by_member(value):
                setattr(self, name, converted(value, self._members[name].number.dtype, name).copy())
            else:
                assign_members(self, {name: value})

    def __setattr__(self, name: str, value: Any) -> None:
        """In the copies that Halogen hands out, what would have no effect is refused."""
        if "_is_traced" in vars(self):
            raise mistake(
                f"self.{name} cannot be assigned while the model runs: use a local variable, a "
                "field for what a cell remembers, or the simulator's set in an event"
            )
        if name in self._complex:
            for part, number in split(name, value).items():
                setattr(self, part, number)
            return
        if name in vars(self).get("_pinned", ()):  # While __init__ is tried with other parameters.
            return
        settable = vars(self).get("_settable")
        if settable is not None and name not in settable:
            if not settable:
                raise mistake("this model is a copy: change a parameter with the simulator's set")
            missing = lacking(type(self).__name__, "member", name, settable)
            raise mistake(
                f"{missing} (declare what prepare sets as hg.Derived[float], or hg.Table)"
            )
        super().__setattr__(name, value)

    def _declared(self) -> set[str]:
        """The names of its members, and those of the complex ones as wholes."""
        return {*self._members, *self._complex}

    def _lowered(self, values: dict[str, Any]) -> dict[str, Any]:
        """With each complex member's value as those of its parts."""
        lowered: dict[str, Any] = {}
        for name, value in values.items():
            lowered |= split(name, value) if name in self._complex else {name: value}
        return lowered

    def _structs(self) -> dict[str, type[Fields]]:
        """Those whose fields lie on the grid."""
        return {k: getattr(self, k) for k in ("Cell", "Medium", "Output") if hasattr(self, k)}

    def _has(self, hook: str) -> bool:
        """A parameter or a constant may be named `active`, and is then not that function."""
        return callable(getattr(self, hook, None))

    def _scratch(self) -> list[str]:
        return names_in(getattr(self, "Scratch", ()))

    def _layers(self) -> list[Layer]:
        layers = getattr(self, "Layers", ())
        return [layers] if isinstance(layers, Layer) else list(layers)

    def _packages(self) -> set[str]:
        """In which it and its bases are defined."""
        bases = [base for base in type(self).__mro__ if issubclass(base, Model)]
        return {base.__module__.partition(".")[0] for base in bases if base is not Model}

    def __repr__(self) -> str:
        shown = parameters_of(self)
        return f"{type(self).__name__}({', '.join(f'{k}={getattr(self, k)}' for k in shown)})"


def parameters_of(model: Model) -> list[str]:
    return [name for name, member in model._members.items() if member.role == "parameter"]


def assign_members(model: Model, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name not in model._members:
            raise InputError(lacking(type(model).__name__, "parameter", name, model._members))
        setattr(model, name, model._members[name].checked(name, value))


def instance_of(model: Model | type[Model]) -> Any:
    """A copy, or one with the defaults."""
    if isinstance(model, Model):
        free = copy.copy(model)
        vars(free).pop("_settable", None)
        # What a cached property holds may come from parameters, which can change.
        for name in list(vars(free)):
            if isinstance(getattr(type(free), name, None), functools.cached_property):
                del vars(free)[name]
        return free
    if not (inspect.isclass(model) and issubclass(model, Model)):
        raise mistake("a model is a class that derives from hg.Model")
    return model()
