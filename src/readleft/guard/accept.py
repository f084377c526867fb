"""Rewrite documented outputs and prose numbers to what the code gives."""

import difflib
import re
from contextlib import closing
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from readleft.guard.cache import write_whole
from readleft.guard.compare import Finding, compare, report
from readleft.guard.includes import Includes
from readleft.guard.page import Page, Problem, read_page
from readleft.guard.project import Project
from readleft.guard.result import Result
from readleft.guard.runner import Runner
from readleft.guard.store import Store


def accept(project: Project, paths: list[Path], *, fresh: bool = False) -> bool:
    """Print what changed. Return whether nothing is left to fix by hand."""
    includes = Includes(project)
    pages = [read_page(path, project, includes) for path in paths]
    with closing(Runner()) as runner:
        runner.start(project, pages, fresh=fresh)
        results = [runner.result(page) for page in pages]
    left, changed = [], 0
    for page, result in zip(pages, results):
        findings = compare(page, result, project)
        left += [finding for finding in findings if not finding.cure]
        if refusal := _commit_result(page, result, runner.store, fresh):
            left.append(Finding(Problem(page.name, 1, refusal)))
        elif cures := [finding.cure for finding in findings if finding.cure]:
            if page.path.read_bytes() == page.saved.encode():
                _rewrite(page, page.edited(cures))
                changed += 1
            else:
                refusal = "the page was edited while it ran; accept it again"
                left.append(Finding(Problem(page.name, 1, refusal)))
    print(f"Rewrote {changed} of {len(pages)} pages.")
    if left:
        print(f"\n{report(left)}\n\nThese were not accepted.")
    return not left


def _rewrite(page: Page, text: str) -> None:
    """Save the new text; the lines that stay keep their own endings."""
    old, new = page.lines, text.split("\n")
    endings = re.findall(r"\r\n?|\n", page.saved)
    kept: dict[int, str] = {}
    for i, j, size in difflib.SequenceMatcher(
        None, old, new
    ).get_matching_blocks():
        kept.update(zip(range(j, j + size), endings[i : i + size]))
    usual = max(endings, key=endings.count, default="\n")
    body = "".join(x + kept.get(j, usual) for j, x in enumerate(new[:-1]))
    mark = "\ufeff" * page.saved.startswith("\ufeff")
    write_whole(page.path, (mark + body + new[-1]).encode())
    diff = difflib.unified_diff(
        old, new, page.name, page.name, lineterm="", n=1
    )
    print(*diff, sep="\n", end="\n\n")


def _commit_result(
    page: Page, result: Result, store: Store, fresh: bool
) -> str:
    """Bring a framework page's file in `results/` up to date, or refuse."""
    if result.failed or page.broken_at or not store.is_pinned(page):
        return ""
    if not fresh and store.load(page, committed=True):
        return ""
    for name, pin in store.frameworks(page).items():
        try:
            installed = version(name).partition("+")[0]
        except PackageNotFoundError:
            installed = "none"
        if installed != pin:
            return (
                f"results are for {name}=={pin}, and {installed} is installed"
            )
    path = store.save(page, result, committed=True)
    print(f"Stored {store.project.name(path)}")
    return ""
