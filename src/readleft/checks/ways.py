"""Two ways of running the same text agree."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from readleft.checks import huggingface, judge, plan, pytorch
from readleft.checks.arrays import by_token, like, to_numpy
from readleft.checks.errors import CannotJudge
from readleft.checks.model import Call, Model
from readleft.checks.report import Cause, Comparison, Run
from readleft.checks.texts import Texts

# Another shape sums in another order, which moves this many of the last digits.
REORDERING = 64
_FIRST_PART = 2.0**-10  # of the largest difference, where the ways part


class Piece(NamedTuple):
    """One call. All its arrays are (batch, T)."""

    tokens: np.ndarray
    judged: np.ndarray  # the outputs that are compared, row by row
    marks: np.ndarray | None = None  # `real` or `documents`


Way = list[Piece]


class Case(NamedTuple):
    name: str
    usual: Way  # the plain way, with one text in each row
    other: Way
    detail: Any = None  # what the check needs to look for a cause


class Parting(NamedTuple):
    size: float
    text: int
    token: int
    first_size: float
    clearest: int  # the text that differs most, in which to look for a cause


def whole(tokens: np.ndarray, mark: bool | int | None = None) -> Piece:
    """A call on these texts, with nothing but real tokens of one document."""
    tokens = np.atleast_2d(tokens)
    marks = None if mark is None else np.full(tokens.shape, mark)
    return Piece(tokens, np.ones(tokens.shape, bool), marks)


class Trial:
    """Runs a function in different ways on the example's texts.

    Args:
        adapt: Turns a transformers model into the function that is called.
        mark: What `whole` needs for the function's second argument.
        by_rows: Whether the check needs a batch axis, and can judge a pooled
            output. If not, it cuts texts, which stay as the example has them.
        chained: Whether each call passes a cache to the next.
    """

    def __init__(
        self,
        fn: Any,
        example: Any,
        axes: tuple[int | None, int | None],
        adapt: Callable[[Any], Any],
        *,
        mark: bool | int | None = None,
        by_rows: bool = True,
        chained: bool = False,
    ) -> None:
        self.texts = texts = Texts(fn, example, axes[0])
        is_transformers = huggingface.is_model(fn)
        self.model = Model(adapt(fn) if is_transformers else fn)
        self.mark, self.by_rows, self.chained = mark, by_rows, chained
        self.batched = by_rows or texts.is_batch or is_transformers
        self.is_pooled = False
        self.input_axis = texts.axis - (not self.batched)
        self.axis = self.input_axis
        if axes[1] is not None:
            self.axis = axes[1] + (
                axes[1] >= 0 and self.batched and not texts.is_batch
            )
        self.rounding = 0.0

    def compare(
        self,
        ways: str,
        cases: Iterable[Case],
        explain: Callable[["Trial", Case, Parting], Cause | None],
    ) -> Comparison:
        """Run the cases until the two ways part, and then look for a cause."""
        # New shapes would be compiled, and fill the compiled code's cache.
        with self.model.borrowed(), pytorch.uncompiled():
            self._begin()
            for case in cases:
                try:
                    parting = self.differ(case.usual, case.other)
                except Exception as error:
                    error.add_note(f"The check was trying {case.name}.")
                    raise
                if parting:
                    cause = explain(self, case, parting)
                    first = parting.text, parting.token
                    found = case.name, first, ways, parting.first_size
                    return Comparison(self._run(), cause, parting.size, *found)
            self._require_grounds()
        return Comparison(self._run(), None, self.rounding, None, None, ways)

    def differ(self, usual: Way, other: Way) -> Parting | None:
        """Where two ways really differ, as a place in the usual one."""
        clearest: list[judge.Difference] = []
        everywhere, plain = np.ones((1, 1), bool), None

        def again(bits: int, seed: int) -> judge.Difference:
            nonlocal plain
            a, b = (self._outputs(way, bits, seed) for way in (usual, other))
            found = judge.measure(a, b, everywhere)
            if seed:
                return found
            if not bits:
                plain = a
                # Mark where only one way gave NaN or infinity.
                lost = np.isfinite(a) != np.isfinite(b)
                found.change[lost | (np.isnan(a) != np.isnan(b))] = np.nan
            clearest.append(found)
            moved = judge.measure(plain, a, everywhere).share if bits else 0
            return found._replace(rounding=moved)

        seen = again(0, 0)
        sizes = clear = np.abs(seen.change[0]).max(axis=-1)
        if not (parts := np.isnan(sizes)).any():
            has_ids = self.texts.example.has_ids
            if not judge.is_real(
                seen, again, self.model, has_ids=has_ids, least=REORDERING
            ):
                self.rounding = max(self.rounding, seen.size)
                return None
            best = max(
                clearest[::-1], key=lambda x: x.share > seen.share / 2**10
            )
            clear = np.abs(best.change[0]).max(axis=-1)
            noise = REORDERING * best.eps * best.scale
            parts = clear > min(
                max(_FIRST_PART * best.size, noise), best.size / 2
            )
        texts = [row for piece in usual for row in self._judged(piece)]
        places = [
            (i, int(j))
            for i, row in enumerate(texts)
            for j in np.flatnonzero(row)
        ]
        first = min(np.flatnonzero(parts), key=lambda at: places[at][::-1])
        where, most = places[first], places[clear.argmax()][0]
        return Parting(float(sizes.max()), *where, float(sizes[first]), most)

    def reads(self, way: Way, edited: list[np.ndarray]) -> bool:
        """Whether the judged outputs move when the marked tokens change."""
        other = [
            piece._replace(
                tokens=np.where(x, self.texts.other(piece.tokens), piece.tokens)
            )
            for piece, x in zip(way, edited)
        ]
        return self.differ(way, other) is not None

    def _begin(self) -> None:
        plain = whole(self.texts.longest, self.mark)
        shape = self.model.first_call(
            lambda: self._call(plain), self.chained
        ).shape
        if self.by_rows:
            shorter = whole(self.texts.longest[:-1], self.mark)
            self.is_pooled = (
                self.model.run([self._call(shorter)])[0].shape == shape
            )

    def _call(self, piece: Piece, bits: int = 0, seed: int = 0) -> Call:
        # A wider run has its weights disturbed, so the ids can stay.
        tokens, batched = piece.tokens, self.batched
        arguments = self.texts.arguments(tokens, seed, not bits, batched)
        if piece.marks is not None:
            arguments.append(like(piece.marks, arguments[0], cast=False))
        return tuple(arguments), {}

    def _judged(self, piece: Piece) -> np.ndarray:
        if self.is_pooled:
            return np.any(piece.judged, axis=1)[:, None]
        return piece.judged

    def _outputs(self, way: Way, bits: int, seed: int) -> np.ndarray:
        """The judged outputs of a way, as (1, tokens, features)."""
        calls = [self._call(piece, bits, seed) for piece in way]
        outputs = self.model.run(calls, bits, seed, self.chained)
        found = [
            self._by_token(to_numpy(x), piece) for x, piece in zip(outputs, way)
        ]
        judged = [self._judged(piece) for piece in way]
        if self.chained:
            found, judged = ([np.concatenate(x, 1)] for x in (found, judged))
        kept = [x[where] for x, where in zip(found, judged)]
        return np.concatenate(kept)[None]

    def _by_token(self, output: np.ndarray, piece: Piece) -> np.ndarray:
        rows, length = piece.tokens.shape
        if self.is_pooled and len(output) == rows:
            return output.reshape(rows, 1, -1)
        if (
            -output.ndim <= self.axis < output.ndim
            and output.shape[self.axis] == length
        ):
            axis = self.axis % output.ndim
            found = (
                by_token(output, axis)
                if self.batched
                else by_token(output[None], axis + 1)
            )
            if len(found) == rows:
                return found
        raise CannotJudge(
            f"For {rows} texts of {length} tokens on axis {self.input_axis}, "
            f"the output has shape {output.shape}, with no sequence axis at "
            f"{self.axis}. Return one output per token, or set input_axis and "
            "output_axis."
        )

    def _require_grounds(self) -> None:
        """Agreement means nothing if no position reads another."""
        example = self.texts.example
        plain = whole(self.texts.longest, self.mark)
        if not self.reads([plain], [plain.judged]):
            raise plan.never_responds()
        even = plain.judged & (np.arange(plain.tokens.size) % 2 == 0)
        mixes = (
            self.reads([plain._replace(judged=~x)], [x]) for x in (even, ~even)
        )
        if example.is_axis_guessed and not any(mixes):
            raise plan.reads_nothing(example.values[0].shape, example.axes[0])

    def _run(self) -> Run:
        tokens = len(self.texts.longest)
        return Run.of(self.model, tokens, self.input_axis, self.axis)
