"""`TLCGet` and `TLCSet`: a spec's own registers, and what it may learn about the search.

There is one set of registers for the run, where TLC has a set for each.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from riata.core.ir import Effect
from riata.core.values import TRUE, Undefined, Value, boolean, brief, function
from riata.semantics.library.declare import primitive
from riata.semantics.library.host import Host
from riata.semantics.library.operands import truth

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


_FACTS: dict[Value, Callable[[Host], Value]] = {
    "level": lambda host: host.level,
    "stats": _statistics,
    "config": _configuration,
    "revision": _revision,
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
        return host.statistics()[str(key)]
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
    elif key == "exit":
        host.exit_requested |= truth(value)
    else:
        raise Undefined(
            "unsupported",
            f"TLCSet({brief(key)}, ...) is not supported",
            f'{_REGISTERS}; the one other key is "exit"',
        )
    return TRUE


@primitive("TLCGetOrDefault", Effect.STATEFUL)
def _get_or_default(host: Host, key: Value, default: Value) -> Value:
    return host.registers.get(key, default)


@primitive("Trace", Effect.STATEFUL)
def _behaviour(host: Host) -> Value:
    return tuple(function(dict(state.items())) for state in host.behaviour()[: host.level])


@primitive("JavaTime", Effect.VARIES)
def _seconds_since_1970(host: Host) -> Value:
    return int(time.time())
