"""The subset's tensor: a NumPy array under PyTorch's names."""

import builtins
import inspect
import operator
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NamedTuple, NoReturn

import numpy as np

from readleft.attention import softmax
from readleft.browser.errors import NotInSubset


class DType(NamedTuple):
    name: str

    def __repr__(self) -> str:
        return f"torch.{self.name}"


DTYPES = {name: DType(name) for name in ("bool", "float32", "int32", "int64")}
DTYPES |= {
    "float": DTYPES["float32"],
    "int": DTYPES["int32"],
    "long": DTYPES["int64"],
}


class Size(tuple):
    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


def absent(what: str, *, attribute: str = "") -> NoReturn:
    if attribute.startswith("_"):  # Python and NumPy probe for such names
        raise AttributeError(attribute)
    raise NotInSubset(f"{what}{attribute} is not in the browser subset")


def strict(function: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse unknown keywords clearly, and keep as quiet as PyTorch on NaN."""
    known = inspect.signature(function).parameters

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        for keyword in keywords.keys() - known.keys():
            absent(f"{function.__name__}({keyword}=...)")
        with np.errstate(all="ignore"):
            return function(*args, **keywords)

    return call


def _bare(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_bare, value))
    return value.array if isinstance(value, Tensor) else value


class Tensor:
    __array_priority__ = 1  # `np.float64(2) * tensor` comes to `__rmul__`

    def __init__(self, array: Any) -> None:
        array = np.asarray(array)
        if array.dtype.kind == "f":
            array = array.astype(np.float32, copy=False)
        self.array: np.ndarray = array

    def __getattr__(self, name: str) -> NoReturn:
        absent("Tensor.", attribute=name)

    @property
    def shape(self) -> Size:
        return Size(self.array.shape)

    @property
    def dtype(self) -> DType:
        return DTYPES[self.array.dtype.name]

    @property
    def T(self) -> "Tensor":
        return Tensor(self.array.T)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self.array, dtype, copy=copy)

    def __getitem__(self, index: Any) -> "Tensor":
        return Tensor(self.array[_bare(index)])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[_bare(index)] = _bare(value)

    def __len__(self) -> builtins.int:
        return len(self.array)

    def __iter__(self) -> Iterator["Tensor"]:
        return map(Tensor, self.array)

    def __bool__(self) -> builtins.bool:
        return bool(self.array)

    def __int__(self) -> builtins.int:
        return int(self.item())

    def __float__(self) -> builtins.float:
        return float(self.item())

    def __format__(self, spec: str) -> str:
        return format(repr(self) if self.array.ndim else self.item(), spec)

    def __repr__(self) -> str:
        finite = self.array[np.isfinite(self.array)]
        style = "{}"
        if self.array.dtype.kind == "f":
            style = "{:.4f}" if (finite % 1).any() else "{:#.0f}"
        width = max((len(style.format(x)) for x in finite.tolist()), default=0)
        body = np.array2string(
            self.array,
            max_line_width=80,
            separator=", ",
            prefix="tensor(",
            formatter={"all": lambda x: style.format(x).rjust(width)},
        )
        named = self.dtype is DTYPES["int32"]
        return f"tensor({body}{f', dtype={self.dtype}' * named})"

    def numpy(self) -> np.ndarray:
        return self.array

    def item(self) -> Any:
        return self.array.item()

    def tolist(self) -> Any:
        return self.array.tolist()

    def clone(self) -> "Tensor":
        return Tensor(self.array.copy())

    def bool(self) -> "Tensor":
        return Tensor(self.array.astype(bool))

    def int(self) -> "Tensor":
        return Tensor(self.array.astype(np.int32))

    def float(self) -> "Tensor":
        return Tensor(self.array.astype(np.float32))

    def abs(self) -> "Tensor":
        return Tensor(abs(self.array))

    @strict
    def amax(self, dim: Any = None, keepdim: Any = False) -> "Tensor":
        return Tensor(self.array.max(dim, keepdims=keepdim))

    @strict
    def sum(self, dim: Any = None, keepdim: Any = False) -> "Tensor":
        dtype = np.float32 if self.array.dtype.kind == "f" else np.int64
        return Tensor(self.array.sum(dim, dtype, keepdims=keepdim))

    @strict
    def softmax(self, dim: Any) -> "Tensor":
        return Tensor(softmax(self.array.swapaxes(dim, -1)).swapaxes(dim, -1))

    def transpose(self, dim0: Any, dim1: Any) -> "Tensor":
        return Tensor(self.array.swapaxes(dim0, dim1))

    @strict
    def tril(self, diagonal: Any = 0) -> "Tensor":
        return Tensor(np.tril(self.array, diagonal))

    @strict
    def triu(self, diagonal: Any = 0) -> "Tensor":
        return Tensor(np.triu(self.array, diagonal))

    def masked_fill(self, mask: "Tensor", value: Any) -> "Tensor":
        if mask.dtype is not DTYPES["bool"]:
            found = f"got a mask of {mask.dtype}"
            raise RuntimeError(f"masked_fill needs booleans, but {found}")
        fill = np.array(_bare(value), self.array.dtype)
        return Tensor(np.where(mask.array, fill, self.array))


def _add_operator(name: str, function: Callable[..., Any]) -> None:
    def apply(*operands: Any) -> Tensor:
        return Tensor(function(*_bare(operands)))

    setattr(Tensor, f"__{name}__", strict(apply))


for _name in "abs", "neg", "invert", "eq", "ne", "lt", "le", "gt", "ge":
    _add_operator(_name, getattr(operator, _name))
for _name in "add", "sub", "mul", "truediv", "pow", "matmul", "and", "or":
    _plain = getattr(operator, f"__{_name}__")
    _add_operator(_name, _plain)
    _add_operator(f"r{_name}", lambda a, b, plain=_plain: plain(b, a))
    _add_operator(f"i{_name}", getattr(operator, f"i{_name}"))
