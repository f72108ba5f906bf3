"""The manual builds as a site, and a broken link fails that."""

import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from programs import ProgramTest, main

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "packaging/site"), str(ROOT / "src/python")]


@unittest.skipUnless(shutil.which("mkdocs"), "there is no mkdocs")
class Site(ProgramTest):
    def test_it_builds_with_search_and_a_reference(self):
        from build import broken_links

        subprocess.run(["env", "HALOGEN_APT=no", ROOT / "scripts/site", self.folder], check=True)
        index = json.loads((self.folder / "search/search_index.json").read_text())["docs"]
        titles = {entry["title"] for entry in index}
        self.assertLessEqual({"Simulator.run_to", "A gradient", "Checkpoints and restarts"}, titles)
        (self.folder / "new.html").write_text('<a href="index.html#absent"><img src="absent.png">')
        self.assertEqual(
            broken_links(self.folder), ["new.html: index.html#absent", "new.html: absent.png"]
        )


class Gallery(unittest.TestCase):
    def test_each_example_has_a_picture_and_a_check(self):
        page = (ROOT / "docs/examples.md").read_text()
        rows = [line.split("|") for line in page.splitlines() if line.startswith("| <img")]
        programs = [
            path.stem for path in ROOT.glob("examples/*.cpp") if "int main(" in path.read_text()
        ]
        for name in programs + [path.name for path in ROOT.glob("examples/python/*.py")]:
            self.assertTrue(any(f"`{name}`" in row[2] and row[3].strip() for row in rows), name)


if __name__ == "__main__":
    main()
