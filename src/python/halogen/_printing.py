"""A model, or its adjoint, as C++ for a person."""

from collections.abc import Iterable

from ._adjoint.derive import step_adjoint
from ._adjoint.problem import Problem, Rule
from ._compiled import checked_tracer
from ._emit.source import model_source
from ._gradients.tape import target_named
from ._model import Model, instance_of
from ._passes.pipeline import optimised
from ._process import engine


def source(
    model: Model | type[Model], wrt: Iterable[str] | str | None = None, boundary: str = ""
) -> str:
    """The model in C++, without its own `prepare` and the monitors, which stay in Python.

    With `wrt`, it is the adjoint for those media, parameters and cell fields, and that boundary.
    """
    traced = checked_tracer(instance_of(model)).traced
    if wrt is not None:
        rules = engine().faces(boundary, traced.model.stencil.dims, "boundary" in traced.others)
        names = [wrt] if isinstance(wrt, str) else wrt
        problem = Problem.of(
            traced,
            tuple(Rule(*rule) for rule in rules),
            functions=[],
            inputs=[target_named(traced, name, may_be_parameter=True) for name in names],
            results=[field for field in traced.fields.values() if field.struct == "Cell"],
        )
        traced = step_adjoint(traced, problem)
    return model_source(optimised(traced), with_values=True)
