"""Hint: `masked_fill` writes where its mask is `True`, and each row needs a
softmax of its own.
"""

import numpy as np
import torch

from readleft.attention import softmax
from readleft.browser import judge


def starter(scores):  # a (T, T) tensor
    allowed = torch.tril(torch.ones(scores.shape, dtype=torch.bool))
    scores = scores.masked_fill(allowed, float("-inf"))
    return torch.softmax(scores, dim=0)


def solution(scores):  # a (T, T) tensor
    allowed = torch.tril(torch.ones(scores.shape, dtype=torch.bool))
    scores = scores.masked_fill(~allowed, float("-inf"))
    return torch.softmax(scores, dim=-1)


def check(answer: judge.Answer) -> str:
    for length in 3, 6:
        scores = judge.sample(length, length).astype(np.float32)
        allowed = np.tri(length, dtype=bool)
        right, inverted, upper = (
            np.where(mask, scores, -np.inf)
            for mask in (allowed, ~allowed, allowed.T)
        )
        wrong_cells = "masked_fill is given the open cells, and blocks them"
        slips = {
            wrong_cells: softmax(inverted),
            f"{wrong_cells}; and softmax runs down the columns": (
                softmax(inverted.T).T
            ),
            "softmax runs down the columns, not over the keys": (
                softmax(right.T).T
            ),
            "your triangle is upside down": softmax(upper),
            "the diagonal is closed, so token 0 has nothing to read": (
                softmax(np.where(allowed.T, -np.inf, scores))
            ),
            "the mask comes after softmax": softmax(scores) * allowed,
            "the mask has no effect; masked_fill returns a new tensor": (
                softmax(scores)
            ),
            "blocked scores become 0, and softmax gives 0 a weight": (
                softmax(scores * allowed)
            ),
        }
        found = judge.array(answer, torch.tensor(scores), shape=scores.shape)
        if 0 < found[~allowed].max() < 0.01:
            raise judge.Mistake(
                "blocked cells keep a little weight; the mask value must be "
                "far below any score"
            )
        judge.compare(found, softmax(right), slips)
    return "The same lines work in real PyTorch."
