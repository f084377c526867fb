"""The course's additions, in the order in which a build asks for them."""

from pathlib import Path

from readleft.course import (
    downloads,
    glossary,
    inserts,
    licences,
    live,
    maths,
    notebook,
    practice,
    progress,
    runtime,
    search,
    tables,
)
from readleft.guard.page import Page, Problem
from readleft.guard.project import Project
from readleft.guard.result import Result


class Extras:
    styles, script = live.STYLES, live.SCRIPT

    def __init__(self) -> None:
        self.runtime = runtime.Runtime()

    def assets(self, project: Project) -> dict[str, Path]:
        """Start a build; give the files to publish, by their address."""
        self.project, self.docs = project, project.root / "docs"
        if not self.runtime.off:  # a failed fetch is not retried on each save
            self.runtime = runtime.gather(project)
        terms = self.docs / glossary.PAGE
        self.meanings = glossary.definitions(terms.read_text("utf-8"))
        files = project.data.glob("*.*")
        offered = {f"downloads/{path.name}": path for path in files}
        self.licences = licences.assets(project, self.runtime.packages)
        offered |= progress.assets(self.docs, project.cache)
        return offered | self.licences | live.assets(self.runtime)

    def check(self, page: Page) -> list[Problem]:
        return practice.check(page) + tables.check(page)

    def edit_markdown(self, markdown: str, name: str) -> str:
        if name == glossary.PAGE:
            markdown = glossary.add_anchors(markdown)
        markdown = inserts.fill(markdown, self.docs)
        if self.runtime.off:
            markdown = licences.unlink_missing(markdown, self.licences)
        return practice.make_slots(markdown)

    def edit_html(self, html: str) -> str:
        return maths.render(html)

    def finish_lesson(
        self,
        html: str,
        page: Page,
        result: Result,
        *,
        folder: Path,
        to_site: str,
        as_notebook: bool,
    ) -> tuple[str, list[Problem]]:
        """Write a lesson's downloads; add Run, hovers, tables and links."""
        project = self.project
        py, ipynb = downloads.write(page, result, project, folder)
        if as_notebook and not result.failed:
            html = notebook.render(ipynb, project.cache)
        runtime = self.runtime
        html, problems = live.finish(html, page, project, runtime, to_site)
        html = glossary.add_hovers(html, self.meanings)
        html = tables.add(html, page, to_site)
        html += downloads.links(page, py, ipynb, project.data, to_site)
        return html, problems

    def finish_site(self, site: Path, pages: dict[str, Path]) -> None:
        search.write_index(site, pages)
