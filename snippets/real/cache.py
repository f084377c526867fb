import numpy as np

from readleft.attention import causal_self_attention, masked_attention
from readleft.masks import causal
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:picture]
notes = [[f"{step} cached" for step in range(6)]]
heatmaps({"One row at each step": np.tri(6)}, tokens, row=3, notes=notes)
# --8<-- [end:picture]

# --8<-- [start:steps]
cached, stepped = np.empty((0, 4)), []
for step in range(6):
    new = vectors[step : step + 1]  # (1, d_k): the only query
    cached = np.vstack([cached, new])  # (step + 1, d_k): keys and values
    context, _ = masked_attention(new, cached, cached, True)
    stepped.append(context[0])

at_once, _ = causal_self_attention(vectors)
print("same context:", np.allclose(stepped, at_once))
# --8<-- [end:steps]


# --8<-- [start:corner-wrong]
def top_left(queries, keys):
    return np.tril(np.ones((queries, keys), dtype=bool))


new = vectors[4:]  # "is dry": two queries against six keys
context, wrong = masked_attention(new, vectors, vectors, top_left(2, 6))
print("one query:", top_left(1, 6).astype(int))
print(f"off by {abs(context - at_once[4:]).max():.3f}")
# --8<-- [end:corner-wrong]

# --8<-- [start:corner-right]
context, right = masked_attention(new, vectors, vectors, causal(2, 6))
print("one query:", causal(1, 6).astype(int))
print(f"off by {abs(context - at_once[4:]).max():.3f}")
heatmaps({"Wrong: top left": wrong, "Right: bottom right": right}, tokens)
# --8<-- [end:corner-right]

# --8<-- [start:model]
rng = np.random.default_rng(0)
layers = rng.normal(0, 0.8, (2, 3, 4, 4))  # two layers of three projections


def forward(x, cache, make_mask):
    """Run new tokens through the layers, adding to each layer's cache."""
    for (w_q, w_k, w_v), kept in zip(layers, cache):
        kept["k"] = np.vstack([kept["k"], x @ w_k])  # (tokens so far, d_k)
        kept["v"] = np.vstack([kept["v"], x @ w_v])
        allowed = make_mask(len(x), len(kept["k"]))  # (queries, keys)
        context, _ = masked_attention(x @ w_q, kept["k"], kept["v"], allowed)
        x = x + context
    return x


def new_cache(depth=2):
    nothing = np.empty((0, 4))
    return [{"k": nothing, "v": nothing} for _ in range(depth)]
    # --8<-- [end:model]


# --8<-- [start:chunks]
def in_chunks(size, make_mask):
    cache = new_cache()
    chunks = [vectors[start : start + size] for start in range(0, 6, size)]
    return np.vstack([forward(chunk, cache, make_mask) for chunk in chunks])


whole = forward(vectors, new_cache(), causal)  # as in training
print("same output:", np.allclose(in_chunks(2, causal), whole))
for keys in (2, 4, 6):
    print(f"causal(2, {keys}):", *causal(2, keys).astype(int))
# --8<-- [end:chunks]


# --8<-- [start:inference]
def no_mask(queries, keys):
    return True


def moves(depth):
    masked = forward(vectors, new_cache(depth), causal)
    unmasked = forward(vectors, new_cache(depth), no_mask)
    return abs(unmasked - masked).max(axis=1)  # (T,)


print("output moves | one layer | two layers")
for token, one, two in zip(tokens, moves(1), moves(2)):
    print(f"{token:12} | {one:9.2f} | {two:10.2f}")
# --8<-- [end:inference]

# --8<-- [start:test]
masks = {"causal": causal, "top left": top_left, "no mask": no_mask}

print("mask | chunks of 1 | of 2 | of 4 | of 6")
for name, make_mask in masks.items():
    same = [np.allclose(in_chunks(n, make_mask), whole) for n in (1, 2, 4, 6)]
    print(name, *("same" if ok else "WRONG" for ok in same), sep=" | ")
# --8<-- [end:test]

# --8<-- [start:check]
import torch
from transformers import LlamaConfig, LlamaModel

from readleft import assert_cache, check_cache

torch.manual_seed(0)
sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
llama = LlamaModel(LlamaConfig(num_attention_heads=2, **sizes)).eval()
ids = torch.randint(100, (2, 8))  # two texts of eight token ids

assert_cache(llama, ids)  # passes in silence
# --8<-- [end:check]


# --8<-- [start:flag]
def with_the_flag(chunk, cache):  # the first cache is None
    seen = chunk if cache is None else torch.cat([cache, chunk], dim=-2)
    sdpa = torch.nn.functional.scaled_dot_product_attention
    return sdpa(chunk, seen, seen, is_causal=True), seen


print(check_cache(with_the_flag, torch.tensor(vectors)))
# --8<-- [end:flag]
