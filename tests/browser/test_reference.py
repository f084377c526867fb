"""The reference pages, as someone in a hurry uses them."""

import inspect
import re

import pytest
from playwright.sync_api import expect

import readleft

pytestmark = pytest.mark.browser
PHONE = {"width": 375, "height": 700}


def test_on_a_phone_a_wide_table_scrolls_under_its_first_column(visit):
    page = visit("reference/conventions", viewport=PHONE)
    table = page.locator(".readleft-table").first
    row = table.get_by_role("row").filter(has_text="4-D mask, eager")
    row.get_by_role("cell").last.scroll_into_view_if_needed()
    assert table.evaluate("table => table.scrollLeft") > 0
    expect(row.get_by_role("rowheader")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".readleft-output").first).to_be_hidden()


def test_the_contents_of_the_api_page_list_every_public_name(visit):
    page = visit("reference/api")
    links = page.locator(".md-sidebar--secondary a").all_inner_texts()
    functions = inspect.getmembers(readleft.masks, inspect.isfunction)
    names = {*readleft.__all__, *(x for x, _ in functions if x[0] != "_")}
    assert names - {text.strip() for text in links} == {"masks"}


def sheets(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_cheat_sheet_prints_on_one_page(paper, scheme, visit):
    page = visit("reference/cheat-sheet", color_scheme=scheme)
    assert sheets(page, paper) == 1
    page.emulate_media(media="print")
    ink = page.locator("article p").first.evaluate(
        "text => getComputedStyle(text).color"
    )
    assert ink.startswith(("rgb(0, 0, 0", "rgba(0, 0, 0"))


def test_a_lesson_takes_more_paper(visit):
    assert sheets(visit("core/mistakes"), "A4") > 1


def test_a_term_has_its_definition_at_its_first_use_only(visit):
    page = visit("core/mistakes", java_script_enabled=False)
    term = page.locator("article abbr", has_text="softmax")
    expect(term).to_have_count(1)
    expect(term).to_have_attribute("title", re.compile("weights that sum to 1"))
    expect(page.locator(":is(h1, h2, pre, code, a) abbr")).to_have_count(0)


def test_a_tap_shows_the_definition_on_a_phone(visit):
    page = visit(
        "core/mistakes", viewport=PHONE, has_touch=True, is_mobile=True
    )
    term = page.locator("article abbr").first
    note = "term => getComputedStyle(term, '::after').content"
    assert term.evaluate(note) == "none"
    term.tap()
    assert term.get_attribute("title") in term.evaluate(note)
