"""Spells types, numbers and text in C++."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._model import SETTINGS, TRACED

RESERVED = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class compl concept const const_cast consteval constexpr constinit continue co_await
    co_return co_yield decltype default delete do double dynamic_cast else enum explicit export extern
    false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
    operator or or_eq private protected public register reinterpret_cast requires return short signed
    sizeof static static_assert static_cast struct switch template this thread_local throw true try
    typedef typeid typename union unsigned using virtual void volatile wchar_t while xor xor_eq
    errno stdin stdout stderr NULL NAN INFINITY EOF EDOM EIO std halogen numpy""".split()
)
# What a model's struct has beside its parameters and tables.
STRUCTS_OWN = (*SETTINGS, *TRACED, "prepare", "help", "reads", "Writes", "Local")
ADDED_BY_PASSES = ("active", "term", "Terms", "MediumTerms")


def member_name(name: str) -> str:
    """Of a parameter or table: its own, unless C++ or the passes need that."""
    return f"halogen_{name}" if name in (*RESERVED, *ADDED_BY_PASSES) else name


def cpp_type(dtype: np.dtype[Any]) -> str:
    named = {"bool": "bool", "float16": "halogen::Half", "float32": "float", "float64": "double"}
    return named.get(dtype.name, f"std::{dtype.name}_t")


def literal(value: Any, dtype: np.dtype[Any]) -> str:
    if dtype.kind == "b":
        return "true" if value else "false"
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            number = dtype.type(value)
        if np.isfinite(number):
            if dtype == np.float64:
                return repr(float(number))
            if "e" in repr(float(number)):
                return f"{np.format_float_scientific(number)}F"
            return f"{np.format_float_positional(number, trim='0')}F"
        special = "quiet_NaN" if np.isnan(number) else "infinity"
        return f"{'-' if number < 0 else ''}std::numeric_limits<{cpp_type(dtype)}>::{special}()"
    limits, value = np.iinfo(dtype), int(value)
    if value == limits.min < 0:
        return f"std::numeric_limits<{cpp_type(dtype)}>::min()"
    suffix = "U" if value >= 2**63 else ""
    return str(value) if dtype == np.int32 else f"{cpp_type(dtype)}{{{value}{suffix}}}"


def quoted(text: str) -> str:
    plain = re.compile(rb"[ !#-\[\]-~]")
    return (
        '"'
        + "".join(chr(b) if plain.match(bytes([b])) else f"\\{b:03o}" for b in text.encode())
        + '"'
    )


def block(opening: str, lines: Iterable[str], closing: str = "}") -> list[str]:
    return [opening, *(f"    {line}" if line else "" for line in lines), closing]
