"""The foot of a diagram: a key to the marks that occur in it, and what was inferred."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from riata.explaining.messages import Fate
from riata.views.diagram.arrows import arrow
from riata.views.diagram.captions import Diagram
from riata.views.diagram.lettering import Lettering
from riata.views.diagram.scene import Box, Colour, Group, Line, Shape, Text

_SIZE, _LINE, _SAMPLE = 11, 15, 30


def story_mark(x: float, y: float) -> Shape:
    return Box(x, y - 3, 6, 6, Colour.TEXT, 3)


def footer_of(
    diagram: Diagram, lettering: Lettering, top: float, width: float, margin: float
) -> Group:
    footer = Group("footer", top, top, [Line(((0, top), (width, top)), Colour.RULE, 1)])
    x, y, room = margin, top + 22, width - 2 * margin
    for meaning, sample in _key(diagram):
        text, length = lettering.fit(meaning, room, _SIZE)
        if x + _SAMPLE + 10 + length > width - margin:
            x, y = margin, y + _LINE + 3
        footer.shapes += sample(x, y - 4)
        footer.shapes.append(Text(x + _SAMPLE + 10, y, text, length, _SIZE, Colour.FAINT))
        x += 2 * _SAMPLE + length
    y += 6
    for note in diagram.conversation.notes:
        for line in lettering.wrap(note, room, _SIZE):
            y += _LINE
            footer.shapes.append(
                Text(margin, y, *lettering.fit(line, room, _SIZE), _SIZE, Colour.FAINT)
            )
    footer.bottom = y + margin
    return footer


def _key(diagram: Diagram) -> Iterator[tuple[str, Callable[[float, float], list[Shape]]]]:
    messages = diagram.conversation.messages
    fates = {message.fate for message in messages if not message.guessed}
    for meaning, is_used, fate, dotted, double in (
        ("received", Fate.DELIVERED in fates, Fate.DELIVERED, False, False),
        ("acted on (a guess)", any(m.guessed for m in messages), Fate.DELIVERED, True, False),
        ("read, and left", any(m.looks for m in messages), Fate.DELIVERED, True, False),
        ("duplicate", any(m.duplicate for m in messages), Fate.DELIVERED, False, True),
        ("not received", Fate.PENDING in fates, Fate.PENDING, False, False),
        ("lost", Fate.LOST in fates, Fate.LOST, False, False),
    ):
        if is_used:
            yield meaning, partial(_sample, fate, dotted, double)
    if diagram.story:
        yield "the failure depends on this step", lambda x, y: [story_mark(x + _SAMPLE - 6, y)]


def _sample(fate: Fate, dotted: bool, double: bool, x: float, y: float) -> list[Shape]:
    return arrow([(x, y), (x + _SAMPLE, y)], Colour.FAINT, fate, dotted, double)
