"""One Z3 context, and the solutions that it finds.

Terms go to Z3's C interface directly: its Python classes cost several times as much as the whole
of the encoding. No text of the spec reaches Z3, where every name is a number.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from z3 import z3core as z3
from z3.z3types import Ast, Z3Exception

from riata.core.values import FALSE, TRUE, boolean
from riata.engines.symbolic.terms import Form, Guard, SmtTerm, any_of, is_linear
from riata.semantics.evaluate import Cancelled

_UNLIMITED = (1 << 32) - 1
_GLANCE, _GLANCES = 1_000_000, 50
"""The units of Z3's work, and the queries, that are spent on what only saves later work."""
_INCREMENTAL = 2_000_000
"""After so much work on arithmetic, a query goes to a solver that first simplifies the facts."""
_FOR_LINEAR = {
    "auto_config": False,
    "relevancy": 0,
    "arith.solver": 2,
    "arith.propagate_eqs": False,
}
"""Z3's older simplex is two or three times as fast on sums and comparisons under many choices."""
_TUNED = 100_000_000
"""It is weaker at integer reasoning, so after this much work Z3's own settings take over."""
_MAX_SIZE = 5000
"""A term that is larger as a tree gets a name. Z3's rewriter may forget which parts are shared."""
_ELIMINATION = 500
"""The milliseconds that are spent on removing one quantifier, before it is left to the search."""
_PRODUCTS = (Form.MULTIPLY, Form.DIVIDE, Form.REMAINDER)


class Undecided(Exception):
    """The solver gave up on a query, or ran out of time."""


class QuickVerdicts(NamedTuple):
    """A guard that was hard to decide is in neither."""

    possible: set[Guard]
    impossible: set[Guard]


def _array(parts: Sequence[Any]) -> Any:
    return (Ast * len(parts))(*parts)


_BUILDERS: dict[Form, Callable[[Any, list[Any]], Any]] = {
    Form.NOT: lambda c, args: z3.Z3_mk_not(c, args[0]),
    Form.AND: lambda c, args: z3.Z3_mk_and(c, len(args), _array(args)),
    Form.OR: lambda c, args: z3.Z3_mk_or(c, len(args), _array(args)),
    Form.IF: lambda c, args: z3.Z3_mk_ite(c, *args),
    Form.EQUAL: lambda c, args: z3.Z3_mk_eq(c, *args),
    Form.EXISTS: lambda c, args: z3.Z3_mk_exists_const(
        c, 0, len(args) - 1, _array(args[1:]), 0, None, args[0]
    ),
    Form.AT_MOST: lambda c, args: z3.Z3_mk_le(c, *args),
    Form.ADD: lambda c, args: z3.Z3_mk_add(c, len(args), _array(args)),
    Form.MULTIPLY: lambda c, args: z3.Z3_mk_mul(c, len(args), _array(args)),
    Form.DIVIDE: lambda c, args: z3.Z3_mk_div(c, *args),
    Form.REMAINDER: lambda c, args: z3.Z3_mk_mod(c, *args),
}


class Solver:
    """It keeps what it has learnt for as long as each list of facts extends the one before."""

    def __init__(self, seed: int) -> None:
        configuration = z3.Z3_mk_config()
        self._context = z3.Z3_mk_context(configuration)  # It keeps every term until it is deleted.
        z3.Z3_del_config(configuration)
        # Z3's own handler would end the process. The wrappers raise instead.
        self._handler = z3.Z3_set_error_handler(self._context, lambda context, code: None)
        self._sorts = {
            True: z3.Z3_mk_bool_sort(self._context),
            False: z3.Z3_mk_int_sort(self._context),
        }
        self._seed = seed % (1 << 31)
        self._lock = threading.Lock()
        self._solver: Any = None
        self._one_shot: Any = None
        self._asked: Any = None
        """Whichever of the two had the last query."""
        self._asserted: list[Any] = []
        self._sizes: dict[Any, int] = {}
        self._is_spoilt = True
        self._effort = _UNLIMITED
        self._limits: dict[str, int] = {}
        self._facts: list[Guard] = []
        self._asts: dict[Any, Any] = {}
        self._variables: dict[SmtTerm, Any] = {}
        self._flags: dict[Guard, Any] = {}
        """For each guard that `conflict` was given, a variable that implies it."""
        self._is_checking = self.is_cancelled = False
        self._has_numbers = self._expects_numbers = False
        self._is_linear = True
        """Whether no term so far has had a quantifier, a division or a product of unknowns."""
        self.timeout: float | None = None
        """For each query, in seconds."""
        self.seconds = 0.0
        """The time spent in queries, handing the terms to Z3 and reading its models included."""

    def close(self) -> None:
        with self._lock:
            if self._context:
                z3.Z3_del_context(self._context)
            self._context = None
            self._asts, self._variables, self._facts = {}, {}, []

    def interrupt(self) -> None:
        """From any thread. Queries raise `Cancelled` until `is_cancelled` is cleared."""
        self.is_cancelled = True
        while self._is_checking:  # Z3 misses an interrupt that comes just before it starts.
            with self._lock:
                if self._is_checking:
                    z3.Z3_solver_interrupt(self._context, self._asked)
            time.sleep(0.005)

    def values(self) -> dict[SmtTerm, Any]:
        """Those of the variables, after a query that found its goal possible."""
        context = self._context
        values: dict[SmtTerm, Any] = {}
        with self._timed(), self._model() as model:
            for variable, ast in self._variables.items():
                found = z3.Z3_model_get_const_interp(
                    context, model, z3.Z3_get_app_decl(context, ast)
                )
                if found and variable.is_boolean:
                    values[variable] = boolean(z3.Z3_get_bool_value(context, found) > 0)
                elif found:
                    values[variable] = int(Decimal(z3.Z3_get_numeral_string(context, found)))
        return values

    def glance(
        self, facts: Sequence[Guard], guards: Sequence[Guard], patience: int = 1
    ) -> QuickVerdicts:
        """Tell the guards that the facts allow from the others, as far as that is little work."""
        seen, doubtful = QuickVerdicts(set(), set()), list(dict.fromkeys(guards))
        limit = self._work_done() + patience * _GLANCE if doubtful else 0
        try:
            for _ in range(_GLANCES):
                if not doubtful or (effort := limit - self._work_done()) <= 0:
                    break
                self._effort = effort
                if not self.is_possible(facts, any_of(doubtful)):
                    seen.impossible.update(doubtful)
                    break
                with self._timed(), self._model() as model:
                    truths = {each: self._truth(model, each) for each in doubtful}
                seen.possible.update(each for each in doubtful if truths[each] > 0)
                doubtful = [each for each in doubtful if truths[each] < 0]
        except Undecided:
            pass
        finally:
            self._effort = _UNLIMITED
        return seen

    def _work_done(self) -> int:
        """Unlike time, it is the same in every run. Unlike conflicts, it counts arithmetic."""
        if not self._solver:
            return 0
        context = self._context
        figures = z3.Z3_solver_get_statistics(context, self._solver)
        z3.Z3_stats_inc_ref(context, figures)
        work = 0
        for place in range(z3.Z3_stats_size(context, figures)):
            if z3.Z3_stats_get_key(context, figures, place) == "rlimit count":
                is_small = z3.Z3_stats_is_uint(context, figures, place)
                read = z3.Z3_stats_get_uint_value if is_small else z3.Z3_stats_get_double_value
                work = int(read(context, figures, place))
        z3.Z3_stats_dec_ref(context, figures)
        return work

    @contextmanager
    def _model(self) -> Iterator[Any]:
        model = z3.Z3_solver_get_model(self._context, self._asked)
        z3.Z3_model_inc_ref(self._context, model)
        try:
            yield model
        finally:
            z3.Z3_model_dec_ref(self._context, model)

    def _truth(self, model: Any, guard: Guard) -> int:
        """1 or -1, and 0 where the model does not say."""
        value = (Ast * 1)()
        z3.Z3_model_eval(self._context, model, self._ast(guard), True, value)
        return int(z3.Z3_get_bool_value(self._context, value[0]))

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds += time.perf_counter() - started

    def is_possible(self, facts: Sequence[Guard], goal: Guard = TRUE) -> bool:
        with self._timed():
            return self._decide(facts, goal)

    def conflict(self, facts: Sequence[Guard], guards: Sequence[Guard]) -> list[Guard] | None:
        """Some of the guards that cannot hold with the facts; or `None` if all of them can."""
        context = self._context
        with self._timed():
            self._prepare(facts, guards)
            for guard in guards:
                if guard not in self._flags:
                    flag = self._flags[guard] = self._fresh(is_boolean=True)
                    self._assert(z3.Z3_mk_implies(context, flag, self._ast(guard)))
            flags = [self._flags[guard] for guard in guards]
            answer = self._check(self._solver, flags, _UNLIMITED, self.timeout)
            if answer == 0:
                raise Cancelled if self.is_cancelled else Undecided
            if answer > 0:
                return None
            core = z3.Z3_solver_get_unsat_core(context, self._solver)
            z3.Z3_ast_vector_inc_ref(context, core)
            places = range(z3.Z3_ast_vector_size(context, core))
            used = {z3.Z3_ast_vector_get(context, core, place).value for place in places}
            z3.Z3_ast_vector_dec_ref(context, core)
            return [guard for guard in guards if self._flags[guard].value in used]

    def _prepare(self, facts: Sequence[Guard], guards: Sequence[Guard]) -> None:
        self._assume(facts)
        for guard in guards:
            self._ast(guard)
        if self._has_numbers and not self._expects_numbers:
            self._is_spoilt = self._expects_numbers = True
            self._assume(facts)

    def _decide(self, facts: Sequence[Guard], goal: Guard) -> bool:
        if goal is FALSE or FALSE in facts:
            return False
        self._prepare(facts, [goal])
        flag = self._fresh(is_boolean=True)
        z3.Z3_solver_assert(
            self._context, self._solver, z3.Z3_mk_implies(self._context, flag, self._ast(goal))
        )
        started = time.perf_counter()
        may_start_afresh = self._has_numbers and self._effort == _UNLIMITED
        effort = self._effort
        if may_start_afresh:
            effort = _INCREMENTAL // (8 if self._one_shot else 1)
        answer = self._check(self._solver, [flag], effort, self.timeout)
        for is_tuned in (True, False) if self._is_linear else (False,):
            if answer == 0 and may_start_afresh and not self.is_cancelled:
                left = self.timeout and max(self.timeout + started - time.perf_counter(), 0.001)
                effort = _TUNED if is_tuned else _UNLIMITED
                answer = self._check(self._afresh(goal, is_tuned), [], effort, left)
        if answer == 0 and (self._effort == _UNLIMITED or self.timeout or self.is_cancelled):
            self._is_spoilt = True  # What it could not decide would weigh on later queries.
        if self.is_cancelled:
            raise Cancelled
        if answer == 0:
            raise Undecided
        if answer < 0:
            self._assert(z3.Z3_mk_not(self._context, self._ast(goal)))
        return answer > 0

    def _afresh(self, goal: Guard, is_tuned: bool) -> Any:
        """Z3 preprocesses, and tunes itself to the kind of problem, only for a single query."""
        context = self._context
        if self._one_shot:
            z3.Z3_solver_dec_ref(context, self._one_shot)
        solver = self._one_shot = self._tuned() if is_tuned else z3.Z3_mk_solver(context)
        z3.Z3_solver_inc_ref(context, solver)
        self._set(solver, {"random_seed": self._seed, "ctrl_c": False})
        if is_tuned:
            self._set(solver, _FOR_LINEAR)
        self._limits = {}
        for ast in (self._ast(goal), *self._asserted):
            z3.Z3_solver_assert(context, solver, ast)
        return solver

    def _tuned(self) -> Any:
        context = self._context
        with ExitStack() as stack:

            def held(tactic: Any) -> Any:
                z3.Z3_tactic_inc_ref(context, tactic)
                stack.callback(z3.Z3_tactic_dec_ref, context, tactic)
                return tactic

            whole = held(z3.Z3_mk_tactic(context, "simplify"))
            for name in ("propagate-values", "solve-eqs", "simplify", "smt"):
                step = held(z3.Z3_mk_tactic(context, name))
                whole = held(z3.Z3_tactic_and_then(context, whole, step))
            return z3.Z3_mk_solver_from_tactic(context, whole)

    def _check(self, solver: Any, flags: list[Any], effort: int, seconds: float | None) -> int:
        timeout = min(math.ceil(seconds * 1000), _UNLIMITED) if seconds else _UNLIMITED
        limits = {"timeout": timeout, "rlimit": effort % _UNLIMITED}
        if solver is not self._asked or limits != self._limits:
            self._set(solver, limits)
        self._asked, self._limits, self._is_checking = solver, limits, True
        try:
            if self.is_cancelled:
                return 0
            if not flags:
                return int(z3.Z3_solver_check(self._context, solver))
            assumed = len(flags), _array(flags)
            return int(z3.Z3_solver_check_assumptions(self._context, solver, *assumed))
        except Z3Exception:
            return 0
        finally:
            with self._lock:
                self._is_checking = False

    def _set(self, solver: Any, values: dict[str, int]) -> None:
        context = self._context
        params = z3.Z3_mk_params(context)
        z3.Z3_params_inc_ref(context, params)
        for name, value in values.items():
            setter = z3.Z3_params_set_bool if isinstance(value, bool) else z3.Z3_params_set_uint
            setter(context, params, z3.Z3_mk_string_symbol(context, name), value)
        z3.Z3_solver_set_params(context, solver, params)
        z3.Z3_params_dec_ref(context, params)

    def _assume(self, facts: Sequence[Guard]) -> None:
        if self._is_spoilt or self._facts != list(facts[: len(self._facts)]):
            self._restart()
        for fact in facts[len(self._facts) :]:
            self._assert(self._ast(fact))
        self._facts = list(facts)

    def _restart(self) -> None:
        """The plain SMT core is faster here than Z3's SAT solver, even without integers."""
        context = self._context
        if self._solver:
            z3.Z3_solver_dec_ref(context, self._solver)
        self._solver, self._limits = z3.Z3_mk_simple_solver(context), {}
        z3.Z3_solver_inc_ref(context, self._solver)
        # Tracking which atoms matter slows pure logic down, but spares arithmetic most of its work.
        relevancy = 2 if self._expects_numbers else 0
        self._set(
            self._solver, {"random_seed": self._seed, "relevancy": relevancy, "ctrl_c": False}
        )
        self._facts, self._asserted, self._variables, self._is_spoilt = [], [], {}, False
        self._flags = {}
        self._asts = {TRUE: z3.Z3_mk_true(context), FALSE: z3.Z3_mk_false(context)}

    def _assert(self, ast: Any) -> None:
        self._asserted.append(ast)
        z3.Z3_solver_assert(self._context, self._solver, ast)

    def _fresh(self, is_boolean: bool) -> Any:
        return z3.Z3_mk_fresh_const(self._context, "v", self._sorts[is_boolean])

    def _ast(self, term: Any) -> Any:
        ast = self._asts.get(term)
        if ast is not None:
            return ast
        context = self._context
        if type(term) is int:
            ast = z3.Z3_mk_numeral(context, str(Decimal(term)), self._sorts[False])
        elif term.form is Form.VARIABLE:
            ast = self._variables[term] = self._fresh(term.is_boolean)
            self._has_numbers |= not term.is_boolean
        else:
            ast = self._quantified(term) if term.form is Form.EXISTS else self._built(term)
            if term.form is Form.EXISTS or term.form in _PRODUCTS:
                self._is_linear &= term.form is Form.MULTIPLY and type(term.args[0]) is int
            size = 1 + sum([self._sizes.get(arg, 1) for arg in term.args])
            if term.is_named or size > _MAX_SIZE:
                body, ast, size = ast, self._fresh(term.is_boolean), 1
                self._assert(z3.Z3_mk_eq(context, ast, body))
            self._sizes[term] = size
        self._asts[term] = ast
        return ast

    def _built(self, term: SmtTerm) -> Any:
        return _BUILDERS[term.form](self._context, [self._ast(arg) for arg in term.args])

    def _quantified(self, term: SmtTerm) -> Any:
        """A part that mentions a bound variable can have no name, which would be outside."""
        first = min(variable.newest for variable in term.args[1:])

        @cache
        def inside(part: Any) -> Any:
            if type(part) is not SmtTerm or part.newest < first or part.form is Form.VARIABLE:
                return self._ast(part)
            ast = _BUILDERS[part.form](self._context, [inside(arg) for arg in part.args])
            is_decided = part.form is Form.EXISTS and _is_presburger(part)
            return self._eliminated(ast) if is_decided else ast

        return inside(term)

    def _eliminated(self, quantified: Any) -> Any:
        """Z3's search gives up even on `\\E k \\in Nat : k > x`, which its tactic decides."""
        context = self._context
        if self.is_cancelled:
            return quantified
        with ExitStack() as stack:

            def held(kind: str, made: Any) -> Any:
                getattr(z3, f"Z3_{kind}_inc_ref")(context, made)
                stack.callback(getattr(z3, f"Z3_{kind}_dec_ref"), context, made)
                return made

            goal = held("goal", z3.Z3_mk_goal(context, False, False, False))
            z3.Z3_goal_assert(context, goal, quantified)
            tactic = held("tactic", z3.Z3_mk_tactic(context, "qe2"))
            tactic = held("tactic", z3.Z3_tactic_try_for(context, tactic, _ELIMINATION))
            try:
                result = held("apply_result", z3.Z3_tactic_apply(context, tactic, goal))
            except Z3Exception:
                return quantified
            goal = held("goal", z3.Z3_apply_result_get_subgoal(context, result, 0))
            places = range(z3.Z3_goal_size(context, goal))
            parts = [z3.Z3_goal_formula(context, goal, place) for place in places]
            return _BUILDERS[Form.AND](context, [self._asts[TRUE], *parts])


def _is_presburger(quantified: SmtTerm) -> bool:
    """Whether it binds an integer, and the arithmetic on what it binds is linear."""
    body, *bound = quantified.args
    first = min(variable.newest for variable in bound)
    return not all(variable.is_boolean for variable in bound) and is_linear(body, first - 1)
