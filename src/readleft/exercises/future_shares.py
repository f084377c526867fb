"""Hint: The future of row `i` is `weights[i, i + 1:]`. Or use `np.triu`, which
with `k=1` keeps the cells above the diagonal.
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(weights):  # (T, T)
    return weights.sum(axis=1)  # (T,)


def solution(weights):  # (T, T)
    return np.triu(weights, k=1).sum(axis=1)  # (T,)


def check(answer: judge.Answer) -> str:
    for length in 3, 6:
        weights = softmax(judge.sample(length, length))
        slips = {
            "every share is 1, because you add up the whole row": (
                starter(weights)
            ),
            "give each share as a fraction of 1, not as a percentage": (
                100 * solution(weights)
            ),
            "the diagonal is counted, but a token is not its own future": (
                np.triu(weights).sum(axis=1)
            ),
            "you add up the past, which lies left of the diagonal": (
                np.tril(weights, k=-1).sum(axis=1)
            ),
            "you add up the token and its past, not its future": (
                np.tril(weights).sum(axis=1)
            ),
            "you add down the columns, but a query's weights are its row": (
                np.triu(weights, k=1).sum(axis=0)
            ),
        }
        found = judge.array(answer, weights, shape=(length,))
        judge.compare(found, solution(weights), slips)
    return "Causal attention makes every one of these zero."
