"""Read a type that is written in Apalache's syntax."""

from __future__ import annotations

import re
from collections.abc import Callable

from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage
from riata.frontend.types.terms import LOOSE, Kind, Type

MAX_NESTING = 100

Aliases = Callable[[str, Span], Type | None]
"""Gives what `$name` or an old-style `NAME` stands for."""

_TOKEN = re.compile(r"(?P<skip>\s+|//.*)|<<|>>|=>|->|\$?\w+(?:::\w+)*|.")
_VARIABLE = re.compile(r"[a-z]|a[0-9]+")
_SORT = re.compile(r"[A-Z_][A-Z0-9_]*")
_FIELD = re.compile(r"\w+")
_SIMPLE = {kind.value: Type(kind) for kind in (Kind.BOOL, Kind.INT, Kind.STR, Kind.REAL)}
_HELP = {
    "Nat": "write  Int : `Nat` is a set of integers, not a type",
    **dict.fromkeys(("String", "string", "str"), "write  Str"),
    **dict.fromkeys(("Boolean", "boolean", "bool"), "write  Bool"),
    **dict.fromkeys(("Integer", "integer", "int"), "write  Int"),
}


def bad_annotation(message: str, span: Span, help: str | None = None) -> RiataError:
    return RiataError(Diagnostic("bad-annotation", message, span, help=help, stage=Stage.TYPES))


def parse_type(text: str) -> Type:
    """The type that this text stands for. It may use no alias."""
    return read_type(text, Span(Source("<type>", text), 0, len(text)), lambda name, span: None)


def read_type(text: str, span: Span, aliases: Aliases) -> Type:
    """`text` is the text of the span's source, in which comment markers may be blanked."""
    return _Reader(text, span, aliases).whole()


class _Reader:
    def __init__(self, text: str, span: Span, aliases: Aliases) -> None:
        found = _TOKEN.finditer(text, span.start, span.end)
        tokens = [(t[0], Span(span.source, *t.span())) for t in found if not t["skip"]]
        self._tokens = [("", Span(span.source, span.end, span.end + 1)), *reversed(tokens)]
        self._aliases = aliases
        self._depth = 0

    def whole(self) -> Type:
        type = self._type()
        self._expect("", "the end of the type")
        return type

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead][0] if ahead < len(self._tokens) else ""

    def _take(self, token: str) -> bool:
        return self._peek() == token and bool(self._tokens.pop())

    def _expect(self, token: str, what: str | None = None) -> None:
        if not self._take(token):
            raise self._unexpected(what or f"`{token}`")

    def _unexpected(self, wanted: str, help: str | None = None) -> RiataError:
        token, span = self._tokens[-1]
        found = f"found `{token}`" if token else "the type ends here"
        return bad_annotation(f"expected {wanted}, but {found}", span, help or _HELP.get(token))

    def _type(self) -> Type:
        self._depth += 1
        if self._depth > MAX_NESTING:
            message = f"this type is nested more than {MAX_NESTING} deep"
            raise bad_annotation(message, self._tokens[-1][1])
        parts = self._list(")", empty=True) if self._take("(") else [self._simple()]
        if self._take("=>"):
            type = Type(Kind.OPERATOR, (*parts, self._type()))
        elif len(parts) != 1:
            raise self._unexpected(
                "`=>` after these parameters",
                "an operator is  (Int, Int) => Bool , a function is  <<Int, Int>> -> Bool , "
                "and a tuple is  <<Int, Int>>",
            )
        elif self._take("->"):
            type = Type(Kind.FUNCTION, (parts[0], self._type()))
            if type.args[1].kind is Kind.OPERATOR and len(type.args[1].args) == 2:
                value, result = type.args[1].args  # `a -> b => c` takes a function.
                type = Type(Kind.OPERATOR, (Type(Kind.FUNCTION, (parts[0], value)), result))
        else:
            type = parts[0]
        self._depth -= 1
        return type

    def _list(self, end: str, *, empty: bool = False) -> list[Type]:
        parts = [] if empty and self._peek() == end else [self._type()]
        while self._take(","):
            parts.append(self._type())
        self._expect(end)
        return parts

    def _simple(self) -> Type:
        word, span = self._tokens[-1]
        if self._take("<<"):
            return Type(Kind.TUPLE, tuple(self._list(">>")))
        if self._take("{"):
            return self._record("}")
        if self._take("["):
            return self._record("]")
        if self._peek(1) == "(" and _FIELD.match(word):
            return self._applied(word)
        if word.startswith("$") or _SORT.fullmatch(word):
            type = self._aliases(word, span)
            if type is None and word.startswith("$"):
                message = f"there is no type alias `{word[1:]}`"
                help = f"define it in a comment:  @typeAlias: {word[1:]} = ...;"
                raise RiataError(Diagnostic("unknown-alias", message, span, (), help, Stage.TYPES))
            type = type or Type(Kind.SORT, name=word)
        elif _VARIABLE.fullmatch(word):
            type = Type(Kind.VARIABLE, name=word)
        elif not (type := _SIMPLE.get(word)):
            raise self._unexpected("a type")
        self._tokens.pop()
        return type

    def _applied(self, word: str) -> Type:
        if word not in ("Set", "Seq", "Variant"):
            return self._variant()
        del self._tokens[-2:]
        type = Type(Kind.VARIANT, name=self._rest()) if word == "Variant" else None
        type = type or Type(Kind(word), (self._type(),))
        self._expect(")")
        return type

    def _variant(self) -> Type:
        tags: dict[str, Type] = {}
        while True:
            tag = self._label(tags, "tag")
            self._expect("(")
            tags[tag] = self._type()
            self._expect(")")
            if not self._take("|"):
                return _row(Kind.VARIANT, tags, "")
            if rest := self._rest():
                return _row(Kind.VARIANT, tags, rest)

    def _record(self, end: str) -> Type:
        fields: dict[str, Type] = {}
        rest = ""
        while self._peek() != end and not (rest := self._rest()):
            name = self._label(fields, "field")
            self._expect(":")
            fields[name] = self._type()
            if not self._take(","):
                break
        self._expect(end)
        return _row(Kind.RECORD, fields, LOOSE if end == "]" else rest)

    def _rest(self) -> str:
        """A variable for further fields or tags, if one comes next."""
        is_rest = _VARIABLE.fullmatch(self._peek()) and self._peek(1) not in (":", "(")
        return self._tokens.pop()[0] if is_rest else ""

    def _label(self, taken: dict[str, Type], what: str) -> str:
        word, span = self._tokens[-1]
        if not _FIELD.match(word):
            raise self._unexpected(f"the name of a {what}")
        if word in taken:
            raise bad_annotation(f"the {what} `{word}` is given twice", span)
        return self._tokens.pop()[0]


def _row(kind: Kind, parts: dict[str, Type], rest: str) -> Type:
    names = tuple(sorted(parts))
    return Type(kind, tuple(parts[name] for name in names), names, rest)
