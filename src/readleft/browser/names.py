"""Which of a page's names a statement reads and binds, without running it."""

import ast

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FILLERS = {"add", "append", "extend", "insert", "setdefault", "update"}


def reads(statement: ast.stmt) -> set[str]:
    """The names that must exist before the statement, or before its call."""
    nodes = list(ast.walk(statement))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.comprehension):
            own |= _names(node.target, ast.Store)
    if isinstance(statement, _DEFINITIONS | ast.For | ast.With):
        own |= _names(statement, ast.Store)
    return _names(statement, ast.Load) - own


def binds(node: ast.AST) -> set[str]:
    """The names that it assigns, imports, defines or fills in."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.Subscript(value=ast.Name(name), ctx=ast.Store()):
            return {name}
        case ast.Attribute(value=ast.Name(name)) if node.attr in _FILLERS:
            return {name} - {"np"}
        case ast.comprehension():
            return set()
    return set().union(*map(binds, ast.iter_child_nodes(node)))


def defines_heatmaps(statement: ast.stmt) -> bool:
    """Whether this is the definition that the browser swaps for its own."""
    return (
        isinstance(statement, ast.FunctionDef)
        and statement.name == "heatmaps"
        and "matplotlib" in ast.unparse(statement)
    )


def blocks_needed(code: str, blocks: list[str]) -> int:
    """How many of the first blocks it takes to bind what `code` reads."""
    wanted = set().union(*map(reads, parse(code)))
    for count in range(len(blocks), 0, -1):
        if any(wanted & binds(x) for x in parse(blocks[count - 1])):
            return count
    return 0


def parse(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except (SyntaxError, ValueError):
        return []  # running it reports the error


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and isinstance(node.ctx, use)
    }
