"""What a step leaves untested, judged by the text of the spec's other actions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from riata.core.ir import Binder, Definition, Expr, Level, Op, Var
from riata.core.ir.action_tree import Form
from riata.core.stories import Edit
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.footprints import histories
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.steps import Access, StepFacts, Write
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.wording import compact, is_in_bag, place_text
from riata.explaining.tla.suspects.signs import Kind, Sign, changes, guard_uses

_TELLING = 0.4
"""Where fewer of the other writers test a variable, that is not worth a reader's time."""


class _Outline(NamedTuple):
    """The variables that an action mentions, down any of its branches."""

    tested: set[str]
    assigned: set[str]


class Siblings:
    def __init__(
        self, behaviour: Behaviour, facts: Mapping[int, StepFacts], places: Places
    ) -> None:
        self._facts, self._places, model = facts, places, behaviour.model
        actions = behaviour.relation.tree.actions
        self._outlines = {each.name: _outline(behaviour, each) for each in actions}
        checked = [
            item for item in (*model.invariants, *model.properties) if not _is_of_types(item.name)
        ]
        read = {v.name for item in checked for v in behaviour.eval.analysis[item.expr].reads}
        self._unread = histories(behaviour) - read

    def signs(self, facts: StepFacts) -> Iterator[Sign]:
        tested = guard_uses(facts)
        blind = [
            self._overwrite(facts, write, step)
            for write in changes(facts)
            if write.edit is Edit.SET and write.old is not None and not is_in_bag(write)
            if not is_read(write, [*tested, *facts.evidence(write).uses])
            if (step := self._places.written(Use(write.variable, write.ask, facts.step - 1)))
        ]
        yield from sorted(blind, key=lambda sign: -sign.strength)[:1]
        is_handler = any(each.access is Access.PICKED for each in facts.elements)
        if not is_handler and self._unread.isdisjoint(each.variable for each in facts.writes):
            yield from self._uncounted(tested)

    def _overwrite(self, facts: StepFacts, write: Write, earlier: int) -> Sign:
        own = facts.action.name if facts.action else ""
        others = [each for name, each in self._outlines.items() if name != own]
        writers = [each for each in others if write.variable in each.assigned]
        careful = sum(write.variable in each.tested for each in writers)
        share, reason = careful / (len(writers) + 2), ""
        is_untested = own in self._outlines and write.variable not in self._outlines[own].tested
        if share >= _TELLING and is_untested:
            assert write.old is not None
            some = "the" if careful == len(writers) else f"{careful} of the"
            who = f"{some} {len(writers)} other actions that write it do"
            reason = (
                f"It overwrites {place_text(self._places, write)}, which step {earlier} set to "
                f"{compact(write.old)}, and does not test {write.variable} first; {who}."
            )
        return Sign(Kind.OVERWRITES, share, reason)

    def _uncounted(self, tested: list[Use]) -> Iterator[Sign]:
        """A set is begun, such as one of votes, and the step that follows does not wait for it."""
        for use in tested:
            earlier = self._facts.get(self._places.written(use))
            for write in earlier.writes if earlier else ():
                is_set = write.edit is not Edit.SET or type(write.new) is frozenset
                if earlier and is_set and write.variable in self._unread:
                    yield Sign(
                        Kind.UNCOUNTED,
                        1,
                        f"It follows step {earlier.step}, which writes "
                        f"{place_text(self._places, write)}; no action tests {write.variable}.",
                    )
                    return


def _is_of_types(name: str) -> bool:
    return "type" in name.lower()


def _outline(behaviour: Behaviour, action: Definition) -> _Outline:
    analysis, found = behaviour.eval.analysis, _Outline(set(), set())
    pending, seen = [behaviour.relation.tree.node(action.body)], set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        pending += node.parts
        expr, tests = node.expr, list[Expr]()
        if analysis[expr].level < Level.ACTION:
            tests = [expr]
        elif isinstance(expr, Binder):
            tests = [bound.domain for bound in expr.bounds if bound.domain]
        elif isinstance(expr, Op) and node.form is Form.CONDITION:
            tests = list(expr.args[:-1:2])
        elif isinstance(expr, Op) and expr.operator.name == "=" and type(expr.args[1]) is not Var:
            found.assigned.update(each.name for each in analysis[expr.args[0]].reads_next)
        found.tested.update(variable.name for each in tests for variable in analysis[each].reads)
    return found
