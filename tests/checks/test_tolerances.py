"""Each tolerance gets a verdict right that is wrong without it."""

import numpy as np
import pytest
from checks import zoo

from readleft import check_causal, check_padding, check_prefix
from readleft.checks import judge, pytorch, scenes, ways

X32, X64 = zoo.vectors(2, 7, 16, dtype=np.float32), zoo.vectors(6, 4)


def causal(fn, example):
    return lambda: check_causal(fn, example, input_axis=-2)


def scrambled_future(x):
    """A large leak that looks different after the least nudge."""
    return x + np.sin(1e3 * zoo.shift(x.astype(float), 1)).astype(x.dtype)


def last_digit_follows_the_future(x):
    return np.where(zoo.shift(x, 1) > 0, np.nextafter(x, 2 * x), x)


def last_digits_follow_the_length(x):
    return x.cumsum(-2) * np.float32(1 + 2**-20 * (x.shape[-2] % 2))


def rounding_behind_ids():
    table, fn = X32[0], zoo.HONEST["FFT then tanh"]
    return check_causal(lambda ids: fn(table[ids]), [3, 0, 6, 2, 5, 1])


def rounding_of_a_deep_model():
    def fn(ids):
        y = X32[0][ids].cumsum(0)
        return y + np.float32(4e-5) * np.sin(1e4 * len(ids) * y)

    return check_prefix(fn, [3, 0, 6, 2, 5, 1])


def float32_outside_pytorch():
    torch = pytest.importorskip("torch")

    def fn(x):
        return x + torch.from_numpy(zoo.fft_conv(x.numpy().astype("float32")))

    return check_causal(fn, torch.from_numpy(X64))


def float16_outside_pytorch():
    torch = pytest.importorskip("torch")

    def fn(x):
        values = x.float().numpy().astype("float16")
        total = values.sum(1, keepdims=True)
        past = total - values[:, ::-1].cumsum(1)[:, ::-1]
        return x + torch.from_numpy(past).to(x.dtype)

    return check_causal(fn, torch.from_numpy(X32).bfloat16())


def a_model_that_magnifies_rounding():
    torch = pytest.importorskip("torch")

    def fn(x):
        suffix = x.flip(1).cumsum(1).flip(1)
        return (100 * (x.sum(1, keepdim=True) - suffix)).sin()

    return check_prefix(fn, torch.from_numpy(X32).bfloat16())


def a_rotary_table_in_16_bits():
    torch = pytest.importorskip("torch")
    from benchmarks.scoreboard.gpt import GPT

    torch.manual_seed(0)
    model = GPT(bug="positions count pads").bfloat16().eval()
    return check_padding(model, torch.randint(1, 40, (2, 20)))


def in_pytorch(*row):
    return pytest.param(*row, marks=pytest.mark.frameworks)


FLOAT16 = X64.astype(np.float16)
CASES = [
    (judge, "GROSS", np.inf, False, causal(scrambled_future, FLOAT16)),
    (judge, "LAST_DIGITS", 0, True, causal(last_digit_follows_the_future, X32)),
    (judge, "NEGLIGIBLE", 0, True, causal(zoo.HONEST["DFT and back"], X64)),
    (judge, "INSIDE_16", 0, True, causal(zoo.HONEST["FFT then tanh"], X32)),
    (judge, "INSIDE_32", 0, True, causal(zoo.HONEST["FFT in float32"], X64)),
    (judge, "IDS_ROUNDING", 0, True, rounding_behind_ids),
    (
        judge,
        "LOOKS",
        1,
        True,
        causal(zoo.HONEST["gated FFT"], zoo.vectors(2, 4, dtype=np.float32)),
    ),
    (judge, "MANY_LAYERS", 0, True, rounding_of_a_deep_model),
    (judge, "ALIKE", 0, False, causal(zoo.LEAKY["faint"], X32)),
    (scenes, "NUDGE", 0, True, causal(zoo.fft_conv, X32)),
    (
        ways,
        "REORDERING",
        0,
        True,
        lambda: check_prefix(last_digits_follow_the_length, X32),
    ),
    in_pytorch(judge, "AFTER_WIDENING", 0, True, float32_outside_pytorch),
    in_pytorch(judge, "BOTH_SIDES", 0, True, a_model_that_magnifies_rounding),
    in_pytorch(judge, "LEFT_NARROW", 0, True, float16_outside_pytorch),
    in_pytorch(pytorch, "DITHER", 0, True, a_rotary_table_in_16_bits),
]


@pytest.mark.parametrize(("module", "name", "off", "right", "check"), CASES)
def test_a_verdict_needs_it(module, name, off, right, check, monkeypatch):
    assert bool(check()) == right
    monkeypatch.setattr(module, name, off)
    assert bool(check()) != right
