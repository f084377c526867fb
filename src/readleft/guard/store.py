"""Keep each page's result under a key of everything that it depends on.

Every result goes to the cache. A page that imports a pinned framework also
has one in `results/`, which is committed so that readers need no framework.
"""

import json
import os
import re
import sys
from functools import cache
from pathlib import Path

from readleft.guard.cache import (
    PACKAGE,
    digest,
    digest_file,
    locate,
    write_whole,
)
from readleft.guard.inputs import digest_variable
from readleft.guard.page import Block, Page
from readleft.guard.project import Project
from readleft.guard.result import Result

FRAMEWORKS = ("jax", "keras", "torch", "transformers")
_IMPORT = re.compile(r"(?m)(?:^|;)\s*(?:from\s+(\w+)|import\s+([\w., ]+))")


def program(page: Page) -> list[tuple[bool, str]]:
    """Each step as (is it a block, its code)."""
    return [
        (True, step.code)
        if isinstance(step, Block)
        else (False, step.expression)
        for step in page.steps
    ]


@cache
def imports(code: str) -> set[str]:
    return {
        name
        for found in _IMPORT.findall(code)
        for name in re.findall(r"(?:^|,)\s*(\w+)", "".join(found))
    }


def page_imports(page: Page) -> set[str]:
    return imports("\n".join(block.code for block in page.blocks))


def environment() -> str:
    """A fingerprint of Python, every installed library and the guard."""
    folders = [Path(entry) for entry in sys.path if "-packages" in entry]
    libraries = [
        name
        for folder in filter(Path.is_dir, folders)
        for name in os.listdir(folder)  # noqa: PTH208
        if name.endswith((".dist-info", ".egg-info"))  # these name the version
    ]
    guard = [digest_file(path) for path in (PACKAGE / "guard").glob("*.py")]
    return _digest([sys.version, sorted(libraries), sorted(guard)])


class Store:
    """The stored results, against the files as they are when it is made."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.environment = environment()
        self.data = sorted(map(project.name, project.data.rglob("*")))
        self.digest = cache(
            lambda name: digest_file(locate(name, project.root))
        )
        self.modules = cache(_modules)
        constraints = project.root / "constraints.txt"
        text = (
            constraints.read_text("utf-8-sig") if constraints.exists() else ""
        )
        self.pinned = dict(re.findall(r"(?m)^([\w-]+)\s*==\s*([\w.]+)", text))

    def frameworks(self, page: Page) -> dict[str, str]:
        """The frameworks that the page imports, each with its pin or ""."""
        used = page_imports(page)
        return {n: self.pinned.get(n, "") for n in FRAMEWORKS if n in used}

    def is_pinned(self, page: Page) -> bool:
        pins = self.frameworks(page)
        return bool(pins) and all(pins.values())

    def load(self, page: Page, *, committed: bool) -> Result | None:
        path, key = self._entry(page, committed)
        try:
            stored = json.loads(path.read_bytes())
            whole = stored.pop("checksum") == _digest(stored)
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return None
        if not whole or stored["key"] != key:
            return None
        inputs = stored["inputs"]
        current = all(self.digest(name) == inputs[name] for name in inputs)
        for name, value in stored.get("variables", {}).items():
            current &= digest_variable(name) == value
        return Result(stored["steps"], inputs) if current else None

    def save(self, page: Page, result: Result, *, committed: bool) -> Path:
        path, key = self._entry(page, committed)
        inputs = {
            name: value
            for name, value in sorted(result.inputs.items())
            if not (committed and Path(name).is_absolute())
        }
        stored = {"key": key, "inputs": inputs, "steps": result.steps}
        if not committed:
            stored["variables"] = {
                name: digest_variable(name) for name in result.variables
            }
        stored["checksum"] = _digest(stored)
        write_whole(path, json.dumps(stored, indent=1).encode() + b"\n")
        return path

    def _entry(self, page: Page, committed: bool) -> tuple[Path, str]:
        name = re.sub(r"^docs/|^/|:", "", page.name).removesuffix(".md")
        if committed:
            folder = self.project.root / "results"
            setting: object = self.frameworks(page)
        else:
            folder = self.project.cache / "pages"
            limits = page.timeout, self.project.max_output
            setting = self.environment, self.data, limits, self._local(page)
        return folder / f"{name}.json", _digest([program(page), setting])

    def _local(self, page: Page) -> list[str]:
        """What its imports could find, since a new module may hide another."""
        used = page_imports(page)
        return [
            self.project.name(folder / name)
            for folder in page.folders + self.project.import_paths
            for name in sorted(used & self.modules(folder))
        ]


def _modules(folder: Path) -> set[str]:
    return {path.name.removesuffix(".py") for path in folder.glob("*")}


def _digest(value: object) -> str:
    return digest(json.dumps(value).encode())
