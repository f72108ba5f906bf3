"""The gray_scott example against NumPy, and ising against Onsager."""

import numpy as np
from example_case import ExampleTest
from programs import main

# The energy and magnetisation of a spin by temperature, from the closed forms of Onsager, Phys.
# Rev. 65 (1944), and Yang, Phys. Rev. 85 (1952).
ONSAGER = {2: (-1.7455645753, 0.9113193779), 3: (-0.8173095925, 0)}


def laplacian(a):
    return (np.roll(a, 1, 1) + np.roll(a, -1, 1)) + (np.roll(a, 1, 0) + np.roll(a, -1, 0)) - 4 * a


class GrayScott(ExampleTest):
    program = "gray_scott"

    def test_the_same_bits_as_numpy(self):
        steps = 1500
        end = self.simulate(
            f"--size 70x45 --feed 0.035 --kill 0.062 --steps {steps} --snapshot-every {steps}"
        )
        feed, kill, diffusion_u, diffusion_v = np.float32([0.035, 0.062, 0.16, 0.08])
        u, v = self.snapshot(0)["u"], self.snapshot(0)["v"]
        for _ in range(steps):
            reaction = u * v * v
            u, v = (
                u + (diffusion_u * laplacian(u) - reaction + feed * (1 - u)),
                v + (diffusion_v * laplacian(v) + reaction - (feed + kill) * v),
            )
        self.assertEqual(u.dtype, np.float32)
        self.assertGreater(v.std(), 0.05)
        np.testing.assert_array_equal(end["u"], u)
        np.testing.assert_array_equal(end["v"], v)

    def test_verify(self):
        self.verify()


class Ising(ExampleTest):
    program = "ising"

    def test_onsager(self):
        for temperature, (energy, magnetisation) in ONSAGER.items():
            with self.subTest(temperature=temperature):
                spin = self.simulate(
                    f"--temperature {temperature} --size 128x128 --steps 3000 --monitor-every 5"
                )["spin"]
                rows = [row for row in self.monitors() if row["step"] > 300]
                mean = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
                # Five standard errors or more.
                self.assertAlmostEqual(mean["energy"], energy, delta=0.004)
                self.assertAlmostEqual(mean["magnetisation"], magnetisation, delta=0.008)

                self.assertEqual(set(np.unique(spin)), {-1, 1})
                bonds = spin * (np.roll(spin, 1, 0) + np.roll(spin, 1, 1))
                self.assertAlmostEqual(rows[-1]["energy"], -bonds.mean(), places=12)

    def test_it_starts_all_up(self):
        self.assertTrue((self.simulate("--size 6x4 --steps 0")["spin"] == 1).all())

    def test_the_seed_decides_and_the_ranks_do_not(self):
        flags = "--size 30x22 --temperature 3 --steps 20 --seed"
        one = self.simulate(flags, 5)["spin"]
        np.testing.assert_array_equal(self.simulate(flags, 5, ranks=3)["spin"], one)
        self.assertTrue((self.simulate(flags, 6)["spin"] != one).any())

    def test_refusals(self):
        self.refused("--size 33x32", "even")
        self.refused("--temperature -1", "temperature")

    def test_verify(self):
        self.verify("--temperature 3")


if __name__ == "__main__":
    main()
