"""The example as plain texts, from which a check builds its own batches.

All the tokens go into one pool, so a text is an array of places in the pool.
Padding, packing, cutting and editing are then the same for ids and vectors.
"""

from typing import Any

import numpy as np

from readleft.checks import scenes
from readleft.checks.arrays import like
from readleft.checks.errors import CannotJudge
from readleft.checks.example import Example

_LARGE = 16  # a filler this much larger than the example shows a faint read


class Texts:
    """The texts of an example.

    Attributes:
        texts: The example's texts, then others made from them.
        given: How many of them the example holds.
        fillers: A token to pad with, by its description.
        axis: The sequence axis of a batch.
        is_batch: Whether the example has a batch axis.
    """

    def __init__(self, fn: Any, example: Any, axis: int | None) -> None:
        examples = [Example(fn, one, axis) for one in _separate(example)]
        self.example = first = examples[0]
        self.is_batch = _has_batch_axis(first.values[0], first.axes[0])
        self.axis = first.axes[0] + (not self.is_batch)
        rows = [row for one in examples for row in _rows(one) if len(row[0])]
        ends = np.cumsum([len(row[0]) for row in rows])
        self.given, self.size = len(rows), int(ends[-1])
        self.texts = np.split(np.arange(self.size), ends[:-1])
        self.longest = max(self.texts, key=len)
        self.texts += [self.other(self.longest), self.longest[::-1]]
        self.texts.append(self.other(self.texts[-1]))
        if len(self.longest) < 4:
            raise CannotJudge(
                f"The longest text has {len(self.longest)} tokens along axis "
                f"{first.axes[0]}, too few to cut or pad. Pass at least "
                "four, or set input_axis."
            )
        rng = np.random.default_rng(0)
        self.pools = [_pool(np.concatenate(x), rng) for x in zip(*rows)]
        names = ["zeros", "large values"]
        if first.has_ids:
            names = [f"id {x.flat[0]}" for x in self.pools[0][-2:]]
        self.fillers = {
            name: 2 * self.size + at for at, name in enumerate(names)
        }

    def other(self, tokens: np.ndarray) -> np.ndarray:
        """A different token for each of these."""
        return (tokens + self.size) % (2 * self.size)

    def arguments(
        self, tokens: np.ndarray, seed: int, ids_too: bool, batched: bool
    ) -> list[Any]:
        """The arrays for these (batch, T) tokens.

        A seed other than 0 nudges floats and, if `ids_too`, swaps ids around.
        """
        rng, arrays = np.random.default_rng(seed), []
        for pool, axis, array in zip(
            self.pools, self.example.axes, self.example.arrays
        ):
            if seed and pool.dtype.kind == "f":
                pool = scenes.nudged(pool, rng)
            elif seed and ids_too:
                known, places = np.unique(pool, return_inverse=True)
                pool = rng.permutation(known)[places.reshape(pool.shape)]
            values = np.moveaxis(pool[tokens], 1, axis + (not self.is_batch))
            arrays.append(like(values if batched else values[0], array))
        return arrays


def _separate(example: Any) -> list[Any]:
    """A list of texts of unequal length, or of arrays, is not one array."""
    if isinstance(example, dict) or hasattr(example, "keys"):
        ids = example.get("input_ids")
        if (
            isinstance(ids, list)
            and len(_separate(ids)) > 1
            and len({*map(len, ids)}) > 1
        ):
            return ids
    elif isinstance(example, list) and example and np.ndim(example[0]):
        is_ragged = len({np.shape(text) for text in example}) > 1
        if is_ragged or hasattr(example[0], "shape"):
            return example
    return [example]


def _has_batch_axis(values: np.ndarray, axis: int) -> bool:
    is_vectors = values.dtype.kind == "f" and axis == 0
    return values.ndim > 1 + is_vectors


def _rows(example: Example) -> list[list[np.ndarray]]:
    """Each text less its padding, as (T, ...) for each of its arrays."""
    parts = [
        np.moveaxis(x, axis, 1) if _has_batch_axis(x, axis) else x[None]
        for x, axis in zip(example.values, example.axes)
    ]
    real = np.broadcast_to(example.real, parts[0].shape[:2])
    return [[x[row][real[row]] for x in parts] for row in range(len(real))]


def _pool(tokens: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The tokens, a different one for each, and two fillers."""
    if tokens.dtype.kind == "f":
        others = scenes.other_floats(tokens, rng)
        fillers = [0 * others[:1], _LARGE * others[:1]]
    else:
        others = scenes.other_ids(tokens, tokens, rng)
        fillers = [
            np.full_like(tokens[:1], x) for x in (tokens.min(), tokens.max())
        ]
    return np.concatenate([tokens, others, *fillers])
