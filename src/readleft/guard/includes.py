"""Expand `--8<--` includes, and remember where each line came from."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markdown import Markdown
from pymdownx import snippets

UNREADABLE = snippets.SnippetMissingError, OSError, UnicodeError


class Line(NamedTuple):
    text: str
    path: Path
    number: int


def find_includes(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield each include's index and target; a list's markers have none."""
    listing = False
    for index, line in enumerate(lines):
        found = snippets.SnippetPreprocessor.RE_ALL_SNIPPETS.match(line)
        if found and not found["escape"]:
            listing ^= bool(found["block_marker"])
            yield index, (found["snippet"] or "")[1:-1].strip()
        elif listing:
            yield index, line.strip()


class Includes:
    def __init__(self, options: dict[str, Any]) -> None:
        self.appended: list[str] = options.get("auto_append", [])
        strict = options | {"check_paths": True, "auto_append": []}
        options = snippets.SnippetExtension(**strict).getConfigs()
        self.snippets = snippets.SnippetPreprocessor(options, Markdown())

    def read(self, target: str) -> tuple[Line, ...]:
        texts = self.snippets.run([f'--8<-- "{target}"']) if target else []
        if not texts:
            return ()
        parts = self.snippets.parse_snippet_target(target)
        found = self.snippets.get_snippet_path(parts["path"])
        source = self.snippets.read_lines(found) if found else texts
        stripped = [line.strip() for line in source]
        marker = re.compile(rf"8<-+\s+\[\s*start\s*:\s*{parts['section']}\s*]")
        starts = [at for at, line in enumerate(source) if marker.search(line)]
        at = max([*starts, *parts["start"], 0][0] or 0, 0)
        path, lines = Path(found or parts["path"]), []
        for text in texts:
            if text.strip() in stripped[at:]:  # not so for a nested include
                at = stripped.index(text.strip(), at) + 1
            lines.append(Line(text, path, at))
        return tuple(lines)
