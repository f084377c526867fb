"""Tell a real difference from rounding. Both kinds of check ask here.

Each difference is judged by itself. It is measured again in wider floats, where
rounding all but vanishes. If what is left is neither tiny nor plainly too large
for rounding, the inputs are disturbed: that draws every rounding error afresh,
and barely changes a real difference.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from readleft.checks.arrays import peak, precision, to_numpy
from readleft.checks.model import Model

EPS32 = 2.0**-23
# Each tolerance is a share of the output's size.
GROSS = 2.0**-3  # too much even for 16 bits
# A format's last digits say nothing, and float64's constants err in them alike.
LAST_DIGITS, NEGLIGIBLE = 2, 2.0**-40
# Inside a model with a wider output, 16 or 32 bits can round this much.
INSIDE_16, INSIDE_32 = 2.0**-5, 2.0**-10
# Widening leaves stored tables, and code outside the framework, in float32.
AFTER_WIDENING = 2.0**-13
# In a 16-bit model, such code may round more coarsely than that.
LEFT_NARROW = 0.25  # times the precision
# Ids cannot be nudged, so a real difference may not repeat. Size must decide.
IDS_ROUNDING = 2**7  # times the precision
MANY_LAYERS = 16  # times what one layer may round
BOTH_SIDES = 4  # times the rounding that was measured on one side
LOOKS = 5  # rounding in a few values often repeats once or twice by chance
ALIKE = 0.5  # how far a repeat may be from the first, as a share of it


class Difference(NamedTuple):
    """How two outputs of shape (batch, T, features) differ where judged."""

    size: float
    position: int  # of the largest change
    change: np.ndarray
    scale: float  # the largest value, anywhere, of the features that changed
    eps: float
    last_digit: float  # of the values that changed
    rounding: float = 0.0  # if widened: the share that this moved one side

    @property
    def share(self) -> float:
        return self.size / self.scale if self.scale else self.size


def measure(before: Any, after: Any, judged: np.ndarray) -> Difference:
    """Compare the positions in `judged`, (batch, T). Overflow is left out."""
    before, after = to_numpy(before), to_numpy(after)
    change = np.nan_to_num(after - before, copy=False, posinf=0, neginf=0)
    change *= judged[..., None]
    changed, sizes = change != 0, np.abs(change).max(axis=(0, 2), initial=0)
    features = changed.any(axis=(0, 1))
    scale = max(peak(before, features), peak(after, features))
    eps = min(precision(before), precision(after))
    size, position = float(sizes.max()), int(sizes.argmax())
    last_digit = eps * peak(before, changed)
    return Difference(size, position, change, scale, eps, last_digit)


# Runs both sides again, in floats this wide. A seed other than 0 disturbs them.
Again = Callable[[int, int], Difference]


def is_real(
    seen: Difference,
    again: Again,
    model: Model,
    *,
    has_ids: bool,
    is_typical: bool = True,
    least: float = 0.0,
) -> bool:
    """Whether a difference is more than rounding.

    Args:
        seen: The difference, as the function gave it.
        again: Measures it anew.
        model: Knows which widths its framework can run in.
        has_ids: Whether the inputs are token ids.
        is_typical: If not, the inputs may magnify rounding to any size.
        least: This many units in the last digit pass, up to AFTER_WIDENING.
    """
    floor = max(NEGLIGIBLE, min(least * seen.eps, AFTER_WIDENING))
    if seen.share <= floor:
        return False
    # 32 bits rule out 16 inside, and need no copy of float32 weights.
    bits, best = 0, seen
    for width in (32,) if is_typical and seen.share > GROSS else (64, 32):
        if wide := model.try_wider(width, again):
            bits, best = width, wide
            break

    def repeats(is_same: Callable[[Difference], bool], bits: int) -> bool:
        seeds = range(1, 1 + min(LOOKS, model.reruns_left))
        return bool(seeds) and all(is_same(again(bits, x)) for x in seeds)

    def stands_out(found: Difference) -> bool:
        is_large = found.size > LAST_DIGITS * found.last_digit
        return is_large and found.share > floor

    if stands_out(best):
        if is_wide := best.eps < seen.eps or bits == 64:
            most = max(AFTER_WIDENING, LEFT_NARROW * seen.eps)
        else:
            most = _most_rounding(best.eps, has_ids)
            most = min(most, INSIDE_32) if bits else most
        if is_typical and best.share > max(most, MANY_LAYERS * floor):
            return True
        if repeats(partial(_is_alike, best), bits if is_wide else 0):
            return True
    if not bits or not is_typical:
        return False
    # The wider run may have taken another kernel, and so avoided the bug.
    most = _most_rounding(seen.eps, False)
    if bits not in model.undisguised:  # most likely it did not
        most = max(most, BOTH_SIDES * best.rounding)
    elif stands_out(seen) and repeats(partial(_is_alike, seen), 0):
        return True
    return seen.share > most and repeats(lambda other: other.share > most, 0)


def _is_alike(first: Difference, other: Difference) -> bool:
    # A sum of sizes, since a nudge may flip a few choices altogether.
    one, two = (x.change[:, first.position] for x in (first, other))
    return bool(np.abs(two - one).sum() <= ALIKE * np.abs(one).sum())


def _most_rounding(eps: float, has_ids: bool) -> float:
    if has_ids:
        return min(GROSS, IDS_ROUNDING * max(eps, EPS32))
    return GROSS if eps > EPS32 else INSIDE_16 if eps == EPS32 else INSIDE_32
