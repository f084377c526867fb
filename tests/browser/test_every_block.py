"""In Chromium, every block that has Run prints its documented output."""

import pytest
from support.course import CORE, LESSONS, PAGES, documented
from support.running import EXERCISES, block, finish, output, run, steps, write

from readleft.course import practice
from readleft.guard.result import tidy

pytestmark = pytest.mark.browser
LIVE_PICTURES = ".readleft-pictures[data-state] figure"


@pytest.mark.parametrize("name", LESSONS)
def test_each_block_prints_its_documented_output_or_says_why_not(name, visit):
    page = visit(name)
    expected, found, pictures = {}, {}, 0
    for index, step in enumerate(steps(name)):
        cell = block(page, index)
        button = cell.locator("button", has_text="Run")
        if step.stand_in is not None:
            assert button.count() == 0
            assert "does not run here" in cell.text_content()
            continue
        button.dispatch_event("click")  # it may be in a closed box or tab
        assert finish(cell).startswith("Done"), output(cell).text_content()
        expected[index] = tidy(documented(name)[index])
        found[index] = output(cell).text_content()
        pictures += len(PAGES[name].blocks[index].alts)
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


def test_only_the_pandas_blocks_of_the_core_lessons_lack_run():
    lacking = {
        (name, index)
        for name in CORE
        for index, step in enumerate(steps(name))
        if step.stand_in is not None
    }
    assert lacking == {
        (n, i) for n in ("setup", "core/notebook") for i in (0, 1)
    }
