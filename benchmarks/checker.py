"""Measure what the leak checker adds to the calls that it makes."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from readleft import causal_self_attention, check_causal


def own_share(model: Any, example: Any) -> tuple[float, int]:
    """Return the checker's time as a share of the model's, and the calls."""
    inside = 0.0
    forward: Callable[..., Any] = model.forward

    def timed(ids: Any) -> Any:
        nonlocal inside
        start = time.perf_counter()
        output = forward(ids)
        inside += time.perf_counter() - start
        return output

    model.forward = timed
    start = time.perf_counter()
    report = check_causal(model, example)
    total = time.perf_counter() - start
    del model.forward
    return (total - inside) / inside, report.calls


def measure() -> list[dict]:
    """Return one row for each measurement, with its target."""
    import torch
    from transformers import AutoModelForCausalLM

    rng = np.random.default_rng(0)
    model = AutoModelForCausalLM.from_pretrained(
        "distilbert/distilgpt2",
        revision="2290a62682d06624634c1f46a6ad5be0f47f38aa",
    ).eval()
    rows = []
    for length in (8, 64):
        ids = torch.tensor(rng.integers(model.config.vocab_size, size=length))
        with torch.no_grad():
            model(ids[None])  # a slow first call would flatter the checker
        share, calls = own_share(model, ids[None])
        rows.append(
            {
                "work": f"Checker's own work on distilgpt2, {length} tokens",
                "result": f"{share:.1%} of the time of its {calls} calls",
                "target": f"under 10%, at most {3 * length + 8} calls",
            }
        )

    vectors, seconds = rng.normal(size=(16, 8)), []
    for _ in range(9):
        start = time.perf_counter()
        check_causal(causal_self_attention, vectors)
        seconds.append(time.perf_counter() - start)
    rows.append(
        {
            "work": "Whole check of NumPy attention, 16 tokens",
            "result": f"{1000 * np.median(seconds):.0f} ms",
            "target": "none",
        }
    )
    return rows
