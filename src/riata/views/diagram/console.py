"""A compact diagram for the terminal: a line for each step, and one for each message it sends."""

from __future__ import annotations

from collections import defaultdict

from riata.explaining.messages import Message
from riata.views.diagram.captions import Diagram, wording
from riata.views.screen import Screen, Style
from riata.views.tables import clip

_LANE = 12
"""The most columns that a lane takes. With many lanes it takes fewer."""
_LEAST_WORDS = 30


def console(diagram: Diagram, screen: Screen) -> str:
    talk = diagram.conversation
    lanes = _Lanes(talk.lanes, screen)
    digits = len(str(len(talk.turns))) + (diagram.story is not None)
    room = max(screen.room - digits - lanes.width - 3, _LEAST_WORDS)

    def line(step: int | str, picture: str, words: str, style: Style = Style.PLAIN) -> str:
        return f"{step:>{digits}} {picture}  {screen.paint(clip(words, room, screen), style)}"

    ended: dict[int, list[str]] = defaultdict(list)
    for message in talk.messages:
        origin = f"{message.label} of step {message.sent}"
        for _, step in message.looks:
            ended[step].append(f"reads {origin}, and leaves it")
        for _, step in message.receipts:
            if step != message.sent:
                ended[step].append(f"{'acts on' if message.guessed else 'receives'} {origin}")
        if message.lost not in (None, message.sent):
            ended[message.lost or 0].append(f"{origin} is lost")
    lines = [screen.paint(diagram.title, Style.BAD if diagram.fails else Style.STRONG), ""]
    lines += [" " * (digits + 1) + heading for heading in lanes.headings()]
    idle = lanes.marked(None)
    for index, (caption, sent) in enumerate(
        zip(diagram.captions(), diagram.sent_by_step(), strict=True)
    ):
        is_faint = diagram.dims and caption.is_aside
        strong, plain = (Style.FAINT, Style.FAINT) if is_faint else (Style.STRONG, Style.PLAIN)
        number = f"{'>' * caption.in_story}{caption.number}"
        lines.append(line(number, lanes.marked(caption.actor), caption.action, strong))
        lines += [line("", idle, f"  {words}", plain) for words in ended[index]]
        if caption.written:
            words = ", ".join(each.text for each in caption.written)
            lines.append(line("", idle, f"  {words}", Style.FAINT))
        for message in sent:
            fate = _fate(message)
            words = clip(wording(message), max(room - len(fate) - 3, 12), screen)
            lines.append(line("", lanes.arrow(message), f"  {words} {fate}", plain))
        if caption.suspicion:
            lines.append(line("", idle, f"  {caption.suspicion}", Style.CAUTION))
        if caption.remark:
            style = Style.BAD if caption.fails else Style.CAUTION
            lines.append(line("", idle, f"  {caption.remark}", style))
    notes = [*talk.notes, *["> marks the steps that the failure depends on"] * bool(diagram.story)]
    lines += ["", *(screen.paint(note, Style.FAINT) for note in notes)]
    return "".join(f"{each.rstrip()}\n" for each in lines)


def _fate(message: Message) -> str:
    if message.receipts:
        steps = ", ".join(str(step) for _, step in message.receipts)
        return f"({'acted on' if message.guessed else 'received'} in {steps})"
    return "(not received)" if message.lost is None else f"(lost in {message.lost})"


class _Lanes:
    def __init__(self, names: tuple[str, ...], screen: Screen) -> None:
        self._screen = screen
        longest = max(map(screen.cells, names))
        self._gap = max(min(max(longest + 2, 6), _LANE, screen.room // 2 // len(names)), 3)
        self._at = {name: n * self._gap for n, name in enumerate(names)}
        self.width = (len(names) - 1) * self._gap + 3

    def headings(self) -> list[str]:
        """On one line if the names fit, and otherwise each on a line of its own."""
        screen = self._screen
        if all(screen.cells(name) < self._gap for name in self._at):
            padded = (name + " " * (self._gap - screen.cells(name)) for name in self._at)
            return [screen.paint("".join(padded).rstrip(), Style.LANDMARK)]
        idle = self.marked(None)
        return [idle[:at] + screen.paint(name, Style.LANDMARK) for name, at in self._at.items()]

    def marked(self, actor: str | None) -> str:
        cells = [" "] * self.width
        for name, at in self._at.items():
            cells[at] = "*" if name == actor else "|"
        return "".join(cells)

    def arrow(self, message: Message) -> str:
        cells = list(self.marked(None))
        stroke = "=" if message.duplicate else "." if message.guessed else "-"
        names = tuple(lane for lane, _ in message.receipts) or (message.receiver,)
        targets = [self._at[name] for name in names if name is not None]
        start = self._at[message.sender] if message.sender is not None else None
        origin = start if start is not None else targets[0] if targets else 0
        heads = "><" if message.receipts else "oo" if message.lost is None else "xx"
        for target in targets:
            for at in range(min(origin, target) + 1, max(origin, target)):
                cells[at] = stroke
        for target in targets:
            cells[target - 1 if target > origin else target + 1] = heads[target <= origin]
            if target == origin:
                cells[target + 2] = "?" if start is None else "'"
        if not targets:
            cells[origin + 1 : origin + 3] = stroke, heads[0]
        if start is not None:
            cells[start] = "+"
        return "".join(cells)
