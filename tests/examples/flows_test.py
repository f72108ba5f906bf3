"""The cavity, channel3d, windtunnel and shock_tube examples, against published and exact solutions."""

import numpy as np
from example_case import ExampleTest
from programs import main

# Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), Tables I and II, without the walls. The columns
# are y, and u on x = 0.5 at Re 100 and 1000; then x, and v on y = 0.5 likewise.
GHIA = np.array(
    [
        (0.9766, 0.84123, 0.65928, 0.9688, -0.05906, -0.21388),
        (0.9688, 0.78871, 0.57492, 0.9609, -0.07391, -0.27669),
        (0.9609, 0.73722, 0.51117, 0.9531, -0.08864, -0.33714),
        (0.9531, 0.68717, 0.46604, 0.9453, -0.10313, -0.39188),
        (0.8516, 0.23151, 0.33304, 0.9063, -0.16914, -0.51550),
        (0.7344, 0.00332, 0.18719, 0.8594, -0.22445, -0.42665),
        (0.6172, -0.13641, 0.05702, 0.8047, -0.24533, -0.31966),
        (0.5000, -0.20581, -0.06080, 0.5000, 0.05454, 0.02526),
        (0.4531, -0.21090, -0.10648, 0.2344, 0.17527, 0.32235),
        (0.2813, -0.15662, -0.27805, 0.2266, 0.17507, 0.33075),
        (0.1719, -0.10150, -0.38289, 0.1563, 0.16077, 0.37095),
        (0.1016, -0.06434, -0.29730, 0.0938, 0.12317, 0.32627),
        (0.0703, -0.04775, -0.22220, 0.0781, 0.10890, 0.30353),
        (0.0625, -0.04192, -0.20196, 0.0703, 0.10091, 0.29012),
        (0.0547, -0.03717, -0.18109, 0.0625, 0.09233, 0.27485),
    ]
)

# The exact solution of the problem in Sod, J. Comput. Phys. 27 (1978), at the time 0.2.
P_STAR, U_STAR = 0.303130178051, 0.927452620049
DENSITY_STAR_LEFT, DENSITY_STAR_RIGHT = 0.426319428178, 0.265573711705
HEAD, TAIL, CONTACT, SHOCK = (
    0.263356808676,
    0.485945437488,
    0.685490524010,
    0.850431146406,
)


class CavityTest(ExampleTest):
    program = "cavity"

    def check_against_ghia(self, reynolds, cells, flags=""):
        end = self.simulate(f"--reynolds {reynolds} {flags}")
        self.assertLess(self.monitors()[-1]["change"], 1e-4)
        self.assertEqual(end["velocity"].shape, (cells, cells, 2))
        self.assertAlmostEqual(end["density"].mean(), 1, places=9)
        centres, middle = (
            (np.arange(cells) + 0.5) / cells,
            slice(cells // 2 - 1, cells // 2 + 1),
        )
        u, v = (
            end["velocity"][:, middle, 0].mean(1),
            end["velocity"][middle, :, 1].mean(0),
        )
        column = {100: 1, 1000: 2}[reynolds]
        for profile, table in ((u, GHIA[:, :3]), (v, GHIA[:, 3:])):
            error = np.abs(np.interp(table[:, 0], centres, profile) - table[:, column]).max()
            print(f"Re {reynolds}, {cells} cells, step {end['step']}: off by {error:.4f}")
            self.assertLess(error, 0.02)


class Cavity(CavityTest):
    def test_reynolds_100(self):
        self.check_against_ghia(100, 48, "--size 48x48")

    def test_refusal(self):
        self.refused("--reynolds 0", "reynolds")

    def test_verify(self):
        self.verify()


class CavityLong(CavityTest):
    def test_reynolds_100(self):
        self.check_against_ghia(100, 128)

    def test_reynolds_1000(self):
        self.check_against_ghia(1000, 128)


class Channel3d(ExampleTest):
    program = "channel3d"

    def test_poiseuille_flow_between_plates(self):
        for viscosity in (0.1, 0.5):
            end = self.simulate(f"--size 4x18x3 --viscosity {viscosity} --force 1e-4 --steps 4000")
            y = np.arange(18) - 0.5
            exact = np.zeros_like(end["velocity"])
            exact[..., 0] = np.maximum(1e-4 / (2 * viscosity) * y * (16 - y), 0)[:, None]
            self.assertEqual(end["f"].dtype, np.float32)
            np.testing.assert_allclose(end["velocity"], exact, atol=1e-4 * exact.max())

    def test_poiseuille_flow_in_a_duct_from_a_file(self):
        width, height = 16, 12
        solid = np.ones((height + 2, width + 2, 2), bool)
        solid[1:-1, 1:-1] = False
        np.save(self.folder / "duct.npy", solid)
        u = self.simulate("--init solid=duct.npy --steps 2000")["velocity"][1:-1, 1:-1, 0, 0]
        # The Fourier series of laplacian(u) = -force / viscosity, with u = 0 on the walls.
        z, y = np.ogrid[0.5:height, 0.5:width]
        exact = 0
        for k in np.arange(1, 100, 2) * np.pi / height:
            across = 1 - np.cosh(k * (y - width / 2)) / np.cosh(k * width / 2)
            exact = exact + 1e-5 / 0.1 * 4 / (height * k**3) * across * np.sin(k * z)
        np.testing.assert_allclose(u, exact, atol=0.01 * exact.max())

    def test_a_sphere_slows_the_flow_and_loses_none(self):
        flags = "--size 24x14x12 --steps 1500"
        free = self.simulate(flags)["velocity"][..., 0]
        u = self.simulate(f"{flags} --radius 3")["velocity"][..., 0]
        self.assertFalse(u[5:7, 6:8, 11:13].any())
        self.assertLess(u.mean(), 0.8 * free.mean())
        flux = u.sum(axis=(0, 1))
        np.testing.assert_allclose(flux, flux.mean(), rtol=0.01)

    def test_verify(self):
        self.verify("--radius 3")


def sod(x):
    sound = np.sqrt(1.4)
    fan_u = (sound + (x - 0.5) / 0.2) / 1.2
    ratio = 1 - 0.2 * fan_u / sound
    regions = [x < HEAD, x < TAIL, x < CONTACT, x < SHOCK]
    return {
        "density": np.select(regions, [1, ratio**5, DENSITY_STAR_LEFT, DENSITY_STAR_RIGHT], 0.125),
        "velocity": np.select(regions, [0, fan_u, U_STAR, U_STAR], 0),
        "pressure": np.select(regions, [1, ratio**7, P_STAR, P_STAR], 0.1),
    }


class Sphere:
    """A sphere at Re 100, in a tunnel of 10 x 5 x 5 diameters."""

    program = "windtunnel"

    def test_the_drag_and_what_half_costs(self):
        d = self.diameter
        flags = f"--size {10 * d}x{5 * d}x{5 * d} --diameter {d} --speed 0.1 --steps {150 * d}"
        half = self.simulate(flags)
        drag = self.monitors()[-1]["drag"]
        # Schiller and Naumann (1933), at the speed of the air that passes the sphere.
        free, blockage = 24 / 100 * (1 + 0.15 * 100**0.687), np.pi / 4 / 5**2
        self.assertAlmostEqual(drag * (1 - blockage) ** 2 / free, 1, delta=self.tolerance)

        self.program = "windtunnel_float"
        single = self.simulate(flags)
        self.assertAlmostEqual(drag / self.monitors()[-1]["drag"], 1, delta=0.003)
        self.assertLess(np.abs(half["velocity"] - single["velocity"]).max(), 0.02 * 0.1)
        print(f"drag {drag}, and in float {self.monitors()[-1]['drag']}")


class WindTunnelLong(Sphere, ExampleTest):
    diameter, tolerance = 20, 0.05


class WindTunnel(Sphere, ExampleTest):
    diameter, tolerance = 12, 0.1

    def test_without_a_body_the_stream_stays_as_it_is(self):
        np.save(self.folder / "none.npy", np.zeros((8, 8, 16)))
        end = self.simulate("--steps 50 --init", f"solid={self.folder}/none.npy")
        self.assertTrue((end["velocity"] == np.float32([0.08, 0, 0])).all())

    def test_eddies_keep_a_fast_flow_stable(self):
        self.simulate("--size 48x24x24 --diameter 8 --reynolds 1e5 --steps 1500")
        self.assertLess(abs(self.monitors()[-1]["drag"] - 1), 0.7)

    def test_refusals(self):
        self.refused("--speed 0.5", "speed")
        self.refused("--reynolds 0", "reynolds")

    def test_verify(self):
        self.verify("--diameter 5")


class ShockTube(ExampleTest):
    program = "shock_tube"

    def test_sods_solution(self):
        end = self.simulate("")
        x = end["x"]
        self.assertAlmostEqual(end["time"], 0.2, places=13)
        # The fastest wave is the sound behind the shock.
        fastest = U_STAR + np.sqrt(1.4 * P_STAR / DENSITY_STAR_RIGHT)
        self.assertAlmostEqual(end["step"] / (0.2 * fastest / 0.8e-3), 1, delta=0.01)
        smooth = np.abs(x[:, None] - [HEAD, TAIL, CONTACT, SHOCK]).min(axis=1) > 0.015
        for name, exact in sod(x).items():
            error = np.abs(end[name] - exact)
            self.assertLess(error.mean(), 1.5e-3, name)
            self.assertLess(error[smooth & (x > TAIL)].max(), 1e-3, name)
            # The jump at the start leaves the fan about a cell out of place.
            self.assertLess(error[smooth].max(), 2 * np.abs(np.diff(exact[x < TAIL])).max(), name)
        self.assertAlmostEqual(x[end["velocity"] > U_STAR / 2].max(), SHOCK, delta=1.5e-3)

    def test_the_walls_keep_mass_and_energy(self):
        end = self.simulate("--size 100 --until 2")
        self.assertAlmostEqual(end["density"].mean(), (1 + 0.125) / 2, places=12)
        self.assertAlmostEqual(end["energy"].mean(), (1 + 0.1) / 2 / 0.4, places=12)

    def test_a_restart_on_three_ranks_takes_the_same_steps(self):
        whole = self.simulate("--size 200")
        self.simulate("--size 200 --steps 37 --checkpoint-every 37")
        resumed = self.simulate("--until 0.2 --restart", self.out, ranks=3)
        self.assertEqual((resumed["step"], resumed["time"]), (whole["step"], whole["time"]))
        np.testing.assert_array_equal(resumed["energy"], whole["energy"])

    def test_verify(self):
        self.verify()


if __name__ == "__main__":
    main()
