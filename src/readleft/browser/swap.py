"""Swap the page's `heatmaps`, which needs Matplotlib, for the browser's."""

import ast

_OURS = ast.parse("from readleft.browser.grids import heatmaps").body[0]


def swapped(statement: ast.stmt) -> ast.stmt:
    """The statement that the browser runs in this one's place."""
    match statement:
        case ast.FunctionDef(name="heatmaps") if any(
            "matplotlib" in ast.unparse(node)
            for node in ast.walk(statement)
            if isinstance(node, ast.Import | ast.ImportFrom)
        ):
            return _OURS
    return statement
