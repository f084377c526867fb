"""A residual layer around a mixer, and the pieces that mixers share."""

import torch
from torch import nn

from benchmarks.scoreboard.cases import VOCABULARY, WIDTH, Case, torch_builder


class Layer(nn.Module):
    """`mix(layer, x, *extra)` may use any of this layer's weights."""

    def __init__(self, mix):
        super().__init__()
        self.mix, self.norm = mix, nn.RMSNorm(WIDTH, eps=1e-6)
        self.embed = nn.Embedding(VOCABULARY, WIDTH)
        self.q, self.k, self.v, self.out = (
            nn.Linear(WIDTH, WIDTH) for _ in range(4)
        )
        self.kernel = nn.Parameter(torch.randn(WIDTH, WIDTH, 4) / 8)
        self.experts = nn.Parameter(torch.randn(6, WIDTH, WIDTH) / 4)
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)

    def scores(self, x, keys=None):
        return self.q(x) @ self.k(x if keys is None else keys).mT / 4

    def attend(self, x, allowed, bias=0, keys=None):
        scores = (self.scores(x, keys) + bias).masked_fill(~allowed, -torch.inf)
        return scores.softmax(-1) @ self.v(x if keys is None else keys)

    def forward(self, x, *extra):
        x = x if x.is_floating_point() else self.embed(x)
        mixed = self.mix(self, self.norm(x), *extra)
        if isinstance(mixed, tuple):
            return x + self.out(mixed[0]), mixed[1]
        return self.out(mixed) + (x if x.shape == mixed.shape else 0)


def case(
    name, check, mix, faulty, cause=None, ids=False, allowed=None, **options
):
    def keywords(length):
        return {"allowed": allowed(length)} if allowed else {}

    build = torch_builder(
        lambda dtype: Layer(mix).to(dtype).eval(), ids, keywords, 3
    )
    return Case(name, f"check_{check}", build, faulty, cause, **options)


def pair(name, check, mix, cause=None, **options):
    """The honest model, and its twin with `bug=True`."""

    def twin(bug):
        def bound(*arguments):
            return mix(*arguments, bug=bug)

        label = f"{name}, {'faulty' if bug else 'honest'}"
        return case(label, check, bound, bug, cause if bug else None, **options)

    return twin(False), twin(True)


def grid(length):
    return torch.arange(length)[:, None], torch.arange(length)


def triangle(x):
    query, key = grid(x.shape[1])
    return key <= query


def at_least_float32(x):
    return x.to(torch.promote_types(x.dtype, torch.float32))


def scan(decay, values, state=0):
    states = []
    for step in range(values.shape[1]):
        state = decay[:, step] * state + values[:, step]
        states.append(state)
    return torch.stack(states, 1)


def route(m, x, capacity=None):
    """Sort the tokens by expert, run each group, and add them back."""
    tokens = x.flatten(0, 1)
    top, chosen = m.q(tokens)[:, :6].topk(2)
    weights, out = top.softmax(-1).flatten(), torch.zeros_like(tokens)
    order = chosen.flatten().argsort(stable=True)
    sizes = chosen.flatten().bincount(minlength=6).tolist()
    for expert, slots in zip(m.experts, order.split(sizes)):
        slots = slots[:capacity]
        result = (tokens[slots // 2] @ expert).tanh() * weights[slots, None]
        out = out.index_add(0, slots // 2, result)
    return out.view_as(x)


def fft_filter(m, x, size):
    wide = at_least_float32(m.v(x))
    rates = m.kernel[:, 0, 0].abs().to(wide) + 0.1
    taps = (-torch.arange(x.shape[1])[:, None] * rates).exp()
    spectrum = torch.fft.rfft(wide, size, 1) * torch.fft.rfft(taps, size, 0)
    return torch.fft.irfft(spectrum, size, 1)[:, : x.shape[1]].to(x)


def int8(x, axes):
    step = x.abs().amax(axes, keepdim=True).clamp(min=1e-2) / 127
    return (x / step).round() * step
