"""Find a page's fenced blocks where pymdownx.superfences finds them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pymdownx.superfences import RE_NESTED_FENCE_START

PYTHON = {"python", "py", "python3", "py3"}
_INLINE_CODE = re.compile(r'(`+)[^`"]+\1')


@dataclass(frozen=True)
class Fence:
    start: int  # index of the opening line
    stop: int  # index after the closing line
    prefix: str  # the indentation or quote marks on each line
    marker: str
    language: str
    body: list[str]
    closed: bool

    @property
    def line(self) -> int:
        return self.start + 1


def find_fences(lines: list[str]) -> Iterator[Fence]:
    index = 0
    while index < len(lines):
        text = lines[index].lstrip("> \t")
        opening = RE_NESTED_FENCE_START.match(text)
        if opening and not _INLINE_CODE.match(text):
            fence = _read(lines, index, opening)
            yield fence
            index = fence.stop
        elif text.startswith("<!--"):  # what is commented out is not shown
            index = _comment_end(lines, index) + 1
        else:
            index += 1


def _comment_end(lines: list[str], start: int) -> int:
    nested = not re.match(" {0,3}<", lines[start])
    for index in range(start, len(lines)):
        if "-->" in lines[index]:
            return index
        if nested and not lines[index].strip("> \t"):
            break  # in a box or a list, a comment is one paragraph at most
    return start


def _read(lines: list[str], start: int, opening: re.Match[str]) -> Fence:
    prefix = lines[start].removesuffix(opening.string)
    marker = opening["fence"]
    classes = re.findall(r"(?:^|\s)\.([\w-]+)", opening["attrs"] or "")
    language = (opening["lang"] or next(iter(classes), "")).lower()
    body: list[str] = []
    closed = False
    for line in lines[start + 1 :]:
        if line.startswith(prefix):
            text = line[len(prefix) :]
        elif line.strip() == prefix.strip():
            text = ""
        else:
            break
        if closed := text.rstrip() == marker:
            break
        body.append(text)
    stop = start + 1 + len(body) + closed
    return Fence(start, stop, prefix, marker, language, body, closed)
