"""In a notebook, a simulator takes a folder over from those that earlier cells have left running.

A notebook keeps a simulator that it has shown, even when its cell has made a new one.
"""

import weakref

from .._notebook import CellRun, running_cell
from .._process import engine
from .session import SessionOwner

living: "weakref.WeakSet[SessionOwner]" = weakref.WeakSet()
last_cell: CellRun | None = None


def take_over(place: bytes | None, taker: SessionOwner | None = None) -> None:
    """Ends the recorders that earlier cells have given other simulators for that folder or file."""
    global last_cell
    cell = running_cell()
    if cell is None or place is None:
        return
    if cell != last_cell:
        last_cell = cell
        engine().forget_runs()
    # One that is running would not learn of its loss in time. The engine stops it if they clash.
    for other in [each for each in living if each is not taker and each._depth == 0]:
        for handle in other._events:
            if handle._place == place and handle._origin.cell != cell and handle.is_active():
                handle.remove()
                other._lost_files = (
                    f"a later simulator has taken over the files of {repr(handle)[1:-1]}: if you "
                    "run this one again, it goes on without its recorders there"
                )
