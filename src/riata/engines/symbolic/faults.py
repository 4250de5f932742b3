"""The conditions under which an expression has no value.

Encoding visits branches that no behaviour takes, so a fault is no error yet. It is kept with the
guards that lead to it, and the solver is asked whether they can hold.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

from riata.core.diagnostics import Diagnostic, Span
from riata.core.ir import Expr, Variable
from riata.core.values import FALSE, TRUE, Undefined
from riata.engines.symbolic.merging import merge
from riata.engines.symbolic.semantics import Semantics
from riata.engines.symbolic.symbols import Sym, Union, cases, combinations, is_boolean
from riata.engines.symbolic.terms import Guard, all_of, any_of, both, either, plainly_excludes

T = TypeVar("T")

UNSUPPORTED = "unsupported-symbolic"
UNDEFINED = {"undefined", "outside-domain", "empty-sequence", "bad-argument", "wrong-kind"}
UNDEFINED |= {"division-by-zero", "undefined-power", "different-kinds"}
"""The codes of the faults that are TLA+'s own, unlike a limit or a missing file."""
EXPLICIT = "--engine compiled and --engine interpreted can run it"


class EncodeAgain(Exception):
    """The encoder has learnt something that calls for starting the formula afresh."""


class Refused(Exception):
    """This engine cannot give a value, though TLA+ may define one."""

    def __init__(self, message: str, help: str | None = EXPLICIT, code: str = UNSUPPORTED) -> None:
        super().__init__(message)
        self.message, self.help, self.code = message, help, code
        self.span: Span | None = None

    def at(self, span: Span) -> Refused:
        """Blame the innermost expression that the user wrote."""
        if self.span is None and not span.source.builtin:
            self.span = span
        return self

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.code, self.message, self.span, help=self.help)


class Unassigned(Refused):
    """A variable is read, or a step ends, before the variable has a value."""

    def __init__(self, variable: Variable, message: str, help: str | None = None) -> None:
        super().__init__(message, help, "unassigned-variable")
        self.variable = variable


class NoValue(Refused):
    """A term is undefined, which is no error where `stand_ins` can give it an unknown value."""

    def __init__(self, expr: Expr, has_stand_in: bool) -> None:
        super().__init__("this has no value", None, "undefined")
        self.expr, self.span, self.has_stand_in = expr, expr.span, has_stand_in


class Incomparable(Refused):
    """A test of membership rests on a clash of kinds, unless another of its parts settles it."""


_PROVISIONAL = NoValue, Incomparable


def cannot(what: str, help: str | None = EXPLICIT) -> Refused:
    return Refused(f"the symbolic engine cannot {what}", help)


def undefined() -> Undefined:
    """It needs no more words: the evaluator finds them when it replays the way there."""
    return Undefined("undefined", "this has no value")


def reported(problem: Undefined) -> Refused:
    """A fault that is an error in its own words, and also where the undefined has some value."""
    return Refused(problem.message, problem.help, problem.code)


Found: TypeAlias = "Mapping[Refused | None, Guard]"
"""When each refusal is met; under `None`, when TLA+ defines no value. It is never changed."""

NONE: Found = {}


class Faults:
    def __init__(self, semantics: Semantics, is_possible: Callable[[Guard], bool]) -> None:
        self._is_possible = is_possible
        self._has_stand_ins = semantics.undefined_is_any_value
        self.checks_kinds = semantics.checks_kinds
        self.incomparable = Incomparable("these values are of different kinds")
        self.found = NONE
        self.path: list[Guard] = []
        """The guards under which the expression at hand is reached."""

    def can_reach(self, guard: Guard = TRUE) -> bool:
        """Ask the solver whether a guard may hold here."""
        return self._is_possible(all_of([*self.path, guard]))

    def can_meet(self, found: Found) -> bool:
        """Whether an error may be reached. A term that can get a stand-in is none."""
        errors = [guard for cause, guard in found.items() if type(cause) is not NoValue]
        return bool(errors) and self.can_reach(any_of(errors))

    def take(self, cause: Refused | None) -> Guard:
        """When the work so far meets a fault, which is then no fault any more."""
        rest = dict(self.found)
        self.found = rest
        return rest.pop(cause, FALSE)

    def add(self, found: Found, guard: Guard = TRUE) -> None:
        joined = dict(self.found)
        for cause, condition in found.items():
            if plainly_excludes(guard, condition):  # As in  x \in DOMAIN f /\ f[x] > 0.
                continue
            if (reached := both(guard, condition)) is not FALSE:
                joined[cause] = either(joined.get(cause, FALSE), reached)
        self.found = joined

    def fail_if(self, condition: Guard) -> None:
        if condition is TRUE:
            raise undefined()
        if condition is not FALSE:
            self.add({None: condition})

    def fail_on_clash(self, clash: Callable[..., Guard], *values: Sym) -> None:
        """Fail where a function of `clashes` says that the values cannot be compared."""
        if self.checks_kinds:
            self.fail_if(clash(*values))

    def apart(self, work: Callable[..., T], *args: Any) -> tuple[T | None, Found]:
        """A result, which is `None` if there never is one, and the faults on the way to it."""
        outer, self.found = self.found, NONE
        try:
            return work(*args), self.found
        except Undefined as problem:
            is_limit = self._has_stand_ins and problem.code not in UNDEFINED
            return None, {**self.found, reported(problem) if is_limit else None: TRUE}
        except Refused as refusal:
            return None, {**self.found, refusal.with_traceback(None): TRUE}
        finally:
            self.found = outer

    def again(self, result: T | None, found: Found) -> T:
        """Go on with what `apart` gave, as if the work were done here."""
        if result is None:
            certain = [cause for cause, condition in found.items() if condition is TRUE]
            last = [cause for cause in certain if not isinstance(cause, _PROVISIONAL)][-1]
            self.add({cause: guard for cause, guard in found.items() if cause is not last})
            raise last or undefined()
        if found:
            self.add(found)
        return result

    def under(self, guard: Guard, work: Callable[..., T], *args: Any) -> T | None:
        """Do work whose result matters only where the guard holds."""
        if guard is TRUE:
            return work(*args)
        if guard is FALSE:
            return None
        self.path.append(guard)
        try:
            result, found = self.apart(work, *args)
        finally:
            self.path.pop()
        if found:
            self.add(found, guard)
        return result

    def join(self, branches: list[tuple[Guard, Sym]]) -> Sym:
        """Merge the branches that have a value."""
        valued = [branch for branch in branches if branch[1] is not None]
        if not valued:
            raise undefined()  # A refusal in a branch has been noted, and goes before this.
        return merge(valued)

    def lift(self, operation: Callable[..., Sym], *operands: Sym) -> Sym:
        """Apply an operation that knows no unions to each combination of alternatives."""
        if Union not in map(type, operands):
            return operation(*operands)
        ways = cases(operands[0]) if len(operands) == 1 else ()
        options = [(g, [v]) for g, v in ways] or combinations([cases(each) for each in operands])
        return self.join([(g, self.under(g, operation, *values)) for g, values in options])

    def truth(self, value: Sym) -> Guard:
        if is_boolean(value):
            return value  # type: ignore[no-any-return]
        options = cases(value)
        self.fail_if(any_of(guard for guard, option in options if not is_boolean(option)))
        return any_of(both(guard, option) for guard, option in options if is_boolean(option))
