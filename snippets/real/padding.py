import numpy as np

from readleft.attention import masked_attention, softmax
from readleft.masks import causal, padding
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:unmasked]
text, pads = vectors[2:], np.ones((2, 4))  # "reports soil is dry", padding
left = np.vstack([pads, text])  # (6, 4)
real = np.array([False, False, True, True, True, True])
names = ["<pad>", "<pad>", *tokens[2:]]
alone, _ = masked_attention(text, text, text, causal(4))
context, weights = masked_attention(left, left, left, causal(6))
bad = np.outer(real, ~real)  # where a real token reads padding
heatmaps({"Only the causal mask": weights}, names, row=2, leaks=bad)
# --8<-- [end:unmasked]


# --8<-- [start:rows]
def attend(x, allowed):
    return masked_attention(x, x, x, allowed)


context, by_rows = attend(left, causal(6) & real.reshape(6, 1))
print(f"real tokens move by {abs(context[real] - alone).max():.3f}")
# --8<-- [end:rows]

# --8<-- [start:columns]
allowed = causal(6) & padding(real)  # (6, 6) & (1, 6)
context, by_columns = attend(left, allowed)
print(f"real tokens move by {abs(context[real] - alone).max():.3f}")
panels = {"Wrong: rows": by_rows, "Right: columns": by_columns}
heatmaps(panels, names, leaks=bad)
# --8<-- [end:columns]

# --8<-- [start:batch]
right = np.vstack([text, pads])
batch = np.stack([vectors, left, right])  # (batch, T, d_model)
reals = np.array([[True] * 6, real, real[::-1]])  # (batch, T)

print("one head:  ", (causal(6) & padding(reals)).shape)
print("many heads:", (causal(6) & padding(reals[:, None])).shape)
# --8<-- [end:batch]

# --8<-- [start:sides]
context, _ = attend(batch, causal(6))  # no padding mask
print("padding | real tokens move by")
for row, side in {1: "left", 2: "right"}.items():
    moved = abs(context[row, reals[row]] - alone).max()
    print(f"{side:<7} | {moved:.3f}")
# --8<-- [end:sides]

# --8<-- [start:positions]
positions = (reals.cumsum(axis=1) - 1).clip(min=0)  # (batch, T)
last = np.where(reals, np.arange(6), -1).max(axis=1)  # (batch,)
print("padding | positions | last real slot")
for row, side in {1: "left", 2: "right"}.items():
    print(f"{side:<7} | {positions[row]} | {last[row]}")
# --8<-- [end:positions]


# --8<-- [start:empty]
def plain(x, allowed, mask_value=-np.inf):
    scores = np.where(allowed, x @ x.T / x.shape[-1] ** 0.5, mask_value)
    with np.errstate(invalid="ignore"):  # an empty row makes NaN
        weights = softmax(scores)
        return weights @ x, weights


x = left
for layer in (1, 2):
    x, _ = plain(x, allowed)
    print(f"layer {layer}, rows with NaN:", np.flatnonzero(np.isnan(x[:, 0])))
# --8<-- [end:empty]

# --8<-- [start:cures]
cures = {
    "finite mask value": plain(left, allowed, mask_value=-1e9),
    "open diagonal": plain(left, allowed | np.eye(6, dtype=bool)),
    "zero the row": attend(left, allowed),
}
print("cure              | weights of the first padding token")
for name, (context, weights) in cures.items():
    assert np.allclose(context[real], alone)
    print(f"{name:<17} |", weights[0].round(2))
# --8<-- [end:cures]

# --8<-- [start:hidden]
dirty = right.copy()
dirty[5] = np.nan  # a padding token, hidden by both masks
hidden = causal(6) & padding(reals[2])

with np.errstate(invalid="ignore"):
    context, weights = attend(dirty, hidden)
print("weight on slot 5:", weights[:4, 5])
print("first feature:   ", context[:4, 0])
# --8<-- [end:hidden]

# --8<-- [start:clean]
clean = np.where(reals[2][:, None], dirty, 0)  # (T, d_model)
context, _ = attend(clean, hidden)
print("same as alone:", np.allclose(context[:4], alone))
# --8<-- [end:clean]

# --8<-- [start:loss]
# An imaginary model is unsure of real targets, and sure of padding.
losses = -np.log(np.where(reals[:, 1:], 0.2, 0.99))  # (batch, T - 1)
counted = reals[:, :-1] & reals[:, 1:]  # a real input and a real target

print("padding is | loss")
print(f"scored     | {losses.mean():.2f}")
print(f"zeroed     | {(losses * counted).mean():.2f}")
print(f"left out   | {losses[counted].mean():.2f}")
# --8<-- [end:loss]


# --8<-- [start:test]
def ignores_padding(make_mask):
    for filler in (0, 9):
        filled = np.where(reals[..., None], batch, filler)
        together, _ = attend(filled, make_mask(reals))
        for x, real, context in zip(filled, reals, together):
            alone, _ = attend(x[real], causal(real.sum()))
            if not np.allclose(context[real], alone):
                return False
    return True


print("mask            | same as alone")
print("causal only     |", ignores_padding(lambda r: causal(6)))
print("padding only    |", ignores_padding(padding))
print("causal, rows    |", ignores_padding(lambda r: causal(6) & r[..., None]))
print("causal, columns |", ignores_padding(lambda r: causal(6) & padding(r)))
# --8<-- [end:test]

# --8<-- [start:check]
import torch
from transformers import GPT2Config, GPT2Model

from readleft import assert_padding, check_padding

torch.manual_seed(0)
gpt = GPT2Model(GPT2Config(n_embd=16, n_layer=2, n_head=2)).eval()
ids = torch.randint(100, (2, 8))  # two texts of eight token ids

assert_padding(gpt, ids)  # passes in silence
# --8<-- [end:check]

# --8<-- [start:no-positions]
print(check_padding(lambda ids, real: gpt(ids, attention_mask=real), ids))
# --8<-- [end:no-positions]
