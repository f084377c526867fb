"""The explorer on the home page."""

import pytest
from playwright.sync_api import expect
from support.running import PATIENCE, PHONE

pytestmark = pytest.mark.browser


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def slot(page, name):
    return page.locator(f".explorer [data-show={name}]")


def lit_row(page):
    return page.locator(".explorer .lit td").all_text_contents()


def test_it_works_at_once_without_python(visit):
    page = visit("index")
    expect(page.locator(".explorer .down .word")).to_have_text(
        ["soil", "is", "dry"]
    )
    assert lit_row(page)[:3] == ["0.29", "0.34", "0.37"]
    expect(slot(page, "share")).to_contain_text("0.0%")
    expect(slot(page, "verdict")).to_have_text("No earlier output moves.")
    choose(page, "Mask")
    assert lit_row(page)[:2] + lit_row(page)[5:] == [
        "0.09",
        "0.24",
        "−∞blocked",
    ]
    choose(page, "Scores")
    assert lit_row(page)[5] == "0.15"
    choose(page, "Context")
    assert lit_row(page) == ["0.60", "0.50", "0.07", "0.09"]

    choose(page, "None")
    assert page.locator(".explorer .down").count() == 0
    expect(slot(page, "share")).to_contain_text("49.3%")
    expect(slot(page, "moves")).to_contain_text("leak 8.753")
    page.get_by_label("Token to edit").select_option("reports")
    page.get_by_label("Edit", exact=True).select_option("all zeros")
    expect(slot(page, "verdict")).to_contain_text("2 earlier outputs move")

    choose(page, "No diagonal")
    page.locator(".explorer tbody tr").first.click()
    expect(slot(page, "share")).to_contain_text("greenhouse has no key to read")
    loaded = page.evaluate("performance.getEntries().map(x => x.name)")
    assert [url for url in loaded if "/runtime/" in url] == []


def test_the_keyboard_is_enough(visit):
    page = visit("index")
    page.get_by_role("radio", name="Causal").focus()
    for key in ["ArrowLeft", "Tab", "ArrowLeft", "ArrowLeft"]:
        page.keyboard.press(key)
    expect(slot(page, "share")).to_contain_text("78.9%")
    for key in ["Tab", "ArrowRight", "Tab", "ArrowUp"]:
        page.keyboard.press(key)
    assert len(lit_row(page)) == 4
    expect(slot(page, "verdict")).to_contain_text("4 earlier outputs move")


@pytest.mark.parametrize(
    ("motion", "seconds"), [("reduce", "0s"), ("no-preference", "0.3s")]
)
def test_the_cards_turn_only_if_motion_is_welcome(motion, seconds, visit):
    card = visit("index", reduced_motion=motion).locator(".down .face").first
    expect(card).to_have_css("transition-duration", seconds)


def test_a_readers_own_file_stays_in_the_browser(visit):
    page = visit("index", viewport=PHONE, fresh=True)
    sent = []
    page.context.on("request", lambda r: sent.append((r.method, "?" in r.url)))

    def upload(text, says):
        file = {"name": "mine.csv", "mimeType": "text/csv"}
        picker = page.get_by_label("Open your own CSV")
        picker.set_input_files(file | {"buffer": text.encode("cp1252")})
        expect(slot(page, "file")).to_contain_text(says, timeout=PATIENCE)

    upload("word;x\ncafé;0,0\n<b>;1,0\nnoir;2,0\n", "mine.csv: read as cp1252")
    words = page.locator(".explorer-cards .word")
    expect(words).to_have_text(["café", "<b>", "noir"])
    assert lit_row(page)[:2] == ["0.27", "0.73"]  # 1 and e, over 1 + e
    upload("token,x\na,1\nb,oops\n", "mine.csv: row 3, column 2 ('x'): 'oops'")
    expect(words).to_have_count(3)
    upload("token,x\n" + f"{'long' * 20},1\n" * 99, "first 24 of 99 tokens")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("button", name="Back to the example").click()
    expect(words).to_have_count(6)
    assert set(sent) == {("GET", False)}


def test_without_javascript_it_says_so_and_shows_no_control(visit):
    page = visit("index", java_script_enabled=False)
    assert "needs JavaScript" in page.inner_text("article")
    expect(page.locator(".explorer")).to_be_hidden()
