"""Swap the page's `heatmaps`, which needs Matplotlib, for the browser's."""

import ast
from functools import lru_cache
from typing import Any

_OURS = ast.parse("from readleft.browser.grids import heatmaps").body[0]


def swapped(statement: ast.stmt) -> ast.stmt:
    """The statement that the browser runs in this one's place."""
    if isinstance(statement, ast.FunctionDef) and statement.name == "heatmaps":
        imports = (x for x in statement.body if isinstance(x, ast.Import))
        if any("matplotlib" in ast.dump(x) for x in imports):
            return _OURS
    return statement


@lru_cache  # the definition is long, and every run of its page needs it
def compile_swapped(code: str, file: str, mode: str) -> Any:
    body = list(map(swapped, ast.parse(code, file).body))
    return compile(ast.Module(body, []), file, mode)
