"""Walk through a spec one step at a time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from riata.api import arguments
from riata.api.answers import explained
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Result, Stop, Verdict
from riata.core.trace import Trace
from riata.core.values import Boolean, Function, ModelValue, Value, boolean, function
from riata.engines.common.options import Options

if TYPE_CHECKING:
    from riata.core.ir import Model
    from riata.engines.symbolic.unrolling import Path

_WHOLE = "`riata check --engine symbolic` checks whole behaviours"


class Explorer:
    """A set of executions of a spec, which the caller narrows and extends.

    The solver keeps every choice open that the caller has not made. So after `assume` and `step`
    the explorer stands for all the executions that take these transitions: `check` is about all of
    them, and `trace` shows one. An explorer serves one thread at a time.

    Args:
        spec: The root module's file.
        config: The model's cfg file; by default the one named like `spec`, if there is one.
        lib: Further folders in which to look for modules.
        init: The initial predicate, in place of the cfg's or `Init`.
        next: The next-state action, in place of the cfg's or `Next`.
        cinit: A predicate that constrains the constants.
        invariants: State and action invariants, in place of the cfg's.
        exports: The definitions without parameters that `value` may be asked for.
        timeout: A limit on each question to the solver, in seconds.

    Raises:
        ValueError: If an argument of any method is not as described, or a call is out of order.
        RiataError: If the spec is faulty or cannot be encoded, which may show only at a later step.
    """

    def __init__(
        self,
        spec: str | os.PathLike[str],
        *,
        config: str | os.PathLike[str] | None = None,
        lib: Iterable[str | os.PathLike[str]] = (),
        init: str | None = None,
        next: str | None = None,
        cinit: str | None = None,
        invariants: Iterable[str] | None = None,
        exports: Iterable[str] = (),
        timeout: float | None = None,
    ) -> None:
        from riata.api.models import loader

        arguments.validate(Options(timeout=timeout))
        model = loader(
            spec,
            config=config,
            lib=lib,
            init=init,
            next=next,
            invariants=invariants,
            symbolic=True,
            cinit=cinit,
            exports=exports,
        )()
        self._begin(model, timeout)

    def _begin(self, model: Model, timeout: float | None, **options: Any) -> None:
        """The options are those of a `Stepper`."""
        from riata.engines.symbolic import Stepper

        for each in model.trace_invariants:
            message = f"the explorer cannot check `{each.name}`, which is a trace invariant"
            raise RiataError(Diagnostic("unsupported", message, each.expr.span, help=_WHOLE))
        self._warnings = tuple(
            Diagnostic("ignored", f"`{each.name}` is not checked", each.expr.span, help=_WHOLE)
            for each in model.properties
        )
        self._stepper = stepper = Stepper(model, **options)
        self._timeout = timeout
        self._snapshots = [stepper.snapshot()]

    @property
    def _is_pending(self) -> bool:
        """Whether a transition is assumed, and its step not yet complete."""
        return self._stepper.snapshot().pending is not None

    @property
    def transitions(self) -> tuple[str, ...]:
        """The names of those that `assume` can take now: the parts of `Init`, then of `Next`."""
        stepper = self._stepper
        pieces = stepper.next_transitions if stepper.steps else stepper.init_transitions
        return tuple(piece.name for piece in pieces)

    def assume(self, transition: int | None = None) -> bool | None:
        """Keep the executions whose next step is this one of `transitions`; by default, any.

        Returns:
            Whether there are any. If not, nothing has changed. `None` if the solver cannot tell.
        """
        arguments.require(
            transition is None or type(transition) is int, "transition", "an index", transition
        )
        return self._stepper.assume_transition(transition, True, self._timeout)

    def assume_state(self, values: Mapping[str, object]) -> bool | None:
        """Keep the executions whose last state gives variables these values.

        The values are those of a `Trace`, or Python's: a list is a sequence, and a dictionary a
        record or a function. The result is that of `assume`.
        """
        arguments.require(isinstance(values, Mapping), "values", "a dictionary", values)
        state = {name: _value(value) for name, value in values.items()}
        return self._stepper.assume_state(state, True, self._timeout)

    def step(self) -> None:
        """Complete the step that was assumed, so that another can follow it."""
        self._stepper.step()

    def check(self) -> Result:
        """Check the action invariants while a step of `Next` is assumed, and else the others.

        Returns:
            `Verdict.OK`, `Verdict.UNKNOWN`, or a violation with its trace and explanation.
        """
        stepper = self._stepper
        is_action = self._is_pending and stepper.steps > 0
        pieces = stepper.action_invariants if is_action else stepper.state_invariants
        result = Result(Verdict.OK, "symbolic")
        if not stepper.steps and not self._is_pending:
            raise ValueError("there is no state yet; assume a transition of Init")
        for index, piece in enumerate(pieces):
            holds, failure = stepper.find_failure(index, is_action, self._timeout)
            if holds is None:
                result = Result(Verdict.UNKNOWN, "symbolic", stopped=Stop.SOLVER)
            elif failure:
                violation = Result(Verdict.VIOLATION, "symbolic", piece.name, failure.trace)
                result = explained(failure.model, violation, 0, with_suspects=False)
                break
        return replace(result, warnings=(*self._warnings, *result.warnings))

    def trace(self) -> Trace | None:
        """One of the executions. `None` before the first step, or if the solver finds none."""
        has_begun = self._stepper.steps or self._is_pending
        return self._stepper.trace(self._timeout) if has_begun else None

    def value(self, name: str) -> Value | None:
        """The value of one of the `exports`, in the execution that `trace` gives."""
        return self._stepper.value(name, self._timeout)

    def snapshot(self) -> int:
        """A number by which `rollback` returns to this point. The beginning has the number 0."""
        self._snapshots.append(self._stepper.snapshot())
        return len(self._snapshots) - 1

    def rollback(self, snapshot: int) -> None:
        """Undo everything since a snapshot, and forget the later ones."""
        self._stepper.restore(self._saved(snapshot))
        del self._snapshots[snapshot + 1 :]

    def _saved(self, snapshot: int) -> Path:
        is_known = type(snapshot) is int and 0 <= snapshot < len(self._snapshots)
        wanted = f"a number from 0 to {len(self._snapshots) - 1}"
        arguments.require(is_known, "the snapshot", wanted, snapshot)
        return self._snapshots[snapshot]

    def close(self) -> None:
        """Release the solver. Leaving a `with` block does so too."""
        self._snapshots.clear()
        self._stepper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _value(given: object) -> Value:
    match given:
        case bool():
            return boolean(given)
        case int() | str() | Boolean() | ModelValue() | Function():
            return given
        case list() | tuple():
            return tuple([_value(item) for item in given])
        case Set():
            return frozenset([_value(element) for element in given])
        case Mapping():
            return function({_value(key): _value(item) for key, item in given.items()})
    raise ValueError(f"{given!r} is not a TLA+ value")
