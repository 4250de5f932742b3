"""What a validation found, as data, as text and as an exception."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.core.text import count, duration
from riata.core.trace import Trace
from riata.views.closing import extent_lines
from riata.views.diagnostic import diagnostic_lines
from riata.views.document import document
from riata.views.explanation import explanation_lines
from riata.views.result import render
from riata.views.screen import Screen, Style
from riata.views.story import MOST_LINES, conclusion_lines, has_story, story_lines
from riata.views.trace import trace_lines

_STORY = "The steps that the rejection depends on"
_MOST_STATES = 12
"""How much of a trace without a story is printed. The report has all of it."""


@dataclass(frozen=True)
class Validation(Result):
    """Of an accepted run, `trace` is a behaviour that explains its last events."""

    events: int = 0
    """How many were accepted."""
    unobserved: tuple[str, ...] = ()
    """The variables that no event gave after a step."""

    def __bool__(self) -> bool:
        """Whether the run was accepted, so that `assert spec.validate(log)` can fail."""
        return self.verdict is Verdict.OK


class _Ended(Exception):
    def __init__(self, result: Result) -> None:
        assert result.error
        # The reason comes first, since pytest's summary shows only one line.
        lines = [Screen().paint(result.error.message), "", *_reason_lines(result, Screen())]
        super().__init__("\n".join(lines).rstrip())
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).__new__, (type(self), *self.args), vars(self)


class Rejected(_Ended, AssertionError):
    """The program did what its spec does not allow. `result` has the trace and the causes."""


class Inconclusive(_Ended):
    """No behaviour was found for the run, but the search was not complete. See `result`."""


def exception_for(result: Result) -> Exception:
    """How a live run ends that was not accepted."""
    assert result.error
    if result.verdict is Verdict.VIOLATION:
        return DeepCall(lambda: Rejected(result)).result()
    if result.verdict is Verdict.UNKNOWN:
        return DeepCall(lambda: Inconclusive(result)).result()
    return located(result.error)


def located(diagnostic: Diagnostic) -> RiataError:
    """An error whose traceback shows the place in the spec."""
    error = RiataError(diagnostic)
    error.add_note("\n".join(diagnostic_lines(diagnostic, Screen())))
    return error


def validation_document(result: Result) -> dict[str, Any]:
    if not isinstance(result, Validation):
        return document(result)
    shown = replace(result, trace=None) if result.verdict is Verdict.OK else result
    return document(shown) | {"events": result.events, "unobserved": list(result.unobserved)}


def render_validation(result: Result, screen: Screen, full: bool = False) -> str:
    """Unless it is `full`, a rejection that has a story is told by that, in place of its states."""
    if not isinstance(result, Validation) or result.verdict is Verdict.ASSUMPTION:
        return render(result, screen)
    lines = _reason_lines(result, screen, full)
    events = count(result.events, "event")
    if result.verdict is Verdict.OK:
        lines.append(screen.paint("The log is a behaviour of the spec.", Style.GOOD))
    elif result.verdict is Verdict.VIOLATION:
        lines.append(screen.paint("The log is rejected.", Style.BAD))
    elif result.verdict is Verdict.UNKNOWN:
        reasons = {Stop.TIMEOUT: ": time ran out", Stop.INTERRUPTED: ": the run was interrupted"}
        reason = reasons[result.stopped] if result.stopped else ""
        lines.append(screen.paint(f"No verdict{reason}.", Style.CAUTION))
    lines += extent_lines(result, screen)
    if result.verdict is not Verdict.ERROR:
        engine = f" on the {result.engine} engine" if result.engine else ""
        lines.append(f"{events} accepted; {duration(result.seconds)}{engine}.")
    return "\n".join(lines).rstrip("\n") + "\n"


def _reason_lines(result: Result, screen: Screen, full: bool = False) -> list[str]:
    ending, explanation = list[str](), result.explanation
    for warning in result.warnings:
        ending += [*diagnostic_lines(warning, screen, warning=True), ""]
    if result.error:
        ending += [*diagnostic_lines(result.error, screen), ""]
    if explanation and has_story(explanation) and not full:
        ending = [*conclusion_lines(explanation, screen), "", *ending]
        return story_lines(explanation, _STORY, screen, MOST_LINES - len(ending) - 2) + ending
    lines = []
    if result.trace and result.verdict is not Verdict.OK:
        lines += trace_lines(result.trace, screen) if full else _ending(result.trace, screen)
    if explanation:
        lines += explanation_lines(replace(explanation, tree=None), screen)
    return lines + ending


def _ending(trace: Trace, screen: Screen) -> list[str]:
    lines = trace_lines(trace, screen)
    if (skipped := len(trace.steps) - _MOST_STATES) <= 0:
        return lines
    gaps = [index for index, line in enumerate(lines) if not line]
    note = screen.paint(f"({count(skipped, 'earlier state')} left out)", Style.FAINT)
    return [note, *lines[gaps[skipped - 1] :]]
