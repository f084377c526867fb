"""An output reads only what the mask allows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from readleft.checks import causes, huggingface, plan
from readleft.checks.arrays import to_numpy
from readleft.checks.example import Example
from readleft.checks.model import Model
from readleft.checks.report import Report, Run, require
from readleft.checks.search import Search


def check_causal(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
    max_calls: int | None = None,
) -> Report:
    """Edit tokens, and report the earlier outputs that move.

    Every token is edited by itself. Then many are edited at once: among small
    random vectors, among huge ones, where a finite fill such as -1e9 gives way,
    and for token ids in other texts from the example's range. A pass for T
    tokens takes at most T + 64 calls. It is evidence, not proof.

    Args:
        fn: Any callable, such as a PyTorch, Keras or transformers model. Of
            several outputs, `logits`, `last_hidden_state` or else the first is
            judged.
        example: A NumPy, PyTorch or JAX array, or a list, of float vectors or
            integer token ids. Batch axes are optional. A tuple is several
            arguments, all edited at the same position. A mapping is keyword
            arguments, of which only the ids or embeddings are edited; outputs
            that its `attention_mask` marks as padding are not judged.
        input_axis: The example's sequence axis. By default, the last for token
            ids and the second to last for floats.
        output_axis: The output's sequence axis. By default, the same index as
            the input's, counted from the front.
        max_calls: A limit of 32 or more, for long texts. The report then gives
            the share of pairs that were covered. Only a failure can exceed it:
            naming the input of a leak that was found late may take about
            log2(T) more calls.

    Returns:
        A report, which is true if the check passes, and prints as a summary.

    Raises:
        CannotJudge: The output holds NaN, differs between identical calls,
            never responds or has no sequence axis; the default axis does not
            behave as a sequence; or the example has fewer than two tokens, or
            only one id.
    """
    axes = input_axis, output_axis
    return _report(run_search(fn, example, None, *axes, max_calls))


def check_mask(
    fn: Callable[..., Any],
    example: Any,
    allowed: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
    max_calls: int | None = None,
) -> Report:
    """Like `check_causal`, for any intended pattern.

    Open cells that were never read do not fail the check. They are in the
    report, since they show a mask that is narrower than was meant.

    Args:
        allowed: Booleans of shape `(outputs, inputs)`, or with a batch axis in
            front. `True` means that the output may depend on the input. For
            several layers, pass `masks.reach(allowed, layers)`.
    """
    axes = input_axis, output_axis
    return _report(run_search(fn, example, _checked(allowed), *axes, max_calls))


def assert_causal(fn: Callable[..., Any], example: Any, **options: Any) -> None:
    """Fail with the report of `check_causal`, as soon as a leak is found."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    require(_report(run_search(fn, example, None, **options, stop_early=True)))


def assert_mask(
    fn: Callable[..., Any], example: Any, allowed: Any, **options: Any
) -> None:
    """Fail with the report of `check_mask`, as soon as a leak is found."""
    __tracebackhide__ = True
    mask = _checked(allowed)
    require(_report(run_search(fn, example, mask, **options, stop_early=True)))


def run_search(
    fn: Callable[..., Any],
    example: Any,
    allowed: np.ndarray | None,
    input_axis: int | None = None,
    output_axis: int | None = None,
    max_calls: int | None = None,
    stop_early: bool = False,
) -> Search:
    if max_calls is not None and max_calls < plan.FEWEST_CALLS:
        raise ValueError(f"max_calls must be at least {plan.FEWEST_CALLS}")
    example = Example(fn, example, input_axis)
    length, axis = example.length, example.axes[0]
    if allowed is not None and allowed.shape[-1] != length:
        raise ValueError(
            f"the mask has {allowed.shape[-1]} inputs, and the example has "
            f"{length} tokens on axis {axis}"
        )
    if huggingface.is_model(fn) and not example.is_mapping:
        fn = huggingface.plain(fn)
    search = Search(
        Model(fn),
        example,
        allowed,
        axis if output_axis is None else output_axis,
    )
    with search.model.borrowed():
        plan.explore(search, max_calls, stop_early=stop_early)
    return search


def _checked(allowed: Any) -> np.ndarray:
    mask = to_numpy(allowed)
    if mask.dtype != bool:
        raise TypeError(
            f"allowed must be booleans, True for may read, not {mask.dtype}"
        )
    if mask.ndim < 2 or np.prod(mask.shape[1:-2]) != 1:
        raise ValueError(
            "allowed must be (outputs, inputs) or (batch, outputs, inputs), "
            f"not {mask.shape}"
        )
    return mask.reshape(-1, *mask.shape[-2:])


def _report(search: Search) -> Report:
    judged = np.broadcast_to(
        search.judged, (len(search.judged), len(search.read))
    )
    closed = 0
    unread = None if search.is_triangle else np.zeros_like(search.read)
    # Row by row, since a long text's whole grid is large.
    for row, read in enumerate(search.read):
        allowed, real = search.allowed[:, row], judged[:, row, None]
        closed += int((real & ~allowed).any(axis=0).sum())
        if unread is not None:
            unread[row] = (real & allowed).any(axis=0) & search.alone & ~read
    example, worst = search.example, search.worst
    run = Run.of(search.model, example.length, example.axes[0], search.axis)
    cause = causes.of_leak(search) if worst else None
    coverage = int(search.covered.sum()) / closed if closed else 1.0
    if worst and not search.alone.all():
        coverage = float(search.alone.mean())  # only single edits name pairs
    # At huge inputs, a few keys take all the weight and hide the others.
    may_be_more = coverage < 1 or bool(search.proof and search.proof[0].is_huge)
    grid = np.logical_or(search.read, search.leaks, out=search.read)
    return Report(
        run,
        cause,
        search.size,
        grid,
        worst,
        coverage,
        closed,
        search.leaks,
        unread,
        may_be_more,
    )
