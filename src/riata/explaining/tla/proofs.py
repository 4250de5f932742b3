"""Walk down from a verdict to atoms whose values force it.

Where any one operand would do, the walk takes the earliest failure, and then the first as
written. A last pass tries to do without each atom in turn, using only the others.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from riata.core.explanations import Operator
from riata.core.ir import Level
from riata.explaining.tla.places import Use
from riata.explaining.tla.reads import all_reads, reads
from riata.explaining.tla.source import with_values
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate import Cancelled

_COMPARING = 20_000
"""The work for finding an earlier failure than the first as written."""
_PRUNING = 40_000

OVER_TIME = (Operator.ALWAYS, Operator.EVENTUALLY)

_Claim = tuple[Term, int]


@dataclass(eq=False)
class Proof:
    term: Term
    step: int
    reasons: tuple[Proof, ...] = ()
    is_atom: bool = False

    @property
    def value(self) -> bool:
        return bool(self.term.value(self.step))

    @cached_property
    def uses(self) -> tuple[Use, ...]:
        """What an atom reads."""
        find = all_reads if self.term.is_solved else reads
        return find(self.term.behaviour, self.term.site(self.step))

    @cached_property
    def text(self) -> str:
        term = self.term
        if term.is_made:
            return term.text
        return with_values(term.behaviour, term.site(self.step))

    @cached_property
    def identity(self) -> Hashable:
        """Equal for atoms that say the same, wherever they are written."""
        term = self.term
        locals = term.witnesses if term.drawn else ()
        return self.text, self.step, self.value, frozenset(self.uses), locals

    @cached_property
    def horizon(self) -> int:
        return max([self.step, *(reason.horizon for reason in self.reasons)])

    def atoms(self) -> list[Proof]:
        found, seen, pending = [], set(), [self]
        while pending:
            proof = pending.pop()
            if proof not in seen:
                seen.add(proof)
                if proof.is_atom:
                    found.append(proof)
                pending += reversed(proof.reasons)
        return found


class Prover:
    def __init__(self) -> None:
        self._atoms: dict[_Claim, Proof] = {}
        self._proved: dict[_Claim, Proof | None] = {}
        self._allowed: set[Hashable] | None = None

    def prove(self, term: Term, step: int) -> Proof:
        """The term must have a value there."""
        self._proved, self._allowed = {}, None
        proof = self._prove(term, step)
        assert proof
        return proof

    def prune(self, proof: Proof) -> tuple[Proof, bool]:
        """A proof from some of the same atoms, and whether none of those can be dropped."""
        try:
            with proof.term.behaviour.meter.allowance(_PRUNING):
                kept = _identities(proof)
                for identity in reversed(list(kept)):
                    if identity in kept and len(kept) > 1:
                        self._proved, self._allowed = {}, set(kept) - {identity}
                        if smaller := self._prove(proof.term, proof.step):
                            proof, kept = smaller, _identities(smaller)
        except Cancelled:
            return proof, False
        return proof, True

    def _prove(self, term: Term, step: int) -> Proof | None:
        term.behaviour.meter.check()
        if (term, step) not in self._proved:
            self._proved[term, step] = self._best(term, step)
        return self._proved[term, step]

    def _best(self, term: Term, step: int) -> Proof | None:
        proofs = self._proofs(term, step)
        best = next(proofs, None)
        may_differ = term.level is Level.TEMPORAL and term.operator not in OVER_TIME
        if best and may_differ and self._allowed is None:
            with suppress(Cancelled), term.behaviour.meter.allowance(_COMPARING):
                for other in proofs:
                    best = other if other.horizon < best.horizon else best
        return best

    def _proofs(self, term: Term, step: int) -> Iterator[Proof]:
        is_atom = True
        for claims in _ways(term, step):
            is_atom, reasons = False, []
            for claim in claims:
                if not (reason := self._prove(*claim)):
                    break
                reasons.append(reason)
            else:
                yield Proof(term, step, tuple(reasons))
        if is_atom:
            atom = self._atoms.setdefault((term, step), Proof(term, step, is_atom=True))
            if self._allowed is None or not atom.uses or atom.identity in self._allowed:
                yield atom


def _identities(proof: Proof) -> dict[Hashable, None]:
    return dict.fromkeys(atom.identity for atom in proof.atoms() if atom.uses)


def _ways(term: Term, step: int) -> Iterator[list[_Claim]]:
    """Each list of claims that forces the term's value. There is none for an atom."""
    operator, value = term.operator, term.value(step)
    if operator is Operator.ATOM or value is None or (value and term.is_solved):
        return
    if operator in OVER_TIME:
        yield from _ways_over_time(term, step)
    elif operator is (Operator.OR if value else Operator.AND):
        for operand in term.operands(step):
            if operand.value(step) is value:
                yield [(part, step) for part in (*term.memberships(operand), operand)]
    elif operator is Operator.IMPLIES and value:
        for operand, wanted in zip(term.operands(step), (False, True), strict=True):
            if operand.value(step) is wanted:
                yield [(operand, step)]
    else:
        operands = [*term.ranges(), *term.operands(step)]
        if operator is Operator.IF:
            del operands[2 if operands[0].value(step) else 1]
        if all(operand.value(step) is not None for operand in operands):
            yield [(operand, step) for operand in operands]


def _ways_over_time(term: Term, step: int) -> Iterator[list[_Claim]]:
    """Each step refers to the next, so that proofs for different steps share their ends."""
    behaviour, value, (body,) = term.behaviour, term.value(step), term.operands(step)
    loop, end = behaviour.loop, behaviour.last + 1
    one_will_do = value is (term.operator is Operator.EVENTUALLY)
    is_nested = body.operator in OVER_TIME and body.operator is not term.operator
    if loop is not None and step < loop and is_nested:
        yield [(term, loop)]  # Only the loop matters to []<> and <>[].
    elif loop is None or step < loop:
        if not one_will_do:
            yield [(body, step), (term, step + 1)]
            return
        if body.value(step) is value:
            yield [(body, step)]
        if step + 1 < end and term.value(step + 1) is value:
            yield [(term, step + 1)]
    elif one_will_do:
        # The same choice from every step of the loop, so that one cause serves them all.
        yield from ([(body, later)] for later in range(loop, end) if body.value(later) is value)
    else:
        yield [(body, later) for later in range(loop, end)] if step == loop else [(term, loop)]
