"""Run a page's blocks: in Chromium, or in this process as the worker would."""

import sys
from unittest.mock import patch

from playwright.sync_api import expect
from support.course import PAGES, PROJECT

from readleft import plots
from readleft.browser import grids, session
from readleft.course import live, practice

PHONE = {"width": 375, "height": 700}
PATIENCE = 120_000  # milliseconds; Python starts slowly on a busy machine
# `expect` polls, at last only once a second; an observer answers at once.
FINISH = """(cell, patience) => new Promise((resolve, reject) => {
    const look = () => {
        if (cell.hasAttribute("data-busy")) return;
        resolve(cell.querySelector(".readleft-status").textContent);
    };
    new MutationObserver(look).observe(cell, { attributes: true });
    setTimeout(() => reject(new Error("the cell is still busy")), patience);
    look();
})"""


def press(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def finish(cell):
    """Wait for the cell's job, and return what it then says."""
    return cell.evaluate(FINISH, PATIENCE)


def run(cell, button="Run"):
    press(cell, button)
    return finish(cell)


def write(cell, code):
    press(cell, "Edit")
    editor = cell.get_by_role("textbox")
    expect(editor).to_be_focused()  # or its late caret would undo the selection
    editor.fill(code)


def block(page, index):
    return page.locator(".language-python").nth(index)


def output(cell):
    """The live output of a block: the first that follows it."""
    return cell.locator("xpath=following::pre[@data-state][1]")


def steps(name):
    return live.steps(PAGES[name], PROJECT)


def program(name):
    """The code that the browser runs for each of a page's blocks."""
    pairs = zip(PAGES[name].blocks, steps(name))
    return [x.code if s.stand_in is None else s.stand_in for x, s in pairs]


def run_here(blocks, **options):
    """A run's verdict and events. What it sets up for the worker is undone."""

    def take_out():  # the real PyTorch too, since a run installs the subset
        ours = "torch", "__main__"
        found = [x for x in sys.modules if x.partition(".")[0] in ours]
        return {name: sys.modules.pop(name) for name in found}

    streams = {x: getattr(sys, x) for x in ("stdin", "stdout", "stderr")}
    modules, events = take_out(), []
    try:
        with (
            patch.multiple(sys, **streams),
            patch.object(plots, "heatmaps", plots.heatmaps),
            patch.object(grids, "show", grids.show),
        ):
            verdict = session.run(
                events.append, PROJECT.data, blocks, **options
            )
    finally:
        take_out()
        sys.modules.update(modules)
    return verdict, events


def printed(blocks, **options):
    """Each block's text and error, as far as the run gets."""
    _, events = run_here(blocks, **options)
    texts = [""] * (events[-1]["block"] + 1)
    for event in events:
        texts[event["block"]] += event.get("text", "") + event.get("error", "")
    return [text.rstrip() for text in texts]


EXERCISES = {
    practice.named(fence): name
    for name, page in PAGES.items()
    for fence in page.fences
    if fence.language == "exercise"
}
