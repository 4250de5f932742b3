"""The levels that the operators of TLA+ itself accept and give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from riata.core.diagnostics import Span
from riata.core.ir import Binds, Level
from riata.frontend.elaborate.problems import error
from riata.frontend.syntax import tree

KINDS = {
    Level.CONSTANT: "a constant",
    Level.STATE: "an expression that depends on variables",
    Level.ACTION: "an action (it has primes)",
    Level.TEMPORAL: "a temporal formula",
}

_STATE, _ACTION, _TEMPORAL = Level.STATE, Level.ACTION, Level.TEMPORAL
_FIXED = {
    "'": (_ACTION, (_STATE,)),
    "UNCHANGED": (_ACTION, (_STATE,)),
    "ENABLED": (_STATE, (_ACTION,)),
    "\\cdot": (_ACTION, (_ACTION, _ACTION)),
    "[A]_v": (_ACTION, (_ACTION, _STATE)),
    "<<A>>_v": (_ACTION, (_ACTION, _STATE)),
    "WF_": (_TEMPORAL, (_STATE, _ACTION)),
    "SF_": (_TEMPORAL, (_STATE, _ACTION)),
    "[]": (_TEMPORAL, (_TEMPORAL,)),
    "<>": (_TEMPORAL, (_TEMPORAL,)),
    "~>": (_TEMPORAL, (_TEMPORAL, _TEMPORAL)),
    "-+->": (_TEMPORAL, (_TEMPORAL, _TEMPORAL)),
}
"""The level of the result, and the highest level of each operand."""
_CONNECTIVES = {"/\\", "\\/", "=>", "<=>"}
_ACCEPT_TEMPORAL = {*_CONNECTIVES, "~", "IF", "CASE"}
_SUBSCRIPTED = {"[]": ("[A]_v", "[][A]_vars"), "<>": ("<<A>>_v", "<><<A>>_vars")}


def level_of_builtin(name: str, operands: Sequence[Level], span: Span) -> Level:
    if name not in _FIXED:
        level = max(operands, default=Level.CONSTANT)
        if level is _TEMPORAL and name not in _ACCEPT_TEMPORAL:
            raise error("level", f"`{name}` cannot be applied to a temporal formula", span)
        return level
    level, limits = _FIXED[name]
    for operand, limit in zip(operands, limits, strict=True):
        if operand > limit:
            if name == "'":
                raise error("level", f"{KINDS[operand]} cannot be primed", span)
            raise error("level", f"`{name}` cannot be applied to {KINDS[operand]} here", span)
    return level


def check_mixing(name: str, args: Sequence[tree.Expr], levels: Sequence[Level], span: Span) -> None:
    """Refuse a temporal formula that could tell a stuttering step from no step."""
    if _ACTION not in levels:
        return
    action = args[levels.index(_ACTION)]
    if name in _SUBSCRIPTED:
        form, example = _SUBSCRIPTED[name]
        if not (isinstance(action, tree.Apply) and action.name == form):
            message = f"`{name}` is applied to an action that is not of the form {form}"
            raise error("level", message, span, f"write  {example}")
    elif name in ("~>", "-+->"):
        raise error("level", f"`{name}` cannot be applied to an action", action.span)
    elif name in _CONNECTIVES and _TEMPORAL in levels:
        help = "an action enters a temporal formula as  [][A]_vars  or  <><<A>>_vars"
        raise error("level", f"`{name}` joins this action to a temporal formula", action.span, help)


def check_binder(binder: tree.Binder, domains: Mapping[tree.Expr, Level], body: Level) -> None:
    for domain, level in domains.items():
        if level is _TEMPORAL:
            raise error("level", "a temporal formula is not a set to range over", domain.span)
        if level is _ACTION and body is _TEMPORAL:
            message = "a temporal formula cannot be quantified over a set that has primes"
            raise error("level", message, domain.span)
    if body is _TEMPORAL and binder.kind in (Binds.CHOOSE, Binds.FILTER, Binds.MAP):
        raise error("level", "a temporal formula cannot be used as a value", binder.body.span)
