"""Say why no behaviour of the spec explains an event, as a counterexample is explained."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from riata.core.diagnostics import Diagnostic
from riata.core.explanations import Explanation
from riata.core.ir import Level, Model, Named
from riata.core.results import Result, Verdict
from riata.core.text import count
from riata.core.trace import Step, Trace
from riata.core.values import brief
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.explainer import Explainer
from riata.explaining.tla.facts import listed
from riata.explaining.tla.guards import Blocked
from riata.explaining.tla.proofs import Proof
from riata.explaining.tla.source import cut
from riata.explaining.tla.terms import Term
from riata.frontend.syntax.spelling import did_you_mean
from riata.semantics.evaluate import Cancelled, State
from riata.semantics.matching import LOGS
from riata.validation.events import Event
from riata.validation.nearest import Miss, nearest_step
from riata.validation.obstacles import Obstacle, Obstacles
from riata.validation.routes import Route
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper
from riata.validation.suspicion import told, with_last_step
from riata.validation.tracking import Node
from riata.views.changes import Change, changes

_MOST_DIFFERENCES = 6
_WORK = 200_000
"""For finding the conjunct that fails, in calls and turns of loops."""


def trace_of(model: Model, path: Sequence[Node]) -> Trace:
    names = tuple(variable.name for variable in model.variables)
    steps = [
        Step(
            dict(zip(names, node.state, strict=True)),
            node.action if index else None,
            origin=node.event.origin if node.event else None,
        )
        for index, node in enumerate(path)
    ]
    return Trace(names, tuple(steps))


class Rejection:
    """`sources` are some of the `source_count` states that the run may be in before the event."""

    def __init__(
        self, rules: Rules, stepper: Stepper, event: Event, sources: list[Node], source_count: int
    ) -> None:
        self._rules, self._stepper, self.model = rules, stepper, rules.model
        self.event, self.sources, self._source_count = event, sources, source_count
        self._subject = f"{_capitalised(event.where)} is not a step of {self.model.name}"
        self._is_told = True
        self.reason = ""
        self.miss: Miss | None = None
        """The action's step to another state, if it has one here. Both are set by `result`."""

    def result(self, is_told: bool = True) -> Result:
        """Unless it `is_told`, the explanation has no story and no suspects."""
        self._is_told = is_told
        try:
            return self._diagnosis()
        except Exception as error:  # The verdict is worth more than its explanation.
            fault = f"{type(error).__name__}: {error}"
            return self._plain(
                f"a fault in Riata left this unexplained ({fault})", "please report it"
            )

    @property
    def is_misnamed(self) -> bool:
        """Whether no state could explain the event."""
        is_known = self.event.action in self._rules.stuttering or self._stepper.routes_of(
            self.event
        )
        return bool(self.sources) and not is_known

    def _diagnosis(self) -> Result:
        event, actions = self.event, self._stepper.routes.actions
        if not self.sources:
            return self._of_start()
        if event.action in self._rules.stuttering:
            source = self.sources[0]
            logged = event.laid_over(source.state)
            notes = self._differences(source.state, logged, "it was")
            return self._plain(f"{event.action} is declared to change nothing", None, notes)
        if event.action is not None and event.action not in actions:
            advice = did_you_mean(event.action, actions) or f"its actions are {', '.join(actions)}"
            return self._plain(f"there is no action {event.action}", advice)
        if routes := self._stepper.routes_of(event):
            return self._of_step(routes)
        given = len(event.args)
        if event.action is None:
            return self._plain(f"no action takes {count(given, 'argument')}")
        wanted = len(self._stepper.routes.through(event.action)[0].params)
        return self._plain(f"{event.action} takes {count(wanted, 'argument')}, not {given}")

    def _of_start(self) -> Result:
        model, name, event = self.model, self._rules.init_names[-1], self.event
        assert model.init
        self._subject = f"The run does not start in an initial state of {model.name}"
        miss = nearest_step(self._stepper, [self._stepper.init], None, replace(event, args=()))
        if miss:
            state, notes = (
                miss.logged,
                self._differences(miss.allowed, miss.logged, f"{name} gives"),
            )
        elif len(event.state) == len(model.variables):
            state, notes = tuple(LOGS.reading(event.state[v.index]) for v in model.variables), []
        else:
            return self._plain(f"no state that satisfies {name} agrees with it")
        path = [Node(state, event=event)]
        explainer = Explainer(Behaviour(model, trace_of(model, path)))
        found = explainer.violation(Named(name, model.init), is_invariant=True)
        return self._made(f"it does not satisfy {name}", path, found, notes)

    def _of_step(self, routes: Sequence[Route]) -> Result:
        event, sources = self.event, self.sources
        misses = filter(None, (nearest_step(self._stepper, routes, s, event) for s in sources))
        miss = min(misses, key=lambda miss: miss.distance, default=None)
        is_whole = len(event.state) == len(self.model.variables)
        if is_whole and event.action is None:
            # The action that has just this effect may be one that is not enabled.
            source = miss.source if miss and miss.source else sources[0]
            after = Node(
                event.laid_over(miss.allowed if miss else source.state), None, source, event
            )
            found = self._closest([after], True, routes, event)
            if found and not (miss and found[0].case.guard.term.level is Level.ACTION):
                return self._of_obstacle(*found)
        if miss:
            return self._of_miss(miss)
        found = self._closest(sources, False, routes, event)
        if found is None and (event.state or event.parts):  # A set to choose from is infinite.
            afters = [Node(event.laid_over(s.state), event.called, s, event) for s in sources]
            found = self._closest(afters, True, routes, event)
        if found:
            return self._of_obstacle(*found)
        return self._plain(f"the spec cannot take {event.called or 'any step'} here")

    def _of_miss(self, miss: Miss) -> Result:
        """The variables that were not logged are taken from this step, so only it is asked."""
        self.miss = miss
        after = Node(miss.logged, miss.action, miss.source, self.event)
        event = replace(self.event, args=miss.action.args if miss.action else ())
        notes = self._differences(miss.allowed, miss.logged, f"{miss.action or 'the spec'} gives")
        if found := self._closest([after], True, [miss.route], event, miss.allowed):
            return self._of_obstacle(*found, notes)
        return self._plain(f"{miss.action or 'the spec'} leads to another state", None, notes)

    def _closest(
        self,
        ends: Sequence[Node],
        is_taken: bool,
        routes: Sequence[Route],
        event: Event,
        allowed: State | None = None,
    ) -> tuple[Obstacle, list[Node]] | None:
        """`ends` are states after the event if it `is_taken`, and otherwise before it."""
        found: list[tuple[Obstacle, list[Node]]] = []
        for end in ends:
            path = end.path()
            behaviour = Behaviour(self.model, trace_of(self.model, path))
            obstacles = Obstacles(self._stepper, behaviour, behaviour.last - is_taken, event)
            with suppress(Cancelled), behaviour.meter.allowance(_WORK // len(ends)):
                for route in routes:
                    found.extend((each, path) for each in obstacles.on(route, allowed))
        return max(found, key=lambda pair: pair[0].case.progress, default=None)

    def _of_obstacle(self, found: Obstacle, path: list[Node], notes: Sequence[str] = ()) -> Result:
        action, guard = found.case.action, found.case.guard
        where = f"the conjunct that fails is  {cut(guard.text)}  at {guard.term.expr.span}"
        claim = "does not allow this step" if guard.step < len(path) - 1 else "is not enabled"
        if self.event.action is None:
            claim = f"comes closest, but {claim}"
        explanation = self._explained(*found, path)
        if guard.step < len(path) - 1:
            wrong = notes[0] if notes else f"it needs {cut(guard.text)}"
            explanation = with_last_step(explanation, path[-1], guard.term.expr.span, wrong)
        return self._made(f"{action} {claim}", path, explanation, [where, *notes])

    def _explained(self, case: Blocked, term: Term, path: list[Node]) -> Explanation:
        step = case.guard.step
        behaviour = term.behaviour
        explainer = Explainer(behaviour)

        def words(proof: Proof, first: Proof) -> list[str]:
            narrator = explainer.narrator
            who = "the closest action, {}," if self.event.action is None else "{}"
            clauses = [f"{who.format(case.action)} {case.need(narrator)}"]
            uses = [use for atom in case.guard.atoms() for use in atom.uses]
            is_frame = case.guard.term.site(step).operator == "UNCHANGED"
            if not any(use.primed for use in uses):
                clauses.append(narrator.writer(case.facts(narrator), step) or "")
            elif is_frame and (does := narrator.changes(uses)):
                clauses.append(f"the run {does}")
            return [f"{self._subject}: {'; '.join(filter(None, clauses))}."]

        found, proof = explainer.false(term, step, f"{self._subject}.", words)
        if proof and self._is_told:
            known = path[: step + 1]
            found = told(found, behaviour.along(trace_of(self.model, known)), explainer.uses, known)
        return explainer.finish(replace(found, formula=term.text), term, proof)

    def _differences(self, allowed: State, logged: State, source: str) -> list[str]:
        found = (
            _difference(variable.name, change, source)
            for variable, ours, theirs in zip(self.model.variables, allowed, logged, strict=True)
            for change in changes(ours, theirs)
        )
        return list(islice(found, _MOST_DIFFERENCES))

    def _plain(self, reason: str, advice: str | None = None, notes: Sequence[str] = ()) -> Result:
        """A rejection for which no part of the spec is to blame."""
        found = Explanation("", False, f"{self._subject}: {reason}.")
        path = self.sources[0].path() if self.sources else []
        return self._made(reason, path, found, notes, advice)

    def _made(
        self,
        reason: str,
        path: list[Node],
        found: Explanation,
        notes: Sequence[str],
        advice: str | None = None,
    ) -> Result:
        name, trace = self.model.name, trace_of(self.model, path) if path else None
        summary, self.reason = found.summary, reason
        if path and path[0].level > 1:
            summary = summary.replace("the initial state", "step 0")
        remarks = (*found.notes, *self._remarks(path))
        found = replace(found, name=name, summary=summary, trace=trace, notes=remarks)
        message = f"{self._subject[0].lower()}{self._subject[1:]}: {reason}"
        error = Diagnostic("rejected", message, self.event.span, tuple(notes), advice)
        result = Result(Verdict.VIOLATION, property=name, trace=trace, error=error)
        return replace(result, explanation=found, footprints=found.footprints)

    def _remarks(self, path: list[Node]) -> list[str]:
        """What the trace assumes."""
        remarks = []
        if hidden := [str(step) for step, node in enumerate(path) if step and not node.event]:
            remarks.append(f"Hidden actions are assumed at step {listed(hidden)}.")
        if self._source_count > 1:
            states = count(self._source_count, "state")
            remarks.append(f"The run may be in any of {states} before it; one is shown.")
        return remarks


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _difference(variable: str, change: Change, source: str) -> str:
    place = change.place(variable)
    subject = brief(change.subject)
    if change.old is None:
        has = f"has {subject}" if change.element else f"is {subject}"
        return f"{place} {has}, but {source} no such {'element' if change.element else 'key'}"
    if change.new is None:
        lacks = f"lacks {subject}" if change.element else "is missing"
        return f"{place} {lacks}, but {source} {'that element' if change.element else subject}"
    return f"{place} is {brief(change.new)}, but {source} {brief(change.old)}"
