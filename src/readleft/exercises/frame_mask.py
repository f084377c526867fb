"""Hint: Frame 0 owns samples 0 to `stride - 1`. Find the last sample that any
frame owns, and add the look-ahead to it.
"""

import numpy as np

from readleft.browser import judge


def starter(frames, stride, ahead):  # returns (frames, samples)
    frame, sample = np.indices((frames, frames * stride))
    return sample <= frame


def solution(frames, stride, ahead):  # returns (frames, samples)
    frame, sample = np.indices((frames, frames * stride))
    return sample < (frame + 1) * stride + ahead


def check(answer: judge.Answer) -> str:
    for frames, stride, ahead in (3, 4, 2), (4, 2, 0), (5, 3, 7):
        right = solution(frames, stride, ahead)
        extra = {
            "there is no look-ahead": 0,
            "each frame reads one sample too many": ahead + 1,
            "each frame reads one sample too few": ahead - 1,
            "the look-ahead counts samples, not frames": ahead * stride,
            "count from a frame's last sample, not its first": (
                ahead + 1 - stride
            ),
        }
        slips = {text: solution(frames, stride, n) for text, n in extra.items()}
        slips["the stride is ignored"] = starter(frames, stride, ahead)
        found = judge.array(answer, frames, stride, ahead, shape=right.shape)
        judge.compare(found, right, slips)
    return "With a stride of 1 and no look-ahead, this is the causal mask."
