"""Turn loops, jumps, calls and nested labels into assignments to `pc` and `stack`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from riata.core.diagnostics import Span
from riata.frontend.pluscal.macros import check_arguments
from riata.frontend.pluscal.tokens import Expr, fault, made
from riata.frontend.pluscal.tree import (
    DONE,
    FELL_OFF,
    Algorithm,
    Binding,
    Block,
    Routine,
    Statement,
    Step,
    Update,
)
from riata.frontend.syntax.spelling import did_you_mean

_CALLER = "Head(stack)"


def make_actions(algorithm: Algorithm) -> None:
    """Fill in the `actions` of each routine, and add to its `calls` those of its callees."""
    procedures = {each.name.text: each for each in algorithm.procedures}
    for routine in algorithm.routines:
        end = FELL_OFF if routine in algorithm.procedures else DONE
        routine.actions = _Control(algorithm, procedures, routine).steps(routine.body.steps, end)
    if algorithm.processes:
        reached = {name: _reached(each, procedures) for name, each in procedures.items()}
        for name, procedure in procedures.items():
            procedure.calls = reached[name]
        for process in algorithm.processes:
            indirect = (callee for name in process.calls for callee in reached.get(name, ()))
            process.calls = list(dict.fromkeys([*process.calls, *indirect]))


def _reached(caller: Routine, procedures: dict[str, Routine]) -> list[str]:
    found = list(caller.calls)
    for name in found:
        found += [callee for callee in procedures[name].calls if callee not in found]
    return [name for name in procedures if name in found]


def _assignment(span: Span, values: Iterable[tuple[str, Expr | str]]) -> Statement:
    updates = (
        Update(made(name, span)[0], (), made(value, span) if isinstance(value, str) else value)
        for name, value in sorted(values, key=lambda pair: pair[0])
    )
    return Statement(":=", span, updates=tuple(updates))


def _jump(span: Span, label: str) -> Statement:
    return _assignment(span, [("pc", f'"{label}"')])


def _restored(variables: Iterable[Binding]) -> list[tuple[str, Expr | str]]:
    return [(each.name.text, f"{_CALLER}.{each.name.text}") for each in variables]


class _Control:
    def __init__(
        self, algorithm: Algorithm, procedures: dict[str, Routine], routine: Routine
    ) -> None:
        self._algorithm = algorithm
        self._procedures = procedures
        self._routine = routine

    def steps(self, steps: list[Step], after: str) -> list[Step]:
        following = [*(step.label.text for step in steps), after][1:]
        return [each for pair in zip(steps, following, strict=True) for each in self._step(*pair)]

    def _step(self, step: Step, after: str) -> list[Step]:
        label, (first, *rest) = step
        if first.kind == "while":
            [body] = first.blocks
            statements, inner = self._ended(body.statements, _entry(body, label.text), label.span)
            nested = self.steps(body.steps, label.text) + inner
            others, later = self._ended(rest, after, first.span)
            if "".join(token.text for token in first.exprs[0]) not in ("TRUE", "(TRUE)"):
                blocks = Block(statements), Block(others)
                statements = [Statement("if", first.span, first.exprs, blocks)]
                nested += later
        else:
            statements, nested = self._ended(step.statements, after, label.span)
        if self._algorithm.has_pc:
            guard = Statement("await", label.span, (made(f'pc = "{label.text}"', label.span),))
            statements = [guard, *statements]
        return [Step(label, statements), *nested]

    def _ended(
        self, statements: list[Statement], after: str, span: Span
    ) -> tuple[list[Statement], list[Step]]:
        """The statements as the end of a step, and the steps that start inside them."""
        ended, nested, runs_on = self._ending(statements, after)
        if runs_on and self._algorithm.has_pc:
            ended = [*ended, _jump(statements[-1].span if statements else span, after)]
        return ended, nested

    def _ending(
        self, statements: list[Statement], after: str
    ) -> tuple[list[Statement], list[Step], bool]:
        """The same, but if no path through them sets `pc`, that is said and left to the caller."""
        if not statements:
            return [], [], True
        *before, last = statements
        match last.kind:
            case "goto":
                return [*before, _jump(last.span, last.target.text)], [], False
            case "return":
                return [*before, *self._return(last)], [], False
            case "call":
                return [*before, *self._call(last, after)], [], False
        if not last.blocks:
            return statements, [], True
        endings = [self._ending(block.statements, _entry(block, after)) for block in last.blocks]
        runs_on = all(ending[2] for ending in endings) and not last.has_labels
        for block, (ended, _, is_open) in zip(last.blocks, endings, strict=True):
            needs_jump = is_open and not runs_on
            block.completed = ended + [_jump(last.span, _entry(block, after))] * needs_jump
        own = [self.steps(block.steps, after) for block in last.blocks]
        inner = [ending[1] for ending in endings]
        if last.kind == "if":
            groups = [*own, *inner]
        else:
            groups = [group for pair in zip(inner, own, strict=True) for group in pair]
        flat = replace(last, blocks=tuple(Block(block.completed or []) for block in last.blocks))
        return [*before, flat], [step for group in groups for step in group], runs_on

    def _procedure_left(self, statement: Statement) -> Routine:
        if self._routine not in self._algorithm.procedures:
            raise fault("`return` is not in a procedure", statement.span, "write  goto Done")
        return self._routine

    def _return(self, statement: Statement) -> list[Statement]:
        procedure = self._procedure_left(statement)
        restored = _restored([*procedure.variables, *procedure.params])
        values = [("pc", f"{_CALLER}.pc"), *restored, ("stack", "Tail(stack)")]
        return [_assignment(statement.span, [value]) for value in values]

    def _call(self, call: Statement, after: str) -> list[Statement]:
        name, then = call.target.text, call.then
        callee = self._procedures.get(name)
        if callee is None:
            help = did_you_mean(name, self._procedures)
            if any(macro.name.text == name for macro in self._algorithm.macros):
                help = "it is a macro; leave out `call`"
            raise fault(f"there is no procedure `{name}`", call.target, help)
        check_arguments(call, callee)
        values: list[tuple[str, Expr | str]] = [
            (param.name.text, arg) for param, arg in zip(callee.params, call.exprs, strict=True)
        ]
        if then is None or then.kind == "goto":
            values.append(_pushed(callee, f'"{then.target.text if then else after}"', "stack"))
        elif (caller := self._procedure_left(then)) is not callee:
            values += _restored(caller.variables)
            values.append(_pushed(callee, f"{_CALLER}.pc", "Tail(stack)"))
        assignments = [_assignment(call.span, values)] if values else []
        assignments += [_assignment(call.span, [(v.name.text, v.value)]) for v in callee.variables]
        return [*assignments, _jump(call.span, callee.body.steps[0].label.text)]


def _entry(block: Block, otherwise: str) -> str:
    """Where control goes after the statements before a block's first label."""
    return block.steps[0].label.text if block.steps else otherwise


def _pushed(callee: Routine, back: str, below: str) -> tuple[str, str]:
    saved = [each.name.text for each in (*callee.variables, *callee.params)]
    fields = [f'procedure |-> "{callee.name.text}"', f"pc |-> {back}"]
    fields += [f"{name} |-> {name}" for name in saved]
    return "stack", "<<[" + ",\n   ".join(fields) + f"]>>\n\\o {below}"
