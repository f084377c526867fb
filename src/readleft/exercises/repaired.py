"""Hint: Print the weights. Does row 0 hold a single 1? Does every row sum to 1?
Mistakes 2 and 3 show both symptoms.
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(x):  # (T, d_k)
    length, d_k = x.shape
    scores = x @ x.T / d_k**0.5
    allowed = np.tril(np.ones((length, length), dtype=bool), k=-1)
    weights = softmax(scores) * allowed
    return weights @ x


def solution(x):  # (T, d_k)
    length, d_k = x.shape
    scores = x @ x.T / d_k**0.5
    allowed = np.tril(np.ones((length, length), dtype=bool))
    weights = softmax(np.where(allowed, scores, -np.inf))
    return weights @ x


def check(answer: judge.Answer) -> str:
    for shape in (3, 4), (6, 5):
        x = judge.sample(*shape)
        scores, causal = x @ x.T / shape[1] ** 0.5, np.tri(len(x), dtype=bool)
        slips = {
            "output 0 is all zeros: token 0 has nothing to read": starter(x),
            "the diagonal is open, but the rows do not sum to 1": (
                softmax(scores) * causal @ x
            ),
            "output 0 is nan: token 0 is still hidden from itself": (
                softmax(np.where(~causal.T, scores, -np.inf)) @ x
            ),
            "blocked scores become 0, and softmax gives 0 a weight": (
                softmax(scores * causal) @ x
            ),
            "now nothing is masked": softmax(scores) @ x,
        }
        judge.compare(judge.array(answer, x, shape=shape), solution(x), slips)
    return "The diagonal is open, and the mask comes before softmax."
