"""Put an explanation together, stage by stage, each with its own allowance of work."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from riata.core.explanations import Cause, Explanation
from riata.core.ir import Level, Named
from riata.explaining.tla import sentences
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.facts import shown
from riata.explaining.tla.fairness import fairness_account
from riata.explaining.tla.footprints import footprints
from riata.explaining.tla.guards import next_state_relation
from riata.explaining.tla.narration import Narrator, spine
from riata.explaining.tla.places import Places, Use, implied
from riata.explaining.tla.proofs import Proof, Prover
from riata.explaining.tla.reads import reads
from riata.explaining.tla.source import constant
from riata.explaining.tla.steps import step_facts
from riata.explaining.tla.story.events import StoryBuilder
from riata.explaining.tla.story.slicing import Failure, Slice
from riata.explaining.tla.suspects import suspects
from riata.explaining.tla.terms import Term
from riata.explaining.tla.tree import tree
from riata.semantics.evaluate import Cancelled
from riata.semantics.evaluate.scope import Context

WORK = 600_000
"""For finding the causes, in calls and turns of loops: a few seconds."""
_EXTRAS = 100_000
"""For each of the wording, the notes on fairness and the table of values."""
_TELLING = 600_000
"""For the story."""
_SUSPECTING = 750_000
"""For the suspects: more than their searches may take together."""
_PER_STEP = 100
"""Added to each for each step of the trace."""


class Explainer:
    """Explains one verdict."""

    def __init__(self, behaviour: Behaviour, with_suspects: bool = False) -> None:
        self._behaviour, self._with_suspects = behaviour, with_suspects
        self._places = Places(behaviour)
        self.narrator = Narrator(self._places)
        self._remarks: list[str] = []
        self.uses: list[Use] = []
        """What the failure rests on."""

    @contextmanager
    def _stage(self, work: int, left_out: str) -> Iterator[None]:
        try:
            with self._behaviour.meter.allowance(work + _PER_STEP * self._behaviour.last):
                yield
        except Cancelled:
            self._remarks.append(f"Cut short to save time: {left_out}.")
        except NO_VALUE:
            self._remarks.append(f"Part of the spec has no value here, so {left_out}.")

    def violation(self, item: Named, is_invariant: bool, step: int = 0) -> Explanation:
        """Why a property is false. An invariant is false at `step`."""
        behaviour = self._behaviour
        term = Term(behaviour, item.expr, {})
        when = sentences.moment(behaviour, step) if is_invariant else ""

        def words(proof: Proof, first: Proof) -> list[str]:
            return sentences.of_property(item.name, proof, first, self.narrator)

        found, proof = self.false(term, step, f"{item.name} fails{when}.", words)
        found = replace(found, name=item.name)
        if proof and behaviour.loop is not None and not is_invariant:
            with self._stage(_EXTRAS, "fairness is not discussed"):
                account = fairness_account(behaviour, self.narrator, self.uses)
                found = replace(found, notes=(*account.notes[:1], *found.notes, *account.notes[1:]))
                self.uses += account.uses
                self._with_suspects &= not account.is_at_fault

        def recurs(other: Behaviour) -> bool:
            steps = range(other.last + 1 if is_invariant else 1)
            fails = any(Term(other, item.expr, {}).value(each) is False for each in steps[::-1])
            fairness = () if other.loop is None or is_invariant else other.model.fairness
            return fails and all(Term(other, each, {}).value(0) for each in fairness)

        if proof:
            failure = Failure(behaviour, proof.horizon, tuple(self.uses), recurs)
            found = self.told(found, _with_formula(failure, proof))
        return self.finish(found, term.always() if is_invariant else term, proof)

    def deadlock(self) -> Explanation:
        behaviour = self._behaviour
        plain = f"Deadlock{sentences.moment(behaviour, behaviour.last)}: no action is enabled."

        def words(proof: Proof, first: Proof) -> list[str]:
            return sentences.of_deadlock(proof, self.narrator)

        # Each action keeps its own first false guard, even where another's would do as well.
        relation = next_state_relation(behaviour)
        found, _ = self.false(relation, behaviour.last, plain, words, prune=False)
        name = relation.label or relation.text

        def recurs(other: Behaviour) -> bool:
            return next_state_relation(other).value(other.last) is False

        found = self.told(found, Failure(behaviour, behaviour.last, tuple(self.uses), recurs))
        return self.finish(replace(found, formula=f"ENABLED {name}"))

    def false(
        self,
        term: Term,
        step: int,
        plain: str,
        words: Callable[[Proof, Proof], list[str]],
        prune: bool = True,
    ) -> tuple[Explanation, Proof | None]:
        """The causes of a term that is false. `plain` is said if nothing more can be."""
        found = Explanation(term.definition, False, plain, self._behaviour.trace)
        proof = first = None
        with self._stage(WORK, "no causes are given"):
            if term.value(step) is not False:
                self._remarks.append(
                    "No causes are given, because the formula is not false when evaluated again; "
                    "it may depend on random numbers, registers, files or a VIEW."
                )
                return found, None
            prover = Prover()
            pruned = first = prover.prove(term, step)
            found, proof = replace(found, causes=self._causes(first)), first
            if prune:
                pruned, is_minimal = prover.prune(first)
                found, proof = replace(found, causes=self._causes(pruned)), pruned
                if not is_minimal:
                    self._remarks.append("Cut short to save time: some causes may not be needed.")
        if proof and first:
            with self._stage(_EXTRAS, "the causes are not put into words"):
                summary, *notes = words(proof, first)
                found = replace(found, summary=summary, notes=tuple(notes))
        return found, proof

    def told(self, found: Explanation, failure: Failure) -> Explanation:
        """Add the story of a failure, and its suspects."""
        behaviour, places, story = self._behaviour, self._places, None
        if not behaviour.steps:
            return found
        with self._stage(_TELLING, "the story is not told"):
            facts = step_facts(behaviour)
            kept = Slice(failure, facts, places)
            kept.settle()
            story = StoryBuilder(behaviour, facts, places).story(kept)
            found = replace(found, story=story)
            found = replace(found, footprints=footprints(behaviour, facts))
        if story and self._with_suspects:
            with self._stage(_SUSPECTING, "no suspects are named"):
                found = replace(found, suspects=suspects(failure, facts, story, places))
        return found

    def finish(
        self, found: Explanation, root: Term | None = None, proof: Proof | None = None
    ) -> Explanation:
        """Add the table of the values of `root`, and the remarks on what was left out."""
        if root and self._behaviour.steps:
            atoms = proof.atoms() if proof else []
            failing = {term for last in {atom.term for atom in atoms} for term in last.ancestors}
            with self._stage(_EXTRAS, "the formula's values at each step are not shown"):
                found = replace(found, tree=tree(root, failing, self._places))
        return replace(found, notes=(*found.notes, *self._remarks))

    def _causes(self, proof: Proof) -> tuple[Cause, ...]:
        atoms = proof.atoms()
        telling = [atom for atom in atoms if atom.term.level or atom.term.drawn] or atoms
        known: set[Use] = set()
        uses: dict[Hashable, tuple[Proof, tuple[Use, ...]]] = {}
        for atom in telling:
            own, site = atom.uses, atom.term.site(atom.step)
            if site.operator == "UNCHANGED" and not atom.term.is_solved:
                own = atom.uses = reads(self._behaviour, site, known)
            known.update(own)
            uses.setdefault(atom.identity, (atom, own))
        self.uses = [use for _, own in uses.values() for use in own]
        needless = implied(known)
        causes = [
            self._cause(atom, [use for use in own if use not in needless])
            for atom, own in uses.values()
            if not own or not needless.issuperset(own)
        ]
        return tuple(sorted(causes, key=lambda cause: cause.step))

    def _cause(self, atom: Proof, uses: list[Use]) -> Cause:
        behaviour, term = self._behaviour, atom.term
        site, text = term.site(atom.step), term.text
        if term.is_range:
            text = f"{text} = {shown(behaviour.eval.described.description(*site))}"
        elif term.is_solved:
            text = f"ENABLED ({text})"
        if site.is_primed and term.level is not Level.CONSTANT:
            text = f"{text}'" if text.isidentifier() else f"({text})'"
        bindings = dict(term.witnesses)
        for local in sorted(behaviour.eval.analysis[term.expr].free, key=lambda each: each.name):
            if (value := constant(behaviour, site, local)) is not None:
                bindings[local.name] = value
        found = {(read.part, read.step): read for read in map(self._places.read, uses)}
        span = term.expr.span
        return Cause(atom.step, text, atom.value, tuple(found.values()), (*bindings.items(),), span)


def _with_formula(failure: Failure, proof: Proof) -> Failure:
    """Add the state or action formula that is false, if that is all there is to the failure."""
    behaviour = failure.behaviour
    part = next((each for each in spine(proof) if each.term.level is not Level.TEMPORAL), None)
    if part is None or behaviour.loop is not None:
        return failure
    term, is_of_steps = part.term, part.term.level is Level.ACTION

    def holds(at: Context) -> bool:
        return behaviour.eval.test(term.expr, term.env, at)

    return replace(failure, step=part.step + is_of_steps, holds=holds, is_of_steps=is_of_steps)
