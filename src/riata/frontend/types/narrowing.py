"""What tests such as `m.type = "2a"` say about the records that an expression may be."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from riata.core import ir
from riata.core.values import ModelValue, Value
from riata.frontend.types.nodes import Label, Test


class Fact(NamedTuple):
    path: Hashable
    """Equal for expressions that are written alike."""
    test: Test


Facts = frozenset[Fact]
Tests = frozenset[Test]


def path(expr: ir.Expr) -> Hashable:
    match expr:
        case ir.Literal():
            return ("literal", expr.value)
        case ir.Var() | ir.Mapped():
            return expr.variable
        case ir.Ref() if not expr.args:
            return expr.local
        case ir.Call():
            return (expr.definition, *map(path, expr.args))
        case ir.Op() if expr.operator.name in ("f[x]", "'", "Head"):
            return (expr.operator.name, *map(path, expr.args))
    return expr


def about(facts: Facts, subject: Hashable) -> Tests:
    return frozenset(fact.test for fact in facts if fact.path == subject)


class Narrowing:
    def __init__(self, open: Collection[ir.Definition]) -> None:
        self._open = open
        self._known: dict[tuple[ir.Expr, bool], Facts] = {}
        self._tests: dict[tuple[ir.Expr, bool], Tests] = {}

    def _unfolded(self, expr: ir.Expr) -> ir.Expr:
        seen = set()
        while isinstance(expr, ir.Call) and not expr.args and expr not in seen:
            if expr.definition in self._open:
                break
            seen.add(expr)
            expr = expr.definition.body
        return expr

    def literal(self, expr: ir.Expr) -> Value | None:
        """Its value, if that is written out. A constant without one stands for itself."""
        expr = self._unfolded(expr)
        if isinstance(expr, ir.Call) and expr.definition in self._open and not expr.args:
            return ModelValue(expr.definition.name)
        return expr.value if isinstance(expr, ir.Literal) else None

    def label(self, key: ir.Expr) -> Label | None:
        value = self.literal(key)
        return value if isinstance(value, str | int) else None

    def tags(self, expr: ir.Expr, is_set: bool) -> frozenset[Value] | None:
        """The string or model value that it is, or those that it lists."""
        expr, value = self._unfolded(expr), self.literal(expr)
        values: Iterable[Value | None] = [value]
        if is_set and isinstance(expr, ir.Op) and expr.operator.name == "{,}":
            values = map(self.literal, expr.args)
        elif is_set:
            values = value if isinstance(value, frozenset) else [None]
        listed = list(values)
        tags = [each for each in listed if isinstance(each, str | ModelValue)]
        return frozenset(tags) if len(tags) == len(listed) else None

    def tested(self, expr: ir.Expr) -> Fact | None:
        """What it says, if it compares a field with tags."""
        if not isinstance(expr, ir.Op) or expr.operator.name not in ("=", "#", "\\in", "\\notin"):
            return None
        is_set = expr.operator.name in ("\\in", "\\notin")
        for field, other in (expr.args,) if is_set else (expr.args, expr.args[::-1]):
            field = self._unfolded(field)
            if isinstance(field, ir.Op) and field.operator.name == "f[x]":
                label, values = self.label(field.args[1]), self.tags(other, is_set)
                if label is not None and values:
                    holds = expr.operator.name in ("=", "\\in")
                    return Fact(path(field.args[0]), Test(label, values, holds))
        return None

    def known(self, formula: ir.Expr, truth: bool) -> Facts:
        """What follows if the formula has this value."""
        if (formula, truth) not in self._known:
            self._known[formula, truth] = frozenset()  # For a recursive definition.
            self._known[formula, truth] = self._derive(formula, truth)
        return self._known[formula, truth]

    def _derive(self, formula: ir.Expr, truth: bool) -> Facts:
        if fact := self.tested(formula):
            return frozenset([Fact(fact.path, fact.test._replace(holds=fact.test.holds == truth))])
        match formula:
            case ir.Op(operator=ir.Operator(name="~")):
                return self.known(formula.args[0], not truth)
            case ir.Op(operator=ir.Operator(name="/\\" | "\\/" as name)) if formula.args:
                parts = [self.known(arg, truth) for arg in formula.args]
                return frozenset().union(*parts) if truth == (name == "/\\") else _either(parts)
            case ir.Let():
                return self.known(formula.body, truth)
            case ir.Call():
                facts = self.known(formula.definition.body, truth)
                if not formula.args:
                    return facts
                passed = zip(formula.definition.params, formula.args, strict=True)
                return frozenset(
                    Fact(path(arg), test) for param, arg in passed for test in about(facts, param)
                )
        return frozenset()

    def passed(self, expr: ir.Expr, is_set: bool = False) -> Tests:
        """The tests by which it was chosen, or by which its elements were."""
        if (expr, is_set) not in self._tests:
            self._tests[expr, is_set] = frozenset()  # For a recursive definition.
            self._tests[expr, is_set] = self._selected(expr, is_set)
        return self._tests[expr, is_set]

    def _selected(self, expr: ir.Expr, is_set: bool) -> Tests:
        match expr:
            case ir.Binder() if expr.kind is (ir.Binds.FILTER if is_set else ir.Binds.CHOOSE):
                bound = expr.bounds[0]
                tests = about(self.known(expr.body, True), bound.local)
                return tests | self.passed(bound.domain, True) if bound.domain else tests
            case ir.Op(operator=ir.Operator(name="\\" | "\\cap")) if is_set:
                return self.passed(expr.args[0], True)
            case ir.Let():
                return self.passed(expr.body, is_set)
            case ir.Call():
                return self.passed(expr.definition.body, is_set)
        return frozenset()


def _either(cases: list[Facts]) -> Facts:
    """What holds in each case: a field has one of the values that some case allows."""
    facts = cases[0]
    for case in cases[1:]:
        facts = (facts & case) | {
            Fact(one.path, one.test._replace(values=one.test.values | other.test.values))
            for one in _tightest(facts)
            for other in _tightest(case)
            if (one.path, one.test.label) == (other.path, other.test.label)
        }
    return facts


def _tightest(facts: Facts) -> list[Fact]:
    """For each field, one fact with the values that it may still have."""
    allowed: dict[tuple[Hashable, Label], frozenset[Value]] = {}
    for subject, (label, values, holds) in facts:
        if holds:
            allowed[subject, label] = allowed.get((subject, label), values) & values
    return [Fact(subject, Test(label, left, True)) for (subject, label), left in allowed.items()]
