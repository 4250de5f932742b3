"""Step facts as the plain data of a story."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from riata.core.explanations import Part
from riata.core.ir import Call
from riata.core.stories import Change, Condition, Edit, Event, Source, Story
from riata.core.text import count
from riata.core.values import Function
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.source import cut, with_values, written
from riata.explaining.tla.steps import Access, Element, Guard, StepFacts, Write
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.slicing import Slice
from riata.explaining.tla.story.wording import COUNTER, compact, guard_text, write_text, writes_text

_MOST_SOURCES = 24
_GUARDS_WIDTH = 100
_SHORT_WRITE = 48


class StoryBuilder:
    def __init__(
        self, behaviour: Behaviour, facts: Mapping[int, StepFacts], places: Places
    ) -> None:
        self._behaviour, self._facts, self._places = behaviour, facts, places
        self._writes: dict[str, list[tuple[int, int, Write]]] = {}

    def story(self, sliced: Slice) -> Story:
        behaviour, events = self._behaviour, []
        closes = behaviour.loop not in (None, behaviour.last) or behaviour.last + 1 in self._facts
        for step in range(1, behaviour.last + 1 + closes):
            if facts := self._facts.get(step):
                events.append(self._event(facts, sliced))
                for index, write in enumerate(facts.writes):
                    self._writes.setdefault(write.variable, []).append((step, index, write))
            else:
                matters = step in sliced.steps or step > behaviour.last
                events.append(Event(step, behaviour.action_from(step - 1), matters, "", ""))
        folded = sum(not event.matters for event in events)
        return Story(tuple(events), _note(sliced, folded), sliced.fails)

    def _event(self, facts: StepFacts, sliced: Slice) -> Event:
        wanted, steps = sliced.uses.get(facts.step, []), self._behaviour.steps
        changes = [self._change(facts, write, wanted) for write in facts.writes]
        causes = [
            change
            for write, change in zip(facts.writes, changes, strict=True)
            if is_read(write, sliced.causes)
        ]
        conditions = []
        for pick in facts.picks:
            if uses := facts.evidence(pick).uses:
                domain = with_values(self._behaviour, pick.site.operands[1])
                text = f"{compact(pick.value)} \\in {domain}"
                conditions.append(Condition(text, pick.site.expr.span, self._sources(uses)))
        picked = len(conditions)
        conditions += [self._condition(facts, guard) for guard in facts.guards]
        because = self._because(facts, conditions[picked:])
        if branch := self._branch(facts, changes):
            conditions.append(branch)
            because = " and ".join(filter(None, [because, _dated(branch)]))
        return Event(
            facts.step,
            facts.action,
            facts.step in sliced.steps,
            because,
            _does(changes, causes),
            tuple(conditions),
            tuple(changes),
            _chosen(facts),
            steps[facts.step].origin if facts.step < len(steps) else None,
        )

    def _condition(self, facts: StepFacts, guard: Guard) -> Condition:
        text = guard_text(self._behaviour, guard, self._places)
        return Condition(text, guard.site.expr.span, self._sources(facts.evidence(guard).uses))

    def _branch(self, facts: StepFacts, changes: list[Change]) -> Condition | None:
        """The innermost true condition that chose a value which matters, if a step made it so."""
        for write, change in zip(facts.writes, changes, strict=True):
            for site in reversed(facts.evidence(write).branches if change.matters else ()):
                found = self._condition(facts, Guard(site, is_branch=True))
                is_general = not self._behaviour.eval.analysis[site.expr].reads  # As in `Min`.
                if not is_general and found.sources and found.sources[0].written:
                    return found
        return None

    def _change(self, facts: StepFacts, write: Write, wanted: list[Use]) -> Change:
        path = write.ask.path
        if write.ask.element is not None:
            path = (*path, write.ask.element)
        text = write.variable + self._places.selectors(write.path)
        return Change(
            Part(write.variable, path, text),
            write.edit,
            write.old,
            write.new,
            write_text(self._places, write),
            write.site.expr.span if write.site else None,
            self._sources(facts.evidence(write).uses),
            is_read(write, wanted),
        )

    def _sources(self, uses: Iterable[Use]) -> tuple[Source, ...]:
        found: dict[Part, Source] = {}
        for use in uses:
            part, value = self._places.part(use), self._places.value(use)
            if len(part.path) > len(use.ask.path):
                value = use.ask.element
            found.setdefault(part, Source(part, value, *self._last_write(use)))
        latest = sorted(found.values(), key=lambda source: -source.written)
        return tuple(latest[:_MOST_SOURCES])

    def _last_write(self, use: Use) -> tuple[int, int | None]:
        changed = self._places.written(use)
        for step, index, write in reversed(self._writes.get(use.variable, [])):
            if step < changed:
                break
            self._behaviour.meter.check()
            if write.touches(use.ask):
                return step, index
        return changed, None

    def _because(self, facts: StepFacts, guards: list[Condition]) -> str:
        """The message that it picked, or else the guards that became true last."""
        found = [(self._origin(each), each) for each in facts.elements]
        picked = [pair for pair in found if pair[0] and pair[1].access is Access.PICKED]
        if len(picked) == 1 and isinstance(picked[0][1].value, Function | tuple):
            step, element = picked[0]
            return f"step {step} added {compact(element.value)}"
        pairs = [
            (guard, each)
            for guard, each in zip(facts.guards, guards, strict=True)
            if {source.part.variable for source in each.sources} - {COUNTER}
        ]
        pairs = [pair for pair in pairs if not _is_in_helper(facts, pair[0])] or pairs
        telling = [each for _, each in pairs]
        # The innermost branch that was entered says which case of the action this is.
        cases = [each for guard, each in pairs if guard.is_branch and guard.value][-1:]
        latest = sorted(telling, key=lambda each: (each in cases, each.sources[0].written))[:-3:-1]
        if sum(len(guard.text) for guard in latest) > _GUARDS_WIDTH:
            del latest[1:]
        return " and ".join(_dated(guard) for guard in telling if guard in latest)

    def _origin(self, element: Element) -> int:
        for step, _, write in reversed(self._writes.get(element.variable, [])):
            is_added = write.edit is Edit.ADD and write.old is None
            if is_added and (write.path, write.new) == (element.path, element.value):
                return step
            if write.old is None and write.path == (*element.path, element.value):
                return step
        return 0


def _chosen(facts: StepFacts) -> str:
    """Where an action has no arguments, its first pick usually says who acted."""
    if facts.action and facts.action.args:
        return ""
    picks = [
        each for each in facts.picks if not isinstance(each.value, Function | tuple | frozenset)
    ]
    return ", ".join(f"{each.name} = {compact(each.value, 24)}" for each in picks[:1])


def _is_in_helper(facts: StepFacts, guard: Guard) -> bool:
    """Whether it is a detail of an operator such as `Send`, which does a part of the action."""
    called = [site.expr.definition for site in facts.calls if isinstance(site.expr, Call)]
    own = [
        index
        for index, each in enumerate(called)
        if facts.action and each.name == facts.action.name
    ]
    span = guard.site.expr.span
    bodies = [each.body.span for each in called[own[-1] + 1 :]] if own else []
    return any(
        body.source is span.source and body.start <= span.start < body.end for body in bodies
    )


def _dated(guard: Condition) -> str:
    steps = [str(step) for step in sorted({source.written for source in guard.sources} - {0})]
    origin = f" (step{'s' * (len(steps) > 1)} {', '.join(['...'] * (len(steps) > 4) + steps[-4:])})"
    return cut(guard.text, _GUARDS_WIDTH) + origin * bool(steps)


def _does(changes: list[Change], causes: list[Change]) -> str:
    """Those that matter come first, and before them the `causes`, whose parts the failure reads."""
    real = [change for change in changes if change.old != change.new]
    if all(change.part.variable == COUNTER for change in real):
        real = changes
    telling = [
        change
        for change in real
        if change.matters
        or not (change.text.startswith("removes") or change.part.variable == COUNTER)
    ] or real
    telling.sort(
        key=lambda change: (
            change.part.variable == COUNTER,
            not change.matters,
            change not in causes,
        )
    )
    if any(change.matters and change.part.variable != COUNTER for change in telling):
        telling = [
            c for c in telling if c.matters or (c.edit is Edit.SET and len(c.text) < _SHORT_WRITE)
        ]
        telling = [change for change in telling if change.part.variable != COUNTER]
    repeats = [c for c in causes if c.old == c.new and c.part.variable != COUNTER]
    telling[1:1] = [c for c in repeats if c not in telling and len(c.text) < _SHORT_WRITE]
    return writes_text([change.text for change in telling]) or "changes nothing"


def _note(sliced: Slice, folded: int) -> str:
    if sliced.fails and folded:
        return f"Without the {count(folded, 'folded step')}, the rest still runs and still fails."
    if not sliced.restored:
        return ""
    start = f"Without the {count(sliced.restored, 'step')} whose writes the failure does not read,"
    if sliced.stopped is None:
        outcome = "it could not be repeated"
    elif sliced.stopped.site is None:
        outcome = "the loop would not close"
    else:
        outcome = f"step {sliced.stopped.step} would lack {cut(written(sliced.stopped.site.expr))}"
    return f"{start} {outcome}, so no step is folded."
