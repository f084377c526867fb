from readleft.attention import softmax

# --8<-- [start:load]
# --8<-- [start:numpy]
import numpy as np
# --8<-- [end:numpy]

rows = np.loadtxt("greenhouse_token_vectors.csv", str, delimiter=",")[1:]
tokens = rows[:, 0].tolist()
vectors = rows[:, 1:].astype(float)  # (T, width)
# --8<-- [end:load]

# --8<-- [start:show]
for token, vector in zip(tokens, vectors):
    print(f"{token:>10} {vector}")
# --8<-- [end:show]

# --8<-- [start:score]
query = vectors[5]  # the token "dry" asks
keys = vectors  # every token answers
width = len(query)

row = keys @ query / width**0.5  # (T,)
for token, score in zip(tokens, row):
    print(f"{token:>10} {score:.3f}")
# --8<-- [end:score]

# --8<-- [start:weigh]
shares = softmax(row)  # (T,)
print(shares.round(3))
print(f"sum: {shares.sum():.3f}")
# --8<-- [end:weigh]

# --8<-- [start:overflow]
large = row + 1000
with np.errstate(all="ignore"):  # keep NumPy's warnings out of the output
    print("plain:  ", np.exp(large) / np.exp(large).sum())
print("shifted:", softmax(large).round(3))
# --8<-- [end:overflow]

# --8<-- [start:mix]
values = vectors
print("before:", query)
print("after: ", (shares @ values).round(3))  # (T,) @ (T, width)
# --8<-- [end:mix]
