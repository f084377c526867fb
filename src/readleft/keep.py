"""Keep files that are slow to make in a folder of the cache."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from readleft.guard.project import write_whole


def kept(
    folder: Path, key: str, make: Callable[[], dict[str, bytes]]
) -> dict[str, Path]:
    """The files that `make` gives, made only if missing, stale or damaged."""
    seal = folder / "seal.json"
    with suppress(OSError, ValueError, TypeError):
        sealed_key, sums = json.loads(seal.read_bytes())
        found = {name: crc32((folder / name).read_bytes()) for name in sums}
        if sealed_key == key and found and found == sums:
            return {name: folder / name for name in sums}
    files = make()
    for name, content in files.items():
        write_whole(folder / name, content)
    sums = {name: crc32(content) for name, content in files.items()}
    write_whole(seal, json.dumps([key, sums]).encode())
    return {name: folder / name for name in files}
