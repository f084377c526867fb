import numpy as np

from readleft.attention import masked_attention
from readleft.masks import causal, packed, prefix, reach, sliding_window
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors
from snippets.real.heads import influence

# --8<-- [start:rules]
query, key = np.indices((6, 6))  # each cell's row and column
documents = np.array([0, 0, 0, 1, 1, 1])
left = key <= query  # the causal mask
rules = {
    "Window of size 3": left & (query - key < 3),
    "Prefix of size 3": left | (key < 3),
    "Two packed documents": left & (documents[query] == documents[key]),
}
heatmaps(rules, small=True)
# --8<-- [end:rules]

# --8<-- [start:functions]
built = [sliding_window(6, 3), prefix(6, 3), packed(documents)]
print("same masks:", np.array_equal(built, list(rules.values())))


def attend(x, allowed):
    return masked_attention(x, x, x, allowed)[0]  # the context, (T, d_k)
    # --8<-- [end:functions]


# --8<-- [start:ends]
print("mask             | open keys in each row")
print("window of size 1 |", sliding_window(6, 1).sum(axis=1))
print("prefix of size 6 |", prefix(6, 6).sum(axis=1))
# --8<-- [end:ends]

# --8<-- [start:reach-wrong]
window = sliding_window(6, 3)
too_wide = left & (query - key <= 3)  # 3 steps back, which is 4 keys
gap = abs(attend(vectors, too_wide) - attend(vectors, window)).max(axis=1)

print("open keys:", too_wide.sum(axis=1))
print("error:    ", gap.round(2))
heatmaps({"One key too wide": too_wide}, tokens, leaks=~window)
# --8<-- [end:reach-wrong]

# --8<-- [start:reach-right]
three_wide = left & (query - key <= 3 - 1)  # 2 steps back, which is 3 keys

assert three_wide.sum(axis=1).max() == 3
print("open keys:", three_wide.sum(axis=1))
# --8<-- [end:reach-right]


# --8<-- [start:reads]
def reads(x, allowed, layers):
    def stack(x):
        for _ in range(layers):
            x, weights = masked_attention(x, x, x, allowed)
        return x, weights

    return influence(stack, x)  # (T, T)
    # --8<-- [end:reads]


# --8<-- [start:layers]
twice = np.tile(vectors, (2, 1))  # twelve tokens
seen = {n: reads(twice, sliding_window(12, 3), n) for n in (1, 2, 3, 4)}
print("layers | tokens that the last output depends on")
for layers, grid in seen.items():
    print(f"{layers:6} | {grid[-1].sum()}")
panels = {"One layer": seen[1], "Three layers": seen[3]}
heatmaps(panels, axes=("output", "input"), row=11)
# --8<-- [end:layers]

# --8<-- [start:predicted]
predicted = reach(sliding_window(12, 3), layers=3)  # (T, T)
print("same as measured:", np.array_equal(predicted, seen[3]))
# --8<-- [end:predicted]

# --8<-- [start:prefix-wrong]
grid = reads(vectors, prefix(6, 3), layers=2)
sees_target = grid.diagonal(1)  # does output i read token i + 1?
scored = np.ones(5, dtype=bool)  # all five predictions count in the loss

print("scored, and sees its target:", np.flatnonzero(scored & sees_target))
# --8<-- [end:prefix-wrong]

# --8<-- [start:prefix-right]
scored = np.arange(1, 6) >= 3  # only targets after the prefix

assert not (scored & sees_target).any()
print("scored:", np.flatnonzero(scored))
# --8<-- [end:prefix-right]

# --8<-- [start:packed-wrong]
_, mixed = masked_attention(vectors, vectors, vectors, causal(6))
_, apart = masked_attention(vectors, vectors, vectors, packed(documents))

print("query | weight on the other document")
for token, row in zip(tokens[3:], mixed[3:]):
    print(f"{token:5} | {row[:3].sum():.1%}")
panels = {"Causal mask only": mixed, "Packed mask": apart}
heatmaps(panels, tokens, row=3, leaks=~packed(documents))
# --8<-- [end:packed-wrong]

# --8<-- [start:packed-right]
alone = attend(vectors[3:], causal(3))  # "soil is dry" by itself

for name, allowed in {"causal": causal(6), "packed": packed(documents)}.items():
    same = np.allclose(attend(vectors, allowed)[3:], alone)
    print(f"{name}: same as alone: {same}")
# --8<-- [end:packed-right]

# --8<-- [start:cached]
last_rows = {
    "window": sliding_window(2, 3, keys=6),  # 2 queries, size 3
    "prefix": prefix(2, 3, keys=6),  # 2 queries, size 3
}
print("mask | is | dry")
for name, rows in last_rows.items():
    print(name, *rows.astype(int), sep=" | ")
# --8<-- [end:cached]

# --8<-- [start:combine]
allowed = packed(documents) & sliding_window(6, 2)
print(allowed.astype(int))
# --8<-- [end:combine]

# --8<-- [start:check]
import torch
from transformers import MistralConfig, MistralModel

from readleft import assert_mask, assert_packing, check_mask

torch.manual_seed(0)
sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
mistral = MistralModel(MistralConfig(sliding_window=3, **sizes, **heads)).eval()
ids = torch.randint(100, (2, 8))  # two texts of eight token ids

assert_mask(mistral, ids, reach(sliding_window(8, 3), layers=2))
assert_packing(mistral, ids)  # both pass in silence
# --8<-- [end:check]

# --8<-- [start:narrow]
print(check_mask(mistral, ids, reach(sliding_window(8, 4), layers=2)))
# --8<-- [end:narrow]
