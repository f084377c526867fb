"""Keep pages' results, for the editing loop and for missing frameworks.

Every result goes to the cache. A page that imports a pinned framework also
has one in `results/`, which is committed so that readers need no framework.
"""

import ast
import re
import sys
from contextlib import suppress
from enum import IntEnum
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

from readleft.guard.cache import digest_file, load, save
from readleft.guard.page import Page
from readleft.guard.project import Project
from readleft.guard.result import Result, failure

FRAMEWORKS = {"jax", "keras", "torch", "transformers"}


class Reuse(IntEnum):
    """Which pages take a stored result, if they have a current one."""

    NONE = 0
    MISSING_FRAMEWORKS = 1  # those whose pinned frameworks are not installed
    FRAMEWORKS = 2
    ALL = 3


@cache
def imports(*blocks: str) -> frozenset[str]:
    """The top-level packages that code imports, inside functions too."""
    modules = []
    for code in (code for code in blocks if "import" in code):
        with suppress(SyntaxError, ValueError):  # running it reports the error
            for node in ast.walk(ast.parse(code)):
                if isinstance(node, ast.Import):
                    modules += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom) and node.module:
                    modules.append(node.module)
    return frozenset(module.partition(".")[0] for module in modules)


class Store:
    """The stored results, against the files as they are when it is made."""

    def __init__(self, project: Project, reuse: Reuse) -> None:
        self.project, self.reuse = project, reuse
        files = project.data_files()
        self.data = {name: digest_file(project.data / name) for name in files}
        file = project.root / "constraints.txt"
        text = file.read_text("utf-8-sig") if file.exists() else ""
        self.pins = re.findall(r"(?m)^([\w-]+)\s*==\s*([\w.]+)", text.lower())
        folders = [Path(entry) for entry in sys.path if "-packages" in entry]
        libraries = [path.name for x in folders for path in x.glob("*.*-info")]
        guard = map(digest_file, Path(__file__).parent.glob("*.py"))
        self.environment = sorted([sys.version, *libraries, *guard])

    def frameworks(self, page: Page) -> dict[str, str]:
        """The frameworks that the page imports, each with its pin or ""."""
        used = sorted(imports(*page.code) & FRAMEWORKS)
        return {name: dict(self.pins).get(name, "") for name in used}

    def is_pinned(self, page: Page) -> bool:
        return all([*self.frameworks(page).values()] or [False])

    def unmet_pins(self, page: Page) -> list[str]:
        pins = self.frameworks(page).items()
        return [f"{name}=={x}" for name, x in pins if _version(name) != x]

    def without_running(self, page: Page) -> Result | None:
        """The stored result that may stand, or why the page cannot run."""
        if self.reuse == Reuse.ALL and (stored := self.load(page)):
            return stored
        unmet = self.unmet_pins(page)
        least = Reuse.MISSING_FRAMEWORKS if unmet else Reuse.FRAMEWORKS
        if self.reuse >= least and (stored := self.load(page, committed=True)):
            return stored
        missing = [x for x in self.frameworks(page) if not find_spec(x)]
        if not missing:
            return None
        names = " and ".join(missing).replace("torch", "PyTorch")
        command = f'"{sys.executable}" -m pip install {" ".join(unmet)}'
        uses = [missing[0] in imports(step.code) for step in page.steps]
        message = f"the page has changed, and running it needs {names}. Run: "
        return failure(message + command, uses.index(max(uses)))

    def load(self, page: Page, *, committed: bool = False) -> Result | None:
        stored = load(*self._entry(page, committed), self.project.root)
        return Result(*stored) if stored else None

    def save(self, page: Page, result: Result) -> None:
        """Cache a result. One that failed only displaces the one before."""
        path, key = self._entry(page, committed=False)
        with suppress(OSError):  # a read-only cache only costs time
            save(path, None if result.failed else key, *result)

    def commit(self, page: Page, result: Result) -> str:
        """Write a framework page's file in `results/`, or say why not."""
        files = sorted(x for x in result.inputs if not Path(x).is_absolute())
        result = result._replace(inputs={x: result.inputs[x] for x in files})
        if self.is_pinned(page) and result != self.load(page, committed=True):
            if unmet := self.unmet_pins(page):
                return f"results are for {unmet[0]}, which is not installed"
            path, key = self._entry(page, committed=True)
            save(path, key, *result)
            print(f"Stored {self.project.name(path)}")
        return ""

    def _entry(self, page: Page, committed: bool) -> tuple[Path, object]:
        name = re.sub(r"^docs/|^/|:", "", page.name).removesuffix(".md")
        folder, setting = self.project.cache / "pages", self.environment
        if committed:
            folder, used = self.project.root / "results", imports(*page.code)
            setting = sorted(pin for pin in self.pins if pin[0] in used)
        return folder / f"{name}.json", [page.program, self.data, setting]


def _version(library: str) -> str:
    with suppress(PackageNotFoundError):
        return version(library).partition("+")[0] if find_spec(library) else "-"
    return "-"
