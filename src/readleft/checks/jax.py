"""JAX's adapter: trace a function, and replay it with float32 for 16 bits."""

import itertools
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

from readleft.checks.pytorch import DITHER, LOWEST16, LOWEST32


def widened(
    work: Callable[[], list[Any]], bits: int, dither: bool, *_: object
) -> list[Any]:
    """Do the work with each operation on wider copies of its floats."""
    jax = sys.modules["jax"]
    if bits > 32:
        raise TypeError("JAX is widened to float32 at most")

    def widen(value: Any) -> Any:
        if isinstance(value, np.dtype):
            return np.dtype("float32") if "float16" in value.name else value
        if hasattr(value, "astype") and widen(value.dtype) != value.dtype:
            value = value.astype(widen(value.dtype))
            moved = value * (1 + dither * DITHER * jax.numpy.sin(1e4 * value))
            return jax.numpy.where(value % 1 > 0, moved, value)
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
            is_lowest = np.array_equal(name.val, LOWEST16)
            literal = LOWEST32 if is_lowest else name.val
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
        traced = jax.make_jaxpr(work)()
    return replay(traced.jaxpr, traced.consts)
