"""List the lessons and their exercises, for the marks of progress."""

import json
from pathlib import Path

from readleft.course import practice
from readleft.guard.cache import write_whole
from readleft.guard.fences import find_fences

_LAST_HEADING = "## What to remember"


def lessons(docs: Path) -> dict[str, list[str]]:
    """Each lesson's exercises, by its address on the site.

    A lesson is a page with an exercise or a "What to remember". The files are
    read here because a `--dirty` build parses only the pages that changed.
    """
    found = {}
    for path in sorted(docs.rglob("*.md")):
        lines = path.read_text("utf-8").splitlines()
        fences = (x for x in find_fences(lines) if x.language == "exercise")
        exercises = list(map(practice.named, fences))
        if exercises or any(line.startswith(_LAST_HEADING) for line in lines):
            page = path.relative_to(docs).with_suffix("").as_posix()
            found[f"{page}/".removesuffix("index/")] = exercises
    return found


def assets(docs: Path, cache: Path) -> dict[str, Path]:
    """The module that progress.js imports, by its address on the site."""
    module = cache / "lessons.js"
    write_whole(module, f"export default {json.dumps(lessons(docs))};".encode())
    return {"assets/browser/lessons.js": module}
