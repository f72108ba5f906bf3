"""The page of `halogen view`, inside a notebook."""

import html
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._checks import FilePath
from .._command import program
from .._declarations import names_in
from .._errors import InputError


@dataclass(frozen=True)
class Page:
    path: str
    text: str

    def __repr__(self) -> str:
        return (
            f"<the page of {self.path}: a notebook shows it, and halogen view writes it to a file>"
        )

    def _repr_html_(self) -> str:
        return (
            '<iframe title="A Halogen run" sandbox="allow-scripts" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.text)}"></iframe>'
        )


def view(path: FilePath, fields: str | Sequence[str] = (), member: int | None = None) -> Page:
    """The page of a folder, a snapshot or a checkpoint, which a notebook shows as a cell's result.

    A page is thinned to stay under 20 MB. With fewer `fields`, or one `member`, it keeps more of each.
    """
    flags = [f"--field={name}" for name in names_in(fields)]
    flags += [] if member is None else [f"--member={member}"]
    with tempfile.TemporaryDirectory(prefix="halogen-") as folder:
        page = Path(folder, "run.html")
        line = [str(program()), "view", f"--output={page}", *flags, "--", os.fspath(path)]
        done = subprocess.run(line, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode != 0:
            raise InputError(done.stderr.removeprefix("halogen: ").strip())
        return Page(os.fsdecode(path), page.read_text(encoding="utf-8"))
