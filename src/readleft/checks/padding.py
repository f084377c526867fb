"""A text gives the same outputs padded as alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from readleft.checks import huggingface
from readleft.checks.report import Cause, Comparison, require
from readleft.checks.texts import Texts
from readleft.checks.ways import Case, Parting, Piece, Trial, whole


def check_padding(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> Comparison:
    """Compare texts in a padded batch with each text alone.

    It cuts the texts to unequal lengths, and pads them on the right and on the
    left, with several fillers. No row is longer than the example's longest.

    Args:
        fn: Called as `fn(x, real)`. `x` has a batch axis, and `real` is
            boolean, `(batch, T)`, in the example's own kind of array. It
            returns one output for each token, or one for each text. A
            transformers model goes in as it is.
        example: One or more plain texts, of token ids or vectors: an array, a
            list of texts of any lengths, or a tokenizer's output. A tuple is
            several arguments in the place of `x`.
        input_axis: The example's sequence axis, as for `check_causal`.
        output_axis: The output's sequence axis, likewise.

    Returns:
        A report, which is true if the check passes, and prints as a summary.

    Raises:
        CannotJudge: As for `check_causal`, or no text has four tokens.
    """
    axes = input_axis, output_axis
    trial = Trial(fn, example, axes, huggingface.padded, mark=True)
    return trial.compare("Padded and alone", _cases(trial.texts), _explain)


def assert_padding(
    fn: Callable[..., Any], example: Any, **options: Any
) -> None:
    """Fail with the report of `check_padding`."""
    __tracebackhide__ = True
    require(check_padding(fn, example, **options))


def _cases(texts: Texts) -> Iterator[Case]:
    width = len(texts.longest)
    lengths = [width - 1, width // 2, width, 2]
    rows = texts.texts[: max(texts.given, len(lengths))]
    rows = [text[: lengths[at % len(lengths)]] for at, text in enumerate(rows)]
    alone = [whole(row, True) for row in rows]
    fillers: dict[str, Any] = {"": texts.other(texts.longest)}
    fillers |= {f" that hold {name}": x for name, x in texts.fillers.items()}
    for side in "right", "left":
        for name, filler in fillers.items():
            padded = _pad(rows, width, side, filler)
            yield Case(f"pads on the {side}{name}", alone, [padded], side)


def _pad(rows: list[np.ndarray], width: int, side: str, filler: Any) -> Piece:
    real = np.arange(width) < np.array([[len(row)] for row in rows])
    real = real[:, ::-1] if side == "left" else real
    tokens = np.broadcast_to(filler, real.shape).copy()
    tokens[real] = np.concatenate(rows)
    return Piece(tokens, real, real)


def _explain(trial: Trial, case: Case, parting: Parting) -> Cause | None:
    row = slice(parting.clearest, parting.clearest + 1)
    padded = Piece(*(array[row] for array in case.other[0]))  # type: ignore[index]
    if np.isnan(parting.size):
        return Cause(
            "NaN or infinity reaches real tokens, as when the row of a pad has "
            "no open key. A weight of zero times NaN is NaN.",
            "Padding",
        )
    if not trial.differ(case.usual[row], [padded]):
        return Cause(
            "a text is right when it is padded in a batch of its own. So "
            "the rows affect each other, or one row's mask is applied to "
            "another.",
            "Batches and heads",
        )
    if trial.reads([padded], [~padded.judged]):
        return Cause(
            "the pads are read: what they hold changes real tokens. Close "
            "their keys in every layer, and keep them out of any convolution, "
            "recurrent state or average.",
            "Padding",
        )
    if case.detail == "left":  # the right side has passed
        return Cause(
            "what the pads hold has no effect, but their number on the left "
            "has. So positions count the pads, or they advance a state.",
            "Padding",
        )
    return Cause(
        "what the pads hold has no effect, but the padded length has, as when "
        "an average divides by it.",
        "Padding",
    )
