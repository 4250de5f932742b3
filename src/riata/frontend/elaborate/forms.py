"""The IR of what needs no context: built-in operators, and values from the cfg."""

from __future__ import annotations

from collections.abc import Sequence

from riata.core import ir
from riata.core.diagnostics import Span
from riata.core.values import FALSE, TRUE, function
from riata.frontend.elaborate.overrides import Given
from riata.frontend.syntax import tree
from riata.semantics.library import OPERATORS


def operands(expr: tree.Expr, args: Sequence[tree.Expr]) -> Sequence[tree.Expr]:
    """The arguments of a built-in operator, with `a /\\ b /\\ c` as one conjunction of three."""
    if not (isinstance(expr, tree.Apply) and expr.name in ("/\\", "\\/")):
        return args
    name, later = expr.name, []
    # A bulleted list is its own head.
    while isinstance(expr, tree.Apply) and expr.name == name and expr.head is not expr.span:
        later.append(expr.args[1])
        expr = expr.args[0]
    return [expr, *reversed(later)] if later else args


def builtin(
    name: str, args: tuple[ir.Expr, ...], span: Span, unknowns: frozenset[ir.Variable]
) -> ir.Expr:
    match name:
        case "TRUE" | "FALSE":
            return ir.Literal(span, TRUE if name == "TRUE" else FALSE)
        case "ENABLED":
            return ir.Enabled(span, args[0], unknowns)
        case "WF_" | "SF_":
            return ir.Fairness(span, name == "SF_", args[0], args[1], unknowns)
        case "1.0":
            return primitive("Refuse", args, span)
        case "f[x]" if len(args) > 2:
            keys = Span(span.source, args[1].span.start, args[-1].span.end)
            return primitive(name, (args[0], primitive("<<,>>", args[1:], keys)), span)
    return primitive(name, args, span)


def primitive(name: str, args: tuple[ir.Expr, ...], span: Span) -> ir.Op:
    return ir.Op(span, OPERATORS[name], args)


def references(locals: Sequence[ir.Local], span: Span) -> tuple[ir.Expr, ...]:
    """Arguments that pass these locals on."""
    passed: list[ir.Expr] = []
    for local in locals:
        params = tuple(ir.Local(f"x{n + 1}") for n in range(local.arity))
        use = ir.Ref(span, local, references(params, span))
        passed.append(ir.Lambda(span, params, use) if params else use)
    return tuple(passed)


def given(entry: Given) -> ir.Definition:
    span = entry.span
    params = tuple(ir.Local(f"x{n + 1}", arity) for n, arity in enumerate(entry.signature))
    if () in entry.values:
        return ir.Definition(entry.name, params, span, ir.Literal(span, entry.values[()]))
    key = primitive("<<,>>", references(params, span), span)
    table = ir.Literal(span, function(dict(entry.values.items())))
    return ir.Definition(entry.name, params, span, primitive("f[x]", (table, key), span))
