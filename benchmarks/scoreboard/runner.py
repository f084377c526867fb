"""Run the cases through a checker, and count what it gets wrong."""

import warnings
from collections import Counter
from dataclasses import dataclass, field

import torch

import readleft
from benchmarks.scoreboard.cases import NAMED_CAUSES, OTHER_CAUSE, WIDE, Case

SEEDS = 3


@dataclass
class Score:
    counts: dict[str, Counter] = field(
        default_factory=lambda: {
            "32 and 64 bits": Counter(),
            "16 bits": Counter(),
        }
    )
    wrong: list[str] = field(default_factory=list)
    skipped: int = 0  # cases whose check the module lacks

    def total(self) -> Counter:
        return sum(self.counts.values(), Counter())


def summary(counts: Counter) -> str:
    text = (
        f"{counts['accused']} of {counts['honest']} honest runs accused, "
        f"{counts['missed']} of {counts['faulty']} faulty runs missed, "
        f"{counts['honest refused']} honest and "
        f"{counts['faulty refused']} faulty runs refused, "
        f"{counts['crashed']} crashed"
    )
    if counts["causes"]:
        text += (
            f"; of {counts['causes']} causes, {counts['wrong cause']} wrong "
            f"and {counts['missing cause']} missing"
        )
    return text


def cause_error(expected: str, cause: object) -> str | None:
    words = str(cause or "").lower()
    named = {known for known in NAMED_CAUSES if known in words}
    if named == {expected} - {OTHER_CAUSE}:
        return None
    return "wrong cause" if words else "missing cause"


def outcome(
    case: Case, module, built, counts: Counter
) -> tuple[str | None, str]:
    """Return the kind of error that one run makes, if any, and a detail."""
    fn, example, keywords = built
    try:
        report = getattr(module, case.check)(fn, example, **keywords)
    except getattr(module, "CannotJudge", ()) as error:
        label = "faulty" if case.faulty else "honest"
        return f"{label} refused", str(error)
    except Exception as error:
        return "crashed", f"{type(error).__name__}: {error}"

    if getattr(report, "is_causal", report):
        return ("missed" if case.faulty else None), ""
    if not case.faulty:
        return "accused", "" if report is False else str(report)
    if case.cause is None or not getattr(module, "GIVES_CAUSES", True):
        return None, ""
    counts["causes"] += 1
    cause = getattr(report, "cause", None)
    return cause_error(case.cause, cause), f"{cause!r} for {case.cause!r}"


def score(cases: list[Case], module=readleft, seeds: int = SEEDS) -> Score:
    result, threads = Score(), torch.get_num_threads()
    torch.set_num_threads(1)
    for case in cases:
        if not hasattr(module, case.check):
            result.skipped += 1
            continue
        for seed, dtype, length in case.runs(seeds):
            counts = result.counts[
                "32 and 64 bits" if dtype in WIDE else "16 bits"
            ]
            counts["faulty" if case.faulty else "honest"] += 1
            built = case.build(seed, dtype, length)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # large probes overflow
                error, detail = outcome(case, module, built, counts)
            if error:
                counts[error] += 1
                run = f"{case} ({dtype}, seed {seed}, length {length})"
                detail = detail.partition("\n")[0][:120]
                result.wrong.append(f"{error}: {run} {detail}".rstrip())
    torch.set_num_threads(threads)
    return result
