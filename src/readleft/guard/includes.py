"""Expand `--8<--` includes, and remember where each line came from."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markdown import Markdown
from pymdownx import snippets

_TARGET: Any = snippets.SnippetPreprocessor.RE_SNIPPET_FILE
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
        self.encoding = options["encoding"]
        self.snippets = snippets.SnippetPreprocessor(options, Markdown())

    def read(self, target: str) -> tuple[Line, ...]:
        texts = self.snippets.run([f'--8<-- "{target}"']) if target else []
        if not texts:
            return ()
        name, span, region = _TARGET.match(target).groups("")
        path = Path(self.snippets.get_snippet_path(name.strip()) or name)
        source = path.read_text(self.encoding) if path.is_file() else ""
        marker = re.search(rf"8<-+\s+\[\s*start\s*:\s*{region[1:]}\s*]", source)
        first = re.match(r":(\d+)", span)
        at = source.count("\n", 0, marker.start()) if marker else 0
        at = max(int(first[1]) - 1, 0) if first else at
        stripped, lines = [line.strip() for line in source.split("\n")], []
        for text in texts:
            if text.strip() in stripped[at:]:  # not so for a nested include
                at = stripped.index(text.strip(), at) + 1
            lines.append(Line(text, path, at))
        return tuple(lines)
