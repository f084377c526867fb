"""Read a Markdown file as a page, and list what is wrong with its markup."""

import re
from dataclasses import replace
from pathlib import Path

from markdown import Markdown

from readleft.guard.fences import Fence, find_fences
from readleft.guard.includes import UNREADABLE, Includes, Line, find_includes
from readleft.guard.page import Block, Page, Problem
from readleft.guard.project import Project
from readleft.guard.prose import Prose
from readleft.guard.sessions import find_examples

_UNRUN = """It looks like Python, and only `python`, or `pycon` from >>>, runs.
Mark it `python not-run="why"` to show it unchecked, or `text` if it is none."""


class Reader:
    """Reads a project's pages, one at a time."""

    def __init__(self, project: Project) -> None:
        self.project, options = project, project.extensions.copy()
        self.includes = Includes(options.pop("pymdownx.snippets"))
        self.parser = Markdown(extensions=[*options], extension_configs=options)

    def read(self, path: Path, content: bytes | None = None) -> Page:
        """The page at `path`, as it is saved or would be with `content`."""
        self.problems: list[Problem] = []
        self.includes.files.clear()
        self.unknown: list[int] = []  # lines whose code cannot be read
        content = path.read_bytes() if content is None else content
        self.page = Page(path, self.project.name(path))
        try:
            saved = content.decode()
        except UnicodeDecodeError as error:
            saved, line = "", content.count(b"\n", 0, error.start) + 1
            self._complain(line, "this is not UTF-8; save the page as UTF-8")
        text = re.sub(r"\r\n?", "\n", saved.removeprefix("\ufeff"))
        body, front_matter = self.project.split_front_matter(text)
        try:
            timeout = float(front_matter.get("timeout", self.project.timeout))
        except (TypeError, ValueError):
            timeout = self.project.timeout
            self._complain(1, "`timeout` must be a number of seconds")
        self.page = Page(path, self.page.name, saved, text, timeout)
        self.prose, includes = self._scan(self.page, text.removesuffix(body))
        for fault in self.prose.faults:
            self._complain(*fault)
        appended = [(0, target) for target in self.includes.appended]
        for index, target in [*includes, *appended]:
            self._check_included_prose(index, target)
        return replace(
            self.page,
            blocks=tuple(self._blocks()),
            fences=tuple(self.prose.fences),
            numbers=tuple(self.prose.numbers),
            markup=tuple(self.prose.markup),
            problems=tuple(self.problems),
            included=frozenset(self.includes.files),
            broken_at=min(self.unknown, default=None),
        )

    def _complain(self, line: int, message: str, detail: str = "") -> None:
        self.problems.append(Problem(self.page.name, line, message, detail))

    def _scan(self, page: Page, head: str) -> tuple[Prose, list[tuple]]:
        """The prose after the front matter, and the includes outside fences."""
        lines = (re.sub(".", " ", head) + page.text[len(head) :]).split("\n")
        fences = {x: page.span(x.start, x.stop) for x in find_fences(lines)}
        for index in (i for x in fences for i in range(x.start, x.stop)):
            lines[index] = " " * len(lines[index])
        includes = list(find_includes(lines))
        for index, _ in includes:
            lines[index] = " " * len(lines[index])
        return Prose("\n".join(lines), fences, self.parser), includes

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for fence, before in zip(self.prose.fences, [None, *self.prose.fences]):
            last = blocks[-1] if blocks and blocks[-1].fence is before else None
            if not fence.closed:
                message = f"this fence has no closing {fence.marker} below it"
                self._complain(fence.line, message)
                self.unknown.append(fence.line)
            elif fence.language != "output":
                blocks += self._block(fence)
            elif last and not last.examples:
                blocks[-1] = last._replace(output=fence)
            else:
                self._complain(fence.line, "no code runs for this output")
        for alt in self.prose.alts:
            if (at := sum(x.line < alt.line for x in blocks) - 1) < 0:
                self._complain(alt.line, "this picture follows no Python")
            else:
                blocks[at] = blocks[at]._replace(alts=(*blocks[at].alts, alt))
        return blocks

    def _block(self, fence: Fence) -> list[Block]:
        """The fence with its includes filled in, if it is one that runs."""
        targets, source = dict(find_includes(fence.body)), []
        code_at = fence.line if fence.runs else 0
        for at, text in enumerate(fence.body):
            if at not in targets:
                source.append(Line(text, self.page.path, fence.line + 1 + at))
                continue
            margin = text.removesuffix(text.lstrip())
            lines = self._include(fence.line + at, targets[at], code_at)
            source += [x._replace(text=margin + x.text) for x in lines]
        code = "\n".join(line.text for line in source).rstrip()
        is_session = code.lstrip("\n").startswith(">>> ")
        if fence.runs and (is_session or fence.language != "pycon"):
            examples = find_examples(code) if is_session else ()
            blank = Line("", self.page.path, fence.line)
            shown = tuple(source[: code.count("\n") + 1] or [blank])
            return [Block(fence, shown, examples)]
        if fence.looks_like_python:
            name = f"{fence.marker}{fence.header}".strip()
            self._complain(fence.line, f"{name} would not run", _UNRUN)
        return []

    def _include(self, index: int, name: str, code_at: int) -> tuple[Line, ...]:
        try:
            return self.includes.read(name)
        except UNREADABLE as error:
            self._complain(index + 1, f'cannot include "{name}": {error}')
            self.unknown += [code_at] if code_at else []
            stop = self.page.end_of(index + 1)  # or rendering would raise
            start = stop - len(self.page.lines[index].lstrip("> \t"))
            self.prose.markup.append((start, stop, ""))
            return ()

    def _check_included_prose(self, index: int, name: str) -> None:
        """Refuse results in text from elsewhere: nothing would compare them."""
        source = self._include(index, name, code_at=0)
        text = "\n".join(line.text for line in source)
        prose, _ = self._scan(Page(Path(), name, text=text), "")
        found = {x.line for x in prose.numbers} | {x[0] for x in prose.faults}
        found |= {x.line for x in prose.fences if x.looks_like_python}
        found |= {x.line for x in prose.fences if x.language == "output"}
        message = f'"{name}" holds code or a result; move it into a page'
        for text, path, line in (source[at - 1] for at in sorted(found)):
            problem = Problem(self.project.name(path), line, message, text)
            self.problems.append(problem)
