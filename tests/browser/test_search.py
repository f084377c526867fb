"""Search, with what people really type."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.course import LESSONS, PAGES, address, documented
from support.running import PHONE

pytestmark = pytest.mark.browser
CLIPBOARD = ["clipboard-read", "clipboard-write"]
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


TRACEBACK = """Traceback (most recent call last):
  File "train.py", line 12, in <module>
    loss = model(tokens, padding_mask, cache=None, labels=shifted_labels)
  File "/usr/lib/python3/site-packages/torch/nn/module.py", line 1, in forward
    weights = softmax(scores.masked_fill(~sliding_window, -1e9), dim=-1)
RuntimeError: value cannot be converted to type at::Half without overflow"""
FIRST = {  # a query, and how the address of its first result starts
    "NaNs": f"{HELP}/#",
    "leaking": "core/leak/",
    "normalization": "real/outside/#normalisation-over-time",
    "normalisaton": "real/outside/#normalisation-over-time",
    "convolu": "real/outside/#a-centred-convolution",
    "causal mask": "core/mask/",
    "attention mask not working": f"{HELP}/#mask-has-no-effect",
    "No module named 'readleft'": "setup/#no-module",
    "FileNotFoundError: greenhouse_token_vectors.csv not found.": "setup/#no-f",
    "check_padding": "reference/api/#readleft.check_padding",
}
# All in one call, since a round trip for each query is slow.
SEARCH = """async (queries) => {
    const input = document.querySelector(".md-search__input");
    const list = document.querySelector(".md-search-result__list");
    const found = {};
    for (const query of queries) {
        input.value = query;
        input.dispatchEvent(new Event("input"));
        await new Promise((shown) => setTimeout(shown));
        const links = [...list.querySelectorAll("a")].slice(0, 3);
        found[query] = links.map((a) => a.href.replace(location.href, ""));
    }
    return found;
}"""


def results(page):
    return page.locator(".md-search-result__link")


def type_in(page, query):
    page.get_by_placeholder("Search").fill(query)
    expect(results(page).first).to_be_visible(timeout=60_000)


@pytest.fixture
def first_three(visit):
    """Give the addresses of the first three results for each query."""
    page = visit("index")
    type_in(page, "mask")
    return lambda queries: page.evaluate(SEARCH, list(queries))


def misses(found, answers):
    """An answer is one section, or a whole page if it has no anchor."""
    return {
        query: found[query]
        for query, right in answers.items()
        if not any({x, x.partition("#")[0]} & {*right} for x in found[query])
    }


@pytest.mark.parametrize(
    "queries",
    [TYPED, PASTED, printed_messages()],
    ids=["symptoms", "pasted", "printed"],
)
def test_an_entry_is_among_the_first_three_results(queries, first_three):
    assert len(queries) > 5
    answers = {query: [f"{HELP}/#{x}"] for query, x in queries.items()}
    assert misses(first_three(queries), answers) == {}


def test_19_in_20_of_the_stored_queries_find_an_answer(first_three):
    """Queries and answers are model-written, and search was tuned on them."""
    answers = json.loads(Path(__file__).with_name("queries.json").read_bytes())
    missed = misses(first_three(answers), answers)
    assert len(missed) <= len(answers) / 20, missed


def test_every_lesson_is_found_by_its_title(first_three):
    answers = {
        re.search(r"(?m)^# ([^{\n]*)", PAGES[name].text)[1]: [address(name)]
        for name in LESSONS
        if "exclude: true" not in PAGES[name].text
    }
    assert misses(first_three(answers), answers) == {}


def test_forms_spellings_and_slips_put_the_answer_first(first_three):
    found = first_three(FIRST)
    assert {q: found[q][0][: len(x)] for q, x in FIRST.items()} == FIRST


def test_a_leading_minus_is_part_of_the_query(first_three):
    answers = {
        "-100": ["stack/scored/", "real/padding/#mask-the-loss-too"],
        "-inf": ["core/mask/#block-before-softmax", "real/precision/"],
    }
    assert misses(first_three(answers), answers) == {}


def test_no_character_is_an_operator(first_three):
    forms = [f"{x}sliding{x} {x}window{x}" for x in "+-*^:\"'([\\/<&%"]
    plain, *others = first_three(["sliding window", *forms]).values()
    assert len(plain) == 3
    assert others == [plain] * len(forms)


def test_a_pasted_traceback_leads_to_its_entry(visit):
    page = visit("index", permissions=CLIPBOARD)
    page.evaluate("text => navigator.clipboard.writeText(text)", TRACEBACK)
    page.keyboard.press("/")
    page.keyboard.press("ControlOrMeta+V")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"{HELP}/#overflow$"), timeout=60_000)


def test_arriving_from_search_changes_nothing_that_is_shown_or_copied(visit):
    page = visit("core/uses", permissions=CLIPBOARD)
    text = page.locator("article.md-content__inner").text_content()
    page.goto(page.url + "../mask/")
    type_in(page, "which models use a causal mask")
    page.locator(".md-search-result__link[href*='core/uses']").first.click()
    page.wait_for_url("**/core/uses/**")
    assert page.locator("article.md-content__inner").text_content() == text
    expect(page.locator("mark")).to_have_count(0)
    [code] = [x.code for x in PAGES["core/uses"].blocks if "& real" in x.code]
    block = page.locator(".language-python", has_text="& real")
    block.get_by_title("Copy to clipboard").click()
    assert page.evaluate("navigator.clipboard.readText()") == f"{code}\n"


def test_markup_in_a_result_stays_text(visit):
    page = visit("index")
    markup = "<img src=x> &amp; <b>bold</b>"
    section = {
        "location": "",
        "boost": 1,
        "names": [],
        "code": "",
        "output": "",
    }
    section |= dict.fromkeys(("page", "title", "text"), markup)
    page.route(
        "**/search_index.json", lambda x: x.fulfill(json={"docs": [section]})
    )
    type_in(page, markup)
    expect(results(page)).to_have_text(markup * 3)


def test_the_keys_move_through_the_results_and_close_them(visit):
    page = visit("core/recap")
    type_in(page, "padding")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(results(page).nth(1)).to_be_focused()
    page.keyboard.press("Escape")
    expect(results(page).first).to_be_hidden()


def test_on_a_phone_a_result_on_the_same_page_closes_search(visit):
    page = visit(HELP, viewport=PHONE)
    page.get_by_title("Open search").click()
    page.keyboard.type("mask has no effect")
    expect(page.locator("body[data-md-scrolllock]")).to_be_attached()
    page.locator(".md-search [href$='#mask-has-no-effect']").click()
    expect(results(page).first).to_be_hidden()
    expect(page.locator("#mask-has-no-effect")).to_be_in_viewport()


def test_a_link_can_carry_a_query(visit):
    page = visit("index")
    page.goto(page.url + "?q=teacher+forcing")
    expect(results(page).first).to_contain_text("teacher", ignore_case=True)


def test_search_says_when_its_index_fails_to_load_and_tries_again(visit):
    page = visit("index")
    page.route("**/search_index.json", lambda route: route.abort())
    page.get_by_placeholder("Search").fill("leak")
    expect(page.get_by_text("Search did not load")).to_be_visible()
    page.unroute_all()
    type_in(page, "leaks")
