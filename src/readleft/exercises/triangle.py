"""Hint: A cell is open when `key <= query`. `np.tril` keeps just those."""

import numpy as np

from readleft.browser import judge


def starter(length):
    return np.ones((length, length), dtype=bool)


def solution(length):
    return np.tril(np.ones((length, length), dtype=bool))


def check(answer: judge.Answer) -> str:
    for length in 6, 1, 9:
        right = solution(length)
        slips = {
            "your triangle is upside down": right.T,
            "the diagonal is closed, but a token may read itself": (
                np.tril(right, k=-1)
            ),
            "each token can read the next one, which is its target": (
                np.tril(starter(length), k=1)
            ),
        }
        found = judge.array(answer, length, shape=right.shape)
        judge.compare(found, right, slips)
    return "Each token reads itself and the tokens before it."
