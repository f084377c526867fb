"""PyTorch modules: verdicts, state, and where the future gets in."""

import copy

import numpy as np
import pytest

from readleft import CannotJudge, check_causal, find_leaky_module

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional
pytestmark = pytest.mark.frameworks

T, WIDTH = 7, 16
TRIANGLE = torch.ones(T, T, dtype=torch.bool).tril()
DTYPES = [torch.float32, torch.float64, torch.bfloat16, torch.float16]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def example(dtype=torch.float32):
    return torch.randn(2, T, WIDTH).to(dtype)


def opened(*cells):
    allowed = TRIANGLE.clone()
    for cell in cells:
        allowed[cell] = True
    return allowed


class Code(nn.Module):
    """A module whose forward is `fn(x, *parts)`."""

    def __init__(self, fn, *parts):
        super().__init__()
        self.fn, self.parts = fn, nn.ModuleList(parts)

    def forward(self, x):
        return self.fn(x, *self.parts)


class Attention(nn.Module):
    def __init__(self, allowed=TRIANGLE, fill=-torch.inf):
        super().__init__()
        self.qkv, self.drop = nn.Linear(WIDTH, 3 * WIDTH), nn.Dropout(0.0)
        self.allowed, self.fill = allowed, fill

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (3, 2, -1)).permute(2, 0, 3, 1, 4)
        scores = (q / 8**0.5 @ k.mT).masked_fill(~self.allowed, self.fill)
        return (self.drop(scores.softmax(-1)) @ v).transpose(1, 2).flatten(2)


def block(layer):
    parts = nn.LayerNorm(WIDTH), layer, nn.Linear(WIDTH, WIDTH)
    return Code(lambda x, norm, f, out: x + out(f(norm(x))), *parts)


def channels_first(*layers):
    return Code(lambda x, f: f(x.mT).mT, nn.Sequential(*layers))


def fft_conv():
    kernel = torch.randn(T, WIDTH)

    def conv(x):
        a, b = (torch.fft.rfft(y.float(), 2 * T, -2) for y in (x, kernel))
        return torch.fft.irfft(a * b, 2 * T, -2)[:, :T].to(x.dtype)

    return Code(conv)


def linear_attention(x):
    keys = F.elu(x) + 1
    memory = (keys[..., None] * x[..., None, :]).cumsum(1)
    total = (keys * keys.cumsum(1)).sum(-1, keepdim=True)
    return (keys[..., None] * memory).sum(-2) / (total + 1e-6)


def experts(x, gate, *layers, capacity=None):
    scores, out = gate(x).softmax(-1), torch.zeros_like(x)
    for index, layer in enumerate(layers):
        chosen = scores.argmax(-1) == index
        if capacity:
            score = scores[..., index]
            chosen = score >= score.topk(capacity).values[:, -1:]
        out[chosen] += layer(x[chosen]) * scores[chosen][:, index, None]
    return out


def mixture(**options):
    layers = [nn.Linear(WIDTH, WIDTH) for _ in range(3)]
    return Code(lambda *a: experts(*a, **options), nn.Linear(WIDTH, 3), *layers)


def encoder(mask, **options):
    layer = nn.TransformerEncoderLayer(WIDTH, 2, 32, 0.0, batch_first=True)
    return Code(lambda x, f: f(x, mask, **options), layer)


def recurrent(**options):
    gru = nn.GRU(WIDTH, WIDTH // 2, batch_first=True, **options)
    return Code(lambda x, f: f(x)[0], gru)


def sdpa(x, **options):
    return F.scaled_dot_product_attention(x, x, x, **options)


HONEST = {
    "attention": Attention,
    "kernel": lambda: Code(lambda x: sdpa(x, is_causal=True)),
    "layer norm before a fill": lambda: block(Attention(fill=-1e4)),
    "encoder layer": lambda: encoder(~TRIANGLE).eval(),
    "GRU": recurrent,
    "linear attention": lambda: Code(linear_attention),
    "token choice": lambda: nn.Sequential(block(mixture()), block(Attention())),
    "deep FFT": lambda: nn.Sequential(*(block(fft_conv()) for _ in range(4))),
    "left-padded convolution": lambda: channels_first(
        nn.ZeroPad1d((2, 0)), nn.Conv1d(WIDTH, 4, 3), nn.ReLU(inplace=True)
    ),
    "scaled down and up": lambda: Code(
        lambda x: (x / x.abs().max()).cumsum(1) * x.abs().max()
    ),
    "mean added and removed": lambda: Code(
        lambda x: x + x.mean(1, keepdim=True) - x.mean(1, keepdim=True)
    ),
    "batch norm in eval": lambda: channels_first(nn.BatchNorm1d(WIDTH)).eval(),
}
LEAKY = {
    "one cell": lambda: block(Attention(opened((2, 5)))),
    "fill": lambda: Attention(fill=-1e4),
    "0/1 mask": lambda: Code(lambda x: sdpa(x, attn_mask=TRIANGLE.to(x))),
    "hint with no mask": lambda: encoder(None, is_causal=True).eval(),
    "bidirectional": lambda: recurrent(bidirectional=True),
    "expert choice": lambda: block(mixture(capacity=3)),
    "centred": lambda: channels_first(nn.Conv1d(WIDTH, 4, 3, padding=1)),
    "max pool": lambda: channels_first(nn.MaxPool1d(3, 1, 1)),
    "group norm": lambda: channels_first(nn.GroupNorm(2, WIDTH)),
    "batch norm": lambda: channels_first(nn.BatchNorm1d(WIDTH)),
    "squeeze and excite": lambda: Code(
        lambda x, f: x * f(x.mean(1, keepdim=True)).sigmoid(),
        nn.Linear(WIDTH, WIDTH),
    ),
    "sorted": lambda: Code(lambda x: x.sort(1).values),
    "chunk means": lambda: Code(
        lambda x: (
            F.avg_pool1d(x.mT, 2, ceil_mode=True)[..., torch.arange(T) // 2].mT
        )
    ),
    "view for transpose": lambda: Code(lambda x: x.mT.reshape(x.shape)),
}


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


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_outputs_on_a_device_are_compared_there(dtype):
    fetches = []

    class OnDevice(torch.Tensor):
        is_cpu = False

        def numpy(self, **options):
            fetches.append(self.ndim == 3)  # a whole output
            return super().numpy(**options)

    def check(model):
        fetches.clear()
        model, x = model.to(dtype), example(dtype)
        return check_causal(lambda x: model(x).as_subclass(OnDevice), x)

    assert check(LEAKY["one cell"]()).leaks == [(2, 5)]
    assert check(HONEST["deep FFT"]()).is_causal
    report = check(block(Attention()))
    assert report.is_causal and 0 < sum(fetches) < report.calls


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
