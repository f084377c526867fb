"""Hint: Write three rules and join them with `&`: the key is not later, it is
fewer than `window` positions back, and it is in the same document.
"""

import numpy as np

from readleft.browser import judge


def starter(documents, window):  # (T,), such as [0, 0, 0, 1, 1]
    key = np.arange(len(documents))
    query = key[:, None]
    return key <= query


def solution(documents, window):  # (T,), such as [0, 0, 0, 1, 1]
    key = np.arange(len(documents))
    query = key[:, None]
    same = documents[key] == documents[query]
    return (key <= query) & (query - key < window) & same


def check(answer: judge.Answer) -> str:
    for sizes, window in ((4, 2), 2), ((1, 5, 2), 3):
        documents = np.repeat(np.arange(len(sizes)), sizes)
        length = len(documents)
        right, whole = solution(documents, window), solution(documents, length)
        slips = {
            "there is no window, and documents read each other": (
                starter(documents, window)
            ),
            "the window is one too large; it counts the token itself": (
                solution(documents, window + 1)
            ),
            "the window is one too small": solution(documents, window - 1),
            "there is no window": whole,
            "a document reads the one before it": (
                solution(documents * 0, window)
            ),
            "the window reaches into the future too": right | right.T,
            "nothing hides the future": right | whole.T,
        }
        found = judge.array(answer, documents, window, shape=right.shape)
        judge.compare(found, right, slips)
    return "Masks are rules on two positions, and rules combine with &."
