"""List where a page's text and its result disagree, with the cure for each."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from readleft.guard.cache import PACKAGE
from readleft.guard.page import Block, Edit, Page, Problem
from readleft.guard.project import Project
from readleft.guard.prose import Number, restate
from readleft.guard.result import Result, tidy

_MAX_DIFF = 40  # lines


class Finding(NamedTuple):
    problem: Problem
    cure: Edit | None = None  # what `accept` would write


def compare(page: Page, result: Result, project: Project) -> list[Finding]:
    findings = [Finding(problem) for problem in page.problems]
    for step, event in zip(page.steps, result.steps):
        if "error" in event:
            findings.append(Finding(_failure(page, step, event, project)))
        elif "value" in event and isinstance(step, Number):
            findings += _number(page, step, event["value"], project)
        elif "output" in event and isinstance(step, Block):
            findings += _output(page, step, event["output"], project)
            findings += _pictures(page, step, len(event["pictures"]), project)
    if result.failed or page.broken_at:
        findings = [Finding(finding.problem) for finding in findings]
    return sorted(findings, key=lambda finding: finding.problem)


def report(findings: list[Finding]) -> str:
    findings = list(dict.fromkeys(findings))  # pages can share a problem
    count = f"{len(findings)} problem{'s' * (len(findings) != 1)}"
    parts = [f"Code and text disagree: {count}."]
    parts += [str(finding.problem) for finding in findings]
    if any(finding.cure for finding in findings):
        cure = "`make accept` or `readleft accept`"
        parts.append(f"If the actual values are right, run {cure}.")
    return "\n\n".join(parts)


def _number(
    page: Page, number: Number, value: str, project: Project
) -> Iterator[Finding]:
    actual = restate(number.written, value)
    if actual != number.written:
        detail = (
            f"{_origin(page.block_before(number.line), project)}"
            f"expected: {number.written}\n"
            f"actual:   {actual}  ({number.expression} = {value})"
        )
        message = "this number differs from its expression"
        yield Finding(
            Problem(page.name, number.line, message, detail),
            (number.offset, number.offset + len(number.written), actual),
        )


def _output(
    page: Page, block: Block, actual: str, project: Project
) -> Iterator[Finding]:
    fence = block.output
    expected = tidy("\n".join(fence.body)) if fence else ""
    if actual == expected and bool(fence) == bool(actual):
        return
    if not fence:
        message = "this block prints an output that the page is missing"
    elif not actual:
        message = "this output is documented and no longer printed"
    else:
        message = "this output differs from what the code prints"
    sides = expected.splitlines(), actual.splitlines()
    diff = list(difflib.unified_diff(*sides, lineterm="", n=2))[3:]
    if len(diff) > _MAX_DIFF:
        for sign in "-+":  # cut each side, so that both stay in view
            mine = [i for i, line in enumerate(diff) if line.startswith(sign)]
            for index in mine[_MAX_DIFF // 2 :][::-1]:
                del diff[index]
        diff = [*diff[: 2 * _MAX_DIFF], "(and more)"]
    legend = "- expected (the page), + actual (the code)\n"
    detail = _origin(block, project) + legend + "\n".join(diff)
    problem = Problem(page.name, (fence or block).line, message, detail)
    yield Finding(problem, _document(page, block, actual))


def _pictures(
    page: Page, block: Block, drawn: int, project: Project
) -> Iterator[Finding]:
    for line, _ in block.alts[drawn:]:
        detail = (
            f"{_origin(block, project)}"
            f"expected: {len(block.alts)}\nactual:   {drawn}\n"
            "A picture needs plt.show(), and no matplotlib.use() before it."
        )
        message = "no such picture is drawn"
        yield Finding(Problem(page.name, line, message, detail))


def _document(page: Page, block: Block, output: str) -> Edit:
    """The edit that makes `output` the block's documented output."""
    old, prefix = block.output, (block.output or block.fence).prefix
    lines = output.split("\n")
    marker = old.marker if old else "```"
    while marker in map(str.strip, lines):
        marker += marker[0]
    body = "".join(f"\n{prefix}{line}".rstrip(" \t") for line in lines)
    if old is None:
        _, end = page.span(block.fence.start, block.fence.stop)
        opening = f"\n{prefix.rstrip()}\n{prefix}{marker}output"
        return end, end, f"{opening}{body}\n{prefix}{marker}"
    start, end = page.span(old.start, old.stop)
    if not output:
        gap = not page.lines[old.start - 1].strip("> \t")
        return page.offsets[old.start - gap] - 1, end, ""
    opening, closing = (
        page.lines[index].replace(old.marker, marker, 1)
        for index in (old.start, old.stop - 1)
    )
    return start, end, f"{opening}{body}\n{closing}"


def _failure(
    page: Page, step: Block | Number, event: dict[str, Any], project: Project
) -> Problem:
    if isinstance(step, Number):
        detail = _origin(page.block_before(step.line), project)
        detail += f"expected: {step.written}\nactual:   {event['error']}"
        message = f"the expression `{step.expression}` fails"
        return Problem(page.name, step.line, message, detail)
    frames = [_frame(page, file, n, project) for file, n in event["stack"]]
    detail = "".join(list(filter(None, frames))[-8:])
    return Problem(
        page.name, step.line, event["error"], detail or _origin(step, project)
    )


def _frame(page: Page, file: str, line: int | None, project: Project) -> str:
    """One line of a stack, if it is the author's own."""
    if found := re.fullmatch(r"<step (\d+)>", file):
        block = page.steps[int(found[1])]
        if isinstance(block, Block) and line and line <= len(block.source):
            text, path, number = block.source[line - 1]
            return f"{project.name(path)}:{number}: {text.strip()}\n"
    path = Path(file)
    others = "site-packages" in file or path.is_relative_to(PACKAGE / "guard")
    if path.is_relative_to(project.root) and not others:
        return f"{project.name(path)}:{line}\n"
    return ""


def _origin(block: Block | None, project: Project) -> str:
    """The files and lines that a block's code comes from."""
    spans: dict[Path, list[int]] = {}
    for text, path, number in block.source if block else []:
        if text.strip():
            spans.setdefault(path, []).append(number)
    return "".join(
        f"code: {project.name(path)}:{min(lines)}"
        + (f"-{max(lines)}\n" if len(lines) > 1 else "\n")
        for path, lines in spans.items()
    )
