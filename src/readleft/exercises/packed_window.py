"""Hint: Write three rules and join them with `&`: the key is not later, it is
fewer than `width` positions back, and it is in the same document.
"""

import numpy as np

from readleft.browser import judge


def starter(documents, width):  # (T,), such as [0, 0, 0, 1, 1]
    key = np.arange(len(documents))
    query = key[:, None]
    return key <= query


def solution(documents, width):  # (T,), such as [0, 0, 0, 1, 1]
    key = np.arange(len(documents))
    query = key[:, None]
    same = documents[key] == documents[query]
    return (key <= query) & (query - key < width) & same


def check(answer: judge.Answer) -> str:
    for sizes, width in ((5, 3), 3), ((1, 4, 2), 2):
        documents = np.repeat(np.arange(len(sizes)), sizes)
        length = len(documents)
        right, whole = solution(documents, width), solution(documents, length)
        slips = {
            "there is no window, and documents read each other": (
                starter(documents, width)
            ),
            "the window is one too wide; it counts the token itself": (
                solution(documents, width + 1)
            ),
            "the window is one too narrow": solution(documents, width - 1),
            "there is no window": whole,
            "a document reads the one before it": (
                solution(documents * 0, width)
            ),
            "the window reaches into the future too": right | right.T,
            "nothing hides the future": right | whole.T,
        }
        found = judge.array(answer, documents, width, shape=right.shape)
        judge.compare_masks(found, right, slips)
    return "Masks are rules on two positions, and rules combine with &."
