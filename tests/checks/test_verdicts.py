"""Which functions are accused, which are cleared, and at which cells."""

import numpy as np
import pytest
from checks import zoo
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from readleft import check_causal

SHAPES = [(6, 4), (2, 7, 16), (20, 32)]
FLOATS = [np.float32, np.float64]
TABLE = zoo.vectors(50, 8, dtype=np.float32)
IDS = np.array([3, 44, 17, 17, 30, 8])

masks = st.integers(2, 9).flatmap(
    lambda length: arrays(bool, (length, length)).map(
        lambda allowed: allowed | np.eye(length, dtype=bool)
    )
)


def check(fn, vectors):
    """Some of these functions read no other token, so the axis is named."""
    return check_causal(fn, vectors, input_axis=-2)


def one_open_cell(length, i, j):
    allowed = zoo.triangle(length)
    allowed[i, j] = True
    return allowed


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", zoo.HONEST)
def test_an_honest_function_is_cleared(name, dtype):
    for shape in [(2, 4), (8, 1), *SHAPES]:
        report = check(zoo.HONEST[name], zoo.vectors(*shape, dtype=dtype))
        assert report.is_causal and report.leaks == [], report
        assert report.calls <= shape[-2] + 64


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", zoo.LEAKY)
def test_a_leaky_function_is_accused(name, dtype):
    for shape in SHAPES:
        report = check_causal(zoo.LEAKY[name], zoo.vectors(*shape, dtype=dtype))
        assert not report.is_causal and report.worst in report.leaks
        assert report.calls <= 3 * shape[-2] + 64


@pytest.mark.parametrize("name", sorted(zoo.HONEST.keys() - {"large values"}))
def test_an_honest_function_is_cleared_in_float16(name):
    example = zoo.vectors(6, 4, dtype=np.float16)
    assert check(zoo.HONEST[name], example).is_causal


@pytest.mark.parametrize("name", zoo.HONEST)
def test_an_honest_function_is_cleared_on_token_ids(name):
    assert check_causal(lambda ids: zoo.HONEST[name](TABLE[ids]), IDS).is_causal


@given(
    masks,
    st.sampled_from([np.float16, *FLOATS]),
    st.sampled_from([(), (1,), (3,), (2, 2)]),
    st.sampled_from([0, 1, 30]),
)
def test_the_leaks_are_exactly_the_open_cells(allowed, dtype, batch, scale):
    example = scale * zoo.vectors(*batch, len(allowed), 4, dtype=dtype)
    report = check(lambda x: zoo.attend(x, allowed), example)
    assert report.leaks == zoo.cells_above(allowed)


@given(masks)
def test_the_grid_is_the_mask_for_token_ids(allowed):
    ids = np.arange(len(allowed)) * 5
    report = check_causal(lambda ids: zoo.attend(TABLE[ids], allowed), ids)
    assert (report.grid == allowed).all()


@given(masks)
def test_the_open_cells_are_found_under_a_maximum(allowed):
    def pool(x):
        return np.where(allowed, x[:, 0], -np.inf).max(-1, keepdims=True)

    report = check(pool, zoo.vectors(len(allowed), 4))
    assert report.leaks == zoo.cells_above(allowed)


@pytest.mark.parametrize("cell", [(0, 1), (0, 63), (31, 40), (62, 63)])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_one_open_cell_of_a_long_mask_is_found(cell, dtype):
    allowed = one_open_cell(64, *cell)
    example = zoo.vectors(64, 8, dtype=dtype)
    report = check_causal(lambda x: x + zoo.attend(x, allowed), example)
    assert report.leaks == [cell]


@pytest.mark.parametrize("noisy", [zoo.fft_conv, zoo.total_minus_suffix])
def test_rounding_is_not_listed_beside_a_real_leak(noisy):
    def fn(x):
        return noisy(x) + zoo.attend(x, one_open_cell(8, 2, 5))

    example = zoo.vectors(8, 8, dtype=np.float32)
    assert check_causal(fn, example).leaks == [(2, 5)]


@pytest.mark.parametrize("fill", [0.0, 1.0, -7.5])
def test_a_constant_example_still_tells_them_apart(fill):
    example = np.full((5, 4), fill)
    assert check_causal(zoo.attend, example).is_causal
    assert check_causal(zoo.fft_conv, example).is_causal
    assert len(check_causal(zoo.LEAKY["no mask"], example).leaks) == 10


@pytest.mark.parametrize("ids", [[0, 1], [4, 4, 4, 5], [9, 2, 9, 2, 9]])
def test_two_distinct_ids_are_enough(ids):
    report = check_causal(lambda ids: zoo.attend(TABLE[ids], True), ids)
    assert report.leaks == zoo.cells_above(np.ones((len(ids),) * 2))


@pytest.mark.parametrize(
    ("dtype", "faint"), [(np.float64, 1e-9), (np.float32, 1e-5)]
)
def test_a_faint_leak_is_found_and_measured(dtype, faint):
    def fn(x):
        return zoo.attend(x) + faint * zoo.shift(x, 1)

    table = TABLE.astype(dtype)
    for report in (
        check_causal(fn, table[IDS]),
        check_causal(lambda ids: fn(table[ids]), IDS),
    ):
        assert report.leaks == [(i, i + 1) for i in range(5)]
        assert faint / 2 < report.size < 10 * faint


def test_a_finite_fill_is_found_in_float16():
    example = zoo.vectors(2, 8, 4, dtype=np.float16)
    assert not check_causal(zoo.LEAKY["fill of -1e4 added"], example).is_causal


def test_a_leak_through_one_id_of_the_example_is_found():
    def counts_down_to_the_stop(ids):
        stops_ahead = np.cumsum((ids == 17)[::-1])[::-1]
        return TABLE[ids] + stops_ahead[:, None]

    assert (0, 3) in check_causal(counts_down_to_the_stop, IDS).leaks


def test_a_leak_that_only_moves_minus_infinity_is_found():
    def keeps_the_best(x):
        return np.where(x == x.max(axis=0), 0.0, -np.inf)

    assert not check_causal(keeps_the_best, zoo.vectors(6, 8)).is_causal


def test_a_function_of_positive_numbers_is_judged():
    example = np.exp(zoo.vectors(6, 4))
    assert check_causal(lambda x: np.log(x).cumsum(0), example).is_causal
    assert not check_causal(lambda x: np.log(x)[::-1], example).is_causal


def test_a_reused_output_buffer_hides_nothing():
    buffer = np.empty((6, 4))

    def into_buffer(allowed):
        return lambda x: np.add(x, zoo.attend(x, allowed), out=buffer)

    example = zoo.vectors(6, 4)
    assert check_causal(into_buffer(zoo.triangle(6)), example).is_causal
    report = check_causal(into_buffer(one_open_cell(6, 1, 3)), example)
    assert report.leaks == [(1, 3)]


def test_one_quantisation_scale_for_all_tokens_leaks_in_float64():
    def quantised(x, axis):
        step = abs(x).max(axis=axis, keepdims=True) / 127
        return (x / step).round() * step

    x = np.random.default_rng(0).normal(size=(8, 16))
    assert not check_causal(lambda x: quantised(x, None), x).is_causal
    assert check(lambda x: quantised(x, -1), x).is_causal


def one_layer(seed, dtype, fill):
    rng = np.random.default_rng(seed)
    w_q, w_k = (rng.normal(size=(2, 16, 16)) / 4).astype(dtype)

    def attend(x):
        scores = (x @ w_q) @ (x @ w_k).T / 4
        return zoo.softmax(np.where(zoo.triangle(len(x)), scores, fill)) @ x

    return check_causal(attend, rng.normal(size=(12, 16)).astype(dtype))


@pytest.mark.parametrize(("dtype", "misses"), [("float32", 0), ("float16", 1)])
def test_a_finite_fill_is_found_in_one_layer(dtype, misses):
    """NumPy cannot be widened, and float16's scores may overflow first."""
    passes = [bool(one_layer(seed, dtype, -1e4)) for seed in range(8)]
    assert sum(passes) <= misses
    assert all(one_layer(seed, dtype, -np.inf) for seed in range(8))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("scale", [0.1, 0.3, 30])
@pytest.mark.parametrize(
    "name", ["zeroed after softmax", "softmax over queries"]
)
def test_a_leak_through_the_weights_alone_is_found(name, scale, dtype):
    def fn(x):
        return zoo.attend(x + zoo.LEAKY[name](x) / 4)

    for shape in [(6, 2), (2, 6, 4), (16, 8)]:
        assert not check_causal(fn, scale * zoo.vectors(*shape, dtype=dtype))
