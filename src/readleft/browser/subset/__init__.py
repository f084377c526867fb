"""A small subset of PyTorch on NumPy, for the core PyTorch lesson.

A call does what PyTorch does, or raises `NotInSubset`.
"""

from types import ModuleType
from typing import Any

import numpy as np

from readleft.browser.subset import operations as ops
from readleft.browser.subset.normal import Generator
from readleft.browser.subset.tensor import DTYPES, Partial, Size, Tensor, lifted

_TYPES = {"bool": "bool", "int": "int32", "long": "int64", "float": "float32"}
_COMPARISONS = {"eq": np.equal, "ne": np.not_equal, "lt": np.less}
_COMPARISONS |= {"le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
_ARITHMETIC: dict[str, Any] = {"truediv": np.divide, "pow": np.power}
_ARITHMETIC |= {"add": np.add, "sub": np.subtract, "mul": np.multiply}
_ARITHMETIC |= {x: getattr(np, f"bitwise_{x}") for x in ("and", "or", "xor")}
# Python would find or refuse these special methods without `__getattr__`.
_ABSENT = "init setattr contains reversed array_wrap pos rmatmul mod rmod"
_ABSENT += " floordiv rfloordiv lshift rlshift rshift rrshift"

# Each of these is both a function of `torch` and a method of a tensor.
_SHARED: dict[str, Any] = {
    **{name: ops.binary(ufunc) for name, ufunc in _COMPARISONS.items()},
    **{f.__name__: ops.reduction(f) for f in (np.sum, np.amax, np.any, np.all)},
    **{f.__name__: f for f in (ops.softmax, ops.masked_fill, ops.matmul)},
    # `.mT` refuses fewer than two axes, which NumPy would broadcast.
    "tril": lambda input, diagonal=0: np.tril(input.mT.mT, diagonal),
    "triu": lambda input, diagonal=0: np.triu(input.mT.mT, diagonal),
    "abs": lambda input: np.abs(-input),  # `-` refuses booleans
    "exp": lambda input: np.exp(ops.promoted(input, 1.0)[0]),
    "log": lambda input: np.log(ops.promoted(input, 1.0)[0]),
    "sqrt": lambda input: np.sqrt(ops.promoted(input, 1.0)[0]),
    "max": ops.max_,
    "isnan": lambda input: np.isnan(input),
    "logical_not": lambda input: np.logical_not(input),
    "allclose": ops.allclose,
    "equal": lambda input, other: np.array_equal(*ops.promoted(input, other)),
    "clone": lambda input: input.copy(),
    "transpose": lambda input, dim0, dim1: input.swapaxes(dim0, dim1),
    "unsqueeze": lambda input, dim: np.expand_dims(input, dim),
}
_FUNCTIONS: dict[str, Any] = {
    **{f.__name__: f for f in (ops.full, ops.full_like, ops.arange, ops.where)},
    **{f.__name__: f for f in (ops.einsum, ops.triu_indices)},
    "ones": lambda *size, dtype=None: np.ones(ops.sizes(size), dtype or "f"),
    "zeros": lambda *size, dtype=None: np.zeros(ops.sizes(size), dtype or "f"),
    "ones_like": lambda input, *, dtype=None: np.ones_like(input, dtype),
    "zeros_like": lambda input, *, dtype=None: np.zeros_like(input, dtype),
    "eye": lambda n, *, dtype=None: np.eye(n, dtype=dtype or "f"),
    "cat": lambda tensors, dim=0: np.concatenate(ops.alike(*tensors), dim),
    "stack": lambda tensors, dim=0: np.stack(ops.alike(*tensors), dim),
    "finfo": lambda dtype, /: Partial("finfo", min=float(np.finfo(dtype).min)),
}
_FUNCTIONAL: dict[str, Any] = {"softmax": ops.softmax}
_FUNCTIONAL["scaled_dot_product_attention"] = ops.scaled_dot_product_attention
_METHODS: dict[str, Any] = {
    **{f.__name__: f for f in (ops.to, ops.view, ops.expand)},
    **{f"__{x}__": _SHARED[x] for x in [*_COMPARISONS, "abs", "matmul"]},
    "reshape": lambda input, *size: input.reshape(ops.sizes(size, -1)),
    "dim": lambda input: input.ndim,
    "item": lambda input: input.item(),
    "tolist": lambda input: input.tolist(),
    "T": lambda input: input.transpose(1, 0),
    "mT": lambda input: input.mT,
    "__len__": lambda input: len(input),
    "__int__": lambda input: int(input.item()),
    "__float__": lambda input: float(input.item()),
    "__neg__": lambda input: -input,
    "__invert__": lambda input: ~input,
    "__getitem__": lambda input, index: input[ops.indices(index)],
    "__setitem__": ops.put,
}
for _name, _type in _TYPES.items():
    _METHODS[_name] = lambda input, *, _to=_type: ops.to(input, np.dtype(_to))
for _name in "tril", "triu", "masked_fill":
    _METHODS[f"{_name}_"] = ops.in_place(_SHARED[_name])
for _name, _ufunc in _ARITHMETIC.items():
    _METHODS[f"__{_name}__"] = ops.binary(_ufunc)
    _METHODS[f"__r{_name}__"] = ops.binary(_ufunc, reflected=True)
    _METHODS[f"__i{_name}__"] = ops.in_place(ops.binary(_ufunc))
for _name in _ABSENT.split():
    _METHODS[f"__{_name}__"] = lambda *size: ops.need(False, "other means")
for _name, _function in (_SHARED | _METHODS).items():
    _method = lifted(_name.strip("_"), _function)
    setattr(Tensor, _name, property(_method) if _name[-1] == "T" else _method)


def modules() -> dict[str, ModuleType]:
    """New `torch`, `torch.nn` and `torch.nn.functional` modules."""
    generator = Generator()
    seeded: dict[str, Any] = {"manual_seed": lambda seed: generator.seed(seed)}
    seeded["randn"] = lambda *size: generator.normal(ops.sizes(size))
    torch = _module("torch", _SHARED | _FUNCTIONS | seeded)
    nn = _module("torch.nn", {})
    functional = _module("torch.nn.functional", _FUNCTIONAL)
    vars(nn).update(functional=functional)
    vars(torch).update(DTYPES, **{x: DTYPES[_TYPES[x]] for x in _TYPES})
    vars(torch).update(nn=nn, Tensor=Tensor, Size=Size, tensor=ops.tensor)
    vars(torch).update(inf=np.inf, __version__="a subset for the browser")
    return {module.__name__: module for module in (torch, nn, functional)}


def _module(name: str, functions: dict[str, Any]) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(__path__=[], __getattr__=Partial(name).__getattr__)
    vars(module).update({x: lifted(x, f) for x, f in functions.items()})
    return module
