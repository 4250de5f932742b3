"""Parts of variables: what is asked of one, how it is written, and when the answer changed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from riata.core.explanations import Part, Read
from riata.core.ir import Literal, Record, Var, reachable
from riata.core.values import Function, SymbolicSet, Value, boolean, entries, ordered, show
from riata.explaining.tla.behaviour import Behaviour, Site
from riata.semantics.library import language, sets

Path = tuple[Value, ...]

_FIELD = re.compile(r"\w*[A-Za-z]\w*", re.ASCII)


class Aspect(Enum):
    VALUE = "value"
    DOMAIN = "domain"
    KEY = "key"
    """Whether `Ask.element` is in the domain."""
    MEMBER = "member"
    """Whether `Ask.element` is in the set."""


class Ask(NamedTuple):
    """What matters about a value: one aspect of the part that `path` leads to."""

    path: Path = ()
    aspect: Aspect = Aspect.VALUE
    element: Value | None = None

    def under(self, *keys: Value) -> Ask:
        return self._replace(path=(*keys, *self.path))

    def answer(self, whole: Value) -> Value | None:
        part = descend(whole, self.path)
        if self.aspect is Aspect.MEMBER:
            assert self.element is not None
            is_set = isinstance(part, frozenset | SymbolicSet)
            return boolean(part is not None and is_set and sets.contains(part, self.element))
        if self.aspect is Aspect.VALUE or not isinstance(part, tuple | Function):
            return part
        keys = sets.domain(part)
        return keys if self.aspect is Aspect.DOMAIN else boolean(self.element in keys)


WHOLE = Ask()


def member(element: Value) -> Ask:
    return Ask((), Aspect.MEMBER, element)


class Use(NamedTuple):
    variable: str
    ask: Ask
    step: int
    """The step whose state is read."""
    source: int | None = None
    """The step before, if it is read primed."""

    @property
    def primed(self) -> bool:
        return self.source is not None


def descend(value: Value, path: Path) -> Value | None:
    for key in path:
        inner = language.lookup(value, key) if isinstance(value, tuple | Function) else None
        if inner is None:
            return None
        value = inner
    return value


def differences(left: Value, right: Value) -> Iterator[Ask]:
    """The narrowest questions, any one of which tells two values apart."""
    if left == right:
        return
    if type(left) is frozenset and type(right) is frozenset:
        yield from map(member, ordered(left ^ right))
    elif not (isinstance(left, tuple | Function) and isinstance(right, tuple | Function)):
        yield WHOLE
    elif sets.domain(left) != sets.domain(right):
        yield Ask((), Aspect.DOMAIN)
    else:
        for key, item in entries(left):
            yield from (ask.under(key) for ask in differences(item, language.apply(right, key)))


def place_of(behaviour: Behaviour, site: Site) -> tuple[str, Path, bool] | None:
    """The variable, the path and the prime, if the expression only names a part of a variable."""
    site = behaviour.peel(site)
    if isinstance(site.expr, Var):
        return site.expr.variable.name, (), site.is_primed
    if site.operator in ("f[x]", "Head") and (outer := place_of(behaviour, site.operands[0])):
        key = 1 if site.operator == "Head" else behaviour.value(site.operands[1])
        return outer[0], (*outer[1], key), outer[2]
    return None


class Places:
    def __init__(self, behaviour: Behaviour) -> None:
        self._behaviour = behaviour
        self._written: dict[tuple[str, Ask], list[int]] = {}
        self._fields: set[Value] = set()
        for expr in reachable(*behaviour.model.expressions):
            if isinstance(expr, Record):
                self._fields.update(expr.names)
            elif isinstance(expr, Literal) and expr.span.text.lstrip(".") == expr.value:
                self._fields.add(expr.value)  # A string without quotes, as in `r.a`.

    def selectors(self, path: Path) -> str:
        """A record is a function on strings, so only the spec's own spelling tells them apart."""
        fields = self._fields
        return "".join(
            f".{key}" if key in fields and _FIELD.fullmatch(str(key)) else f"[{show(key)}]"
            for key in path
        )

    def text(self, use: Use) -> str:
        return use.variable + self.selectors(use.ask.path)

    def whole(self, use: Use) -> Value:
        return self._behaviour.steps[use.step].state[use.variable]

    def value(self, use: Use) -> Value | None:
        return descend(self.whole(use), use.ask.path)

    def written(self, use: Use) -> int:
        """The last step, up to that of the use, which changed the answer."""
        steps, name = self._behaviour.steps, use.variable
        known = self._written.setdefault((name, use.ask), [0])
        for step in range(len(known), use.step + 1):
            before, after = steps[step - 1].state[name], steps[step].state[name]
            same = before is after or use.ask.answer(before) == use.ask.answer(after)
            known.append(known[-1] if same else step)
        return known[use.step]

    def before(self, use: Use) -> Use:
        """The same question, asked of the state from which a primed use looks ahead."""
        assert use.source is not None
        return use._replace(step=use.source, source=None)

    def changes(self, use: Use) -> bool:
        if not use.primed:
            return False
        return use.ask.answer(self.whole(use)) != use.ask.answer(self.whole(self.before(use)))

    def part(self, use: Use) -> Part:
        """An element that a set holds ends the path, so that a view can mark just that one."""
        path, element = use.ask.path, use.ask.element
        if use.ask.aspect is Aspect.MEMBER and use.ask.answer(self.whole(use)):
            assert element is not None
            path = (*path, element)
        return Part(use.variable, path, self.text(use), use.primed)

    def read(self, use: Use) -> Read:
        written = self.written(use)
        action = self._behaviour.steps[written].action
        return Read(self.part(use), use.step, self.value(use), written, action)


def implied(uses: Iterable[Use]) -> set[Use]:
    """The uses that ask whether a key exists, where another goes through that key."""
    passed, keys = set(), []
    for use in uses:
        path = use.ask.path
        passed |= {(use.variable, use.step, path[:end]) for end in range(1, len(path) + 1)}
        if use.ask.aspect is Aspect.KEY:
            keys.append(use)
    return {u for u in keys if (u.variable, u.step, (*u.ask.path, u.ask.element)) in passed}


def narrowest(uses: Iterable[Use]) -> tuple[Use, ...]:
    """Without those that lie inside a part which is used whole."""
    unique = dict.fromkeys(uses)
    wholes = {(u.variable, u.step, u.ask.path) for u in unique if u.ask.aspect is Aspect.VALUE}

    def is_covered(use: Use) -> bool:
        depth = len(use.ask.path) + (use.ask.aspect is not Aspect.VALUE)
        return any((use.variable, use.step, use.ask.path[:end]) in wholes for end in range(depth))

    return tuple(use for use in unique if not is_covered(use))
