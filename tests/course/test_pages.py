"""Every page, run afresh, agrees with its text and keeps the house rules."""

import ast

import pytest
from support.course import (
    CORE,
    LESSONS,
    PAGES,
    PINNED,
    PROJECT,
    ROOT,
    STORE,
    marked,
)

from readleft.guard.compare import compare, report
from readleft.guard.fences import NOT_RUN
from readleft.guard.store import imports


def code_of(name):
    return "\n".join(block.code for block in PAGES[name].blocks)


@pytest.mark.parametrize("name", marked(PAGES))
def test_a_fresh_run_gives_the_documented_results(name, run_afresh):
    result = run_afresh(name)
    findings = compare(PAGES[name], result, PROJECT)
    assert not findings, report(findings)
    if name in PINNED:
        stored = STORE.load(PAGES[name], committed=True)
        assert stored and not compare(PAGES[name], stored, PROJECT)


def test_the_committed_results_are_current_and_none_is_left_over():
    stale = [n for n in PINNED if not STORE.load(PAGES[n], committed=True)]
    assert stale == [], "run `make accept`"
    for name in PINNED:  # or an edit to the guard would need every framework
        inputs = STORE.load(PAGES[name], committed=True).inputs
        assert not [file for file in inputs if "guard/" in file]
    files = {*(ROOT / "results").rglob("*.json")}
    assert files == {ROOT / "results" / f"{name}.json" for name in PINNED}


def unshown_statements(path, shown):
    return [
        node.lineno
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.stmt)
        and not isinstance(node, ast.Import | ast.ImportFrom)
        and (path, node.lineno) not in shown
    ]


def test_every_statement_in_snippets_is_shown_on_a_page():
    shown = {
        (line.path, line.number)
        for page in PAGES.values()
        for block in page.blocks
        for line in block.source
    }
    files = sorted((ROOT / "snippets").rglob("*.py"))
    hidden = {path: unshown_statements(path, shown) for path in files}
    assert {path: lines for path, lines in hidden.items() if lines} == {}
    assert unshown_statements(files[0], set()), "the check must be able to fail"


@pytest.mark.parametrize("name", CORE)
def test_core_pages_do_not_import_the_package(name):
    assert not imports(code_of(name)) & {"readleft", "snippets"}


@pytest.mark.parametrize("name", CORE)
def test_core_pages_show_no_code_that_is_not_run(name):
    assert not [x for x in PAGES[name].fences if NOT_RUN.search(x.header)]


def test_only_the_data_page_and_the_notebook_use_pandas():
    users = {name for name in LESSONS if "pandas" in imports(code_of(name))}
    assert users == {"setup", "core/notebook"}
