"""PyTorch's operations, as functions of arrays.

Each `RuntimeError` here is PyTorch's own, word for word.
"""

from functools import wraps
from typing import Any

import numpy as np
from numpy import ndarray as Array

from readleft import attention
from readleft.browser.subset.tensor import Function, Partial, lifted

Number = bool | int | float
Operand = Array | Number
Type = np.dtype | None
_DEFAULT = {bool: "bool", int: "int64", float: "float32"}
_ALL: Any = None  # a default that the caller may not pass


def need(condition: object, what: str) -> None:
    """Keep to the cases in which the subset knows what PyTorch does."""
    if not condition:
        raise ValueError(f"the subset needs {what}")


def sizes(given: Any, least: int = 0) -> tuple[int, ...]:
    """PyTorch takes `ones(2, 3)` and `ones((2, 3))` alike."""
    found = given[0] if np.ndim(given) == 2 and len(given) == 1 else given
    need(given and all(type(x) is int and x >= least for x in found), "sizes")
    return tuple(found)


def number(value: Operand, dtype: Type = None) -> Array:
    """One number, which must fit its type."""
    need(not np.ndim(value), "a single number")
    value = np.asarray(value).item()
    with np.errstate(over="raise"):
        return np.asarray(value, dtype or _DEFAULT[type(value)])


def promoted(*operands: Operand) -> Any:
    """Floats beat integers, which beat booleans. Then tensors beat numbers."""

    def rank(x: Operand) -> tuple[int, int, np.dtype]:
        dtype = (x if isinstance(x, Array) else number(x)).dtype
        weight = isinstance(x, Array) + bool(np.ndim(x))
        return "bif".index(dtype.kind), weight, dtype

    return [np.asarray(x, max(map(rank, operands))[-1]) for x in operands]


def to(input: Array, dtype: np.dtype | Partial) -> Array:
    if isinstance(dtype, Partial):  # the one device
        return input
    if input.dtype.kind == "f" and dtype.kind == "i":
        need((abs(input) < 2**31).all(), "finite numbers to make integers")
    return input.astype(dtype, copy=False)


def full(size: tuple | list, fill_value: Number, *, dtype: Type = None) -> Any:
    return np.full(sizes([size]), number(fill_value, dtype))


def full_like(input: Array, fill_value: Number, *, dtype: Type = None) -> Array:
    return full(input.shape, fill_value, dtype=dtype or input.dtype)


def arange(*bounds: Any, dtype: Type = None) -> Array:
    need(range(*sizes(bounds, -(2**31))) and dtype != "bool", "a range")
    return np.array(range(*bounds), dtype or np.int64)


def tensor(data: Any, **keywords: Any) -> Any:
    """Unlike the other functions, this one takes NumPy's arrays."""

    def leaves(x: Any) -> list[Any]:
        nested = isinstance(x, list | tuple)
        return [leaf for part in x for leaf in leaves(part)] if nested else [x]

    def make(*, dtype: Type = None) -> Array:
        if not isinstance(data, Array):
            need(leaves(data), "at least one number")
            need({*map(type, leaves(data))} <= {*_DEFAULT}, "Python's numbers")
            dtype = dtype or promoted(*leaves(data))[0].dtype
        return to(np.array(data), dtype or data.dtype)

    return lifted("tensor", make)(**keywords)


def alike(*tensors: Array) -> tuple[Array, ...]:
    need(len({(x.dtype, x.ndim) for x in tensors}) == 1, "one type and rank")
    return tensors


def allclose(input: Array, other: Array, *, atol: float = 1e-8) -> bool:
    need(input.dtype == other.dtype and atol >= 0, "one type")
    return np.allclose(input, other, atol=atol)


def _broadcast(one: Operand, other: Operand) -> None:
    shapes = np.shape(one)[::-1], np.shape(other)[::-1]
    for dim, a, b in zip(reversed(range(max(map(len, shapes)))), *shapes):
        if a != b and 1 not in (a, b):
            raise RuntimeError(
                f"The size of tensor a ({a}) must match the size of tensor b "
                f"({b}) at non-singleton dimension {dim}"
            )


def binary(ufunc: np.ufunc, reflected: bool = False) -> Function:
    def apply(input: Array, other: Operand) -> Array:
        operands = (other, input) if reflected else (input, other)
        flags = [np.asarray(x).dtype == bool for x in operands]
        if ufunc is np.subtract and any(flags):
            need(not all(flags), "numbers; for two masks, use ^")
            raise RuntimeError(
                "Subtraction, the `-` operator, with a bool tensor is not "
                "supported. If you are trying to invert a mask, use the `~` or "
                "`logical_not()` operator instead."
            )
        need(ufunc is not np.power or not any(flags), "numbers")
        _broadcast(*operands)
        floats = [1.0] if ufunc is np.divide else []
        return ufunc(*promoted(*promoted(*operands), *floats)[:2])

    return apply


def in_place(function: Function) -> Function:
    @wraps(function)
    def apply(input: Array, *args: Any, **keywords: Any) -> Array:
        for operand in *args, *keywords.values():
            _fits_in(input, operand)
        np.copyto(input, function(input, *args, **keywords))
        return input

    return apply


def _fits_in(target: Array, source: Any) -> None:
    np.broadcast_to(source, target.shape)
    if np.shares_memory(target, source):
        same = target.__array_interface__ == source.__array_interface__
        need(same, "tensors that do not overlap")


def indices(index: Any) -> tuple[Any, ...]:
    """An index that means the same to NumPy as to PyTorch."""
    parts = index if isinstance(index, tuple) else (index,)
    arrays = [x for x in parts if isinstance(x, Array | list | tuple | bool)]
    need(all(np.ndim(x) and np.size(x) for x in arrays), "an index with items")
    need(not arrays or int not in map(type, parts), "tensors or integers alone")
    need(not isinstance(index, list) or np.ndim(index) == 1, "a flat list")
    steps = [x.step or 1 for x in parts if isinstance(x, slice)]
    need(min(steps, default=1) > 0, "positive steps")
    # With `...`, even a single number is a view.
    return parts if any(x is ... for x in parts) else (*parts, ...)


def put(input: Array, index: object, value: Operand) -> None:
    target = input[indices(index)]
    value = value if isinstance(value, Array) else number(value, input.dtype)
    if not np.may_share_memory(target, input):  # picked by a mask or a list
        used = [x for x in (value, *indices(index)) if isinstance(x, Array)]
        apart = not any(np.shares_memory(input, x) for x in used)
        need(apart and value.dtype == input.dtype, "new values of its type")
    _fits_in(target, value)
    input[indices(index)] = to(value, input.dtype)


def view(input: Array, *size: Any) -> Array:
    """Whatever a tensor's layout in memory, its axes can be split."""
    result = input.reshape(sizes(size, -1))
    splits = {*np.cumprod(input.shape)} <= {1, *np.cumprod(result.shape)}
    need(splits and input.size, "reshape, or contiguous() first, to join axes")
    return result


def expand(input: Array, *size: Any) -> Array:
    own = (-1,) * (len(sizes(size, -1)) - input.ndim) + input.shape
    kept = [b if a == -1 else a for a, b in zip(sizes(size, -1), own)]
    return np.broadcast_to(input, kept)


def reduction(function: Function) -> Function:
    def apply(input: Array, dim: int = _ALL, keepdim: bool = _ALL) -> Any:
        need(dim is not None or keepdim is None, "dim beside keepdim")
        result = function(input, dim, keepdims=bool(keepdim))
        counts = function is np.sum and input.dtype.kind != "f"
        return result.astype(np.int64) if counts else result

    return apply


def max_(input: Array, dim: int = _ALL, keepdim: bool = _ALL) -> Any:
    values = reduction(np.amax)(input, dim, keepdim)
    if dim is None:
        return values
    return values, input.argmax(dim, keepdims=bool(keepdim)).astype(np.int64)


def einsum(equation: str, *tensors: Any) -> Array:
    need(len(tensors) > 1, "two tensors or more")
    need(all(x.dtype == np.float32 for x in tensors), "float32")
    return np.einsum(equation, *tensors)


def triu_indices(row: int, col: int, offset: int = 0) -> Array:
    return np.argwhere(np.triu(np.ones((row, col)), offset)).T.astype(np.int64)


def softmax(input: Array, dim: int) -> Array:
    need(input.dtype.kind == "f", "floats")
    return np.moveaxis(attention.softmax(np.moveaxis(input, dim, -1)), -1, dim)


def masked_fill(input: Array, mask: Array, value: Operand) -> Array:
    filler = number(value, input.dtype)
    _broadcast(mask, input)
    if mask.dtype == np.float32:
        only = "masked_fill_ only supports boolean masks"
        raise RuntimeError(f"{only}, but got mask with dtype float")
    return where(mask, filler, input)


def where(condition: Array, input: Operand, other: Operand) -> Array:
    need(condition.dtype == bool, "a boolean mask")
    return np.where(condition, *promoted(input, other))


def matmul(input: Array, other: Array) -> Array:
    need(input.dtype == other.dtype != bool, "numbers of one type")
    if input.ndim == other.ndim == 2 and input.shape[1] != len(other):
        message = "mat1 and mat2 shapes cannot be multiplied ({}x{} and {}x{})"
        raise RuntimeError(message.format(*input.shape, *other.shape))
    return input @ other


def scaled_dot_product_attention(
    query: Array,
    key: Array,
    value: Array,
    attn_mask: Array | None = None,
    *,
    dropout_p: Number = 0,
    is_causal: bool = False,
    scale: float | None = None,
) -> Array:
    need(alike(query, key, value)[0].dtype == np.float32, "float32")
    need(not dropout_p, "no dropout")
    need(scale is None or scale > 0, "a positive scale")
    scores = query @ key.mT * (scale or key.shape[-1] ** -0.5)
    need(np.isfinite(scores @ value).all(), "finite numbers")
    if is_causal:  # PyTorch's triangle starts in the top left corner
        need(attn_mask is None, "a mask or is_causal, not both")
        attn_mask = np.tri(*scores.shape[-2:], dtype=bool)
    if attn_mask is not None:
        if attn_mask.dtype == bool:
            attn_mask = where(attn_mask, 0.0, -np.inf)
        floats = attn_mask.dtype == np.float32 and (attn_mask < np.inf).all()
        need(floats and attn_mask.ndim > 1, "a grid of booleans or float32")
        scores += attn_mask
    return np.nan_to_num(softmax(scores, -1)) @ value  # no open key: zeros
