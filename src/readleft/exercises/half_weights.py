"""Hint: Select minus infinity with `np.where`, and add nothing. A row with no
open key needs finite scores on the way into softmax, and zeros on the way out.
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge

_ROUNDING = 5e-3  # float16 has about three digits


def starter(scores, allowed):  # both (T, T); the scores are float16
    return softmax(np.where(allowed, scores, -1e4))


def solution(scores, allowed):  # both (T, T); the scores are float16
    has_key = allowed.any(axis=-1, keepdims=True)
    scores = np.where(allowed, scores, -np.inf)
    return softmax(np.where(has_key, scores, 0)) * has_key


def check(answer: judge.Answer) -> str:
    causal, real = np.tri(4, dtype=bool), np.arange(4) > 0
    for allowed in causal, causal & real:
        for shift in 0, -60_000:
            scores = (judge.sample(4, 4) + shift * allowed).astype(np.float16)
            found = judge.array(answer, scores, allowed, shape=(4, 4))
            for row, (weights, is_open) in enumerate(zip(found, allowed)):
                if fault := _fault(weights, is_open, is_low=shift < 0):
                    raise judge.Mistake(f"row {row} {fault}")
            if abs(found - solution(scores, allowed)).max() > _ROUNDING:
                raise judge.Mistake(
                    "the weights are not the softmax of the open scores"
                )
    return "No score can sink below minus infinity, in any format."


def _fault(weights: np.ndarray, is_open: np.ndarray, is_low: bool) -> str:
    """What is wrong with one row of weights, if anything."""
    if not is_open.any():
        if np.isnan(weights).any():
            return "has no open key, and softmax turns it into NaN"
        return "has no open key, so it must be all zeros" * bool(weights.any())
    if np.isnan(weights).any():
        if is_low:
            return "is NaN on very low scores; subtract the open cells' maximum"
        return "is NaN, as when zero is multiplied by an infinite mask value"
    if weights[~is_open].any():
        if is_low:
            return "reads a blocked key, since scores sink below the mask value"
        return "reads a blocked key, even on ordinary scores"
    if abs(weights.sum() - 1) > _ROUNDING:
        return "does not sum to 1, as when the mask comes after softmax"
    return ""
