"""Range over a few random elements of a large constant set, instead of over all of it.

Only a set from which a step takes any one element is sampled, so every successor that is found is
a real one. If none is found, the step goes on to try the whole set.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from riata.core.ir import Binder, Binds, Call, Effect, Expr, Let, Level, Op, Operator
from riata.core.values import TRUE, Undefined, Value, ordered
from riata.semantics.evaluate import EvaluationError, Evaluator
from riata.semantics.library import OPERATORS, Host, sets

LARGE = 4096
"""Up to this many elements, enumerating in C is about as quick as drawing in Python."""
_DRAWN = 8


def description(domain: Expr, evaluate: Callable[[Expr], object]) -> tuple[Value, int] | None:
    """A finite set, unlisted if it can be, and its size. `evaluate` gives it its surroundings."""
    found: list[tuple[Value, int]] = []

    def note(of: Value) -> Value:
        if (size := sets.size(of)) is not None:
            found.append((of, size))
        return TRUE

    # The operand of a random choice is one that the evaluator does not list.
    probe = replace(OPERATORS["RandomElement"], function=note, effect=Effect.PURE)
    try:
        evaluate(Op(domain.span, probe, (domain,)))
    except (EvaluationError, Undefined):  # It is left to fail in a step, if one needs it.
        return None
    return found[0] if found else None


class Sampling:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._analysis = evaluator, evaluator.analysis
        self._sample = cache(self._sample_of)
        self._body = cache(self.action)
        self.sampled: list[Expr] = []
        """The sets that have been replaced so far."""

    def action(self, expr: Expr) -> Expr:
        """The same object, if there is nothing to sample. A disjunction is left alone, since one
        side could keep the whole of the other from ever being tried.
        """
        if self._analysis[expr].level is not Level.ACTION:
            return expr
        match expr:
            case Call(definition=callee) if not self._analysis.is_recursive(callee):
                if (body := self._body(callee.body)) is not callee.body:
                    return replace(expr, definition=replace(callee, body=body))
            case Let() if (body := self.action(expr.body)) is not expr.body:
                return replace(expr, body=body)
            case Binder(kind=Binds.EXISTS):
                return self._exists(expr)
            case Op() if (args := self._operands(expr)) != expr.args:
                return replace(expr, args=args)
        return expr

    def _exists(self, expr: Binder) -> Expr:
        domains = [bound.domain and self._sample(bound.domain) for bound in expr.bounds]
        body = self.action(expr.body)
        if body is expr.body and domains == [bound.domain for bound in expr.bounds]:
            return expr
        bounds = [replace(b, domain=domain) for b, domain in zip(expr.bounds, domains, strict=True)]
        return replace(expr, bounds=tuple(bounds), body=body)

    def _operands(self, expr: Op) -> tuple[Expr, ...]:
        match expr.operator.name, expr.args:
            case "/\\", conjuncts:
                return tuple(map(self.action, conjuncts))
            case "IF", (condition, *arms):
                return (condition, *map(self.action, arms))
            case "\\in", (element, among):
                return (element, self._sample(among))
        return expr.args

    def _sample_of(self, domain: Expr) -> Expr:
        facts = self._analysis[domain]
        if facts.level is not Level.CONSTANT or facts.effect or facts.free:
            return domain
        whole, size = description(domain, self._evaluator.value) or ((), 0)
        if size <= LARGE:
            return domain
        self.sampled.append(domain)
        listed = ordered(whole) if isinstance(whole, frozenset) else ()

        def draw(host: Host) -> Value:
            if listed:
                return frozenset(host.random.sample(listed, _DRAWN))
            element = OPERATORS["RandomElement"].function
            assert element
            return frozenset([element(host, whole) for _ in range(_DRAWN)])

        return Op(domain.span, Operator("a sample", 0, draw, Effect.VARIES))
