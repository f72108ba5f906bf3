"""The elastic3d, scatter3d and migration examples, against closed forms."""

import os

import numpy as np
from example_case import ExampleTest
from programs import main
from waves_test import ricker


def point_force(time, offset, force, frequency, vp=3000, vs=1732.05, density=2500):
    """The velocity, from Aki and Richards, "Quantitative Seismology" (2002), equation 4.23."""
    r = np.linalg.norm(offset)
    radial = offset / r * (offset @ force) / r
    delays, step = np.linspace(r / vp, r / vs, 2001, retstep=True)
    delays = delays[:-1] + step / 2

    def displacement(t):
        near = (delays * ricker(t[:, None] - delays, frequency)).sum(axis=1) * step
        return (
            np.outer(near / r**3, 3 * radial - force)
            + np.outer(ricker(t - r / vp, frequency) / (vp**2 * r), radial)
            - np.outer(ricker(t - r / vs, frequency) / (vs**2 * r), radial - force)
        ) / (4 * np.pi * density)

    return (displacement(time + 1e-6) - displacement(time - 1e-6)) / 2e-6


class Elastic3d(ExampleTest):
    program = "elastic3d"
    force = np.array([3e8, -5e8, 8e8])

    def traces(self, cells, offsets, steps):
        source = np.array([3, -4, 2]) + 5 * cells
        flags = [f"--source-{a}={v}" for a, v in zip("xyz", source)]
        flags += [f"--force-{a}={v}" for a, v in zip("xyz", self.force)]
        flags += [f"--probe={','.join(map(str, source + offset))}" for offset in offsets]
        self.simulate(
            f"--size {cells}x{cells}x{cells} --free-surface=false --probe-interpolation sinc "
            f"--frequency 12 --steps {steps}",
            *flags,
        )
        probes = self.probes()
        return probes["time"], np.stack([probes[f"v{a}"] for a in "xyz"], -1).swapaxes(0, 1)

    def test_a_point_force_and_what_the_layers_send_back(self):
        offsets = np.array([(0, 0, 150), (141, 0, 0), (-93, 118, -67), (130, -125, 135)])
        time, traces = self.traces(64, offsets, 420)
        _, far_from_faces = self.traces(100, offsets, 420)
        for offset, trace, clean in zip(offsets, traces, far_from_faces):
            exact = point_force(time, offset, self.force, 12)
            self.assertLess(np.abs(trace - exact).max(), 0.02 * np.abs(exact).max())
            self.assertLess(np.abs(trace - clean).max(), 0.005 * np.abs(exact).max())

    def test_a_rayleigh_wave_has_its_speed(self):
        self.simulate(
            "--size 300x1x70 --boundary y=periodic --source-x 200 --source-y 5 --source-z 0 "
            "--probe 1500,5,0 --probe 2700,5,0 --probe-interpolation linear --steps 2200 "
            "--frequency 6"
        )
        near, far = self.probes()["vz"].T.astype(float)
        lag = np.correlate(far, near, "full").argmax() - (len(near) - 1)
        # The root of Rayleigh's equation for a Poisson solid.
        self.assertAlmostEqual(
            1200e3 / lag / (1732.05 * np.sqrt(2 - 2 / np.sqrt(3))), 1, delta=0.01
        )
        self.assertAlmostEqual(np.abs(far).max() / np.abs(near).max(), 1, delta=0.1)

    def test_the_waves_die_away(self):
        flags = "--size 32x32x28 --source-x 150 --source-y 170 --source-z 20 --frequency 25"
        self.simulate(f"{flags} --dt 0.0016 --steps 4000 --probe 170,150,0")
        trace = np.abs(self.probes()["vz"][:, 0])
        self.assertLess(trace[-500:].max(), 1e-4 * trace.max())

    def test_refusals(self):
        self.refused("--dt 0.002 --size 70x70x8", "unstable")
        self.refused("--size 8x8x8", "outside the grid")
        self.refused("--size 70x70x8 --rock-density 0", "density")

    def test_verify(self):
        self.verify("--source-x 215 --source-y 95 --source-z 12 --frequency 100")


def mie_efficiency(x, m):
    """Of scattering: Bohren and Huffman, "Absorption and Scattering of Light" (1983), 4.8."""
    terms = int(x + 4 * x ** (1 / 3) + 2)
    d = np.zeros(terms + 20)
    for n in range(len(d) - 1, 0, -1):
        d[n - 1] = n / (m * x) - 1 / (d[n] + n / (m * x))
    before, xi, total = np.exp(1j * x), -1j * np.exp(1j * x), 0
    for n in range(1, terms + 1):
        before, xi = xi, (2 * n - 1) / x * xi - before
        for factor in (d[n] / m + n / x, d[n] * m + n / x):
            total += (2 * n + 1) * abs((factor * xi - before).real / (factor * xi - before)) ** 2
    return 2 * total / x**2


class Scatter3d(ExampleTest):
    program = "scatter3d"

    def test_the_series_gives_bohren_and_huffmans_own_example(self):
        self.assertAlmostEqual(mie_efficiency(2 * np.pi * 0.525 / 0.6328, 1.55), 3.10543, places=4)

    def test_a_sphere_scatters_as_the_series_says(self):
        for wavelength, refraction in ((40, 1.5), (28, 1.3)):
            self.simulate(f"--wavelength {wavelength} --refraction {refraction}")
            exact = np.pi * 100 * mie_efficiency(2 * np.pi * 10 / wavelength, refraction)
            self.assertAlmostEqual(self.monitors()[-1]["cross_section"] / exact, 1, delta=0.03)

    def test_a_restart_on_other_ranks_keeps_the_spectra(self):
        flags = "--size 36x34x38 --radius 3 --wavelength 12 --steps"
        self.simulate(f"{flags} 200")
        whole, row = self.read(self.out / "spectra.hdf"), self.monitors()[-1]
        self.simulate(f"{flags} 70 --checkpoint-every 70", ranks=2)
        self.launch(
            self.program, "--restart", self.out, "--output", self.out, "--steps", 200, ranks=3
        )
        np.testing.assert_equal(self.read(self.out / "spectra.hdf"), whole)
        self.assertEqual(self.monitors()[-1], row)

    def test_refusals(self):
        self.refused("--dt 0.6", "dt")
        self.refused("--size 20x20x20", "box")

    def test_verify(self):
        self.verify("--wavelength 4")


class Migration(ExampleTest):
    program = "migration"

    def test_flat_reflectors_come_out_at_their_depth(self):
        image = self.simulate("--shots 3")["image"][:, 70:130].mean(axis=1)
        for face in (40, 70):
            near = image[face - 12 : face + 12]
            # The face lies between two cells.
            self.assertIn(near.argmax(), (11, 12))
            self.assertGreater(near.max(), -1.2 * near.min())

    def test_groups_memory_and_restarts_change_no_bit(self):
        flags = "--size 50x30 --shots 3"
        image = self.simulate(flags)["image"]
        self.assertTrue(image.any())
        np.testing.assert_array_equal(self.simulate(f"{flags} --memory 0.5")["image"], image)
        self.simulate(f"{flags} --groups 2 --steps 1 --checkpoint-every 1", ranks=4)
        self.launch(
            self.program, "--restart", self.out, "--output", self.out, "--steps", 3, "--groups", 1
        )
        np.testing.assert_array_equal(self.snapshot(-1)["image"], image)

    def test_refusals(self):
        self.refused("--groups 2", "--groups")
        self.refused("--memory 0.001", "must be at least")
        self.refused("--frequency 0", "frequency")


class MigratedMarmousi(ExampleTest):
    """The model is that of waves_test.py."""

    program = "migration"

    def test_the_image_follows_the_reflectivity(self):
        path = os.environ.get("HALOGEN_MARMOUSI")
        if not path:
            self.skipTest("HALOGEN_MARMOUSI does not name the model's .npy file")
        image = self.simulate("--spacing 25 --frequency 7 --shots 12 --init", f"velocity={path}")[
            "image"
        ]
        rise = np.gradient(np.log(np.load(path)), axis=0)
        # Each depth counts alike, below the sea bed.
        image, rise = (
            a[25:110, 60:420] / a[25:110, 60:420].std(axis=1, keepdims=True) for a in (image, rise)
        )
        self.assertGreater(np.corrcoef(image.ravel(), rise.ravel())[0, 1], 0.4)


if __name__ == "__main__":
    main()
