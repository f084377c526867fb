"""A check leaves the model and the process as one ordinary call would."""

import copy

import pytest
from checks import layers
from checks.layers import LEAKY, WIDTH, Code, T, example, nn, torch

from readleft import (
    CannotJudge,
    check_causal,
    check_prefix,
    find_leaky_module,
)

pytestmark = [pytest.mark.frameworks, pytest.mark.usefixtures("seeded")]
WRAPS = [lambda m: m, lambda m: lambda x: m(x), lambda m: m.forward]


@pytest.mark.parametrize("wrap", WRAPS)
def test_the_mode_is_kept_and_reported(wrap):
    model, x = LEAKY["batch norm"](), example().requires_grad_()
    twin, seed = copy.deepcopy(model), torch.get_rng_state()
    twin(x)
    report = check_causal(wrap(model), x)
    assert not report.is_causal and "train mode" in str(report)
    assert model.training and torch.equal(seed, torch.get_rng_state())
    states = model.state_dict(), twin.state_dict()
    torch.testing.assert_close(*states, rtol=0, atol=0)
    assert all(p.grad is None for p in [x, *model.parameters()])

    report = check_causal(wrap(model.eval()), x, input_axis=1)
    assert report.is_causal and report.mode == "eval"
    model.parts[0].train()
    assert check_causal(wrap(model), x).mode == "mixed"


def test_dropout_is_refused_and_the_seed_is_kept():
    x, seed = example(), torch.get_rng_state()
    with pytest.raises(CannotJudge, match=r"model\.eval\(\)"):
        check_causal(nn.Dropout(0.1), x)
    assert torch.equal(seed, torch.get_rng_state())


class Drifts(nn.Module):
    def __init__(self, calls):
        super().__init__()
        self.register_buffer("offset", torch.zeros(()))
        self.calls = iter(range(calls))

    def forward(self, x):
        next(self.calls)
        self.offset += 1
        self.offset = self.offset + 1
        return x.flip(1) + self.offset


def test_every_call_after_the_first_starts_from_the_same_state():
    model = Drifts(999)
    assert check_causal(model, example()).leaks == [(0, 6), (1, 5), (2, 4)]
    assert model.offset == 2


@pytest.mark.parametrize("calls_before_the_end", [1, 20])
def test_an_error_leaves_no_hook_or_changed_buffer(calls_before_the_end):
    x, rehearsal = example(), Drifts(999)
    find_leaky_module(rehearsal, x)
    model = Drifts(next(rehearsal.calls) - calls_before_the_end)
    with pytest.raises((StopIteration, RuntimeError)):
        find_leaky_module(model, x)
    assert model.offset == 2 and torch.is_grad_enabled()
    assert not nn.modules.module._global_forward_hooks
    assert not nn.modules.module._global_forward_hooks_with_kwargs


class Grows(nn.Module):
    """Builds its mask on first use, and keeps tables by length."""

    def __init__(self):
        super().__init__()
        self.register_buffer("allowed", torch.ones(1, 1, dtype=torch.bool))
        self.size, self.tables, self.linear = 1, {}, nn.LazyLinear(WIDTH)

    def forward(self, x):
        if (length := x.shape[1]) > self.size:
            self.allowed = torch.ones(length, length, dtype=torch.bool).tril()
            self.size = length
        self.tables[length] = x.sum()
        mask = self.allowed[:length, :length]
        return layers.total_minus_suffix(
            layers.sdpa(self.linear(x), attn_mask=mask)
        )


@pytest.mark.parametrize("check", [check_causal, check_prefix])
def test_state_that_grows_on_first_use_is_judged_and_kept_whole(check):
    model, x = Grows(), example()
    assert check(model, x)
    assert model.size == len(model.allowed) == T
    assert {n: total.dtype for n, total in model.tables.items()} == {T: x.dtype}
    assert model(x).dtype == x.dtype


@pytest.mark.parametrize(
    "check", [check_causal, check_prefix, find_leaky_module]
)
def test_compiled_code_stays_compiled(check):
    runs = []

    def backend(graph, _):
        return lambda *inputs: runs.append(1) or graph(*inputs)

    torch.compiler.reset()
    model = Code(lambda x, f: f(x) + 0.01 * x.roll(-1, 1), layers.Attention())
    compiled = torch.compile(
        model, backend=backend, fullgraph=True, dynamic=False
    )
    model.parts[0].forward = lambda x: x.cumsum(1)
    found = check(compiled, example())
    assert found is not None and "Causal:" not in str(found)
    runs.clear()
    for length in 3, 4, 5, 6, T:
        compiled(torch.randn(2, length, WIDTH))
    assert len(runs) == 5


@pytest.mark.filterwarnings("ignore:.*flex_attention")
@pytest.mark.parametrize("ahead", [0, 1])
def test_flex_attention_is_judged_and_still_works(ahead):
    from torch.nn.attention.flex_attention import flex_attention

    def rule(score, batch, head, query, key):
        return torch.where(key <= query + ahead, score, -torch.inf)

    def attend(*qkv):
        return flex_attention(*qkv, score_mod=rule)

    qkv = tuple(torch.randn(1, 2, T, 16) for _ in "qkv")
    report = check_causal(attend, qkv)
    assert report.leaks == [(i, i + 1) for i in range(T - 1)] * ahead
    allowed = torch.ones(T, T, dtype=torch.bool).tril(ahead)
    expected = nn.functional.scaled_dot_product_attention(*qkv, allowed)
    torch.testing.assert_close(attend(*qkv), expected)
