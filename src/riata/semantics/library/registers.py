"""`TLCGet` and `TLCSet`: a spec's own registers, and what it may learn about the search.

There is one set of registers for the run, where TLC has a set for each.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from pathlib import PurePath

from riata.core.diagnostics import Span
from riata.core.ir import Effect
from riata.core.values import (
    TRUE,
    Function,
    Undefined,
    Value,
    boolean,
    brief,
    function,
    show,
)
from riata.semantics.library.declare import primitive
from riata.semantics.library.host import Host
from riata.semantics.library.operands import truth
from riata.semantics.library.refusals import bad_argument

WITNESSES = "s:_possible"
"""The register that counts how often each `_POSSIBLE` predicate has held."""
_COUNTERS = ("diameter", "distinct", "duration", "generated", "queue")
_PROPERTIES = {
    "-Dtlc2.tool.impl.Tool.cdot": "true",
    "-Dfile.separator": os.sep,
    "-Dpath.separator": os.pathsep,
    "-Dline.separator": os.linesep,
}
_REGISTERS = 'a register is a natural number, or a string that starts with "s:"'


def _is_named(key: Value) -> bool:
    return type(key) is str and key.startswith("s:")


def _is_numbered(key: Value) -> bool:
    return type(key) is int and key >= 0


def _is_property(key: Value) -> bool:
    return type(key) is str and key.startswith("-D")


def _all(host: Host, wanted: Callable[[Value], bool]) -> Value:
    """TLC lists each worker's copy of a register."""
    return function({key: (value,) for key, value in host.registers.items() if wanted(key)})


def _statistics(host: Host) -> Value:
    fields: dict[Value, Value] = {"worker": 0}
    fields.update(host.statistics().items())
    return function(fields)


def _configuration(host: Host) -> Value:
    return function(
        {
            "mode": "bfs",
            "deadlock": boolean(host.check_deadlock),
            "worker": host.workers,
            "seed": str(host.seed),
            "fingerprint": "0",
            "install": "riata",
            **dict(host.settings.items()),
        }
    )


def _revision(host: Host) -> Value:
    """Specs use this to demand a recent TLC, by date or by its number of commits."""
    return function(
        {
            "tag": "riata",
            "count": 10_000,
            "timestamp": 1_767_225_600,
            "date": "2026-01-01T00:00:00.0Z",
            "calver": "2026.01.01.000000",
        }
    )


def action_record(
    name: str = "UnnamedAction", span: Span | None = None, context: Mapping[str, Value] = {}
) -> Value:
    """A named formula and its place, as TLC describes one."""
    place: dict[Value, Value] = {"module": "--TLA+ BUILTINS--"}
    place |= dict.fromkeys(("beginLine", "beginColumn", "endLine", "endColumn"), 0)
    if span:
        span = span.written
        last = Span(span.source, max(span.start, span.end - 1), span.end)
        place = {"module": PurePath(span.file).stem, "beginLine": span.line, "endLine": last.line}
        place |= {"beginColumn": span.column, "endColumn": last.column}
    fields: dict[Value, Value] = {"name": name, "location": function(place)}
    if context:
        fields |= {"context": function(dict(context.items())), "parameters": tuple(context)}
    return function(fields)


def _specification(host: Host) -> Value:
    if not host.specification:
        raise Undefined("unsupported", 'TLCGet("spec") has a value only while a model is checked')
    return host.specification()


def _action(host: Host) -> Value:
    """TLC names the action only when it simulates."""
    if host.settings:
        advice = "keep the name of the last action in a variable"
        raise Undefined("unsupported", 'TLCGet("action") is not supported in a simulation', advice)
    return action_record()


_FACTS: dict[Value, Callable[[Host], Value]] = {
    "level": lambda host: host.level,
    "stats": _statistics,
    "config": _configuration,
    "revision": _revision,
    "spec": _specification,
    "action": _action,
    "all": lambda host: _all(host, _is_numbered),
    "all:named": lambda host: _all(host, _is_named),
}


@primitive("TLCGet", Effect.STATEFUL)
def _get(host: Host, key: Value) -> Value:
    if key in _FACTS:
        return _FACTS[key](host)
    if key in host.registers:
        return host.registers[key]
    if key in _COUNTERS:
        if (counter := host.statistics().get(str(key))) is None:
            raise Undefined("unsupported", f"TLCGet({brief(key)}) has no value in a simulation")
        return counter
    if _is_property(key):
        return _PROPERTIES.get(str(key), key)
    if _is_numbered(key) or _is_named(key):
        raise Undefined(
            "unset-register",
            f"TLCGet({brief(key)}) reads a register that has not been set",
            f"give it a first value, as in  ASSUME TLCSet({brief(key)}, 0)",
        )
    others = ", ".join(sorted(map(brief, (*_FACTS, *_COUNTERS))))
    raise Undefined(
        "unsupported",
        f"TLCGet({brief(key)}) is not supported",
        f"{_REGISTERS}; the other keys are {others}",
    )


@primitive("TLCSet", Effect.STATEFUL)
def _set(host: Host, key: Value, value: Value) -> Value:
    if _is_numbered(key) or _is_named(key):
        host.registers[key] = value
    elif _is_property(key):
        host.registers[key] = show(value)
    elif key == "exit":
        host.exit_requested |= truth(value) and not host.replaying
    else:
        raise Undefined(
            "unsupported",
            f"TLCSet({brief(key)}, ...) is not supported",
            f'{_REGISTERS}; the other keys are "exit" and those that start with "-D"',
        )
    return TRUE


@primitive("TLCGetOrDefault", Effect.STATEFUL)
def _get_or_default(host: Host, key: Value, default: Value) -> Value:
    return host.registers.get(key, default)


@primitive("Trace", Effect.STATEFUL)
def _behaviour(host: Host) -> Value:
    return tuple(function(dict(state.items())) for state in host.behaviour()[: host.level])


@primitive("CounterExample", Effect.STATEFUL)
def _counterexample(host: Host) -> Value:
    return host.counterexample


@primitive("ToTrace")
def _to_trace(counterexample: Value) -> Value:
    numbered = counterexample.mapping.get("state") if type(counterexample) is Function else None
    if isinstance(numbered, frozenset):
        pairs = [pair for pair in numbered if isinstance(pair, tuple) and len(pair) == 2]
        states = function({pair[0]: pair[1] for pair in pairs})
        if isinstance(states, tuple) and len(states) == len(numbered):
            return states
    raise bad_argument("ToTrace needs a CounterExample", counterexample)


def witnesses(host: Host) -> dict[Value, Value]:
    counts = host.registers.get(WITNESSES)
    return dict(counts.mapping) if type(counts) is Function else {}


@primitive("Witness", Effect.PRINTS)
def _witness(host: Host, name: Value) -> Value:
    """No formula of the search depends on the count, so workers may add to it in any order."""
    if not host.replaying:
        counts = witnesses(host)
        so_far = counts.get(name, 0)
        assert isinstance(so_far, int)
        host.registers[WITNESSES] = function(counts | {name: so_far + 1})
    return TRUE


@primitive("JavaTime", Effect.VARIES)
def _seconds_since_1970(host: Host) -> Value:
    return int(time.time())
