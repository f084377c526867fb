"""Keep a value while its key, and the files that go with it, stay the same."""

import json
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]


def load(path: Path, key: object, root: Path) -> tuple[Any, dict] | None:
    """What `save` stored and its files, unless missing, damaged or stale."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        entry = json.loads(path.read_bytes())
        whole = entry.pop("checksum") == _digest_json(entry)
        if whole and entry["key"] == _digest_json(key):
            files = entry["files"]
            if all(digest_file(locate(x, root)) == files[x] for x in files):
                return entry["value"], files
    return None


def save(path: Path, key: object, value: object, files: dict[str, str]) -> None:
    """Store a value. `files` gives a digest for each file's `label`."""
    entry = {"key": _digest_json(key), "files": files, "value": value}
    entry["checksum"] = _digest_json(entry)
    write_whole(path, json.dumps(entry, indent=1).encode() + b"\n")


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that nobody ever sees half of it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def digest(content: bytes) -> str:
    """A fingerprint that a text file's line endings do not change."""
    if b"\0" not in content:
        content = content.replace(b"\r\n", b"\n")
    return sha256(content).hexdigest()[:24]


def digest_file(path: Path) -> str:
    return digest(path.read_bytes()) if path.is_file() else "absent"


def label(path: Path, root: Path) -> str:
    """A name that is the same in any checkout and in an installed package."""
    for prefix, folder in (("readleft:", PACKAGE), ("", root)):
        if path.is_relative_to(folder):
            return prefix + path.relative_to(folder).as_posix()
    return str(path)


def locate(name: str, root: Path) -> Path:
    folder = PACKAGE if name.startswith("readleft:") else root
    return folder / name.removeprefix("readleft:")


def _digest_json(value: object) -> str:
    return digest(json.dumps(value).encode())
