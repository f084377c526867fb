import numpy as np

from readleft.attention import causal_self_attention, softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors
from snippets.core.leak import length, scores, weights

# --8<-- [start:cards]
for turn in range(4):
    cards = tokens[: turn + 1] + ["???"] * (3 - turn)
    print(*cards)
# --8<-- [end:cards]

# --8<-- [start:small]
print("key      0 1 2 3")
for query in range(4):
    print(f"query {query} ", *(int(key <= query) for key in range(4)))
# --8<-- [end:small]

# --8<-- [start:allowed]
allowed = np.tril(np.ones((length, length), dtype=bool))  # (T, T)
# --8<-- [end:allowed]

# --8<-- [start:show]
print(allowed.astype(int))
print("open cells:", allowed.sum(axis=1))
# --8<-- [end:show]

# --8<-- [start:fill]
masked_scores = np.where(allowed, scores, -np.inf)  # (T, T)
print(masked_scores[2].round(3))
# --8<-- [end:fill]

# --8<-- [start:weights]
masked = softmax(masked_scores)  # (T, T)
print("reports: ", masked[2].round(3))
print("row sums:", masked.sum(axis=1).round(3))
print("row 0:   ", masked[0])
# --8<-- [end:weights]

# --8<-- [start:draw]
panels = {"Without the mask": weights, "With the mask": masked}
heatmaps(panels, tokens, row=2, leaks=~np.tri(length, dtype=bool))
# --8<-- [end:draw]

# --8<-- [start:context]
context = masked @ vectors  # (T, T) @ (T, features)
print(context.shape)
print("reports:", context[2].round(3))
# --8<-- [end:context]

# --8<-- [start:batch]
batch = np.broadcast_to(vectors, (2, 3, 6, 4))  # (batch, heads, T, features)
batch_context, batch_weights = causal_self_attention(batch)
print(batch_weights.shape)
print("same context everywhere:", np.allclose(batch_context, context))
# --8<-- [end:batch]
