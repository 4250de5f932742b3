"""Match another tool's trace with a behaviour of the spec.

Most formats lose something of a value, as `semantics.matching` describes. So each state is replaced
by the spec's own: the initial state or successor that would be written that way.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Effect, Literal, Model
from riata.core.ir.rewrite import rewrite
from riata.core.trace import Action, Step, Trace
from riata.core.values import Undefined, Value
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, is_written_as
from riata.explaining.tla.choosing import Choices
from riata.explaining.tla.explainer import WORK
from riata.explaining.tla.facts import listed
from riata.frontend.inputs import spellings_in
from riata.semantics.evaluate import Cancelled, EvaluationError
from riata.semantics.evaluate.scope import Context, PartialState
from riata.semantics.evaluate.steps import Way
from riata.semantics.matching import TRACES, KnownNames

_State = Mapping[str, Value]
_ONLY_FOR_SOLVERS = ("cannot-enumerate", "undecided-enabled", "unsupported", "unbounded")
_ATTEMPT = 100
"""The work that is counted for trying one more combination of choices."""


class Fitted(NamedTuple):
    model: Model
    """With the trace's constants, and with the choices of the tool that made it."""
    trace: Trace
    warnings: tuple[Diagnostic, ...]


def fit(model: Model, trace: Trace) -> Trace:
    """The trace in the spec's own values and variables, with its actions named."""
    return fit_both(model, trace).trace


def fit_both(model: Model, trace: Trace) -> Fitted:
    """Raises `RiataError` if the trace is no behaviour of the model."""
    if model.init is None:
        raise _misfit("the cfg names no behaviour to compare the trace with")
    spellings = spellings_in(model.sources)
    written = [{spellings.get(n, n): v for n, v in step.state.items()} for step in trace.steps]
    names = tuple(variable.name for variable in model.variables)
    for index, state in enumerate(written):
        if missing := [f"`{name}`" for name in names if name not in state]:
            raise _misfit(
                f"step {index} of the trace has no value for {listed(missing)}, "
                f"which {model.name} declares",
                "check that the trace is of this spec, and was written without an ALIAS",
            )
    fitter = _Fitter(_with_constants(model, written[0]))
    steps: list[Step] = []
    for index, state in enumerate(written):
        before = steps[-1].state if steps else None
        steps.append(fitter.step(before, Step(state, trace.steps[index].action), index))
    fitted, warnings = replace(trace, variables=names, steps=tuple(steps)), []
    if trace.loop is not None:
        reached = Behaviour(fitter.final_model(), fitted).contexts[-1].next
        state = {n: value for n, value in zip(names, reached, strict=False) if value is not None}
        back = Step(state, trace.loop_action)
        closing = fitter.step(steps[-1].state, back, len(steps), f"back to step {trace.loop}")
        fitted = replace(fitted, loop_action=closing.action)
        if state != steps[trace.loop].state:
            message = "this loop closes only on equal views, so rests on the VIEW"
            warnings.append(Diagnostic("view-loop", message))
    return Fitted(fitter.final_model(), fitted, (*fitter.doubts[:1], *warnings))


def _with_constants(model: Model, first: _State) -> Model:
    """Apalache's first state has the constants that the solver chose."""
    for each in model.constants:
        if each.name not in first:
            message = f"neither the cfg nor the trace has a value for the constant `{each.name}`"
            stage = Stage.CONFIGURATION
            raise RiataError(Diagnostic("missing-constant", message, each.span, stage=stage))
    if not model.constants:
        return model
    known = KnownNames(model.expressions)
    bodies = {c.body: Literal(c.span, known.respell(first[c.name])) for c in model.constants}
    return replace(rewrite(model, lambda original, copy: bodies.get(original, copy)), constants=())


class _Fitter:
    def __init__(self, model: Model) -> None:
        self._model, self._usual = model, Behaviour(model, None)
        self._names = KnownNames(model.expressions)
        self._chose = False
        self.doubts: list[Diagnostic] = []

    @cached_property
    def _choices(self) -> tuple[Choices, Behaviour]:
        choices = Choices(self._model)
        return choices, Behaviour(choices.model, None)

    def final_model(self) -> Model:
        return self._choices[0].as_chosen() if self._chose else self._model

    def step(self, before: _State | None, given: Step, index: int, to: str = "") -> Step:
        """The spec's step from `before` that is written as `given`."""
        respell, written = self._names.respell, given.state
        names = [variable.name for variable in self._model.variables]
        likely = {n: respell(TRACES.reading(written[n], (before or {}).get(n))) for n in names}
        plain = {name: respell(written[name]) for name in names}
        search = _Search(before, given, index)
        # Testing a likely state is quicker than listing all, and works for an infinite choice.
        guesses = [plain] if plain == likely else [plain, likely]
        if found := search.among(self._usual, guesses):
            return found
        if before is not None and search.is_given(before):
            return Step(before, given.action)  # A stuttering step.
        untestable = search.beyond_evaluator
        if found := search.among(self._usual, [None]):
            return found
        formula = self._model.init if before is None else self._model.next
        assert formula
        if self._usual.eval.analysis[formula].effect >= Effect.VARIES:
            return Step(likely, given.action)  # The other tool drew other random numbers.
        problem = search.problem  # Choices that no tool would make have errors of their own.
        try:
            if not untestable and (found := self._with_other_choices(search, guesses)):
                return found
        except Cancelled:
            untestable = "there are too many choices to try"
        if not untestable:
            raise self._refusal(before, likely, index, to, problem)
        what = "an initial state" if before is None else "a step"
        message = f"step {index} of the trace is taken to be {what} of {self._model.name} untested"
        self.doubts.append(Diagnostic("unconfirmed", message, notes=(untestable,)))
        return Step(likely, given.action)

    def _with_other_choices(self, search: _Search, guesses: list[dict[str, Value]]) -> Step | None:
        choices, behaviour = self._choices
        with behaviour.meter.allowance(WORK):
            for guess in (*guesses, None):
                for _ in choices.attempts():
                    for _ in range(_ATTEMPT):
                        behaviour.meter.check()
                    if search.solve(behaviour, guess):
                        choices.keep()
                        self._chose = True
                        choices.rewind()
                        return search.named(behaviour)
        return None

    def _refusal(
        self, before: _State | None, state: _State, index: int, to: str, problem: str | None
    ) -> RiataError:
        name = self._model.name
        message = f"the trace's first state is not an initial state of {name}"
        notes = [f"the search for one ended because {problem}"] if problem else []
        if before is not None:
            message = f"no action of {name} leads from step {index - 1} of the trace "
            message += to or f"to step {index}"
            changed = [f"`{each}`" for each in state if not TRACES.fits(state[each], before[each])]
            notes.append(f"that step changes {listed(changed)}")
        advice = "check that the spec and the cfg's constants are those that made the trace"
        return _misfit(message, advice, *notes)


class _Search:
    """For the state of one step. `problem` is why the latest attempt ended early, if it did."""

    def __init__(self, before: _State | None, given: Step, index: int) -> None:
        self._before, self._given, self._index = before, given, index
        self._found: _State = {}
        self.problem: str | None = None
        self.beyond_evaluator: str | None = None

    def is_given(self, state: _State) -> bool:
        return all(TRACES.fits(self._given.state[name], state[name]) for name in state)

    def among(self, behaviour: Behaviour, guesses: Iterable[_State | None]) -> Step | None:
        """The guess `None` lists every state."""
        for guess in guesses:
            try:
                with behaviour.meter.allowance(10 * WORK):
                    if self.solve(behaviour, guess):
                        return self.named(behaviour)
            except Cancelled:
                self.problem = self.beyond_evaluator = "there are too many states to try"
        return None

    def _context(self, behaviour: Behaviour, next: _State | None) -> Context:
        def slots(state: _State | None) -> PartialState:
            values = [state[each.name] for each in behaviour.model.variables] if state else []
            return (*values, *behaviour.blank[len(values) :])

        return Context(slots(self._before), slots(next), self._index or -1, self._before is None)

    def solve(self, behaviour: Behaviour, guess: _State | None) -> bool:
        model = behaviour.model
        formula = model.init if self._before is None else model.next
        assert formula

        def take(next: PartialState) -> bool:
            pairs = [(variable.name, next[variable.index]) for variable in model.variables]
            self._found = {name: value for name, value in pairs if value is not None}
            return len(self._found) == len(pairs) and self.is_given(self._found)

        try:
            return behaviour.eval.actions.solve(formula, {}, self._context(behaviour, guess), take)
        except (EvaluationError, Undefined) as error:
            self.problem = str(error)
            code = error.code if isinstance(error, Undefined) else error.diagnostic.code
            if code in _ONLY_FOR_SOLVERS:
                self.beyond_evaluator = self.problem
        return False

    def named(self, behaviour: Behaviour) -> Step:
        """The step that `solve` found, with its action."""
        given, relation = self._given.action, behaviour.relation
        if self._before is None:
            return Step(self._found)
        at, found = self._context(behaviour, self._found), list[Action]()
        others: list[Action] = []

        def takes_it(way: Way) -> bool:
            with suppress(*NO_VALUE):
                if way.taken and relation.solve(way, bool):
                    action = relation.action(way.taken, at)
                    # Where several actions take the step, the file knows which one did.
                    if given is None or is_written_as(action, given):
                        found.append(action)
                    elif at.state != at.next:
                        others.append(action)  # TLC says `Next` where it cannot split that.
            return bool(found)

        if given or at.state != at.next:
            with suppress(Cancelled, *NO_VALUE):
                relation.visit(at, takes_it)
        return Step(self._found, next(iter(found or others), given))


def _misfit(message: str, advice: str | None = None, *notes: str) -> RiataError:
    return RiataError(Diagnostic("trace-misfit", message, notes=notes, help=advice))
