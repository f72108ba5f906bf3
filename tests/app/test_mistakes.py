"""Programs that must not compile, with the flags that the build has for one that does."""

import json
import os
import shlex
import subprocess
import unittest
from pathlib import Path

from programs import main


class Mistakes(unittest.TestCase):
    def test_run_adds_no_errors_to_the_models_one_sentence(self):
        commands = json.loads(
            Path(os.environ["HALOGEN_BIN"], "../compile_commands.json").read_text()
        )
        model = next(entry for entry in commands if entry["file"].endswith("app/faulty.cpp"))
        compiler = shlex.split(model["command"].partition(" -o ")[0])
        source = Path(__file__).with_name("mistakes.cpp")
        line = [*compiler, "-fsyntax-only", "-DMISTAKE", source]
        result = subprocess.run(line, capture_output=True, text=True, check=False)
        errors = [line for line in result.stderr.splitlines() if "error:" in line]
        self.assertEqual(len(errors), 1, result.stderr)
        self.assertIn("A model needs 'HALOGEN_FN", errors[0])


main()
