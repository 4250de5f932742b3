"""TLA+ text with holes for variables, and the printer that makes it from a spec's expressions.

Candidates are text from the start, and the front end reads that text. So what is proved is what
is printed, and a slip of this printer can lose a candidate but cannot spoil a proof.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import TypeAlias

from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Bound,
    Call,
    Except,
    Expr,
    Let,
    Level,
    Literal,
    Local,
    Mapped,
    Op,
    Record,
    Ref,
    Var,
)
from riata.core.values import show

_HOLE = re.compile("\0[^\0]*\0")
_WORD = re.compile(r"[\w!]+")
_OPPOSITE = {"=": "#", "\\in": "\\notin", "<": ">=", ">": "<="}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_LETTERS = "abcdefghijknmpqrstuvwxyz"
_LONGEST = 400
"""No longer text is worth reading as a part of a lemma."""


class Binding(IntEnum):
    """How tightly the outermost operator binds."""

    OPEN = 0
    """It reaches as far to the right as it can, like a quantifier."""
    IMPLICATION = 1
    JUNCTION = 2
    NEGATION = 3
    RELATION = 4
    OPERATION = 5
    CLOSED = 6


_BINDINGS = {
    **dict.fromkeys(("=>", "<=>"), Binding.IMPLICATION),
    **dict.fromkeys(("/\\", "\\/"), Binding.JUNCTION),
    **dict.fromkeys((*_OPPOSITE, "\\subseteq"), Binding.RELATION),
}


@dataclass(frozen=True)
class Phrase:
    text: str
    binding: Binding = Binding.CLOSED
    free: frozenset[str] = frozenset()
    """The holes that nothing in it binds."""
    operator: str = ""
    operands: tuple[Phrase, ...] = ()

    def within(self, outer: Binding) -> str:
        return self.text if self.binding > outer else f"({self.text})"

    @property
    def holes(self) -> list[str]:
        """The free ones, from left to right."""
        return [hole for hole in dict.fromkeys(_HOLE.findall(self.text)) if hole in self.free]

    @property
    def outline(self) -> str:
        """The text, whatever its holes are called."""
        numbers: dict[str, int] = {}
        return _HOLE.sub(lambda hole: f"\0{numbers.setdefault(hole[0], len(numbers))}", self.text)

    def replace(self, given: Mapping[str, Phrase]) -> Phrase:
        def filled(hole: re.Match[str]) -> str:
            return given[hole[0]].within(Binding.OPERATION) if hole[0] in given else hole[0]

        free = self.free.difference(given).union(*(given[h].free for h in self.free & given.keys()))
        operands = tuple([each.replace(given) for each in self.operands])
        return Phrase(_HOLE.sub(filled, self.text), self.binding, free, self.operator, operands)

    def spelled(self, taken: Container[str]) -> str:
        """Plain TLA+, in which each hole has a name of its own that is not taken."""
        names: dict[str, str] = {}

        def name(hole: re.Match[str]) -> str:
            if hole[0] not in names:
                options = _variable_names(hole[0].strip("\0").partition(".")[0])
                names[hole[0]] = next(
                    n for n in options if n not in taken and n not in names.values()
                )
            return names[hole[0]]

        return _HOLE.sub(name, self.text)


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}{number}" for number in count(2))


def _variable_names(wanted: str) -> Iterator[str]:
    """Other letters come before numbers, since `n2` would look like a model value."""
    yield wanted
    letters = _LETTERS if wanted[0].islower() else _LETTERS.upper()
    start = max(letters.find(wanted[0]), 0)
    yield from letters[start:] + letters[:start]
    yield from numbered(f"{wanted}_")


class Holes:
    def __init__(self) -> None:
        self._numbers = count()

    def new(self, name: str) -> Phrase:
        text = f"\0{name}.{next(self._numbers)}\0"
        return Phrase(text, free=frozenset([text]))


def composed(text: str, parts: Iterable[Phrase], binding: Binding = Binding.CLOSED) -> Phrase:
    return Phrase(text, binding, frozenset().union(*(part.free for part in parts)))


def listed(form: str, parts: Sequence[Phrase]) -> Phrase:
    """Such as `<<a, b>>` for the form `<<%s>>`."""
    text = form % ", ".join(part.text for part in parts)
    return Phrase(text, Binding.CLOSED, composed("", parts).free, form, tuple(parts))


def record(names: Sequence[str], parts: Sequence[Phrase], sign: str = "|->") -> Phrase:
    fields = (f"{name} {sign} {part.text}" for name, part in zip(names, parts, strict=True))
    return composed(f"[{', '.join(fields)}]", parts)


def infix(operator: str, *operands: Phrase) -> Phrase:
    if len(operands) == 1:
        return operands[0]
    binding = _BINDINGS.get(operator, Binding.OPERATION)
    if binding is Binding.JUNCTION:
        operands = tuple(
            part for o in operands for part in (o.operands if o.operator == operator else [o])
        )
    between = operator if operator == ".." else f" {operator} "
    text = between.join(operand.within(binding) for operand in operands)
    return Phrase(text, binding, composed("", operands).free, operator, operands)


def prefix(operator: str, operand: Phrase) -> Phrase:
    return composed(operator + operand.within(Binding.OPERATION), [operand], Binding.OPERATION)


def negation(phrase: Phrase) -> Phrase:
    if phrase.operator == "~":
        return phrase.operands[0]
    if phrase.operator in _OPPOSITE:
        return infix(_OPPOSITE[phrase.operator], *phrase.operands)
    text = "~" + phrase.within(Binding.OPERATION)
    return Phrase(text, Binding.NEGATION, phrase.free, "~", (phrase,))


def applied(function: Phrase, key: Phrase) -> Phrase:
    return composed(function.within(Binding.OPERATION) + _selector(key), [function, key])


def _selector(key: Phrase) -> str:
    is_field = re.fullmatch(r'"[A-Za-z]\w*"', key.text, re.ASCII)
    return f".{key.text[1:-1]}" if is_field else f"[{key.text}]"


def bound(kind: Binds, ranges: Sequence[tuple[Phrase, Phrase]], body: Phrase) -> Phrase:
    """Each range is a hole, or a tuple of holes, and its domain."""
    parts = []
    for place, (hole, domain) in enumerate(ranges):
        following = ranges[place + 1 : place + 2]
        shares = any(d == domain and "<<" not in h.text + hole.text for h, d in following)
        parts.append(hole.text if shares else f"{hole.text} \\in {domain.within(Binding.RELATION)}")
    head = ", ".join(parts)
    free = body.free.difference(*(hole.free for hole, _ in ranges))
    free = free.union(*(domain.free for _, domain in ranges))
    match kind:
        case Binds.FILTER:
            return Phrase(f"{{{head} : {body.text}}}", free=free)
        case Binds.MAP:
            return Phrase(f"{{{body.within(Binding.RELATION)} : {head}}}", free=free)
        case Binds.FUNCTION:
            return Phrase(f"[{head} |-> {body.text}]", free=free)
    return Phrase(f"{kind.value} {head} : {body.text}", Binding.OPEN, free)


Meanings: TypeAlias = "Mapping[Local, Phrase | None]"
"""`None` is for a local that stands for something that cannot be printed."""


class _Unprintable(Exception):
    pass


class Printer:
    """A definition that the root module cannot name is written out."""

    def __init__(self, names: Container[str], constants: Container[str], holes: Holes) -> None:
        self._names, self._constants, self._holes = names, constants, holes
        self._analysis = Analysis()
        self._inside: list[object] = []

    def phrase(self, expr: Expr, meanings: Meanings) -> Phrase | None:
        """`None` if it has primes, or something else that has no place in a lemma."""
        try:
            return self._print(expr, meanings)
        except _Unprintable:
            self._inside.clear()
            return None

    def entering(self, call: Call, meanings: Meanings) -> Meanings:
        """What the locals mean in the body of a call."""
        given = [self.phrase(arg, meanings) for arg in call.args]
        return {**meanings, **dict(zip(call.definition.params, given, strict=True))}

    def binding(self, each: Bound) -> tuple[Phrase, dict[Local, Phrase]]:
        """A new hole or tuple of holes, and what the locals then mean."""
        inner = {local: self._holes.new(local.name) for local in each.parts or [each.local]}
        hole = listed("<<%s>>", list(inner.values())) if each.parts else inner[each.local]
        return hole, inner

    def _print(self, expr: Expr, meanings: Meanings) -> Phrase:
        phrase = self._form(expr, meanings)
        if len(phrase.text) > _LONGEST:
            raise _Unprintable
        return phrase

    def _all(self, exprs: Sequence[Expr], meanings: Meanings) -> list[Phrase]:
        return [self._print(expr, meanings) for expr in exprs]

    def _form(self, expr: Expr, meanings: Meanings) -> Phrase:
        match expr:
            case Literal():
                text = show(expr.value)
                return Phrase(text, Binding.OPERATION if text[0] == "-" else Binding.CLOSED)
            case Var():
                return Phrase(expr.variable.name)
            case Mapped():
                return self._print(expr.expr, meanings)
            case Let():
                return self._print(expr.body, meanings)
            case Ref(args=()) if meaning := meanings.get(expr.local):
                return meaning
            case Call():
                return self._call(expr, meanings)
            case Op() if not expr.operator.effect:
                return _operation(expr.operator.name, self._all(expr.args, meanings))
            case Record():
                sign = ":" if expr.is_set else "|->"
                return record(expr.names, self._all(expr.values, meanings), sign)
            case Except():
                base, *path = self._all([expr.base, *expr.path], meanings)
                value = self._print(expr.value, {**meanings, expr.old: entry(base, path)})
                text = f"[{base.text} EXCEPT !{''.join(map(_selector, path))} = {value.text}]"
                return composed(text, [base, *path, value])
            case Binder() if all(each.domain for each in expr.bounds):
                inner, ranges = dict(meanings), []
                for each in expr.bounds:
                    assert each.domain
                    hole, meant = self.binding(each)
                    ranges.append((hole, self._print(each.domain, meanings)))
                    inner |= meant
                return bound(expr.kind, ranges, self._print(expr.body, inner))
        raise _Unprintable

    def _call(self, call: Call, meanings: Meanings) -> Phrase:
        if self._analysis[call].level > Level.STATE or self._analysis[call].effect:
            raise _Unprintable
        if call.span.text in self._constants:  # Whatever the cfg has put in its place.
            return Phrase(call.span.text)
        definition, args = call.definition, self._all(call.args, meanings)
        if definition.name in self._names and not (definition.nested or definition.hidden):
            return _operation(definition.name, args)
        if definition in self._inside:
            raise _Unprintable
        self._inside.append(definition)
        given = dict(zip(definition.params, args, strict=True))
        body = self._print(definition.body, {**meanings, **given})
        self._inside.pop()
        return body


def entry(function: Phrase, path: Sequence[Phrase]) -> Phrase:
    for key in path:
        function = applied(function, key)
    return function


def _operation(name: str, args: Sequence[Phrase]) -> Phrase:
    match name:
        case "'" | "UNCHANGED" | "[A]_v" | "<<A>>_v" | "\\cdot" | "Assert" | "CASE":
            raise _Unprintable
        case "~":
            return negation(args[0])
        case "f[x]":
            return applied(*args)
        case "<<,>>" | "{,}":
            return listed(name.replace(",", "%s"), args)
        case "[S -> T]":
            return composed(f"[{args[0].text} -> {args[1].text}]", args)
        case "IF":
            condition, then, otherwise = (each.text for each in args)
            return composed(f"IF {condition} THEN {then} ELSE {otherwise}", args, Binding.OPEN)
        case "SUBSET" | "UNION" | "DOMAIN" | "-.":
            return prefix("-" if name == "-." else f"{name} ", args[0])
    if _WORD.fullmatch(name):
        return listed(f"{name}(%s)", args) if args else Phrase(name)
    if len(args) < 2:
        raise _Unprintable
    return infix(name, *args)
