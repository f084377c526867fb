"""In Chromium, every block that has Run prints its documented output."""

import re

import pytest
from support.chromium import Tab
from support.course import CORE, LESSONS, PAGES, address, documented
from support.running import EXERCISES, block, output, run, steps, write

from readleft.course import practice
from readleft.guard.result import tidy

pytestmark = pytest.mark.browser
LIVE_PICTURES = ".readleft-pictures[data-state] figure"
SETTINGS = re.compile(r'id="readleft-runtime">(.*?)</script>')
# The query makes lesson.js run again. The modules that it imports do not, and
# one of them holds the worker.
TURN_TO = """async ({ url, html }) => {
    localStorage.clear();
    const icon = document.querySelector("link[rel=icon]");
    icon.setAttribute("href", icon.href);  // it was relative to the first page
    history.pushState(null, "", url);
    const lesson = new DOMParser().parseFromString(html, "text/html");
    const article = document.querySelector("article");
    article.innerHTML = lesson.querySelector("article").innerHTML;
    const script = article.querySelector("script[src$='/lesson.js']");
    await import(`${script.src}?${crypto.randomUUID()}`);
}"""


@pytest.fixture(scope="module")
def python_tabs():
    """A tab for each set of settings that Python is started with."""
    tabs = {}
    yield tabs
    for tab in tabs.values():
        tab.page.context.close()


@pytest.fixture
def page(name, python_tabs, chromium, site, site_url):
    """The lesson, in a tab whose Python may have run other lessons.

    Python takes longer to start than a lesson takes to run, and it begins
    every run from a clean state. Faults fail the test, as with `visit`.
    """
    url = site_url + address(name)
    html = (site / address(name) / "index.html").read_text(encoding="utf-8")
    settings = SETTINGS.search(html)[1]
    if tab := python_tabs.get(settings):
        tab.page.evaluate(TURN_TO, {"url": url, "html": html})
    else:
        tab = python_tabs[settings] = Tab(chromium, site_url)
        tab.page.goto(url)
    yield tab.page
    if tab.page.locator("[data-busy]").count():  # it would hold up the rest
        python_tabs.pop(settings).page.context.close()
    assert tab.take_faults() == []


@pytest.mark.parametrize("name", LESSONS)
def test_each_block_prints_its_documented_output_or_says_why_not(name, page):
    runnable = {}
    for index, step in enumerate(steps(name)):
        cell = block(page, index)
        has_run = step.stand_in is None
        assert cell.locator("button", has_text="Run").count() == has_run
        if has_run:
            runnable[index] = cell
        else:
            assert "does not run here" in cell.text_content()
    # An edit to the first block runs all those below it, in one pass.
    for index, cell in list(runnable.items())[:1]:
        cell.evaluate("x => x.closest('details')?.setAttribute('open', '')")
        write(cell, f"{PAGES[name].blocks[index].code}\n# An edit.")
        said = run(cell)
        errors = page.locator(".readleft-error").all_text_contents()
        assert said.startswith("Done") and not errors, errors
    expected = {index: tidy(documented(name)[index]) for index in runnable}
    found = {i: output(cell).text_content() for i, cell in runnable.items()}
    pictures = sum(len(PAGES[name].blocks[index].alts) for index in runnable)
    assert found == expected
    assert page.locator(LIVE_PICTURES).count() == pictures
    # Python is running, so this is the cheap place to try the exercises.
    for exercise in (x for x, lesson in EXERCISES.items() if lesson == name):
        cell = page.locator(f"[data-exercise={exercise}]")
        feedback = cell.locator("xpath=../div[@role='status']")
        run(cell, "Check")
        assert feedback.text_content().startswith("Not yet")
        write(cell, practice.read(exercise).solution)
        run(cell, "Check")
        assert feedback.text_content().startswith("Right")


def test_in_the_core_lessons_only_pandas_and_drawing_blocks_lack_run():
    lacking = {
        (name, index)
        for name in CORE
        for index, step in enumerate(steps(name))
        if step.stand_in is not None
        and (documented(name)[index] or "Matplotlib" not in step.note)
    }
    assert lacking == {
        (n, i) for n in ("setup", "core/notebook") for i in (0, 1)
    }
