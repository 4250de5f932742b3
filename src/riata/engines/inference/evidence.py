"""The states that every lemma must allow, as the truth of each atom in each of them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.engines.inference.circuit import Array
from riata.engines.inference.lemmas import Lemma
from riata.engines.inference.vocabulary import Vocabulary

_AT_ONCE = 1 << 15
"""The words that are looked at before it is asked whether a lemma has failed."""


class Failure(NamedTuple):
    binding: Array
    words: Array
    """A bit for each state, which is set if the lemma is false there with this binding."""


class Evidence:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._room = np.zeros((len(vocabulary.atoms), 0), np.uint64)
        self._used = 0

    def add(self, rows: Array) -> None:
        whole = np.vstack([rows, np.repeat(rows[:1], -len(rows) % 64, axis=0)])
        words = self._vocabulary.truths(whole).view(np.uint64)
        end = self._used + words.shape[1]
        if end > self._room.shape[1]:
            spare = np.zeros((len(words), words.shape[1] + end // 4), np.uint64)
            self._room = np.hstack([self._room[:, : self._used], spare])
        self._room[:, self._used : end] = words
        self._used = end

    def _broken(self, lemma: Lemma, bindings: Array) -> Array:
        table, atoms_of = self._room[:, : self._used], self._vocabulary.atoms_of
        broken = None
        for options, truth, variables in lemma.conditions:
            args = bindings[:, variables]
            some = table[atoms_of(options[0], args)]
            for option in options[1:]:
                some |= table[atoms_of(option, args)]
            if not truth:
                np.invert(some, out=some)
            broken = some if broken is None else np.bitwise_and(broken, some, out=some)
        assert broken is not None
        return broken

    def failure(self, lemma: Lemma) -> Failure | None:
        bindings, step = lemma.bindings(self._vocabulary), max(1, _AT_ONCE // self._used)
        for start in range(0, len(bindings), step):
            broken = self._broken(lemma, bindings[start : start + step])
            if (fails := broken.any(axis=1)).any():
                first = int(fails.argmax())
                return Failure(bindings[start + first], broken[first])
        return None

    def allows(self, lemma: Lemma) -> bool:
        return self.failure(lemma) is None

    def exclusions(self, lemma: Lemma) -> int:
        """In about how many of the states it is false."""
        broken = self._broken(lemma, lemma.bindings(self._vocabulary))
        return int(np.bitwise_count(np.bitwise_or.reduce(broken, axis=0)).sum())

    def states(self, words: Array, most: int) -> Array:
        """A column of the truths of all atoms, for some of the states whose bits are set."""
        cells = words.view(np.uint8)
        places = np.flatnonzero(cells)
        places = places[:: max(1, len(places) // most)][:most]
        lowest = cells[places] & -cells[places]
        return np.not_equal(self._room.view(np.uint8)[:, places] & lowest, 0)

    def any_state(self) -> Array:
        return self._room.view(np.uint8)[:, 0] & 1
