"""The core lessons' figures, as literals that `make accept` cannot rewrite."""

import re

import pytest
from support.course import CORE, PAGES, assert_prints, marked

TRIANGLE = """[[1 0 0 0 0 0] [1 1 0 0 0 0] [1 1 1 0 0 0]
    [1 1 1 1 0 0] [1 1 1 1 1 0] [1 1 1 1 1 1]]"""
LEAK = [
    "row 2 [0.147 0.171 0.189 0.158 0.179 0.156]",
    "soil 15.8% is 17.9% dry 15.6% future 49.3%",
]
MASK = [
    TRIANGLE,
    "open cells: [1 2 3 4 5 6]",
    "reports: [0.29 0.337 0.374 0. 0. 0. ]",
    "row sums: [1. 1. 1. 1. 1. 1.]",
    "row 0: [1. 0. 0. 0. 0. 0.]",
    "(6, 4) reports: [0.596 0.496 0.075 0.092]",
]
PROOF = ["without the mask: 8.753238 with the mask: 0.0", "both hold"]
PRINTED = {
    "setup": ["0 greenhouse 1.0 0.1 0.0 0.2", "5 dry 0.2 0.1 1.0 0.8 (6, 4)"],
    "core/leak": ["(6, 6)", *LEAK],
    "core/mask": [
        "query 0 1 0 0 0 query 1 1 1 0 0 query 2 1 1 1 0 query 3 1 1 1 1",
        *MASK,
        "(2, 3, 6, 6) same context everywhere: True",
    ],
    "core/proof": [*PROOF, "edit 0 moves [0 1 2 3 4 5]", "edit 4 moves [4 5]"],
    "core/notebook": LEAK + MASK + PROOF,
    "core/training": [
        """prefix | target 'It' | ' is' 'It is' | ' light'
        'It is light' | ' and' 'It is light and' | ' pack'
        'It is light and pack' | 'able' position | input | target""",
        "0 | 'It' | ' is' 1 | ' is' | ' light'",
        "4 | ' pack' | 'able' target",
        "average | | 1.40",
    ],
    "core/pytorch": [
        TRIANGLE,
        "[[1. 0. 0. 0. 0. 0. ]",
        "[0.27 0.33 0.23 0.17 0. 0. ]",
        "changed: [4, 5] same numbers: True",
    ],
    "core/mistakes": [
        "row 0: [0.21 0.19 0.14 0.18 0.13 0.15] row 0: [1. 0. 0. 0. 0. 0.]",
        "row sums: [0.21 0.38 0.51 0.68 0.84 1. ] past moves: 0.221",
        "row sums: [1. 1. 1. 1. 1. 1.] past moves: 0.0",
        "diagonal: [nan 0. 0. 0. 0. 0.]",
        "row 2: [0. 0. 0. 0.32 0.36 0.32] row 2: [0.29 0.34 0.37 0. 0. 0. ]",
        "open keys: [0 1 2 3 4 5] row 0: [nan nan nan nan nan nan]",
        "row 1: [0.5 0.5 0. 0. 0. 0. ]",
        "unchanged: False unchanged: True",
    ],
    "core/recap": ["the past moved by 0.0"],
}


@pytest.mark.parametrize("name", marked(PRINTED))
def test_the_lesson_prints_its_figures(name, run_afresh):
    assert_prints(run_afresh(name), PRINTED[name])


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("index", {"49.3%", "0%"}),
        ("core/leak", {"15.8%", "17.9%", "15.6%", "49.3%"}),
        ("core/mask", {"1.001", "thirty-six"}),
        ("core/proof", {"8.753238", "0.0"}),
        ("core/training", {"five", "5", "2,047"}),
    ],
)
def test_the_prose_states_its_figures(name, figures):
    assert figures <= {number.written for number in PAGES[name].numbers}


def test_the_home_page_draws_all_cells_and_then_a_triangle(run_afresh):
    [without, masked] = run_afresh("index").steps[0]["pictures"]
    assert [without["title"], masked["title"]] == [
        "Without the mask",
        "With the mask",
    ]
    cells = re.findall(r">(\d\.\d\d)</text>", masked["svg"])
    assert len(cells) == 21  # and none of the other panel's
    assert cells[:6] == ["1.00", "0.50", "0.50", "0.29", "0.34", "0.37"]


def test_the_home_page_marks_the_leak_and_nothing_else(run_afresh):
    [without, masked] = run_afresh("index").steps[0]["pictures"]
    marked_values = re.compile(r"fill: #(?:ffffff|c8400a)[^>]*>([^<]+)</text>")
    found = marked_values.findall(without["svg"])
    assert found == ["49.3%", "0.16", "0.18", "0.16"]
    assert marked_values.findall(masked["svg"]) == []


@pytest.mark.parametrize("name", sorted(set(CORE) - {"setup"}))
def test_each_core_page_has_a_picture(name):
    assert any(block.alts for block in PAGES[name].blocks)
