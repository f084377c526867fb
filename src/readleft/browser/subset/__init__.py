"""A small subset of PyTorch on NumPy, for the core PyTorch lesson.

It has 32-bit floats, 64-bit integers and booleans, and no gradients.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from readleft.attention import masked_attention
from readleft.browser.subset.normal import Generator
from readleft.browser.subset.tensor import (
    DTYPES,
    Size,
    Tensor,
    absent,
    strict,
)

_METHODS = "abs", "amax", "softmax", "sum", "transpose", "tril", "triu"


@contextmanager
def installed() -> Iterator[None]:
    """Make `import torch` give the subset."""

    def take_out() -> dict[str, ModuleType]:
        found = [x for x in sys.modules if x.partition(".")[0] == "torch"]
        return {name: sys.modules.pop(name) for name in found}

    real = take_out()  # where tests run this beside PyTorch
    sys.modules.update(modules())
    try:
        yield
    finally:
        take_out()
        sys.modules.update(real)


def modules() -> dict[str, ModuleType]:
    """New `torch`, `torch.nn` and `torch.nn.functional` modules."""
    generator = Generator()

    def randn(*size: Any) -> Tensor:
        shape = _shape(size)
        return Tensor(generator.normal(int(np.prod(shape))).reshape(shape))

    def manual_seed(seed: int) -> None:
        generator.seed(seed)

    functional = _module(
        "torch.nn.functional", [scaled_dot_product_attention, Tensor.softmax]
    )
    nn = _module("torch.nn", [], functional=functional)
    torch = _module(
        "torch",
        [ones, zeros, arange, tensor, allclose, equal, randn, manual_seed],
        **{name: getattr(Tensor, name) for name in _METHODS},
        **DTYPES,
        Size=Size,
        Tensor=Tensor,
        nn=nn,
        inf=np.inf,
        __version__="a subset for the browser",
    )
    return {module.__name__: module for module in (torch, nn, functional)}


def _module(name: str, functions: list[Any], **members: object) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(
        {f.__name__: strict(f) for f in functions} | members,
        __path__=[],
        __getattr__=lambda member: absent(f"{name}.", attribute=member),
    )
    return module


def _shape(size: tuple[Any, ...]) -> tuple[int, ...]:
    """PyTorch takes `ones(2, 3)` and `ones((2, 3))` alike."""
    return tuple(size[0] if len(size) == 1 and np.ndim(size[0]) else size)


def tensor(data: Any, *, dtype: Any = None) -> Tensor:
    if dtype is None and getattr(data, "dtype", None) == np.float64:
        absent("torch.float64")
    array = np.asarray(data, dtype and dtype.name).copy()
    if dtype is None and array.dtype.kind == "i":
        array = array.astype(np.int64)  # NumPy's default has 32 bits here
    return Tensor(array)


def ones(*size: Any, dtype: Any = None) -> Tensor:
    return tensor(np.ones(_shape(size), np.float32), dtype=dtype)


def zeros(*size: Any, dtype: Any = None) -> Tensor:
    return tensor(np.zeros(_shape(size), np.float32), dtype=dtype)


def arange(*bounds: Any) -> Tensor:
    return tensor(np.arange(*bounds).tolist())


def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8
) -> bool:
    return np.allclose(input.array, other.array, rtol, atol)


def equal(input: Tensor, other: Tensor) -> bool:
    return np.array_equal(input.array, other.array)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    *,
    is_causal: bool = False,
) -> Tensor:
    allowed: np.ndarray | bool = True
    if attn_mask is not None:
        if is_causal or attn_mask.dtype is not DTYPES["bool"]:
            absent("an attn_mask of floats, or beside is_causal,")
        # PyTorch stretches any axis of a mask; masked_attention does not.
        batch = np.broadcast_shapes(query.shape[:-2], key.shape[:-2])
        shape = (*batch, query.shape[-2], key.shape[-2])
        allowed = np.broadcast_to(attn_mask.array, shape)
    elif is_causal:  # PyTorch's triangle starts in the top left corner
        allowed = np.tri(query.shape[-2], key.shape[-2], dtype=bool)
    arrays = query.array, key.array, value.array
    return Tensor(masked_attention(*arrays, allowed)[0])
