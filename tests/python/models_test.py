"""Each part of the model interface, against NumPy."""

import copy

import numpy as np
import pytest

import halogen as hg


class Rich(hg.Model):
    """Two stages with a scratch flux, a layer, a table, a Half, its own boundary and its own step."""

    class Cell:
        u: np.float64
        flux: np.float64
        lost: np.float64
        coarse: hg.Half

    class Medium:
        speed: np.float64

    class Output:
        both: hg.Array[np.float64, 2]

    name = 'Rich "one" \\ é'
    stencil, stages = hg.star(1, 1), 2
    Scratch = ["flux"]
    Layers = hg.Layer(["lost"], 3, hg.Face.x_high)
    offsets = {"flux": (0.5,)}
    inflow: float = hg.parameter(2.0, "At x = 0", at_least=0)
    n: int = 4
    half_inflow: hg.Derived[float]
    pulse: hg.Table[np.float64]

    def prepare(self, grid):
        self.half_inflow = self.inflow / 2
        self.pulse = np.arange(self.n) * grid.spacing.x

    def medium(self, site):
        return self.Medium(speed=1 + site.coordinates.x / 10)

    def initial(self, site):
        return self.Cell(u=site.medium.speed)

    def boundary(self, ghost):
        cell = ghost.inside(ghost.depth())
        is_low = ghost.face() == hg.Face.x_low
        cell.flux = hg.where(is_low, self.half_inflow + self.pulse[ghost.step()], cell.flux)
        return cell

    def stable_dt(self, n):
        return 0.5 * n.spacing().x / n.medium().speed

    def update(self, n, stage):
        if stage == 0:
            return self.Cell(flux=n.medium().speed * n(0).u)
        u = n(0).u - n.dt() / n.spacing().x * (n(0).flux - n(-1).flux)
        taken = hg.where(n.has("lost"), u / 4, 0)
        return self.Cell(u=u - taken, lost=n(0).lost + taken, coarse=n(0).coarse + u)

    def output(self, n):
        return self.Output(both=[n(0).u, hg.where(n.inside(1), n(1).u, -1)])


def test_stages_layers_tables_boundaries_and_a_chosen_step(backend):
    import h5py

    sim = hg.Simulator(Rich(n=6), 12, spacing=2, boundary="model", backend=backend)
    sim.set(inflow=3)
    sim.run_to(9)
    speed = 1 + (2 * np.arange(12) + 1) / 10
    u, lost, coarse, dt = speed.copy(), np.zeros(12), np.zeros(12, "f2"), (1 / speed).min()
    for step in range(9):
        flux = np.append(1.5 + 2 * step * (step < 6), speed * u)
        u = u - dt / 2 * np.diff(flux)
        coarse = (coarse + u).astype("f4").astype("f2")
        lost[-3:] += u[-3:] / 4
        u[-3:] -= u[-3:] / 4
    for name, expected in (
        ("u", u),
        ("lost", lost),
        ("coarse", coarse),
        ("both", np.c_[u, np.append(u[1:], -1)]),
    ):
        np.testing.assert_array_equal(sim.read(name), expected, name)
    assert (sim.dt(), sim.model().half_inflow, len(sim.model().pulse)) == (dt, 1.5, 6)
    with pytest.raises(hg.InputError, match="inflow is -1, but must be at least 0"):
        sim.set(inflow=-1)
    hg.Snapshots("out").record(sim)
    with h5py.File("out/snapshot_00000009.hdf") as file:
        assert np.bytes_(file.attrs["model"]).decode() == Rich.name


def test_the_source_lists_the_reads_and_writes():
    text = hg.source(Rich)
    assert "halogen::Stages<halogen::Fields<&Cell::flux>, halogen::Fields<&Cell::u," in text
    assert "halogen::read(&Cell::flux, {{-1}, {0}}).stage(1)," in text
    assert "halogen::read(&Cell::flux, {{0}}).stage(0)" not in text
    assert "const double taken = " in text
    assert "double inflow = 2.0;" in text


def test_the_previous_level_functions_and_random_numbers(backend):
    class String(hg.Model):
        class Cell:
            height: float
            noise: hg.Array[float, 2]

        stencil, remembers_previous, max_fused_steps = hg.star(1, 1), True, 0

        def initial(self, site):
            return self.Cell(height=hg.math.sin(site.coordinates.x))

        def initial_previous(self, site):
            return self.Cell(height=hg.math.sin(site.coordinates.x + 1))

        def update(self, n):
            height = n(-1).height + n(1).height - n.previous().height
            return self.Cell(height=height, noise=[n.random(), n.normal()])

    sim = hg.Simulator(String, 5000, backend=backend)
    sim.run_to(7)
    x = np.arange(5000)[9:-9] + 0.5
    np.testing.assert_allclose(sim.read("height")[9:-9], np.sin(x - 7), atol=1e-12)
    np.testing.assert_allclose(sim.read(sim.previous("height"))[9:-9], np.sin(x - 6), atol=1e-12)
    noise = sim.read("noise")
    np.testing.assert_allclose([noise.mean(0), noise.var(0)], [[0.5, 0], [1 / 12, 1]], atol=0.06)


FUNCTIONS = [
    lambda m, x: m.exp(x),
    lambda m, x: m.log(x),
    lambda m, x: m.sin(x),
    lambda m, x: m.cos(x),
    lambda m, x: m.tanh(x),
    lambda m, x: m.cbrt(x),
    lambda m, x: m.sqrt(x),
    lambda m, x: m.tan(x) + m.atan(x),
    lambda m, x: m.asin(x / 9) * m.acos(x / 9),
    lambda m, x: m.sinh(x) * m.cosh(x) * m.erf(x),
    lambda m, x: m.expm1(x) * m.log1p(x) * m.log10(x),
    lambda m, x: m.hypot(x, 0.3),
    lambda m, x: m.atan2(x, 0.3),
    lambda m, x: m.pow(1.7, x),
    lambda m, x: m.fma(x, x, -(x * x)),
]


def test_math_of_cells(backend):
    """A number that is known before the run gets the bits that a cell does."""

    class Curves(hg.Model):
        class Cell:
            single: np.float32
            wide: np.float64

        class Output:
            of_single: hg.Array[np.float32, len(FUNCTIONS)]
            of_wide: hg.Array[np.float64, len(FUNCTIONS)]

        stencil, max_fused_steps = hg.star(1, 0), 0

        def update(self, n):
            return n(0)

        def output(self, n):
            return self.Output(*([f(hg.math, x) for f in FUNCTIONS] for x in n(0)))

    sim = hg.Simulator(Curves, 500, backend=backend)
    for name, dtype in (("single", "f4"), ("wide", "f8")):
        x = np.random.default_rng(0).uniform(0.01, 9, 1000).astype(dtype)[::2]
        sim.write(name, x)
        for function, expected in zip(FUNCTIONS, sim.read(f"of_{name}").T):
            np.testing.assert_array_equal(function(hg.math, x), expected, strict=True)
            assert function(hg.math, x[7] if dtype == "f4" else float(x[7])) == expected[7]


def test_numbers_made_from_positions_round_as_numpys_do(backend):
    def large(x):
        """Beside points that lie halfway between two floats, or two doubles."""
        ties = np.int64(2**60 + 2**36) + (x - 8), np.int64(2**60 + 2**7) + (x - 8)
        return [sign * each for sign in (1, -1) for each in (*ties, x * 100_003**2)]

    class Far(hg.Model):
        class Cell:
            single: hg.Array[np.float32, 6]
            wide: hg.Array[np.float64, 6]

        stencil, max_fused_steps = hg.star(1, 0), 0

        def update(self, n):
            return self.Cell(large(n.position().x), large(n.position().x))

    sim = hg.Simulator(Far, 16, backend=backend)
    sim.run_to(1)
    for name, dtype in (("single", "f4"), ("wide", "f8")):
        np.testing.assert_array_equal(sim.read(name).T, np.array(large(np.arange(16)), dtype))


def test_math_of_plain_numbers():
    assert type(hg.math.pow(10, 3)) is float and hg.math.pow(10, 3) == 1000
    assert hg.math.pow([[2], [3]], [1, 2]).tolist() == [[2, 4], [3, 9]]
    assert hg.math.fma(1 + 2**-30, 1 - 2**-30, -1) == -(2**-60)
    assert hg.math.exp([]).shape == (0,)


def test_arrays_act_one_by_one(backend):
    weights, count = np.array([0.1, 0.2, 0.7]), 3

    class Mix(hg.Model):
        class Cell:
            f: "hg.Array[np.float32, count]"
            total: float
            bits: hg.Array[np.int32, count]

        stencil, max_fused_steps = hg.star(1, 1), 0

        def update(self, n):
            old = n(0)
            cell = copy.copy(old)
            cell.f[0], cell.f[1] = old.f[1], old.f[0]
            cell.f *= 2
            cell.f = hg.where(cell.f > 1, cell.f + n(1).f, weights * n.position().x)
            cell.total = weights @ old.f + np.sum(old.f[1:] > 0.5)
            cell.bits = (~old.bits ^ 5) << 3 >> +old.bits
            return cell

    bits = np.arange(8 * count, dtype="i4").reshape(8, count) % 5
    f = np.random.default_rng(0).random((8, count), "f4")
    sim = hg.Simulator(Mix, 8, boundary="periodic", backend=backend)
    sim.write("f", f)
    sim.write("bits", bits)
    sim.run_to(1)
    np.testing.assert_array_equal(sim.read("bits"), (~bits ^ 5) << 3 >> bits)
    swapped, products = 2 * f[:, [1, 0, 2]], weights * f
    expected = np.where(swapped > 1, swapped + np.roll(f, -1, 0), weights * np.arange(8)[:, None])
    np.testing.assert_array_equal(sim.read("f"), expected.astype("f4"))
    np.testing.assert_array_equal(sim.read("total"), sum(products.T) + (f[:, 1:] > 0.5).sum(1))


def test_lattices_and_weights():
    for lattice in (hg.lattice.D2Q9, hg.lattice.D3Q19, hg.lattice.D3Q27):
        each = range(lattice.size)
        c, w = (
            np.array([lattice.direction(i) for i in each]),
            np.array([lattice.weight(i) for i in each]),
        )
        np.testing.assert_allclose(
            [w.sum(), *(w * c.T @ c).ravel()], [1, *np.eye(lattice.dims).ravel() / 3], atol=1e-15
        )
        assert (c[[lattice.opposite(i) for i in each]] == -c).all()
    # B. Fornberg, Mathematics of Computation 51 (1988), Tables 1 and 2.
    assert hg.stencil_weights(4, "first") == [0, 2 / 3, -1 / 12]
    assert hg.stencil_weights(4, "second") == [-5 / 2, 4 / 3, -1 / 12]
    assert hg.stencil_weights(4, "staggered") == [0, 9 / 8, -1 / 24]
