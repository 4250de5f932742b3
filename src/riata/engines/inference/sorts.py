"""The constant sets over which lemmas may quantify, and the values that they may name.

A value has a name only if the spec gives it one, so no lemma mentions a member of a cfg's set.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from riata.core.diagnostics import RiataError
from riata.core.ir import Binder, Call, Expr, Level, Literal, Op, children, reachable
from riata.core.values import Boolean, ModelValue, Value, ordered, show
from riata.engines.inference.phrases import Binding, Holes, Phrase, Printer
from riata.engines.inference.units import Units
from riata.engines.symbolic.described import fits, is_described, listed
from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.unrolling import Unrolling
from riata.frontend.elaborate import RootScope
from riata.semantics.evaluate.scope import Context

_MOST_ELEMENTS = 32


@dataclass(frozen=True, eq=False)
class Sort:
    phrase: Phrase
    values: frozenset[Value]

    @cached_property
    def elements(self) -> list[Value]:
        return list(ordered(self.values))


class Sorts:
    def __init__(self, scope: RootScope, unrolling: Unrolling, roots: Sequence[Expr]) -> None:
        self.scope, self._encoder = scope, unrolling.encoder
        self.holes = Holes()
        self.printer = Printer(frozenset(scope.names), scope.constants, self.holes)
        self._sorts: dict[frozenset[Value], Sort] = {}
        self._sources: dict[Expr, Sort] = {}
        self._names: dict[Value, Phrase] = {}
        self.numbers: dict[Phrase, int] = {Phrase("0"): 0}
        """The integers that the spec mentions."""
        for name in scope.constants:
            with suppress(RiataError):
                self._note_declared(Phrase(name), self._constant(scope.expression(name)))
        members = {member for values in self._sorts for member in values}
        self.taken = frozenset([*scope.names, *(m.name for m in members if type(m) is ModelValue)])
        """The names that the spec and its cfg use."""
        declared, self._names = self._names, {}
        parts = list(reachable(*roots))
        bodies = {expr.definition.body for expr in parts if isinstance(expr, Call)}
        # A Toolbox model lists the members of a set by name, which does not single them out.
        listing = {part for body in bodies if _is_enumeration(body) for part in children(body)}
        for expr in parts:
            is_number = isinstance(expr, Literal) and expr not in bodies
            if is_number or (isinstance(expr, Call) and not expr.args and expr not in listing):
                self._note(expr, is_range=False)
        ranges = [b.domain for e in parts if isinstance(e, Binder) for b in e.bounds if b.domain]
        ranges += [e.args[0] for e in parts if isinstance(e, Op) and e.operator.name == "[S -> T]"]
        for domain in sorted(ranges, key=lambda each: not isinstance(each, Call)):
            self._note(domain, is_range=True)
        members = {member for values in self._sorts for member in values}
        self._names |= {value: name for value, name in declared.items() if value not in members}
        self.has_all_naturals = type(self._constant(scope.expression("(Nat)"))) is not frozenset
        """False if the cfg has put a finite set in place of `Nat`."""
        self.units = Units(roots, self._sources)

    def _note_declared(self, name: Phrase, value: Sym) -> None:
        if type(value) is int:
            self.numbers[name] = value
        elif type(value) in (ModelValue, str):
            self._names.setdefault(value, name)
        elif _is_sort(value):
            self._sorts.setdefault(value, Sort(name, value))

    def _note(self, expr: Expr, is_range: bool) -> None:
        facts = self._encoder.analysis[expr]
        if facts.level is not Level.CONSTANT or facts.free or facts.effect:
            return
        value, phrase = self._constant(expr), self.printer.phrase(expr, {})
        if phrase is None or (
            isinstance(expr, Call) and not is_range and phrase.text not in self.taken
        ):
            return
        if type(value) is int:
            self.numbers[phrase] = value
        elif type(value) is ModelValue and isinstance(expr, Call):
            self._names.setdefault(value, phrase)
        elif _is_sort(value) and (is_range or set(map(type, value)) <= {int, ModelValue}):
            self._sources[expr] = self._sorts.setdefault(value, Sort(phrase, value))

    def _constant(self, expr: Expr) -> Sym:
        encoder, blank = self._encoder, self._encoder.actions.blank

        def value() -> Sym:
            found = encoder.loose(expr, {}, Context(blank, blank, 0))
            is_small = is_described(found) and fits(found, _MOST_ELEMENTS)
            return listed(encoder.faults, found) if is_small else found

        found, faults = encoder.faults.apart(value)
        return None if faults else found

    @property
    def all(self) -> list[Sort]:
        return list(self._sorts.values())

    def exactly(self, values: Collection[Value]) -> Sort | None:
        return self._sorts.get(frozenset(values))

    def around(self, values: Collection[Value]) -> Sort | None:
        """The smallest that has all of these."""
        options = [sort for sort in self.all if sort.values.issuperset(values)]
        return min(options, key=lambda sort: len(sort.values), default=None)

    def _is_padded(self, sort: Sort) -> bool:
        """Whether it is another sort and some named values, as `Node \\cup {None}` is."""
        smaller = (each.values for each in self.all if each.values < sort.values)
        return any(self._names.keys() >= sort.values - each for each in smaller)

    def covering(self, values: Collection[Value]) -> tuple[list[Sort], list[Value]]:
        """Sorts that lie among these values or hold those with no name; and the other values."""
        rest, found = set(values), []
        for sort in sorted(self.all, key=lambda sort: -len(sort.values)):
            if sort.values <= rest and not self._is_padded(sort):
                found.append(sort)
                rest -= sort.values
        while unnamed := [each for each in ordered(frozenset(rest)) if not self.name(each)]:
            if not (wider := self.around(unnamed) or self.around(unnamed[:1])):
                break
            found.append(wider)
            rest -= wider.values
        return found, list(ordered(frozenset(rest)))

    def name(self, value: Value) -> Phrase | None:
        if value in self._names:
            return self._names[value]
        if type(value) in (int, str, Boolean) or value in ((), frozenset()):
            text = show(value)
            return Phrase(text, Binding.OPERATION if text[0] == "-" else Binding.CLOSED)
        return None

    def initial(self, sort: Sort) -> str:
        """A name for a variable that ranges over a sort."""
        letter = sort.phrase.text[0] if sort.phrase.text in self.taken else "i"
        if all(type(each) is frozenset for each in sort.values):
            return letter.upper() if sort.phrase.text in self.taken else "S"
        return letter.lower() if letter.isalpha() else "i"


def _is_sort(value: Sym) -> bool:
    is_small = type(value) is frozenset and 0 < len(value) <= _MOST_ELEMENTS
    return is_small and Boolean not in map(type, value)


def _is_enumeration(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.operator.name == "{,}"
