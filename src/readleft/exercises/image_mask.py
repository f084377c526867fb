"""Hint: Start from the causal rule, and use `|` to open the pairs that have the
same number. Words all have the number 0, and must not count as one image.
"""

import numpy as np

from readleft.browser import judge


def starter(images):  # (T,), such as [0, 0, 1, 1, 2, 2, 0]
    query, key = np.indices((len(images), len(images)))
    return key <= query


def solution(images):  # (T,), such as [0, 0, 1, 1, 2, 2, 0]
    query, key = np.indices((len(images), len(images)))
    same_image = (images[key] == images[query]) & (images[query] > 0)
    return (key <= query) | same_image


def check(answer: judge.Answer) -> str:
    for numbers in [0, 1, 1, 0, 2, 2], [1, 1, 2, 2, 2, 0, 0, 3, 3, 0]:
        images = np.array(numbers)
        left, right = starter(images), solution(images)
        patch, same = images > 0, images[:, None] == images
        runs = np.cumsum(~(patch & np.append(False, patch[:-1])))
        slips = {
            "a patch cannot read the rest of its image": left,
            "an image reads a later image": left | np.outer(patch, patch),
            "words read later words, as if 0 were an image": left | same,
            "images that touch share one block": runs <= runs[:, None],
            "the words' 0 is taken for the first block": (
                images <= images[:, None]
            ),
            "& closes cells; open the image's pairs with |": (
                left & same & patch
            ),
        }
        found = judge.array(answer, images, shape=right.shape)
        judge.compare(found, right, slips)
    return "Each image is a block, and so is each word."
