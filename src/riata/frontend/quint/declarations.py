"""A module of Quint as one of TLA+.

Quint's `init` is an action. It becomes a predicate, as do the actions that it uses. One that a step
uses too is translated twice.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from riata.frontend.flat.imports import exports
from riata.frontend.flat.ir_json import Malformed
from riata.frontend.flat.naming import fresh, identifier, is_identifier
from riata.frontend.flat.terms import Declaration, Module
from riata.frontend.quint.builtins import CLOSING, LIBRARY
from riata.frontend.quint.expressions import Meaning, Scope, declaration, term
from riata.frontend.quint.nodes import Apply, Definition, walk


def module(name: str, declarations: Sequence[Definition]) -> Module:
    named = {each.name: each for each in declarations if each.kind != "assume"}
    if len(named) < sum(each.kind != "assume" for each in declarations):
        raise Malformed("it declares a name twice")
    scope, initial, stepping = _survey(named)
    translated = []
    for each in declarations:
        if each.kind == "assume" and each.body:
            is_named = each.name.rpartition("::")[2] != "_" and each.name not in scope.top_names
            label = each.name if is_named else None
            translated.append(Declaration("Assume", label, body=term(each.body, scope)))
        elif each.body is None:
            params = (("_", 0),) * each.arity
            translated.append(Declaration(each.kind.title(), each.name, params, type=each.type))
        elif each.kind != "run":
            meaning = scope.top[each.name]
            if each.name in initial:
                initially = replace(scope, is_initial=True)
                translated.append(declaration(each, meaning.initial_name, initially))
            if each.name in stepping:
                translated.append(declaration(each, meaning.name, scope))
    names = [each.name for each in translated if each.name is not None]
    return Module(name, translated, preferred=_spell(names))


def _survey(named: dict[str, Definition]) -> tuple[Scope, set[str], set[str]]:
    """The module's scope, what is needed as an initial predicate, and what is needed as it is."""
    top: dict[str, Meaning] = {}
    scope = Scope(top, frozenset(), {})
    for name, each in named.items():
        top[name] = Meaning(each, name, name, scope.is_action(each.body))

    def actions_in(each: Definition) -> Iterable[str]:
        uses = (use.name for use in walk(each.body, CLOSING))
        return [name for name in uses if name in top and top[name].is_action]

    roots = _initial_actions(named)
    initial = _closure(roots, named, actions_in)
    others = [name for name, each in named.items() if name not in initial and each.kind != "run"]
    stepping = _closure(others, named, lambda each: (use.name for use in walk(each.body)))
    for name in sorted(initial & stepping):
        if name in roots:
            top[name] = top[name]._replace(name=fresh(f"{name}_step", named))
        else:
            top[name] = top[name]._replace(initial_name=fresh(f"{name}_init", named))
    names = {name for meaning in top.values() for name in (meaning.name, meaning.initial_name)}
    return replace(scope, top_names=frozenset(names)), initial, stepping


def _spell(names: Sequence[str]) -> dict[str, str]:
    """A name loses the prefix of its instance, unless that tells it from another."""
    # No `q_inv` of the user's may be mistaken for the `q::inv` that a check asks for.
    spellings = {name: identifier(name) for name in names if name.startswith("q::")}
    taken = {*spellings.values(), *exports(LIBRARY)}
    short = {name: name.rpartition("::")[2] for name in names if name not in spellings}
    counts = Counter(short.values())
    for name in sorted(short, key=lambda name: not is_identifier(name)):
        spellings[name] = fresh(
            identifier(short[name] if counts[short[name]] == 1 else name), taken
        )
        taken.add(spellings[name])
    return spellings


def _initial_actions(named: dict[str, Definition]) -> list[str]:
    """The one that Quint was told to start from, under each of its names."""
    match named.get("q::init"):
        case None:
            return ["init"] if "init" in named else []
        case Definition(body=Apply(name, ())) if name in named and named[name].body:
            return ["q::init", name]
    return ["q::init"]


def _closure(
    roots: Iterable[str], named: dict[str, Definition], uses: Callable[[Definition], Iterable[str]]
) -> set[str]:
    found = set(roots)
    pending = list(found)
    while pending:
        fresh_names = {name for name in uses(named[pending.pop()]) if name in named} - found
        found |= fresh_names
        pending += fresh_names
    return found
