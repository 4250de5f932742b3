"""A result as TLC's messages, and as its exit code."""

from __future__ import annotations

from collections.abc import Iterator

from riata.core.diagnostics import Diagnostic, Stage
from riata.core.ir import Call, Model
from riata.core.results import Counterexample, Result, Stop, Verdict
from riata.core.text import plural
from riata.core.trace import Trace
from riata.views.tlc.messages import FAILURE, Code, Location, Message, Severity, error, now, worded
from riata.views.tlc.traces import TraceWriter, initial_state

INTERRUPTED = 130
"""Java's, after Ctrl-C."""
_EXIT_CODES = {
    Code.ASSUMPTION_FALSE: 10,
    Code.ASSUMPTION_FAILED: 10,
    Code.POSTCONDITION_FALSE: 10,
    Code.DEADLOCK: 11,
    Code.INVARIANT: 12,
    Code.INVARIANT_INITIAL: 12,
    Code.PROPERTY_INITIAL: 13,
    Code.ACTION_PROPERTY: 13,
    Code.ACTION_PROPERTY_FAILED: 13,
    Code.TEMPORAL_PROPERTY: 13,
    Code.ASSERTION: 14,
    Code.NESTED_EXPRESSION: 75,
    Code.INVARIANT_FAILED: 76,
    Code.TAUTOLOGY: 77,
    Code.PARSING_FAILED: 150,
    Code.CONFIGURATION: 151,
}
_FAULTS = {
    "invariant": (Code.INVARIANT_FAILED, "Evaluating an invariant failed.\n"),
    "step": (Code.ACTION_PROPERTY_FAILED, "Evaluating an action property failed.\n"),
    "assumption": (Code.ASSUMPTION_FAILED, "Evaluating an assumption failed.\n"),
}
_SUCCESS = """\
Model checking completed. No error has been found.
  Estimates of the probability that TLC did not check all reachable states
  because two distinct states had the same fingerprint:
  calculated (optimistic):  val = 0.0"""


def exit_code(result: Result) -> int:
    if headline := _headline(result):
        return _EXIT_CODES.get(headline.code or Code.GENERAL, FAILURE)
    return INTERRUPTED if result.stopped is Stop.INTERRUPTED else 0


def verdict_messages(result: Result, writer: TraceWriter | None) -> Iterator[Message]:
    """A search that was cut short is never said to be complete."""
    if headline := _headline(result):
        yield from _with_trace(headline, result.trace, writer)
    for other in result.further:
        yield from _with_trace(_violation(other), other.trace, writer)
    if result.verdict is Verdict.OK and not result.simulation:
        yield Message(Code.SUCCESS, _SUCCESS)
    if result.stopped and not (result.simulation and result.verdict is Verdict.OK):
        text = f"The run was ended early ({result.stopped.value}), so some states were not checked."
        yield Message(Code.GENERAL, text, Severity.WARNING)


def _with_trace(
    headline: Message, trace: Trace | None, writer: TraceWriter | None
) -> Iterator[Message]:
    yield headline
    if trace and writer and headline.code not in (Code.INVARIANT_INITIAL, Code.PROPERTY_INITIAL):
        if trace.loop is None:
            yield error(Code.BEHAVIOUR, "The behavior up to this point is:")
        else:
            yield error(
                Code.COUNTEREXAMPLE, "The following behavior constitutes a counter-example:\n"
            )
        yield from writer.messages(trace)


def _headline(result: Result) -> Message | None:
    fault = result.error
    if result.verdict is Verdict.OK:
        return None
    if result.verdict is Verdict.UNKNOWN:
        if fault:
            empty = fault.code == "empty-init"
            return error(Code.NO_INITIAL_STATE if empty else Code.TAUTOLOGY, worded(fault))
        if result.stopped in (Stop.MEMORY, Stop.CAPACITY):
            return error(Code.OUT_OF_MEMORY, "The memory limit (-Xmx) was reached.")
        return None
    if fault and result.verdict is Verdict.ERROR:
        return _fault(fault, result.found_in)
    if fault and result.verdict is Verdict.ASSUMPTION and fault.code.startswith("false-"):
        assert fault.span
        if fault.code == "false-assumption":
            return error(Code.ASSUMPTION_FALSE, f"Assumption {Location.of(fault.span)} is false.")
        text = f"Postcondition {result.property} at {Location.of(fault.span)} is false."
        return error(Code.POSTCONDITION_FALSE, text)
    if fault and fault.code == "never-possible":
        return error(Code.POSTCONDITION_FALSE, worded(fault))
    if fault and result.verdict is Verdict.ASSUMPTION:
        return _fault(fault, "assumption")
    if fault and not result.property:
        text = f"The first argument of Assert evaluated to FALSE.\n{worded(fault)}"
        return error(Code.ASSERTION, text)
    return _violation(result)


def _violation(found: Result | Counterexample) -> Message:
    name, trace = found.property, found.trace
    if found.verdict is Verdict.DEADLOCK:
        return error(Code.DEADLOCK, "Deadlock reached.")
    if found.verdict is Verdict.LIVENESS:
        return error(Code.TEMPORAL_PROPERTY, f"Temporal property {name} was violated.\n")
    if found.found_in == "step":
        return error(Code.ACTION_PROPERTY, f"Action property {name} is violated.")
    if trace and len(trace.steps) == 1:
        text = f"{name} is violated by the initial state:\n{initial_state(trace)}"
        if found.found_in == "initial":
            return error(Code.PROPERTY_INITIAL, f"Property {text}")
        return error(Code.INVARIANT_INITIAL, f"Invariant {text}")
    return error(Code.INVARIANT, f"Invariant {name} is violated.")


def _fault(fault: Diagnostic, found_in: str | None) -> Message:
    if fault.stage is Stage.SYNTAX:
        return error(Code.PARSING_FAILED, "Parsing or semantic analysis failed.")
    if fault.stage is Stage.CONFIGURATION:
        return error(Code.CONFIGURATION, worded(fault))
    if fault.stage is Stage.INTERNAL:
        return error(Code.BUG, worded(fault))
    code, lead = _FAULTS.get(found_in or "", (Code.NESTED_EXPRESSION, ""))
    return error(code, lead + worded(fault))


def initial_message(count: int) -> Message:
    states = f"{count} distinct {plural(count, 'state')}"
    text = f"Finished computing initial states: {states} generated at {now()}."
    return Message(Code.INITIAL_DONE, text)


def progress_message(
    depth: int, generated: int, distinct: int, queued: int, seconds: float
) -> Message:
    minutes = max(seconds, 0.001) / 60
    return Message(
        Code.PROGRESS,
        f"Progress({depth}) at {now()}: {generated:,} states generated "
        f"({generated / minutes:,.0f} s/min), {distinct:,} distinct states found "
        f"({distinct / minutes:,.0f} ds/min), {queued:,} states left on queue.",
    )


def simulation_message(behaviours: int, generated: int) -> Message:
    return Message(
        Code.SIMULATION_PROGRESS,
        f"Progress({behaviours}) at {now()}: {generated} states generated, "
        "-1 distinct states found, -1 states left on queue.",
        plain=f"Progress: {generated} states checked, {behaviours} traces generated",
    )


def coverage_messages(result: Result, model: Model, writer: TraceWriter) -> Iterator[Message]:
    """Each action, with the distinct states that it found and all the steps that it took."""
    yield Message(Code.COVERAGE_START, f"The coverage statistics at {now()}")
    counts = []
    if result.coverage and model.init:
        name = model.init.definition.name if isinstance(model.init, Call) else "Init"
        span = model.init.definition.span if isinstance(model.init, Call) else model.init.span
        initial = result.coverage.initial
        yield Message(Code.COVERAGE_INIT, f"<{name} {Location.of(span)}>: {initial}:{initial}")
        counts = [(a.name, a.span, a.distinct, a.steps) for a in result.coverage.actions]
    elif result.simulation and result.simulation.samples:
        steps = result.simulation.samples[-1].actions or {}
        counts = [
            (n, span, steps[n] or 0, steps[n] or 0) for n, span in writer.definitions if n in steps
        ]
    for name, span, distinct, taken in counts:
        yield Message(Code.COVERAGE_NEXT, f"<{name} {Location.of(span)}>: {distinct}:{taken}")
    yield Message(Code.COVERAGE_END, "End of statistics.")


def total_messages(result: Result, aril: int) -> Iterator[Message]:
    generated, distinct, depth = result.generated or 0, result.distinct or 0, result.depth or 0
    if run := result.simulation:
        yield simulation_message(run.behaviours or 0, generated)
        text = f"The number of states generated: {generated}\n"
        yield Message(
            Code.SIMULATION_TOTALS, f"{text}Simulation using seed {run.seed} and aril {aril}"
        )
    elif result.distinct is not None or result.verdict is Verdict.OK:
        queued = result.coverage.queued if result.coverage else 0
        if result.stopped and result.verdict is Verdict.UNKNOWN:
            queued = max(queued, 1)  # A state was under way. Scripts take 0 for a complete search.
        yield progress_message(depth, generated, distinct, queued, result.seconds)._replace(
            plain=""
        )
        found = f"{generated} states generated, {distinct} distinct states found"
        yield Message(Code.TOTALS, f"{found}, {queued} states left on queue.")
        yield Message(Code.DEPTH, f"The depth of the complete state graph search is {depth}.")


def finished_message(seconds: float) -> Message:
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    spent = f"{minutes:02}min {rest:02}s" if minutes else f"{rest:02}s"
    spent = f"{hours:02}h {minutes:02}min" if hours else spent
    text = f"Finished in {seconds * 1000:.0f}ms at ({now()})"
    return Message(Code.FINISHED, text, plain=f"Finished in {spent} at ({now()})")
