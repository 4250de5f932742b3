"""Shai's commands, as a worker carries them out."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from riata.apalache.commands import execute
from riata.apalache.outcomes import Outcome, location
from riata.apalache.servers.replies import Kind, Reply, described, internal, unexpected
from riata.apalache.settings import Inline, Settings, SettingsError, from_request
from riata.frontend.flat import ir_json
from riata.frontend.flat.text import module_text
from riata.frontend.quint.portable import portable
from riata.semantics.library import Host

_COMMANDS: dict[str, Any] = {
    "PARSE": "parse",
    "TLA": "parse",
    "TYPECHECK": "typecheck",
    "CHECK": "check",
}
_IN_LOOP = "__InLoop"


class Service:
    def __init__(self, folder: Path) -> None:
        self._host = Host(folder=folder, print=lambda line: None)

    def run(self, command: str, configuration: str) -> Reply:
        try:
            settings = from_request(configuration)
        except SettingsError as error:
            return Reply(Kind.INVALID, str(error))
        if settings.source is None:
            return unexpected("the configuration has no source")
        return self._execute(command, settings)

    def load(self, spec: str, aux: tuple[str, ...]) -> Reply:
        return self._execute("PARSE", Settings(source=Inline(spec, aux)))

    def _execute(self, command: str, settings: Settings) -> Reply:
        try:
            outcome = execute(_COMMANDS[command], settings, host=self._host)
            if outcome.checking_result == "SmtTimeout":
                return unexpected("the solver ran out of time, so nothing is known")
            if outcome.code:
                return _failure(outcome)
            module = outcome.module()
            written = portable(module_text(module)) if command == "TLA" else ir_json.write(module)
            return Reply(Kind.SUCCESS, json.dumps(written))
        except Exception as error:
            return unexpected(internal(error))


def _with_loop_shown(trace: dict[str, Any]) -> dict[str, Any]:
    """A lasso as Apalache gives it, for clients such as Quint that show only the states.

    The start of the loop is repeated at the end, and a flag is raised one state into the loop.
    """
    if "loop" in trace:
        states, start = trace["states"], trace["loop"]
        again = {name: states[start][name] for name in trace["vars"]}
        states.append({"#meta": {"index": len(states)}, **again})
        for index, state in enumerate(states):
            state[_IN_LOOP] = index > start
        trace["loop"] = start + 1
        trace["vars"].append(_IN_LOOP)
        trace["#meta"]["varTypes"][_IN_LOOP] = "Bool"
    return trace


def _failure(outcome: Outcome) -> Reply:
    error = outcome.error
    data: object
    if outcome.checking_result in ("Error", "Deadlock"):
        traces = [_with_loop_shown(example.itf()) for example in outcome.counterexamples]
        count = {"nerrors": len(traces)} if outcome.checking_result == "Error" else {}
        data = {"checking_result": outcome.checking_result, "counterexamples": traces, **count}
    elif error and outcome.failed_pass == "SanyParser":
        data = [described(error)]
    elif error and outcome.failed_pass == "TypeCheckerSnowcat":
        errors = (error, *error.further)
        data = [[location(each.span) if each.span else "UNKNOWN", each.message] for each in errors]
    else:
        return unexpected(described(error) if error else outcome.message)
    failure = {"pass_name": outcome.failed_pass, "error_data": data, "exit_code": outcome.code}
    return Reply(Kind.PASS_FAILURE, json.dumps(failure))
