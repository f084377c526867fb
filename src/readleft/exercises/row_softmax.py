"""Hint: Give both `max` and `sum` the arguments `axis=-1, keepdims=True`."""

import numpy as np

from readleft.browser import judge


def starter(scores):  # (rows, keys)
    exps = np.exp(scores)
    return exps / exps.sum()


def solution(scores):  # (rows, keys)
    exps = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exps / exps.sum(axis=-1, keepdims=True)


def check(answer: judge.Answer) -> str:
    scores = judge.sample(4, 4)
    exps = np.exp(scores)
    shifted = np.exp(scores - scores.max(axis=-1, keepdims=True))
    across = np.exp(scores - scores.max(axis=-1))
    slips = {
        "the whole grid sums to 1, where each row should": starter(scores),
        "the columns sum to 1, where the rows should": solution(scores.T).T,
        "the row totals divide the columns; keep their axis with keepdims": (
            exps / exps.sum(axis=-1)
        ),
        "sum needs keepdims too, or the row totals divide the columns": (
            shifted / shifted.sum(axis=-1)
        ),
        "max needs keepdims too, or the row maxima shift the columns": (
            across / across.sum(axis=-1, keepdims=True)
        ),
        "max and sum both need keepdims, or they act on the columns": (
            across / across.sum(axis=-1)
        ),
        "take the exponential before you divide": (
            scores / scores.sum(axis=-1, keepdims=True)
        ),
    }
    found = judge.array(answer, scores, shape=(4, 4))
    judge.compare(found, solution(scores), slips)
    large = judge.sample(2, 3) + np.array([[1000], [-1000]])
    found = judge.array(answer, large, shape=(2, 3))
    if not np.isfinite(found).all():
        raise judge.Mistake(
            "scores near 1000 or -1000 give nan; first subtract each row's "
            "own maximum"
        )
    judge.compare(found, solution(large), {})
    return "Each row sums to 1, however large its scores."
