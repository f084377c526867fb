"""Hint: `np.diff` gives the step from each position to the next. A token's
document is the number of steps up to it that are not 1, and `np.cumsum` counts
those. The first token has no step before it.
"""

import numpy as np

from readleft.browser import judge


def starter(positions):  # (T,), such as [0, 1, 2, 0, 1]
    return np.zeros_like(positions)


def solution(positions):  # (T,), such as [0, 1, 2, 0, 1]
    is_start = np.diff(positions) != 1  # for each token but the first
    return np.cumsum([0, *is_start])


def check(answer: judge.Answer) -> str:
    for positions in map(
        np.array, ([0, 1, 2, 0, 1, 0, 1], [0, 1, 0, 0, 1], [2, 3, 4, 2, 3])
    ):
        right, steps = solution(positions), np.diff(positions)
        slips = {
            "the whole row is one document": starter(positions),
            "count the documents from 0, not from 1": right + 1,
            "that marks the starts; now count them": np.r_[0, steps != 1],
            "a document of one token is missed, where the step is 0": (
                np.cumsum([0, *(steps < 0)])
            ),
        }
        found = judge.array(answer, positions, shape=right.shape)
        if positions[0] and np.ptp(found * 1) == 0:
            raise judge.Mistake("positions may start above 0, as RoBERTa's do")
        judge.compare(found, right, slips)
    return "A model that skips this step needs the boundaries some other way."
