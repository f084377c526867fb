"""The explorer's values agree with the lessons."""

import json

import numpy as np
import pytest
from support.course import PROJECT

from readleft.browser.explorer import explore

VALUES = explore(PROJECT.data / "greenhouse_token_vectors.csv")
RULES = {rule["name"]: rule for rule in VALUES["rules"]}
NINES = VALUES["edits"].index("all nines")


def test_the_figures_of_the_core_lessons():
    free, causal = RULES["None"], RULES["Causal"]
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
    assert free["moves"][NINES][5] == [8.634, 8.701, 8.43, 8.753, 7.969, 8.731]
    assert causal["moves"][NINES][5] == [0, 0, 0, 0, 0, 8.731]


@pytest.mark.parametrize(
    ("name", "open_keys", "leaks"),
    [
        ("None", [6, 6, 6, 6, 6, 6], True),
        ("Causal", [1, 2, 3, 4, 5, 6], False),
        ("Window", [1, 2, 3, 3, 3, 3], False),
        ("Prefix", [3, 3, 3, 4, 5, 6], True),
        ("Packed", [1, 2, 3, 1, 2, 3], False),
        ("Upper triangle", [6, 5, 4, 3, 2, 1], True),
        ("After softmax", [1, 2, 3, 4, 5, 6], True),
        ("No diagonal", [0, 1, 2, 3, 4, 5], False),
        ("Inverted", [5, 4, 3, 2, 1, 0], True),
        ("Empty row", [0, 1, 2, 3, 4, 5], False),
        ("Padding only", [4, 4, 4, 4, 4, 4], True),
    ],
)
def test_each_rule_opens_its_keys_and_leaks_or_not(name, open_keys, leaks):
    rule = RULES[name]
    assert [sum(row) for row in rule["allowed"]] == open_keys
    assert [x is None for x in rule["sums"]] == [n == 0 for n in open_keys]
    for moves in rule["moves"]:
        assert any(any(row[:j]) for j, row in enumerate(moves)) == leaks


@pytest.mark.parametrize(("length", "value"), [(1, 0), (2, 1e150), (30, 1)])
def test_any_file_gives_plain_json(length, value, tmp_path):
    path = tmp_path / "own.csv"
    path.write_text("token,x\n" + f"a,{value}\n" * length)
    values = explore(path)
    json.dumps(values, allow_nan=False)
    assert len(values["scores"]) == min(length, 24)
    assert ("first 24 of 30" in "".join(values["notes"])) == (length == 30)
