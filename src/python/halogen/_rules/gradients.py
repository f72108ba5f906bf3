"""Refuses the gradients that would be wrong."""

import contextlib
import copy
from typing import Any

import numpy as np

from .._adjoint.problem import Faces
from .._errors import Error, InputError
from .._ir.model import TracedModel
from .._promotion import numpy2_promotion


def check_faces(traced: TracedModel, faces: Faces, grid: Any) -> None:
    """On a shorter axis, one face's ghosts would be made from the other's."""
    radius = traced.model.stencil.radius
    for axis, size in enumerate(grid.size):
        kinds = (faces[2 * axis].kinds() | faces[2 * axis + 1].kinds()) - {"periodic"}
        has_images = bool(kinds - {"fixed"}) or (bool(kinds) and hasattr(traced.model, "Medium"))
        least = radius + ("model" in kinds)
        if has_images and size < least:
            raise InputError(
                f"a gradient needs at least {least} cells along {'xyz'[axis]} for this stencil and "
                f"these faces, but there are {size}"
            )


def refuse_prepared(traced: TracedModel, model: Any, grid: Any, parameter: str) -> None:
    """`prepare` is plain Python, so it is tried with the parameter a little to each side."""
    if not hasattr(model, "prepare"):
        return

    def prepared(value: Any) -> dict[str, bytes]:
        trial = copy.copy(model)
        for name in trial._members:
            setattr(trial, name, copy.copy(getattr(trial, name)))
        setattr(trial, parameter, value)
        with numpy2_promotion():
            trial.prepare(grid)
        found = {k: np.asarray(getattr(trial, k)).tobytes() for k in trial._members}
        return found | {parameter: b"set" if getattr(trial, parameter) != value else b""}

    value, tried = getattr(model, parameter), []
    for sign in (-1, 1):
        with contextlib.suppress(Error, ValueError, ArithmeticError):  # It may be at a bound.
            tried.append(prepared(type(value)(value + sign * 1e-3 * (abs(value) or 1))))
    here = prepared(value)
    used = {name for function in traced.functions() for name in function.members()}
    derived = [name for name in sorted(used) if any(each[name] != here[name] for each in tried)]
    if derived or not tried:
        name = derived[0] if derived else "other members"
        raise InputError(
            f"a gradient cannot follow {parameter} through prepare, which derives {name} from it: "
            f"compute {name} where it is used, as Halogen then does that once for all cells"
        )
