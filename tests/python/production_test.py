"""Five production models, against closed forms and the literature, and what Halogen finds in them."""

import json
import sys
from pathlib import Path

import cardiac
import mhd
import numpy as np
import porous
import pytest
import tti
import weno

import halogen as hg
from halogen._compiled import checked_tracer
from halogen._passes.analysis import analysis_of
from halogen._passes.pipeline import optimised


def analysis(model):
    traced = checked_tracer(model()).traced
    return analysis_of(traced, optimised(traced))


@pytest.mark.parametrize(
    "model, from_media, shared, skips, bound",
    [
        (tti.TTI, [3], [2], False, "memory"),
        (weno.Euler, [], [4, 5, 5, 5], False, "arithmetic"),
        (mhd.MHD, [], [], False, "memory"),
        (cardiac.Cardiac, [], [], True, "arithmetic"),
        (porous.Porous, [], [], True, "memory"),
    ],
)
def test_what_is_hoisted_shared_and_skipped(model, from_media, shared, skips, bound):
    found = analysis(model)
    assert [term["numbers"] for term in found["hoisted"]["from_media"]] == from_media
    assert [term["numbers"] for term in found["shared"]] == shared
    assert bool(found["skipped"]) == skips and found["bound"]["cuda"] == bound


def test_the_explanation_and_the_report(python):
    """Each of u and v is read twice and written once, beside four media and three of their terms."""
    text = hg.explain(tti.TTI)
    assert "Bytes:      52 a cell" in text and "Skipped:    nothing" in text
    line = 1 + next(
        i
        for i, each in enumerate(Path(tti.__file__).read_text().splitlines())
        if "sum(r * d(" in each
    )
    assert f"tti.py:{line}" in text.split("Shared:")[1]

    flags = "--size 9x9x9 --steps 1 --backend cpu --output none --report r.json"
    python.end(python.start([sys.executable, tti.__file__, *flags.split()]))
    reported = json.loads(Path("r.json").read_text())["analysis"]
    assert (
        reported["bytes"] == 52 and 5 * reported["operations"] < reported["operations_as_written"]
    )


def test_a_pulse_travels_at_the_speeds_along_and_across_the_axis(backend):
    vp, epsilon, theta, phi = 2.0, 0.2, 0.6, 0.4
    model = tti.TTI(frequency=0.02, sponge=8)
    sim = hg.Simulator(model, (64, 64, 64), spacing=10.0, dt=1.0, backend=backend)
    for name, value in dict(vp=vp, epsilon=epsilon, delta=epsilon, theta=theta, phi=phi).items():
        sim.write(name, value)
    tti.sources(sim)
    along = np.array([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    across = np.array([-np.sin(phi), np.cos(phi), 0])
    traces = sim.record("u", [320 + r * e for e in (along, across) for r in (100, 220)])
    sim.run_to(190)
    heard = np.asarray(traces.values()).reshape(-1, 4)
    k, i = heard.argmax(0), np.arange(4)
    a, b, c = heard[k - 1, i], heard[k, i], heard[k + 1, i]
    peaks = k + 0.5 * (a - c) / (a - 2 * b + c)
    assert 120 / (peaks[1::2] - peaks[::2]) == pytest.approx(
        vp * np.sqrt([1, 1 + 2 * epsilon]), rel=0.03
    )


def test_a_density_wave_comes_round_with_an_error_of_fifth_order(backend):
    errors = []
    for n in (16, 32):
        sim = hg.Simulator(
            weno.Euler, (n, 4, 4), spacing=1 / n, dt=0.1 / n, boundary="periodic", backend=backend
        )
        rho = 1 + 0.2 * np.sin(2 * np.pi * (np.arange(n) + 0.5) / n)
        sim.write("q", np.stack([rho, rho, 0 * rho, 0 * rho, 2.5 + rho / 2], axis=-1))
        sim.run_to(10 * n)
        errors.append(abs(sim.read("q")[0, 0, :, 0] - rho).mean())
    assert np.log2(errors[0] / errors[1]) > 4


def test_a_force_free_field_decays_into_heat(backend):
    n, eta, b, g = 16, 0.05, 0.3, 5 / 3
    h = 2 * np.pi / n
    model = mhd.MHD(eta=eta, u0=0, b0=0)
    sim = hg.Simulator(model, (n, n, n), spacing=h, dt=0.05, boundary="periodic", backend=backend)
    x = (np.arange(n) + 0.5) * h
    sim.write("A", b * np.stack([0 * x, np.sin(x), np.cos(x)], axis=-1))
    sim.run_to(100)
    field = np.sqrt((sim.read("B") ** 2).sum(-1).mean())
    lnrho, s = sim.read("lnrho").astype(float), sim.read("s").astype(float)
    heat = (np.exp(g * s + g * lnrho).mean() - 1) / (g * (g - 1))
    assert field == pytest.approx(b * np.exp(-eta * 5), rel=1e-3)
    assert heat == pytest.approx((b * b - field * field) / 2, rel=1e-2)


def test_a_wave_excites_all_the_tissue_and_nothing_else(backend):
    sim = hg.Simulator(
        cardiac.Cardiac, (32, 32, 32), spacing=0.025, dt=0.02, boundary="mirror", backend=backend
    )
    sim.run_to(1800)
    tissue, voltage = sim.read("tissue").astype(bool), sim.read("V")
    assert (voltage[tissue] > -40).all()
    assert (voltage[~tissue] == np.float32(cardiac.REST["V"])).all()


def test_the_permeability_of_a_slit(backend):
    sim = hg.Simulator(porous.Porous, (4, 18, 4), boundary="periodic", backend=backend)
    sim.write("solid", np.isin(np.arange(18), (0, 17))[:, None])
    sim.run_to(3000)
    permeability = sim.read("velocity")[..., 0].mean() / 6 / 1e-4
    assert permeability == pytest.approx(16**2 / 12 * 16 / 18, rel=0.02)
