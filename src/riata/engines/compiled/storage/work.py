"""What a search has done besides find states, in a form that other runs of the model can add to.

Parts of the model go by their places in its text, so the form does not depend on the compiler.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TypeVar

from riata.core.diagnostics import Diagnostic, Span
from riata.core.ir import Definition, Expr
from riata.engines.common.job import Formula, Group
from riata.engines.compiled.explorer import Explorer

T = TypeVar("T")


@dataclass(frozen=True)
class Work:
    generated: int = 0
    steps: dict[str, int] = field(default_factory=dict)
    firsts: dict[str, int] = field(default_factory=dict)
    """For each action, the states that it was the first to reach."""
    seen: frozenset[str] = frozenset()
    """The branches that were taken, and the triggers that held."""
    warnings: dict[str, tuple[str, str, str | None]] = field(default_factory=dict)
    """The code, the message and the advice of each."""

    def plus(self, other: Work, times: int = 1) -> Work:
        """With `times` of -1, the counts are those since `other`."""

        def summed(ours: dict[str, int], theirs: dict[str, int]) -> dict[str, int]:
            return ours | {name: ours.get(name, 0) + times * n for name, n in theirs.items()}

        counts = summed(self.steps, other.steps), summed(self.firsts, other.firsts)
        generated = self.generated + times * other.generated
        return Work(generated, *counts, self.seen | other.seen, other.warnings | self.warnings)


class Labels:
    """The names under which `Work` has the parts of one model."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer, program = explorer, explorer.program
        self.actions: dict[Definition | None, str] = _numbered(
            (it, f"{it.name} {place_of(it.span)}" if it else "") for it in program.actions
        )
        self.branches: dict[Expr, str] = _numbered(
            (it, f"branch {place_of(it.span)}") for it in program.branches
        )
        self.triggers: dict[Formula, str] = _numbered(
            (it, f"trigger {place_of(it.expr.span)}") for it in explorer.job.groups[Group.TRIGGER]
        )

    def work(self) -> Work:
        """That of the run so far."""
        explorer = self._explorer
        tallies = [(self.actions[action], *it) for action, it in explorer.tallies().items()]
        seen = [self.branches[branch] for branch in explorer.taken()]
        seen += [label for trigger, label in self.triggers.items() if explorer.triggered(trigger)]
        warnings = explorer.job.evaluator.warnings
        return Work(
            explorer.machine.counts().generated,
            {label: steps for label, steps, _ in tallies},
            {label: firsts for label, _, firsts in tallies},
            frozenset(seen),
            {place_of(it.span): (it.code, it.message, it.help) for it in warnings if it.span},
        )

    def warnings(self, work: Work) -> list[Diagnostic]:
        """Those that the local evaluator does not have."""
        spans = {place_of(span): span for span in self._explorer.program.sites}
        own = self.work().warnings
        return [
            Diagnostic(code, message, spans.get(place), help=advice)
            for place, (code, message, advice) in work.warnings.items()
            if place not in own
        ]


def place_of(span: Span) -> str:
    return f"{PurePath(span.file).name}:{span.start}-{span.end}"


def _numbered(labelled: Iterable[tuple[T, str]]) -> dict[T, str]:
    """Instances of one module have parts at the same places."""
    met, labels = Counter[str](), {}
    for part, label in labelled:
        met[label] += 1
        labels[part] = f"{label} #{met[label]}" if met[label] > 1 else label
    return labels
