"""Each link between the manual's pages leads to a file, and to a heading in it."""

import re
import unittest
from pathlib import Path

from programs import main

ROOT = Path(__file__).resolve().parents[2]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_links_resolve(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for link in re.findall(r'(?:\]\(|src=")([\w./#-]+)[)"]', prose(page)):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        for page in ROOT.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name})", prose(ROOT / "README.md"))


if __name__ == "__main__":
    main()
