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
    for real in np.arange(6) < 4, np.arange(4) != 1:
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
        judge.compare_masks(found, solution(real), slips)
    return "No token reads the future or the filler."
