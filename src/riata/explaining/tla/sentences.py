"""The sentence that opens an explanation, and the notes that follow it."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from riata.core.explanations import Operator
from riata.core.ir import Level
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.facts import Fact, listed
from riata.explaining.tla.guards import Blocked, blocked
from riata.explaining.tla.narration import Narrator, spine, told, witnesses
from riata.explaining.tla.proofs import Proof
from riata.explaining.tla.providers import Providers
from riata.explaining.tla.source import cut

_MOST_ACTIONS = 5


def of_property(name: str, proof: Proof, first: Proof, narrator: Narrator) -> list[str]:
    """`first` is the proof before its causes were pruned."""
    behaviour, way = proof.term.behaviour, spine(proof)
    part = next((each for each in way if each.term.level is not Level.TEMPORAL), None)
    within = _conjunct(way)
    if part and way[-1].term.site(part.step).operator == "[A]_v" and way[-1].reasons:
        return _of_step(f"{name} fails", way[-1], spine(first)[-1], narrator)
    if part and all(atom.step == part.step for atom in proof.atoms()):
        reason = because(part if behaviour.loop is not None else proof, narrator)
        return [f"{name} fails{moment(behaviour, part.step)}{within}: {reason}.", *_route(way)]
    facts = narrator.facts(proof)
    clauses = [_with_witnesses(facts), ending(behaviour)]
    notes = [fact.note for fact in facts if fact.note]
    return [f"{name} fails{within}: {'; '.join(filter(None, clauses))}.", *notes, *_route(way)]


def because(proof: Proof, narrator: Narrator) -> str:
    """The facts of one state, and who is behind them."""
    facts = [replace(fact, when="") for fact in narrator.facts(proof)]
    return "; ".join(filter(None, [_with_witnesses(facts), narrator.writer(facts, proof.horizon)]))


def moment(behaviour: Behaviour, step: int) -> str:
    if not behaviour.steps:
        return ""
    return f" at step {step}" if step else " in the initial state"


def ending(behaviour: Behaviour) -> str | None:
    loop, last = behaviour.loop, behaviour.last
    if loop is None:
        return None
    if loop == last:
        where = f"at step {last}" if last else "in its initial state"
        return f"the behaviour stops {where} and stutters for ever"
    return f"steps {loop} {'and' if last == loop + 1 else 'to'} {last} repeat for ever"


def of_deadlock(proof: Proof, narrator: Narrator) -> list[str]:
    start = f"Deadlock{moment(proof.term.behaviour, proof.step)}"
    cases = blocked(proof)
    if len(cases) <= 2:
        return [f"{start}: {'; '.join(f'{c.action} {c.need(narrator)}' for c in cases)}."]
    providers = Providers(proof.term.behaviour, proof.step)

    def wait(case: Blocked) -> str:
        origin = narrator.writer(case.facts(narrator), proof.step) or ""
        who = providers.of(case.guard, case.action)
        if origin.endswith("initial state") and not case.guard.term.is_solved:
            origin, who = "", who or "no single action would provide that"
        return "; ".join(filter(None, [case.need(narrator), origin, who]))

    nearest = cases[0]
    clauses = [
        f"none of the {len(cases):,} actions is enabled",
        f"{nearest.action} {'comes nearest: it ' * (nearest.progress > cases[-1].progress)}"
        + wait(nearest),
    ]
    groups: dict[str, list[int]] = {}
    for index, case in enumerate(cases[1:], 1):
        # Actions that wait for one program counter to have different values are told together.
        shared = case.guard.is_atom and case.guard.uses and not case.guard.term.is_solved
        key = told(case.facts(narrator), with_tails=False) if shared else case.action
        groups.setdefault(key, []).append(index)
    notes = []
    for reason, members in list(groups.items())[:_MOST_ACTIONS]:
        names = [cases[index].action for index in members]
        if len(names) == 1:
            notes.append(f"{names[0]} {wait(cases[members[0]])}.")
        elif len({cases[index].guard.text for index in members}) == 1:
            notes.append(f"Each of {listed(names)} {wait(cases[members[0]])}.")
        else:
            notes.append(f"{listed(names)} are disabled because {reason}.")
    if rest := [
        cases[i].action for members in list(groups.values())[_MOST_ACTIONS:] for i in members
    ]:
        notes.append(f"{listed(rest)} {'are' if rest[1:] else 'is'} disabled too.")
    return [f"{start}: {'; '.join(filter(None, clauses))}.", *notes]


def _of_step(start: str, proof: Proof, first: Proof, narrator: Narrator) -> list[str]:
    """A step that is neither an `A` step nor leaves the subscript of `[A]_v` unchanged."""
    behaviour, way = proof.term.behaviour, spine(proof.reasons[0])
    for index, each in enumerate(way):
        if each.term.site(each.step).operator in ("=>", "IF", "CASE"):
            way = way[: index + 1]
            break
    part, notes = way[-1], []
    actor = behaviour.action_from(proof.step) or "the step"
    changes = narrator.changes(use for atom in proof.atoms() for use in atom.uses)
    does = f"{actor} {changes or 'changes the subscript'}"
    cases = blocked(first.reasons[0]) if first.reasons and first.step == proof.step else []
    label = next((each.term.label for each in reversed(way) if each.term.label), None)
    if len(cases) > 1:
        fault = f"which no action of {label or cut(part.text)} allows"
        notes.append(f"{cases[0].action} comes nearest: it {cases[0].need(narrator)}.")
    else:
        fault = f"which breaks {label if label and len(part.text) > 72 else cut(part.text)}"
        if _reads_more(part):
            notes.append(f"That is false because {told(narrator.facts(part))}.")
    steps = f"from step {proof.step} to step {behaviour.following(proof.step)}"
    return [f"{start} {steps}: {does}, {fault}{witnesses([part])}.", *notes]


def _reads_more(proof: Proof) -> bool:
    """Whether it rests on anything but the old and new value of one part."""
    return len({(use.variable, use.ask) for atom in proof.atoms() for use in atom.uses}) > 1


def _with_witnesses(facts: list[Fact]) -> str:
    said = told(facts)
    return said + witnesses((proof for fact in facts for proof in fact.proofs), said)


def _conjunct(way: list[Proof]) -> str:
    """The innermost conjunct that has a name."""
    for outer, inner in reversed(list(pairwise(way))):
        is_list = outer.term.operator is Operator.AND and not outer.term.is_quantifier
        if is_list and inner.term.label:
            return f", in {inner.term.label}"
    return ""


def _route(way: list[Proof]) -> list[str]:
    """Where the failing part is, unless it is the whole property."""
    if all(each.term.operator is not Operator.AND or each.term.is_quantifier for each in way[:-1]):
        labels = {each.term.label for each in way}
        if len(labels - {None}) < 2:
            return []
    part = way[-1]
    part = next((each for each in reversed(way) if not each.term.is_made), part)
    names = list(dict.fromkeys(label for each in way if (label := each.term.label)))
    names = names if len(names) < 6 else [*names[:2], "...", *names[-2:]]
    route = f" of {' > '.join(names)}" if names else ""
    span = part.term.expr.span
    return [f"The false part{route} is {cut(part.term.text, 100)}, on line {span.line}."]
