"""Share a search's calls among its scenes, and refuse an empty pass."""

from contextlib import suppress
from typing import Any

import numpy as np

from readleft.checks import pytorch, scenes
from readleft.checks.arrays import by_token, copy, largest_changes
from readleft.checks.errors import CannotJudge
from readleft.checks.scenes import Scene
from readleft.checks.search import Search

SPARE_CALLS = 64  # beyond one for each token
FEWEST_CALLS = 32
_OPENING_CUTS = 4
_JUDGING = 4  # calls kept for a wider look and a disturbed one
_NAMING = 4  # calls kept to confirm a leak and name its input


def explore(search: Search, max_calls: int | None, *, stop_early: bool) -> None:
    """Look for a leak. With `stop_early`, naming one pair of it is enough."""
    model, example, rng = search.model, search.example, np.random.default_rng(0)
    inputs = example.length
    model.limit = max_calls - _NAMING if max_calls else inputs + SPARE_CALLS
    output = _first_output(search)
    kinds = scenes.ID_KINDS if example.has_ids else scenes.FLOAT_KINDS
    cuts, typical = search.cuts(), scenes.draw("typical", example, rng)

    def room() -> int:
        return int(model.limit - model.calls) - _JUDGING

    if not search.sweep(typical, output, cuts[:_OPENING_CUTS]):
        others = 2 * len({*kinds[1:]})  # a base and a cut for each other kind
        if room() >= inputs + others:
            search.sweep(typical, output, search.singles(range(inputs)))
        else:
            edits = [*search.singles({0, inputs // 2}), *cuts[_OPENING_CUTS:]]
            search.sweep(typical, output, edits[: max(2, room() - others)])
    for turn, kind in enumerate(kinds[1:], start=1):
        share = (room() - _JUDGING) // (len(kinds) - turn)
        if search.proof or room() < 2:
            break
        if drawn := _draw(search, kind, rng):
            # Each scene takes other cuts, when it cannot have them all.
            count = max(1, share - 1)
            start = turn * count % max(1, len(cuts))
            search.sweep(*drawn, (cuts[start:] + cuts[:start])[:count])
    if not search.proof:
        return _require_grounds(search, max_calls)

    scene = search.proof[0]
    model.limit = max_calls or 3 * inputs + SPARE_CALLS
    if stop_early:  # a few more calls make sure of the leak and of the axis
        model.limit = min(model.limit, max(FEWEST_CALLS, model.calls + 8))
    # Occasional randomness looks like a leak.
    model.require_same(output, search.output(example.values))
    if len(example.values) == 1:
        _require_sequence_axis(search)
    before = (
        output
        if scene is typical
        else copy(search.output(scene.base, scene.bits))
    )
    if not search.alone.all() and room() >= inputs:
        search.worst = None  # the last token alone may have been a cut
        search.sweep(scene, before, search.singles(range(inputs)))
    if not search.worst:
        search.narrow_down(before)
    for kind in kinds[1:3] * (not scene.is_huge):  # these fill gaps in the grid
        is_full = search.leaks.sum() == (~search.allowed.all(axis=0)).sum()
        if (
            room() > inputs
            and not is_full
            and (drawn := _draw(search, kind, rng))
        ):
            search.sweep(*drawn, search.singles(range(inputs)))


def _first_output(search: Search) -> Any:
    example, outputs = search.example, search.allowed.shape[1]
    output = search.model.first_call(lambda: example.call(example.values))
    search.first, shape = output, tuple(output.shape)
    if (
        not -len(shape) <= search.axis < len(shape)
        or shape[search.axis] != outputs
    ):
        raise _no_sequence_axis(search)
    search.axis %= len(shape)
    output = by_token(output, search.axis)
    batched = {"mask": search.allowed, "attention mask": search.judged}
    for name, rows in batched.items():
        if len(rows) not in (1, len(output)):
            raise ValueError(
                f"the {name} has {len(rows)} batch rows, and the output, of "
                f"shape {shape}, has {len(output)}"
            )
    return output


def _draw(
    search: Search, kind: str, rng: np.random.Generator
) -> tuple[Scene, Any] | None:
    """A scene and its output, or None if nothing but NaN comes out."""
    example, model = search.example, search.model
    is_half = str(example.arrays[0].dtype).split(".")[-1] == "float16"
    if is_half and kind.startswith("huge"):
        wide = scenes.draw(kind, example, rng, scenes.HUGE_IN_WIDENED_HALF)
        found = model.try_wider(
            32, lambda bits, _: [search.output(wide.base, bits)]
        )
        if found:
            return wide._replace(bits=32), copy(found[0])
    scene = scenes.draw(
        kind, example, rng, scenes.HUGE_IN_HALF if is_half else scenes.HUGE
    )
    output = copy(search.output(scene.base))
    if kind == "small" and not np.ptp(example.values[0]):  # zeros hide dropout
        model.require_same(output, search.output(scene.base))
    return (scene, output) if (output == output).any() else None


def _require_grounds(search: Search, max_calls: int | None) -> None:
    """A pass means nothing if the edits could not have shown a leak."""
    for index in np.flatnonzero(search.alone):
        edited = np.arange(len(search.alone)) == index
        closed = search.closed(edited).any(axis=0)
        if (closed & ~search.covered[:, index]).any():
            raise CannotJudge(
                f"Every edit of input {index} made an output that may not read "
                "it NaN or infinite. Make the function accept other values in "
                "the example's range, or pass a more typical example."
            )
    if not search.responds:
        raise never_responds()
    example, read = search.example, search.read
    is_square = read.shape[0] == read.shape[1]
    if example.is_axis_guessed and is_square and read.sum() == read.trace():
        raise reads_nothing(example.values[0].shape, example.axes[0])


def never_responds() -> CannotJudge:
    return CannotJudge(
        "The output never responds to the input. Check that the function "
        "uses its argument, and that no layer starts with all-zero weights."
    )


def reads_nothing(shape: tuple[int, ...], axis: int) -> CannotJudge:
    return CannotJudge(
        f"No position reads another along axis {axis} of the example, of shape "
        f"{shape}, so that may not be its sequence axis. Pass input_axis to "
        f"name the axis of the tokens, or input_axis={axis} if this is it."
    )


def _require_sequence_axis(search: Search) -> None:
    """Mixing along an axis is no leak if the tokens are not on that axis."""
    example, model = search.example, search.model
    shape = tuple(search.first.shape)
    values, axis = example.values[0], example.axes[0]

    def run(values: np.ndarray) -> Any:
        return copy(model.run([example.call([values])])[0])

    if len(shape) < values.ndim + example.has_ids and search.is_triangle:
        # A pooled output whose width happens to be T keeps it for fewer tokens.
        fewer = None
        with suppress(Exception), pytorch.uncompiled():  # fn may need all T
            fewer = run(np.delete(values, -1, axis))
        if fewer is not None and tuple(fewer.shape) == shape:
            raise _no_sequence_axis(search)
    edit = scenes.draw("typical", example, np.random.default_rng(0)).edit[0]

    def moved(other: int, at: int) -> np.ndarray:
        edited = values.copy()
        edited.swapaxes(0, other)[at] = edit.swapaxes(0, other)[at]
        before, after = (
            by_token(x, other) for x in (search.first, run(edited))
        )
        return np.flatnonzero(
            np.fmax.reduce(largest_changes(before, after, False)) > 0
        )

    for other, (size, output_size) in enumerate(zip(values.shape, shape)):
        fits = (
            example.is_axis_guessed
            and other != axis
            and size == output_size > 2
        )
        # Along a sequence, a token moves later outputs and no earlier ones.
        if (
            fits
            and model.reruns_left
            and moved(other, -1).min(initial=size) >= size - 1
        ):
            found = moved(other, size // 2)
            if found.min(initial=size) >= size // 2 < found.max(initial=0):
                raise CannotJudge(
                    f"Axis {axis} of the example, of shape {values.shape}, "
                    f"mixes both ways, while axis {other} reads only left, as "
                    f"a sequence does. Pass input_axis={other}, or "
                    f"input_axis={axis} if the tokens are there."
                )


def _no_sequence_axis(search: Search) -> CannotJudge:
    example, outputs = search.example, search.allowed.shape[1]
    return CannotJudge(
        f"The output, of shape {tuple(search.first.shape)}, has no sequence "
        f"axis: axis {search.axis} should have {outputs} positions for the "
        f"{example.length} tokens on the input's axis {example.axes[0]}. "
        "Return one output per token, before any pooling, or set input_axis "
        "and output_axis. For an output of another length, give check_mask a "
        "mask of shape (outputs, inputs)."
    )
