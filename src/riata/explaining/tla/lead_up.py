"""The conditions under which a step came to an `Assert`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from riata.core.ir import Binder, Expr, Level, children, reachable
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.places import Use
from riata.explaining.tla.steps.derivation import Guard, picks_of
from riata.explaining.tla.steps.evidence import evidence
from riata.semantics.evaluate import AssertionFailed
from riata.semantics.evaluate.scope import Context


class LeadUp(NamedTuple):
    conditions: list[Guard]
    """Outermost first."""
    uses: list[Use]


def lead_up(behaviour: Behaviour, call: Site, at: Context) -> LeadUp:
    """Go down from the next-state action. Past a fold or a recursion, go up from the call."""
    relation, found = behaviour.model.next, list[Guard]()
    if not (relation and behaviour.steps and _reaches(behaviour, Site(relation, {}, at), call)):
        return LeadUp([], [])
    site = Site(relation, {}, at)
    while (site := behaviour.peel(site)).expr is not call.expr:
        parts = list(behaviour.instances(site)) if isinstance(site.expr, Binder) else site.operands
        reached = (index for index, part in enumerate(parts) if _reaches(behaviour, part, call))
        if (index := next(reached, None)) is None:
            break
        if isinstance(site.expr, Binder):
            picks = picks_of(site.expr, parts[index])
            found += [Guard(each.site) for each in picks if not behaviour.is_constant(each.site)]
        else:
            found += _before(behaviour, site, index)
        site = parts[index]
    read = [each.site for each in found]
    if site.expr is not call.expr:
        read.append(site)
        found += _enclosing(behaviour, call, site.expr)
    return LeadUp(found, [use for each in read for use in evidence(behaviour, each, {}).uses])


def _reaches(behaviour: Behaviour, site: Site, call: Site) -> bool:
    try:
        if behaviour.names.level(site.expr, site.env) >= Level.ACTION:
            behaviour.eval.actions.solve(*site, lambda next: False)
        else:
            behaviour.value(site)
    except AssertionFailed as error:
        return error.diagnostic.span == call.expr.span
    except (KeyError, *NO_VALUE):  # An operand may be an operator, or need an `@`.
        pass
    return False


def _before(behaviour: Behaviour, site: Site, index: int) -> Iterator[Guard]:
    """What is tested on the way to one operand."""
    earlier = site.operands[:index]
    if site.operator in ("IF", "CASE", "=>"):
        yield from (Guard(each, behaviour.test(each), is_branch=True) for each in earlier[::2])
    elif site.operator == "/\\":
        level = behaviour.names.level
        yield from (Guard(each) for each in earlier if level(each.expr, each.env) < Level.ACTION)


def _enclosing(behaviour: Behaviour, call: Site, root: Expr) -> list[Guard]:
    """The conditions around the call in its own definition, whose names it has all in scope."""
    assert behaviour.model.next
    parents = {child: expr for expr in reachable(behaviour.model.next) for child in children(expr)}
    found, expr = list[Guard](), call.expr
    while expr is not root and (parent := parents.get(expr)):
        with suppress(KeyError, *NO_VALUE):
            found[:0] = _before(behaviour, call.part(parent), children(parent).index(expr))
        expr = parent
    return found
