"""Hint: `new[:, None] - held` is how far back each slot's token is. Open the
distances from 0 to `window - 1`, but never an unused slot.
"""

import numpy as np

from readleft.browser import judge


def starter(new, held, window):  # such as [5, 6], [5, 6, 2, 3, 4], 3
    return np.arange(len(held)) <= new[:, None]


def solution(new, held, window):  # such as [5, 6], [5, 6, 2, 3, 4], 3
    back = new[:, None] - held  # (queries, slots)
    return (held >= 0) & (back >= 0) & (back < window)


def check(answer: judge.Answer) -> str:
    for queries, slots, window in (
        ([5, 6], [5, 6, 2, 3, 4], 3),
        ([0, 1], [0, 1, -1, -1], 3),
        ([6, 7, 8], [8, 5, 6, 7], 2),
    ):
        new, held = np.array(queries), np.array(slots)
        right, back = solution(new, held, window), new[:, None] - held
        by_slot = "it goes by the slots' numbers, not the positions they hold"
        slips = {
            "an unused slot is open, as if -1 were a position": (
                (back >= 0) & (back < window)
            ),
            "there is no window": solution(new, held, new.max() + 1),
            "the window is one too large; it counts the token itself": (
                solution(new, held, window + 1)
            ),
            "the window is one too small": solution(new, held, window - 1),
            "a new token reads the new tokens after it": (
                (held >= 0) & (back < window)
            ),
            "a token cannot read itself": right & (back > 0),
            "position 0 is closed, as if it were unused": right & (held > 0),
            by_slot: starter(new, held, window),
            f"the window is right, but {by_slot}": (
                solution(new, np.arange(len(held)), window)
            ),
        }
        found = judge.array(answer, new, held, window, shape=right.shape)
        judge.compare(found, right, slips)
    return "A mask built from positions is right in any order of slots."
