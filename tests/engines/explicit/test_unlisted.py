"""Sets and functions that are used without being listed."""

import pytest
from engines.explicit.outcomes import outcomes

import riata
from riata.core.values import ordered, sort_key

DEFINITIONS = r"""
Wide == 1..70
Records == [log : [1..9 -> 1..9], seen : SUBSET Wide, pair : kSubset(30, Wide) \X Wide]
Above(S, n) == LET big == {k \in S : k > n} IN 9 \in big /\ n \notin big /\ \A k \in {8} : k \in big
"""
SETS = r"""
    Cardinality(SUBSET (i..70)) = 2^70 /\ Cardinality(SUBSET (i..24)) = 2^24
    Cardinality([i..3 -> SUBSET Wide]) = 2^210 /\ IsFiniteSet(Records)
    Cardinality(kSubset(8 * i, 1..44)) = 177232627 /\ Cardinality(kSubset(69, i..70)) = 70
    Cardinality(kSubset(35, i..70)) = 112186277816662845432
    kSubset(-i, Wide) = {} /\ kSubset(71, i..70) = {} /\ kSubset(0, i..70) = {{}}
    kSubset(2, i..3) = {{1, 2}, {1, 3}, {2, 3}} /\ kSubset(i, {}) = {}
    kSubset(3, i..14) = {S \in SUBSET (i..14) : Cardinality(S) = 3}
    (CHOOSE S \in kSubset(69, i..70) : 3 \notin S) = Wide \ {3}
    (CHOOSE S \in kSubset(9, i..70) : 70 \in S) = (1..8) \cup {70}
    i..20 \in kSubset(20, Wide) /\ i..19 \notin kSubset(20, Wide) /\ {0} \notin kSubset(i, Wide)
    SUBSET (i..65) \subseteq SUBSET Wide /\ ~(SUBSET (i..71) \subseteq SUBSET Wide)
    SUBSET SUBSET (i..40) \subseteq SUBSET SUBSET Nat
    RandomSubset(3 * i, Records) \subseteq Records /\ Cardinality(RandomSubset(3, Records)) = 3
    RandomSubset(10, kSubset(2, i..5)) = kSubset(2, 1..5)
    RandomSubset(64, [a : SUBSET (i..3), b : [1..3 -> BOOLEAN]]) = [a : SUBSET (1..3), b : [1..3 -> BOOLEAN]]
    (i..4) \cap {k \in Int : k > 2} = {3, 4} /\ {k \in Nat : k < 3} \cap (i..4) = {1, 2}
    (i..4) \ {k \in Nat : k > 2} = {1, 2}
    Above(Nat, i)
"""  # noqa: E501

FUNCTIONS = r"""
Double == [n \in Nat |-> 2 * n]
Grid == [m \in Nat |-> [n \in Nat |-> 10 * m + n]]
Holder == [size |-> 2, at |-> <<Double>>]
Put(f, k, v) == [f EXCEPT ![k] = v]
Paths[m \in 0..30] == [n \in 0..30 |-> IF m * n = 0 THEN 1 ELSE Paths[m - 1][n] + Paths[m][n - 1]]
"""
APPLICATIONS = r"""
    [Double EXCEPT ![3] = @ + i][3] = 7 /\ [Double EXCEPT ![3] = 0][4] = 8
    Put(Put(Double, 1, 5), 2, 6)[i] = 5
    Grid[i][2] = 12 /\ [Grid EXCEPT ![1][2] = 0, ![1][3] = @ + 1][1][3] = 14
    [Grid EXCEPT ![1] = Double][i][4] = 8 /\ [Grid EXCEPT ![1] = 0][i] = 0
    Holder.size = 2 /\ Holder.at[i][4] = 8 /\ DOMAIN Holder = {"size", "at"}
    [[n \in Nat |-> <<n, n>>] EXCEPT ![1][2] = 0][i] = <<1, 0>>
    DOMAIN Grid[i] = Nat /\ DOMAIN [Double EXCEPT ![0] = 1] = Nat
    Paths[30][30] = 118264581564861424 /\ Paths[i] = [n \in 0..30 |-> n + 1]
"""


def test_sets_are_counted_sampled_and_tested_by_their_description(write_spec):
    found = outcomes(write_spec, SETS, definitions=DEFINITIONS)
    assert found == dict.fromkeys(found, True)


def test_a_function_without_a_table_is_applied(write_spec):
    found = outcomes(write_spec, APPLICATIONS, definitions=FUNCTIONS, compiled=False)
    assert found == dict.fromkeys(found, True)


def test_such_a_function_keeps_its_domain_and_cannot_be_compared(write_spec):
    lines = "[Double EXCEPT ![-1] = 0][-1] = 0\nGrid[1][-1] = 0\nHolder.at = <<>>"
    found = outcomes(write_spec, lines, definitions=FUNCTIONS, compiled=False)
    assert list(found.values()) == ["outside-domain", "outside-domain", "cannot-enumerate"]


@pytest.mark.parametrize(
    "test",
    ["Put(Double, 1, 5)[x] # 3", "Paths[x][2] > 0", "Sieve(Nat, x + 2)"],
)
def test_what_cannot_be_compiled_is_refused_and_interpreted(test, write_spec):
    spec = write_spec(
        f"EXTENDS Naturals\nVARIABLE x\n{FUNCTIONS}\nRECURSIVE Sieve(_, _)\n"
        "Sieve(S, n) == IF n < 2 THEN 7 \\in S ELSE Sieve({k \\in S : k % n # 0}, n - 1)\n"
        f"Init == x = 0\nNext == x' = (x + 1) % 3\nInv == {test}",
        "INIT Init\nNEXT Next\nINVARIANT Inv",
    )
    assert riata.check(spec, engine="compiled").error.code == "unsupported"
    assert riata.check(spec).verdict == "ok"


def test_a_simulation_ranges_over_a_set_made_from_unlisted_ones(write_spec):
    spec = write_spec(
        "EXTENDS Naturals\nVARIABLE x\nArrays(n) == [items : [1..n -> BOOLEAN]]\nInit == x = <<>>\n"
        "Next == \\E n \\in 1..2 : \\E a \\in Arrays(n) : x' = a.items \\/ x' = <<>>\n"
        "Inv == x # <<TRUE, FALSE>>",
        "INIT Init\nNEXT Next\nINVARIANT Inv",
    )
    assert riata.simulate(spec, engine="interpreted", seed=1, workers=1).verdict == "violation"


def test_a_failure_with_a_huge_value_is_given_without_an_explanation(write_spec):
    spec = write_spec("EXTENDS Naturals\nVARIABLE x\nInit == x = <<1..40000>>\nNext == FALSE")
    result = riata.check(spec, engine="interpreted")
    assert (result.verdict, result.explanation) == ("deadlock", None)
    assert [warning.code for warning in result.warnings] == ["unexplained"]


def test_many_sets_of_integers_are_in_the_usual_order():
    subsets = riata.evaluate("SUBSET (-2..8)")
    assert list(ordered(subsets)) == sorted(subsets, key=sort_key)
