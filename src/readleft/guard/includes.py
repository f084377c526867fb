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
        found = Includes.RE_ALL_SNIPPETS.match(line)
        if found and not found["escape"]:
            listing ^= bool(found["block_marker"])
            yield index, (found["snippet"] or "")[1:-1].strip()
        elif listing:
            yield index, line.strip()


class Includes(snippets.SnippetPreprocessor):  # type: ignore[misc]
    def __init__(self, options: dict[str, Any]) -> None:
        strict = options | {"check_paths": True, "auto_append": []}
        config = snippets.SnippetExtension(**strict).getConfigs()
        super().__init__(config, Markdown())
        self.appended: list[str] = options.get("auto_append", [])
        self.files: set[Path] = set()  # all that it reads, nested ones too

    def get_snippet_path(self, path: str) -> str | None:
        found = super().get_snippet_path(path)
        self.files.update(map(Path, filter(None, [found])))
        return found

    def read(self, target: str) -> tuple[Line, ...]:
        texts = self.run([f'--8<-- "{target}"']) if target else []
        name, span, region = self.RE_SNIPPET_FILE.match(target).groups("")
        path = Path(self.get_snippet_path(name.strip()) or name)
        source = path.read_text(self.encoding) if path.is_file() else ""
        marker = re.search(rf"\[\s*start\s*:\s*{region[1:]}\s*]", source)
        at = source.count("\n", 0, marker.start()) if marker else 0
        if first := re.match(r":([1-9]\d*)", span):
            at = int(first[1]) - 1
        stripped, lines = [line.strip() for line in source.split("\n")], []
        for text in texts:
            if text.strip() in stripped[at:]:  # not so for a nested include
                at = stripped.index(text.strip(), at) + 1
            lines.append(Line(text, path, max(at, 1)))
        return tuple(lines)
