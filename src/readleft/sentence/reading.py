"""The core lessons' numbers, for any sentence of token vectors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from readleft.attention import masked_attention
from readleft.masks import causal

_BLOCK = 64  # query rows held at once, so that memory is linear in length


class Reading(NamedTuple):
    """What each token reads, either without or with the mask.

    Attributes:
        context: The outputs, `(T, features)`.
        future_share: The weight that goes to later tokens, `(T,)`.
        row_sums: The sum of each token's weights, `(T,)`.
        top_key: The position that each token reads most, `(T,)`.
        top_weight: The weight that goes to that position, `(T,)`.
    """

    context: np.ndarray
    future_share: np.ndarray
    row_sums: np.ndarray
    top_key: np.ndarray
    top_weight: np.ndarray


def attend(
    vectors: np.ndarray, start: int = 0, stop: int | None = None, *, mask: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return (context, weights) for the queries `vectors[start:stop]`.

    `vectors` is `(T, features)`, and the weights have all T columns.
    """
    queries = vectors[start:stop]
    allowed: np.ndarray | bool = True
    if mask:
        seen = start + len(queries)
        later = len(vectors) - seen
        allowed = np.pad(causal(len(queries), seen), [(0, 0), (0, later)])
    return masked_attention(queries, vectors, vectors, allowed)


def future_share(weights: np.ndarray, start: int = 0) -> np.ndarray:
    """Return each row's weight on later tokens; row 0 is position `start`."""
    return np.triu(weights, k=start + 1).sum(axis=-1)


def read(vectors: np.ndarray, *, mask: bool) -> Reading:
    """Summarise every token's weights without holding the T by T grid."""
    parts = [
        Reading(
            context,
            future_share(weights, start),
            weights.sum(axis=-1),
            weights.argmax(axis=-1),
            weights.max(axis=-1),
        )
        for start, context, weights in _blocks(vectors, mask)
    ]
    return Reading(*map(np.concatenate, zip(*parts)))


def edit_value(vectors: np.ndarray) -> float:
    """Return 9, as in the lessons, or -9 if the last vector is all 9s."""
    return -9.0 if (vectors[-1] == 9).all() else 9.0


def edit_the_future(
    vectors: np.ndarray, *, mask: bool, before: np.ndarray | None = None
) -> float:
    """Overwrite the last vector; return the largest change in earlier outputs.

    Args:
        vectors: `(T, features)`. A copy is edited, with `edit_value(vectors)`.
        mask: Whether attention is causal.
        before: The unedited context from `read`, to save computing it again.
    """
    if before is None:
        before = read(vectors, mask=mask).context
    edited = vectors.copy()
    edited[-1] = edit_value(vectors)
    after = np.concatenate([context for _, context, _ in _blocks(edited, mask)])
    return float(np.abs(after - before)[:-1].max(initial=0))


def _blocks(
    vectors: np.ndarray, mask: bool
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    for start in range(0, len(vectors), _BLOCK):
        yield start, *attend(vectors, start, start + _BLOCK, mask=mask)
