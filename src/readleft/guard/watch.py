"""List, from inside a page's process, the files that it opens and imports."""

import os
import site
import sys
from pathlib import Path
from typing import Any

from readleft.guard.cache import PACKAGE, digest_file, label

# A stored result's key holds the libraries' versions in place of their files.
_FOLDERS = [*site.getsitepackages(), site.getusersitepackages()]
_FOLDERS += [str(Path(os.__file__).parent), "/proc", "/sys"]
_LIBRARIES = tuple(str(Path(folder).resolve()) + os.sep for folder in _FOLDERS)


def watch_inputs(root: Path, scratch: Path) -> dict[str, str]:
    """Return a dictionary that gains each file's digest as it is opened."""
    inputs: dict[str, str] = {}

    def on_event(event: str, args: tuple[Any, ...]) -> None:
        if event not in ("open", "os.mkdir") or isinstance(args[0], int):
            return
        file = os.path.realpath(os.fsdecode(args[0]))
        if file.startswith(_LIBRARIES) and not file.startswith(str(PACKAGE)):
            return
        path = Path(file)
        # Libraries that look at the stack read the guard's own files.
        if any(map(path.is_relative_to, (scratch, PACKAGE / "guard"))):
            return
        if "__pycache__" in path.parts:  # Python then reads the source
            raise OSError("bytecode misses an edit of the same size and second")
        is_read = event == "open" and not args[2] & (os.O_WRONLY | os.O_CREAT)
        if is_read and (name := label(path, root)) not in inputs:
            inputs[name] = ""  # taking the digest opens it again
            inputs[name] = digest_file(path)

    sys.addaudithook(on_event)
    del sys.modules["readleft"]  # a page that imports it must be seen to
    return inputs
