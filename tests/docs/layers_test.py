"""The sources keep to the layers of docs/architecture.md."""

import re
import unittest
from pathlib import Path

from programs import main

ROOT = Path(__file__).resolve().parents[2]
SUFFIXES = (".cpp", ".hpp", ".cu", ".cuh")

# Each may use the lines before it, and not the others on its own line.
LAYERS = [
    ["core"],
    ["storage"],
    ["comm"],
    ["fields"],
    ["simulators", "solvers", "io"],
    ["app"],
    ["tool", "python"],
]
IN_SIMULATORS = [["model"], ["planning"], ["stepping"], ["state"], ["loop"], ["gradients"]]


def includes(folder, prefix):
    """Each source in the folder, with the first part of each include's path after the prefix."""
    sources = [path for path in folder.rglob("*") if path.suffix in SUFFIXES]
    assert sources, folder
    pattern = re.compile(f"#include <{prefix}/(\\w+)/")
    return [(path, used) for path in sources for used in pattern.findall(path.read_text())]


class Layers(unittest.TestCase):
    def assert_layered(self, layers, folder_of, prefix):
        before = []
        for line in layers:
            for name in line:
                for path, used in includes(folder_of(name), prefix):
                    self.assertIn(used, [*before, name], path)
            before += line

    def test_modules(self):
        def folder_of(name):
            return ROOT / name if (ROOT / name).is_dir() else ROOT / "src" / name

        self.assert_layered(LAYERS, folder_of, "halogen")

    def test_the_parts_of_simulators(self):
        self.assert_layered(IN_SIMULATORS, (ROOT / "simulators").joinpath, "halogen/simulators")

    def test_no_folder_is_crowded(self):
        for top in ("src", "storage", "simulators", "io"):
            for folder in {path.parent for path in (ROOT / top).rglob("*")}:
                self.assertLessEqual(sum(path.is_file() for path in folder.iterdir()), 22, folder)


if __name__ == "__main__":
    main()
