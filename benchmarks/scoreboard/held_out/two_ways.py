"""Models for the checks that run one text in two ways."""

import torch
from torch.nn import functional as F

from benchmarks.scoreboard import cases
from benchmarks.scoreboard.cases import OTHER_CAUSE, PADS_READ, offsets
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


def sinusoids(positions, like):
    speeds = torch.logspace(0, -2, 8, dtype=at_least_float32(like).dtype)
    angles = positions[..., None] * speeds
    return torch.cat([angles.sin(), angles.cos()], -1).to(like)


def keys_of(real):
    return real[:, None] | torch.eye(real.shape[1], dtype=torch.bool)


def padded_scan(m, x, real, bug):
    decay, values = m.k(x).sigmoid(), m.v(x)
    return scan(decay, values if bug else values * real[..., None])


def padded_encoder(m, x, real, bug):
    positions = torch.arange(x.shape[1]) if bug else real.cumsum(1) - 1
    return m.attend(x + sinusoids(positions, x), keys_of(real))


def pooled_gate(m, x, real, bug):
    count = x.shape[1] if bug else real.sum(1).clamp(min=1)[:, None, None]
    mean = (x * real[..., None]).sum(1, True) / count
    return m.v(x) * m.q(mean).sigmoid()


def two_convolutions(m, x, real, bug):
    def convolve(x):
        return F.gelu(F.conv1d(x.mT, m.kernel[..., :3], padding=1).mT)

    hidden = convolve(x * real[..., None])
    return convolve(hidden if bug else hidden * real[..., None])


def pad_fill(m, x, real, bug):
    fill = -6 if bug else torch.finfo(x.dtype).min
    scores = m.scores(x).masked_fill(~real[:, None], fill)
    return route(m, x) + scores.softmax(-1) @ m.v(x)


def padded_filter(m, x, real):
    def hide(x):
        return x * real[..., None]

    # Subtract what the projection's bias adds at the pads.
    size = 2 * x.shape[1]
    bias = fft_filter(m, torch.zeros_like(x), size)
    return m.q(x) * (fft_filter(m, hide(x), size) - bias)


def packed_scan(m, x, documents, bug):
    # The bug clears the state one token late.
    keep = offsets(documents) != (1 if bug else 0)
    return scan(m.k(x).sigmoid() * keep[..., None], m.v(x))


def packed_mean(m, x, documents):
    """One running sum over the row, less its value where the document began."""
    values, places = at_least_float32(m.v(x)), offsets(documents)
    sums = values.cumsum(1)
    starts = (torch.arange(x.shape[1]) - places)[..., None].expand_as(sums)
    own = sums - (sums - values).gather(1, starts)
    return (own / (places[..., None] + 1)).to(x)


def packed_alibi(m, x, documents, bug):
    query, key = grid(x.shape[1])
    start = (key - offsets(documents))[..., None]
    allowed = (key <= query) & (key >= start - int(bug))
    return m.attend(x, allowed, (key - query).to(x) / 4)


def packed_shift(m, x, documents, bug):
    previous = F.pad(x, (0, 0, 1, -1))
    if not bug:
        previous = previous * (offsets(documents) > 0)[..., None]
    same = documents[:, None] == documents[..., None]
    return m.attend(0.9 * x + 0.1 * previous, same & triangle(x))


def latent_cache(flaw):
    """Keep the layer's inputs, and project keys from them at every step."""

    def mix(m, x, cache, bug=True):
        broken = flaw if bug else None
        past = 0 if cache is None else cache.shape[1]
        places = torch.arange(x.shape[1]) + past * (broken != cases.RESTART)
        x = x + sinusoids(places, x)
        seen = torch.cat([cache, x], 1) if past else x
        allowed = torch.ones(x.shape[1], seen.shape[1], dtype=torch.bool)
        if broken == cases.WRONG_CORNER:
            # A single token needs no mask, so plain decoding hides the bug.
            allowed = allowed.tril() if x.shape[1] > 1 else allowed
        elif not (past and broken == cases.NO_MASK):
            allowed = allowed.tril(past)
        return route(m, m.attend(x, allowed, keys=seen)) + x, seen

    return mix


def rolling_cache(m, x, cache, bug):
    seen = x if cache is None else torch.cat([cache, x], 1)
    query, key = grid(seen.shape[1])
    allowed = ((key <= query) & (query - key < 5))[-x.shape[1] :]
    return m.attend(x, allowed, keys=seen), seen[:, -3 if bug else -4 :]


def retention(m, x, state, bug):
    query, key = grid(x.shape[1])
    rate = x.new_tensor(0.875)
    q, k, v = m.q(x) / 4, m.k(x), m.v(x)
    out = (q @ k.mT * (rate ** (query - key).abs()).tril()) @ v
    memory = (k * rate ** query.flip(0)).mT @ v
    if state is not None:
        out = out + q @ state * rate ** (query + 1)
        memory = memory + state * rate ** (1 if bug else x.shape[1])
    return out, memory


def streamed_lstm(m, x, state, bug):
    if bug and state is not None:
        state = state[0], torch.zeros_like(state[1])
    return m.lstm(x, state)


def batch_experts(m, x, bug):
    return route(m, x, x.shape[1] // 2 if bug else None) + m.attend(
        x, triangle(x)
    )


def batch_quantised(m, x, bug):
    return m.attend(int8(x, (0, 1, 2) if bug else (1, 2)), triangle(x))


def flattened_rows(m, x, bug):
    rows = x.flatten(0, 1)[None] if bug else x
    return F.conv1d(F.pad(rows.mT, (3, 0)), m.kernel).mT.reshape(x.shape)


def stretched_positions(m, x, bug):
    length = x.shape[1]
    stretch = max(length / 8, 1) if bug else 2
    places = torch.arange(length, dtype=torch.float64) / stretch
    return m.attend(x + sinusoids(places, x), triangle(x))


def power_of_two_filter(m, x, bug):
    needed = x.shape[1] if bug else 2 * x.shape[1]
    return fft_filter(m, x, 1 << (needed - 1).bit_length())


CASES = [
    *pair("gated scan", "padding", padded_scan, PADS_READ, ids=True),
    *pair("sinusoids", "padding", padded_encoder, cases.POSITIONS_COUNT),
    *pair("pooled gate", "padding", pooled_gate),
    *pair("two convolutions", "padding", two_convolutions),
    *pair("finite fill", "padding", pad_fill, PADS_READ, ids=True),
    case("long filter", "padding", padded_filter, False),
    *pair("gated scan", "packing", packed_scan),
    *pair("ALiBi", "packing", packed_alibi, ids=True),
    *pair("token shift", "packing", packed_shift, ids=True),
    case("running mean", "packing", packed_mean, False),
    *pair(
        "latent cache",
        "cache",
        latent_cache(cases.RESTART),
        cases.RESTART,
        ids=True,
    ),
    *(
        case(f"latent cache, {flaw}", "cache", latent_cache(flaw), True, flaw)
        for flaw in (cases.WRONG_CORNER, cases.NO_MASK)
    ),
    *pair("rolling cache", "cache", rolling_cache, OTHER_CAUSE, ids=True),
    *pair("retention", "cache", retention, OTHER_CAUSE),
    *pair("LSTM", "cache", streamed_lstm, OTHER_CAUSE),
    *pair("sorted experts", "batch", batch_experts, ids=True),
    *pair("quantised activations", "batch", batch_quantised),
    *pair("flattened rows", "batch", flattened_rows),
    *pair("stretched positions", "prefix", stretched_positions, ids=True),
    *pair("FFT of a power of two", "prefix", power_of_two_filter),
]
