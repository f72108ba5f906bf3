"""What halogen-bench reports follows from what it measured. No speed is asserted."""

import json
import os
import subprocess
import sys
from pathlib import Path

from programs import ProgramTest, main


class Program(ProgramTest):
    def bench(self, *flags, status=0):
        return self.launch("halogen-bench", "--backend", "cpu", *flags, status=status)

    def test_figures_agree_with_each_other(self):
        # It exits with 1 unless Halogen and the plain loop give the same bits.
        report = json.loads(self.bench("--threads", 1, "--only", "heat2d-*/small", "--json").stdout)
        results = report["results"]
        self.assertEqual(report["hardware"], "1 CPU threads")
        self.assertEqual(list(results), ["copy", "heat2d-f64/small", "heat2d-f32/small"])
        for name, cell_bytes in (("heat2d-f64/small", 16), ("heat2d-f32/small", 8)):
            row = results[name]
            rate = row["Gcell/s"]
            self.assertTrue(row["note"].startswith("256x256, depth 48"), row["note"])
            self.assertAlmostEqual(row["x roofline"], rate * cell_bytes / results["copy"]["GB/s"])
            self.assertAlmostEqual(row["x plain"], rate / row["plain Gcell/s"])

    def test_an_unknown_name_is_refused(self):
        self.assertIn("no benchmark of that name", self.bench("--only", "heat4d", status=2).stderr)

    def scaling(self, launcher):
        script = Path(__file__).parents[2] / "benchmarks" / "scaling.py"
        flags = "--backend cpu --side 12 --steps 9 --ranks 2 --transports staged peer".split()
        line = [sys.executable, script, *flags, "--bin", os.environ["HALOGEN_BIN"]]
        return subprocess.run(
            [*line, "--launcher", launcher], cwd=self.folder, capture_output=True, text=True
        )

    def test_the_scaling_study_prints_both_tables_and_leaves_nothing(self):
        result = self.scaling(os.environ["HALOGEN_MPIEXEC"] + " -n")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        row = r"\| 2 (\| [\d.e-]+ \(\d+%\) ){2}\|"
        self.assertRegex(result.stdout, f"(?s)Strong.*{row}.*Weak.*{row}.*the same bits")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_scaling_study_notices_other_bits(self):
        result = self.scaling("""sh -c 'exec "$@" --alpha 0.0$0'""")
        self.assertEqual(result.returncode, 1)
        self.assertIn("12x12x12 on 2 by staged has other bits", result.stdout)


if __name__ == "__main__":
    main()
