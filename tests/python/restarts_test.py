"""Restarts of a script that has been edited, and the keywords and exceptions of hg.run."""

import h5py
import numpy as np
import pytest

import halogen as hg


def clock(default_rate=1.0):
    class Clock(hg.Model):
        class Cell:
            u: np.float64

        stencil = hg.star(1, 0)
        rate: float = default_rate
        first: float = 0.0
        depth: int = 0  # Also the name of one of Halogen's flags.

        def initial(self, site):
            return self.Cell(self.first)

        def update(self, n):
            return self.Cell(n(0).u + self.rate + self.depth)

    return Clock


def run(model, steps, *argv, **keywords):
    """The value at the last step."""
    keywords = {"size": 4, "restart": "out", "backend": "cpu"} | keywords
    hg.run(model, steps=steps, argv=argv, **{k: v for k, v in keywords.items() if v is not None})
    with h5py.File(f"out/snapshot_{steps:08}.hdf") as file:
        return file["u"][0]


def test_edited_defaults_hold_from_the_checkpoint_on(capfd):
    assert run(clock(), 10) == 10
    assert run(clock(), 20, rate=5) == 60
    assert run(clock(2.0), 30) == 80
    assert run(clock(2.0), 40, configure=lambda model, _: setattr(model, "rate", 3)) == 110
    assert "step 30: restarted with --rate 3" in capfd.readouterr().out
    for edit in ({"spacing": 2}, {"size": 5}):
        with pytest.raises(SystemExit, match="2"):
            run(clock(), 50, **edit)
        assert f"--{next(iter(edit))} is" in capfd.readouterr().err


def test_a_renamed_parameter_must_be_given_once(capfd):
    run(clock(), 1, rate=5)
    with h5py.File("out/checkpoint_00000001.hdf", "r+") as file:
        saved = file["parameters"].attrs
        saved["speed"] = saved.pop("rate")
    with pytest.raises(SystemExit, match="2"):
        run(clock(), 2)
    assert "speed = 5, which the model lacks, and no value for rate" in capfd.readouterr().err
    assert [run(clock(), 2, "--rate", "5"), run(clock(), 3)] == [10, 15]


def test_what_an_event_has_set_stays():
    def events(sim):
        sim.every(5, lambda s: s.set(rate=2) if s.step() == 5 else None)

    assert [run(clock(), steps, events=events) for steps in (10, 20)] == [15, 35]


def test_a_configure_that_skips_restarts_leaves_the_checkpoints_values():
    def configure(model, options):
        if not options.restarting:
            model.rate, options.size = 3, 5

    how = {"configure": configure, "size": None}
    assert [run(clock(), steps, **how) for steps in (1, 2)] == [3, 6]
    assert run(clock(), 3, depth=1, **how) == 10


def test_another_start_needs_the_checkpoints_name(capfd):
    run(clock(), 1)
    with pytest.raises(SystemExit, match="2"):
        run(clock(), 2, first=7)
    assert "--first 7 would change how the run in out began" in capfd.readouterr().err
    hg.run(
        clock(), size=4, steps=2, first=7, restart="out", output="branch", backend="cpu", argv=[]
    )
    assert run(clock(), 2, first=7, restart="out/checkpoint_00000001.hdf") == 2


def test_a_simulator_refuses_edited_settings():
    def simulator(model, **options):
        return hg.Simulator(model, 4, backend="cpu", **options)

    np.save("a.npy", np.ones(4))
    np.save("b.npy", np.zeros(4))
    sim = simulator(clock()(first=1), dt=0.5)
    sim.load("u", "a.npy")
    sim.every(4, hg.Checkpoints("out"))
    sim.run_to(2)
    sim.set(rate=2)
    sim.run_to(4)
    sim.close()

    loaded = simulator(clock())
    loaded.load("u", "b.npy")
    for words, other in [
        ("rate = 1, but this simulator has 5", simulator(clock()(rate=5))),
        ("rate = 1, but this simulator has 5", simulator(clock(5.0))),
        ("dt = 0.5, but this simulator has 0.25", simulator(clock(), dt=0.25)),
        ("spacing = 1, but this simulator has 2", simulator(clock(), spacing=2)),
        ("came from a.npy, but b.npy", loaded),
    ]:
        with pytest.raises(hg.InputError, match=words):
            other.restart("out")
        assert other.step() == 0
    for same in (simulator(clock()(first=1), dt=0.5), simulator(clock())):
        assert same.restart("out")
        same.run_to(5)
        assert (same.read("u")[0], same.time()) == (9, 2.5)


def test_a_simulator_is_compared_with_a_programs_checkpoint():
    np.save("a.npy", np.ones(4))
    run(clock(), 2, rate=5)
    loaded = hg.Simulator(clock(), 4, backend="cpu")
    loaded.load("u", "a.npy")
    with pytest.raises(hg.InputError, match="came from no file"):
        loaded.restart("out")
    with pytest.raises(hg.InputError, match="rate = 5, but this simulator has 1"):
        hg.Simulator(clock()(rate=1), 4, backend="cpu").restart("out")


def test_a_start_must_fill_the_media(capfd):
    class Driven(clock()):
        class Medium:
            push: np.float64

    with pytest.raises(SystemExit, match="2"):
        run(Driven, 1, start=lambda sim: sim.write("u", 3))
    assert "the medium push is zero everywhere" in capfd.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        run(Driven, 1, events=lambda sim: sim.every(1, lambda: sim.write("push", 1)))
    assert "the medium push is zero everywhere" in capfd.readouterr().err
    assert run(Driven, 1, start=lambda sim: sim.write("push", 0)) == 1


def test_a_programs_name_wins_over_halogens(capfd):
    assert run(clock(), 2, depth=3, halogen_depth=1) == 8
    assert run(clock(), 4, "--depth", "4", "--halogen-depth", "2") == 18
    assert "at depth 1" in capfd.readouterr().out


@pytest.mark.parametrize(
    "keyword",
    [{"keep": 0}, {"keep": 1.5}, {"max_time": 10}, {"snapshot_box": (1, 2, 3)}, {"kep": 1}],
)
def test_a_bad_keyword_is_an_input_error(keyword):
    with pytest.raises(hg.InputError):
        run(clock(), 1, **keyword)


def test_a_callbacks_exception_keeps_its_identity():
    sim = hg.Simulator(clock(), 4, backend="cpu")
    raised = TypeError("incompatible function arguments, as pybind11 would say")

    def fail(_):
        raise raised

    sim.every(1, fail)
    with pytest.raises(TypeError) as caught:
        sim.run_to(2)
    assert caught.value is raised
