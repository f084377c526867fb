"""The reader's example: which arrays hold its tokens, and on what axis."""

import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from readleft.checks import huggingface
from readleft.checks.arrays import is_a, like, to_numpy
from readleft.checks.errors import CannotJudge
from readleft.checks.model import Call

_TOKEN_KEYS = "decoder_input_ids", "input_ids", "inputs_embeds"
_OTHER_KEYS = re.compile("mask|pos|type|label|length")


class Example:
    """An example, taken apart.

    Attributes:
        values: A NumPy copy of each array that a check edits.
        axes: The sequence axis of each.
        real: Where a mapping's attention mask has no padding, as (batch, T).
    """

    def __init__(self, fn: Any, example: Any, axis: int | None) -> None:
        self.given: dict[Any, Any]  # by keyword, or by position
        self.keys: list[Any]  # of those that are edited
        self.is_mapping = isinstance(example, Mapping)
        if self.is_mapping:
            self.given = {k: _as_argument(fn, x) for k, x in example.items()}
            self.keys = [_token_key(self.given)]
        else:
            is_several = isinstance(example, tuple) and np.ndim(example[0]) > 0
            parts = example if is_several else [example]
            self.given = {i: _as_argument(fn, x) for i, x in enumerate(parts)}
            self.keys = [i for i, x in self.given.items() if _kind(x) in "iuf"]
            self.keys = self.keys or [0]
        self.arrays = [self.given[key] for key in self.keys]
        if (kind := _kind(self.arrays[0])) not in "biuf":
            given = "text" if kind == "U" else type(self.arrays[0]).__name__
            raise TypeError(
                "the example must be an array of floats or token ids, a tuple "
                f"of them or a tokenizer's output, not {given}"
            )
        self.values = [to_numpy(array).copy() for array in self.arrays]
        self.has_ids = all(x.dtype.kind != "f" for x in self.values)
        self.is_axis_guessed = axis is None and self.values[0].ndim > 1
        self.axes = [_sequence_axis(x, axis) for x in self.values]
        self.length, *others = (
            x.shape[a] for x, a in zip(self.values, self.axes)
        )
        if set(others) - {self.length}:
            raise ValueError(
                f"the example's arrays have {[self.length, *others]} tokens, "
                "and all are edited at the same position; pass the others "
                "inside a lambda"
            )
        if self.length < 2 or not self.values[0].size:
            raise CannotJudge(
                f"An example of shape {self.values[0].shape} has no future "
                f"along axis {self.axes[0]}. Pass at least two tokens, or set "
                "input_axis."
            )
        side = "decoder_" * (self.keys[0] == "decoder_input_ids")
        mask: Any = self.given.get(f"{side}attention_mask")
        self.real = np.ones((1, self.length), dtype=bool)
        if np.ndim(mask) in (1, 2) and mask.shape[-1] == self.length:
            self.real = np.atleast_2d(to_numpy(mask) != 0)

    def call(self, values: list[np.ndarray]) -> Call:
        """The example, with new arrays of its own kind for those edited."""
        given = self.given | dict(
            zip(self.keys, map(like, values, self.arrays))
        )
        return ((), given) if self.is_mapping else ((*given.values(),), {})


def _as_argument(fn: Any, value: Any) -> Any:
    """Make a list an array. A PyTorch module gets tensors that suit it."""
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    values = np.asanyarray(value)
    if not is_a(fn, "torch.nn", "Module") or _kind(values) not in "biuf":
        return values
    torch = sys.modules["torch"]
    weight = next(
        filter(torch.is_floating_point, fn.parameters()), torch.ones(0)
    )
    dtype = weight.dtype if values.dtype.kind == "f" else None
    if values.ndim == 1 and huggingface.is_model(fn):
        values = values[None]  # as a tokenizer gives it for a single text
    return torch.tensor(values.copy(), dtype=dtype, device=weight.device)


def _kind(value: Any) -> str:
    """NumPy's letter for the kind of an array with axes, or else "O"."""
    is_array = hasattr(value, "dtype") and np.ndim(value)
    return to_numpy(value).dtype.kind if is_array else "O"


def _token_key(given: dict[Any, Any]) -> str:
    arrays = [key for key in given if _kind(given[key]) in "iuf"]
    keys = [key for key in _TOKEN_KEYS if key in arrays]
    keys += [key for key in arrays if not _OTHER_KEYS.search(key)]
    if not keys:
        raise TypeError(f"none of {list(given)} holds token ids or embeddings")
    return keys[0]


def _sequence_axis(values: np.ndarray, axis: int | None) -> int:
    if axis is None:
        axis = -2 if values.dtype.kind == "f" and values.ndim > 1 else -1
    if not -values.ndim <= axis < values.ndim:
        raise ValueError(
            f"an example of shape {values.shape} has no axis {axis}"
        )
    return axis % values.ndim
