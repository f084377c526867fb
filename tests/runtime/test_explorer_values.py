"""The explorer's values agree with the lessons."""

import json
import re

import numpy as np
import pytest
from support.course import PROJECT

from readleft.browser.explorer import explore
from readleft.course import explorer

VALUES = explore(PROJECT.data / "greenhouse_token_vectors.csv")
RULES = VALUES["rules"]
NINES = VALUES["edits"].index("all nines")


def test_the_figures_of_the_core_lessons():
    free, causal = RULES["none"], RULES["causal"]
    assert round(free["future"][2], 3) == 0.493
    assert causal["future"] == [0] * 6
    assert np.round(causal["weights"][2], 3).tolist() == [
        0.29,
        0.337,
        0.374,
        0,
        0,
        0,
    ]
    assert np.round(causal["context"][2], 3).tolist() == [
        0.596,
        0.496,
        0.075,
        0.092,
    ]
    free_moves, causal_moves = (
        np.round(rule["moves"][NINES][5], 3).tolist() for rule in (free, causal)
    )
    assert free_moves == [8.634, 8.701, 8.43, 8.753, 7.969, 8.731]
    assert causal_moves == [0, 0, 0, 0, 0, 8.731]


def test_every_rule_has_a_control():
    html = explorer.html(PROJECT.data, "", "")
    assert list(RULES) == re.findall(r'name="rule" value="(.*?)"', html)


@pytest.mark.parametrize(
    ("name", "open_keys", "leaks"),
    [
        ("none", [6, 6, 6, 6, 6, 6], True),
        ("causal", [1, 2, 3, 4, 5, 6], False),
        ("window", [1, 2, 3, 3, 3, 3], False),
        ("sinks", [1, 2, 3, 4, 4, 4], False),
        ("prefix", [3, 3, 3, 4, 5, 6], True),
        ("blocks", [2, 2, 4, 4, 6, 6], True),
        ("packed", [1, 2, 3, 1, 2, 3], False),
        ("upper", [6, 5, 4, 3, 2, 1], True),
        ("late", [1, 2, 3, 4, 5, 6], True),
        ("no-diagonal", [0, 1, 2, 3, 4, 5], False),
        ("inverted", [5, 4, 3, 2, 1, 0], True),
        ("empty-row", [0, 1, 2, 3, 4, 5], False),
        ("padding-only", [4, 4, 4, 4, 4, 4], True),
    ],
)
def test_each_rule_opens_its_keys_and_leaks_or_not(name, open_keys, leaks):
    rule = RULES[name]
    assert [sum(row) for row in rule["allowed"]] == open_keys
    assert [x is None for x in rule["sums"]] == [n == 0 for n in open_keys]
    for moves in rule["moves"]:
        assert any(any(row[:j]) for j, row in enumerate(moves)) == leaks
    assert (rule["telling"] is not None) == leaks


@pytest.mark.parametrize(("length", "value"), [(1, 0), (2, 1e150), (30, 1)])
def test_any_file_gives_plain_json(length, value, tmp_path):
    path = tmp_path / "own.csv"
    path.write_text("token,x\n" + f"a,{value}\n" * length)
    values = explore(path)
    json.dumps(values, allow_nan=False)
    assert len(values["scores"]) == min(length, 24)
    assert ("first 24 of 30" in "".join(values["notes"])) == (length == 30)
