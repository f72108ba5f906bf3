"""Half fields and Layers go through inputs, files, probes, monitors, restarts and the tool."""

import json
import re

import h5py
import numpy as np
from programs import ProgramTest, main

WAVE, SLOPE = np.random.default_rng(1).random((2, 11, 14))
LAYER = (np.arange(14) >= 11) | (np.arange(11)[:, None] < 3)


def stored(values):
    return values.astype(np.float16).astype(np.float32)


def expected(steps):
    wave, slope, first, second = (stored(a) for a in (WAVE, SLOPE, 1.0 * LAYER, 2.0 * LAYER))
    for _ in range(steps):
        w, f, s = (np.pad(a, 1) for a in (wave, first, second))
        wave, first, second = (
            stored(slope * w[1:-1, :-2] + np.float32(0.25) * f[2:, 1:-1]),
            stored(np.float32(0.5) * s[1:-1, 2:] + wave) * LAYER,
            stored(first + np.float32(0.1)) * LAYER,
        )
    return wave, np.stack([first, second], -1)


class CompactFields(ProgramTest):
    def start(self, flags, **how):
        np.save(self.folder / "wave.npy", WAVE.astype(np.float32))
        np.save(self.folder / "slope.npy", SLOPE.astype(np.float16))
        return self.resume(f"--init wave=wave.npy --init slope=slope.npy {flags}", **how)

    def resume(self, flags, **how):
        return self.launch("compact_fields", *flags.split(), **how)

    def test_restarts_on_other_ranks_give_numpys_values(self):
        self.start("--steps 3 --checkpoint-every 3 --probe 12.5,7.5 --probe 5.5,7.5", ranks=3)
        self.resume("--restart out --steps 6")
        self.resume("--restart out --steps 9 --ranks 2x2", ranks=4)
        wave, sand = expected(9)
        with h5py.File(self.folder / "out/snapshot_00000009.hdf") as snapshot:
            for name, values in (("wave", wave), ("sand", sand)):
                self.assertEqual(snapshot[name].dtype, "float32")
                np.testing.assert_array_equal(snapshot[name][...], values)
        with h5py.File(self.folder / "out/probes.hdf") as probes:
            np.testing.assert_array_equal(probes["wave"][-1], wave[7, [12, 5]])
            np.testing.assert_array_equal(probes["sand"][-1], sand[7, [12, 5]])
        row = np.loadtxt(self.folder / "out/monitors.csv", delimiter=",", skiprows=1, ndmin=2)[-1]
        self.assertEqual(list(row[2:]), [wave.sum(dtype=float), sand.sum(dtype=float), 0])

    def test_the_tool_reads_them(self):
        self.start("--checkpoint-every 9 --output a")
        self.start("--checkpoint-every 9 --output b --snapshot-every 4", ranks=2)
        a, b = "a/checkpoint_00000009.hdf", "b/checkpoint_00000009.hdf"
        self.launch("halogen", "check", a)
        self.launch("halogen", "diff", a, b)
        self.launch("halogen", "extract", b, "--field", "sand", "-o", "sand.npy")
        np.testing.assert_array_equal(np.load(self.folder / "sand.npy"), expected(9)[1])

    def test_a_layer_takes_only_its_own_part_of_an_input(self):
        np.save(self.folder / "sand.npy", np.full((11, 14, 2), 3.0))
        self.resume("--init sand=sand.npy --steps 0")
        with h5py.File(self.folder / "out/snapshot_00000000.hdf") as snapshot:
            np.testing.assert_array_equal(snapshot["sand"][..., 1], 3 * LAYER)

    def test_a_layer_costs_memory_only_in_its_strips(self):
        plan = self.resume("--size 8000x8000 --plan 1").stdout
        megabytes = float(re.search(r"([\d.]+) MB", plan)[1])
        self.assertAlmostEqual(megabytes / 64, 2 * 2 + 2, delta=0.2)

    def test_what_a_half_cannot_hold_is_refused(self):
        np.save(self.folder / "large.npy", np.full((11, 14), 7e4))
        self.assertIn("float16", self.resume("--init wave=large.npy", status=2).stderr)
        self.assertIn("float16", self.resume("--boundary fixed:7e4", status=2).stderr)

    def test_the_report_says_why_nothing_was_fused(self):
        def reason(flags):
            self.resume(f"{flags} --report report.json")
            return json.loads((self.folder / "report.json").read_text())["not_fused_because"]

        self.assertIsNone(reason(""))
        self.assertIn("--depth", reason("--depth 1"))
        self.assertIn("events", reason("--monitor-every 1"))


if __name__ == "__main__":
    main()
