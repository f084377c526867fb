"""Hint: Loop over the positions. For each, edit a fresh copy of the vectors,
and compare only the outputs before that position.
"""

import numpy as np

from readleft.attention import masked_attention
from readleft.browser import judge


def starter(model, vectors):  # model maps (T, width) to (T, width)
    edited = vectors.copy()
    edited[-1] = 9
    return not np.array_equal(model(edited)[:-1], model(vectors)[:-1])


def solution(model, vectors):  # model maps (T, width) to (T, width)
    before = model(vectors)
    for position in range(len(vectors)):
        edited = vectors.copy()
        edited[position] = 9
        if not np.array_equal(model(edited)[:position], before[:position]):
            return True
    return False


def check(answer: judge.Answer) -> str:
    vectors, causal = judge.sample(7, 4), np.tri(7, dtype=bool)

    def verdict(allowed: np.ndarray) -> bool:
        def model(x: np.ndarray) -> np.ndarray:
            return masked_attention(x, x, x, allowed)[0]

        found = judge.call(answer, model, vectors)
        if not isinstance(found, bool | np.bool):
            raise judge.Mistake("return True or False")
        return bool(found)

    honest, unmasked = verdict(causal), verdict(causal | True)
    if honest and not unmasked:
        raise judge.Mistake("your verdicts are swapped; True means a leak")
    if honest:
        raise judge.Mistake(
            "you accuse causal attention; only the outputs before the edit "
            "must stay still"
        )
    if not unmasked:
        raise judge.Mistake("you pass attention with no mask at all")
    for output, key in np.argwhere(~causal).tolist():
        allowed = causal.copy()
        allowed[output, key] = True
        if not verdict(allowed):
            raise judge.Mistake(
                f"you pass a model whose output {output} reads token {key}; "
                "edit every token, and compare every output before it"
            )
    return "Your test catches a leak in any single cell of the mask."
