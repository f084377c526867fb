import numpy as np

from readleft.attention import softmax
from snippets.core.attention import vectors


# --8<-- [start:steps]
def attend(x):
    length, width = x.shape
    scores = x @ x.T / width**0.5  # 1. score
    allowed = np.tril(np.ones((length, length), dtype=bool))  # 2. triangle
    scores = np.where(allowed, scores, -np.inf)  # 3. fill
    weights = softmax(scores)  # 4. softmax
    return weights @ x  # 5. mix


edited = vectors.copy()
edited[-1] = 9  # 6. edit the future
print("the past moved by", abs(attend(edited) - attend(vectors))[:-1].max())
# --8<-- [end:steps]
