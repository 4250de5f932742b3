"""Find where the cycles are that meet a loop condition (see `normal`).

The loop through all of a component meets every `<>p` that any loop in it meets. So a component
that fails can only be helped by leaving edges out, to make some `[]p` true. Where a conjunct
names one such p, as `SF` does, the edges are cut and the rest is decomposed again. Only a
conjunct that offers several has to be tried case by case.
"""

from __future__ import annotations

from riata.engines.liveness.components import BYTES_PER_EDGE, Components, decompose, decompose_part
from riata.engines.liveness.formula import TRUE, Formula, Kind, all_of, subformulas
from riata.engines.liveness.graph import Graph, Mask, Poll, evaluate
from riata.engines.liveness.normal import MAX_CASES, TooManyCases


def fair_components(graph: Graph, fairness: Formula, poll: Poll) -> list[Components]:
    if fairness not in graph.cycles:
        whole = [decompose(graph, poll)]
        graph.cycles[fairness] = narrow(graph, whole, fairness, poll)
    return graph.cycles[fairness]


def narrow(
    graph: Graph, within: list[Components], condition: Formula, poll: Poll
) -> list[Components]:
    """Components that meet the condition, and that hold every cycle of `within` that does."""
    if condition is TRUE:
        return within
    found = []
    pending = [(components, condition) for components in within]
    cases = 0
    while pending:
        components, condition = pending.pop()
        poll(BYTES_PER_EDGE // 2 * len(components.edges))
        survey = _Survey(graph, components, poll)
        possible = survey.value(condition, in_part=True)
        if not possible.any():
            continue
        met = survey.value(condition)
        if met.any():
            found.append(components.select(met))
        undecided = possible & ~met
        if not undecided.any():
            continue
        if (kept := survey.cut(condition, undecided)) is not None:
            if kept.any():
                pending.append((decompose_part(graph, components, kept, poll), condition))
            continue
        pending += survey.split(condition, undecided)
        cases += 1
        if cases > MAX_CASES:
            raise TooManyCases
    return found


class _Survey:
    """How each of some components fares under a condition."""

    def __init__(self, graph: Graph, components: Components, poll: Poll) -> None:
        self._graph, self._components, self._poll = graph, components, poll
        self._occurs: dict[Formula, Mask] = {}

    def value(self, condition: Formula, in_part: bool = False) -> Mask:
        """Whether the loop through all of it meets the condition; or whether a part of it may."""

        def leaf_values(leaf: Formula) -> Mask:
            if in_part or leaf.kind is Kind.EVENTUALLY:
                return self._somewhere(leaf.parts[0])
            return ~self._somewhere(~leaf.parts[0])

        return evaluate(condition, self._components.count, leaf_values)

    def _somewhere(self, predicate: Formula) -> Mask:
        if predicate not in self._occurs:
            self._poll(self._components.count)
            self._occurs[predicate] = self._components.occurs(self._graph, predicate)
        return self._occurs[predicate]

    def cut(self, condition: Formula, undecided: Mask) -> Mask | None:
        """The edges that a good cycle may still take, or `None` if none can be ruled out."""
        components, kept = self._components, None
        for conjunct in condition.operands(Kind.AND):
            remedies = _remedies(conjunct)
            if len(remedies) != 1 or remedies[0].kind is not Kind.ALWAYS:
                continue
            failing = undecided & ~self.value(conjunct)
            if failing.any():
                self._poll(0)
                if kept is None:
                    kept = components.per_edge(undecided)
                allowed = components.holds(self._graph, remedies[0].parts[0])
                kept &= allowed | components.per_edge(~failing)
        return kept

    def split(self, condition: Formula, undecided: Mask) -> list[tuple[Components, Formula]]:
        """Smaller problems: one for each way to meet a conjunct that fails."""
        conjuncts = condition.operands(Kind.AND)
        conjunct = next(part for part in conjuncts if (undecided & ~self.value(part)).any())
        failing = undecided & ~self.value(conjunct)
        others = [part for part in conjuncts if part is not conjunct]
        chosen = self._components.select(failing)
        cases = [(chosen, all_of([*others, remedy])) for remedy in _remedies(conjunct)]
        if (rest := undecided & ~failing).any():
            cases.append((self._components.select(rest), condition))
        return cases


def _remedies(conjunct: Formula) -> list[Formula]:
    """The disjuncts that leaving out edges can make true."""
    return [
        option
        for option in conjunct.operands(Kind.OR)
        if any(part.kind is Kind.ALWAYS for part in subformulas(option))
    ]
