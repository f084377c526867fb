"""Record a program's state, and put it back later.

Objects are restored in place and not copied. So a view still shares its
array's memory afterwards, and a function still sees the page's names.
"""

import builtins
import random
import shutil
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from types import CellType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

MAX_BYTES = 100_000_000
MAX_OBJECTS = 200_000
# Assigning to an attribute of these, as in `np.tril = np.triu`, is undone.
_MODULES = "builtins", "math", "numpy", "numpy.linalg", "random"
_FIXED = (NoneType, int, float, complex, str, bytes, range, slice, Path)
_NUMPY_FIXED = (np.number, np.bool, np.dtype, np.finfo, np.ufunc, type(np.sum))


class Unrecordable(Exception):
    """The state is too large, or holds something like an open iterator."""


class Snapshot:
    def __init__(self, names: dict[str, Any], folder: Path) -> None:
        self.undo: list[Callable[[], object]] = []
        self.bytes = 0
        self._settings()
        self._files(folder)
        seen: dict[int, object] = {}
        waiting: list[object] = [names]
        while waiting:
            value = waiting.pop()
            if id(value) not in seen and value is not vars(builtins):
                seen[id(value)] = value
                waiting += self._record(value)
            if len(seen) > MAX_OBJECTS or self.bytes > MAX_BYTES:
                raise Unrecordable("too large")

    def restore(self) -> None:
        for step in self.undo:
            step()

    def _later(self, step: Callable[..., object], *args: Any) -> None:
        self.undo.append(partial(step, *args))

    def _settings(self) -> None:
        for name in filter(sys.modules.__contains__, _MODULES):
            contents = vars(sys.modules[name])
            self._later(_reset_module, contents, contents.copy())
        printing, errors = np.get_printoptions(), np.geterr()
        self._later(partial(np.set_printoptions, **printing))
        self._later(partial(np.seterr, **errors))
        self._later(_reset_warnings, list(warnings.filters))
        self._later(random.setstate, random.getstate())
        if "numpy.random" in sys.modules:
            self._later(np.random.set_state, np.random.get_state())

    def _files(self, folder: Path) -> None:
        files = {
            path: path.read_bytes() if path.is_file() else None
            for path in sorted(folder.rglob("*"))
        }
        self.bytes += sum(len(content or b"") for content in files.values())
        self._later(_reset_folder, folder, files)

    def _record(self, value: Any) -> Iterable[object]:
        """Note how to restore one object, and return those that it holds."""
        kind = type(value)
        if kind.__module__.startswith(("__main__", "readleft")):
            if isinstance(value, tuple):
                return [kind, *value]
            if kind.__mro__[-2].__module__ == kind.__module__ and hasattr(
                value, "__dict__"
            ):
                return [kind, vars(value)]
            raise Unrecordable(kind.__name__)
        if isinstance(value, (*_FIXED, *_NUMPY_FIXED, ModuleType)):
            return []
        if isinstance(value, tuple | frozenset):
            return value
        if isinstance(value, dict):
            self._later(_refill, value, value.update, dict(value))
            return [*value, *value.values()]
        if isinstance(value, list | deque | set):
            fill = value.update if isinstance(value, set) else value.extend
            self._later(_refill, value, fill, list(value))
            return value
        if kind is np.ndarray and not value.dtype.hasobject:
            if value.flags.writeable:
                self.bytes += value.nbytes
                self._later(_reset_array, value, value.copy())
            return [value.base] if isinstance(value.base, np.ndarray) else []
        if kind.__module__.startswith("numpy.random") and (
            bits := getattr(value, "bit_generator", None)
        ):
            self._later(setattr, bits, "state", bits.state)
            return []
        return self._record_code(value)

    def _record_code(self, value: Any) -> Iterable[object]:
        match value:
            case FunctionType():
                defaults = value.__defaults__, value.__kwdefaults__
                return [*defaults, value.__closure__, vars(value)]
            case CellType() if value != CellType():  # not an empty one
                held = value.cell_contents
                self._later(setattr, value, "cell_contents", held)
                return [held]
            case MethodType():
                return [value.__self__, value.__func__]
            case partial():
                return [value.func, value.args, value.keywords]
            case type() if value.__module__ == "__main__":
                members = _members(value)
                self._later(_reset_class, value, members)
                return [*members.values(), *value.__bases__]
            case type() | property():
                return []
        raise Unrecordable(type(value).__name__)


def _refill(container: Any, fill: Callable[[Any], None], items: Any) -> None:
    container.clear()
    fill(items)


def _reset_array(array: np.ndarray, saved: np.ndarray) -> None:
    if (array.shape, array.dtype) != (saved.shape, saved.dtype):
        raise ValueError("the array was resized")
    array[...] = saved


def _members(kind: type) -> dict[str, Any]:
    return {k: v for k, v in vars(kind).items() if not k.startswith("__")}


def _reset_class(kind: type, members: dict[str, Any]) -> None:
    for name in _members(kind).keys() - members.keys():
        delattr(kind, name)
    for name, member in members.items():
        setattr(kind, name, member)


def _reset_module(contents: dict[str, Any], saved: dict[str, Any]) -> None:
    contents.update(saved)
    for name in contents.keys() - saved.keys():
        if not isinstance(contents[name], ModuleType):  # a lazy import stays
            del contents[name]


def _reset_warnings(filters: list[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters += filters  # type: ignore[operator]


def _reset_folder(folder: Path, files: dict[Path, bytes | None]) -> None:
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path, content in files.items():
        path.mkdir() if content is None else path.write_bytes(content)
