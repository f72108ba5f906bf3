"""A model whose parameters or tables differ from member to member of a run."""

from typing import Any

import numpy as np

from ._errors import InputError
from ._model import instance_of
from ._rules.values import rebuilt


def value_in(model: Any, name: str, value: Any, member: int, members: int) -> Any:
    """What `value` gives that one of so many members."""
    if name not in model._members or not model._members[name].is_by_member(value):
        return value
    if len(value) != members:
        what = "1-D array" if model._members[name].role == "table" else "number"
        raise InputError(
            f"{name} needs one {what}, or one for each member, but has {len(value)}, and there "
            f"{f'are {members} members' if members else 'are no members'}"
        )
    return value[member]


def first_variant(given: Any, members: int) -> tuple[Any, dict[str, Any]]:
    """A copy of the model as its first member has it, and what differs among so many."""
    model = given_copy = instance_of(given)
    values = {name: getattr(model, name) for name in model._members}
    varying = {k: np.array(v) for k, v in values.items() if model._members[k].is_by_member(v)}
    first = {
        name: model._members[name].checked(name, value_in(model, name, value, 0, members))
        for name, value in varying.items()
    }
    # A trace must not meet the arrays, nor anything that __init__ has derived from them.
    if varying and (construction := vars(model).get("_construction")):
        model = rebuilt(model, construction, first)
    vars(model).update({k: v for k, v in values.items() if k in vars(given_copy)} | first)
    return model, varying
