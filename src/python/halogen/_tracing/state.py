"""The Python state that some functions can reach, and whether it has changed.

A trace turns whatever a function takes from outside into a constant. That is right only while those
things stay as they were: global variables, closures, attributes, and what they hold in turn.
"""

import collections
import dis
import functools
import inspect
import itertools
import os
import random
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from .recording import NOT_USERS

PLAIN = (int, float, complex, str, bytes, np.generic, type(None))
CONTAINERS = (list, tuple, set, frozenset, collections.deque)
LIBRARIES = (*NOT_USERS, os.path.dirname(os.__file__) + os.sep)
# Larger arrays and containers are sampled, since they are looked at again after every event.
MOST_ITEMS = 4096


class Probe(NamedTuple):
    path: str  # As the user would write it.
    read: Callable[[], Iterable[Any]]
    seen: tuple[Any, ...]

    def has_changed(self) -> bool:
        now = tuple(self.read())
        return len(now) != len(self.seen) or not all(map(is_same, now, self.seen))


def is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and isinstance(a, PLAIN) and repr(a) == repr(b))


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


@functools.lru_cache(maxsize=1024)
def globals_of(code: types.CodeType) -> list[str]:
    steps = dis.get_instructions(code)
    return sorted({step.argval for step in steps if step.opname.endswith("_GLOBAL")})


def generator_state(value: Any) -> list[Any]:
    if isinstance(value, random.Random):
        return [] if isinstance(value, random.SystemRandom) else [hash(value.getstate())]
    if hasattr(value, "bit_generator"):
        return [repr(value.bit_generator.state)]
    state = value.get_state(legacy=False)
    return [repr(state["state"].pop("key", np.empty(0))[:1].tolist()), repr(state)]


def iterator_state(value: Any) -> list[Any]:
    if isinstance(value, types.GeneratorType):
        frame = value.gi_frame
        return [frame.f_lasti, *frame.f_locals.values()] if frame else []
    if isinstance(value, itertools.count):
        return [repr(value)]
    return [value.__length_hint__()] if hasattr(value, "__length_hint__") else []


def sample(array: Any) -> list[Any]:
    taken: Any = np.asarray(array).flat[:: array.size // MOST_ITEMS + 1]
    return [repr(array.shape), *(taken if array.dtype.hasobject else [taken.tobytes()])]


class State:
    """What can be reached from `roots`, which maps names to functions or objects.

    It follows only the user's own code, and only the attributes whose names that code mentions,
    unless `every_attribute` is set. `packages` count as the user's even where they are installed.
    """

    def __init__(
        self, roots: Mapping[str, Any], packages: Iterable[str] = (), every_attribute: bool = False
    ) -> None:
        self.names = {"__call__", "__getitem__"}  # That the code mentions.
        self.codes: list[types.CodeType] = []
        self._probes: list[Probe] = []
        self._packages, self._every_attribute = set(packages), every_attribute
        self._visited: dict[int, Any] = {}
        self._waiting = list(roots.items())
        self._unmentioned: list[tuple[str, Mapping[str, Any], str]] = []
        while self._waiting:
            while self._waiting:
                self._visit(*self._waiting.pop())
            unmentioned, self._unmentioned = self._unmentioned, []
            for owner, namespace, name in unmentioned:
                if name in self.names:
                    self._watch_name(f"{owner}.{name}", namespace, name)
                else:
                    self._unmentioned.append((owner, namespace, name))

    def changed(self) -> str | None:
        """The name of something that is not as it was."""
        return next((probe.path for probe in self._probes if probe.has_changed()), None)

    def contents(self) -> list[Any]:
        """Equal for two states that hold equal values."""
        return [
            [repr(item) if isinstance(item, PLAIN) else type(item) for item in probe.seen]
            for probe in self._probes
        ] + list(self.codes)

    def _is_users(self, module: str) -> bool:
        found = sys.modules.get(module)
        if found is None or module == "__main__" or module.partition(".")[0] in self._packages:
            return True
        file = vars(found).get("__file__") or ""
        return bool(file) and not (file.startswith(LIBRARIES) or f"-packages{os.sep}" in file)

    def _watch(self, path: str, read: Callable[[], Iterable[Any]]) -> None:
        probe = Probe(path, read, tuple(read()))
        self._probes.append(probe)
        self._waiting += [(path, item) for item in probe.seen if not isinstance(item, PLAIN)]

    def _watch_name(self, path: str, namespace: Mapping[str, Any], name: str) -> None:
        self._watch(path, lambda: [namespace.get(name)])

    def _visit(self, path: str, value: Any) -> None:
        if id(value) in self._visited:
            return
        self._visited[id(value)] = value
        kind = type(value)
        if isinstance(value, np.ndarray):
            self._watch(path, lambda: sample(value))
        elif isinstance(value, dict):
            self._watch(path, lambda: [len(value), *itertools.islice(value.values(), MOST_ITEMS)])
        elif isinstance(value, CONTAINERS):
            self._watch(path, lambda: [len(value), *itertools.islice(value, MOST_ITEMS)])
        elif isinstance(value, random.Random) or kind.__name__ in ("Generator", "RandomState"):
            if kind.__module__.startswith(("random", "numpy.random")):
                self._watch(path, lambda: generator_state(value))
        elif isinstance(value, types.FunctionType):
            self._visit_function(value)
        elif isinstance(value, types.MethodType):
            self._waiting += [("self", value.__self__), (path, value.__func__)]
        elif isinstance(value, functools.partial):
            self._waiting += [(path, part) for part in (value.func, value.args, value.keywords)]
        elif isinstance(value, (staticmethod, classmethod)):
            self._waiting.append((path, value.__func__))
        elif isinstance(value, property):
            self._waiting.append((path, value.fget))
        elif isinstance(value, functools.cached_property):
            self._waiting.append((path, value.func))
        elif isinstance(value, types.ModuleType):
            if self._is_users(value.__name__):
                self._unmentioned += [(path, vars(value), name) for name in vars(value)]
        elif isinstance(value, type):
            self._visit_class(path, value)
            self._waiting.append((path, inspect.getattr_static(value, "__init__")))
        elif kind.__module__.startswith("halogen.") and kind.__name__ == "Flag":
            self._watch(f"{path}.value", lambda: [value.value])
        elif isinstance(value, types.SimpleNamespace) or kind.__name__ == "Namespace":
            self._visit_instance(path, value)
        elif self._is_users(kind.__module__):
            self._visit_class(path, kind)
            self._visit_instance(path, value)
        elif isinstance(value, Iterator):
            self._watch(path, lambda: iterator_state(value))

    def _visit_function(self, function: types.FunctionType) -> None:
        if hasattr(function, "__wrapped__"):
            self._waiting.append((function.__name__, function.__wrapped__))
        if not self._is_users(function.__globals__.get("__name__", "")):
            return
        for code in codes_in(function.__code__):
            self.codes.append(code)
            self.names.update(code.co_names, (c for c in code.co_consts if isinstance(c, str)))
            for name in globals_of(code):
                self._watch_name(name, function.__globals__, name)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            if name != "__class__":  # Python's own, for super().
                self._watch(name, functools.partial(contents_of, cell))
        if defaults := (function.__defaults__ or ()) + (*(function.__kwdefaults__ or {}).values(),):
            self._waiting.append((f"a default of {function.__name__}", defaults))
        self._visit_instance(function.__name__, function)

    def _visit_class(self, path: str, kind: type) -> None:
        for base in kind.__mro__:
            if self._is_users(base.__module__):
                self._unmentioned += [(path, vars(base), name) for name in vars(base)]

    def _visit_instance(self, path: str, value: Any) -> None:
        namespace = getattr(value, "__dict__", {})
        for name in namespace:
            if self._every_attribute and name != "_construction":
                self._watch_name(f"{path}.{name}", namespace, name)
            else:
                self._unmentioned.append((path, namespace, name))


def contents_of(cell: types.CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # The variable has no value yet.
        return []


def global_generators() -> State:
    """Those behind the functions of `random` and `np.random`."""
    generators = {"random": random.random, "np.random": np.random.random}
    return State({name: function.__self__ for name, function in generators.items()})  # type: ignore[attr-defined]
