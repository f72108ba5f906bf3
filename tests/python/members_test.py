"""Each member of a run against a run of that member alone."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from gradient_models import Wave
from heat import Heat

import halogen as hg

SIZE, FACES = (23, 17), "y-=antimirror,x=periodic"
WIDTHS, SHOTS = [1.5, 2.0, 3.5], [[(9.3, 2.6)], [(0.2, 16.1)], [(20, 8)]]
RECEIVERS = [(0.7, 5.2), (20.5, 0.4), (11.0, 16.8)]


class Seepage(hg.Model):
    class Cell:
        head: np.float64
        flow: hg.Array[np.float32, 2]

    class Medium:
        conductivity: np.float64

    class Output:
        slope: np.float64

    class Monitors:
        total: float
        change: float

    stencil = hg.star(3, 1)
    rate: float = hg.parameter(0.1, "How fast it seeps", at_most=0.16)
    rain: hg.Table[np.float64] = (0.5, 0.25)

    def medium(self, site):
        return self.Medium(0.5 + 0.5 * site.random())

    def initial(self, site):
        return self.Cell(head=site.normal(), flow=[self.rate, site.position.z])

    def update(self, n):
        own = n(0, 0, 0)
        around = n(0, 0, 1).head + n(0, 0, -1).head + n(1, 0, 0).head + n(0, -1, 0).head
        own.head += self.rate * n.medium().conductivity * (around - 4 * own.head)
        own.head += self.rain[n.step()]
        own.flow[1] += n.random()
        return own

    def output(self, n):
        return self.Output(n(0, 0, 1).head - n(0, 0, -1).head)

    def monitors(self, sim):
        last, sim.value["last"] = sim.value["last"], sim.norm2("head")
        return self.Monitors(total=sim.sum("head"), change=abs(sim.value["last"] - last))

    def converged(self, now):
        return now.change < 0.5


RATES, RAINS = [0.05, 0.1, 0.15], [[1, 2], [0, 0], [3, -1]]


def seepage(member=None, **options):
    options = {"size": (9, 8, 7), "boundary": "z=periodic,x=mirror", "backend": "cpu"} | options
    if member is None:
        return hg.Simulator(Seepage(rate=RATES, rain=RAINS), members=3, seed=5, **options)
    model = Seepage(rate=RATES[member], rain=RAINS[member])
    return hg.Simulator(model, seed=5 + member, **options)


def assert_as_alone(together, alone):
    """Both map names to arrays, and `alone` has such a map for each member."""
    for name, values in together.items():
        expected = np.array([own[name] for own in alone])
        assert values.shape == expected.shape, name
        assert np.ascontiguousarray(values).tobytes() == expected.tobytes(), name


def looked_at(sim):
    box = ((1, 2, 3), (8, 5, 6))
    sums, spectra = hg.Averages("", box=box, fields="flow"), hg.Spectra("", [0.1], fields="head")
    sim.every(1, sums)
    sim.every(2, spectra)
    traces = sim.record("flow", [(0.3, 7.5, 6.9), (4, 4, 0.1)])
    sim.run_to(3)
    sim.assign("head", lambda n: n(0, 0, -1).head + n.random())
    solved = hg.Poisson().solve(sim, "head", "slope", 0.1, "conductivity")
    sim.run_to(6)
    return solved, {
        "head": sim.read("head"),
        "slope": sim.read("slope", box),
        "view": sim._dense("flow") if sim.space() == "device" else np.array(sim.view("flow")),
        "traces": traces.values(),
        "most": sim.max("flow", box),
        "count": sim.count(lambda n: n(0, 0, 1).head > 0),
        "columns": sim.sum("head", box, along="z"),
        "rows": sim.norm2("slope", box, along="x"),
        "mean": sums.mean("flow"),
        "spectrum": spectra.values("head")[0],
    }


def test_every_call_gives_the_bits_of_lone_runs(backend):
    results = [looked_at(seepage(member, backend=backend)) for member in (None, 0, 1, 2)]
    for _, found in results if backend == "cuda" else ():
        del found["view"]
    assert_as_alone(results[0][1], [found for _, found in results[1:]])
    assert results[0][0] == tuple(np.max([solved for solved, _ in results[1:]], axis=0))


@pytest.mark.parametrize("ranks", [2, 4, 6])
def test_any_ranks_give_the_same_bits_and_files(python, ranks):
    def run():
        sim = seepage(threads=1)
        sim.every(2, hg.Snapshots("out", box=((1, 0, 1), (9, 8, 6)), stride=(2, 1, 2)))
        sim.every(6, hg.Checkpoints("out"))
        found = looked_at(sim)
        del found[1]["view"]
        return pickle.dumps(found)

    Path("expected").write_bytes(run())
    os.rename("out", "one")
    code = """
        import pickle
        from members_test import looked_at, seepage
        sim = seepage(threads=1)
        sim.every(2, hg.Snapshots("out", box=((1, 0, 1), (9, 8, 6)), stride=(2, 1, 2)))
        sim.every(6, hg.Checkpoints("out"))
        found = looked_at(sim)
        del found[1]["view"]
        again = seepage(threads=1)
        assert again.restart("one") and np.array_equal(again.read("flow"), sim.read("flow"))
        sys.exit(pickle.dumps(found) != open("expected", "rb").read())
    """
    python(code, ranks=ranks, PYTHONPATH=":".join(sys.path))
    for name in ("snapshot_00000004.hdf", "checkpoint_00000006.hdf"):
        tool("diff", f"one/{name}", f"out/{name}")


def tool(*words, status=0):
    line = [f"{os.environ['HALOGEN_BIN']}/halogen", *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_files_have_the_member_as_a_dimension():
    pytest.importorskip("xarray")
    for folder, sim in ("all", seepage()), ("alone", seepage(2)):
        sim.every(2, hg.Snapshots(folder, stride=(2, 1, 3), compression=1))
        sim.every(1, hg.Probes(folder, [(1, 2, 3), (8, 7, 6)], fields="flow"))
        sim.every(1, hg.Averages(f"{folder}/means.hdf", fields="head"))
        sim.every(4, hg.Images(folder, member=2 if sim.members() else None))
        sim.run_to(4)
    for where, kind, name, dims in [
        ("", "snapshots", "slope", ("time", "member", "z", "y", "x")),
        ("", "probes", "flow", ("time", "member", "probe", "component_2")),
        ("/means.hdf", "snapshots", "head_mean", ("member", "z", "y", "x")),
    ]:
        together, alone = (hg.open(folder + where, kind)[name] for folder in ("all", "alone"))
        assert together.dims == dims and np.array_equal(together.sel(member=2), alone)
    assert hg.open("all").rate.dims == ("member",) and list(hg.open("all").rate) == RATES
    assert (
        Path("all/head_00000004.png").read_bytes() == Path("alone/head_00000004.png").read_bytes()
    )
    for folder, version in ("all", 2), ("alone", 1):
        with h5py.File(f"{folder}/snapshot_00000004.hdf") as file:
            assert file.attrs["format_version"] == version

    tool("check", "all")
    tool("diff", "all", "alone", "--member", 2)
    assert "differ" in tool("diff", "all", "alone", "--member", 1, status=1)
    assert "for each of 3 members" in tool("diff", "all", "alone", status=1)
    assert "of member 0" in tool("diff", "all", "all/snapshot_00000002.hdf", status=1)
    described = json.loads(tool("info", "all", "--json"))
    assert described["members"] == 3 and described["parameters"]["rate"] == RATES
    for command in "extract", "stats", "render":
        own, alone = tool(command, "all", "--member", 2), tool(command, "alone")
        assert own.replace("all/", "alone/").replace(", member 2", "") == alone
        assert "choose one with --member" in tool(command, "all", status=2)
    assert "no member 3" in tool("stats", "all", "--member", 3, status=2)


def test_a_restart_continues_every_member(backend):
    def started():
        sim = seepage(backend=backend)
        samples = np.arange(18.0).reshape(3, 6, 1)
        sim.inject("head", [[(1, 1, 1)], [(5, 5, 6.9)], [(8, 2, 0)]], samples, first_step=0)
        return sim

    whole = started()
    heard = whole.record("head", [(4, 4, 4)])
    whole.run_to(2)
    whole.set(rate=[0.01, 0.02, 0.03])
    whole.run_to(3)
    hg.Checkpoints("out").record(whole)
    whole.run_to(7)
    later = started()
    assert later.restart("out") and list(later.model().rate) == [0.01, 0.02, 0.03]
    again = later.record("head", [(4, 4, 4)])
    later.run_to(7)
    assert np.array_equal(later.read("head"), whole.read("head"))
    assert heard.values().shape == (3, 7, 1) and np.array_equal(again.values(), heard.values())
    with pytest.raises(hg.InputError, match="9x8x7 for each of 3 members, but this one is 9x8x7"):
        seepage(0).restart("out")


def shot(sim, points, memory=None):
    source = sim.inject("u", points, [1, -2, 1])
    traces, tape = sim.record("u", RECEIVERS), sim.tape(memory)
    sim.run_to(12)
    names = ["speed", "width", "roughness", "u"]
    found = tape.gradient({traces: traces.values(), "u": 0.5}, [*names, source])
    gradients = {name: found[name] for name in names}
    return gradients | {"samples": np.reshape(found[source], (*sim._lead(), 3))}


def test_a_survey_has_the_gradients_of_its_shots(backend):
    def waves(width, **options):
        return hg.Simulator(Wave(width=width), SIZE, boundary=FACES, backend=backend, **options)

    alone = [shot(waves(WIDTHS[k], seed=k), SHOTS[k]) for k in range(3)]
    assert all(np.any(value) for value in alone[0].values())
    for memory in None, 2e5:
        assert_as_alone(shot(waves(WIDTHS, members=3), SHOTS, memory), alone)


def test_reset_takes_a_seed(backend):
    sim, fresh = seepage(0, backend=backend), seepage(0, backend=backend)
    sim.run_to(2)
    sim.reset(seed=6)
    assert not np.array_equal(sim.read("conductivity"), fresh.read("conductivity"))
    sim.set(rate=RATES[1], rain=RAINS[1])
    fresh = seepage(1, backend=backend)
    for each in sim, fresh:
        each.run_to(3)
    assert np.array_equal(sim.read("flow"), fresh.read("flow"))
    assert np.array_equal(sim.read("head"), fresh.read("head"))
    sim.write("conductivity", 1)
    with pytest.raises(hg.InputError, match="conductivity anew"):
        sim.reset(seed=7)
    assert sim.step() == 3


def test_each_member_takes_its_own_file():
    sim = hg.Simulator(Heat, (4, 3), members=2, backend="cpu")
    for member in range(2):
        np.save(f"start{member}.npy", np.full((3, 4), member + 1.0))
    sim.load("temperature", "start1.npy")
    assert list(sim.sum("temperature")) == [24, 24]
    sim.each_member(lambda member: sim.load("temperature", f"start{member}.npy"))
    assert list(sim.sum("temperature")) == [12, 24]
    seen = []
    sim.each_member(lambda member: seen.append((sim.max("temperature"), sim.read("temperature"))))
    assert [(most, cells.shape) for most, cells in seen] == [(1, (3, 4)), (2, (3, 4))]


def test_a_program_takes_members_from_its_flags():
    pytest.importorskip("xarray")

    def run(*words):
        hg.run(Seepage, size=(9, 8, 7), monitor_every=2, backend="cpu", argv=map(str, words))

    sweep = "--members", 3, "--rate", "0.04:0.12", "--checkpoint-every", 4, "--restart", "out"
    run(*sweep, "--steps", 4)
    run(*sweep, "--steps", 400)
    together, ends = hg.open("out", "monitors"), []
    for member, rate in enumerate(np.linspace(0.04, 0.12, 3)):
        run("--rate", rate, "--seed", member, "--steps", 400, "--output", member)
        alone = hg.open(str(member), "monitors")
        ends.append(int(alone.step[-1]))
        assert np.array_equal(together.change.sel(member=member)[: len(alone.time)], alone.change)
    assert min(ends) < max(ends) == together.step[-1] < 400
    for words in ("--members", 2, "--restart", "out"), ("--members", 2, "--rate", "0.1,0.1,0.1"):
        with pytest.raises(SystemExit, match="2"):
            run("--steps", 500, *words)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hg.Simulator(Heat(alpha=[0.1, 0.2]), (4, 4)), "has 2, and there are no members"),
        (lambda: seepage().set(rate=[0.1, 0.1]), "has 2, and there are 3 members"),
        (lambda: seepage().set(rate=[0.1, 0.1, 0.3]), "rate is 0.3 in member 2"),
        (lambda: hg.Simulator(Heat, (4, 4), members=-1), "not -1"),
        (lambda: hg.Simulator(Heat, (4, 4), members=2_000_000), "up to 1000000 members"),
        (lambda: seepage().write("head", np.zeros((2, 7, 8, 9))), r"shape \(3, 7, 8, 9\)"),
        (lambda: seepage().record("head", np.ones((2, 1, 3))), "points for 2 members"),
        (lambda: seepage().inject("head", [(1, 1, 1)], np.ones((2, 5, 1))), "each of 3 members"),
        (lambda: seepage().copy("head", seepage(0), "head"), "as many members"),
        (lambda: seepage(ranks=(1, 2, 1)), "how each is cut"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(hg.InputError, match=message):
        call()


def test_the_guard_names_the_member():
    sim = hg.Simulator(Heat(alpha=[0.2, 1e30, 0.1]), (8, 8), members=3, backend="cpu")
    with pytest.raises(hg.Error, match=r"cell is \(\d, \d\) of member 1"):
        sim.run_to(2000)


def test_a_view_of_one_member_leaves_the_first_cells_of_the_others():
    def start(sim, member):
        sim.set(rate=0.01 * (member + 1))
        views.append(sim.view("head"))
        np.asarray(views[-1])[0, 0, 0] += member % 2

    views, sim = [], hg.Simulator(Seepage, (4, 3, 2), members=3, backend="cpu")
    sim.each_member(lambda member: start(sim, member))

    class Copy:
        def __dlpack__(self, **options):
            return views[1].__dlpack__(copy=True)

    assert np.array_equal(np.from_dlpack(Copy()), sim.read("head")[1])
    sim.set(rate=0.05)
    for member in range(3):
        alone = hg.Simulator(Seepage, (4, 3, 2), seed=member, backend="cpu")
        start(alone, member)
        alone.set(rate=0.05)
        for field in "head", "flow":
            assert np.array_equal(sim.read(field)[member], alone.read(field))
    assert sim.read("flow")[:, 0, 0, 0, 0] == pytest.approx([0.05, 0.02, 0.05])


def test_what_is_for_all_members_is_not_taken_for_one():
    sim = hg.Simulator(Heat, (4, 4), members=2, backend="cpu")
    sim.value["shared"] = 1
    sim.each_member(lambda member: sim.value.__setitem__("own", member))
    for call, message in [
        (lambda: sim.each_member(lambda member: sim.value["shared"]), "'shared' is used for all"),
        (lambda: sim.value["own"], "'own' is used for all"),
        (lambda: sim.each_member(lambda member: sim.every(1, print)), "every is for all"),
        (lambda: sim.each_member(lambda member: sim.restart("none")), "restart is for all"),
    ]:
        with pytest.raises(hg.Error, match=message):
            call()


def test_configure_sees_each_members_seed_and_sets_one_goal(capfd):
    def run(configure, *words):
        hg.run(Seepage, size=(4, 3, 2), steps=1, backend="cpu", configure=configure, argv=words)

    seeds = []
    run(lambda model, options: seeds.append(options.seed), "--members", "3", "--seed", "7")
    assert seeds == [7, 8, 9]
    with pytest.raises(SystemExit, match="2"):
        sweep = "--members", "2", "--rate", "0.05,0.1"
        run(lambda model, options: setattr(options, "steps", round(1 / model.rate)), *sweep)
    assert "steps 20 for member 0 and 10 for member 1" in capfd.readouterr().err


def test_a_failed_solve_leaves_only_its_own_member():
    sim = hg.Simulator(Seepage, (4, 3, 2), members=3, backend="cpu")
    sim.write("conductivity", np.reshape([1, -1, 1], (3, 1, 1, 1)))
    before = sim.read("head")
    with pytest.raises(hg.InputError, match="in member 1"):
        hg.Poisson().solve(sim, "head", 1.0, 0, "conductivity")
    assert [np.array_equal(*pair) for pair in zip(before, sim.read("head"))] == [False, True, False]
