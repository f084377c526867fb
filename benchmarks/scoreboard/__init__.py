"""Score the checks on models that are known to be honest or faulty.

The open part may be tuned on. The held-out part was written without sight of
the judge, and says something only while no rule is fitted to it. The cases
are model-labelled, and each label was checked by a plain float64 comparison.
"""

from importlib import import_module
from importlib.util import find_spec

PARTS = {"open": "open_part", "held-out": "held_out"}


def load(part: str) -> list:
    """Import a part's cases only when asked: they need PyTorch and JAX."""
    return import_module(f"{__name__}.{PARTS[part]}").CASES


def measure() -> list[dict[str, str]]:
    from benchmarks.scoreboard import peer
    from benchmarks.scoreboard.runner import score, summary

    rows = []
    for part in PARTS:
        for bits, counts in score(load(part)).counts.items():
            target = "none" if bits == "16 bits" else "no wrong verdict"
            work = f"Scoreboard, {part} part, {bits}"
            rows.append((work, summary(counts), target))

    shared = peer.covered(load("open"))
    ours = summary(score(shared).total())
    theirs = "not installed"
    if find_spec("pytest_torch"):
        theirs = summary(score(shared, peer).total())
    work = "Padding, batch and cache on the open part's PyTorch models"
    result = f"Read Left: {ours}. pytest-torch: {theirs}"
    rows.append((work, result, "fewer wrong verdicts than pytest-torch"))
    return [dict(zip(("work", "result", "target"), row)) for row in rows]
