"""Read TLC's console output and its `-tool` output.

Only reasons, state headers and the lines right under a header count. All else is skipped, since
a spec's `Print` can come between states and people paste traces into prose.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from riata.core.decoding import require_decoded
from riata.core.diagnostics import Diagnostic, RiataError, Source, Span
from riata.core.finding import Claim, Finding, Format
from riata.core.trace import Action, Step, Trace
from riata.core.values import ModelValue, Value
from riata.formats import problems
from riata.formats.tlc_values import ValueReader

SIGN = re.compile(
    r"@!@!@STARTMSG|^[ \t]*+(?:TLC2 Version|State \d*:[ \t]*(?:<|$))"
    r"|Error: (?:Invariant|Action property|Temporal propert|Deadlock)"
    r"|violated by the initial state:|Model checking completed\.",
    re.MULTILINE,
)
"""Found in any text that this reader is for."""

_FRAME = re.compile(r"@!@!@(?:STARTMSG \d+:(\d) @!@!@\s*|ENDMSG \d+ @!@!@)")
_PREFIXES = {"1": "Error: ", "2": "Error: ", "4": "State "}
_EVENT = re.compile(
    r"""^[ \t]*+(?:
        (?:State[ ](?=\d+:[ ]Back[ ]to[ ]state)|Back[ ]to[ ]state[ ])(?P<back>\d{1,15})\b
            [^<\n]*(?P<closing><.*)?
      | State[ ]\d+:[ ]*(?P<stuttering>Stuttering)
      | State[ ](?P<number>\d{0,15}):[ \t]*+
            (?P<label><.*>[ \t]*|<.*\n(?![ \t]*(?:/\\|\w+[ ]=)).*>[ \t]*|<.*)?$  # Mail may wrap it.
      | (?:Error:[ ])?(?P<initial>(?:Invariant|Property|While[ ]working)[ ].*the[ ]initial[ ]state):
      | Error:[ ](?P<error>.*)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_CONJUNCT = re.compile(r"\s*/\\[ \t]*(\w+)[ \t]*=")
_STRANDED = re.compile(r"^[ \t]*+/\\ \w+ =", re.MULTILINE)
_LOST_STATE = re.compile(r" of module \w+>\s*+(?:/\\ )?\w+ =")
_ONLY_VARIABLE = re.compile(r"\s*(\w+) =")
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_LABEL = re.compile(r"<([\w!]+)(?:(\()|\s+line\s|>)")
_PREAMBLES = (
    "The behavior up to this point",
    "The following behavior",
    "The error state is",
    "The error occurred when",
)
_REASONS = (
    (re.compile(r"Invariant (.+) is violated"), Claim.INVARIANT),
    (re.compile(r"(?:Action property|Property) (.+) is violated"), Claim.ACTION),
    (re.compile(r"Temporal propert(?:y|ies) (.*?) ?(?:was|were) violated"), Claim.TEMPORAL),
    (re.compile(r"Deadlock reached()"), Claim.DEADLOCK),
)
_FAILED_PROPERTY = re.compile(r"Evaluating (?:invariant|action property) (.+) failed")
_EPILOGUE = re.compile(r"states generated|^[ \t]*+(?:Finished in|Error: |Progress)", re.MULTILINE)
_UNASSIGNED = ModelValue("null")


def read(source: Source, text: str) -> list[Finding]:
    """The traces in `text`, which has the offsets of `source`."""
    text = _FRAME.sub(_as_console, text)
    if findings := _Reader(source, text).read():
        return findings
    for event in _EVENT.finditer(text):
        if event["error"]:
            span = problems.line_at(source, event.start("error"))
            if _claim(event["error"])[0] is not Claim.ERROR:
                raise problems.cut_short("no state follows this line", span)
            raise problems.no_trace("TLC stopped with an error before it had one", span)
    if (success := text.find("No error has been found")) >= 0:
        raise problems.no_trace("TLC found no error", problems.line_at(source, success))
    raise problems.no_trace("TLC's output ends without one", problems.line_at(source, len(text)))


def _as_console(marker: re.Match[str]) -> str:
    """What the console has in place of a `-tool` marker, padded so that offsets stay true."""
    return _PREFIXES.get(marker[1], "").rjust(len(marker[0]), "\n")


def _claim(reason: str) -> tuple[Claim, tuple[str, ...]]:
    for pattern, claim in _REASONS:
        if found := pattern.match(reason):
            names = re.split(r",? and |, ", found[1]) if claim is Claim.TEMPORAL else [found[1]]
            return claim, tuple(filter(None, names))
    return Claim.ERROR, tuple(_FAILED_PROPERTY.findall(reason))


@dataclass
class _Draft:
    reason: str | None
    steps: list[Step] = field(default_factory=list)
    indices: dict[int, int] = field(default_factory=dict)
    """The step that has each of TLC's numbers."""
    number: int = 0
    variables: dict[str, None] = field(default_factory=dict)
    omitted: list[list[str]] = field(default_factory=list)
    """The variables that each state does not print."""
    warnings: list[Diagnostic] = field(default_factory=list)
    end: int = 0


class _Reader:
    def __init__(self, source: Source, text: str) -> None:
        self._source, self._text = source, text
        self._counter = problems.ValueCounter(source)
        self._values = ValueReader(source, text, self._counter)
        self._has_banner = "TLC2 Version" in text
        self._findings: list[Finding] = []
        self._draft: _Draft | None = None
        self._reason: str | None = None
        self._printed: dict[str, tuple[str, Value]] = {}
        """Each variable's latest text and value. Most do not change, and are not read again."""

    def read(self) -> list[Finding]:
        at = 0
        while event := _EVENT.search(self._text, at):
            at = event.end()
            require_decoded(self._source, event.start(), at)
            if event["error"] is not None:
                self._finish()
                self._note_reason(event)
            elif event["initial"]:
                self._finish()
                if not (self._reason and event["initial"].startswith("While")):
                    self._reason = f"{event['initial']}."
                at = self._add_state(1, None, at)
                self._finish()
            elif event["number"] is not None:
                at = self._add_state(int(event["number"] or 1), self._action(event, "label"), at)
            elif self._draft:
                self._close_loop(self._draft, event)
        self._finish()
        if self._findings and self._reason and _claim(self._reason)[0] is not Claim.ERROR:
            raise problems.cut_short("no state follows the last violation", self._line(at))
        return self._findings

    def _note_reason(self, event: re.Match[str]) -> None:
        words = event["error"].strip()
        if _claim(words)[0] is not Claim.ERROR:
            self._reason = words
        elif self._reason is None and not words.startswith(_PREAMBLES):
            following = _EVENT.search(self._text, event.end())
            message = self._text[event.start("error") : following.start() if following else None]
            self._reason = message.partition("\n\n")[0].strip()

    def _action(self, event: re.Match[str], group: str) -> Action | None:
        label = _LABEL.match(self._text, event.start(group)) if event[group] else None
        if label is None:
            return None
        try:
            return Action(label[1], self._values.arguments(label.end()) if label[2] else ())
        except RiataError as error:
            # An argument can be an operator, or a function that TLC never worked out.
            if error.diagnostic.code != "malformed-trace":
                raise
            return Action(label[1])

    def _add_state(self, number: int, action: Action | None, at: int) -> int:
        if number == 1:
            self._finish()
            self._draft, self._reason, action = _Draft(self._reason), None, None
        draft = self._draft
        if draft is None:
            raise problems.cut_short(f"it starts at state {number}", self._line(at))
        if number <= draft.number:
            message = f"state {number} comes after state {draft.number}"
            raise problems.malformed(message, self._line(at))
        if number > draft.number + 1:
            gap = f"state {number} follows state {draft.number}"
            draft.warnings.append(problems.maybe_cut_short(gap, Span(self._source, at - 1, at)))
        printed, draft.end = self._body(at)
        following = self._text.find("\n", draft.end + 1)  # A spoilt name ends the state early.
        require_decoded(self._source, at, len(self._text) if following < 0 else following)
        self._check_nothing_stranded(draft.end)
        if not printed and not draft.steps:
            raise problems.cut_short("this state has no variables", self._line(at))
        draft.variables.update(dict.fromkeys(printed))
        draft.omitted.append([name for name in draft.variables if name not in printed])
        self._counter.spend(len(draft.omitted[-1]), at)
        state = {**draft.steps[-1].state, **printed} if draft.steps else printed
        # Under any other reason, `null` is a model value of the spec's own.
        if draft.reason and draft.reason.startswith("Successor state is not completely"):
            state = {name: value for name, value in state.items() if value is not _UNASSIGNED}
        draft.indices[number], draft.number = len(draft.steps), number
        draft.steps.append(Step(state, action))
        return draft.end

    def _body(self, at: int) -> tuple[dict[str, Value], int]:
        state: dict[str, Value] = {}
        if only := _ONLY_VARIABLE.match(self._text, at):
            state[only[1]], at = self._assigned(only)
            return state, at
        while conjunct := _CONJUNCT.match(self._text, at):
            if conjunct[1] in state:
                message = f"{conjunct[1]} has two values in one state; is a header missing?"
                raise problems.malformed(message, self._line(conjunct.end()))
            state[conjunct[1]], at = self._assigned(conjunct)
        return state, at

    def _check_nothing_stranded(self, at: int) -> None:
        """Prose after a trace may quote the spec, but nothing within a trace may look like it."""
        event = _EVENT.search(self._text, at)
        end = event.start() if event else len(self._text)
        found = _LOST_STATE.search(self._text, at, end)
        goes_on = event and (event["back"] or event["stuttering"] or int(event["number"] or 1) > 1)
        if not goes_on and (blank := self._text.find("\n\n", at, end)) >= 0:
            end = blank
        if found := found or _STRANDED.search(self._text, at, end):
            raise problems.stranded(self._line(found.end()))

    def _assigned(self, name: re.Match[str]) -> tuple[Value, int]:
        start = name.end()
        before = self._printed.get(name[1])
        if before and self._text.startswith(before[0] + "\n", start):
            return before[1], start + len(before[0])
        value, end = self._values.value(start), self._values.at
        if not _LINE_END.match(self._text, end):
            message = f"expected the value of {name[1]} to end here"
            raise problems.malformed(message, Span(self._source, end, end + 1))
        self._printed[name[1]] = self._text[start:end], value
        return value, end

    def _close_loop(self, draft: _Draft, event: re.Match[str]) -> None:
        if event["stuttering"]:
            self._finish(len(draft.steps) - 1)
        elif (target := draft.indices.get(int(event["back"]))) is not None:
            self._finish(target, self._action(event, "closing"))
        else:
            message = f"the trace has no state {event['back']} to go back to"
            raise problems.malformed(message, self._line(event.end()))

    def _finish(self, loop: int | None = None, action: Action | None = None) -> None:
        draft, self._draft = self._draft, None
        if draft is None:
            return
        claim, names = _claim(draft.reason) if draft.reason else (None, ())
        if loop is None:
            self._check_complete(draft, claim)
        if len(draft.steps) > 3 and draft.omitted[-2]:
            draft.warnings.append(
                problems.problem(
                    "difftrace",
                    f"step {len(draft.steps) - 2} may show the wrong value of "
                    f"{', '.join(draft.omitted[-2])}: with -difftrace, TLC compares it with the "
                    "wrong state",
                    None,
                    "run TLC without -difftrace to be sure",
                )
            )
        self._findings.append(
            Finding(
                Format.TLC,
                Trace(tuple(draft.variables), tuple(draft.steps), loop, action),
                claim,
                names,
                draft.reason,
                verdict=None if claim in (None, Claim.ERROR) else False,
                warnings=tuple(draft.warnings),
            )
        )

    def _check_complete(self, draft: _Draft, claim: Claim | None) -> None:
        """A finite trace has no mark at its end, so the evidence is what comes after it."""
        suspect = draft.omitted[-1] or claim is Claim.TEMPORAL or self._has_banner
        if not suspect or _EPILOGUE.search(self._text, draft.end):
            return
        last = self._line(draft.end)
        if missing := ", ".join(draft.omitted[-1]):
            raise problems.cut_short(f"the last state has no value for {missing}", last)
        if claim is Claim.TEMPORAL:
            how = "it neither goes back to a state nor stutters"
            if self._has_banner:
                raise problems.cut_short(how, last)
            # An excerpt may be whole: TLC prints no loop if a finite trace breaks the property.
            draft.warnings.append(problems.maybe_cut_short(how, last))
            return
        if not self._source.text.endswith("\n"):
            raise problems.cut_short("TLC's output stops within a line", last)
        draft.warnings.append(problems.maybe_cut_short("TLC's summary does not follow", last))

    def _line(self, at: int) -> Span:
        return problems.line_at(self._source, at)
