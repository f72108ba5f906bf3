"""Loads the extension and starts MPI when they are first needed, and ends a job that has failed."""

import functools
import importlib
import os
import sys
from pathlib import Path
from types import TracebackType
from typing import Any

from ._errors import Error, for_engine
from ._libraries import missing_for
from ._notebook import kernel

THREAD_LEVELS = ("single", "funneled", "serialized", "multiple")
started_in: int | None = None  # The process.
failure_handler: Any = None  # It exists once all the job's ranks have met in Halogen.


@functools.cache
def engine() -> Any:
    try:
        module = importlib.import_module("._engine", __package__)
    except ImportError as error:
        if error.path and (missing := missing_for(Path(error.path))):
            raise Error(missing) from None
        raise
    if kernel() is not None:
        module.note_notebook()
    return module


def program_name() -> str:
    return os.path.basename(sys.argv[0] if sys.argv else "") or "python"


def require_one_mpi() -> None:
    """Open MPI's handles are pointers and the others' are numbers, so a mix of them crashes."""
    if (theirs := sys.modules.get("mpi4py.MPI")) is not None:
        vendor, is_open = theirs.get_vendor()[0], engine().has_open_mpi
        if (vendor == "Open MPI") != is_open:
            raise Error(
                f"mpi4py uses {vendor}, but Halogen was {'' if is_open else 'not '}built with "
                "Open MPI: build both with the same MPI"
            )


def start(threads: str = "multiple") -> Any:
    """The extension, with MPI running. If mpi4py has started MPI, it waits for no other rank."""
    global started_in
    if started_in not in (None, os.getpid()):
        raise Error(
            "a forked process cannot use its parent's MPI and threads: use multiprocessing.get_context('spawn')"
        )
    require_one_mpi()
    if started_in is None:
        is_ours, started_in = engine().start_mpi(THREAD_LEVELS.index(threads)), os.getpid()
        if engine().rank_count(engine().world()) > 1:
            sys.excepthook = end_job
        if is_ours:
            handle_of(None)
    return engine()


def handle_of(communicator: Any) -> int:
    """The engine's number for an mpi4py communicator, or for None the world's. Collective over it."""
    global failure_handler
    world = start().world()
    handle = int(world if communicator is None else communicator.py2f())
    if failure_handler is None and engine().rank_count(handle) == engine().rank_count(world):
        failure_handler = engine().FailureHandler(handle, program_name())
    return handle


def end_job(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """An exception that all ranks have is printed once. Any other aborts the ranks that wait."""
    sys.stdout.flush()
    if failure_handler is None:
        engine().abort_job(program_name(), *for_engine(error, trace))
    sys.exit(failure_handler.end_job(*for_engine(error, trace)))
