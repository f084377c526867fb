# --8<-- [start:attend]
import numpy as np


def attend(q, k, v, allowed):  # (..., T, d_k)
    scores = q @ k.mT / q.shape[-1] ** 0.5
    scores = np.where(allowed, scores, -np.inf)
    top = scores.max(-1, keepdims=True)
    exps = np.exp(scores - top)
    return exps / exps.sum(-1, keepdims=True) @ v
    # --8<-- [end:attend]


# --8<-- [start:masks]
key = np.arange(4)
query = key[:, None]
real = np.array([0, 1, 1, 1]) == 1  # a left pad
doc = np.array([0, 0, 1, 1])

causal = key <= query
masks = {
    "causal": causal,
    "padded": causal & real | (key == query),
    "window": causal & (query - key < 2),
    "prefix": causal | (key < 2),
    "packed": causal & (doc == doc[:, None]),
}
print(*masks, sep="  ")
for rows in zip(*masks.values()):
    cells = np.where(rows, "1", ".")
    print(*map("".join, cells), sep="    ")
# --8<-- [end:masks]

# --8<-- [start:cache]
new, total = 2, 4  # queries, and keys in all
print(np.tri(new, total, total - new, dtype=int))
# --8<-- [end:cache]

# --8<-- [start:test]
x = np.random.default_rng(0).normal(size=(4, 8))
before = attend(x, x, x, causal)
for j in range(4):
    y = x.copy()
    y[j] = 9
    after = attend(y, y, y, causal)
    assert np.array_equal(after[:j], before[:j])
# --8<-- [end:test]

# --8<-- [start:torch]
import torch
from torch.nn import functional as F

sdpa = F.scaled_dot_product_attention
q = k = v = torch.tensor(x)
allowed = torch.ones(4, 4).tril().bool()
additive = torch.where(allowed, 0, -torch.inf)
for out in (
    sdpa(q, k, v, is_causal=True),
    sdpa(q, k, v, attn_mask=allowed),
    sdpa(q, k, v, attn_mask=additive.to(q)),
):
    assert np.allclose(out.numpy(), before)
# --8<-- [end:torch]
