"""Measure what the checks cost: calls, memory, packages and their own time."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import venv
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from readleft import assert_causal, causal_self_attention, check_causal

Row = tuple[str, str, str]  # the work, the result and the target


def vectors(length: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(length, 8))


def running_sum(x: np.ndarray) -> np.ndarray:
    return x.cumsum(0)


def calls_to_clear() -> Row:
    report = check_causal(causal_self_attention, vectors(256))
    result = f"T + {report.calls - 256}, {report.coverage:.0%} of pairs covered"
    return "Calls to clear T = 256 tokens", result, "at most T + 64"


def calls_to_fail() -> Row:
    calls = []

    def unmasked(x: np.ndarray) -> np.ndarray:
        calls.append(1)
        return x - x.mean(0)

    with suppress(AssertionError):
        assert_causal(unmasked, vectors(1024))
        calls.clear()
    work = "Calls for `assert_causal` to fail on a plain leak, 1,024 tokens"
    return work, str(len(calls) or "not found"), "at most 32"


def few_calls() -> Row:
    def is_found(outputs: Any, inputs: Any) -> bool:
        def fn(x: np.ndarray) -> np.ndarray:
            y = running_sum(x)
            y[outputs] += x[inputs]
            return y

        return not check_causal(fn, vectors(4096), max_calls=64)

    edges = [is_found(edge - 1, edge) for edge in range(128, 4096, 128)]
    tiles = [np.arange(0, 4096, 2**n) for n in range(1, 13)]
    repeats = [is_found(x, x + 4096 // len(x) - 1) for x in tiles]
    covered = check_causal(running_sum, vectors(4096), max_calls=64).coverage
    result = (
        f"finds {sum(edges)} of {len(edges)} single leaks at the edge of a "
        f"tile of 128, and {sum(repeats)} of {len(repeats)} that repeat in "
        f"every tile; covers {covered:.1%} of pairs"
    )
    return "`max_calls=64` at 4,096 tokens", result, "finds them all"


def memory() -> Row:
    peaks = []
    for fn in running_sum, lambda x: x - x.mean(0):
        tracemalloc.start()
        check_causal(fn, vectors(3000))
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    result = "{:.0f} MB to pass, {:.0f} MB when every pair leaks".format(*peaks)
    return "The checker's own memory, 3,000 tokens", result, "at most 60 MB"


def packages() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder)
        pip = [sys.executable, "-m", "pip", "--python", folder]
        small = Path(__file__).parents[1] / "checks"
        subprocess.run([*pip, "install", "-q", small], check=True)
        listed = subprocess.check_output([*pip, "list", "--format=freeze"])
    return "Packages from `pip install ./checks`", str(len(listed.split())), "2"


def own_time(length: int) -> Row:
    import torch
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(
        "distilbert/distilgpt2",
        revision="2290a62682d06624634c1f46a6ad5be0f47f38aa",
    ).eval()
    rng = np.random.default_rng(0)
    ids = torch.tensor(rng.integers(model.config.vocab_size, size=(1, length)))
    with torch.no_grad():
        model(ids)  # a slow first call would flatter the checker
    inside = 0.0

    def timed(ids: Any) -> Any:
        nonlocal inside
        start = time.perf_counter()
        output = model(ids)
        inside += time.perf_counter() - start
        return output

    start = time.perf_counter()
    calls = check_causal(timed, ids).calls
    own = time.perf_counter() - start - inside
    work = f"The checker's own work on distilgpt2, {length} tokens"
    return work, f"{own / inside:.1%} of its {calls} calls' time", "under 10%"


def measure() -> list[dict[str, str]]:
    costs = [calls_to_clear, calls_to_fail, few_calls, memory, packages]
    rows = [*(cost() for cost in costs), own_time(8), own_time(64)]
    return [dict(zip(("work", "result", "target"), row)) for row in rows]
