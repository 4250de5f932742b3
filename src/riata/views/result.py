"""A result for a person. The verdict comes last, where a long trace cannot scroll it away."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from riata.core.diagnostics import Span
from riata.core.explanations import Explanation
from riata.core.results import Counterexample, Induction, Result, Verdict
from riata.core.trace import Trace
from riata.core.values import Value, show
from riata.views.closing import closing_lines, failure_sentence
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen, Style
from riata.views.tables import Cell, clip, table_lines
from riata.views.trace import trace_lines

_MOST_BRANCHES = 20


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
    lines += _untaken(result.untaken_branches, screen)
    if result.error:
        lines += [*diagnostic_lines(result.error, screen), ""]
    lines += closing_lines(result, screen, tested)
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
                summary = failure_sentence(failure.verdict, failure.property, failure.trace)
            name = failure.property or failure.verdict.value
            found.append(Explanation("", False, summary, failure.trace, name))
    return found


def _explained(explanation: Explanation | None, screen: Screen) -> list[str]:
    if explanation is None:
        return []
    from riata.views.explanation import explanation_lines

    return explanation_lines(explanation, screen)


def _untaken(branches: Sequence[Span], screen: Screen) -> list[str]:
    if not branches:
        return []
    shown = branches[:_MOST_BRANCHES]
    places = [f"  {span.file}:{span.line}  " for span in shown]
    width = max(map(screen.cells, places))
    texts = map(_branch_text, shown)
    rows = [
        [Cell(place, Style.LANDMARK), Cell(clip(text, max(screen.room - width - 1, 20), screen))]
        for place, text in zip(places, texts, strict=True)
    ]
    heading = ": never taken:"
    lines = [
        screen.paint("warning[untaken-branch]", Style.CAUTION) + screen.paint(heading, Style.STRONG)
    ]
    lines += table_lines(rows, screen)
    if rest := len(branches) - len(shown):
        lines.append(f"  and {rest:,} more, which --json lists")
    return [*lines, ""]


def _branch_text(span: Span) -> str:
    text = " ".join(span.written.text.split())
    # In PlusCal, an `if` without an `else` is all that can stand for that arm.
    is_implied = span.text.lstrip("/\\ ").startswith("TRUE") and text.startswith(("if", "els"))
    return f"the case that this is false: {text}" if is_implied else text


def _constants(chosen: Mapping[str, Value], screen: Screen) -> list[str]:
    values = ", ".join(f"{name} = {show(value)}" for name, value in chosen.items())
    return [screen.paint(f"With {values}"), ""] if chosen else []


def _title(example: Counterexample, induction: Induction | None) -> str:
    if example.verdict is Verdict.ERROR:
        title = "The way to the error"
    elif example.verdict is Verdict.OK:
        title = f"The way to {example.property}"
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
