"""Quint's expressions as terms of TLA+."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from riata.frontend.flat.ir_json import Malformed
from riata.frontend.flat.naming import fresh
from riata.frontend.flat.terms import Declaration, LetIn, Literal, Name, Oper, Term
from riata.frontend.quint.builtins import BINDERS, BUILTINS, CLOSING, STEPPING, VARIADIC
from riata.frontend.quint.nodes import Apply, Constant, Definition, Lambda, Let, Node, walk

_DECORATION = re.compile(r"^(?:.*::)?(?:__(?=\w+Param))?|(?<=.)_\d+$")
"""What Quint adds to a local name to make it unique."""
_SUBSCRIPTED = {"always": "orKeep", "eventually": "mustChange"}


class Meaning(NamedTuple):
    definition: Definition
    name: str
    """In TLA+."""
    initial_name: str
    """That of its form as an initial predicate."""
    is_action: bool = False


@dataclass(frozen=True)
class Scope:
    top: Mapping[str, Meaning]
    top_names: frozenset[str]
    locals: Mapping[str, Meaning]
    is_initial: bool = False
    """Quint's `init` assigns to `x'`, and an initial predicate to `x`."""

    def find(self, name: str) -> Meaning | None:
        return self.locals.get(name) or self.top.get(name)

    def bind(self, local: Definition) -> tuple[Scope, str]:
        """Hidden locals stay, under another key, so that their names are not used again."""
        taken = {meaning.name for meaning in self.locals.values()}
        plain = _DECORATION.sub("", local.name)
        name = fresh(plain if plain.strip("_") else "unused", taken, self.top_names)
        meaning = Meaning(local, name, name, self.is_action(local.body))
        hidden = {f"{name} hides": self.locals[local.name]} if local.name in self.locals else {}
        return replace(self, locals={**self.locals, **hidden, local.name: meaning}), name

    def is_action(self, node: Node | None) -> bool:
        return any(
            meaning.is_action if (meaning := self.find(use.name)) else use.name in STEPPING
            for use in walk(node, CLOSING)
        )


def declaration(definition: Definition, name: str, scope: Scope) -> Declaration:
    assert definition.body
    operator = _as_lambda(definition.body, definition.arity)
    params = []
    for param in operator.params:
        scope, spelling = scope.bind(param)
        params.append((spelling, param.arity))
    body = term(operator.body, scope)
    return Declaration("Oper", name, tuple(params), body, type=definition.type)


def term(node: Node, scope: Scope) -> Term:
    match node:
        case Constant():
            return Literal(node.value)
        case Let():
            return _let(node.definition, node.body, scope)
        case Lambda():
            return _unsupported("an operator that is used as a value")
    meaning = scope.find(node.name)
    if meaning is None:
        return _builtin(node.name, node.args, scope)
    definition = meaning.definition
    if definition.kind == "run":
        return _unsupported(f"the run `{definition.name}`")
    if definition.arity != len(node.args):
        return _unsupported(f"`{definition.name}` as a value, since it is an operator,")
    name = Name(meaning.initial_name if scope.is_initial else meaning.name)
    params = definition.body.params if isinstance(definition.body, Lambda) else ()
    takes = [param.arity for param in params] or [0] * definition.arity
    args = [_argument(*pair, scope) for pair in zip(node.args, takes, strict=True)]
    return Oper("OPER_APP", (name, *args)) if args else name


def _unsupported(what: str) -> Term:
    return Oper("QuintBuiltins!unsupported", (Literal(f"{what} cannot be model checked"),))


def _as_lambda(node: Node, arity: int) -> Lambda:
    """An operator as a lambda, also if it is given by its name."""
    if isinstance(node, Lambda):
        if len(node.params) != arity:
            raise Malformed(f"a lambda has {len(node.params)} parameters where {arity} are needed")
        return node
    if not arity:
        return Lambda((), node)
    if isinstance(node, Let):
        inner = _as_lambda(node.body, arity)
        return Lambda(inner.params, Let(node.definition, inner.body))
    # No name of Quint's starts with a colon.
    params = tuple(Definition("param", f"::{letter}") for letter in _letters(arity))
    if isinstance(node, Apply) and not node.args:
        return Lambda(params, Apply(node.name, tuple(Apply(param.name) for param in params)))
    return Lambda(params, Lambda(params, node))


def _letters(count: int) -> list[str]:
    return ["x"] if count == 1 else [f"x{number + 1}" for number in range(count)]


def _argument(node: Node, arity: int, scope: Scope) -> Term:
    if not arity:
        return term(node, scope)
    scope, name = scope.bind(Definition("def", "::Lambda"))
    return LetIn(
        (declaration(Definition("def", name, None, arity, node), name, scope),), Name(name)
    )


def _let(definition: Definition, body: Node, scope: Scope) -> Term:
    inner, name = scope.bind(definition)
    match definition:
        case Definition("nondet", body=Apply("oneOf", (choices,))):
            return Oper("EXISTS3", (Name(name), term(choices, scope), term(body, inner)))
        case Definition("nondet", body=Apply("apalache::generate") as generated):
            # Each use of a definition would be another value.
            typed = Let(replace(definition, kind="val", body=generated), Apply(definition.name))
            choices = Apply("Set", (typed,))
            return Oper("EXISTS3", (Name(name), term(choices, scope), term(body, inner)))
    # The name is taken within its own body, but does not stand for itself there.
    own = replace(scope, locals={**scope.locals, f"{name} is taken": inner.locals[definition.name]})
    return LetIn((declaration(definition, name, own),), term(body, inner))


def _builtin(name: str, args: tuple[Node, ...], scope: Scope) -> Term:
    if name in CLOSING:
        scope = replace(scope, is_initial=False)
    if special := _special(name, args, scope):
        return special
    if name in VARIADIC:
        return Oper(VARIADIC[name], tuple([term(arg, scope) for arg in args]))
    builtin = BUILTINS.get(name)
    if builtin is None:
        return _unsupported(f"Quint's `{name}`")
    if len(args) != len(builtin.takes):
        raise Malformed(f"`{name}` is applied to {len(args)} argument(s)")
    terms = [_argument(*pair, scope) for pair in zip(args, builtin.takes, strict=True)]
    return Oper(builtin.oper, tuple(terms[at] for at in builtin.order or range(len(terms))))


def _special(name: str, args: tuple[Node, ...], scope: Scope) -> Term | None:
    """The operators that do not simply pass their arguments on."""
    match name, args:
        case "assign", (target, value):
            variable = term(target, scope)
            left = variable if scope.is_initial else Oper("PRIME", (variable,))
            return Oper("EQ", (left, term(value, scope)))
        case "then", _ if scope.is_initial:
            return _unsupported("`then` in the initial action")
        case "oneOf", _:
            return _unsupported("`oneOf` other than as the whole value of a `nondet`")
        case "q::debug", (_, value):
            return term(value, scope)
        case "Tup" | "Rec", ():
            return Oper("RECORD", (Literal("tag"), Literal("UNIT")))
        case "Map", _:
            return Oper("QuintBuiltins!Map", (term(Apply("List", args), scope),))
        case "with", (record, label, value):
            path = Oper("TUPLE", (term(label, scope),))
            return Oper("EXCEPT", (term(record, scope), path, term(value, scope)))
        case "tuples", (only,):
            return _binder("SET_MAP", only, Apply("Tup"), scope)
        case "chooseSome", (domain,):
            anything = Lambda((Definition("param", "::x"),), Constant(True))
            return _binder("CHOOSE3", domain, anything, scope)
        case _, (domain, operator) if name in BINDERS:
            return _binder(BINDERS[name], domain, operator, scope)
        case "matchVariant", (subject, *arms):
            return _match(subject, arms, scope)
        case "always" | "eventually" | "leadsTo", _ if any(map(scope.is_action, args)):
            return _over_action(name, args[0], scope)
    return None


def _binder(oper: str, domain: Node, operator: Node, scope: Scope) -> Term:
    function = _as_lambda(operator, 1)
    inner, name = scope.bind(function.params[0])
    bound, body = (Name(name), term(domain, scope)), term(function.body, inner)
    return Oper(oper, (body, *bound) if oper in ("SET_MAP", "FUN_CTOR") else (*bound, body))


def _match(subject: Node, arms: Sequence[Node], scope: Scope) -> Term:
    if not isinstance(subject, Apply) or subject.args:
        matched = Definition("val", "::matched", body=subject)
        return _let(matched, Apply("matchVariant", (Apply(matched.name), *arms)), scope)
    if not arms or len(arms) % 2:
        raise Malformed("`matchVariant` takes a variant, then tags and lambdas")
    variant = term(subject, scope)
    cases: list[Term] = []
    for tag, arm in zip(arms[::2], arms[1::2], strict=True):
        label, function = term(tag, scope), _as_lambda(arm, 1)
        if tag == Constant("_"):
            return Oper("CASE_OTHER", (_arm(function, variant, scope), *cases))
        payload = Oper("Variants!VariantGetUnsafe", (label, variant))
        test = Oper("EQ", (Oper("Variants!VariantTag", (variant,)), label))
        cases += [test, _arm(function, payload, scope)]
    return Oper("CASE", tuple(cases))


def _arm(function: Lambda, payload: Term, scope: Scope) -> Term:
    [param] = function.params
    if not any(use.name == param.name for use in walk(function.body)):
        return term(function.body, scope)
    inner, name = scope.bind(param)
    return LetIn((Declaration("Oper", name, body=payload),), term(function.body, inner))


def _over_action(name: str, action: Node, scope: Scope) -> Term:
    """TLA+ allows only `[][A]_v` and `<><<A>>_v`, and only if they are written out."""
    seen = set()
    while isinstance(action, Apply) and not action.args and action.name not in seen:
        seen.add(action.name)
        meaning = scope.find(action.name)
        action = (meaning and meaning.definition.body) or action
    if isinstance(action, Apply) and action.name == _SUBSCRIPTED.get(name):
        return Oper(BUILTINS[name].oper, (term(action, scope),))
    unless = f" without `{_SUBSCRIPTED[name]}`" if name in _SUBSCRIPTED else ""
    return _unsupported(f"`{name}` of an action{unless}")
