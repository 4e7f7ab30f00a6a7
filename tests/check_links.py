"""Checks that each link between the docs leads somewhere, that the scripts which they name can be
run, and that the README lists every page."""
import os
import re
import sys
from pathlib import Path


def prose(page):
    return re.sub(r"^```.*?^```|^    .*?$", "", page.read_text(), flags=re.M | re.S)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))


def anchors(page):
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), flags=re.M)}


def problems():
    readme, docs = Path("README.md"), sorted(Path("docs").glob("*.md"))
    for page in (*Path().glob("*.md"), *docs):
        for path, anchor in links(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page}: there is no {path}#{anchor}".rstrip("#")
        for script in re.findall(r"tests/long/\w+\.py", page.read_text()):
            if not os.access(script, os.X_OK):
                yield f"{page}: {script} cannot be run"
    for page in sorted(set(docs) - {Path(path) for path, _ in links(readme)}):
        yield f"{readme}: it does not list {page}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
