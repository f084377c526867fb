"""Everything that hooks into MkDocs: the guard's plugin and the course's."""

import logging
from pathlib import Path
from typing import Any

from mkdocs.config import Config, config_options, load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException, PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel, get_files
from mkdocs.structure.pages import Page as SitePage

from readleft.guard import project as defaults
from readleft.guard import render
from readleft.guard.cache import locate
from readleft.guard.compare import Finding, compare, report
from readleft.guard.includes import Includes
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
        self.runner.launch()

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

    @event_priority(-100)  # after plugins that write into docs/
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        # Pages start now, since MkDocs is slow to list its theme's files.
        self._start(_written_pages(get_files(config), self.serving))

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        paths = _written_pages(files, self.serving)
        if paths != {uri: page.path for uri, page in self.pages.items()}:
            self._start(paths)  # another plugin has added or removed pages

    def on_page_read_source(
        self, /, *, page: SitePage, config: MkDocsConfig
    ) -> str | None:
        source = self.pages.get(page.file.src_uri)
        return render.prepare(source) if source else None

    @event_priority(-100)  # after other plugins, which may add problems
    def on_page_context(
        self, context: Any, /, *, page: SitePage, **_: Any
    ) -> None:
        self.rendered.append((page.file, context["base_url"].rstrip("/")))
        if self.serving and (findings := self._findings()):
            box = render.problem_box(report(findings))
            page.content = f"{box}{page.content}"

    @event_priority(100)  # before plugins that read the finished site
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        site = Path(config.site_dir)
        for file, to_site in self.rendered:
            if page := self.pages.get(file.src_uri):
                html, result = site / file.dest_uri, self.runner.result(page)
                render.add_pictures(html, page, result, site, to_site)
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

    def _start(self, paths: dict[str, Path]) -> None:
        self.compared: dict[tuple[str, int], list[Finding]] = {}
        self.rendered: list[tuple[File, str]] = []
        includes = Includes(self.project)
        self.pages = {
            uri: read_page(path, self.project, includes)
            for uri, path in paths.items()
        }
        pages = list(self.pages.values())
        self.runner.start(self.project, pages, stay_warm=self.serving)

    def _findings(self) -> list[Finding]:
        found = []
        for uri, page in self.pages.items():
            key = uri, len(page.problems)
            if key not in self.compared:
                result = self.runner.result(page)
                self.compared[key] = compare(page, result, self.project)
            found += self.compared[key]
        return found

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
        # A project that uses the guard alone does not pay for this import.
        from readleft.course.extras import Extras

        self.extras = Extras()

    def on_startup(self, **_: Any) -> None:
        """Having this makes MkDocs keep one instance while it serves."""

    def on_config(self, config: MkDocsConfig) -> None:
        self.guard = _guard(config)
        config.extra_css += self.extras.styles
        script = config_options.ExtraScriptValue(self.extras.script)
        script.type = "module"
        config.extra_javascript.append(script)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        try:
            assets = self.extras.assets(self.guard.project)
        except ValueError as error:
            raise PluginError(str(error)) from None
        if reason := self.extras.runtime.off:
            # A warning would fail a strict build.
            log.info("Run is off on this site: %s", reason)
        for uri, path in assets.items():
            files.append(File.generated(config, uri, abs_src_path=str(path)))

    def on_page_markdown(
        self, markdown: str, /, *, page: SitePage, **_: Any
    ) -> str:
        source = self.guard.pages.get(page.file.src_uri)
        return self.extras.edit_markdown(markdown, source)

    def on_page_content(self, html: str, /, **_: Any) -> str:
        return self.extras.edit_html(html)

    def on_page_context(
        self, context: Any, /, *, page: SitePage, **_: Any
    ) -> None:
        source = self.guard.pages.get(page.file.src_uri)
        if source and source.blocks:
            page.content = self.extras.finish_lesson(
                page.content or "",
                source,
                self.guard.runner.result(source),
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
