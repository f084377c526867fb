"""Marks of progress, the way back from home, and the file of saved work."""

import json

import pytest
from playwright.sync_api import expect
from support.course import ROOT
from support.running import EXERCISES, PHONE, block, press, write

from readleft.course.progress import lessons

pytestmark = pytest.mark.browser
LESSONS = lessons(ROOT / "docs")
BOXES = """() => [...document.querySelectorAll(
    "h1, article p, .md-nav--primary .md-ellipsis, [data-exercise]"
)].map((box) => JSON.stringify(box.getBoundingClientRect()))"""
SOUND = {"format": 1, "saved": 1}
EDIT = SOUND | {"original": "a", "copy": 0, "edited": "b"}


def store(page, entries):
    page.evaluate(
        "entries => void Object.assign(localStorage, entries)",
        {f"readleft:/read-left/{k}": json.dumps(v) for k, v in entries.items()},
    )


def stored(page):
    return page.evaluate("({...localStorage})")


def work_file(entries, **fields):
    work = {"kind": "Read Left work", "format": 1, "entries": entries}
    return json.dumps(work | fields).encode()


def load(page, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Load a file")
    file = {"name": "work.json", "mimeType": "application/json"}
    chooser.value.set_files(file | {"buffer": content})
    return page.locator(".readleft-work [role=status]")


def test_every_exercise_counts_towards_its_lesson():
    listed = {x: page for page, names in LESSONS.items() for x in names}
    assert listed == {x: f"{page}/" for x, page in EXERCISES.items()}
    assert not {"", "setup/", "reference/glossary/"} & set(LESSONS)


def test_the_menu_follows_the_reader_and_home_leads_back(visit, site_url):
    page = visit("index")
    way_back = page.get_by_role("link", name="Continue:")
    mark = page.locator(".readleft-progress")
    assert way_back.count() == mark.count() == 0
    exercises = LESSONS["core/mask/"]

    page.goto(site_url + "core/mask/")
    assert mark.get_attribute("title").startswith("Begun, 0 of ")
    page.locator("#what-to-remember").evaluate("x => x.scrollIntoView()")
    expect(page.get_by_title("Read, 0 of ")).to_be_visible()
    other = page.context.new_page()
    other.goto(site_url + "setup/")
    store(other, {f"?solved={name}": SOUND for name in exercises})
    expect(mark).to_have_class("readleft-progress done")

    page.goto(site_url + "core/leak/")
    heading = page.locator("article h2").nth(1)
    anchor = heading.get_attribute("id")
    heading.evaluate("x => scrollBy(0, x.getBoundingClientRect().top - 300)")
    page.wait_for_function(
        "x => JSON.stringify(localStorage).includes(x)", arg=anchor
    )
    page.goto(site_url)
    way_back.click()
    expect(page).to_have_url(f"{site_url}core/leak/#{anchor}")


@pytest.mark.parametrize("size", [{}, {"viewport": PHONE}])
@pytest.mark.parametrize("name", ["index", "core/mask"])
def test_progress_moves_nothing_on_the_page(name, size, visit):
    page = visit(name, **size)
    before = page.evaluate(BOXES)
    store(page, {f"{x}?place": SOUND | {"heading": ""} for x in LESSONS})
    store(page, {f"?solved={x}": SOUND for x in EXERCISES})
    page.reload()
    assert page.locator(".readleft-progress").count() == len(LESSONS)
    assert page.locator(".readleft-continue, .readleft-solved").count() > 0
    assert page.evaluate(BOXES) == before


def test_work_saved_to_a_file_joins_the_work_in_another_browser(
    visit, site_url
):
    one, two = visit("core/mask"), visit("core/mask")
    for page, code in (two, "print('older')"), (one, "print('é <b>')"):
        page.context.route("**/worker.js", lambda route: route.abort())
        write(block(page, 2), code)
        page.goto(site_url + "about/saved-work/")
    store(one, {"?solved=triangle": SOUND, "core/leak/?read": SOUND})
    with one.expect_download() as download:
        press(one, "Save my work to a file")
    content = download.value.path().read_bytes()
    assert b"read-left" not in content  # so it loads at any address

    loaded = "Loaded 1 edit, 1 solved exercise and 1 lesson read."
    expect(load(two, content)).to_have_text(loaded)
    expect(load(two, content)).to_contain_text("already has everything")
    two.goto(site_url + "core/mask/")
    editor = block(two, 2).get_by_role("textbox")
    expect(editor).to_have_value("print('é <b>')")
    expect(two.locator(".readleft-offer pre")).to_have_text("print('older')")
    expect(two.locator("[data-exercise=triangle]")).to_contain_text("Solved")


def test_a_damaged_file_gets_a_reason_and_changes_nothing(visit):
    page = visit("about/saved-work")
    store(page, {"core/mask/#1": EDIT})
    before = stored(page)
    good = {"core/leak/#2": EDIT, "?solved=triangle": SOUND}
    large = EDIT | {"edited": "x" * 6_000_000}
    for content, reason in [
        (work_file(good)[:-9], "it is damaged"),
        (b"[]", "it is not a file of saved work"),
        (work_file(good).replace(b'"b"', b'"\xff"'), "it is damaged"),
        (work_file(good, format=2), "does not know its format"),
        (work_file(None), "it has no entries"),
        (work_file(good | {"a#3": EDIT | {"edited": 7}}), '"a#3" is damaged'),
        (work_file(good | {"theme": SOUND}), '"theme" is damaged'),
        (work_file(good | {"a#4": large}), "storage is full"),
    ]:
        expect(load(page, content)).to_contain_text(reason)
        assert stored(page) == before


def test_a_loaded_edit_never_replaces_one_of_the_same_name(visit):
    page = visit("about/saved-work")
    store(page, {"core/mask/#1": EDIT})
    content = work_file({"core/mask/#1": EDIT | {"edited": "c"}})
    expect(load(page, content)).to_contain_text("Loaded 1 edit")
    edits = [json.loads(v) for k, v in stored(page).items() if "#" in k]
    assert {edit["edited"] for edit in edits} == {"b", "c"}
