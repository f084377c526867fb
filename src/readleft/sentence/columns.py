"""Tell a table's tokens and features from its ids, positions and index."""

import re

import numpy as np

from readleft.sentence.header import INDEX_NAME, TOKEN_NAMES, is_number

# Right of the tokens, these could as well be features.
_LEADING_INDEX_NAME = re.compile(r"level_\d+|unnamed: [\d.]+")
_OF_TOKEN = r"(tok|token|word|vocab|input|position|row)[\W_]?"
_ID_NAME = re.compile(rf"(.*[\W_])?ids?|idx|{_OF_TOKEN}(ids?|idx|index|number)")
_POSITION_NAME = re.compile(rf"({_OF_TOKEN})?(pos|positions?)")
_LARGE = 100  # a vocabulary's ids soon pass this, and features seldom do


def token_column(names: list[str], rows: list[list[str]]) -> int | None:
    """The column named for tokens, or else the first that is mostly text."""
    named = (i for i, name in enumerate(names) if name in TOKEN_NAMES)
    texts = (
        index
        for index, cells in zip(range(len(names)), zip(*rows))
        if 2 * sum(bool(c) and not is_number(c) for c in cells) >= len(cells)
    )
    return next(named, next(texts, None))


def number_columns(names: list[str], token_at: int) -> list[int]:
    """Every column but the tokens, a saved index and those with no name."""
    return [
        i
        for i, name in enumerate(names)
        if i != token_at
        and not INDEX_NAME.fullmatch(name)
        and not (i < token_at and _LEADING_INDEX_NAME.fullmatch(name))
    ]


def bookkeeping(names: list[str], numbers: np.ndarray) -> dict[int, str]:
    """The columns whose name and values agree that they are no features."""
    kinds = {}
    for index in map(int, np.flatnonzero(_whole(numbers))):
        if _ID_NAME.fullmatch(names[index]):
            kinds[index] = "ids"
        elif _POSITION_NAME.fullmatch(names[index]):
            values = numbers[:, index]
            # Positions start again in each document of a packed text.
            follows = (np.diff(values) == 1) | (values[1:] == values[0])
            if follows.all() and np.ptp(values) > 1:  # 0 and 1 may be a flag
                kinds[index] = "positions"
    return kinds


def doubtful(names: list[str], vectors: np.ndarray) -> dict[int, str]:
    """The features that only their name or only their values give away."""
    whole = _whole(vectors)
    among_fractions = not whole.all()
    kinds = {}
    for index in map(int, np.flatnonzero(whole)):
        values = vectors[:, index]
        steps = len(values) > 2 and (np.diff(values) == 1).all()
        if _POSITION_NAME.fullmatch(names[index]) or (steps and len(names) > 1):
            kinds[index] = "positions"
        elif among_fractions and values.min() >= 0 and values.max() >= _LARGE:
            kinds[index] = "ids"
    return kinds


def _whole(numbers: np.ndarray) -> np.ndarray:
    return (numbers == numbers.round()).all(axis=0)
