"""The predicates that a spec itself states: in its guards, its assignments and its invariants.

Definitions are unfolded, so each part of a formula is found both by its name and written out. A
bound variable becomes a hole. The guards of an action that mention one of its parameters also give
a predicate together, under an `\\E`, such as `\\E Q \\in Quorum : Q \\subseteq votes[n]`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Definition,
    Except,
    Expr,
    Let,
    Mapped,
    Op,
    Var,
    children,
)
from riata.core.values import Value
from riata.engines.inference.phrases import Meanings, Phrase, bound, entry, infix, negation
from riata.engines.inference.predicates import Cost, Predicate, Quorums
from riata.engines.inference.sorts import Sort, Sorts

_Ways = list[list[Phrase]]
"""For each way to satisfy an action, the guards that then hold."""

_MOST_VISITS = 20_000
_MOST_WAYS = 64
_LONG = 70
"""The characters from which a predicate counts as long."""


class Miner:
    """`elements` gives all that a set with no holes may ever hold, if that is known."""

    def __init__(self, sorts: Sorts, elements: Callable[[Phrase], list[Value] | None]) -> None:
        self._sorts, self._printer, self._elements = sorts, sorts.printer, elements
        self._domains: dict[str, Phrase] = {}
        self._ranges: dict[str, Sort | None] = {}
        self._found: dict[Phrase, int] = {}
        self._inside: list[Definition] = []
        self._visits = 0
        self._families: dict[str, None] = {}

    def read(self, formula: Expr) -> None:
        self._visits = 0
        self._formula(formula, {})

    def predicates(self) -> Iterator[Predicate]:
        """The shortest first."""
        seen: set[tuple[object, ...]] = set()
        for phrase, cost in sorted(self._found.items(), key=lambda each: len(each[0].outline)):
            while unsorted := [hole for hole in phrase.holes if not self._sort(hole)]:
                hole = max(unsorted, key=list(self._domains).index)
                phrase, cost = self._closure(hole, [phrase]), max(cost, Cost.COMPOUND)
            sorts = {hole: sort for hole in phrase.holes if (sort := self._sort(hole))}
            if (key := (phrase.outline, *sorts.values())) not in seen:
                seen.add(key)
                yield Predicate(phrase, sorts, Cost.LONG if len(phrase.outline) > _LONG else cost)

    def quorums(self) -> Iterator[Quorums]:
        """The sets of sets whose members the spec's guards range over."""
        seen = set()
        for hole in self._families:
            sort, family = self._sort(hole), self._domains[hole]
            sorts = {each: of for each in family.holes if (of := self._sort(each))}
            sets = [each for each in (sort.values if sort else ()) if type(each) is frozenset]
            members = self._sorts.around(frozenset().union(*sets)) if sets else None
            if members and len(sorts) == len(family.free) and family.outline not in seen:
                seen.add(family.outline)
                yield Quorums(family, sorts, members)

    def _sort(self, hole: str) -> Sort | None:
        if hole not in self._ranges:
            whole = self._domains[hole]
            while whole.free:
                outer = max(whole.free, key=list(self._domains).index)
                each = bound(Binds.MAP, [(_hole(outer), self._domains[outer])], whole)
                whole = Phrase(f"(UNION {each.text})", free=each.free)
            elements = self._elements(whole)
            self._ranges[hole] = self._sorts.around(elements) if elements else None
        return self._ranges[hole]

    def _note(self, phrase: Phrase | None, cost: int = Cost.SIMPLE) -> None:
        if phrase and self._domains.keys() >= phrase.free:
            is_negated = phrase.operator in ("~", "#", "\\notin")
            self._found.setdefault(negation(phrase) if is_negated else phrase, cost)

    def _closure(self, hole: str, guards: list[Phrase]) -> Phrase:
        for guard in guards if guards[1:] else ():  # `\E x : x = e /\ P(x)` is `P(e)`.
            for a, b in (guard.operands, guard.operands[::-1]) if guard.operator == "=" else ():
                if a.text == hole and hole not in b.free:
                    return infix("/\\", *(g.replace({hole: b}) for g in guards if g is not guard))
        return bound(Binds.EXISTS, [(_hole(hole), self._domains[hole])], infix("/\\", *guards))

    def _formula(self, expr: Expr, meanings: Meanings) -> _Ways:
        self._visits += 1
        if self._visits > _MOST_VISITS:
            return [[]]
        phrase, ways = self._printer.phrase(expr, meanings), [list[Phrase]()]
        name = expr.operator.name if isinstance(expr, Op) else ""
        is_simple = name not in ("/\\", "\\/", "=>", "<=>", "IF") and not isinstance(expr, Binder)
        if phrase and name == "\\subseteq" and phrase.operands[0].text in self._domains:
            self._families[phrase.operands[0].text] = None
        if name != "~":
            self._note(phrase, Cost.SIMPLE if is_simple else Cost.COMPOUND)
        match expr:
            case Let():
                return self._formula(expr.body, meanings)
            case Call():
                ways = self._unfolded(expr, meanings, self._formula) or ways
            case Binder():
                ways = self._binder(expr, meanings)
            case Op() if name == "/\\":
                for arg in expr.args:
                    more = self._formula(arg, meanings)
                    ways = [way + other for way in ways for other in more][:_MOST_WAYS]
                return ways
            case Op() if name == "IF":
                condition = self._formula(expr.args[0], meanings)[0]
                then, otherwise = (self._formula(arg, meanings) for arg in expr.args[1:])
                ways = [condition + way for way in then] + otherwise
            case Op() if name in ("\\/", "=>", "<=>", "~", "CASE"):
                each = [way for arg in expr.args for way in self._formula(arg, meanings)]
                ways = each if name == "\\/" else ways
            case Op(args=(Op(args=(Var() | Mapped() as target,)) as primed, value)) if (
                name == "=" and primed.operator.name == "'"
            ):
                self._assignment(self._printer.phrase(target, meanings), value, meanings)
                self._value(value, meanings)
            case _:
                for child in children(expr):
                    self._value(child, meanings)
        return [[phrase]] if phrase else ways

    def _unfolded(
        self, call: Call, meanings: Meanings, visit: Callable[[Expr, Meanings], _Ways | None]
    ) -> _Ways | None:
        for arg in call.args:
            self._value(arg, meanings)
        if call.definition in self._inside or call.definition.span.source.builtin:
            return None
        self._inside.append(call.definition)
        ways = visit(call.definition.body, self._printer.entering(call, meanings))
        self._inside.pop()
        return ways

    def _entering(self, binder: Binder, meanings: Meanings) -> tuple[Meanings, list[str]]:
        inner, holes = dict(meanings), []
        for each in binder.bounds:
            domain = self._printer.phrase(each.domain, meanings) if each.domain else None
            inner |= dict.fromkeys([each.local, *each.parts])
            if each.domain is None or domain is None or not self._domains.keys() >= domain.free:
                continue
            self._value(each.domain, meanings)
            whole, parts = self._printer.binding(each)
            inner |= parts
            self._domains |= {
                part.text: bound(Binds.MAP, [(whole, domain)], part) if each.parts else domain
                for part in parts.values()
            }
            holes += [] if each.parts else [whole.text]
            if each.parts or self._sort(whole.text):
                self._note(infix("\\in", whole, domain))
        return inner, holes

    def _binder(self, binder: Binder, meanings: Meanings) -> _Ways:
        inner, holes = self._entering(binder, meanings)
        ways = self._formula(binder.body, inner)
        ranges = [self._domains[hole].text for hole in holes]
        self._families |= dict.fromkeys(each for each in ranges if each in self._domains)
        if binder.kind is not Binds.EXISTS:
            return [[]]
        for way in ways:
            for hole in holes:
                if about := [guard for guard in way if hole in guard.free]:
                    self._note(self._closure(hole, about), Cost.COMPOUND)
            for hole in reversed(holes):
                if about := [guard for guard in way if hole in guard.free]:
                    way[:] = [guard for guard in way if hole not in guard.free]
                    way.append(self._closure(hole, about))
        return ways

    def _value(self, expr: Expr, meanings: Meanings) -> None:
        """Look for the conditions inside a value, and for neighbours such as `(i + 1) % N`."""
        self._visits += 1
        if self._visits > _MOST_VISITS:
            return
        name = expr.operator.name if isinstance(expr, Op) else ""
        parts = children(expr)
        if isinstance(expr, Call):
            self._unfolded(expr, meanings, self._value)
        elif isinstance(expr, Binder):
            inner, _ = self._entering(expr, meanings)
            is_value = expr.kind in (Binds.MAP, Binds.FUNCTION)
            (self._value if is_value else self._formula)(expr.body, inner)
        elif name in ("IF", "CASE"):
            for place, part in enumerate(parts):
                is_condition = place % 2 == 0 and place < len(parts) - 1
                (self._formula if is_condition else self._value)(part, meanings)
        elif name in ("/\\", "\\/", "=>", "~", "=", "#", "\\in", "\\notin", "<", "<=", ">", ">="):
            self._formula(expr, meanings)
        else:
            for part in parts:
                self._value(part, meanings)
            keys = expr.path if isinstance(expr, Except) else parts[1:] * (name == "f[x]")
            for key in keys:
                self._neighbour(self._printer.phrase(key, meanings))

    def _neighbour(self, key: Phrase | None) -> None:
        if key and len(key.free) == 1 and key.text not in key.free:
            (hole,) = key.free
            if hole in self._domains and (sort := self._sort(hole)):
                other = self._sorts.holes.new("j")
                self._domains[other.text], self._ranges[other.text] = sort.phrase, sort
                self._note(infix("=", other, key))

    def _assignment(self, target: Phrase | None, value: Expr, meanings: Meanings) -> None:
        """What holds just after it, unless it speaks of the old value."""
        if target is None:
            return
        if isinstance(value, Except):
            self._assignment(target, value.base, meanings)
            path = [self._printer.phrase(key, meanings) for key in value.path]
            if all(path):
                part = entry(target, list(filter(None, path)))
                self._assignment(part, value.value, {**meanings, value.old: part})
        elif isinstance(value, Op) and value.operator.name == "IF":
            for arm in value.args[1:]:
                self._assignment(target, arm, meanings)
        elif (phrase := self._printer.phrase(value, meanings)) and target.text not in phrase.text:
            self._note(infix("=", target, phrase), Cost.COMPOUND)
        elif phrase and phrase.operator == "\\cup" and phrase.operands[0].text == target.text:
            added = phrase.operands[1]
            if added.operator != "{%s}":
                self._note(infix("\\subseteq", added, target), Cost.COMPOUND)
            for element in added.operands if added.operator == "{%s}" else ():
                self._note(infix("\\in", element, target), Cost.COMPOUND)


def _hole(text: str) -> Phrase:
    return Phrase(text, free=frozenset([text]))
