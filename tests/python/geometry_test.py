"""Stretched axes, boundaries by field, and work with two grids, against closed forms."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import xarray
from walled import EDGES, Walled, places, walled

import halogen as hg

CENTRES = (EDGES[1:] + EDGES[:-1]) / 2


def test_diffusion_on_a_stretched_axis_is_of_second_order(backend):
    errors = []
    for cells in (12, 24):
        edges = np.tanh(1.2 * np.linspace(-1, 1, cells + 1)) / np.tanh(1.2)
        sim = walled("x=periodic,y=value:0", edges, dt=2e-5, backend=backend)
        mode = np.cos(np.pi / 2 * places(sim)[1])
        sim.write("T", mode)
        sim.run_to(hg.Time(0.1))
        errors.append(abs(sim.read("T") - mode * np.exp(-(np.pi**2) / 4 * sim.time())).max())
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.15)


def test_explain_says_what_is_computed_once_along_an_axis():
    assert "for each place along an axis" in hg.explain(Walled)


@pytest.mark.parametrize(
    "faces",
    ["T.y-=value:1,T.y+=value:7", "T.y-=GRADIENT:-3, T.Y+=value:+7", "y-=value:1,y+=gradient:3"],
)
def test_a_straight_profile_is_steady_and_is_sampled_up_to_the_walls(faces, backend):
    sim = walled("x=periodic," + faces, backend=backend)
    straight = 4 + 3 * places(sim)[1]
    sim.write("T", straight)
    sim.run_to(50)
    assert np.allclose(sim.read("T"), straight, rtol=1e-13)
    y = np.array([-1, -0.99, -0.9, 0.123, 0.995, 1])
    assert np.allclose(sim.sample("T", np.transpose([0 * y, y])), 4 + 3 * y, rtol=1e-13)


def test_a_wall_adds_to_samples_but_does_not_change_sources():
    added = []
    for faces in ("value:0", "value:2"):
        sim = walled(faces, dt=1e-300)
        assert np.array_equal(sim.grid().edges("y"), EDGES) and sim.grid().edges("x")[-1] == 1
        assert np.allclose(sim.sample("T", [(0.3, 1), (-1, 0), (1, -1)]), float(faces[-1]))
        sim.inject("T", [(0.3, 0.99)], [[1.0]])
        sim.run_to(1)
        added.append(sim.read("T"))
    assert added[0].any() and np.allclose(*added)
    with pytest.raises(hg.InputError, match="v has an offset along y"):
        hg.Poisson(boundary="x=mirror").solve(sim, "v", 1)


def test_values_on_a_face(backend):
    sim = walled("x=periodic,v.y-=value:2,v.y+=value:5", backend=backend)
    sim.write("v", 3)
    traces = sim.record("v", [(0.125, -1)])
    sim.run_to(1)
    assert np.all(sim.read("v")[:, 0] == [2] + [3] * 11) and traces.values()[-1] == 2
    assert np.all(sim.read("above")[-1] == 5) and np.all(sim.read("below")[0] == 1)
    sim.assign("v", lambda n: n(0, 1).v)
    assert np.all(sim.read("v")[:, 0] == [2] + [3] * 10 + [5])

    sim = walled("x=periodic,v.y-=gradient:-2,v.y+=gradient:2", backend=backend)
    sim.write("v", 2 * places(sim, (0, -0.5))[1])
    assert np.allclose(sim.read("above")[-1], 2)
    assert np.allclose(sim.read("below")[0], 2 * (2 * EDGES[0] - EDGES[1]))


@pytest.mark.parametrize(
    "faces, cause",
    [
        ("t.y=mirror", "has no field 't'"),
        ("wet.y=mirror", "only a field of Cell"),
        ("T[1].y=mirror", "T is no array"),
        ("T[a].y=mirror", "no field or component"),
        ("T=mirror", "u.x- for the field u alone"),
        ("x=periodic,T.x=mirror", "periodic for all fields or for none"),
        ("T.x=periodic", "periodic for all fields or for none"),
        ("T.y=value:", "needs a finite number"),
        ("T.y=model", "needs a function boundary"),
    ],
)
def test_bad_boundaries_are_named(faces, cause):
    with pytest.raises(hg.InputError, match=cause):
        walled(faces)


def test_bad_edges_are_named():
    with pytest.raises(hg.InputError, match="edge.* 3"):
        walled(edges=[0, 1, 2, 2, 3])
    with pytest.raises(hg.InputError, match='stretched = "x"'):
        hg.Simulator(Walled, (3, 4), edges={"x": [0, 1, 3, 4]})


def test_poisson_takes_the_entries_of_its_field(backend):
    sim = walled("x=periodic,T.y-=gradient:-3,T.y+=value:7", backend=backend)
    hg.Poisson(tolerance=1e-12).solve(sim, "T", 0, 0, (0.1, 5))
    assert np.allclose(sim.read("T"), 4 + 3 * places(sim)[1], rtol=1e-11)
    hg.Poisson(boundary="y+=gradient:3", tolerance=1e-12).solve(sim, "T", 0)
    assert np.allclose(sim.read("T"), 3 * places(sim)[1], atol=1e-11)

    # Along y alone, as for the vertical mixing of an ocean.
    sim.write("u", places(sim)[0])
    hg.Poisson(boundary="y=mirror", tolerance=1e-12).solve(sim, "T", "u", 2, (0, 9))
    assert np.allclose(sim.read("T"), places(sim)[0] / 2, atol=1e-11)
    for b, cause in (((0, 9), "only some axes"), ((1, 2, 3), "3 values of b")):
        with pytest.raises(hg.InputError, match=cause):
            hg.Poisson().solve(sim, "T", 0, 0, b)


def test_files_have_the_true_coordinates_and_restart():
    faces = "x=periodic,T.y-=value:1,v.y=value:0"
    sim, wet = walled(faces), np.random.default_rng(0).random((12, 8)) < 0.8
    sim.write("wet", wet)
    sim.every(5, hg.Snapshots("out"))
    sim.every(5, hg.Checkpoints("out"))
    sim.run_to(10)
    found = hg.open("out")
    assert np.array_equal(found.y, CENTRES) and np.array_equal(found["T"][-1].notnull(), wet)
    with xarray.open_dataset("out/snapshot_00000010.hdf", engine="netcdf4") as plain:
        assert np.array_equal(plain.y, CENTRES)
    grids = ElementTree.parse("out/snapshot.xdmf").findall(".//Grid/Grid")
    assert [float(grid.find("Time").get("Value")) for grid in grids] == list(found.time)
    assert grids[-1].find("Geometry")[1].text == "snapshot_00000010.hdf:/y"
    with h5py.File("out/checkpoint_00000005.hdf") as file:
        assert file.attrs["format_version"] == 2

    again = walled(faces)
    assert again.restart("out/checkpoint_00000005.hdf") and again.run_to(10)
    assert again.read("T").tobytes() == sim.read("T").tobytes()
    with pytest.raises(hg.InputError, match="began with edges"):
        walled(faces, EDGES**3).restart("out")

    tool = Path(os.environ["HALOGEN_BIN"]) / "halogen"
    rows = subprocess.check_output([tool, "extract", "out", "--field", "T", "-x", "2"], text=True)
    assert np.allclose(np.genfromtxt(rows.splitlines(), delimiter=",", names=True)["y"], CENTRES)


@pytest.mark.parametrize(
    "text",
    [
        "-1\n-0.5\n0.25\n1\n",
        "Edges of y\r\n\r\n-1,0;-0,5;0,25;1,0\r\n",
        "\ufeff[-1, -0.5, 0.25, 1]",
    ],
)
def test_a_job_reads_edges_as_people_save_them(text, python):
    Path("y.csv").write_text(text, newline="")
    code = "from walled import Walled\nhg.run(Walled, size=(4, 4), steps=2, dt=1e-3)"
    python(code, "--edges", "y=y.csv", "--snapshot-every", 2)
    assert np.array_equal(hg.open("out").y, [-0.75, -0.125, 0.625])


def test_an_origin_cannot_move_the_edges(python):
    edges = {"y": [-1, -0.5, 0.25, 1]}
    assert hg.Simulator(Walled, size=(4, 3), origin=(5, -1), edges=edges).grid().origin == (5, -1)
    message = "y begins at 7 by the origin, but at -1 by its edges"
    with pytest.raises(hg.InputError, match=message):
        hg.Simulator(Walled, size=(4, 3), origin=(5, 7), edges=edges)

    np.savetxt("y.txt", edges["y"])
    code = "from walled import Walled\nhg.run(Walled, size=(4, 4), origin=(5, 3), steps=0, dt=1e-3)"
    assert message in python(code, "--edges", "y=y.txt", "--origin", "5,7", status=2).stderr
    python(code, "--edges", "y=y.txt", "--snapshot-every", 1)
    assert hg.open("out").x[0] == 5.5 and hg.open("out").y[0] == -0.75


def test_uneven_coordinates_of_an_input_become_edges(python):
    latitude = ("lat", CENTRES, {"long_name": "latitude", "units": "degrees_north"})
    heat = np.random.default_rng(0).random((12, 5))
    xarray.Dataset(
        {"T": (("lat", "lon"), heat)}, {"lat": latitude, "lon": np.arange(5.0)}
    ).to_netcdf("in.nc")
    code = "from walled import Walled\nhg.run(Walled, steps=0, dt=1e-3)"
    python(code, "--init", "T=in.nc", "--snapshot-every", 1)
    found = hg.open("out")
    assert np.allclose(found.lat, CENTRES) and found.y.units == "degrees_north"
    assert np.array_equal(found["T"][0], heat)


@pytest.mark.parametrize("name, offset", [("T", 0.5), ("v", 0)])
def test_an_input_whose_spacing_jumps(name, offset, python):
    edges = np.cumsum([0] + [0.1] * 6 + [0.5] * 5)
    places = {"y": edges[:-1] + offset * np.diff(edges), "x": np.arange(4.0) / 2}
    xarray.Dataset({name: (("y", "x"), np.ones((11, 4)))}, places).to_netcdf("in.nc")
    code = "from walled import Walled\nhg.run(Walled, steps=0, dt=1e-3)"
    python(code, "--init", f"{name}=in.nc", "--snapshot-every", 1)
    assert np.allclose(hg.open("out").y, (edges[1:] + edges[:-1]) / 2)


COUPLED = """
from walled import Walled, walled
coarse, fine = walled(), hg.Simulator(Walled, (20, 9), dt=0.05, boundary="mirror", backend="cpu")
coarse.write("T", np.arange(96.0).reshape(12, 8))

def exchange(coarse):
    fine.copy("T", coarse, "T", ((13, 2), (19, 7)), ((1, 6), (7, 11)))
    assert np.array_equal(fine.read("T")[2:7, 13:19], coarse.read("T")[6:11, 1:7])
    fine.run_to(fine.step() + 3)
    coarse.copy("T", fine, "T", ((0, 0), (8, 2)), ((10, 1), (18, 3)))

coarse.restart(sys.argv[1], together=[fine])
coarse.every(1, exchange)
coarse.every(2, hg.Checkpoints(sys.argv[1], together=[fine]))
coarse.run_to(int(sys.argv[2]))
both = np.concatenate([coarse.read("T").ravel(), fine.read("T").ravel()])
if coarse.rank() == 0:
    np.save(sys.argv[1], both)
"""


def test_two_grids_exchange_boxes_and_checkpoint_together(python):
    python(COUPLED, "whole", 9)
    python(COUPLED, "parts", 7, ranks=3)
    partners = sorted(Path("parts/together").iterdir())
    assert len(partners) == 2
    shutil.rmtree(partners[-1])
    assert "skipped" in python(COUPLED, "parts", 9, ranks=2).stderr
    assert np.load("parts.npy").tobytes() == np.load("whole.npy").tobytes()
    with pytest.raises(hg.InputError, match="together with 1 other simulator"):
        walled().restart("whole")


def test_boxes_of_members_and_bad_boxes(backend):
    sim = walled(members=2, backend=backend)
    values = np.random.default_rng(0).random((2, 12, 8))
    sim.write("T", values)
    sim.copy("T", sim, "T", ((0, 0), (3, 4)), ((4, 5), (7, 9)))
    values[:, :4, :3] = values[:, 5:9, 4:7]
    assert np.array_equal(sim.read("T"), values)
    for box, cause in ((((1, 1), (4, 5)), "overlap"), (((4, 4), (6, 6)), "a box of 2x2")):
        with pytest.raises(hg.InputError, match=cause):
            sim.copy("T", sim, "T", ((0, 0), (3, 4)), box)
