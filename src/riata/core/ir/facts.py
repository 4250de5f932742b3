"""What an expression depends on, found once and shared by the engines."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from riata.core.ir.nodes import (
    Binder,
    Call,
    Definition,
    Effect,
    Enabled,
    Except,
    Expr,
    Fairness,
    Lambda,
    Local,
    Mapped,
    Op,
    Ref,
    Var,
    Variable,
    children,
)

_TEMPORAL = {"[]", "<>", "~>", "-+->", "\\AA", "\\EE"}
_SUBSCRIPTED = {"UNCHANGED", "[A]_v", "<<A>>_v"}  # Their last argument is also read primed.


class Level(IntEnum):
    CONSTANT = 0
    STATE = 1
    ACTION = 2
    TEMPORAL = 3


class Facts(NamedTuple):
    """Upper bounds on what evaluating an expression may touch, through all that it calls."""

    level: Level = Level.CONSTANT
    """Its level if every free local is a constant."""
    plain: frozenset[Local] = frozenset()
    """The free locals that it reads in the current state."""
    primed: frozenset[Local] = frozenset()
    enabled: frozenset[Local] = frozenset()
    """The free locals that it mentions under `ENABLED`."""
    reads: frozenset[Variable] = frozenset()
    reads_next: frozenset[Variable] = frozenset()
    effect: Effect = Effect.PURE

    @property
    def free(self) -> frozenset[Local]:
        return (
            self.plain | self.primed | self.enabled if self.primed or self.enabled else self.plain
        )

    def prime(self) -> Facts:
        level = Level.ACTION if self.level is Level.STATE else self.level
        return Facts(
            level, primed=self.free, reads_next=self.reads | self.reads_next, effect=self.effect
        )

    def enable(self) -> Facts:
        reads = self.reads | self.reads_next  # A guess at `x'` starts from `x`.
        return Facts(Level.STATE, enabled=self.free, reads=reads, effect=self.effect)

    def without(self, bound: Iterable[Local]) -> Facts:
        names = frozenset(bound)
        free = self.plain - names, self.primed - names, self.enabled - names
        return Facts(self.level, *free, self.reads, self.reads_next, self.effect)


_NOTHING = Facts()


def join(parts: Iterable[Facts]) -> Facts:
    total = _NOTHING
    for part in parts:
        if total is _NOTHING:
            total = part
        elif part is not _NOTHING:
            total = Facts(
                max(total.level, part.level),
                total.plain | part.plain,
                total.primed | part.primed,
                total.enabled | part.enabled,
                total.reads | part.reads,
                total.reads_next | part.reads_next,
                max(total.effect, part.effect),
            )
    return total


class Analysis(dict[Expr, Facts]):
    """`analysis[expr]` gives the facts of any expression, computed on first use."""

    def __init__(self) -> None:
        super().__init__()
        self.recursive: set[Definition] = set()
        """The definitions met so far that can call themselves."""
        self._settled: set[Definition] = set()
        self._assumed: dict[Definition, Facts] = {}

    def __missing__(self, expr: Expr) -> Facts:
        facts = self[expr] = self._compute(expr)
        return facts

    def is_recursive(self, definition: Definition) -> bool:
        self._of_body(definition)
        return definition in self.recursive

    def _of_body(self, definition: Definition) -> Facts:
        if definition in self._assumed:
            return self._assumed[definition]
        if definition not in self._settled:
            for group, cyclic in _call_groups(definition, self._settled):
                if cyclic:
                    self._solve(group)
                self._settled.update(group)
        return self[definition.body]

    def _solve(self, group: list[Definition]) -> None:
        """Find the least facts of mutually recursive definitions, by iteration."""
        self.recursive.update(group)
        self._assumed = dict.fromkeys(group, _NOTHING)
        while True:
            known = len(self)
            found = {member: self[member.body] for member in group}
            if found == self._assumed:
                break
            self._assumed = found
            while len(self) > known:  # These rest on an assumption that was too small.
                self.popitem()
        self._assumed = {}

    def _compute(self, expr: Expr) -> Facts:
        parts = [self[child] for child in children(expr)]
        match expr:
            case Op():
                return _of_operator(expr, parts)
            case Var():
                return Facts(Level.STATE, reads=frozenset([expr.variable]))
            case Mapped():
                return join([*parts, Facts(Level.STATE, reads=frozenset([expr.variable]))])
            case Ref():
                return join([*parts, Facts(plain=frozenset([expr.local]))])
            case Call():
                return self._of_call(expr, parts)
            case Lambda():
                return parts[0].without(expr.params)
            case Binder():
                names = [name for bound in expr.bounds for name in (bound.local, *bound.parts)]
                facts = join(parts).without(names)
                temporal = expr.kind.value in _TEMPORAL
                return facts._replace(level=Level.TEMPORAL) if temporal else facts
            case Except():
                return join(parts).without([expr.old])
            case Enabled():
                return parts[0].enable()
            case Fairness():
                facts = join([*parts, parts[0].prime(), join(parts).enable()])
                return facts._replace(level=Level.TEMPORAL)
        return join(parts)

    def _of_call(self, call: Call, args: list[Facts]) -> Facts:
        params = call.definition.params
        body = self._of_body(call.definition)
        if not (params or call.definition.nested) and body.level is Level.CONSTANT:
            return _NOTHING  # A constant is evaluated once, so its uses have no effect.
        parts = [body.without(params) if params else body]
        for param, arg in zip(params, args, strict=True):
            if param in body.primed:
                parts.append(arg.prime())
            if param in body.enabled:
                parts.append(arg.enable())
            # An unused argument still has to be in scope.
            if param in body.plain or param not in body.free:
                parts.append(arg)
        for operator in filter(self.primes_parameter, call.args):
            assert isinstance(operator, Lambda)
            only_enabled = self[operator.body].primed.isdisjoint(operator.params)
            parts.append(join(parts).enable() if only_enabled else join(parts).prime())
        return join(parts)

    def primes_parameter(self, arg: Expr) -> bool:
        """Whether `arg` is an operator that primes whatever it is applied to."""
        if not isinstance(arg, Lambda):
            return False
        body = self[arg.body]
        return not (body.primed | body.enabled).isdisjoint(arg.params)


def _of_operator(expr: Op, parts: list[Facts]) -> Facts:
    name, effect = expr.operator.name, expr.operator.effect
    if name == "'":
        return parts[0].prime()
    if name in _SUBSCRIPTED:
        parts.append(parts[-1].prime())
    elif name == "\\cdot":
        parts.append(join(parts).prime())
    elif name in _TEMPORAL:
        parts.append(Facts(Level.TEMPORAL))
    if effect:
        level = Level.STATE if effect is Effect.STATEFUL else Level.CONSTANT
        parts.append(Facts(level, effect=effect))
    return join(parts)


def _callees(definition: Definition) -> list[Definition]:
    found, pending = [], [definition.body]
    while pending:
        expr = pending.pop()
        if isinstance(expr, Call):
            found.append(expr.definition)
        pending.extend(children(expr))
    return found


def _call_groups(root: Definition, done: set[Definition]) -> list[tuple[list[Definition], bool]]:
    """The strongly connected parts of the call graph, callees first, and whether each is a cycle.

    This is Tarjan's algorithm. SciPy has it, but takes longer to import than most specs to check.
    """
    groups: list[tuple[list[Definition], bool]] = []
    stack: list[Definition] = []
    place: dict[Definition, int] = {}
    closed: set[Definition] = set()

    def visit(definition: Definition) -> int:
        low = own = place[definition] = len(stack)
        stack.append(definition)
        callees = _callees(definition)
        for callee in callees:
            if callee not in done and callee not in closed:
                low = min(low, place[callee] if callee in place else visit(callee))
        if low == own:
            group = stack[own:]
            del stack[own:]
            closed.update(group)
            groups.append((group, len(group) > 1 or definition in callees))
        return low

    visit(root)
    return groups
