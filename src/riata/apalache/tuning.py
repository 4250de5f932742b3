"""Apalache's tuning options: the few that mean something here, and a note for the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from riata.apalache.settings import Settings, SettingsError

_FILTERS = ("search.transitionFilter", "search.invariantFilter")
_USED = ("search.simulation", "search.simulation.maxRun", "search.outputTraces", "smt.randomSeed")
_WITHOUT_MEANING = (
    "algo",
    "smt_solver",
    "smt_encoding",
    "discard_disabled",
    "debug",
    "smtprof",
    "profiling",
    "write_intermediate",
)
_PROPERTY = re.compile(r"([^\s=:]+)\s*[=:\s]\s*(.*)")


@dataclass(frozen=True)
class Tuning:
    simulates: bool
    runs: int
    wants_examples: bool
    seed: int | None

    @staticmethod
    def of(options: Mapping[str, str]) -> Tuning:
        return Tuning(
            _truth(options, "search.simulation"),
            _number(options, "search.simulation.maxRun", least=1) or 100,
            _truth(options, "search.outputTraces"),
            _number(options, "smt.randomSeed", least=0),
        )


def _truth(options: Mapping[str, str], key: str) -> bool:
    if (given := options.get(key, "false").strip().lower()) not in ("true", "false"):
        raise SettingsError(f"{key}: expected true or false")
    return given == "true"


def _number(options: Mapping[str, str], key: str, least: int) -> int | None:
    if key not in options:
        return None
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", options[key]) or int(options[key]) < least:
        raise SettingsError(f"{key}: expected an integer, at least {least}")
    return int(options[key])


def notes(settings: Settings) -> Iterator[str]:
    usual = Settings()
    for name in _WITHOUT_MEANING:
        if getattr(settings, name) != getattr(usual, name):
            yield f"Note: --{name.replace('_', '-')} has no effect in Riata"
    for key in settings.tuning:
        if key in _FILTERS:
            yield f"Note: {key} has no effect in Riata, which takes and checks every step"
        elif key not in _USED:
            yield f"Note: the tuning option {key} has no effect in Riata"


def from_flag(text: str) -> dict[str, str]:
    """`key=value:key=value`."""
    pairs = [part.partition("=") for part in text.split(":")] if text.strip() else []
    if not all(key.strip() and value for key, _, value in pairs):
        raise SettingsError(f"Expected key=value in --tuning-options={text}")
    return {key.strip(): value for key, _, value in pairs}


def from_properties(text: str, origin: str) -> dict[str, str]:
    """Lines of `key = value`, in which `${key}` is an earlier value."""
    found: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and line[0] not in "#!":
            if not (entry := _PROPERTY.fullmatch(line)):
                raise SettingsError(f"{origin}:{number}: expected key = value")
            used = re.fullmatch(r"\$\{(.*)\}", entry[2])
            found[entry[1]] = found.get(used[1], entry[2]) if used else entry[2]
    return found
