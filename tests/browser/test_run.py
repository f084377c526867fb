"""Editing and running, as a reader does it."""

import gzip
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from support.course import PAGES, ROOT, documented
from support.running import (
    PATIENCE,
    PHONE,
    block,
    finish,
    output,
    press,
    run,
    write,
)
from support.serving import free_port, serving

pytestmark = pytest.mark.browser
TRIANGLE = 3  # the block of core/mask that builds the mask
CODE = PAGES["core/mask"].blocks[TRIANGLE].code
OUTPUTS = [text for text in documented("core/mask") if text]


def open_cells(page):
    rows = page.locator(".readleft-heatmap").last.locator("tbody tr").all()
    values = (row.locator("td").all_text_contents() for row in rows)
    return [len(texts) - texts.count("0") for texts in values]


def outputs(page):
    return page.locator(".readleft-output:visible").all_text_contents()


def test_an_edit_reaches_everything_below_it_and_reset_undoes_it(visit):
    page = visit("core/mask", viewport=PHONE)
    cell = block(page, TRIANGLE)
    write(cell, CODE.replace("tril", "triu"))
    expect(page.locator(".readleft-pictures")).to_have_attribute(
        "data-stale", ""
    )
    run(cell)
    assert "open cells: [6 5 4 3 2 1]" in output(cell).text_content()
    assert open_cells(page) == [6, 5, 4, 3, 2, 1]
    assert outputs(page)[-1].endswith("same context everywhere: False")
    assert page.locator("[data-stale]").count() == 0
    assert page.locator(".language-python").count() == len(
        PAGES["core/mask"].blocks
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    cell.get_by_role("link", name="See it").click()
    expect(page.locator(".readleft-heatmap").first).to_be_in_viewport()

    press(cell, "Reset")
    assert outputs(page) == OUTPUTS
    assert page.locator(".readleft-pictures img").count() == 2
    run(block(page, 6))
    assert open_cells(page) == [1, 2, 3, 4, 5, 6]

    # A block below runs with an edit above that was never run itself.
    write(cell, "allowed = np.eye(6, dtype=bool)")
    run(block(page, 6))
    assert open_cells(page) == [1] * 6


def test_bad_code_is_survived(visit):
    page = visit("core/mask")
    cell, below = block(page, 1), block(page, 2)

    write(cell, "x = 1\nprint(tokns)")
    assert run(cell) == "It stopped at an error."
    expect(output(cell)).to_contain_text("Line 2: print(tokns)")
    expect(output(cell)).to_contain_text("Did you mean: 'tokens'?")
    assert run(below).startswith("A block above stopped at an error.")

    write(
        cell, "print('<img src=x>'); heatmaps({'<img src=x>': [[1]]}, ['<i>'])"
    )
    run(cell)
    expect(output(cell)).to_have_text("<img src=x>")
    assert page.locator("article img[src=x], article i").count() == 0

    write(cell, "heatmaps({'Large': np.tri(100)})")
    run(cell)
    expect(
        page.get_by_role("img", name="100 queries by 100 keys")
    ).to_be_visible()

    write(cell, "tokens.clear()\nwhile True: print('again')")
    press(cell, "Run")
    expect(output(cell)).to_contain_text("Output cut")
    press(cell, "Stop")
    assert finish(cell) == "Stopped."
    assert len(output(cell).text_content()) < 20_100

    press(cell, "Reset")
    assert run(cell) == "Done: the same output as the page."
    assert outputs(page) == OUTPUTS

    # Running the mended code ends the loop, with no need for Stop.
    write(cell, "print('in')\nwhile True: pass")
    press(cell, "Run")
    expect(output(cell)).to_have_text("in")
    write(cell, "print('out')")
    run(cell)
    expect(output(cell)).to_have_text("out")

    write(cell, "import os; os._exit(1)")
    assert run(cell).startswith("Python could not go on")


def test_the_keyboard_is_enough_and_the_checker_is_there(visit):
    page = visit(
        "core/proof", permissions=["clipboard-read", "clipboard-write"]
    )
    cell = block(page, 2)
    cell.get_by_role("button", name="Run").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    editor = cell.get_by_role("textbox", name="Python code")
    expect(editor).to_be_focused()
    expect(cell.locator(".token.keyword").first).to_be_visible()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(
        "from readleft import check_causal\n"
        "for f in unmasked_attention, causal_self_attention:\n"
        "print(check_causal(f, vectors).is_causal)"
    )
    page.keyboard.press("ControlOrMeta+Enter")
    finish(cell)
    assert output(cell).text_content() == "False\nTrue"
    page.keyboard.press("Tab")
    expect(cell.get_by_role("button", name="Run")).to_be_focused()
    cell.get_by_title("Copy to clipboard").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == editor.input_value() + "\n"


def test_a_click_in_the_code_opens_the_editor_there(visit):
    cell = block(visit("core/mask"), TRIANGLE)
    cell.get_by_text("tril").click()
    caret = cell.get_by_role("textbox").evaluate("box => box.selectionStart")
    assert 0 <= caret - CODE.index("tril") <= 4


def test_the_runtime_loads_on_demand_with_progress_and_can_be_retried(visit):
    page = visit("core/mask", fresh=True)
    loaded = page.evaluate("performance.getEntries().map(x => x.name)")
    assert [url for url in loaded if "/runtime/" in url] == []
    cell = block(page, 1)
    page.context.route("**/numpy.zip", lambda route: route.abort())
    assert run(cell).startswith("Python could not go on")
    page.context.unroute("**/numpy.zip")
    press(cell, "Run")
    expect(cell.get_by_role("progressbar")).to_be_visible(timeout=PATIENCE)
    assert finish(cell).startswith("Done")


def test_a_change_to_a_module_ends_with_its_run(visit):
    cell = block(visit("core/mask"), 1)
    write(cell, "print(np.tril([[1, 1]]))\nnp.tril = np.triu")
    for _ in range(2):
        run(cell)
        expect(output(cell)).to_have_text("[[1 0]]")
    write(
        cell,
        "import logging, os\nlogging.basicConfig(format='%(message)s')\n"
        "logging.error(os.environ.get('SEEN'))\nos.environ['SEEN'] = 'yes'",
    )
    for _ in range(2):
        run(cell)
        expect(output(cell)).to_have_text("None")


def test_a_start_compiles_no_module_of_python_or_numpy(visit):
    page = visit("core/mask")
    cell = page.locator(".language-python:has([data-do=go])").last
    write(
        cell,
        "import sys\n"
        "specs = [module.__spec__ for module in sys.modules.values()]\n"
        "found = [x for x in specs if x and str(x.origin)[-3:] == '.py']\n"
        "print({x.name.split('.')[0] for x in found})",
    )
    run(cell)
    expect(output(cell)).to_have_text("{'readleft'}")


SMALL = """boxes => boxes.filter((box) => {
    const { width, height } = box.getBoundingClientRect();
    return box.checkVisibility() && Math.min(width, height) < 44;
}).map((box) => box.outerHTML)"""


def test_on_a_phone_controls_fit_a_finger_and_no_hint_names_a_key(visit):
    page = visit("core/mask", viewport=PHONE)
    cell = block(page, TRIANGLE)
    press(cell, "Edit")
    expect(cell).to_contain_text("Change the code, then tap Run.")
    assert cell.get_by_role("button").count() == 4  # with the copy button
    assert cell.get_by_role("button").evaluate_all(SMALL) == []
    home = visit("index", viewport=PHONE)
    controls = home.locator(".explorer :is(input, select, button)")
    assert controls.evaluate_all(SMALL) == []


def test_without_javascript_no_control_shows(visit):
    page = visit("core/mask", java_script_enabled=False)
    assert page.locator("article button").count() > 0
    assert page.locator("article button:visible").count() == 0


@pytest.mark.slow
def test_run_works_under_mkdocs_serve(chromium):
    port = free_port()
    command = [sys.executable, "-m", "mkdocs", "serve", "-q", "--livereload"]
    server = subprocess.Popen([*command, "-a", f"127.0.0.1:{port}"], cwd=ROOT)
    with serving(server, port) as wait_for, chromium.new_page() as page:
        wait_for(bool)
        page.goto(f"http://127.0.0.1:{port}/core/recap/")
        assert run(block(page, 1)) == "Done: the same output as the page."


@pytest.mark.parametrize("name", ["index", "core/notebook", "real/windows"])
def test_a_heavy_page_weighs_at_most_200_kb_before_run(name, visit):
    page = visit(name, fresh=True)
    urls = page.evaluate(
        "performance.getEntriesByType('resource').map(x => x.name)"
    )
    wanted = {*urls, page.url}
    bodies = [page.request.get(url).body() for url in wanted]
    assert 50_000 < sum(len(gzip.compress(x, 6)) for x in bodies) <= 200_000
