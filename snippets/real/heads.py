import numpy as np

from readleft.attention import causal_self_attention, masked_attention, softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors


# --8<-- [start:split]
def split(x, heads):
    """(..., T, d_model) becomes (..., heads, T, d_k)."""
    return x.reshape(*x.shape[:-1], heads, -1).swapaxes(-2, -3)


_, weights = causal_self_attention(split(vectors, 2))  # (2, T, T)
heatmaps({"Head 0": weights[0], "Head 1": weights[1]}, tokens, row=5)
# --8<-- [end:split]


# --8<-- [start:layer]
def merge(x):
    """(..., heads, T, d_k) becomes (..., T, d_model)."""
    x = x.swapaxes(-2, -3)
    return x.reshape(*x.shape[:-2], -1)


rng = np.random.default_rng(0)
w_q, w_k, w_v, w_out = rng.normal(0, 0.8, (4, 4, 4))  # each (d_model, d_model)
triangle = np.tril(np.ones((6, 6), dtype=bool))  # (T, T)


def multi_head(x, allowed=triangle, split=split, merge=merge):
    q, k, v = (split(x @ w, 2) for w in (w_q, w_k, w_v))
    context, weights = masked_attention(q, k, v, allowed)
    return merge(context) @ w_out, weights
    # --8<-- [end:layer]


# --8<-- [start:shapes]
batch = np.stack([vectors, vectors[::-1], np.roll(vectors, 3, axis=0)])
output, weights = multi_head(batch)

print("array   | shape | axes")
print(f"batch   | {batch.shape} | batch, T, d_model")
print(f"split   | {split(batch, 2).shape} | batch, heads, T, d_k")
print(f"weights | {weights.shape} | batch, heads, queries, keys")
print(f"output  | {output.shape} | batch, T, d_model")
# --8<-- [end:shapes]

# --8<-- [start:broadcast-wrong]
scores = np.zeros((2, 2, 6, 6))  # (batch, heads, T, T)
own = np.stack([triangle, triangle])  # (batch, T, T)
own[1, 1:, 0] = False  # in text 1, hide token 0 from the later tokens


def who_reads_token_0(allowed):
    weights = softmax(np.where(allowed, scores, -np.inf))
    print("reads token 0 | head 0 | head 1")
    for text in range(2):
        print(f"text {text}", *(weights[text, :, -1, 0] > 0), sep=" | ")


who_reads_token_0(own)
# --8<-- [end:broadcast-wrong]

# --8<-- [start:broadcast-right]
who_reads_token_0(own[:, None])  # (batch, 1, T, T)
# --8<-- [end:broadcast-right]

# --8<-- [start:broadcast-test]
try:
    multi_head(batch[:2], own)  # two texts, two heads
except ValueError as error:
    print(*str(error).split(": "), sep="\n")
# --8<-- [end:broadcast-test]


# --8<-- [start:axis]
def down_the_columns(x):
    scores = np.where(triangle, x @ x.T / x.shape[-1] ** 0.5, -np.inf)
    weights = softmax(scores.T).T  # what axis=-2 does, or dim=-2 in PyTorch
    return weights @ x, weights


_, wrong = down_the_columns(vectors)
_, right = causal_self_attention(vectors)
print("row sums:", wrong.sum(axis=-1).round(2))
panels = {"Wrong: over the queries": wrong, "Right: over the keys": right}
sums = [[f"sum {row.sum():.2f}" for row in grid] for grid in (wrong, right)]
heatmaps(panels, notes=sums)
# --8<-- [end:axis]


# --8<-- [start:influence]
def influence(attention, x=vectors):
    """Cell (i, j) is True if editing input j moves output i."""
    before, _ = attention(x)
    moved = np.zeros((len(x), len(x)), dtype=bool)
    for position in range(len(x)):
        edited = x.copy()
        edited[position] += 1
        after, _ = attention(edited)
        moved[:, position] = abs(after - before).max(axis=-1) > 1e-9
    return moved
    # --8<-- [end:influence]


# --8<-- [start:axis-leaks]
print("leaks:", (influence(down_the_columns) & ~triangle).sum())
# --8<-- [end:axis-leaks]


# --8<-- [start:bare]
def bare_split(x, heads):
    return x.reshape(*x.shape[:-2], heads, x.shape[-2], -1)


owner = np.repeat(np.arange(6), 4).reshape(6, 4)  # each number's token
print("function | tokens in head 0 | tokens in head 1")
for cut in (split, bare_split):
    print(cut.__name__, *cut(owner, 2)[..., 0], sep=" | ")
# --8<-- [end:bare]


# --8<-- [start:bare-draw]
def bare_merge(x):
    return x.reshape(*x.shape[:-3], x.shape[-2], -1)


one = influence(lambda x: multi_head(x, split=bare_split))
both = influence(lambda x: multi_head(x, split=bare_split, merge=bare_merge))
panels = {"Bare split": one, "Bare split and bare merge": both}
heatmaps(panels, axes=("output", "input"), leaks=~triangle)
# --8<-- [end:bare-draw]

# --8<-- [start:test]
grids = {"bare split": one, "both bare": both, "right": influence(multi_head)}
print("layer      | cells that leak | cells lost")
for name, moved in grids.items():
    leaks, lost = (moved & ~triangle).sum(), (~moved & triangle).sum()
    print(f"{name:<10} | {leaks} | {lost}")

assert np.array_equal(influence(multi_head), triangle)
# --8<-- [end:test]

# --8<-- [start:module]
import torch


class CausalSelfAttention(torch.nn.Module):
    """Multi-head causal attention on (batch, T, d_model), for any T."""

    def __init__(self, d_model: int, heads: int, dropout: float = 0.0):
        super().__init__()
        if heads < 1 or d_model % heads:
            raise ValueError(f"cannot split {d_model=} into {heads} heads")
        self.heads, self.dropout = heads, dropout
        self.qkv = torch.nn.Linear(d_model, 3 * d_model, bias=False)
        self.out = torch.nn.Linear(d_model, d_model, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = (  # each (batch, heads, T, d_k)
            part.unflatten(-1, (self.heads, -1)).transpose(-2, -3)
            for part in self.qkv(x).chunk(3, dim=-1)
        )
        dropout = self.dropout if self.training else 0.0
        context = torch.nn.functional.scaled_dot_product_attention(
            q, k, v, dropout_p=dropout, is_causal=True
        )
        return self.out(context.transpose(-2, -3).flatten(-2))
        # --8<-- [end:module]


# --8<-- [start:match]
module = CausalSelfAttention(d_model=4, heads=2, dropout=0.1).double().eval()
qkv = np.hstack([w_q, w_k, w_v])  # (d_model, 3 * d_model)
module.load_state_dict(
    {"qkv.weight": torch.tensor(qkv.T), "out.weight": torch.tensor(w_out.T)}
)


def in_torch(x):
    return module(torch.tensor(x)).detach().numpy(), None  # no weights


print("same as NumPy:", np.allclose(in_torch(batch)[0], output))
print("the triangle: ", np.array_equal(influence(in_torch), triangle))
# --8<-- [end:match]

# --8<-- [start:check]
from readleft import assert_batch, check_batch

example = torch.tensor(batch)  # (batch, T, d_model)

assert_batch(module, example)  # passes in silence
# --8<-- [end:check]

# --8<-- [start:time-first]
torch.manual_seed(0)
built_in = torch.nn.MultiheadAttention(4, 2).double().eval()

print(check_batch(lambda x: built_in(x, x, x)[0], example))
# --8<-- [end:time-first]
