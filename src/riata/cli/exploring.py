"""The conversation of `riata explore`."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from riata.api.evaluating import Scope
from riata.api.walking import MAX_CHOICES, Choice, Walk
from riata.cli.outcome import write_trace
from riata.cli.prompts import EndOfSession, complain, say
from riata.cli.repl import evaluate_or_define
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.stack import DeepCall
from riata.core.text import count
from riata.core.values import FALSE, TRUE
from riata.views.choices import choice_lines
from riata.views.screen import Screen, Style
from riata.views.trace import state_lines, trace_lines

_PAGE = 20
_HELP = """\
N, or an action  Take that step. A name alone lists that action's steps, if it has several.
back [N]         Go back one step, or N.
why [ACTION]     Say why an action is disabled, or why each one is.
random [N]       Take one random step, or N. It stops at a violation.
list [EXPR]      Show all the steps that can be taken, or those after which EXPR is true.
show, trace      Show this state again, or the whole way to it.
save FILE        Write the way to this state as ITF.
EXPR, Name == e  Evaluate in this state, or define. Write (trace) for a variable of such a name.
quit             Leave. So does Ctrl-D."""

_Numbered = tuple[int, Choice]


class Session:
    def __init__(self, walk: Walk, scope: Scope) -> None:
        self._walk, self._scope = walk, scope

    def begin(self) -> None:
        """The only initial state is no choice."""
        if not self._walk.steps and len((first := self._walk.outlook()).choices) == 1:
            self._walk.take(first.choices[0].step)
        self._show()
        say([self._screen.paint("Type a number, back, why, an expression, or help.", Style.FAINT)])

    @property
    def _screen(self) -> Screen:
        return Screen.of(sys.stdout)

    def prompt(self) -> str:
        return f"state {len(self._walk.steps) - 1}> " if self._walk.steps else "start> "

    def answer(self, line: str) -> None:
        match line.strip().removeprefix(":").split():
            case ["quit" | "exit"]:
                raise EndOfSession
            case ["help" | "?"]:
                say([_HELP])
            case [number] if _is_count(number):
                self._take([each for each in self._choices() if each[0] == int(number)], number)
            case ["back" | "random" as command, *rest] if len(rest) < 2 and all(
                map(_is_count, rest)
            ):
                (self._back if command == "back" else self._random)(int(rest[0]) if rest else 1)
            case ["why", *rest]:
                self._why("".join(rest))
            case ["list"]:
                self._list(self._choices())
            case ["list", *_]:
                self._list_where(line.split(None, 1)[1])
            case ["show"]:
                self._show()
            case ["trace"]:
                self._require_state()
                say(DeepCall(lambda: trace_lines(self._walk.trace, self._screen)).result())
            case ["save", _, *_]:
                self._save(Path(line.split(None, 1)[1].strip()).expanduser())
            case words if self._is_action("".join(words)):
                name = "".join(words)
                self._take(self._named(name), name)
            case _:
                self._scope.trace = None
                if self._walk.steps:
                    self._scope.enter(self._walk.trace)
                evaluate_or_define(self._scope, line)

    def _choices(self) -> list[_Numbered]:
        return list(enumerate(self._walk.outlook().choices, 1))

    def _is_action(self, text: str) -> bool:
        named = re.fullmatch(r"([\w!]+)(\(.*\))?", text)
        return bool(named and named[1] in self._walk.actions)

    def _named(self, name: str) -> list[_Numbered]:
        return [(n, c) for n, c in self._choices() if _is_named(str(c.step.action), name)]

    def _take(self, found: Sequence[_Numbered], name: str) -> None:
        if len(found) == 1:
            self._walk.take(found[0][1].step)
            self._show()
        elif found:
            self._list(found)
        elif _is_count(name):
            raise _refusal(f"there is no choice {name}", f"type ({name}) to evaluate the number")
        else:
            self._why(name)

    def _back(self, steps: int) -> None:
        self._require_state()
        self._walk.back(steps)
        if not self._walk.steps and len((first := self._walk.outlook()).choices) == 1:
            self._walk.take(first.choices[0].step)
        self._show()

    def _random(self, steps: int) -> None:
        walk = self._walk
        for taken in range(steps):
            outlook, state = walk.outlook(), walk.steps[-1].state if walk.steps else None
            moving = [c.step for c in outlook.choices if not c.outside and c.step.state != state]
            if not moving or (taken and (outlook.violated or outlook.faults)):
                break
            walk.take(self._scope.random.choice(moving))
        self._show()

    def _why(self, name: str) -> None:
        self._require_state()
        if name and not self._is_action(name):
            raise _refusal(f"{name} is no action", f"they are {', '.join(self._walk.actions)}")
        reasons = self._walk.disabled()
        enabled = {c.step.action.name for _, c in self._choices() if c.step.action}
        explained = enabled | {label.partition("(")[0] for label in reasons}
        unreached = "is not reached: a condition or a set above it leaves it out here"
        reasons |= {each: unreached for each in self._walk.actions if each not in explained}
        # Where a set above an action is empty, the action has no arguments to be named by.
        lines = [
            f"{label} {reason}."
            for label, reason in reasons.items()
            if not name or _is_named(label, name) or _is_named(name, label)
        ]
        if name and (found := self._named(name)):
            numbers = ", ".join(str(number) for number, _ in found[:_PAGE])
            lines.append(f"{name} is enabled: type {numbers}{', ...' * (len(found) > _PAGE)}.")
        if not lines:
            lines = [f"{name} {unreached}." if name else "Every action is enabled."]
        screen = self._screen
        rows = (
            row
            for line in lines
            for row in textwrap.wrap(line, screen.room, subsequent_indent="  ")
        )
        say(map(screen.paint, rows))

    def _save(self, path: Path) -> None:
        self._require_state()
        if path.suffix in (".tla", ".cfg", ".launch"):
            raise _refusal(f"{path} is the name of a spec's file, not of an output")
        if not write_trace(path, self._walk.trace):
            say([self._screen.paint(f"Wrote {count(len(self._walk.steps), 'state')} to {path}.")])

    def _require_state(self) -> None:
        if not self._walk.steps:
            raise _refusal("no initial state has been chosen yet")

    def _show(self) -> None:
        walk, screen = self._walk, self._screen
        if walk.steps:
            last = len(walk.steps) - 1
            say(["", *DeepCall(lambda: state_lines(walk.trace, last, screen)).result()])
            states = [step.state for step in walk.steps]
            if (first := states.index(states[-1])) < last:
                say([screen.paint(f"This is the same as state {first}.", Style.FAINT)])
        outlook = walk.outlook()
        say(screen.paint(f"{name} is violated here.", Style.BAD) for name in outlook.violated)
        for fault in outlook.faults:
            complain(fault)
        if outlook.choices:
            say(["", "Next steps:" if walk.steps else "Initial states:"])
            self._list(self._choices()[:_PAGE])
            if rest := len(outlook.choices[_PAGE:]):
                say([f"      and {rest:,} more: type list, list EXPR, or the name of an action."])
            if len(outlook.choices) == MAX_CHOICES and not outlook.is_complete:
                say([f"      Only the first {MAX_CHOICES:,} are offered."])
        elif outlook.is_complete:
            end = "No action is enabled: type why." if walk.steps else "There is no initial state."
            say([screen.paint(end, Style.CAUTION)])

    def _list_where(self, text: str) -> None:
        choices = self._choices()
        values = self._scope.values_after(text, self._walk.trace, [c.step for _, c in choices])
        if any(value is not TRUE and value is not FALSE for value in values):
            raise _refusal(f"{text.strip()} is not TRUE or FALSE")
        if found := [each for each, value in zip(choices, values, strict=True) if value is TRUE]:
            self._list(found)
        else:
            say(["No step leads to such a state."])

    def _list(self, found: Sequence[_Numbered]) -> None:
        state = self._walk.steps[-1].state if self._walk.steps else None
        rows = [(number, *choice) for number, choice in found]
        say(DeepCall(lambda: choice_lines(state, rows, self._screen)).result())


def _is_count(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", text))


def _is_named(label: str, name: str) -> bool:
    """Whether `Send(n1, 2)` is meant by `Send` or by `Send(n1,2)`."""
    return name.replace(" ", "") in (label.replace(" ", ""), label.partition("(")[0])


def _refusal(message: str, help: str | None = None) -> RiataError:
    return RiataError(Diagnostic("usage", message, help=help))
