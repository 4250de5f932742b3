"""Place a diagram so that no label overlaps another, or a box, or leaves the page.

That holds by construction, with no search, so the time is linear. A step is a row, with its
caption in a column of its own. Each message that it sends has a line of the row to itself: the
label stands there beside the sender, in a gap that is wider than any label. The arrow runs level
under its label, and then slopes down to the row that receives it.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from riata.explaining.messages import Fate, Message
from riata.views.diagram.arrows import arrow
from riata.views.diagram.captions import Caption, Diagram, describe
from riata.views.diagram.footer import footer_of, story_mark
from riata.views.diagram.lettering import Lettering
from riata.views.diagram.scene import LANE_COLOURS, Box, Colour, Group, Line, Point, Scene, Text

_MARGIN = 16
_LINE = 15
_PORT = 18
"""The height that a row gives to each label."""
_ARRIVAL = 7
_PAD = 6
_SMALL, _NORMAL, _LARGE = 11, 12, 15
_BAR = 4
"""Half the width of the bar that marks the acting node."""
_INSET = _BAR + 6
_SLOPE = 44
"""What a gap leaves for arrows, beyond its widest label."""
_LANDING = 20
"""An arrow ends level, or the head of a steep one would lie along the lane."""
_SHORT = 14
"""How far before a lane a message stops that does not arrive."""
_LONGEST_KIND = 190
_MOST_CHANGES = 4
_LEAST_WIDTH = 420


@dataclass(frozen=True)
class TextLimits:
    """The most that text may take, in points."""

    caption: float = 260
    lanes: float = 900
    """For all the labels of a row. With many lanes, the diagram is wider than that."""
    lane: float = 130
    details: float = 90
    """What a message's contents get even if its kind has used up the label."""

    def label(self, lanes: int) -> float:
        return min(max(self.lanes / max(lanes - 1, 1) - _SLOPE - 2 * _INSET, 130), 300)


class _Route(NamedTuple):
    """One arrow."""

    message: Message
    lane: int | None
    step: int | None
    """In which it ends."""
    is_look: bool


@dataclass
class _Port:
    """Where like messages leave a lane to one side, under one label."""

    step: int
    lane: int
    side: int
    label: list[Text]
    routes: list[_Route] = field(default_factory=list)
    y: float = 0
    reach: float = 0
    """How far its arrows run level: past every label of the step on that side."""

    @property
    def width(self) -> float:
        return self.label[-1].x + self.label[-1].width


def lay_out(diagram: Diagram, lettering: Lettering, room: TextLimits, titled: bool = True) -> Scene:
    return _Layout(diagram, lettering, room).scene(titled)


class _Layout:
    def __init__(self, diagram: Diagram, lettering: Lettering, room: TextLimits) -> None:
        self._diagram, self._lettering, self._room = diagram, lettering, room
        lanes = diagram.conversation.lanes
        self._index = {lane: index for index, lane in enumerate(lanes)}
        self._captions = diagram.captions()
        self._lines = [self._caption_lines(caption) for caption in self._captions]
        self._ports = [self._ports_of(messages) for messages in diagram.sent_by_step()]
        if not diagram.conversation.messages:
            self._move_writes_to_lanes()
        self._names = [self._text(lane, room.lane, _NORMAL, Colour.PAPER, True) for lane in lanes]
        self._numbers_end = _MARGIN + 7 * len(str(len(self._captions))) + 4
        self._place_lanes()

    def _text(
        self, text: str, room: float, size: float, colour: Colour = Colour.TEXT, bold: bool = False
    ) -> Text:
        shown, width = self._lettering.fit(text, room, size, bold)
        return Text(0, 0, shown, width, size, colour, bold, None if shown == text else text)

    def _caption_lines(self, caption: Caption) -> list[Text]:
        room, written = self._room.caption, caption.written
        lines = [self._text(caption.action, room, _NORMAL, bold=True)]
        shown = written if len(written) <= _MOST_CHANGES else written[: _MOST_CHANGES - 1]
        lines += [
            replace(self._text(w.text, room, _SMALL, Colour.FAINT), place=w.place) for w in shown
        ]
        if rest := written[len(shown) :]:
            more = self._text(f"and {len(rest)} more changes", room, _SMALL, Colour.FAINT)
            lines.append(replace(more, hover="\n".join(each.text for each in rest)))
        if caption.suspicion:
            lines.append(self._text(caption.suspicion, room, _SMALL, Colour.SUSPECT, True))
        if caption.remark:
            colour = Colour.BAD if caption.fails else Colour.LOOP
            lines.append(self._text(caption.remark, room, _SMALL, colour, True))
        return lines

    def _move_writes_to_lanes(self) -> None:
        """With no messages to draw, each lane has room for what its process wrote."""
        for caption, lines, ports in zip(self._captions, self._lines, self._ports, strict=True):
            if caption.actor is not None:
                end = 1 + min(len(caption.written), _MOST_CHANGES)
                lane = self._index[caption.actor]
                for line in lines[1:end]:
                    ports.append(_Port(caption.number, lane, 1, [line], reach=line.width - _SHORT))
                del lines[1:end]

    def _ports_of(self, messages: list[Message]) -> list[_Port]:
        ports: dict[object, _Port] = {}
        last = len(self._index) - 1
        for message in messages:
            ends = message.receipts or ((message.receiver, message.lost),)
            for number, (name, step) in enumerate((*ends, *message.looks)):
                target = None if name is None else self._index[name]
                lane = (target or 0) if message.sender is None else self._index[message.sender]
                is_left = lane == last > 0 if target in (None, lane) else (target or 0) < lane
                key = (message.sender, lane, is_left, message.label, message.details)
                if key not in ports:
                    ports[key] = _Port(
                        message.sent, lane, -1 if is_left else 1, self._label(message)
                    )
                ports[key].routes.append(_Route(message, target, step, number >= len(ends)))
        widths = {port.side: port.width for port in sorted(ports.values(), key=lambda p: p.width)}
        for port in ports.values():
            port.reach = _INSET + widths[port.side] + 6
        return list(ports.values())

    def _label(self, message: Message) -> list[Text]:
        room = self._room.label(len(self._index))
        kind = self._text(message.label, max(room, _LONGEST_KIND), _SMALL, bold=True)
        left = max(room - kind.width - 4, self._room.details)
        if not message.details or left < 2 * _SMALL:
            return [kind]
        details = self._text(message.details, left, _SMALL, Colour.FAINT)
        return [kind, replace(details, x=kind.width + 4)]

    def _place_lanes(self) -> None:
        """Each gap is as wide as its labels need. The last is the margin to the right."""
        halves = [name.width / 2 + 10 for name in self._names]
        gaps = [max(a + b + 12, 90) for a, b in pairwise(halves)]
        gaps.append(halves[-1])
        for port in (port for ports in self._ports for port in ports):
            gap = port.lane if port.side > 0 else port.lane - 1
            gaps[gap] = max(gaps[gap], port.reach + _SLOPE)
        widest = max(line.width for lines in self._lines for line in lines)
        self._caption_width = self._numbers_end + 14 + widest
        self._x = [self._caption_width + max(halves[0], 24)]
        for width in gaps:
            self._x.append(self._x[-1] + width)
        self._width = max(self._x.pop() + _MARGIN, _LEAST_WIDTH)

    def scene(self, titled: bool) -> Scene:
        header = self._header(titled)
        rows, bars, breaks = [], [], []
        top = header.bottom
        messages = self._diagram.conversation.messages
        arrivals = {step for m in messages for _, step in (*m.receipts, *m.looks)}
        for index in range(len(self._captions)):
            row, bar = self._row(index, top, index in arrivals)
            rows.append(row)
            bars.append(bar)
            breaks.append(top := row.bottom)
        lifelines = Group("lanes", header.bottom, top)
        lifelines.shapes += [Line(((x, header.bottom), (x, top)), Colour.RULE, 1) for x in self._x]
        ports = [port for of_step in self._ports for port in of_step]
        arrows = [self._arrow(port, route, breaks) for port in ports for route in port.routes]
        footer = footer_of(self._diagram, self._lettering, top, self._width, _MARGIN)
        groups = [*rows, lifelines, *bars, *arrows, *map(self._placed_label, ports), footer]
        breaks.append(footer.bottom)
        return Scene(
            self._diagram.title,
            self._width,
            footer.bottom,
            header,
            groups,
            breaks,
            self._caption_width,
            self._x,
        )

    def _header(self, titled: bool) -> Group:
        top = 44 if titled else 6
        header = Group("header", 0, top + 28)
        if titled:
            title = self._text(self._diagram.title, self._width - 2 * _MARGIN, _LARGE, bold=True)
            header.shapes.append(replace(title, x=_MARGIN, y=28))
        for lane, (x, name) in enumerate(zip(self._x, self._names, strict=True)):
            left = x - name.width / 2
            header.shapes += [
                Line(((x, top + 22), (x, top + 28)), Colour.RULE, 1),
                Box(left - 10, top, name.width + 20, 22, _colour(lane), 5),
                replace(name, x=left, y=top + 15),
            ]
        return header

    def _row(self, index: int, top: float, arriving: bool) -> tuple[Group, Group]:
        """A step's band with its caption, and the bar on the lane that acts."""
        caption, lines, ports = self._captions[index], self._lines[index], self._ports[index]
        first = top + _PAD + _ARRIVAL
        low = first
        for number, port in enumerate(ports):
            if port.routes:
                low = port.y = first + (_PORT if arriving else _ARRIVAL) + number * _PORT
            else:
                low = first + number * _LINE
                port.y = low + 9
        height = max(len(lines) * _LINE + 2 * _PAD, low - top + 2 * _PAD)
        band = Colour.BAND if index % 2 else Colour.PAPER
        band = Colour.LOOP_BAND if caption.in_loop else band
        band = Colour.SUSPECT_BAND if caption.suspicion else band
        band = Colour.BAD_BAND if caption.fails else band
        row = Group("step", top, top + height, step=caption.number, is_aside=caption.is_aside)
        row.shapes.append(Box(0, top, self._width, height, band))
        if caption.fails or caption.in_loop:
            row.shapes.append(Box(0, top, 4, height, Colour.BAD if caption.fails else Colour.LOOP))
        if caption.in_story:
            row.shapes.append(story_mark(7, first))
        baseline = top + _PAD + 11
        number_text = self._text(str(caption.number), self._numbers_end, _SMALL, Colour.FAINT)
        row.shapes.append(replace(number_text, x=self._numbers_end - number_text.width, y=baseline))
        for n, line in enumerate(lines):
            row.shapes.append(replace(line, x=self._numbers_end + 10, y=baseline + n * _LINE))
        bar = Group("actor", top, row.bottom, step=caption.number, is_aside=caption.is_aside)
        if caption.actor is not None:
            lane = self._index[caption.actor]
            x, action = self._x[lane], lines[0]
            start = self._numbers_end + 16 + action.width
            row.shapes.append(Line(((start, first), (x, first)), Colour.RULE, 0.6, (1, 3)))
            bar.shapes.append(
                Box(x - _BAR, first - 6, 2 * _BAR, low - first + 12, _colour(lane), 3)
            )
        return row, bar

    def _placed_label(self, port: _Port) -> Group:
        left = self._x[port.lane] + (_INSET if port.side > 0 else -_INSET - port.width)
        messages = {id(route.message): route.message for route in port.routes}.values()
        group = Group("label", port.y - _LINE, port.y, step=port.step)
        group.hover = "\n\n".join(map(describe, messages)) or port.label[0].hover
        ends = [route.step for route in port.routes] or [None]
        group.is_aside = all(self._diagram.is_aside(port.step, end) for end in ends)
        # A backing keeps the label legible where another message's arrow passes.
        if port.routes:
            group.shapes.append(Box(left - 2, port.y - 15.5, port.width + 4, 13.5, Colour.PAPER, 3))
        group.shapes += [replace(t, x=left + t.x, y=port.y - 5, hover=None) for t in port.label]
        return group

    def _arrow(self, port: _Port, route: _Route, ends: list[float]) -> Group:
        message, target, step, is_look = route
        fate = Fate.DELIVERED if is_look else message.fate
        x, y, side = self._x[port.lane], port.y, port.side
        elbow = x + side * port.reach
        low = y
        if step is not None and step != message.sent:
            low = ends[step - 1] + _PAD + _ARRIVAL
        stop = _BAR if fate is Fate.DELIVERED else _SHORT
        points: list[Point] = [(x, y)]
        if target is None:
            points += [(elbow, y), (elbow + side * _SHORT, low)]
        elif message.sender is None:
            points = [(x + side * _INSET, y), (elbow, y), (x + side * stop, low)]
            points = points[1:] if low == y else points
        elif target == port.lane:
            low = max(low, y + _ARRIVAL)
            turn = x + side * (stop + _LANDING)
            points += [(turn, y), (turn, low), (x + side * stop, low)]
        else:
            there = self._x[target]
            points += [(elbow, y), (there - side * _LANDING, low), (there - side * stop, low)]
        group = Group(f"message {fate}", y, low + 1, hover=describe(message), until=step)
        group.step, group.is_aside = message.sent, self._diagram.is_aside(message.sent, step)
        colour = Colour.FAINT if message.sender is None else _colour(port.lane)
        group.shapes += arrow(
            points, colour, fate, message.guessed or is_look, message.duplicate and not is_look
        )
        return group


def _colour(lane: int) -> Colour:
    return LANE_COLOURS[lane % len(LANE_COLOURS)]
