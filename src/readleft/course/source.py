"""Find the course's own mkdocs.yml, in a checkout or an installed package."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_dir

from readleft.guard.cache import PACKAGE


@contextmanager
def config_file() -> Iterator[Path]:
    shipped = PACKAGE / "_source"
    if not shipped.exists():
        yield PACKAGE.parents[1] / "mkdocs.yml"
        return
    # Pages include `src/readleft/...`, so lay things out as in a checkout.
    os.environ.setdefault("READLEFT_CACHE", user_cache_dir("readleft"))
    with TemporaryDirectory(prefix="readleft-") as folder:
        root = Path(shutil.copytree(shipped, Path(folder, "course")))
        (root / "src" / "readleft").mkdir(parents=True)
        for module in PACKAGE.glob("*.py"):
            shutil.copyfile(module, root / "src" / "readleft" / module.name)
        yield root / "mkdocs.yml"
