"""Which constructs belong to reTLA."""

from __future__ import annotations

from riata.core import ir
from riata.core.diagnostics import Diagnostic, RiataError, Span, Stage
from riata.core.values import Boolean

CONNECTIVES = {"/\\": "and", "\\/": "or", "~": "not", "=>": "=>", "<=>": "="}
SETS = {"Int": "Int", "Nat": "Int", "BOOLEAN": "Bool"}
"""Each with its sort."""
_OPERATORS = {*CONNECTIVES, *SETS, "=", "#", "\\in", "\\notin", "IF", "f[x]", "'", "UNCHANGED"}
_OPERATORS |= {"<<,>>", "[S -> T]"}
_BINDERS = {ir.Binds.FORALL, ir.Binds.EXISTS, ir.Binds.FUNCTION}
_PHRASES = {"{,}": "a set of listed elements", "Refuse": "this expression"}
_HELP = (
    "reTLA has logic, equality, IF and functions, over Int, Nat, BOOLEAN and constant sets;\n"
    "for any other spec use  riata check --engine symbolic"
)


def outside(what: str, span: Span | None, *notes: str) -> RiataError:
    message = f"{what} is outside reTLA"
    return RiataError(Diagnostic("outside-retla", message, span, notes, _HELP, Stage.EVALUATION))


def check_fragment(roots: list[ir.Expr], constants: tuple[ir.Definition, ...]) -> None:
    """Refuse the construct that comes first in the text, of those that no type could excuse."""
    analysis = ir.Analysis()
    seen, pending = set(constants), list(roots)
    refused: list[tuple[Span, str]] = []
    while pending:
        expr = pending.pop()
        if what := _fault(expr, analysis):
            refused.append((expr.span, what))
        elif isinstance(expr, ir.Call) and expr.definition not in seen:
            seen.add(expr.definition)
            pending.append(expr.definition.body)
        pending += ir.children(expr)
    if refused:
        span, what = min(refused, key=lambda each: (each[0].file, each[0].start, -each[0].end))
        raise outside(what, span)


def _fault(expr: ir.Expr, analysis: ir.Analysis) -> str | None:
    match expr:
        case ir.Op(operator=ir.Operator(name="-."), args=(ir.Literal(),)):
            return None
        case ir.Op(operator=ir.Operator(name=name)) if name not in _OPERATORS:
            return _PHRASES.get(name, f"`{name.removesuffix('.') if name == '-.' else name}`")
        case ir.Call(definition=callee) if callee.span.source.builtin:
            return None if callee.span.text == ":=" else f"`{callee.span.text}`"
        case ir.Call(definition=callee) if analysis.is_recursive(callee):
            return f"the recursive `{callee.name}`"
        case ir.Binder() if expr.kind not in _BINDERS:
            return f"`{expr.kind.value}`"
        case ir.Binder() if any(bound.parts or not bound.domain for bound in expr.bounds):
            return "a bound variable that is a tuple or has no set"
        case ir.Literal() if not isinstance(expr.value, Boolean | int | str):
            return "this value"
        case ir.Record():
            return "a set of records" if expr.is_set else "a record"
        case ir.Enabled() | ir.Fairness():
            return "`ENABLED`"
    return None
