"""Everything that hooks into MkDocs: the guard's plugin and the course's."""

import gc
import logging
import time
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from mkdocs.config import Config, config_options, load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException, PluginError
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel, get_files
from mkdocs.structure.pages import Page as SitePage
from mkdocs.utils.meta import get_data

from readleft.guard import cache, render
from readleft.guard.compare import compare, report
from readleft.guard.page import Page, Problem
from readleft.guard.project import Project
from readleft.guard.reader import Reader
from readleft.guard.runner import Runner
from readleft.guard.store import Reuse, Store

log = logging.getLogger("mkdocs.plugins.readleft")
_HTML_FENCE = {  # undoes the quoting in `render.prepare`
    "name": "readleft-html",
    "class": "",
    "format": lambda source, *_, **__: unquote(source),
}
_PROBLEM_BOX = (
    '<div class="admonition failure" role="alert">'
    '<p class="admonition-title">This site would fail its build</p>'
    '<pre style="white-space: pre-wrap"><samp>{}</samp></pre></div>'
)


class GuardOptions(Config):
    timeout = config_options.Type((int, float), default=60)
    max_output = config_options.Type(int, default=100_000)
    cache = config_options.Type(str, default=".cache/readleft")
    run_frameworks = config_options.Type(bool, default=True)


class Guard(BasePlugin[GuardOptions]):
    """`readleft`: fail the build when a page and its code disagree."""

    def __init__(self) -> None:
        self.runner = Runner()
        self.serving = self.dirty = False
        self.server: Any = None
        self.watched: set[Path] = set()

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.serving, self.dirty = command == "serve", dirty
        self.runner = Runner(stay_warm=self.serving)
        if not dirty:  # or there may be nothing to run
            self.runner.launch()

    def on_config(self, config: MkDocsConfig) -> None:
        root = Path(config.config_file_path or "mkdocs.yml").resolve().parent

        def extension(name: str, **fallbacks: Any) -> dict[str, Any]:
            if name not in config.markdown_extensions:
                config.markdown_extensions.append(name)
            options = fallbacks | config.mdx_configs.get(name, {})
            config.mdx_configs[name] = options
            return options

        config.mdx_configs["readleft"] = {"guarded": True}
        extension("pymdownx.highlight", pygments_lang_class=True)
        fences = extension("pymdownx.superfences", custom_fences=[])
        fences["custom_fences"].append(_HTML_FENCE)
        snippets = extension(
            "pymdownx.snippets",
            base_path=["."],
            dedent_subsections=True,
            encoding="utf-8-sig",
        )
        base = snippets["base_path"]
        bases = base if isinstance(base, list) else [base]
        snippets["base_path"] = [root / path for path in bases]
        # An extension that a plugin adds as an object may do the plugin's job.
        names = [x for x in config.markdown_extensions if isinstance(x, str)]
        self.project = Project(
            root,
            root / self.config.cache,
            self.config.timeout,
            self.config.max_output,
            {name: config.mdx_configs.get(name, {}) for name in names},
            get_data,
        )

    @event_priority(-100)  # after plugins that write into docs/
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        # Pages start now, since MkDocs is slow to list its theme's files.
        self._start(_written_pages(get_files(config), self.serving))

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        found = _written_pages(files, self.serving)
        if _sources(found) != _sources(self.files):
            self._start(found)  # another plugin has added or removed pages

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
        if self.serving and (problems := self._problems()):
            box = _PROBLEM_BOX.format(escape(report(problems)))
            page.content = f"{box}{page.content}"

    @event_priority(100)  # before plugins that read the finished site
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        site = Path(config.site_dir)
        for file, to_site in self.rendered:
            if (page := self.pages.get(file.src_uri)) and page.blocks:
                html, result = site / file.dest_uri, self.runner.result(page)
                render.add_pictures(html, page, result, site, to_site)
        problems = self._problems()
        self._stamp({problem.page for problem in problems})
        if self.serving:
            self._watch()
            if problems:
                log.error(report(problems))
            return
        self.runner.close()
        if problems:
            raise PluginError(report(problems))

    def on_serve(self, server: Any, /, **_: Any) -> None:
        self.server = server
        self._watch()

    def on_build_error(self, *, error: Exception) -> None:
        self.runner.close()

    def on_shutdown(self) -> None:
        self.runner.close()
        gc.freeze()  # Python is about to exit, and need not collect first

    def _start(self, files: list[File]) -> None:
        self.files, self.started = files, time.time()
        self.compared: list[Problem] | None = None
        self.added: list[Problem] = []  # by other plugins
        self.rendered: list[tuple[File, str]] = []
        reuse = Reuse.MISSING_FRAMEWORKS
        if self.serving or self.dirty:
            reuse = Reuse.ALL
        elif not self.config.run_frameworks:
            reuse = Reuse.FRAMEWORKS
        self.store, reader = Store(self.project, reuse), Reader(self.project)
        self.pages: dict[str, Page] = {}
        is_cold = reuse != Reuse.ALL
        for file, path in zip(files, _sources(files)):
            if self.dirty and not file.is_modified():
                if cache.load(*self._stamp_of(file), self.project.root):
                    continue
                # MkDocs sees only a change to the page's own file.
                Path(file.abs_dest_path).unlink()
            page = self.pages[file.src_uri] = reader.read(path.resolve())
            if page.blocks and is_cold:  # load libraries while the rest is read
                self.runner.submit([], imports_of=[page])
                is_cold = False
        if unchanged := len(files) - len(self.pages):
            log.info(f"{unchanged} pages are unchanged, and not run")
        self.runner.start(self.store, list(self.pages.values()))

    def _stamp(self, failed: set[str]) -> None:
        """Note what each sound page was made from, for `--dirty` to skip it."""
        root = self.project.root
        for file, _ in self.rendered if self.dirty or not self.serving else ():
            if not (page := self.pages.get(file.src_uri)):
                continue
            texts = [page.path, *filter(Path.exists, page.included)]
            edited = any(path.stat().st_mtime > self.started for path in texts)
            # A problem may name an included file in place of its page.
            if not edited and not page.problems and page.name not in failed:
                files = self.runner.result(page).inputs | {
                    cache.label(path, root): cache.digest_file(path)
                    for path in (*texts, Path(file.abs_dest_path))
                }
                with suppress(OSError):  # a read-only cache only costs time
                    cache.save(*self._stamp_of(file), None, files)

    def _stamp_of(self, file: File) -> tuple[Path, object]:
        key = file.abs_dest_path, self.store.environment, self.store.data
        return self.project.cache / "built" / f"{file.src_uri}.json", key

    def _problems(self) -> list[Problem]:
        if self.compared is None:
            self.compared = [
                problem
                for page in self.pages.values()
                for problem in compare(
                    page, self.runner.result(page), self.project
                )
            ]
        return self.compared + self.added

    def _watch(self) -> None:
        """Watch every file of the project that a page has read."""
        root = self.project.root
        paths = {self.project.data, root / "snippets"}
        for page in self.pages.values():
            paths |= page.included
            paths |= {
                cache.locate(x, root) for x in self.runner.result(page).inputs
            }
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
        for page in self.guard.pages.values():
            self.guard.added += self.extras.check(page)
        self.files = files
        for uri, path in assets.items():
            files.append(File.generated(config, uri, abs_src_path=str(path)))

    def on_page_markdown(
        self, markdown: str, /, *, page: SitePage, **_: Any
    ) -> str:
        return self.extras.edit_markdown(markdown, page.file.src_uri)

    def on_page_content(self, html: str, /, **_: Any) -> str:
        return self.extras.edit_html(html)

    def on_page_context(
        self, context: Any, /, *, page: SitePage, **_: Any
    ) -> None:
        source = self.guard.pages.get(page.file.src_uri)
        if source and source.blocks:
            page.content, problems = self.extras.finish_lesson(
                page.content or "",
                source,
                self.guard.runner.result(source),
                folder=Path(page.file.abs_dest_path).parent,
                to_site=context["base_url"].rstrip("/"),
                as_notebook=bool(page.meta.get("notebook")),
            )
            self.guard.added += problems

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        pages = {
            file.url.removeprefix("./"): Path(file.abs_dest_path)
            for file in self.files.documentation_pages()
        }
        self.extras.finish_site(Path(config.site_dir), pages)


class Required(Extension):
    """The Markdown extension `readleft`: fail if the guard is not running.

    A builder may pass over plugins that it does not know, as Zensical does,
    but it cannot render pages without their extensions.
    """

    def __init__(self, *, guarded: bool = False) -> None:
        self.guarded = guarded

    def extendMarkdown(self, md: Markdown) -> None:
        if not self.guarded:
            md.preprocessors.register(_Refusal(), "readleft", 1000)


class _Refusal(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        raise PluginError(
            "The readleft plugin is not running, so no page would be checked. "
            "Name it under `plugins` in mkdocs.yml, and build with "
            "`mkdocs build` or `properdocs build`."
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
    paths = _sources(_written_pages(get_files(config)))
    return guard.project, [path.resolve() for path in paths]


def _guard(config: MkDocsConfig) -> Guard:
    guard = config.plugins.get("readleft")
    if not isinstance(guard, Guard):
        raise PluginError("add `readleft` to `plugins` in mkdocs.yml")
    return guard


def _written_pages(files: Files, drafts: bool = False) -> list[File]:
    shown = InclusionLevel.is_in_serve if drafts else InclusionLevel.is_included
    pages = files.documentation_pages(inclusion=shown)
    return [
        file for file in pages if file.abs_src_path and not file.generated_by
    ]


def _sources(files: list[File]) -> list[Path]:
    return [Path(file.abs_src_path or "") for file in files]
