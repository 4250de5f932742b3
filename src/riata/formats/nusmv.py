"""Read the output of NuSMV and nuXmv, and the looser form that people write by hand.

Indentation differs between releases and so means nothing. A block lists only what changed.
`Input: 1.k` is what the model consumes on leaving state k-1, and a formula reads it there, so
that is where it is stored.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from riata.core.decoding import require_decoded
from riata.core.diagnostics import Diagnostic, Source, Span
from riata.core.finding import Claim, Finding, Format
from riata.core.trace import Step, Trace
from riata.core.values import FALSE, TRUE, ModelValue, Value
from riata.formats import problems

_START = r"[ \t]*+(?:(?:NuSMV|nuXmv) > *)*+"
_PROPERTY = r"-- (?:LTL )?(?P<kind>specification|invariant) +"
_HEADER = r"-> *(?:(?P<block>State|Input):? *(?:\d+\.(?P<number>\d{1,15}))? *)?<-"
SIGN = re.compile(rf"^{_START}(?:{_PROPERTY}|{_HEADER}|\*\*\* This is [Nn]u)", re.MULTILINE)
"""Found in any text that this reader is for."""

_LANDMARK = re.compile(
    rf"{_START}(?:{_HEADER}|{_PROPERTY}|(?P<loop>-- Loop starts here)"
    r"|(?P<promise>-- as demonstrated by)|Trace Description:(?P<description>.*)"
    r"|(?P<spurious>-- Counter-?example is (?i:spurious)))"
)
_NAME = r"[^\W\d][\w$#.\[\]-]*+"
_ASSIGNMENT = re.compile(rf"\s*+({_NAME})\s*=\s*([\w$#.'/+-]+|\w+\(.*\))(?:\s+--.*)?\s*")
_BROKEN = re.compile(rf"\s*+{_NAME}\s*=")
_VERDICT = re.compile(r"\sis (true|false|unknown)(?:[\s,.:;(].*)?$")
_CASE_EDGE = re.compile(r"(?<![\w$#.-])(?:case|esac)(?![\w$#-])|\n")
_INTEGER = re.compile(r"-?[0-9]+")
_BOOLEANS = {"TRUE": TRUE, "FALSE": FALSE}
_VERDICTS = {"true": True, "false": False}


def read(source: Source, text: str) -> list[Finding]:
    """The verdicts and traces in `text`, which has the offsets of `source`."""
    if findings := _Reader(source, text).read():
        return findings
    raise problems.no_trace("NuSMV's output ends without one", problems.line_at(source, len(text)))


@dataclass
class _Draft:
    claim: Claim | None = None
    formula: Span | None = None
    verdict: bool | None = None
    promised: bool = False
    """Whether the file has announced a trace."""
    description: str | None = None
    states: list[dict[str, Value]] = field(default_factory=list)
    inputs: dict[int, dict[str, Value]] = field(default_factory=dict)
    """By the step that consumes them."""
    latest_inputs: dict[str, Value] = field(default_factory=dict)
    markers: list[int] = field(default_factory=list)
    number: int = 0
    warnings: list[Diagnostic] = field(default_factory=list)


class _Reader:
    def __init__(self, source: Source, text: str) -> None:
        self._source, self._text = source, text
        self._counter = problems.ValueCounter(source)
        self._findings: list[Finding] = []
        self._draft = _Draft()
        self._marked = False
        """Whether a loop marker waits for its state."""
        self._latest = 0
        """The offset of the latest landmark."""
        self._stranded: int | None = None
        """The offset of an assignment that other text has cut off from its block."""

    def read(self) -> list[Finding]:
        # A long trace has few distinct lines, so each is parsed once.
        known: dict[str, tuple[str, Value]] = {}
        block: dict[str, Value] | None = None
        end = formula_end = 0
        # Most states follow one another, under headers that differ only in the number.
        expected, opening, closing = None, "", ""
        for line in self._text.split("\n"):
            at, end = end, end + len(line) + 1
            if block is not None and (pair := known.get(line)):
                block[pair[0]] = pair[1]
            elif line == expected and block is not None:
                draft, block = self._draft, block.copy()
                draft.states.append(block)
                draft.number += 1
                self._counter.spend(len(block), at)
                self._latest, expected = at, f"{opening}{draft.number + 1}{closing}"
            elif at < formula_end:
                continue
            elif landmark := _LANDMARK.match(line):
                if landmark["kind"]:
                    formula_end = self._begin_property(landmark["kind"], at + landmark.end())
                    block = None
                else:
                    block = self._pass(landmark, at)
                self._latest, self._stranded, expected = at, None, None
                if landmark["block"] == "State" and landmark["number"] and self._draft.number:
                    opening, closing = (
                        line[: landmark.start("number")],
                        line[landmark.end("number") :],
                    )
                    expected = f"{opening}{self._draft.number + 1}{closing}"
            elif assignment := _ASSIGNMENT.fullmatch(line):
                if block is None:
                    self._strand(line, assignment[1], at)
                else:
                    name, value = known[line] = assignment[1], self._value(assignment[2], at)
                    block[name] = value
            elif block is not None and not self._is_filler(line, at, block):
                block = None
        self._finish(last=True)
        return self._findings

    def _is_filler(self, line: str, at: int, block: dict[str, Value]) -> bool:
        """Whether a block goes on after this line, which is not one of its assignments."""
        words = line.strip()
        if "=" in words and not words.startswith("--"):
            require_decoded(self._source, at, at + len(line))
        is_prose = not line[:1].isspace() and self._text.endswith("\n\n", 0, at)
        broken = words.startswith("->") or (_BROKEN.match(line) and not is_prose)
        if words and at + len(line) == len(self._text):
            starts = ("-- Loop starts here", *block)
            if broken or any(start.startswith(words) for start in starts):
                raise problems.cut_short("the text stops within a line", self._line(at))
        if broken:
            message = "expected  name = value  or a header such as  -> State: 1.2 <-"
            raise problems.malformed(message, self._line(at))
        return not words or words.startswith("--")

    def _strand(self, line: str, name: str, at: int) -> None:
        """An assignment outside any block is prose, unless it is indented or a state follows."""
        states = self._draft.states
        if line[0].isspace() and states and name in states[-1]:
            raise problems.stranded(self._line(at))
        self._stranded = self._stranded or at

    def _value(self, text: str, at: int) -> Value:
        if len(text) > problems.MAX_DIGITS:
            raise problems.too_many_digits(self._line(at))
        if _INTEGER.fullmatch(text):
            return int(text)
        return _BOOLEANS[text] if text in _BOOLEANS else ModelValue(text)

    def _begin_property(self, kind: str, start: int) -> int:
        """Returns the end of its last line: NuSMV prints a `case` over several."""
        self._finish()
        end, open_cases = len(self._text), 0
        for edge in _CASE_EDGE.finditer(self._text, start):
            if edge[0] != "\n":
                open_cases += 1 if edge[0] == "case" else -1
            elif open_cases <= 0:
                end = edge.start()
                break
        if open_cases > 0:
            raise problems.cut_short("this formula has a case without esac", self._line(start))
        require_decoded(self._source, start, end)
        written = self._text[start:end].rstrip()
        if stated := _VERDICT.search(written):
            written = written[: stated.start()].rstrip()
        self._draft = _Draft(
            Claim.INVARIANT if kind == "invariant" else Claim.TEMPORAL,
            Span(self._source, start, start + len(written)),
            _VERDICTS.get(stated[1]) if stated else None,
        )
        return end

    def _pass(self, landmark: re.Match[str], at: int) -> dict[str, Value] | None:
        """Take in any landmark but a property. Returns the block that it opens, if any."""
        if landmark["spurious"]:  # The verdict and the trace were of an abstraction.
            self._draft, self._marked = _Draft(), False
            return None
        announces = landmark["promise"] or landmark["description"] is not None
        if self._draft.states and (announces or landmark["number"] == "1"):
            marked, self._marked = self._marked, False
            self._finish()
            self._marked = marked
        draft = self._draft
        if announces:
            draft.promised, draft.description = True, landmark["description"]
            return None
        if self._stranded is not None and draft.states:
            raise problems.stranded(self._line(self._stranded))
        if landmark["loop"]:
            self._marked = True
            return None
        if landmark["block"] == "Input":
            block = draft.inputs[len(draft.states) - 1] = dict(draft.latest_inputs)
            draft.latest_inputs = block
        else:
            self._count_state(landmark["number"], at)
            block = dict(draft.states[-1]) if draft.states else {}
            draft.states.append(block)
        self._counter.spend(len(block), at)
        return block

    def _count_state(self, written: str | None, at: int) -> None:
        draft = self._draft
        number = int(written) if written else draft.number + 1
        if number > draft.number + 1 and not draft.warnings:
            gap = f"state {draft.number + 1} is missing"
            draft.warnings.append(problems.maybe_cut_short(gap, self._line(at)))
        draft.number = number
        if self._marked:
            draft.markers.append(len(draft.states))
            self._marked = False

    def _finish(self, *, last: bool = False) -> None:
        draft, self._draft = self._draft, _Draft()
        states = draft.states
        if self._marked or len(states) - 1 in draft.inputs or (draft.promised and not states):
            raise problems.cut_short("no state follows this line", self._line(self._latest))
        if last and draft.formula and not self._text[draft.formula.end :].strip():
            how = "neither a verdict nor a state follows this formula"
            draft.warnings.append(problems.maybe_cut_short(how, self._line(self._latest)))
        if states and not states[-1] and not draft.inputs:
            raise problems.cut_short("its states have no variables", self._line(self._latest))
        loops = [step for step in draft.markers if step < len(states) - 1]
        if loops := [step for step in loops if states[step] == states[-1]]:
            states.pop()
        elif draft.description and (draft.markers or "LTL Counterexample" in draft.description):
            how, span = "its loop never closes", self._line(self._latest)
            # Without the banner this may be a file written by hand, which needs no closing state.
            if last and "*** This is " in self._text:
                raise problems.cut_short(how, span)
            draft.warnings.append(problems.maybe_cut_short(how, span))
        loops = loops or draft.markers
        if draft.formula or states:
            self._findings.append(
                Finding(
                    Format.NUSMV,
                    _trace(draft, loops[0] if loops else None) if states else None,
                    draft.claim,
                    formula=draft.formula,
                    verdict=draft.verdict,
                    loops=tuple(loops),
                    warnings=tuple(draft.warnings),
                )
            )

    def _line(self, at: int) -> Span:
        return problems.line_at(self._source, at)


def _trace(draft: _Draft, loop: int | None) -> Trace:
    variables = tuple({**draft.states[-1], **draft.latest_inputs})
    for index, inputs in draft.inputs.items():
        if 0 <= index < len(draft.states):
            draft.states[index].update(inputs)
    return Trace(variables, tuple(map(Step, draft.states)), loop)
