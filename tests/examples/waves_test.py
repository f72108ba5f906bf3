"""The wave2d, wave3d and fdtd examples, against closed forms."""

import json
import os
import re

import numpy as np
from example_case import ExampleTest
from programs import main


def ricker(time, frequency):
    phase = np.pi * (frequency * time - 1.5)
    return (1 - 2 * phase**2) * np.exp(-(phase**2))


def response(dims, time, distance, speed, frequency):
    """The wavelet through the Green's function of an endless, uniform medium."""
    if dims == 3:
        return ricker(time - distance / speed, frequency) / (4 * np.pi * distance)
    # A delay of cosh(u) times the direct one takes the singularity out of the convolution.
    du = 0.002
    delays = distance / speed * np.cosh(np.arange(du / 2, 5, du))
    return ricker(time[:, None] - delays, frequency).sum(axis=1) * du / (2 * np.pi)


class Acoustic:
    """The tests that both dimensions share."""

    def cube(self, cells):
        return "x".join([str(cells)] * self.dims)

    def test_eighth_order_in_space(self):
        speed, dt, steps = 0.5, 0.05, 200
        errors = []
        for cells in (6, 12):
            axes = np.meshgrid(*[np.arange(cells) / cells] * self.dims)
            mode = np.cos(2 * np.pi * sum(axes))
            np.save(self.folder / "mode.npy", mode)
            end = self.simulate(
                f"--init pressure=mode.npy --boundary periodic --sponge 0 --amplitude 0 "
                f"--speed {speed} --spacing {1 / cells} --dt {dt} --steps {steps}"
            )
            # Leapfrog's solution, were the Laplacian exact.
            angle = 2 * np.arcsin(speed * dt * np.pi * np.sqrt(self.dims))
            exact = mode * np.cos((steps + 0.5) * angle) / np.cos(angle / 2)
            errors.append(np.abs(end["pressure"] - exact).max())
        self.assertAlmostEqual(np.log2(errors[0] / errors[1]), 8, delta=0.5)

    def test_arrivals_and_the_sponge(self):
        speed, frequency, cells, sponge = 2000, 20, *self.box
        offsets = np.array([(120, 0, 0), (0, -150, 0), (-80, 70, 90)])[:, : self.dims]
        points = [f"--probe={','.join(map(str, 10 * (cells // 2) + 5 + o))}" for o in offsets]
        self.simulate(
            f"--size {self.cube(cells)} --sponge {sponge} --speed {speed} --frequency {frequency} "
            f"--dt 0.001 --until {self.until}",
            *points,
        )
        probes = self.probes()
        time = probes["time"]
        for trace, offset in zip(probes["pressure"].T, offsets):
            exact = response(self.dims, time, np.linalg.norm(offset), speed, frequency)
            self.assertAlmostEqual(time[trace.argmax()], time[exact.argmax()], delta=0.0011)
            # The record is long enough to hold the echo of every face.
            self.assertLess(np.abs(trace - exact).max(), 0.03 * exact.max())

    def test_an_unstable_step_is_refused_and_the_advised_one_is_stable(self):
        flags = f"--size {self.cube(24)} --speed 6000 --sponge 0 --frequency 60 --steps 600"
        advice = re.search(r"below ([\d.e-]*\d)", self.refused(flags, "unstable"))
        end = self.simulate(f"{flags} --dt {0.9999 * float(advice[1])}")
        self.assertLess(np.abs(end["pressure"]).max(), 1)

    def test_refusals(self):
        self.refused(f"--size {self.cube(8)} --source-x 80", "off the grid")
        self.refused(f"--size {self.cube(8)} --frequency 0", "frequency")

    def test_verify(self):
        self.verify("--sponge 5 --frequency 200")


class Wave2d(Acoustic, ExampleTest):
    program, dims, box, until = "wave2d", 2, (128, 40), 0.9

    def test_echoes_from_a_layer_and_the_surface(self):
        velocity = np.full((200, 160), 2000)
        velocity[100:] = 3000
        np.save(self.folder / "layers.npy", velocity)
        self.simulate(
            "--init velocity=layers.npy --free-surface --source-y 305 --frequency 20 "
            "--until 0.75 --probe 805,505"
        )
        probes = self.probes()
        time, trace = probes["time"], probes["pressure"][:, 0]
        # The layer reflects (3 - 2) / (3 + 2).
        for path, strength in ((200, 1), (305 + 505, -1), (695 + 495, 0.2)):
            exact = strength * response(2, time, path, 2000, 20)
            peak = np.abs(exact).argmax()
            near = slice(peak - 15, peak + 15)
            self.assertAlmostEqual(np.abs(trace[near]).argmax(), 15, delta=3)
            self.assertAlmostEqual(trace[peak] / exact[peak], 1, delta=0.15)

    def test_the_free_surface_lies_on_the_face(self):
        def traces(flags, points):
            probes = [f"--probe={x},{y}" for x, y in points]
            self.simulate(f"--sponge 12 --frequency 12 --steps 360 --source-x 405 {flags}", *probes)
            return self.probes()["pressure"]

        points = [(405, 155), (525, 85), (585, 25)]
        for depth in (45, 12):
            half = traces(f"--size 81x40 --source-y {depth} --free-surface", points)
            whole, image = (
                traces(
                    f"--size 81x80 --source-y {400 + depth}",
                    [(x, 400 + side * y) for x, y in points],
                )
                for side in (1, -1)
            )
            self.assertLess(np.abs(half - (whole - image)).max(), 1e-4 * np.abs(half).max())

    def test_a_source_between_centres_stays_there(self):
        for spacing, x in ((10, 320), (0.1, 2.9)):
            y = 20.5 * spacing
            self.simulate(
                f"--size {round(2 * x / spacing)}x41 --spacing {spacing} --dt {spacing * 1e-4} "
                f"--frequency {120 / spacing} --steps 300 --source-x {x} --source-y {y} --sponge 0",
                *(f"--probe={x + side * 10.5 * spacing},{y}" for side in (-1, 1)),
            )
            left, right = self.probes()["pressure"].T
            self.assertLess(np.abs(left - right).max(), 1e-5 * np.abs(left).max())

    def test_interpolated_probes_meet_the_exact_answer_off_the_grid(self):
        self.simulate(
            "--size 160x160 --speed 2000 --frequency 20 --source-x 803 --source-y 798.5 "
            "--until 0.3 --probe 951.2,707.3 --probe-interpolation sinc --report report.json"
        )
        probes = self.probes()
        self.assertEqual((probes["x"][0], probes["y"][0]), (951.2, 707.3))
        exact = response(2, probes["time"], np.hypot(148.2, 91.2), 2000, 20)
        self.assertLess(np.abs(probes["pressure"][:, 0] - exact).max(), 0.02 * exact.max())
        self.assertGreater(json.loads((self.folder / "report.json").read_text())["depth"], 1)


class Wave3d(Acoustic, ExampleTest):
    program, dims, box, until = "wave3d", 3, (94, 30), 0.6


class Marmousi(ExampleTest):
    """AGL Elastic Marmousi (Martin, Wiley and Marfurt): P-wave speeds, (z, x), in 25 m cells."""

    program = "wave2d"

    def test_shot(self):
        path = os.environ.get("HALOGEN_MARMOUSI")
        if not path:
            self.skipTest("HALOGEN_MARMOUSI does not name the model's .npy file")
        velocity = np.load(path)
        flags = "--spacing 25 --until 4 --frequency 6 --free-surface"

        def trace(source, receiver):
            shot = (
                f"--source-x {source[0]} --source-y {source[1]} --probe {receiver[0]},{receiver[1]}"
            )
            self.simulate(f"{flags} {shot} --init", f"velocity={path}")
            return self.probes()["time"], self.probes()["pressure"][:, 0]

        # The first arrival has only crossed water: directly, and by way of the surface.
        time, direct = trace((6012.5, 112.5), (6312.5, 112.5))
        water = float(velocity[0, 0])
        exact = response(2, time, 300, water, 6) - response(2, time, np.hypot(300, 225), water, 6)
        self.assertLess(np.abs(direct - exact)[time < 0.6].max(), 0.1 * exact.max())

        # In any medium, source and receiver may change places.
        a, b = (4012.5, 112.5), (7512.5, 2012.5)
        there, back = trace(a, b)[1], trace(b, a)[1]
        self.assertLess(np.abs(there - back).max(), 1e-3 * np.abs(there).max())


class Fdtd(ExampleTest):
    program = "fdtd"

    def test_resonances_of_a_box(self):
        cells, spacing, dt = np.array([20, 14, 8]), np.array([1, 1.125, 1.5]), 0.5
        self.simulate("--size 20x14x8 --spacing 1x1.125x1.5 --steps 8000 --probe 13.5,10,8")
        probes = self.probes()
        padded = 1 << 20
        frequencies = np.fft.rfftfreq(padded, dt)
        for field, mode in (
            ("ez", (1, 1, 0)),
            ("ey", (1, 0, 1)),
            ("ex", (0, 1, 1)),
            ("hz", (1, 1, 1)),
        ):
            with self.subTest(mode=mode):
                trace = probes[field][:, 0]
                spectrum = np.abs(np.fft.rfft(trace * np.hanning(len(trace)), padded))
                exact = np.linalg.norm(mode / (cells * spacing)) / 2
                found = frequencies[(spectrum * (np.abs(frequencies / exact - 1) < 0.04)).argmax()]
                self.assertAlmostEqual(found / exact, 1, delta=0.005)
                # What is left is the dispersion of Yee's scheme.
                sines = np.sin(np.pi * np.array(mode) / (2 * cells)) / spacing
                yee = np.arcsin(dt * np.linalg.norm(sines)) / (np.pi * dt)
                self.assertAlmostEqual(found / yee, 1, delta=1e-4)

    def test_an_unstable_step_is_refused(self):
        self.refused("--size 8x8x8 --dt 0.6", "unstable")

    def test_verify(self):
        self.verify("--pulse-steps 1")


if __name__ == "__main__":
    main()
