import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from numpy.testing import assert_allclose, assert_array_equal

from readleft.attention import masked_attention
from readleft.masks import causal
from readleft.tiled import tiled_causal_attention

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def draw(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def direct(q, k, v):
    return masked_attention(q, k, v, causal(q.shape[-2], k.shape[-2]))[0]


def peak_bytes(x):
    tracemalloc.start()
    tiled_causal_attention(*x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


@given(
    mutually_broadcastable_shapes(num_shapes=3, max_dims=2, max_side=3),
    st.integers(1, 20),
    st.integers(0, 9),
    st.integers(1, 8),
    st.sampled_from([0, 1, 10, 1e4]),
)
def test_it_equals_the_direct_formula(shapes, queries, cached, block, scale):
    for_q, for_k, for_v = shapes.input_shapes
    q = draw(*for_q, queries, 4) * scale
    k = draw(*for_k, queries + cached, 4)[..., ::-1]
    v = draw(*for_v, queries + cached, 3)
    context = tiled_causal_attention(q, k, v, block)
    assert_allclose(context, direct(q, k, v), atol=1e-9, strict=True)


@pytest.mark.parametrize("length", [1, 127, 128, 129, 300])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, int])
def test_it_keeps_the_dtype_and_the_inputs(length, dtype):
    x = (2 * draw(3, length, 8)).astype(dtype)
    x.flags.writeable = False
    context = tiled_causal_attention(*x)
    margin = 100 * np.finfo(context.dtype).eps
    assert_allclose(context, direct(*x), atol=margin, strict=True)


@pytest.mark.parametrize("widest", "qkv")
def test_mixed_dtypes_give_the_widest(widest):
    args = {name: np.ones((2, 4), np.float32) for name in "qkv"}
    args[widest] = np.ones((2, 4), np.float64)
    assert tiled_causal_attention(**args).dtype == np.float64


@pytest.mark.parametrize("score", [-1e30, -200, -29, 29, 80, 200, 1e15, 1e30])
def test_equal_scores_of_any_size_give_the_running_mean(score):
    v = np.arange(300, dtype=np.float32)[:, None] * 1e6
    ones = np.ones_like(v)
    assert_allclose(tiled_causal_attention(score * ones, ones, v), v / 2, 1e-5)


@pytest.mark.parametrize("score", [-40, -29.9, 29.9, 40])
@pytest.mark.parametrize("value", [1e-24, 1e20])
def test_float32_values_survive_at_the_documented_limits(score, value):
    ones = np.ones((2048, 1), np.float32)
    context = tiled_causal_attention(score * ones, ones, value * ones)
    assert_allclose(context, value, rtol=1e-4)


@pytest.mark.parametrize(("query", "key"), [(1e30, 1e-25), (1.01e-9, 1e12)])
def test_a_tiny_vector_times_a_huge_one_does_not_overflow(query, key):
    v = np.array([[2], [4]], np.float32)
    q, k = np.full_like(v, query), np.full_like(v, key)
    assert tiled_causal_attention(q, k, v).tolist() == [[2], [3]]


@pytest.mark.parametrize("cached", [0, 250])
def test_a_long_key_does_not_overflow_later_rows(cached):
    q, k, v = draw(3, 2, 300, 8).astype(np.float32)
    q = q[:, cached:]
    k[:, 100] *= 1000
    assert_allclose(tiled_causal_attention(q, k, v), direct(q, k, v), atol=1e-4)


def test_a_huge_later_token_moves_no_earlier_bit():
    x = draw(3, 200, 8).astype(np.float32)
    before = tiled_causal_attention(*x)
    x[:, 150] = 1e6
    assert_array_equal(tiled_causal_attention(*x)[:150], before[:150])


def test_no_tokens_give_no_context():
    assert tiled_causal_attention(*draw(3, 0, 4)).shape == (0, 4)


def test_memory_is_linear_in_length():
    assert peak_bytes(draw(3, 2048, 8)) < 5 * peak_bytes(draw(3, 512, 8))


def test_float32_takes_about_half_the_memory_of_float64():
    x = draw(3, 512, 8)
    assert peak_bytes(x.astype(np.float32)) < 0.6 * peak_bytes(x)


@pytest.mark.parametrize(
    "shapes",
    [
        [(5, 2), (4, 2), (4, 2)],
        [(4, 2), (4, 2), (5, 2)],
        [(4, 3), (4, 2), (4, 2)],
    ],
)
def test_shapes_that_do_not_fit_are_named(shapes):
    with pytest.raises(ValueError, match="do not fit") as caught:
        tiled_causal_attention(*map(np.ones, shapes))
    assert all(str(shape) in str(caught.value) for shape in shapes)


def test_a_negative_block_is_refused():
    with pytest.raises(ValueError, match="block must be at least 1"):
        tiled_causal_attention(*draw(3, 4, 2), block=-1)


@pytest.mark.frameworks
def test_it_matches_pytorch():
    torch = pytest.importorskip("torch")
    x = draw(3, 2, 2, 300, 16)
    sdpa = torch.nn.functional.scaled_dot_product_attention
    expected = sdpa(*torch.from_numpy(x), is_causal=True).numpy()
    assert_allclose(tiled_causal_attention(*x), expected, atol=1e-12)
