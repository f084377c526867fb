from readleft.attention import causal_self_attention, softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:compare]
weights = softmax(vectors @ vectors.T / vectors.shape[1] ** 0.5)
_, masked = causal_self_attention(vectors)
heatmaps({"Without the mask": weights, "With the mask": masked}, tokens)
# --8<-- [end:compare]
