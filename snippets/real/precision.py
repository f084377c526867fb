import numpy as np

from readleft.attention import causal_self_attention, masked_attention, softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors
from snippets.core.leak import scores
from snippets.core.mask import allowed


# --8<-- [start:low]
def weigh(scores, mask_value):
    return softmax(np.where(allowed, scores, mask_value))  # (T, T)


low = scores - 20_000  # the same differences, so the same softmax
finite, infinite = weigh(low, -1e4), weigh(low, -np.inf)
panels = {"Mask value -1e4": finite, "Mask value -inf": infinite}
heatmaps(panels, tokens, row=2, leaks=~allowed)
# --8<-- [end:low]

# --8<-- [start:cast]
print("mask value | in float16")
with np.errstate(over="ignore"):
    for mask_value in (-1e4, -1e5, -1e9):
        print(f"{mask_value:10.0e} | {float(np.float16(mask_value))}")
# --8<-- [end:cast]

# --8<-- [start:product]
half = scores.astype(np.float16)
blocked = (~allowed).astype(np.float16)  # 1 where blocked, 0 where open

with np.errstate(all="ignore"):
    print("reports:", softmax(half + blocked * -1e9)[2])
# --8<-- [end:product]

# --8<-- [start:lowest]
lowest = np.finfo(np.float16).min
real = np.array([False, True, True, True, True, True])  # token 0 is padding

with np.errstate(all="ignore"):
    summed = blocked * lowest + ~real * lowest  # causal plus padding
    print("row 0, scores near 0:  ", softmax(half + summed)[0].round(2))
    print("row 0, scores near -20:", softmax(half - 20 + summed)[0])
# --8<-- [end:lowest]

# --8<-- [start:select]
both = allowed & real | np.eye(6, dtype=bool)  # padding may read itself
safe = softmax(np.where(both, half - 20, -np.inf))

print(safe.dtype, "row 0:", safe[0])
# --8<-- [end:select]

# --8<-- [start:added-wrong]
added = softmax(scores + allowed)  # True adds 1, False adds 0
print("reports:", added[2].round(3))
# --8<-- [end:added-wrong]

# --8<-- [start:added-right]
additive = np.where(allowed, 0, -np.inf)
print("reports:", softmax(scores + additive)[2].round(3))
# --8<-- [end:added-right]

# --8<-- [start:refused]
try:
    masked_attention(vectors, vectors, vectors, additive)
except TypeError as error:
    print(error)
# --8<-- [end:refused]

# --8<-- [start:test]
print("mask value | holds everywhere")
for mask_value in (-1e4, -1e9, -np.inf):
    holds = True
    for dtype in (np.float16, np.float32):
        for shift in (0, float(np.finfo(dtype).min) / 2):
            with np.errstate(over="ignore"):
                weights = weigh((scores + shift).astype(dtype), mask_value)
            holds &= np.isfinite(weights).all() and not weights[~allowed].any()
    print(f"{mask_value:10.0e} | {holds}")
# --8<-- [end:test]


# --8<-- [start:own]
_, usual = causal_self_attention(vectors)
sunk = vectors - 1e10  # as keys, these lower every score by billions
_, weights = masked_attention(vectors, sunk, vectors, allowed)
print("low scores, same weights:", np.allclose(weights, usual, atol=1e-4))

large = (300 * vectors).astype(np.float16)  # its products overflow float16
context, weights = masked_attention(large, large, large, allowed)
print(context.dtype, weights.dtype, "finite:", np.isfinite(context).all())
# --8<-- [end:own]

# --8<-- [start:underflow]
with np.errstate(under="raise"):
    _, weights = causal_self_attention(vectors)
    masked_attention(vectors, vectors, vectors, allowed)
print("no underflow, and the future gets", weights[~allowed].sum())
# --8<-- [end:underflow]


# --8<-- [start:pair]
def honest(x):
    """Average each token with those before it, adding up in two halves."""
    first, second = (part.cumsum(axis=0) for part in np.array_split(x, 2))
    sums = np.concatenate([first, first[-1] + second])  # (T, d_model)
    return sums / np.arange(1, len(x) + 1, dtype=x.dtype)[:, None]


def leaky(x):
    return honest(x) + x[-1] / 4000  # a trace of the last token
    # --8<-- [end:pair]


# --8<-- [start:cut]
def size(change):
    """Give the largest change as its nearest power of ten."""
    largest = float(abs(change).max())
    return f"1e{round(np.log10(largest))}" if largest else "0"


text = np.random.default_rng(0).random((32, 8))
print("format | honest moves by | leaky moves by")
for dtype in ("float16", "float32", "float64"):
    x = text.astype(dtype)
    moves = [size(fn(x)[:16] - fn(x[:16])) for fn in (honest, leaky)]
    print(dtype, *moves, sep=" | ")
# --8<-- [end:cut]

# --8<-- [start:edit]
x = text.astype(np.float16)
edited = x.copy()
edited[16:] = 9

for fn in (honest, leaky):
    print(f"{fn.__name__:>6}:", size(fn(x)[:16] - fn(edited)[:16]))
# --8<-- [end:edit]

# --8<-- [start:module]
import torch

from readleft import assert_causal, check_causal

torch.manual_seed(0)
attention = torch.nn.MultiheadAttention(16, 2, batch_first=True).eval()
example = torch.randn(2, 6, 16)  # (batch, T, d_model)


def masked_with(mask_value):
    mask = torch.full((6, 6), mask_value).triu(1)  # 0 where open
    return lambda x: attention(x, x, x, attn_mask=mask.to(x.dtype))[0]


print(check_causal(masked_with(-1e4), example))
# --8<-- [end:module]

# --8<-- [start:check]
attention.bfloat16()

assert_causal(masked_with(-torch.inf), example.bfloat16())  # passes in silence
# --8<-- [end:check]
