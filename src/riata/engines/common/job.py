"""A model made ready to search: its formulas numbered, and its surroundings set up."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from random import Random
from typing import NamedTuple

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Effect, Expr, Level, Literal, Model, Named, Op, reachable
from riata.core.values import Value, function
from riata.engines.common.extent import SAMPLING
from riata.engines.common.options import Options
from riata.engines.common.planning import plan
from riata.engines.common.run_records import specification
from riata.engines.common.symmetry import Symmetry
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import OPERATORS, Host
from riata.semantics.library.registers import WITNESSES

_COUNTERS = ("diameter", "distinct", "generated", "queue", "stats")


class Group(IntEnum):
    """The part that a formula plays in a search. The C runtime uses the same numbers."""

    INIT = 0
    NEXT = 1
    INITIAL = 2
    INVARIANT = 3
    STEP = 4
    CONSTRAINT = 5
    ACTION_CONSTRAINT = 6
    STATE_ATOM = 7
    STEP_ATOM = 8
    TRIGGER = 9
    VIEW = 10
    ASSUMPTION = 11

    @property
    def is_of_steps(self) -> bool:
        return self in (Group.STEP, Group.ACTION_CONSTRAINT, Group.STEP_ATOM)


class Formula(NamedTuple):
    number: int
    group: Group
    name: str
    expr: Expr


def effects_of(model: Model) -> dict[str, Effect]:
    """The built-in operators with an effect that the model may reach."""
    return {operator.name: operator.effect for operator in model.operators if operator.effect}


class Job:
    """Each attempt at a model has a job of its own, so that attempts share no state."""

    def __init__(self, model: Model, options: Options, print: Callable[[str], None]) -> None:
        self.model, self.options = model, options
        self.warnings = list(model.warnings)
        self.host = Host(
            print=print,
            allow_exec=options.allow_exec,
            workers=options.workers or cores(),
            check_deadlock=model.check_deadlock,
            seed=options.seed or 0,
        )
        self.evaluator = Evaluator(model, self.host)
        self.lock = threading.Lock()
        """Held by a worker while it uses the host or the evaluator."""
        self.formulas: list[Formula] = []
        self.groups: dict[Group, list[Formula]] = {}
        self.symmetry: Symmetry | None = None

    def prepare(self) -> None:
        """The part of setting up that evaluates the spec, and so may fail or be cancelled."""
        model = self.model
        self.plan = plan(model, self.evaluator)
        self.warnings += self.plan.warnings
        for group, members in self._members().items():
            first = len(self.formulas)
            self.formulas += [
                Formula(first + i, group, named.name, named.expr) for i, named in enumerate(members)
            ]
            self.groups[group] = self.formulas[first:]
        searched = [f.expr for f in self.formulas if f.group is not Group.ASSUMPTION]
        effect = max((self.evaluator.analysis[expr].effect for expr in searched), default=0)
        self.repeatable = effect < Effect.VARIES
        """Whether a formula of the search has the same value each time it is evaluated."""
        used = [expr for expr in reachable(*searched) if isinstance(expr, Op)]
        self.draws = any(expr.operator.name in SAMPLING for expr in used)
        """Whether a step may depend on the random numbers that `random_for` gives."""
        self.sets_registers = any(expr.operator.name == "TLCSet" for expr in used)
        self.reads_counters = any(map(may_read_counter, used))
        self.stepwise = self.reads_counters or bool(model.possible)
        """Whether each successor, even a stuttering one, is checked as soon as it is found."""
        if self.sets_registers:
            self.host.workers = 1  # Registers make the result depend on the order of the search.
        if model.possible:
            self.host.registers[WITNESSES] = function({each.name: 0 for each in model.possible})
        self.host.specification = cache(self._specification)
        self._prepare_symmetry()

    def _specification(self) -> Value:
        actions = self.evaluator.action_tree.actions if self.model.next else ()
        return specification(self.model, self.plan, actions)

    def _members(self) -> dict[Group, tuple[Named, ...]]:
        model, checks = self.model, self.plan
        witnessed: dict[bool, list[Named]] = {False: [], True: []}
        for item in model.possible:
            is_action = self.evaluator.analysis[item.expr].level is Level.ACTION
            witnessed[is_action].append(_counting(item))
        return {
            Group.INIT: (Named("the initial predicate", model.init),) if model.init else (),
            Group.NEXT: (Named("the next-state action", model.next),) if model.next else (),
            Group.INITIAL: checks.initial,
            Group.INVARIANT: checks.invariants,
            Group.STEP: checks.steps,
            Group.CONSTRAINT: (*model.constraints, *witnessed[False]),
            Group.ACTION_CONSTRAINT: (*model.action_constraints, *witnessed[True]),
            Group.STATE_ATOM: tuple(Named("a temporal formula", e) for e in checks.state_atoms),
            Group.STEP_ATOM: tuple(Named("a temporal formula", e) for e in checks.step_atoms),
            Group.TRIGGER: checks.triggers,
            Group.VIEW: (model.view,) if model.view else (),
            Group.ASSUMPTION: model.assumptions,
        }

    def _prepare_symmetry(self) -> None:
        declared = self.model.symmetry
        if declared and self.plan.obligations:
            self.warnings.append(
                Diagnostic(
                    "symmetry-unused",
                    f"SYMMETRY {declared.name} is left out, because it could hide a violation "
                    "of a liveness property",
                    declared.expr.span,
                    help="to use it, check the safety properties in a run of their own",
                )
            )
        elif declared:
            self.symmetry = Symmetry.of(declared, self.evaluator)

    def random_for(self, parent: int) -> Random:
        """The numbers drawn while exploring one state, so that a replay can draw them again."""
        return Random(f"{self.host.seed}/{parent}")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_read_counter(use: Op) -> bool:
    if use.operator.name != "TLCGet":
        return False
    key = use.args[0]
    return not isinstance(key, Literal) or key.value in _COUNTERS


def _counting(possible: Named) -> Named:
    """A constraint that rules out nothing, and counts where the predicate holds."""
    span = possible.expr.span
    count = Op(span, OPERATORS["Witness"], (Literal(span, possible.name),))
    return Named(possible.name, Op(span, OPERATORS["=>"], (possible.expr, count)))
