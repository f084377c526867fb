"""Hint: The scores are `vectors @ query`, divided by the square root of the
head size, `len(query)`. The weights then multiply the vectors from the left.
"""

from readleft.attention import softmax
from readleft.browser import judge


def starter(query, vectors):  # (d_k,) and (T, d_k)
    # Score, weigh, mix.
    return query


def solution(query, vectors):  # (d_k,) and (T, d_k)
    scores = vectors @ query / len(query) ** 0.5  # (T,)
    return softmax(scores) @ vectors


def check(answer: judge.Answer) -> str:
    _try(answer, length=6, d_k=4)  # the page's own sizes
    # The task allows the page's names, which hold those sizes.
    if names := " and ".join(judge.borrowed(answer)):
        return (
            f"It takes {names} from outside the function, so it was tested "
            "only at the page's sizes. For any size, use len(query)."
        )
    _try(answer, length=3, d_k=5)
    return "That is attention, for one token."


def _try(answer: judge.Answer, length: int, d_k: int) -> None:
    query, vectors = judge.sample(d_k, seed=1), judge.sample(length, d_k)
    dots = vectors @ query
    slips = {
        "the scores are not divided by the square root of the head size": (
            softmax(dots) @ vectors
        ),
        "divide by the square root of the head size, not by the head size": (
            softmax(dots / d_k) @ vectors
        ),
        "the head size is the length of a vector, not the number of tokens": (
            softmax(dots / length**0.5) @ vectors
        ),
        "dividing by 2 suits only a head size of 4; use len(query)": (
            softmax(dots / 2) @ vectors
        ),
        "the scores mix the values without passing through softmax": (
            dots / d_k**0.5 @ vectors
        ),
        "every token has the same weight": vectors.mean(axis=0),
    }
    found = judge.array(answer, query, vectors, shape=(d_k,))
    judge.compare(found, solution(query, vectors), slips)
