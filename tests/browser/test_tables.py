"""A table follows its block's output through Run and Reset."""

import pytest
from playwright.sync_api import expect
from support.running import press, run, write

pytestmark = pytest.mark.browser


def test_run_redraws_a_table_or_shows_the_text_that_is_none(visit):
    page = visit("real/padding")
    cell = page.locator(
        "article > [data-step]:has(+ pre + .readleft-table)"
    ).first
    text = cell.locator("xpath=following-sibling::pre[1]")
    table = cell.locator("xpath=following-sibling::div[table][1]")
    cells = table.locator("th, td")
    published = cells.all_text_contents()
    columns = table.locator("thead :is(th, td)").count()

    write(cell, f"print(*['<b>'] * {columns}, sep=' | ')\nprint('note')")
    run(cell)
    expect(cells).to_have_text(["<b>"] * columns + ["note"])
    expect(text).to_be_hidden()

    for code in ("print('no table')", f"print('a | ' * {columns - 1}); 1 / 0"):
        write(cell, code)
        run(cell)
        expect(table).to_be_hidden()
        expect(text).to_be_visible()

    press(cell, "Reset")
    expect(table).to_be_visible()
    expect(cells).to_have_text(published)
