"""Say in one sentence what the causes of a verdict are."""

from __future__ import annotations

from collections.abc import Sequence

from riata.core.explanations import Cause
from riata.core.text import plural
from riata.core.trace import Trace
from riata.core.values import brief

_MOST_ATOMS = 4
_MOST_RUNS = 3
_MOST_VALUES = 4
_LONGEST_FORMULA = 60


def subject(formula: str) -> str:
    return formula if len(formula) <= _LONGEST_FORMULA else "The formula"


def word(value: bool) -> str:
    return "true" if value else "false"


def summary(formula: str, verdict: bool, causes: Sequence[Cause], trace: Trace) -> str:
    opening = f"{subject(formula)} {'holds' if verdict else 'fails'}"
    if not causes:
        return f"{opening} whatever the values of the variables."
    groups: dict[tuple[str, bool], list[Cause]] = {}
    for cause in causes:
        groups.setdefault((cause.atom, cause.value), []).append(cause)
    shown = list(groups.values())[:_MOST_ATOMS]
    clauses = [_clause(group, trace) for group in shown]
    if more := len(causes) - sum(map(len, shown)):
        clauses.append(f"and {more:,} more {'values play' if more > 1 else 'value plays'} a part")
    return f"{opening}: {'; '.join(clauses)}."


def _clause(group: list[Cause], trace: Trace) -> str:
    first = group[0]
    clause = f"{first.atom} is {word(first.value)} {_when([c.step for c in group], trace)}"
    reads = [read for read in first.reads if read.part.text != first.atom]
    if len(group) > 1 or not 0 < len(reads) <= _MOST_VALUES:
        return clause
    values = [
        f"{f'next({read.part.text})' if read.part.primed else read.part.text} = "
        f"{brief(read.value, 40)}"
        for read in reads
        if read.value is not None
    ]
    return clause if values == [first.atom] else f"{clause} ({', '.join(values)})"


def _when(steps: list[int], trace: Trace) -> str:
    runs: list[list[int]] = []
    for step in steps:
        if runs and runs[-1][1] == step - 1:
            runs[-1][1] = step
        else:
            runs.append([step, step])
    if len(runs) > _MOST_RUNS:
        return f"at {len(steps):,} steps from {steps[0]} to {steps[-1]}"
    if trace.loop is not None and runs[0][0] <= trace.loop and runs[0][1] == len(trace.steps) - 1:
        return f"from step {steps[0]} on, for ever"
    *others, last = [str(low) if low == high else f"{low} to {high}" for low, high in runs]
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"at {plural(len(steps), 'step')} {listed}"
