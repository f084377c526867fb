"""PyTorch modules: verdicts, state, and where the future gets in."""

import copy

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
    assert check_causal(model, example(dtype)).is_causal == (name in HONEST)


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
    assert "finite fill" in report.cause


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


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: lambda x: m(x)])
def test_the_mode_is_kept_and_reported(wrap):
    model, x = LEAKY["batch norm"](), example().requires_grad_()
    pending = model(x).sum()
    state, seed = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    report = check_causal(wrap(model), x)
    assert not report.is_causal and "train mode" in str(report)
    assert model.training and torch.equal(seed, torch.get_rng_state())
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
    assert all(p.grad is None for p in [x, *model.parameters()])
    pending.backward()  # fails if a buffer was written in place

    report = check_causal(wrap(model.eval()), x)
    assert report.is_causal and report.mode == "eval"
    model.parts[0].train()
    assert check_causal(wrap(model), x).mode == "mixed"


def test_dropout_is_refused_and_the_seed_is_kept():
    x, seed = example(), torch.get_rng_state()
    with pytest.raises(CannotJudge, match=r"model\.eval\(\)"):
        check_causal(nn.Dropout(0.1), x)
    assert torch.equal(seed, torch.get_rng_state())


class Drifts(nn.Module):
    def __init__(self, fail_at=None):
        super().__init__()
        self.register_buffer("offset", torch.zeros(()))
        self.calls, self.fail_at = 0, fail_at

    def forward(self, x):
        self.calls += 1
        self.offset += 1
        self.offset = self.offset + 1
        if self.calls == self.fail_at:
            raise RuntimeError("out of memory")
        return x.flip(1) + self.offset


def test_every_call_starts_from_the_same_buffers():
    model = Drifts()
    buffer = model.offset
    assert check_causal(model, example()).leaks == [(0, 6), (1, 5), (2, 4)]
    assert model.offset is buffer and buffer == 0


@pytest.mark.parametrize("calls_before_the_end", [0, 9])
def test_an_error_leaves_no_hook_or_changed_buffer(calls_before_the_end):
    x, rehearsal = example(), Drifts()
    find_leaky_module(rehearsal, x)
    model = Drifts(fail_at=rehearsal.calls - calls_before_the_end)
    with pytest.raises(RuntimeError, match="out of memory"):
        find_leaky_module(model, x)
    assert model.offset == 0 and torch.is_grad_enabled()
    assert not nn.modules.module._has_any_global_hook()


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


def test_a_leak_in_the_top_forward_is_named_by_the_empty_string():
    model = Code(lambda x, f: f(x) - x.mean(1, keepdim=True), linear())
    assert find_leaky_module(model, example()) == ""


def test_only_a_module_can_be_searched():
    with pytest.raises(TypeError, match=r"torch\.nn\.Module"):
        find_leaky_module(np.cumsum, [1.0, 2.0])
