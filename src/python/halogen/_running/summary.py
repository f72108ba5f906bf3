"""A simulator as text, as a table for a notebook, and as an xarray Dataset."""

import html
import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._model import parameters_of
from .cells import Cells


def stored_fields(sim: Cells) -> dict[str, Any]:
    """Those that can be read, with their declarations."""
    return {k: v for k, v in sim._compiled.traced.fields.items() if not v.is_scratch}


def short(value: Any) -> str:
    return np.array2string(np.asarray(value), threshold=6, edgeitems=2, separator=", ")


def summary_of(sim: Cells) -> dict[str, str]:
    """It reads no cells, so one rank alone may ask."""
    grid, members = sim.grid(), sim.members()
    with sim._use() as session:
        model = sim._compiled.attributes.read_together(session.models(), sim._chosen())
    rows = {
        "Grid": " x ".join(map(str, grid.size))
        + f", for each of {members} members" * bool(members),
        "Now": f"step {sim.step()}, time {sim.time():.6g}, dt {sim.dt():.6g}",
        "Runs on": "the GPU" if sim.space() == "device" else "the CPU",
    }
    for struct, title in (("Cell", "Fields"), ("Medium", "Media"), ("Output", "Outputs")):
        rows[title] = ", ".join(
            f"{name}: {field.number.users_dtype}{list(field.number.users_shape) or ''}"
            for name, field in stored_fields(sim).items()
            if field.struct == struct
        )
    rows["Parameters"] = ", ".join(
        f"{k} = {short(getattr(model, k))}" for k in parameters_of(model)
    )
    rows["Events"] = ", ".join(repr(each)[1:-1] for each in sim._events if each.is_active())
    return {name: text for name, text in rows.items() if text}


def html_of(title: str, rows: dict[str, str]) -> str:
    cell = '<{0} style="text-align: left">{1}</{0}>'.format
    body = "".join(
        f"<tr>{cell('th', name)}{cell('td', html.escape(text))}</tr>" for name, text in rows.items()
    )
    return f"<b>{html.escape(title)}</b><table>{body}</table>"


def dataset_of(sim: Cells, names: Sequence[str]) -> Any:
    xarray = importlib.import_module("xarray")
    grid, model = sim.grid(), sim.model()
    axes = ["member"] * len(sim._lead()) + list("xyz"[: sim._dims][::-1])
    coordinates: dict[str, Any] = {"time": sim.time(), "step": sim.step()}
    coordinates |= {a: np.arange(sim.members()) if a == "member" else grid.centres(a) for a in axes}
    inside = sim._domain()
    variables = {}
    for name in names or stored_fields(sim):
        values = sim.read(name)
        if inside is not None and values.dtype.kind in "fc":
            values = np.where(inside.T, values.T, np.nan).T
        shape = values.shape[len(axes) :]
        own = [f"component_{n}" for n in shape] if len(shape) < 2 else []
        own = own or [f"{side}_{n}" for side, n in zip(("row", "column"), shape)]
        offset = np.zeros(sim._dims)
        given = getattr(model, "offsets", {}).get(name, ())
        offset[: len(given)] = given
        variables[name + "_" * (name in coordinates)] = axes + own, values, {"offset": offset}
    notes = {"model": type(model).__name__, "dt": sim.dt()}
    for name in parameters_of(model):
        notes[name] = value = getattr(model, name)
        if np.ndim(value) == 1 and name not in variables:
            coordinates.setdefault(name, ("member", np.asarray(value)))
    return xarray.Dataset(variables, coordinates, notes)
