"""Score the checks on every causal architecture of transformers, built tiny.

The truth is a plain comparison in float64, which uses none of the checks.
`python -m benchmarks.scoreboard.architectures [TYPE ...]` prints the detail.
"""

import copy
import multiprocessing
import os
import resource
import sys
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any
from unittest import mock

from readleft.checks import command, huggingface, tiny
from readleft.checks.command import FAIL, NO_VERDICT, NOT_APPLICABLE, PASS
from readleft.checks.errors import NotApplicable

DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
DTYPES = ("float32", "bfloat16")
# Relative to the largest logit. Most models round by about 1e-15, but a few
# keep a step in float32 whatever is done to them, and reach 2e-7.
ROUNDING = 1e-6
DIED = "crashed or ran out of time"
SECONDS, BYTES = 120, 8 * 2**30  # for one architecture


def build(kind: str) -> Any:
    import torch
    import transformers

    settings = DATA["settings"].get(kind, {})
    config = transformers.AutoConfig.for_model(kind, **settings)
    for name in ("is_decoder", "causal"):  # BERT's family, and XLM
        if hasattr(config, name):
            setattr(config, name, True)
    model = tiny.build(config, transformers.AutoModelForCausalLM)
    with torch.no_grad():  # one that cannot run on text alone is not built
        huggingface.plain(model)(command.example(model))
    return model


def pairs(check: str, model: Any, ids: Any) -> Iterator[tuple[Any, Any]]:
    """Yield pairs of logits that are equal if `check` should pass."""
    import torch

    def alone(text: Any) -> Any:
        return huggingface.plain(model)(text[None]).logits[0]

    text, other = ids
    whole, length = alone(text), len(text)
    pieces = [5, length - 8, 3]
    if check == "causal":
        for cut in range(1, length):
            yield alone(torch.cat([text[:cut], other[cut:]]))[:cut], whole[:cut]
    elif check == "prefix":
        for cut in range(1, length):
            yield alone(text[:cut]), whole[:cut]
    elif check == "batch":
        logits = huggingface.plain(model)(ids).logits
        yield from zip(logits, (whole, alone(other)))
    elif check == "padding":
        for pads in (1, 3, 8):
            real = torch.ones_like(ids, dtype=torch.bool)
            real[0, :pads] = real[1, -pads:] = False
            logits = huggingface.padded(model)(ids, real).logits
            for row, kept in enumerate(real):
                yield logits[row, kept], alone(ids[row, kept])
    elif check == "packing":
        documents = torch.arange(3).repeat_interleave(torch.tensor(pieces))
        logits = huggingface.packed(model)(text[None], documents[None]).logits
        yield from zip(logits[0].split(pieces), map(alone, text.split(pieces)))
    elif check == "cache":
        for sizes in (1, pieces):
            step, past = huggingface.cached(model), None
            for chunk, expected in zip(text.split(sizes), whole.split(sizes)):
                output, past = step(chunk[None], past)
                yield output.logits[0], expected


def truth(model: Any) -> dict[str, tuple[str, str]]:
    """Return the right verdict of each check, and the evidence for it."""
    import torch

    model = copy.deepcopy(model).double()
    model.set_experts_implementation("eager")
    ids, verdicts = command.example(model), {}
    with ExitStack() as stack:
        # Many models cast to float32 inside. That would bring its rounding
        # back, and turn float64's lowest mask value into minus infinity.
        stack.callback(torch.set_default_dtype, torch.float32)
        torch.set_default_dtype(torch.float64)
        wide = {"float": torch.float64, "float32": torch.float64}
        stack.enter_context(mock.patch.multiple(torch, **wide))
        stack.enter_context(
            mock.patch.object(torch.Tensor, "float", torch.Tensor.double)
        )
        for check in command.CHECKS:
            gaps = []
            try:
                for got, expected in pairs(check, model, ids):
                    gap = (got - expected).abs().max() / expected.abs().max()
                    gaps.append(float(gap.nan_to_num(torch.inf)))
                verdicts[check] = PASS, f"{max(gaps):.0e}"
            except NotApplicable as error:
                verdicts[check] = NOT_APPLICABLE, str(error)
            except Exception as error:
                verdicts[check] = NO_VERDICT, command.one_line(error)
            if max(gaps, default=0) > ROUNDING:
                verdicts[check] = FAIL, f"{max(gaps):.0e}"
    return verdicts


def judge(kind: str) -> dict[str, Any] | str:
    """Return the truth and the checks' verdicts, or why there is no model."""
    import torch

    try:
        model = build(kind)
    except Exception as error:
        return command.one_line(error)
    with torch.no_grad():
        verdicts = {"truth": truth(model)}
    for dtype in DTYPES:
        model.to(getattr(torch, dtype))
        ids = command.example(model)
        rows = (command.run_check(name, model, ids) for name in command.CHECKS)
        verdicts[dtype] = {
            row.check: (row.verdict, f"{row.finding} {row.detail}".strip())
            for row in rows
        }
    return verdicts


def judge_all(kinds: list[str], workers: int) -> Iterator[tuple[str, Any]]:
    """Judge each architecture in a process of its own, which may die."""
    import torch
    import transformers
    from transformers.models.auto import modeling_auto

    def work(kind: str, sender: Any) -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
        sender.send(judge(kind))

    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    torch.set_num_threads(1)
    judge("llama")  # so that what loads on first use is loaded only once
    context, running = multiprocessing.get_context("fork"), {}
    waiting = list(kinds or modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES)
    while waiting or running:
        while waiting and len(running) < workers:
            kind, (receiver, sender) = waiting.pop(0), context.Pipe(False)
            process = context.Process(target=work, args=(kind, sender))
            process.start()
            sender.close()
            running[receiver] = kind, process
        for receiver in wait(list(running)):
            kind, process = running.pop(receiver)
            try:
                yield kind, receiver.recv()
            except EOFError:
                yield kind, DIED
            process.join()


def outcome(right: str, given: str) -> str:
    if given == right:
        return "right"
    if given == FAIL:
        return "false alarm"
    return "miss" if given == PASS else "no verdict"


def reason(kind: str, check: str) -> str | None:
    """Return the account of a true failure, or of a model that raises."""
    for group in DATA.get("failures", []):
        if check in group["checks"] and kind in group["types"]:
            return group["reason"]
    return None


def summary(results: dict[str, Any]) -> list[dict]:
    built = {kind: v for kind, v in results.items() if isinstance(v, dict)}
    died = list(results.values()).count(DIED)
    failures = [
        reason(kind, check)
        for kind, verdicts in built.items()
        for check, (right, _) in verdicts["truth"].items()
        if right in (FAIL, NO_VERDICT)
    ]
    rows = [
        (
            "Causal architectures of transformers that build in a tiny size",
            f"{len(built)} of {len(results)}; {died} {DIED}",
            "at least 178",
        ),
        (
            "Their failures in a plain float64 comparison",
            f"{len(failures)}, {failures.count(None)} with no account",
            "each accounted for",
        ),
    ]
    for dtype in DTYPES:
        counts = Counter(
            outcome(right, verdicts[dtype][check][0])
            for verdicts in built.values()
            for check, (right, _) in verdicts["truth"].items()
        )
        result = (
            f"{counts['right']:,} of {counts.total():,} right; "
            f"false alarms {counts['false alarm']}, misses {counts['miss']}, "
            f"no verdict {counts['no verdict']}"
        )
        rows.append((f"Six checks on each, {dtype}", result, "no false alarm"))
    return [dict(zip(("work", "result", "target"), row)) for row in rows]


def measure() -> list[dict]:
    """Return one row for each measurement, with its target."""
    return summary(dict(judge_all([], workers=min(os.cpu_count() or 1, 4))))


def main(kinds: list[str]) -> None:
    """Print all that is not a right pass; for named types, print all."""
    results = {}
    for kind, verdicts in judge_all(kinds, workers=1):
        results[kind] = verdicts
        if isinstance(verdicts, str):
            print(f"{kind}: not judged: {verdicts}", flush=True)
            continue
        for check, (right, evidence) in verdicts["truth"].items():
            given = {dtype: verdicts[dtype][check] for dtype in DTYPES}
            seen = {right, *(verdict for verdict, _ in given.values())}
            if not kinds and seen in ({PASS}, {NOT_APPLICABLE}):
                continue
            account = reason(kind, check) or ""
            print(f"{kind} {check}: {right} ({evidence}) {account}".strip())
            for dtype, (verdict, finding) in given.items():
                score = outcome(right, verdict)
                print(f"  {dtype}: {score}: {verdict}: {finding}", flush=True)
    for row in summary(results):
        print("{work}: {result} (target: {target})".format(**row))


if __name__ == "__main__":
    main(sys.argv[1:])
