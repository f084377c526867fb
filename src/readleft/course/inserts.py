"""Fill in what varies by machine, which the guard therefore cannot compare."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from platform import python_version

_MARK = re.compile(r"<!--(versions|measured:(\w+))-->")


def fill(markdown: str, docs: Path) -> str:
    def insert(mark: re.Match[str]) -> str:
        return _measured(mark[2], docs) if mark[2] else _versions()

    return _MARK.sub(insert, markdown)


def _versions() -> str:
    names = "NumPy", "pandas", "Matplotlib"
    versions = ", ".join(f"{name} {version(name)}" for name in names)
    return f"Python {python_version()}, {versions}"


def _measured(part: str, docs: Path) -> str:
    """One part of what `make bench` stored: a sentence or a table."""
    found = json.loads((docs / "about" / "performance.json").read_bytes())[part]
    if isinstance(found, str):
        return found
    rows = ["| {work} | {result} | {target} |".format(**row) for row in found]
    return "\n".join(["| Work | Result | Target |", "|---|---|---|", *rows])
