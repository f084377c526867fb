"""Hint: The mask has two parts, side by side: a block of open columns for the
cache, and then `tree(parents)`. `np.hstack` joins them.
"""

import numpy as np

from readleft.browser import judge
from readleft.masks import causal, tree


def starter(parents, cached):  # such as [-1, -1, 0, 1] and 2
    return causal(len(parents), cached + len(parents))


def solution(parents, cached):  # such as [-1, -1, 0, 1] and 2
    text = np.ones((len(parents), cached), dtype=bool)
    return np.hstack([text, tree(parents)])


def check(answer: judge.Answer) -> str:
    for parents, cached in ([-1, -1, 0, 1], 2), ([-1, 0, 0, 1, 3], 3):
        right = solution(parents, cached)
        text, drafts = right[:, :cached], right[:, cached:]
        itself = np.eye(len(parents), dtype=bool)
        parent = np.equal.outer(parents, range(len(parents)))
        slips = {
            "the triangle lets one draft read another": (
                starter(parents, cached)
            ),
            "the cached text is closed": np.hstack([~text, drafts]),
            "the cache's columns belong before the tree's": (
                np.hstack([drafts, text])
            ),
            "a token reads its parent, but not the ancestors before that": (
                np.hstack([text, itself | parent])
            ),
            "a token cannot read itself": np.hstack([text, drafts & ~itself]),
            "a token reads its descendants, not its ancestors": (
                np.hstack([text, drafts.T])
            ),
        }
        found = judge.array(answer, parents, cached, shape=right.shape)
        judge.compare(found, right, slips)
    return "A row's open cells, less one, are also that token's position."
