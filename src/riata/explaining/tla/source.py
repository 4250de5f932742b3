"""The user's own text for an expression, on one line."""

from __future__ import annotations

import re
from collections.abc import Callable

from riata.core.ir import Binder, Binds, Call, Expr, Let, Local, Mapped, Op, Ref, children
from riata.core.values import Value, show
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.places import Places, place_of

_SHORT = 24
"""A longer value is easier to read under its name."""
_LAYOUT = re.compile(r'("(?:[^"\\]|\\.)*")|(?:\s|\\\*[^\n]*|\(\*.*?\*\))+', re.DOTALL)
_BULLETS = ("/\\", "\\/", "\N{LOGICAL AND}", "\N{LOGICAL OR}")
_LOOSE = {"/\\", "\\/", "=>", "<=>", "~>", "IF", "CASE"}


def written(expr: Expr, replace: Callable[[Expr], str | None] = lambda name: None) -> str:
    """Without comments. Bulleted lists get the parentheses that their layout stood for."""
    span = expr.span
    if isinstance(expr, Ref) and not expr.args and span.text == expr.local.name:
        return replace(expr) or span.text
    if isinstance(expr, Call | Mapped) and span.text.isidentifier() and (own := replace(expr)):
        return own
    if isinstance(expr, Op) and _is_list(expr):
        parts = [
            f"({written(arg, replace)})" if _is_loose(arg) else written(arg, replace)
            for arg in expr.args
        ]
        return f" {expr.operator.name} ".join(parts)
    text, done, pieces = span.source.text, span.start, []
    for child in sorted(children(expr), key=lambda each: each.span.start):
        inner = child.span
        if inner.source is span.source and done <= inner.start and inner.end <= span.end:
            part = written(child, replace)
            bare = not (isinstance(expr, Op) and _is_list(child))
            pieces += [_one_line(text[done : inner.start]), part if bare else f"({part})"]
            done = inner.start + len(inner.text.rstrip())
    return "".join([*pieces, _one_line(text[done : span.end])]).rstrip()


def with_values(behaviour: Behaviour, site: Site, places: Places | None = None) -> str:
    """As written, but with short constant values and variables in place of the locals.

    With `places`, a name that stands for a part of a variable is replaced as well.
    """

    def replace(name: Expr) -> str | None:
        if isinstance(name, Ref):
            if name.local not in site.env:
                return None
            value = constant(behaviour, site, name.local)
            if value is not None:
                return text if len(text := show(value)) <= _SHORT else None
        elif places is None or (isinstance(name, Call) and name.definition not in site.env):
            return None
        try:
            place = place_of(behaviour, site.part(name))
        except (KeyError, *NO_VALUE):  # It may depend on a name that is bound further in.
            return None
        if place is None or (place[1] and places is None):
            return None
        return place[0] + "'" * place[2] + (places.selectors(place[1]) if places else "")

    return written(site.expr, replace)


def constant(behaviour: Behaviour, site: Site, local: Local) -> Value | None:
    """The value of a local, unless it depends on the state or stands for a described set."""
    name = site.part(Ref(site.expr.span, local))
    if (
        local.arity
        or not behaviour.is_constant(name)
        or behaviour.names.is_lazy(name.expr, name.env)
    ):
        return None
    try:
        return behaviour.value(name)
    except NO_VALUE:
        return None


def cut(text: str, width: int = 72) -> str:
    """The end stays, since that is where a comparison has its threshold."""
    if len(text) <= width:
        return text
    end = text[-(width // 3) :]
    end = end.partition(" ")[2] or end
    return f"{text[: width - len(end) - 5].rstrip()} ... {end}"


def _one_line(text: str) -> str:
    return _LAYOUT.sub(lambda match: match[1] or " ", text)


def _is_list(expr: Expr) -> bool:
    if not (isinstance(expr, Op) and expr.operator.name in _BULLETS):
        return False
    span = expr.span
    return span.source.text.startswith(_BULLETS, span.start)


def _is_loose(expr: Expr) -> bool:
    if isinstance(expr, Binder):
        return expr.kind in (Binds.FORALL, Binds.EXISTS)
    return isinstance(expr, Let) or (isinstance(expr, Op) and expr.operator.name in _LOOSE)
