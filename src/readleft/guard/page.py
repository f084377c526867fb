"""Read a Markdown page as a program with documented results."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from textwrap import indent

from mkdocs.utils.meta import get_data

from readleft.guard.fences import PYTHON, Fence, find_fences
from readleft.guard.includes import IncludeError, Includes, Line, find_includes
from readleft.guard.project import Project
from readleft.guard.prose import Number, scan

_ALT_TEXT = re.compile(r"!\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(#figure\)")

Edit = tuple[int, int, str]  # a span of the page's text, and its replacement


@dataclass(frozen=True, order=True)
class Problem:
    page: str
    line: int
    message: str
    detail: str = ""

    def __str__(self) -> str:
        head = f"{self.page}:{self.line}: {self.message}"
        return f"{head}\n{indent(self.detail, '    ')}".rstrip()


@dataclass
class Block:
    fence: Fence
    source: list[Line]
    output: Fence | None = None
    alts: list[tuple[int, str]] = field(default_factory=list)  # line, text

    @property
    def line(self) -> int:
        return self.fence.line

    @property
    def code(self) -> str:
        return "\n".join(line.text for line in self.source).rstrip()


@dataclass
class Page:
    path: Path
    name: str
    saved: str  # the file as it is, line endings included
    text: str  # the same lines, each ended by "\n"
    timeout: float
    fences: list[Fence] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    numbers: list[Number] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unshown: list[Edit] = field(default_factory=list)  # markup for the guard
    included: set[Path] = field(default_factory=set)
    broken_at: int | None = None  # the line from which the code is unknown

    def __post_init__(self) -> None:
        self.lines = self.text.split("\n")
        self.offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @property
    def steps(self) -> list[Block | Number]:
        """What runs, in order."""
        steps: list[Block | Number] = [*self.blocks, *self.numbers]
        steps.sort(key=lambda step: step.line)
        end = self.broken_at or len(self.lines) + 1
        return [step for step in steps if step.line < end]

    @property
    def folders(self) -> list[Path]:
        """Where its code is kept, for imports of the modules beside it."""
        paths = {line.path: None for b in self.blocks for line in b.source}
        return [*dict.fromkeys(p.parent for p in paths if p != self.path)]

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """Where these lines lie in `text`, less the last line's ending."""
        return self.offsets[start], self.offsets[stop] - 1

    def block_before(self, line: int) -> Block | None:
        return next((b for b in self.blocks[::-1] if b.line < line), None)

    def complain(self, line: int, message: str, detail: str = "") -> None:
        self.problems.append(Problem(self.name, line, message, detail))

    def edited(self, edits: list[Edit]) -> str:
        """The text with the edits made; one inside another is dropped."""
        parts, at = [], 0
        for start, stop, new in sorted(edits):
            if start >= at:
                parts += [self.text[at:start], new]
                at = stop
        return "".join(parts) + self.text[at:]


def read_page(path: Path, project: Project, includes: Includes) -> Page:
    name = project.name(path)
    try:
        saved = path.read_bytes().decode()
    except UnicodeDecodeError as error:
        page = Page(path, name, "", "", project.timeout)
        line = error.object.count(b"\n", 0, error.start) + 1
        page.complain(line, "this is not UTF-8; save the page as UTF-8")
        return page
    text = re.sub(r"\r\n?", "\n", saved.removeprefix("\ufeff"))
    page = Page(path, name, saved, text, project.timeout)
    body, front_matter = get_data(text)
    try:
        page.timeout = float(front_matter.get("timeout", page.timeout))
    except (TypeError, ValueError):
        page.complain(1, "`timeout` must be a number of seconds")
    lines = page.lines.copy()
    _blank(lines, 0, text.removesuffix(body).count("\n"))
    page.fences = list(find_fences(lines))
    for fence in page.fences:
        _add_fence(page, fence, includes)
        _blank(lines, fence.start, fence.stop)
    for index, target in list(find_includes(lines)):
        _check_included_prose(page, index, target, includes)
        _blank(lines, index, index + 1)
    for target in includes.appended:
        _check_appended_prose(page, target, project, includes)
    _add_prose(page, "\n".join(lines))
    return page


def _blank(lines: list[str], start: int, stop: int) -> None:
    lines[start:stop] = [" " * len(line) for line in lines[start:stop]]


def _add_fence(page: Page, fence: Fence, includes: Includes) -> None:
    if not fence.closed:
        message = f"this fence has no closing {fence.marker} at its indentation"
        page.complain(fence.line, message)
        page.broken_at = page.broken_at or fence.line
    elif fence.language in PYTHON:
        page.blocks.append(Block(fence, expand(page, fence, includes)))
    elif fence.language != "output":
        expand(page, fence, includes)
    elif page.blocks and (page.blocks[-1].fence, fence) in pairwise(
        page.fences
    ):
        page.blocks[-1].output = fence
    else:
        page.complain(fence.line, "this output follows no python block")


def expand(page: Page, fence: Fence, includes: Includes) -> list[Line]:
    """A fence's lines, with its includes filled in."""
    targets = dict(find_includes(fence.body))
    source = []
    for at, text in enumerate(fence.body):
        index = fence.start + 1 + at
        if at not in targets:
            source.append(Line(text, page.path, index + 1))
            continue
        lines = _include(page, index, targets[at], includes)
        if lines is None and fence.language in PYTHON:
            page.broken_at = page.broken_at or fence.line
        margin = text.removesuffix(text.lstrip())
        source += [x._replace(text=margin + x.text) for x in lines or []]
    return source


def _include(
    page: Page, index: int, target: str, includes: Includes
) -> list[Line] | None:
    try:
        lines = includes.read(target)
    except IncludeError as error:
        page.complain(index + 1, str(error))
        start, stop = page.span(index, index + 1)
        margin = len(page.lines[index]) - len(page.lines[index].lstrip("> \t"))
        page.unshown.append((start + margin, stop, ""))
        return None
    page.included.update(line.path for line in lines)
    return lines


def _check_included_prose(
    page: Page, index: int, target: str, includes: Includes
) -> None:
    """Refuse results in included text, where nothing would compare them."""
    source = _include(page, index, target, includes) or []
    for text, _, number in _results_in(tuple(source)):
        message = f'"{target}" holds code or a result; move it into the page'
        page.complain(index + 1, message, f"line {number}: {text.strip()}")


def _check_appended_prose(
    page: Page, target: str, project: Project, includes: Includes
) -> None:
    """The same for text that every page gets, so the problems name its file."""
    try:
        source = includes.read(target)
    except IncludeError as error:
        page.problems.append(Problem(target, 1, f"`auto_append` {error}"))
        return
    page.included.update(line.path for line in source)
    message = "`auto_append` brings code or a result; move it into a page"
    page.problems += [
        Problem(project.name(path), number, message, text.strip())
        for text, path, number in _results_in(tuple(source))
    ]


@cache
def _results_in(source: tuple[Line, ...]) -> list[Line]:
    # An abbreviation's definition is plain text, where no comment can stand.
    lines = ["" if x.text.startswith("*[") else x.text for x in source]
    found = []
    for fence in list(find_fences(lines)):
        if fence.language in PYTHON | {"output"}:
            found.append(fence.line)
        _blank(lines, fence.start, fence.stop)
    prose = scan("\n".join(lines))
    found += [number.line for number in prose.sourced + prose.unsourced]
    return [source[line - 1] for line in sorted(set(found))]


def _add_prose(page: Page, text: str) -> None:
    prose = scan(text)
    page.numbers = prose.sourced
    page.unshown += [(*span, "") for span in prose.comments]
    for number in prose.unsourced:
        page.complain(
            number.line,
            f"{number.written} has no source",
            f"For a result, write {number.written}<!--= expression -->.\n"
            f"For a threshold or version, write {number.written}<!--given-->.",
        )
    for number in prose.stray:
        message = f"<!--= {number.expression} --> needs a number just before it"
        page.complain(
            number.line,
            f"{message} and an expression inside it",
            "Write the number as in 1,234.5<!--= expression -->.",
        )
    for image in _ALT_TEXT.finditer(text):
        line = text.count("\n", 0, image.start()) + 1
        alt = " ".join(re.sub(r"(?s)<!--.*?-->", "", image[1]).split())
        if text[image.start() - 1 : image.start()] == "`":
            continue
        if block := page.block_before(line):
            block.alts.append((line, alt))
        else:
            page.complain(line, "this picture follows no python block")
        page.unshown.append((*image.span(), ""))
