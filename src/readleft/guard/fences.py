"""Find a page's fenced blocks where pymdownx.superfences finds them."""

import re
from collections.abc import Iterator
from difflib import get_close_matches as close
from typing import NamedTuple

from pymdownx.superfences import RE_NESTED_FENCE_START

PYTHON = {"python", "py", "python3", "py3", "pycon"}
NOT_RUN = re.compile(r"""[ \t]+\.?not-run(?:=(["'])(?P<why>.*?)\1)?""")
_NOT_PYTHON = {"cython", "pyx", "py3tb"}  # although their names are close
_PYTHON_LINE = re.compile(r">>> |import \w|from \S+ import |def \w+\(|print\(")
_INLINE_CODE = re.compile(r'(`+)[^`"]+\1')


class Fence(NamedTuple):
    start: int  # index of the opening line
    stop: int  # index after the closing line
    prefix: str  # the indentation or quote marks on each line
    marker: str
    header: str  # what follows the opening marker
    language: str
    body: tuple[str, ...]
    closed: bool

    @property
    def line(self) -> int:
        return self.start + 1

    @property
    def runs(self) -> bool:
        return self.language in PYTHON and not NOT_RUN.search(self.header)

    @property
    def looks_like_python(self) -> bool:
        """By its language, or its code if it names none, unless `not-run`."""
        names = self.language or re.sub(r'".*?"', "", self.header.lower())
        words = set(re.findall(r"[\w-]+", names)) - _NOT_PYTHON
        named = any("python" in x or close(x, PYTHON, 1, 0.7) for x in words)
        bare = not self.language and any(map(_PYTHON_LINE.match, self.body))
        return (named or bare) and not NOT_RUN.search(self.header)


def find_fences(lines: list[str]) -> Iterator[Fence]:
    index = 0
    while index < len(lines):
        text = lines[index].lstrip("> \t")
        opening = RE_NESTED_FENCE_START.match(text)
        if opening and not _INLINE_CODE.match(text):
            fence = _read(lines, index, opening)
            yield fence
            index = fence.stop
        else:
            index += 1


def _read(lines: list[str], start: int, opening: re.Match[str]) -> Fence:
    prefix = lines[start].removesuffix(opening.string)
    marker, header = opening["fence"], opening.string[opening.end("fence") :]
    classes = re.findall(r"(?:^|\s)\.([\w-]+)", opening["attrs"] or "")
    language = (opening["lang"] or next(iter(classes), "")).lower()
    body: tuple[str, ...] = ()
    closed = False
    for line in lines[start + 1 :]:
        if not line.startswith(prefix) and line.strip() != prefix.strip():
            break
        if closed := line[len(prefix) :].rstrip() == marker:
            break
        body += (line[len(prefix) :],)
    stop = start + 1 + len(body) + closed
    return Fence(start, stop, prefix, marker, header, language, body, closed)
