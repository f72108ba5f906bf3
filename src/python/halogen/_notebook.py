"""What the package does only in a notebook's kernel."""

import html
import importlib
import math
import sys
from typing import Any

bar: Any = None  # The display of the progress, while there is one.


def kernel() -> Any:
    """None outside a notebook."""
    ipython = sys.modules.get("IPython")
    return getattr(ipython.get_ipython(), "kernel", None) if ipython else None


def running_cell() -> tuple[str, str] | None:
    """The cell's identity, which lasts through edits, and that of this run of it.

    None unless the notebook's editor tells its kernel, as JupyterLab and VS Code do."""
    request = kernel().get_parent() if kernel() else {}
    cell = request.get("metadata", {}).get("cellId")
    return (cell, request["header"]["msg_id"]) if cell else None


def is_second_run(now: tuple[str, str] | None, earlier: tuple[str, str] | None) -> bool:
    """Whether these are two runs of one cell."""
    return now is not None and earlier is not None and now[0] == earlier[0] and now != earlier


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
