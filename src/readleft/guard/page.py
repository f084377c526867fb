"""A Markdown page as a program with documented results."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from readleft.guard.fences import Fence
from readleft.guard.includes import Line
from readleft.guard.sessions import Example

Edit = tuple[int, int, str]  # a span of the page's text, and its replacement


class Problem(NamedTuple):
    page: str
    line: int
    message: str
    detail: str = ""
    cure: Edit | None = None  # what `accept` would write

    def __str__(self) -> str:
        head = f"{self.page}:{self.line}: {self.message}"
        return f"{head}\n{indent(self.detail, '    ')}".rstrip()


class Number(NamedTuple):
    written: str
    offset: int  # in the page's text
    line: int
    code: str  # the expression that gives it


class Alt(NamedTuple):
    """A picture's alternative text."""

    line: int
    text: str
    target: str  # "#figure-" and the digest of the picture that it describes
    offset: int  # of the target


class Block(NamedTuple):
    fence: Fence
    source: tuple[Line, ...]
    examples: tuple[Example, ...]  # if it is an interactive session
    output: Fence | None = None
    alts: tuple[Alt, ...] = ()

    @property
    def line(self) -> int:
        return self.fence.line

    @property
    def code(self) -> str:
        """A line for each of `source`, with no prompts or their outputs."""
        lines = [""] * len(self.source)
        for start, code, _ in self.examples:
            lines[start : start + code.count("\n") + 1] = code.split("\n")
        shown = (line.text for line in self.source)
        return "\n".join(lines if self.examples else shown)


@dataclass(frozen=True)
class Page:
    path: Path
    name: str
    saved: str = ""  # the file as it is, line endings included
    text: str = ""  # the same lines, each ended by "\n"
    timeout: float = 0
    fences: tuple[Fence, ...] = ()
    blocks: tuple[Block, ...] = ()
    numbers: tuple[Number, ...] = ()
    problems: tuple[Problem, ...] = ()
    markup: tuple[Edit, ...] = ()  # takes out what is not for readers
    included: frozenset[Path] = frozenset()
    broken_at: int | None = None  # the line from which the code is unknown

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def steps(self) -> list[Block | Number]:
        """What runs, in order."""
        steps: list[Block | Number] = [*self.blocks, *self.numbers]
        steps.sort(key=lambda step: step.line)
        end = self.broken_at or len(self.lines) + 1
        return [step for step in steps if step.line < end]

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """Where these lines lie in `text`, less the last line's ending."""
        return self._offsets[start], self._offsets[stop] - 1


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made; one inside another is dropped."""
    parts, at = [], 0
    for start, stop, new in sorted(edits, key=lambda edit: edit[:2]):
        if start >= at:
            parts += [text[at:start], new]
            at = stop
    return "".join(parts) + text[at:]
