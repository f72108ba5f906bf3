"""Builds the manual's site in the folder that is given, and checks every link in it."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import reference

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def slug(heading: str, separator: str) -> str:
    """As GitHub names a heading, so that one link works there and on the site."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", separator)


def page_of(notebook: Path) -> str:
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    forms = {"markdown": "{}", "code": "```python\n{}\n```"}
    parts = [forms[cell["cell_type"]].format("".join(cell["source"])) for cell in cells]
    return "\n\n".join([*parts, f"[Download this notebook]({notebook.name})\n"])


def gather(pages: Path) -> list[dict[str, str]]:
    """Copies the pages, with the paths that they have in the repository. Returns their order."""
    for folder in ("docs", "examples"):
        shutil.copytree(ROOT / folder, pages / folder)
    for file in (*ROOT.glob("*.md"), ROOT / "LICENSE"):
        shutil.copy(file, pages)
    (pages / "docs/reference.md").write_text(reference.page(), encoding="utf-8")

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    order = [{"Halogen": "README.md"}]
    for title, path in re.findall(r"(?m)^\| \[(.*?)\]\((\S+\.md)\) \|", readme):
        order.append({title.replace("`", ""): path})
        if path == "docs/python.md":
            order.append({"Python reference": "docs/reference.md"})
            for name in re.findall(r"\((examples/notebooks/\w+)\.ipynb\)", readme):
                text = page_of(pages / f"{name}.ipynb")
                (pages / f"{name}.md").write_text(text, encoding="utf-8")
                order.append({"Notebook: " + text.splitlines()[0][2:]: f"{name}.md"})
    return order


class Links(HTMLParser):
    def __init__(self, page: Path) -> None:
        super().__init__()
        self.targets: list[str] = []
        self.anchors: set[str | None] = set()
        self.feed(page.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.anchors.add(dict(attrs).get("id"))
        self.targets += [value for name, value in attrs if name in ("href", "src") and value]


def broken_links(site: Path) -> list[str]:
    pages = {page: Links(page) for page in site.resolve().rglob("*.html") if page.stem != "404"}
    broken = []
    for page, links in pages.items():
        for link in (each for each in map(urlsplit, links.targets) if not each.scheme):
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            anchors = pages[target].anchors if target in pages else set()
            if not target.is_file() or (link.fragment and unquote(link.fragment) not in anchors):
                broken.append(f"{page.name}: {link.geturl()}")
    return broken


def main(site: Path) -> None:
    # MkDocs empties the folder.
    if any(site.glob("*")) and not (site / "search/search_index.json").exists():
        sys.exit(f"{site} holds other files: choose an empty folder")
    with tempfile.TemporaryDirectory(prefix="halogen-site-") as scratch:
        order = gather(Path(scratch, "docs"))
        settings = Path(scratch, "mkdocs.yml")
        settings.write_text(f"{(HERE / 'mkdocs.yml').read_text()}nav: {json.dumps(order)}\n")
        command = [sys.executable, "-m", "mkdocs", "build", "-f", str(settings), "-d", str(site)]
        if subprocess.run(command, cwd=HERE, check=False).returncode != 0:
            sys.exit(1)
    if broken := broken_links(site):
        sys.exit("These links are broken:\n" + "\n".join(broken))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
