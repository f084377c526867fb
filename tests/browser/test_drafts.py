"""A reader's edits survive, whatever state the storage is in."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.course import PAGES
from support.running import block, press, write

from readleft.course import practice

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
    return {k: v for k, v in everything.items() if "#" in k}


def texts(page):
    return {json.loads(text)["edited"] for text in stored(page).values()}


def offers(cell):
    return cell.locator(".readleft-offer pre")


def another_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def reload_with(page, entries):
    page.evaluate(
        "entries => void Object.assign(localStorage, entries)", entries
    )
    page.reload()


def editor(page, index):
    return block(page, index).get_by_role("textbox")


def test_an_edit_survives_a_reload_and_so_does_the_way_back_from_reset(page):
    write(block(page, 2), "print('mine')")
    ((key, text),) = stored(page).items()
    assert key.startswith(PREFIX)
    assert json.loads(text).keys() == next(iter(FORMAT_1.values())).keys()
    page.goto(page.url + "index.html")
    expect(editor(page, 2)).to_have_value("print('mine')")
    press(block(page, 2), "Reset")
    expect(block(page, 2).locator("code")).to_be_visible()
    page.reload()
    assert page.locator(".readleft-offer, textarea").count() == 0
    press(block(page, 2), "Undo")
    expect(editor(page, 2)).to_have_value("print('mine')")
    expect(block(page, 2).get_by_role("button", name="Undo")).to_be_hidden()
    page.reload()
    expect(editor(page, 2)).to_have_value("print('mine')")
    assert len(stored(page)) == 1


def test_undo_goes_back_through_every_reset_and_keeps_what_it_displaces(page):
    cell = block(page, 2)
    for code in "first", "second":
        write(cell, code)
        press(cell, "Reset")
    page.reload()
    write(cell, "third")
    for code in "second", "first":
        press(cell, "Undo")
        expect(editor(page, 2)).to_have_value(code)
    expect(offers(cell)).to_have_text(["third", "second"])
    assert texts(page) == {"first", "second", "third"}


@pytest.mark.parametrize(
    ("name", "landmarks"),
    [
        ("core/mask", ["masked_scores = np.where", "allowed.astype(int)"]),
        ("real/cache", ["stepped.append", "def cache_mask"]),
    ],
)
def test_the_first_releases_edits_open_whole(name, landmarks, visit):
    page = without_python(visit(name))
    drafts = {k: v for k, v in FORMAT_1.items() if f"/{name}/#" in k}
    entries = {key: json.dumps(draft) for key, draft in drafts.items()}
    reload_with(page, entries)
    expect(page.locator("textarea, .readleft-offer")).to_have_count(len(drafts))
    assert stored(page) == entries
    cells = page.locator("[data-step], [data-exercise]")
    for draft, landmark in zip(drafts.values(), landmarks, strict=True):
        listing = page.locator("pre > code", has_text=landmark)
        cell = cells.filter(has=listing).first
        if offers(cell).count():
            assert offers(cell).text_content() == draft["edited"]
            press(cell, "Use my edit")
        expect(cell.get_by_role("textbox")).to_have_value(draft["edited"])
    page.reload()
    expect(page.locator("textarea")).to_have_count(len(drafts))
    assert page.locator(".readleft-offer").count() == 0


def test_an_exercise_is_offered_only_the_edits_of_its_own_function(page):
    starter = practice.read("triangle").starter
    drafts = {"block": f"# a block\n{starter}", "own": "def triangle(n): ..."}
    reload_with(
        page,
        {
            PREFIX + edited: json.dumps(
                {"format": 1, "original": old, "copy": 0, "edited": edited}
            )
            for edited, old in drafts.items()
        },
    )
    expect(offers(page.locator("[data-exercise=triangle]"))).to_have_text("own")
    expect(offers(page.locator("[data-step]"))).to_have_text("block")


def test_use_my_edit_and_discard_can_be_undone(page):
    cell = block(page, 2)
    old = PAGES["core/mask"].blocks[2].code + "  # since reworded"
    draft = {"format": 1, "original": old, "copy": 0, "edited": "old"}
    reload_with(page, {f"{PREFIX}1": json.dumps(draft | {"saved": 1})})
    press(cell, "Use my edit")
    expect(editor(page, 2)).to_have_value("old")
    press(cell, "Undo")
    assert editor(page, 2).count() == 0
    write(cell, "new")
    press(cell, "Use my edit")
    expect(editor(page, 2)).to_have_value("old")
    press(cell, "Undo")
    expect(editor(page, 2)).to_have_value("new")
    expect(offers(cell)).to_have_text("old")
    press(cell, "Discard it")
    assert texts(page) == {"new"}
    press(cell, "Bring it back")
    assert texts(page) == {"new", "old"}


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
    other = another_tab(page)
    write(block(page, 2), "older")
    write(block(other, 2), "newer")
    other.reload()
    expect(editor(other, 2)).to_have_value("newer")
    expect(offers(other)).to_have_text("older")


@pytest.mark.parametrize("solved", [True, False])
@pytest.mark.parametrize("act", ["type", "Reset"])
def test_no_tab_overwrites_or_deletes_what_another_saved(act, solved, page):
    write(block(page, 2), "a try")
    other = another_tab(page)
    expect(editor(other, 2)).to_have_value("a try")
    if solved:
        write(block(page, 2), "the solution")
    if act == "type":
        write(block(other, 2), "something else")
    else:
        press(block(other, 2), "Reset")
    assert ("the solution" if solved else "a try") in texts(page)
    if solved:
        page.reload()
        expect(block(page, 2)).to_contain_text("the solution")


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
    assert stored(page).items() > entries.items()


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
