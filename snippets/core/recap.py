import numpy as np

from readleft.attention import softmax
from readleft.plots import heatmaps
from snippets.core.attention import vectors


# --8<-- [start:steps]
def steps(x):
    length, d_k = x.shape
    scores = x @ x.T / d_k**0.5  # 1. score
    allowed = np.tril(np.ones((length, length), dtype=bool))  # 2. triangle
    masked_scores = np.where(allowed, scores, -np.inf)  # 3. fill
    weights = softmax(masked_scores)  # 4. softmax
    context = weights @ x  # 5. mix
    return scores, allowed, masked_scores, weights, context


edited = vectors.copy()
edited[-1] = 9  # 6. edit the future
moved = abs(steps(edited)[-1] - steps(vectors)[-1])  # (T, features)
print("the past moved by", moved[:-1].max())
# --8<-- [end:steps]

# --8<-- [start:draw]
*grids, context = steps(vectors)
titles = "1. Score", "2. Build the triangle", "3. Fill with −∞", "4. Softmax"
future = ~np.tri(len(vectors), dtype=bool)
heatmaps(dict(zip(titles, grids)), small=True, leaks=future)

axes = "output", "feature"
heatmaps({"5. Mix the values": context}, axes=axes, small=True)
notes = [["moves" if row.any() else "same" for row in moved]]
heatmaps({"6. Edit the future": moved}, axes=axes, notes=notes, small=True)
# --8<-- [end:draw]
