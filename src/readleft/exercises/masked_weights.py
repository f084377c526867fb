"""Hint: `np.where(allowed, scores, mask_value)` keeps the open scores. Which
mask value has an exponential of exactly zero?
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(scores, allowed):  # both (T, T)
    return softmax(scores)


def solution(scores, allowed):  # both (T, T)
    return softmax(np.where(allowed, scores, -np.inf))


def check(answer: judge.Answer) -> str:
    scores, causal = judge.sample(4, 4), np.tri(4, dtype=bool)
    for allowed in causal, causal.T:
        slips = {
            "the mask has no effect": softmax(scores),
            "blocked scores become 0, and softmax gives 0 a weight": (
                softmax(scores * allowed)
            ),
            "the mask comes after softmax, so the rows no longer sum to 1": (
                softmax(scores) * allowed
            ),
            "adding booleans lifts the open scores by 1, and blocks nothing": (
                softmax(scores + allowed)
            ),
            "you block the open cells; True means may read": (
                solution(scores, ~allowed)
            ),
            "use the mask that you are given; it is not always the triangle": (
                solution(scores, causal)
            ),
        }
        found = judge.array(answer, scores, allowed, shape=(4, 4))
        judge.compare(found, solution(scores, allowed), slips)
    # Huge scores defeat a mask after softmax, and a finite mask value.
    for huge in scores * 1e4, scores - 1e12:
        found = judge.array(answer, huge, causal, shape=(4, 4))
        if found[~causal].any() or not np.allclose(found.sum(axis=1), 1):
            raise judge.Mistake(
                "it fails on extreme scores; use minus infinity itself as the "
                "mask value, before softmax"
            )
    return "Blocked cells get exactly zero, and each row still sums to 1."
