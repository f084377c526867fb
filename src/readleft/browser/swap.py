"""Swap the page's `heatmaps`, which needs Matplotlib, for the browser's."""

import ast

_OURS = ast.parse("from readleft.browser.grids import heatmaps").body[0]


def swapped(statement: ast.stmt) -> ast.stmt:
    """The statement that the browser runs in this one's place."""
    if isinstance(statement, ast.FunctionDef) and statement.name == "heatmaps":
        imports = (x for x in statement.body if isinstance(x, ast.Import))
        if any("matplotlib" in ast.dump(x) for x in imports):
            return _OURS
    return statement
