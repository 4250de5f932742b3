"""Recordings at their limits, on levels that are wide enough for blocks."""

import pytest

import riata

HEAD = "EXTENDS Integers, Sequences, FiniteSets, TLC, Bags\n"
PLAIN = "INIT Init\nNEXT Next\nCHECK_DEADLOCK FALSE\n"


@pytest.fixture
def check(write_spec):
    def checked(body, config="", **options):
        options = {"engine": "compiled", "workers": 1} | options
        return riata.check(write_spec(HEAD + body, PLAIN + config), **options)

    return checked


def test_a_branch_is_found_again_after_an_empty_bag_stops_the_recording(check):
    """There are too many selections, so the last choices range over all of the set."""
    result = check(r"""VARIABLES net, bag, n, k
Init == /\ net = {[to |-> 1], [to |-> 600]} /\ n = 0 /\ k \in 0..3
        /\ bag = IF k < 2 THEN [a |-> 1] :> 1 ELSE <<>>
Next == \E p \in 1..600 : /\ n = 0 /\ bag' = bag (-) ([a |-> 2] :> 1)
                          /\ \E m \in net : m.to = p /\ n' = p + k /\ UNCHANGED <<net, k>>""")
    assert (result.verdict, result.distinct) == ("ok", 12)


def test_a_branch_is_found_again_after_an_effect_stops_the_recording(check):
    body = r"""VARIABLES net, k
Init == net = {[to |-> 1], [to |-> 600]} /\ k \in 0..3
Next == UNCHANGED <<net, k>>
Inv == /\ k < 2 \/ TLCGet("level") = 1
       /\ \A p \in 1..600 : \A m \in net : m.to = p => p + k # 603"""
    assert check(body, "INVARIANT Inv").verdict == "violation"


def test_one_part_of_a_tuple_of_variables_needs_values_for_all(check):
    result = check(r"""VARIABLES x, y
vars == <<x, y>>
Init == x \in 0..15 /\ y = 0
Next == y < 2 /\ x' = x /\ vars'[1] = x /\ y' = y + 1""")
    assert (result.verdict, result.error.code) == ("error", "unassigned-variable")


@pytest.mark.parametrize("engine", ["compiled", "interpreted"])
@pytest.mark.parametrize("others", [1, 600])
def test_a_bad_step_that_two_actions_take_is_reported_once(check, engine, others):
    body = rf"""VARIABLES x, y
Init == x = 0 /\ y = 0
Next == x = 0 /\ x' = 1 /\ (y' \in 0..{others} \/ y' = 0)
Rises == [][y' > y]_x"""
    result = check(body, "PROPERTY Rises", engine=engine, max_errors=5)
    assert (result.verdict, len(result.further)) == ("violation", 0)


@pytest.mark.parametrize(
    ("keys", "untaken"), [("{k}", []), ("{0, 1, 2}", ["f[x]"]), ("{9}", ["1 - f[x]"])]
)
def test_the_arms_of_a_function_that_changes_some_keys_count_as_taken(check, keys, untaken):
    body = rf"""VARIABLES f, n
Init == f = [x \in 0..2 |-> 0] /\ n \in 0..20
Next == \E k \in 0..2 :
  n' = n /\ f' = [x \in DOMAIN f |-> IF x \in {keys} THEN 1 - f[x] ELSE f[x]]"""
    assert [span.text for span in check(body).untaken_branches] == untaken


MANY = [f"v{number}" for number in range(70)]
AT_LIMITS = {
    "listed bits": r"""VARIABLES net, n, last
Init == net = {} /\ n \in 0..299 /\ last = {}
Next == \/ Cardinality(net) < 2 /\ UNCHANGED <<n, last>>
           /\ \E d \in 0..1 : net' = net \cup {[to |-> d, v |-> (n + 7 * d) % 300]}
        \/ \E m \in net : /\ m.to = 1 /\ last' = {m} /\ n' = n
                          /\ net' = {x \in net : x.v < n \/ x.to = 0}
Inv == Cardinality({m \in net : m.v >= n}) <= 2""",
    "too many members to rank": r"""VARIABLES net, n
Init == n \in 0..59 /\ net = {<<n, i>> : i \in 1..(IF n = 0 THEN 1 ELSE 150)}
Next == /\ Cardinality(net) > 148 /\ n' = n
        /\ \E m \in net : m[2] = Cardinality(net) /\ net' = net \ {m}
Inv == \A m \in net : m[2] = 150 => Cardinality(net) = 150""",
    "sets that cross their limit": r"""VARIABLES s, n
Init == n \in 0..14 /\ s = {<<0>>}
Next == /\ n' = n
        /\ \/ s = {<<0>>} /\ s' = {<<i>> : i \in 0..(199 + 4 * n)}
           \/ <<1>> \in s /\ \E k \in 0..1 : s' = s \cup {<<300 + 30 * k + i>> : i \in 1..30}
Inv == Cardinality(s) \in {1} \cup {200 + 4 * n + 30 * k : k \in 0..2}""",
    "deep choices": r"""VARIABLES x, y
Init == x \in 0..19 /\ y = 0
RECURSIVE Down(_)
Down(k) == IF k = 0 THEN y' = x % 3 /\ x' = x
           ELSE \/ (\E i \in 1..3 : x + i = k - 50) /\ x' = x /\ y' = k
                \/ Down(k - 1)
Next == y = 0 /\ Down(70)
Inv == y < 71""",
    "many variables": rf"""VARIABLES {", ".join(MANY)}
Init == v0 \in 0..19 /\ <<{", ".join(MANY[1:])}>> = <<{", ".join("0" * 69)}>>
Next == \/ v3' = 1 /\ UNCHANGED <<{", ".join(MANY[:3] + MANY[4:])}>>
        \/ v65' = v65 + v3 /\ UNCHANGED <<{", ".join(MANY[:65] + MANY[66:])}>>
Inv == v65 < 3 \/ v0 < 19""",
    "a late error in a filter": r"""VARIABLES net, n
Init == net = {[v |-> 4]} /\ n \in 0..19
Next == \E m \in net : m.v > 0 /\ net' = {[v |-> m.v - 1]} /\ n' = n
Inv == Cardinality({m \in net : 12 \div m.v > 20}) = 0""",
    "printing": r"""VARIABLES x, y
Init == x \in 0..39 /\ y = 0
Next == \/ y < 3 /\ x % 9 = 4 /\ y = 1 /\ PrintT(<<"first", x>>) /\ y' = 3 /\ x' = x
        \/ y < 3 /\ (x % 7 # 2 \/ y = 0 \/ PrintT(<<"second", x>>)) /\ y' = y + 1 /\ x' = x
Inv == x % 5 # 0 \/ PrintT(<<x, y>>)""",
}


@pytest.mark.parametrize("name", AT_LIMITS)
def test_both_engines_agree(check, name):
    def outcome(engine):
        printed = []
        result = check(AT_LIMITS[name], "INVARIANT Inv", engine=engine, on_print=printed.append)
        error = result.error and result.error.code
        states = result.trace and [step.state for step in result.trace.steps]
        return result.verdict, error, result.distinct, states, printed

    compiled = outcome("compiled")
    assert compiled == outcome("interpreted")
    assert compiled[2] > 50


def test_rings_that_look_alike_from_each_point_are_told_apart_up_to_symmetry(check):
    """Twelve points can be divided into paths and rings in 232 ways."""
    body = r"""CONSTANT Node
VARIABLE edges
Init == edges = {}
Free == {a \in Node : Cardinality({edge \in edges : a \in edge}) < 2}
Next == \E a, b \in Free : a # b /\ edges' = edges \cup {{a, b}}
Swaps == Permutations(Node)"""
    config = "SYMMETRY Swaps\nCONSTANT Node = {a, b, c, d, e, f, g, h, i, j, k, l}"
    assert check(body, config).distinct == 232
