"""Keep pages' results, for the editing loop and for missing frameworks.

Every result goes to the cache. A page that imports a pinned framework also
has one in `results/`, which is committed so that readers need no framework.
"""

import ast
import re
import sys
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from readleft.guard import cache as entries
from readleft.guard.page import Page
from readleft.guard.project import Project
from readleft.guard.result import Result

FRAMEWORKS = {"jax", "keras", "torch", "transformers"}


@cache
def imports(code: str) -> frozenset[str]:
    """The top-level packages that the code imports, inside functions too."""
    modules = []
    with suppress(SyntaxError, ValueError):  # running it reports the error
        for node in ast.walk(ast.parse(code)) if "import" in code else ():
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.append(node.module)
    return frozenset(module.partition(".")[0] for module in modules)


def page_imports(page: Page) -> set[str]:
    return {name for block in page.blocks for name in imports(block.code)}


def program(page: Page) -> list[tuple[str, object]]:
    """Each step's code and, if it is a block, the examples of its session."""
    return [(step.code, getattr(step, "examples", None)) for step in page.steps]


def installed(library: str) -> str:
    """A library's version, or nothing if it cannot be imported."""
    from importlib.metadata import PackageNotFoundError, version

    with suppress(PackageNotFoundError):
        return version(library).partition("+")[0] if find_spec(library) else ""
    return ""


class Store:
    """The stored results, against the files as they are when it is made."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.data = {
            name: entries.digest_file(project.data / name)
            for name in project.data_files()
        }
        file = project.root / "constraints.txt"
        text = file.read_text("utf-8-sig") if file.exists() else ""
        self.pins = re.findall(r"(?m)^([\w-]+)\s*==\s*([\w.]+)", text.lower())

    @cached_property
    def environment(self) -> str:
        """A fingerprint of Python, every installed library and the guard."""
        folders = [Path(entry) for entry in sys.path if "-packages" in entry]
        names = [path.name for x in folders for path in x.glob("*.*-info")]
        guard = map(entries.digest_file, Path(__file__).parent.glob("*.py"))
        parts = [sys.version, *sorted(names), *sorted(guard)]
        return entries.digest(ascii(parts).encode())

    def frameworks(self, page: Page) -> dict[str, str]:
        """The frameworks that the page imports, each with its pin or ""."""
        used = sorted(page_imports(page) & FRAMEWORKS)
        return {name: dict(self.pins).get(name, "") for name in used}

    def is_pinned(self, page: Page) -> bool:
        pins = self.frameworks(page)
        return bool(pins) and all(pins.values())

    def unmet_pins(self, page: Page) -> dict[str, str]:
        pins = self.frameworks(page).items()
        return {name: pin for name, pin in pins if installed(name) != pin}

    def load(self, page: Page, *, committed: bool) -> Result | None:
        stored = entries.load(*self._entry(page, committed), self.project.root)
        return Result(*stored) if stored else None

    def save(self, page: Page, result: Result, *, committed: bool) -> Path:
        """Store a result. One that failed only displaces the one before."""
        path, key = self._entry(page, committed)
        inputs = {
            name: digest
            for name, digest in sorted(result.inputs.items())
            if not (committed and Path(name).is_absolute())
        }
        entries.save(path, None if result.failed else key, result.steps, inputs)
        return path

    def _entry(self, page: Page, committed: bool) -> tuple[Path, object]:
        name = re.sub(r"^docs/|^/|:", "", page.name).removesuffix(".md")
        if committed:
            folder, used = self.project.root / "results", page_imports(page)
            setting: object = sorted(x for x in self.pins if x[0] in used)
        else:
            folder = self.project.cache / "pages"
            setting = self.environment, page.timeout, self.project.max_output
        return folder / f"{name}.json", [program(page), self.data, setting]
