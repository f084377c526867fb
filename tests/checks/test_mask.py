"""Any intended pattern, and what a check of a long text costs."""

import tracemalloc

import numpy as np
import pytest
from checks import zoo
from hypothesis import given
from hypothesis.extra.numpy import arrays

from readleft import assert_causal, assert_mask, check_causal, check_mask, masks

X = zoo.vectors(8, 4)
grids = arrays(bool, (6, 6)).map(lambda x: x | np.eye(6, dtype=bool))


def under(allowed):
    return lambda x: zoo.attend(x, allowed)


def cells(grid):
    return [tuple(cell) for cell in np.argwhere(grid).tolist()]


@given(grids, grids)
def test_leaks_and_unread_cells_are_where_the_masks_differ(used, meant):
    report = check_mask(under(used), X[:6], meant, input_axis=0)
    assert report.leaks == cells(used & ~meant)
    assert report.unread == cells(meant & ~used)
    assert bool(report) == (not report.leaks)


def test_a_window_that_is_too_wide_or_too_narrow_is_named():
    meant = masks.sliding_window(8, 3)
    with pytest.raises(AssertionError, match="one key too far back"):
        assert_mask(under(masks.sliding_window(8, 4)), X, meant)
    narrow = check_mask(under(masks.sliding_window(8, 2)), X, meant)
    assert narrow and "never read: 6, such as (2, 0)" in str(narrow)
    assert "\n3 . ? o o . . . .\n" in str(narrow)


@pytest.mark.parametrize("ahead", [0, 1])
def test_an_output_may_be_shorter_or_longer_than_its_input(ahead):
    signal = zoo.vectors(64, 2)
    frames = np.arange(64) // 4 == np.arange(16)[:, None]

    def encode(x):
        return zoo.shift(x, ahead).reshape(16, 8)

    late = [(frame, 4 * frame + 4) for frame in range(15)]
    assert check_mask(encode, signal, frames).leaks == late * ahead
    decoded = check_mask(lambda x: x.repeat(4, 0), signal[:16], frames.T)
    assert decoded and not decoded.unread


def test_each_batch_row_has_its_own_mask():
    documents = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]])
    meant, x = masks.packed(documents), zoo.vectors(2, 6, 4)
    assert check_mask(under(meant), x, meant)
    report = check_mask(under(meant[0]), x, meant[:, None])
    assert report.leaks == [(2, 0), (2, 1)] and "batch row 1" in report.cause


@pytest.mark.parametrize(
    ("allowed", "message"),
    [
        (np.tri(8), "must be booleans"),
        (np.ones(8, bool), r"must be \(outputs, inputs\)"),
        (zoo.triangle(7), "7 inputs, and the example has 8"),
        (np.ones((3, 8, 8), bool), "3 batch rows"),
    ],
)
def test_a_mask_that_does_not_fit_is_named(allowed, message):
    with pytest.raises((TypeError, ValueError), match=message):
        check_mask(zoo.attend, X, allowed)


def with_leaks(outputs, inputs):
    def fn(x):
        y = x.cumsum(0)
        y[outputs] += x[inputs]
        return y

    return fn


@pytest.mark.parametrize(
    "example", [zoo.vectors(3000, 2), np.arange(3000) % 50]
)
def test_a_long_text_is_cleared_in_t_plus_64_calls_and_60_mb(example):
    tracemalloc.start()
    report = check_causal(lambda x: x.cumsum(0), example)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report and report.coverage == 1 and report.calls <= 3000 + 64
    assert peak < 60e6


@pytest.mark.parametrize(
    ("outputs", "inputs"),
    [(np.arange(1023), np.arange(1, 1024)), (np.arange(1023), -1), (0, 1023)],
)
def test_a_plain_leak_fails_an_assertion_in_32_calls(outputs, inputs):
    calls = []

    def fn(x):
        calls.append(x)
        return with_leaks(outputs, inputs)(x)

    with pytest.raises(AssertionError, match=r"at least \d+ of 523776"):
        assert_causal(fn, zoo.vectors(1024, 4))
    assert len(calls) <= 32


@pytest.mark.parametrize("edge", [64, 128, 1408, 2048, 3968, 4095])
def test_64_calls_find_a_leak_at_the_edge_of_a_tile(edge):
    report = check_causal(
        with_leaks(edge - 1, edge), zoo.vectors(4096, 2), max_calls=64
    )
    assert report.leaks == [(edge - 1, edge)] and report.calls <= 64


def test_64_calls_find_a_leak_inside_every_tile_and_say_what_they_cover():
    x = zoo.vectors(4096, 2)
    first = np.arange(0, 4096, 128)
    assert not check_causal(with_leaks(first, first + 100), x, max_calls=64)
    report = check_causal(lambda x: x.cumsum(0), x, max_calls=64)
    assert report and report.calls <= 64 and 0.95 < report.coverage < 1
    assert f"covered {int(1000 * report.coverage) / 10}% of the" in str(report)
