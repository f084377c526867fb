"""Hint: Reshape to `(T, heads, d_model // heads)`, which keeps each token's
numbers together. Then swap the first two axes.
"""

import numpy as np

from readleft.browser import judge


def starter(x, heads):  # (T, d_model)
    length, d_model = x.shape
    return x.reshape(heads, length, d_model // heads)


def solution(x, heads):  # (T, d_model)
    length, d_model = x.shape
    return x.reshape(length, heads, d_model // heads).swapaxes(0, 1)


def check(answer: judge.Answer) -> str:
    for length, d_model, heads in (3, 4, 2), (4, 12, 4):
        x = np.arange(length * d_model).reshape(length, d_model) * 1.0
        shape = heads, length, d_model // heads
        found = judge.array(answer, x, heads, shape=shape)
        owners, features = np.divmod(found, d_model)  # of each number
        for head, row, at in np.argwhere(owners != np.c_[:length])[:1]:
            raise judge.Mistake(
                f"row {row} of head {head} holds numbers of token "
                f"{owners[head, row, at]:g}, so the mask guards the wrong cells"
            )
        if (features != features[:, :1]).any():
            raise judge.Mistake("a head gets other features for each token")
        if sorted(features[:, 0].flat) != list(range(d_model)):
            raise judge.Mistake("each feature must go to exactly one head")
    remark = "Row i of every head holds token i and nothing else."
    if not judge.same(found, solution(x, heads)):
        remark += " Libraries give each head a run of neighbouring features."
    return remark
