"""Properties written in TLA+, planned and then checked by the plainest possible search."""

import subprocess
import sys

import pytest
from engines.liveness.graphs import checked_lasso, graph_of

from riata.core.diagnostics import RiataError
from riata.core.ir import Call, Literal
from riata.core.stack import DeepCall
from riata.engines.common.planning import plan
from riata.frontend.elaborate import load
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host

# x goes round 0, 1, 2. While x = 1, y may be raised, once.
SPEC = r"""EXTENDS Integers, Sequences, TLC
VARIABLES x, y
vars == <<x, y>>
Init == x = 0 /\ y = 0
Turn == x' = (x + 1) % 3 /\ y' = y
Raise == x = 1 /\ y = 0 /\ y' = 1 /\ x' = x
Next == Turn \/ Raise
"""
TURNS = "WF_vars(Turn)"


def explore(evaluator):
    """The reachable states, how many are initial, and the steps, stuttering ones too."""
    states, steps = [], []

    def number(state):
        if state not in states:
            states.append(state)
        return states.index(state)

    evaluator.initial_states(lambda state: number(state) < 0)
    initial = len(states)
    for source, state in enumerate(states):
        found = [state]
        evaluator.successors(state, 1, lambda next, taken, found=found: bool(found.append(next)))
        steps += [(source, number(next)) for next in dict.fromkeys(found)]
    return states, initial, steps


def verdict_of(planned, evaluator):
    states, initial, steps = explore(evaluator)
    for checks, places in (
        (planned.initial, [(state,) for state in states[:initial]]),
        (planned.invariants, [(state,) for state in states]),
        (planned.steps, [(states[s], states[t]) for s, t in steps if s != t]),
    ):
        if not all(evaluator.holds(check.expr, *at) for check in checks for at in places):
            return "violation"

    def true(atoms, *at):
        return [index for index, atom in enumerate(atoms) if evaluator.holds(atom, *at)]

    graph = graph_of(
        [true(planned.state_atoms, state) for state in states],
        [(s, t, *true(planned.step_atoms, states[s], states[t])) for s, t in steps],
        initial,
        max(len(planned.state_atoms), len(planned.step_atoms)),
    )
    return "liveness" if any(checked_lasso(graph, o) for o in planned.obligations) else "ok"


@pytest.fixture
def planning(write_spec):
    def run(property, definitions="", fairness=TURNS, config=""):
        spec = "Init /\\ [][Next]_vars" + (f" /\\ {fairness}" if fairness else "")
        body = f"{SPEC}{definitions}\nSpec == {spec}\nProp == {property}"
        path = write_spec(body, f"SPECIFICATION Spec\nPROPERTY Prop\n{config}")

        def work():
            model = load(path)
            evaluator = Evaluator(model, Host())
            return plan(model, evaluator), evaluator

        planned, evaluator = DeepCall(work).result()
        named = (*planned.initial, *planned.invariants, *planned.steps, *planned.triggers)
        for expr in (*planned.state_atoms, *planned.step_atoms, *(item.expr for item in named)):
            assert not evaluator.analysis[expr].free
        return planned, evaluator

    return run


DEFINITIONS = r"""
Often(P) == []<>P
Box(F) == []F
Both(F, G) == F /\ G
Each(Op(_), S) == \A i \in S : Op(i)
Pass(Op(_), S) == Each(Op, S)
At(i) == x = i
Can(A) == ENABLED A
Weak(A) == WF_vars(A)
Keeps(v) == [][v' >= v]_v
RECURSIVE UpTo(_)
UpTo(n) == IF n < 0 THEN TRUE ELSE []<>(x = n) /\ UpTo(n - 1)
RECURSIVE Below(_)
Below(n) == n = 0 \/ (<>(x # n) /\ Below(n - 1))
"""


@pytest.mark.parametrize(
    ("property", "expected"),
    [
        (r"x = 0", "ok"),
        (r"x = 1", "violation"),
        (r"FALSE", "violation"),
        (r"[](x < 3)", "ok"),
        (r"[](x < 2)", "violation"),
        (r"~<>(x = 2)", "liveness"),
        (r"[][y' >= y]_y", "ok"),
        (r"[][x' > x]_x", "violation"),
        (r"<>(x = 2)", "ok"),
        (r"<>(y = 1)", "liveness"),
        (r"<>FALSE", "liveness"),
        (r"<>[](x = 0)", "liveness"),
        (r"<>[][y' = y]_vars", "ok"),
        (r"[]<><<Turn>>_x", "ok"),
        (r"<><<Raise>>_y", "liveness"),
        (r"x = 0 ~> x = 2", "ok"),
        (r"x = 0 ~> y = 1", "liveness"),
        (r"[](y = 1 => [](y = 1))", "ok"),
        (r"x = 1 => <>(y = 1)", "ok"),
        (r"x = 0 => <>(y = 1)", "liveness"),
        (r"<>(y = 1) <=> <>[](y = 1)", "ok"),
        (r"<>(y = 1) <=> []<>(x = 1)", "liveness"),
        (r"<>(y = 1) \/ [](y = 0)", "ok"),
        (r"WF_vars(Next)", "ok"),
        (r"WF_vars(Raise)", "ok"),
        (r"SF_vars(Raise)", "liveness"),
        (r"SF_vars(Raise) => <>(y = 1)", "ok"),
        (r"WF_vars(Raise) => <>(y = 1)", "liveness"),
        (r"\A i \in 0..2 : []<>(x = i)", "ok"),
        (r"\A i \in 0..3 : []<>(x = i)", "liveness"),
        (r"\E i \in 0..1 : <>[](y = i)", "ok"),
        (r"\E i \in {} : <>(y = i)", "liveness"),
        (r"\A i, j \in 0..2 : x = i ~> x = j", "ok"),
        (r"\A <<i, j>> \in {<<0, 1>>, <<2, 0>>} : x = i ~> x = j", "ok"),
        (r"\A <<i, j>> \in {<<0, 1>>, <<2, 3>>} : x = i ~> x = j", "liveness"),
        (r"\A <<i, j>> \in {<<3, 4>>, <<4, 2>>} : [](x # i /\ x # j)", "violation"),
        (r"\A i \in 0..3 : \A j \in 0..(i - 1) : <>(x = j)", "ok"),
        (r"\A i \in 0..4 : \A j \in 0..(i - 1) : <>(x = j)", "liveness"),
        (r"\A i \in 0..5 : i > 2 => [](x # i)", "ok"),
        (r"\A i \in 0..5 : i > 1 => [](x # i)", "violation"),
        (r"\A i \in 0..2 : i # 0 => <>(x = 2 \div i)", "ok"),
        (r"[](\A i \in 0..2 : x = i => <>(x # i))", "ok"),
        (r"[](x # 0 => (2 \div x = 1 => <>(x = 0)))", "ok"),
        (r"IF 1 < 2 THEN [](x < 2) ELSE <>(x = 9)", "violation"),
        (r"IF x = 0 THEN <>(x = 1) ELSE <>(x = 9)", "ok"),
        (r"[](IF x = 0 THEN <>(x = 1) ELSE <>(x = 9))", "liveness"),
        (r"\A i \in 0..1 : CASE i = 0 -> <>(x = 1) [] i = 1 -> [](y < 2)", "ok"),
        (r"[](CASE y = 0 -> <>(x = 1) [] y = 1 -> [](y = 1))", "ok"),
        (r"[](CASE y = 1 -> [](y = 1) [] OTHER -> <>(y = 1))", "liveness"),
        (r"Often(At(2))", "ok"),
        (r"Both(Box(x < 2), Often(x = 0))", "violation"),
        (r"Both(Box(x < 3), Often(y = 0))", "liveness"),
        (r"Pass(LAMBDA i : Often(At(i + 1)), 0..1)", "ok"),
        (r"Pass(LAMBDA i : Often(At(i + 1)), 0..2)", "liveness"),
        (r"\A k \in 1..2 : <>Each(LAMBDA i : x # i + k, {0, 1})", "ok"),
        (r"\A k \in 0..1 : <>Pass(LAMBDA i : x # i + k, 0..2)", "liveness"),
        (r"[]Can(Turn)", "ok"),
        (r"[]Can(Raise)", "violation"),
        (r"Can(Turn) /\ Weak(Next)", "ok"),
        (r"Keeps(y)", "ok"),
        (r"Keeps(x)", "violation"),
        (r"UpTo(2)", "ok"),
        (r"UpTo(3)", "liveness"),
        (r"Below(900)", "ok"),
        (r"\A i \in 0..1 : LET j == i + 1  Is(k) == x = k + j IN <>Is(0) /\ [](j < 3)", "ok"),
        (r"\A i \in 0..1 : LET j == i + 1  Is(k) == x = k + j IN <>Is(1)", "liveness"),
        (r"\A i \in 0..1 : LET F == <>(x = i) IN LET G(k) == F /\ <>(x = k) IN G(i + 1)", "ok"),
    ],
)
def test_verdict(planning, property, expected):
    planned, evaluator = planning(property, DEFINITIONS)
    assert DeepCall(lambda: verdict_of(planned, evaluator)).result() == expected


@pytest.mark.parametrize(
    ("fairness", "expected"),
    [
        (r"WF_vars(Turn) /\ WF_vars(Raise)", "liveness"),
        (r"WF_vars(Turn) /\ SF_vars(Raise)", "ok"),
        (r"WF_vars(Turn) /\ SF_x(Raise)", "liveness"),
        (r"\A i \in 0..2 : SF_vars(x = i /\ Next) /\ SF_vars(x = i /\ Raise)", "ok"),
        (r"<><<Raise>>_y", "ok"),
        (r"WF_vars(Turn) /\ (x = 2 ~> y = 1)", "ok"),
        (r"(x = 2 ~> y = 1)", "liveness"),
    ],
)
def test_temporal_conjuncts_of_the_specification_are_assumed(planning, fairness, expected):
    assert verdict_of(*planning("<>(y = 1)", fairness=fairness)) == expected


@pytest.mark.parametrize(("fairness", "expected"), [("SF_vars(Raise)", "ok"), ("", "liveness")])
def test_refinement_with_fairness(planning, write_spec, fairness, expected):
    latch = "VARIABLE up\nSet == ~up /\\ up' = TRUE\nSpec == ~up /\\ [][Set]_up /\\ WF_up(Set)"
    write_spec(latch, None, "Latch")
    instance = "L(top) == INSTANCE Latch WITH up <- y = top"
    fairness = " /\\ ".join(filter(None, [TURNS, fairness]))
    planned, evaluator = planning(r"\A t \in {1} : L(t)!Spec", instance, fairness)
    assert [len(planned.initial), len(planned.steps), len(planned.obligations)] == [1, 1, 1]
    assert verdict_of(planned, evaluator) == expected


def test_safety_under_a_quantifier_stays_one_check_and_needs_no_atoms(planning):
    planned, _ = planning(
        r"\A i \in 3..1000000 : x # i /\ [](x # i) /\ [][x' # i]_x",
        "Small == x < 3",
        config="INVARIANT Small",
    )
    assert [item.name for item in planned.invariants] == ["Small", "Prop"]
    assert len(planned.initial) == len(planned.steps) == 1
    assert not (planned.obligations or planned.state_atoms or planned.step_atoms)


def test_instances_of_an_atom_share_one_definition(planning):
    planned, _ = planning(r"\A i, j \in 0..2 : x = i ~> x = j", fairness="")
    assert len(planned.obligations) == 9
    assert all(type(atom) is Call for atom in planned.state_atoms)
    assert len({atom.definition for atom in planned.state_atoms}) == 1
    assert [[(type(a), a.value) for a in atom.args] for atom in planned.state_atoms] == [
        [(Literal, value)] for value in range(3)
    ]


@pytest.mark.parametrize(
    ("property", "atoms"),
    [
        (r"<>(x = 1) /\ []<>~(x = 1)", 1),
        (r"<>(\E i \in {1} : x = i) /\ <>[](\E j \in {1} : x = j)", 1),
        (r"[](x = 1 \/ <>(x = 0) \/ y = 1)", 2),
        (r"(1 > 2 /\ <>(y = 1)) \/ <>(x = 1)", 1),
    ],
)
def test_atoms_are_shared_joined_and_folded(planning, property, atoms):
    assert len(planning(property, fairness="")[0].state_atoms) == atoms


@pytest.mark.parametrize(
    ("property", "code", "words", "text"),
    [
        (r"\EE z : [](z = x)", "unsupported", r"\EE", r"\EE z : [](z = x)"),
        (r"<>(\AA z : [](z = x))", "unsupported", r"\AA", r"\AA z : [](z = x)"),
        (r"[](x = 0) -+-> [](y = 0)", "unsupported", "-+->", r"[](x = 0) -+-> [](y = 0)"),
        (r"\A i \in 0..x : <>(y = i)", "unsupported", "not a constant", "0..x"),
        (r"\A i \in 0..x : [](y # i)", "unsupported", "not a constant", "0..x"),
        (r"\E i : <>(y = i)", "unsupported", "unbounded", r"\E i : <>(y = i)"),
        (r"x = 0 /\ x' = 1", "unsupported", "an action", "x' = 1"),
        (r"Again(0)", "recursion-limit", "1,000", "Again(n + 1)"),
        (r"CASE 1 = 2 -> <>(x = 1)", "no-case", "no guard", "CASE 1 = 2 -> <>(x = 1)"),
    ],
)
def test_refusals_name_the_construct_and_its_place(planning, property, code, words, text):
    again = "RECURSIVE Again(_)\nAgain(n) == <>(x = n) /\\ Again(n + 1)"
    with pytest.raises(RiataError) as raised:
        planning(property, again)
    diagnostic = raised.value.diagnostic
    assert (diagnostic.code, diagnostic.span.text) == (code, text)
    assert words in diagnostic.message


@pytest.mark.parametrize(
    "property",
    [r"\A i \in 1..10000000 : <>(x = i)", r"[](\E i \in 1..40 : x = i /\ <>(y = i))"],
)
def test_a_blow_up_is_refused_before_the_search(planning, property):
    with pytest.raises(RiataError) as raised:
        planning(property)
    assert raised.value.diagnostic.code == "temporal-limit"


@pytest.mark.parametrize("domain", ["Nat", "3", "{<<1, 2>>, 3}"])
def test_a_set_that_cannot_be_listed_is_a_located_error(planning, domain):
    with pytest.raises(RiataError) as raised:
        planning(rf"\A <<i, j>> \in {domain} : <>(x = i)")
    assert raised.value.diagnostic.span.text == domain


def test_a_case_that_misses_a_state_is_an_error_there(planning):
    with pytest.raises(RiataError) as raised:
        verdict_of(*planning(r"[](CASE x = 0 -> <>(x = 1) [] x = 1 -> <>(x = 2))"))
    assert raised.value.diagnostic.code == "no-case"


@pytest.mark.parametrize(
    ("property", "expected"),
    [
        (r"x = 5 ~> y = 1", {"x = 5": False}),
        (r"\A i \in 2..5 : x = i ~> y = 1", {"x = i": True}),
        (r"\A i \in 3..5 : [](x = i => y = 1)", {"x = i": False}),
        (r"(y = 2 => <>(x = 1)) /\ [](y = 1 => x < 3)", {"y = 2": False, "y = 1": True}),
        (r"<>(x = 1) => (y = 3 ~> x = 0)", {"y = 3": False}),
        (r"After(7) /\ After(1)", {"x = n": True}),
        (r"Leads(x > 8, y = 0)", {"x > 8": False}),
        (r"[][x = 9 => y' = 0]_y", {}),
        (r"PrintT(x) ~> y = 0", {}),
    ],
)
def test_triggers(planning, property, expected):
    planned, evaluator = planning(property, "After(n) == x = n ~> x = 0\nLeads(P, Q) == P ~> Q")
    states = explore(evaluator)[0]
    assert [
        (item.expr.span.text, any(evaluator.holds(item.expr, state) for state in states))
        for item in planned.triggers
    ] == list(expected.items())


def test_triggers_of_an_invariant_may_range_over_a_state(planning):
    invariant = r"Inv == \A i \in 0..x : LET big == i > 1 IN big => y < 2"
    planned, evaluator = planning("TRUE", invariant, config="INVARIANT Inv")
    (trigger,) = planned.triggers
    assert (trigger.name, trigger.expr.span.text) == ("Inv", "big")
    assert [evaluator.holds(trigger.expr, (x, 0)) for x in range(3)] == [False, False, True]


@pytest.mark.parametrize(
    ("property", "fairness", "config", "codes"),
    [
        ("<>(x = 1)", TURNS, "", []),
        ("<>(x = 1)", TURNS, "CONSTRAINT Low", ["liveness-under-constraint"]),
        ("<>(x = 1)", TURNS, "ACTION_CONSTRAINT Turn", ["liveness-under-constraint"]),
        ("[](x < 3)", TURNS, "CONSTRAINT Low", []),
        ("<>(x = 1)", "", "", ["no-fairness"]),
        (f"{TURNS} => <>(x = 1)", "", "", []),
        ("[](y = 1 => [](y = 1))", "", "", []),
        (r"\A i \in {} : <>(x = i)", TURNS, "", []),
        ("<>(x = 1)", rf"{TURNS} /\ \A i \in {{3}} : [](y < i)", "", ["unenforced-conjunct"]),
    ],
)
def test_warnings(planning, property, fairness, config, codes):
    planned, _ = planning(property, "Low == y < 1", fairness, config)
    assert [warning.code for warning in planned.warnings] == codes


def test_planning_does_not_load_numpy():
    script = "import sys, riata.engines.common.planning; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
