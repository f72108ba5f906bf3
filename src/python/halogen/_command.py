"""The `halogen` program, which lies in the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._errors import Error
from ._libraries import missing_for

PROGRAM = (Path(__file__).parent / "bin/halogen").resolve()  # ldd would look beside a link.


def program() -> Path:
    if not PROGRAM.exists():
        raise Error("the halogen program has not been built: run scripts/build")
    if missing := missing_for(PROGRAM):
        raise Error(missing)
    return PROGRAM


def main() -> NoReturn:
    """The command that pip installs."""
    try:
        path = program()
    except Error as error:
        print(f"halogen: {error}", file=sys.stderr)
        sys.exit(2)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which a program inherits.
    os.execv(path, ["halogen", *sys.argv[1:]])
