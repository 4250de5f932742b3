"""A result as the JSON document that `--json` prints. Keys that do not apply are left out."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from riata.core.diagnostics import Diagnostic
from riata.core.extent import Extent
from riata.core.results import Counterexample, Result, Simulation
from riata.core.values import Value, show
from riata.formats.itf import encode_trace, encode_value

if TYPE_CHECKING:
    from riata.core.explanations import Explanation
    from riata.core.stories import Story, Suspect


def document(result: Result) -> dict[str, Any]:
    """The result, ready for `json.dumps`."""
    found = _present(
        result=result.verdict.value,
        engine=result.engine,
        property=result.property,
        goal=result.goal,
        distinct=result.distinct,
        generated=result.generated,
        depth=result.depth,
    )
    if result.engine is not None:
        found["bound"] = result.bound  # Here `null` says something: no bound cut the search.
    return (
        found
        | _present(
            stopped=result.stopped and result.stopped.value,
            **_extent(result.extent),
            replayed=None if result.replayed else False,
            seconds=round(result.seconds, 3),
            error=result.error and _diagnostic(result.error),
            warnings=[_diagnostic(warning) for warning in result.warnings],
            unused_actions=list(result.unused_actions),
            untaken_branches=[
                {"file": span.file, "line": span.line, "column": span.column}
                for span in result.untaken_branches
            ],
            induction=result.induction and result.induction.value,
            constants=_constants(result.constants),
            trace=result.trace and encode_trace(result.trace),
            further=[_counterexample(other) for other in result.further],
        )
        | _reasons(result.explanation)
        | _inference(result)
        | (_simulation(result.simulation) if result.simulation else {})
    )


def _inference(result: Result) -> dict[str, Any]:
    if result.inference is None:
        return {}
    from riata.views.inference import inference_document

    return inference_document(result, result.inference)


def _extent(extent: Extent | None) -> dict[str, Any]:
    parts = vars(extent) if extent else {}
    return {key: [entry._asdict() for entry in entries] for key, entries in parts.items()}


def _constants(chosen: Mapping[str, Value]) -> dict[str, Any] | None:
    return {name: encode_value(value) for name, value in chosen.items()} or None


def _simulation(simulation: Simulation) -> dict[str, Any]:
    from riata.core.samples import Run
    from riata.explaining.coverage.findings import findings
    from riata.views.coverage.document import findings_document

    samples = simulation.samples
    return _present(
        seed=simulation.seed,
        behaviours=simulation.behaviours,
        steps=simulation.steps,
        failed=simulation.failed,
        start=simulation.start,
        unshrunk=simulation.unshrunk,
        statistics=json.loads(samples[-1].line()) if samples else None,
        findings=findings_document(findings(Run(samples))),
    )


def explanation_document(explanation: Explanation) -> dict[str, Any]:
    """One entry of what `riata explain --json` prints."""
    return {
        "formula": explanation.formula,
        "verdict": explanation.verdict,
        **_present(property=explanation.name),
        **_reasons(explanation),
        **_present(warnings=[_diagnostic(warning) for warning in explanation.warnings]),
    }


def _reasons(explanation: Explanation | None) -> dict[str, Any]:
    if explanation is None:
        return {}
    causes = []
    for cause in explanation.causes:
        # A primed read belongs to the next step, so an action's atom is listed for both.
        for step in sorted({read.step for read in cause.reads}) or [cause.step]:
            reads = [read.part.text for read in cause.reads if read.step == step]
            causes.append(
                {
                    "step": step,
                    "atom": cause.atom,
                    "value": cause.value,
                    "bindings": {name: show(value) for name, value in cause.bindings},
                    "reads": list(dict.fromkeys(reads)),
                    **({"file": cause.span.file, "line": cause.span.line} if cause.span else {}),
                }
            )
    found = _present(summary=explanation.summary, notes=list(explanation.notes))
    found["causes"] = causes
    if explanation.story:
        found["story"] = _story(explanation.story)
    if explanation.story or explanation.suspects:
        found["suspects"] = [_suspect(suspect) for suspect in explanation.suspects]
    return found


def _story(story: Story) -> dict[str, Any]:
    events = [
        _present(
            step=event.step,
            action=event.action and str(event.action),
            origin=event.origin,
            because=event.because or None,
            does=event.does or None,
        )
        for event in story.events
        if event.matters
    ]
    folded = [event.step for event in story.events if not event.matters]
    return {"steps": events, "folded": folded, "replayed": story.is_replayed} | _present(
        note=story.note or None
    )


def _suspect(suspect: Suspect) -> dict[str, Any]:
    span, passing = suspect.span, suspect.passing
    return _present(
        step=suspect.step,
        action=suspect.action and str(suspect.action),
        origin=suspect.origin,
        file=span and span.file,
        line=span and span.line,
        reason=suspect.reason,
        passing=passing
        and {
            "parts_at": passing.parts_at,
            "summary": passing.summary,
            "trace": encode_trace(passing.trace),
        },
    )


def _counterexample(found: Counterexample) -> dict[str, Any]:
    return _present(
        result=found.verdict.value,
        property=found.property,
        constants=_constants(found.constants),
        trace=encode_trace(found.trace),
    ) | _reasons(found.explanation)


def _diagnostic(diagnostic: Diagnostic) -> dict[str, Any]:
    span = diagnostic.span
    return _present(
        code=diagnostic.code,
        message=diagnostic.message,
        file=span and span.file,
        line=span and span.line,
        column=span and span.column,
        notes=list(diagnostic.notes),
        help=diagnostic.help,
        further=[_diagnostic(other) for other in diagnostic.further],
    )


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value != []}
