"""Simulations on stencil grids, on CPUs, GPUs and clusters: see docs/python.md."""

from . import _process, lattice, math
from ._compiled import explain
from ._declarations import (
    Array,
    Derived,
    Face,
    Fields,
    Half,
    Layer,
    Table,
    box,
    parameter,
    star,
)
from ._errors import Error, InputError, ModelError
from ._gradients.check import check_gradient
from ._gradients.frameworks import differentiable
from ._model import Model
from ._printing import source
from ._program import Flag, run
from ._recorders import (
    Averages,
    Checkpoints,
    Images,
    Probes,
    Snapshots,
    Spectra,
    Tracers,
    read_points,
)
from ._results.dataset import open
from ._results.viewer import view
from ._running.simulator import Simulator, Time
from ._running.solver import Poisson
from ._tracing.functions import stencil_weights, where
from ._vectors import array


def __getattr__(name: str) -> str:
    if name == "__version__":
        return str(_process.engine().version)
    raise AttributeError(f"module 'halogen' has no attribute '{name}'")


__all__ = [
    "Array",
    "Averages",
    "Checkpoints",
    "Derived",
    "Error",
    "Face",
    "Fields",
    "Flag",
    "Half",
    "Images",
    "InputError",
    "Layer",
    "Model",
    "ModelError",
    "Poisson",
    "Probes",
    "Simulator",
    "Snapshots",
    "Spectra",
    "Table",
    "Time",
    "Tracers",
    "array",
    "box",
    "check_gradient",
    "differentiable",
    "explain",
    "lattice",
    "math",
    "open",
    "parameter",
    "read_points",
    "run",
    "source",
    "star",
    "stencil_weights",
    "view",
    "where",
]
