"""Rewrite a page's documented results to what its code gives."""

import difflib
import re
from contextlib import closing
from pathlib import Path

from readleft.guard.cache import write_whole
from readleft.guard.compare import compare, report
from readleft.guard.page import Edit, Page, Problem, edited
from readleft.guard.project import Project
from readleft.guard.reader import Reader
from readleft.guard.result import Result
from readleft.guard.runner import Runner
from readleft.guard.store import Reuse, Store


def accept(project: Project, paths: list[Path], *, fresh: bool = False) -> bool:
    """Print what changed. Return whether nothing is left to fix by hand."""
    reader = Reader(project)
    store = Store(project, Reuse.NONE if fresh else Reuse.MISSING_FRAMEWORKS)
    pages, left, changes = [reader.read(path) for path in paths], [], []
    for page, result in zip(pages, _run(store, pages)):
        problems = compare(page, result, project)
        left += [problem for problem in problems if not problem.cure]
        cures = [problem.cure for problem in problems if problem.cure]
        stored = None if fresh else store.load(page, committed=True)
        holds = stored and compare(page, stored, project) == problems
        ran = not result.failed and not page.broken_at
        if cures or (ran and store.is_pinned(page) and not holds):
            draft = reader.read(page.path, _saved_with(page, cures))
            changes.append((draft, page, result, problems))
    # The new text must hold in a second run, from another Python process.
    drafts, rewritten = [change[0] for change in changes], 0
    for (draft, page, first, old), second in zip(changes, _run(store, drafts)):
        known = {problem.message for problem in old if not problem.cure}
        again = compare(draft, second, project)
        new = [str(x) for x in again if x.cure or x.message not in known]
        if new and first.steps != second.steps and page.code == draft.code:
            refusal = "its results do not repeat; seed or round what varies"
        elif new:
            refusal = "accepting would break the page; correct it by hand"
        elif page.path.read_bytes() != page.saved.encode():
            refusal = "the page was edited while it ran; accept it again"
        elif not (refusal := store.commit(draft, second)):
            rewritten += _rewrite(page, draft)
            continue
        left.append(Problem(page.name, 1, refusal, "".join(new[:1])))
    print(f"Rewrote {rewritten} of {len(pages)} pages.")
    if left:
        print(f"\n{report(left)}\n\nThese were not accepted.")
    return not left


def _run(store: Store, pages: list[Page]) -> list[Result]:
    with closing(Runner()) as runner:
        runner.start(store, pages)
        return [runner.result(page) for page in pages]


def _saved_with(page: Page, edits: list[Edit]) -> bytes:
    """The page's file with these edits, in its own line endings."""
    endings = re.findall(r"\r\n?|\n", page.saved)
    usual = max({*endings}, key=endings.count, default="\n")

    def at(offset: int) -> int:
        wide = endings[: page.text.count("\n", 0, offset)].count("\r\n")
        return offset + wide + page.saved.startswith("\ufeff")

    edits = [(at(a), at(b), new.replace("\n", usual)) for a, b, new in edits]
    return edited(page.saved, edits).encode()


def _rewrite(page: Page, draft: Page) -> bool:
    if draft.text == page.text:
        return False
    write_whole(page.path, draft.saved.encode())
    sides = page.lines, draft.lines, page.name, page.name
    print(*difflib.unified_diff(*sides, lineterm="", n=1), "", sep="\n")
    for alt in (alt for block in draft.blocks for alt in block.alts):
        if alt.target not in page.text:
            print(f"{page.name}:{alt.line}: is this true of the new picture?")
            print(f"    {alt.text}\n")
    return True
