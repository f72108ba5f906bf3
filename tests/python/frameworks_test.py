"""A run as a function of PyTorch and JAX. Each test is skipped without its library."""

import numpy as np
import pytest
from gradient_models import Wave, give

import halogen as hg

SIZE, SHOTS = (23, 17), [(9.3, 2.6), (15.0, 12.1)]
SPEED = np.random.default_rng(0).uniform(0.3, 0.5, SIZE[::-1])


def shoot(sim, shot):
    sim.inject("u", [shot], [1, -2, 1])
    traces = sim.record("u", [(0.7, 5.2), (20.5, 0.4)])
    sim.run_to(20)
    return traces, "u"


@pytest.fixture
def case(backend):
    """The loss of two shots as a function of tensors, and its gradient by the tape itself."""
    sim = hg.Simulator(Wave, SIZE, boundary="y-=antimirror,x=periodic", backend=backend)
    expected = {"speed": 0, "width": 0, "kept": 0}
    for shot in SHOTS:
        give(sim, {"width": 3.0, "speed": SPEED, "kept": 2 * SPEED})
        tape, (traces, _) = sim.tape(), shoot(sim, shot)
        found = tape.gradient({traces: 2 * traces.values(), "u": 3}, expected)
        expected = {name: expected[name] + found[name] for name in expected}
    run = hg.differentiable(sim, shoot, list(expected))

    def loss(speed, width):
        results = [run(speed, width, 2 * speed, shot=shot) for shot in SHOTS]
        return sum((traces**2).sum() + 3 * u.sum() for traces, u in results)

    return loss, [expected["speed"] + 2 * expected["kept"], expected["width"]]


def test_pytorch(case, backend):
    torch, (loss, expected) = pytest.importorskip("torch"), case
    given = [torch.tensor(np.array(v), device=backend, requires_grad=True) for v in (SPEED, 3.0)]
    total = loss(*given)
    total.backward()
    assert total.device.type == backend and total.item() == pytest.approx(loss(SPEED, 3.0))
    for tensor, derivative in zip(given, expected):
        assert np.allclose(tensor.grad.cpu().numpy(), derivative, rtol=1e-12)


def test_jax(case):
    jax, (loss, expected) = pytest.importorskip("jax"), case
    jax.config.update("jax_enable_x64", True)
    given = jax.numpy.asarray(SPEED), jax.numpy.asarray(3.0)
    for found, derivative in zip(jax.grad(loss, (0, 1))(*given), expected):
        assert np.allclose(found, derivative, rtol=1e-12)
    with pytest.raises(hg.InputError, match=r"jax\.jit"):
        jax.jit(loss)(*given)


def test_jax_takes_a_copy_of_a_view(backend):
    jax, sim = pytest.importorskip("jax"), hg.Simulator(Wave, SIZE, backend=backend)
    jax.config.update("jax_enable_x64", True)
    expected, found = sim.read("u"), jax.numpy.from_dlpack(sim.view("u"))
    sim.run_to(2)
    assert np.array_equal(found, expected)


def test_each_library_gets_its_own_complex_derivatives(backend):
    """Of a run that multiplies by a parameter, against the library's own product."""
    torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)

    class Product(hg.Model):
        class Cell:
            psi: np.complex128

        stencil = hg.star(1, 0)
        factor: complex = 1

        def update(self, n):
            return self.Cell(self.factor * n(0).psi)

    def step(sim):
        sim.run_to(1)
        return "psi"

    run = hg.differentiable(hg.Simulator(Product, 2, backend=backend), step, ["psi", "factor"])
    given, by_torch, by_jax = (np.array([1 + 2j, -3j]), np.array(0.5 - 1j)), [], []
    for function in run, lambda psi, factor: factor * psi:

        def loss(*inputs, function=function):
            return (function(*inputs).conj() ** 2 * (1 + 3j)).real.sum()

        tensors = [torch.tensor(each, device=backend, requires_grad=True) for each in given]
        by_torch.append([each.cpu() for each in torch.autograd.grad(loss(*tensors), tensors)])
        by_jax.append(jax.grad(loss, (0, 1))(*map(jax.numpy.asarray, given)))
    for found, expected in (*zip(*by_torch), *zip(*by_jax)):
        assert np.allclose(found.tolist(), expected.tolist())
