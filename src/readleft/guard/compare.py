"""List where a page's text and its result disagree, with the cure for each."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from readleft.guard.numbers import restate
from readleft.guard.page import Block, Edit, Number, Page, Problem
from readleft.guard.project import Project
from readleft.guard.result import Result, tidy
from readleft.guard.sessions import NEXT_EXAMPLE, comparable

_GUARD = Path(__file__).resolve().parent
_UNPRINTED = "\nA block shows only what it prints. Add print(), or delete this."

Findings = Iterator[tuple[int, str, str, Edit | None]]  # problems, less a page


def compare(page: Page, result: Result, project: Project) -> list[Problem]:
    problems, origin = list(page.problems), ""
    for step, event in zip(page.steps, result.steps):
        origin = _origin(step, project) if isinstance(step, Block) else origin
        if isinstance(step, Block) and "error" in event:
            stack = _stack(page, event["stack"], project) or origin
            problems += [Problem(page.name, step.line, event["error"], stack)]
        elif event:
            for line, text, detail, cure in _findings(page, step, event):
                detail = origin + detail
                cure = None if result.failed or page.broken_at else cure
                problems += [Problem(page.name, line, text, detail, cure)]
    return sorted(problems, key=lambda problem: problem[:2])


def report(problems: list[Problem]) -> str:
    problems = list(dict.fromkeys(problems))  # pages can share a problem
    count = f"{len(problems)} problem{'s' * (len(problems) != 1)}"
    parts = [f"Code and text disagree: {count}.", *map(str, problems)]
    if any(problem.cure for problem in problems):
        cure = "`make accept` or `readleft accept`"
        parts.append(f"If the actual values are right, run {cure}.")
    return "\n\n".join(parts)


def same_picture(one: str, other: str) -> bool:
    """Whether two digests are within rounding: a step apart in each byte."""
    if not re.fullmatch("[0-9a-f]{16}", one + other):
        return False
    pairs = zip(bytes.fromhex(one), bytes.fromhex(other))
    return all((a - b + 1) % 256 <= 2 for a, b in pairs)


def _findings(page: Page, step: Block | Number, event: Any) -> Findings:
    if isinstance(step, Block):
        check = _session if step.examples else _output
        yield from check(page, step, event)
        yield from _pictures(page, step, event["pictures"])
    elif "error" in event:
        yield step.line, f"`{step.code}` fails", event["error"], None
    elif (actual := restate(step.written, event["value"])) != step.written:
        detail = f"expected: {step.written}\n"
        detail += f"actual:   {actual}  ({step.code} = {event['value']})"
        cure = step.offset, step.offset + len(step.written), actual
        yield step.line, "this number differs from its expression", detail, cure


def _output(page: Page, block: Block, event: Any) -> Findings:
    old, prefix = block.output, (block.output or block.fence).prefix
    expected = tidy("\n".join(old.body)) if old else ""
    if (actual := event["output"]) == expected:
        return
    detail, marker = _diff(expected, actual), old.marker if old else "```"
    while marker in map(str.strip, actual.split("\n")):
        marker += marker[0]
    fence = f"{marker}{old.header if old else 'output'}\n{actual}\n{marker}"
    # The lines that are lost may be a last value, which only a notebook shows.
    is_cut = event["has_value"] and actual.count("\n") < expected.count("\n")
    if not old:
        end = page.end_of(block.fence.stop)
        cure = end, end, _indented(f"\n{fence}", prefix)
        yield block.line, "this block's output is missing", detail, cure
    elif is_cut or not actual:
        message = "this output is documented and no longer printed"
        yield old.line, message, detail + _UNPRINTED, None
    else:
        cure = *page.span(old.start, old.stop), _indented(fence, prefix)[1:]
        yield old.line, "the code prints another output", detail, cure


def _session(page: Page, block: Block, event: Any) -> Findings:
    is_inline = all(line.path == page.path for line in block.source)
    outputs = map(tidy, event["output"].split(NEXT_EXAMPLE)[1:])
    for (start, code, documented), actual in zip(block.examples, outputs):
        expected, line, cure = tidy("\n".join(documented)), block.line, None
        has_remark = documented.count("") > actual.count("\n\n")
        if is_inline and actual and not has_remark:
            line += start + 1 + code.count("\n")  # the end of its code
            span = page.end_of(line), page.end_of(line + len(documented))
            cure = *span, _indented(actual, block.fence.prefix)
        if comparable(expected) != comparable(actual):
            message = f"`{code.strip()}` gives another output"
            yield line, message, _diff(expected, actual), cure


def _pictures(page: Page, block: Block, pictures: list[Any]) -> Findings:
    for alt, picture in zip(block.alts, pictures):
        if not same_picture(alt.target.partition("-")[2], picture["digest"]):
            stop = alt.offset + len(alt.target)
            cure = alt.offset, stop, f"#figure-{picture['digest']}"
            message = "this text was not written for this picture; reread it"
            yield alt.line, message, f"text: {alt.text}", cure
    for alt in block.alts[len(pictures) :]:
        detail = "A picture needs plt.show(), and no matplotlib.use() before."
        yield alt.line, "no such picture is drawn", detail, None
    lines = [(block.output or block.fence).stop, *(x.line for x in block.alts)]
    above, at = page.lines[max(lines) - 1], page.end_of(max(lines))
    margin = above.removesuffix(above.lstrip("> \t"))
    for picture in pictures[len(block.alts) :]:
        # A title with other characters could be markup, or need a source.
        plain = re.fullmatch(r"[\w ,;:'()]+", picture["title"])
        text = plain[0] if plain else "A figure drawn by the code"
        image = _indented(f"\n![{text}](#figure-{picture['digest']})", margin)
        message = "this block's picture has no alternative text"
        yield block.line, message, f"text: {text}", (at, at, image)


def _diff(expected: str, actual: str) -> str:
    sides = expected.splitlines(), actual.splitlines()
    diff = "\n".join([*difflib.unified_diff(*sides, lineterm="", n=2)][3:])
    # Cut each long run, so that both sides stay in view.
    diff = re.sub(r"(?m)(^([-+]).*\n(\2.*\n){19})(\2.*\n?)+", r"\1...\n", diff)
    return f"- expected (the page), + actual (the code)\n{diff[:8000]}"


def _indented(text: str, prefix: str) -> str:
    return "".join(f"\n{prefix}{x}".rstrip(" \t") for x in text.split("\n"))


def _stack(page: Page, stack: list[Any], project: Project) -> str:
    """The author's own lines in a stack."""
    lines = [x for b in page.blocks for x in b.source[: b.code.count("\n") + 1]]
    frames = []
    for file, number in stack:
        path, text = Path(file), ""
        if path.name == "readleft_page.py" and 0 < (number or 0) <= len(lines):
            text, path, number = lines[number - 1]
        is_library = "site-packages" in path.parts or path.parent == _GUARD
        if text or (path.is_relative_to(project.root) and not is_library):
            frames.append(f"{project.name(path)}:{number}: {text.strip()}")
    return "\n".join(frames[-8:])


def _origin(block: Block, project: Project) -> str:
    """The files and lines that a block's code comes from."""
    spans: dict[Path, list[int]] = {}
    for _, path, number in (x for x in block.source if x.text.strip()):
        spans.setdefault(path, []).append(number)
    places = (f"{project.name(x)}:{min(n)}-{max(n)}" for x, n in spans.items())
    return "".join(f"code: {place}\n" for place in places)
