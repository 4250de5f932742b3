"""The last lines of a result: the verdict, what it is about, and what the run cost."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import TextWrapper

from riata.core.extent import Entry
from riata.core.results import Induction, Result, Stop, Verdict
from riata.core.text import count, duration
from riata.core.trace import Trace
from riata.views.screen import Screen, Style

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
_PLURALS = {"property": "properties", "possibility": "possibilities"}


def closing_lines(result: Result, screen: Screen, tested: str | None = None) -> list[str]:
    """`tested` is a test's action."""
    return _simulated(result, screen) if result.simulation else _summary(result, screen, tested)


def _summary(result: Result, screen: Screen, tested: str | None) -> list[str]:
    lines = []
    if result.inference:
        from riata.views.inference import verdict_lines

        lines += [_painted(result, screen)] * bool(result.stopped)
        lines += verdict_lines(result, result.inference, screen)
    elif result.induction in _INDUCTIONS and result.verdict in (Verdict.OK, Verdict.VIOLATION):
        first, *rest = _INDUCTIONS[result.induction].format(result.property).split("\n")
        style = Style.GOOD if result.verdict is Verdict.OK else Style.BAD
        lines += [screen.paint(first, style), *rest]
    elif result.verdict is Verdict.OK or (result.goal and not result.stopped):
        lines.append(_painted(result, screen))
        if result.bound is not None and not result.trace:
            lines.append("Longer behaviours were not explored.")
    elif result.verdict is Verdict.UNKNOWN:
        lines.append(_painted(result, screen))
        if result.depth and result.stopped:
            lines.append(f"The search was complete to depth {result.depth:,}.")
    elif result.verdict is Verdict.DEADLOCK and tested:
        never = f"{tested} is enabled in none of the states to test, so nothing was tested."
        lines.append(screen.paint(never, Style.BAD))
    elif result.verdict is not Verdict.ERROR:
        lines.append(_painted(result, screen))
    for other in result.further:
        lines.append(
            screen.paint(failure_sentence(other.verdict, other.property, other.trace), Style.BAD)
        )
    lines += _caveats(result, screen, "search")
    if result.distinct is not None and (result.distinct or result.verdict is not Verdict.ERROR):
        lines.append(_figures(result, result.distinct))
    elif result.engine == "symbolic" and result.verdict is not Verdict.ERROR:
        lines.append(f"{duration(result.seconds)} on the symbolic engine.")
    return lines


def _simulated(result: Result, screen: Screen) -> list[str]:
    from riata.views import simulation as view

    assert result.simulation
    lines = view.coverage_lines(result, screen)
    if result.goal and result.verdict is Verdict.VIOLATION:
        missed = f"No state with {result.goal} was met in {view.extent(result)}."
        lines.append(screen.paint(missed, Style.BAD))
    elif result.verdict is Verdict.OK and not result.goal:
        lines.append(screen.paint(f"No error found in {view.extent(result)}.", Style.GOOD))
    elif result.verdict is Verdict.UNKNOWN:
        lines.append(_painted(result, screen))
        if result.simulation.behaviours and result.stopped:
            lines.append(f"Until then, no error was found in {view.extent(result)}.")
    elif result.verdict is not Verdict.ERROR:
        lines.append(_painted(result, screen))
    return lines + _caveats(result, screen, "run") + view.figure_lines(result)


def verdict_sentence(result: Result) -> str:
    within = "" if result.bound is None else f" within {count(result.bound, 'step')}"
    if result.verdict is Verdict.UNKNOWN:
        reason = _STOPS[result.stopped] if result.stopped else result.error and result.error.message
        return f"No verdict: {reason}." if reason else "No verdict."
    if result.goal and not result.trace:
        return f"No state with {result.goal} is reached{within}."
    if result.verdict is Verdict.OK and not result.trace:
        return f"No error found{within}."
    return failure_sentence(result.verdict, result.property, result.trace)


def _painted(result: Result, screen: Screen) -> str:
    styles = {Verdict.OK: Style.GOOD, Verdict.UNKNOWN: Style.CAUTION}
    return screen.paint(verdict_sentence(result), styles.get(result.verdict, Style.BAD))


def failure_sentence(verdict: Verdict, name: str | None, trace: Trace | None) -> str:
    """A trace with the verdict `OK` is the way to a goal."""
    if verdict is Verdict.ASSUMPTION:
        return f"{name or 'An assumption'} is false."
    if verdict is Verdict.LIVENESS:
        return f"{name or 'A temporal property'} is violated by a behaviour that goes on for ever."
    when = ""
    if trace and trace.steps:
        steps = len(trace.steps) - 1
        when = f" after {count(steps, 'step')}" if steps else " in an initial state"
    if verdict is Verdict.OK:
        return f"{name} is reached{when}."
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


def _caveats(result: Result, screen: Screen, run: str) -> list[str]:
    lines = []
    if result.stopped and result.verdict is not Verdict.UNKNOWN:
        lines.append(f"The {run} ended early: {_STOPS[result.stopped]}.")
    if not result.replayed:
        lines.append(
            "The trace was not replayed, so it is unconfirmed and its steps have no names."
        )
    return lines + extent_lines(result, screen)


def extent_lines(result: Result, screen: Screen) -> list[str]:
    """What a pass is about."""
    lines = []
    if (extent := result.extent) and (result.verdict is Verdict.OK or result.goal):
        wrapper = TextWrapper(
            screen.room, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        checked = _listed(extent.checked) or "only that every step can be evaluated"
        for label, text, style in (
            ("Checked", "" if result.goal else checked, Style.PLAIN),
            ("Left out", _listed(extent.left_out), Style.CAUTION),
            ("Rests on", _listed(extent.rests_on), Style.PLAIN),
        ):
            rows = wrapper.wrap(f"{label}: {text}.")
            lines += [screen.paint(row, style) for row in rows if text]
    return lines


def _listed(entries: Sequence[Entry]) -> str:
    """Such as `invariants TypeOK, Mutex; deadlock; 2 assumptions`."""
    parts = []
    for role in dict.fromkeys(entry.role for entry in entries):
        names = [entry.name for entry in entries if entry.role == role]
        noun = _PLURALS.get(role, f"{role}s") if names[1:] else role
        counted = role == "assumption"  # Most have no name.
        parts.append(count(len(names), role) if counted else f"{noun} {', '.join(names)}".strip())
    return "; ".join(parts)
