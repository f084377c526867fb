"""Which numbers need a source, and how they are compared."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.course import READER

from readleft.guard.numbers import restate

BROKEN = "this marker is broken"


def read(text):
    """A page with the course's Markdown extensions."""
    return READER.read(Path("page.md"), text.encode())


def unsourced(text):
    messages = [problem.message for problem in read(text).problems]
    return [message.removesuffix(" has no source") for message in messages]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("It ends at 0.5.", ["0.5"]),
        ("From 0.2-0.5, or -1.5 and .25", ["0.2", "0.5", "-1.5", ".25"]),
        ("_49.3%_ or 5 % or 7 percent", ["49.3%", "5 %", "7 percent"]),
        ("1.5x faster, in 0.3s, within 1e-6", ["1.5", "0.3", "1e-6"]),
        ("| a | 1,234.5 |", ["1,234.5"]),
        ("# Only 12%", ["12%"]),
        ("![a share of 49.3%](a-1.5.png)", ["49.3%"]),
        ("[![a share of 49.3%](a.png)](b.md)", ["49.3%"]),
        ('<img src="1.5.png" width="50%" alt="at 2.5">', ["2.5"]),
        ("It costs $1.50 or $2.50.", ["1.50", "2.50"]),
        ("A stray ` tick\n\n0.5\n\nand ` another", ["0.5"]),
        ("!!! note\n\n    It is 0.5.", ["0.5"]),
        ("- item\n  goes on\n\n    It is 0.5.", ["0.5"]),
        ("[^1] It is 0.5.", ["0.5"]),
        ("a <b and 0.5> c, x[0][0.25]", ["0.25"]),
        ("差为-0.5，或5％", ["-0.5", "5％"]),
        ('<td>-0.5</td> "–1.5" &minus;2.5', ["-0.5", "–1.5", "&minus;2.5"]),
        ("0.2<!--given-->–0.5, 1%-2%, топ-1.5", ["0.5", "1%", "2%", "1.5"]),
        ("5&thinsp;% or 7&#37;", ["5&thinsp;%", "7&#37;"]),
        ('<a id="x">\n\n0.5 <a href="y">1.5</a>', ["0.5", "1.5"]),
        ("\\begin{align}\nx = 0.5\n\\end{align}", []),
        ("`0.5<!--= x -->` 0.7", ["0.7"]),
        ("Six tokens, 6 rows, 2,048 guesses, version 2.13.0, v1.2", []),
        ("`0.5` and ``a ` 1.5`` and <code>2.5</code>", []),
        ("Text\n\n    indented = 0.5", []),
        ("- item\n\n        x = 0.5\n\n    It is 1.5.", ["1.5"]),
        ("1. item\n\n\t\tx = 0.5\n\t\ty = 1.5", []),
        ("- a\n    - b\n\n        0.5\n\n            x = 1.5", ["0.5"]),
        ("- a\n    - b\n\n    Back.\n\n        x = 1.5", []),
        ("!!! note\n\n    Text\n\n        x = 0.5", []),
        ("- a\n\n        x = 0.5\nlazy\n\n    1.5", ["1.5"]),
        ("- a\n\n        b\n1. c\n\n        0.5", ["0.5"]),
        ("- - a\n\n            b\n    c\n- d\n\n            0.5", ["0.5"]),
        ("<div>\n\n            0.5\n</div>", ["0.5"]),
        (r"$x = 0.5$ and \(1.5\)" + "\n\n$$\n2.5\n$$", []),
        ("[NumPy 2.4](https://a.org/2.4) <https://a.org/1.5>", ["2.4"]),
        ("[NumPy 2.4][n]\n\n[n]: https://a.org/2.4", ["2.4"]),
        ("[up 77.7%](a.md), at https://a.org/2.5", ["77.7%"]),
        ("From $9.99-$12", ["9.99"]),
        ("## 1.2 Setup\n\n### 2.10. A start\n\n[1.2 Setup](#setup)", []),
        ("Figure 1.1, Fig. 2.1, § 3.1, see sections 1.2 and 1.3", []),
        (
            "## 0.5 Is Half\n\n## 49.3% Leaks\n\n## 1.5 GB",
            ["0.5", "49.3%", "1.5"],
        ),
        ("The figure 4.5, in Table 1.1, is 2.5", ["4.5", "2.5"]),
        ("In this table 45.5 wins, at every step 2.5", ["45.5", "2.5"]),
        ("## 1.3 API keys\n\n## 1.2 Установка\n\n## 1.4 安装", []),
        ("Es sind 49,3 %<!--given-->.", []),
        ("> Text\n>\n>     x = 0.5", []),
        ('![a](b.png){ width="50%" } <!-- 0.5 -->', []),
        ("Python 3.11<!--given--> and **5%** <!-- given -->", []),
    ],
)
def test_decimals_and_percentages_need_a_source(text, numbers):
    assert unsourced(text) == numbers


def test_an_expression_belongs_to_the_number_before_it():
    page = read(
        "a\n**-4.5%**<!--= x[0]\n - 1 --> [`2`<!--=y-->](z) b<!--= c -->"
    )
    assert [(n.written, n.line, n.code) for n in page.numbers] == [
        ("-4.5%", 2, "x[0] - 1"),
        ("2", 3, "y"),
    ]
    assert [(x.line, x.message) for x in page.problems] == [(3, BROKEN)]


def test_a_number_in_a_formula_can_carry_a_source():
    assert [x.written for x in read("$x = 8<!--= x -->$").numbers] == ["8"]


def test_an_expression_keeps_the_spaces_in_its_strings():
    [number] = read("2<!--= len('  ') -->").numbers
    assert number.code == "len('  ')"


@pytest.mark.parametrize(
    "written",
    ["49,3%", "1\u202f024", "1_024", "a hundred and six", "-$7", "-**7**"],
)
def test_an_expression_does_not_vouch_for_the_tail_of_a_number(written):
    page = read(f"{written}<!--= x -->")
    assert (page.numbers, page.problems[0].message) == ((), BROKEN)


@pytest.mark.parametrize(
    "text",
    [
        "7<!-- n -->",
        "**seven**<!--n-->",
        "7<!--= n ->, and 8<!--given-->",
        "7<!-= n -->",
        "7<--= n -->",
        "7<!—= n —>",
        "7<!--=-->",
        "7<!--Given-->",
        "often<!--= n -->",
        "7 rows <!--= n",
    ],
)
def test_a_broken_marker_fails(text):
    assert unsourced(text) == [BROKEN]


def test_an_ordinary_comment_and_a_quoted_marker_are_not_broken():
    assert (
        unsourced("7 <!-- a note --> a<!-- b --> `7<!-- n -->` `<!--=`") == []
    )


@pytest.mark.parametrize("word", ["six", "Six", "thirty-six", "forty two"])
def test_a_number_word_can_carry_a_source(word):
    [number] = read(f"All twenty, or *{word}*<!--= n --> cells").numbers
    assert (number.written, number.code) == (word, "n")


@pytest.mark.parametrize(
    ("written", "value", "restated"),
    [
        ("49.3%", "0.49349", "49.3%"),
        ("49.3%", "0.49351", "49.4%"),
        ("0.10", "0.106", "0.11"),
        ("0.0", "-1e-12", "0.0"),
        ("0.5", "-1e-12", "0.0"),
        ("0.5", "-0.5", "-0.5"),
        ("−1.0", "-2.04", "−2.0"),
        ("&minus;0.5", "0.5", "0.5"),
        ("–0.5", "-0.7", "–0.7"),
        ("2,047", "4095", "4,095"),
        ("3", "3.6", "4"),
        ("1.5e-3", "0.00153", "1.5e-3"),
        ("1.5e-3", "0.0153", "1.5e-2"),
        ("1e-6", "0.0", "0"),
        ("six", "6", "six"),
        ("Six", "7.0", "Seven"),
        ("forty two", "42", "forty two"),
        ("six", "36", "thirty-six"),
        ("six", "1200", "1,200"),
        ("six", "6.25", "6.25"),
        ("six", "-1", "-1"),
        ("5 percent", "0.07", "7 percent"),
        ("9007199254740992", "9007199254740993", "9007199254740993"),
    ],
)
def test_a_number_is_compared_at_the_precision_written(
    written, value, restated
):
    assert restate(written, value) == restated


@given(
    st.sampled_from(["1", "1.00", "-0.5%", "1,000.0", "+2.5", "1.0e-3"]),
    st.floats(-1e9, 1e9),
)
def test_a_corrected_number_is_found_again_and_stands(written, value):
    corrected = restate(written, repr(value))
    [number] = read(f"It is {corrected}<!--= x -->.").numbers
    assert restate(number.written, repr(value)) == corrected
