"""Doing an exercise in the page."""

import pytest
from playwright.sync_api import expect
from support.running import PHONE, block, output, press, run, write

from readleft.course import practice

pytestmark = pytest.mark.browser


def test_feedback_leads_from_the_starter_to_a_right_answer(visit):
    page = visit("core/mask", viewport=PHONE)
    cell = page.locator("[data-exercise=triangle]")
    feedback = page.locator(".readleft-feedback").first
    write(block(page, 1), "an edit that breaks the lesson")
    run(cell, "Check")
    expect(feedback).to_have_text(
        "Not yet: row 0 reads 6 keys: nothing is blocked."
    )
    expect(cell).not_to_contain_text("Solved")
    assert feedback.bounding_box()["y"] < output(cell).bounding_box()["y"]
    write(cell, "def triangle(n):\n    return np.tri(m)")
    expect(feedback).to_have_attribute("data-stale", "")
    run(cell, "Check")
    expect(output(cell)).to_contain_text("Line 2: return np.tri(m)")
    answer = "def triangle(n):\n    return np.tri(n) > 0"
    write(cell, answer)
    run(cell, "Check")
    expect(feedback).to_contain_text("Right.")
    assert page.locator(".readleft-error").count() == 0
    expect(cell).to_contain_text("Solved")
    page.reload()
    expect(cell).to_contain_text("Solved")
    mark = page.locator(".md-nav--primary .readleft-progress")
    assert ", 1 of " in mark.get_attribute("aria-label")
    expect(cell.get_by_role("textbox")).to_have_value(answer)
    press(cell, "Reset")
    expect(cell.locator("code")).to_have_text(practice.read("triangle").starter)
    expect(cell).to_contain_text("Solved")


def test_a_verdict_on_code_that_has_since_changed_is_out_of_date(visit):
    page = visit("core/mask")
    cell = page.locator("[data-exercise=triangle]")
    write(cell, practice.read("triangle").solution)
    # Type at the moment that the answer is sent, before its verdict is back.
    cell.evaluate("""(cell) => {
        const status = cell.querySelector(".readleft-status");
        new MutationObserver(() => {
            if (status.textContent !== "Running…") return;
            cell.querySelector("textarea").focus();
            document.execCommand("insertText", false, "?");
        }).observe(status, { childList: true });
    }""")
    run(cell, "Check")
    feedback = page.locator(".readleft-feedback").first
    expect(feedback).to_contain_text("Right.")
    expect(feedback).to_have_attribute("data-stale", "")


def test_the_hint_and_solution_open_without_javascript(visit):
    page = visit("core/leak", java_script_enabled=False)
    for name, text in ("Hint", "The future of row"), ("Solution", "def future"):
        box = page.locator(".readleft-exercise details", has_text=name)
        expect(box.locator("p, pre")).to_be_hidden()
        box.locator("summary").click()
        expect(box.locator("p, pre")).to_be_visible()
        expect(box).to_contain_text(text)
