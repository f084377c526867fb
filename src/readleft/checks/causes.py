"""Name the mistake that usually gives a pattern of leaks."""

import numpy as np

from readleft.checks.report import Cause
from readleft.checks.search import Search

_MISTAKES, _WINDOWS = "Seven mistakes", "Windows, prefixes and packing"
_MOST = 0.9  # of a pattern's cells, since an edit can miss a few


def of_leak(search: Search) -> Cause | None:
    if search.proof and search.proof[0].is_huge:
        return Cause(
            "the leak shows only at large inputs, as with a finite mask value "
            "such as -1e9 (use -inf), or when exp() underflows "
            "beside a later token's maximum.",
            "Minus infinity in 16 bits",
        )
    rows, example = search.leaky_rows, search.example
    is_batch = example.axes[0] > 0 and len(example.values[0]) == len(rows) > 1
    if not search.alone.all():
        return None  # the search stopped before it saw the pattern
    if is_batch and rows.sum() == 1:
        text = f"only batch row {rows.argmax()} leaks. Check its own mask."
        return Cause(text, "Batches and heads")
    if search.is_triangle:
        return _of_future(search.leaks, search.read)
    allowed = search.allowed.any(axis=0)
    before_window = np.roll(allowed, -1, axis=1) & ~allowed
    before_window[:, -1] = False
    if (search.leaks == before_window).all():
        text = (
            "each output reads one key too far back. A window counts the query."
        )
        return Cause(text, _WINDOWS)
    if search.leaks.sum() == (~allowed).sum():
        return Cause(
            "every closed cell is read, so the mask has no effect.", _MISTAKES
        )
    return None


def _of_future(leaks: np.ndarray, read: np.ndarray) -> Cause | None:
    length, counts = len(leaks), leaks.sum(axis=1)
    reach = next(k for k in range(length)[::-1] if leaks.diagonal(k).any())
    pads = int(np.count_nonzero(counts))
    whole = counts == np.arange(length)[::-1]
    if whole[:pads].all() and pads < length - 1:
        return Cause(
            f"only the first {pads} outputs leak, as do pads on the left whose "
            "rows have no open key. If those are pads, pass a mapping with the "
            "attention_mask, so that they are not judged.",
            "Padding",
        )
    if counts.sum() < _MOST * sum(
        length - step for step in range(1, reach + 1)
    ):
        return None
    # A flipped mask can leave the last row no key, and then it reads all.
    reads_past = any(read[row, :row].any() for row in range(max(2, length - 1)))
    if reach == length - 1 and not reads_past:
        return Cause(
            "a flipped triangle. Swap upper for lower, or check whether True "
            "means allowed or blocked here.",
            _MISTAKES,
        )
    if reach == length - 1:
        return Cause(
            "no mask; a float mask of 0 and 1, which is added to the scores "
            "and blocks nothing; or a normalisation or pooling across time.",
            _MISTAKES,
        )
    steps = "one step" if reach == 1 else f"up to {reach} steps"
    return Cause(
        f"each output reads {steps} ahead. Check the mask's diagonal in every "
        "layer, a shift, or a centred window or convolution.",
        _MISTAKES,
    )
