"""Check running Python code: rules for its state, temporal monitors, or a whole TLA+ spec.

The names in `__all__` are the public API; every submodule is private. What needs a spec is loaded
on first use, so a program that only declares checks loads no parser, solver or compiler.
"""

from typing import TYPE_CHECKING

from riata.runtime.adapters.devs import watch_xdevs
from riata.runtime.adapters.events import watch_simpy
from riata.runtime.adapters.objects import watch_object
from riata.runtime.checks import check, check_with, verify
from riata.runtime.declarations import clear_checks, list_checks
from riata.runtime.errors import Errors, StrictVerificationFailed, Violation
from riata.runtime.rules import number, present
from riata.runtime.temporal.formulas import (
    all_of,
    always,
    any_of,
    eventually,
    historically,
    implies,
    next_,
    not_,
    once,
    previously,
    since,
    until,
    weak_next,
)
from riata.runtime.temporal.monitors import Monitor, Status, monitor
from riata.runtime.watching import Watch

__all__ = [
    "Errors",
    "Inconclusive",
    "Monitor",
    "Rejected",
    "Spec",
    "Status",
    "StrictVerificationFailed",
    "Violation",
    "Watch",
    "all_of",
    "always",
    "any_of",
    "check",
    "check_with",
    "clear_checks",
    "eventually",
    "historically",
    "implies",
    "list_checks",
    "monitor",
    "next_",
    "not_",
    "number",
    "once",
    "present",
    "previously",
    "since",
    "until",
    "verify",
    "watch_object",
    "watch_simpy",
    "watch_xdevs",
    "weak_next",
]

if TYPE_CHECKING:
    from riata.validation.outcomes import Inconclusive, Rejected
    from riata.validation.spec import Spec
else:
    _HOMES = {"Spec": "spec", "Inconclusive": "outcomes", "Rejected": "outcomes"}

    def __getattr__(name):
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'riata.runtime' has no attribute {name!r}")
        return getattr(import_module(f"riata.validation.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
