"""Notice, from inside a page's process, what the page depends on."""

import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from multiprocessing.process import BaseProcess
from pathlib import Path
from traceback import walk_stack
from types import CodeType
from typing import Any

from readleft.guard.cache import PACKAGE, digest_file, label
from readleft.guard.inputs import ALL_VARIABLES

# The key holds the libraries' versions, so their files need no watching.
_LIBRARIES = tuple(
    str(Path(folder).resolve()) + os.sep
    for folder in (
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
        "/proc",
        "/sys",
    )
)
# The audit events of starting a process, whose reads cannot be seen from here.
_STARTS = {
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.system",
    "subprocess.Popen",
}


class Watch:
    """Give the page its own copy of the data, and list what it reads."""

    def __init__(self, root: Path, data: Path, folder: Path) -> None:
        self.root, self.scratch = root, folder.parent
        self.read: dict[str, str] = {}
        self.copies: dict[Path, tuple[str, str]] = {}
        self.variables: set[str] = set()
        self.busy = self.has_children = False
        for original in filter(Path.is_file, data.rglob("*")):
            copy = folder / original.relative_to(data)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
            # Any reader, even C code or another program, moves the access
            # time. Where the disk keeps none, every file counts as read.
            os.utime(copy, (0, 1))
            entry = label(original, root), digest_file(copy)
            if copy.stat().st_atime:
                os.utime(copy, (0, 1))
                self.copies[copy] = entry
            else:
                self.read.update([entry])
        sys.addaudithook(self._on_event)
        # Python raises no audit event for these three.
        _before(BaseProcess, "start", self._on_child)
        _before(os._Environ, "__getitem__", self._on_variable)
        _before(os._Environ, "__iter__", self._on_variable)
        _compile_local_modules_afresh()

    def summary(self) -> dict[str, Any]:
        inputs = self.read | dict(
            entry
            for copy, entry in self.copies.items()
            if not copy.exists() or copy.stat().st_atime
        )
        return {
            "inputs": inputs,
            "variables": sorted(self.variables),
            "has_children": self.has_children,
        }

    def _on_child(self) -> None:
        self.has_children = True

    def _on_variable(self, name: str | bytes = ALL_VARIABLES) -> None:
        # PyTorch lists them all as it loads, and a shell keeps changing some.
        if not _library_is_loading():
            self.variables.add(os.fsdecode(name))

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _STARTS:
            self._on_child()
        if event != "open" or self.busy or isinstance(args[0], int):
            return
        name = os.fsdecode(args[0])
        if args[2] & (os.O_WRONLY | os.O_CREAT) or not _is_local(name):
            return
        self.busy = True  # taking a digest opens the file too
        try:
            path = Path(name).resolve()
            if _is_local(str(path)) and not path.is_relative_to(self.scratch):
                self.read.setdefault(label(path, self.root), digest_file(path))
        finally:
            self.busy = False


def _before(owner: type, name: str, note: Callable[..., None]) -> None:
    """Have a method pass its arguments to `note` first."""
    method = getattr(owner, name)

    def noted(self: object, *args: object) -> object:
        note(*args)
        return method(self, *args)

    setattr(owner, name, noted)


def _library_is_loading() -> bool:
    codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
    module = next((code for code in codes if code.co_name == "<module>"), None)
    return module is not None and module.co_filename.startswith(_LIBRARIES)


def _is_local(path: str) -> bool:
    if path.startswith(str(PACKAGE / "guard")):
        return False  # only read by libraries that look at the stack
    ours = path.startswith(f"{PACKAGE}{os.sep}")
    return ours or not path.startswith(_LIBRARIES)


def _compile_local_modules_afresh() -> None:
    """Bytecode misses an edit that keeps a file's size and its second."""
    cached = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> CodeType | None:
        if _is_local(self.path):
            return self.source_to_code(self.get_data(self.path), self.path)
        return cached(self, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
