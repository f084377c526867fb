"""Hint: Reshape to `(T, heads, width // heads)`, which keeps each token's
numbers together. Then swap the first two axes.
"""

import numpy as np

from readleft.browser import judge


def starter(x, heads):  # (T, width)
    length, width = x.shape
    return x.reshape(heads, length, width // heads)


def solution(x, heads):  # (T, width)
    length, width = x.shape
    return x.reshape(length, heads, width // heads).swapaxes(0, 1)


def check(answer: judge.Answer) -> str:
    for length, width, heads in (6, 8, 2), (4, 12, 4):
        x = np.arange(length * width, dtype=float).reshape(length, width)
        right = solution(x, heads)
        found = judge.array(answer, x, heads, shape=right.shape)
        owners = found // width  # the token that each number came from
        for head, row, at in np.argwhere(owners != right // width)[:1]:
            raise judge.Mistake(
                f"row {row} of head {head} holds numbers of token "
                f"{owners[head, row, at]:g}, so the mask guards the wrong cells"
            )
        dealt = x.reshape(length, -1, heads).transpose(2, 0, 1)
        slips = {"give each head a run of neighbouring features": dealt}
        judge.compare(found, right, slips)
    return "Row i of every head holds token i and nothing else."
