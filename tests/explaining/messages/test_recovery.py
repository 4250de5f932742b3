"""Messages are found in a trace that comes without its spec."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from explaining.messages.chatter import chatter, record, trace

import riata
from riata.core.diagnostics import RiataError
from riata.core.trace import Action, Step
from riata.core.values import FALSE, TRUE, Function, ModelValue, function
from riata.explaining.messages import Choices, Fate, Selector, recover

A, B, C = map(ModelValue, "abc")
NONE = frozenset()


def arrows(talk):
    return [
        (m.sender, m.receiver, m.sent, m.receipts[0][1] if m.receipts else None)
        for m in talk.messages
    ]


@pytest.mark.parametrize("form", ["set", "bag", "from-to", "to-from", "pairs", "inbox"])
@pytest.mark.parametrize("seed", range(3))
def test_every_shape_of_network(form, seed):
    made, truth = chatter(form, seed=seed)
    talk = recover(made)
    assert Counter(arrows(talk)) == Counter(truth)
    assert talk.lanes == ("n1", "n2", "n3", "n4", "n5")
    assert {m.label for m in talk.messages} == {"ping", "vote", "append-entries-response"}


def test_duplicates_losses_and_pending_messages():
    m = record(kind="hi", p=A, q=B)
    steps = [(0, 0, 0), (1, 0, 1), (1, 0, 2), (1, 0, 3), (1, 0, 2), (1, 1, 1)]
    talk = recover(trace(*({"n": {A: a, B: b}, "net": {m: copies}} for a, b, copies in steps)))
    assert [(m.sender, m.receiver, m.fate, m.duplicate) for m in talk.messages] == [
        ("a", "b", Fate.LOST, False),
        ("a", "b", Fate.DELIVERED, True),
        ("a", "b", Fate.PENDING, True),
    ]


@pytest.mark.parametrize(
    "slot",
    [
        lambda full: record(kind="hi") if full else "none",
        lambda full: {"up": TRUE if full else FALSE, "v": record(kind="hi") if full else ()},
    ],
)
def test_one_slot_channels(slot):
    steps = [(0, 0, False), (1, 0, True), (1, 1, False)]
    made = trace(*({"n": {A: a, B: b}, "c": {A: slot(False), B: slot(f)}} for a, b, f in steps))
    assert arrows(recover(made)) == [("a", "b", 1, 2)]


def test_a_log_and_a_set_of_nodes_are_not_channels():
    entry = record(term=1, by=A)
    made = trace(
        {"pc": {A: 0, B: 0}, "log": {A: [], B: []}, "inside": NONE},
        {"pc": {A: 1, B: 0}, "log": {A: [entry], B: []}, "inside": frozenset([A])},
        {"pc": {A: 1, B: 1}, "log": {A: [entry], B: [entry]}, "inside": frozenset([A, B])},
        {"pc": {A: 2, B: 1}, "log": {A: [], B: [entry]}, "inside": frozenset([B])},
    )
    assert recover(made).messages == ()


def test_a_record_of_the_last_operation_is_not_a_channel():
    made = trace({"last": "none"}, {"last": {"op": "put"}}, {"last": {"op": "get"}})
    assert recover(made).messages == ()


def test_a_handshake_is_received_even_if_nothing_else_changes():
    steps = [("x", 0, 0), ("y", 1, 0), ("y", 1, 1), ("y", 0, 1)]
    made = trace(*({"c": {"v": v, "r": r, "a": a}, "other": 0} for v, r, a in steps))
    assert [arrow[2:] for arrow in arrows(recover(made))] == [(1, 2), (3, None)]


def test_a_loss_in_the_step_that_closes_a_loop(repository):
    examples = repository / "examples"
    result = riata.check(
        examples / "Courier.tla", config=examples / "CourierWeak.cfg", engine="interpreted"
    )
    assert {m.fate for m in recover(result.trace).messages} == {Fate.LOST}


def test_fields_that_swap_roles_between_request_and_reply(repository, write_spec):
    spec = write_spec(
        "EXTENDS Register\nLate == finished = Blank",
        "SPECIFICATION Spec CONSTANTS Server = {s, t, u} Clients = 1 MaxOps = 1 INVARIANT Late",
    )
    talk = recover(riata.check(spec, lib=[repository / "examples"], engine="interpreted").trace)
    assert talk.lanes == ("1", "s", "t", "u")
    to_u = [(m.label, m.sender, m.fate) for m in talk.messages if m.receiver == "u"]
    assert to_u == [("query", "1", Fate.LOST), ("store", "1", Fate.PENDING)]
    replies = [(m.label, m.sender) for m in talk.messages if m.receiver == "1" and m.receipts]
    assert replies == [("answer", "s"), ("answer", "t"), ("ack", "s"), ("ack", "t")]


@pytest.mark.parametrize(("kind", "fate"), [("hi", Fate.LOST), ("vote", Fate.DELIVERED)])
def test_a_count_of_losses_is_no_effect_but_a_tally_is(kind, fate):
    one, two = (frozenset([record(kind=each, p=A, q=B)]) for each in ("hi", kind))
    steps = [(0, 0, NONE, 0), (1, 0, one, 0), (1, 1, NONE, 0), (2, 1, two, 0), (2, 1, NONE, 1)]
    made = trace(*({"n": {A: a, B: b}, "net": net, "count": c} for a, b, net, c in steps))
    assert [m.fate for m in recover(made).messages] == [Fate.DELIVERED, fate]


def test_nodes_named_only_in_the_pairs_that_index_channels():
    steps = [(0, [], []), (1, [record(t="timer")], [record(t="ask")]), (2, [], [record(t="ask")])]
    made = trace(
        *({"n": {"a": a, "b": 0}, "net": {("a", "a"): x, ("a", "b"): y}} for a, x, y in steps)
    )
    assert arrows(recover(made)) == [("a", "a", 1, 2), ("a", "b", 1, None)]


def test_alternating_bit_has_two_parties_and_both_directions():
    state = {"out": [], "back": [], "a": 1, "b": 0}
    steps = [state]
    for bit in (1, 0):
        for action, change in [
            ("ASnd", {"out": [["d", bit]]}),
            ("BRcv", {"out": [], "b": bit}),
            ("BSnd", {"back": [bit]}),
            ("ARcv", {"back": [], "a": 1 - bit}),
        ]:
            state = state | change
            steps.append((Action(action, ()), state))
    a, b = "(A)", "(B)"
    assert arrows(recover(trace(*steps))) == [
        (a, b, 1, 2),
        (b, a, 3, 4),
        (a, b, 5, 6),
        (b, a, 7, 8),
    ]


@pytest.mark.parametrize("receivers", [NONE, frozenset([B]), frozenset([B, C])])
def test_a_set_of_receivers_is_not_a_lane(receivers):
    steps = [(0, NONE, "no"), (1, frozenset([record(kind="hi")]), "no"), (1, NONE, "yes")]
    made = trace(*({"n": {A: a, B: 0, C: 0}, "net": net, "seen": s} for a, net, s in steps))
    talk = recover(made, None, Choices(receiver=Selector("--to", "Peers", lambda *_: receivers)))
    assert set(talk.lanes) - {"(other)"} == {"a", "b", "c"}


def test_an_option_is_refused_where_there_is_no_channel():
    made = trace({"n": {A: 0, B: 0}, "token": A}, {"n": {A: 1, B: 0}, "token": B})
    assert arrows(recover(made)) == [("a", "b", 1, None)]
    with pytest.raises(RiataError, match="--label does not apply"):
        recover(made, None, Choices(label=Selector("--label", "m.kind", lambda *_: None)))


def annotated(*channels):
    return {"messages_json": json.dumps(channels), "lane_order_json": '["z", "a"]'}


def test_tlsd_input_with_a_message_replaced_in_one_step():
    one, two = ([[["a", 1], ["z", 2], {"m": word}]] for word in ("one", "two"))
    talk = recover(trace(annotated([]), annotated(one), annotated([], two)))
    assert talk.lanes == ("z 2", "a 1")
    assert arrows(talk) == [("a 1", "z 2", 1, 2), ("a 1", "z 2", 2, None)]


@pytest.mark.parametrize("text", ["[", "3", "[3]", "[[[1, 2, 3]]]"])
def test_malformed_tlsd_input_names_its_step(text):
    with pytest.raises(RiataError, match="`messages_json` in step 1"):
        recover(trace(annotated(), {"messages_json": text}))


def renamed(made):
    """Every variable, field and action gets a new name, which also reverses their order."""

    def new(name):
        return "".join(chr(ord("z") - ord(letter) % 26) for letter in name) + str(len(name))

    def rename(value):
        if isinstance(value, Function):
            entries = reversed(list(value.mapping.items()))
            return function({new(k) if type(k) is str else k: rename(v) for k, v in entries})
        return type(value)(map(rename, value)) if type(value) in (tuple, frozenset) else value

    steps = [
        Step(
            {new(name): rename(value) for name, value in reversed(step.state.items())},
            step.action and Action(new(step.action.name), step.action.args),
        )
        for step in made.steps
    ]
    return replace(made, variables=tuple(steps[0].state), steps=tuple(steps))


def scripted(init, *actions):
    """An invariant that fails once the spec has taken these actions in turn."""
    steps = " /\\ ".join(f'(TLCGet("level") = {n} => {a})' for n, a in enumerate(actions, 1))
    return (
        f'Begin == {init}\nScript == TLCGet("level") <= {len(actions)} /\\ {steps}\n'
        f'Late == TLCGet("level") <= {len(actions)}'
    )


LEADER = "leader"
ACCEPTORS = "a1 = a1 a2 = a2 Acceptor = {a1, a2, a3}"
QUORUMS = "{{a1, a2}, {a1, a3}, {a2, a3}}"
EXAMPLES = {
    "Paxos": (
        "Paxos",
        "EXTENDS Paxos, TLC\nCONSTANTS a1, a2, v\nB == 0..1\n"
        + scripted(
            "Init",
            *("Phase1a(0)", "Phase1b(a1)", "Phase1a(1)", "Phase1b(a2) /\\ maxBal'[a2] = 1"),
            *("Phase1b(a1)", "Phase2a(1, v)", "Phase2b(a1)"),
        ),
        f"{ACCEPTORS} v = v Value = {{v}} Quorum = {QUORUMS} None = None "
        "Ballot <- B Ballot <-[Voting] B NEXT Next",
        [
            (LEADER, 1, [("a1", 2)]),
            ("a1", 2, []),
            (LEADER, 3, [("a2", 4), ("a1", 5)]),
            ("a2", 4, [(LEADER, 6)]),
            ("a1", 5, [(LEADER, 6)]),
            (LEADER, 6, [("a1", 7)]),
            ("a1", 7, []),
        ],
    ),
    "PaxosCommit": (
        "transaction_commit",
        "EXTENDS PaxosCommit, TLC\nCONSTANTS a1, a2, r1, r2\n"
        + scripted(
            "PCInit",
            *(
                "RMPrepare(r1)",
                "Phase2b(a1)",
                "RMPrepare(r2)",
                "Phase2b(a2) /\\ aState'[r1] # aState[r1]",
            ),
            *(f"Phase2b({a}) /\\ aState'[r2] # aState[r2]" for a in ("a1", "a2")),
            *("Decide", "RMRcvCommitMsg(r2)", "RMRcvCommitMsg(r1)"),
        ),
        f"{ACCEPTORS} r1 = r1 r2 = r2 RM = {{r1, r2}} Majority = {QUORUMS} "
        "Ballot = {0, 1} NEXT PCNext",
        [
            ("r1", 1, [("a1", 2), ("a2", 4)]),
            ("a1", 2, [(LEADER, 7)]),
            ("r2", 3, [("a1", 5), ("a2", 6)]),
            ("a2", 4, [(LEADER, 7)]),
            ("a1", 5, [(LEADER, 7)]),
            ("a2", 6, [(LEADER, 7)]),
            (LEADER, 7, [("r2", 8), ("r1", 9)]),
        ],
    ),
    "EWD840": (
        "ewd840",
        "EXTENDS EWD840, TLC\n"
        + scripted(
            'Init /\\ tpos = 0 /\\ \\A i \\in Node : active[i] = (i = 1) /\\ color[i] = "white"',
            *("InitiateProbe", "PassToken(2)", "SendMsg(1) /\\ active'[2]", "Deactivate(1)"),
            *("PassToken(1)", "InitiateProbe"),
        ),
        "N = 3 NEXT Next",
        [
            ("0", 1, [("2", 2)]),
            ("2", 2, [("1", 5)]),
            ("1", 3, [("2", 3)]),
            ("1", 5, [("0", 6)]),
            ("0", 6, []),
        ],
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_published_protocols_under_any_names(name, suites, write_spec):
    folder, body, config, expected = EXAMPLES[name]
    specs = suites / "examples/specs" / folder
    rest = "INIT Begin ACTION_CONSTRAINT Script INVARIANT Late CHECK_DEADLOCK FALSE"
    spec = write_spec(body, f"CONSTANTS {config} {rest}", "Scripted")
    result = riata.check(spec, lib=[specs], engine="interpreted")
    assert result.trace, result.error

    def lane(name):
        return LEADER if name.startswith("(") else name

    def found(*given):
        return [
            (lane(m.sender), m.sent, [(lane(node), step) for node, step in m.receipts])
            for m in recover(*given).messages
        ]

    if name == "PaxosCommit":
        assert found(result.trace, result.footprints) == expected
        # `Decide` repeats nothing of the votes, so only the spec shows that it read them.
        expected = [(*row[:2], [r for r in row[2] if r[0] != LEADER]) for row in expected]
    assert found(result.trace) == expected
    if name == "PaxosCommit":
        expected[-1] = (LEADER, 7, [])  # Only the name of `RMRcvCommitMsg` shows what it reads.
    assert found(renamed(result.trace)) == expected


@pytest.mark.parametrize(("sender", "receiver"), [("from", "to"), ("src", "dst")])
@pytest.mark.parametrize("node", [str, ModelValue])
def test_nodes_that_only_the_messages_name(sender, receiver, node):
    def net(kind, source, target):
        return frozenset([record(type=kind, **{sender: node(source), receiver: node(target)})])

    talk = recover(
        trace(
            {"order": 0, "charges": 0, "net": NONE},
            {"order": 1, "charges": 0, "net": net("charge", "shop", "bank")},
            {"order": 1, "charges": 1, "net": net("receipt", "bank", "shop")},
            {"order": 2, "charges": 1, "net": NONE},
        )
    )
    assert arrows(talk) == [("shop", "bank", 1, 2), ("bank", "shop", 2, 3)]
    assert [m.label for m in talk.messages] == ["charge", "receipt"]


def test_nodes_that_are_records_and_join_during_the_trace():
    old, new = record(host=A, disk=0), record(host=A, disk=1)
    ask = frozenset([record(type="join", source=new, dest=old)])
    made = trace(
        {"role": {old: "leader"}, "net": NONE},
        {"role": {old: "leader", new: "new"}, "net": ask},
        {"role": {old: "adding", new: "new"}, "net": NONE},
    )
    assert arrows(recover(made)) == [("[disk=1 host=a]", "[disk=0 host=a]", 1, 2)]
