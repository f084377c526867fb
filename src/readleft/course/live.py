"""What Run, the explorer and the exercises add to the site and its pages."""

import json
from pathlib import Path

from readleft.course import controls, explorer, practice
from readleft.course.downloads import as_script
from readleft.course.plan import Step, plan
from readleft.course.runtime import Runtime
from readleft.guard.cache import PACKAGE
from readleft.guard.includes import Includes
from readleft.guard.page import Page, Problem
from readleft.guard.project import Project

STYLES = ["assets/browser/run.css"]
SCRIPT = "assets/browser/theme.js"  # on every page
# Later pages are about real PyTorch's behaviour, which a subset cannot show.
TORCH_PAGE = "docs/core/pytorch.md"
_LOAD = "snippets/core/attention.py:load"
_RENDERING = "Check the fence's options, and those of pymdownx.highlight."


def assets(runtime: Runtime) -> dict[str, Path]:
    """Files to publish as they are, by their address on the site."""
    ours = (PACKAGE / "browser" / "assets").glob("*.*s")  # .css and .js
    return {f"assets/browser/{p.name}": p for p in ours} | runtime.files


def finish(
    html: str, page: Page, project: Project, runtime: Runtime, to_site: str
) -> tuple[str, list[Problem]]:
    """Add the controls, exercises and explorer, with their scripts."""
    off, problems = "", []
    if runtime.off:
        why = f"{to_site}/about/browser/#when-run-is-off"
        off = f'Run is off in this build of the site (<a href="{why}">why</a>).'
    shown = ["\n".join(x.text for x in block.source) for block in page.blocks]
    try:
        html = controls.add(html, shown, steps(page, project), off)
    except controls.NotShown as error:
        if not page.broken_at:  # or the guard has said why
            message = "this block is not rendered as code that can have Run"
            line = page.blocks[error.index].line
            problems.append(Problem(page.name, line, message, _RENDERING))
    html = practice.fill(html, off)
    if explorer.MARK in html:
        try:
            markup = explorer.html(project.data, to_site, off)
            html = html.replace(explorer.MARK, markup)
        except (ValueError, OSError) as error:
            line = page.text[: page.text.index(explorer.MARK)].count("\n") + 1
            message = f"the explorer cannot read its data: {error}"
            problems.append(Problem(page.name, line, message))
    if not off:
        settings = runtime.settings | {"torch": page.name == TORCH_PAGE}
        html += (
            '<script type="application/json" id="readleft-runtime">'
            f'{json.dumps(settings)}</script><script type="module" '
            f'src="{to_site}/assets/browser/lesson.js"></script>'
        )
    return html, problems


def steps(page: Page, project: Project) -> list[Step]:
    """What the browser does with each of the page's blocks."""

    def load() -> str:
        includes = Includes(project.extensions["pymdownx.snippets"])
        return "\n".join(line.text for line in includes.read(_LOAD))

    blocks = [as_script(block) for block in page.blocks]
    planned = plan(blocks, load=load, torch=page.name == TORCH_PAGE)
    return [
        Step("A session has no Run.", code)
        if block.examples and step.stand_in is None
        else step
        for block, code, step in zip(page.blocks, blocks, planned)
    ]
