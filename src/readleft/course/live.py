"""What Run, the explorer and the exercises add to the site and its pages."""

import json
from pathlib import Path

from readleft.course import controls, explorer, practice
from readleft.course.plan import Step, plan
from readleft.course.runtime import Runtime
from readleft.guard.cache import PACKAGE
from readleft.guard.includes import Includes
from readleft.guard.page import Page
from readleft.guard.project import Project

STYLES = ["assets/browser/run.css", "assets/browser/grid.css"]
SCRIPT = "assets/browser/theme.js"  # on every page
# Later pages are about real PyTorch's behaviour, which a subset cannot show.
TORCH_PAGE = "docs/core/pytorch.md"
_LOAD = "snippets/core/attention.py:load"


def assets(runtime: Runtime) -> dict[str, Path]:
    """Files to publish as they are, by their address on the site."""
    ours = (PACKAGE / "browser" / "assets").glob("*.*s")  # .css and .js
    return {f"assets/browser/{p.name}": p for p in ours} | runtime.files


def finish_lesson(
    html: str, page: Page, project: Project, runtime: Runtime, to_site: str
) -> str:
    """Add the controls, exercises and explorer, with their scripts."""
    off = ""
    if runtime.off:
        why = f"{to_site}/about/browser/#when-run-is-off"
        off = f'Run is off in this build of the site (<a href="{why}">why</a>).'
    blocks = [block.code for block in page.blocks]
    html = controls.add(html, blocks, steps(page, project), off)
    html = practice.fill(html, off)
    if explorer.MARK in html:
        try:
            shown = explorer.html(project, to_site, off)
            html = html.replace(explorer.MARK, shown)
        except (ValueError, OSError) as error:
            line = page.text[: page.text.index(explorer.MARK)].count("\n") + 1
            page.complain(line, f"the explorer cannot read its data: {error}")
    if off:
        return html
    settings = json.dumps(runtime.settings | {"torch": page.name == TORCH_PAGE})
    return (
        f'{html}<script type="application/json" id="readleft-runtime">'
        f'{settings}</script><script type="module" '
        f'src="{to_site}/assets/browser/lesson.js"></script>'
    )


def steps(page: Page, project: Project) -> list[Step]:
    """What the browser does with each of the page's blocks."""

    def load() -> str:
        return "\n".join(line.text for line in Includes(project).read(_LOAD))

    blocks = [block.code for block in page.blocks]
    return plan(blocks, load=load, torch=page.name == TORCH_PAGE)
