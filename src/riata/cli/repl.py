"""The REPL of `riata eval`."""

from __future__ import annotations

import re
import sys

from riata.api.evaluating import Scope
from riata.cli.outcome import fail
from riata.cli.prompts import EndOfSession, converse, read_line, say
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.stack import DeepCall
from riata.views.screen import Screen
from riata.views.values import value_text

_DEFINITION = re.compile(
    r"\s*(RECURSIVE\b|INSTANCE\b|(?!LET\b)\w+\s*(\([^=]*\)|\[[^=]*\]|[^\w\s]+\s*\w+|\\\w+\s+\w+)?"
    r"\s*(==|≜))"
)
_HELP = """\
EXPR             Print the value of an expression. An unfinished one goes on in the next line.
Name == EXPR     Define a name, or define it anew.
INSTANCE Module  Bring in the definitions of a module.
:step N          Go to a state of the trace, and show it.
:quit            Leave. So does Ctrl-D. Ctrl-C stops an evaluation."""


def run_repl(scope: Scope) -> int:
    if scope.spec:
        try:
            scope.value("TRUE")
        except RiataError as error:
            return fail(error.diagnostic)
    if sys.stdin.isatty():
        say(["Type a TLA+ expression or a definition, or :help."])

    def prompt() -> str:
        step = f" at step {scope.step}" if scope.trace else ""
        return f"{scope.spec.stem if scope.spec else 'tla'}{step}> "

    return converse(prompt, lambda line: _answer(scope, line))


def _answer(scope: Scope, line: str) -> None:
    match line.split():
        case [":quit" | ":q"]:
            raise EndOfSession
        case [":help" | ":h"]:
            say([_HELP])
        case [":step", *rest]:
            _step(scope, " ".join(rest))
        case [word, *_] if word.startswith(":"):
            raise RiataError(Diagnostic("usage", f"there is no command {word}", help="type :help"))
        case _:
            evaluate_or_define(scope, line)


def evaluate_or_define(scope: Scope, text: str) -> None:
    """Further lines are asked for while the text is unfinished, until one is empty."""
    while True:
        try:
            if _DEFINITION.match(text):
                scope.define(text)
                return
            value = scope.value(text, "input")
            break
        except RiataError as error:
            fault = error.diagnostic
            is_unfinished = (
                fault.code == "recursive-undefined" or "end of the text" in fault.message
            )
            try:
                more = read_line("... ") if is_unfinished else ""
            except EOFError:
                more = ""
            if not more.strip():
                raise
            text += f"\n{more}"
    say([DeepCall(lambda: value_text(value, Screen.of(sys.stdout))).result()])


def _step(scope: Scope, number: str) -> None:
    from riata.views.trace import state_lines

    if scope.trace is None:
        raise RiataError(Diagnostic("usage", "there is no trace", help="give one with --trace"))
    trace, steps = scope.trace, [str(step) for step in range(len(scope.trace.steps))]
    if number and number not in steps:
        raise RiataError(Diagnostic("usage", f"the trace has the steps 0 to {steps[-1]}"))
    scope.enter(trace, int(number or scope.step))
    say(DeepCall(lambda: state_lines(trace, scope.step, Screen.of(sys.stdout))).result())
