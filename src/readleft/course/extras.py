"""The course's additions, in the order in which a build asks for them."""

import re
from html import unescape
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from readleft.browser import practice
from readleft.browser import site as browser
from readleft.browser.runtime import Runtime
from readleft.course import downloads, glossary, notebook
from readleft.guard.inputs import PACKAGE
from readleft.guard.page import Page
from readleft.guard.project import Project
from readleft.guard.result import Result

STYLES, SCRIPT = browser.STYLES, browser.SCRIPT
_MATHS = re.compile(
    r'(?s)<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>'
)


def assets(project: Project, runtime: Runtime) -> dict[str, Path]:
    """Files to publish as they are, by their address on the site."""
    files = [*project.data.glob("*.*"), PACKAGE / "causality.py"]
    offered = {f"downloads/{x.name}": x for x in files if x.exists()}
    return offered | browser.assets(runtime)


def edit_markdown(markdown: str, page: Page | None) -> str:
    """Fill in what differs from build to build, and place the exercises."""
    if "<!--versions-->" in markdown:
        names = "NumPy", "pandas", "Matplotlib"
        versions = ", ".join(f"{name} {version(name)}" for name in names)
        found = f"Python {python_version()}, {versions}"
        markdown = markdown.replace("<!--versions-->", found)
    return practice.make_slots(markdown, page) if page else markdown


def edit_html(html: str) -> str:
    """Turn LaTeX into MathML, which browsers draw with no script or font."""

    def mathml(found: re.Match[str]) -> str:
        from latex2mathml.converter import convert

        display = "block" if found[1] == "div" else "inline"
        return convert(unescape(found[2]).strip(), display=display)

    return _MATHS.sub(mathml, html)


def finish_lesson(
    html: str,
    page: Page,
    result: Result,
    project: Project,
    runtime: Runtime,
    *,
    folder: Path,
    to_site: str,
    as_notebook: bool,
) -> str:
    """Write a lesson's downloads beside it, and add their links and Run."""
    # The prefix keeps a page named after a library from shadowing it.
    name = f"lesson_{page.path.stem.replace('-', '_')}"
    folder.mkdir(parents=True, exist_ok=True)
    script, ipynb = folder / f"{name}.py", folder / f"{name}.ipynb"
    script.write_bytes(downloads.script(page).encode())
    ipynb.write_bytes(downloads.notebook(page, result).encode())
    if as_notebook and not result.failed:
        html = notebook.render(ipynb, project.cache)
    html = browser.finish_lesson(html, page, project, runtime, to_site)
    links = {script.name: "script (.py)", ipynb.name: "notebook (.ipynb)"}
    for path in project.data.glob("*.csv"):
        if any(path.name in block.code for block in page.blocks):
            links[f"{to_site}/downloads/{path.name}"] = "data (.csv)"
    anchors = (f'<a href="{url}" download>{x}</a>' for url, x in links.items())
    bar = (
        f'<p class="readleft-downloads">Take this page: {" ".join(anchors)}</p>'
    )
    terms = project.root / "docs" / "reference" / "glossary.md"
    if terms.exists():
        meanings = glossary.definitions(terms.read_text("utf-8"))
        html = glossary.add_hovers(html, meanings)
    return html + bar
