"""A simulator's calls that read, write and reduce its fields, by boxes and at points."""

import contextlib
import functools
import math
import os
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _checks as checks
from .._checks import Box, FilePath
from .._declarations import ACTIVE
from .._errors import InputError, NotReal, lacking
from .._gradients.changes import Change
from .._ir.model import Function
from .._ir.operations import FLOAT
from .._notebook import running_cell
from .._numbers import Number, complex_of, converted
from .._process import engine
from .._vectors import flat
from .results import ByMember, Previous, Source, Traces, View
from .session import SessionOwner, filled

Field = str | Previous
Subject = Field | Callable[[Any], Any]


def reduction(kind: str) -> Callable[..., Any]:
    def reduce(self: "Cells", what: Subject, box: Box | None = None, along: str = "") -> Any:
        """Reduces a field, or a function of `n`, to one number.

        With `along`, such as "xz", it gives an array of the other axes.
        """
        if callable(what) or kind == "norm2" or not self._find(what)[1].is_complex:
            with contextlib.suppress(NotReal):
                return self._reduce(kind, what, box, along)
        return self._reduce_complex(kind, what, box, along)

    return reduce


class Cells(SessionOwner):
    @staticmethod
    def previous(field: str) -> Previous:
        """Stands for the earlier level of a cell field."""
        return Previous(field)

    def _find(self, field: Field) -> tuple[int, Number]:
        is_previous = isinstance(field, Previous)
        name = field.name if isinstance(field, Previous) else field
        known = {
            info.name: i
            for i, info in enumerate(self._fields)
            if info.is_previous == is_previous and info.name != ACTIVE
        }
        traced = self._compiled.traced
        if name not in known:
            raise InputError(
                lacking(
                    type(traced.model).__name__,
                    "previous level of" if is_previous else "field",
                    name,
                    known,
                )
            )
        return known[name], traced.fields[name].number

    def _box(self, box: Box | None) -> tuple[Any, tuple[int, ...]]:
        """Checked, and with the shape of its arrays."""
        low, high = self._session.checked_box(
            checks.corners(box, self._dims) or ((), self.grid().size)
        )
        lengths = tuple(max(b - a, 0) for a, b in zip(low, high))
        return (low, high), self._lead() + lengths[: self._dims][::-1]

    def read(self, field: Field, box: Box | None = None) -> Any:
        """A copy of the field, or of a box of it, as [member, z, y, x, component], on every rank."""
        (index, number), (corners, shape) = self._find(field), self._box(box)
        self._note_look()
        with self._use() as session:
            values = np.frombuffer(session.read(index, corners), number.users_dtype)
        return values.reshape(shape + number.users_shape)

    def _domain(self) -> Any:
        """Which cells are active, or None unless the model declares that."""
        if self._fields[-1].name != ACTIVE:
            return None
        corners, shape = self._box(None)
        with self._use() as session:
            return np.frombuffer(session.read(len(self._fields) - 1, corners), bool).reshape(shape)

    def write(self, field: Field, values: Any, box: Box | None = None) -> None:
        """Fills the field or a box of it from an array of the shape that `read` gives, or from one
        that broadcasts to it.
        """
        (index, number), (corners, shape) = self._find(field), self._box(box)
        shape += number.users_shape
        if box is None and self._takes_from_gpu(field, values):
            with self._use() as session:
                engine().write_from_device(
                    session, index, values.__cuda_array_interface__["data"][0]
                )
            return
        given = converted(values, number.users_dtype, f"the field {field}")
        of_one = shape[len(self._lead()) :]
        try:
            wanted = of_one if given.ndim <= len(of_one) else shape
            whole = np.ascontiguousarray(np.broadcast_to(given, wanted))
        except ValueError:
            raise InputError(
                f"{field} needs the shape {shape}, with x after y, not {given.shape}"
            ) from None
        with self._use() as session:
            session.write(index, corners, number.for_engine(whole))

    def _takes_from_gpu(self, field: Field, values: Any) -> bool:
        """Whether they are an array on this rank's GPU that is just as the whole field, without gaps."""
        number, array = self._find(field)[1], getattr(values, "__cuda_array_interface__", None)
        wanted = (self._box(None)[1] + number.shape, number.dtype, None)
        return (
            array is not None
            and number.form is None
            and self.space() == "device"
            and (tuple(array["shape"]), np.dtype(array["typestr"]), array.get("strides")) == wanted
            and values.__dlpack_device__()[1] == engine().device_of(self._session)
        )

    def load(
        self,
        field: str,
        source: FilePath,
        *,
        record: int | None = None,
        box: Box | None = None,
        missing: float | str = "",
        pad: int = 0,
        length_unit: str = "",
        ignore_coordinates: bool = False,
    ) -> None:
        """Fills a field from "FILE" or "FILE:DATASET", as --init does."""
        options = filled(
            engine().LoadOptions(),
            record=record,
            box=checks.corners(box, self._dims),
            missing=str(missing),
            pad=pad,
            length_unit=length_unit,
            ignore_coordinates=ignore_coordinates,
        )
        with self._use() as session:
            session.load(field, os.fsencode(source), options)

    def copy(
        self,
        field: Field,
        other: "Cells",
        source: Field,
        box: Box | None = None,
        source_box: Box | None = None,
    ) -> None:
        """Fills a field from one of a simulator on the same ranks, without leaving the device. The
        boxes have one size.
        """
        (to, kind), (index, other_kind) = self._find(field), other._find(source)
        if replace(kind, is_weak=False) != replace(other_kind, is_weak=False):
            raise InputError(f"{field} and {source} are not of one type")
        with self._use() as session, other._use() as theirs:
            boxes = checks.corners(box, self._dims), checks.corners(source_box, other._dims)
            session.copy(to, theirs, index, *boxes)

    def assign(self, field: Field, function: Callable[[Any], Any]) -> None:
        """Fills a field from a function of `n`, which sees the cells as they were."""
        if not callable(function):
            raise InputError("assign takes a function of n: give numbers to write")
        index, number = self._find(field)
        with self._use() as session:
            subject, log = self._compiled.subject(function, number, session), self._log()
            if log is None:
                session.assign(index, subject.in_engine)
            elif log.tape.assign(index, subject.in_engine):
                assigned = Function("assign", {str(field): subject.traced.results[""]})
                log.note_numbers(f"the assign at step {self.step()}", subject.captured, function)
                log.changes.append(Change(assigned, tuple(subject.captured), self.step()))

    def view(self, field: Field) -> View:
        """This rank's cells where they lie, to read and write. It follows them from step to step.

        Its last axis has a matrix row by row, and a complex number as its two parts.
        """
        with self._use() as session:
            exposed = engine().Exposed.view_of(session, self._find(field)[0])
        self._has_device_views = self.space() == "device"
        return View(exposed, weakref.WeakMethod(self._dense), field)

    def _dense(self, field: Field, like: Any = None) -> View:
        """A copy of this rank's cells, without gaps, in the memory where they lie."""
        with self._use() as session:
            return View(engine().Exposed.copy_of(session, self._find(field)[0], like))

    def _has_all_on_gpu(self) -> bool:
        has_all = self.owned() == ((0,) * self._dims, self.grid().size) and self.members() == 0
        return self.space() == "device" and has_all

    def _readers_of(self, field: Field) -> list[Callable[[Any], Any]]:
        """A function of `n` for each of the field's numbers."""
        name = field.name if isinstance(field, Previous) else field
        declared = self._compiled.traced.fields[name]
        if declared.struct == "Output":
            raise InputError(f"the complex output {name} has only a norm2: reduce a function of n")

        def read(index: int, n: Any) -> Any:
            if isinstance(field, Previous):
                return flat(getattr(n.previous(), name))[index]
            cell = n.medium() if declared.is_fixed else n(*[0] * self._dims)
            return flat(getattr(cell, name))[index]

        return [functools.partial(read, i) for i in range(math.prod(declared.number.users_shape))]

    def _reduce_complex(self, kind: str, what: Subject, box: Box | None, along: str) -> Any:
        if kind in ("min", "max"):
            raise InputError(f"complex numbers have no {kind}: take their .real or abs")

        def reduced(part: Callable[[Any], Any]) -> Any:
            each = [
                self._reduce(kind, lambda n, read=read: part(read(n)), box, along)  # type: ignore[misc]
                for read in ([what] if callable(what) else self._readers_of(what))
            ]
            return np.max(each, axis=0) if kind == "norm_max" else np.sum(each, axis=0)

        if kind == "sum":
            found = complex_of(reduced(np.real), reduced(np.imag))
        else:
            found = reduced((lambda z: z != 0) if kind == "count" else abs)
        return found if found.ndim else found.item()

    def _reduce(self, kind: str, what: Subject, box: Box | None, along: str) -> Any:
        how, (corners, shape) = getattr(engine().Reduction, kind), self._box(box)
        axes = "xyz"[: self._dims]
        self._note_look()
        if not isinstance(along, str) or set(along) - set(axes):
            raise InputError(f"along is {along!r}, but the axes are {', '.join(axes)}")
        with self._use() as session:
            if callable(what):
                subject = self._compiled.subject(what, Number(FLOAT), session).in_engine
            else:
                subject = engine().Subject(self._find(what)[0], None, b"")
            if along:
                found = np.frombuffer(
                    session.reduce_along(how, subject, [a in along for a in axes], corners)
                )
            else:
                found = np.array(session.reduce(how, subject, corners))
        names = "m" * len(self._lead()) + axes[::-1]
        kept = [length for length, axis in zip(shape, names) if axis not in (along or axes)]
        found = found.reshape(kept).astype(np.int64 if kind == "count" else float)
        return found if along or kept else found.item()

    sum, min, max, count = map(reduction, ("sum", "min", "max", "count"))
    norm1, norm2, norm_max = map(reduction, ("norm1", "norm2", "norm_max"))

    # Sources and receivers.

    def inject(
        self,
        field: str,
        points: Any,
        samples: Any,
        *,
        interpolation: str = "sinc",
        first_step: int | None = None,
        name: str = "",
    ) -> Source:
        """Adds a row of `samples`, which are [step, point, component], in each step from `first_step` on.

        By default that is the next step to be taken, and in a program's `sources` it is step 0. The
        result stands for the samples in a gradient.
        """
        (index, number), places, lead = self._find(field), self._places(points), self._lead()
        given = converted(samples, number.users_dtype, "a sample")
        rows = ByMember(lead, (places.shape[-2], *number.users_shape))
        all_rows = rows.joined(given)
        where, chosen = places.reshape(-1, self._dims), self._chosen_in_engine()
        with self._use() as session:
            how = checks.interpolation_of(interpolation)
            cell = running_cell()
            for key, (earlier, removal) in list(self._sources_of_cells.items()):
                if cell and cell.repeats(earlier):
                    session.inject(*removal)
                    del self._sources_of_cells[key]
            session.inject(index, where.tolist(), all_rows, how, first_step, name, chosen)
            if cell:
                removal = index, where.tolist(), all_rows[:0].copy(), how, None, name, chosen
                self._sources_of_cells[field, name, self._chosen()] = cell, removal
        if log := self._log():
            log.note_numbers(
                f"the inject at step {self.step()}", np.ravel(given).view(number.dtype)
            )
        shown = rows.parted(all_rows) if lead else given
        return Source(field, name, places, shown.copy(), interpolation, rows, chosen)

    def record(self, field: str, points: Any, *, interpolation: str = "sinc") -> Traces:
        """Gathers a field at those points after each step, for as long as the result lives."""
        return self._record(field, self._places(points), interpolation, self._chosen_in_engine())

    def sample(self, field: Field, points: Any, *, interpolation: str = "linear") -> Any:
        """The present values at those points, as [member, point, component], on every rank."""
        (index, number), places = self._find(field), self._places(points)
        where, how = places.reshape(-1, self._dims).tolist(), checks.interpolation_of(interpolation)
        self._note_look()
        with self._use() as session:
            values = session.sample(index, where, how, self._chosen_in_engine())
        return np.frombuffer(values, number.users_dtype).reshape(
            places.shape[:-1] + number.users_shape
        )

    def _places(self, points: Any) -> Any:
        """As [member, point, axis]. Points without that first axis are for each member."""
        lead = self._lead()
        if lead and np.ndim(points) == 3:
            if len(points) != lead[0]:
                raise InputError(f"there are points for {len(points)} members, but {lead[0]} run")
            each = [checks.points_of(own, self._dims) for own in points]
            return np.reshape(each, (*lead, -1, self._dims))
        found = np.reshape(checks.points_of(points, self._dims), (-1, self._dims))
        return np.broadcast_to(found, lead + found.shape)

    def _chosen_in_engine(self) -> Any:
        return self._session.chosen() if self.members() else None

    def _record(self, field: str, places: Any, interpolation: str, chosen: Any) -> Traces:
        index, number = self._find(field)
        where, how = places.reshape(-1, self._dims).tolist(), checks.interpolation_of(interpolation)
        with self._use() as session:
            recording = session.record(index, where, how, chosen)
        return Traces(
            recording,
            field,
            number.users_dtype,
            ByMember(places.shape[:-2], (places.shape[-2], *number.users_shape)),
            self._lock,
            weakref.WeakMethod(self._note_look),
        )
