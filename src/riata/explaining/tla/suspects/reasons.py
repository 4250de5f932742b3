"""What is said of a suspect, and where to look. All of it is true, and a reader can check it."""

from __future__ import annotations

from riata.core.diagnostics import Span
from riata.core.stories import Event, Story
from riata.explaining.tla.facts import listed
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER
from riata.explaining.tla.suspects.signs import Sign

_LONG_ACTION = 30
"""In lines. Within a longer definition, the place to look at is the step's first write."""
_MOST_SIGNS, _MOST_READERS = 2, 4
_MOST_GUARDS, _GUARDS_WIDTH = 3, 130


def reason_for(
    signs: list[Sign], facts: StepFacts, event: Event, story: Story, failure: Failure
) -> tuple[str, Span | None]:
    """The signs come in the order in which they are worth telling."""
    told = [sign for sign in signs if sign.reason][:_MOST_SIGNS]
    sentences = list(dict.fromkeys(sign.reason for sign in told)) or [_role(event, story, failure)]
    sentences += _unguarded(facts) or _guards(facts, event)
    span = next((sign.span for sign in told[:1] if sign.span), _place(event))
    return " ".join(sentences), span


def _unguarded(facts: StepFacts) -> list[str]:
    analysis = facts.behaviour.eval.analysis
    read = [{v.name for v in analysis[guard.site.expr].reads} for guard in facts.guards]
    is_picking = any(not facts.behaviour.is_constant(each.site) for each in facts.picks)
    if facts.conditions or is_picking or any(names != {COUNTER} for names in read):
        return []
    if read and len(facts.writes) > 1:
        return []  # That is usual for a step in the middle of a process.
    return [f"It moves {COUNTER} on with no other guard." if read else "It has no guard."]


def _guards(facts: StepFacts, event: Event) -> list[str]:
    """All that the step asks of the state, if that is little. A reader may see what is missing."""
    picks = [each for each in facts.picks if not facts.behaviour.is_constant(each.site)]
    texts = [
        f"{each.name} \\in {with_values(facts.behaviour, each.site.operands[1])}" for each in picks
    ]
    own = [each.site.expr.span for each in facts.guards if each.site.expr.span.text != "TRUE"]
    texts += dict.fromkeys(each.text for each in event.conditions if each.span in own)
    is_whole = not facts.conditions
    if not (is_whole and 0 < len(texts) <= _MOST_GUARDS and sum(map(len, texts)) <= _GUARDS_WIDTH):
        return []
    return [f"Its only {'guards are' if texts[1:] else 'guard is'} {listed(texts)}."]


def _role(event: Event, story: Story, failure: Failure) -> str:
    """What depends on the step."""
    readers = []
    for other in story.events[event.step :]:
        sources = [source for each in other.conditions for source in each.sources]
        sources += [source for each in other.changes if each.matters for source in each.sources]
        if other.matters and any(source.written == event.step for source in sources):
            readers.append(str(other.step))
    changes = [
        each.text for each in event.changes if each.matters and each.part.variable != COUNTER
    ]
    does, loop = f"It {cut([*changes, event.does][0], 120)}", failure.behaviour.loop
    if event.step == failure.step and loop is None:
        return f"{does}, which completes the failure."
    if len(readers) > _MOST_READERS:
        return f"{does}, and {len(readers)} later steps read what it writes."
    if readers:
        verb = "steps {} read" if readers[1:] else "step {} reads"
        return f"{does}, and {verb.format(listed(readers))} what it writes."
    if loop is not None and event.step > loop:
        return f"{does}, in every pass through the loop."
    return f"{does}{', which the failure depends on' * any(c.matters for c in event.changes)}."


def _place(event: Event) -> Span | None:
    start = event.action.span if event.action else None
    spans = [change.span for change in event.changes if change.span and change.matters]
    if spans and (start is None or spans[0].line > start.line + _LONG_ACTION):
        return spans[0]
    return start
