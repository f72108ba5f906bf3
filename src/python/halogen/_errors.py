"""The package's exceptions, and the messages that go with them."""

import contextlib
import difflib
import inspect
import os
import re
import traceback
from collections.abc import Iterable, Iterator
from types import TracebackType
from typing import Any

import numpy as np

PACKAGE = os.path.dirname(__file__)


class Error(RuntimeError):
    """The base of all that Halogen raises."""

    __module__ = "halogen"


class InputError(Error):
    """Bad options or input files, or a grid that does not fit."""

    __module__ = "halogen"


class ModelError(InputError):
    """A mistake in a model. The message starts with its file and line."""

    __module__ = "halogen"


class NotReal(ModelError):
    """A complex number where a real one is needed."""


class UnknownName(ModelError, AttributeError):
    pass


def place_of(culprit: Any = None) -> str:
    """Where a function or class is defined; without one, the user's line that is running."""
    if culprit is not None:
        with contextlib.suppress(OSError, TypeError):
            if inspect.isclass(culprit):
                return f"{inspect.getsourcefile(culprit)}:{inspect.getsourcelines(culprit)[1]}"
            code = getattr(culprit, "__code__", None)
            if code is not None and not code.co_filename.startswith(PACKAGE + os.sep):
                return f"{code.co_filename}:{code.co_firstlineno}"
    ours = (PACKAGE + os.sep, os.path.dirname(np.__file__) + os.sep, "<__array_function__")
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if not frame.f_code.co_filename.startswith(ours):
            return f"{frame.f_code.co_filename}:{line}"
    return "halogen"


def mistake(message: str, culprit: Any = None) -> ModelError:
    return ModelError(f"{place_of(culprit)}: {message}")


def lacking(owner: str, kind: str, name: object, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(str(name), names, 1)
    hint = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(names) or 'none'}"
    return f"{owner} has no {kind} '{name}': {hint}"


def users_frames(trace: TracebackType | None) -> list[traceback.FrameSummary]:
    ours = (PACKAGE + os.sep, contextlib.__file__)
    return [frame for frame in traceback.extract_tb(trace) if not frame.filename.startswith(ours)]


def for_engine(error: BaseException, trace: TracebackType | None = None) -> tuple[str, bool]:
    """The message that the engine prints or sends to other ranks, and whether input is at fault."""
    if isinstance(error, Error):
        text = str(error)
    elif isinstance(error, SystemExit):
        text = "sys.exit was called in the middle of a run: end it with the simulator's stop"
    else:
        lines = traceback.format_list(users_frames(trace or error.__traceback__)[-6:])
        text = f"{type(error).__name__}: {error}\n{''.join(lines)}".rstrip()
    return text.encode(errors="replace").decode(), isinstance(error, InputError)


@contextlib.contextmanager
def own_exceptions() -> Iterator[None]:
    """Makes an InputError of a TypeError that comes from an argument, and not from the user's code."""
    try:
        yield
    except TypeError as error:
        if users_frames(error.__traceback__):
            raise
        # pybind11 lists every signature before the arguments that it was given.
        given = str(error).rpartition("Invoked with: ")[2].partition("\n")[0]
        shown = re.sub(r"<halogen[^>]*>,? ?", "", given)[:200]
        raise InputError(f"an argument has the wrong type, or is out of range: {shown}") from None
