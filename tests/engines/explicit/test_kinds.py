"""Comparisons of values of different kinds, on both explicit engines."""

from itertools import combinations
from random import Random

import pytest
from engines.explicit.outcomes import outcomes

from riata.core.values import ModelValue, clash, clash_among, clash_within, function

UNDEFINED = r"""
    i = "1"
    TRUE # i
    <<i>> = {i}
    {} = <<>>
    <<i, 2>> = <<"1", 3>>
    [a |-> i, b |-> 2] = [a |-> "1", b |-> 2]
    {i, 2} = {"1", "2"}
    [a |-> {<<i>>}] = [a |-> {<<TRUE>>}]
    <<i>> = [a |-> 1]
    (2 :> i) = ("2" :> i)
    a_1 = b_1
    a_1 # i
    <<a_1>> = <<"a_1">>
    a_1 \in {b_1, Nil}
    a_1 \in Nat
    i \in {"1"}
    i \notin {Nil, <<1>>}
    <<i>> \in {<<"1">>, <<>>}
    [k |-> "b", v |-> i] \in {[k |-> "a", v |-> 1], [k |-> "b", v |-> "1"]}
    [d |-> i, t |-> "b"] \in {[d |-> k, t |-> "a"] : k \in 0..99} \cup {[d |-> "1", t |-> "b"]}
    <<i, "1">> \in {<<k, k>> : k \in 0..199}
    "1" \in Nat
    "2" \in Int \cup {"1"}
    "1" \in 0..i
    i \in STRING
    i \in BOOLEAN
    i \in SUBSET (0..i)
    {"1"} \in SUBSET (0..i)
    i \in Seq({i})
    [a |-> i] \in Seq({i})
    <<"1">> \in Seq({i})
    i \in [a : {i}]
    [a |-> "1"] \in [a : Nat]
    [a |-> i] \in [{i} -> Nat]
    <<i, i>> \in Nat \X STRING
    "1" \in {k \in Nat : k > i}
    "none" \in {0, 1, "none"}
    {i} \subseteq {"1"}
    {i} \subseteq STRING
    {i} \cap {"1"} = {}
    {i, 2} \ {"1"} = {}
    {"1"} \ (0..i) = {}
    {"1"} \cap Nat = {}
    {i} \cup {"1"} = {}
    {i, 2} \cup {"1", "2"} = {}
    Cardinality({i, "1"}) = 2
    Cardinality({i, Nil, <<>>}) = 3
    Cardinality({a_1, alpha, b_1}) = 3
    Cardinality({IF k = 300 THEN <<k - 1, "x">> ELSE <<k, i>> : k \in 1..300}) = 300
    Cardinality(UNION {{i}, {"1", "2"}}) = 3
    DOMAIN ((i :> 1) @@ ("1" :> 1)) = {}
    [<<i>> EXCEPT !["1"] = 2] = <<>>
    [[a |-> i] EXCEPT ![1] = 2] = <<>>
    [[a |-> <<i>>] EXCEPT !.a.b = 2] = <<>>
"""
TRUE = r"""
    Nil # i /\ Nil # <<i>> /\ Nil # a_1 /\ a_1 # a_2
    Nil \notin Nat /\ Nil \notin 0..i /\ Nil \notin Seq({i}) /\ Nil \notin [a : {i}]
    i \in {Nil} \cup (0..i) /\ 5 \notin {Nil, i}
    <<i, "a">> # <<2, 3>>
    <<i>> # <<"a", "b">> /\ {i} # {"a", "b"} /\ [a |-> i] # <<>>
    [a |-> i] # [b |-> "1"]
    [kind |-> "a", data |-> i] # [kind |-> "b", data |-> "1"]
    Cardinality({[kind |-> "a", data |-> i], [kind |-> "b", data |-> "1"], [kind |-> "c"]}) = 3
    [kind |-> "b", data |-> "1"] \in [kind : {"a"}, data : 0..i] \cup [kind : {"b"}, data : STRING]
    Cardinality([kind : {"a"}, data : i..300] \cup [kind : {"b"}, data : {"1"}]) = 301
    Cardinality({[kind |-> k, data |-> IF k > i THEN k ELSE "1"] : k \in 1..300}) = 300
    Cardinality({<<Nil, i>>, <<1, i>>, <<2, "a">>}) = 3
    i \in {0, 1, "none"}
    "none" \in Nat \cup {"none"} /\ "1" \notin Nat \cap {}
    "1" \notin 2..i /\ "1" \notin {}
    {} \cup {"1"} = {"1"}
    [<<i>> EXCEPT ![2] = "1"] = <<i>>
    [<<i>> EXCEPT ![1] = "1"] = <<"1">>
"""
NAMES = ("Nil", "alpha", "a_1", "a_2", "b_1")


def test_what_rests_on_different_kinds_is_an_error(write_spec):
    found = outcomes(write_spec, UNDEFINED, NAMES)
    assert found == dict.fromkeys(found, "different-kinds")


def test_what_tlc_accepts_has_its_value(write_spec):
    found = outcomes(write_spec, TRUE, NAMES)
    assert found == dict.fromkeys(found, True)


def random_value(random, depth):
    """Mostly of one form, so that a clash is neither certain nor rare."""
    if depth == 0 or random.random() < 0.02:
        odd = random.choice(["x", ModelValue("Nil"), ModelValue("a_1"), ()])
        return odd if random.random() < 0.04 else random.randrange(4)
    parts = [random_value(random, depth - 1) for _ in range(2)]
    return random.choice([tuple(parts), function(dict(zip("ab", parts, strict=True)))])


@pytest.mark.parametrize("depth", [1, 2])
def test_shortcuts_find_a_clash_exactly_when_some_pair_has_one(depth):
    random, answers = Random(depth), set()
    for _ in range(200):
        values = {random_value(random, depth) for _ in range(14)}
        form = type(next(iter(values)))
        value, *others = [v for v in values if type(v) is form or random.random() < 0.03]
        within = any(clash(a, b) for a, b in combinations(others, 2))
        assert bool(clash_within(frozenset(others))) == within
        assert bool(clash_among(value, frozenset(others))) == any(clash(value, v) for v in others)
        answers.add(within)
    assert answers == {True, False}
