"""Complex numbers, matrices and sums of cells, against NumPy and closed forms."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import command
from soliton import Soliton

import halogen as hg

RANDOM = np.random.default_rng(0)


def complex_noise(*shape):
    return RANDOM.normal(size=shape) + 1j * RANDOM.normal(size=shape)


# Each takes NumPy or hg.math, two complex numbers and a real one.
FORMULAS = [
    lambda m, a, b, x: (a + b) * (a - np.complex64(2j)) - np.float64(1) * a * x * b + (1 + x),
    lambda m, a, b, x: a / b + x / a + b / x - a / 1j,
    lambda m, a, b, x: -np.conj(a) * abs(b) + np.real(a) * b.imag + 1j * np.angle(b),
    lambda m, a, b, x: a**3 + b**-2 + a**0.5 + a**b + 2**a + np.square(b),
    lambda m, a, b, x: m.exp(a) + m.exp(1j * x) * m.log(b) + m.sqrt(-a) + np.sqrt(x + 0j),
    lambda m, a, b, x: m.sin(a) * m.cos(b) + m.sinh(a) / m.cosh(b),
    lambda m, a, b, x: np.where((a != b) & (x > 0), a, x) + np.where(np.isfinite(a), 1j, 2),
]


def test_complex_formulas(backend):
    class Formulas(hg.Model):
        class Cell:
            a: np.complex128
            b: np.complex128
            r: np.float64

        class Output:
            wide: hg.Array[np.complex128, len(FORMULAS)]
            single: np.complex64

        stencil, max_fused_steps = hg.star(1, 0), 0

        def update(self, n):
            return self.Cell(a=FORMULAS[0](hg.math, *n(0)))

        def output(self, n):
            a = n(0).a.astype(np.complex64)
            assert (a * 0.1j).dtype == np.complex64 and (a + n(0).r).dtype == np.complex128
            assert (n.dt() * 1j * a.real).dtype == np.complex64 and abs(a).dtype == np.float32
            return self.Output([formula(hg.math, *n(0)) for formula in FORMULAS], hg.math.exp(a))

    sim = hg.Simulator(Formulas, 300, backend=backend)
    given = {"a": complex_noise(300), "b": complex_noise(300), "r": RANDOM.normal(size=300)}
    for name, values in given.items():
        sim.write(name, values)
    for formula, found in zip(FORMULAS, sim.read("wide").T):
        np.testing.assert_allclose(found, formula(np, *given.values()), 1e-13)
    expected = hg.math.exp(given["a"].astype(np.complex64))
    np.testing.assert_array_equal(sim.read("single"), expected, strict=True)
    sim.run_to(1)
    np.testing.assert_allclose(sim.read("a"), FORMULAS[0](np, *given.values()), 1e-14)


class Turning(hg.Model):
    class Cell:
        psi: np.complex128
        pair: hg.Array[np.complex64, 2]

    class Medium:
        gain: np.complex128

    stencil = hg.star(2, 1)
    hop: complex = hg.parameter(0.1j, "Between neighbours")
    drive: hg.Table[np.complex128] = (1j, 0.5)
    twice: hg.Derived[complex]

    def prepare(self, grid):
        self.twice = 2j * grid.dt

    def medium(self, site):
        return self.Medium(hg.math.exp(0.1j * site.position.x))

    def initial(self, site):
        return self.Cell(site.normal(0) + 1j * site.normal(1), [1j, site.position.y])

    def update(self, n):
        psi = n.medium().gain * n(0, 0).psi + self.hop * (n(1, 0).psi + n(0, -1).psi)
        return self.Cell(psi + self.drive[n.step()], n(0, 0).pair * self.twice / 2)


def turning(**options):
    return hg.Simulator(Turning, (7, 5), boundary="periodic", **{"backend": "cpu"} | options)


def test_a_complex_model_steps_and_reduces(backend):
    sim = turning(backend=backend)
    sim.set(hop=0.2 - 0.1j)
    assert (sim.model().hop, sim.model().twice) == (0.2 - 0.1j, 2j)
    psi, pair, gain = map(sim.read, ("psi", "pair", "gain"))
    samples, history = complex_noise(3, 1), []
    sim.inject("psi", [(2.5, 1.5)], samples)
    traces = sim.record("pair", [(0.5, 3.5)])
    averages, spectra = hg.Averages("", fields="psi"), hg.Spectra("", [0.1], fields="psi")
    for recorder in averages, spectra:
        sim.every(1, recorder)
    sim.run_to(3)
    for drive, sample in zip([1j, 0.5, 0], samples):
        psi = gain * psi + (0.2 - 0.1j) * (np.roll(psi, -1, 1) + np.roll(psi, 1, 0)) + drive
        psi[1, 2] += sample[0]
        history.append(psi)
    np.testing.assert_allclose(sim.read("psi"), psi, 1e-13)
    assert np.array_equal(traces.values()[:, 0], [pair[3, 0] * 1j**k for k in (1, 2, 3)])
    assert sim.sample("psi", [(1, 2.5)]) == pytest.approx([psi[2, :2].mean()])
    assert sim.sum("psi") == pytest.approx(psi.sum())
    assert sim.sum(lambda n: n(0, 0).psi ** 2, along="x") == pytest.approx((psi**2).sum(1))
    assert sim.norm1("pair") == abs(pair).sum() and sim.count("pair") == np.count_nonzero(pair)
    assert sim.norm2("psi") == pytest.approx(np.linalg.norm(psi))
    assert sim.norm_max("gain") == pytest.approx(1)
    assert averages.mean("psi").shape == averages.variance("psi").shape == psi.shape
    assert np.iscomplexobj(averages.mean("psi")) and np.isrealobj(averages.variance("psi"))
    assert spectra.values("psi").shape == (1, *psi.shape)


def run_turning(*words):
    hg.run(Turning, size=(7, 5), hop=0.3j, backend="cpu", argv=map(str, words))


@pytest.mark.parametrize("ranks", [1, 3])
def test_files_hold_complex_numbers(python, ranks):
    pytest.importorskip("xarray")
    script = f"""
    sys.path.append({str(Path(__file__).parent)!r})
    from algebra_test import run_turning
    run_turning(*sys.argv[1:])
    """
    flags = "--checkpoint-every 2 --snapshot-every 2 --probe 1.5,2.5 --restart out --hop-real 0.1"
    for steps in 2, 4:
        python(script, *flags.split(), "--steps", steps, ranks=ranks)
    sim = hg.Simulator(Turning(hop=0.1 + 0.3j), (7, 5), backend="cpu")
    sim.run_to(4)
    psi, pair = sim.read("psi"), sim.read("pair")
    with h5py.File("out/snapshot_00000004.hdf") as file:
        np.testing.assert_array_equal(file["pair"][()], pair, strict=True)
    np.testing.assert_array_equal(hg.open("out").psi[-1].values, psi, strict=True)
    assert hg.open("out", "probes").psi[-1, 0] == psi[2, 1]
    subprocess.run(command("halogen", "check", "out"), check=True)
    line = command("halogen", "extract", "out", "--field", "psi", "-o", "psi.npy")
    subprocess.run(line, check=True)
    np.testing.assert_array_equal(np.load("psi.npy"), psi, strict=True)


def test_complex_and_real_files_fill_a_complex_field():
    sim, pair = turning(), complex_noise(5, 7, 2).astype(np.complex64)
    with h5py.File("pair.h5", "w") as file:
        file["values"] = pair
    np.save("columns.npy", np.asfortranarray(pair).astype(">c16"))
    np.save("real.npy", pair.real)
    for name, expected in ("pair.h5", pair), ("columns.npy", pair), ("real.npy", pair.real):
        sim.load("pair", name)
        assert np.array_equal(sim.read("pair"), expected)
    with pytest.raises(hg.InputError, match=r"psi needs \(ny, nx\)"):
        sim.load("psi", "real.npy")


def test_gradients_of_complex_numbers():
    sim, weights = turning(), complex_noise(5, 7)
    inputs = {"hop": 0.1 + 0.2j, "gain": complex_noise(5, 7), "samples": complex_noise(3, 1)}

    def misfit(name, value):
        given = inputs | {name: value}
        sim.reset()
        sim.set(hop=given["hop"])
        sim.write("gain", given["gain"])
        source = sim.inject("psi", [(2.2, 1.5)], given["samples"])
        traces, tape = sim.record("psi", [(4.1, 2.7)]), sim.tape()
        sim.run_to(3)
        total = np.vdot(weights, sim.read("psi")).real + np.sum(abs(traces.values()) ** 2) / 2
        key = source if name == "samples" else name
        return total, tape.gradient({"psi": weights, traces: traces.values()}, [key])[key]

    for name, value in inputs.items():
        hg.check_gradient(lambda at, name=name: misfit(name, at), value, 1e-7)


def test_the_soliton_converges_to_its_closed_form(backend):
    errors = []
    for cells in 200, 400:
        h = 50 / cells
        sim = hg.Simulator(Soliton, cells, spacing=h, origin=-24, dt=h * h / 8, backend=backend)
        sim.run_to(hg.Time(2))
        x = (np.arange(cells) + 0.5) * h - 24
        errors.append(abs(sim.read("psi") - np.exp(1j * x) / np.cosh(x - sim.time())).max())
        assert sim.model().monitors(sim).error == pytest.approx(errors[-1])
    assert errors[1] < 2e-5 and np.log2(errors[0] / errors[1]) > 5.5


def shuffled(m, u):
    m[1] = m[0]
    m[1, 0] = 7
    m[2] = u
    m[2, 1:] *= 3
    row = m[0]
    m += 1
    row[2] = u[0]
    m[:, 1] = [u[1], 0, m[1, 1]]
    m[1, 2:] = 5
    return m + u


ALGEBRA = [
    lambda m, u, v: m @ u + v @ m + np.cross(u, v) * np.linalg.norm(u),
    lambda m, u, v: (m * u + m.T @ m - np.eye(3)) @ v + m[:, 1] * m[2, 0] + m[1][::-1],
    lambda m, u, v: np.linalg.inv(m) @ u * np.linalg.det(m) + np.trace(np.outer(u, v)) + np.sum(m),
    lambda m, u, v: shuffled(m.copy(), u.copy()) @ v,
]


def test_matrices_and_sums_of_cells(backend):
    class Strain(hg.Model):
        class Cell:
            m: hg.Array[np.float64, 3, 3]
            u: hg.Array[np.float64, 3]
            v: hg.Array[np.float64, 3]

        class Output:
            found: hg.Array[np.float64, len(ALGEBRA), 3]

        stencil, max_fused_steps = hg.star(1, 1), 0

        def update(self, n):
            rate = self.Cell(m=np.outer(n(0).u, n(0).v), u=n(0).v)
            cell = sum([0.5 * n(0), n(1) / 4, -n(-1) * np.float64(0.25)]) - n.dt() * rate
            cell.m[0, 1] += 1
            return hg.where(n.step() == 0, cell, n(0))

        def output(self, n):
            return self.Output([formula(*n(0)) for formula in ALGEBRA])

    sim = hg.Simulator(Strain, 20, dt=0.1, boundary="periodic", backend=backend)
    m, u, v = given = RANDOM.normal(size=(20, 3, 3)), *RANDOM.normal(size=(2, 20, 3))
    for name, values in zip("muv", given):
        sim.write(name, values)
    expected = [[formula(*cell) for formula in ALGEBRA] for cell in zip(*given)]
    np.testing.assert_allclose(sim.read("found"), expected, 1e-10)
    sim.run_to(1)
    rates = u[:, :, None] * v[:, None] - [[0, 10, 0], [0, 0, 0], [0, 0, 0]], v, 0
    for name, old, rate in zip("muv", given, rates):
        new = old / 2 + (np.roll(old, -1, 0) - np.roll(old, 1, 0)) / 4 - 0.1 * rate
        np.testing.assert_allclose(sim.read(name), new, atol=1e-14)


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda self, n: self.Cell(r=n(0).c), "a complex number is no real one"),
        (lambda self, n: self.Cell(r=n(0).c < 1), "complex numbers have no less"),
        (lambda self, n: self.Cell(c=complex(n(0).r, 1)), r"write a \+ 1j \* b"),
        (lambda self, n: self.Cell(m=[1, 2]), "m takes 2 lists of 2 numbers"),
        (lambda self, n: self.Cell(m=[[1, 2], [3]]), "m takes 2 lists of 2 numbers"),
        (lambda self, n: setattr(n(0).c, "imag", 0), "cannot be assigned"),
        (lambda self, n: np.imag([n(0).c, n(0).c]), "make the list an hg.array"),
        (lambda self, n: n(0).m.T[0].__setitem__(1, 0), "cannot be changed"),
        (lambda self, n: n(0).m[:, 0].__setitem__(1, 0), "cannot be changed"),
        (lambda self, n: n(0).m[0, 1, 1], "does not take 3 indices"),
        (lambda self, n: n(0) / 3, "but count is int32: leave it out"),
        (lambda self, n: n(0) + 1, "can only be added to another"),
        (lambda self, n: self.Cell(r=np.arange(9.0)[n.position().x]), "an hg.Table"),
        (lambda self, n: self.Cell(r=np.cross(n(0).m[0], n(0).m[1])), "two vectors of 3"),
    ],
)
def test_mistakes_are_named(update, message):
    class Mistaken(hg.Model):
        class Cell:
            r: np.float64
            c: np.complex128
            m: hg.Array[np.float64, 2, 2]
            count: np.int32

        stencil = hg.star(1, 0)

    Mistaken.update = update
    with pytest.raises(hg.ModelError, match=message):
        hg.source(Mistaken)


def test_what_complex_fields_cannot_do_is_refused():
    for call, message in [
        (lambda sim: sim.max("psi"), "have no max"),
        (lambda sim: sim.min(lambda n: n(0, 0).psi), "have no min"),
        (lambda sim: hg.Simulator(Turning, (4, 4), boundary="fixed:1"), "both parts"),
        (lambda sim: hg.Poisson().solve(sim, "psi", 1.0), "psi"),
    ]:
        with pytest.raises(hg.InputError, match=message):
            call(turning())


def test_the_edges_of_roots_and_powers():
    class Edges(hg.Model):
        class Cell:
            root: np.complex128
            power: np.complex128

        stencil = hg.star(1, 0)
        square: complex = 4
        exponent: float = 1

        def __init__(self, square=4):
            self.square, self.twice = square, 2 * square

        def update(self, n):
            return self.Cell(np.sqrt(self.square), n(0).power ** self.exponent)

    sim = hg.Simulator(Edges, 1, backend="cpu")
    tape = sim.tape()
    sim.run_to(1)
    found = tape.gradient({"root": 1j, "power": 1}, ["square", "power"])
    assert (found["square"], *found["power"]) == (0.25j, 1)
    assert [hg.math.pow(0j, p) for p in (0, 1.5 + 1j)] == [1, 0] and np.isnan(hg.math.pow(0j, -0.5))
    with pytest.raises(hg.ModelError, match="__init__ derives twice"):
        sim.set(square=4 + 1j)
    both = hg.Simulator(Edges(4j), 1, members=2, backend="cpu")
    assert both.model().square == 4j


def test_a_cell_keeps_its_own_operators():
    class Own(hg.Model):
        class Cell:
            u: np.int32

            def __add__(self, other):
                return type(self)(self.u ^ other.u)

    assert (Own.Cell(3) + Own.Cell(1)).u == 2
