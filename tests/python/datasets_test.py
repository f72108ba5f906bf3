"""hg.open, on new files and on the release's."""

import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from heat import Heat

import halogen as hg

RELEASED = Path(__file__).parents[1] / "compatibility/files/pond"


def test_a_run_is_one_lazy_dataset():
    sim, states = hg.Simulator(Heat, (12, 6), spacing=(2, 3), origin=1, dt=0.5, backend="cpu"), []
    sim.every(4, hg.Snapshots("out", stride=(2, 1)))
    sim.every(2, hg.Probes("out", [(4, 5), (14, 2)], names=["a", "b"]))
    for step in (0, 4, 8):
        sim.run_to(step)
        states.append(sim.read("temperature"))
        sim.set(alpha=0.1 + step / 100)
    run, probes = hg.open("out"), hg.open("out", "probes")
    assert run.temperature.dims == ("time", "y", "x")
    assert (list(run.time), list(run.x[:2]), list(run.alpha), run.attrs["dt"]) == (
        [0, 2, 4],
        [2, 6],
        [0.2, 0.1, 0.14],
        0.5,
    )
    np.testing.assert_array_equal(
        run.temperature[::-1, [4, 1], 2:], np.array(states)[::-1, [4, 1], 4::2]
    )
    assert probes.temperature.sel(time=4).values.tolist() == [states[2][1, 1], states[2][0, 6]]
    assert list(probes["name"]) == ["a", "b"]
    Path("out/snapshot_00000000.hdf").unlink()
    np.testing.assert_array_equal(run.temperature.isel(time=-1), states[-1][:, ::2])


def test_a_dataset_never_shows_another_run():
    for alpha in (0.1, 0.2):
        with hg.Simulator(Heat(alpha=alpha), (12, 6), backend="cpu") as sim:
            sim.every(2, hg.Snapshots("out"))
            sim.run_to(2)
        if alpha == 0.1:
            first = pickle.loads(pickle.dumps(hg.open("out")))
    with pytest.raises(hg.Error, match="another run has replaced"):
        first.temperature.load()
    shutil.copy("out/earlier_1/snapshot_00000002.hdf", "out/snapshot_00000009.hdf")
    with pytest.raises(hg.InputError, match="different runs"):
        hg.open("out")
    assert list(hg.open(sorted(Path("out").glob("snapshot_*.hdf"))[:2]).step) == [0, 2]


def test_released_files_open_without_the_engine(python):
    shutil.copytree(RELEASED, "pond")
    code = """
        import pickle
        found = [hg.open("pond", kind).load() for kind in ("snapshots", "probes", "monitors")]
        assert "halogen._engine" not in sys.modules
        with open("found", "wb") as file:
            pickle.dump(found, file)
    """
    python(code)
    run, probes, monitors = np.load("found", allow_pickle=True)
    for dataset, path in (
        (run.isel(time=-1), max(Path("pond").glob("snapshot_*.hdf"))),
        (probes, "pond/probes.hdf"),
    ):
        with h5py.File(path) as file:
            assert set(dataset) == {k for k, v in file.items() if "role" in v.attrs}
            for name in [*dataset, "x", "y"]:
                np.testing.assert_array_equal(dataset[name], file[name])
    table = np.loadtxt("pond/monitors.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(
        np.column_stack([monitors.step, monitors.time, *monitors.values()]), table
    )
    checkpoint = hg.open(min(Path("pond").glob("checkpoint_*.hdf")))
    assert checkpoint.attrs["model"] == run.attrs["model"]


def test_averages_open_in_xarray():
    import xarray

    pytest.importorskip("netCDF4")
    sim, averages = hg.Simulator(Heat, (12, 6), backend="cpu"), hg.Averages("means.hdf")
    sim.every(1, averages)
    sim.run_to(5)
    with xarray.open_dataset("means.hdf", engine="netcdf4") as means:
        assert means.temperature_variance.dims == ("y", "x")
        np.testing.assert_array_equal(means.temperature_mean, averages.mean("temperature"))
        assert hg.open("means.hdf").equals(means)


def test_what_is_not_there():
    for kind in ("snapshots", "probes", "monitors"):
        with pytest.raises(hg.InputError, match=f"cannot read the {kind} of nowhere"):
            hg.open("nowhere", kind)


class Bay(hg.Model):
    class Cell:
        flow: hg.Array[np.float32, 2]
        time: np.int16
        flux: np.float32

    class Medium:
        bed: np.float64

    class Output:
        speed: np.float32

    stencil = hg.star(2, 1)
    stretched = "y"
    Scratch = ["flux"]
    offsets = {"flow": (0.5,)}
    drag: float = 0.5

    def active(self, n):
        return n.medium().bed < 0

    def medium(self, site):
        return self.Medium(site.coordinates.x - 5)

    def update(self, n):
        return self.Cell(flow=self.drag * n(0, 0).flow + [1, 2], time=n(0, 0).time + 1)

    def output(self, n):
        return self.Output(np.linalg.norm(n(0, 0).flow))


def test_the_present_state_is_as_its_snapshot():
    options = {"spacing": 2, "edges": {"y": [0, 1, 3, 7]}, "dt": 0.25, "members": 2}
    sim = hg.Simulator(Bay(drag=[0.5, 0.25]), (4, 3), backend="cpu", **options)
    sim.run_to(3)
    hg.Snapshots("out", fields=["flow", "time", "bed", "speed"]).record(sim)
    now, stored = sim.dataset(), hg.open("out").isel(time=0)
    assert now.equals(stored) and np.isnan(now.flow[..., 3, 0]).all()
    assert list(now.flow.offset) == list(stored.flow.offset) == [0.5, 0]
    assert list(sim.dataset("bed")) == ["bed"]
    assert "drag = [0.5 , 0.25]" in repr(sim) and "flow: float32[2]" in repr(sim)
