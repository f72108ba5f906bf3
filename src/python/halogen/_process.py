"""Loads the extension and starts MPI when they are first needed, and ends a job that has failed."""

import functools
import importlib
import os
import sys
from types import TracebackType
from typing import Any

from ._errors import Error, for_engine

THREAD_LEVELS = ("single", "funneled", "serialized", "multiple")
started_in: int | None = None  # The process.


@functools.cache
def engine() -> Any:
    return importlib.import_module("._engine", __package__)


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
    """The extension, with MPI running."""
    global started_in
    if started_in not in (None, os.getpid()):
        raise Error(
            "a forked process cannot use its parent's MPI and threads: use multiprocessing.get_context('spawn')"
        )
    require_one_mpi()
    if started_in is None:
        ranks, started_in = engine().start_mpi(THREAD_LEVELS.index(threads)), os.getpid()
        if ranks > 1:
            end_job_on_exceptions()
    return engine()


def end_job_on_exceptions() -> None:
    """One that all ranks have is printed once. Any other aborts the ranks that wait for this one."""
    handler = engine().FailureHandler(program_name())

    def end_job(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        sys.stdout.flush()
        sys.exit(handler.end_job(*for_engine(error, trace)))

    sys.excepthook = end_job
