import numpy as np

from readleft.plots import heatmaps

# --8<-- [start:mask]
import torch

tokens = ["It", " is", " light", " and", " pack", "able"]
length = len(tokens)
allowed = torch.tril(torch.ones(length, length, dtype=torch.bool))  # (T, T)
print(allowed.int().numpy())
# --8<-- [end:mask]

# --8<-- [start:weights]
torch.manual_seed(0)
scores = torch.randn(length, length)  # (T, T)

masked_scores = scores.masked_fill(~allowed, float("-inf"))
weights = torch.softmax(masked_scores, dim=-1)  # (T, T)
print(np.round(weights.numpy(), 2))
# --8<-- [end:weights]

# --8<-- [start:draw]
heatmaps({"Causal weights in PyTorch": weights.numpy()}, tokens)
# --8<-- [end:draw]

# --8<-- [start:project]
torch.manual_seed(1)
d_model, d_k = 8, 4
x = torch.randn(length, d_model)  # one vector for each token
w_q, w_k, w_v = (torch.randn(d_model, d_k) for _ in range(3))


def attend(x):
    q, k, v = x @ w_q, x @ w_k, x @ w_v  # (T, d_k) each
    scores = q @ k.transpose(-2, -1) / d_k**0.5  # (T, T)
    scores = scores.masked_fill(~allowed, float("-inf"))
    return torch.softmax(scores, dim=-1) @ v  # (T, d_k)


print(tuple(attend(x).shape))
# --8<-- [end:project]

# --8<-- [start:edit]
edited = x.clone()
edited[4] = torch.randn(d_model)

change = (attend(edited) - attend(x)).abs().amax(dim=-1)  # (T,)
print("changed:", [i for i in range(length) if change[i] > 1e-6])
# --8<-- [end:edit]

# --8<-- [start:builtin]
from torch.nn.functional import scaled_dot_product_attention

q, k, v = x @ w_q, x @ w_k, x @ w_v
fused = scaled_dot_product_attention(q, k, v, is_causal=True)
print("same numbers:", torch.allclose(fused, attend(x), atol=1e-5))
# --8<-- [end:builtin]
