import numpy as np

from readleft.attention import softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:scores]
length, d_k = vectors.shape
scores = vectors @ vectors.T / d_k**0.5  # (T, T): query by key
weights = softmax(scores)  # (T, T): each row sums to 1
# --8<-- [end:scores]

# --8<-- [start:draw]
print(weights.shape)
future = ~np.tri(length, dtype=bool)  # (T, T): right of the diagonal
heatmaps({"Without a mask": weights}, tokens, row=2, leaks=future)
# --8<-- [end:draw]

# --8<-- [start:row]
position = tokens.index("reports")
print("row", position, weights[position].round(3))
for key in range(position + 1, length):
    print(f"{tokens[key]:>6} {weights[position, key]:.1%}")

future_share = weights[position, position + 1 :].sum()
print(f"future {future_share:.1%}")
# --8<-- [end:row]

# --8<-- [start:all]
print("query      | future share")
for i, token in enumerate(tokens):
    share = weights[i, i + 1 :].sum()
    print(f"{token:10} | {share:5.1%}")
# --8<-- [end:all]
