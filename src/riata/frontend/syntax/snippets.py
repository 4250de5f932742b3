"""Read TLA+ that stands in no module: an option's formula, a line of the REPL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from riata.core.diagnostics import RiataError, Source, Span
from riata.core.ir import Level
from riata.frontend.syntax import grammar, tree
from riata.frontend.syntax.config import Assignment, Word
from riata.frontend.syntax.layout import Layout, lay_out
from riata.frontend.syntax.lower import Units
from riata.frontend.syntax.source import MAX_FILE_CHARACTERS, syntax_error

_NAME = re.compile(r"(\d*[^\W\d]\w*!)*\d*[^\W\d]\w*")


@dataclass(frozen=True)
class Formula(Word):
    """TLA+ text where a cfg would have the name of a definition. Results call it `name`."""

    source: Source = field(kw_only=True)
    has_heading: bool = False
    """Whether the text is a whole definition, as it must be to have parameters."""
    is_negated: bool = False
    highest: Level = Level.TEMPORAL


def formula(text: str, origin: str) -> Formula:
    """`origin` stands for the file in messages, as in `<--inv>`."""
    source = Source(f"<{origin}>", text)
    return Formula(" ".join(text.split()), Span(source, 0, len(text)), source=source)


def negation(text: str, origin: str) -> Formula:
    plain = formula(text, origin)
    return replace(plain, name=f"~({plain.name})", is_negated=True, highest=Level.STATE)


def name_or_formula(text: str, origin: str) -> Word:
    return Word(text.strip()) if _NAME.fullmatch(text.strip()) else formula(text, origin)


def constant(heading: str, text: str, origin: str) -> Assignment:
    """Give the value `text` to a constant or a definition, such as `N` or `Op(x, y)`."""
    name, bracket, _ = heading.partition("(")
    if bracket:
        text = f"{heading} == " + text.replace("\n", "\n" + " " * len(f"{heading} == "))
    value = formula(text, f"{origin} {name.strip()}")
    value = replace(value, name=f"the value of {name.strip()}", has_heading=bool(bracket))
    assert value.span
    return Assignment(Word(name.strip()), value.span, value)


def read_expression(source: Source) -> tree.Expr:
    heading = "E ==\n"
    nodes, lowering = _parse(source, heading)
    if len(nodes) > 1:
        message = "expected one expression, but more follows it"
        raise syntax_error("syntax", message, lowering.span(nodes[1]))
    return lowering.expr(nodes[0].named_children[-1])


def read_units(source: Source) -> tuple[tree.Unit, ...]:
    nodes, lowering = _parse(source, "")
    if nodes and nodes[0].type == "extends":
        help = "write  INSTANCE Module  to bring in a module's definitions"
        raise syntax_error("syntax", "unexpected `EXTENDS`", lowering.span(nodes[0]), help)
    return lowering.units(nodes)


def defined_names(source: Source) -> list[str]:
    units = (
        unit for unit in read_units(source) if isinstance(unit, tree.Definition | tree.Instance)
    )
    return [unit.name.name for unit in units if unit.name]


def _parse(source: Source, heading: str) -> tuple[list[Node], Units]:
    """The grammar reads only modules, so one is put around the text."""
    if len(source.text) > MAX_FILE_CHARACTERS:
        message = f"{source.path} has more than {MAX_FILE_CHARACTERS:,} characters"
        raise syntax_error("too-large", message, None)
    before = f"---- MODULE M ----\n{heading}"
    module = Source(source.path, f"{before}{source.text}\n====")
    inner = _Inner(source, Layout(module), len(before))
    with _placing_errors(inner):
        inner.whole = lay_out(module, 0)
        _, _, _, *nodes, end = grammar.parse(inner.whole).named_children
    lowering = Units(inner)
    if (early := lowering.span(end)).text:
        raise syntax_error("syntax", f"unexpected `{early.text}`", early)
    return nodes, lowering


class _Inner(Layout):
    """Gives places in the text itself, rather than in the module around it."""

    def __init__(self, source: Source, whole: Layout, start: int) -> None:
        super().__init__(source)
        self.whole, self._start = whole, start

    def span(self, start: int, end: int) -> Span:
        return self.place(self.whole.span(start, end))

    def place(self, span: Span) -> Span:
        size = len(self.source.text)
        start, end = (min(max(at - self._start, 0), size) for at in (span.start, span.end))
        return Span(self.source, start, end)


@contextmanager
def _placing_errors(inner: _Inner) -> Iterator[None]:
    try:
        yield
    except RiataError as error:
        found = error.diagnostic
        # Advice counts lines from the module's header, which the user has never seen.
        help = found.help and re.sub(r" on line \d+", "", found.help)
        message = found.message.replace("end of the module", "end of the text")
        span = found.span and inner.place(found.span)
        raise RiataError(replace(found, message=message, span=span, help=help)) from None
