"""The value of an atom at every step of a trace, and the variables that it reads there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property, reduce
from typing import Any, NamedTuple

from riata.core.explanations import Part
from riata.core.trace import Trace
from riata.core.values import ModelValue, Value
from riata.explaining.ltl import arithmetic
from riata.explaining.ltl.arithmetic import Unknown, Unlisted, apply, integer, truth
from riata.explaining.ltl.syntax import Node, identifiers

_BOOLEANS = {"TRUE": True, "FALSE": False}
State = Mapping[str, Value]


class Outcome(NamedTuple):
    value: bool | None
    reads: tuple[Part, ...]
    trouble: str | None = None
    """Why there is no value."""


class Vocabulary:
    """The names that a trace gives a meaning."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.variables = frozenset(trace.variables)
        self.by_identifier: dict[str, list[str]] = {}
        for variable in trace.variables:
            for identifier in identifiers(variable):
                self.by_identifier.setdefault(identifier, []).append(variable)

    def __contains__(self, word: object) -> bool:
        return word in self.by_identifier or word in self.symbols

    @cached_property
    def symbols(self) -> frozenset[str]:
        values: set[Value] = set()
        for step in self.trace.steps:
            values.update(step.state.values())
        return frozenset(value.name for value in values if type(value) is ModelValue)


def outcomes(atom: Node, vocabulary: Vocabulary, scope: str, loop: int | None) -> list[Outcome]:
    """One for each step. Steps that agree on the atom's variables share one evaluation."""
    words = {node.word for node in _nodes(atom)}
    names = {name for word in words for name in vocabulary.by_identifier.get(word, ())}
    states = [step.state for step in vocabulary.trace.steps]
    following = [*states[1:], {} if loop is None else states[loop]]
    seen = (states, following) if "next" in words else (states,)
    columns = [[state.get(name) for state in rows] for rows in seen for name in names]
    keys = list(zip(*columns, strict=True)) if columns else [()] * len(states)
    known = {
        key: _Evaluation(vocabulary, scope, states[step], following[step]).of(atom)
        for key, step in dict(zip(keys, range(len(states)), strict=True)).items()
    }
    return [known[key] for key in keys]


def refusal(atom: Node) -> str | None:
    """Why this atom cannot be evaluated at any step, if that is so."""
    if atom.temporal:
        return "a temporal operator stands where a value is needed"
    for node in _nodes(atom):
        if node.symbol == "call" and node.word not in arithmetic.ARITIES:
            return f"the function {node.word} is not supported"
        if node.symbol == "call" and arithmetic.ARITIES[node.word] not in (
            None,
            len(node.operands),
        ):
            return f"{node.word} has the wrong number of arguments"
    return None


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += node.operands


class _Evaluation:
    def __init__(self, vocabulary: Vocabulary, scope: str, state: State, following: State) -> None:
        self._vocabulary, self._scope = vocabulary, scope
        self._states = state, following
        self._reads: dict[tuple[str, bool], None] = {}
        self._unlisted: str | None = None

    def of(self, atom: Node) -> Outcome:
        try:
            value, trouble = truth(self._value(atom, False)), None
            if self._unlisted and not self._reads:
                # In `name = symbol`, the name is far likelier a variable than a second symbol.
                raise Unknown(f"the trace does not give {self._unlisted}")
        except Unknown as unknown:
            value, trouble = None, str(unknown)
        reads = tuple(Part(name, (), name, primed) for name, primed in self._reads)
        return Outcome(value, reads, trouble)

    def _value(self, node: Node, primed: bool) -> Any:
        symbol, operands = node.symbol, node.operands
        if symbol == "number":
            return arithmetic.number(node.word)
        if symbol in ("name", ".", "index"):
            return self._lookup(node, primed)
        if symbol == "?":
            return self._value(
                operands[1 if truth(self._value(operands[0], primed)) else 2], primed
            )
        if symbol == "esac":
            raise Unknown("no branch of the case applies")
        if symbol == "call" and node.word == "next":
            if primed:
                raise Unknown("next is inside next")
            return self._value(operands[0], True)
        values = [self._value(operand, primed) for operand in operands]
        if symbol in ("&", "|"):
            return reduce(lambda left, right: apply(symbol, left, right), values)
        return apply(node.word or symbol, *values)

    def _lookup(self, node: Node, primed: bool) -> Any:
        if node.word in _BOOLEANS:
            return _BOOLEANS[node.word]
        written = self._name(node, primed)
        name = self._scope + written
        if name in self._vocabulary.variables:
            self._reads[name, primed] = None
            if name not in self._states[primed]:
                raise Unknown(f"the trace does not give {name} there")
            return arithmetic.from_trace(self._states[primed][name])
        if node.symbol != "name":
            raise Unknown(f"the trace does not give {name}")
        if written in self._vocabulary.symbols:
            return ModelValue(written)
        self._unlisted = self._unlisted or written
        return Unlisted(written)

    def _name(self, node: Node, primed: bool) -> str:
        if node.symbol == "name":
            return node.word
        if node.symbol == ".":
            return f"{self._name(node.operands[0], primed)}.{node.word}"
        if node.symbol == "index":
            index = integer(self._value(node.operands[1], primed))
            if index.bit_length() > 64:
                raise Unknown("an index is out of range")
            return f"{self._name(node.operands[0], primed)}[{index}]"
        raise Unknown("only a name can have a field or an index")
