"""Why fairness does not rule out the loop of a counterexample."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from riata.core.explanations import Operator
from riata.core.ir import Fairness
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.facts import listed
from riata.explaining.tla.guards import Blocked, blocked
from riata.explaining.tla.narration import Narrator
from riata.explaining.tla.places import Use
from riata.explaining.tla.proofs import Prover
from riata.explaining.tla.providers import Providers, changes_any, effects
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate.scope import PartialState


class FairnessNotes(NamedTuple):
    notes: list[str]
    """The condition that matters most comes first."""
    uses: list[Use]
    """What keeps that condition's action disabled."""
    is_at_fault: bool = False
    """Whether an action that would help is enabled in the loop, and only fairness is missing."""


class _Idle(NamedTuple):
    """A condition whose action is not taken in the loop."""

    condition: Term
    on: list[int]
    """The steps at which the action is enabled."""
    step: int
    """One at which it is not."""
    cases: list[Blocked]
    helps: bool
    """Whether it would change something that the failure rests on."""

    @property
    def uses(self) -> list[Use]:
        return [use for case in self.cases[:1] for atom in case.guard.atoms() for use in atom.uses]


def fairness_account(behaviour: Behaviour, narrator: Narrator, causes: list[Use]) -> FairnessNotes:
    assert behaviour.loop is not None
    loop = range(behaviour.loop, behaviour.last + 1)
    conditions = [
        condition
        for expr in behaviour.model.fairness
        for condition in _conditions(Term(behaviour, expr, {}))
    ]
    if broken := [_text(each) for each in conditions if each.value(0) is False]:
        note = f"This is no behaviour of the spec, because it breaks {listed(broken)}."
        return FairnessNotes([note], [], True)
    causes = [use for use in causes if use.step in loop]
    taken, other, idle = [], [], []
    for condition in conditions:
        if not isinstance(condition.expr, Fairness):
            other.append(cut(_text(condition)))
        elif any(condition.fairness_atoms[1].value(each) for each in loop):
            taken.append(cut(_text(condition)))
        else:
            idle.append(_idle(condition, loop, causes))
    idle.sort(key=lambda each: (not each.on, not each.helps, -_progress(each)))
    notes = [_excused(each, loop, narrator) for each in idle[:1]]
    uses = idle[0].uses if idle else []
    neglected, helps = _neglected(behaviour, loop, bool(conditions), [*causes, *uses])
    is_at_fault = bool(neglected) and (not idle or (helps and not idle[0].on))
    is_at_fault &= helps or len(loop) == 1
    notes.insert(0 if is_at_fault else len(notes), neglected)
    if rest := [cut(_text(each.condition)) for each in idle[1:]]:
        met = "is met: its action is" if len(rest) == 1 else "are met: each action is"
        notes.append(f"{listed(rest, 3)} {met} disabled at some step of the loop.")
    if taken:
        met = "is met, because its action is" if len(taken) == 1 else "are met: each action is"
        notes.append(f"{listed(taken, 3)} {met} taken in the loop.")
    if other:
        notes.append(f"The behaviour also satisfies {listed(other, 3)}.")
    is_at_fault |= bool(idle and idle[0].on and idle[0].helps)
    return FairnessNotes([note for note in notes if note], uses, is_at_fault)


def _idle(condition: Term, loop: range, causes: list[Use]) -> _Idle:
    behaviour, enabled = condition.behaviour, condition.fairness_atoms[0]
    on = [each for each in loop if enabled.value(each)]
    step = next(each for each in loop if each not in on)
    proof = Prover().prove(enabled, step).reasons[0]
    would = effects(behaviour, proof.term.site(step))
    helps = changes_any(behaviour, would, [use for use in causes if use.step == step])
    return _Idle(condition, on, step, [] if proof.is_atom else blocked(proof), helps)


def _progress(idle: _Idle) -> int:
    return idle.cases[0].progress if idle.cases else -1


def _conditions(term: Term) -> Iterator[Term]:
    if term.operator in (Operator.SAME, Operator.AND):
        for operand in term.operands(0):
            yield from _conditions(operand)
    else:
        yield term


def _text(condition: Term) -> str:
    return with_values(condition.behaviour, condition.site(0))


def _excused(idle: _Idle, loop: range, narrator: Narrator) -> str:
    condition, on, step, cases, _ = idle
    why = "it would change nothing"
    if cases:
        why = f"{cases[0].action if len(cases) > 1 else 'it'} {cases[0].need(narrator)}"
    start = f"{_text(condition)} is met, because its action is"
    if on:
        return (
            f"{start} disabled at step {step}: {why}. "
            f"It is enabled at step {on[0]}, so strong fairness (SF) would rule this loop out."
        )
    if cases and (who := Providers(condition.behaviour, step).of(cases[0].guard, cases[0].action)):
        why += f"; {who}"
    where = f"at step {step}" if len(loop) == 1 else f"throughout the loop; at step {step}"
    return f"{start} disabled {where}{':' * (len(loop) == 1)} {why}."


def _neglected(
    behaviour: Behaviour, loop: range, has_fairness: bool, wanted: list[Use]
) -> tuple[str, bool]:
    """The actions that could leave the loop at any time, and whether they change what is wanted."""
    variables = behaviour.model.variables
    always: list[str] | None = None
    helpful = set()
    for step in loop:
        state = behaviour.contexts[step].state[: len(variables)]
        taken, enabled = str(behaviour.action_from(step)), []
        uses = [use for use in wanted if use.step == step]
        for way in behaviour.ways(step):
            label, nexts = behaviour.label(way), list[PartialState]()

            def moves(
                next: PartialState, state: PartialState = state, nexts: list[PartialState] = nexts
            ) -> bool:
                nexts.append(next)
                return next[: len(variables)] != state

            is_wanted = label and label != taken and (always is None or label in always)
            if label and is_wanted and behaviour.relation.solve(way, moves):
                enabled.append(label)
                if changes_any(behaviour, list(zip(variables, nexts[-1], strict=False)), uses):
                    helpful.add(label)
        always = list(dict.fromkeys(enabled))
    if not always:
        return "The spec has no fairness condition." * (not has_fairness), False
    always = [label for label in always if label in helpful] or always
    verb, them = ("stays", "it") if len(always) == 1 else ("stay", "them")
    fault = "no fairness condition forces" if has_fairness else "the spec has no fairness to force"
    return f"{listed(always)} {verb} enabled, but {fault} {them}.", always[0] in helpful
