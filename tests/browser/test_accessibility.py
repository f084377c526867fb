"""axe finds nothing to report, in either theme."""

import pytest
from playwright.sync_api import expect
from support.course import PAGES, PROJECT
from support.running import PHONE, block, run, write

from readleft.course import vendor

pytestmark = pytest.mark.browser
# A scheme changes colours alone, so the other rules need to run only once.
SCHEMES = {
    "default": {},
    "slate": {"runOnly": ["color-contrast", "link-in-text-block"]},
}
# Contrast is slow to measure, and highlighted code is hundreds of spans in a
# few colours. Of those that look alike, down to every box behind them, three
# are measured: the wordiest, since axe passes no verdict on a lone sign.
SKIP_REPEATS = """() => {
    const looks = new Map([[null, ""]]);
    const look = (node) => {
        if (!looks.has(node)) {
            const { color, background, opacity, font } = getComputedStyle(node);
            const own = [node.className, color, background, opacity, font];
            looks.set(node, look(node.parentElement) + own);
        }
        return looks.get(node);
    };
    const letters = (span) => span.textContent.replace(/\\W/g, "").length;
    const spans = [...document.querySelectorAll("pre span:not(:has(*))")]
        .filter((span) => span.checkVisibility())
        .sort((a, b) => letters(b) - letters(a));
    for (const alike of Map.groupBy(spans, look).values()) {
        alike.forEach((span, i) => span.toggleAttribute("data-repeat", i >= 3));
    }
    const selector = ":not([data-repeat])";
    axe.configure({ rules: [{ id: "color-contrast", selector }] });
}"""
AUDIT = """async (options) => {
    const report = await axe.run({ ...options, resultTypes: ["violations"] });
    return report.violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html}`));
}"""
UNREACHABLE = """async () => {
    // The page hears of its new size before the next frame is drawn.
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    const report = await axe.run({ runOnly: ["scrollable-region-focusable"] });
    return report.violations.flatMap((x) => x.nodes.map((node) => node.html));
}"""


@pytest.fixture(scope="module")
def violations():
    axe = vendor.package("axe-core", PROJECT.cache)["axe.min.js"]

    def audit(page):
        page.add_script_tag(path=axe)
        # A colour that is still fading has no contrast to measure.
        page.add_style_tag(content="* { transition: none !important }")
        found = []
        for scheme, options in SCHEMES.items():
            page.evaluate(f"document.body.dataset.mdColorScheme = '{scheme}'")
            page.evaluate(SKIP_REPEATS)
            found += [f"{scheme} {x}" for x in page.evaluate(AUDIT, options)]
        return found

    return audit


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_violation(name, visit, violations):
    page = visit(name)
    assert violations(page) == []
    page.set_viewport_size(PHONE)  # now more of it scrolls sideways
    page.wait_for_function(f"innerWidth === {PHONE['width']}")
    assert page.evaluate(UNREACHABLE) == []


def test_the_audit_can_fail(visit, violations):
    page = visit("core/recap")
    page.evaluate("document.querySelector('h1').after(new Image(9, 9))")
    assert "default image-alt" in violations(page)[0]


@pytest.mark.parametrize(
    ("scheme", "colour"), [("default", "#ccc"), ("slate", "#444")]
)
def test_the_audit_finds_faint_code(scheme, colour, visit, violations):
    page = visit("core/recap")
    keywords = f"[data-md-color-scheme={scheme}] code .k"
    page.add_style_tag(content=f"{keywords} {{ color: {colour} !important }}")
    found = {text.partition(":")[0] for text in violations(page)}
    assert found == {f"{scheme} color-contrast"}


def test_a_lesson_in_use_on_a_phone_has_no_violation(visit, violations):
    page = visit("core/mask", viewport=PHONE)
    for summary in page.locator("article summary").all():
        summary.click()
    write(block(page, 8), "def f():\n    return 'a', 1 / 0  # wrong\nf()")
    run(block(page, 6))
    run(block(page, 8))
    run(page.locator("[data-exercise=triangle]"), "Check")
    expect(page.locator(".readleft-error")).to_be_visible()
    assert violations(page) == []


@pytest.mark.parametrize("rule", ["None", "Inverted"])
def test_the_explorer_on_a_phone_has_no_violation(rule, visit, violations):
    page = visit("index", viewport=PHONE)
    page.get_by_role("radio", name=rule).check()
    assert violations(page) == []


def test_the_results_of_a_search_have_no_violation(visit, violations):
    page = visit("reference/questions")
    page.get_by_placeholder("Search").fill("padding")
    page.wait_for_selector(".md-search-result__link")
    assert violations(page) == []


def test_the_menu_on_a_phone_opens_by_keyboard(visit):
    page = visit("core/recap", viewport=PHONE)
    page.get_by_title("Menu").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#__drawer")).to_be_checked()
