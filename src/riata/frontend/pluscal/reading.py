"""Read a module that has an algorithm, and decide whether that or its old translation counts."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage
from riata.frontend.pluscal import checksums
from riata.frontend.pluscal.comparison import agrees, read_alike
from riata.frontend.pluscal.options import Options
from riata.frontend.pluscal.places import Places, find_places
from riata.frontend.pluscal.translation import Translation
from riata.frontend.pluscal.unstated import Unstated, unstated_options
from riata.frontend.syntax import read_module, tree
from riata.frontend.syntax.source import syntax_error

_ALWAYS_DEFINED = ("Init", "Next", "Spec", "vars")
_CODE = re.compile(r"^[ \t]*+(?!\\\*|\(\*)\S", re.MULTILINE)


class Reading(NamedTuple):
    module: tree.Module
    options: Options | None
    """Those of the algorithm, if the module has its meaning."""
    notice: Diagnostic | None = None
    is_untranslated: bool = False


def read(source: Source, start: int, imported: Callable[[tree.Module], Collection[str]]) -> Reading:
    """`imported` gives the names that a module gets from those that it extends."""
    places = find_places(source, start)
    if places is None:
        return Reading(read_module(source, start), None)
    old = old_translation(places)
    if old is None:
        module = read_module(source, start)
        names = {unit.name.name for unit in module.units if isinstance(unit, tree.Definition)}
        names.update(imported(module))
        # Otherwise it has no behaviour of its own, and at most a name that clashes.
        if "Init" in names or "Next" in names or ("Spec" in names and _has_variables(module)):
            taken = names.intersection(_ALWAYS_DEFINED)
            message = (
                f"this algorithm is not checked, because the module has its own `{min(taken)}`"
            )
            help = "to have the algorithm checked, remove the definitions that stand for it"
            return Reading(
                module, None, _notice("algorithm-ignored", message, places.heading, help)
            )
        translation = Translation(places)
        module = _spliced(module, translation, places.position)
        return Reading(module, translation.options, is_untranslated=True)
    chosen, notice = _choose(places, old)
    if chosen is None:
        return Reading(read_module(source, start), None, notice)
    module = _spliced(read_module(source, start, without=old), chosen, old.start)
    return Reading(module, chosen.options, notice)


def _has_variables(module: tree.Module) -> bool:
    declarations = (unit for unit in module.units if isinstance(unit, tree.Declaration))
    return any(each.keyword.startswith("VARIABLE") for each in declarations)


def old_translation(places: Places) -> Span | None:
    old = places.translation
    return old if old and _CODE.search(old.text) else None


def is_edited(places: Places, old: Span) -> bool | None:
    """Whether someone changed the translation. `None` if it has no checksum."""
    stated = places.checksums[1]
    trimmed = "".join(map(str.rstrip, old.text.split("\n")))
    return None if stated is None else stated not in map(checksums.of_text, (old.text, trimmed))


def _choose(places: Places, old: Span) -> tuple[Translation | None, Diagnostic | None]:
    """The new translation if it is to take the place of the old one, and what to tell the user."""
    edited, marker = is_edited(places, old), places.marker
    command = f"riata pcal {Path(old.file).name}"

    def as_it_stands(reason: str, help: str) -> tuple[None, Diagnostic]:
        message = f"the translation is checked, not the algorithm: {reason}"
        return None, _notice("translation-checked", message, marker, help)

    try:
        new = Translation(places)
        changed = new.algorithm_has_changed(old, places.checksums[0])
        is_fresh = edited is False and changed is False
        is_same = (is_fresh and read_alike(old.text, new.text)) or agrees(old, new.units)
    except RiataError as error:
        if edited is False and (unstated := unstated_options(places, old)):
            return _with_unstated(places, unstated)
        if edited is not None and error.diagnostic.code != "pluscal-option":
            raise
        where = f"on line {error.diagnostic.span.line}" if error.diagnostic.span else "in it"
        return as_it_stands("the algorithm cannot be translated", f"{where}, {error}")
    if is_same:
        return (None if _adds_something(old) else new), None
    if edited is None:
        return as_it_stands(
            "they differ, and there is no checksum to tell which one was changed",
            f"to check the algorithm, run  {command}",
        )
    if edited and changed:
        raise syntax_error(
            "translation-conflict",
            "both the algorithm and its translation were changed after it was translated",
            marker,
            f"to keep the algorithm, run  {command} --force ; "
            "to keep the translation, remove the checksums from this line",
        )
    if edited:
        return as_it_stands(
            "the translation was edited by hand", f"to discard the edits, run  {command} --force"
        )
    if new.may_lack_options(old) and (unstated := unstated_options(places, old)):
        return _with_unstated(places, unstated)
    if changed is False and new.may_lack_options(old) and not new.options.is_given:
        return as_it_stands(
            "it was made with options that the file does not state",
            f"state them in a comment such as  PlusCal options (wf) , and run  {command}",
        )
    message = "the translation is out of date, so the algorithm is checked in its place"
    help = f"to update it, run  {command}"
    if "F_vars" in old.text and "F_vars" not in new.text:
        help += " ; if its fairness came from an option, first add a comment  PlusCal options (wf)"
    return new, _notice("stale-translation", message, marker, help)


def _with_unstated(places: Places, unstated: Unstated) -> tuple[Translation, Diagnostic | None]:
    fairness, others, translation = unstated
    if not fairness:
        return translation, None
    comment = f"(* PlusCal options ({fairness[1:]}) *)"
    if fairness in ("-wf", "-sf") and translation.has_processes:
        # Byte for byte, this is also a file from whose processes `fair` has been deleted.
        message = "the translation has fairness that the algorithm lacks, and it is not assumed"
        help = f"if it comes from  pcal {fairness} , add the comment  {comment}"
        translation = Translation(places, others)
    else:
        message = f"the option {fairness} is assumed, since the translation was made with it"
        help = f"to state it, add the comment  {comment} ; to drop it, translate again"
    return translation, _notice("unstated-fairness", message, places.marker, help)


def _adds_something(old: Span) -> bool:
    """Whether it has type annotations, or leaves the name `Terminating` to the module."""
    text = old.text
    return "@type" in text or ("Terminating" not in text and "Terminating" in old.source.text)


def _notice(code: str, message: str, span: Span | None, help: str) -> Diagnostic:
    return Diagnostic(code, message, span, help=help, stage=Stage.SYNTAX)


def _spliced(module: tree.Module, translation: Translation, position: int) -> tree.Module:
    before = [unit for unit in module.units if _start(unit) < position]
    after = module.units[len(before) :]
    if before and isinstance(inner := before[-1], tree.Module) and position < inner.end:
        return replace(module, units=(*before[:-1], _spliced(inner, translation, position), *after))
    return replace(module, units=(*before, *translation.units, *after))


def _start(unit: tree.Unit) -> int:
    if isinstance(unit, tree.Instance | tree.Statement):
        return unit.span.start
    return (unit.names[0] if isinstance(unit, tree.Declaration) else unit.name).span.start
