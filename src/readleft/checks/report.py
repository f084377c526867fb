"""What a check found, as values and as text."""

import textwrap
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from readleft.checks.model import Model

_GRID_SIDE = 24  # cells along a side of the printed grid


class Run(NamedTuple):
    """What was called and judged."""

    calls: int
    mode: str | None
    tokens: int
    notes: list[str]

    @classmethod
    def of(
        cls, model: Model, tokens: int, axis: int, output_axis: int
    ) -> "Run":
        along = f", along axis {output_axis}" if output_axis != axis else ""
        notes = [f"Tokens on axis {axis}; judged {model.output_name}{along}."]
        if model.not_widened:
            notes.append(f"Could not widen the floats: {model.not_widened}.")
        elif model.undisguised - model.refused.keys():
            notes.append("In wider floats, the model may take another path.")
        return cls(model.calls, model.mode, tokens, notes)

    def __str__(self) -> str:
        mode = f", {self.mode} mode" if self.mode else ""
        return f"({self.tokens} tokens, {self.calls} calls{mode})"


class Cause(NamedTuple):
    text: str
    lesson: str  # its title


@dataclass(frozen=True, eq=False, repr=False)
class _Verdict:
    _run: Run
    _cause: Cause | None
    size: float

    @property
    def calls(self) -> int:
        """How many times the function was called."""
        return self._run.calls

    @property
    def mode(self) -> str | None:
        """`"train"`, `"eval"` or `"mixed"`; `None` for a plain function."""
        return self._run.mode

    @property
    def cause(self) -> str | None:
        """The cause that fits the evidence, if one does."""
        return self._cause.text if self._cause else None

    def _text(self, *findings: str) -> str:
        lines = list(findings[1:])
        if self._cause:
            lines.append(f"Usual cause: {self._cause.text}")
            lines.append(f'The fix is in the lesson "{self._cause.lesson}".')
        wrapped = (textwrap.fill(x, 72) for x in lines + self._run.notes if x)
        return "\n".join([findings[0], *wrapped])


@dataclass(frozen=True, eq=False, repr=False)
class Report(_Verdict):
    """What `check_causal` or `check_mask` found. It is true after a pass.

    Attributes:
        grid: Booleans of shape `(outputs, inputs)`, `True` where the output was
            seen to read the input.
        worst: The `(output, input)` positions of the largest leak, or `None`.
        size: How far that output moved, in its own units. After a pass, the
            largest move that was put down to rounding, which is often 0.
        coverage: The share of the closed cells that some edit tested.
    """

    grid: np.ndarray
    worst: tuple[int, int] | None
    coverage: float
    _closed: int
    _leaks: np.ndarray
    _unread: np.ndarray | None  # None if any causal pattern would do
    _may_be_more: bool  # leaking pairs than were found

    @property
    def is_causal(self) -> bool:
        """Whether no output was seen to read an input that it may not."""
        return self.worst is None

    @property
    def leaks(self) -> list[tuple[int, int]]:
        """Sorted `(output, input)` positions that are closed and were read."""
        return _cells(self._leaks)

    @property
    def unread(self) -> list[tuple[int, int]]:
        """For `check_mask`, the positions that are open and were never read."""
        return [] if self._unread is None else _cells(self._unread)

    def __bool__(self) -> bool:
        return self.is_causal

    def __repr__(self) -> str:
        passed, failed, pairs = "Causal", "Not causal", "future"
        if self._unread is not None:
            passed, failed = "Within the mask", "Outside the mask"
            pairs = "closed"
        if self.worst is None:
            which = "later" if self._unread is None else "closed"
            lines = [f"{passed}: no output read a {which} input {self._run}."]
            if self.size:
                lines += [f"Moves up to {self.size:.2g} look like rounding."]
        else:
            count = f"{self._leaks.sum()} of {self._closed} {pairs} pairs leak"
            count = "at least " * self._may_be_more + count
            lines = [
                f"{failed}: {count} {self._run}.",
                f"Worst leak: output {self.worst[0]} moves by {self.size:.2g} "
                f"when input {self.worst[1]} changes.",
            ]
        if self.coverage < 1 and self.worst is None:
            share = int(1000 * self.coverage) / 1000
            lines.append(f"The edits covered {share:.1%} of the {pairs} pairs.")
        if self._unread is not None and self._unread.any():
            first = divmod(int(self._unread.argmax()), self.grid.shape[1])
            lines.append(
                f"Open cells that were never read: {self._unread.sum()}, such "
                f"as {first}. The model's mask may be narrower than this one."
            )
        return "\n".join([self._text(*lines), "", *self._grid_lines()])

    def draw(self, ax: Any = None) -> Any:
        """Draw the grid with Matplotlib, on `ax` or a new figure.

        Returns:
            The Matplotlib axes.
        """
        from matplotlib import colors, patches, pyplot

        if ax is None:
            ax = pyplot.subplots(figsize=(4, 4.2), layout="constrained")[1]
        shades = {"unread": "white", "reads": "#5bb4c6", "leak": "#c8400a"}
        ax.imshow(
            self.grid.astype(np.int8) + self._leaks,
            cmap=colors.ListedColormap(list(shades.values())),
            vmin=0,
            vmax=2,
            interpolation="nearest",
        )
        ax.locator_params(integer=True)
        ax.set(xlabel="input (key)", ylabel="output (query)")
        ax.legend(
            handles=[
                patches.Patch(facecolor=shade, edgecolor="grey", label=label)
                for label, shade in shades.items()
            ],
            title=str(self).partition(":")[0],
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
            frameon=False,
        )
        return ax

    def _grid_lines(self) -> list[str]:
        """A long grid is printed in blocks, each shown as its worst cell."""
        steps = [-(-size // _GRID_SIDE) for size in self.grid.shape]
        rows, keys = (
            np.arange(0, n, x) for n, x in zip(self.grid.shape, steps)
        )
        marks = np.full((len(rows), len(keys)), ".")
        kinds = {"o": self.grid, "?": self._unread, "X": self._leaks}
        for mark, cells in kinds.items():
            if cells is not None:
                by_row = np.logical_or.reduceat(cells, rows)
                marks[np.logical_or.reduceat(by_row, keys, 1)] = mark
        width, stride = len(str(rows[-1])), 1 if keys[-1] < 10 else 4
        ruler = "".join(f"{key:<{2 * stride}}" for key in keys[::stride])
        lines = [" " * (width + 1) + ruler.rstrip()]
        lines += [f"{n:>{width}} {' '.join(x)}" for n, x in zip(rows, marks)]
        key = "o reads, X leaks" + ", ? is open and unread" * ("?" in marks)
        lines.append(f"Rows are outputs, columns inputs: {key}.")
        if max(steps) > 1:
            lines.append(f"A cell covers {steps[0]} x {steps[1]} positions.")
        return lines


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(_Verdict):
    """Whether two ways of running a text agree. It is true if they do.

    Attributes:
        case: How the texts were run when the two ways parted, or `None`.
        first: The `(text, token)` positions where they first part, or `None`.
        size: Their largest difference in that case, in the output's own units.
            After a pass, the largest that was put down to rounding.
    """

    case: str | None
    first: tuple[int, int] | None
    _ways: str
    _first_size: float = 0.0

    def __bool__(self) -> bool:
        return self.first is None

    def __repr__(self) -> str:
        if self.first is None:
            rounding = f"Differences up to {self.size:.2g} look like rounding."
            verdict = f"{self._ways} agree {self._run}."
            return self._text(verdict, rounding * bool(self.size))
        return self._text(
            f"{self._ways} differ {self._run}.",
            f"With {self.case}, they first differ at token {self.first[1]} of "
            f"text {self.first[0]}, by {self._first_size:.2g}. The largest "
            f"difference is {self.size:.2g}.",
        )


def require(report: Report | Comparison) -> None:
    __tracebackhide__ = True
    if not report:
        raise AssertionError(str(report))


def _cells(grid: np.ndarray) -> list[tuple[int, int]]:
    return [(i, j) for i, j in np.argwhere(grid).tolist()]
