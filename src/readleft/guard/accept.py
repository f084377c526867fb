"""Rewrite a page's documented results to what its code gives."""

import difflib
import re
from contextlib import closing
from pathlib import Path

from readleft.guard.cache import write_whole
from readleft.guard.compare import compare, report
from readleft.guard.page import Page, Problem, edited
from readleft.guard.project import Project
from readleft.guard.reader import Reader
from readleft.guard.result import Result
from readleft.guard.runner import Reuse, Runner
from readleft.guard.store import Store, installed


def accept(project: Project, paths: list[Path], *, fresh: bool = False) -> bool:
    """Print what changed. Return whether nothing is left to fix by hand."""
    reader, store = Reader(project), Store(project)
    reuse = Reuse.NONE if fresh else Reuse.MISSING_FRAMEWORKS
    pages = [reader.read(path) for path in paths]
    left, drafts, rewritten = [], [], 0
    for page, result in zip(pages, _run(project, pages, reuse)):
        problems = compare(page, result, project)
        left += [problem for problem in problems if not problem.cure]
        cures = [problem.cure for problem in problems if problem.cure]
        commit = store.is_pinned(page) and not (result.failed or page.broken_at)
        commit &= fresh or not store.load(page, committed=True)
        if cures or commit:
            draft = reader.read(
                page.path, _saved(page, edited(page.text, cures))
            )
            drafts.append((draft, page, result, problems))
    # The new text must hold in a second run, from another Python process.
    results = _run(project, [draft for draft, *_ in drafts], reuse)
    for (draft, page, first, problems), second in zip(drafts, results):
        again = compare(draft, second, project)
        known = {problem.message for problem in problems if not problem.cure}
        if new := [x for x in again if x.cure or x.message not in known]:
            refusal = "accepting would break the page; correct it by hand"
            if first.steps != second.steps:
                refusal = "its results do not repeat; seed or round what varies"
            left.append(Problem(page.name, 1, refusal, str(new[0])))
        elif page.path.read_bytes() != page.saved.encode():
            refusal = "the page was edited while it ran; accept it again"
            left.append(Problem(page.name, 1, refusal))
        elif refusal := _commit(draft, second, store):
            left.append(Problem(page.name, 1, refusal))
        elif draft.text != page.text:
            _rewrite(page, draft)
            rewritten += 1
    print(f"Rewrote {rewritten} of {len(pages)} pages.")
    if left:
        print(f"\n{report(left)}\n\nThese were not accepted.")
    return not left


def _run(project: Project, pages: list[Page], reuse: Reuse) -> list[Result]:
    with closing(Runner()) as runner:
        if pages:
            runner.start(project, pages, reuse)
        return [runner.result(page) for page in pages]


def _saved(page: Page, text: str) -> bytes:
    """The page's file with new text; lines that stay keep their endings."""
    old, new = page.lines, text.split("\n")
    endings = re.findall(r"\r\n?|\n", page.saved)
    kept: dict[int, str] = {}
    for i, j, n in difflib.SequenceMatcher(
        None, old, new
    ).get_matching_blocks():
        kept.update(zip(range(j, j + n), endings[i : i + n]))
    usual = max(endings, key=endings.count, default="\n")
    body = "".join(x + kept.get(j, usual) for j, x in enumerate(new[:-1]))
    mark = "\ufeff" * page.saved.startswith("\ufeff")
    return (mark + body + new[-1]).encode()


def _rewrite(page: Page, draft: Page) -> None:
    write_whole(page.path, draft.saved.encode())
    sides = page.lines, draft.lines, page.name, page.name
    print(*difflib.unified_diff(*sides, lineterm="", n=1), "", sep="\n")
    old = {(x.text, x.target) for block in page.blocks for x in block.alts}
    for alt in (alt for block in draft.blocks for alt in block.alts):
        if (alt.text, alt.target) not in old:
            print(f"{page.name}:{alt.line}: is this true of the new picture?")
            print(f"    {alt.text}\n")


def _commit(page: Page, result: Result, store: Store) -> str:
    """Bring a framework page's file in `results/` up to date, or refuse."""
    if not store.is_pinned(page) or result == store.load(page, committed=True):
        return ""
    for name, pin in store.unmet_pins(page).items():
        return (
            f"results are for {name}=={pin}, and {installed(name)} is installed"
        )
    print(
        "Stored", store.project.name(store.save(page, result, committed=True))
    )
    return ""
