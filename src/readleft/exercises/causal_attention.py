"""Hint: Follow steps 1 to 5 above. The scores are `q @ k.T` over the square
root of the width of `q`, and the weights mix `v`.
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(q, k, v):  # (T, width), (T, width) and (T, any width)
    return v


def solution(q, k, v):  # (T, width), (T, width) and (T, any width)
    length, width = q.shape
    scores = q @ k.T / width**0.5
    allowed = np.tril(np.ones((length, length), dtype=bool))
    return softmax(np.where(allowed, scores, -np.inf)) @ v


def check(answer: judge.Answer) -> str:
    for length, width, v_width in (6, 4, 4), (3, 5, 2):
        q, k = judge.sample(2, length, width)
        v = judge.sample(length, v_width, seed=1)
        scores, causal = q @ k.T / width**0.5, np.tri(length, dtype=bool)
        slips = {
            "there is no mask, so every token reads the future": (
                softmax(scores) @ v
            ),
            "your triangle is upside down": solution(q[::-1], k[::-1], v[::-1])[
                ::-1
            ],
            "the mask comes after softmax": softmax(scores) * causal @ v,
            "blocked scores become 0, and softmax gives 0 a weight": (
                softmax(scores * causal) @ v
            ),
            "the scores are not divided by the square root of the width": (
                solution(q * width**0.5, k, v)
            ),
            "queries and keys are swapped; rows are queries": solution(k, q, v),
            "the weights mix the keys, not the values": solution(q, k, k),
        }
        found = judge.array(answer, q, k, v, shape=v.shape)
        judge.compare(found, solution(q, k, v), slips)
    return "That is causal attention, as real models compute it."
