"""The built site, as a reader meets it."""

import io

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect
from support.course import PAGES, documented

pytestmark = pytest.mark.browser
PHONE = {"width": 375, "height": 700}
COLOUR = "(node, name) => getComputedStyle(node).getPropertyValue(name)"


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_complete_on_a_phone_without_javascript(name, visit):
    page = visit(name, viewport=PHONE, java_script_enabled=False)
    code = page.locator(".language-python code").all_text_contents()
    assert [text.strip() for text in code] == [
        block.code.strip() for block in PAGES[name].blocks
    ]
    outputs = page.locator(".readleft-output").all_text_contents()
    assert [text.rstrip() for text in outputs] == [
        text for text in documented(name) if text
    ]
    pictures = page.locator(".readleft-pictures img").all()
    assert len(pictures) == sum(len(b.alts) for b in PAGES[name].blocks)
    for picture in pictures:
        assert picture.is_visible()
        assert picture.evaluate("image => image.naturalWidth") > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_first_screen_shows_both_heatmaps_and_the_number(visit):
    page = visit("index", viewport={"width": 1280, "height": 720})
    left, right = page.locator(".hero .readleft-pictures img").all()
    for element in (left, right, page.locator(".hero").get_by_text("49.3%")):
        expect(element).to_be_in_viewport(ratio=1)
    assert left.bounding_box()["y"] == right.bounding_box()["y"]


@pytest.mark.parametrize("name", ["core/proof", "core/notebook"])
def test_the_copy_button_copies_the_code_alone(name, visit):
    page = visit(name, permissions=["clipboard-read", "clipboard-write"])
    block = page.locator(".language-python").nth(2)
    block.get_by_title("Copy to clipboard").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == PAGES[name].blocks[2].code + "\n"  # or two would join


@pytest.mark.parametrize("switched", [False, True])
def test_a_picture_has_the_themes_colours(visit, switched):
    page = visit("core/leak", color_scheme="light")
    if switched:
        page.get_by_title("Switch to dark").click()
    picture = page.locator(".readleft-pictures img").first
    pixels = 255 * imread(io.BytesIO(picture.screenshot()))[..., :3]
    for name in "paper", "deep":
        colour = picture.evaluate(COLOUR, f"--readleft-{name}")
        apart = abs(pixels - [*bytes.fromhex(colour[1:])]).max(axis=-1)
        assert (apart < 10).mean() > 0.01, name


def test_mathematics_is_in_the_html(visit):
    page = visit("core/attention", java_script_enabled=False)
    expect(page.locator("math[display=block] msqrt")).to_be_visible()
    assert "\\frac" not in page.inner_text("article")


def test_a_lesson_offers_itself_and_its_data(visit):
    page = visit("core/mask")
    names = []
    for link in page.locator(".readleft-downloads a").all():
        with page.expect_download() as started:
            link.click()
        assert started.value.path().stat().st_size > 100
        names.append(started.value.suggested_filename)
    assert names == [
        "lesson_mask.py",
        "lesson_mask.ipynb",
        "greenhouse_token_vectors.csv",
    ]
