"""Uses each name of the Python package, and prints the results."""

import hashlib

import numpy as np

import halogen as hg


class Reed(hg.Model):
    class Cell(hg.Fields):
        u: np.float64
        flux: np.float64
        lost: hg.Half
        f: hg.Array[np.float32, 9]

    class Medium:
        soil: np.int8

    class Output:
        bent: float

    class Monitors:
        peak: float

    name, stencil, stages, max_fused_steps, remembers_previous = "reed", hg.box(2, 1), 2, 0, True
    Scratch, Layers, offsets = ["flux"], [hg.Layer(["lost"], 2, hg.Face.y_low)], {"flux": (0.5, 0)}
    gain: float = hg.parameter(0.1, "Of the flux", above=0, below=1)
    count: int = hg.parameter(3, at_least=1, at_most=9)
    rate: hg.Derived[float]
    pulse: hg.Table[np.float32]

    def prepare(self, grid):
        self.rate = self.gain * grid.dt / grid.spacing.x + grid.origin.y / grid.size.x / grid.dims
        self.pulse = np.arange(self.count)

    def medium(self, site):
        return self.Medium(site.position.x % 3 + site.size.y // 5)

    def initial(self, site):
        return self.Cell(u=site.random() + site.normal(1) * site.dt / site.medium.soil)

    def initial_previous(self, site):
        return self.Cell(u=hg.math.sin(hg.math.pi * site.coordinates.x / 7) * site.spacing.y)

    def boundary(self, ghost):
        cell = ghost.inside(ghost.depth())
        cell.u += hg.where(
            ghost.face() == hg.Face.x_low, ghost.time(), ghost.axis() + ghost.stage()
        )
        return cell

    def update(self, n, stage):
        if stage == 0:
            return self.Cell(flux=hg.stencil_weights(2, "staggered")[1] * (n(1, 0).u - n(0, 0).u))
        lattice, push = hg.lattice.D2Q9, self.pulse[n.step()] / self.pulse.size()
        u = (n(0, 0).u + n.previous().u) / 2 + self.rate * (n(0, 0).flux - n(-1, 0).flux) + push
        f = [
            n(lattice.direction(lattice.opposite(i))).f[i] + lattice.weight(i)
            for i in range(lattice.size)
        ]
        return self.Cell(u=u, f=f, lost=hg.where(n.has("lost") & n.inside(1, 0), n.random(0), 0))

    def output(self, n):
        m, u = hg.math, abs(n(0, 0).u) + 1
        curves = m.exp(-u) + m.log(u) + m.cos(u) + m.tanh(u) + m.cbrt(u) + m.sqrt(u)
        return self.Output(
            m.fma(curves, m.atan2(u, n.medium(0, 1).soil), m.pow(u, n.dt()).astype("f4"))
        )

    def monitors(self, sim):
        return self.Monitors(peak=sim.max("u"))

    def converged(self, now):
        return now.peak > 9


def result(name, values):
    values = np.ascontiguousarray(values)
    print("result", name, values.dtype, values.shape, hashlib.sha256(values).hexdigest()[:16])


assert "struct Reed" in hg.source(Reed) and hg.star(1, 2).dims == 1
assert (hg.lattice.D3Q19.rest, hg.lattice.D3Q27.stencil) == (18, hg.box(3, 1))
assert issubclass(hg.ModelError, hg.InputError) and issubclass(hg.InputError, hg.Error)
how = {
    "backend": "cpu",
    "threads": 1,
    "depth": 1,
    "ranks": (1, 1),
    "transport": "auto",
    "device": -1,
}
grid = {"spacing": 0.5, "origin": (0, 1), "dt": 0.25, "boundary": "model", "seed": 3, "guard": True}
with hg.Simulator(
    Reed(gain=0.2), (14, 11), **grid, **how, balance_every=0, communicator=None
) as sim:
    saved = sim.save()
    sim.run_to(hg.Time(1), progress=False)
    sim.restore(saved)
    sim.reset()
    sim.load("u", "records.npy", record=0, box=((1, 0), (13, 9)), missing=2, pad=1)
    sim.write("soil", 4, box=((0, 0), (2, 2)))
    sim.assign(sim.previous("u"), lambda n: 0.5 * n(1, 1).u)
    np.asarray(sim.view("u"))[3, 4] = 2
    sim.inject("u", [(2, 3)], [1, 2], interpolation="linear", first_step=1, name="tap")
    traces = sim.record("u", hg.read_points("stations.csv", 2), interpolation="sinc")
    averages = hg.Averages(
        "", fields="u", box=((0, 0), (5, 5)), products=[("u", "f[1]")], first_time=0.5
    )
    spectra = hg.Spectra("", [0.5], fields=["u"], box=None)
    for event in (
        averages,
        spectra,
        hg.Snapshots("reed", fields=["u", "bent"], box=None, stride=2, compression=1),
        hg.Checkpoints("reed", keep=1),
        hg.Probes("reed", [(1, 2)], fields="u", interpolation="linear", names=["a"]),
        hg.Images("reed", field="f", component=1, slice="", colormap="gray", range="0:1"),
        lambda s: s.step() == 8 and s.stop(),
    ):
        sim.every(2, event)
    sim.set(count=5)
    sim.set_dt(0.5)
    sim.value["kept"] = 3
    assert not sim.run_until(lambda s: False, every=1, most_steps=20)
    for name in ("u", "lost", "f", "bent"):
        result(name, sim.read(name))
    reductions = sim.sum, sim.min, sim.max, sim.norm1, sim.norm2, sim.norm_max, sim.count
    result("reductions", [each("u", box=((1, 1), (9, 9)), along="y") for each in reductions])
    result(
        "numbers",
        [sim.step(), sim.time(), sim.dt(), sim.rank(), sim.model().rate, *sim.grid().size],
    )
    result("traces", traces.values())
    result(
        "moments",
        [
            averages.mean("u"),
            averages.variance("u"),
            averages.product("u", "f[1]"),
            averages.covariance("u", "f[1]"),
        ],
    )
    result("spectra", spectra.values("u"))
    assert (saved.step(), traces.first_step(), sim.space(), sim.owned()) == (
        0,
        0,
        "host",
        ((0, 0), (14, 11)),
    )

    other = hg.Simulator(Reed, (14, 11), backend="cpu")
    assert other.restart("reed") and other.value["kept"] == 3
    other.copy("u", sim, "bent")
    solved = hg.Poisson(boundary="mirror", tolerance=1e-12, max_iterations=50).solve(
        other, "u", 6, a=3, b=1
    )
    assert solved.iterations > 0 and solved.residual < 1e-12 and np.allclose(other.read("u"), 2)
    hg.Snapshots("other").record(other)

result("snapshots", hg.open("reed").bent)
result("probes", hg.open("reed", "probes").u)
share = hg.Flag("share", "Of the gain", 1.0)
hg.run(
    Reed,
    size=(9, 7),
    steps=6,
    boundary="fixed:0,no-model",
    monitor_every=2,
    quiet=True,
    argv=["--share", "0.5", "--backend", "cpu"],
    flags=[share],
    configure=lambda model, options: setattr(model, "gain", share.value / options.size.x),
    start=lambda sim: sim.write("u", 1),
    events=lambda sim: sim.every(2, lambda s: s.set(count=s.step())),
    sources=lambda sim: sim.inject("u", [(4, 3)], [1]),
)
result("monitors", hg.open("out", "monitors").peak)
