"""Check that no output of a function reads a later input.

This file needs only NumPy and works on its own, so you can copy it into your
project. It uses PyTorch or JAX only if your program has imported them.
"""

import itertools
import math
import random
import re
import sys
import textwrap
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

__all__ = [
    "CannotJudge",
    "Report",
    "assert_causal",
    "check_causal",
    "find_leaky_module",
]

_EPS32 = 2.0**-23
# As a fill, float16's lowest value means "below all else", so it widens too.
_LOWEST16, _LOWEST32 = -65504.0, float(np.finfo(np.float32).min)
_PATIENCE = 2.0  # seconds before the progress bar appears
_GRID_SIDE = 24  # cells along a side of the printed grid


class CannotJudge(Exception):
    """No verdict would be honest. The message gives the cause and a remedy."""


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What `check_causal` found. Print it for the verdict and the grid.

    Attributes:
        grid: Booleans of shape `(T, T)`. `grid[i, j]` is `True` where output
            `i` was seen to read input `j`.
        worst: The `(output, input)` positions of the largest leak, or `None`.
        size: How far that output moved, in its own units. Edits to the example
            itself are quoted when they show a leak. After a pass, the largest
            such move that was put down to rounding, which is often exactly 0.
        cause: The usual cause of this pattern of leaks, if it has one.
        mode: `"train"`, `"eval"` or `"mixed"` for the modules that ran, and
            `None` for a plain function.
        calls: How many times the function was called.
    """

    grid: np.ndarray
    worst: tuple[int, int] | None
    size: float
    cause: str | None
    mode: str | None
    calls: int

    @property
    def is_causal(self) -> bool:
        """Whether no output was seen to read a later input."""
        return self.worst is None

    @property
    def leaks(self) -> list[tuple[int, int]]:
        """Sorted `(output, input)` positions where the input comes later."""
        return [(i, j) for i, j in np.argwhere(np.triu(self.grid, 1)).tolist()]

    def __bool__(self) -> bool:
        return self.is_causal

    def __repr__(self) -> str:
        length = len(self.grid)
        run = f"{length} tokens, {self.calls} calls"
        run += f", {self.mode} mode" if self.mode else ""
        if self.worst is None:
            lines = [f"Causal: no output read a later input ({run})."]
            if self.size:
                lines.append(f"Moves up to {self.size:.2g} look like rounding.")
        else:
            lines = [
                f"Not causal: {np.triu(self.grid, 1).sum()} of "
                f"{length * (length - 1) // 2} future pairs leak ({run}).",
                f"Worst leak: output {self.worst[0]} moves by {self.size:.2g} "
                f"when input {self.worst[1]} changes.",
            ]
        if self.cause:
            lines += textwrap.wrap(f"Usual cause: {self.cause}", 72)
        return "\n".join([*lines, "", *_grid_lines(self.grid)])

    def draw(self, ax: Any = None) -> Any:
        """Draw the grid with Matplotlib, on `ax` or a new figure.

        Returns:
            The Matplotlib axes.
        """
        from matplotlib import colors, patches, pyplot

        if ax is None:
            ax = pyplot.subplots(figsize=(4, 4.2), layout="constrained")[1]
        shades = {"unread": "white", "reads": "#a9cbe8", "leak": "#8f1d14"}
        ax.imshow(
            _kinds(self.grid),
            cmap=colors.ListedColormap(list(shades.values())),
            vmin=0,
            vmax=2,
            interpolation="nearest",
        )
        ax.locator_params(integer=True)
        ax.set(xlabel="input (key)", ylabel="output (query)")
        ax.legend(
            handles=[
                patches.Patch(facecolor=shade, edgecolor="grey", label=label)
                for label, shade in shades.items()
            ],
            title="Causal" if self.is_causal else "Not causal",
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
            frameon=False,
        )
        return ax


def check_causal(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> Report:
    """Edit one token at a time, and report the earlier outputs that move.

    Each position is edited in the example. As far as 3T + 8 calls for T tokens
    allow, it is edited again among small random vectors, and among huge ones,
    where a finite fill such as -1e9 gives way. Token ids get three kinds of
    replacement within the example's range.

    A move that could be rounding gets a second look. For PyTorch and JAX, the
    edit is repeated with every operation in wider floats, where a leak keeps
    its size and rounding all but vanishes. For other code, and for the faintest
    moves, it is repeated on disturbed inputs, since a leak comes back alike and
    rounding does not.

    A pass is evidence, not proof. It covers this shape, dtype, device and
    mode, with PyTorch's gradients off. It can miss a leak that needs a special
    value, one that a very sharp softmax or a maximum seldom selects, one as
    small as the output's rounding, and a fill beyond about -1e12. Token ids
    cannot be made larger, so there a finite fill passes if these weights
    respect it. NumPy code cannot be widened, so check it in float64 too:
    float16's rounding can hide a leak or mimic one, and quantising with one
    scale for all tokens can pass for rounding. No verdict says whether your
    targets are shifted.

    The example, PyTorch modules' modes, buffers and gradients, and the global
    random states of Python, NumPy and PyTorch are left as they were found.

    Args:
        fn: Any callable of one argument, such as a PyTorch, Keras or Hugging
            Face model. Of several outputs, `logits`, `last_hidden_state` or
            else the first is checked.
        example: A NumPy, PyTorch or JAX array, or a list, of float vectors or
            integer token ids. Batch axes are optional. A PyTorch module gets a
            list or a NumPy array as a tensor on its own device.
        input_axis: The example's sequence axis. By default, the last for token
            ids and the second to last for floats.
        output_axis: The output's sequence axis. By default, the same index as
            the input's, counted from the front.

    Returns:
        A report with `is_causal` and `leaks`, which prints as a summary.

    Raises:
        CannotJudge: The output holds NaN, differs between identical calls,
            never responds or has no sequence axis; or the example has fewer
            than two tokens, or only one id.
    """
    subject = _Subject(fn, example, input_axis, output_axis)
    with subject.borrowed():
        return _report(subject, _examine(subject))


def assert_causal(
    fn: Callable[..., Any],
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> None:
    """Run `check_causal` with these arguments, and fail on a leak.

    Raises:
        AssertionError: There is a leak. The message is the report.
        CannotJudge: No verdict would be honest.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    report = check_causal(
        fn, example, input_axis=input_axis, output_axis=output_axis
    )
    if not report.is_causal:
        raise AssertionError(str(report))


def find_leaky_module(
    module: Any,
    example: Any,
    *,
    input_axis: int | None = None,
    output_axis: int | None = None,
) -> str | None:
    """Name the first submodule of a PyTorch module that lets the future in.

    That is the innermost one whose output reads ahead although its input does
    not. Plain code in a `forward` counts as its module's. Inner tensors may
    have any layout that keeps an axis of length T; where one does not, an
    enclosing or following module is named. The answer is sharpest when no
    other axis has that length.

    It takes the arguments of `check_causal`, runs that check and up to T more
    calls, and keeps one pass's activations in memory.

    Returns:
        A name from `module.named_modules()`, which is `""` for the module's
            own `forward`; or `None` if the check finds no leak.

    Raises:
        CannotJudge: No verdict would be honest.
    """
    if not _is(module, "torch.nn", "Module"):
        raise TypeError(f"expected a torch.nn.Module, not {type(module)}")
    subject = _Subject(module, example, input_axis, output_axis)
    with subject.borrowed():
        sweep = next((s for s in _examine(subject) if s.leaks.any()), None)
        if sweep is None:
            return None
        before = _trace(subject, sweep.base, sweep.bits)
        blamed = []
        for j in np.flatnonzero(sweep.leaks.any(axis=0)).tolist():
            edited = subject.splice(sweep.base, sweep.edit, j)
            after = _trace(subject, edited, sweep.bits)
            blamed.append(_blame(before, after, j, sweep))
        return min(blamed)[1]


# Calling the function, whatever its framework.


def _is(value: object, library: str, kind: str) -> bool:
    """Like `isinstance`, but without importing the library."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def _numpy(array: Any) -> np.ndarray:
    """Return an array of any framework in a dtype that NumPy computes in."""
    if _is(array, "torch", "Tensor"):
        narrow = array.is_floating_point() and array.element_size() < 4
        array = (array.float() if narrow else array).numpy(force=True)
    array = np.asarray(array)
    narrow = "float" in array.dtype.name and array.itemsize < 4
    return array.astype(np.float32) if narrow else array


def _copy(array: Any) -> Any:
    return array.copy() if isinstance(array, np.ndarray) else array.clone()


def _argument_for(fn: Any, values: np.ndarray) -> Any:
    """Give a PyTorch module a tensor that suits its parameters."""
    if not _is(fn, "torch.nn", "Module") or values.dtype.kind not in "biuf":
        return values
    torch = sys.modules["torch"]
    like = next(filter(torch.is_floating_point, fn.parameters()), torch.ones(0))
    dtype = like.dtype if values.dtype.kind == "f" else None
    return torch.tensor(values.copy(), dtype=dtype, device=like.device)


def _main_output(output: Any, length: int) -> Any:
    """Take the per-token array out of whatever a model returns."""
    for name in ("logits", "last_hidden_state"):
        if isinstance(output, Mapping) and output.get(name) is not None:
            return output[name]
        if getattr(output, name, None) is not None:
            return getattr(output, name)
    if isinstance(output, Mapping):
        output = tuple(output.values())
    if isinstance(output, list) and output and np.ndim(output[0]):
        if hasattr(output[0], "shape") and len(output) != length:
            return output[0]
        return np.stack([_numpy(row) for row in output])
    if isinstance(output, tuple) and output:
        return _main_output(output[0], length)
    return output


class _Subject:
    """The function under test, called with NumPy arrays and counted."""

    def __init__(
        self,
        fn: Callable[..., Any],
        example: Any,
        axis: int | None,
        output_axis: int | None,
    ) -> None:
        if isinstance(example, list | tuple | np.ndarray):
            example = _argument_for(fn, np.asanyarray(example))
        if not hasattr(example, "dtype") or (
            _numpy(example).dtype.kind not in "biuf"
        ):
            raise TypeError(
                "the example must be one array of floats or token ids, such "
                f"as a tokenizer's input_ids, not {type(example).__name__}"
            )
        self.fn: Any = fn
        self.example, self.values = example, _numpy(example).copy()
        self.has_ids = self.values.dtype.kind != "f"
        self.is_jax = _is(example, "jax", "Array")
        self.widest = 32 if self.is_jax else 0  # in bits, for `widened`
        if _is(example, "torch", "Tensor"):
            self.widest = 64
        shape = self.values.shape
        if axis is None:
            axis = -1 if self.has_ids or len(shape) < 2 else -2
        if not -len(shape) <= axis < len(shape):
            raise ValueError(f"an example of shape {shape} has no axis {axis}")
        self.axis = axis % len(shape)
        self.output_axis = self.axis if output_axis is None else output_axis
        self.length = shape[axis]
        if self.length < 2 or not self.values.size:
            raise CannotJudge(
                f"An example of shape {shape} has no future along axis "
                f"{self.axis}. Pass at least two tokens, or set input_axis."
            )
        # A sum over time gathers some rounding error from every token.
        self.terms = max(self.length, 16)
        self.calls, self.limit = 0, 3 * self.length + 8
        self.output_shape: tuple[int, ...] = ()
        self.buffers: dict[Any, dict[str, Any]] = {}  # by module
        self.started, self.bar = time.monotonic(), ""

    @property
    def calls_left(self) -> int:
        return self.limit - self.calls

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Put back the state that calls may change, even after an error."""
        with ExitStack() as undo:
            undo.callback(random.setstate, random.getstate())
            undo.callback(np.random.set_state, np.random.get_state(False))
            undo.callback(self.show_progress, done=True)
            undo.enter_context(np.errstate(all="ignore"))  # probes may overflow
            if torch := sys.modules.get("torch"):
                gpus = torch.cuda.is_initialized() and torch.cuda.device_count()
                undo.enter_context(torch.random.fork_rng(range(gpus)))
                undo.enter_context(torch.no_grad())
                undo.callback(self.set_buffers, lambda buffer: buffer)
                owner = getattr(self.fn, "__self__", self.fn)
                if isinstance(owner, torch.nn.Module):
                    self.adopt(owner)
                else:  # only a global hook sees the modules behind a lambda
                    undo.enter_context(_watching(before=self.adopt))
            yield

    def adopt(self, module: Any) -> None:
        """Set a module's buffers aside, and let it work on copies."""
        for part in [] if module in self.buffers else module.modules():
            if part not in self.buffers:
                self.buffers[part] = dict(part._buffers.items())
                for name, buffer in self.buffers[part].items():
                    if buffer is not None:
                        part._buffers[name] = buffer.clone()

    def set_buffers(self, make: Callable[[Any], Any]) -> None:
        for module, buffers in self.buffers.items():
            for name, buffer in buffers.items():
                module._buffers[name] = None if buffer is None else make(buffer)

    def mode(self) -> str | None:
        if _is(self.fn, "keras", "Layer"):
            return "eval"  # Keras trains only when called with training=True
        modes = {
            "train" if module.training else "eval"
            for module in self.buffers
            if not _is(module, "keras", "Layer")
        }
        return "mixed" if len(modes) > 1 else next(iter(modes), None)

    def show_progress(self, done: bool = False) -> None:
        if self.bar or (
            not done and time.monotonic() - self.started > _PATIENCE
        ):
            filled = 20 if done else 20 * self.calls // self.limit
            bar = f"\rChecking [{'#' * filled:<20}] {5 * filled}%"
            if bar != self.bar or done:
                print(bar, end="\n" * done, file=sys.stderr, flush=True)
            self.bar = bar

    def splice(self, base: np.ndarray, edit: np.ndarray, j: int) -> np.ndarray:
        """Return `base` with token `j` taken from `edit`, in all batch rows."""
        spliced = base.copy()
        spliced.swapaxes(0, self.axis)[j] = edit.swapaxes(0, self.axis)[j]
        return spliced

    def run(self, values: np.ndarray, bits: int = 0) -> Any:
        """Call the function on a fresh array of the example's own kind.

        With `bits`, PyTorch or JAX computes in floats at least that wide.
        """
        like = self.example
        if _is(like, "torch", "Tensor"):
            argument = sys.modules["torch"].from_numpy(values.copy())
            argument = argument.to(like.dtype).to(like.device)
        elif self.is_jax:
            put = sys.modules["jax"].device_put
            argument = put(values.astype(like.dtype), like.sharding)
        else:
            argument = values.astype(np.asarray(like).dtype)
        self.show_progress()
        self.calls += 1
        fn, context = self.fn, ExitStack()
        if bits and self.is_jax:
            fn = self.wide_jax
        elif bits:
            context.enter_context(_torch_widened(bits, self.buffers))
        with context:
            self.set_buffers(_copy)
            output = fn(argument)
        output = _main_output(output, self.length)
        on_gpu = _is(output, "torch", "Tensor") and not output.is_cpu
        if on_gpu and output.is_floating_point():
            return output.detach()  # fetching it could outlast the call
        output = _numpy(output)
        if output.dtype.kind == "c":
            return np.stack([output.real, output.imag], axis=-1)
        return output.astype(float) if output.dtype.kind in "biu" else output

    def __call__(self, values: np.ndarray, bits: int = 0) -> Any:
        """Return the output as (batch, T, features), until the next call."""
        output, axis = self.run(values, bits), self.output_axis
        shape = tuple(output.shape)
        if not -len(shape) <= axis < len(shape) or shape[axis] != self.length:
            raise self.no_sequence_axis(shape)
        if self.output_shape not in ((), shape):
            raise CannotJudge(
                f"The output's shape changed from {self.output_shape} to "
                f"{shape} with the input's values. Pad it to a fixed shape."
            )
        self.output_shape = shape
        if axis % len(shape) == 0:
            return output.reshape(1, self.length, -1)
        return output.swapaxes(1, axis).reshape(shape[0], self.length, -1)

    def widened(self, values: np.ndarray, bits: int) -> Any:
        """Return the output of a wider call, or `None` if it cannot be made."""
        try:
            return _copy(self(values, bits))
        except Exception:  # a kernel or a device may lack the wider type
            self.widest = bits - 32
            return None

    @cached_property
    def wide_jax(self) -> Callable[[Any], Any]:
        return _jax_in_float32(
            lambda x: _main_output(self.fn(x), self.length), self.example
        )

    def no_sequence_axis(self, shape: tuple[int, ...]) -> CannotJudge:
        return CannotJudge(
            f"The output, of shape {shape}, has no sequence axis: axis "
            f"{self.output_axis} does not follow the {self.length} tokens on "
            f"the input's axis {self.axis}. Return one output per token, "
            "before any pooling, or set input_axis and output_axis."
        )


@contextmanager
def _watching(
    before: Callable[..., None], after: Callable[..., None] = lambda *_: None
) -> Iterator[None]:
    """Report every PyTorch module that this thread calls.

    The hooks are global, since hooks on a module turn off its fast path.
    """
    hooks, thread = (
        sys.modules["torch"].nn.modules.module,
        threading.get_ident(),
    )

    def enter(module: Any, args: Any) -> None:
        if threading.get_ident() == thread:
            before(module)

    def leave(module: Any, args: Any, kwargs: Any, output: Any) -> None:
        if threading.get_ident() == thread:
            after(module, (args, kwargs), output)

    with (
        hooks.register_module_forward_pre_hook(enter),
        hooks.register_module_forward_hook(leave, with_kwargs=True) as handle,
    ):
        try:
            yield
        finally:  # removing the hook leaves this flag behind
            hooks._global_forward_hooks_with_kwargs.pop(handle.id, None)


# Running the function in wider floats, where rounding is smaller.


@contextmanager
def _torch_widened(bits: int, modules: Collection[Any]) -> Iterator[None]:
    """Make each PyTorch operation work on wider copies of its floats."""
    torch = sys.modules["torch"]
    wide = getattr(torch, f"float{bits}")
    tree_map = torch.utils._pytree.tree_map
    mode = torch.utils._python_dispatch.TorchDispatchMode
    early_mode = torch.overrides.TorchFunctionMode

    def widen(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value.to(widen(value.dtype))
        if isinstance(value, torch.dtype):
            inexact = value.is_floating_point or value.is_complex
            return torch.promote_types(value, wide) if inexact else value
        if isinstance(value, float) and value == _LOWEST16:
            return _LOWEST32
        return value

    class Widening(mode):  # type: ignore[misc, valid-type]
        def __torch_dispatch__(
            self, op: Any, types: Any, args: Any, kwargs: Any
        ) -> Any:
            if op.is_view:
                return op(*args, **kwargs)
            if op._schema.is_mutable:
                target = kwargs.get("out", args[0])
                if widen(target) is not target:
                    raise TypeError("a write to a wider copy would be lost")
            args, kwargs = tree_map(widen, (args, kwargs))
            return tree_map(widen, op(*args, **kwargs))

    class EarlyWidening(early_mode):  # type: ignore[misc, valid-type]
        def __torch_function__(
            self, fn: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            # These compare their arguments' dtypes before any operation runs.
            if re.search("conv|attention", getattr(fn, "__name__", "")):
                args, kwargs = tree_map(widen, (args, kwargs))
            return fn(*args, **kwargs or {})

    def restore(weight: Any, data: Any) -> None:
        if weight.dtype != data.dtype:
            weight.data = data

    with ExitStack() as undo:
        for module in modules:  # each may keep a tensor that it computes
            for weight in module.parameters(recurse=False):
                undo.callback(restore, weight, weight.data)
            held = {k: v for k, v in vars(module).items() if torch.is_tensor(v)}
            undo.callback(vars(module).update, held)
        with EarlyWidening(), Widening():
            yield


def _jax_in_float32(fn: Callable[[Any], Any], example: Any) -> Any:
    """Trace a JAX function, and return it with float32 for its 16 bits."""
    jax = sys.modules["jax"]

    def widen(value: Any) -> Any:
        if isinstance(value, np.dtype):
            return np.dtype("float32") if "float16" in value.name else value
        if hasattr(value, "astype"):
            return value.astype(widen(value.dtype))
        if hasattr(value, "eqns"):  # a program within it, such as a loop's body
            is_closed = hasattr(value, "consts")
            body = (value.jaxpr, value.consts) if is_closed else (value, ())
            kinds = [
                (v.aval.shape, widen(v.aval.dtype)) for v in body[0].invars
            ]
            trace = jax.make_jaxpr(partial(replay, *body))
            wide = trace(*itertools.starmap(jax.ShapeDtypeStruct, kinds))
            return wide if is_closed else wide.jaxpr
        return tuple(map(widen, value)) if type(value) is tuple else value

    def replay(program: Any, constants: Any, *args: Any) -> list[Any]:
        known = dict(zip(program.constvars, constants))
        known.update(zip(program.invars, args))

        def read(name: Any) -> Any:
            if not hasattr(name, "val"):
                return widen(known[name])
            is_lowest = np.array_equal(name.val, _LOWEST16)
            literal = _LOWEST32 if is_lowest else name.val
            return jax.numpy.asarray(literal, widen(name.aval.dtype))

        for step in program.eqns:
            inputs = list(map(read, step.invars))
            primitive, options = step.primitive, step.params
            if primitive.name in ("jit", "pjit") or "call_jaxpr" in options:
                inner = options.get("call_jaxpr") or options["jaxpr"]
                outputs = replay(inner.jaxpr, inner.consts, *inputs)
            else:
                options = {key: widen(v) for key, v in options.items()}
                if "precision" in options:  # accelerators default to fewer bits
                    options["precision"] = (jax.lax.Precision.HIGHEST,) * 2
                outputs = primitive.bind(*inputs, **options)
                outputs = outputs if primitive.multiple_results else [outputs]
            known.update(zip(step.outvars, outputs))
        return list(map(read, program.outvars))

    # Outside this scope, a Keras layer in training would keep a traced value.
    with getattr(sys.modules.get("keras"), "StatelessScope", ExitStack)():
        traced = jax.make_jaxpr(fn)(example)
    compiled = jax.jit(partial(replay, traced.jaxpr))
    return lambda x: compiled(traced.consts, x)[0]


# Measuring moves, and telling leaks from rounding.


def _moves(before: Any, after: Any, count_inf: bool = False) -> np.ndarray:
    """Return each position's largest change, as (batch, T).

    Overflow is no evidence, so it is skipped; NaN marks a position where
    nothing else is left.
    """
    if isinstance(before, np.ndarray):
        moves = np.empty(before.shape[:2])
        step = max(1, 2**16 // max(1, before[:, 0].size))  # fits the cache
        for start in range(0, before.shape[1], step):
            rows = np.s_[:, start : start + step]
            change = after[rows] - before[rows]
            moves[rows] = np.abs(change, out=change).max(axis=-1, initial=0)
    else:
        moves = _numpy((after - before).abs_().amax(dim=-1))
    if np.isfinite(moves).all():
        return moves
    before, after = _numpy(before), _numpy(after)
    change = np.where(before == after, 0, np.abs(after - before))
    if not count_inf:
        change[np.isinf(change)] = np.nan
    return np.fmax.reduce(change, axis=-1)


def _peak(values: np.ndarray, where: np.ndarray | bool = True) -> float:
    """Return the largest finite magnitude, or 0."""
    where = where & np.isfinite(values)
    return float(np.where(where, np.abs(values), 0).max(initial=0))


def _precision(values: np.ndarray) -> float:
    """Return the epsilon of the narrowest float that could hold `values`.

    The dtype alone would miss a 16-bit result that was widened afterwards.
    """
    sample = values.flat[:: values.size // 4096 | 1]
    sample = sample[np.isfinite(sample)]
    # Small whole numbers fit any format, so they say nothing.
    if (sample % 1).any() or _peak(sample) > 2**11:
        for bits in (8, 11, 24):  # bfloat16, float16, float32
            if not (np.frexp(sample)[0] * 2**bits % 1).any():
                return 2.0 ** (1 - bits)
    return float(np.finfo(values.dtype).eps)


@dataclass
class _Sweep:
    """The edit of each token of `base` in turn, and what that moved.

    Attributes:
        is_typical: Whether the base and the edit resemble the example.
        is_huge: Whether they are large enough to overcome a finite fill.
        bits: The width of float to compute in, or 0 for the function's own.
        moves: `(T, T)`, by output and edited input; NaN if not measured.
        batch_moves: Each batch row's largest move of the past.
        worst: The largest move of the past.
        peak: The largest output that the worst edit changed.
        past_peak: The largest of those in the past, before the edit.
        eps: The precision of those outputs.
    """

    base: np.ndarray
    edit: np.ndarray
    is_typical: bool = False
    is_huge: bool = False
    bits: int = 0
    moves: np.ndarray = field(init=False)
    batch_moves: np.ndarray = field(init=False)
    worst: float = 0.0
    peak: float = 0.0
    past_peak: float = 0.0
    eps: float = _EPS32
    is_leaky: bool = False

    @property
    def future(self) -> np.ndarray:
        return np.triu(np.fmax(self.moves, 0), 1)

    @property
    def share(self) -> float:
        """The worst move of the past, as a share of the output."""
        return self.worst / self.peak if self.peak else self.worst

    @property
    def floor(self) -> float:
        """Beside a proven leak, any move above this is listed too."""
        rounding = 16 * min(self.eps, _EPS32) * self.peak
        return min(rounding, self.worst / 8)

    @property
    def leaks(self) -> np.ndarray:
        return self.future > (self.floor if self.is_leaky else np.inf)


class _Search:
    """The sweeps of one check, each judged in the light of those before."""

    def __init__(self, subject: _Subject) -> None:
        self.subject = subject
        self.sweeps: list[_Sweep] = []
        self.rng = np.random.default_rng(0)

    @property
    def is_leaky(self) -> bool:
        return any(sweep.is_leaky for sweep in self.sweeps)

    @property
    def noise(self) -> float:
        """The largest share so far that was put down to rounding."""
        cleared = (sweep for sweep in self.sweeps if not sweep.is_leaky)
        # What huge vectors move says little about other inputs, and a large
        # share may be a leak that failed to repeat.
        shares = (min(s.share, s.eps if s.is_huge else 1 / 32) for s in cleared)
        return max(shares, default=0)

    @property
    def edits_left(self) -> int:
        """The calls that are left, less those kept to judge a move."""
        return self.subject.calls_left - (4 if self.noise else 1)

    def run(
        self, sweep: _Sweep, before: Any, positions: range | None = None
    ) -> None:
        """Edit these tokens of a base whose output is `before`, and judge."""
        subject, length = self.subject, self.subject.length
        sweep.moves = np.full((length, length), np.nan)
        sweep.batch_moves = np.zeros(len(before))
        # Where infinity is an ordinary output, its coming and going is a move.
        count_inf = sweep.is_typical and bool((abs(before) == np.inf).any())
        # Token 0 is nobody's future, so one edit of it is enough for the grid.
        positions = positions or range(bool(self.sweeps), length)[::-1]
        column, kept = 0, None
        for j in positions[: max(0, self.edits_left)]:
            edited = subject.splice(sweep.base, sweep.edit, j)
            after = subject(edited, sweep.bits)
            moved = _moves(before, after, count_inf)
            sweep.moves[:, j] = np.fmax.reduce(moved, axis=0)
            past = np.fmax.reduce(moved[:, :j], axis=1, initial=0)
            sweep.batch_moves = np.maximum(sweep.batch_moves, past)
            if past.max() > sweep.worst:
                sweep.worst, column, kept = float(past.max()), j, _copy(after)
            del after
        if kept is not None:
            before, kept = _numpy(before), _numpy(kept)
            changed = before != kept
            changed &= changed[:, :column].any(axis=(0, 1))  # moved features
            sweep.peak = max(_peak(before, changed), _peak(kept, changed))
            sweep.past_peak = _peak(before[:, :column], changed[:, :column])
            sweep.eps = min(_precision(before), _precision(kept))
            change = _change(before, kept, column)
            del kept, changed
            sweep.is_leaky = self.judge(sweep, column, change)
        self.sweeps.append(sweep)

    def judge(self, sweep: _Sweep, j: int, change: np.ndarray) -> bool:
        """Say whether the `change` of the past on editing `j` is a leak.

        Size alone settles the plain cases. The others get a second look, in
        wider floats where that is possible, and else on disturbed inputs.
        """
        subject, share = self.subject, sweep.share
        rounding = max(sweep.eps / 2, 16 * _EPS32) * subject.terms
        is_large = share > max(rounding, 4 * self.noise)
        if (is_large and self.is_leaky) or share == np.inf:
            return True
        if sweep.is_huge and share < max(4 * self.noise, 8 * _EPS32):
            return False
        # An unusual input magnifies rounding, in a function that has any.
        is_sound = is_large and (sweep.is_typical or not self.noise)
        gross = sweep.peak / 4 if sweep.is_typical else sweep.past_peak / 16
        is_gross = is_sound and sweep.worst > gross
        if is_gross and sweep.is_typical and sweep.eps <= _EPS32:
            return True

        survives = _survives_widening(subject, sweep, j, change)
        if survives is not None:
            # A sizeable move may come from a kernel that only 16 bits use.
            recheck = not survives and is_sound and share > 1 / 16
            return _repeats(subject, sweep, j, change) if recheck else survives

        if subject.widest and subject.calls_left < 2:  # no call is left for it
            return is_gross

        # Size must now allow for a narrower format inside the function. Ids get
        # no such benefit: they cannot be nudged, so a leak may not repeat.
        inner = 2**-11 if sweep.eps >= _EPS32 else 2**-15
        each = sweep.eps if subject.has_ids else max(4 * sweep.eps, 2 * inner)
        if is_gross or (is_sound and share > each * subject.terms):
            return True
        if sweep.eps <= _EPS32:  # the last digit or two
            is_rounding = sweep.worst < 4 * sweep.eps * sweep.past_peak
        else:  # a rounded constant errs alike each time, and more if magnified
            is_rounding = not sweep.is_typical and share < 16 * self.noise
        return not is_rounding and _repeats(subject, sweep, j, change)


def _change(before: Any, after: Any, j: int) -> np.ndarray:
    """Return how the outputs before `j` changed, with overflow left out."""
    change = _numpy(after[:, :j]) - _numpy(before[:, :j])
    return np.nan_to_num(change, copy=False, posinf=0, neginf=0)


def _survives_widening(
    subject: _Subject, sweep: _Sweep, j: int, change: np.ndarray
) -> bool | None:
    """Say whether editing `j` moves the past in wider floats too, if it can.

    There a leak keeps its size, while rounding all but vanishes.
    """
    if sweep.share < 2**-13 and not subject.has_ids:
        return None  # code outside PyTorch stays in float32, and would survive
    edited = subject.splice(sweep.base, sweep.edit, j)
    # Only 16 bits inside could round a float32 result by this much, and ruling
    # those out needs no copy of float32 weights.
    is_plain = sweep.is_typical and sweep.eps <= _EPS32 and sweep.share > 1 / 16
    while subject.widest and subject.calls_left >= 2:
        bits = 32 if is_plain else subject.widest
        eps, floor = (2**-52, 2**-30) if bits == 64 else (_EPS32, 2**-14)
        if sweep.eps <= eps and sweep.share < floor:
            return None  # this may be the wider format's own rounding
        before = subject.widened(sweep.base, bits)
        after = None if before is None else subject.widened(edited, bits)
        if after is None:
            continue
        if 8 * after.dtype.itemsize < bits:
            return None  # the function left its framework
        share = _peak(_change(before, after, j), change != 0) / sweep.peak
        if share <= max(floor, min(sweep.share / 4, 16 * _EPS32)):
            return False
        if sweep.eps <= eps and not sweep.is_typical:
            return None  # the format is no wider, and its rounding is magnified
        sweep.bits = bits  # the clearest view, for following the leak
        return True
    return None


def _repeats(
    subject: _Subject, sweep: _Sweep, j: int, change: np.ndarray
) -> bool:
    """Say whether editing `j` moves the past alike from disturbed inputs.

    Disturbing the input draws every rounding error afresh, in whatever
    precision the function uses inside, but barely changes a real leak.
    """
    share, unit = sweep.share, _peak(change) or 1
    change = change / unit
    # One rounding error can reach many rows, but seldom many features.
    power = np.square(change).sum(axis=(0, 1))
    few_features = power.sum() ** 2 < 2.5 * np.square(power).sum()
    if few_features and share < 8 * sweep.eps and not sweep.is_huge:
        return False
    if share < (2**-45 if sweep.is_typical else 2**-36):
        return False  # float64's error in a constant would repeat exactly
    # Part of an FFT's error does repeat, so a move that has the size of
    # float32 or float64 rounding must come back more exactly.
    ceiling = 2**-18 if subject.has_ids else 2**-12
    cosine = 0.98 if share < 2**-41 or 2**-27 < share < ceiling else 0.65

    # Ids cannot be nudged. But the first token reaches every row, so a new one
    # redraws the others' errors, if the move is more than a last digit.
    is_gentle = (
        subject.has_ids
        and share > 4 * subject.terms * sweep.eps
        and _peak(change[:, 1:]) > 1 / 16
    )
    rows = np.s_[:, int(is_gentle) :]
    rng, base, edit = np.random.default_rng(j), sweep.base, sweep.edit
    looks = min(3, subject.calls_left // 2)
    for _ in range(looks):
        if is_gentle:
            base = subject.splice(base, _other_ids(subject, base, rng), 0)
        elif subject.has_ids:
            base = subject.splice(_other_ids(subject, base, rng), base, j)
        else:
            nudge = rng.uniform(0.9, 1) * rng.uniform(15 / 16, 1, base.shape)
            base, edit = sweep.base * nudge, sweep.edit * nudge
        before = _copy(subject(base, sweep.bits))
        after = subject(subject.splice(base, edit, j), sweep.bits)
        again = _change(before, after, j)[rows] / unit
        less, more = sorted(map(np.linalg.norm, (again, change[rows])))
        if np.vdot(again, change[rows]) <= cosine * less * more:
            return False
        if more > (2 if few_features else 3) * less:
            return False
    return looks > 0


# Choosing the edits.


def _other_ids(
    subject: _Subject, ids: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Replace every id with a different one in the example's range."""
    low = int(subject.values.min())
    span = int(subject.values.max()) - low + 1
    if span == 1:
        raise CannotJudge(
            f"Every id in the example is {low}, so no other id is known to be "
            "valid. Pass an example with at least two different ids."
        )
    return low + (ids - low + rng.integers(1, span, ids.shape)) % span


def _search_ids(search: _Search, output: Any) -> None:
    """Try any id in range, then the example's own, then the range's ends."""
    subject, rng = search.subject, search.rng
    ids = subject.values.astype(np.int64)
    low, high = ids.min(), ids.max()
    edit = _other_ids(subject, ids, rng)
    search.run(_Sweep(ids, edit, is_typical=True), output)
    for turn in itertools.count(1):
        if search.edits_left < 2 or (turn > 2 and search.is_leaky):
            return
        if turn % 2:
            # Among equal tokens, a new one often wins a softmax or a maximum.
            one = [turn // 2 % subject.length]  # early, so seldom padding
            base = np.take(ids, one * subject.length, subject.axis)
            edit = np.roll(ids, turn // 2, subject.axis)
            edit = np.where(edit == base, _other_ids(subject, base, rng), edit)
        else:
            base = rng.integers(low, high, ids.shape, endpoint=True)
            edit = np.where(base - low < high - base, high, low)
        sweep = _Sweep(base, edit, is_typical=turn % 2 == 0)
        search.run(sweep, _copy(subject(base)))


def _search_floats(search: _Search, output: Any) -> None:
    """Try edits like the example, then among small and among huge vectors."""
    subject, rng = search.subject, search.rng
    values = subject.values.astype(float)
    shape, finite = values.shape, np.nan_to_num(values, posinf=0, neginf=0)
    low, high = finite.min(), finite.max()
    if is_flat := low == high:
        low, high = sorted((low / 2, high)) if high else (-1, 1)
    # The example's own values are the likeliest to be ones that fn accepts.
    edit = rng.choice(finite.ravel(), shape)
    edit = np.where(edit == values, rng.uniform(low, high, shape), edit)
    search.run(_Sweep(values, edit, is_typical=True), output)

    # Small vectors unsaturate a softmax. Among them, one of ordinary size wins
    # every maximum and lifts a faint leak above the earlier outputs' rounding.
    size = float(np.abs(edit).mean()) or 1.0
    narrow = search.sweeps[0].eps > _EPS32 or subject.example.dtype.itemsize < 4
    base = rng.normal(size=shape) * min(size, 1) / (8 if narrow else 512)
    signs = rng.choice([-1, 1], shape) * rng.uniform(0.5, 1.5, shape)
    small = _copy(subject(base))
    if is_flat:  # dropout leaves no trace on zeros
        _require_same(small, subject(base))
    search.run(_Sweep(base, signs * min(size, 1)), small)
    if search.is_leaky:  # the other sign fills any gaps in the grid
        search.run(_Sweep(base, -signs * min(size, 1)), small)
        return
    del small
    if not search.noise:  # one outlier can switch a whole layer's behaviour
        outlier = _Sweep(values, 64 * max(size, 1) * signs, is_huge=True)
        search.run(outlier, output, range(subject.length)[-1:])
    _search_huge(search, signs, 2**20 * max(size, 1))


def _search_huge(search: _Search, signs: np.ndarray, gain: float) -> None:
    """Try vectors whose scores overcome a finite fill.

    A fill that replaces scores gives way only in a row whose own scores are
    all negative, so the positions are shared among several draws.
    """
    subject, last = search.subject, search.subject.length - 1
    draws = min(search.edits_left // 2, 5)
    is_half = str(subject.example.dtype).split(".")[-1] == "float16"
    overflows = is_half
    for draw, modest_gain in enumerate((128, 32, 256, 64, 512)[:draws]):
        if search.edits_left < 2:
            return
        # Float16's scores overflow soon after a fill gives way, unless widened.
        bits = 32 if is_half and subject.widest else 0
        scale = 4096 if bits else modest_gain if overflows else gain
        base = scale * search.rng.normal(size=signs.shape)
        edit = scale * (8 if draw // last % 2 else -8) * signs
        if overflows and not bits:  # row 0 is the likeliest to give way
            base.swapaxes(0, subject.axis)[0] *= max(1, 256 / scale)
        if draw == 1:  # to outscore a token in self-attention, resemble it
            base += np.roll(edit, -1, subject.axis) / 8
        output = subject.widened(base, bits) if bits else _copy(subject(base))
        spoilt = 1 if output is None else _nan_share(output)
        # Once gains are modest, the few finite rows may be the leaky ones.
        if spoilt == 1 or (spoilt > 0.5 and not overflows):
            if search.noise and not is_half:
                return  # near an overflow, rounding grows as large as any leak
            overflows = True
            continue
        room = max(1, search.edits_left - 2 * (draws - draw - 1))
        positions = range(last - draw % last, 0, -draws)[:room]
        sweep = _Sweep(base, edit, is_huge=True, bits=bits)
        search.run(sweep, output, positions)


def _nan_share(output: Any) -> float:
    return int((output != output).sum()) / max(1, math.prod(output.shape))


def _require_same(first: Any, second: Any) -> None:
    if (gap := np.fmax(_moves(first, second), 0).max()) > 0:
        raise CannotJudge(
            f"Two identical calls gave outputs that differ by {gap:.2g}. Turn "
            "off dropout (model.eval()) and other randomness, clear any cache "
            "between calls, and choose deterministic kernels."
        )


def _examine(subject: _Subject) -> list[_Sweep]:
    """Run the sweeps, unless their result would mean nothing."""
    values, length = subject.values, subject.length
    output = _copy(subject(values))
    if _nan_share(output):
        raise CannotJudge(
            "The output holds NaN for the example, and NaN hides any change. "
            "Look for a row of the mask with no open key, or an overflow."
        )
    _require_same(output, subject(values))
    search = _Search(subject)
    (_search_ids if subject.has_ids else _search_floats)(search, output)
    sweeps = search.sweeps

    if search.is_leaky:
        if subject.calls_left:  # occasional randomness looks leaky
            _require_same(output, subject(values))
        # A pooled output whose width happens to be T keeps it for fewer tokens.
        shape, shorter = subject.output_shape, None
        lost_axis = len(shape) < values.ndim + subject.has_ids
        if lost_axis and subject.calls_left:
            with suppress(Exception):  # fn may accept only this length
                shorter = subject.run(np.delete(values, -1, subject.axis))
            if shorter is not None and tuple(shorter.shape) == shape:
                raise subject.no_sequence_axis(shape)
        return sweeps

    unmeasured = np.triu(np.ones((length, length), dtype=bool), 1)
    for sweep in sweeps:
        unmeasured &= np.isnan(sweep.moves)
    if unmeasured.any():
        raise CannotJudge(
            f"Every edit of input {np.argwhere(unmeasured)[0, 1]} made an "
            "earlier output NaN or infinite. Make the function accept other "
            "values in the example's range, or pass a more typical example."
        )
    if not any((sweep.moves > 0).any() for sweep in sweeps):
        raise CannotJudge(
            "The output never responds to the input. Check that the function "
            "uses its argument, and that no layer starts with all-zero weights."
        )
    return sweeps


# Writing the report.


def _report(subject: _Subject, sweeps: list[_Sweep]) -> Report:
    grid = np.zeros((subject.length, subject.length), dtype=bool)
    for sweep in sweeps:
        grid |= sweep.leaks
        if not sweep.is_huge:
            rounding = 16 * min(sweep.eps, _EPS32) * _peak(sweep.moves)
            grid |= np.tril(sweep.moves > rounding)
    leaky = [sweep for sweep in sweeps if sweep.is_leaky]
    future = (leaky or sweeps)[0].future
    size = float(future.max())
    if not leaky:
        return Report(grid, None, size, None, subject.mode(), subject.calls)
    worst = divmod(int(future.argmax()), subject.length)
    rows = np.any([sweep.batch_moves > sweep.floor for sweep in leaky], axis=0)
    batched = subject.axis > 0 and len(subject.values) == len(rows)
    if leaky[0].is_huge:
        cause: str | None = (
            "the leak shows only at large inputs, as when a mask uses a "
            "finite fill such as -1e9 (fill with -inf), or when exp() "
            "underflows beside a later token's maximum."
        )
    elif batched and len(rows) > 1 and rows.sum() == 1:
        cause = f"only batch row {rows.argmax()} leaks. Check its own mask."
    else:
        cause = _pattern(grid)
    return Report(grid, worst, size, cause, subject.mode(), subject.calls)


def _pattern(grid: np.ndarray) -> str | None:
    """Name the mistake that usually gives this grid."""
    outputs, inputs = np.nonzero(np.triu(grid, 1))
    length, reach = len(grid), (inputs - outputs).max()
    band = sum(length - step for step in range(1, reach + 1))
    if len(outputs) < 0.9 * band:
        return None
    if reach == length - 1:
        # A flipped mask can leave the last row no key, and then it reads all.
        if not np.tril(grid, -1)[: max(2, length - 1)].any():
            return (
                "a flipped triangle. Swap upper for lower, or check whether "
                "True means allowed or blocked here."
            )
        return "no mask, or a normalisation or pooling across time."
    if reach == 1:
        return (
            "each output reads one step ahead. Check the mask's diagonal, a "
            "shift, or a centred convolution."
        )
    return (
        f"outputs read up to {reach} steps ahead. Look for a centred window "
        "or convolution, or a diagonal that is off in several layers."
    )


def _kinds(grid: np.ndarray) -> np.ndarray:
    """Return 0 for an unread cell, 1 for a read and 2 for a leak."""
    return grid.astype(np.int8) + np.triu(grid, 1)


def _grid_lines(grid: np.ndarray) -> list[str]:
    """Print a long grid in blocks, each shown as its worst cell."""
    step = -(-len(grid) // _GRID_SIDE)
    starts = np.arange(0, len(grid), step)
    kinds = _kinds(grid)
    for axis in (0, 1):
        kinds = np.maximum.reduceat(kinds, starts, axis)
    width = len(str(starts[-1]))
    stride = 1 if width == 1 else 4
    ruler = "".join(f"{start:<{2 * stride}}" for start in starts[::stride])
    lines = [" " * (width + 1) + ruler.rstrip()]
    for start, row in zip(starts, kinds):
        lines.append(f"{start:>{width}} " + " ".join(".oX"[k] for k in row))
    lines.append("Rows are outputs, columns inputs: o reads, X leaks.")
    if step > 1:
        lines.append(f"A cell covers {step} x {step} positions.")
    return lines


# Following a leak into a PyTorch module.


@dataclass
class _Call:
    """One call of a submodule, with copies of what went in and came out."""

    name: str
    inputs: list[np.ndarray] = field(default_factory=list)
    outputs: list[np.ndarray] = field(default_factory=list)
    children: dict[tuple[str, int], "_Call"] = field(default_factory=dict)


def _sequences(value: Any, length: int) -> list[np.ndarray]:
    """Copy the tensors in `value` that have an axis of this length."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [found for item in value for found in _sequences(item, length)]
    if _is(value, "torch", "Tensor") and not value.is_nested:
        exact = not (value.is_floating_point() or value.is_complex())
        if length in value.shape:
            return [_numpy(value.cpu().double() if exact else value).copy()]
    return []


def _trace(subject: _Subject, values: np.ndarray, bits: int) -> _Call:
    """Run the module once, and return the tree of its submodules' calls."""
    names = {part: name for name, part in subject.fn.named_modules() if name}
    stack, seen = [_Call("")], Counter[tuple[int, str]]()

    def enter(module: Any) -> None:
        if module in names:
            call = _Call(names[module])
            seen[id(stack[-1]), call.name] += 1  # a module may be reused
            stack[-1].children[call.name, seen[id(stack[-1]), call.name]] = call
            stack.append(call)

    def leave(module: Any, inputs: Any, output: Any) -> None:
        if module in names:
            call = stack.pop()
            call.inputs = _sequences(inputs, subject.length)
            call.outputs = _sequences(output, subject.length)

    subject.limit += 1  # keeps the progress bar within bounds
    with _watching(enter, leave):
        subject.run(values, bits)
    return stack[0]


def _blame(
    before: _Call, after: _Call, j: int, sweep: _Sweep
) -> tuple[list[int], str]:
    """Return when, and in which module, the edit of `j` reached the past."""
    share = sweep.share

    def past_moved(old: np.ndarray, new: np.ndarray) -> bool:
        if old.shape != new.shape:
            return False
        # Cutting every axis of length T spares us guessing the layout.
        past = tuple(
            slice(j if n == len(sweep.moves) else n) for n in old.shape
        )
        eps = _precision(np.abs(new))
        rounding = min(max(2 * eps, 64 * min(eps, _EPS32)), share / 8)
        peak = _peak(new, old != new)
        return _peak(new[past] - old[past]) > rounding * peak

    for order, (key, old) in enumerate(before.children.items()):
        if (new := after.children.get(key)) is None:
            continue
        if any(map(past_moved, old.inputs, new.inputs)):
            return [order, -1], before.name
        if any(map(past_moved, old.outputs, new.outputs)):
            later, name = _blame(old, new, j, sweep)
            return [order, *later], name
    return [len(before.children)], before.name
