"""Tiled attention beside the direct formula and PyTorch's CPU kernel."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np

from readleft.attention import softmax
from readleft.tiled import tiled_causal_attention

LENGTH, WIDTH = 4096, 64
ROUNDS = 7
Call = Callable[[], np.ndarray]


def direct(q: np.ndarray, k: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Score the whole grid and hide half, as the core lessons do."""
    scores = q @ k.T / WIDTH**0.5
    return softmax(np.where(np.tri(len(q), dtype=bool), scores, -np.inf)) @ v


def inputs(length: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.standard_normal((3, length, WIDTH), dtype=np.float32)


def best_times(calls: dict[str, Call]) -> dict[str, float]:
    """Take turns, so that a busy spell on the machine slows every call."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            # Idle threads of the previous library spin for a while.
            time.sleep(0.2)
            for _ in range(2):
                start = time.perf_counter()
                call()
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: min(taken) for name, taken in times.items()}


def peak_mib(call: Call) -> float:
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def measure() -> list[dict[str, str]]:
    """Return rows of work, result and target."""
    q, k, v = inputs(LENGTH)
    calls: dict[str, Call] = {
        "direct": partial(direct, q, k, v),
        "tiled": partial(tiled_causal_attention, q, k, v),
        "large": partial(tiled_causal_attention, 4 * q, k, v),
    }
    np.testing.assert_allclose(calls["tiled"](), calls["direct"](), atol=1e-5)
    if find_spec("torch"):
        import torch

        sdpa = torch.nn.functional.scaled_dot_product_attention
        # The fused kernel needs batch and heads axes.
        tensors = [torch.from_numpy(x)[None, None] for x in (q, k, v)]
        calls["torch"] = partial(sdpa, *tensors, is_causal=True)
    ms = best_times(calls)
    small, whole = peak_mib(calls["tiled"]), peak_mib(calls["direct"])
    longer = peak_mib(partial(tiled_causal_attention, *inputs(4 * LENGTH)))

    def speed(name: str) -> str:
        times = f"{ms[name]:.0f} ms against {ms['direct']:.0f} ms"
        return f"{ms['direct'] / ms[name]:.1f} times as fast ({times})"

    against_torch = "not measured: PyTorch is not installed"
    if "torch" in ms:
        times = f"{ms['tiled']:.0f} ms against {ms['torch']:.0f} ms"
        against_torch = (
            f"{ms['tiled'] / ms['torch']:.2f} times as long ({times})"
        )
    rows = [
        (
            f"Tiled against direct, {LENGTH:,} tokens, width {WIDTH}, float32",
            speed("tiled"),
            "at least 4 times as fast",
        ),
        ("The same with scores that need shifting", speed("large"), "none"),
        (
            "Tiled against direct, peak memory",
            f"1/{whole / small:.0f} ({small:.1f} MiB against {whole:.0f} MiB)",
            "at most 1/20",
        ),
        (
            "Tiled against PyTorch's CPU kernel",
            against_torch,
            "at most 1.5 times as long",
        ),
        (
            "Tiled memory at 4 times the length",
            f"{longer / small:.1f} times as much ({longer:.1f} MiB)",
            "linear: about 4 times as much",
        ),
    ]
    return [dict(zip(("work", "result", "target"), row)) for row in rows]
