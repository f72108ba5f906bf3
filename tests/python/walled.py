"""The model of the tests of geometry, and a grid that it runs on."""

import numpy as np

import halogen as hg

EDGES = np.tanh(1.5 * np.linspace(-1, 1, 13)) / np.tanh(1.5)


class Walled(hg.Model):
    """Heat diffuses by finite volumes. The velocity is what the test writes."""

    class Cell:
        T: np.float64
        u: np.float64
        v: np.float64

    class Medium:
        wet: bool

    class Output:
        above: np.float64
        below: np.float64

    stencil, stretched = hg.star(2, 1), "y"
    offsets = {"u": (-0.5, 0), "v": (0, -0.5)}
    spin_up: float = 0.0

    def medium(self, site):
        return self.Medium(wet=True)

    def active(self, n):
        return n.medium().wet

    def output(self, n):
        return self.Output(above=n(0, 1).v, below=n(0, -1).v)

    def update(self, n):
        cell, h = n(0, 0), n.spacing()

        def inflow(dy):
            return (n(0, dy).T - cell.T) / ((n.spacing(0, dy).y + h.y) / 2)

        along = (n(-1, 0).T - 2 * cell.T + n(1, 0).T) / h.x**2
        heat = cell.T + n.dt() * (along + (inflow(-1) + inflow(1)) / h.y)
        gain = (1 + self.spin_up * (n.time() + n.dt())) / (1 + self.spin_up * n.time())
        return self.Cell(heat, gain * cell.u, gain * cell.v)


def walled(boundary="x=periodic,y=mirror", edges=EDGES, model=Walled, **options):
    """From -1 to 1 along both axes."""
    grid = {"spacing": 0.25, "origin": -1, "dt": 1e-3, "backend": "cpu"} | options
    return hg.Simulator(model, (8, len(edges) - 1), edges={"y": edges}, boundary=boundary, **grid)


def places(sim, offset=(0, 0)):
    """The x and y of a field's values, as [y, x]."""
    grid = sim.grid()
    return np.meshgrid(*(grid.centres(a) + by * grid.widths(a) for a, by in zip("xy", offset)))


def stirred(seed=0, **options):
    """A rough flow with an island, and points in its water."""
    sim, draw = walled("x=periodic,y=value:0", seed=seed, **options), np.random.default_rng(1)
    wet = np.ones((12, 8), bool)
    wet[4:8, 2:5] = False
    sim.write("wet", wet)
    sim.write("u", 20 + 30 * draw.normal(size=(12, 8)))
    sim.write("v", 30 * draw.normal(size=(12, 8)))
    sim.write("T", places(sim)[1])
    points = draw.uniform(-1, 1, (300, 2))
    return sim, points[sim.sample("wet", points, interpolation="nearest")]
