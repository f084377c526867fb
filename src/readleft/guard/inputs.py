"""Name and fingerprint the files and variables that a result depends on."""

import os

from readleft.guard.cache import digest

ALL_VARIABLES = "*"


def digest_variable(name: str) -> str:
    whole = name == ALL_VARIABLES
    value = sorted(os.environ.items()) if whole else os.getenv(name)
    return digest(ascii(value).encode())
