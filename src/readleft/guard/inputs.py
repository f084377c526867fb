"""Name and fingerprint the files and variables that a result depends on."""

import os
from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ALL_VARIABLES = "*"  # stands for a read of the whole environment


def digest(content: bytes) -> str:
    """A fingerprint that a text file's line endings do not change."""
    if b"\0" not in content:
        content = content.replace(b"\r\n", b"\n")
    return sha256(content).hexdigest()[:24]


def digest_file(path: Path) -> str:
    return digest(path.read_bytes()) if path.is_file() else "absent"


def digest_variable(name: str) -> str:
    whole = name == ALL_VARIABLES
    value = sorted(os.environ.items()) if whole else os.getenv(name)
    return digest(ascii(value).encode())


def label(path: Path, root: Path) -> str:
    """A name that is the same in any checkout and in an installed package."""
    for prefix, folder in (("readleft:", PACKAGE), ("", root)):
        if path.is_relative_to(folder):
            return prefix + path.relative_to(folder).as_posix()
    return str(path)


def locate(name: str, root: Path) -> Path:
    if name.startswith("readleft:"):
        return PACKAGE / name.removeprefix("readleft:")
    return root / name
