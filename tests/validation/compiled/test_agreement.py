"""Logs of generated behaviours, thinned, split and corrupted, on both engines."""

import json
import random

import pytest

from riata import Stop, Verdict
from riata.api.simulating import simulate
from riata.core.values import Function, ModelValue, entries, show
from riata.formats.itf import encode_value
from riata.runtime import Spec
from riata.semantics.matching import as_key
from riata.validation import running, tracking
from riata.validation.compiled import search

SPEC = """EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANTS a, b, c
VARIABLES term, log, seen, net, slot
Nodes == {a, b, c}
Init == /\\ term \\in {[n \\in Nodes |-> t] : t \\in 0..1}
        /\\ log = [n \\in Nodes |-> <<>>]
        /\\ seen = [n \\in Nodes |-> {}]
        /\\ net = <<>>
        /\\ slot = [i \\in 0..1 |-> "free"]
Post(m) == net' = IF m \\in DOMAIN net THEN [net EXCEPT ![m] = 2] ELSE net @@ m :> 1
Take(m) == net' = IF net[m] = 2 THEN [net EXCEPT ![m] = 1]
                  ELSE [k \\in DOMAIN net \\ {m} |-> net[k]]
Send(n, to) == /\\ Cardinality(DOMAIN net) < 3
               /\\ Post([to |-> to, term |-> term[n], seen |-> seen[n] \\cup {n}])
               /\\ UNCHANGED <<term, log, seen, slot>>
Recent(s) == IF Len(s) < 2 THEN s ELSE Tail(s)
Learn(n, m) == /\\ seen' = [seen EXCEPT ![n] = m.seen]
               /\\ log' = [log EXCEPT ![n] = Append(Recent(@), <<m.term, m.seen>>)]
               /\\ UNCHANGED term
Catch(n, m) == term' = [term EXCEPT ![n] = m.term] /\\ UNCHANGED <<log, seen>>
Receive(n, m) == /\\ m.to = n /\\ Take(m) /\\ UNCHANGED slot
                 /\\ IF m.term > term[n] THEN Catch(n, m) ELSE Learn(n, m)
Tick(n) == \\E d \\in 1..2 : term' = [term EXCEPT ![n] = (@ + d) % 4]
                          /\\ UNCHANGED <<log, seen, net, slot>>
Book(n) == slot' \\in [0..1 -> {"free", n}] /\\ UNCHANGED <<term, log, seen, net>>
Lose(n) == \\E m \\in DOMAIN net : m.to = n /\\ Take(m) /\\ UNCHANGED <<term, log, seen, slot>>
Next == \\E n \\in Nodes : \\/ Tick(n) \\/ Book(n) \\/ Lose(n)
                         \\/ \\E to \\in Nodes \\ {n} : Send(n, to)
                         \\/ \\E m \\in DOMAIN net : Receive(n, m)
Lonely == \\A n \\in Nodes : Cardinality(seen[n]) < 2
"""
CONFIG = "INIT Init\nNEXT Next\nCONSTANTS a = a b = b c = c"


def spelt(value, chance):
    """As a program might log it."""
    if chance.random() < 0.1:
        return encode_value(value)
    if isinstance(value, frozenset):
        return [spelt(item, chance) for item in chance.sample(sorted(value, key=show), len(value))]
    if isinstance(value, tuple):
        return [spelt(item, chance) for item in value]
    if not isinstance(value, Function):
        return value.name if isinstance(value, ModelValue) else value
    pairs = list(entries(value))
    if pairs[0][0] == 0 and chance.random() < 0.5:
        return [spelt(item, chance) for _, item in pairs]
    if isinstance(pairs[0][0], Function):
        return {"#map": [[spelt(each, chance) for each in pair] for pair in pairs]}
    return {as_key(key): spelt(item, chance) for key, item in chance.sample(pairs, len(pairs))}


def parts(key, value, chance):
    if isinstance(value, tuple | Function) and value and chance.random() < 0.3:
        for own, item in entries(value):
            yield from parts(f"{key}[{show(own)}]", item, chance)
    else:
        yield key, value


def thinned(step, chance, kept):
    found = [part for name, value in step.state.items() for part in parts(name, value, chance)]
    event = {"state": {key: spelt(v, chance) for key, v in found if chance.random() < kept}}
    if chance.random() < 0.9:
        name = "Receive" if step.action.name in ("Catch", "Learn") else step.action.name
        event["action"] = chance.choice([name, step.action.name])
    if chance.random() < 0.9:
        event["args"] = [
            spelt(a, chance) if chance.random() < 0.9 else "_" for a in step.action.args
        ]
    if event.get("action") == "Receive" and chance.random() < 0.5:
        event["args"] = {
            f"m.{key}": spelt(step.action.args[1][key], chance) for key in ("seen", "to")
        }
    return event | chance.choice([{}, {}, {"meta": [1.5e3, {"x": None}]}, {"at": "\u00e9\n"}])


def split(steps, events, chance, clocks):
    """Into a log for each node. The clocks allow at least the true order."""
    logs, known = {}, {name: {} for name in "abc"}
    for number, (step, event) in enumerate(zip(steps, events, strict=True)):
        node = step.action.args[0].name
        own, heard = known[node], known[chance.choice("abc")]
        own |= {name: max(count, own.get(name, 0)) for name, count in heard.items()}
        own[node] = own.get(node, 0) + 1
        clock = {"none": None, "logical": number // 3, "vector": dict(own)}[clocks]
        logs.setdefault(node, []).append(event | {"clock": clock})
    return list(logs.values())


def corrupt(logs, chance):
    log = chance.choice(logs)
    at = chance.randrange(len(log))
    other = chance.choice(chance.choice(logs))
    match chance.randrange(4):
        case 0 if len(log) > 1:
            del log[at]
        case 1:
            log.insert(at, log[at])
        case 2:
            log[at] = log[at] | {"action": other.get("action")}
        case _:
            log[at] = log[at] | {"state": log[at]["state"] | other["state"]}


@pytest.fixture(scope="module")
def spec_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("gossip") / "Gossip.tla"
    path.write_text(f"---- MODULE Gossip ----\n{SPEC}====\n")
    path.with_suffix(".cfg").write_text(CONFIG)
    return path


@pytest.fixture
def on_both(tmp_path, monkeypatch):
    """The window is short and values are recycled often, so that short logs meet every bound."""
    monkeypatch.setattr(tracking, "WINDOW", 4)
    monkeypatch.setattr(tracking, "MAX_WINDOW", 7)
    monkeypatch.setattr(tracking, "MAX_STORED", 60)
    monkeypatch.setattr(search, "HEAP_BYTES", 0)
    monkeypatch.setattr("riata.validation.rejection.told", lambda found, *_: found)

    def on_both(spec, logs):
        paths = [tmp_path / f"{number}.ndjson" for number in range(len(logs))]
        for path, log in zip(paths, logs, strict=True):
            path.write_text("\n\n".join(map(json.dumps, log)))
        one, other = (spec.validate(*paths, engine=e) for e in ("interpreted", "compiled"))
        assert (other.verdict, other.events, other.error and other.error.message) == (
            one.verdict,
            one.events,
            one.error and one.error.message,
        )
        assert other.unobserved == one.unobserved
        assert other.trace == one.trace or spec._rules.hidden  # Then either may find a shorter way.
        return one

    return on_both


@pytest.mark.parametrize("seed", range(8))
def test_no_sound_log_is_rejected_and_the_engines_agree(spec_file, on_both, seed):
    chance, traces = random.Random(seed), []
    options = {"engine": "interpreted", "workers": 1, "max_run": 1, "length": 14, "seed": seed}
    simulate(spec_file, invariants=[], on_behaviour=traces.append, **options)
    hidden = ["Lose"] * (seed % 2)
    steps = [step for step in traces[0].steps[1:] if step.action.name not in hidden]
    events = [thinned(step, chance, chance.choice([1, 0.7, 0.4])) for step in steps]
    clocks = [None, "none", "logical", "vector"][seed // 2 % 4]
    logs = split(steps, events, chance, clocks) if clocks else [events]
    spec = Spec(spec_file, hidden=hidden)
    assert on_both(spec, logs).verdict is Verdict.OK
    bounded = Spec(spec_file, hidden=hidden, invariants=["Lonely"], max_states=4, max_hidden=1)
    on_both(bounded, logs)
    for _ in range(2):
        corrupt(logs, chance)
        assert on_both(spec, logs).verdict in (Verdict.OK, Verdict.VIOLATION)


COUNTER = """VARIABLES x, s
Init == x \\in 0..3 /\\ s = {}
Add(n) == x' = x + n /\\ UNCHANGED s
Pick == s' \\subseteq 1..50 /\\ UNCHANGED x
Jump == x' \\in 1..10^12 /\\ x' % 2 = 0 /\\ UNCHANGED s
Stay == UNCHANGED <<x, s>>
Divide == x' = 6 \\div x /\\ UNCHANGED s
Next == Pick \\/ Jump \\/ Stay \\/ Divide \\/ \\E n \\in {m \\in Nat : m % 2 = 0} : Add(n)"""


def test_what_is_logged_is_chosen_without_listing_the_set(spec_of, on_both, event):
    spec = spec_of(COUNTER)
    log = [event("Add", 10**30, x=10**30), event("Pick", s=[50, 2]), event("Jump", x=10**12)]
    assert on_both(spec, [log]).verdict is Verdict.OK
    for wrong in (event("Add", 3), event("Pick", s=[51]), event("Jump", x=7), event("Jump", x="a")):
        assert on_both(spec, [[*log, wrong]]).error.span.line == 7


def test_a_fault_of_the_spec_is_worded_by_the_evaluator(spec_of, on_both, event):
    result = on_both(spec_of(COUNTER), [[event("Stay", x=0), event("Divide")]])
    assert (result.verdict, len(result.trace.steps)) == (Verdict.ERROR, 2)


def test_a_hasty_search_that_fails_is_made_again(spec_of, on_both, event):
    steps = "A == x' = x /\\ y' \\in 0..9\nInit == x \\in 1..9 /\\ y = 0"
    spec, idle = spec_of(f"VARIABLES x, y\n{steps}\nNext == A"), [event("A")] * 10
    assert on_both(spec, [[*idle, event("A", x=9)]]).verdict is Verdict.OK
    assert on_both(spec, [[*idle, event("A", x=10)]]).verdict is Verdict.VIOLATION


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_a_search_that_is_stopped_says_where_it_was_stuck(spec_of, event, engine, monkeypatch):
    serve = running.LogRun._serve

    def until_stuck(run, timeout):
        while not (run._search and run._search.accepted == 30):
            serve(run, 0.05)
        return serve(run, 0.3)

    monkeypatch.setattr(running.LogRun, "_serve", until_stuck)
    monkeypatch.setattr(running, "_NOTICES_WITHIN", 600)
    spec = spec_of(
        "VARIABLES s, n\nInit == s = <<>> /\\ n = 0\n"
        "Next == n' = n + 1 /\\ \\E v \\in 0..9 : s' = Append(s, v)",
        max_states=10**9,
    )
    result = spec.validate([*[event("Next")] * 30, event("Next", n=0)], engine=engine)
    assert (result.verdict, result.stopped, result.events) == (Verdict.UNKNOWN, Stop.TIMEOUT, 30)
    assert result.error.message.startswith("no behaviour was found for event 31, but the search")
    assert "n is 0, but Next gives 31" in result.error.notes


def test_the_compiled_engine_takes_over_a_stream(spec_of, event, monkeypatch):
    monkeypatch.setattr(running, "COMPILE_AFTER", 0)
    taken_over, run = [], search.CompiledSearch.run
    monkeypatch.setattr(search.CompiledSearch, "run", lambda *a: taken_over.append(1) or run(*a))

    def events():
        x = 0
        while not taken_over:
            yield event("Add", 2, x=(x := x + 2))
        taken_over.append(x // 2)
        yield event("Add", 2, x=x + 3 + 4)

    result = spec_of(COUNTER).validate(events(), timeout=600)
    assert (result.verdict, result.engine) == (Verdict.VIOLATION, "compiled")
    assert result.events == taken_over[-1]


def test_a_short_log_builds_nothing(lock, event, monkeypatch):
    monkeypatch.setattr(running, "COMPILE_AFTER", 60)
    monkeypatch.setattr(search, "Builder", None)
    assert lock.validate([event("Acquire", "ann")] + [event("Release", "bob")] * 500)
