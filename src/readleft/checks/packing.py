"""A document gives the same outputs packed with others as alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from readleft.checks import huggingface
from readleft.checks.errors import CannotJudge
from readleft.checks.report import Cause, Comparison, require
from readleft.checks.texts import Texts
from readleft.checks.ways import Case, Parting, Piece, Trial, whole

_LESSON = "Windows, prefixes and packing"


def check_packing(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> Comparison:
    """Compare documents that share a row with each document alone.

    It packs two and three documents of unequal length, and then a batch whose
    rows have different boundaries, or none. The other arguments are those of
    `check_padding`.

    Args:
        fn: Called as `fn(x, documents)`. `documents` is integer, `(batch, T)`,
            and numbers each row's documents from 0.
    """
    axes = input_axis, output_axis
    trial = Trial(fn, example, axes, huggingface.packed, mark=0)
    return trial.compare("Packed and alone", _cases(trial), _explain)


def assert_packing(
    fn: Callable[..., Any], example: Any, **options: Any
) -> None:
    """Fail with the report of `check_packing`."""
    __tracebackhide__ = True
    require(check_packing(fn, example, **options))


def _cases(trial: Trial) -> Iterator[Case]:
    if trial.is_pooled:
        raise CannotJudge("Packing needs one output for each token.")
    width = len(trial.texts.longest)
    two = [width // 2 + 1, width - width // 2 - 1]
    three = [2, width - 2 - width // 3, width // 3]
    yield _case(trial.texts, [two])
    yield _case(trial.texts, [three])
    yield _case(trial.texts, [two[::-1], [width], three, two])


def _case(texts: Texts, rows: list[list[int]]) -> Case:
    longest = texts.longest
    tokens = np.stack([longest, *texts.texts[-3:]][: len(rows)])
    documents = np.stack([np.repeat(range(len(x)), x) for x in rows])
    places = [
        (at, n) for at, sizes in enumerate(rows) for n in range(len(sizes))
    ]
    alone = [whole(tokens[at][documents[at] == n], 0) for at, n in places]
    packed = Piece(tokens, np.ones(tokens.shape, bool), documents)
    sizes = " and ".join(" + ".join(map(str, row)) for row in rows)
    return Case(f"documents of {sizes} tokens", alone, [packed], places)


def _explain(trial: Trial, case: Case, parting: Parting) -> Cause | None:
    text = parting.clearest
    row, number = case.detail[text]
    tokens, _, documents = (x[row : row + 1] for x in case.other[0])  # type: ignore[index]
    packed = Piece(tokens, documents == number, documents)
    if np.isnan(parting.size):
        return None
    if not trial.differ([case.usual[text]], [packed]):
        return Cause(
            "a row is right in a batch of its own. So the rows affect each "
            "other, or one row's boundaries are applied to another.",
            "Batches and heads",
        )
    if trial.reads([packed], [~packed.judged]):
        return Cause(
            "one document reads another. The mask does not close at their "
            "boundary, or a convolution or a recurrent state carries across "
            "it.",
            _LESSON,
        )
    first = packed._replace(judged=documents == 0)
    if number and not trial.differ([case.usual[text - number]], [first]):
        return Cause(
            "no document reads another, and the first is right. What comes "
            "before a document matters only by its length, so its positions do "
            "not restart at 0.",
            _LESSON,
        )
    return None
