"""Hint: Start with every cell closed. Neighbours in `cu_seqlens` are the start
and the end of a slice. Put a triangle in that square of the grid.
"""

import numpy as np

from readleft.browser import judge


def starter(cu_seqlens):  # such as [0, 3, 4, 6]
    total = cu_seqlens[-1]
    return np.tri(total, dtype=bool)


def solution(cu_seqlens):  # such as [0, 3, 4, 6]
    total = cu_seqlens[-1]
    allowed = np.zeros((total, total), dtype=bool)
    for i in range(len(cu_seqlens) - 1):
        start, end = cu_seqlens[i], cu_seqlens[i + 1]
        allowed[start:end, start:end] = np.tri(end - start)
    return allowed


def check(answer: judge.Answer) -> str:
    for cu_seqlens in np.array([0, 2, 3, 6]), np.array([0, 1, 5, 7, 9]):
        right, total = solution(cu_seqlens), cu_seqlens[-1]
        late = np.r_[0, cu_seqlens[1:-1] + 1, total]
        as_lengths = np.minimum(cu_seqlens.cumsum(), total)
        in_last = np.arange(total) >= cu_seqlens[-2]
        slips = {
            "a document reads the ones before it": starter(cu_seqlens),
            "a document reads its own future": right | right.T,
            "each boundary is one late; a slice leaves out its end": (
                solution(late)
            ),
            "the numbers are running totals, not lengths": solution(as_lengths),
            "the last document is left out": right & ~in_last,
            "a token must read itself too": np.tril(right, -1),
        }
        found = judge.array(answer, cu_seqlens, shape=right.shape)
        judge.compare(found, right, slips)
    return "A few numbers hold all that this grid does."
