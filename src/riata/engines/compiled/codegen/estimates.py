"""Measures of expressions that decide what to inline, evaluate early and remember."""

from __future__ import annotations

from collections import Counter

from riata.core.ir import (
    Analysis,
    Binder,
    Call,
    Definition,
    Enabled,
    Except,
    Expr,
    Let,
    Level,
    Local,
    Op,
    Record,
    Ref,
    children,
)

Name = Local | Definition

INLINE_SIZE = 14
"""The most nodes in a definition that is written out at each call."""
_ROUNDS = 5  # The guess at how often a loop runs.
_COSTLY = 200
_LOOPING = {"SUBSET", "[S -> T]", "Seq", "\\subseteq", "FoldLeft"}
_NEEDS_FIRST = {"/\\", "\\/", "=>", "CASE", "\\in", "\\notin", "\\subseteq", "Assert"}
_NEEDS_ALL = {"~", "<=>", "=", "#", "f[x]", "DOMAIN"}


class Estimates:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._sizes: dict[Expr, int] = {}
        self._costs: dict[Expr, int] = {}
        self._recursing: dict[Expr, bool] = {}
        self._needs: dict[Definition, frozenset[Name]] = {}
        self._uses: dict[Expr, Counter[Name]] = {}

    def is_constant(self, expr: Expr) -> bool:
        facts = self._analysis[expr]
        return facts.level is Level.CONSTANT and not facts.effect and not facts.free

    def size(self, expr: Expr) -> int:
        """About how much C the expression makes."""
        if expr not in self._sizes:
            size = 1
            if not self.is_constant(expr):
                size += sum([self.size(child) for child in children(expr)])
                size += 6 if isinstance(expr, Binder | Except) else 0
                if isinstance(expr, Call) and self.is_small(expr.definition):
                    size += self.size(expr.definition.body)
                if isinstance(expr, Let):
                    size += INLINE_SIZE
            self._sizes[expr] = size
        return self._sizes[expr]

    def is_small(self, definition: Definition) -> bool:
        recursive = self._analysis.is_recursive(definition)
        return not recursive and self.size(definition.body) <= INLINE_SIZE

    def cost(self, expr: Expr) -> int:
        """About how many steps the expression takes, if its set is asked for a member."""
        if expr not in self._costs:
            parts = [0 if self.is_constant(c) else self.cost(c) for c in children(expr)]
            cost = 1 + sum(parts)
            match expr:
                case Call() if self._analysis.is_recursive(expr.definition):
                    cost += _COSTLY
                case Call():
                    cost += self.cost(expr.definition.body)
                case Binder():
                    cost += (parts[-1] + 2) * _ROUNDS ** len(expr.bounds)
                case Op() if expr.operator.name in _LOOPING:
                    cost = (cost + 4) * _ROUNDS
                case Record(is_set=True):
                    cost += _ROUNDS * len(parts)
                case Enabled():
                    cost += 20
            self._costs[expr] = min(cost, 1 << 20)
        return self._costs[expr]

    def recurses(self, expr: Expr) -> bool:
        if expr not in self._recursing:
            inner = children(expr)
            found = isinstance(expr, Call) and self._analysis.is_recursive(expr.definition)
            inner += (expr.definition.body,) if isinstance(expr, Call) else ()
            self._recursing[expr] = not self.is_constant(expr) and (
                found or any(map(self.recurses, inner))
            )
        return self._recursing[expr]

    def uses(self, expr: Expr) -> Counter[Name]:
        """How often each name is written in an expression."""
        if expr not in self._uses:
            found = self._uses[expr] = Counter[Name]()
            pending = [expr]
            while pending:
                node = pending.pop()
                pending.extend(children(node))
                if isinstance(node, Ref | Call):
                    found[node.local if isinstance(node, Ref) else node.definition] += 1
                elif isinstance(node, Let):
                    pending.extend(definition.body for definition in node.definitions)
        return self._uses[expr]

    def needed_by(self, definition: Definition) -> frozenset[Name]:
        """The names whose values are sure to be asked for if the body has a value."""
        if definition not in self._needs:
            # Assume that a recursive call needs every argument, and retract until that is true.
            assumed = frozenset[Name](definition.params)
            while True:
                known = len(self._needs)
                self._needs[definition] = assumed
                found = self.needed(definition.body)
                if assumed <= found or not self._analysis.is_recursive(definition):
                    break
                assumed &= found
                while len(self._needs) > known:
                    self._needs.popitem()
            self._needs[definition] = found
        return self._needs[definition]

    def _all(self, exprs: tuple[Expr, ...]) -> frozenset[Name]:
        return frozenset[Name]().union(*[self.needed(expr) for expr in exprs])

    def needed(self, expr: Expr) -> frozenset[Name]:
        match expr:
            case Ref():
                return frozenset([expr.local])
            case Call(definition=callee):
                if not callee.params and not callee.nested:
                    return frozenset()
                inner = self.needed_by(callee)
                args = tuple(a for p, a in zip(callee.params, expr.args, strict=True) if p in inner)
                return (inner - set(callee.params)) | self._all(args) | {callee}
            case Let():
                return self.needed(expr.body)
            case Binder():
                return self._all(children(expr)[:-1])
            case Record(is_set=False):
                return self._all(expr.values)
            case Except():
                return self._all((expr.base, *expr.path))
            case Op():
                return self._needed_by_operator(expr)
        return frozenset()

    def _needed_by_operator(self, expr: Op) -> frozenset[Name]:
        name, args = expr.operator.name, expr.args
        if name == "IF":
            return self.needed(args[0]) | (self.needed(args[1]) & self.needed(args[2]))
        if name == "f[x]" and not isinstance(args[0], Ref | Op):
            return self.needed(args[1])  # The function may be applied at that point alone.
        if name == "DOMAIN" and not isinstance(args[0], Ref | Op):
            return frozenset()
        if name == "FoldLeft":
            return self._all(args[1:])
        if name in ("\\in", "\\notin") and isinstance(args[1], Ref):
            return self._all(args)
        if name in _NEEDS_FIRST:
            return self._all(args[:1])
        return self._all(args) if expr.operator.function or name in _NEEDS_ALL else frozenset()
