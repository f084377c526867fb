"""Hint: Join the triangle and the padding with `&` while they are boolean. Then
`np.where` turns `True` into 0, and `False` into the mask value.
"""

import numpy as np

from readleft.browser import judge

_LOW = -1e9  # the highest mask value that the task allows


def starter(real):  # (batch, T), boolean
    causal = np.tri(real.shape[1], dtype=bool)
    return (causal & real[:, None, None, :]).astype(np.float32)


def solution(real):  # (batch, T), boolean
    causal = np.tri(real.shape[1], dtype=bool)
    allowed = causal & real[:, None, None, :]  # (batch, 1, T, T)
    return np.where(allowed, 0, np.finfo(np.float32).min)


def check(answer: judge.Answer) -> str:
    for rows in [[0, 1, 1], [1, 1, 0]], [[1] * 4, [0, 0, 1, 1], [1, 1, 1, 0]]:
        real = np.array(rows, dtype=bool)
        right = solution(real) == 0
        found = judge.array(answer, real, shape=right.shape)
        if np.isin(found, (0, 1)).all() and found.any():
            raise judge.Mistake(
                "the model adds this mask to its scores, and adding ones and "
                "zeros blocks nothing"
            )
        if np.isnan(found).any():
            raise judge.Mistake("it holds NaN, as from zero times infinity")
        # What a padding token reads is thrown away, so its row is free.
        judged = np.broadcast_to(real[:, None, :, None], right.shape)
        if odd := [x for x in found[judged] if x != 0 and x > _LOW]:
            raise judge.Mistake(
                f"a cell holds {odd[0]:g}, which is neither 0 nor -1e9 or lower"
            )
        slips = {
            "open cells need the 0, and yours is inverted": ~right,
            "a 4-D mask replaces the triangle, so it must hide the future": (
                real[:, None, None, :]
            ),
            "the padding tokens' columns are open": (
                np.tri(real.shape[1], dtype=bool)
            ),
        }
        judge.compare(
            (found == 0) & judged,
            right & judged,
            {message: mask & judged for message, mask in slips.items()},
        )
    return "Adding 0 changes nothing, and adding the mask value blocks a key."
