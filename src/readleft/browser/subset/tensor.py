"""The subset's tensor, and the way from a call on it to a call on arrays."""

import inspect
from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from readleft.browser.errors import NotInSubset
from readleft.browser.subset.printing import text

Function = Callable[..., Any]
_PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64"}
# The types of parameters that have no annotation. Any other is an integer.
_USUAL: dict[str, Any] = {"input": np.ndarray, "other": np.ndarray}
_USUAL |= {"dtype": np.dtype | None, "tensors": list | tuple}
_USUAL |= {"size": Any, "index": Any}


class Partial:
    """An object that has only some of the attributes of PyTorch's."""

    def __init__(self, name: str, **attributes: Any) -> None:
        vars(self).update(attributes, __name__=name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Python and NumPy probe for such names
            raise AttributeError(name)
        raise NotInSubset(f"{self.__name__}.{name}")

    def __repr__(self) -> str:
        raise NotInSubset(f"Printing {self.__name__}")


class DType(Partial):
    def __repr__(self) -> str:
        return f"torch.{self.__name__}"


class Size(tuple):
    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __getitem__(self, index: Any) -> Any:
        found = tuple(self)[index]
        return Size(found) if isinstance(index, slice) else found


DType.__name__ = "torch.dtype"  # as Python's own errors name it
DTYPES = {x: DType(x) for x in ("bool", "int32", "int64", "float32", "float64")}


class Tensor(Partial):
    """`subset` adds the methods that are functions of arrays."""

    __array_priority__ = 1  # `np.float64(2) * tensor` comes to `__rmul__`
    device = Partial("a device")
    shape = property(lambda self: Size(self._array.shape))
    ndim = property(lambda self: self._array.ndim)
    dtype = property(lambda self: DTYPES[self._array.dtype.name])

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self._array, dtype, copy=copy)

    def numpy(self) -> np.ndarray:
        return np.asarray(self)

    def __iter__(self: Any) -> Any:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return text(self._array)

    def __format__(self, spec: str) -> str:
        return (super() if self.ndim else self.item()).__format__(spec)

    def __bool__(self) -> bool:
        if self._array.size > 1:
            what = "Boolean value of Tensor with more than one value"
            raise RuntimeError(f"{what} is ambiguous")
        return bool(self.item())

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else len(self.transpose(dim, 0))

    def type(self, dtype: Any = None, *more: Any) -> "Tensor":
        return self.to(dtype if isinstance(dtype, DType) else None, *more)

    def contiguous(self) -> "Tensor":
        packed = _wrap(np.asarray(self._array, order="C"))
        vars(packed)["view"] = packed.reshape  # which any shape now allows
        return packed


class Maxima(Partial, tuple):
    """What `max` gives along an axis."""

    def __init__(self, _: object) -> None:
        super().__init__("max", values=self[0], indices=self[1])


def _wrap(value: Any) -> Any:
    if isinstance(value, tuple):
        return Maxima(map(_wrap, value))
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if value.dtype.name not in DTYPES:
        raise NotInSubset(f"A tensor of {value.dtype}")
    tensor = object.__new__(Tensor)
    vars(tensor).update(_array=np.asarray(value), __name__="Tensor")
    return tensor


def _unwrap(value: Any) -> Any:
    match value:
        case Tensor():
            return vars(value).get("_array")  # none in `Tensor([1, 2])`
        case DType():
            return np.dtype(value.__name__)
        case type() if value in _PYTHON_TYPES:
            return np.dtype(_PYTHON_TYPES[value])
        case np.integer() | np.floating():
            return value.item()
        case np.ndarray() | np.dtype():
            raise TypeError("it was given a NumPy array or type")
        case tuple() | list():
            return (list if type(value) is list else tuple)(map(_unwrap, value))
    return value


def lifted(name: str, function: Function) -> Function:
    """Turn a function of arrays into one of tensors.

    A call is not in the subset if an argument is not of its parameter's type,
    or if NumPy raises an error.
    """
    signature = inspect.signature(function)
    hints = _USUAL | function.__annotations__

    def call(*args: Any, **keywords: Any) -> Any:
        try:
            plain = _unwrap(args)
            named = {key: _unwrap(x) for key, x in keywords.items()}
            on_cpu = named.get("device") in ("cpu", Tensor.device)
            if on_cpu and "dtype" in signature.parameters:  # it makes a tensor
                del named["device"]
            for key, value in signature.bind(*plain, **named).arguments.items():
                if not _fits(value, hints.get(key, int)):
                    raise TypeError(f"{key} is of the wrong type")
            with np.errstate(all="ignore"):
                result = function(*plain, **named)
        except RuntimeError:  # PyTorch's own, since NumPy raises none
            raise
        except Exception as error:
            if isinstance(error, np.exceptions.AxisError) and error.ndim:
                raise IndexError(
                    "Dimension out of range (expected to be in range of "
                    f"[{-error.ndim}, {error.ndim - 1}], but got {error.axis})"
                ) from None
            doubt = f"PyTorch may or may not take it. What stops here: {error}"
            raise NotInSubset(f"This use of {name}", doubt) from None
        return args[0] if args and result is plain[0] else _wrap(result)

    return call


def _fits(value: object, hint: Any) -> bool:
    if type(value) is bool:  # an integer to Python, but not to PyTorch
        return bool in (hint, *get_args(hint))
    return hint is Any or isinstance(value, hint)
