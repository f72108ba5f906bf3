"""What the package does only in a notebook's kernel."""

import html
import importlib
import math
import sys
from typing import Any, NamedTuple

bar: Any = None  # The display of the progress, while there is one.


def kernel() -> Any:
    """None outside a notebook."""
    ipython = sys.modules.get("IPython")
    return getattr(ipython.get_ipython(), "kernel", None) if ipython else None


class CellRun(NamedTuple):
    """One run of a cell."""

    request: str
    # It lasts through edits. Empty unless the editor tells the kernel, as JupyterLab does.
    cell: str

    def repeats(self, earlier: "CellRun | None") -> bool:
        return earlier is not None and self != earlier and self.cell == earlier.cell != ""


def running_cell() -> CellRun | None:
    """None outside a notebook."""
    request = kernel().get_parent() if kernel() else None
    if not request:
        return None
    return CellRun(request["header"]["msg_id"], request["metadata"].get("cellId") or "")


def show_progress(line: str, share: float) -> None:
    """The engine calls it. An empty line ends the bar."""
    global bar
    display = importlib.import_module("IPython.display").display
    value = f' value="{share:.4f}"' if math.isfinite(share) else ""
    shown = f'<progress{value} style="width: 16em"></progress> {html.escape(line)}' if line else ""
    bundle = {"text/html": shown, "text/plain": line}
    if bar is None:
        bar = display(bundle, raw=True, display_id=True)
    else:
        bar.update(bundle, raw=True)
    if not line:
        bar = None
