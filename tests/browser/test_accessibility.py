"""axe finds nothing to report, in either theme."""

import pytest
from playwright.sync_api import expect
from support.course import PAGES, PROJECT
from support.running import PHONE, block, run, write

from readleft.course import vendor

pytestmark = pytest.mark.browser
AUDIT = """async () => {
    const found = [];
    for (const scheme of ["default", "slate"]) {
        document.body.dataset.mdColorScheme = scheme;
        const report = await axe.run({ resultTypes: ["violations"] });
        for (const { id, nodes } of report.violations) {
            found.push(...nodes.map((node) => `${scheme} ${id}: ${node.html}`));
        }
    }
    return found;
}"""
UNREACHABLE = """async () => {
    await new Promise((done) => setTimeout(done, 200));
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
        return page.evaluate(AUDIT)

    return audit


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_violation(name, visit, violations):
    page = visit(name)
    assert violations(page) == []
    page.set_viewport_size(PHONE)  # now more of it scrolls sideways
    assert page.evaluate(UNREACHABLE) == []


def test_the_audit_can_fail(visit, violations):
    page = visit("core/recap")
    page.evaluate("document.querySelector('h1').after(new Image(9, 9))")
    assert "default image-alt" in violations(page)[0]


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


def test_the_menu_on_a_phone_opens_by_keyboard(visit):
    page = visit("core/recap", viewport=PHONE)
    page.get_by_title("Menu").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#__drawer")).to_be_checked()
