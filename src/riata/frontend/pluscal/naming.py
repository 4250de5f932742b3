"""Give distinct TLA+ names to things that the algorithm's scopes let share one.

The new names are those that the reference translator chooses, since invariants spell them out.
"""

from __future__ import annotations

from collections import Counter
from itertools import chain, repeat
from typing import NamedTuple

from riata.frontend.pluscal.tokens import Expr, Token, fault, substitute
from riata.frontend.pluscal.tree import (
    DEFAULT_VALUE,
    DONE,
    Algorithm,
    Binding,
    Routine,
    Statement,
    Step,
    blocks_of,
)
from riata.frontend.syntax.spelling import did_you_mean

_KINDS = ("variable", "label", "procedure", "process", "variable", "variable", "parameter")
_GLOBAL, _LABEL, _PROCEDURE, _PROCESS, _OF_PROCESS, _OF_PROCEDURE, _PARAMETER = range(7)
"""Of two things with one name, the lower is renamed, unless it is a global variable."""


class _Entry(NamedTuple):
    rank: int
    owner: Routine | None
    name: str


def make_names_distinct(algorithm: Algorithm) -> list[str]:
    """Returns a sentence for each new name."""
    entries = _entries(algorithm)
    in_use = Counter(entry.name for entry in entries)
    names: dict[_Entry, str] = {}
    report = []
    for entry in sorted(entries, key=lambda each: each.rank):
        name = entry.name
        owner = entry.owner.name.text if entry.owner and entry.owner is not algorithm.main else ""
        suffixes = chain("_", owner, repeat(str(entry.rank)))
        while entry.rank != _GLOBAL and in_use[name] > 1:
            in_use[name] -= 1
            name += next(suffixes)
            in_use[name] += 1
        names[entry] = name
        if name != entry.name:
            whose = f" of {owner}" if owner else ""
            report.append(f"The {_KINDS[entry.rank]} {entry.name}{whose} is called {name} here.")
    for routine in algorithm.routines:
        _Renamer(routine, names).rename()
    return report


def _entries(algorithm: Algorithm) -> list[_Entry]:
    own = ["pc", *(["stack"] if algorithm.procedures else [])]
    entries = [_Entry(_GLOBAL, None, name) for name in own]
    taken: dict[tuple[int, Routine | None, str], Token] = {}

    def enter(rank: int, owner: Routine | None, name: Token) -> None:
        space = rank if rank in (_LABEL, _PROCEDURE, _PROCESS) else _GLOBAL
        if name.text == DEFAULT_VALUE or (space == _GLOBAL and name.text in own):
            raise fault(f"the translation needs the name `{name.text}`", name, "choose another")
        for scope in (owner, None) if space == _GLOBAL else (owner,):
            if other := taken.get((space, scope, name.text)):
                message = f"there is already a {_KINDS[space]} `{name.text}`"
                raise fault(message, name, f"rename it, or the one on line {other.span.line}")
        taken[space, owner, name.text] = name
        entries.append(_Entry(rank, owner, name.text))

    for variable in algorithm.variables:
        enter(_GLOBAL, None, variable.name)
    for routine in algorithm.routines:
        if routine is not algorithm.main:
            enter(_PROCESS if routine.identity else _PROCEDURE, None, routine.name)
        for param in routine.params:
            enter(_PARAMETER, routine, param.name)
        for variable in routine.variables:
            enter(_OF_PROCESS if routine.identity else _OF_PROCEDURE, routine, variable.name)
        labels = [step.label for block in blocks_of(routine.body) for step in block.steps]
        for label in sorted(labels, key=lambda each: each.span.start):
            enter(_LABEL, routine, label)
    return entries


class _Renamer:
    def __init__(self, routine: Routine, names: dict[_Entry, str]) -> None:
        self._routine = routine
        self._names = names
        own = [(entry, name) for entry, name in names.items() if entry.owner is routine]
        self._labels = {entry.name: name for entry, name in own if entry.rank == _LABEL}
        self._variables = {e.name: name for e, name in own if e.rank != _LABEL and e.name != name}

    def rename(self) -> None:
        routine = self._routine
        rank = _PROCESS if routine.identity else _PROCEDURE
        routine.name = routine.name.spelt(self._outer(rank, routine.name.text))
        routine.params = list(map(self._binding, routine.params))
        routine.variables = list(map(self._binding, routine.variables))
        routine.marked = {self._labels[label]: sign for label, sign in routine.marked.items()}
        routine.calls = [self._outer(_PROCEDURE, name) for name in routine.calls]
        for block in blocks_of(routine.body):
            block.statements = list(map(self._statement, block.statements))
            block.steps = [
                Step(self._label(label), list(map(self._statement, statements)))
                for label, statements in block.steps
            ]

    def _outer(self, rank: int, name: str) -> str:
        return self._names.get(_Entry(rank, None, name), name)

    def _variable(self, name: Token) -> Token:
        return name.spelt(self._variables.get(name.text, name.text))

    def _label(self, label: Token) -> Token:
        if label.text != DONE and label.text not in self._labels:
            help = did_you_mean(label.text, [*self._labels, DONE])
            help = help or "a `goto` stays within its own process or procedure"
            raise fault(f"there is no label `{label.text}` here", label, help)
        return label.spelt(self._labels.get(label.text, DONE))

    def _expr(self, expr: Expr) -> Expr:
        def renamed(token: Token) -> Expr | None:
            name = self._variables.get(token.text)
            return (token._replace(text=name, row=0, column=0),) if name else None

        return substitute(expr, renamed) if self._variables else expr

    def _binding(self, binding: Binding) -> Binding:
        return Binding(self._variable(binding.name), self._expr(binding.value), binding.is_choice)

    def _statement(self, statement: Statement) -> Statement:
        new = statement.rewritten(self._expr)
        updates = (each._replace(variable=self._variable(each.variable)) for each in new.updates)
        new.updates = tuple(sorted(updates, key=lambda each: each.variable.text))
        new.then = new.then and self._statement(new.then)
        if new.kind == "goto":
            new.name = self._label(new.target)
        elif new.kind == "call":
            new.name = new.target.spelt(self._outer(_PROCEDURE, new.target.text))
        return new
