"""Hint: Output `i` predicts token `i + 1`, so it is that token's role that
decides. Do not look at the ids: padding has the same id as the end token.
"""

import numpy as np

from readleft.browser import judge


def starter(ids, roles):  # two arrays of shape (T,)
    return ids[1:]


def solution(ids, roles):  # two arrays of shape (T,)
    return np.where(roles[1:] == "bot", ids[1:], -100)


def check(answer: judge.Answer) -> str:
    for tokens, turns in (
        ([5, 6, 7, 2, 2, 2], "user user bot bot pad pad"),
        ([9, 9, 4, 7, 9, 5, 6, 8, 9], "pad pad user bot bot user user bot bot"),
    ):
        ids, roles = np.array(tokens), np.array(turns.split())
        right, targets = solution(ids, roles), ids[1:]
        is_reply = roles == "bot"
        slips = {
            "every prediction is scored": targets,
            "the user's tokens are scored": (
                np.where(roles[1:] == "pad", -100, targets)
            ),
            "the padding is scored": (
                np.where(roles[1:] == "user", -100, targets)
            ),
            "it goes by the input's role, so the mask is one token late": (
                np.where(is_reply[:-1], targets, -100)
            ),
            "the first token of a reply is not scored": (
                np.where(is_reply[:-1], right, -100)
            ),
            "the end token is not scored, so the model cannot learn to stop": (
                np.where(targets == ids[-1], -100, right)
            ),
            "the targets are not shifted": np.where(is_reply, ids, -100)[:-1],
            "0 is a token's id, so mark an ignored target with -100": (
                right.clip(0)
            ),
        }
        found = judge.array(answer, ids, roles, shape=right.shape)
        judge.compare(found, right, slips)
    return "Every token of a reply is a target, and nothing else is."
