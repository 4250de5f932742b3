"""Translate reTLA, the relational fragment of TLA+, to a transition system in VMT.

Standard VMT has one `:trans`, and its state variables take no arguments, so a function is an array
and a constant is a variable that never changes. Apalache's dialect has an `:action` for each
disjunct of Next, functions as such, and `:global` constants.
"""

from __future__ import annotations

from collections.abc import Sequence

from riata.apalache.vmt.formulas import (
    Formulas,
    Function,
    Meaning,
    Range,
    Scalar,
    applied,
    conjoined,
)
from riata.apalache.vmt.fragment import check_fragment, outside
from riata.apalache.vmt.symbols import Declared, Symbols
from riata.core import ir
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir.action_tree import ActionTree, Form
from riata.core.values import ModelValue
from riata.frontend.syntax import Config
from riata.frontend.types import Kind, Type, Typing, infer_model

__all__ = ["free_sets", "transpile"]


def free_sets(config: Config) -> tuple[Diagnostic, ...]:
    """Take the sets and model values out of a cfg, which was written for a finite model."""
    finite = [each for each in config.assignments if isinstance(each.value, frozenset | ModelValue)]
    config.assignments = [each for each in config.assignments if each not in finite]
    message = "this entry is left out: in reTLA a constant set stands for a whole sort"
    return tuple(Diagnostic("unused-entry", message, each.span) for each in finite)


def transpile(model: ir.Model, *, dialect: bool = False) -> str:
    """Raises `RiataError` at the first construct outside the fragment."""
    if model.init is None or model.next is None:
        message, help = "the model has no behaviour", "give --init and --next"
        raise RiataError(
            Diagnostic("missing-behaviour", message, None, (), help, Stage.CONFIGURATION)
        )
    for what, unfit in (
        ("the temporal property", model.properties),
        ("the action invariant", model.action_invariants),
        ("the trace invariant", model.trace_invariants),
        ("the constraint", (*model.constraints, *model.action_constraints)),
    ):
        for named in unfit:
            raise outside(f"{what} `{named.name}`", named.expr.span)
    axioms = [each.expr for each in (model.cinit, *model.assumptions) if each]
    invariants = [each.expr for each in model.invariants]
    check_fragment([*axioms, model.init, model.next, *invariants], model.constants)
    typing = infer_model(model)
    system = _System(model, typing, dialect, has_natural_keys=False)
    text = system.text(axioms, model.init, model.next, invariants)
    keys = system.formulas.integer_keys
    if len(keys) > 1:
        note = f"the function over Int is at {keys[False]}"
        raise outside("a function over Nat beside one over Int", keys[True], note)
    if True in keys:  # Only now is it known what it takes for two such functions to be equal.
        system = _System(model, typing, dialect, has_natural_keys=True)
        text = system.text(axioms, model.init, model.next, invariants)
    return text


class _System:
    def __init__(
        self, model: ir.Model, typing: Typing, dialect: bool, has_natural_keys: bool
    ) -> None:
        self._dialect = dialect
        self._symbols = Symbols()
        self._constants: list[Declared] = []
        self._variables: list[Declared] = []
        self._sets: dict[str, ir.Definition] = {}
        self._meanings: dict[ir.Variable | ir.Definition, tuple[Meaning, Meaning]] = {}
        declared: tuple[ir.Definition | ir.Variable, ...] = (*model.constants, *model.variables)
        for named in declared:
            self._meanings[named] = self._declare(named, typing.of(named))
        self.formulas = Formulas(self._symbols, self._meanings, has_natural_keys)

    def _declare(self, named: ir.Variable | ir.Definition, type: Type) -> tuple[Meaning, Meaning]:
        if isinstance(named, ir.Definition) and type.kind is Kind.SET:
            whole = Range(self._whole_sort(named, type))
            return whole, whole
        keys: tuple[Type, ...] = ()
        value = type
        if type.kind in (Kind.FUNCTION, Kind.OPERATOR):
            *params, value = type.args
            keys = params[0].args if params and params[0].kind is Kind.TUPLE else ()
            keys = keys if keys and len(params) == 1 else tuple(params)
        *sorts, sort = [self._sort(each, named, type) for each in (*keys, value)]
        declared = Declared(self._symbols.symbol(named.name), tuple(sorts), sort)
        (self._variables if isinstance(named, ir.Variable) else self._constants).append(declared)
        return self._use(declared, ""), self._use(declared, "^")

    def _whole_sort(self, constant: ir.Definition, type: Type) -> str:
        element = type.args[0]
        if element.kind in (Kind.INT, Kind.BOOL):
            raise _bad_type(constant, type)
        sort = self._sort(element, constant, type)
        if (first := self._sets.setdefault(sort, constant)) is not constant:
            note = f"`{first.name}` already stands for all of {sort}, so the two would be equal"
            raise outside(f"a second constant set of sort {sort}", constant.span, note)
        return sort

    def _sort(self, part: Type, named: ir.Variable | ir.Definition, whole: Type) -> str:
        if part.nones or part.kind not in (Kind.BOOL, Kind.INT, Kind.STR, Kind.SORT, Kind.VARIABLE):
            raise _bad_type(named, whole)
        is_built_in = part.kind in (Kind.BOOL, Kind.INT)
        return str(part) if is_built_in else self._symbols.sort(str(part))

    def _use(self, declared: Declared, prime: str) -> Scalar | Function:
        def at(keys: Sequence[str]) -> str:
            text = declared.symbol + prime
            if self._dialect:
                return applied(text, *keys)
            for key in keys:
                text = applied("select", text, key)
            return text

        if not declared.keys:
            return Scalar(at(()), declared.sort)
        return Function(at, declared.keys, declared.sort, None if self._dialect else at(()))

    def text(
        self, axioms: list[ir.Expr], init: ir.Expr, next: ir.Expr, invariants: list[ir.Expr]
    ) -> str:
        formula = self.formulas.formula
        assumed, initial = list(map(formula, axioms)), formula(init)
        actions, properties = list(map(formula, _disjuncts(next))), list(map(formula, invariants))
        strings = self._symbols.strings.values()
        for sort in self._symbols.sorts.values():
            if len(literals := [each.symbol for each in strings if each.sort == sort]) > 1:
                assumed.insert(0, applied("distinct", *literals))
        constants = [*strings, *self._constants]
        if self._dialect:
            fixed = [line for each in constants for line in self._global(each)]
            fixed += [_defined(".axiom", conjoined(assumed), ":axiom true")] if assumed else []
            steps = [
                _defined(f"Next${n}", each, f":action Next${n}") for n, each in enumerate(actions)
            ]
        else:
            fixed = [line for each in constants for line in (*self._pair(each), self._next(each))]
            initial = conjoined([*assumed, initial])
            frozen = [applied("=", f"{each.symbol}^", each.symbol) for each in constants]
            step = applied("or", *actions) if len(actions) > 1 else actions[0]
            steps = [_defined("Next$0", conjoined([*frozen, step]), ":trans true")]
        sections = {
            "Sorts": [f"(declare-sort {sort} 0)" for sort in self._symbols.sorts.values()],
            "Constants": fixed,
            "Variables": [line for each in self._variables for line in self._pair(each)],
            "Variable bindings": list(map(self._next, self._variables)),
            "Initial states": [_defined("Init$0", initial, ":init true")],
            "Transitions": steps,
            "Invariants": [
                _defined(f"VCInv${n}", each, f":invar-property {n}")
                for n, each in enumerate(properties)
            ],
        }
        return "\n".join("\n".join([f";{title}", *lines, ""]) for title, lines in sections.items())

    def _signature(self, declared: Declared) -> tuple[tuple[str, ...], str]:
        if self._dialect:
            return declared.keys, declared.sort
        sort = declared.sort
        for key in reversed(declared.keys):
            sort = applied("Array", key, sort)
        return (), sort

    def _declaration(self, declared: Declared, prime: str = "") -> str:
        keys, sort = self._signature(declared)
        return f"(declare-fun {declared.symbol}{prime} ({' '.join(keys)}) {sort})"

    def _marked(self, declared: Declared, attribute: str) -> str:
        keys, sort = self._signature(declared)
        names = [f"_p{n}@" for n in range(len(keys))]
        params, use = " ".join(map(applied, names, keys)), applied(declared.symbol, *names)
        return f"(define-fun .{declared.symbol} ({params}) {sort} (! {use} {attribute}))"

    def _pair(self, declared: Declared) -> tuple[str, str]:
        return self._declaration(declared), self._declaration(declared, "^")

    def _next(self, declared: Declared) -> str:
        return self._marked(declared, f":next {declared.symbol}^")

    def _global(self, declared: Declared) -> tuple[str, str]:
        return self._declaration(declared), self._marked(declared, ":global true")


def _bad_type(named: ir.Variable | ir.Definition, type: Type) -> RiataError:
    return outside(f"`{named.name}`, which has the type {type.exactly()},", named.span)


def _defined(name: str, formula: str, attribute: str) -> str:
    return f"(define-fun {name} () Bool (! {formula} {attribute}))"


def _disjuncts(next: ir.Expr) -> Sequence[ir.Expr]:
    node = ActionTree(next, ir.Analysis()).root
    while node.form is Form.CALL and not node.definition.params:
        node = node.parts[0]
    return [part.expr for part in node.parts] if node.form is Form.DISJUNCTION else [next]
