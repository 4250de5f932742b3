"""The entry to code generation, and what its parts share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.ir import Call, Definition, Effect, Expr, Level, Operator, Variable
from riata.core.ir.action_tree import Node
from riata.core.values import Value
from riata.engines.compiled.codegen.actions import Actions
from riata.engines.compiled.codegen.calls import Calls
from riata.engines.compiled.codegen.choices import Choices
from riata.engines.compiled.codegen.described import Described
from riata.engines.compiled.codegen.estimates import Estimates
from riata.engines.compiled.codegen.expressions import Expressions
from riata.engines.compiled.codegen.frames import (
    PART,
    Function,
    Slot,
    Unit,
    block,
    nested,
    unsupported,
)
from riata.engines.compiled.codegen.goals import DIVIDED, TRUTH, VALUE, Goal, Want, ending
from riata.engines.compiled.codegen.names import Names
from riata.engines.compiled.codegen.parts import Parts, whole, with_origin
from riata.engines.compiled.codegen.scope import Scope, States, inputs
from riata.engines.compiled.codegen.updates import Updates
from riata.engines.compiled.native import FALLBACKS
from riata.engines.compiled.programs import Program
from riata.semantics.evaluate import Evaluator
from riata.semantics.evaluate.folding import Folding
from riata.semantics.library import OPERATORS

_WORTH_REMEMBERING = 25
_MOST_INPUTS = 6
_MOST_EXPRESSIONS = 500_000
"""Inlining can multiply a spec. Past this, the C would take minutes to compile."""


class Key(NamedTuple):
    """C for one input of a result."""

    word: str
    part: str | None = None
    """The same with its origin, if it is part of a state whose reading is recorded."""


class Generator:
    def __init__(
        self, evaluator: Evaluator, word: Callable[[Value], int], records: bool = True
    ) -> None:
        """A search `records` what the code reads. A simulation does not, and takes offers."""
        self.records, emit = records, "rt_emit" if records else "rt_offer"
        self._emitting = Goal(Want.STEPS, then=ending(f"({emit}(w,w->action),0)"), action=0)
        self._evaluator = evaluator
        self.model, self.analysis, self._word = evaluator.model, evaluator.analysis, word
        self._cancel_token, self._written = evaluator.cancel_token, 0
        self.unit = Unit()
        self.fold = Folding(self.analysis)
        self.estimates = Estimates(self.analysis)
        self.names = Names(self)
        self.parts = Parts(self)
        self.updates = Updates(self)
        self.choices = Choices(self)
        self.calls = Calls(self)
        self.expressions = Expressions(self)
        self.described = Described(self)
        self.actions = Actions(self)
        self._formulas: list[Function] = []
        self._constants: dict[Expr, str] = {}
        self._sites: list[Span] = []
        self._action_numbers: dict[Definition | None, int] = {None: 0}
        self._branches: dict[Expr, int] = {}
        self._host_operations: list[Operator | Call] = [OPERATORS[name] for name in FALLBACKS]

    # The formulas that the runtime calls, numbered in the order in which they are added.

    def _formula(self) -> Scope:
        function = Function(self.unit, "V")
        self._formulas.append(function)
        return Scope(function, {}, States(function.parameter("const V*"), function.parameter("V*")))

    def add_value(self, expr: Expr) -> None:
        scope = self._formula()
        scope.function.body = self.value(expr, scope)

    def add_test(self, expr: Expr) -> None:
        scope = self._formula()
        scope.function.body = f"BOOL({self.write(expr, scope, DIVIDED if self.records else TRUTH)})"

    def add_relation(self, expr: Expr, initial: bool) -> None:
        scope = self._formula()
        if initial:
            goal = replace(self._emitting, action=None)
            scope.function.body = f"(w->action=0,{self.write(expr, scope.prime(), goal)})"
        else:
            scope.function.body = self.write(expr, scope, self._emitting)

    def add_fallbacks(self, actions: Sequence[Expr]) -> None:
        """Each action is tried only if those before it offered no successor."""
        scope = self._formula()
        codes = [self.write(action, scope, self._emitting) for action in actions]
        scope.function.body = "||rt_has_offers(w)||".join(f"({code})" for code in codes)

    def program(self) -> Program:
        table = "".join(f"{function.name}," for function in self._formulas)
        source = (
            f'#include "riata.h"\n{self.unit.render()}\n'
            f"#if !SHARE\nEXPORT Formula*const riata_formulas[]={{{table}0}};\n#endif\n"
        )
        actions = list(self._action_numbers)
        return Program(
            source,
            len(self._constants),
            self._sites,
            actions,
            list(self._branches),
            self._host_operations,
        )

    # Translation

    def value(self, expr: Expr, scope: Scope) -> str:
        return self.write(expr, scope, VALUE)

    def test(self, expr: Expr, scope: Scope) -> str:
        return self.write(expr, scope, TRUTH)

    def write(self, expr: Expr, scope: Scope, goal: Goal) -> str:
        self._written += 1
        if self._written > _MOST_EXPRESSIONS:
            raise unsupported("its C would be too large", expr.span)
        if self._cancel_token.signalled:
            self._cancel_token.check()
        if goal.want is Want.STEPS:
            return self.actions.solve(expr, scope, goal)
        if goal.assigns:
            return self.updates.assigned(goal.assigns, expr, scope)
        if goal.want is Want.PART:
            return self.parts.write(expr, scope)
        if not goal.is_whole:
            return self.described.write(expr, scope, goal)
        if (value := self.fold(expr)) is not None:
            return self.as_goal(self.literal(value), goal)
        if self.estimates.is_constant(expr):
            return self.as_goal(self._constant(expr), goal)
        return self.expressions.write(expr, scope, goal)

    @staticmethod
    def as_goal(value: str, goal: Goal) -> str:
        return f"TRUTH({value})" if goal.want is Want.TRUTH else value

    def literal(self, value: Value) -> str:
        return f"{self._word(value)}u"

    def _constant(self, expr: Expr) -> str:
        named = isinstance(expr, Call) and not expr.args
        body = expr.definition.body if isinstance(expr, Call) and named else expr
        if body not in self._constants:
            function = Function(self.unit, "V")
            function.parameter("const V*")
            function.parameter("V*")
            self._constants[body] = f"CONSTANT({len(self._constants)},{function.name})"
            scope = Scope(function, {}, States(), remembered=frozenset())
            if isinstance(expr, Call) and self.analysis[body].effect >= Effect.VARIES:
                function.body = self.host(expr, "0", [])
            else:
                another = named and isinstance(body, Call) and not body.args
                write = self.write if another else self.expressions.write
                function.body = nested(write(body, scope, VALUE), "V", call=False)
        return self._constants[body]

    def site(self, span: Span) -> int:
        self._sites.append(span)
        return len(self._sites) - 1

    def action_node(self, expr: Expr) -> Node:
        return self._evaluator.action_tree.node(expr)

    def action_number(self, action: Definition) -> int:
        return self._action_numbers.setdefault(action, len(self._action_numbers))

    def note_branches(self, branches: Sequence[Expr]) -> None:
        """Have the code that is written from now on record which of these it takes."""
        self._branches = {branch: number for number, branch in enumerate(dict.fromkeys(branches))}

    def is_branch(self, expr: Expr) -> bool:
        return expr in self._branches

    def chosen(self, arm: Expr, code: str) -> str:
        return f"(w->taken[{self._branches[arm]}]=1,{code})" if arm in self._branches else code

    def chosen_if(self, arm: Expr, test: str) -> str:
        """A statement for an arm that has no code. `test` is evaluated until it is once true."""
        taken = f"w->taken[{self._branches.get(arm)}]"
        return f"if(!{taken}){taken}={test};" if arm in self._branches else ""

    def true_disjunct(self, disjunct: Expr, code: str) -> str:
        if disjunct not in self._branches:
            return code
        return f"({code}&&(w->taken[{self._branches[disjunct]}]=1))"

    def solved_disjunct(self, disjunct: Expr, code: str) -> str:
        if disjunct not in self._branches:
            return code
        before, stop = self.unit.fresh("b"), self.unit.fresh("r")
        note = f"w->taken[{self._branches[disjunct]}]|={before}^w->steps;"
        return block(f"u32 {before}=w->steps;int {stop}={code};{note}", stop)

    def host(self, operation: Operator | Call, level: str, args: list[str]) -> str:
        if operation not in self._host_operations:
            self._host_operations.append(operation)
        number = self._host_operations.index(operation)
        return f"rt_host(w,{number},{level},{len(args)},(V[]){{{','.join(args) or 0}}})"

    def remembering(
        self, expr: Expr, scope: Scope, goal: Goal, write: Callable[[Scope], str]
    ) -> str:
        """Look a costly result up by the words that it depends on, before computing it.

        Most steps change few variables, so most parts of an invariant have been seen before.
        The runtime stops looking at a site where it seldom finds anything.

        A recording has to see what is read. So it does without the result, except within a
        recursion, where that could be ruinous; there it reads the inputs whole.
        """
        if goal.want in (Want.STEPS, Want.PART) or self.estimates.cost(expr) < _WORTH_REMEMBERING:
            return write(scope)
        keys = self.keys(expr, scope, goal)
        if keys is None or scope.remembered == (words := frozenset(key.word for key in keys)):
            return write(scope)
        code = write(replace(scope, remembered=words))
        if not goal.divides and self.calls.is_in_recursion and self.estimates.recurses(expr):
            return self.recalled(expr.span, list(map(self.whole_key, keys)), code, goal.type)
        unless = "w->recording" if goal.divides or any(key.part for key in keys) else ""
        return self.recalled(expr.span, [key.word for key in keys], code, goal.type, unless=unless)

    @staticmethod
    def whole_key(key: Key) -> str:
        return whole(key.part) if key.part else key.word

    def keys(self, expr: Expr, scope: Scope, goal: Goal) -> list[Key] | None:
        """The words that decide a result, if they are known and few."""
        facts, slots = inputs(expr, scope.env, self.analysis)
        if facts.effect or facts.level is Level.TEMPORAL:
            return None
        states = scope.states
        now = frozenset[Variable]() if states.primed else facts.reads
        after = facts.reads_next | facts.reads if states.primed else facts.reads_next
        own = len(self.model.variables)
        mapped = range(own, self.model.slots)  # The slots after these hold a choice's arguments.
        reads = [(states.current, v.index) for v in now if v.index not in mapped]
        reads += [(states.next, v.index) for v in after if v.index < own or v in states.unknowns]
        held: set[Slot] = {*slots, *filter(None, [goal.operand])}
        if len(reads) + len(held) > _MOST_INPUTS:
            return None
        keys = []
        for vector, index in sorted(reads, key=_by_index):
            word, is_noted = f"{scope.read(vector)}[{index}]", self.records and index < own
            part = with_origin(word, index, vector is states.next or states.partial)
            keys.append(Key(word, part if is_noted else None))
        for slot in sorted(held, key=lambda slot: slot.name):
            word = scope.read(slot)
            keys.append(Key(f"(V){word}", word) if slot.type == PART else Key(word))
        return keys

    def recalled(
        self,
        span: Span,
        keys: list[str],
        code: str,
        type: str,
        always: bool = False,
        unless: str = "",
    ) -> str:
        pairs = [keys[start : start + 2] for start in range(0, _MOST_INPUTS, 2)]
        packed = ["|(u64)".join(pair) + ("<<32" if len(pair) == 2 else "") or "0" for pair in pairs]
        where = f"w,{self.site(span)},{','.join(packed)}"
        value = code if type == "V" else f"BOOL({code})"
        recall = "rt_recall_always" if always else "rt_recall"
        known = f"({unless}?0:{recall}({where}))" if unless else f"{recall}({where})"
        result = f"({known}?:rt_remember({where},{value}))"
        return result if type == "V" else f"({result}==TRUE)"


def _by_index(read: tuple[Slot | None, int]) -> tuple[str, int]:
    return (read[0].name if read[0] else "", read[1])
