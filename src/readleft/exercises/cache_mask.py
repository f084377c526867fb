"""Hint: Query 0 stands at position `keys - queries`. The argument `k` of
`np.tril` moves the diagonal to the right.
"""

import numpy as np

from readleft.browser import judge


def starter(queries, keys):
    return np.tril(np.ones((queries, keys), dtype=bool))


def solution(queries, keys):
    return np.tril(np.ones((queries, keys), dtype=bool), k=keys - queries)


def check(answer: judge.Answer) -> str:
    for shape in (2, 6), (1, 5), (4, 4), (3, 4):
        cached = shape[1] - shape[0]
        slips = {
            "the triangle starts from the top left, and hides the cache": (
                starter(*shape)
            ),
            "the diagonal is one short, so a token cannot read itself": (
                np.tri(*shape, cached - 1, dtype=bool)
            ),
            "new tokens read the new tokens after them": (
                np.tri(*shape, cached + 1, dtype=bool)
            ),
        }
        found = judge.array(answer, *shape, shape=shape)
        judge.compare(found, solution(*shape), slips)
    return "The triangle ends in the bottom right corner."
