"""Find the `Assert` that failed at the end of a trace, and say why its condition is false."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from riata.core.diagnostics import Span
from riata.core.explanations import Explanation
from riata.core.ir import Level, Op
from riata.core.values import Value
from riata.explaining.tla import sentences
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.explainer import Explainer
from riata.explaining.tla.facts import Fact
from riata.explaining.tla.lead_up import lead_up
from riata.explaining.tla.narration import Narrator, told
from riata.explaining.tla.places import Use
from riata.explaining.tla.proofs import Proof, Prover
from riata.explaining.tla.source import cut
from riata.explaining.tla.steps.derivation import Guard
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate.scope import Context, Env

_MOST_CONDITIONS = 3


def find_assertion(behaviour: Behaviour, span: Span | None) -> tuple[str, Site] | None:
    """What was being evaluated, and the call: the one at `span`, or else the first that fails."""
    forms, failed = behaviour.eval.forms, list[Site]()
    usual = forms["Assert"]

    def watched(expr: Op, env: Env, at: Context) -> Value:
        if not behaviour.eval.test(expr.args[0], env, at):
            failed.append(Site(expr, env, at))
        return usual(expr, env, at)

    forms["Assert"], first = watched, None
    try:
        with suppress(*NO_VALUE):
            for name in _evaluations(behaviour):
                for site in failed:
                    if span in (None, site.expr.span):
                        return name, site
                    first = first or (name, site)
                failed.clear()
    finally:
        forms["Assert"] = usual
    return first


def _evaluations(behaviour: Behaviour) -> Iterator[str]:
    """Evaluate each formula as a search does at the last state, and yield its name."""
    model, last, solve = behaviour.model, behaviour.last, behaviour.eval.actions.solve
    if not behaviour.steps:
        for item in model.assumptions:
            Term(behaviour, item.expr, {}).value(0)
            yield item.name
        if model.init:
            with suppress(*NO_VALUE):
                start = Context(behaviour.blank, behaviour.blank, -1, primed=True)
                solve(model.init, {}, start, lambda state: False)
            yield "the initial predicate"
        return
    for items, step in (
        ((*model.invariants, *model.constraints), last),
        (model.action_constraints, max(last - 1, 0)),
        (model.properties, 0),
    ):
        for item in items:
            Term(behaviour, item.expr, {}).value(step)
            yield item.name
    ways = behaviour.ways(last)
    yield "the next-state action"
    for way in ways:
        with suppress(*NO_VALUE):
            behaviour.relation.solve(way, lambda state: False)
        yield behaviour.label(way) or "the next-state action"


def explain_assertion(
    behaviour: Behaviour, where: str, call: Site, with_suspects: bool
) -> Explanation:
    explainer, at = Explainer(behaviour, with_suspects), call.at
    step = min(max(at.level - 1, 0), behaviour.last)
    behaviour.contexts[step] = replace(at, primed=False)  # Its next state is only partly known.
    term = Term(behaviour, call.operands[0].expr, call.env)
    term.primed = at.primed
    start = f"The assertion {cut(term.text)} fails in {where}{sentences.moment(behaviour, step)}"
    uses: list[Use] = []

    def words(proof: Proof, first: Proof) -> list[str]:
        way_there = lead_up(behaviour, call, behaviour.contexts[step])
        uses.extend(way_there.uses)
        way = _conditions(behaviour, way_there.conditions, step, explainer.narrator)
        if way and term.level is Level.CONSTANT and not behaviour.eval.analysis[term.expr].free:
            return [f"{start}: it is reached because {way}."]
        notes = [f"It is reached because {way}."] * bool(way)
        return [f"{start}: {sentences.because(proof, explainer.narrator)}.", *notes]

    found, _ = explainer.false(term, step, f"{start}.", words)

    def recurs(other: Behaviour) -> bool:
        again = find_assertion(other, call.expr.span)
        return again is not None and again[1].expr is call.expr

    failure = Failure(behaviour, step, (*explainer.uses, *uses), recurs)
    return explainer.finish(explainer.told(found, failure))


def _conditions(behaviour: Behaviour, guards: list[Guard], step: int, narrator: Narrator) -> str:
    """The innermost few, each value once. That a process has come to its place goes unsaid."""
    found: dict[tuple[tuple[str, ...], str], Fact] = {}
    for guard in guards:
        term = Term(behaviour, guard.site.expr, guard.site.env)
        if term.value(step) is None:
            continue
        term.drawn = True  # A constant may be a part of a message that was picked.
        facts = narrator.facts(Prover().prove(term, step))
        for fact, following in zip_longest(facts, facts[1:]):
            atoms = (atom for proof in fact.proofs for atom in proof.atoms())
            read = {use.variable for atom in atoms for use in atom.uses}
            is_ground = following is not None and following.link == "so"
            if read != {COUNTER} and not is_ground:
                key = fact.subjects, fact.value
                tail = "" if key in found else fact.tail  # It fell through several cases.
                found[key] = replace(fact, link="and", tail=tail)
    return told(list(found.values())[-_MOST_CONDITIONS:])
