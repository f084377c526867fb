"""The reference pages, as someone in a hurry uses them."""

import re

import pytest
from playwright.sync_api import expect
from support.course import PAGES, documented

pytestmark = pytest.mark.browser
PHONE = {"width": 375, "height": 700}
HELP = "reference/troubleshooting"
TYPED = {
    "loss is NaN": "loss-is-nan",
    '"loss is NaN"': "loss-is-nan",
    "nan loss": "loss-is-nan",
    "NaN in left-padded rows": "loss-is-nan",
    "loss is too good": "loss-is-too-good",
    "loss near zero": "loss-is-too-good",
    "output changes with padding": "output-changes-with-padding",
    "fp16 overflow": "nan-or-overflow-in-half-precision",
    "NaN in half precision": "nan-or-overflow-in-half-precision",
    "NaN from a masked position": "nan-from-a-masked-position",
    "predicts two steps ahead": "model-predicts-two-steps-ahead",
    "generates nonsense": "low-loss-but-generated-text-is-nonsense",
    "kv cache wrong output": "generation-is-wrong-with-a-kv-cache",
    "logits differ": "logits-differ-slightly-with-a-cache-or-in-a-batch",
    "the mask has no effect": "mask-has-no-effect",
    "-inf mask has no effect": "mask-has-no-effect",
    "attends to the future": "tokens-attend-only-to-the-future",
    "not causal in eval()": "causal-in-training-but-not-in-eval-or-the-reverse",
    "sliding window off by one": "sliding-window-is-off-by-one",
    "packed samples affect each other": "packed-samples-affect-each-other",
    "model still leaks": "mask-is-correct-but-the-model-still-leaks",
    "why mask at inference?": "why-mask-at-inference",
    "many predictions in one pass": "how-does-one-pass-give-many-predictions",
    "who shifts the labels?": "who-shifts-the-labels",
    "padding mask rows or columns": "does-padding-mask-rows-or-columns",
    "which axis is the query?": "which-axis-is-the-query",
}
# Not as the page prints them: other shapes, other versions, parts only.
PASTED = {
    "RuntimeError: value cannot be converted to type at::Half without "
    "overflow": "overflow",
    "RuntimeError: The size of tensor a (1024) must match the size of tensor "
    "b (1025) at non-singleton dimension 3": "size",
    "RuntimeError: The shape of the 2D attn_mask is torch.Size([128, 128]), "
    "but should be (32, 32).": "shape",
    '"Need attn_mask if specifying the is_causal hint."': "hint",
    "RuntimeError: Function 'SoftmaxBackward0' returned nan values": "backward",
    "[transformers] A decoder-only architecture is being used": "right-padding",
}


def printed_messages():
    """Every error and warning that the page prints, with its entry."""
    entries = re.findall(
        r"(?ms)^## [^\n]*\{ #(\S+) \.message \}(.*?)(?=^## |\Z)",
        PAGES[HELP].text,
    )
    return {
        line: anchor
        for anchor, text in entries
        for line in "\n".join(documented(HELP)).splitlines()
        if line and f"\n{line}\n" in text
    }


def first_results(page, query):
    """The first three sections that search shows without a further click."""
    box, status = page.get_by_placeholder("Search"), ".md-search-result__meta"
    for text, state in (("", "Type to start"), (query, "matching document")):
        box.fill(text)
        box.press("End")  # the theme listens for keys
        expect(page.locator(status)).to_contain_text(state, timeout=60_000)
    links = page.locator(".md-search-result__link[href*='#']:visible")
    found = links.evaluate_all("links => links.map(link => link.href)")
    return [re.sub(r"/\?.*#", "#", link) for link in found[:3]]


@pytest.mark.parametrize(
    "queries",
    [TYPED, PASTED, printed_messages()],
    ids=["symptoms", "pasted", "printed"],
)
def test_search_finds_the_entry_among_the_first_results(queries, visit):
    assert len(queries) > 5
    page = visit("index")
    missed = {}
    for query, anchor in queries.items():
        found = first_results(page, query)
        if not any(link.endswith(f"{HELP}#{anchor}") for link in found):
            missed[query] = [link.rpartition("/")[2] for link in found]
    assert missed == {}


def test_the_table_of_conventions_fits_the_first_screen_of_a_phone(visit):
    page = visit("reference/conventions", viewport=PHONE)
    table = page.locator(".readleft-output").first
    expect(table).to_contain_text("4-D eager")
    expect(table).to_be_in_viewport(ratio=1)
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")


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
