"""The function under test: its calls are counted, and leave no trace."""

import random
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import numpy as np

from readleft.checks import jax, pytorch
from readleft.checks.arrays import comparable, copy, is_a, to_numpy
from readleft.checks.errors import CannotJudge

Call = tuple[tuple[Any, ...], dict[str, Any]]  # arguments and keywords
Found = TypeVar("Found")
_NARROW = "bfloat16", "float16", "float32"
_PATIENCE = 2.0  # seconds before progress is shown


class Model:
    def __init__(self, fn: Callable[..., Any], limit: float = np.inf) -> None:
        self.fn, self.limit, self.calls = fn, limit, 0
        self.modules = pytorch.find_modules(fn)
        self.state: pytorch.State | None = None
        self.adapter: Any = None  # the module of the framework that fn uses
        self.output_name = "the output"
        self.refused: dict[int, str] = {}  # the widths that failed, and why
        self.undisguised: set[int] = set()  # these ran only with true dtypes
        self.has_widened = False
        self.shown = time.monotonic() + _PATIENCE

    @property
    def reruns_left(self) -> int:
        """How often both sides of an edit can still be run."""
        return int(min(self.limit - self.calls, 2**31)) // 2

    @property
    def mode(self) -> str | None:
        if is_a(self.fn, "keras", "Layer"):
            return "eval"  # Keras trains only when called with training=True
        return pytorch.mode(self.modules)

    @property
    def not_widened(self) -> str | None:
        """Why differences had to be judged without wider floats, if so."""
        reason = next(iter(self.refused.values()), None)
        return None if self.has_widened else reason

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Put back what all calls but the first change, even after an error."""
        with ExitStack() as undo:
            undo.callback(random.setstate, random.getstate())
            undo.callback(np.random.set_state, np.random.get_state(False))
            undo.callback(self._show_progress, done=True)
            undo.enter_context(np.errstate(all="ignore"))  # probes may overflow
            undo.enter_context(pytorch.borrowed())
            undo.callback(self._restore)
            yield

    def first_call(
        self, call: Callable[[], Call], chained: bool = False
    ) -> Any:
        """Return the output for the example, once it is known to repeat."""
        if self.modules:  # a module may build its state on first use
            self.run([call()], chained=chained)
            self.state = pytorch.State(self.modules)
        first, second = (
            copy(self.run([call()], chained=chained)[0]) for _ in "12"
        )
        if first.dtype == object or not first.ndim:
            raise CannotJudge(
                f"{self.output_name.capitalize()} has no sequence axis. Return "
                "an array with one output per token, before any pooling."
            )
        if (first != first).any():
            raise CannotJudge(
                "The output holds NaN for the example, and NaN hides any "
                "change. Look for a row of the mask with no open key, an "
                "overflow, or NaN in an unused slot of a cache: a weight of "
                "zero times NaN is NaN."
            )
        self.require_same(first, second)
        return first

    def require_same(self, first: Any, second: Any) -> None:
        if first.shape == second.shape:
            if not (first != second).any():
                return
            gap = np.fmax.reduce(to_numpy(abs(second - first)), None, initial=0)
            if not gap:
                return
        remedy = "Turn off dropout (model.eval()) and other randomness"
        if self.mode != "train":
            remedy = (
                "Turn off dropout and other randomness (model.eval() does not "
                "reach a dropout_p that is passed to an attention function)"
            )
        by = f"by {gap:.2g}" if first.shape == second.shape else "in shape"
        raise CannotJudge(
            f"Two identical calls gave outputs that differ {by}. {remedy}, "
            "clear any cache between calls, and choose deterministic kernels."
        )

    def run(
        self,
        calls: list[Call],
        bits: int = 0,
        seed: int = 0,
        chained: bool = False,
    ) -> list[Any]:
        """Make these calls from the model's first state; give their outputs.

        Args:
            calls: A single call's output is valid only until the next run.
            bits: If not 0, compute in floats at least this wide.
            seed: If not 0, such a run also disturbs the stored floats.
            chained: Whether each call passes a cache to the next.
        """

        def work() -> list[Any]:
            outputs, cache = [], None
            for args, keywords in calls:
                self.calls += 1
                self._show_progress()
                if bits:  # a copy made now is wide, so fn may write into it
                    args = tuple(map(_own_copy, args))
                output = self.fn(*args, *[cache] * chained, **keywords)
                if chained:
                    output, cache = _with_cache(output)
                self.output_name, output = _main_output(output)
                outputs.append(copy(output) if len(calls) > 1 else output)
            return outputs

        self._restore()
        if bits:
            outputs = self.adapter.widened(
                work, bits, bool(seed), self.state, bits not in self.undisguised
            )
        else:
            outputs = work()
            self.adapter = self.adapter or _adapter(outputs[0])
            if not self.adapter and str(outputs[0].dtype) in _NARROW:
                self.refused[64] = "the output is no PyTorch or JAX array"
        return [comparable(output) for output in outputs]

    def try_wider(
        self, bits: int, again: Callable[[int, int], Found]
    ) -> Found | None:
        """What `again` gives in wider floats, or None if that cannot be run."""
        if not self.adapter or bits in self.refused or self.reruns_left < 1:
            return None
        try:
            found = again(bits, 0)
        except Exception as error:  # a kernel or a device may lack the type
            if self.adapter is pytorch and bits not in self.undisguised:
                self.undisguised.add(bits)
                return self.try_wider(bits, again)
            reason = f"{type(error).__name__}: {error}".partition("\n")[0]
            self.refused[bits] = reason[:100]
            return None
        self.has_widened = True
        return found

    def _restore(self) -> None:
        if self.state:
            self.state.restore()

    def _show_progress(self, done: bool = False) -> None:
        if (
            sys.stderr
            and sys.stderr.isatty()
            and (done or time.monotonic() > self.shown)
        ):
            self.shown = time.monotonic() + 0.1
            of = f" of at most {self.limit}" * bool(np.isfinite(self.limit))
            line = "" if done else f"Checking: call {self.calls}{of}"
            print(f"\r{line:<48}\r", end="", file=sys.stderr, flush=True)


def _adapter(output: Any) -> Any:
    if is_a(output, "torch", "Tensor"):
        return pytorch
    return jax if is_a(output, "jax", "Array") else None


def _own_copy(value: Any) -> Any:
    return value.clone() if is_a(value, "torch", "Tensor") else value


def _with_cache(output: Any) -> Any:
    if not isinstance(output, tuple | list) or len(output) != 2:
        raise TypeError(
            "fn(chunk, cache) must return (output, cache), and it returned "
            f"a {type(output).__name__}"
        )
    return output


def _main_output(output: Any) -> tuple[str, Any]:
    """The per-token array in what a model returns, after its name."""
    for name in ("logits", "last_hidden_state"):
        if isinstance(output, Mapping) and output.get(name) is not None:
            return f"the output's {name}", output[name]
        if getattr(output, name, None) is not None:
            return f"the output's {name}", getattr(output, name)
    if isinstance(output, Mapping) and output:
        name, first = next(iter(output.items()))
        return f"the output's {name}", _main_output(first)[1]
    if isinstance(output, list) and output:
        shapes = {np.shape(part) for part in output}
        if len(shapes) == 1 and len(min(shapes)) < 2:  # a row for each token
            return "the output", np.stack([to_numpy(row) for row in output])
        output = tuple(output) if hasattr(output[0], "shape") else output
    if isinstance(output, tuple) and output:
        name = f"only the first of {len(output)} outputs"
        return name if output[1:] else "the output", _main_output(output[0])[1]
    is_array = hasattr(output, "shape")
    return "the output", output if is_array else np.array(output)
