"""Run the symbolic engine on a large stack, while the calling thread watches the limits."""

from __future__ import annotations

import random
import time
from contextlib import suppress
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.extent import Entry, Extent
from riata.core.ir import Model
from riata.core.results import (
    Counterexample,
    Induction,
    Progress,
    Result,
    Simulation,
    Stop,
    Verdict,
)
from riata.core.stack import DeepCall
from riata.engines.common.extent import extent_of, nothing_checked
from riata.engines.common.limits import TICK, Limits, resident_memory
from riata.engines.common.options import Options
from riata.engines.symbolic.faults import UNSUPPORTED
from riata.engines.symbolic.options import (
    DEFAULT_LENGTH,
    Example,
    Failure,
    SymbolicOptions,
    SymbolicResult,
)
from riata.engines.symbolic.search import Search
from riata.engines.symbolic.solver import Undecided
from riata.engines.symbolic.symbols import PLAIN
from riata.engines.symbolic.unrolling import Unrolling
from riata.semantics.evaluate import Cancelled
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.library import Host

_PATIENCE = 1.0
"""Seconds that a stopped run is given to wind up."""


class _Run:
    def __init__(self, model: Model, options: Options, symbolic: SymbolicOptions) -> None:
        self._model, self._options = model, options
        self._symbolic = replace(symbolic, host=symbolic.host or Host(print=options.on_print))
        self._random = random.Random(options.seed)
        self._limits, self._cancel_token = Limits(options), CancelToken()
        self._length = DEFAULT_LENGTH if options.length is None else options.length
        self._unrolling: Unrolling | None = None
        self._failures: list[Failure] = []
        self._examples: list[Example] = []
        self._warnings = list(model.warnings)
        self._induction: Induction | None = None
        self._too_short = False
        self._idle: list[str] = []
        self._without_lasso = {each.name for each in model.properties}
        self._unchecked: Result | None = None
        self._searching: list[Search] = []
        self._solving = 0.0
        self._runs = 0
        """Those that were finished, and checked something."""

    def result(self) -> SymbolicResult:
        call = DeepCall(self._work)
        reason = self._limits.watch(lambda: call.wait(TICK), self._progress, self._cancel)
        if not (has_ended := call.wait(_PATIENCE)):
            self._collect()
        result = call.result() if has_ended else self._result(reason)
        seconds = time.monotonic() - self._limits.started
        failures, examples = tuple(self._failures), tuple(self._examples)
        return SymbolicResult(
            result, failures, examples, self._too_short, seconds - self._solving, self._solving
        )

    @property
    def _depth(self) -> int:
        return len(self._unrolling.path.states) if self._unrolling else 0

    def _progress(self) -> Progress:
        seconds = time.monotonic() - self._limits.started
        subject = "".join(search.subject for search in self._searching[:1]) or "the constants"
        figures = 0, 0, 0, self._depth, seconds, resident_memory()
        return Progress("symbolic", "solving", *figures, subject=subject)

    def _cancel(self) -> None:
        self._cancel_token.cancel()
        if self._unrolling:
            self._unrolling.interrupt()

    def _work(self) -> Result:
        try:
            if self._model.inductive:
                self._prove()
            else:
                self._explore()
        except RiataError as raised:
            error = self._with_notes(raised.diagnostic)
            if not self._failures:
                return replace(self._result(), verdict=Verdict.ERROR, error=error, bound=None)
            self._warnings.append(error)  # It ended the search for more.
        except Undecided:
            return self._result(Stop.SOLVER)
        except (Cancelled, MemoryError):
            return self._result(self._limits.stopped or Stop.MEMORY)
        return self._result()

    def _with_notes(self, error: Diagnostic) -> Diagnostic:
        """A forgotten constant may show only as a set that cannot be listed, or is no constant."""
        constants = self._unrolling.constants if self._unrolling else {}
        names = ", ".join(name for name, value in constants.items() if type(value) not in PLAIN)
        if error.code not in (UNSUPPORTED, "unsupported") or not names:
            return error
        return replace(error, notes=(f"these constants have no single value: {names}",))

    def _search(self, model: Model, symbolic: SymbolicOptions, length: int) -> None:
        self._cancel_token.check()
        seed = self._random.getrandbits(31) if symbolic.runs or symbolic.after_step else 0
        unrolling = self._unrolling = Unrolling(model, symbolic, seed, self._cancel_token)
        wanted = self._options.max_errors - len(self._failures)
        search = Search(unrolling, wanted, self._random if symbolic.runs else None)
        self._searching.append(search)
        try:
            search.run(length)
        finally:
            self._collect()
            self._solving += unrolling.solver.seconds
            unrolling.close()

    def _collect(self) -> None:
        """Take over what the search under way has found. Either thread may do so, but only one."""
        with suppress(IndexError):
            search = self._searching.pop()
            self._failures += search.failures
            self._examples += filter(None, [search.example])
            self._warnings += [each for each in search.warnings if each not in self._warnings]
            self._idle += search.idle
            self._without_lasso &= search.without_lasso
            self._too_short, self._unchecked = search.too_short, search.unchecked

    def _explore(self) -> None:
        for _ in range(self._symbolic.runs or 1):
            self._search(self._model, self._symbolic, self._length)
            self._runs += not self._unchecked
            is_final = any(failure.error or not failure.trace for failure in self._failures)
            if is_final or len(self._failures) >= self._options.max_errors:
                break
        if self._runs:
            self._unchecked = _uncounted(self._model)

    def _prove(self) -> None:
        """Constraints are left out: the proof is for every behaviour of the spec."""
        model, symbolic, invariant = self._model, self._symbolic, self._model.inductive
        assert invariant
        for other in (*model.trace_invariants, *model.properties):
            message = f"induction cannot prove {other.name}, which is about whole behaviours"
            raise RiataError(
                Diagnostic("level", message, other.expr.span, stage=Stage.CONFIGURATION)
            )
        if not model.init:
            message = f"there is no behaviour on which to check `{invariant.name}`"
            raise RiataError(Diagnostic("missing-behaviour", message, stage=Stage.CONFIGURATION))
        free = replace(model, constraints=(), action_constraints=(), check_deadlock=False)
        base = replace(free, invariants=(invariant,), action_invariants=())
        step, after = replace(base, init=invariant.expr), replace(symbolic, after_step=True)
        parts = [(Induction.BASE, base, symbolic, 0), (Induction.STEP, step, after, 1)]
        if model.invariants or model.action_invariants:
            consequences = replace(free, init=invariant.expr)
            parts.append(
                (Induction.CONSEQUENCE, consequences, symbolic, len(model.action_invariants[:1]))
            )
        for part, derived, how, length in parts:
            self._induction = part
            self._search(derived, how, length)
            if self._failures or self._unchecked:
                return
        self._induction = Induction.PROVED

    def _result(self, stopped: Stop | None = None) -> Result:
        if (
            stopped is Stop.TIMEOUT
            and self._symbolic.is_timed
            and self._runs
            and not self._failures
        ):
            self._unchecked = _uncounted(self._model)
            passed = Simulation(self._options.seed or 0, self._runs, None)
            return replace(self._result(), simulation=passed)
        result = Result(
            Verdict.UNKNOWN if stopped else Verdict.OK,
            "symbolic",
            stopped=stopped,
            warnings=tuple(self._warnings),
            induction=self._induction,
        )
        if self._failures:
            first, *rest = self._failures
            further = [
                Counterexample(each.verdict, each.property, each.trace, constants=each.constants)
                for each in rest
                if each.trace and not each.error
            ]
            return replace(
                result,
                verdict=first.verdict,
                property=first.property,
                trace=first.trace,
                error=first.error,
                constants=first.constants,
                further=tuple(further),
                replayed=all(each.replayed for each in self._failures),
                warnings=(*result.warnings, *(each.error for each in rest if each.error)),
            )
        if self._unchecked and not stopped:
            return replace(result, verdict=Verdict.UNKNOWN, error=self._unchecked.error)
        if not stopped:
            result = replace(result, extent=self._extent())
        if self._model.inductive:
            return replace(result, property=self._model.inductive.name)
        if stopped:  # The last state may not have been checked.
            return replace(result, depth=None if self._symbolic.runs else max(0, self._depth - 1))
        return replace(result, bound=self._length if self._model.init else None)

    def _extent(self) -> Extent:
        unused = ["symmetry", "view", *self._idle]
        if self._model.inductive:
            unused += ["constraint", "postcondition", "possibility"]
        checks_deadlock = self._model.check_deadlock and not self._model.inductive
        judged = tuple(p for p in self._model.properties if p.name not in self._without_lasso)
        model = replace(self._model, check_deadlock=checks_deadlock, properties=judged)
        extent = extent_of(model, None, unused)
        why = "(no behaviour comes to a loop within the bound)"
        unjudged = [Entry("property", f"{name} {why}") for name in sorted(self._without_lasso)]
        return replace(extent, left_out=(*extent.left_out, *unjudged))


def _uncounted(model: Model) -> Result | None:
    """These entries of a cfg are about a search that has seen each state."""
    for keyword, entries in (
        ("POSTCONDITION", model.postconditions),
        ("_POSSIBLE", model.possible),
    ):
        for entry in entries:
            message = f"the symbolic engine counts no states, so it cannot check {entry.name}"
            advice = f"use another engine, or take the {keyword} out of the cfg"
            return nothing_checked("unchecked-postcondition", message, entry.expr.span, advice)
    return None


def solve(
    model: Model, options: Options, symbolic: SymbolicOptions | None = None
) -> SymbolicResult:
    """A limit or Ctrl-C gives `unknown`, and a fault of the spec or a refusal `error`."""
    return _Run(model, options, symbolic or SymbolicOptions()).result()
