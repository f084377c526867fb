"""Hint: Row `i` of `probs` predicts `text[i + 1]`. The last row has no target,
and the first token is the target of no row.
"""

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(probs, text):  # (T, words) and (T,)
    rows = np.arange(len(text))
    return -np.log(probs[rows, text]).mean()


def solution(probs, text):  # (T, words) and (T,)
    rows = np.arange(len(text) - 1)
    return -np.log(probs[rows, text[1:]]).mean()


def check(answer: judge.Answer) -> str:
    for text in np.array([2, 0, 1, 0]), np.array([4, 1, 3, 0, 2, 2, 1]):
        length = len(text)
        probs = softmax(judge.sample(length, text.max() + 1))
        right = solution(probs, text)
        slips = {
            "the labels are not shifted, so each token is its own target": (
                starter(probs, text)
            ),
            "both arrays lose the same end, so the labels are not shifted": (
                starter(probs[1:], text[1:])
            ),
            "the last row is left out, but the labels are not shifted": (
                starter(probs[:-1], text[:-1])
            ),
            "the labels are shifted twice": solution(probs[:-1], text[1:]),
            "the shift goes the wrong way, so each target is in the past": (
                starter(probs[1:], text[:-1])
            ),
            "the first token wraps round to be the last row's target": (
                starter(probs, np.roll(text, -1))
            ),
            "that is the sum of the losses, not their mean": (
                right * (length - 1)
            ),
            "you divide by T, but only T - 1 predictions have a target": (
                right * (length - 1) / length
            ),
            "the minus sign is missing": -right,
        }
        judge.compare(judge.array(answer, probs, text, shape=()), right, slips)
    return "The labels are shifted once, so T tokens give T - 1 predictions."
