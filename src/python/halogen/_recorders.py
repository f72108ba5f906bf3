"""Events that write files: give them to a simulator's `every`."""

import copy
import os
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _checks as checks
from ._checks import Box, FilePath
from ._declarations import names_in
from ._errors import Error
from ._process import engine
from ._running.events import place_of
from ._running.simulator import Simulator
from ._running.takeover import take_over

Names = str | Sequence[str]


class Recorder:
    _files: tuple[Any, ...]  # Its folder or file, and what else names what it writes.

    def _attach(self, sim: Simulator) -> Any:
        """The engine's recorder for that simulator."""
        raise NotImplementedError


class FolderRecorder(Recorder):
    """Two of these that would write the same files are equal."""

    def _key(self) -> list[Any]:
        return [type(self), *map(plain_lists, vars(self).values())]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FolderRecorder) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(type(self))


def plain_lists(value: Any) -> Any:
    """With lists for its arrays and tuples, which `==` compares whole."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(map(plain_lists, value)) if isinstance(value, list | tuple) else value


class Saving(FolderRecorder):
    def record(self, sim: Simulator) -> None:
        """Writes the present step, and waits until it is stored."""
        take_over(place_of(self), sim)
        with sim._use():
            recorder = self._attach(sim)
            recorder.record()
            recorder.finish()


class Snapshots(Saving):
    """A recorder that writes fields to FOLDER/snapshot_STEP.hdf.

    By default it writes all cell and output fields of the whole grid. `box` is (low, high) in
    cells, `stride` keeps every nth cell, and `compression` is a deflate level up to 9.
    """

    def __init__(
        self,
        folder: FilePath,
        *,
        fields: Names = (),
        box: Box | None = None,
        stride: int | Sequence[int] = 1,
        compression: int = 0,
    ) -> None:
        self._options = os.fsencode(folder), names_in(fields), box, stride, compression
        self._files = self._options[:1]

    def _attach(self, sim: Simulator) -> Any:
        folder, fields, box, stride, compression = self._options
        cells = checks.corners(box, sim._dims), checks.counts("stride", stride, sim._dims, True)
        return engine().Snapshots(sim._session, folder, fields, *cells, compression)


class Checkpoints(Saving):
    """A recorder that saves all that a restart needs, and keeps the newest `keep` of its files.

    Each checkpoint also holds the simulators in `together`, as they then are.
    """

    def __init__(
        self, folder: FilePath, *, keep: int = 2, together: Sequence[Simulator] = ()
    ) -> None:
        self._options, self._together = (os.fsencode(folder), keep), list(together)
        self._files = self._options[:1]

    def _attach(self, sim: Simulator) -> Any:
        others = [other._session for other in self._together]
        return engine().Checkpoints(sim._session, *self._options, others)


class Probes(FolderRecorder):
    """A recorder that adds the fields' values at some points to FOLDER/probes.hdf.

    The points are in physical coordinates. `interpolation` is "nearest", "linear" or "sinc".
    """

    def __init__(
        self,
        folder: FilePath,
        points: Any,
        *,
        fields: Names = (),
        interpolation: str = "nearest",
        names: Sequence[str] = (),
    ) -> None:
        self._folder, self._points = os.fsencode(folder), copy.deepcopy(points)
        self._options = names_in(fields), checks.interpolation_of(interpolation), list(names)
        self._files = (self._folder,)

    def _attach(self, sim: Simulator) -> Any:
        points = checks.points_of(self._points, sim._dims)
        return engine().Probes(sim._session, self._folder, points, *self._options)


class Images(FolderRecorder):
    """A recorder that draws a field to FOLDER/FIELD_STEP.png, with the options of `halogen render`."""

    def __init__(
        self,
        folder: FilePath,
        *,
        field: str = "",
        component: int | None = None,
        slice: str = "",
        colormap: str = "perceptual",
        range: str | tuple[float, float] = "",
        member: int | None = None,
    ) -> None:
        ends = range if isinstance(range, str) else ":".join(map(str, range))
        self._options = os.fsencode(folder), field, component, slice, colormap, ends, member
        self._files = self._options[:2]

    def _attach(self, sim: Simulator) -> Any:
        return engine().Images(sim._session, *self._options)


class Summing(Recorder):
    """It keeps its simulator's grid for as long as it lives."""

    _recorder: Any = None
    _box: Box | None

    def _keep(self, sim: Simulator, recorder: Any) -> Any:
        if self._recorder is not None:
            raise Error(f"one {type(self).__name__} can be given to every only once")
        self._recorder, self._lock, self._shape = recorder, sim._lock, sim._box(self._box)[1]
        self._numbers = {k: v.number for k, v in sim._compiled.traced.fields.items()}
        return recorder

    def _array(
        self,
        call: str,
        *arguments: Any,
        field: str = "",
        lead: tuple[int, ...] = (),
        imaginary: complex = 1j,
    ) -> Any:
        """A complex field's is that of its real part, plus `imaginary` times that of the other."""
        if self._recorder is None:
            raise Error(f"the {type(self).__name__} have not been given to a simulator's every")
        with self._lock:
            found = np.frombuffer(
                getattr(self._recorder, call)(*arguments), complex if lead else float
            )
        if not found.size or not field:
            return found.reshape(self._shape) if found.size else found
        number = self._numbers[field]
        found = found.reshape(lead + self._shape + number.shape)
        if number.is_complex:
            found = found[..., ::2] + imaginary * found[..., 1::2]
        return found.reshape(lead + self._shape + number.users_shape)


class Spectra(Summing):
    """Running Fourier sums. With an empty `file`, it writes none."""

    def __init__(
        self, file: FilePath, frequencies: Any, *, fields: Names = (), box: Box | None = None
    ) -> None:
        self._frequencies, self._box = np.ravel(frequencies).tolist(), box
        self._options = os.fsencode(file), self._frequencies, names_in(fields)
        self._files = self._options[:1]

    def _attach(self, sim: Simulator) -> Any:
        box = checks.corners(self._box, sim._dims)
        return self._keep(sim, engine().Spectra(sim._session, *self._options, box))

    def values(self, field: str) -> Any:
        """The complex sums so far, as [frequency, z, y, x, component]."""
        return self._array("spectrum", field, field=field, lead=(len(self._frequencies),))


class Averages(Summing):
    """Each cell's means and variances from the time `first_time` on. With an empty `file`, it writes none."""

    def __init__(
        self,
        file: FilePath,
        *,
        fields: Names = (),
        box: Box | None = None,
        products: Sequence[tuple[str, str]] = (),
        first_time: float = 0,
    ) -> None:
        self._box, self._first = box, (os.fsencode(file), names_in(fields))
        self._last, self._files = (products, first_time), self._first[:1]

    def _attach(self, sim: Simulator) -> Any:
        box = checks.corners(self._box, sim._dims)
        return self._keep(sim, engine().Averages(sim._session, *self._first, box, *self._last))

    def mean(self, field: str) -> Any:
        """Each cell's mean so far."""
        return self._array("moment", field, False, field=field)

    def variance(self, field: str) -> Any:
        """Each cell's variance so far."""
        return self._array("moment", field, True, field=field, imaginary=1)

    def product(self, a: str, b: str) -> Any:
        """The mean of a times b, for a pair in `products`."""
        return self._array("product", a, b, False)

    def covariance(self, a: str, b: str) -> Any:
        """The covariance of a pair in `products`."""
        return self._array("product", a, b, True)


class Tracers(Recorder):
    """Points that the flow carries. With a `folder`, their tracks go to its tracks.hdf."""

    _recorder: Any = None

    def __init__(
        self,
        points: Any,
        *,
        velocity: Names,
        diffusivity: float = 0,
        folder: FilePath = "",
        fields: Names = (),
        store_every: int = 1,
        name: str = "",
    ) -> None:
        self._points, self._files = np.array(points, float), (os.fsencode(folder),)
        every = checks.whole("store_every", store_every, 32)
        self._options = (
            names_in(velocity),
            float(diffusivity),
            *self._files,
            names_in(fields),
            every,
            name,
        )

    def _attach(self, sim: Simulator) -> Any:
        if self._recorder is not None:
            raise Error("one Tracers can be given to every only once")
        self._points = checks.point_array(self._points, sim._dims)
        padded = np.pad(self._points, ((0, 0), (0, 3 - sim._dims)))
        self._recorder = engine().Tracers(sim._session, padded.ravel(), *self._options)
        self._simulator, self._lock = weakref.ref(sim), sim._lock
        self._shape = (sim.members(),) * (sim.members() > 0) + self._points.shape
        return self._recorder

    def positions(self) -> Any:
        """[point, axis] in the order given, with the members first if there are any, on every rank."""
        if self._recorder is None:
            raise Error("the Tracers have not been given to a simulator's every")
        if (sim := self._simulator()) is not None and (log := sim._log()) is not None:
            log.has_seen_cells = True
        with self._lock:
            found = np.frombuffer(self._recorder.positions(), float).reshape(-1, 3)
        return found[..., : self._shape[-1]].reshape(self._shape).copy()


def read_points(path: FilePath, dims: int, columns: str = "") -> Any:
    """[point, axis], from a list of points."""
    checks.choice("dims", str(dims), ("1", "2", "3"))
    return np.array(engine().read_points(os.fsencode(path), dims, columns))[:, :dims]
