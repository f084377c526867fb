import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from readleft.attention import causal_self_attention, masked_attention, softmax


def draw(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def floats(*shape):
    return arrays(float, shape, elements=st.floats(-5, 5))


@pytest.mark.parametrize("shift", [0, 1e4, -1e4])
def test_softmax_gives_shares_whatever_the_shift(shift):
    scores = np.array([[0, math.log(3), -np.inf], [1, 1, 1]]) + shift
    assert_allclose(softmax(scores), [[0.25, 0.75, 0], [1 / 3] * 3])


def test_causal_self_attention_gives_the_lessons_figures(pytestconfig):
    path = pytestconfig.rootpath / "data" / "greenhouse_token_vectors.csv"
    vectors = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 5))
    context, weights = causal_self_attention(vectors)
    assert weights[2].round(3).tolist() == [0.29, 0.337, 0.374, 0, 0, 0]
    assert context[2].round(3).tolist() == [0.596, 0.496, 0.075, 0.092]


@given(floats(2, 3, 5, 4), st.integers(0, 4))
def test_an_edit_moves_its_own_output_and_no_earlier_one(vectors, position):
    edited = vectors.copy()
    edited[..., position, :] = 9
    before, _ = causal_self_attention(vectors)
    after, _ = causal_self_attention(edited)
    assert_array_equal(before[..., :position, :], after[..., :position, :])
    assert (before[..., position, :] != after[..., position, :]).all()


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, bool])
def test_integer_vectors_give_what_their_floats_give(dtype):
    x = np.array([[1, 1, 0], [120, 127, 127], [12, 0, 11]]).astype(dtype)
    expected = causal_self_attention(x.astype(float))
    assert_array_equal(causal_self_attention(x), expected)
    assert_allclose(masked_attention(x, x, x, np.tri(3, dtype=bool)), expected)


def test_no_keys_is_an_error_that_says_so():
    with pytest.raises(ValueError, match=r"at least one key, got k \(0, 4\)"):
        masked_attention(draw(1, 4), draw(0, 4), draw(0, 4), True)


def test_a_later_token_weighs_exactly_zero_and_not_by_underflow():
    with np.errstate(under="raise"):  # exp(-1e9) raises, exp(-inf) does not
        _, weights = causal_self_attention(np.ones((2, 4)))
    assert weights.tolist() == [[1, 0], [0.5, 0.5]]


def test_a_blocked_key_loses_to_an_open_one_however_low_its_score():
    q, k = np.ones((1, 1)), np.array([[-1e300], [0]])
    _, weights = masked_attention(q, k, k, np.array([True, False]))
    assert weights.tolist() == [[1, 0]]


@given(floats(3, 2), floats(4, 2), floats(4, 5), arrays(bool, (3, 4)))
def test_any_mask_matches_a_loop_over_the_open_keys(q, k, v, allowed):
    expected = np.zeros((3, 4))
    for query, key in np.argwhere(allowed):
        expected[query, key] = math.exp(q[query] @ k[key] / math.sqrt(2))
    for row in expected:
        row /= row.sum() or 1
    context, weights = masked_attention(q, k, v, allowed)
    assert_allclose(weights, expected)
    assert_allclose(context, expected @ v, atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_dtype_is_kept_and_an_empty_row_is_zeros(dtype):
    x = np.full((2, 4), 300, dtype)  # its scores overflow 16 bits
    allowed = np.array([[False, False], [True, True]])
    context, weights = masked_attention(x, x, x, allowed)
    assert context.dtype == weights.dtype == dtype
    assert weights.tolist() == [[0, 0], [0.5, 0.5]]
    assert context.tolist() == [[0] * 4, [300] * 4]


@pytest.mark.parametrize("widest", "qkv")
def test_mixed_dtypes_give_the_widest(widest):
    args = {name: np.ones((2, 4), np.float32) for name in "qkv"}
    args[widest] = np.ones((2, 4), np.float64)
    context, weights = masked_attention(**args, allowed=True)
    assert context.dtype == weights.dtype == np.float64


def test_plain_true_opens_every_cell_and_integers_give_floats():
    zeros, v = np.zeros((2, 1), int), np.array([[1], [2]])
    assert masked_attention(zeros, zeros, v, True)[0].tolist() == [[1.5]] * 2


@pytest.mark.parametrize(
    ("allowed", "error", "message"),
    [
        (np.tri(3), TypeError, r"\(2, 3, 3\).*float64.*\(3, 3\)"),
        (np.tri(3, dtype=int), TypeError, "booleans.*int"),
        (None, TypeError, "booleans"),
        (np.tri(4, dtype=bool), ValueError, r"\(4, 4\).*\(2, 3, 3\)"),
        (np.ones((3, 1), bool), ValueError, "give each key a column"),
        (np.ones(1, bool), ValueError, "give each key a column"),
        (np.ones((2, 3), bool), ValueError, r"\(2, 3\).*\(2, 3, 3\)"),
        (
            np.ones((2, 1, 3, 3), bool),
            ValueError,
            r"\(2, 1, 3, 3\).*\(2, 3, 3\)",
        ),
    ],
)
def test_a_wrong_mask_is_refused_with_the_shapes(allowed, error, message):
    x = draw(2, 3, 4)
    with pytest.raises(error, match=message):
        masked_attention(x, x, x, allowed)


@pytest.mark.frameworks
@pytest.mark.parametrize("shape", [(5, 7), (2, 1, 1, 7), (2, 3, 5, 7), (1, 7)])
def test_masked_attention_matches_pytorch(shape):
    torch = pytest.importorskip("torch")
    args = (
        draw(2, 3, 5, 4),
        draw(2, 3, 7, 4),
        draw(2, 3, 7, 6),
        draw(*shape) > 0,
    )
    sdpa = torch.nn.functional.scaled_dot_product_attention
    expected = sdpa(*map(torch.from_numpy, args))
    assert_allclose(masked_attention(*args)[0], expected.numpy(), atol=1e-12)


@pytest.mark.frameworks
def test_causal_self_attention_matches_pytorch():
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(draw(2, 3, 5, 4)).float()
    sdpa = torch.nn.functional.scaled_dot_product_attention
    context, _ = causal_self_attention(x.numpy())
    assert context.dtype == np.float32
    assert_allclose(context, sdpa(x, x, x, is_causal=True).numpy(), atol=1e-6)
