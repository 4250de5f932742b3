"""The narrowest parts of a variable that a step writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from riata.core.ir import Except, Op
from riata.core.stories import Edit
from riata.core.values import Function, Value, entries, ordered
from riata.explaining.tla.behaviour import Behaviour, Site
from riata.explaining.tla.places import Ask, Aspect, Path, Use, descend, place_of
from riata.explaining.tla.steps.evidence import updated


class Write(NamedTuple):
    """`SET` gives the part at `path` a value. `ADD` and `REMOVE` edit the collection there."""

    variable: str
    path: Path
    edit: Edit
    old: Value | None
    """What was there, or the element removed. `None` for a new key, or for a new element."""
    new: Value | None
    """What is there now, or the element added. It equals `old` if the write changed nothing."""
    site: Site | None = None
    """The expression for the part at `path`, or for one that contains it."""
    position: int | None = None
    """The place in a sequence of the element: after the step if added, before it if removed."""

    @property
    def ask(self) -> Ask:
        """The question about the variable that this write answers."""
        if self.edit is Edit.SET:
            return Ask(self.path)
        if self.position is None:
            return Ask(self.path, Aspect.MEMBER, self.new if self.edit is Edit.ADD else self.old)
        return Ask((*self.path, self.position) if self.edit is Edit.ADD else self.path)

    def touches(self, ask: Ask) -> bool:
        """Whether it has a say in the answer to a question about its variable."""
        own = self.ask
        shared = min(len(own.path), len(ask.path))
        if own.path[:shared] != ask.path[:shared]:
            return False
        if len(own.path) > len(ask.path) and ask.aspect is not Aspect.VALUE:
            is_key = len(own.path) == len(ask.path) + 1 and None in (self.old, self.new)
            return is_key and own.aspect is Aspect.VALUE and ask.element in (None, own.path[-1])
        both = own.aspect is Aspect.MEMBER and ask.aspect is Aspect.MEMBER
        return not both or own.element == ask.element


def is_read(write: Write, uses: Iterable[Use]) -> bool:
    return any(use.variable == write.variable and write.touches(use.ask) for use in uses)


def writes(
    behaviour: Behaviour, variable: str, old: Value, new: Value, site: Site | None
) -> list[Write]:
    """`site` is the expression for the new value, which shows writes that change nothing."""
    targets = dict(_targets(behaviour, variable, (), site)) if site else {}
    found = []
    for write in _changes(variable, (), old, new, set(targets)):
        outer = (write.path[:end] for end in range(len(write.path), -1, -1))
        found.append(write._replace(site=next((targets[p] for p in outer if p in targets), site)))
    for path, target in targets.items():
        value = descend(new, path)
        if value is not None and value == descend(old, path):
            found += _repeated(behaviour, Write(variable, path, Edit.SET, value, value, target))
    return found


def _targets(
    behaviour: Behaviour, variable: str, path: Path, site: Site
) -> Iterator[tuple[Path, Site]]:
    """The parts to which the expression gives anything but their old selves."""
    head = behaviour.peel(site)
    if place_of(behaviour, head) == (variable, path, False):
        return
    if isinstance(head.expr, Op) and head.operator in ("IF", "CASE"):
        arm = Site(*behaviour.eval.branch(head.expr, head.env, head.at))
        yield from _targets(behaviour, variable, path, arm)
    elif isinstance(head.expr, Except):
        base, *selectors, _ = head.operands
        keys = tuple(map(behaviour.value, selectors))
        yield from _targets(behaviour, variable, path, base)
        if descend(behaviour.value(base), keys) is not None:
            yield from _targets(behaviour, variable, (*path, *keys), updated(head, head.expr))
    else:
        yield path, site


def _repeated(behaviour: Behaviour, write: Write) -> Iterator[Write]:
    """A write that changes nothing. Of `S \\cup {e}`, it is `e` that is written again."""
    assert write.site
    head = behaviour.peel(write.site)
    if head.operator != "\\cup":
        yield write
        return
    for side in head.operands:
        added = behaviour.value(side)
        if place_of(behaviour, side) is None and type(added) is frozenset:
            for each in ordered(added):
                yield write._replace(edit=Edit.ADD, old=each, new=each)


def _changes(
    variable: str, path: Path, old: Value | None, new: Value | None, targets: set[Path]
) -> Iterator[Write]:
    if old == new:
        return
    if type(old) is frozenset and type(new) is frozenset:
        yield from (Write(variable, path, Edit.REMOVE, each, None) for each in ordered(old - new))
        yield from (Write(variable, path, Edit.ADD, None, each) for each in ordered(new - old))
    elif type(old) is tuple and type(new) is tuple and _is_edited(old, new, path in targets):
        kept = 0
        for index, each in enumerate(old, 1):
            if len(old) == len(new):
                stays = index > 1
            else:
                is_head = index == 1 and new == old[1:]
                stays = not is_head and kept < len(new) and new[kept] == each
            kept += stays
            if not stays:
                yield Write(variable, path, Edit.REMOVE, each, None, position=index)
        for index, each in enumerate(new[kept:], kept + 1):
            yield Write(variable, path, Edit.ADD, None, each, position=index)
    elif isinstance(old, tuple | Function) and isinstance(new, tuple | Function):
        before, after = dict(entries(old)), dict(entries(new))
        if before and after and not before.keys() & after.keys():
            yield Write(variable, path, Edit.SET, old, new)
            return
        for key in before | after:
            yield from _changes(variable, (*path, key), before.get(key), after.get(key), targets)
    else:
        yield Write(variable, path, Edit.SET, old, new)


def _is_edited(old: tuple[Value, ...], new: tuple[Value, ...], is_whole: bool) -> bool:
    """Whether elements came and went, as opposed to a function on `1..n` being updated."""
    is_queue = is_whole and len(old) > 1 and old[1:] == new[:-1] and old[:-1] != new[:-1]
    return len(old) != len(new) or (is_queue and isinstance(old[0], Function))
