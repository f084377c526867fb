import numpy as np

from readleft.attention import causal_self_attention, softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:compare]
weights = softmax(vectors @ vectors.T / vectors.shape[1] ** 0.5)
_, masked = causal_self_attention(vectors)

row = tokens.index("reports")
ahead = np.zeros(weights.shape, dtype=bool)
ahead[row, row + 1 :] = True  # the cells where it reads a later word

panels = {"Without the mask": weights, "With the mask": masked}
notes = [[""] * len(tokens) for _ in panels]
for beside, grid in zip(notes, panels.values()):
    beside[row] = f"{grid[ahead].sum():.1%}"
heatmaps(panels, tokens, row=row, leaks=ahead, notes=notes)
# --8<-- [end:compare]
