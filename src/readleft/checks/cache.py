"""A text gives the same outputs in chunks, through a cache, as in one pass."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from readleft.checks import huggingface
from readleft.checks.report import Cause, Comparison, require
from readleft.checks.texts import Texts
from readleft.checks.ways import Case, Parting, Piece, Trial, Way, whole

_LESSON = "Generating with a cache"
_NEAR = 8  # how many of the first and last cached tokens a diagnosis edits
_UNSETTLED = 1 / 4  # of the first step, which a state's last step stays below


def check_cache(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> Comparison:
    """Compare a text fed in chunks, through a cache, with one pass over it.

    It feeds a prompt and then single tokens, chunks of several tokens, and one
    token at a time from the start. Make the example longer than any window. The
    other arguments are those of `check_padding`.

    Args:
        fn: Called as `fn(chunk, cache)`, and returns `(output, cache)` with one
            output for each token of the chunk. The first cache is `None`. A
            chunk has a batch axis if the example has one.
    """
    axes = input_axis, output_axis
    trial = Trial(
        fn, example, axes, huggingface.cached, by_rows=False, chained=True
    )
    return trial.compare("Cached and whole", _cases(trial.texts), _explain)


def assert_cache(fn: Callable[..., Any], example: Any, **options: Any) -> None:
    """Fail with the report of `check_cache`."""
    __tracebackhide__ = True
    require(check_cache(fn, example, **options))


def _cases(texts: Texts) -> Iterator[Case]:
    length = len(texts.longest)
    rows = [text for text in texts.texts[: texts.given] if len(text) == length]
    plain, half, third = whole(np.stack(rows)), length // 2, max(2, length // 3)
    starts = {
        f"a prompt of {half} tokens and then one at a time": range(
            half, length
        ),
        f"a prompt of {half} tokens and then a chunk of the rest": [half],
        f"one token and then chunks of {third}": range(1, length, third),
        "one token at a time": range(1, length),
    }
    for name, cuts in starts.items():
        yield Case(name, [plain], _chunks(plain, [*cuts]), [*cuts])


def _chunks(piece: Piece, cuts: list[int]) -> Way:
    ends = pairwise([0, *cuts, piece.tokens.shape[1]])
    return [Piece(piece.tokens[:, a:b], piece.judged[:, a:b]) for a, b in ends]


def _explain(trial: Trial, case: Case, parting: Parting) -> Cause | None:
    if np.isnan(parting.size):
        return Cause(
            "NaN or infinity comes through the cache, as from an unused slot. "
            "A weight of zero times NaN is NaN, so fill such slots with zeros.",
            _LESSON,
        )
    [plain], at = case.usual, parting.token
    places = np.arange(plain.tokens.shape[1])
    one = plain._replace(judged=plain.judged & (places == at))
    start = max(cut for cut in [0, *case.detail] if cut <= at)

    def reads(cuts: list[int], edited: np.ndarray) -> bool:
        marks = _chunks(one._replace(judged=plain.judged & edited), cuts)
        way = _chunks(one, cuts)[: 1 + sum(cut <= at for cut in cuts)]
        return trial.reads(way, [x.judged for x in marks])

    if reads([], places > at):
        text = "the single pass reads later tokens. check_causal says which."
        return Cause(text, "The proof")
    if reads(case.detail, places > at):
        return Cause(
            "a token reads later ones in its own chunk, so there is no mask on "
            "a chunk. Several new tokens need the triangle among themselves.",
            _LESSON,
        )
    cached = [j for j in range(start) if j < _NEAR or j >= start - _NEAR]
    usual = {j for j in cached if reads([], places == j)}
    found = {j for j in cached if reads(case.detail, places == j)}
    if usual and not found:
        return Cause(
            "no cached token is read: the cache is lost or ignored.", _LESSON
        )
    if start - 1 in usual - found and found == {
        j for j in cached if j <= at - start
    }:
        return Cause(
            "a chunk reads the first keys and not the latest, so its triangle "
            "is in the wrong corner. It belongs at the bottom right.",
            _LESSON,
        )
    if found != usual:
        return Cause(
            f"token {at} reads token {min(found ^ usual)} in one way and not "
            "in the other, as when a window or eviction differs in the cache.",
            "Windows, prefixes and packing",
        )
    return _explain_positions(trial, plain) if start else None


def _explain_positions(trial: Trial, plain: Piece) -> Cause | None:
    """The same tokens are read both ways. Try a text's first few tokens."""
    same = "the same tokens are read both ways, but "
    pair, three = (whole(plain.tokens[:, :count]) for count in (2, 3))
    if not trial.differ([pair], _chunks(pair, [1])):
        return None  # a wrong position would show from the first step
    # Between equal tokens, scores do not matter; only a position's vector does.
    repeated = whole(plain.tokens[:, [0] * plain.tokens.shape[1]])

    def only(at: int) -> Piece:
        judged = np.zeros_like(repeated.judged)
        judged[:, at] = True
        return repeated._replace(judged=judged)

    if not (early := trial.differ([only(0)], [only(1)])):
        if trial.differ([only(1)], _chunks(only(1), [1])):
            return None
        if trial.differ(_chunks(three, [1]), _chunks(three, [1, 2])):
            text = "the scores depend on where a chunk starts, as when rotary "
            return Cause(f"{same}{text}positions restart or shift.", _LESSON)
        text = "with other scores, as when the positions after the first chunk "
        return Cause(f"{same}{text}are offset.", _LESSON)
    if trial.differ([only(0)], _chunks(only(1), [1])):
        return None
    # A position's vector changes at every step, while a state settles.
    late = trial.differ([only(-2)], [only(-1)])
    what = "a convolution, a recurrent state or a count begins again"
    if late and late.size > _UNSETTLED * early.size:
        what = "its positions restart, or a slow state begins again"
    return Cause(f"{same}each chunk is treated as a new text: {what}.", _LESSON)
