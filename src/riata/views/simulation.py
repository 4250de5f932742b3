"""What a simulation covered, and how to repeat it."""

from __future__ import annotations

from riata.core.results import Result, Verdict
from riata.core.samples import Run
from riata.core.text import count, duration
from riata.explaining.coverage.findings import findings
from riata.views.coverage.console import finding_lines
from riata.views.screen import Screen


def coverage_lines(result: Result, screen: Screen) -> list[str]:
    """Beside a counterexample, what was not covered matters little."""
    assert result.simulation
    if result.verdict not in (Verdict.OK, Verdict.UNKNOWN) or not result.simulation.behaviours:
        return []
    lines = finding_lines(findings(Run(result.simulation.samples)), screen)
    return [*lines, ""] if lines else []


def extent(result: Result) -> str:
    assert result.simulation
    behaviours = count(result.simulation.behaviours or 0, "random behaviour")
    bound = result.bound
    return behaviours if bound is None else f"{behaviours} of up to {count(bound, 'step')}"


def figure_lines(result: Result) -> list[str]:
    simulation = result.simulation
    assert simulation
    if not (simulation.behaviours or result.trace or result.stopped):
        return []
    figures = [] if simulation.steps is None else [count(simulation.steps, "step")]
    if result.distinct is not None and simulation.samples and simulation.samples[-1].riata:
        error = simulation.samples[-1].riata.error
        figures.append(f"about {count(result.distinct, 'distinct state')} (error {error:.1%})")
    cost = f"{duration(result.seconds)} on the {result.engine} engine."
    lines = [f"{', '.join(figures)}; {cost}" if figures else cost]
    if simulation.failed is None:
        return [*lines, f"To repeat the run, add --seed {simulation.seed}"]
    story = f"Behaviour {simulation.failed:,} {'reached it' if result.goal else 'failed'}"
    if result.trace and (simulation.unshrunk or 0) >= len(result.trace.steps):
        story += f", and was shrunk from {simulation.unshrunk:,} steps"
    start = f" --start {simulation.start}" if simulation.start else ""
    return [*lines, f"{story}. To repeat it, add --seed {simulation.seed}{start}"]
