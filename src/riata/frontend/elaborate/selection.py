"""References to a part of a definition: `Inv!2`, `Op(a)!label`, `Inv!(n)!1`.

The part becomes a definition of its own. Its parameters are those of the whole, then the variables
that are bound on the way down to it, so the rest of the front end sees an ordinary call.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from riata.core.diagnostics import RiataError, Span
from riata.frontend.elaborate.problems import arguments, error
from riata.frontend.elaborate.symbols import Defined, Imported, Symbol
from riata.frontend.syntax import tree

_INCOMPLETE = _ARM, _KEYS = "an arm of a CASE", "a list of keys"


def select(whole: Symbol, steps: Sequence[tree.Apply], span: Span, as_operator: bool) -> Symbol:
    if isinstance(whole, Imported):
        return Imported(whole.instance, select(whole.inner, steps, span, as_operator))
    if not isinstance(whole, Defined) or whole.body is None or whole.span.source.builtin:
        name = span.text.partition("!")[0]
        help = "`!` follows an instance or a definition; inequality is written  #"
        raise error("bad-selector", f"`{name}` has no parts to select", span, help)
    part = replace(whole, is_function=False)
    for step in steps:
        inner = _step(part, step)
        added = len(inner.params) - len(part.params)
        if len(step.args) != added and (step.args or not as_operator):
            raise _bad(step, f"takes {arguments(added)}, but is given {len(step.args) or 'none'}")
        part = replace(inner, name=f"{part.name}!{step.name}")
    if isinstance(part.body, tree.Apply) and part.body.name in _INCOMPLETE:
        raise _bad(steps[-1], f"gives {part.body.name}, so a further selector must follow")
    return part


def _bad(step: tree.Apply, reason: str) -> RiataError:
    return error("bad-selector", f"the selector `{step.span.text}` {reason}", step.span)


def _step(part: Defined, step: tree.Apply) -> Defined:
    body = part.body
    assert body is not None
    if step.name == ":":
        return part
    if step.name in ("()", "@"):
        body = _unlabelled(body)
        if not isinstance(body, tree.Binder | tree.Lambda):
            raise _bad(step, "needs an expression that binds variables")
        return _enter(part, body)
    if step.name in ("<<", ">>") or step.name.isdigit():
        return _operand(part, _unlabelled(body), step)
    if found := _labelled(part, step.name):
        return found
    if isinstance(body := _unlabelled(body), tree.Let):
        for unit in body.units:
            if isinstance(unit, tree.Definition) and unit.name.name == step.name:
                return replace(_enter(part, body), params=part.params + unit.params, body=unit.body)
    raise _bad(step, f"is neither a label nor a LET definition of `{part.name}`")


def _unlabelled(expr: tree.Expr) -> tree.Expr:
    while isinstance(expr, tree.Label):
        expr = expr.body
    return expr


def _enter(part: Defined, scope: tree.Binder | tree.Lambda | tree.Let) -> Defined:
    if isinstance(scope, tree.Let):
        return replace(part, lets=(*part.lets, scope), body=scope.body)
    bound = scope.names if isinstance(scope, tree.Binder) else scope.params
    return replace(part, params=part.params + bound, body=scope.body)


def _operands(expr: tree.Expr) -> Sequence[tree.Expr]:
    """The parts that are in the same scope as the whole."""
    match expr:
        case tree.Apply(name="CASE", args=args):
            arms = (args[index : index + 2] for index in range(0, len(args), 2))
            return [tree.Apply(expr.span, _ARM, arm, expr.span) for arm in arms]
        case tree.Apply(name="f[x]", args=args) if len(args) > 2:
            return [args[0], tree.Apply(expr.span, _KEYS, args[1:], expr.span)]
        case tree.Apply():
            return expr.args
        case tree.Path():
            return [arg for step in expr.steps for arg in step.args]
        case tree.Binder():
            return [bound.domain for bound in expr.bounds if bound.domain]
        case tree.Record():
            return expr.values
        case tree.Except():
            return [expr.base]
    return []


def _operand(part: Defined, body: tree.Expr, step: tree.Apply) -> Defined:
    operands = [body.body] if isinstance(body, tree.Let) else _operands(body)
    is_other = isinstance(body, tree.Apply) and body.name == _ARM and len(operands) == 1
    if step.name == ">>" and len(operands) + is_other != 2:
        raise _bad(step, "needs an expression with two operands")
    number = {"<<": 1, ">>": 2}.get(step.name) or int(step.name[:9])
    if is_other:
        if number == 1:
            raise _bad(step, "gives OTHER, which is not an expression")
        number -= 1
    if not 1 <= number <= len(operands):
        raise _bad(step, f"is out of range: `{part.name}` has {len(operands)} parts")
    if isinstance(body, tree.Let):
        return _enter(part, body)
    return replace(part, body=operands[number - 1])


def _labelled(part: Defined, name: str, outer: int | None = None) -> Defined | None:
    """The part under a label that no other label encloses. `outer` counts earlier parameters."""
    body = part.body
    assert body is not None
    outer = len(part.params) if outer is None else outer
    if isinstance(body, tree.Label):
        if body.name.name != name:
            return None
        bound = {param.name: param for param in part.params[outer:]}
        if sorted(param.name for param in body.params) != sorted(bound):
            message = f"the label must list the variables bound around it: {', '.join(bound)}"
            raise error("label-parameters", message, body.name.span)
        params = (*part.params[:outer], *(bound[param.name] for param in body.params))
        return replace(part, params=params, body=body.body)
    inner = [replace(part, body=operand) for operand in _operands(body)]
    if isinstance(body, tree.Binder | tree.Lambda | tree.Let):
        inner.append(_enter(part, body))
    return next((found for each in inner if (found := _labelled(each, name, outer))), None)
