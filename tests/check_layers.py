"""Fails if a folder includes one that docs/architecture.md does not let it use, or if
two types have one name."""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROTO_HEADERS = {"tileward.pb-c.h", *(path.name for path in (ROOT / "proto").glob("*.h"))}
DEFINITION = re.compile(r"^(?:\}|typedef (?!struct \w+ \w+;).*) (tw_\w+);|struct (tw_\w+) \{",
                        re.MULTILINE)


def allowed_uses():
    """Reads the table of folders: each may use those listed, and whatever those may."""
    rows = re.findall(r"^\| `([\w/]+)` \|.*\| (.*) \|$",
                      (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    allowed = {}
    for folder, uses in rows:
        name = folder.split("/")[-1]
        allowed[name] = {name}.union(*(allowed[used] for used in re.findall(r"`(\w+)`", uses)))
    return allowed


def namesakes(sources):
    """C lets two files define one type in two ways, until a third needs both."""
    homes = {}
    for path in sources:
        for name in set(DEFINITION.findall(path.read_text())):
            homes.setdefault("".join(name), set()).add(str(path.relative_to(ROOT)))
    return [f"{name} is defined in {' and '.join(sorted(paths))}"
            for name, paths in homes.items() if len(paths) > 1]


def main():
    allowed, problems = allowed_uses(), []
    sources = [path for top in ("server", "proto", "clients")
               for path in (ROOT / top).rglob("*.[ch]") if "node_modules" not in path.parts]
    for path in sources:
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
            used = "proto" if header in PROTO_HEADERS else header.split("/")[0]
            folder = path.relative_to(ROOT).parts[:-1][:2][-1]
            if used not in allowed[folder]:
                problems.append(f"{path.relative_to(ROOT)} may not include {header}")
    return "\n".join(problems + namesakes(sources)) or None


if __name__ == "__main__":
    sys.exit(main())
