"""Where the values that a failure reads come from, through the steps that only pass them on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from riata.core.stories import Edit
from riata.core.values import Boolean, Function, Value, ordered
from riata.explaining.tla.facts import listed
from riata.explaining.tla.places import Aspect, Path, Places, Use
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER, compact, write_text
from riata.explaining.tla.suspects.signs import Kind, Sign, guard_uses, is_lowering, lowering


def origin_signs(
    failure: Failure, facts: Mapping[int, StepFacts], places: Places
) -> Iterator[tuple[int, Sign]]:
    starts: dict[int, tuple[Use, Value, tuple[int, ...]]] = {}
    seen: set[tuple[int, Value]] = set()

    def follow(cause: Use, use: Use, value: Value, through: tuple[int, ...]) -> None:
        step = places.written(use)
        if step not in facts or (step, value) in seen:
            return
        seen.add((step, value))
        found = [each for each in guard_uses(facts[step]) if each.ask.element is not None]
        read = [*facts[step].sources(use.variable, use.ask).uses, *found]
        read = [] if _is_calculated(facts[step], use) else read
        sources = [each for each in read if _holds(places, each, value) and places.written(each)]
        for source in sources:
            follow(cause, source, value, (step, *through))
        if not sources and (step not in starts or len(through) > len(starts[step][2])):
            starts[step] = cause, value, through

    for use in failure.uses:
        whole = places.value(use) if use.ask.element is None else use.ask.element
        is_there = use.ask.element is None or use.ask.answer(places.whole(use))
        if whole is not None and type(whole) is not frozenset and is_there:
            for value in ordered(frozenset(_scalars(whole))):
                if not isinstance(value, Boolean):
                    follow(use, use, value, ())
    yield from _losses(failure, facts, places)
    if far := [step for step, (_, _, through) in starts.items() if through]:
        cause, value, through = starts[max(far)]
        others = f"steps {listed([*map(str, through)], 6)} pass" if through[1:] else ""
        reason = (
            f"The {compact(value)} that the failure finds in {places.text(cause)} starts here; "
            f"{others or f'step {through[0]} passes'} it on."
        )
        yield max(far), Sign(Kind.PASSED_ON, 1, reason)


def _losses(
    failure: Failure, facts: Mapping[int, StepFacts], places: Places
) -> Iterator[tuple[int, Sign]]:
    """Of an element of a sequence, the first loss counts. One that a step picks is consumed."""
    added: dict[tuple[str, Path, Value | None], int] = {}
    lost: set[Value] = set()
    for step, each in facts.items():
        for write in each.writes:
            if write.edit is Edit.ADD and write.old is None:
                added[write.variable, write.path, write.new] = step
            elif not is_read(write, failure.uses):
                continue
            elif is_lowering(each, write):
                yield step, Sign(Kind.LOSES, 1, *lowering(places, write))
            elif write.edit is Edit.REMOVE and write.old and write.position:
                earlier = added.get((write.variable, write.path, write.old))
                if earlier and all(element.value != write.old for element in each.elements):
                    reason = f"It {write_text(places, write)}, where step {earlier} put it."
                    span = write.site.expr.span if write.site else None
                    yield step, Sign(Kind.LOSES, float(write.old not in lost), reason, span)
                    lost.add(write.old)


def _is_calculated(facts: StepFacts, use: Use) -> bool:
    """If so, it is by chance that the same number is among what the step read."""
    sites = (write.site for write in facts.writes if write.site and is_read(write, [use]))
    return any(facts.behaviour.peel(site).operator in ("+", "-", "*") for site in sites)


def _holds(places: Places, use: Use, value: Value) -> bool:
    if use.variable == COUNTER:
        return False
    if use.ask.element is not None:
        return bool(use.ask.answer(places.whole(use))) and value in _scalars(use.ask.element)
    return use.ask.aspect is Aspect.VALUE and places.value(use) == value


def _scalars(value: Value) -> set[Value]:
    if isinstance(value, tuple | frozenset | Function):
        parts = value.mapping.values() if isinstance(value, Function) else value
        return {scalar for part in parts for scalar in _scalars(part)}
    return {value}
