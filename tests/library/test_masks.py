import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from readleft import masks
from readleft.attention import masked_attention


def by_rule(rule, queries, keys):
    rows = range(keys - queries, keys)
    return [[rule(query, key) for key in range(keys)] for query in rows]


@pytest.mark.parametrize(
    "name", re.findall(r"\[start:(\w+)\]", Path(masks.__file__).read_text())
)
def test_each_docstring_grid_is_what_the_shown_regions_return(name):
    source = Path(masks.__file__).read_text()
    names = {"np": np}
    for region in "causal", "sliding_window", name:
        pattern = rf"\[start:{region}\]\n(.*)# --8<-- \[end:{region}\]"
        exec(re.search(pattern, source, re.S)[1], names)
    call, grid = re.search(
        r"`([^`]+)` is:([\s01]+)", names[name].__doc__
    ).groups()
    mask = eval(call, names)
    assert mask.dtype == bool
    np.testing.assert_array_equal(mask, np.loadtxt(grid.splitlines()))


@given(st.integers(0, 8), st.integers(0, 8), st.integers(1, 20))
def test_masks_follow_their_rules_with_any_cache(queries, cached, n):
    keys = queries + cached
    size = n % (keys + 1)
    assert masks.causal(queries, keys).tolist() == by_rule(
        lambda query, key: key <= query, queries, keys
    )
    assert masks.sliding_window(queries, n, keys=keys).tolist() == by_rule(
        lambda query, key: 0 <= query - key < n, queries, keys
    )
    assert masks.prefix(queries, size, keys=keys).tolist() == by_rule(
        lambda query, key: key <= query or key < size, queries, keys
    )


@given(st.integers(0, 8), st.integers(0, 8), st.integers(0, 20))
def test_sinks_are_the_first_keys_that_are_not_later(queries, cached, count):
    keys = queries + cached
    assert masks.sinks(queries, count, keys=keys).tolist() == by_rule(
        lambda query, key: key <= query and key < count, queries, keys
    )


def test_each_row_of_a_batch_has_its_own_blocks():
    ones, whole = masks.block_causal([[0, 1, 2], [4, 4, 4]])
    assert (ones == np.tri(3)).all() and whole.all()


def test_a_tree_reads_grandparents_and_no_cousins():
    allowed = masks.tree([-1, 0, 0, 1, 2, -1])
    reads = [np.flatnonzero(row).tolist() for row in allowed]
    assert reads == [[0], [0, 1], [0, 2], [0, 1, 3], [0, 2, 4], [5]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: masks.sinks(4, -1), "whole number"),
        (lambda: masks.sinks(4, 1.5), "whole number"),
        (lambda: masks.block_causal([0, 1, 0]), "never go down"),
        (lambda: masks.block_causal([0.5, 1]), "one integer"),
        (lambda: masks.tree([-1, 1]), "token 1 cannot follow token 1"),
        (lambda: masks.tree([-2]), "token 0 cannot follow"),
    ],
)
def test_sinks_blocks_or_parents_that_make_no_mask_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_window_or_a_prefix_keeps_the_first_token_in_view():
    both = masks.sliding_window(4, 2) | masks.prefix(4, 1) & (np.arange(4) < 1)
    assert both[3].tolist() == [True, False, True, True]


@pytest.mark.parametrize("heads", [1, 2, 3])
def test_left_padded_rows_match_their_sentences_alone(heads):
    x = np.random.default_rng(0).normal(size=(2, heads, 5, 4))
    real = np.array([[0, 0, 1, 1, 1], [0, 1, 1, 1, 1]])
    allowed = masks.causal(5) & masks.padding(real[:, None])
    context, _ = masked_attention(x, x, x, allowed)
    for row, filler in enumerate([2, 1]):
        y = x[row, :, filler:]
        alone, _ = masked_attention(y, y, y, np.tri(5 - filler, dtype=bool))
        np.testing.assert_allclose(context[row, :, filler:], alone)
        assert not context[row, :, :filler].any()


def test_a_window_that_leaves_out_the_cache_is_refused_with_the_fix():
    x = np.zeros((6, 4))
    with pytest.raises(ValueError, match=r"sliding_window\(.*keys=6\)"):
        masked_attention(x[-1:], x, x, masks.sliding_window(1, 2))
    allowed = masks.sliding_window(1, 2, keys=6)
    _, weights = masked_attention(x[-1:], x, x, allowed)
    assert weights.tolist() == [[0, 0, 0, 0, 0.5, 0.5]]


@pytest.mark.parametrize("heads", [1, 2, 3])
@pytest.mark.parametrize(
    ("make", "last_rows"),
    [
        (masks.padding, [[0, 1, 1], [1, 1, 0]]),
        (lambda r: masks.causal(3) & masks.padding(r), [[0, 1, 1], [1, 1, 0]]),
        (masks.packed, [[0, 1, 1], [0, 0, 1]]),
        (lambda r: masks.causal(3) & masks.packed(r), [[0, 1, 1], [0, 0, 1]]),
    ],
)
def test_a_mask_for_each_text_needs_an_axis_for_heads(make, last_rows, heads):
    x = np.zeros((2, heads, 3, 4))
    allowed = make(np.array([[0, 1, 1], [1, 1, 0]]))
    with pytest.raises(ValueError, match=r"4 axes; allowed\[:, None\]"):
        masked_attention(x, x, x, allowed)
    _, weights = masked_attention(x, x, x, allowed[:, None])
    for head in range(heads):
        assert (weights[:, head, -1] > 0).tolist() == last_rows


def test_padding_gives_each_batch_row_one_row_of_keys():
    real = np.array([[True, False], [True, True]])
    assert masks.padding(real).tolist() == [[[True, False]], [[True, True]]]


def test_each_batch_row_is_packed_on_its_own():
    assert masks.packed(np.array([[0, 1], [7, 7]])).tolist() == [
        [[1, 0], [0, 1]],
        [[1, 0], [1, 1]],
    ]


@given(arrays(bool, (2, 1, 7, 7)), st.integers(1, 9))
def test_reach_matches_a_walk_through_the_open_cells(allowed, layers):
    found = masks.reach(allowed, layers)
    assert (found.shape, found.dtype) == (allowed.shape, bool)
    for text, output in np.ndindex(2, 7):
        seen = {output}
        for _ in range(layers):
            seen |= {
                k for q in seen for k in range(7) if allowed[text, 0, q, k]
            }
        assert set(np.flatnonzero(found[text, 0, output])) == seen


@pytest.mark.parametrize("layers", [1, 2, 3, 5])
def test_reach_is_where_a_nan_spreads_in_a_residual_stack(layers):
    allowed = np.eye(9, k=-2, dtype=bool) | np.eye(9, k=3, dtype=bool)
    x = np.where(np.eye(9), np.nan, 0)  # feature j is NaN in token j alone
    for _ in range(layers):
        x = x + np.array([x[keys].sum(axis=0) for keys in allowed])
    np.testing.assert_array_equal(masks.reach(allowed, layers), np.isnan(x))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("width", "layers"), [(8, 45), (512, 96)])
def test_a_long_window_widens_by_its_reach_in_each_layer(width, layers):
    found = masks.reach(masks.sliding_window(1024, width), layers)
    expected = masks.sliding_window(1024, layers * (width - 1) + 1)
    np.testing.assert_array_equal(found, expected)


def test_reach_refuses_an_additive_mask():
    with pytest.raises(TypeError, match="boolean, not float64"):
        masks.reach(np.where(masks.causal(3), 0, -np.inf), 2)


@pytest.mark.parametrize(
    ("mask", "args", "message"),
    [
        (masks.causal, [4, 2], "queries <= keys, got 4 and 2"),
        (masks.causal, [-1], "got -1"),
        (masks.sliding_window, [4, 0], "width.*got 0"),
        (masks.sliding_window, [4, 1.5], "width.*got 1.5"),
        (masks.prefix, [4, 5], "0 to 4, got 5"),
        (masks.prefix, [4, -1], "0 to 4, got -1"),
        (masks.padding, [[101, 7592, 0]], "a 1 for each token"),
        (masks.padding, [[0, -np.inf]], "a 1 for each token"),
        (masks.padding, [1], "a 1 for each token"),
        (masks.packed, [3], "one integer for each token"),
        (masks.packed, [[0.5, 1]], "one integer for each token"),
        (masks.reach, [masks.causal(1, 4), 2], r"T, T\), not \(1, 4\)"),
        (masks.reach, [[True], 2], r"T, T\), not \(1,\)"),
        (masks.reach, [masks.causal(2), 0], "layers.*got 0"),
        (masks.reach, [masks.causal(2), 1.5], "layers.*got 1.5"),
    ],
)
def test_nonsense_is_refused(mask, args, message):
    with pytest.raises(ValueError, match=message):
        mask(*args)
