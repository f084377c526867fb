"""List where a page's text and its result disagree, with the cure for each."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from readleft.guard.cache import PACKAGE
from readleft.guard.numbers import restate
from readleft.guard.page import Block, Edit, Number, Page, Problem
from readleft.guard.project import Project
from readleft.guard.result import Result, tidy
from readleft.guard.sessions import NEXT_EXAMPLE, comparable

REREAD = "this picture has changed; reread its alternative text"
_MAX_DIFF = 20  # lines of each side
_UNPRINTED = "\nA block shows only what it prints. Add print(), or delete this."

Finding = tuple[int, str, str, Edit | None]  # a problem, less its page


def compare(page: Page, result: Result, project: Project) -> list[Problem]:
    problems, origin = list(page.problems), ""
    for step, event in zip(page.steps, result.steps):
        if isinstance(step, Block):
            origin = _origin(step, project)
        if "error" in event:
            problems.append(_failure(page, step, event, origin, project))
        elif event:
            problems += [
                Problem(page.name, line, message, origin + detail, cure)
                for line, message, detail, cure in _findings(page, step, event)
            ]
    if result.failed or page.broken_at:
        problems = [problem._replace(cure=None) for problem in problems]
    return sorted(problems, key=lambda problem: problem[:2])


def report(problems: list[Problem]) -> str:
    problems = list(dict.fromkeys(problems))  # pages can share a problem
    count = f"{len(problems)} problem{'s' * (len(problems) != 1)}"
    parts = [f"Code and text disagree: {count}.", *map(str, problems)]
    if any(problem.cure for problem in problems):
        cure = "`make accept` or `readleft accept`"
        parts.append(f"If the actual values are right, run {cure}.")
    return "\n\n".join(parts)


def _findings(
    page: Page, step: Block | Number, event: dict[str, Any]
) -> Iterator[Finding]:
    if isinstance(step, Block):
        check = _session if step.examples else _output
        yield from check(page, step, event["output"])
        yield from _pictures(page, step, event["pictures"])
    elif (actual := restate(step.written, event["value"])) != step.written:
        detail = f"expected: {step.written}\n"
        detail += f"actual:   {actual}  ({step.code} = {event['value']})"
        cure = step.offset, step.offset + len(step.written), actual
        yield step.line, "this number differs from its expression", detail, cure


def _output(page: Page, block: Block, actual: str) -> Iterator[Finding]:
    fence = block.output
    expected = tidy("\n".join(fence.body)) if fence else ""
    if actual == expected:
        return
    detail, cure = _diff(expected, actual), _document(page, block, actual)
    # The lines that went missing may be a value that only a notebook shows.
    ends_in_print = re.search(r"(?m)^\s*print\(.*\Z", block.code)
    if not fence:
        message = "this block prints an output that the page is missing"
        yield block.line, message, detail, cure
    elif not actual or (
        expected.startswith(f"{actual}\n") and not ends_in_print
    ):
        message = "this output is documented and no longer printed"
        yield fence.line, message, detail + _UNPRINTED, None
    else:
        message = "this output differs from what the code prints"
        yield fence.line, message, detail, cure


def _session(page: Page, block: Block, printed: str) -> Iterator[Finding]:
    is_inline = all(line.path == page.path for line in block.source)
    for example, output in zip(block.examples, printed.split(NEXT_EXAMPLE)[1:]):
        expected, actual = tidy("\n".join(example.documented)), tidy(output)
        if comparable(expected) != comparable(actual):
            line, cure = block.line, None
            if is_inline and actual:
                line += example.output_start  # the example's last line of code
                start = page.span(0, line)[1]
                stop = page.span(0, line + len(example.documented))[1]
                cure = start, stop, _indented(actual, block.fence.prefix)
            message = f"`{example.code.strip()}` gives another output"
            yield line, message, _diff(expected, actual), cure


def _pictures(
    page: Page, block: Block, pictures: list[dict[str, Any]]
) -> Iterator[Finding]:
    for alt, picture in zip(block.alts, pictures):
        if not same_picture(alt.target.partition("-")[2], picture["digest"]):
            stop = alt.offset + len(alt.target)
            cure = alt.offset, stop, f"#figure-{picture['digest']}"
            yield alt.line, REREAD, f"text: {alt.text}", cure
    for alt in block.alts[len(pictures) :]:
        detail = f"expected: {len(block.alts)}\nactual:   {len(pictures)}\n"
        detail += "A picture needs plt.show(), and no matplotlib.use() before."
        yield alt.line, "no such picture is drawn", detail, None
    above = max(
        [(block.output or block.fence).stop, *(x.line for x in block.alts)]
    )
    margin = page.lines[above - 1]
    margin = margin.removesuffix(margin.lstrip("> \t"))
    at = page.span(0, above)[1]
    for picture in pictures[len(block.alts) :]:
        # A title with other characters could be markup, or need a source.
        plain = re.fullmatch(r"[\w ,;:'()]+", picture["title"])
        text = plain[0] if plain else "A figure drawn by the code"
        image = f"\n![{text}](#figure-{picture['digest']})"
        cure = at, at, _indented(image, margin)
        yield block.line, "this picture has no text", f"text: {text}", cure


def same_picture(one: str, other: str) -> bool:
    """Whether two digests are within rounding: a step apart in each byte."""
    if not re.fullmatch("[0-9a-f]{16}", one + other):
        return False
    pairs = zip(bytes.fromhex(one), bytes.fromhex(other))
    return all((a - b + 1) % 256 <= 2 for a, b in pairs)


def _diff(expected: str, actual: str) -> str:
    sides = expected.splitlines(), actual.splitlines()
    diff = list(difflib.unified_diff(*sides, lineterm="", n=2))[3:]
    shown = [
        line
        for at, line in enumerate(diff[:2000])
        if sum(x[:1] == line[:1] for x in diff[:at]) < _MAX_DIFF
    ]
    more = ["(and more)"] * (len(shown) < len(diff))
    return "\n".join(
        ["- expected (the page), + actual (the code)", *shown, *more]
    )


def _indented(text: str, prefix: str) -> str:
    return "".join(f"\n{prefix}{x}".rstrip(" \t") for x in text.split("\n"))


def _document(page: Page, block: Block, output: str) -> Edit:
    """The edit that makes `output` the block's documented output."""
    old, prefix = block.output, (block.output or block.fence).prefix
    marker = old.marker if old else "```"
    while marker in map(str.strip, output.split("\n")):
        marker += marker[0]
    fence = f"{marker}{old.header if old else 'output'}\n{output}\n{marker}"
    if old:
        return *page.span(old.start, old.stop), _indented(fence, prefix)[1:]
    end = page.span(0, block.fence.stop)[1]
    return end, end, _indented(f"\n{fence}", prefix)


def _failure(
    page: Page,
    step: Block | Number,
    event: dict[str, Any],
    origin: str,
    project: Project,
) -> Problem:
    if isinstance(step, Number):
        message = f"the expression `{step.code}` fails"
        detail = f"{origin}expected: {step.written}\nactual:   {event['error']}"
        return Problem(page.name, step.line, message, detail)
    source = [x for block in page.blocks for x in block.source or [None]]
    frames = []  # only the author's own
    for file, line in event["stack"]:
        path = Path(file)
        others = "site-packages" in file or path.parent == PACKAGE / "guard"
        if not file and line and (found := source[min(line, len(source)) - 1]):
            place = f"{project.name(found.path)}:{found.number}"
            frames.append(f"{place}: {found.text.strip()}")
        elif path.is_relative_to(project.root) and not others:
            frames.append(f"{project.name(path)}:{line}")
    detail = "\n".join(frames[-8:]) or origin
    return Problem(page.name, step.line, event["error"], detail)


def _origin(block: Block, project: Project) -> str:
    """The files and lines that a block's code comes from."""
    spans: dict[Path, list[int]] = {}
    for text, path, number in block.source:
        if text.strip():
            spans.setdefault(path, []).append(number)
    return "".join(
        f"code: {project.name(path)}:{min(lines)}"
        + (f"-{max(lines)}\n" if len(lines) > 1 else "\n")
        for path, lines in spans.items()
    )
