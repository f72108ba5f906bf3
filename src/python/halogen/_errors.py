"""The package's exceptions, and their way through the engine."""

import contextlib
import difflib
import inspect
import os
import re
import threading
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


class UnknownName(ModelError, AttributeError):
    pass


def place_of(culprit: Any = None) -> str:
    """Where a function or class is defined; without one, the user's line that is running."""
    if culprit is not None:
        with contextlib.suppress(OSError, TypeError):
            if inspect.isclass(culprit):
                return f"{inspect.getsourcefile(culprit)}:{inspect.getsourcelines(culprit)[1]}"
            code = getattr(culprit, "__code__", None)
            if code is not None:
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


class Passing(threading.local):
    """What a callback has raised, while the engine passes on its text."""

    error: BaseException | None = None
    text = ""


passing = Passing()


def for_engine(error: BaseException, trace: TracebackType | None = None) -> tuple[str, bool]:
    """Its text, and whether input is at fault."""
    passing.error, passing.text = error.with_traceback(trace or error.__traceback__), str(error)
    if not isinstance(error, Error):
        steps = traceback.extract_tb(error.__traceback__)
        lines = traceback.format_list(
            [s for s in steps if not s.filename.startswith(PACKAGE + os.sep)]
        )
        passing.text = f"{type(error).__name__}: {error}\n{''.join(lines[-6:])}".rstrip()
    if isinstance(error, SystemExit):
        passing.text = (
            "sys.exit was called in the middle of a run: end it with the simulator's stop"
        )
    passing.text = passing.text.encode(errors="replace").decode()
    return passing.text, isinstance(error, InputError)


@contextlib.contextmanager
def own_exceptions() -> Iterator[None]:
    """Raises a callback's own exception in place of the engine's account of it, and shortens pybind11's."""
    try:
        yield
    except TypeError as error:
        if re.match(r".*incompatible \w+ arguments", str(error)) is None:
            raise
        given = str(error).rpartition("Invoked with: ")[2].partition("\n")[0]
        shown = re.sub(r"<halogen[^>]*>,? ?", "", given)[:200]
        raise InputError(
            f"an argument has the wrong type, or is out of range, among {shown}"
        ) from None
    except Error as error:
        own, passing.error = passing.error, None
        if own is None or own is error or not str(error).endswith(passing.text):
            raise
        raise own from own.__cause__
