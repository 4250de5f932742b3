"""Why fairness does not rule out the loop of a counterexample."""

from __future__ import annotations

from collections.abc import Iterator

from riata.core.explanations import Operator
from riata.core.ir import Fairness
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.facts import listed
from riata.explaining.tla.guards import blocked
from riata.explaining.tla.narration import Narrator
from riata.explaining.tla.proofs import Prover
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate.scope import PartialState

_MOST_NOTES = 4


def fairness_notes(behaviour: Behaviour, narrator: Narrator) -> list[str]:
    assert behaviour.loop is not None
    loop = range(behaviour.loop, behaviour.last + 1)
    conditions = [
        condition
        for expr in behaviour.model.fairness
        for condition in _conditions(Term(behaviour, expr, {}))
    ]
    if broken := [_text(each) for each in conditions if each.value(0) is False]:
        return [f"This is no behaviour of the spec, because it breaks {listed(broken)}."]
    taken, other = [], []
    idle: list[tuple[Term, list[int]]] = []
    for condition in conditions:
        if not isinstance(condition.expr, Fairness):
            other.append(_text(condition))
            continue
        enabled, step = condition.fairness_atoms
        if any(step.value(each) for each in loop):
            taken.append(_text(condition))
        else:
            idle.append((condition, [each for each in loop if enabled.value(each)]))
    idle.sort(key=lambda pair: not pair[1])  # The nearest to ruling the loop out come first.
    notes = [_neglected(behaviour, loop, bool(conditions))]
    notes += [_excused(condition, on, loop, narrator) for condition, on in idle[:_MOST_NOTES]]
    if rest := [_text(condition) for condition, _ in idle[_MOST_NOTES:]]:
        notes.append(f"Likewise for {listed(rest, 3)}.")
    if taken:
        met = "is met, because its action is" if len(taken) == 1 else "are met: each action is"
        notes.append(f"{listed(taken, 3)} {met} taken in the loop.")
    if other:
        notes.append(f"The behaviour also satisfies {listed(other, 3)}.")
    return [note for note in notes if note]


def _conditions(term: Term) -> Iterator[Term]:
    if term.operator in (Operator.SAME, Operator.AND):
        for operand in term.operands(0):
            yield from _conditions(operand)
    else:
        yield term


def _text(condition: Term) -> str:
    return cut(with_values(condition.behaviour, condition.site(0)))


def _excused(condition: Term, on: list[int], loop: range, narrator: Narrator) -> str:
    """A condition whose action is not taken. `on` are the steps at which it is enabled."""
    step = next(each for each in loop if each not in on)
    enabled = condition.fairness_atoms[0]
    proof = Prover().prove(enabled, step).reasons[0]
    if proof.is_atom:
        why = "it would change nothing"
    else:
        cases = blocked(proof)
        why = f"{cases[0].action if len(cases) > 1 else 'it'} {cases[0].need(narrator)}"
    start = f"{_text(condition)} is met, because its action is"
    if not on:
        where = f"at step {step}" if len(loop) == 1 else f"throughout the loop; at step {step}"
        return f"{start} disabled {where}{':' * (len(loop) == 1)} {why}."
    return (
        f"{start} disabled at step {step}: {why}. "
        f"It is enabled at step {on[0]}, so strong fairness (SF) would rule this loop out."
    )


def _neglected(behaviour: Behaviour, loop: range, has_fairness: bool) -> str | None:
    """The actions that could leave the loop at any time, but need not."""
    count = len(behaviour.model.variables)
    always: list[str] | None = None
    for step in loop:
        state = behaviour.contexts[step].state[:count]

        def moves(next: PartialState, state: PartialState = state) -> bool:
            return next[:count] != state

        taken, enabled = str(behaviour.action_from(step)), []
        for way in behaviour.ways(step):
            label = behaviour.label(way)
            wanted = label and label != taken and (always is None or label in always)
            if label and wanted and behaviour.relation.solve(way, moves):
                enabled.append(label)
        always = list(dict.fromkeys(enabled))
    if not always:
        return None if has_fairness else "The spec has no fairness condition."
    verb, them = ("stays", "it") if len(always) == 1 else ("stay", "them")
    if not has_fairness:
        return f"{listed(always)} {verb} enabled, but the spec has no fairness to force {them}."
    return f"{listed(always)} {verb} enabled, but no fairness condition forces {them}."
