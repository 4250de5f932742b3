"""Unfold a formula over a trace into a circuit, and into the tree that the views show."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from riata.core.diagnostics import RiataError, Span
from riata.core.explanations import Operator, Subformula
from riata.explaining.ltl import atoms
from riata.explaining.ltl.atoms import Outcome, Vocabulary
from riata.explaining.ltl.circuit import (
    ALWAYS,
    FALSE,
    NEVER,
    TRUE,
    UNDECIDED,
    UNKNOWN,
    Circuit,
    Row,
    negated,
)
from riata.explaining.ltl.syntax import Formula, Node
from riata.explaining.ltl.timeline import Timeline
from riata.formats.problems import problem, too_large

MAX_VALUES = 10_000_000
"""Subformulas times positions."""

_OPERATORS = {
    "!": Operator.NOT,
    "&": Operator.AND,
    "|": Operator.OR,
    "->": Operator.IMPLIES,
    "<->": Operator.IFF,
    "xnor": Operator.IFF,
    "xor": Operator.XOR,
    "?": Operator.IF,
    "X": Operator.NEXT,
    "G": Operator.ALWAYS,
    "F": Operator.EVENTUALLY,
    "U": Operator.UNTIL,
    "V": Operator.RELEASE,
    "Y": Operator.PREVIOUS,
    "Z": Operator.WEAK_PREVIOUS,
    "H": Operator.HISTORICALLY,
    "O": Operator.ONCE,
    "S": Operator.SINCE,
    "T": Operator.TRIGGERED,
}
_COMPARISONS = {"=": Operator.IFF, "!=": Operator.XOR}
_DUALS = {
    Operator.OR: Operator.AND,
    Operator.ALWAYS: Operator.EVENTUALLY,
    Operator.RELEASE: Operator.UNTIL,
    Operator.WEAK_PREVIOUS: Operator.PREVIOUS,
    Operator.HISTORICALLY: Operator.ONCE,
    Operator.TRIGGERED: Operator.SINCE,
}
_VALUES = {False: FALSE, None: UNKNOWN, True: TRUE}
_CONSTANTS = {False: NEVER, None: UNDECIDED, True: ALWAYS}


class Atom(NamedTuple):
    text: str
    outcomes: list[Outcome]
    wires: Row
    """One for each step."""


class Unfolding:
    """Raises `RiataError` for a formula that cannot be evaluated."""

    def __init__(
        self, formula: Formula, span: Span, vocabulary: Vocabulary, loop: int | None
    ) -> None:
        self._formula, self._span, self._vocabulary, self._loop = formula, span, vocabulary, loop
        steps = len(vocabulary.trace.steps)
        period = 0 if loop is None else steps - loop
        passes = -(-_delay(formula.root, period) // period) if period else 0
        size = steps + passes * period
        if size * _count(formula.root) > MAX_VALUES:
            message = f"its subformulas have more than {MAX_VALUES:,} values on this trace"
            raise too_large(message, span)
        self.circuit = Circuit()
        self._time = Timeline(self.circuit, size, period)
        self.atoms: dict[str, Atom] = {}
        self._rows: dict[tuple[str, str], Row] = {}
        """Subformulas that are written alike share their gates."""
        self.root = self._row(formula.root)[0]

    @property
    def verdict(self) -> bool | None:
        return {TRUE: True, FALSE: False}.get(self.circuit.values[self.root])

    def tree(self, node: Node) -> Subformula:
        operator, text = _operator(node), self._text(node)
        values = self.circuit.letters(self._row(node))
        place = node.start, node.end
        if operator is not Operator.ATOM:
            operands = tuple(map(self.tree, node.operands))
            return Subformula(operator, text, values, operands, node.bounds, place=place)
        reads = tuple([outcome.reads for outcome in self.atoms[text].outcomes])
        return Subformula(operator, text, values, reads=reads if any(reads) else (), place=place)

    def _text(self, node: Node) -> str:
        return self._formula.text[node.start : node.end]

    def _row(self, node: Node) -> Row:
        # The symbol tells an invariant's implied G from its operand, whose text is the same.
        key = node.symbol, self._text(node)
        if key not in self._rows:
            if (operator := _operator(node)) is Operator.ATOM:
                self._rows[key] = self._time.stretch(self._atom(node), 0, self._time.size)
            else:
                self._rows[key] = self._apply(operator, node, list(map(self._row, node.operands)))
        return self._rows[key]

    def _atom(self, node: Node) -> Row:
        text = self._text(node)
        if refusal := atoms.refusal(node):
            raise RiataError(problem("formula", f"in {text}, {refusal}", self._span))
        outcomes = atoms.outcomes(node, self._vocabulary, self._formula.scope, self._loop)
        if any(outcome.reads for outcome in outcomes):
            wires = self.circuit.inputs([_VALUES[outcome.value] for outcome in outcomes])
        else:
            wires = [_CONSTANTS[outcomes[0].value]] * len(outcomes)
        self.atoms[text] = Atom(text, outcomes, wires)
        return wires

    def _apply(self, operator: Operator, node: Node, rows: list[Row]) -> Row:
        time, first = self._time, rows[0]
        both, either = self.circuit.both, self.circuit.either
        match operator:
            case Operator.NOT:
                return negated(first)
            case Operator.AND:
                return reduce(both, rows)
            case Operator.IMPLIES:
                return negated(both(first, negated(rows[1])))
            case Operator.IFF:
                return either(both(*rows), negated(either(*rows)))
            case Operator.XOR:
                return both(either(*rows), negated(both(*rows)))
            case Operator.IF:
                chosen = either(both(first, rows[1]), both(negated(first), rows[2]))
                # Branches that agree settle the value without the condition.
                return both(either(chosen, both(*rows[1:])), either(*rows[1:]))
            case Operator.NEXT:
                return time.next(first)
            case Operator.EVENTUALLY:
                bounds = node.bounds
                return time.eventually_within(first, *bounds) if bounds else time.eventually(first)
            case Operator.UNTIL:
                return time.until(*rows)
            case Operator.PREVIOUS:
                return [NEVER, *first[:-1]]
            case Operator.ONCE:
                return time.once_within(first, *node.bounds) if node.bounds else time.once(first)
            case Operator.SINCE:
                return time.since(*rows)
        return negated(self._apply(_DUALS[operator], node, list(map(negated, rows))))


def _operator(node: Node) -> Operator:
    if node.temporal and node.symbol in _COMPARISONS:
        return _COMPARISONS[node.symbol]
    return _OPERATORS.get(node.symbol, Operator.ATOM)


def _count(node: Node) -> int:
    return 1 if _operator(node) is Operator.ATOM else 1 + sum(map(_count, node.operands))


def _delay(node: Node, period: int) -> int:
    """For how many steps into the loop a subformula may still differ from pass to pass."""
    delay = max((_delay(operand, period) for operand in node.operands), default=0)
    if node.symbol in ("Y", "Z"):
        return delay + 1
    if node.symbol in ("O", "H", "S", "T"):
        return delay + (node.bounds[1] if node.bounds else period)
    return delay
