# --8<-- [start:imports]
from functools import partial
from itertools import product
# --8<-- [end:imports]

import numpy as np

from readleft.attention import masked_attention
from readleft.masks import causal, packed, padding
from readleft.plots import heatmaps
from snippets.core.attention import vectors


# --8<-- [start:rope]
def rope(x, positions):  # (..., T, d_k) and (..., T)
    half = x.shape[-1] // 2
    a, b = x[..., :half], x[..., half:]  # a[i] and b[i] are a pair
    speeds = 10_000 ** (-np.arange(half) / half)  # one for each pair
    angles = np.asarray(positions)[..., None] * speeds
    cos, sin = np.cos(angles), np.sin(angles)
    return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1)
    # --8<-- [end:rope]


# --8<-- [start:attend]
def attend(x, positions, allowed):
    rotated = rope(x, positions)  # the queries and keys, not the values
    return masked_attention(rotated, rotated, x, allowed)[0]
    # --8<-- [end:attend]


# --8<-- [start:draw]
repeated = np.tile(vectors[1], (6, 1))  # one token, six times
for start in (0, 100):
    positions = start + np.arange(6)
    rotated = rope(repeated, positions)
    scores = np.where(causal(6), rotated @ rotated.T / 4**0.5, -np.inf)
    heatmaps({f"Positions {start} to {start + 5}": scores}, positions)
# --8<-- [end:draw]

# --8<-- [start:absolute]
table = np.random.default_rng(0).normal(0, 0.5, (6, 4))  # a row per position


def attend_absolute(x, positions, allowed):
    x = x + table[positions]
    return masked_attention(x, x, x, allowed)[0]
    # --8<-- [end:absolute]


# --8<-- [start:errors]
def errors(x, positions, allowed):
    for model in (attend, attend_absolute):
        alone = model(x[-4:], np.arange(4), causal(4))
        yield f"{abs(model(x, positions, allowed)[-4:] - alone).max():.2f}"
        # --8<-- [end:errors]


# --8<-- [start:padded]
def by_slot(real):
    return np.arange(real.shape[-1])


def by_token(real):
    return (real.cumsum(axis=-1) - 1).clip(min=0)


padded = np.vstack([np.ones((2, 4)), vectors[2:]])  # two padding tokens first
real = np.array([False, False, True, True, True, True])

print("counted | real tokens get | error, RoPE | error, absolute")
for count in (by_slot, by_token):
    found = errors(padded, count(real), causal(6) & padding(real))
    print(count.__name__, count(real)[real], *found, sep=" | ")
# --8<-- [end:padded]


# --8<-- [start:two_steps]
def two_steps(x, real, prefill, decoding):
    prompt, new = x[..., :-1, :], x[..., -1:, :]
    allowed = causal(x.shape[-2]) & padding(real)

    keys = rope(prompt, prefill(real)[..., :-1])  # cached as they are
    early, _ = masked_attention(keys, keys, prompt, allowed[..., :-1, :-1])

    query = rope(new, decoding(real)[..., -1:])
    keys = np.concatenate([keys, query], axis=-2)
    last, _ = masked_attention(query, keys, x, allowed[..., -1:, :])
    return np.concatenate([early, last], axis=-2)
    # --8<-- [end:two_steps]


# --8<-- [start:wrong]
alone = attend(vectors[2:], np.arange(4), causal(4))
mixed = partial(two_steps, prefill=by_token, decoding=by_slot)

print("positions:", by_token(real)[2:-1], "and then", by_slot(real)[-1])
print("error:    ", abs(mixed(padded, real)[real] - alone).max(axis=1).round(2))
# --8<-- [end:wrong]

# --8<-- [start:right]
for count in (by_token, by_slot):
    context = two_steps(padded, real, prefill=count, decoding=count)
    print(f"{count.__name__} in both:", np.allclose(context[real], alone))
# --8<-- [end:right]

# --8<-- [start:packing]
documents = np.array([0, 0, 1, 1, 1, 1])
masks = {"causal": causal(6), "packed": packed(documents)}
counts = {"run on": [0, 1, 2, 3, 4, 5], "restart": [0, 1, 0, 1, 2, 3]}

print("mask | positions | error, RoPE | error, absolute")
for mask, count in product(masks, counts):
    print(mask, count, *errors(vectors, counts[count], masks[mask]), sep=" | ")
# --8<-- [end:packing]

# --8<-- [start:check]
from readleft import assert_padding, check_padding

report = check_padding(mixed, vectors)
print("passes:", bool(report))
print("case:  ", report.case)

assert_padding(partial(two_steps, prefill=by_token, decoding=by_token), vectors)
# --8<-- [end:check]
