"""Find a cfg's replacement that is defined in terms of what it replaces, and so never ends."""

from __future__ import annotations

from collections.abc import Iterable

from riata.core import ir
from riata.frontend.elaborate.problems import config_error
from riata.frontend.elaborate.symbols import Defined, Module, origin
from riata.frontend.syntax.config import Assignment, Word

_CONDITIONAL = {"IF", "CASE", "/\\", "\\/", "=>"}


def refuse_cycles(root: Module, entries: Iterable[Assignment], used: Iterable[ir.Expr]) -> None:
    by_place = {
        symbol.span: entry
        for entry in entries
        if isinstance(entry.value, Word)
        and isinstance(symbol := origin(root.names[entry.value.name]), Defined)
        and not (symbol.is_recursive or symbol.is_function)
    }
    calls = (expr for expr in ir.reachable(*used) if isinstance(expr, ir.Call)) if by_place else ()
    for definition in dict.fromkeys(call.definition for call in calls):
        if (entry := by_place.get(definition.span)) and (call := _endless_call(definition)):
            old, new = entry.target.name, definition.name
            raise config_error(
                "cyclic-override",
                f"`{new}` replaces `{old}` everywhere, also where `{new}` itself uses it",
                entry.span,
                f"write `{new}` without `{old}`, or name `{new}` in the cfg in place of `{old}`",
                f"it comes back to itself at {call.span}",
            )


def _endless_call(definition: ir.Definition) -> ir.Call | None:
    """A call of itself that is always reached, or that passes on its arguments unchanged."""
    pending = [(definition.body, True)]
    seen = set(pending)
    while pending:
        expr, is_certain = pending.pop()
        parts = [(child, is_certain) for child in ir.children(expr)]
        match expr:
            case ir.Call(definition=callee) if callee is definition:
                passed = tuple(arg.local if isinstance(arg, ir.Ref) else None for arg in expr.args)
                if is_certain or passed == definition.params:
                    return expr
            case ir.Call(definition=callee):
                parts = [(callee.body, is_certain), *((arg, False) for arg in expr.args)]
            case ir.Binder(kind=ir.Binds.FUNCTION):
                parts.pop()
            case ir.Binder() | ir.Lambda():
                parts[-1] = (expr.body, False)
            case ir.Op() if expr.operator.name in _CONDITIONAL:
                parts[1:] = [(arg, False) for arg in expr.args[1:]]
        pending += [part for part in parts if part not in seen]
        seen.update(parts)
    return None
