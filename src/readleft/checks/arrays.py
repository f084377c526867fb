"""Arrays of NumPy, PyTorch and JAX, handled without importing the last two."""

import sys
from typing import Any

import numpy as np


def is_a(value: object, library: str, kind: str) -> bool:
    """Like `isinstance`, but without importing the library."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def to_numpy(array: Any) -> np.ndarray:
    """An array of any framework, in a dtype that NumPy computes in."""
    if is_a(array, "torch", "Tensor"):
        narrow = array.is_floating_point() and array.element_size() < 4
        array = (array.float() if narrow else array).numpy(force=True)
    array = np.asarray(array)
    narrow = "float" in array.dtype.name and array.itemsize < 4
    return array.astype(np.float32) if narrow else array


def like(values: np.ndarray, other: Any, *, cast: bool = True) -> Any:
    """A new array of the other's kind and device and, if `cast`, its dtype."""
    if is_a(other, "torch", "Tensor"):
        tensor = sys.modules["torch"].from_numpy(values.copy())
        return (tensor.to(other.dtype) if cast else tensor).to(other.device)
    values = values.astype(other.dtype if cast else values.dtype, order="C")
    if is_a(other, "jax", "Array"):
        place = other.sharding if values.shape == other.shape else None
        return sys.modules["jax"].device_put(values, place)
    return values


def copy(array: Any) -> Any:
    return array.clone() if is_a(array, "torch", "Tensor") else array.copy()


def comparable(output: Any) -> Any:
    """An output as real floats. It stays on a GPU, where fetching is slow."""
    on_gpu = is_a(output, "torch", "Tensor") and not output.is_cpu
    if on_gpu and output.is_floating_point():
        return output.detach()
    output = to_numpy(output)
    if output.dtype.kind == "c":
        return np.stack([output.real, output.imag], axis=-1)
    return output.astype(float) if output.dtype.kind in "biu" else output


def by_token(output: Any, axis: int) -> Any:
    """Reshape an output to (batch, T, features)."""
    length = output.shape[axis]
    if axis == 0 and output.ndim < 3:
        return output.reshape(1, length, -1)
    output = output.swapaxes(1, axis)
    return output.reshape(len(output), length, -1)


def largest_changes(before: Any, after: Any, count_inf: bool) -> np.ndarray:
    """Each position's largest change, as (batch, T).

    Overflow is no evidence, so it is skipped unless `count_inf`. NaN marks a
    position where nothing else is left.
    """
    if isinstance(before, np.ndarray):
        changes = np.empty(before.shape[:2])
        step = 1 + 2**16 // (1 + before[:, 0].size)  # fits the CPU's cache
        for start in range(0, before.shape[1], step):
            rows = np.s_[:, start : start + step]
            change = after[rows] - before[rows]
            changes[rows] = np.abs(change, out=change).max(axis=-1, initial=0)
    else:
        changes = to_numpy((after - before).abs_().amax(dim=-1))
    if np.isfinite(changes).all():
        return changes
    before, after = to_numpy(before), to_numpy(after)
    change = np.where(before == after, 0, np.abs(after - before))
    if not count_inf:
        change[np.isinf(change)] = np.nan
    return np.fmax.reduce(change, axis=-1)


def peak(values: np.ndarray, where: np.ndarray | bool = True) -> float:
    """The largest finite magnitude, or 0."""
    return float(
        np.abs(values).max(initial=0, where=where & np.isfinite(values))
    )


def precision(values: np.ndarray) -> float:
    """The epsilon of the narrowest float that could hold the values.

    The dtype alone would miss a 16-bit result that was widened afterwards.
    """
    sample = values.flat[:: values.size // 4096 | 1]
    sample = sample[np.isfinite(sample)]
    # Small whole numbers fit any format, so they say nothing.
    if (sample % 1).any() or peak(sample) > 2**11:
        for bits in (8, 11, 24):  # bfloat16, float16, float32
            if not (np.frexp(sample)[0] * 2**bits % 1).any():
                return 2.0 ** (1 - bits)
    return float(np.finfo(values.dtype).eps)
