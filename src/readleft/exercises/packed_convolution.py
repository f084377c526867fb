"""Hint: Treat each distance by itself. The number `back` places earlier counts
only where `documents[back:] == documents[:-back]`.
"""

import numpy as np

from readleft.browser import judge


def starter(x, documents):  # both are (T,)
    total = x.copy()
    for back in 1, 2:
        total[back:] += x[:-back]
    return total


def solution(x, documents):  # both are (T,)
    total = x.copy()
    for back in 1, 2:
        same = documents[back:] == documents[:-back]
        total[back:] += x[:-back] * same
    return total


def check(answer: judge.Answer) -> str:
    for sizes in (2, 4), (4, 1, 3), (5,):
        documents = np.repeat(np.arange(len(sizes)), sizes)
        x = 2.0 ** np.arange(len(documents))  # so each sum has one reading
        key = np.arange(len(x))
        back = key[:, None] - key
        near, same = (back >= 0) & (back < 3), documents[:, None] == documents
        starts = np.diff(documents, prepend=-1) != 0
        mixed = starter(x, documents)
        slips = {
            "the sum crosses into the document before": mixed,
            "a document's second token still reads the document before": (
                np.where(starts, x, mixed)
            ),
            "the sum holds only one earlier number": (
                (near & same & (back < 2)) @ x
            ),
            "the sum runs over the whole document so far": np.tril(same) @ x,
            "the sum reads later numbers, not earlier ones": (
                (near & same).T @ x
            ),
            "the last numbers wrap round to the front": (
                ((back % len(x) < 3) & same) @ x
            ),
        }
        found = judge.array(answer, x, documents, shape=x.shape)
        judge.compare(found, solution(x, documents), slips)
    return "A convolution of n tokens can cross a boundary n - 1 times."
