"""Simulated behaviours of real models, which lie outside the repository, make logs that pass."""

import json

import pytest

from riata import Verdict
from riata.api.simulating import simulate
from riata.formats.itf import encode_trace
from riata.runtime import Spec

MODELS = [
    "btree/kvstore",
    "byihive/VoucherTransfer",
    "DieHard/DieHard",
    "Disruptor/Disruptor_MPMC",
    "ewd998/EWD998Safety",
    "lamport_mutex/MCLamportMutex",
    "MultiCarElevator/ElevatorSafetySmall",
    "SpecifyingSystems/CachingMemory/MCInternalMemory",
    "transaction_commit/PaxosCommit",
    "transaction_commit/TwoPhase",
]


def altered(value):
    """The value in ITF with one leaf, or else itself, replaced by what no model here has."""
    if isinstance(value, list) and value:
        return [*value[:-1], altered(value[-1])]
    if isinstance(value, dict) and "#bigint" not in value and all(value.values()):
        key = max(value)
        return value | {key: altered(value[key])}
    return "impossible"


@pytest.mark.parametrize("name", MODELS)
def test_simulated_behaviours(suites, tmp_path, name):
    folder = suites / "examples"
    [case] = [c for c in json.loads((folder / "models.json").read_text()) if c["id"] == name]
    assert "core" in case["tags"]
    file, config = (folder / case["dir"] / case[key] for key in ("spec", "config"))
    spec, traces = Spec(file, config=config), []
    options = {"engine": "interpreted", "workers": 1, "max_run": 4, "length": 25, "seed": 1}
    simulate(file, config=config, invariants=[], on_behaviour=traces.append, **options)
    assert len(traces) == 4

    def validate(events):
        log = tmp_path / "run.ndjson"
        log.write_text("".join(json.dumps(event) + "\n" for event in events))
        return spec.validate(log)

    for number, trace in enumerate(traces):
        names, states = trace.variables, encode_trace(trace)["states"][1:]
        actions = [{key: state["#meta"][key] for key in ("action", "args")} for state in states]
        for kept in (names[number % 2 :: 2], names):
            bare = [{"state": {name: state[name] for name in kept}} for state in states]
            named = [action | event for action, event in zip(actions, bare, strict=True)]
            for log in (bare, named):
                result = validate(log)
                assert (result.verdict, result.events) == (Verdict.OK, len(states))
        line, variable = len(states) * (number + 1) // 4 or 1, names[number % len(names)]
        values = named[line - 1]["state"]
        values[variable] = altered(values[variable])
        result = validate(named)
        assert (result.verdict, result.error.span.line) == (Verdict.VIOLATION, line)
        reads = [read for cause in result.explanation.causes for read in cause.reads]
        assert variable in {read.part.variable for read in reads}
