"""Hint: A token's position is the number of earlier tokens in its own
document. Its row of `packed(documents)` opens those, and itself.
"""

import numpy as np

from readleft.browser import judge
from readleft.masks import packed


def starter(documents):  # (T,), such as [0, 0, 0, 1, 1]
    return np.arange(len(documents))


def solution(documents):  # (T,), such as [0, 0, 0, 1, 1]
    return packed(documents).sum(axis=1) - 1


def check(answer: judge.Answer) -> str:
    for sizes in (3, 2), (2, 1, 4), (4,):
        documents = np.repeat(np.arange(len(sizes)), sizes)
        right, slots = solution(documents), starter(documents)
        slips = {
            "the positions run on from one document into the next": slots,
            "each document counts from 1, not from 0": right + 1,
            "every document is taken to be as long as the first": (
                slots % sizes[0]
            ),
            "only the second document restarts": solution(documents.clip(0, 1)),
        }
        found = judge.array(answer, documents, shape=right.shape)
        judge.compare(found, right, slips)
    return "Each document now has the positions that it has alone."
