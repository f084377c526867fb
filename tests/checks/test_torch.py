"""PyTorch modules: verdicts, state, and where the future gets in."""

import numpy as np
import pytest
from checks.layers import (
    DTYPES,
    HONEST,
    LEAKY,
    TRIANGLE,
    WIDTH,
    Attention,
    Code,
    F,
    T,
    block,
    channels_first,
    example,
    fft_conv,
    language_model,
    nn,
    opened,
    torch,
)

from readleft import CannotJudge, check_causal, find_leaky_module

pytestmark = [pytest.mark.frameworks, pytest.mark.usefixtures("seeded")]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", HONEST | LEAKY)
def test_the_verdict_is_right_in_every_precision(name, dtype):
    model = (HONEST | LEAKY)[name]().to(dtype)
    report = check_causal(model, example(dtype), input_axis=1)
    assert report.is_causal == (name in HONEST)


@pytest.mark.parametrize("name", ["deep FFT", "token choice", "one cell"])
def test_autocast_inside_does_not_change_the_verdict(name):
    model = (HONEST | LEAKY)[name]()

    def fn(x):
        with torch.autocast("cpu", torch.bfloat16):
            return model(x).double()

    assert check_causal(fn, example()).is_causal == (name in HONEST)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_open_cells_are_exact_for_vectors_and_ids(dtype):
    model = block(Attention(opened((0, 6), (4, 5)))).to(dtype)
    on_ids = nn.Sequential(nn.Embedding(30, WIDTH, dtype=dtype), model)
    assert check_causal(model, example(dtype)).leaks == [(0, 6), (4, 5)]
    assert check_causal(on_ids, [[*range(T)]]).leaks == [(0, 6), (4, 5)]


WEAK = {
    "zeroed after softmax": lambda x: (x @ x.mT / WIDTH).softmax(-1).tril() @ x,
    "gated by the mean": lambda x: x * x.mean(1, keepdim=True).sigmoid(),
    "faint": lambda x: x + 0.05 * x.roll(-1, 1),
}


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", WEAK)
def test_a_weak_leak_behind_token_ids_is_found_and_placed(name, dtype):
    model = language_model(Code(WEAK[name])).to(dtype)
    assert find_leaky_module(model, torch.randint(30, (1, T))) == "1.parts.1"


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", ["total minus suffix", "renormalised"])
def test_rounding_behind_token_ids_is_cleared(name, dtype):
    model = language_model(HONEST[name]()).to(dtype)
    report = check_causal(model, torch.randint(30, (2, T)))
    assert report.is_causal and report.size > 0


def test_a_finite_fill_is_found_in_a_long_row_of_bfloat16():
    model = Attention(torch.ones(48, 48).tril().bool(), fill=-1e4).bfloat16()
    report = check_causal(model, torch.randn(1, 48, WIDTH).bfloat16())
    assert "finite mask value" in report.cause


def test_a_leak_that_only_moves_minus_infinity_is_found_in_bfloat16():
    def keeps_the_best(x):
        return x.masked_fill(x < x.amax(1, keepdim=True), -torch.inf)

    assert not check_causal(keeps_the_best, example(torch.bfloat16)).is_causal


def test_a_leak_in_the_last_digits_of_bfloat16_is_found():
    def fn(x):
        return x + 0.02 * x.mean(1, keepdim=True) * T**0.5

    embed = nn.Embedding(30, WIDTH, dtype=torch.bfloat16)
    ids = torch.randint(30, (2, T))
    assert not check_causal(lambda ids: fn(embed(ids)), ids).is_causal


def sequence_first(allowed):
    def fn(x, attention):
        x = x.transpose(0, 1)
        return attention(x, x, x, attn_mask=~allowed)[0].transpose(0, 1)

    return Code(fn, nn.MultiheadAttention(WIDTH, 2))


def linear():
    return nn.Linear(WIDTH, WIDTH)


CULPRITS = {
    "1.parts.1": lambda: [block(Attention()), LEAKY["one cell"]()],
    "0.parts.1": lambda: [
        block(Attention(opened((0, 1)))),
        block(Attention(TRIANGLE | True)),
    ],
    "1": lambda: [fft_conv(), Attention(fill=-1e9), linear()],
    "1.parts.0": lambda: [sequence_first(TRIANGLE), sequence_first(TRIANGLE.T)],
    "0.parts.0.2": lambda: [
        channels_first(
            nn.ZeroPad1d((2, 0)), nn.Conv1d(WIDTH, 4, 3), nn.BatchNorm1d(4)
        )
    ],
    # Plain code between two calls of one module, the second by keyword.
    "2": lambda: [
        linear(),
        linear(),
        Code(lambda x, f: f(input=f(x).roll(-1, 1)), linear()),
    ],
    # The first convolution reads ahead, but its parent delays the result.
    "1.parts.0.0": lambda: [
        Code(lambda x, f: F.pad(f(x), (0, 0, 1, -1)), centred(WIDTH)),
        centred(4),
    ],
    "0.parts.0": lambda: [LEAKY["hint with no mask"]()],
    None: lambda: [block(Attention()), fft_conv()],
}


def centred(width):
    return channels_first(nn.Conv1d(WIDTH, width, 3, padding=1))


@pytest.mark.parametrize("name", CULPRITS)
def test_the_first_leaky_submodule_is_named(name):
    model = nn.Sequential(*CULPRITS[name]())
    assert find_leaky_module(model, example()) == name


def test_a_leak_outside_every_submodule_still_gets_a_name():
    model = Code(lambda x, f: f(x) - x.mean(1, keepdim=True), linear())
    assert find_leaky_module(model, example()) == "Code.forward"
    inner = linear()
    assert (
        find_leaky_module(lambda x: inner(x).flip(1), example()) == "<lambda>"
    )


def test_a_lambda_and_a_mapping_are_searched_too():
    model = nn.Sequential(linear(), LEAKY["one cell"]())
    assert find_leaky_module(lambda x: model(2 * x), example()) == "1.parts.1"
    assert find_leaky_module(model, {"input": example()}) == "1.parts.1"


@pytest.mark.parametrize(
    ("fn", "shape"),
    [
        (
            lambda: nn.TransformerEncoderLayer(16, 2, 32, 0.0).eval(),
            (10, 2, 16),
        ),
        (lambda: nn.LSTM(16, 8, bidirectional=True), (10, 2, 16)),
        (
            lambda: nn.Sequential(nn.ZeroPad1d((2, 0)), nn.Conv1d(4, 4, 3)),
            (2, 4, 9),
        ),
        (
            lambda: nn.Sequential(nn.ZeroPad1d((2, 0)), nn.Conv1d(4, 6, 3)),
            (2, 4, 9),
        ),
    ],
)
def test_a_default_axis_that_is_no_sequence_gets_no_verdict(fn, shape):
    with pytest.raises(CannotJudge, match="input_axis"):
        check_causal(fn(), torch.randn(shape))


def test_queries_keys_and_values_are_edited_together():
    q, k, v = (torch.randn(2, 2, T, 4) for _ in "qkv")
    sdpa = F.scaled_dot_product_attention
    with pytest.raises(CannotJudge, match="No position reads another"):
        check_causal(lambda q: sdpa(q, k, v), q)
    assert "no mask" in check_causal(sdpa, (q, k, v)).cause
    assert check_causal(lambda *x: sdpa(*x, is_causal=True), (q, k, v))
    with pytest.raises(CannotJudge, match="dropout_p"):
        check_causal(lambda *x: sdpa(*x, dropout_p=0.5), (q, k, v))


def test_only_a_module_can_be_searched():
    with pytest.raises(TypeError, match=r"torch\.nn\.Module"):
        find_leaky_module(np.cumsum, [1.0, 2.0])
