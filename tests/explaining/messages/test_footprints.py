"""With a spec, what each step read and wrote settles the channels, the ends and the receipts."""

from dataclasses import replace

import pytest

import riata
from riata.explaining.messages import Fate, recover


@pytest.fixture
def played(write_spec):
    """The conversations, with and without the spec, of a behaviour that takes these actions."""

    def play(body, *actions, constants="a = a b = b c = c"):
        script = " /\\ ".join(f'(TLCGet("level") = {n} => {a})' for n, a in enumerate(actions, 1))
        text = (
            f"EXTENDS Integers, Sequences, FiniteSets, TLC\nCONSTANTS a, b, c\nN == {{a, b, c}}\n"
            f'{body}\nScript == {script}\nLate == TLCGet("level") <= {len(actions) + 1}'
        )
        config = (
            f"CONSTANTS {constants} INIT Init NEXT Next ACTION_CONSTRAINT Script INVARIANT Late"
        )
        result = riata.check(write_spec(text, config), engine="interpreted")
        assert result.trace and len(result.trace.steps) == len(actions) + 2, result.error
        # The step that breaks the invariant need not follow the script.
        trace = replace(result.trace, steps=result.trace.steps[:-1])
        return recover(trace, result.footprints), recover(trace)

    return play


def arrows(talk):
    return [(m.sender, m.receiver, m.sent, list(m.receipts)) for m in talk.messages]


def test_a_quorum_shows_every_message_that_it_counted_and_no_other(played):
    body = """VARIABLES role, pool
Init == role = [n \\in N |-> "idle"] /\\ pool = {}
Votes == {m \\in pool : m.type = "vote"}
Vote(n, t) == /\\ \\A m \\in Votes : m.who # n
              /\\ role' = [role EXCEPT ![n] = "voted"]
              /\\ pool' = pool \\cup {[type |-> "vote", who |-> n, term |-> t]}
Win(n) == /\\ Cardinality({m \\in Votes : m.term = 2}) > 1
          /\\ role' = [role EXCEPT ![n] = "won"] /\\ UNCHANGED pool
Next == \\E n \\in N : Win(n) \\/ \\E t \\in 1..2 : Vote(n, t)"""
    talk, _ = played(body, "Vote(c, 1)", "Vote(a, 2)", "Vote(b, 2)", "Win(a)")
    assert arrows(talk) == [
        ("c", None, 1, []),
        ("a", None, 2, [("a", 4)]),
        ("b", None, 3, [("a", 4)]),
    ]
    assert not any(message.guessed for message in talk.messages)


BAG = """VARIABLES term, net
Init == term = [n \\in N |-> 0] /\\ net = <<>>
Ask(n, to, count) ==
    /\\ term' = [term EXCEPT ![n] = @ + 1]
    /\\ net' = net @@ ([type |-> "ask", p |-> n, q |-> to, t |-> term'[n]] :> count)
Learn == \\E m \\in DOMAIN net :
    net[m] > 0 /\\ m.t > term[m.q] /\\ term' = [term EXCEPT ![m.q] = m.t] /\\ UNCHANGED net
Take == \\E m \\in DOMAIN net :
    net[m] > 0 /\\ m.t <= term[m.q] /\\ net' = [net EXCEPT ![m] = 0] /\\ UNCHANGED term
Next == Learn \\/ Take \\/ \\E n, to \\in N, count \\in {-1, 1} : Ask(n, to, count)"""


def test_a_bag_keeps_zeros_and_marks_losses_and_a_message_may_be_read_before_it_is_taken(played):
    talk, _ = played(BAG, "Ask(a, b, 1)", "Ask(a, c, -1)", "Learn", "Take")
    assert arrows(talk) == [("a", "b", 1, [("b", 4)]), ("a", "c", 2, [])]
    assert talk.messages[0].looks == (("b", 3),)
    assert talk.messages[1].fate is Fate.LOST


def test_a_number_that_matches_a_node_by_chance_is_no_end(played):
    body = """VARIABLES seen, msgs
Init == seen = [n \\in N |-> 0] /\\ msgs = {}
Tell(n) == /\\ seen' = [seen EXCEPT ![n] = 1]
           /\\ msgs' = msgs \\cup {[type |-> "inv", sender |-> n, epoch |-> 2]}
Hear(n) == \\E m \\in msgs : seen' = [seen EXCEPT ![n] = m.epoch] /\\ UNCHANGED msgs
Next == \\E n \\in N : Tell(n) \\/ Hear(n)"""
    for talk in played(body, "Tell(1)", "Hear(2)", constants="a = 1 b = 2 c = 3"):
        assert arrows(talk) == [("1", None, 1, [("2", 2)])]


def test_state_that_a_server_keeps_for_each_client_is_the_servers(played):
    body = """VARIABLES wants, granted, net
Init == wants = [n \\in N |-> 0] /\\ granted = wants /\\ net = {}
M(type, n) == [type |-> type, clt |-> n]
Ask(n) == wants' = [wants EXCEPT ![n] = 1] /\\ net' = {M("ask", n)} /\\ UNCHANGED granted
Serve(n) == /\\ M("ask", n) \\in net /\\ net' = {M("ok", n)}
            /\\ granted' = [granted EXCEPT ![n] = 1] /\\ UNCHANGED wants
Use(n) ==
    M("ok", n) \\in net /\\ net' = {} /\\ wants' = [wants EXCEPT ![n] = 2] /\\ UNCHANGED granted
Next == \\E n \\in N : Ask(n) \\/ Serve(n) \\/ Use(n)"""
    for talk in played(body, "Ask(b)", "Serve(b)", "Use(b)"):
        assert arrows(talk) == [
            ("b", "(Serve)", 1, [("(Serve)", 2)]),
            ("(Serve)", "b", 2, [("b", 3)]),
        ]


def test_a_message_that_passes_from_an_outbox_to_the_network_is_one_message(played):
    body = """VARIABLES n, outbox, net
Init == n = [p \\in N |-> 0] /\\ outbox = [p \\in N |-> {}] /\\ net = {}
Put(p, q) == /\\ n' = [n EXCEPT ![p] = 1] /\\ UNCHANGED net
             /\\ outbox' = [outbox EXCEPT ![p] = @ \\cup {[src |-> p, dst |-> q]}]
Flush(p) == net' = net \\cup outbox[p] /\\ outbox' = [outbox EXCEPT ![p] = {}] /\\ UNCHANGED n
Get == \\E m \\in net : net' = net \\ {m} /\\ n' = [n EXCEPT ![m.dst] = 2] /\\ UNCHANGED outbox
Next == Get \\/ \\E p, q \\in N : Put(p, q) \\/ Flush(p)"""
    for talk in played(body, "Put(a, b)", "Flush(a)", "Get", "Put(b, c)"):
        assert arrows(talk) == [("a", "b", 1, [("b", 3)]), ("b", "c", 4, [])]


def test_a_queue_runs_one_way_whatever_the_order_of_the_arguments(played):
    body = """VARIABLES up, chan
Init == up = [p \\in N |-> 0] /\\ chan = [p \\in N |-> [q \\in N |-> <<>>]]
Join(boss, p) == /\\ up' = [up EXCEPT ![boss] = 1, ![p] = 1]
                 /\\ chan' = [chan EXCEPT ![p][boss] = Append(@, [type |-> "hello"])]
Greet(p, q) == /\\ chan[q][p] # <<>> /\\ up' = [up EXCEPT ![p] = @ + 1]
               /\\ chan' = [chan EXCEPT ![q][p] = Tail(@), ![p][q] = Append(@, [type |-> "hi"])]
Next == \\E p, q \\in N : p # q /\\ (Join(p, q) \\/ Greet(p, q))"""
    for talk in played(body, "Join(a, b)", "Greet(a, b)", "Greet(b, a)"):
        assert [arrow[:3] for arrow in arrows(talk)] == [
            ("b", "a", 1),
            ("a", "b", 2),
            ("b", "a", 3),
        ]


def test_logs_and_histories_are_no_channels_and_values_are_no_lanes(played):
    body = """VARIABLES entries, acked, events
Init == entries = [p \\in N |-> <<>>] /\\ acked = [v \\in {"v1", "v2"} |-> FALSE] /\\ events = {}
Write(p, v) == /\\ entries' = [entries EXCEPT ![p] = Append(@, [type |-> "put", value |-> v])]
               /\\ acked' = [acked EXCEPT ![v] = TRUE]
               /\\ events' = events \\cup {[type |-> "wrote", from |-> p, value |-> v]}
Copy(p, q) == /\\ entries[q] # <<>> /\\ UNCHANGED <<acked, events>>
              /\\ entries' = [entries EXCEPT ![p] = Append(@, Head(entries[q]))]
Next == \\E p, q \\in N : Copy(p, q) \\/ \\E v \\in DOMAIN acked : Write(p, v)"""
    talk, _ = played(body, 'Write(a, "v1")', "Copy(b, a)", 'Write(b, "v2")')
    assert talk.messages == ()
    assert talk.lanes == ("a", "b", "c")
    assert [turn.actor for turn in talk.turns] == [None, "a", "b", "b"]


def test_a_trace_that_ends_in_an_error_has_footprints_too(write_spec):
    spec = write_spec(
        "EXTENDS Integers\nVARIABLE x\nInit == x = 1\nNext == x' = 1 \\div x - 1",
        "INIT Init NEXT Next",
    )
    result = riata.check(spec, engine="interpreted")
    assert result.error and result.footprints.steps[1].writes == (("x",),)


def test_a_message_that_is_read_in_one_step_and_cleared_in_the_next_is_not_lost(played):
    body = """VARIABLES got, msg
Init == got = [p \\in N |-> 0] /\\ msg = [p \\in N |-> <<>>]
Put(p, q) == got' = [got EXCEPT ![p] = 9] /\\ msg' = [msg EXCEPT ![q] = [v |-> 1]]
Read(p) == msg[p] # <<>> /\\ got' = [got EXCEPT ![p] = msg[p].v] /\\ UNCHANGED msg
Clear(p) == got[p] = 1 /\\ got' = [got EXCEPT ![p] = 2] /\\ msg' = [msg EXCEPT ![p] = <<>>]
Next == \\E p \\in N : Read(p) \\/ Clear(p) \\/ \\E q \\in N : Put(p, q)"""
    for talk in played(body, "Put(a, b)", "Read(b)", "Clear(b)"):
        assert arrows(talk) == [("a", "b", 1, [("b", 3)])]


def test_a_node_that_keeps_what_it_receives_receives_each_message_once(played):
    body = """VARIABLES heard, pc, sent
Init == heard = [p \\in N |-> {}] /\\ pc = [p \\in N |-> 0] /\\ sent = {}
Say(p) == pc' = [pc EXCEPT ![p] = 1] /\\ sent' = sent \\cup {<<p, "echo">>} /\\ UNCHANGED heard
Hear(p, n) == /\\ \\E new \\in SUBSET sent : new = sent /\\ heard' = [heard EXCEPT ![p] = new]
              /\\ pc' = [pc EXCEPT ![p] = n] /\\ UNCHANGED sent
Decide(p) == Hear(p, 3) /\\ pc[p] = 2
Next == \\E p \\in N : Say(p) \\/ Hear(p, 2) \\/ Decide(p)"""
    for talk in played(body, "Say(a)", "Hear(a, 2)", "Hear(b, 2)", "Decide(b)"):
        assert arrows(talk) == [("a", None, 1, [("a", 2), ("b", 3)])]
