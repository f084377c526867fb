"""An output that is marked as a table is shown as one, and stays text."""

import pytest
from bs4 import BeautifulSoup
from support.course import READER, ROOT

from readleft.course import tables

PRE = '<pre class="readleft-output" tabindex="0"><samp>x</samp></pre>'


def page_with(*outputs):
    blocks = (f"```python\npass\n```\n\n```{x}\n```\n" for x in outputs)
    return READER.read(ROOT / "docs/example.md", "\n".join(blocks).encode())


def shown(text):
    page = page_with(f"output table\n{text}")
    assert tables.check(page) == []
    return BeautifulSoup(tables.add(PRE, page, "."), "html.parser").table


def cells(table):
    return [[cell.text for cell in row] for row in table.select("tr")]


def test_cells_are_parted_by_a_bar_that_stands_alone():
    table = shown("      | a|b | last\n\ngroup\nfirst |     | |x|\nnext  | 2 |")
    assert cells(table) == [
        ["", "a|b", "last"],
        ["group"],
        ["first", "", "|x|"],
        ["next", "2", ""],
    ]
    assert [x.text for x in table.select("[scope=col]")] == ["a|b", "last"]
    assert [x.text for x in table.select("[scope=row]")] == ["first", "next"]
    assert table.select_one("[colspan='3']").text == "group"


def test_markup_in_a_cell_stays_text():
    table = shown("<b>a</b> | b\n<i>c</i>\n&amp; | <script>")
    assert cells(table) == [
        ["<b>a</b>", "b"],
        ["<i>c</i>"],
        ["&amp;", "<script>"],
    ]


def test_only_a_column_of_numbers_is_aligned_as_one():
    table = shown("a | b | c\n-1e+09 | 49.3% | 1\n-inf | 1,024 | one")
    assert [x.text for x in table.select("thead .number")] == ["a", "b"]


def test_the_table_follows_its_own_output():
    page = page_with("output\na | b", "output table\nc | d", "output\ne")
    parts = tables.add(PRE * 3, page, ".").split(PRE)
    assert ["<table" in part for part in parts] == [False, False, True, False]


@pytest.mark.parametrize(
    ("fence", "message"),
    [
        ("output tabel\na | b", "but not `tabel`"),
        ("output table", "starts with its columns' names"),
        ("output table\na  b\n1  2", "starts with its columns' names"),
        ("output table\na | b\nx | 1 | 2", '2 columns, but the row "x" has 3'),
    ],
)
def test_what_is_no_table_is_refused_and_stays_text(fence, message):
    page = page_with(fence)
    [problem] = tables.check(page)
    assert problem.line == 5
    assert message in problem.message
    assert tables.add(PRE, page, ".") == PRE


def test_accept_fills_an_empty_table_and_keeps_the_mark(sample, check):
    page = '```python\nprint("a | b")\n```\n\n```output table\n{}```\n'
    assert "prints another output" in check(page.format(""))
    sample.accept()
    assert sample.read("docs/index.md") == page.format("a | b\n")
