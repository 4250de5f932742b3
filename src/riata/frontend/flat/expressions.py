"""Terms as TLA+ text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

from riata.core.values import show
from riata.frontend.flat.imports import Imports, operator_of
from riata.frontend.flat.ir_json import Malformed
from riata.frontend.flat.layout import fits, hanging, listed, row, stacked
from riata.frontend.flat.naming import (
    POSTFIX,
    PRECEDENCE,
    PREFIX,
    WORD,
    fresh,
    identifier,
    is_identifier,
)
from riata.frontend.flat.terms import (
    OPERATORS,
    Declaration,
    Instance,
    LetIn,
    Literal,
    Name,
    Oper,
    Term,
)

ATOM, OPEN = "atom", "open"
_QUANTIFIERS = {"FORALL": "\\A", "EXISTS": "\\E", "CHOOSE": "CHOOSE"}
_UNBOUNDED = {f"{name}2": word for name, word in _QUANTIFIERS.items()}
_UNBOUNDED |= {"TEMPORAL_FORALL": "\\AA", "TEMPORAL_EXISTS": "\\EE"}
_BOUNDED = {f"{name}3": word for name, word in _QUANTIFIERS.items()}


class Text(NamedTuple):
    text: str
    top: str = ATOM
    """Its outermost operator; `OPEN` if it reaches as far to the right as it can."""

    @property
    def closed(self) -> str:
        return self.text if self.top == ATOM else row("(", self.text, ")")

    @property
    def ended(self) -> str:
        return self.closed if self.top == OPEN else self.text

    def under(self, operator: str, is_first: bool) -> str:
        """As an operand."""
        if self.top in PRECEDENCE:
            inner, outer = PRECEDENCE[self.top], PRECEDENCE[operator]
            if inner.low > outer.high or (is_first and inner is outer and outer.chains):
                return self.text
        return self.closed


def applied(name: str, args: Sequence[Text]) -> Text:
    """An operator with its arguments, in the notation that its name calls for."""
    if not args:
        return Text(name)
    if name not in PRECEDENCE:
        return Text(listed(f"{name}(", [arg.text for arg in args], ")"))
    if name in PREFIX or name in POSTFIX:
        [operand] = args
        if name in POSTFIX:
            return Text(operand.closed + name, name)
        return Text(row(f"{name} " if name.isalpha() else name.rstrip("."), operand.closed), name)
    if len(args) != 2 and not (len(args) > 2 and name in ("/\\", "\\/", "\\X")):
        raise ValueError
    # `(A \X B) \X C` is a set of pairs, and `A \X B \X C` one of triples.
    first, *rest = [arg.under(name, not n and name != "\\X") for n, arg in enumerate(args)]
    line = f" {name} ".join([first, *rest])
    if fits(line):
        return Text(line, name)
    if name in ("/\\", "\\/"):
        return Text("\n".join([row(f"{name} ", arg.text) for arg in args]), OPEN)
    return Text("\n".join([first, *[row(f"  {name} ", operand) for operand in rest]]), name)


class Expressions(ABC):
    def __init__(self, imports: Imports) -> None:
        self.imports = imports
        self.spellings: dict[str, str] = {}
        """For each name in scope, how it is written."""
        self.taken: set[str] = {*imports.names, *imports.instances.values()}
        self.mentioned: set[str] = set()
        self.function: str | None = None
        """How the innermost recursive function is written."""

    @abstractmethod
    def definitions(self, definitions: Sequence[Declaration]) -> list[str]:
        """The text of definitions whose names are in scope."""

    @abstractmethod
    def instance(self, instance: Instance) -> Text: ...

    @contextmanager
    def binding(self, names: Sequence[str]) -> Iterator[list[str]]:
        outer = {name: self.spellings[name] for name in names if name in self.spellings}
        written = []
        for name in names:
            self.spellings[name] = fresh(identifier(name), self.taken)
            self.taken.add(self.spellings[name])
            written.append(self.spellings[name])
        yield written
        self.taken.difference_update(written)
        for name in names:
            self.spellings.pop(name, None)
        self.spellings |= outer

    def term(self, term: Term) -> Text:
        match term:
            case Name():
                if term.name not in self.spellings:
                    raise Malformed(f"`{term.name}` is not declared")
                self.mentioned.add(self.spellings[term.name])
                return Text(self.spellings[term.name])
            case Literal():
                return _literal(term.value)
            case LetIn():
                return self._let(term)
            case Instance():
                return self.instance(term)
        try:
            return self._form(term.oper, term.args)
        except ValueError:
            message = f"{term.oper} cannot take these {len(term.args)} arguments"
            raise Malformed(message) from None

    def _texts(self, terms: Sequence[Term]) -> list[str]:
        return [self.term(term).text for term in terms]

    def _let(self, let: LetIn) -> Text:
        match let:
            case LetIn((only,), Name(name)) if only.params and only.name == name and only.body:
                with self.binding([name for name, _ in only.params]) as params:
                    body = self.term(only.body).text
                return Text(hanging(f"LAMBDA {', '.join(params)} :", body), OPEN)
            case LetIn(()):
                return self.term(let.body)
        with self.binding([each.name or "" for each in let.definitions]):
            head = row("LET ", "\n".join(self.definitions(let.definitions)))
            body = self.term(let.body).text
        is_chained = isinstance(let.body, LetIn)
        return Text(f"{head} IN\n{body}" if is_chained else stacked(head, row("IN ", body)), OPEN)

    def _form(self, oper: str, args: tuple[Term, ...]) -> Text:
        match oper, args:
            case "AND" | "OR", ():
                return _literal(oper == "AND")
            case ("AND" | "OR", (only,)) | ("LABEL" | "Apalache!<:", (only, *_)):
                return self.term(only)
            case "OPER_APP", (LetIn(definitions, body), *rest):
                return self.term(LetIn(definitions, Oper(oper, (body, *rest))))
            case "OPER_APP", (Name() as name, *rest):
                return applied(self.term(name).text, [self.term(arg) for arg in rest])
            case "SET_ENUM", _:
                return Text(listed("{", self._texts(args), "}"))
            case "TUPLE", _:
                return Text(listed("<<", self._texts(args), ">>"))
            case "RECORD", ():
                return Text("<<>>")
            case "RECORD" | "RECORD_SET", _:
                sign = "|->" if oper == "RECORD" else ":"
                fields = [
                    hanging(f"{_field(k)} {sign}", self.term(v).text) for k, v in _pairs(args)
                ]
                return Text(listed("[", fields, "]"))
            case "FUN_SET", (domain, values):
                ends = self.term(domain).closed, row("-> ", self.term(values).text)
                return Text(row("[", stacked(*ends), "]"))
            case "FUN_APP", (function, key):
                return Text(row(self.term(function).closed, self._key(key)))
            case "EXCEPT", (function, *updates) if updates:
                changes = [self._update(*pair) for pair in _pairs(updates)]
                head = row("[", self.term(function).closed, " EXCEPT")
                return Text(hanging(head, listed("", changes, ""), "]"))
            case "IF_THEN_ELSE", (test, yes, no):
                then, otherwise = row("THEN ", self.term(yes).text), self.term(no).text
                # A chain of conditions stays in one column.
                is_chained = isinstance(no, Oper) and no.oper == oper
                last = f"ELSE {otherwise}" if is_chained else row("ELSE ", otherwise)
                return Text(stacked(row("IF ", self.term(test).text), then, last), OPEN)
            case "CASE", (_, *_):
                return self._case(args, None)
            case "CASE_OTHER", (other, *arms):
                return self._case(arms, other) if arms else self.term(other)
            case "STUTTER" | "NO_STUTTER", (action, subscript):
                opening, closing = ("[", "]_") if oper == "STUTTER" else ("<<", ">>_")
                inner = self.term(action).closed
                return Text(row(opening, inner, closing, self._subscript(subscript)), "[]")
            case ("GLOBALLY", (Oper("STUTTER") as step,)) | (
                "EVENTUALLY",
                (Oper("NO_STUTTER") as step,),
            ):
                return Text(row(OPERATORS[oper], self.term(step).text), "[]")
            case "WEAK_FAIRNESS" | "STRONG_FAIRNESS", (subscript, action):
                head = row(f"{oper[0]}F_", self._subscript(subscript))
                return Text(row(head, "(", self.term(action).text, ")"))
            case "FUN_REC_REF", () if self.function:
                return Text(self.function)
        if operator := operator_of(oper):
            if not args and operator[1] in PRECEDENCE:
                raise ValueError
            return applied(self.imports.spelling(*operator), [self.term(arg) for arg in args])
        return self._binder(oper, args)

    def _binder(self, oper: str, args: tuple[Term, ...]) -> Text:
        match args:
            case (pattern, body) if oper in _UNBOUNDED:
                with self.binding(_pattern(pattern)):
                    head = row(f"{_UNBOUNDED[oper]} ", self.term(pattern).text, " :")
                    return Text(hanging(head, self.term(body).text), OPEN)
            case (pattern, domain, body) if oper in _BOUNDED:
                bounds, inner = self.bounded((pattern, domain), body)
                return Text(hanging(row(f"{_BOUNDED[oper]} ", bounds, " :"), inner.text), OPEN)
            case (pattern, domain, body) if oper == "SET_FILTER":
                bounds, inner = self.bounded((pattern, domain), body)
                return Text(hanging(row("{", bounds, " :"), inner.text, "}"))
            case (body, *ranges) if oper == "SET_MAP":
                bounds, inner = self.bounded(ranges, body)
                return Text(row("{", stacked(f"{inner.closed} :", bounds), "}"))
            case (body, *ranges) if oper == "FUN_CTOR":
                bounds, inner = self.bounded(ranges, body)
                return Text(hanging(row("[", bounds, " |->"), inner.text, "]"))
            case _ if oper == "FUN_REC_CTOR":
                name = fresh("Recursive", self.spellings)
                definition = Declaration("Oper", name, body=Oper(oper, args))
                return self.term(LetIn((definition,), Name(name)))
        raise Malformed(f"there is no operator {oper} that takes these {len(args)} arguments")

    def bounded(self, ranges: Sequence[Term], body: Term) -> tuple[str, Text]:
        """`x \\in S, <<y, z>> \\in T`, and the body in which they are bound."""
        pairs = [(_pattern(names), names, self.term(domain)) for names, domain in _pairs(ranges)]
        if not pairs:
            raise ValueError
        with self.binding([name for names, _, _ in pairs for name in names]):
            bounds = [row(self.term(names).text, " \\in ", of.ended) for _, names, of in pairs]
            return listed("", bounds, ""), self.term(body)

    def _key(self, key: Term) -> str:
        if isinstance(key, Literal) and isinstance(key.value, str) and is_identifier(key.value):
            return f".{key.value}"
        return row("[", self.term(key).text, "]")

    def _update(self, path: Term, value: Term) -> str:
        if not (isinstance(path, Oper) and path.oper == "TUPLE" and path.args):
            raise ValueError
        return hanging(row("!", *map(self._key, path.args), " ="), self.term(value).text)

    def _case(self, arms: Sequence[Term], other: Term | None) -> Text:
        pairs = [(self.term(guard).ended, value) for guard, value in _pairs(arms)]
        pairs += [("OTHER", other)] if other else []
        first, *rest = [hanging(f"{guard} ->", self.term(value).ended) for guard, value in pairs]
        return Text("\n".join([row("CASE ", first), *[row("  [] ", arm) for arm in rest]]), OPEN)

    def _subscript(self, subscript: Term) -> str:
        text = self.term(subscript).text
        is_tuple = isinstance(subscript, Oper) and subscript.oper == "TUPLE"
        return text if is_tuple or is_identifier(text) else row("(", text, ")")


def _literal(value: bool | int | str | Decimal) -> Text:
    if isinstance(value, bool | Decimal):
        return Text(format(value, "f") if isinstance(value, Decimal) else str(value).upper())
    return Text(show(value), "-." if isinstance(value, int) and value < 0 else ATOM)


def _pairs(terms: Sequence[Term]) -> list[tuple[Term, Term]]:
    return list(zip(terms[::2], terms[1::2], strict=True))


def _field(name: Term) -> str:
    if not (isinstance(name, Literal) and isinstance(name.value, str)):
        raise Malformed("the field of a record must be a string")
    if not WORD.fullmatch(name.value):
        raise Malformed(
            f"the field {show(name.value)} must be renamed, since TLA+ has no such name"
        )
    return name.value


def _pattern(term: Term) -> list[str]:
    parts = term.args if isinstance(term, Oper) and term.oper == "TUPLE" else (term,)
    names = [part.name for part in parts if isinstance(part, Name)]
    if not names or len(names) < len(parts):
        raise ValueError
    return names
