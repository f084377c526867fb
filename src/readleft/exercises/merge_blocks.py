"""Hint: Each block subtracted its own peak. Shrink its total and its mix by
`np.exp(peak - highest)`, where `highest` is the largest of the peaks.
"""

import numpy as np

from readleft.browser import judge


def starter(peaks, totals, mixes):  # each (blocks,)
    return mixes.sum() / totals.sum()


def solution(peaks, totals, mixes):  # each (blocks,)
    shrink = np.exp(peaks - peaks.max())
    return (shrink * mixes).sum() / (shrink * totals).sum()


def check(answer: judge.Answer) -> str:
    peaks = np.array([1.0, 4.0, 3.0])
    totals, mixes = np.array([1.4, 1.1, 1.8]), np.array([17.0, 35.0, 92.0])
    shrink = np.exp(peaks - peaks.max())
    slips = {
        "each block subtracted another peak, so their totals are on different "
        "scales": starter(peaks, totals, mixes),
        "an average gives every block an equal say": (mixes / totals).mean(),
        "a block with a lower peak must shrink, and yours grows": (
            solution(-peaks, totals, mixes)
        ),
        "the totals must shrink too": starter(peaks, totals, shrink * mixes),
        "the mixes must shrink too": starter(peaks, shrink * totals, mixes),
        "the mix is never divided by the total": shrink @ mixes,
    }
    found = judge.array(answer, peaks, totals, mixes, shape=())
    judge.compare(found, solution(peaks, totals, mixes), slips)

    totals, mixes = np.array([1.2, 1.9, 1.0, 1.5]), judge.sample(4)
    for far in [-900, 1000, 1001, 999], [-1000, -1001, -998, -3000]:
        peaks = np.array(far, dtype=float)
        found = judge.array(answer, peaks, totals, mixes, shape=())
        if not np.isfinite(found):
            raise judge.Mistake(
                "the exponentials leave their range; subtract the highest peak "
                "from each peak first"
            )
        judge.compare(found, solution(peaks, totals, mixes), {})
    return "Blocks can be computed in any order, or all at once, and merged."
