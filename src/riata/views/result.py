"""A result for a person. The verdict comes last, where a long trace cannot scroll it away."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from riata.core.diagnostics import Span
from riata.core.results import Counterexample, Induction, Result, Verdict
from riata.core.trace import Trace
from riata.core.values import Value, show
from riata.views.closing import closing_lines, failure_sentence
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen, Style
from riata.views.tables import Cell, clip, table_lines

if TYPE_CHECKING:
    from riata.core.explanations import Explanation

_MOST_BRANCHES = 20


def render(result: Result, screen: Screen, tested: str | None = None, full: bool = True) -> str:
    """Everything that the result says, ending in a line break. `tested` is a test's action.

    Unless it is `full`, a counterexample that has a story is told by that, in place of its states.
    """
    ending: list[str] = []
    for warning in result.warnings:
        ending += [*diagnostic_lines(warning, screen, warning=True), ""]
    if result.unused_actions:
        never = screen.paint(
            f": never took a step: {', '.join(result.unused_actions)}", Style.STRONG
        )
        ending += [screen.paint("warning[unused-action]", Style.CAUTION) + never, ""]
    ending += _untaken(result.untaken_branches, screen)
    if result.inference:
        from riata.views.inference import definition_lines

        ending += definition_lines(result.inference, screen)
    if result.error:
        ending += [*diagnostic_lines(result.error, screen), ""]
    ending += closing_lines(result, screen, tested)
    if result.explanation or result.trace or result.further:
        lines = _with_failures(result, ending, screen, full)
    else:
        lines = _constants(result.constants, screen) + ending
    return "\n".join(lines).rstrip("\n") + "\n"


def _with_failures(result: Result, ending: list[str], screen: Screen, full: bool) -> list[str]:
    from riata.views.story import MOST_LINES, conclusion_lines, has_story, story_lines
    from riata.views.trace import trace_lines

    found = list(result.further)
    if result.explanation:
        ending = [*ending, "", *conclusion_lines(result.explanation, screen)]
    if result.trace:
        own = result.verdict, result.property, result.trace, result.explanation, result.constants
        found.insert(0, Counterexample(*own))
        lines = []
    else:
        lines = _constants(result.constants, screen) + _details(result.explanation, screen)
    is_free = result.induction in (Induction.STEP, Induction.CONSEQUENCE)
    for number, example in enumerate(found, 1):
        title = f"{number}. " * (len(found) > 1) + _title(example, result.induction)
        explanation, chosen = example.explanation, _constants(example.constants, screen)
        if explanation and has_story(explanation) and not (full or is_free):
            room = MOST_LINES - len(ending) - len(chosen)
            lines += [*chosen, *story_lines(explanation, title, screen, room)]
        else:
            start = "satisfies the inductive invariant" if is_free else "initial state"
            lines += [screen.paint(title + _legend(example.trace), Style.STRONG), "", *chosen]
            lines += trace_lines(example.trace, screen, start) + _details(explanation, screen)
        if explanation and explanation is not result.explanation:
            lines += [*conclusion_lines(explanation, screen), ""]
    return lines + ending


def explanations_of(result: Result) -> list[Explanation]:
    """One for each failure. A trace that has none, such as the way to an error, gets a bare one."""
    from riata.core.explanations import Explanation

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


def _details(explanation: Explanation | None, screen: Screen) -> list[str]:
    if explanation is None:
        return []
    from riata.views.explanation import detail_lines

    return detail_lines(explanation, screen)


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
    return title


def _legend(trace: Trace) -> str:
    aliased = any(step.alias is not None for step in trace.steps)
    legend = ["as its ALIAS shows it"] * aliased + ["* marks a change"] * (len(trace.steps) > 1)
    return f" ({'; '.join(legend)})" if legend else ""
