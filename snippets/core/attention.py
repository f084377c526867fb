from readleft.attention import softmax
from readleft.plots import arrows, heatmaps

# --8<-- [start:load]
# --8<-- [start:numpy]
import numpy as np
# --8<-- [end:numpy]

rows = np.loadtxt("greenhouse_token_vectors.csv", str, delimiter=",")[1:]
tokens = rows[:, 0].tolist()
vectors = rows[:, 1:].astype(float)  # (T, features)
# --8<-- [end:load]

# --8<-- [start:show]
print("token | entity | action | condition | urgency")
for token, vector in zip(tokens, vectors):
    print(token, *vector, sep=" | ")
# --8<-- [end:show]

# --8<-- [start:score]
position = 5
query = vectors[position]  # the token "dry" asks
keys = vectors  # every token answers
d_k = len(query)  # the head size

row = keys @ query / d_k**0.5  # (T,)
print("key        | score")
for token, score in zip(tokens, row):
    print(f"{token:10} | {score:.3f}")
# --8<-- [end:score]

# --8<-- [start:weigh]
shares = softmax(row)  # (T,)
print(shares.round(3))
print(f"sum: {shares.sum():.3f}")
# --8<-- [end:weigh]

# --8<-- [start:draw]
title = f"How much “{tokens[position]}” reads of each token"
heatmaps(
    {title: shares[None]}, tokens, queries=[tokens[position]], layout=arrows
)
# --8<-- [end:draw]

# --8<-- [start:overflow]
large = row + 1000
with np.errstate(all="ignore"):  # keep NumPy's warnings out of the output
    print("plain:  ", np.exp(large) / np.exp(large).sum())
print("shifted:", softmax(large).round(3))
# --8<-- [end:overflow]

# --8<-- [start:mix]
values = vectors
print("before:", query)
print("after: ", (shares @ values).round(3))  # (T,) @ (T, features)
# --8<-- [end:mix]
