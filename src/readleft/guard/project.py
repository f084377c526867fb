"""Where a guarded project keeps things, and the limits on its pages."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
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
