"""Hint: The scores are `vectors @ query`, divided by the square root of the
width. The weights then multiply the vectors from the left.
"""

from readleft.attention import softmax
from readleft.browser import judge


def starter(query, vectors):  # (width,) and (T, width)
    # Score, weigh, mix.
    return query


def solution(query, vectors):  # (width,) and (T, width)
    scores = vectors @ query / len(query) ** 0.5  # (T,)
    return softmax(scores) @ vectors


def check(answer: judge.Answer) -> str:
    for length, width in (6, 4), (3, 5):
        query, vectors = (
            judge.sample(width, seed=1),
            judge.sample(length, width),
        )
        dots = vectors @ query
        slips = {
            "the scores are not divided by the square root of the width": (
                softmax(dots) @ vectors
            ),
            "divide by the square root of the width, not by the width": (
                softmax(dots / width) @ vectors
            ),
            "the width is the length of a vector, not the number of tokens": (
                softmax(dots / length**0.5) @ vectors
            ),
            "the scores mix the values without passing through softmax": (
                dots / width**0.5 @ vectors
            ),
            "every token has the same weight": vectors.mean(axis=0),
        }
        found = judge.array(answer, query, vectors, shape=(width,))
        judge.compare(found, solution(query, vectors), slips)
    return "That is attention, for one token."
