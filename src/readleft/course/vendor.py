"""Fetch the packages of `pins.toml` with npm and pip, and verify them."""

import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Callable
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import Any

from readleft.guard import cache

Pin = dict[str, Any]
PINS: dict[str, Pin] = tomllib.loads(
    Path(__file__).with_name("pins.toml").read_text("utf-8")
)
_PATIENCE = 300  # seconds for one program


class Unavailable(Exception):
    """A package cannot be had. The message says why."""


def package(name: str, cache_folder: Path) -> dict[str, Path]:
    """A package's files by name. Without `files`, it is one `NAME.zip`."""
    folder = cache_folder / "vendor" / name
    return kept(folder, PINS[name], lambda: _fetch(name, PINS[name]))


def kept(
    folder: Path, key: object, make: Callable[[], dict[str, bytes]]
) -> dict[str, Path]:
    """Files that are made again only if they are damaged or `key` changes."""
    if stored := cache.load(folder / "entry.json", key, folder):
        return {file: folder / file for file in stored[1]}
    files = make()
    for file, content in files.items():
        cache.write_whole(folder / file, content)
    digests = {file: cache.digest(content) for file, content in files.items()}
    cache.save(folder / "entry.json", key, None, digests)
    return {file: folder / file for file in files}


def run(
    command: list[str], folder: Path, failure: str, text: str = ""
) -> bytes:
    """What a program prints when it is run in `folder` and given `text`."""
    if not (program := shutil.which(command[0])):
        raise Unavailable(f"{command[0]} is not installed")
    try:
        return subprocess.check_output(
            [program, *command[1:]],
            input=text.encode(),
            stderr=subprocess.PIPE,
            cwd=folder,
            timeout=_PATIENCE,
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stderr", b"") or b"").decode(errors="replace")
        cause = said.strip()[-1000:] or error
        raise Unavailable(f"{failure}\n{cause}") from None


def zipped(files: dict[str, bytes]) -> bytes:
    """An archive with no dates in it, so that builds give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _fetch(name: str, pin: Pin) -> dict[str, bytes]:
    archive = _download(name, pin)
    if sha256(archive).hexdigest() != pin["sha256"]:
        raise Unavailable(f"{name} does not match its pinned hash")
    files = _contents(archive, pin["client"])
    for file in _matching(name, pin.get("without", []), [*files]):
        del files[file]
    if "files" not in pin:
        return {f"{name}.zip": zipped(files)}
    wanted = sorted(_matching(name, pin["files"], [*files]))
    # A folder named dist is ignored by many a Git repository.
    return {file.removeprefix("dist/"): files[file] for file in wanted}


def _download(name: str, pin: Pin) -> bytes:
    client, version = pin["client"], pin["version"]
    if client == "pip":
        command = [sys.executable, "-m", "pip", "download", "--no-deps"]
        command += ["--only-binary=:all:", "--retries=1", "--no-input"]
        command += ["--ignore-requires-python"]  # the browser has its own
        command += [*pin.get("options", []), f"{name}=={version}"]
    else:
        command = ["npm", "pack", "--ignore-scripts", "--fetch-retries=0"]
        command += ["--loglevel=error", f"{name}@{version}"]
    failure = f"{client} could not fetch {name}"
    with tempfile.TemporaryDirectory() as folder:
        run(command, Path(folder), failure)
        archives = [*Path(folder).glob("*.tgz"), *Path(folder).glob("*.whl")]
        if not archives:
            raise Unavailable(failure)
        return archives[0].read_bytes()


def _contents(archive: bytes, client: str) -> dict[str, bytes]:
    if client == "pip":
        return unzipped(archive)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return {
            member.name.removeprefix("package/"): file.read()
            for member in tar
            if (file := tar.extractfile(member))
        }


def _matching(name: str, patterns: list[str], files: list[str]) -> set[str]:
    matched = set()
    for pattern in patterns:
        found = {file for file in files if fnmatchcase(file, pattern)}
        if not found:
            raise ValueError(
                f'pins.toml: "{pattern}" matches nothing in {name}'
            )
        matched |= found
    return matched
