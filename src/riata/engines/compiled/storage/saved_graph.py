"""The graph that liveness needs, in a checkpoint's journal."""

from __future__ import annotations

from ctypes import string_at

from riata.core.cache import key_of
from riata.engines.compiled.native import words_at
from riata.engines.compiled.storage.archive import Archive
from riata.engines.compiled.storage.journal import Content, Journal
from riata.engines.compiled.storage.work import place_of

_EDGES_AT_ONCE = 1 << 20


class SavedGraph:
    def __init__(self, archive: Archive, journal: Journal) -> None:
        self._archive, self._explorer, self._journal = archive, archive.explorer, journal
        plan = self._explorer.job.plan
        atoms = [[place_of(it.span) for it in each] for each in (plan.state_atoms, plan.step_atoms)]
        self.atoms = key_of(repr(atoms))
        self._edge_width = 2 + (len(plan.step_atoms) + 31) // 32
        self._state_bytes = (len(plan.state_atoms) + 31) // 32 * 4
        self._saved = self._noted = self._extent()

    def _extent(self) -> tuple[int, list[int]]:
        """The states that are explored, and the words of each worker's edges."""
        surveys = self._explorer.surveys()
        return surveys[0].explored, [survey.edge_words for survey in surveys]

    def note(self) -> None:
        """The search is between slices. A halt leaves the graph so far as it is."""
        self._noted = self._extent()

    def save(self) -> None:
        import numpy as np

        surveys, width = self._explorer.surveys(), self._edge_width
        (first, starts), (explored, ends) = self._saved, self._noted
        ids = np.asarray(words_at(surveys[0].order, surveys[0].numbered))
        numbers = np.argsort(ids, kind="stable").astype(np.uint32)
        ids = ids[numbers]
        for survey, start, end in zip(surveys, starts, ends, strict=True):
            for at in range(start, end, _EDGES_AT_ONCE * width):
                words = words_at(survey.edges + 4 * at, min(end - at, _EDGES_AT_ONCE * width))
                edges = np.array(words).reshape(-1, width)
                edges[:, 1] = numbers[np.searchsorted(ids, edges[:, 1])]
                self._journal.append(edges.tobytes(), Content.EDGES)
        for at in range(first, explored, _EDGES_AT_ONCE):
            size = min(explored - at, _EDGES_AT_ONCE) * self._state_bytes
            bits = string_at(surveys[0].state_bits + at * self._state_bytes, size)
            self._journal.append(bits, Content.STATE_BITS)
        self._saved = self._noted

    def restore(self) -> None:
        """The run has the states already."""
        import numpy as np

        def joined(content: Content) -> bytes:
            frames = (it for it in self._journal.others if it.content == content)
            return b"".join(map(self._journal.read, frames))

        edges = np.frombuffer(joined(Content.EDGES), np.uint32).reshape(-1, self._edge_width)
        edges = edges.take(np.argsort(edges[:, 0], kind="stable"), axis=0)
        self._archive.restore_graph(edges.tobytes(), self._edge_width, joined(Content.STATE_BITS))
        self._saved = self._noted = self._extent()

    def bytes_to_restore(self) -> int:
        return 3 * sum(frame.size for frame in self._journal.others)
