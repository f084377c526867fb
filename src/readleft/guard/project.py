"""Where a guarded project keeps things, and the limits on its pages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_LITTER = {".DS_Store", "Thumbs.db", "__pycache__"}


@dataclass(frozen=True)
class Project:
    root: Path
    cache: Path
    timeout: float  # seconds a page
    max_output: int  # bytes a page
    extensions: dict[str, dict[str, Any]]  # Markdown's, with their options
    split_front_matter: Callable[[str], tuple[str, dict[str, Any]]]

    @property
    def data(self) -> Path:
        return self.root / "data"

    def data_files(self) -> list[str]:
        files = filter(Path.is_file, self.data.rglob("*"))
        names = (file.relative_to(self.data) for file in files)
        return sorted(x.as_posix() for x in names if not _LITTER & {*x.parts})

    def name(self, path: Path) -> str:
        """The path as messages give it."""
        inside = path.is_relative_to(self.root)
        return (path.relative_to(self.root) if inside else path).as_posix()
