"""Expand `--8<--` includes, and remember where each line came from."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from markdown import Markdown
from pymdownx.snippets import (
    SnippetExtension,
    SnippetMissingError,
    SnippetPreprocessor,
)


class Line(NamedTuple):
    text: str
    path: Path
    number: int


class IncludeError(Exception):
    """An include names a file or region that cannot be read."""


def find_includes(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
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
    def __init__(self, options: dict[str, Any]) -> None:
        self.appended: list[str] = options.get("auto_append", [])
        strict = options | {"check_paths": True, "auto_append": []}
        options = SnippetExtension(**strict).getConfigs()
        self.snippets = SnippetPreprocessor(options, Markdown())
        self.read = cache(self._read)

    def _read(self, target: str) -> tuple[Line, ...]:
        try:
            texts = self.snippets.run([f'--8<-- "{target}"']) if target else []
        except (SnippetMissingError, OSError, UnicodeError) as error:
            raise IncludeError(f'cannot include "{target}": {error}') from None
        if not texts:
            return ()
        parts = self.snippets.parse_snippet_target(target)
        found = self.snippets.get_snippet_path(parts["path"])
        source = self.snippets.read_lines(found) if found else texts
        at = _first_line(source, parts["section"], parts["start"])
        stripped = [line.strip() for line in source]
        path, lines = Path(found or parts["path"]), []
        for text in texts:
            if text.strip() in stripped[at:]:  # not so for a nested include
                at = stripped.index(text.strip(), at) + 1
            lines.append(Line(text, path, at))
        return tuple(lines)


def _first_line(source: list[str], region: str | None, starts: list) -> int:
    if not region:
        return max(starts[0] or 0, 0) if starts else 0
    marker = re.compile(rf"8<-+\s+\[\s*start\s*:\s*{region}\s*\]")
    return next((i for i, line in enumerate(source) if marker.search(line)), 0)
