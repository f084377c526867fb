"""Turn a page's `exercise` fences into exercises."""

import ast
import re
from html import escape
from typing import NamedTuple

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from readleft.course import controls
from readleft.guard.cache import PACKAGE
from readleft.guard.fences import Fence, find_fences
from readleft.guard.page import Page, Problem

FOLDER = PACKAGE / "exercises"
_SLOT = re.compile(r'<div data-exercise="(\w+)"></div>')


class Exercise(NamedTuple):
    starter: str
    hint: str
    solution: str


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("[!_]*.py"))


def read(name: str) -> Exercise:
    """Read an exercise's file without importing it, which needs NumPy."""
    source = (FOLDER / f"{name}.py").read_text("utf-8")
    tree = ast.parse(source)
    code = {
        node.name: (ast.get_source_segment(source, node) or "").replace(
            node.name, name, 1
        )
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }
    hint = " ".join((ast.get_docstring(tree) or "").split())
    return Exercise(
        code["starter"], hint.removeprefix("Hint: "), code["solution"]
    )


def named(fence: Fence) -> str:
    return " ".join(fence.body).strip()


def check(page: Page) -> list[Problem]:
    """What is wrong with the page's `exercise` fences."""
    problems = []
    for fence in (x for x in page.fences if x.language == "exercise"):
        if named(fence) not in names():
            message = f"no exercise is named {named(fence)!r}"
            known = f"Known: {', '.join(names())}"
            problems.append(Problem(page.name, fence.line, message, known))
        elif not page.blocks:
            message = "an exercise needs a page with code"
            problems.append(Problem(page.name, fence.line, message))
    return problems


def make_slots(markdown: str) -> str:
    """Put a slot for `fill` in the place of each `exercise` fence."""
    lines = markdown.split("\n")
    for fence in reversed(list(find_fences(lines))):
        if fence.language == "exercise" and named(fence) in names():
            slot = f'{fence.prefix}<div data-exercise="{named(fence)}"></div>'
            lines[fence.start : fence.stop] = [slot]
    return "\n".join(lines)


def fill(html: str, off: str) -> str:
    """Fill the slots. The note `off` takes the place of the controls."""

    def render(slot: re.Match[str]) -> str:
        starter, hint, solution = read(slot[1])
        hint = re.sub("`(.+?)`", r"<code>\1</code>", escape(hint))
        return (
            '<div class="readleft-exercise">'
            f'<div class="highlight" data-exercise="{slot[1]}">'
            f"{_listing(starter)}{controls.bar('Check', '', off)}</div>"
            '<div class="readleft-feedback" role="status"></div>'
            f'<details class="setup"><summary>Hint</summary><p>{hint}</p>'
            '</details><details class="setup"><summary>Solution</summary>'
            f'<div class="highlight">{_listing(solution)}</div></details></div>'
        )

    return _SLOT.sub(render, html)


def _listing(code: str) -> str:
    spans = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return f"<pre><code>{spans}</code></pre>"
