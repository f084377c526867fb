"""Hint: Number the slots with `np.arange`. The slot that you want has the
highest number among those where `real` is `True`.
"""

import numpy as np

from readleft.browser import judge


def starter(outputs, real):  # (batch, T, d_model) and (batch, T)
    return outputs[:, -1]


def solution(outputs, real):  # (batch, T, d_model) and (batch, T)
    batch, length = real.shape
    last = np.where(real, np.arange(length), -1).max(axis=1)
    return outputs[np.arange(batch), last]


def check(answer: judge.Answer) -> str:
    for rows in (
        [[1, 1, 0, 0], [0, 1, 1, 1]],
        [[0, 0, 0, 0, 1], [1, 1, 1, 1, 1], [1, 0, 0, 0, 0], [0, 0, 1, 1, 1]],
    ):
        real = np.array(rows, dtype=bool)
        outputs, texts = judge.sample(*real.shape, 3), np.arange(len(real))
        slips = {
            "with padding on the right, the final slot is a padding token": (
                starter(outputs, real)
            ),
            "counting the real tokens finds the slot only when the padding is "
            "on the right": outputs[texts, real.sum(axis=1) - 1],
            "that is the first real token, not the last": (
                outputs[texts, real.argmax(axis=1)]
            ),
        }
        right = solution(outputs, real)
        found = judge.array(answer, outputs, real, shape=right.shape)
        judge.compare(found, right, slips)
    return "With padding on the left, that is always the final slot."
