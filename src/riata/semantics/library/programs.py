"""The part of IOUtils that runs programs and reads the environment."""

from __future__ import annotations

import os
from collections.abc import Sequence

from riata.core.ir import Effect
from riata.core.values import Undefined, Value, brief, entries, function
from riata.semantics.library.declare import primitive
from riata.semantics.library.host import Host
from riata.semantics.library.operands import any_function, sequence, string
from riata.semantics.library.refusals import bad_argument
from riata.semantics.library.text import fill, unquoted


def outcome(status: int, stdout: str = "", stderr: str = "") -> Value:
    return function({"exitValue": status, "stdout": stdout, "stderr": stderr})


def _run(host: Host, operator: str, env: Value, command: Sequence[str]) -> Value:
    import subprocess

    key = (tuple(command), env)
    if not host.allow_exec:
        raise Undefined(
            "exec-not-allowed",
            f"{operator} would run {brief(key[0])}, which needs --allow-exec",
            "pass --allow-exec if you trust this spec",
        )
    if not command:
        raise bad_argument(f"{operator} needs a command that names a program", ())
    if host.replaying:
        if key not in host.outcomes:
            raise Undefined("exec", f"cannot replay {operator}: {brief(key[0])} was never run")
        return host.outcomes[key]
    added = {string(name): unquoted(value) for name, value in entries(any_function(env))}
    try:
        done = subprocess.run(
            command, env=os.environ | added, stdin=subprocess.DEVNULL, capture_output=True
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Undefined("exec", f"{operator} cannot run {brief(command[0])}: {reason}") from None
    # TLC, like a shell, reports death by a signal as 128 plus its number.
    status = done.returncode if done.returncode >= 0 else 128 - done.returncode
    result = host.outcomes[key] = outcome(status, _text(done.stdout), _text(done.stderr))
    return result


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _words(command: Value) -> list[str]:
    return [string(word) for word in sequence(command)]


def _filled(templates: Value, parameters: Value) -> list[str]:
    return [fill(template, _words(parameters)) for template in sequence(templates)]


@primitive("IOExec", Effect.WRITES)
def _exec(host: Host, command: Value) -> Value:
    return _run(host, "IOExec", (), _words(command))


@primitive("IOEnvExec", Effect.WRITES)
def _exec_with(host: Host, env: Value, command: Value) -> Value:
    return _run(host, "IOEnvExec", env, _words(command))


@primitive("IOExecTemplate", Effect.WRITES)
def _exec_template(host: Host, templates: Value, parameters: Value) -> Value:
    return _run(host, "IOExecTemplate", (), _filled(templates, parameters))


@primitive("IOEnvExecTemplate", Effect.WRITES)
def _exec_template_with(host: Host, env: Value, templates: Value, parameters: Value) -> Value:
    return _run(host, "IOEnvExecTemplate", env, _filled(templates, parameters))


@primitive("IOEnv", Effect.VARIES)
def _environment(host: Host) -> Value:
    if host.folder is not None:
        raise Undefined("outside-folder", "this run may not read the environment")
    pairs = host.environment.items()
    return function({_text(os.fsencode(name)): _text(os.fsencode(text)) for name, text in pairs})
