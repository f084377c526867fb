"""Follow a leak into a PyTorch module, to the part that lets it in."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from readleft.checks import judge, pytorch, scenes
from readleft.checks.arrays import copy, is_a, peak, precision, to_numpy
from readleft.checks.mask import run_search
from readleft.checks.search import Search

_FOLLOWED = 32  # leaking inputs, of which the earliest blame is taken


@dataclass
class _Call:
    """One call of a module, with copies of what went in and came out."""

    name: str
    inputs: list[np.ndarray] = field(default_factory=list)
    outputs: list[np.ndarray] = field(default_factory=list)
    children: dict[tuple[str, int], "_Call"] = field(default_factory=dict)


def find_leaky_module(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
    max_calls: int | None = None,
) -> str | None:
    """Name the first part of a PyTorch model that lets the future in.

    That is the innermost module whose output reads ahead although its input
    does not. Plain code in a `forward` counts as its module's. Inner tensors
    may have any layout that keeps an axis of length T; where one does not, an
    enclosing or following module is named. The answer is sharpest when no other
    axis has that length.

    It takes the arguments of `check_causal`, so `fn` may be a lambda around a
    model. It runs that check and up to 40 more calls, and keeps one pass's
    activations in memory.

    Returns:
        A name from the model's `named_modules()`; or, if no submodule is to
            blame, a name such as `"GPT.forward"` or `"<lambda>"`; or `None` if
            the check finds no leak.

    Raises:
        CannotJudge: No verdict would be honest.
    """
    if not (roots := pytorch.find_modules(fn)):
        raise TypeError(f"found no torch.nn.Module in {fn!r}")
    search = run_search(fn, example, None, input_axis, output_axis, max_calls)
    if not search.proof:
        return None
    names = {
        part: name or f"{type(root).__name__}.forward"
        for root in roots
        for name, part in root.named_modules()
    }
    scene, model, length = search.proof[0], search.model, len(search.alone)
    inputs = np.flatnonzero(search.leaks.any(axis=0))
    model.limit = np.inf

    def follow(bits: int, _: int = 0) -> tuple[list[int], str]:
        outer = getattr(fn, "__name__", type(fn).__name__)
        output, before = _trace(search, names, outer, scene.base, bits)
        blamed = [([sys.maxsize], outer)]
        for edited in search.singles(inputs[:: -(-len(inputs) // _FOLLOWED)]):
            values = scenes.spliced(scene, search.example, edited)
            moved, after = _trace(search, names, outer, values, bits)
            closed = np.broadcast_to(
                search.closed(edited), (len(output), length)
            )
            if share := judge.measure(output, moved, closed).share:
                blamed.append(
                    _blame(before, after, np.asarray(closed.all(axis=0)), share)
                )
        return min(blamed)

    with model.borrowed(), pytorch.uncompiled():
        # In wider floats, rounding in an earlier module cannot take the blame.
        # But they may miss a path that only the model's own floats take.
        wide = model.try_wider(64, follow) or model.try_wider(32, follow)
        return (wide if wide and wide[0] != [sys.maxsize] else follow(0))[1]


def _trace(
    search: Search,
    names: dict[Any, str],
    outer: str,
    values: list[np.ndarray],
    bits: int,
) -> tuple[Any, _Call]:
    """Run the model once; give its output and the tree of its calls."""
    stack, seen = [_Call(outer)], Counter[tuple[int, str]]()
    thread, length = threading.get_ident(), len(search.alone)

    def enter(module: Any, _: Any) -> None:
        if module in names and threading.get_ident() == thread:
            call = _Call(names[module])
            seen[id(stack[-1]), call.name] += 1  # a module may be reused
            stack[-1].children[call.name, seen[id(stack[-1]), call.name]] = call
            stack.append(call)

    def leave(module: Any, args: Any, kwargs: Any, output: Any) -> None:
        if module in names and threading.get_ident() == thread:
            call = stack.pop()
            call.inputs = _sequences((args, kwargs), length)
            call.outputs = _sequences(output, length)

    with _hooked(enter, leave):
        return copy(search.output(values, bits)), stack[0]


@contextmanager
def _hooked(
    enter: Callable[..., None], leave: Callable[..., None]
) -> Iterator[None]:
    """The hooks are global, since hooks on a module turn off its fast path."""
    hooks = sys.modules["torch"].nn.modules.module
    with (
        hooks.register_module_forward_pre_hook(enter),
        hooks.register_module_forward_hook(leave, with_kwargs=True) as handle,
    ):
        try:
            yield
        finally:  # removing the hook leaves this flag behind
            hooks._global_forward_hooks_with_kwargs.pop(handle.id, None)


def _sequences(value: Any, length: int) -> list[np.ndarray]:
    """Copy the tensors in `value` that have an axis of this length."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [found for item in value for found in _sequences(item, length)]
    if (
        is_a(value, "torch", "Tensor")
        and not value.is_nested
        and length in value.shape
    ):
        exact = not (value.is_floating_point() or value.is_complex())
        return [to_numpy(value.cpu().double() if exact else value).copy()]
    return []


def _blame(
    before: _Call, after: _Call, past: np.ndarray, share: float
) -> tuple[list[int], str]:
    """When, and in which module, an edit reached the positions in `past`."""

    def past_moved(old: np.ndarray, new: np.ndarray) -> bool:
        if old.shape != new.shape:
            return False
        change = new - old
        # Cutting every axis of length T spares us guessing the layout.
        for axis in np.flatnonzero(np.equal(old.shape, len(past))):
            change = change.compress(past, axis)
        rounding = min(64 * min(precision(np.abs(new)), judge.EPS32), share / 8)
        return peak(change) > rounding * peak(new, old != new)

    for order, (key, old) in enumerate(before.children.items()):
        if (new := after.children.get(key)) is None:
            continue
        if any(map(past_moved, old.inputs, new.inputs)):
            return [order, -1], before.name
        if any(map(past_moved, old.outputs, new.outputs)):
            later, name = _blame(old, new, past, share)
            return [order, *later], name
    return [len(before.children)], before.name
