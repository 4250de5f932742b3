"""`riata diagram`, and the file that `check --diagram` writes."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from riata.cli import parameters
from riata.cli.outcome import cannot_write, refuse, warn
from riata.cli.streams import write_aside, write_output
from riata.core.atomic import write_atomically
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.finding import Finding, Format
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.views.screen import Screen

if TYPE_CHECKING:
    from riata.explaining.messages import Choices, Selector
    from riata.explaining.tla.fitting import Fitted
    from riata.views.diagram.captions import Diagram

_SUFFIXES = (".svg", ".pdf", ".mmd")


def diagram_file(
    context: click.Context, option: click.Parameter, given: Path | None
) -> Path | None:
    if given is not None and given.suffix.lower() not in _SUFFIXES:
        raise click.BadParameter(f"{str(given)!r} does not end in .svg, .pdf or .mmd")
    return parameters.output_file(context, option, given)


def write_diagram(result: Result, path: Path, heading: str | None = None) -> None:
    """Draw a run's trace, or say why there is nothing to draw. Raises `OSError`."""
    from riata.explaining.messages import recover
    from riata.views.diagram.captions import Diagram

    def draw(trace: Trace) -> str | bytes:
        talk = recover(trace, result.footprints)
        if not talk.messages and len(talk.lanes) < 2:
            raise _no_messages(trace, "write the trace with --trace, and give `riata diagram`")
        title = "Deadlock" if result.verdict is Verdict.DEADLOCK else "Evaluation fails"
        title = f"{result.property} is violated" if result.property else title
        drawing = Diagram(talk, heading or title, fails=result.verdict is not Verdict.OK)
        return _drawn(drawing.explained_by(result.explanation), path)

    if trace := result.trace:
        try:
            write_atomically(path, DeepCall(lambda: draw(trace)).result())
        except RiataError as error:
            warn(error.diagnostic)


@dataclass(frozen=True)
class _Request:
    messages: Sequence[str]
    sender: str | None
    receiver: str | None
    label: str | None
    spec: Path | None
    config: Path | None
    lib: Sequence[Path]
    processes: bool
    dim: bool

    @cached_property
    def choices(self) -> Choices:
        from riata.explaining.messages import Choices

        parts = {"--from": self.sender, "--to": self.receiver, "--label": self.label}
        return Choices(
            tuple(self._selector("--messages", text) for text in self.messages),
            *(None if text is None else self._selector(o, text) for o, text in parts.items()),
        )

    def _selector(self, option: str, text: str) -> Selector:
        from riata.explaining.messages import choices

        path = choices.parse_path(text)
        # A path into the message needs no spec, and has no value where a field is missing.
        if path and option != "--messages" and (not self.spec or path[0] in ("m", "keys")):
            return choices.message_part(option, text, path)
        if self.spec:
            from riata.explaining.messages.expressions import expression

            return expression(option, text, self.spec, self.config, self.lib)
        if path:
            return choices.state_part(text, path)
        help = "give --spec to use any TLA+ expression"
        raise choices.bad_choice(f"{option} {text!r} is not a name or a path of fields", help)

    def drawing(self, finding: Finding, trace: Trace, title: str, marked: bool) -> Diagram:
        """With a spec, the steps are repeated, and a failure on the trace is explained."""
        from riata.explaining.messages import recover
        from riata.views.diagram.captions import Diagram

        footprints = explanation = None
        if fitted := self._fitted(finding, trace):
            from riata.explaining.tla.findings import explain_finding
            from riata.explaining.tla.footprints import footprints_of

            trace, footprints = fitted.trace, footprints_of(fitted.model, fitted.trace)
            explanation = explain_finding(fitted.model, finding)[0] if marked else None
        talk = recover(trace, footprints, self.choices)
        fails = bool(finding.reason) or (explanation is not None and explanation.verdict is False)
        if explanation and explanation.name and fails and not finding.reason:
            title = f"{explanation.name} is violated"
        return Diagram(talk, title, fails, dims=self.dim).explained_by(explanation)

    def _fitted(self, finding: Finding, trace: Trace) -> Fitted | None:
        """The trace in the spec's own values. TLC's text may show an `ALIAS` in their place."""
        from riata.explaining.messages.tlsd import is_annotated

        if not self.spec or is_annotated(trace.steps):
            return None
        from riata.explaining.tla.findings import is_from_solver
        from riata.explaining.tla.fitting import fit_both
        from riata.frontend.elaborate import load

        symbolic = is_from_solver(finding, self.spec, self.config)
        model = load(self.spec, config=self.config, lib=self.lib, symbolic=symbolic)
        try:
            return fit_both(model, trace)
        except RiataError as error:
            if finding.format in (Format.ITF, Format.TLC_JSON):
                raise
            note = "the diagram is drawn from the trace alone"
            warn(replace(error.diagnostic, notes=(note,)))
            return None


_path = click.Path(readable=False, path_type=Path)


@click.command()
@click.argument("file", metavar="FILE", callback=parameters.input_file)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=_path,
    callback=diagram_file,
    help="Write an .svg, .pdf or .mmd (Mermaid) file, in place of a text diagram.",
)
@click.option(
    "--messages",
    metavar="EXPR",
    multiple=True,
    help="The variable that holds the messages. May be repeated.",
)
@click.option("--from", "sender", metavar="EXPR", help="A message's sender, such as m.src.")
@click.option("--to", "receiver", metavar="EXPR", help="Its receiver, such as m.dst or keys[1].")
@click.option("--label", metavar="EXPR", help="Its label, such as m.type.")
@click.option(
    "--spec",
    metavar="SPEC.tla",
    type=_path,
    help="The trace's spec, which shows who read what. Those four may then be any expressions.",
)
@click.option("--config", metavar="FILE", type=_path, help="The spec's cfg.  [default: SPEC.cfg]")
@click.option(
    "--lib",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look for the spec's modules in this folder too. May be repeated.",
)
@click.option(
    "--processes", is_flag=True, help="If there are no messages, draw a lane for each process."
)
@click.option("--dim", is_flag=True, help="Dim what the failure does not depend on. Needs --spec.")
@click.option("--json", "as_json", is_flag=True, help="Print the lanes and messages as JSON.")
def diagram(file: str, output: Path | None, as_json: bool, **options: Any) -> int:
    """Draw who sent what to whom in a trace.

    FILE holds the output of TLC, Apalache, Quint or `riata check --trace`; - is standard input.
    Exits with 2 if it has no trace that can be read, or no messages are found.
    """
    request = _Request(**options)
    if not request.spec and (request.config or request.lib or request.dim):
        raise click.UsageError("--config, --lib and --dim need --spec")
    try:
        DeepCall(
            lambda: _deliver(_drawings(file, request, bool(output) or not as_json), output, as_json)
        ).result()
    except RiataError as error:
        return refuse(error.diagnostic)
    except OSError as error:
        return cannot_write("the diagram", error)
    return 0


def _drawings(file: str, request: _Request, marked: bool) -> list[Diagram]:
    from riata.explaining.ltl import settled
    from riata.formats.problems import no_trace
    from riata.formats.reading import load, read

    source = load(file)
    findings = read(source)
    drawings, first = [], None
    for finding in findings:
        for warning in finding.warnings:
            warn(warning)
        if trace := settled(finding):
            first = first or trace
            title = (finding.reason or "").split("\n")[0].rstrip(".:")
            drawings.append(
                request.drawing(finding, trace, title or Path(source.path).name, marked)
            )
    if first is None:
        raise no_trace("the file has only verdicts", findings[0].formula)
    drawn = [
        each
        for each in drawings
        if each.conversation.messages or (request.processes and each.conversation.lanes)
    ]
    if not drawn:
        has_lanes = any(each.conversation.lanes for each in drawings)
        raise _no_messages(
            first, "give --processes for a lane for each process, or" if has_lanes else "give"
        )
    if silent := len(drawings) - len(drawn):
        message = f"{silent} of the {len(drawings)} traces are left out, having no messages"
        warn(Diagnostic("no-messages", message))
    return drawn


def _deliver(drawings: Sequence[Diagram], output: Path | None, as_json: bool) -> None:
    from riata.views.diagram.console import console
    from riata.views.diagram.document import document

    if as_json:
        write_output(json.dumps(document(drawings[0].conversation)) + "\n")
        if len(drawings) > 1:
            message = f"the JSON is of the first of {len(drawings)} traces"
            warn(Diagnostic("several-traces", message))
    elif not output:
        write_output("\n".join(console(drawing, Screen.of(sys.stdout)) for drawing in drawings))
    if output:
        screen = Screen.of(sys.stderr)
        for number, drawing in enumerate(drawings, 1):
            path = output.with_stem(f"{output.stem}-{number}") if number > 1 else output
            write_atomically(path, _drawn(drawing, path))
            lines = (*drawing.conversation.notes, f"Wrote {path}")
            write_aside("".join(f"{screen.paint(line)}\n" for line in lines))


def _drawn(drawing: Diagram, path: Path) -> str | bytes:
    if path.suffix.lower() == ".pdf":
        from riata.views.diagram.pdf import pdf

        return pdf(drawing)
    from riata.views.diagram.mermaid import mermaid
    from riata.views.diagram.svg import svg

    return svg(drawing) if path.suffix.lower() == ".svg" else mermaid(drawing)


def _no_messages(trace: Trace, advice: str) -> RiataError:
    return RiataError(
        Diagnostic(
            "no-messages",
            "found no messages in this trace",
            notes=(f"its variables are {', '.join(trace.variables)}",),
            help=f"{advice} --messages VARIABLE, and if need be --from m.FIELD, --to m.FIELD "
            "and --label m.FIELD",
        )
    )
