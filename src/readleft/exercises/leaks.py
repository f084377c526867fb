"""Hint: Loop over the positions. For each, edit a fresh copy of the vectors,
and compare only the outputs before that position.
"""

from itertools import combinations

import numpy as np

from readleft.attention import softmax
from readleft.browser import judge


def starter(model, vectors):  # model maps (T, d_model) to (T, d_model)
    edited = vectors.copy()
    edited[-1] = 9
    return not np.array_equal(model(edited)[:-1], model(vectors)[:-1])


def solution(model, vectors):  # model maps (T, d_model) to (T, d_model)
    before = model(vectors)
    for position in range(len(vectors)):
        edited = vectors.copy()
        edited[position] = 9
        if not np.array_equal(model(edited)[:position], before[:position]):
            return True
    return False


class _Model:
    """Causal attention on a text of any length, with some later cells open."""

    def __init__(self, name: str, *cells: tuple[int, int]) -> None:
        self.name, self.cells = name, cells

    def __repr__(self) -> str:
        return self.name

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        # Each row touches only its open keys. So neither the rounding of a
        # shorter text nor a NaN in a later token can look like a leak.
        x = np.asarray(vectors, dtype=float)
        context = np.empty_like(x)
        for i, query in enumerate(x):
            keys = x[[j <= i or (i, j) in self.cells for j in range(len(x))]]
            context[i] = softmax(keys @ query / len(query) ** 0.5) @ keys
        return context


def check(answer: judge.Answer) -> str:
    vectors = judge.sample(6, 4)
    future = list(combinations(range(len(vectors)), 2))

    def verdict(model: _Model) -> bool:
        found = judge.call(answer, model, vectors)
        if not isinstance(found, bool | np.bool):
            raise judge.Mistake("return True or False")
        return bool(found)

    unmasked = _Model("attention with no mask", *future)
    passes_unmasked = not verdict(unmasked)
    if verdict(_Model("causal attention")):
        raise judge.Mistake(
            "your verdicts are swapped; True means a leak"
            if passes_unmasked
            else "you accuse causal attention; only the outputs before the "
            "edit must stay still"
        )
    if not verdict(unmasked):  # asked last, so that a refusal shows it
        raise judge.Mistake("you pass attention with no mask at all")
    for output, key in future:
        name = f"attention in which only cell [{output}, {key}] leaks"
        if not verdict(_Model(name, (output, key))):
            raise judge.Mistake(
                f"you pass a model whose output {output} reads token {key}; "
                "edit every token, and compare every output before it"
            )
    return "Your test catches a leak in any single cell of the mask."
