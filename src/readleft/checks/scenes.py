"""The inputs that a search edits, and what it puts in their place."""

from typing import NamedTuple

import numpy as np

from readleft.checks.errors import CannotJudge
from readleft.checks.example import Example

NUDGE = 2.0**-6  # redraws the rounding of 16 bits, and keeps most choices
HUGE = 2.0**20  # gives scores that overcome a fill of about -1e12
# Float16's scores overflow soon after a fill gives way, unless it is widened.
HUGE_IN_HALF, HUGE_IN_WIDENED_HALF = 2.0**7, 2.0**12

# The example comes first. The next two also fill the gaps in a leak's grid.
ID_KINDS = "typical", "repeated", "ends"
# A fill that replaces scores gives way only in a row whose own scores are all
# negative, so it takes several draws.
_HUGE_KINDS = "outlier", "huge", "huge alike", *["huge"] * 5
FLOAT_KINDS = "typical", "small", "small negated", *_HUGE_KINDS


class Scene(NamedTuple):
    kind: str
    base: list[np.ndarray]
    edit: list[np.ndarray]
    bits: int = 0  # the width of float that it is run in

    @property
    def is_typical(self) -> bool:
        return self.kind in ID_KINDS

    @property
    def is_huge(self) -> bool:
        return self.kind in _HUGE_KINDS


def draw(
    kind: str, example: Example, rng: np.random.Generator, huge: float = HUGE
) -> Scene:
    pairs = [
        _floats(kind, values, axis, rng, huge, array.dtype.itemsize < 4)
        if values.dtype.kind == "f"
        else _ids(kind, values.astype(np.int64), axis, rng)
        for values, axis, array in zip(
            example.values, example.axes, example.arrays
        )
    ]
    return Scene(kind, [x[0] for x in pairs], [x[1] for x in pairs])


def spliced(
    scene: Scene, example: Example, edited: np.ndarray
) -> list[np.ndarray]:
    """The base, with the tokens in `edited` replaced in every batch row."""
    return [
        np.where(edited.reshape(-1, *[1] * (base.ndim - 1 - axis)), edit, base)
        for base, edit, axis in zip(scene.base, scene.edit, example.axes)
    ]


def disturbed(
    scene: Scene, example: Example, edited: np.ndarray, seed: int, ids_too: bool
) -> Scene:
    """Nudge the floats. If `ids_too`, replace the ids that are not edited."""
    rng, base, edit = np.random.default_rng(seed), [], []
    for old, new, values in zip(scene.base, scene.edit, example.values):
        if values.dtype.kind == "f":
            nudge = nudged(np.ones(old.shape), rng)
            base.append(old * nudge)
            edit.append(new * nudge)
        else:
            base += [other_ids(old, values, rng) if ids_too else old]
            edit += [new]
    if example.has_ids:
        base = spliced(Scene("", base, scene.base), example, edited)
    return scene._replace(base=base, edit=edit)


def nudged(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return values * (1 - NUDGE * rng.random(values.shape))


def other_ids(
    ids: np.ndarray, known: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Replace every id with a different one in the range of those known."""
    low = int(known.min())
    span = int(known.max()) - low + 1
    if span == 1:
        raise CannotJudge(
            f"Every id in the example is {low}, so no other id is known to be "
            "valid. Pass an example with at least two different ids."
        )
    steps = rng.integers(1, span, ids.shape)
    return low + (ids.astype(np.int64) - low + steps) % span


def other_floats(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Replace every value, with those that fn is likeliest to accept."""
    finite = np.nan_to_num(values.astype(float), posinf=0, neginf=0)
    low, high = finite.min(), finite.max()
    if low == high:
        low, high = sorted((low / 2, high)) if high else (-1, 1)
    edit = rng.choice(finite.ravel(), values.shape)
    return np.where(edit == values, rng.uniform(low, high, values.shape), edit)


def _ids(
    kind: str, ids: np.ndarray, axis: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    low, high = ids.min(), ids.max()
    if kind == "repeated":  # among equal tokens, a new one often wins a maximum
        base = np.take(ids, [0] * ids.shape[axis], axis)
        return base, np.where(ids == base, other_ids(base, ids, rng), ids)
    if kind == "ends":  # special tokens have the lowest or highest ids
        base = rng.integers(low, high, ids.shape, endpoint=True)
        return base, np.where(base - low < high - base, high, low)
    return ids, other_ids(ids, ids, rng)


def _floats(
    kind: str,
    values: np.ndarray,
    axis: int,
    rng: np.random.Generator,
    huge: float,
    is_narrow: bool,
) -> tuple[np.ndarray, np.ndarray]:
    edit = other_floats(values, rng)
    if kind == "typical":
        return values, edit
    shape, size = values.shape, float(np.abs(edit).mean()) or 1.0
    base = rng.normal(size=shape)
    signs = rng.choice([-1, 1], shape) * rng.uniform(0.5, 1.5, shape)
    if kind.startswith("small"):
        # Small vectors unsaturate a softmax. Among them, one of ordinary size
        # wins every maximum and lifts a faint leak above the rounding.
        turns = np.arange(shape[-1]) + (kind == "small negated")
        size, ratio = min(size, 1), 8 if is_narrow else 512
        return base * size / ratio, np.abs(signs) * (-1) ** turns * size
    if kind == "outlier":  # one can switch a whole layer's behaviour
        return values, 64 * max(size, 1) * signs
    gain = huge * (max(size, 1) if huge == HUGE else 1)
    if kind == "huge alike":  # self-attention favours a key like the query
        base += np.roll(signs, -1, axis)
    return gain * base, 8 * gain * signs
