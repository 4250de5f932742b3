"""One run's verdict: feed the events to a tracker, and turn how that ends into a result."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from riata.core.diagnostics import Diagnostic
from riata.core.extent import Entry
from riata.core.ir import Op, reachable
from riata.core.results import Result, Verdict
from riata.core.text import count
from riata.engines.common.extent import extent_of
from riata.explaining.tla import explain_failure
from riata.semantics.evaluate import AssertionFailed
from riata.validation.events import Event, Events, bad_log
from riata.validation.invariants import SafeTracker
from riata.validation.outcomes import Validation
from riata.validation.rejection import Rejection, trace_of
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper
from riata.validation.tracking import LOOK, Failed, Node, Tracker

_RANDOM = ("RandomElement", "RandomSubset", "RandomSetOfSubsets")
_UNUSED = ("constraint", "view", "symmetry", "postcondition", "possibility")


class Judge:
    """Call it on a large stack."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.stepper = rules, Stepper(rules.model)
        self.events = Events(rules.model, rules.null)
        self.restart()
        self._observed: set[int] = set()
        self._is_telling = False
        self._started = time.monotonic()

    def false_assumption(self) -> Result | None:
        model = self.rules.model
        for item in model.assumptions:
            if not self.stepper.holds(item.expr):
                error = Diagnostic("false-assumption", "this assumption is false", item.expr.span)
                result = Result(Verdict.ASSUMPTION, property=item.name, error=error)
                return replace(result, explanation=explain_failure(model, result))
        return None

    def restart(self) -> None:
        """Begin another run."""
        self.tracker, self.accepted = Tracker(self.rules, self.stepper), 0
        self._safe = SafeTracker(self.rules, self.stepper) if self.rules.model.invariants else None

    def take(self, event: Event, *, settling: bool = False) -> Result | None:
        """`None` if the event is accepted. If `settling`, hidden steps may precede its state."""
        tracker, safe = self.tracker, self._safe
        is_start = tracker.is_start(event)
        if not is_start:
            self._observed.update(event.state)
        if not self._is_telling:
            is_step = not (is_start or event.action in self.rules.stuttering)
            self._is_telling = bool(event.state or (is_step and (event.action or event.args)))
        step = replace(event, state={}) if settling else event
        look = Event(LOOK, state=event.state) if settling else None
        try:
            is_accepted = tracker.accept(step)
            layer = tracker.last
            if not is_accepted or (look and not tracker.accept(look)):
                return self._rejection(event, [node for node, _ in layer.sources.values()])
            if safe and not (safe.accept(step) and (not look or safe.accept(look))):
                return self._violation(event, safe)
        except Failed as failed:
            return self.fault(failed)
        self.accepted += bool(event.line)
        return None

    def close(self) -> Result:
        """The verdict on a run whose events were all accepted."""
        if not (self.accepted and self._is_telling):
            why = "no event gives a step or a state" if self.accepted else "there are no events"
            raise bad_log(f"{why}, so nothing was checked")
        path = self.tracker.last.nodes[0].path()
        model = self.rules.model
        extent = extent_of(replace(model, check_deadlock=False), unused=_UNUSED)
        extent = replace(extent, checked=(Entry("events"), *extent.checked))
        return Result(Verdict.OK, trace=trace_of(model, path), extent=extent)

    @property
    def unobserved(self) -> tuple[str, ...]:
        return tuple(v.name for v in self.rules.model.variables if v.index not in self._observed)

    def summed_up(self, result: Result) -> Validation:
        model, unobserved = self.rules.model, self.unobserved
        warnings = (*model.warnings, *self._warnings(result, unobserved))
        result = replace(result, warnings=warnings, seconds=time.monotonic() - self._started)
        return Validation(**vars(result), events=self.accepted, unobserved=unobserved)

    def _warnings(self, result: Result, unobserved: Sequence[str]) -> Iterator[Diagnostic]:
        if unobserved and result.verdict is Verdict.OK:
            message = f"no step gives {', '.join(unobserved)}, so any values that fit were assumed"
            yield Diagnostic("unobserved", message)
        if labels := ", ".join(map(str, self.events.labels)):
            message = f"these keys of the events were not checked: {labels}"
            yield Diagnostic("unchecked-key", message, help='put them under "meta"')

    def _rejection(self, event: Event, sources: Sequence[Node]) -> Result:
        result = Rejection(self.tracker, event, sources).result()
        assert result.error and result.explanation
        is_misnamed = bool(sources) and not self._is_known(event)
        if is_misnamed or not (doubt := self._doubt(self.tracker)):
            return result
        message = f"no behaviour was found for {event.where}, but {doubt[0]}"
        notes = (f"as far as was searched, {result.error.message}", *result.error.notes)
        error = Diagnostic("inconclusive", message, event.span, notes, doubt[1])
        explanation = replace(result.explanation, verdict=None)
        return replace(result, verdict=Verdict.UNKNOWN, error=error, explanation=explanation)

    def _is_known(self, event: Event) -> bool:
        return event.action in self.rules.stuttering or bool(self.stepper.routes_of(event))

    def _doubt(self, tracker: Tracker) -> tuple[str, str] | None:
        """Why the search may have missed a behaviour, and what to do about it."""
        rules, model = self.rules, self.rules.model
        if cut := tracker.cut():
            bound, event = cut
            advice = f"log more, or raise --{bound.replace('_', '-')} ({bound} in Python)"
            if bound == "max_hidden":
                steps = count(rules.max_hidden, "hidden step")
                return f"the spec can take more than {steps} before {event.where}", advice
            states = count(rules.max_states, "state")
            return f"more than {states} fit the run at {event.where}", advice
        for expr in reachable(*filter(None, (model.init, model.next))):
            if isinstance(expr, Op) and expr.operator.name in _RANDOM:
                reason = f"{expr.operator.name} at {expr.span} tried only one of its choices"
                return reason, "let the spec choose with \\E"
        return None

    def fault(self, failed: Failed) -> Result:
        error, event = failed.error.diagnostic, failed.event
        place = f"{event.where} of {event.file}" if event.file else event.where
        error = replace(error, notes=(*error.notes, f"while looking for the step at {place}"))
        if error.code == "cannot-enumerate":
            advice = "log the value that was chosen, as an argument or as a variable"
            first = f'start the log with  {{"action": "{self.rules.init_names[-1]}", "state": ...}}'
            error = replace(error, help=advice if failed.node else first)
        trace = trace_of(self.rules.model, failed.node.path()) if failed.node else None
        verdict = Verdict.VIOLATION if isinstance(failed.error, AssertionFailed) else Verdict.ERROR
        return Result(verdict, trace=trace, error=error)

    def _violation(self, event: Event, safe: SafeTracker) -> Result:
        invariant, node = safe.breach(self.tracker.last.nodes[0])
        model, name = self.rules.model, invariant.name
        place = "in the initial state" if node.level == 1 else "after a hidden step"
        if node.event and node.event.line:
            place = f"after {node.event.where}"
        note = f"no behaviour explains the run up to {event.where} and keeps the invariants"
        notes = () if node.event and node.event.line == event.line else (note,)
        error = Diagnostic("invariant", f"{name} is false {place}", event.span, notes)
        verdict = Verdict.VIOLATION
        result = Result(verdict, property=name, trace=trace_of(model, node.path()), error=error)
        result = replace(result, explanation=explain_failure(model, result))
        if doubt := self._doubt(safe):
            message = f"{error.message} as far as was searched, but {doubt[0]}"
            error = Diagnostic("inconclusive", message, event.span, help=doubt[1])
            return replace(result, verdict=Verdict.UNKNOWN, error=error)
        return result
