"""The actions of a next-state relation, and the guard that stops each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from riata.core.explanations import Operator
from riata.core.ir import Level, Op
from riata.core.ir.action_tree import Node
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.facts import Fact
from riata.explaining.tla.narration import Narrator, told, witnesses
from riata.explaining.tla.proofs import Proof
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.terms import Term


class Blocked(NamedTuple):
    action: str
    guard: Proof
    progress: int
    """How many conjuncts are passed on the way to the guard."""
    others: tuple[Proof, ...] = ()
    """The guards that stop the action's other disjuncts."""

    def facts(self, narrator: Narrator) -> list[Fact]:
        return narrator.facts(self.guard)

    def need(self, narrator: Narrator) -> str:
        """`needs fuel > 0, but fuel is 0`"""
        texts = list(dict.fromkeys(cut(each.text) for each in (self.guard, *self.others)))
        if len(texts) == 1:
            return self._own_need(narrator)
        guards = self.guard, self.others[0]
        if len(self.others) > 1 or not all(map(_is_plain, guards)):
            return f"has {len(self.others) + 1} cases, and the nearest {self._own_need(narrator)}"
        said = (told(narrator.facts(each), not each.is_atom, after_but=True) for each in guards)
        return f"needs {' or '.join(texts)}, but {', and '.join(dict.fromkeys(said))}"

    def _own_need(self, narrator: Narrator) -> str:
        guard = self.guard
        text = cut(guard.text)
        if guard.term.is_range:
            return f"needs an element of {text}, which is empty"
        if guard.term.is_solved:
            return f"needs {cut(_impossible(guard))}, which no next state of it satisfies"
        if text == "FALSE":
            return "has the guard FALSE"
        if guard.term.level is Level.CONSTANT:
            return f"needs {text}, which is false{witnesses([guard]) * guard.term.drawn}"
        facts = self.facts(narrator)
        if guard.term.is_quantifier and facts[0].proofs == (guard,):
            return f"is stopped because {told(facts)}"
        return f"needs {text}, but {told(facts, with_tails=not guard.is_atom, after_but=True)}"


def _is_plain(guard: Proof) -> bool:
    term = guard.term
    return term.level is Level.STATE and not (term.is_range or term.is_solved or term.is_quantifier)


def _impossible(guard: Proof) -> str:
    """Of conjuncts that cannot all hold, the one that leaves no next state."""
    behaviour, site = guard.term.behaviour, guard.term.site(guard.step)
    if isinstance(site.expr, Op) and site.operator == "/\\":
        for count, last in enumerate(site.operands, 1):
            start = site.part(replace(site.expr, args=site.expr.args[:count]))
            if not behaviour.eval.actions.solve(*start, lambda next: True):
                return with_values(behaviour, last)
    return guard.text


def next_state_relation(behaviour: Behaviour) -> Term:
    """It is true where some action is enabled."""
    assert behaviour.model.next
    term = Term(behaviour, behaviour.model.next, {})
    term.unknowns = frozenset()
    return term


def blocked(proof: Proof) -> list[Blocked]:
    """For each action in a false disjunction of them, its most nearly true case. Nearest first."""
    return nearest(cases_of(proof, "the next-state action"))


def nearest(cases: Iterable[Blocked]) -> list[Blocked]:
    best: dict[str, Blocked] = {}
    for case in cases:
        if case.action not in best or case.progress > best[case.action].progress:
            best[case.action] = case
    return sorted(best.values(), key=lambda case: -case.progress)


def cases_of(proof: Proof, name: str, guarded: bool = False) -> Iterator[Blocked]:
    """`guarded` is set under a conjunction or a condition, where a call may be a helper."""
    term = proof.term
    term.behaviour.meter.check()
    if term.is_range and term.parent:
        names = _first_names(node_of(term.parent)) or [name]
        yield from (Blocked(each, proof, 0) for each in names)
    elif proof.is_atom or term.level is not Level.ACTION or proof.value:
        yield Blocked(name, proof, 0)
    elif term.operator is Operator.SAME:
        label = None if guarded and not node_of(term).names else term.label
        yield from cases_of(proof.reasons[0], label or name, guarded)
    elif term.operator is Operator.OR:
        parts = [reason for reason in proof.reasons if not reason.term.is_range] or proof.reasons
        if not parts:
            yield Blocked(name, proof, 0)
        groups = [list(cases_of(reason, name, guarded)) for reason in parts]
        if term.is_quantifier or any(case.action != name for group in groups for case in group):
            yield from (case for group in groups for case in group)
        elif groups:
            best, *rest = sorted((nearest(each)[0] for each in groups), key=lambda c: -c.progress)
            others = (guard for case in rest for guard in (case.guard, *case.others))
            yield best._replace(others=(*best.others, *others))
    elif term.operator in (Operator.AND, Operator.IF, Operator.IMPLIES):
        failed = proof.reasons[-1]
        is_fairness = term.site(proof.step).operator == "<<A>>_v"
        cases = cases_of(failed, name, guarded or not is_fairness)
        if not (is_fairness or node_of(failed.term).leads_to_name):
            cases = iter([max(cases, key=lambda case: case.progress)._replace(action=name)])
        passed = _passed(proof)
        yield from (case._replace(progress=case.progress + passed) for case in cases)
    else:
        yield Blocked(name, proof, 0)


def node_of(term: Term) -> Node:
    return term.behaviour.relation.tree.node(term.expr)


def _first_names(node: Node) -> list[str]:
    if node.names:
        return [node.definition.name]
    return [name for part in node.branches for name in _first_names(part)]


def _passed(proof: Proof) -> int:
    """Before a step the guards count up to the first that fails; of a known step, all do."""
    term, passed = proof.term, 0
    if term.operator is not Operator.AND or term.is_quantifier:
        return 0
    for operand in term.operands(proof.step):
        if operand is proof.reasons[-1].term and term.is_solved:
            break
        passed += 1 if operand.value(proof.step) else 0 if term.is_solved else -2
    return passed
