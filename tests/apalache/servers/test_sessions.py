"""Exploring a spec over JSON-RPC."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from apalache.servers.running import HOST, encoded, eventually, module, request, started
from apalache_rpc import client as theirs

SHELF = module(
    r"""VARIABLES
\* @type: Int;
n,
\* @type: Int -> <<Str, Bool>>;
shelf
Init == n \in 0..1 /\ shelf = [i \in {1} |-> <<"a", TRUE>>]
Up == more :: n' = n + 2 /\ UNCHANGED shelf
Down == n > 1 /\ n' = n - 1 /\ UNCHANGED shelf
Next == Up \/ Down
Small == n < 3
Rising == n' > n
Pair == <<n, "n">>"""
)
ROLES = {"invariants": ["Small", "Rising"], "exports": ["Pair"]}
# No solver can show that a sum of two positive cubes is never a cube.
HARD = module(
    r"""VARIABLES a, b, c
Init == a \in Nat /\ b \in Nat /\ c \in Nat /\ a > 0 /\ b > 0 /\ a*a*a + b*b*b = c*c*c
Next == UNCHANGED <<a, b, c>>"""
)


def big(number):
    return {"#bigint": str(number)}


def take(call, transition):
    assert call("assumeTransition", transitionId=transition)["status"] == "ENABLED"
    return call("nextStep")


def values(trace):
    return [int(state["n"]["#bigint"]) for state in trace["states"]]


@pytest.fixture
def shelf(server):
    with server.session(SHELF, **ROLES) as call:
        yield call


def test_apalaches_client_explores_and_rolls_back(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", HOST)
    (path := tmp_path / "Spec.tla").write_text(SHELF)
    with theirs.JsonRpcClient(HOST, server.port) as client:
        loaded = client.load_spec([str(path)], "Init", "Next", ["Small"], "Pair")
        assert [len(loaded[part]) for part in ("init", "next", "state", "action")] == [1, 2, 1, 0]
        assert isinstance(client.assume_transition(0), theirs.TransitionEnabled)
        start = client.next_step()
        assert isinstance(client.assume_transition(1), theirs.TransitionDisabled)
        assert isinstance(client.assume_transition(0), theirs.TransitionEnabled)
        client.next_step()
        assert values(client.check_invariants(1, 0).trace) == [1, 3]

        client.rollback(start)
        assert isinstance(client.check_invariants(1, 0), theirs.InvariantSatisfied)
        with client.sequence(strict=True) as steps:
            steps.assume_state({"n": big(0)})
            steps.assume_transition(0)
            steps.next_step()
            checked = steps.check_invariants(1, 0)
            found = steps.query(["TRACE", "OPERATOR"], operator="Pair")
        assert isinstance(checked.result, theirs.InvariantSatisfied)
        assert values(found.result["trace"]) == [0, 2]
        assert found.result["operatorValue"] == {"#tup": [big(2), "n"]}

        client.dispose_spec()
        with pytest.raises(theirs.JsonRpcError, match="-32404"):
            client.next_step()


def test_transitions_have_their_labels_and_names(shelf):
    assert shelf.spec["nextTransitions"] == [
        {"index": 0, "labels": ["more"], "name": "Up"},
        {"index": 1, "labels": [], "name": "Down"},
    ]


def test_a_state_is_written_and_read_by_its_type(shelf):
    take(shelf, 0)
    stocked = {"#map": [[big(1), {"#tup": ["a", True]}]]}
    assert shelf("assumeState", equalities={"shelf": stocked, "n": 1})["status"] == "ENABLED"
    assert shelf("assumeState", equalities={"n": big(0)})["status"] == "DISABLED"
    found = shelf("query", kinds=["STATE"])
    assert found["state"] == {"#meta": {"index": 0}, "n": big(1), "shelf": stocked}
    assert (found["trace"], found["operatorValue"]) == (None, None)


def test_an_action_invariant_is_about_the_assumed_transition(shelf):
    def status():
        return shelf("checkInvariant", invariantId=0, kind="ACTION")["invariantStatus"]

    take(shelf, 0)
    assert status() == "SATISFIED"
    shelf("assumeTransition", transitionId=0)
    assert status() == "SATISFIED"
    assert shelf("nextStep")["newStepNo"] == 2
    assert shelf("assumeTransition", transitionId=1, checkEnabled=False)["status"] == "UNKNOWN"
    assert status() == "VIOLATED"


def test_an_assumed_transition_does_not_yet_change_the_state(shelf):
    take(shelf, 0)
    shelf("assumeTransition", transitionId=0)
    assert shelf("assumeState", equalities={"n": big(1)})["status"] == "ENABLED"
    assert shelf("checkInvariant", invariantId=0)["invariantStatus"] == "SATISFIED"
    found = shelf("query", kinds=["TRACE", "OPERATOR"], operator="Pair")
    assert (values(found["trace"]), found["operatorValue"]["#tup"][0]) == ([1], big(1))
    shelf("nextStep")
    assert values(shelf("checkInvariant", invariantId=0)["trace"]) == [1, 3]


def test_next_model_lists_every_value_once(shelf):
    take(shelf, 0)
    answers = [shelf("nextModel", operator="Pair") for _ in range(3)]
    assert [(each["hasOld"], each["hasNext"]) for each in answers] == [
        ("TRUE", "TRUE"),
        ("TRUE", "FALSE"),
        ("FALSE", "FALSE"),
    ]
    assert {each["oldValue"]["#tup"][0]["#bigint"] for each in answers[:2]} == {"0", "1"}


def test_compact_keeps_only_the_last_state(shelf):
    take(shelf, 0)
    shelf("assumeState", equalities={"n": big(1)})
    take(shelf, 0)
    shelf("compact", snapshotId=0)
    take(shelf, 1)
    assert values(shelf("query", kinds=["TRACE"])["trace"]) == [3, 2]


def test_calls_in_order_stop_at_the_first_failure(shelf):
    methods = ["query", "loadSpec", "query"]
    calls = shelf("applyInOrder", calls=[{"method": method} for method in methods])["calls"]
    assert [(call["ok"], call["method"]) for call in calls] == [
        (True, "query"),
        (False, "loadSpec"),
    ]


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("assumeTransition", {"transitionId": 2}),
        ("assumeTransition", {"transitionId": -1}),
        ("assumeTransition", {"transitionId": "0"}),
        ("assumeTransition", {"transitionId": 0, "timeoutSec": -1}),
        ("assumeState", {"equalities": {"m": 1}}),
        ("assumeState", {"equalities": {"n": 0.5}}),
        ("checkInvariant", {"invariantId": 1}),
        ("checkInvariant", {"invariantId": 1, "kind": "ACTION"}),
        ("checkInvariant", {"invariantId": 0, "kind": "TRACE"}),
        ("query", {"kinds": ["OPERATOR"], "operator": "Nothing"}),
        ("rollback", {"snapshotId": 99}),
        ("applyInOrder", {"calls": 3}),
    ],
)
def test_bad_parameters_leave_the_session_usable(server, shelf, method, params):
    take(shelf, 0)
    assert server.error(method, sessionId=shelf.id, **params)[0] == -32602
    assert take(shelf, 0)["newStepNo"] == 2


@pytest.mark.parametrize(
    ("params", "code", "message"),
    [
        ({"sources": []}, -32602, "at least one"),
        ({"sources": ["?"]}, -32602, "base64"),
        ({"sources": encoded(module("A == B"))}, 255, "Spec.tla:3:6"),
        ({"sources": encoded(SHELF.replace("n + 2", 'n + "2"'))}, 120, "Spec.tla:9:"),
        ({"sources": encoded("{"), "format": "qnt"}, 150, "not valid JSON"),
        ({"sources": encoded(SHELF), "init": "Start"}, 255, "Start"),
    ],
)
def test_a_spec_that_does_not_load_leaves_nothing_open(server, params, code, message):
    found, text = server.error("loadSpec", **params)
    assert (found, message in text) == (code, True)
    assert not server.workers()


def test_a_counterexample_has_the_constants_that_break_the_invariant(server):
    body = (
        "CONSTANT N\nVARIABLE n\nSome == N \\in 1..9\nInit == n = N\nNext == n' = n\nOdd == n # 6"
    )
    with server.session(module(body), cinit="Some", invariants=["Odd"]) as call:
        take(call, 0)
        [state] = call("checkInvariant", invariantId=0)["trace"]["states"]
        assert (state["N"], state["n"]) == (big(6), big(6))


def test_sources_may_be_several_and_saved_on_windows(server):
    root = "\ufeff" + module("EXTENDS Part", "Root").replace("EXTENDS Integers\n", "")
    texts = [text.replace("\n", "\r\n") for text in (root, SHELF.replace("Spec", "Part"))]
    with server.session(*texts) as call:
        assert take(call, 0)["newStepNo"] == 1


def story(server, number):
    with server.session(SHELF.replace("n + 2", f"n + {number + 2}"), **ROLES) as call:
        start = take(call, 0)["snapshotId"]
        answers = []
        for first in (0, 1):
            call("assumeState", equalities={"n": big(first)})
            for transition in (0, 1, 0):
                answers += [take(call, transition), call("checkInvariant", invariantId=0)]
            answers.append(call("query", kinds=["TRACE"]))
            call("rollback", snapshotId=start)
        return json.dumps(answers).replace(call.id, "")


def test_eight_clients_at_once_get_the_answers_that_each_gets_alone(server):
    alone = [story(server, number) for number in range(8)]
    assert len(set(alone)) == 8
    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(story, [server] * 8, range(8))) == alone


def test_memory_returns_to_its_level_after_200_specs(server):
    def load(count):
        for number in range(count):
            text = module(f"VARIABLE n\nInit == n = {number}\nNext == n' = n")
            with server.session(text) as call:
                take(call, 0)
        return server.memory()

    level = load(5)
    assert load(200) < level + (2 << 20)
    assert not server.workers()


def test_open_specs_are_limited_and_idle_ones_are_disposed_of():
    with started("--max-specs", 1, "--idle", 2) as server:
        id = server.call("loadSpec", sources=encoded(SHELF))["sessionId"]
        assert server.error("loadSpec", sources=encoded(SHELF))[0] == -32000
        eventually(lambda: not server.workers())
        assert server.error("nextStep", sessionId=id)[0] == -32404
        assert server.call("loadSpec", sources=encoded(SHELF))["sessionId"] != id


def test_the_solver_gets_no_more_time_than_the_server_allows():
    with started("--timeout", 2) as server, server.session(HARD) as call:
        assert call("assumeTransition", transitionId=0, timeoutSec=10**6)["status"] == "UNKNOWN"
        assert call("rollback", snapshotId=0)["snapshotId"] == 0


def test_a_client_that_vanishes_during_a_call_loses_its_session(server):
    with server.session(HARD) as call:
        body = request("assumeTransition", sessionId=call.id, transitionId=0)
        [worker] = server.workers()
        idle = worker.cpu_times().user
        with server.connect() as connection:
            connection.request("POST", "/rpc", body)
            eventually(lambda: worker.cpu_times().user > idle + 0.05)
        eventually(lambda: not server.workers())


def test_a_crash_costs_only_its_own_session(server):
    with server.session(SHELF) as lost:
        [worker] = server.workers()
        with server.session(SHELF) as other:
            worker.kill()
            assert server.error("nextStep", sessionId=lost.id)[0] == -32000
            assert take(other, 0)["newStepNo"] == 1


def test_an_unknown_parameter_is_refused(server):
    text = module("VARIABLE\n  \\* @type: Int;\n  x\nInit == x = 0\nNext == x' = x\nInv == x = 1")
    code, message = server.error("loadSpec", sources=encoded(text), invariant=["Inv"])
    assert code == -32602 and "`invariant`" in message and "invariants" in message
    with server.session(text) as call:
        step = {"method": "assumeTransition", "params": {"transitionId": 0, "check": False}}
        [answer] = call("applyInOrder", calls=[step])["calls"]
        assert answer["error"]["code"] == -32602
