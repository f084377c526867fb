"""Find the course's own mkdocs.yml, in a checkout or an installed package."""

import os
from pathlib import Path

from platformdirs import user_cache_dir

from readleft.guard.inputs import PACKAGE


def config_file() -> Path:
    shipped = PACKAGE / "_source" / "mkdocs.yml"
    if not shipped.exists():
        return PACKAGE.parents[1] / "mkdocs.yml"
    # An installed package may be read-only.
    os.environ.setdefault("READLEFT_CACHE", user_cache_dir("readleft"))
    return shipped
