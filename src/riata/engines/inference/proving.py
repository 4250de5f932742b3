"""Add lemmas against counterexamples to induction, until the goals are inductive.

This is Houdini's method, done lazily. A claim is *supported* by the claims from which the solver
proves it after a step, and only what the goals rest on is ever proved. If no lemma excludes the
state before a bad step, then every invariant within reach allows the state after it. That state
joins the evidence, and the lemmas that it breaks are dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from riata.core.values import TRUE
from riata.engines.inference.circuit import Array
from riata.engines.inference.evidence import Evidence
from riata.engines.inference.lemmas import Lemma
from riata.engines.inference.sampling import BRIEF, Sampler, Unsafe, Untyped
from riata.engines.inference.separating import Reach, Separator
from riata.engines.inference.system import System, When
from riata.engines.inference.vocabulary import Vocabulary
from riata.engines.symbolic.terms import Guard, all_of, both, either, negate


@dataclass(frozen=True, eq=False)
class Claim:
    """The type invariant, a goal or a lemma."""

    holds: Guard
    breaks: Guard
    """That a step leads to a state in which it is false."""
    lemma: Lemma | None = None

    @property
    def cost(self) -> int:
        return self.lemma.cost if self.lemma else 0


class Prover:
    """`check` is called often, and may end the work by raising an exception."""

    def __init__(self, system: System, sampler: Sampler, check: Callable[[], None]) -> None:
        self._system, self._sampler, self._check = system, sampler, check
        step, holds = system.step, system.holds
        self.typed = Claim(TRUE, either(step.fails, both(step.allowed, negate(step.is_typed))))
        self.goals = [
            Claim(before, all_of([step.allowed, step.is_typed, negate(after)]))
            for before, after in zip(holds[When.BEFORE], holds[When.AFTER], strict=True)
        ]
        self.lemmas: list[Claim] = []
        self._support: dict[Claim, list[Claim]] = {}
        self._claims: dict[Lemma, Claim] = {}

    def _needed(self, roots: Sequence[Claim]) -> list[Claim]:
        needed = list(roots)
        for claim in needed:
            needed += [each for each in self._support.get(claim, ()) if each not in needed]
        return needed

    def _core(self, claim: Claim, assumed: Sequence[Claim]) -> list[Claim] | None:
        core = self._system.conflict([claim.breaks, *(each.holds for each in assumed)])
        if core is None:
            return None
        owners = {each.holds: each for each in reversed(assumed)}
        return [owners[guard] for guard in core if guard in owners]

    def _least(self, claim: Claim, core: list[Claim], free: Sequence[Claim]) -> list[Claim]:
        """Do without as many as possible of the claims that are not free, the longest first."""
        for doubtful in sorted(core, key=lambda each: -each.cost):
            if doubtful in core and doubtful not in free:
                others = [*free, *(each for each in core if each is not doubtful)]
                if (smaller := self._core(claim, others)) is not None:
                    core = smaller
        return core

    def is_inductive(self) -> bool:
        """Whether the goals need no lemma."""
        return all(self._core(each, self.goals) is not None for each in (self.typed, *self.goals))

    def prove(self, vocabulary: Vocabulary, samples: Array, reach: Reach) -> bool:
        """Raises `Untyped` if no lemma within reach keeps the steps inside the type invariant."""
        evidence = Evidence(vocabulary)
        evidence.add(samples)
        separator = Separator(vocabulary, evidence, reach, self._check)
        try:
            while True:
                self._check()
                needed = self._needed([self.typed, *self.goals])
                claim = next((each for each in needed if each not in self._support), None)
                if claim is None:
                    return True
                if separator.is_spent:
                    return False
                if not self._advance(claim, needed, vocabulary, evidence, separator):
                    return False
        except Unsafe:
            return False

    def _advance(
        self,
        claim: Claim,
        needed: list[Claim],
        vocabulary: Vocabulary,
        evidence: Evidence,
        separator: Separator,
    ) -> bool:
        system = self._system
        core = self._core(claim, [*self.goals, *self.lemmas])
        if core is not None:
            self._support[claim] = self._least(claim, core, needed)
            return True
        values, moves = system.solution(), system.step
        lemma = separator.lemma(system.layout.row(values))
        if lemma and self._claims.get(lemma) not in self.lemmas:
            initially = lemma.guard(vocabulary, When.INITIALLY)
            if system.conflict([system.start.allowed, negate(initially)]) is not None:
                self.lemmas.append(self._claim(lemma, vocabulary))
                return True
            values, moves = system.solution(), system.start
        elif claim is self.typed:
            if system.truths(values)(moves.fails):
                return False
            raise Untyped([system.reached(moves, values)])
        elif claim.lemma is None:
            return False
        row = system.layout.row(system.layout.read(system.reached(moves, values)))
        evidence.add(self._sampler.walk(row, BRIEF))
        false = [each for each in self.lemmas if each.lemma and not evidence.allows(each.lemma)]
        self._drop(false)
        # Only numbers too large for the evidence could leave the lemma at fault standing.
        return (
            claim in false if moves is system.step else bool(lemma and not evidence.allows(lemma))
        )

    def _claim(self, lemma: Lemma, vocabulary: Vocabulary) -> Claim:
        if lemma not in self._claims:
            step, after = self._system.step, lemma.guard(vocabulary, When.AFTER)
            breaks = all_of([step.allowed, step.is_typed, negate(after)])
            self._claims[lemma] = Claim(lemma.guard(vocabulary, When.BEFORE), breaks, lemma)
        return self._claims[lemma]

    def _drop(self, claims: Iterable[Claim]) -> None:
        gone = set(claims)
        self.lemmas = [each for each in self.lemmas if each not in gone]
        self._support = {
            claim: support
            for claim, support in self._support.items()
            if claim not in gone and gone.isdisjoint(support)
        }

    def _inductive_part(self, claims: list[Claim], vital: Sequence[Claim]) -> list[Claim] | None:
        """The most of these that support each other, unless that leaves out a vital one."""
        claims, support = list(claims), dict(self._support)
        while True:
            present = set(claims)
            unproved = (c for c in claims if c not in support or not present.issuperset(support[c]))
            if (claim := next(unproved, None)) is None:
                self._support = support
                return claims
            if (core := self._core(claim, claims)) is not None:
                support[claim] = core
                continue
            is_true = self._system.truths(self._system.solution())
            broken = [each for each in claims if each is claim or is_true(each.breaks)]
            if any(each in vital for each in broken):
                return None
            claims = [each for each in claims if each not in broken]

    def minimal(self) -> dict[Claim, list[Claim]]:
        """After a proof: claims of which none can go, each with the others that it needs."""
        roots = [self.typed, *self.goals]
        claims = self._inductive_part([*roots, *self.lemmas], roots)
        assert claims
        for lemma in sorted(self.lemmas, key=lambda each: -each.cost):
            if lemma in claims:
                claims = (
                    self._inductive_part([c for c in claims if c is not lemma], roots) or claims
                )
        return self._supports(claims)

    def proved(self) -> dict[Claim, list[Claim]]:
        """After a failure: the claims that are inductive all the same, less those that follow."""
        claims = self._inductive_part([self.typed, *self.goals, *self.lemmas], [self.typed]) or []
        for claim in sorted(claims, key=lambda each: -each.cost):
            others = [each.holds for each in claims if each is not claim]
            if claim.lemma and self._system.conflict([negate(claim.holds), *others]) is not None:
                claims.remove(claim)
        return self._supports(claims)

    def _supports(self, claims: list[Claim]) -> dict[Claim, list[Claim]]:
        found = {}
        for claim in claims:
            core = self._least(claim, self._core(claim, claims) or [], [claim])
            found[claim] = self._support[claim] = [each for each in core if each is not claim]
        roots = [each for each in claims if each.lemma is None]
        return {claim: found[claim] for claim in (*self._needed(roots), *claims)}
