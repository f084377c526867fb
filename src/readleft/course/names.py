"""Which of a page's names a statement reads and binds, without running it."""

import ast

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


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
    """The names that it assigns, imports or defines."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.comprehension():
            return set()
    return set().union(*map(binds, ast.iter_child_nodes(node)))


def changes(node: ast.AST) -> set[str]:
    """The names whose values it may change in place.

    That is `x` in `x[0] = 1` and in `x.a = 1`, and in a call of any method of
    `x` whose result is not used.
    """
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return set()
        case (
            ast.Subscript(owner, ctx=ast.Store())
            | ast.Attribute(owner, ctx=ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(owner)))
        ):
            while isinstance(owner, ast.Subscript | ast.Attribute):
                owner = owner.value
            return {owner.id} if isinstance(owner, ast.Name) else set()
    return set().union(*map(changes, ast.iter_child_nodes(node)))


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
