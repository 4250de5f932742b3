"""The predicates, encoded for each way to fill their holes. One such instance is an *atom*.

A predicate is dropped if it may have no value, so the parts of a lemma can stand in any order. It
is also dropped if earlier ones have all of its atoms.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from riata.core.diagnostics import RiataError
from riata.core.ir import Binder, Binds, Call, Expr, Local
from riata.core.values import FALSE, TRUE, Value
from riata.engines.inference.circuit import Array, Circuit, to_bytes
from riata.engines.inference.mining import Miner
from riata.engines.inference.phrases import Phrase, bound
from riata.engines.inference.predicates import Cost, Predicate
from riata.engines.inference.sorts import Sort, Sorts
from riata.engines.inference.structure import Structure
from riata.engines.inference.system import System, When
from riata.engines.symbolic.faults import EncodeAgain
from riata.engines.symbolic.symbols import guards_of, is_plain
from riata.engines.symbolic.terms import Guard, SmtTerm, all_of, any_of, negate

_MOST_ATOMS = 12_000
_MOST_INSTANCES = 1024
_MOST_TO_CLOSE = 100
"""A predicate with more instances than this is not also tried under an `\\E`."""
_OUTSIDE = -(1 << 40)


class Vocabulary:
    """Elements of sorts are known by their place in `elements`."""

    def __init__(self, system: System, sorts: Sorts, hints: Sequence[Expr]) -> None:
        self.system, self.sorts = system, sorts
        numbers: dict[tuple[Hashable, Value], int] = {}
        self.members: dict[Sort, dict[Value, int]] = {}
        """The number of each element of each sort. Process 1 and ticket 1 have different ones."""
        for sort in sorts.all:
            keys = [(sorts.units.of(sort) if type(e) is int else None, e) for e in sort.elements]
            self.members[sort] = {key[1]: numbers.setdefault(key, len(numbers)) for key in keys}
        self.elements = [element for _, element in numbers]
        self.predicates: list[Predicate] = []
        self.atoms: list[tuple[Predicate, tuple[int, ...]]] = []
        self.is_useful: list[bool] = []
        """For each atom: it is neither trivial, nor the same as an earlier one."""
        self._first: dict[Predicate, int] = {}
        self._bodies: dict[Predicate, tuple[list[Local], Expr]] = {}
        self._guards: dict[When, dict[int, Guard]] = {when: {} for when in When}
        self._known: set[Hashable] = set()
        self._of_state: list[Predicate] = []
        self._places = {sort: np.full(len(self.elements) + 1, _OUTSIDE) for sort in sorts.all}
        for sort, places in self._places.items():
            places[list(self.members[sort].values())] = range(len(sort.elements))
        model = system.unrolling.model
        miner = Miner(sorts, self._possible_elements)
        for formula in filter(None, (*hints, model.next)):
            miner.read(formula)
        self._quorums = list(miner.quorums())
        names = [variable.name for variable in model.variables]
        structural = list(Structure(sorts).predicates(names, system.layout.state))
        self._add(sorted([*structural, *miner.predicates()], key=lambda each: each.cost))

    def add_closures(self) -> None:
        small = [each for each in self._of_state if each.instances <= _MOST_TO_CLOSE]
        simple = [each for each in small if each.cost == Cost.SIMPLE]
        holes = self.sorts.holes
        agreed = [a for q in self._quorums for each in simple for a in q.agreeing(each, holes)]
        self._add([*agreed, *(closure for each in small for closure in each.closures())])

    def _read(self, phrase: Phrase) -> Expr | None:
        with suppress(RiataError):
            expr = self.sorts.scope.expression(phrase.spelled(self.sorts.taken))
            return expr.definition.body if isinstance(expr, Call) else expr
        return None

    def _possible_elements(self, phrase: Phrase) -> list[Value] | None:
        if (expr := self._read(phrase)) is None:
            return None
        encoder = self.system.unrolling.encoder
        found, _ = encoder.faults.apart(encoder.elements, expr, {}, self.system.at[When.BEFORE])
        return list(guards_of(found)) if found is not None and is_plain(found) else None

    def _add(self, predicates: Iterable[Predicate]) -> None:
        for predicate in predicates:
            self.system.unrolling.encoder.cancel_token.check()
            if predicate.instances <= min(_MOST_INSTANCES, _MOST_ATOMS - len(self.atoms)):
                self._try(predicate)
        self._circuit = Circuit(self._guards[When.BEFORE].values())
        self._index()

    def _try(self, predicate: Predicate) -> None:
        ranges = [(Phrase(hole), Phrase("{}")) for hole in predicate.sorts]
        body = self._read(
            bound(Binds.FORALL, ranges, predicate.phrase) if ranges else predicate.phrase
        )
        if body is None:
            return
        holes = []
        if ranges:
            assert isinstance(body, Binder)
            holes, body = [each.local for each in body.bounds], body.body
        self._bodies[predicate] = holes, body
        unrolling = self.system.unrolling
        columns = [self.members[sort].values() for sort in predicate.sorts.values()]
        instances, mark = list(product(*columns)), unrolling.pool.mark()
        guards, faults = [], []
        for args in instances:
            guard, fault = self._encode(predicate, args, When.BEFORE)
            if fault is TRUE or (type(guard) is SmtTerm and guard.newest > mark):
                return  # It may have no value, or it leaves a choice to the solver.
            guards.append(guard)
            faults.append(fault)
        if unrolling.is_possible(any_of(faults)):
            return
        is_static = not any(type(guard) is SmtTerm for guard in guards)
        useful = (self._new_facts if is_static else self._new_guards)(predicate, instances, guards)
        if any(useful):
            self._first[predicate] = len(self.atoms)
            self._guards[When.BEFORE].update(enumerate(guards, len(self.atoms)))
            self.predicates.append(predicate)
            self._of_state += [] if is_static else [predicate]
            self.atoms += [(predicate, args) for args in instances]
            self.is_useful += useful

    def _new_guards(
        self, predicate: Predicate, instances: list[tuple[int, ...]], guards: list[Guard]
    ) -> list[bool]:
        useful = []
        for args, guard in zip(instances, guards, strict=True):
            options = {True: guard, False: negate(guard)}
            keys = {
                (frozenset(args), option)
                for truth, option in options.items()
                if predicate.premise in (None, truth)
            }
            useful.append(type(guard) is SmtTerm and not keys <= self._known)
            self._known |= keys
        return useful

    def _new_facts(
        self, predicate: Predicate, instances: list[tuple[int, ...]], guards: list[Guard]
    ) -> list[bool]:
        """For a predicate that is only about the elements of sorts."""
        sorts = tuple(predicate.sorts.values())
        apart = {a: g for a, g in zip(instances, guards, strict=True) if len(set(a)) == len(a)}
        true = frozenset(args for args, guard in apart.items() if guard is TRUE)
        is_new = 0 < len(true) < len(apart) and (sorts, true) not in self._known
        for table in (true, frozenset(apart.keys() - true)):
            self._known |= {(sorts, table), (sorts[::-1], frozenset(a[::-1] for a in table))}
        return [is_new and args in apart for args in instances]

    def _encode(self, predicate: Predicate, args: Sequence[int], when: When) -> tuple[Guard, Guard]:
        """Its truth, and that it has no value."""
        encoder, (holes, body) = self.system.unrolling.encoder, self._bodies[predicate]
        env: Any = {hole: self.elements[arg] for hole, arg in zip(holes, args, strict=True)}
        try:
            guard, found = encoder.faults.apart(encoder.test, body, env, self.system.at[when])
        except EncodeAgain:
            return FALSE, TRUE
        return (FALSE, TRUE) if guard is None else (guard, any_of(found.values()))

    def guard(self, atom: int, when: When) -> Guard:
        guards = self._guards[when]
        if atom not in guards:
            guards[atom] = self._encode(*self.atoms[atom], when)[0]
        return guards[atom]

    def is_exhaustive(self, family: Sequence[Predicate]) -> bool:
        """Whether one of these is always true. They have the same holes."""
        guards = self._guards[When.BEFORE]
        some = [
            any_of([guards[self._first[each] + instance] for each in family])
            for instance in range(family[0].instances)
        ]
        return self.system.conflict([negate(all_of(some))]) is not None

    def truths(self, rows: Array) -> Array:
        """For each atom, a row of bytes with a bit for each of these states."""
        values = self.system.layout.lanes(rows)
        self._circuit.run(values, len(rows))
        return to_bytes([values[guard] for guard in self._guards[When.BEFORE].values()], len(rows))

    def atoms_of(self, predicate: Predicate, args: Array) -> Array:
        """The atom for each row of elements."""
        found = np.zeros(len(args), np.int64)
        for column, sort in enumerate(predicate.sorts.values()):
            found = found * len(sort.values) + self._places[sort][args[:, column]]
        return found + self._first[predicate]

    def _index(self) -> None:
        """Prepare for `renamed`: a term of its sum for each hole of each atom."""
        owners, args, offsets = list[int](), list[int](), list[int]()
        width = len(self.elements)
        tables = [np.zeros(width, np.int64)]
        for predicate, first in self._first.items():
            stride = 1
            for column, sort in reversed(list(enumerate(predicate.sorts.values()))):
                atoms = range(first, first + predicate.instances)
                owners += atoms
                args += [self.atoms[atom][1][column] for atom in atoms]
                offsets += [len(tables) * width] * len(atoms)
                tables.append(self._places[sort][:width] * stride)
                stride *= len(sort.values)
        self._table = np.concatenate(tables).astype(np.float64)
        self._owners, self._args, self._offsets = (
            np.array(each, np.int64) for each in (owners, args, offsets)
        )
        self._bases = np.array([self._first[predicate] for predicate, _ in self.atoms], np.int64)

    def renamed(self, permutation: Array) -> Array:
        """For each atom, the one with other elements in its holes; negative if there is none."""
        terms = self._table[self._offsets + permutation[self._args]]
        sums = np.bincount(self._owners, terms, len(self.atoms))
        return self._bases + sums.astype(np.int64)
