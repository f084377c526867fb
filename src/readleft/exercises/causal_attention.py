"""Hint: Follow steps 1 to 5 above. The scores are `q @ k.T` over the square
root of the head size, which is `q.shape[1]`, and the weights mix `v`.
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(q, k, v):  # (T, d_k), (T, d_k) and (T, d_v)
    return v


def solution(q, k, v):  # (T, d_k), (T, d_k) and (T, d_v)
    length, d_k = q.shape
    scores = q @ k.T / d_k**0.5
    allowed = np.tril(np.ones((length, length), dtype=bool))
    return softmax(np.where(allowed, scores, -np.inf)) @ v


def check(answer: judge.Answer) -> str:
    for length, d_k, d_v in (3, 4, 4), (6, 5, 2):
        q, k = judge.sample(2, length, d_k)
        v = judge.sample(length, d_v, seed=1)
        scores, causal = q @ k.T / d_k**0.5, np.tri(length, dtype=bool)
        slips = {
            "the values come back unmixed": v,
            "there is no mask, so every token reads the future": (
                softmax(scores) @ v
            ),
            "your triangle is upside down": (
                softmax(np.where(causal.T, scores, -np.inf)) @ v
            ),
            "the diagonal is closed, so token 0 has nothing to read": (
                softmax(np.where(~causal.T, scores, -np.inf)) @ v
            ),
            "you block the open cells; True means may read": (
                softmax(np.where(~causal, scores, -np.inf)) @ v
            ),
            "the mask comes after softmax": softmax(scores) * causal @ v,
            "blocked scores become 0, and softmax gives 0 a weight": (
                softmax(scores * causal) @ v
            ),
            "the scores are not divided by the square root of the head size": (
                solution(q * d_k**0.5, k, v)
            ),
            "the head size is the number of columns of q": (
                solution(q * (d_k / length) ** 0.5, k, v)
            ),
            "the head size comes from the queries and keys, not the values": (
                solution(q * (d_k / d_v) ** 0.5, k, v)
            ),
            "queries and keys are swapped; rows are queries": solution(k, q, v),
            "the weights mix the keys, not the values": solution(q, k, k),
        }
        found = judge.array(answer, q, k, v, shape=v.shape)
        judge.compare(found, solution(q, k, v), slips)
    return "That is causal attention, as real models compute it."
