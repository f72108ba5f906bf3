"""A model's class, and what it declares."""

import copy
import inspect
import typing
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ._declarations import Described, Fields, Number, Table
from ._errors import InputError, lacking, mistake

STRUCTS = ("Cell", "Medium", "Output", "Monitors")
SETTINGS = (
    *STRUCTS,
    *"name stencil stages remembers_previous max_fused_steps Scratch Layers offsets".split(),
)


@dataclass(frozen=True)
class Member:
    role: str  # "parameter", "derived" or "table"
    number: Number
    described: Described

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


def converted(values: Any, dtype: np.dtype[Any], name: str) -> Any:
    """A contiguous array. Floating-point types round; the others take only their own values."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} takes real numbers, not {given.dtype}")
    with np.errstate(all="ignore"):
        found = np.asarray(given, dtype, order="C")
        if given.dtype != dtype:
            lost = np.isinf(found) & np.isfinite(given) if dtype.kind == "f" else found != given
            if lost.any():
                raise InputError(f"{name} is of type {dtype}, and cannot hold {given[lost][0]}")
    return found


def annotations_of(owner: type) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for base in reversed(owner.__mro__):
        if base not in (Model, Fields):
            found |= inspect.get_annotations(base, eval_str=True)
    return {k: v for k, v in found.items() if ClassVar not in (v, typing.get_origin(v))}


def as_fields(declared: type) -> type[Fields]:
    if "_types" in vars(declared):
        return declared
    types = {k: Number.named(v, k, declared) for k, v in annotations_of(declared).items()}
    if not 1 <= len(types) <= 64:
        raise mistake(
            f"{declared.__name__} needs from 1 to 64 fields, such as 'u: np.float64'", declared
        )
    for name in types:
        if hasattr(declared, name):
            raise mistake(
                f"the field {name} cannot have a default: give it one in initial", declared
            )
    bases = (declared,) if issubclass(declared, Fields) else (declared, Fields)
    return type(declared.__name__, bases, {"_types": types, "__module__": declared.__module__})


def member_of(owner: type, name: str, annotation: Any, inherited: Member | None) -> Member:
    role = "parameter"
    if typing.get_origin(annotation) is Table:
        role, annotation = "table", typing.get_args(annotation)[0]
    elif "derived" in getattr(annotation, "__metadata__", ()):
        role = "derived"
    number = Number.named(annotation, name, owner)
    if number.length is not None or number.stored == np.float16:
        raise mistake(f"{name} must be one number, or an hg.Table, and not of Half", owner)
    default = getattr(owner, name, None)
    if default is None and role == "parameter":
        raise mistake(f"the parameter {name} needs a default", owner)
    if not isinstance(default, Described):
        like = inherited.described if inherited else Described(None, "", {})
        empty = () if role == "table" else 0
        default = Described(empty if default is None else default, like.help, like.bounds)
    return Member(role, number, default)


class Model:
    """The base of all models. Keyword arguments set parameters and tables."""

    _members: ClassVar[dict[str, Member]] = {}

    def __init_subclass__(cls) -> None:
        for name in STRUCTS:
            if inspect.isclass(declared := getattr(cls, name, None)):
                setattr(cls, name, as_fields(declared))
        cls._members = {
            name: member_of(cls, name, annotation, cls._members.get(name))
            for name, annotation in annotations_of(cls).items()
            if name not in SETTINGS
        }
        for name, member in cls._members.items():
            setattr(cls, name, member.checked(name, member.described.default))

    def __init__(self, **values: Any) -> None:
        assign_members(self, values)

    def __repr__(self) -> str:
        shown = [name for name, member in self._members.items() if member.role == "parameter"]
        return f"{type(self).__name__}({', '.join(f'{k}={getattr(self, k)}' for k in shown)})"


def assign_members(model: Model, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name not in model._members:
            raise InputError(lacking(type(model).__name__, "parameter", name, model._members))
        setattr(model, name, model._members[name].checked(name, value))


def instance_of(model: Model | type[Model]) -> Any:
    """A copy, or one with the defaults."""
    if isinstance(model, Model):
        return copy.copy(model)
    if not (inspect.isclass(model) and issubclass(model, Model)):
        raise mistake("a model is a class that derives from hg.Model")
    return model()
