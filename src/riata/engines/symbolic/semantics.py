"""The points on which Apalache reads a spec differently from TLC."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Semantics:
    """The defaults are the meaning that the explicit engines give."""

    deadlock_needs_all_stuck: bool = False
    """A deadlock is a step that no behaviour can take, and not one state without a successor.
    So it is also a deadlock if there is no initial state."""
    assumptions_only_restrict: bool = False
    """An `ASSUME` gives no constant a value, and one that cannot hold is a deadlock."""
    lassos_stutter: bool = True
    uses_fairness: bool = True
    needs_a_lasso: bool = True
    """There is no verdict on a temporal property unless some fair behaviour comes to a loop."""
    undefined_is_any_value: bool = False
    """A term that TLA+ leaves undefined may have any value of its type, and is no error."""
    checks_kinds: bool = True
    """Comparing values of different kinds is an error. A type checker makes this needless."""
    assert_is_condition: bool = False
    """`Assert(c, m)` is `c`."""
    tlcset_is_true: bool = False
    tail_of_empty_is_empty: bool = False
    orders_elements: bool = True
    """`CHOOSE` and folds go from the least element up, and not in an order that costs nothing."""


TLA = Semantics()
APALACHE = Semantics(
    deadlock_needs_all_stuck=True,
    assumptions_only_restrict=True,
    lassos_stutter=False,
    uses_fairness=False,
    needs_a_lasso=False,
    undefined_is_any_value=True,
    checks_kinds=False,
    assert_is_condition=True,
    tlcset_is_true=True,
    tail_of_empty_is_empty=True,
    orders_elements=False,
)
QUINT = replace(APALACHE, undefined_is_any_value=False, tail_of_empty_is_empty=False)
"""Quint asks Apalache's questions, but its language makes an undefined term an error."""
