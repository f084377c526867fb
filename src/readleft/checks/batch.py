"""A text is the same in a batch as alone, and its prefix as in the whole."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from readleft.checks import huggingface
from readleft.checks.report import Cause, Comparison, require
from readleft.checks.texts import Texts
from readleft.checks.ways import Case, Parting, Trial, whole


def check_batch(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> Comparison:
    """Compare texts of equal length in a batch with each text alone.

    It calls `fn(x)` on batches of several sizes, since a wrong broadcast may
    need the batch to match the number of heads. The arguments are those of
    `check_padding`.
    """
    trial = Trial(fn, example, (input_axis, output_axis), huggingface.plain)
    return trial.compare(
        "Batched and alone", _batches(trial.texts), _explain_batch
    )


def check_prefix(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> Comparison:
    """Compare a text's first tokens, run by themselves, with the whole text.

    This finds what depends on the text's length, which no edit can show. It
    calls `fn(x)`, with a batch axis if the example has one. The arguments are
    those of `check_padding`.
    """
    axes = input_axis, output_axis
    trial = Trial(fn, example, axes, huggingface.plain, by_rows=False)
    return trial.compare(
        "A prefix and the whole", _prefixes(trial.texts), _explain_prefix
    )


def assert_batch(fn: Callable[..., Any], example: Any, **options: Any) -> None:
    """Fail with the report of `check_batch`."""
    __tracebackhide__ = True
    require(check_batch(fn, example, **options))


def assert_prefix(fn: Callable[..., Any], example: Any, **options: Any) -> None:
    """Fail with the report of `check_prefix`."""
    __tracebackhide__ = True
    require(check_prefix(fn, example, **options))


def _batches(texts: Texts) -> Iterator[Case]:
    # A text that is too short goes round again.
    rows = np.stack([np.resize(x, len(texts.longest)) for x in texts.texts])
    for size in sorted({2, 3, 4, max(2, texts.given)}):
        alone = [whole(row) for row in rows[:size]]
        yield Case(f"a batch of {size}", alone, [whole(rows[:size])])


def _explain_batch(trial: Trial, case: Case, parting: Parting) -> Cause | None:
    [batch] = case.other
    rows = np.arange(len(batch.tokens))[:, None]
    own = batch.judged & (rows == parting.clearest)
    if np.isnan(parting.size):
        return None
    if trial.reads([batch._replace(judged=own)], [~own]):
        return Cause(
            "one text reads another. Look for a reshape that mixes the batch "
            "with another axis, attention along the batch axis, or statistics, "
            "a scale or an expert's capacity that the batch shares.",
            "Batches and heads",
        )
    return Cause(
        "no text reads another, but the batch's size or a text's place in it "
        "matters, as when a mask or the positions land on the batch axis.",
        "Batches and heads",
    )


def _prefixes(texts: Texts) -> Iterator[Case]:
    for text in texts.texts[: texts.given]:
        length, full = len(text), whole(text)
        powers = {2**n for n in range(1, length.bit_length())}
        for size in sorted(
            {length - 1, length // 2 | 1, *powers} & {*range(2, length)}
        ):
            usual = full._replace(
                judged=full.judged & (np.arange(length) < size)
            )
            yield Case(
                f"the first {size} tokens", [usual], [whole(text[:size])]
            )


def _explain_prefix(trial: Trial, case: Case, parting: Parting) -> Cause | None:
    if np.isnan(parting.size):
        return None
    if trial.reads(case.usual, [~case.usual[0].judged]):
        return Cause(
            "the whole text's outputs read ahead. check_causal says where.",
            "The proof",
        )
    return Cause(
        "no later token is read, but their number matters, as when an average "
        "divides by the length or the positions are scaled by it.",
        "Leaks outside attention",
    )
