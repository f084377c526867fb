"""Everything that touches MkDocs: the guard's plugin and the course's."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mkdocs.config import Config, config_options, load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException, PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel, get_files
from mkdocs.structure.pages import Page as SitePage

from readleft.browser import runtime
from readleft.course import extras
from readleft.guard import project as defaults
from readleft.guard import render
from readleft.guard.compare import Finding, compare, report
from readleft.guard.includes import Includes
from readleft.guard.inputs import locate
from readleft.guard.page import read_page
from readleft.guard.project import Project
from readleft.guard.runner import Runner

log = logging.getLogger("mkdocs.plugins.readleft")


class GuardOptions(Config):
    timeout = config_options.Type((int, float), default=defaults.TIMEOUT)
    max_output = config_options.Type(int, default=defaults.MAX_OUTPUT)
    cache = config_options.Type(str, default=defaults.CACHE)


class Guard(BasePlugin[GuardOptions]):
    """`readleft`: fail the build when a page and its code disagree."""

    def __init__(self) -> None:
        self.runner = Runner()
        self.serving = False
        self.server: LiveReloadServer | None = None
        self.watched: set[Path] = set()

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.serving = command == "serve"

    def on_config(self, config: MkDocsConfig) -> None:
        root = Path(config.config_file_path or "mkdocs.yml").resolve().parent

        def extension(name: str, **fallbacks: Any) -> dict[str, Any]:
            if name not in config.markdown_extensions:
                config.markdown_extensions.append(name)
            options = fallbacks | config.mdx_configs.get(name, {})
            config.mdx_configs[name] = options
            return options

        extension("pymdownx.highlight", pygments_lang_class=True)
        extension("pymdownx.superfences", custom_fences=[])[
            "custom_fences"
        ].append(
            {
                "name": "output",
                "class": "output",
                "format": render.format_output,
            }
        )
        snippets = extension(
            "pymdownx.snippets",
            base_path=["."],
            dedent_subsections=True,
            encoding="utf-8-sig",
        )
        base = snippets["base_path"]
        bases = base if isinstance(base, list) else [base]
        snippets["base_path"] = [root / path for path in bases]
        options = self.config
        self.project = Project(
            root,
            root / options.cache,
            options.timeout,
            options.max_output,
            snippets,
        )

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self.findings: list[Finding] | None = None
        includes = Includes(self.project)
        self.pages = {
            uri: read_page(path, self.project, includes)
            for uri, path in _written_pages(files, self.serving).items()
        }
        pages = list(self.pages.values())
        self.runner.start(self.project, pages, stay_warm=self.serving)

    def on_page_read_source(
        self, /, *, page: SitePage, config: MkDocsConfig
    ) -> str | None:
        source = self.pages.get(page.file.src_uri)
        return render.prepare(source) if source else None

    def on_page_context(
        self, context: Any, /, *, page: SitePage, config: MkDocsConfig, nav: Any
    ) -> None:
        if source := self.pages.get(page.file.src_uri):
            page.content = render.add_pictures(
                page.content or "",
                source,
                self.runner.result(source),
                Path(config.site_dir),
                context["base_url"].rstrip("/"),
            )
        if self.serving and (findings := self._findings()):
            page.content = (
                f"{render.problem_box(report(findings))}{page.content}"
            )

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        findings = self._findings()
        if self.serving:
            self._watch()
            if findings:
                log.error(report(findings))
            return
        self.runner.close()
        if findings:
            raise PluginError(report(findings))

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> None:
        self.server = server
        self._watch()

    def on_build_error(self, *, error: Exception) -> None:
        self.runner.close()

    def on_shutdown(self) -> None:
        self.runner.close()

    def _findings(self) -> list[Finding]:
        if self.findings is None:
            self.findings = [
                finding
                for page in self.pages.values()
                for finding in compare(
                    page, self.runner.result(page), self.project
                )
            ]
        return self.findings

    def _watch(self) -> None:
        """Watch every file of the project that a page has read."""
        root = self.project.root
        paths = {self.project.data, root / "snippets"}
        for page in self.pages.values():
            paths |= page.included
            paths |= {locate(x, root) for x in self.runner.result(page).inputs}
        for path in sorted(paths):
            known = self.watched & {path, *path.parents}
            if (
                self.server
                and path.is_relative_to(root)
                and path.exists()
                and not known
            ):
                self.server.watch(str(path))
                self.watched.add(path)


class Course(BasePlugin):
    """`readleft-course`: what this course adds to its guarded pages."""

    def __init__(self) -> None:
        self.runtime = runtime.Runtime()

    def on_startup(self, **_: Any) -> None:
        """Having this makes MkDocs keep one instance while it serves."""

    def on_config(self, config: MkDocsConfig) -> None:
        self.guard = _guard(config)
        config.extra_css += extras.STYLES
        script = config_options.ExtraScriptValue(extras.SCRIPT)
        script.type = "module"
        config.extra_javascript.append(script)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if not self.runtime.off:  # a failed fetch is not retried on each save
            with _failing_the_build():
                self.runtime = runtime.gather(self.guard.project)
        if self.runtime.off:  # a warning would fail a strict build
            log.info("Run is off on this site: %s", self.runtime.off)
        for uri, path in extras.assets(
            self.guard.project, self.runtime
        ).items():
            files.append(File.generated(config, uri, abs_src_path=str(path)))

    def on_page_markdown(
        self, markdown: str, /, *, page: SitePage, **_: Any
    ) -> str:
        source = self.guard.pages.get(page.file.src_uri)
        with _failing_the_build():
            return extras.edit_markdown(markdown, source)

    def on_page_content(self, html: str, /, **_: Any) -> str:
        return extras.edit_html(html)

    def on_page_context(
        self, context: Any, /, *, page: SitePage, config: MkDocsConfig, nav: Any
    ) -> None:
        source = self.guard.pages.get(page.file.src_uri)
        if source and source.blocks:
            page.content = extras.finish_lesson(
                page.content or "",
                source,
                self.guard.runner.result(source),
                self.guard.project,
                self.runtime,
                folder=Path(page.file.abs_dest_path).parent,
                to_site=context["base_url"].rstrip("/"),
                as_notebook=bool(page.meta.get("notebook")),
            )


def run_mkdocs(arguments: list[str]) -> None:
    from mkdocs.__main__ import cli

    cli(arguments, prog_name="mkdocs")


def open_project(config_file: Path) -> tuple[Project, list[Path]]:
    """The project and its pages, as a build would find them."""
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)  # to show progress
    try:
        config = load_config(str(config_file))
        guard = _guard(config)
    except MkDocsException as error:
        raise ValueError(error.message) from None
    guard.on_config(config)
    return guard.project, list(_written_pages(get_files(config)).values())


@contextmanager
def _failing_the_build() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise PluginError(str(error)) from None


def _guard(config: MkDocsConfig) -> Guard:
    guard = config.plugins.get("readleft")
    if not isinstance(guard, Guard):
        raise PluginError("add `readleft` to `plugins` in mkdocs.yml")
    return guard


def _written_pages(files: Files, drafts: bool = False) -> dict[str, Path]:
    shown = InclusionLevel.is_in_serve if drafts else InclusionLevel.is_included
    return {
        file.src_uri: Path(file.abs_src_path).resolve()
        for file in files.documentation_pages(inclusion=shown)
        if file.abs_src_path and not file.generated_by
    }
