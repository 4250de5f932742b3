"""An explanation for a person: one sentence, the formula at each step, the values, the causes.

Stars mark a cause, so nothing rests on colour. Of a long trace or a large formula, the steps and
subformulas that are causes come first, and what is left out is named.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter

from riata.core.explanations import Cause, Explanation, Part, Read
from riata.core.text import count, plural
from riata.core.trace import Trace
from riata.core.values import Function, Value, show
from riata.views.diagnostic import diagnostic_lines
from riata.views.formula import Row, bindings_text, formula_rows, formula_variables
from riata.views.screen import Screen, Style
from riata.views.story import MOST_LINES, conclusion_lines, has_story, story_lines, value_of
from riata.views.tables import GAP, Cell, clip, table_lines
from riata.views.trace import trace_lines

_MOST_STEPS = 24
_MOST_ROWS = 24
_FEW_ROWS = 10
"""A formula with more rows is cut down to those that lead to a cause."""
_MOST_CAUSES = 12
_MOST_READS = 6
_MOST_PARTS = 12


def render_explanations(
    explanations: Sequence[Explanation], screen: Screen, full: bool = True
) -> str:
    """What `riata explain` prints, ending in a line break.

    Unless it is `full`, a failure that has a story is told by that, in place of its states.
    """
    if not full and all(map(has_story, explanations)):
        return "\n".join(_stories(explanations, screen)).rstrip("\n") + "\n"
    lines: list[str] = []
    for number, explanation in enumerate(explanations, 1):
        if len(explanations) > 1:
            lines += [screen.paint(f"Property {number} of {len(explanations)}", Style.LANDMARK), ""]
        trace = explanation.trace
        # Collections do not fit in a table, and only the other view names each step's changes.
        tabular = bool(
            trace and explanation.tree and all(map(_is_flat, trace.steps[-1].state.values()))
        )
        if trace and not tabular:
            lines += trace_lines(trace, screen)
        if has_story(explanation):
            lines += detail_lines(explanation, screen, all_variables=tabular)
            lines += [*conclusion_lines(explanation, screen), ""]
        else:
            lines += explanation_lines(explanation, screen, all_variables=tabular)
    return "\n".join(lines).rstrip("\n") + "\n"


def _stories(explanations: Sequence[Explanation], screen: Screen) -> Iterator[str]:
    """One story for each trace. Further failures on it get only their sentence."""
    for _, (first, *others) in groupby(explanations, lambda each: id(each.trace)):
        ending = []
        for warning in first.warnings:
            ending += [*diagnostic_lines(warning, screen, warning=True), ""]
        for other in others:
            ending += [*screen.wrapped(other.summary), ""]
        ending += conclusion_lines(first, screen)
        title = f"Counterexample to {first.name}" if first.name else "Counterexample"
        yield from story_lines(first, title, screen, MOST_LINES - len(ending))
        yield from (*ending, "")


def explanation_lines(
    explanation: Explanation, screen: Screen, *, all_variables: bool = False
) -> list[str]:
    """The explanation, with a blank line after each of its paragraphs."""
    details = detail_lines(explanation, screen, all_variables=all_variables)
    return [*conclusion_lines(explanation, screen), "", *details]


def detail_lines(
    explanation: Explanation, screen: Screen, *, all_variables: bool = False
) -> list[str]:
    """Its warnings, its tables and its causes."""
    paragraphs = [diagnostic_lines(w, screen, warning=True) for w in explanation.warnings]
    if trace := explanation.trace:
        rows = formula_rows(explanation)
        if all_variables:
            names = dict.fromkeys([*formula_variables(explanation, rows), *trace.variables])
            parts = [Part(name, (), name) for name in names]
        else:
            read = dict.fromkeys(_column(r.part) for c in explanation.causes for r in c.reads)
            parts = sorted(list(read)[:_MOST_PARTS], key=lambda part: part.text)
        paragraphs.append(_formula_table(explanation, trace, rows, screen))
        paragraphs.append(_variable_table(explanation, trace, parts, screen))
    paragraphs.append(_cause_list(explanation.causes, screen))
    return [line for paragraph in paragraphs if paragraph for line in (*paragraph, "")]


def _is_flat(value: Value) -> bool:
    return not isinstance(value, tuple | frozenset | Function)


def _chosen_steps(explanation: Explanation, trace: Trace, most: int) -> list[int | None]:
    """At most about `most` steps, in order, with `None` for each stretch that is left out."""
    last = len(trace.steps) - 1
    if last < most:
        return list(range(last + 1))
    reads = [read for cause in explanation.causes for read in cause.reads]
    blamed = sorted({cause.step for cause in explanation.causes} | {read.step for read in reads})
    landmarks = [*blamed[:1], *blamed[-1:], trace.loop or 0, 0, last]
    written = (read.written for read in reads)
    near = (step + offset for offset in (-1, 1, -2, 2) for step in landmarks)
    chosen: set[int] = set()
    for step in chain(landmarks, blamed, written, near):
        if len(chosen) + sum(step - 1 not in chosen for step in chosen) >= most:
            break
        if 0 <= step <= last:
            chosen.add(step)
    steps: list[int | None] = []
    for step in sorted(chosen):
        steps += [step] if step == 0 or step - 1 in chosen else [None, step]
    return steps


def _marked(text: str, is_cause: bool, style: Style = Style.PLAIN) -> Cell:
    return Cell(f"*{text}*", Style.CAUTION) if is_cause else Cell(f" {text}", style)


def _formula_table(
    explanation: Explanation, trace: Trace, rows: list[Row], screen: Screen
) -> list[str]:
    if not rows:
        return []
    blamed = [row for row in rows if row.blamed]
    shown = (blamed if blamed and len(rows) > _FEW_ROWS else rows)[:_MOST_ROWS]
    labels = [_label(row) for row in shown]
    step_width = max(len(str(len(trace.steps))) + 1, 3)
    width = max(screen.room // 2, screen.room - len(trace.steps) * (step_width + 1))
    width = min(width, max(map(screen.cells, labels)))
    steps = _chosen_steps(explanation, trace, (screen.room - max(width, 4)) // (step_width + 1))
    table = [[Cell("step", Style.FAINT), *(_step_heading(step) for step in steps)]]
    for row, label in zip(shown, labels, strict=True):
        cells = [Cell(clip(label, width, screen))]
        for step in steps:
            value = "" if step is None else row.formula.values[step]
            style = Style.STRONG if value == "F" else Style.FAINT
            cells.append(_marked(value, step in row.causes, style))
        table.append(cells)
    lines = table_lines(table, screen)
    if hidden := len(rows) - len(shown):
        lines.append(screen.paint(f"({count(hidden, 'more subformula')} in --report)", Style.FAINT))
    return lines


def _step_heading(step: int | None) -> Cell:
    return Cell(GAP, Style.FAINT) if step is None else Cell(f" {step}", Style.LANDMARK)


def _label(row: Row) -> str:
    bound = f"{bindings_text(row.formula.bindings)}: " if row.formula.bindings else ""
    return " " * min(row.depth, 12) + bound + _one_line(row.formula.text)


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.split("\n"))


def _column(part: Part) -> Part:
    return Part(part.variable, part.path, part.text)


def _variable_table(
    explanation: Explanation, trace: Trace, parts: list[Part], screen: Screen
) -> list[str]:
    if not parts:
        return []
    steps = _chosen_steps(explanation, trace, _MOST_STEPS)
    shown = set(steps)
    blamed = {(r.part.text, r.step) for c in explanation.causes for r in c.reads if r.step in shown}
    distinct = {part.text: part for part in parts}.values()
    widest = screen.room // min(len(distinct) + 1, 3)
    leading = [[Cell("step", Style.FAINT), *(_step_cell(trace, step) for step in steps)]]
    actions = [None if step is None else trace.steps[step].action for step in steps]
    if any(actions):
        names = [Cell(clip(str(action or ""), screen.room // 3, screen)) for action in actions]
        leading.append([Cell("action", Style.FAINT), *names])
    columns = []
    for part in distinct:
        column = [Cell(f" {clip(part.text, widest, screen)}", Style.STRONG)]
        for step in steps:
            value = None if step is None else value_of(part, trace, step)
            text = "" if step is None else "-" if value is None else show(value)
            same = step and value == value_of(part, trace, step - 1)
            style = Style.FAINT if same else Style.PLAIN
            column.append(_marked(clip(text, widest, screen), (part.text, step) in blamed, style))
        columns.append(column)
    lines: list[str] = []
    for band in _bands(leading, columns, screen):
        lines += [*table_lines(list(zip(*band, strict=True)), screen), ""]
    return [*lines[:-1], *_ending(trace, screen)]


def _step_cell(trace: Trace, step: int | None) -> Cell:
    if step is None:
        return Cell(GAP, Style.FAINT)
    in_loop = trace.loop is not None and step >= trace.loop
    return Cell(f"{step} loop" if in_loop else str(step), Style.LANDMARK)


def _bands(
    leading: list[list[Cell]], columns: list[list[Cell]], screen: Screen
) -> Iterable[list[list[Cell]]]:
    """The columns in groups that fit the screen, each after the leading ones."""
    band = list(leading)
    for column in columns:
        width = sum(max(screen.cells(cell.text) for cell in c) + 1 for c in (*band, column))
        if width > screen.room and len(band) > len(leading):
            yield band
            leading = leading[:1]
            band = list(leading)
        band.append(column)
    yield band


def _ending(trace: Trace, screen: Screen) -> list[str]:
    if trace.loop is None:
        return []
    by = f" by {trace.loop_action}" if trace.loop_action else ""
    return [screen.paint(f"then back to step {trace.loop}{by}, for ever", Style.FAINT)]


def _cause_list(causes: Sequence[Cause], screen: Screen) -> list[str]:
    if not causes:
        return []
    groups: dict[str, list[Cause]] = {}
    for (atom, value, bindings), run in groupby(causes, attrgetter("atom", "value", "bindings")):
        bound = f" ({bindings_text(bindings)})" if bindings else ""
        fact = f"{_one_line(atom)} is {'TRUE' if value else 'FALSE'}{bound}"
        groups.setdefault(fact, []).extend(run)
    lines = [screen.paint("Causes (*marked* above)", Style.STRONG)]
    for fact, group in list(groups.items())[:_MOST_CAUSES]:
        span = group[0].span
        place = f"  at {span.file}:{span.line}" if span else ""
        when = _steps_text([cause.step for cause in group])
        lines += screen.wrapped(f"{when}: {fact}{place}", indent="  ")
        origins = [read for read in group[0].reads if read.action]
        lines += [screen.paint(_origin(read, screen)) for read in origins[:_MOST_READS]]
    if len(groups) > _MOST_CAUSES:
        lines.append(f"  and {len(groups) - _MOST_CAUSES:,} more, which --json lists")
    return lines


def _origin(read: Read, screen: Screen) -> str:
    name = read.part.text + "'" * read.part.primed
    text = f"      {name} was set at step {read.written} by {read.action}"
    return clip(text, screen.room, screen)


def _steps_text(steps: list[int]) -> str:
    runs: list[list[int]] = []
    for step in sorted(set(steps)):
        if runs and runs[-1][1] == step - 1:
            runs[-1][1] = step
        else:
            runs.append([step, step])
    words = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    if len(words) > _MOST_READS:
        words[_MOST_READS - 1 : -1] = ["..."]
    return f"{plural(len(set(steps)), 'step')} {', '.join(words)}"
