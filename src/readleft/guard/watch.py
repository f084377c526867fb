"""Notice, from inside a page's process, which files the page reads."""

import os
import shutil
import site
import sys
import sysconfig
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from readleft.guard.inputs import PACKAGE, digest_file, label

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


class Watch:
    """Give the page its own copy of the data, and list what it reads."""

    def __init__(self, root: Path, data: Path, folder: Path) -> None:
        self.root, self.scratch = root, folder.parent
        self.read: dict[str, str] = {}
        self.copies: dict[Path, tuple[str, str]] = {}
        self.busy = False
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
        _compile_local_modules_afresh()

    def inputs(self) -> dict[str, str]:
        return self.read | dict(
            entry
            for copy, entry in self.copies.items()
            if not copy.exists() or copy.stat().st_atime
        )

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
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
