"""NumPy and JAX models, each honest or faulty by a switch."""

from functools import partial

import jax
import numpy as np
from jax import numpy as jnp

from benchmarks.scoreboard.cases import WIDE, Case


def moving_average(x, bug):
    """A window's sum as the difference of two running sums from the end."""
    suffix = np.flip(np.flip(x + 3, 1).cumsum(1), 1)
    suffix = np.pad(suffix, ((0, 0), (0, 2), (0, 0)))
    places = np.arange(x.shape[1])
    return suffix[:, np.maximum(places - 3, 0)] - suffix[:, places + 1 + bug]


def log_spectrum(x, bug):
    power = np.log10(np.square(x).cumsum(1) + 1e-3)
    top = (
        power.max(1, keepdims=True) if bug else np.maximum.accumulate(power, 1)
    )
    return np.maximum(power, top - 1)


def parallel_scan(x, bug):
    def combine(left, right):
        return left[0] * right[0], left[1] * right[0] + right[1]

    gates = jax.nn.sigmoid(jnp.roll(x, -1, 1 if bug else 2))
    return jax.lax.associative_scan(combine, (gates, x), axis=1)[1]


def shifted_tokens(x, bug):
    previous = jnp.roll(x, 1, 1)
    return jnp.tanh(x + (previous if bug else previous.at[:, 0].set(0)) / 4)


def case(model, check, library, dtypes, bug):
    fn, array = partial(model, bug=bug), np.asarray
    if library == "jax":
        fn, array = jax.jit(fn), jnp.asarray

    def build(seed, dtype, length):
        values = np.random.default_rng(seed).normal(size=(2, length, 6))
        return fn, array(values, dtype), {}

    name = (
        f"{model.__name__.replace('_', ' ')}, {'faulty' if bug else 'honest'}"
    )
    return Case(
        name, f"check_{check}", build, bug, None, dtypes, (8, 11), library
    )


MODELS = [
    (moving_average, "causal", "numpy", (*WIDE, "float16")),
    (log_spectrum, "prefix", "numpy", (*WIDE, "float16")),
    (parallel_scan, "causal", "jax", ("float32", "bfloat16")),
    (shifted_tokens, "causal", "jax", ("float32", "float16")),
]
CASES = [case(*model, bug) for model in MODELS for bug in (False, True)]
