"""Look for a behaviour that explains the events, and keeps the invariants all the way.

Testing the states after each event would not do. A later event can rule out all the states that
kept an invariant, and an initial or a hidden state follows no event.
"""

from __future__ import annotations

from riata.core.ir import Named
from riata.semantics.evaluate import EvaluationError
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper
from riata.validation.tracking import Failed, Layer, Node, Tracker


class SafeTracker(Tracker):
    """Passes through no state in which an invariant is false."""

    def __init__(self, rules: Rules, stepper: Stepper) -> None:
        super().__init__(rules, stepper)
        self._refused: tuple[Named, Node] | None = None

    def breach(self, end: Node) -> tuple[Named, Node]:
        """After a failure, where the way to `end` breaks an invariant, if that is remembered."""
        any(map(self._refuses, end.path()))
        assert self._refused
        return self._refused

    def _refuses(self, node: Node) -> bool:
        try:
            for invariant in self.rules.model.invariants:
                if not self.stepper.holds(invariant.expr, node.state):
                    self._refused = invariant, node
                    return True
        except EvaluationError as error:
            raise Failed(error, self.last.event, node) from None
        return False

    def _add(self, layer: Layer, node: Node) -> bool:
        return not self._refuses(node) and super()._add(layer, node)

    def _try(self, layer: Layer, source: Node, hidden: int) -> None:
        if not (hidden and self._refuses(source)):
            super()._try(layer, source, hidden)
