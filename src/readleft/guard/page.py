"""A Markdown page as a program with documented results."""

from dataclasses import dataclass
from functools import cached_property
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
    line: int
    text: str  # a picture's alternative text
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
        """Its source. In a session's, the prompts and outputs are blank."""
        code = ""
        for start, example, _ in self.examples:
            code += "\n" * (start - code.count("\n")) + example
        return code or "\n".join(line.text for line in self.source)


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
        end = self.broken_at or len(self.lines) + 1
        return sorted((x for x in steps if x.line < end), key=lambda x: x.line)

    @property
    def code(self) -> list[str]:
        return [block.code for block in self.blocks]

    @property
    def program(self) -> list[tuple[str, object]]:
        """Each step's code and, for a block, the examples of its session."""
        return [(x.code, getattr(x, "examples", None)) for x in self.steps]

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """Where these lines lie in `text`, less the last line's ending."""
        return self.end_of(start) + 1, self.end_of(stop)

    def end_of(self, line: int) -> int:
        return sum(map(len, self.lines[:line])) + line - 1


def edited(text: str, edits: list[Edit]) -> str:
    """The text with the edits made; one inside another is dropped."""
    parts, at = [], 0
    for start, stop, new in sorted(edits, key=lambda edit: edit[:2]):
        if start >= at:
            parts += [text[at:start], new]
            at = stop
    return "".join(parts) + text[at:]
