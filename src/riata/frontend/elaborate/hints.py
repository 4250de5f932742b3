"""Say why a name may be unknown: defined too late, not imported, or misspelt."""

from __future__ import annotations

import re
from collections.abc import Iterable

from riata.core.diagnostics import RiataError, Span
from riata.frontend.elaborate.problems import error
from riata.frontend.syntax import read_module, read_source, tree
from riata.frontend.syntax.spelling import did_you_mean
from riata.semantics.library import MODULES

_USUAL_MODULES = ("Naturals", "Integers", "Sequences", "FiniteSets", "TLC", "Bags", "Reals")


def unknown_name(name: str, span: Span, known: Iterable[str], module: tree.Module) -> RiataError:
    if name == "@":
        return error("misplaced-at", "`@` has a meaning only in the new value of an EXCEPT", span)
    if name == "self" and span.written is not span:
        advice = "only procedures and sets of processes have it; write the process's own value"
        return error("unknown-name", "`self` is not defined here", span, advice)
    shown = "prefix `-`" if name == "-." else f"`{name}`"
    spelt = did_you_mean(name, (word for word in known if re.fullmatch(r"[\w!]+", word)))
    help = (
        _defined_later(name, span.written, module) or _not_imported(name, _USUAL_MODULES) or spelt
    )
    if help is None and not span.source.builtin:
        help = _not_imported(name, sorted(path.stem for path in MODULES.glob("*.tla")))
    return error("unknown-name", f"{shown} is not defined", span, help)


def _defined_later(name: str, span: Span, module: tree.Module) -> str | None:
    for unit in module.units:
        if isinstance(unit, tree.Definition) and unit.name.name == name:
            if unit.name.span.written.start <= span.start < unit.body.span.written.end:
                blanks = f"({', '.join('_' * len(unit.params))})" if unit.params else ""
                return f"to use it in its own definition, first declare  RECURSIVE {name}{blanks}"
            later = [unit.name]
        else:
            names = unit.names if isinstance(unit, tree.Declaration) else ()
            later = [declared for declared in names if declared.name == name]
        if later and later[0].span.written.start > span.start:
            return f"it is introduced on line {later[0].span.line}; move that above its first use"
    return None


def _not_imported(name: str, modules: Iterable[str]) -> str | None:
    for module in modules:
        source = read_source(MODULES / f"{module}.tla", builtin=True)
        if name in source.text and any(
            isinstance(unit, tree.Definition) and unit.name.name == name and not unit.local
            for unit in read_module(source).units
        ):
            return f"it is defined in module {module}; add that to EXTENDS"
    return None
