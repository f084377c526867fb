"""The explorer on the home page."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support.running import PATIENCE, PHONE

pytestmark = pytest.mark.browser


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def slot(page, name):
    return page.locator(f".explorer [data-show={name}]")


def lit_row(page):
    return page.locator(".explorer .followed td").all_text_contents()


def numbers(page, name):
    return slot(page, name).locator(".size").all_text_contents()


def upload(page, text):
    file = {"name": "mine.csv", "mimeType": "text/csv"}
    picker = page.get_by_label("Open your own CSV")
    picker.set_input_files(file | {"buffer": text.encode("cp1252")})


def open_file(page, text, says):
    upload(page, text)
    expect(slot(page, "notes")).to_contain_text(says, timeout=PATIENCE)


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
    expect(slot(page, "share")).to_contain_text("greenhouse has no key to read")
    page.locator(".explorer tbody tr").nth(1).click()
    assert lit_row(page) == ["1.00", "0.10", "0.00", "0.20"]  # greenhouse's
    loaded = page.evaluate("performance.getEntries().map(x => x.name)")
    assert [url for url in loaded if "/runtime/" in url] == []


def test_each_mistake_opens_on_what_reveals_it(visit):
    page = visit("index")
    labels = page.locator(".explorer-mistakes span").all_text_contents()
    assert len(labels) == 6
    for label in labels:
        choose(page, "Causal")
        page.get_by_label("Token to edit").select_option("greenhouse")
        page.locator(".explorer-cards input").last.check()
        choose(page, label)
        if label in ("No diagonal", "Empty row"):
            expect(slot(page, "share")).to_contain_text("no key to read")
        else:
            expect(slot(page, "verdict")).to_contain_text("the future gets in")
    page.get_by_label("Token to edit").select_option("dry")  # a padding token
    expect(slot(page, "verdict")).to_contain_text("another edit shows a leak")


@pytest.mark.parametrize("mask", ["Prefix", "Block-causal"])
def test_reading_ahead_on_purpose_is_no_leak(mask, visit):
    page = visit("index")
    alarms = page.locator(".explorer :is(.bad, .leak, .future)")
    page.locator(".explorer-cards input").first.check()
    page.get_by_label("Token to edit").select_option("sensor")
    choose(page, "None")
    assert alarms.count() > 0
    choose(page, mask)
    assert alarms.count() == 0
    expect(slot(page, "share")).to_contain_text("on purpose")
    expect(slot(page, "verdict")).to_contain_text("as this mask intends")


def test_the_keyboard_is_enough(visit):
    page = visit("index")
    page.get_by_role("radio", name="Causal", exact=True).focus()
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


def attend(x):
    exps = np.exp(x @ x.T / x.shape[1] ** 0.5)
    weights = exps / exps.sum(axis=1, keepdims=True)
    return weights, weights @ x


def test_the_digits_on_screen_are_numpys(visit):
    page = visit("index")
    choose(page, "None")
    samples = [
        np.array([[12, 3, 7], [5, 18, 2], [9, 4, 15], [1, 6, 3]], dtype=float),
        np.zeros((8, 1)),  # 0.125 is a tie at two decimals
        np.zeros((16, 1)),  # and 0.0625 at three
        np.random.default_rng(0).normal(size=(24, 8)) / 2,
    ]
    for sample, x in enumerate(samples):
        header = ",".join(f"f{sample}_{i}" for i in range(x.shape[1]))
        rows = "".join(f"\nw,{','.join(map(str, row))}" for row in x)
        open_file(page, f"token,{header}{rows}", f"f{sample}_0")
        token = (len(x) - 1) // 2
        weights, context = attend(x)
        edited = np.vstack([x[:-1], np.full_like(x[-1], 9)])
        moves = abs(attend(edited)[1] - context).max(axis=1)
        rows = {
            "Scores": x[token] @ x.T / x.shape[1] ** 0.5,
            "Context": context[token],
            "Softmax": weights[token],
        }
        shown = [x.removeprefix("leak ") for x in numbers(page, "moves")]
        assert shown == list(map(written, moves, ["still"] * len(x)))
        for step, row in rows.items():
            choose(page, step)
            if len(row) > 6:  # or the grid has room for them
                assert numbers(page, "row") == list(map(written, row))
                expect(slot(page, "row")).to_be_visible()
        cells = [text.removesuffix(", a leak") for text in lit_row(page)]
        assert cells == [f"{weight:.2f}" for weight in weights[token]]
        if sample:
            share = weights[token, token + 1 :].sum()
            expect(slot(page, "share")).to_contain_text(f"{share:.1%}")
        else:
            assert "13.972" in shown


@pytest.mark.parametrize("width", [375, 800, 1280])
def test_a_cards_number_fits_on_one_line(visit, width):
    page = visit("index", viewport={"width": width, "height": 720})
    open_file(page, "token,x" + "\na,1" * 24, "The features are 'x'.")
    page.locator(".explorer-cards input").first.check()
    weight = page.locator(".explorer-cards .weight").first
    expect(weight).to_have_text("100.0%")
    assert weight.evaluate(
        "x => x.scrollWidth <= x.clientWidth && x.clientHeight < 30"
    )


def written(value, zero="0.000"):
    if value and abs(value) < 0.0005:
        return np.format_float_scientific(value, 1, False, exp_digits=1)
    return f"{value:.3f}" if value else zero


def test_a_readers_own_file_stays_in_the_browser(visit):
    page = visit("index", viewport=PHONE, fresh=True)
    sent = []
    page.context.on("request", lambda r: sent.append((r.method, "?" in r.url)))
    picker = page.get_by_label("Open your own CSV")
    assert picker.evaluate(
        "x => document.getElementById(x.getAttribute('aria-describedby'))"
        ".innerText.includes('token,x,y')"
    )

    text = "word;id;x\ncafé;7;0,0\n<b>;9;1,0\nnoir;8;9,0\n"
    open_file(page, text, "mine.csv: read as cp1252")
    expect(slot(page, "notes")).to_contain_text("The features are 'x'.")
    expect(slot(page, "notes")).to_contain_text("('id') holds ids")
    words = page.locator(".explorer-cards .word")
    expect(words).to_have_text(["café", "<b>", "noir"])
    assert lit_row(page)[:2] == ["0.27", "0.73"]  # 1 and e, over 1 + e
    expect(slot(page, "verdict")).to_contain_text("This edit changes nothing")

    upload(page, "token,x\na,1\nb,oops\n")
    refusal = "mine.csv: row 3, column 2 ('x'): 'oops'"
    expect(slot(page, "file")).to_contain_text(refusal, timeout=PATIENCE)
    expect(words).to_have_count(3)

    cut = "first 24 of 99 tokens"
    open_file(page, "token,x\n" + f"{'long' * 20},1\n" * 99, cut)
    expect(page.get_by_text(cut)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.goto(page.url + "core/mask/")
    page.go_back()
    expect(words).to_have_count(24)
    page.get_by_role("button", name="Back to the example").click()
    expect(words).to_have_count(6)
    page.reload()
    expect(words).to_have_count(6)
    assert set(sent) == {("GET", False)}


def test_without_javascript_it_says_so_and_shows_no_control(visit):
    page = visit("index", java_script_enabled=False)
    assert "needs JavaScript" in page.inner_text("article")
    expect(page.locator(".explorer")).to_be_hidden()
