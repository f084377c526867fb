"""Hint: A key is open if it is not later than the query, or if it lies in this
row's prefix. Put each comparison in brackets, and join the two with `|`.
"""

import numpy as np

from readleft.browser import judge


def starter(b, h, q_idx, kv_idx, sizes):  # sizes is (batch,)
    return kv_idx <= q_idx


def solution(b, h, q_idx, kv_idx, sizes):  # sizes is (batch,)
    return (kv_idx <= q_idx) | (kv_idx < sizes[b])


def check(answer: judge.Answer) -> str:
    sizes, shape = np.array([2, 4, 0]), (3, 2, 5, 5)
    b, h, query, key = np.indices(shape)
    right, left = solution(b, h, query, key, sizes), key <= query

    def ask(cell: tuple[int, ...]) -> np.ndarray:
        return judge.array(answer, *np.array(cell), sizes, shape=())

    found = np.reshape([ask(cell) for cell in np.ndindex(shape)], shape)
    if found.dtype != bool:
        raise judge.Mistake(f"return True or False, not {found.dtype}")
    if (found != right).any():
        first = np.argwhere(found != right)[0]
        ask(first)  # again, so that the refusal shows this cell
        slips = {
            "there is no prefix": left,
            "every batch row gets row 0's prefix": left | (key < sizes[0]),
            "the size goes by the head, not the row": left | (key < sizes[h]),
            "the prefix is one too long": left | (key <= sizes[b]),
            "either condition is enough: use |": left & (key < sizes[b]),
            "the prefix opens keys, not queries": left | (query < sizes[b]),
            "a token must read itself too": (key < query) | (key < sizes[b]),
            "True means may read, and yours is inverted": ~right,
        }
        named = (name for name, x in slips.items() if judge.same(found, x))
        place = "in row {0}, query {2} and key {3} get the wrong answer"
        raise judge.Mistake(next(named, place.format(*first)))
    two_cells = np.array([[0, 0, 0, 1], [1, 0, 0, 4]])  # short enough to show
    try:
        judge.call(answer, *two_cells.T, sizes)
        judge.call(answer, b, h, query, key, sizes)
    except (TypeError, ValueError):
        raise judge.Mistake(
            "it is right for one cell, but FlexAttention asks about many at "
            "once; Python's `or`, `and`, `if` and `max` cannot do that, so "
            "use | and &"
        ) from None
    return "It uses b, so its block mask needs B=len(sizes)."
