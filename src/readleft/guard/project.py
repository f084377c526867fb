"""Where a guarded project keeps things, and the limits on its pages."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TIMEOUT = 60
MAX_OUTPUT = 100_000
CACHE = ".cache/readleft"


@dataclass(frozen=True)
class Project:
    root: Path
    cache: Path
    timeout: float = TIMEOUT  # seconds a page
    max_output: int = MAX_OUTPUT  # bytes a page
    snippets: dict[str, Any] = field(default_factory=dict)  # pymdownx options

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def import_paths(self) -> list[Path]:
        return [self.root, self.root / "snippets", self.root / "src", self.data]

    def name(self, path: Path) -> str:
        """The path as messages give it."""
        inside = path.is_relative_to(self.root)
        return (path.relative_to(self.root) if inside else path).as_posix()
