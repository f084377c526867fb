"""The gallery's rules draw the masks that their cards name."""

import re

import numpy as np
import pytest
from support.course import PAGES

from readleft import masks

PAGE = PAGES["stack/gallery"]
FOURS = np.arange(16) // 4
EXPECTED = {
    "causal": masks.causal(16),
    "padding": masks.causal(16) & masks.padding(FOURS > 0),
    "cache": masks.causal(6, 16),
    "window": masks.sliding_window(16, 4),
    "sinks": masks.sinks(16, 2) | masks.sliding_window(16, 4),
    "chunked": masks.packed(FOURS),
    "packed": masks.packed([0] * 6 + [1] * 3 + [2] * 7),
    "shared-prefix": masks.tree([*range(-1, 7), 3, 8, 9, 10, 3, 12, 13, 14]),
    "prefix": masks.prefix(16, 6),
    "block-causal": masks.block_causal(FOURS),
}


@pytest.fixture(scope="module")
def drawn():
    """Each card's mask, by the card's anchor."""
    grids, names = [], {}
    setup, *rules = PAGE.blocks
    exec(setup.code, names)
    for rule in rules:  # each alone, as a reader who copies one card has it
        exec(rule.code, names | {"show": grids.append})
    anchors = re.findall(r"(?m)^### .* \{ #(.*) \}$", PAGE.text)
    return dict(zip(anchors, grids, strict=True))


@pytest.mark.parametrize("card", EXPECTED)
def test_a_rule_agrees_with_the_library(card, drawn):
    assert np.array_equal(drawn[card], EXPECTED[card])


def test_every_card_draws_a_different_boolean_mask(drawn):
    assert {grid.dtype for grid in drawn.values()} == {np.dtype(bool)}
    assert len({grid.tobytes() for grid in drawn.values()}) == len(drawn)


def test_no_depth_lets_a_noisy_token_reach_its_clean_one(drawn):
    reached = masks.reach(drawn["block-diffusion"], layers=16)
    assert not reached.diagonal(8).any()
    assert np.flatnonzero(reached[2]).tolist() == [2, 3, 8, 9]


def test_a_neighbourhood_keeps_its_size_at_the_edge(drawn):
    grid = drawn["neighbourhood"]
    assert set(grid.sum(axis=1)) == {9}
    assert np.flatnonzero(grid[0]).tolist() == [0, 1, 2, 4, 5, 6, 8, 9, 10]
