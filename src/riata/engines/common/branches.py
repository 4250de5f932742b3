"""The branches of a next-state action, and those of them that a search never took.

An arm of an `IF` or a `CASE` is taken when it is chosen. A disjunct that gives variables their next
values is taken when it leads to a step, and any other when it is the first true one.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from riata.core.diagnostics import Span
from riata.core.ir import Call, Enabled, Expr, Level, Literal, Mapped, Op, children
from riata.core.ir.action_tree import ActionTree, Node
from riata.core.values import FALSE


def branches_of(tree: ActionTree) -> list[Expr]:
    found: list[Expr] = []
    for expr in _within(tree, ()):
        found += _branches(tree, expr)
    return found


def untaken(tree: ActionTree, taken: Collection[Expr], unused: Collection[str]) -> tuple[Span, ...]:
    """Only the outermost, and none that the `unused` actions account for.

    Text that serves in several instances of its module is taken if it is in any.
    """
    places = {branch.span for branch in taken}
    missed = {branch for branch in branches_of(tree) if branch.span not in places}
    idle = {a.body for a in tree.actions if _is_only(tree.node(a.body), unused, a.name)}
    spans = [
        branch.span
        for expr in _within(tree, missed | idle)
        for branch in _branches(tree, expr)
        if branch in missed and not _is_only(tree.node(branch), unused)
    ]
    written = {(span.file, span.line, span.column): span for span in spans}
    return tuple(written[place] for place in sorted(written))


def _within(tree: ActionTree, skipped: Collection[Expr]) -> Iterator[Expr]:
    """Operators of constants alone, such as a `Max`, are no part of what the actions do."""
    seen, pending = set[Expr](), [tree.root.expr]
    while pending:
        expr = pending.pop()
        if expr in seen or expr in skipped or isinstance(expr, Enabled | Mapped):
            continue
        seen.add(expr)
        yield expr
        pending += children(expr)
        if isinstance(expr, Call) and not expr.definition.span.source.builtin:
            body = expr.definition.body
            pending += [body] * (
                expr.definition.nested or tree.analysis[body].level > Level.CONSTANT
            )


def _branches(tree: ActionTree, expr: Expr) -> list[Expr]:
    if not (isinstance(expr, Op) and expr.operator.name in ("\\/", "IF", "CASE")):
        return []
    facts, args = tree.analysis[expr], expr.args
    if facts.level is Level.CONSTANT and not facts.free:
        return []
    arms = args if expr.operator.name == "\\/" else (*args[1::2], *args[-1:] * (len(args) % 2))
    return [arm for arm in arms if not _is_dead_end(arm)]


def _is_dead_end(arm: Expr) -> bool:
    """`FALSE` and `Assert(FALSE, ...)` are not meant to be taken."""
    if isinstance(arm, Op) and arm.operator.name == "Assert":
        arm = arm.args[0]
    return isinstance(arm, Literal) and arm.value is FALSE


def _is_only(node: Node, actions: Collection[str], name: str | None = None) -> bool:
    """Whether every step that it could take is named after one of these actions."""
    if not node.branches:
        return name in actions
    name = node.definition.name if node.names else name
    return all(_is_only(part, actions, name) for part in node.branches)
