"""The cases that the checks may be tuned on."""

from importlib import import_module
from pathlib import Path

import jax
import numpy as np
from jax import numpy as jnp

from benchmarks.scoreboard import cases
from benchmarks.scoreboard.cases import WIDE, Case, torch_builder
from benchmarks.scoreboard.gpt import GPT

ROOT = Path(__file__).parents[2]
FOLDER = next(ROOT.glob("tests/*/zoo.py")).parent.name
zoo, layers = (import_module(f"tests.{FOLDER}.{m}") for m in ("zoo", "layers"))

# No position reads another in these, so no checker can find their axis.
POINTWISE = {
    "pointwise",
    "DFT and back",
    "mean added and removed",
    "quantised by token",
    "batch norm in eval",
}
# Its second output reads ahead, so its label depends on which one is judged.
AMBIGUOUS = "context and weights"
# These overflow in float16, or their leak rounds away.
TOO_FINE_FOR_FLOAT16 = "large values", "faint", "-1e9", "fill in self-attention"


def axis(name):
    return {"input_axis": -2} if name in POINTWISE else {}


def zoo_case(name, fn, ids=False):
    def build(seed, dtype, length):
        if ids:
            table = zoo.vectors(50, 8, dtype=dtype, seed=seed + 1)
            text = np.random.default_rng(seed).integers(50, size=length)
            keywords = {"input_axis": -1} if name in POINTWISE else {}
            return lambda ids: fn(table[ids]), text, keywords
        shape = {6: (6, 4), 7: (2, 7, 16), 20: (20, 32)}[length]
        return fn, zoo.vectors(*shape, dtype=dtype, seed=seed + 1), axis(name)

    fine = any(word in name for word in TOO_FINE_FOR_FLOAT16)
    return Case(
        f"{name}, ids" if ids else name,
        "check_causal",
        build,
        name in zoo.LEAKY,
        dtypes=("float32",) if ids else WIDE if fine else (*WIDE, "float16"),
        lengths=(6, 7, 20),
        library="numpy",
    )


def layer_case(name, make):
    build = torch_builder(
        lambda dtype: make().to(dtype), keywords=lambda length: axis(name)
    )
    faulty = name in layers.LEAKY
    return Case(name, "check_causal", build, faulty, lengths=(layers.T,))


def window(length, size):
    return np.tri(length, dtype=bool) & ~np.tri(length, k=-size, dtype=bool)


VARIANTS = {
    "rotary": {},
    "learned": {"rotary": False},
    "window": {"window": 3},
    "experts": {"experts": True},
    "convolution": {"conv": True},
}


def gpt_case(check, variant, bug="", cause=None, faulty=True):
    def make(dtype):
        model = GPT(**VARIANTS[variant], bug=bug).to(dtype).eval()
        if check == "packing":
            return lambda x, documents: model(x, documents=documents)
        return model.step if check == "cache" else model

    def keywords(length):
        # Two layers with a window of 3 reach 5 tokens.
        size = 5 if variant == "window" else length
        return {"allowed": window(length, size)} if check == "mask" else {}

    build = torch_builder(make, variant != "convolution", keywords)
    name = f"GPT, {variant}, {bug or 'honest'}"
    return Case(name, f"check_{check}", build, faulty and bool(bug), cause)


PLANTED = [
    ("causal", "rotary", "no mask"),
    ("causal", "learned", "one ahead"),
    ("causal", "convolution", "convolution is centred"),
    ("causal", "experts", "experts have a capacity"),
    ("mask", "window", "window too wide"),
    ("mask", "window", "one ahead"),
    ("padding", "rotary", "attention reads pads", cases.PADS_READ),
    ("padding", "experts", "attention reads pads", cases.PADS_READ),
    ("padding", "learned", "attention reads pads", cases.PADS_READ),
    ("padding", "convolution", "convolution reads pads", cases.PADS_READ),
    ("padding", "learned", "positions count pads", cases.POSITIONS_COUNT),
    ("padding", "rotary", "first row's pads for all"),
    ("packing", "rotary", "attention joins documents"),
    ("packing", "experts", "attention joins documents"),
    ("packing", "convolution", "convolution joins documents"),
    ("packing", "learned", "positions run on"),
    ("cache", "rotary", "mask in the wrong corner", cases.WRONG_CORNER),
    ("cache", "learned", "mask in the wrong corner", cases.WRONG_CORNER),
    ("cache", "rotary", "no mask on a chunk", cases.NO_MASK),
    ("cache", "experts", "no mask on a chunk", cases.NO_MASK),
    ("cache", "rotary", "positions restart", cases.RESTART),
    ("cache", "learned", "positions restart", cases.RESTART),
    ("cache", "rotary", "positions skip one", cases.OTHER_CAUSE),
    ("cache", "window", "cache ignores the window", cases.OTHER_CAUSE),
    (
        "cache",
        "convolution",
        "convolution forgets its state",
        cases.OTHER_CAUSE,
    ),
    ("batch", "rotary", "norm over the batch"),
    ("batch", "experts", "experts have a capacity"),
    ("prefix", "rotary", "scale follows the length"),
    ("prefix", "learned", "one ahead"),
    ("prefix", "experts", "experts have a capacity"),
]
# A rotary embedding sees only distances, which these two leave as they are.
HARMLESS = [
    ("padding", "rotary", "positions count pads"),
    ("padding", "experts", "positions count pads"),
    ("packing", "rotary", "positions run on"),
]
CHECKS = "causal", "mask", "padding", "packing", "cache", "batch", "prefix"


def jax_case(name, check, rule, faulty):
    @jax.jit
    def fn(x, real=None):
        query, key = jnp.indices((x.shape[1], x.shape[1]))
        allowed = rule(query, key, None if real is None else real[:, None])
        scores = jnp.where(allowed, x @ jnp.roll(x, 1, -1).mT / 4, -jnp.inf)
        return jax.nn.softmax(scores) @ x

    def build(seed, dtype, length):
        example = jnp.asarray(zoo.vectors(2, length, 8, seed=seed), dtype)
        return fn, example, {}

    dtypes = "float32", "bfloat16"
    return Case(name, check, build, faulty, None, dtypes, (9,), "jax")


JAX_RULES = [
    ("attention", "check_causal", lambda q, k, real: k <= q, False),
    ("one ahead", "check_causal", lambda q, k, real: k <= q + 1, True),
    ("pads masked", "check_padding", lambda q, k, real: real | (k == q), False),
    ("pads read", "check_padding", lambda q, k, real: k <= q, True),
]

CASES = [
    *(
        zoo_case(n, f)
        for n, f in (zoo.HONEST | zoo.LEAKY).items()
        if n != AMBIGUOUS
    ),
    *(
        zoo_case(n, f, ids=True)
        for n, f in zoo.HONEST.items()
        if n != AMBIGUOUS
    ),
    *(layer_case(*item) for item in (layers.HONEST | layers.LEAKY).items()),
    *(gpt_case(check, variant) for check in CHECKS for variant in VARIANTS),
    *(gpt_case(*row, faulty=False) for row in HARMLESS),
    *(gpt_case(*row) for row in PLANTED),
    *(jax_case(*row) for row in JAX_RULES),
]
