"""Unfold a temporal formula of the spec into a `Formula` and the atoms that it mentions."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from riata.core.diagnostics import Diagnostic, RiataError, Span
from riata.core.ir import Call, Enabled, Expr, Fairness, Level, Literal, Op
from riata.core.values import Undefined, Value
from riata.engines.liveness.formula import (
    FALSE,
    TRUE,
    Formula,
    Kind,
    all_of,
    always,
    any_of,
    combine,
    eventually,
    fair,
    state_atom,
    step_atom,
    subformulas,
)
from riata.engines.liveness.terms import Range, Term, Terms
from riata.semantics.evaluate import EvaluationError, Evaluator
from riata.semantics.library import OPERATORS, sets
from riata.semantics.library.operands import wrong_kind

MAX_RECURSION = 1_000
"""How deeply recursive definitions of temporal formulas may nest."""
MAX_PARTS = 100_000
"""How many parts the temporal formulas of a model may have, with quantifiers written out."""

_UNSUPPORTED = {
    "\\EE": "give the hidden variable a value with  INSTANCE ... WITH,  and check that formula",
    "\\AA": "declare the variable in the spec, and let Next change it freely",
    "-+->": "check the assumption and the guarantee as properties of their own, or with =>",
}


def refusal(message: str, span: Span, advice: str, code: str = "unsupported") -> RiataError:
    return RiataError(Diagnostic(code, message, span, help=advice))


class Translator:
    """It works in two passes. A `draft` has an atom for each occurrence of a predicate, numbered
    as written. `finish` joins neighbouring state predicates in that order, so that one may guard
    the next, and gives equal atoms one number.
    """

    def __init__(self, evaluator: Evaluator, terms: Terms) -> None:
        self._evaluator, self._terms = evaluator, terms
        self._drafts: list[Expr] = []
        self._final: dict[tuple[Kind, Hashable], Formula] = {}
        self._parts = self._depth = 0
        self._fairness = cache(_fairness_atoms)
        self.finish = cache(self._finish)
        self.atoms: dict[Kind, list[Expr]] = {Kind.STATE: [], Kind.STEP: []}

    def count(self, term: Term, parts: int = 1) -> None:
        self._parts += parts
        if self._parts > MAX_PARTS:
            message = f"the temporal formulas have more than {MAX_PARTS:,} parts when written out"
            advice = "use smaller sets in quantifiers around temporal formulas"
            raise refusal(message, term.expr.span, advice, "temporal-limit")

    def constant(self, term: Term) -> bool | None:
        """The value of a formula, if it is a constant."""
        if self._terms.level(term) is not Level.CONSTANT:
            return None
        return self._evaluator.holds(self._terms.close(term))

    @contextmanager
    def inside(self, term: Term) -> Iterator[Term]:
        """Unfold a name or a `LET`."""
        recursive = self._terms.is_recursive(term)
        inner = (self._with_values(term) if recursive else term).unfold()
        assert inner
        self._depth += recursive
        if self._depth > MAX_RECURSION:
            message = f"this temporal formula recurses more than {MAX_RECURSION:,} calls deep"
            advice = "the condition that ends the recursion must be a constant"
            raise refusal(message, term.expr.span, advice, "recursion-limit")
        yield inner
        self._depth -= recursive

    def _with_values(self, call: Term) -> Term:
        """Evaluate constant arguments, or each level of a recursion would redo those above."""
        assert isinstance(call.expr, Call)
        definition, args = call.expr.definition, list(call.expr.args)
        for place, (param, arg) in enumerate(zip(definition.params, call.operands, strict=True)):
            if not param.arity and self._terms.level(arg) is Level.CONSTANT:
                with suppress(EvaluationError):  # It is no error unless the argument is used.
                    value = self._evaluator.value(self._terms.close(arg))
                    args[place] = Literal(arg.expr.span, value)
        return call.part(Call(call.expr.span, definition, tuple(args)))

    def ranges(self, quantifier: Term) -> tuple[list[Range], Term]:
        """Open a quantifier around a temporal formula."""
        ranges, body = quantifier.quantify()
        for item in ranges:
            if item.domain is None:
                message = f"cannot check an unbounded {quantifier.operator} of a temporal formula"
                advice = "give the variable a constant set to range over, as in  x \\in S"
                raise refusal(message, quantifier.expr.span, advice)
            if self._terms.level(item.domain) is not Level.CONSTANT:
                message = (
                    f"this set is not a constant, but its {quantifier.operator} "
                    "is around a temporal formula"
                )
                advice = "range over a constant set, and test membership inside the formula"
                raise refusal(message, item.domain.expr.span, advice)
        return ranges, body

    def assignments(self, ranges: Sequence[Range]) -> Iterator[None]:
        """Give the variables each combination of values in turn."""
        if not ranges:
            yield
            return
        first, domain = ranges[0], ranges[0].domain
        assert domain
        try:
            members = self._evaluator.value(self._terms.close(domain))
            self.count(domain, sets.size(members) or 0)
            for element in sets.elements(members):
                _assign(first, element)
                yield from self.assignments(ranges[1:])
        except Undefined as problem:
            raise EvaluationError(
                Diagnostic(problem.code, problem.message, domain.expr.span, help=problem.help)
            ) from None
        for variable in (first.whole, *first.parts):
            variable.value = None

    def draft(self, term: Term, nested: bool = False) -> Formula:
        """`nested` says that the term is under a temporal operator, and so may be an action."""
        self.count(term)
        level = self._terms.level(term)
        if level is not Level.TEMPORAL:
            return self._predicate(term.resolved(), level, nested)
        if term.unfold():
            with self.inside(term) as inner:
                return self.draft(inner, nested)
        if isinstance(term.expr, Fairness):
            enabled, taken = map(term.part, self._fairness(term.expr))
            return fair(
                term.expr.strong, self._atom(Kind.STATE, enabled), self._atom(Kind.STEP, taken)
            )
        if term.operator in ("\\A", "\\E"):
            ranges, body = self.ranges(term)
            kind = Kind.AND if term.operator == "\\A" else Kind.OR
            return combine(kind, (self.draft(body, nested) for _ in self.assignments(ranges)))
        return self._connective(term, nested)

    def _connective(self, term: Term, nested: bool) -> Formula:
        # Drafted on demand: a constant operand may guard an error, or end a recursion.
        parts = (self.draft(operand, nested) for operand in term.operands)
        within = (self.draft(operand, True) for operand in term.operands)
        match term.operator:
            case "/\\":
                return all_of(parts)
            case "\\/":
                return any_of(parts)
            case "~":
                return ~next(parts)
            case "=>":
                premise = next(parts)
                return TRUE if premise is FALSE else any_of([~premise, next(parts)])
            case "<=>" | "=" | "#":
                left, right = parts
                same = any_of([all_of([left, right]), all_of([~left, ~right])])
                return ~same if term.operator == "#" else same
            case "IF" | "CASE":
                return self._arms(term, term.operands, nested)
            case "[]":
                return always(next(within))
            case "<>":
                return eventually(next(within))
            case "~>":
                cause = next(within)
                return (
                    TRUE if cause is FALSE else always(any_of([~cause, eventually(next(within))]))
                )
            case name if name in _UNSUPPORTED:
                raise refusal(f"{name} is not supported", term.expr.span, _UNSUPPORTED[name])
        message = f"cannot check a temporal formula inside {term.operator or 'this expression'}"
        advice = "combine temporal formulas with Boolean operators, IF, CASE, \\A and \\E"
        raise refusal(message, term.expr.span, advice)

    def _arms(self, term: Term, arms: list[Term], nested: bool, sure: bool = True) -> Formula:
        """`sure` says that the guards before these arms are false in every behaviour."""
        if len(arms) == 1:
            return self.draft(arms[0], nested)
        if not arms:
            advice = "add an arm, or  [] OTHER -> ..."
            if sure:
                raise refusal("no guard of this CASE is true", term.expr.span, advice, "no-case")
            # The guards may well cover every state. This atom is an error in one that they miss.
            guards = [self._terms.close(guard) for guard in term.operands[::2]]
            if any(self._terms.level(guard) > Level.STATE for guard in term.operands[::2]):
                message = "a CASE with temporal guards needs an OTHER arm"
                raise refusal(message, term.expr.span, advice)
            cases = tuple(expr for guard in guards for expr in (guard, guard))
            return self._atom(Kind.STATE, Term(Op(term.expr.span, OPERATORS["CASE"], cases)))
        guard = self.draft(arms[0], nested)
        if guard is FALSE:
            return self._arms(term, arms[2:], nested, sure)
        chosen = self.draft(arms[1], nested)
        if guard is TRUE:
            return chosen
        otherwise = self._arms(term, arms[2:], nested, False)
        return any_of([all_of([guard, chosen]), all_of([~guard, otherwise])])

    def _predicate(self, term: Term, level: Level, nested: bool) -> Formula:
        if level is Level.CONSTANT:
            return TRUE if self.constant(term) else FALSE
        if level is Level.ACTION and not nested:
            advice = "to say it of every step write  [][A]_vars,  and of some step  <><<A>>_vars"
            raise refusal("an action by itself is not a temporal formula", term.expr.span, advice)
        if term.operator == "~":
            return ~self.draft(term.operands[0], nested)
        return self._atom(Kind.STATE if level is Level.STATE else Kind.STEP, term)

    def _atom(self, kind: Kind, term: Term) -> Formula:
        self._drafts.append(self._terms.close(term))
        return (state_atom if kind is Kind.STATE else step_atom)(len(self._drafts) - 1)

    def _finish(self, draft: Formula) -> Formula:
        if draft.is_atom:
            atom = self._number(draft.kind, self._drafts[draft.index])
            return atom if draft.positive else ~atom
        parts = sorted(draft.parts, key=_first_atom)
        plain = {part for part in parts if not part.temporal and not part.has_steps}
        if len(plain) < 2:
            return combine(draft.kind, [self.finish(part) for part in parts])
        joined = self._number(Kind.STATE, self._expression(combine(draft.kind, plain)))
        return combine(draft.kind, [joined, *(self.finish(p) for p in parts if p not in plain)])

    def _expression(self, draft: Formula) -> Expr:
        if draft.is_atom:
            expr = self._drafts[draft.index]
            return expr if draft.positive else Op(expr.span, OPERATORS["~"], (expr,))
        args = tuple(self._expression(part) for part in sorted(draft.parts, key=_first_atom))
        return Op(args[0].span, OPERATORS["/\\" if draft.kind is Kind.AND else "\\/"], args)

    def _number(self, kind: Kind, expr: Expr) -> Formula:
        key = kind, self._terms.shape(expr)
        if key not in self._final:
            atoms = self.atoms[kind]
            self._final[key] = (state_atom if kind is Kind.STATE else step_atom)(len(atoms))
            atoms.append(expr)
        return self._final[key]


def _first_atom(draft: Formula) -> int:
    return min(part.index for part in subformulas(draft) if part.is_atom)


def _fairness_atoms(fairness: Fairness) -> tuple[Expr, Expr]:
    taken = Op(fairness.span, OPERATORS["<<A>>_v"], (fairness.action, fairness.subscript))
    return Enabled(fairness.span, taken, fairness.unknowns), taken


def _assign(variables: Range, element: Value) -> None:
    variables.whole.value = element
    if variables.parts:
        if type(element) is not tuple or len(element) != len(variables.parts):
            raise wrong_kind(f"a tuple of {len(variables.parts)}", element)
        for part, item in zip(variables.parts, element, strict=True):
            part.value = item
