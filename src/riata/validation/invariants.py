"""Look for a behaviour that explains the events, and keeps the invariants all the way.

Testing the states after each event would not do. A later event can rule out all the states that
kept an invariant, and an initial or a hidden state follows no event.
"""

from __future__ import annotations

from riata.core.ir import Named
from riata.semantics.evaluate import EvaluationError
from riata.validation.events import Event
from riata.validation.stepping import Stepper
from riata.validation.tracking import Failed, Layer, Node, Tracker


def broken_invariant(stepper: Stepper, node: Node, event: Event) -> Named | None:
    try:
        invariants = stepper.model.invariants
        return next((each for each in invariants if not stepper.holds(each.expr, node.state)), None)
    except EvaluationError as error:
        raise Failed(error, event, node) from None


class SafeTracker(Tracker):
    """Passes through no state in which an invariant is false."""

    refused: Node
    """The last such state that it met."""

    def _refuses(self, node: Node) -> bool:
        if is_broken := broken_invariant(self.stepper, node, self.last.event) is not None:
            self.refused = node
        return is_broken

    def _add(self, layer: Layer, node: Node) -> bool:
        return not self._refuses(node) and super()._add(layer, node)

    def _try(self, layer: Layer, source: Node, hidden: int) -> None:
        if not (hidden and self._refuses(source)):
            super()._try(layer, source, hidden)
