"""Hint: Run `print(check_causal(tiny_model, vectors))` under the function, and
try returning early to test the first lines alone. There are two leaks.
"""

import numpy as np

from readleft.attention import causal_self_attention
from readleft.browser import judge
from readleft.checks.errors import CannotJudge
from readleft.checks.mask import check_causal


def starter(x):  # (T, d_model)
    # Add the previous token, which is zeros for the first.
    x = x + np.roll(x, 1, axis=0)
    # Attend.
    x = x + causal_self_attention(x)[0]
    # Scale each token so that the mean of its squares is 1.
    return x / np.sqrt((x**2).mean(keepdims=True))


def solution(x):  # (T, d_model)
    # Add the previous token, which is zeros for the first.
    x = x + np.pad(x, [(1, 0), (0, 0)])[:-1]  # np.roll wraps the last round
    # Attend.
    x = x + causal_self_attention(x)[0]
    # Scale each token so that the mean of its squares is 1.
    return x / np.sqrt((x**2).mean(axis=-1, keepdims=True))


def check(answer: judge.Answer) -> str:
    for shape in (6, 4), (3, 5):
        x = judge.sample(*shape)
        found = judge.array(answer, x, shape=shape)
        try:
            leaks = check_causal(answer, x).leaks
        except CannotJudge as reason:
            raise judge.Mistake(f"there is no verdict. {reason}"[:-1]) from None
        last = len(x) - 1
        if leaks and all(key == last for _, key in leaks):
            raise judge.Mistake(
                f"output {leaks[0][0]} reads input {last}: something carries "
                "the last token round to the front"
            )
        if leaks:
            raise judge.Mistake(
                f"{len(leaks)} of {last * len(x) // 2} future pairs leak: "
                "something looks along the axis of the tokens"
            )
        if not np.allclose(found, solution(x), atol=1e-3):
            raise judge.Mistake(
                "nothing leaks, but the model no longer does what its three "
                "comments say"
            )
    return "Neither leak was in the attention."
