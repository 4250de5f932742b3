"""One run's verdict: turn the way in which a search ended into a result."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from riata.core.diagnostics import Diagnostic
from riata.core.extent import Entry
from riata.core.results import Result, Verdict
from riata.core.text import count
from riata.engines.common.extent import extent_of
from riata.explaining.tla import explain_failure
from riata.semantics.evaluate import AssertionFailed
from riata.validation.blame import blamed
from riata.validation.events import Event, Events, bad_log
from riata.validation.invariants import broken_invariant
from riata.validation.logs import Cursor
from riata.validation.outcomes import Validation
from riata.validation.rejection import trace_of
from riata.validation.rules import Rules, random_choice_in
from riata.validation.searching import Breach, Ending, Explained, Search, Stuck
from riata.validation.stepping import Stepper
from riata.validation.tracking import LOOK, Cut, Failed

_UNUSED = ("constraint", "view", "symmetry", "postcondition", "possibility")


class Judge:
    """Call it on a large stack."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.stepper = rules, Stepper(rules.model)
        self.events = Events(rules, self.stepper.routes)
        self._started = time.monotonic()

    def false_assumption(self) -> Result | None:
        model = self.rules.model
        for item in model.assumptions:
            if not self.stepper.holds(item.expr):
                error = Diagnostic("false-assumption", "this assumption is false", item.expr.span)
                result = Result(Verdict.ASSUMPTION, property=item.name, error=error)
                return replace(result, explanation=explain_failure(model, result))
        return None

    def verdict(self, ending: Ending, accepted: int) -> Result:
        try:
            if isinstance(ending, Stuck):
                return self._rejection(ending, self._doubt(ending.cut))
            if isinstance(ending, Breach):
                return self._violation(ending)
        except Failed as failed:
            return self.fault(failed)
        if not (accepted and self.events.is_telling):
            why = "no event gives a step or a state" if accepted else "there are no events"
            raise bad_log(f"{why}, so nothing was checked")
        model = self.rules.model
        extent = extent_of(replace(model, check_deadlock=False), unused=_UNUSED)
        extent = replace(extent, checked=(Entry("events"), *extent.checked))
        return Result(Verdict.OK, trace=trace_of(model, ending.end.path()), extent=extent)

    @property
    def unobserved(self) -> tuple[str, ...]:
        observed = self.events.observed
        return tuple(v.name for v in self.rules.model.variables if v.index not in observed)

    def summed_up(self, result: Result, accepted: int) -> Validation:
        model, unobserved = self.rules.model, self.unobserved
        warnings = (*model.warnings, *self._warnings(result, unobserved))
        result = replace(result, warnings=warnings, seconds=time.monotonic() - self._started)
        return Validation(**vars(result), events=accepted, unobserved=unobserved)

    def _warnings(self, result: Result, unobserved: Sequence[str]) -> Iterator[Diagnostic]:
        if unobserved and result.verdict is Verdict.OK:
            message = f"no step gives {', '.join(unobserved)}, so any values that fit were assumed"
            yield Diagnostic("unobserved", message)
        if labels := ", ".join(map(str, self.events.labels)):
            message = f"these keys of the events were not checked: {labels}"
            yield Diagnostic("unchecked-key", message, help='put them under "meta"')

    def unfinished(self, stuck: Stuck) -> Result:
        """The nearest miss of a search that was stopped."""
        doubt = "the search was stopped", "log more, or declare fewer actions hidden"
        return self._rejection(stuck, doubt)

    def _rejection(self, stuck: Stuck, doubt: tuple[str, str] | None) -> Result:
        rejection, result = blamed(self.rules, self.stepper, stuck)
        event = rejection.event
        assert result.error and result.explanation
        if rejection.is_misnamed or not doubt:
            return result
        message = f"no behaviour was found for {event.where}, but {doubt[0]}"
        notes = (f"as far as was searched, {result.error.message}", *result.error.notes)
        error = Diagnostic("inconclusive", message, event.span, notes, doubt[1])
        explanation = replace(result.explanation, verdict=None)
        return replace(result, verdict=Verdict.UNKNOWN, error=error, explanation=explanation)

    def _doubt(self, cut: Cut | None) -> tuple[str, str] | None:
        """Why the search may have missed a behaviour, and what to do about it."""
        rules = self.rules
        if cut:
            advice = f"log more, or raise --{cut.bound.replace('_', '-')} ({cut.bound} in Python)"
            if cut.bound == "max_hidden":
                steps = count(rules.max_hidden, "hidden step")
                return f"the spec can take more than {steps} before {cut.where}", advice
            states = count(rules.max_states, "state")
            return f"more than {states} fit the run at {cut.where}", advice
        if choice := random_choice_in(rules.model):
            reason = f"{choice.operator.name} at {choice.span} tried only one of its choices"
            return reason, "let the spec choose with \\E"
        return None

    def fault(self, failed: Failed) -> Result:
        error, event = failed.error.diagnostic, failed.event
        place = f"{event.where} of {event.file}" if event.file and not event.log else event.where
        error = replace(error, notes=(*error.notes, f"while looking for the step at {place}"))
        if error.code == "cannot-enumerate":
            advice = "log the value that was chosen, as an argument or as a variable"
            first = f'start the log with  {{"action": "{self.rules.init_names[-1]}", "state": ...}}'
            error = replace(error, help=advice if failed.node else first)
        trace = trace_of(self.rules.model, failed.node.path()) if failed.node else None
        verdict = Verdict.VIOLATION if isinstance(failed.error, AssertionFailed) else Verdict.ERROR
        return Result(verdict, trace=trace, error=error)

    def _violation(self, breach: Breach) -> Result:
        event, model = breach.event, self.rules.model
        for node in (*breach.end.path(), breach.refused):
            if invariant := broken_invariant(self.stepper, node, event):
                break
        else:
            raise RuntimeError("the evaluator finds that the invariants hold")
        name = invariant.name
        place = "in the initial state" if node.level == 1 else "after a hidden step"
        if node.event and node.event.line:
            place = f"after {node.event.where}"
        if event.log and node.event and node.event.line:
            event = node.event  # The search may have come to the breach by any of the logs.
        note = f"no behaviour explains the run up to {event.where} and keeps the invariants"
        notes = () if node.event and node.event.where == event.where else (note,)
        error = Diagnostic("invariant", f"{name} is false {place}", event.span, notes)
        verdict = Verdict.VIOLATION
        result = Result(verdict, property=name, trace=trace_of(model, node.path()), error=error)
        if explanation := explain_failure(model, result):
            result = replace(result, explanation=explanation, footprints=explanation.footprints)
        if doubt := self._doubt(breach.cut):
            message = f"{error.message} as far as was searched, but {doubt[0]}"
            error = Diagnostic("inconclusive", message, event.span, help=doubt[1])
            return replace(result, verdict=Verdict.UNKNOWN, error=error)
        return result


class LiveJudge(Judge):
    """Is handed the events one by one."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.restart()

    def restart(self) -> None:
        """Begin another run."""
        waiting = self._waiting = deque[Event]()
        log = Cursor(lambda: waiting.popleft() if waiting else None)
        self.search = Search(self.rules, self.stepper, self.events, (log,))
        self._is_first = True

    def take(self, event: Event, *, settling: bool = False) -> Result | None:
        """`None` if the event is accepted. If `settling`, hidden steps may precede its state."""
        self.events.admit(event, self._is_first)
        self._is_first = False
        try:
            ending = self._settled(event) if settling else self._after(event)
        except Failed as failed:
            return self.fault(failed)
        return None if isinstance(ending, Explained) else self.verdict(ending, 0)

    def _after(self, event: Event) -> Ending:
        self._waiting.append(event)
        return self.search.run()

    def _settled(self, event: Event) -> Ending:
        ending = self._after(replace(event, state={}, parts=()))
        before = replace(self.search.stuck(), events=[event])
        if isinstance(ending, Explained):
            ending = self._after(Event(LOOK, state=event.state, parts=event.parts))
        if isinstance(ending, Breach):
            return replace(ending, event=event)
        return replace(before, cut=ending.cut) if isinstance(ending, Stuck) else ending

    def close(self) -> Validation:
        """The verdict on a run whose events were all accepted."""
        result = self.verdict(self.search.run(), self.search.accepted)
        return self.summed_up(result, self.search.accepted)
