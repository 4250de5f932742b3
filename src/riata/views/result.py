"""A result for a person. The verdict comes last, where a long trace cannot scroll it away."""

from __future__ import annotations

from collections.abc import Mapping

from riata.core.explanations import Explanation
from riata.core.results import Counterexample, Induction, Result, Stop, Verdict
from riata.core.trace import Trace
from riata.core.values import Value, show
from riata.core.words import count, duration
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen, Style
from riata.views.trace import trace_lines

_STOPS = {
    Stop.INTERRUPTED: "the run was interrupted",
    Stop.TIMEOUT: "the time limit (--timeout) was reached",
    Stop.MEMORY: "the memory limit (--memory) was reached",
    Stop.CAPACITY: "the compiled engine cannot number any more states or values",
    Stop.EXIT: 'the spec ended the search with TLCSet("exit", TRUE)',
    Stop.SOLVER: "the solver could not decide a query",
}
_INDUCTIONS = {
    Induction.PROVED: "{} is inductive, so it holds in every reachable state.",
    Induction.STEP: "{} is not inductive: a step from a state that satisfies it breaks it.\n"
    "That state may be unreachable. If so, strengthen the invariant to exclude it.",
    Induction.CONSEQUENCE: "{} does not follow from the inductive invariant.",
}


def render(result: Result, screen: Screen, tested: str | None = None) -> str:
    """Everything that the result says, ending in a line break. `tested` is a test's action."""
    lines: list[str] = []
    found = list(result.further)
    if result.trace:
        own = result.verdict, result.property, result.trace, result.explanation, result.constants
        found.insert(0, Counterexample(*own))
    else:
        lines += _constants(result.constants, screen) + _explained(result.explanation, screen)
    for number, example in enumerate(found, 1):
        title = _title(example, result.induction)
        lines += [
            screen.paint(title if len(found) == 1 else f"{number}. {title}", Style.STRONG),
            "",
        ]
        is_free = result.induction in (Induction.STEP, Induction.CONSEQUENCE)
        start = "satisfies the inductive invariant" if is_free else "initial state"
        lines += _constants(example.constants, screen) + trace_lines(example.trace, screen, start)
        lines += _explained(example.explanation, screen)
    for warning in result.warnings:
        lines += [*diagnostic_lines(warning, screen, warning=True), ""]
    if result.unused_actions:
        never = screen.paint(
            f": never took a step: {', '.join(result.unused_actions)}", Style.STRONG
        )
        lines += [screen.paint("warning[unused-action]", Style.CAUTION) + never, ""]
    if result.error:
        lines += [*diagnostic_lines(result.error, screen), ""]
    lines += _simulated(result, screen) if result.simulation else _summary(result, screen, tested)
    return "\n".join(lines).rstrip("\n") + "\n"


def explanations_of(result: Result) -> list[Explanation]:
    """One for each failure. A trace that has none, such as the way to an error, gets a bare one."""
    failures: list[Result | Counterexample] = [result, *result.further]
    found = []
    for failure in failures:
        if failure.explanation:
            found.append(failure.explanation)
        elif failure.trace:
            if failure.verdict is Verdict.ERROR and result.error:
                summary = f"Error: {result.error.message}"
            else:
                summary = _failure(failure.verdict, failure.property, failure.trace)
            name = failure.property or failure.verdict.value
            found.append(Explanation("", False, summary, failure.trace, name))
    return found


def _explained(explanation: Explanation | None, screen: Screen) -> list[str]:
    if explanation is None:
        return []
    from riata.views.explanation import explanation_lines

    return explanation_lines(explanation, screen)


def _constants(chosen: Mapping[str, Value], screen: Screen) -> list[str]:
    values = ", ".join(f"{name} = {show(value)}" for name, value in chosen.items())
    return [screen.paint(f"With {values}"), ""] if chosen else []


def _title(example: Counterexample, induction: Induction | None) -> str:
    if example.verdict is Verdict.ERROR:
        title = "The way to the error"
    elif induction is Induction.STEP:
        title = "Counterexample to induction"
    elif example.verdict is Verdict.DEADLOCK:
        title = "The way to a deadlock"
    else:
        title = f"Counterexample to {example.property}" if example.property else "Counterexample"
    aliased = any(step.alias is not None for step in example.trace.steps)
    legend = ["as its ALIAS shows it"] * aliased + ["* marks a change"] * _has_steps(example.trace)
    return f"{title} ({'; '.join(legend)})" if legend else title


def _has_steps(trace: Trace) -> bool:
    return len(trace.steps) > 1


def _summary(result: Result, screen: Screen, tested: str | None) -> list[str]:
    lines = []
    if result.induction in _INDUCTIONS and result.verdict in (Verdict.OK, Verdict.VIOLATION):
        first, *rest = _INDUCTIONS[result.induction].format(result.property).split("\n")
        style = Style.GOOD if result.verdict is Verdict.OK else Style.BAD
        lines += [screen.paint(first, style), *rest]
    elif result.verdict is Verdict.OK:
        within = "" if result.bound is None else f" within {count(result.bound, 'step')}"
        lines.append(screen.paint(f"No error found{within}.", Style.GOOD))
        if result.bound is not None:
            lines.append("Longer behaviours were not explored.")
    elif result.verdict is Verdict.UNKNOWN:
        reason = f": {_STOPS[result.stopped]}" if result.stopped else ""
        lines.append(screen.paint(f"No verdict{reason}.", Style.CAUTION))
        if result.depth:
            lines.append(f"The search was complete to depth {result.depth:,}.")
    elif result.verdict is Verdict.DEADLOCK and tested:
        never = f"{tested} is enabled in none of the states to test, so nothing was tested."
        lines.append(screen.paint(never, Style.BAD))
    elif result.verdict is not Verdict.ERROR:
        lines.append(
            screen.paint(_failure(result.verdict, result.property, result.trace), Style.BAD)
        )
    for other in result.further:
        lines.append(screen.paint(_failure(other.verdict, other.property, other.trace), Style.BAD))
    if result.stopped and result.verdict is not Verdict.UNKNOWN:
        lines.append(f"The search ended early: {_STOPS[result.stopped]}.")
    if result.distinct is not None and (result.distinct or result.verdict is not Verdict.ERROR):
        lines.append(_figures(result, result.distinct))
    elif result.engine == "symbolic" and result.verdict is not Verdict.ERROR:
        lines.append(f"{duration(result.seconds)} on the symbolic engine.")
    return lines


def _simulated(result: Result, screen: Screen) -> list[str]:
    from riata.views import simulation as view

    assert result.simulation
    lines = view.coverage_lines(result, screen)
    if result.verdict is Verdict.OK:
        lines.append(screen.paint(f"No error found in {view.extent(result)}.", Style.GOOD))
    elif result.verdict is Verdict.UNKNOWN:
        reason = f": {_STOPS[result.stopped]}" if result.stopped else ""
        lines.append(screen.paint(f"No verdict{reason}.", Style.CAUTION))
        if result.simulation.behaviours:
            lines.append(f"Until then, no error was found in {view.extent(result)}.")
    elif result.verdict is not Verdict.ERROR:
        failure = _failure(result.verdict, result.property, result.trace)
        lines.append(screen.paint(failure, Style.BAD))
    if result.stopped and result.verdict is not Verdict.UNKNOWN:
        lines.append(f"The run ended early: {_STOPS[result.stopped]}.")
    return lines + view.figure_lines(result)


def _failure(verdict: Verdict, name: str | None, trace: Trace | None) -> str:
    if verdict is Verdict.ASSUMPTION:
        return f"{name or 'An assumption'} is false."
    if verdict is Verdict.LIVENESS:
        return f"{name or 'A temporal property'} is violated by a behaviour that goes on for ever."
    when = ""
    if trace and trace.steps:
        steps = len(trace.steps) - 1
        when = f" after {count(steps, 'step')}" if steps else " in an initial state"
    if verdict is Verdict.DEADLOCK:
        return f"Deadlock{when}: no action is enabled. If that is intended, use --no-deadlock."
    return f"{name} is violated{when}." if name else f"An assertion fails{when}."


def _figures(result: Result, distinct: int) -> str:
    figures = [count(distinct, "distinct state")]
    if result.generated is not None:
        figures.append(f"{result.generated:,} generated")
    if result.depth is not None and result.stopped is None:
        figures.append(f"depth {result.depth:,}")
    engine = f" on the {result.engine} engine" if result.engine else ""
    return f"{', '.join(figures)}; {duration(result.seconds)}{engine}."
