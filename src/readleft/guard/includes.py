"""Expand `--8<--` includes, and remember where each line came from."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown import Markdown
from pymdownx.snippets import (
    SnippetExtension,
    SnippetMissingError,
    SnippetPreprocessor,
)

from readleft.guard.project import Project


class Line(NamedTuple):
    text: str
    path: Path
    number: int


class IncludeError(Exception):
    """An include names a file or region that cannot be read."""


def find_includes(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each include's index and target; a list's markers have none."""
    listing = False
    for index, line in enumerate(lines):
        found = SnippetPreprocessor.RE_ALL_SNIPPETS.match(line)
        if found and not found["escape"]:
            listing ^= bool(found["block_marker"])
            yield index, (found["snippet"] or "")[1:-1].strip()
        elif listing:
            yield index, line.strip()


class Includes:
    def __init__(self, project: Project) -> None:
        self.appended: list[str] = project.snippets.get("auto_append", [])
        strict = project.snippets | {"check_paths": True, "auto_append": []}
        options = SnippetExtension(**strict).getConfigs()
        self.snippets = SnippetPreprocessor(options, Markdown())

    def read(self, target: str) -> list[Line]:
        try:
            texts = self.snippets.run([f'--8<-- "{target}"']) if target else []
        except (SnippetMissingError, OSError, UnicodeError) as error:
            raise IncludeError(f'cannot include "{target}": {error}') from None
        if not texts:
            return []
        parts = self.snippets.parse_snippet_target(target)
        found = self.snippets.get_snippet_path(parts["path"])
        source = self.snippets.read_lines(found) if found else texts
        at = _first_line(source, parts["section"], parts["start"])
        stripped = [line.strip() for line in source]
        lines = []
        for text in texts:
            if text.strip() in stripped[at:]:  # not so for a nested include
                at = stripped.index(text.strip(), at) + 1
            lines.append(Line(text, Path(found or parts["path"]), at))
        return lines


def _first_line(source: list[str], region: str | None, starts: list) -> int:
    if not region:
        return max(starts[0] or 0, 0) if starts else 0
    marker = re.compile(rf"8<-+\s+\[\s*start\s*:\s*{region}\s*\]")
    return next((i for i, line in enumerate(source) if marker.search(line)), 0)
