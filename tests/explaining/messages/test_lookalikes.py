"""What specs keep beside their network, and which of it is a channel too."""

import pytest
from explaining.messages.chatter import record, trace

from riata.core.trace import Action
from riata.core.values import ModelValue
from riata.explaining.messages import recover

A, B = map(ModelValue, "ab")
ASK = record(type="ask", source=A, dest=B)
TELL = record(type="tell", source=B, dest=A)


def arrows(*states):
    return [
        (m.sender, m.receiver, m.sent, list(m.receipts)) for m in recover(trace(*states)).messages
    ]


def of(*elements):
    return frozenset(elements)


def exchange(**others):
    """a asks, b answers, and a takes the answer. Each of `others` has a value for each state."""
    columns = {
        "n": [{A: a, B: b} for a, b in ((0, 0), (1, 0), (1, 1), (2, 1))],
        "messages": [of(), of(ASK), of(TELL), of()],
        **others,
    }
    return [{name: column[step] for name, column in columns.items()} for step in range(4)]


@pytest.mark.parametrize(
    "beside",
    [
        {"messages_done": [of(), of(), of(ASK), of(ASK, TELL)]},
        {"messages_last_discard": [of(), of(), of(ASK), of(TELL)]},
        {"msg": [{A: a, B: b} for a, b in ((0, 0), (0, 0), (0, ASK), (TELL, ASK))]},
        {"request": [{A: a, B: 0} for a in (0, ASK, ASK, 0)]},
        {"values_sent": [of(), of("v1"), of("v1"), of("v1")]},
        {"responses": [of(), of(), of(), of(record(ok=1))]},
    ],
    ids=lambda beside: next(iter(beside)),
)
def test_records_of_messages_are_no_channels(beside):
    assert arrows(*exchange(**beside)) == [("a", "b", 1, [("b", 2)]), ("b", "a", 2, [("a", 3)])]


def test_a_reply_is_from_the_node_that_signs_it_whatever_state_it_writes():
    join = record(type="join", source=A, dest="boss")
    welcome = record(type="welcome", source="boss", dest=A)
    rows = [(0, 0, of()), (1, 0, of(join)), (1, 1, of(welcome)), (2, 1, of()), (2, 2, of())]
    states = [{"own": {A: a, B: 0}, "roll": {A: r, B: 0}, "net": net} for a, r, net in rows]
    assert arrows(*states) == [("a", "boss", 1, [("boss", 2)]), ("boss", "a", 2, [("a", 3)])]
    assert recover(trace(*states)).turns[4].actor == "boss"


def test_messages_that_are_only_counted():
    rows = [(0, 0, 0), (1, 0, 1), (2, 0, 2), (2, 1, 1)]
    states = [{"n": {A: a, B: b}, "pending": {A: 0, B: count}} for a, b, count in rows]
    assert arrows(*states) == [("a", "b", 1, [("b", 3)]), ("a", "b", 2, [])]


def test_a_count_that_only_its_owner_changes_is_no_channel():
    rows = [(0, 0), (1, 1), (2, 0)]
    assert not arrows(*({"n": {A: a, B: 0}, "pending": {A: count, B: 0}} for a, count in rows))


def test_a_message_that_ages_is_one_message():
    young, old = (of(record(fSrc=A, fDst=B, age=age)) for age in (0, 1))
    rows = [(0, 0, of()), (1, 0, young), (1, 0, old), (1, 1, of())]
    states = [{"n": {A: a, B: b}, "x": net} for a, b, net in rows]
    assert arrows(*states) == [("a", "b", 1, [("b", 3)])]


def test_of_two_parties_that_index_nothing_each_hears_from_the_other():
    down, up = of(record(dst="client", seq=1)), of(record(dst="server", ack=1))
    rows = [(0, 0, 0, of()), (1, 0, 0, down), (1, 1, 0, of()), (1, 1, 0, up), (1, 1, 1, of())]
    states = [{"tx": tx, "rx": rx, "acked": acked, "net": net} for tx, rx, acked, net in rows]
    assert [arrow[:2] for arrow in arrows(*states)] == [("server", "client"), ("client", "server")]


def test_no_receipt_is_guessed_for_an_action_that_also_runs_without_a_message():
    note = of(record(type="note", source=A, dest=B, term=1))
    rows = [("Reset", 1, 0, of()), ("Note", 2, 0, note), ("Reset", 2, 1, note)]
    steps = [(Action(name), {"n": {A: a, B: b}, "net": net}) for name, a, b, net in rows]
    assert arrows({"n": {A: 0, B: 0}, "net": of()}, *steps) == [("a", "b", 2, [])]


def test_a_bag_whose_counts_fall_below_zero_delivers_a_message_again():
    rows = [(0, 0, {}), (1, 0, {ASK: 1}), (1, 1, {ASK: 0}), (1, 2, {ASK: -1}), (1, 3, {ASK: -2})]
    states = [{"n": {A: a, B: b}, "net": net} for a, b, net in rows]
    assert arrows(*states) == [("a", "b", 1, [("b", 2), ("b", 3), ("b", 4)])]


def test_a_node_that_crosses_itself_off_a_message_leaves_it_to_the_others():
    c = ModelValue("c")
    both, one, none = (of(record(source=A, dest=of(*to))) for to in ((B, c), (c,), ()))
    rows = [(0, 0, 0, of()), (1, 0, 0, both), (1, 1, 0, one), (1, 1, 1, none)]
    states = [{"n": {A: x, B: y, c: z}, "net": net} for x, y, z, net in rows]
    assert arrows(*states) == [("a", "b", 1, [("b", 2)]), ("a", "c", 1, [("c", 3)])]


def test_a_process_may_be_a_pair():
    p, q = (1, 1), (1, 2)
    rows = [(0, 0, of()), (1, 0, of(record(src=p, dst=q))), (1, 1, of())]
    talk = recover(trace(*({"pc": {p: x, q: y}, "net": net} for x, y, net in rows)))
    assert talk.lanes == ("<<1, 1>>", "<<1, 2>>")


def test_where_messages_name_both_ends_other_keys_are_no_nodes():
    order = of(record(source="client", dest="master"))
    rows = [(0, 0, of()), (1, 0, order), (1, 1, of())]
    states = [{"clients": [x, 0], "masters": [0, y], "net": net} for x, y, net in rows]
    assert arrows(*states) == [("client", "master", 1, [("master", 2)])]


@pytest.mark.parametrize(("loop", "receipts"), [(None, (("a", 3),)), (3, ())])
def test_with_no_names_a_reply_that_has_no_effect_is_lost_only_on_some_sign(loop, receipts):
    states = exchange(n=[{A: a, B: b} for a, b in ((0, 0), (1, 0), (1, 1), (1, 1))])
    reply = recover(trace(*states, loop=loop)).messages[1]
    assert (reply.receipts, reply.guessed) == (receipts, bool(receipts))


def test_processes_that_index_nothing_get_lanes():
    moves = [("Enter", A, of(A)), ("Enter", B, of(A, B)), ("Leave", A, of(B))]
    steps = [(Action(name, (who,)), {"inside": inside}) for name, who, inside in moves]
    talk = recover(trace({"inside": of()}, *steps))
    assert [turn.actor for turn in talk.turns] == [None, "a", "b", "a"]


def test_a_round_that_sorts_the_messages_is_not_their_receiver():
    vote = of(record(type="vote", src=A, round=0))
    states = [{"n": {A: x, B: 0}, "msgs": {0: net, 1: of()}} for x, net in ((0, of()), (1, vote))]
    assert arrows(*states) == [("a", None, 1, [])]


def test_a_table_that_a_coordinator_keeps_of_its_workers_does_not_make_its_steps_theirs():
    job, done = of(record(src="boss", dst=A)), of(record(src=A, dst="boss"))
    rows = [(0, 0, of()), (1, 0, job), (1, 1, of()), (1, 2, done), (0, 2, of())]
    states = [{"given": {A: g, B: 0}, "pc": {A: pc, B: 0}, "net": net} for g, pc, net in rows]
    assert arrows(*states) == [("boss", "a", 1, [("a", 2)]), ("a", "boss", 3, [("boss", 4)])]
