"""The darcy, convection and channel examples, against exact and published solutions."""

import numpy as np
from example_case import ExampleTest
from programs import main

# G. de Vahl Davis, International Journal for Numerical Methods in Fluids 3 (1983), Table V.
NUSSELT = {1e3: 1.118, 1e4: 2.243, 1e5: 4.519, 1e6: 8.800}


class Darcy(ExampleTest):
    program = "darcy"

    def solve(self, flags, conductivity, recharge, ranks=None):
        media = self.inputs(conductivity=conductivity, recharge=recharge)
        return self.simulate(flags, *media, ranks=ranks)["head"]

    def test_a_manufactured_solution_to_second_order(self):
        errors = []
        for cells in (12, 24, 48):
            centres = (np.arange(cells) + 0.5) / cells
            z, y, x = np.meshgrid(centres, centres, centres, indexing="ij")
            across = np.cos(np.pi * y) * np.sin(2 * np.pi * z)
            head, conductivity = 3 + np.sin(np.pi * x) * across, np.exp(x)
            bend = np.pi * np.cos(np.pi * x) - 6 * np.pi**2 * np.sin(np.pi * x)
            flags = f"--spacing {1 / cells} --boundary x=fixed:3,y=mirror,z=periodic"
            found = self.solve(flags, conductivity, -conductivity * bend * across)
            errors.append(np.abs(found - head).max())
        print("errors", errors)
        np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.1)

    def test_layers_in_series_carry_the_exact_flux(self):
        layers = np.repeat([1, 1e-3, 50, 0.2], [7, 11, 5, 14])
        conductivity = np.broadcast_to(layers, (3, 5, 37))
        head = self.solve("--spacing 2,1,3 --tolerance 1e-13", conductivity, 0 * conductivity)
        resistance = 2 / layers
        flux = 1 / resistance.sum()
        expected = 1 - flux * (resistance.cumsum() - resistance / 2)
        np.testing.assert_allclose(head, np.broadcast_to(expected, head.shape), rtol=1e-8)

    def test_the_same_bits_on_any_ranks(self):
        flags = "--size 37x29x11 --pumping 2"
        alone, row = self.simulate(flags)["head"], self.monitors()[-1]
        self.assertLess(row["residual"], 1e-10)
        self.assertTrue(5 < row["iterations"] <= 30, row)
        self.assertEqual(self.simulate(flags, ranks=3)["head"].tobytes(), alone.tobytes())

    def test_bad_media_are_named(self):
        for value, status, words in ((-2, 2, "goes down to -2"), (np.nan, 1, "in cell (3, 2, 1)")):
            conductivity = np.ones((4, 5, 6))
            conductivity[1, 2, 3] = value
            given = self.inputs(conductivity=conductivity)
            message = self.launch("darcy", *given, ranks=2, status=status).stderr
            self.assertIn("conductivity", message)
            self.assertIn(words, message)


class ConvectionTest(ExampleTest):
    program = "convection"

    def check(self, rayleigh, cells):
        end = self.simulate(f"--rayleigh {rayleigh} --size {cells}x{cells}")
        row = self.monitors()[-1]
        print(f"Ra {rayleigh:g} on {cells} cells: {row}")
        self.assertLess(row["unrest"], 1e-4)
        self.assertAlmostEqual(row["nusselt"] / NUSSELT[rayleigh], 1, delta=0.01)
        self.assertLess(row["divergence"], 1e-8 * cells * np.abs(end["v"]).max())


class Convection(ConvectionTest):
    def test_nusselt_numbers(self):
        self.check(1e3, 20)
        self.check(1e4, 40)

    def test_a_restart_on_other_ranks_keeps_the_bits(self):
        whole = self.simulate("--size 21x18 --steps 40")
        self.simulate("--size 21x18 --steps 17 --checkpoint-every 17", ranks=2)
        again = self.simulate("--steps 40 --restart", self.out, ranks=3)
        for name in ("temperature", "u", "v", "time"):
            self.assertEqual(again[name].tobytes(), whole[name].tobytes(), name)


class ConvectionLong(ConvectionTest):
    def test_nusselt_numbers(self):
        self.check(1e5, 96)
        self.check(1e6, 208)


class Channel(ExampleTest):
    program = "channel"

    def test_the_laminar_profile_to_second_order(self):
        errors = []
        for cells in (8, 16):
            end = self.simulate(f"--re-tau 2 --disturbance 0 --size 2x{cells}x2 --until 10")
            errors.append(np.abs(end["u"][0, :, 0] - (1 - end["y"] ** 2)).max())
            self.assertAlmostEqual(self.monitors()[-1]["friction"], 1, delta=1e-4)
        self.assertLess(errors[1], 0.02)
        self.assertAlmostEqual(np.log2(errors[0] / errors[1]), 2, delta=0.15)

    def test_it_verifies(self):
        self.launch("channel", "--size", "6x40x4", "--verify")

    def test_eddies_are_projected_and_restart_on_other_ranks(self):
        whole = self.simulate("--size 12x14x10 --steps 12 --tolerance 1e-10")
        self.assertLess(self.monitors()[-1]["divergence"], 1e-8)
        self.simulate("--size 12x14x10 --steps 5 --tolerance 1e-10 --checkpoint-every 5", ranks=2)
        again = self.simulate("--steps 12 --restart", self.out, ranks=3)
        for name in "uvw":
            self.assertEqual(again[name].tobytes(), whole[name].tobytes(), name)


if __name__ == "__main__":
    main()
