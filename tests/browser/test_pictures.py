"""The home page, the menu and the pictures, as a reader meets them."""

import pytest
from playwright.sync_api import expect
from support.course import CORE, PAGES
from support.running import PHONE, block, run, write

pytestmark = pytest.mark.browser
HIDDEN = """() => [...document.querySelectorAll(
    ".readleft-output, .readleft-table, article table:not([class])")]
    .filter((box) => box.clientHeight && box.scrollWidth > box.clientWidth)
    .map((box) => box.textContent)"""
LINKS = "(links) => links.map((link) => [link.textContent.trim(), link.href])"


@pytest.mark.parametrize("name", CORE)
def test_no_output_of_a_core_page_is_cut_off_on_a_phone(name, visit):
    assert visit(name, viewport=PHONE).evaluate(HIDDEN) == []


def test_a_mistake_stands_beside_the_right_grid_on_a_phone(visit):
    page = visit("core/mistakes", viewport=PHONE)
    pictures = page.locator(".readleft-pictures img").all()
    tops = [picture.bounding_box()["y"] for picture in pictures]
    assert len(tops) == 14
    assert tops[::2] == tops[1::2]


def test_the_first_screen_has_three_doors_and_the_parts(visit):
    page = visit("index")
    for door in "Learn it", "Debug a model", "Test a model":
        expect(page.get_by_role("link", name=door)).to_be_in_viewport(ratio=1)
    for part in "Part 1", "Part 2":
        label = page.locator(".md-nav--primary label", has_text=part).first
        expect(label).to_be_in_viewport(ratio=1)


def test_the_home_page_lists_the_lessons_as_the_menu_does(visit):
    page = visit("index")
    parts = page.locator(".md-nav--primary li:has(> label:has-text('Part '))")
    menu = parts.locator("a").evaluate_all(LINKS)
    listed = page.locator(".parts li a").evaluate_all(LINKS)
    assert listed == [
        [title.lstrip("123456789. "), address]
        for title, address in menu
        if title != "The notebook"
    ]


def test_run_keeps_the_pictures_in_place_and_draws_nan_as_nan(visit):
    page = visit("core/mask")
    pictures = page.locator(".readleft-pictures img")
    sizes = "(all) => all.map(({ x, width, height }) => [x, width, height])"
    published = pictures.evaluate_all(sizes)
    code = PAGES["core/mask"].blocks[3].code
    write(block(page, 3), code.replace("bool))", "bool), k=-1)"))
    run(block(page, 3))
    drawn = page.locator(".readleft-heatmap img").last
    svg = drawn.evaluate("async (image) => (await fetch(image.src)).text()")
    assert svg.count(">NaN</text>") == 6
    drawn.evaluate("(image) => image.decode()")
    assert pictures.evaluate_all(sizes) == published
