"""Edit tokens, and find the outputs that move although the mask forbids it.

One edit of all the tokens that a row may not read tests many pairs at once, so
a few such cuts find most leaks. Editing each token alone says which pairs leak.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from readleft.checks import judge, scenes
from readleft.checks.arrays import by_token, copy, largest_changes
from readleft.checks.errors import CannotJudge
from readleft.checks.example import Example
from readleft.checks.model import Model
from readleft.checks.scenes import Scene

# Beside a proven leak, these many last digits of float32 are still rounding.
LISTED_ABOVE = 16


class Search:
    """The edits of one check, and what they have shown.

    Attributes:
        allowed: (1 or batch, outputs, inputs).
        read: The open cells whose output was seen to read their input.
        leaks: The closed cells where it did.
        covered: The closed cells that some edit has tested.
        alone: The inputs that have been edited by themselves.
        proof: The first scene and edit to show a leak, its row and its size.
    """

    def __init__(
        self,
        model: Model,
        example: Example,
        allowed: np.ndarray | None,
        axis: int,
    ) -> None:
        self.is_triangle = allowed is None
        if allowed is None:  # a view of one row, so that it takes no memory
            steps = np.arange(2 * example.length - 1) < example.length
            allowed = sliding_window_view(steps, example.length)[None, ::-1]
        self.model, self.example, self.axis = model, example, axis
        self.allowed, (outputs, inputs) = allowed, allowed.shape[1:]
        self.read = np.zeros((outputs, inputs), bool)
        self.leaks, self.covered = self.read.copy(), self.read.copy()
        self.alone, self.leaky_rows = np.zeros(inputs, bool), np.zeros(1, bool)
        self.judged = (
            example.real if outputs == inputs else np.ones((1, 1), bool)
        )
        self.proof: tuple[Scene, np.ndarray, int, float] | None = None
        self.worst: tuple[int, int] | None = None
        self.size, self.responds = 0.0, False
        self.first: Any = None  # the output for the example

    def output(
        self, values: list[np.ndarray], bits: int = 0, seed: int = 0
    ) -> Any:
        """The output as (batch, T, features), until the next call."""
        [output] = self.model.run([self.example.call(values)], bits, seed)
        if output.shape != self.first.shape:
            raise CannotJudge(
                f"The output's shape changed from {tuple(self.first.shape)} to "
                f"{tuple(output.shape)} with the input's values. Pad it to a "
                "fixed shape."
            )
        return by_token(output, self.axis)

    def cuts(self) -> list[np.ndarray]:
        """Sets of tokens to edit at once, those likeliest to leak first."""
        rows = self.allowed.shape[1]
        # Tiled kernels fail at multiples of powers of two, and inside a tile.
        round_first = sorted(range(1, rows + 1), key=lambda row: -(row & -row))
        powers = [2**n for n in range(rows.bit_length())]
        ends = [rows // 2 | 1, rows - 1, 1, *powers[::-1], rows, *round_first]
        order = [end - 1 for end in dict.fromkeys(ends) if 0 < end <= rows]
        sets = (~self.allowed[0, row] for row in order[:512])
        return [*{x.tobytes(): x for x in sets if x.any()}.values()]

    def singles(self, inputs: Iterable[int]) -> Iterable[np.ndarray]:
        return (np.arange(len(self.alone)) == index for index in inputs)

    def sweep(
        self, scene: Scene, before: Any, edits: Iterable[np.ndarray]
    ) -> bool:
        """Make each edit, then judge the worst move. Say if it is a leak."""
        # Where infinity is an ordinary output, its coming and going is a move.
        count_inf = scene.is_typical and bool((abs(before) == np.inf).any())
        exponents: dict[int, np.ndarray] = {}  # of the moves, by input
        worst, kept, row_sizes = 0.0, None, np.zeros(len(before))
        for edited in edits:
            after = self.output(
                scenes.spliced(scene, self.example, edited), scene.bits
            )
            moves = largest_changes(before, after, count_inf)
            closed = self.closed(edited)
            self.responds |= bool((moves > 0).any())
            self._note(edited, moves, closed, scene)
            moves = np.where(closed, np.fmax(moves, 0), 0)
            row_sizes = np.maximum(row_sizes, moves.max(axis=1))
            if moves.max() > worst:
                worst, kept = float(moves.max()), (edited, copy(after), moves)
            if edited.sum() == 1 and moves.any():
                exponents[int(edited.argmax())] = _exponents(moves.max(axis=0))
            del after
        if kept is None:
            return False
        edited, after, moves = kept
        seen = judge.measure(before, after, self.closed(edited))
        del kept, after
        if worst < np.inf and not self._is_real(scene, edited, seen):
            self.size = self.size or worst * scene.is_typical
            return False
        floor = min(
            LISTED_ABOVE * min(seen.eps, judge.EPS32) * seen.scale, worst / 8
        )
        for index, found in exponents.items():
            self.leaks[:, index] |= found > _exponents(np.array(floor))
        self.leaky_rows = self.leaky_rows | (row_sizes > floor)
        row = int(moves.max(axis=0).argmax())
        self.proof = self.proof or (scene, edited, row, worst)
        if edited.sum() == 1 and not self.worst:
            self.worst, self.size = (row, int(edited.argmax())), worst
            self.leaks[self.worst] = True
        return True

    def narrow_down(self, before: Any) -> None:
        """Halve the cut that showed a leak, down to one of its tokens."""
        assert self.proof
        scene, edited, row, whole = self.proof
        inputs, closed = np.flatnonzero(edited), self.closed(edited)[:, row]

        def move(count: int) -> float:
            part = np.isin(np.arange(len(edited)), inputs[:count])
            after = self.output(
                scenes.spliced(scene, self.example, part), scene.bits
            )
            moves = largest_changes(
                before[:, row, None], after[:, row, None], True
            )
            return float(np.fmax.reduce(moves[:, 0] * closed, initial=0))

        low, high, size, middle = 0, len(inputs), whole, 1  # often the first
        while high - low > 1:
            if (found := move(middle)) >= whole / 64:
                high, size = middle, found
            else:
                low = middle
            middle = (low + high) // 2
        self.worst, self.size = (row, int(inputs[low])), size
        self.leaks[self.worst] = True

    def closed(self, edited: np.ndarray) -> np.ndarray:
        """The outputs that may read no edited token, as (1 or batch, T)."""
        if edited.sum() == 1:
            return self.judged & ~self.allowed[..., edited.argmax()]
        return self.judged & ~self.allowed.any(axis=-1, where=edited)

    def _note(
        self,
        edited: np.ndarray,
        moves: np.ndarray,
        closed: np.ndarray,
        scene: Scene,
    ) -> None:
        tested = (closed & ~np.isnan(moves)).any(axis=0)
        if edited.sum() > 1:
            self.covered[tested] |= edited
            return
        index = edited.argmax()
        self.covered[:, index] |= tested
        if not scene.is_huge:
            rounding = LISTED_ABOVE * judge.EPS32 * np.fmax.reduce(moves, None)
            self.read[:, index] |= (
                self.judged & ~closed & (moves > rounding)
            ).any(axis=0)
            self.alone[index] = True

    def _is_real(
        self, scene: Scene, edited: np.ndarray, seen: judge.Difference
    ) -> bool:
        example, closed = self.example, self.closed(edited)

        def again(bits: int, seed: int) -> judge.Difference:
            # A wider run has its weights disturbed, so the ids can stay.
            at = (
                scenes.disturbed(scene, example, edited, seed, not bits)
                if seed
                else scene
            )
            bits = bits or scene.bits
            before = copy(self.output(at.base, bits, seed))
            after = self.output(scenes.spliced(at, example, edited), bits, seed)
            return judge.measure(before, after, closed)

        return judge.is_real(
            seen,
            again,
            self.model,
            has_ids=example.has_ids,
            is_typical=scene.is_typical,
        )


def _exponents(moves: np.ndarray) -> np.ndarray:
    """Sizes in a byte each, so that a long text's grid stays small."""
    return np.clip(np.log2(moves) + 128, 0, 255).astype(np.uint8)
