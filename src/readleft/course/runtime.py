"""Gather what the browser loads when a reader presses Run."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from readleft.course import bytecode, vendor
from readleft.guard.cache import PACKAGE, write_whole
from readleft.guard.project import Project

REQUIRE = "READLEFT_REQUIRE_RUN"
_log = logging.getLogger("mkdocs.plugins.readleft")
_SOURCES = (
    "*.py",
    "browser/**/*.py",
    "course/__init__.py",  # by which `readleft` knows that it is whole
    "exercises/*.py",
    "sentence/*.py",
    "checks/*.py",
)


@dataclass(frozen=True)
class Runtime:
    files: dict[str, Path] = field(default_factory=dict)  # by site address
    off: str = ""  # why there is no runtime
    packages: dict[str, dict[str, Path]] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, object]:
        """What the worker needs to start, and to report its progress."""
        sizes = {
            address.removeprefix("assets/runtime/"): path.stat().st_size
            for address, path in self.files.items()
            if address.endswith((".zip", ".wasm"))
        }
        archives = [name for name in sizes if not name.startswith("pyodide/")]
        return {"archives": archives, "bytes": sum(sizes.values())}


def gather(project: Project) -> Runtime:
    """The runtime, or the reason why Run is off."""
    pins = {n: p for n, p in vendor.PINS.items() if not p.get("tests_only")}
    texts = [name for name, pin in pins.items() if pin.get("licence_only")]
    fetch = partial(vendor.package, cache_folder=project.cache)
    try:
        shipped = {name: fetch(name) for name in pins if name not in texts}
        with ThreadPoolExecutor(4) as pool:  # small, but npm is slow to start
            packages = shipped | dict(zip(texts, pool.map(fetch, texts)))
    except vendor.Unavailable as reason:
        if os.environ.get(REQUIRE, "") not in ("", "0"):
            message = f"{REQUIRE} is set, but Run is off: {reason}"
            raise ValueError(message) from None
        return Runtime(off=str(reason))
    shipped["course"] = _course(project)
    addresses = {
        f"{package}/{name}": path
        for package, files in shipped.items()
        for name, path in files.items()
    }
    try:
        addresses |= bytecode.archives(project.cache)
    except vendor.Unavailable as reason:  # source runs alike, only more slowly
        _log.info("Run will start slowly, with no bytecode: %s", reason)
    files = {f"assets/runtime/{name}": x for name, x in addresses.items()}
    return Runtime(files, packages=packages)


def _course(project: Project) -> dict[str, Path]:
    """This package's Python, and the data, as one archive."""
    sources = [path for pattern in _SOURCES for path in PACKAGE.glob(pattern)]
    paths = {path.relative_to(PACKAGE.parent): path for path in sources}
    for path in filter(Path.is_file, project.data.rglob("*")):
        paths["data" / path.relative_to(project.data)] = path
    files = {
        name.as_posix(): paths[name].read_bytes() for name in sorted(paths)
    }
    archive = project.cache / "course.zip"
    write_whole(archive, vendor.zipped(files))
    return {archive.name: archive}
