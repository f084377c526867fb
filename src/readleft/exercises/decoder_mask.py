"""Hint: Build the triangle, and combine it with `real` by `&`. A `(T,)` array
lines up with the columns.
"""

import numpy as np

from readleft.browser import judge


def starter(real):  # (T,): True for a token, False for padding
    return np.ones((len(real), len(real)), dtype=bool)


def solution(real):  # (T,): True for a token, False for padding
    return np.tril(np.ones((len(real), len(real)), dtype=bool)) & real


def check(answer: judge.Answer) -> str:
    for real in np.arange(4) < 2, np.arange(6) != 1:
        causal = np.tri(len(real), dtype=bool)
        slips = {
            "the future is hidden, but the padding is not": causal,
            "the padding is hidden, but the future is not": (
                starter(real) & real
            ),
            "close the padding's columns, not its rows, or softmax gives nan": (
                causal & real & real[:, None]
            ),
            "| opens a cell that either mask allows; you need both": (
                causal | real
            ),
            "your triangle is upside down": causal.T & real,
        }
        found = judge.array(answer, real, shape=causal.shape)
        # Nothing uses a padding token's output, so its row may read any
        # earlier key, or itself, provided that it reads one.
        free = (found <= causal).all(axis=1) & found.any(axis=1) & ~real
        right = np.where(free[:, None], found != 0, solution(real))
        judge.compare(found, right, slips)
    return "No token reads the future or the padding."
