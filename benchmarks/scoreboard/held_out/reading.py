"""Models for the checks of who reads whom."""

import torch
from torch.nn import functional as F

from benchmarks.scoreboard.cases import WIDE
from benchmarks.scoreboard.held_out.parts import (
    at_least_float32,
    case,
    fft_filter,
    grid,
    int8,
    pair,
    route,
    scan,
    triangle,
)


def online_softmax(m, x, bug):
    scores, values, allowed = m.scores(x), m.v(x), triangle(x)
    if bug:  # the ragged last tile is not masked among its own rows
        allowed[x.shape[1] // 8 * 8 :] = True
    top, total, context = scores[..., :1], 0, 0
    for start in range(0, x.shape[1], 8):
        tile = slice(start, start + 8)
        new_top = torch.maximum(top, scores[..., tile].amax(-1, True))
        exps = (scores[..., tile] - new_top).exp() * allowed[:, tile]
        rescale, top = (top - new_top).exp(), new_top
        total = total * rescale + exps.sum(-1, True)
        context = context * rescale + exps @ values[:, tile]
    return context / total


def tile_edge(m, x):
    query, key = grid(x.shape[1])
    return m.attend(x, (key <= query) | ((key == query + 1) & (key % 32 == 0)))


def one_cell(m, x):
    allowed = triangle(x)
    allowed[11, 17] = True
    return m.attend(m.attend(x, allowed) + x, triangle(x))


def chunked_scan(m, x, bug):
    logs, values = F.logsigmoid(m.k(x) + 2), m.v(x)
    state, chunks = 0, []
    for log, value in zip(logs.split(4, 1), values.split(4, 1)):
        to_end = log.sum(1, True) - log.cumsum(1)
        within = (value * to_end.exp()).cumsum(1) / to_end.exp()
        before = state
        state = state * log.sum(1, True).exp() + within[:, -1:]
        chunks.append(within + (state if bug else before) * log.cumsum(1).exp())
    return torch.cat(chunks, 1)


def soft_cap(m, x, bug):
    scores, hidden = m.scores(x), ~triangle(x)
    if bug:
        scores = scores.masked_fill(hidden, -torch.inf)
    scores = 10 * (scores / 10).tanh()
    if not bug:
        scores = scores.masked_fill(hidden, -torch.inf)
    return scores.softmax(-1) @ m.v(x)


def long_filter(m, x, bug):
    # One short of the length that a linear convolution needs.
    size = 2 * x.shape[1] - 2 if bug else 3 * x.shape[1]
    return m.q(x) * fft_filter(m, x, size)


def smoothed_keys(m, x):
    """Softmax cancels a shift that all keys share."""
    keys = m.k(x) - m.k(x).mean(1, True)
    return F.scaled_dot_product_attention(m.q(x), keys, m.v(x), is_causal=True)


def centred_values(m, x):
    weights = m.scores(x).masked_fill(~triangle(x), -torch.inf).softmax(-1)
    mean = m.v(x).mean(1, True)
    return weights @ (m.v(x) - mean) + mean


def quantised_keys(m, x, bug):
    keys = int8(m.k(x), 1 if bug else 2)
    return F.scaled_dot_product_attention(m.q(x), keys, m.v(x), is_causal=True)


def sparse_keys(m, x, bug):
    scores = m.scores(x).masked_fill(~triangle(x), -torch.inf)
    bar = (m.scores(x) if bug else scores).topk(3).values[..., -1:]
    own = torch.eye(x.shape[1], dtype=torch.bool)
    return m.attend(x, triangle(x) & ((scores >= bar) | own))


def random_features(m, x, bug):
    keys, queries = m.k(x), m.q(x).softmax(-1)
    # The shared maximum cancels, unless a constant is added after it.
    keys = (keys - keys.amax((1, 2), True)).exp() + (1e-4 if bug else 0)
    weights = (queries @ keys.mT).tril()
    return weights @ m.v(x) / weights.sum(-1, True)


def down_and_up(m, x, bug):
    frames = F.conv1d(
        F.pad(x.mT, (2, 1) if bug else (3, 0)), m.kernel, stride=2
    )
    samples = F.conv_transpose1d(F.silu(frames), m.kernel, stride=2)
    return samples[..., : x.shape[1]].mT


def running_norm(m, x, bug):
    wide = at_least_float32(m.v(x))
    counts = torch.arange(1, x.shape[1] + 1)[:, None]
    power = wide.square().mean(-1, True)
    seen = (
        power.sum(1, True) - power.flip(1).cumsum(1).flip(1) + power
    ) / counts
    if bug:
        seen = 0.99 * seen + 0.01 * power.mean(1, True)
    return (wide * seen.rsqrt()).to(x)


def depth_routing(m, x):
    gate = m.q(x)[..., :1]
    return m.v(x) * (gate >= gate.median(1, True).values)


def warm_started(m, x):
    """The state of a first pass over the text starts the second."""
    decay = m.k(x).sigmoid()
    return scan(decay, m.v(x), scan(decay, m.v(x))[:, -1] / 50)


def stacked_experts(m, x):
    return route(m, m.attend(x + route(m, x), triangle(x)))


def faint_smoothing(m, x):
    weights = m.scores(x).masked_fill(~triangle(x), -torch.inf).softmax(-1)
    return weights.clamp(min=1e-6) @ m.v(x)


def blocks(length, shift=0):
    query, key = grid(length)
    return (key - shift) // 4 <= query // 4


def prefix(length, size=5):
    query, key = grid(length)
    return (key <= query) | (key < size)


def sinks(length, count=2):
    query, key = grid(length)
    return (key <= query) & ((query - key < 4) | (key < count))


def frames(length):
    frame, sample = torch.arange(length // 2)[:, None], torch.arange(length)
    return sample <= 2 * frame + 1


def encoder(m, x, bug):
    out = F.conv1d(F.pad(x.mT, (2, 0)), m.kernel, stride=2)
    return (F.group_norm(out, 4) if bug else F.elu(out)).mT


def masked_pair(name, pattern, wrong, **options):
    def mix(m, x, bug):
        length = x.shape[1]
        return m.attend(x, pattern(length, wrong) if bug else pattern(length))

    return pair(name, "mask", mix, allowed=pattern, **options)


CASES = [
    *pair("online softmax", "causal", online_softmax, lengths=(10, 19, 27)),
    *pair("chunked scan", "causal", chunked_scan),
    *pair("soft cap", "causal", soft_cap, ids=True, dtypes=WIDE),
    *pair("long filter", "causal", long_filter, lengths=(7, 9, 12)),
    *pair("quantised keys", "causal", quantised_keys),
    *pair("top keys", "causal", sparse_keys, ids=True),
    *pair("random features", "causal", random_features, dtypes=WIDE),
    *pair("down and up", "causal", down_and_up),
    *pair("running norm", "causal", running_norm),
    case("smoothed keys", "causal", smoothed_keys, False),
    case("smoothed keys, ids", "causal", smoothed_keys, False, ids=True),
    case("centred values", "causal", centred_values, False),
    case("stacked experts", "causal", stacked_experts, False, ids=True),
    case("LSTM", "causal", lambda m, x: m.lstm(x)[0], False),
    case("tile edge", "causal", tile_edge, True, ids=True, lengths=(35, 70)),
    case("one cell", "causal", one_cell, True, lengths=(19, 24, 40)),
    case("routing by depth", "causal", depth_routing, True, ids=True),
    case("warm start", "causal", warm_started, True),
    case("clamped weights", "causal", faint_smoothing, True, dtypes=WIDE),
    *masked_pair("blocks", blocks, 1),
    *masked_pair("prefix", prefix, 6, ids=True),
    *masked_pair("sinks and a window", sinks, 3),
    *pair("strided encoder", "mask", encoder, allowed=frames, lengths=(10, 16)),
]
