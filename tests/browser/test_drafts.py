"""A reader's edits survive, whatever state the storage is in."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.course import PAGES
from support.running import block, press, write

pytestmark = pytest.mark.browser
FORMAT_1 = json.loads(
    Path(__file__).with_name("drafts-format-1.json").read_text()
)
PREFIX = "readleft:/read-left/core/mask/#"


def without_python(page):
    # Typing starts Python, which these tests have no use for.
    page.context.route("**/worker.js", lambda route: route.abort())
    return page


@pytest.fixture
def page(visit):
    return without_python(visit("core/mask"))


def stored(page):
    everything = page.evaluate("({...localStorage})")
    return {k: v for k, v in everything.items() if k.startswith("readleft")}


def reload_with(page, entries):
    page.evaluate(
        "entries => void Object.assign(localStorage, entries)", entries
    )
    page.reload()


def editor(page, index):
    return block(page, index).get_by_role("textbox")


def test_an_edit_survives_a_reload_until_it_is_reset(page):
    write(block(page, 2), "print('mine')")
    ((key, text),) = stored(page).items()
    assert key.startswith(PREFIX)
    assert json.loads(text).keys() == next(iter(FORMAT_1.values())).keys()
    page.goto(page.url + "index.html")
    expect(editor(page, 2)).to_have_value("print('mine')")
    press(block(page, 2), "Reset")
    assert stored(page) == {}
    expect(block(page, 2).locator("code")).to_be_visible()


def test_format_1_is_read_and_an_edit_to_changed_code_is_offered(page):
    reload_with(page, {k: json.dumps(v) for k, v in FORMAT_1.items()})
    current, outdated = (draft["edited"] for draft in FORMAT_1.values())
    expect(editor(page, 4)).to_have_value(current)
    expect(block(page, 3).locator(".readleft-offer pre")).to_have_text(outdated)
    assert editor(page, 3).count() == 0
    press(block(page, 3), "Use my edit")
    page.reload()
    expect(editor(page, 3)).to_have_value(outdated)
    assert page.locator(".readleft-offer").count() == 0


def test_an_edit_follows_its_block_when_one_is_inserted_above(page):
    write(block(page, 2), "print('mine')")

    def insert(route):
        html = route.fetch().text()
        new = (
            '<div class="language-python" data-step="0"><pre><code>1</code>'
            '</pre><span class="readleft-status"></span></div><h1'
        )
        route.fulfill(content_type="text/html", body=html.replace("<h1", new))

    page.route(page.url, insert)
    page.reload()
    expect(editor(page, 3)).to_have_value("print('mine')")


def test_of_two_tabs_edits_the_older_is_offered(page):
    other = page.context.new_page()
    other.goto(page.url)
    write(block(page, 2), "older")
    write(block(other, 2), "newer")
    other.reload()
    expect(editor(other, 2)).to_have_value("newer")
    expect(other.locator(".readleft-offer pre")).to_have_text("older")
    press(block(other, 2), "Discard it")
    assert len(stored(other)) == 1


def test_entries_that_are_not_ours_to_read_are_left_alone(page):
    draft = {"original": PAGES["core/mask"].blocks[2].code, "copy": 0}
    entries = {
        f"{PREFIX}newer": json.dumps(draft | {"format": 2, "edited": "x"}),
        f"{PREFIX}typed": json.dumps(draft | {"format": 1, "edited": 7}),
        f"{PREFIX}cut": '{"format": 1, "orig',
        f"{PREFIX}null": "null",
        "readleft:/elsewhere/core/mask/#1": json.dumps(
            draft | {"format": 1, "edited": "x"}
        ),
    }
    reload_with(page, entries)
    assert page.locator(".readleft-offer, textarea").count() == 0
    write(block(page, 2), "print('mine')")
    page.reload()
    expect(editor(page, 2)).to_have_value("print('mine')")
    press(block(page, 2), "Reset")
    assert stored(page) == entries


@pytest.mark.parametrize(
    "spoil",
    [
        "Storage.prototype.setItem = () => { throw new Error('full') }",
        "Object.defineProperty(window, 'localStorage',"
        " { get() { throw new Error('off') } })",
    ],
)
def test_editing_works_when_storage_is_full_or_off(spoil, visit):
    page = without_python(visit("core/mask", fresh=True))
    # After the theme's own scripts have used it, and before ours do.
    page.add_init_script(
        "document.addEventListener('readystatechange',"
        f" () => {{ {spoil} }}, {{ once: true }})"
    )
    page.reload()
    write(block(page, 2), "print('mine')")
    expect(block(page, 2)).to_contain_text("not saving your edit")
    press(block(page, 2), "Reset")
    assert editor(page, 2).count() == 0
