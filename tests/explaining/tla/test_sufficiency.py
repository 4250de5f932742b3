"""Changing what no cause reads leaves a property false.

Formulas and traces are generated. The judge is the evaluator and the liveness engine's own
reading of temporal formulas, neither of which knows about causes.
"""

import re
from dataclasses import replace
from random import Random

import pytest

from riata.core.results import Counterexample, Verdict
from riata.core.stack import DeepCall
from riata.core.trace import Step, Trace
from riata.core.values import Function, boolean, entries, function
from riata.engines.common.planning import plan
from riata.explaining.tla import explain_failure
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host

NAMES = ("n", "f", "log", "s", "flag")
HEAD = r"""
VARIABLES n, f, log, s, flag
vars == <<n, f, log, s, flag>>
Keys == {"p", "q"}
Entry == [term : 0..2, seen : SUBSET (0..2)]
At(g, k) == g[k]
Both(a, b) == a /\ b
Apply(Op(_), x) == Op(x)
RECURSIVE Sum(_)
Sum(q) == IF q = <<>> THEN 0 ELSE Head(q).term + Sum(Tail(q))
Init == n = 0 /\ f = 0 /\ log = 0 /\ s = 0 /\ flag = 0
"""
GRAMMAR = {
    "I": (
        ["n", "0", "1", "2", 'f["p"]', "f.q", "Len(log)", "Sum(log)", "Cardinality(s)"],
        [
            "(~I + ~I)",
            "At(f, ~K)",
            "(IF ~B THEN ~I ELSE ~I)",
            "(CASE ~B -> ~I [] ~B -> ~I [] OTHER -> ~I)",
            "[f EXCEPT ![~K] = @ + ~I][~K]",
            "[f EXCEPT ![~K] = ~I][~K]",
            "[a |-> ~I, b |-> ~I].a",
            "<<~I, ~I>>[2]",
            "[# \\in Keys |-> f[#] + ~I][~K]",
            "Cardinality(~S)",
            "(IF Len(log) > 1 THEN Tail(log)[1].term ELSE ~I)",
            "Apply(LAMBDA # : # + ~I, ~I)",
            "(CHOOSE # \\in ~S \\cup {7} : # >= ~I \\/ # = 7)",
            "Len(SelectSeq(log, LAMBDA # : #.term > ~I))",
        ],
    ),
    "K": (['"p"', '"q"'], ['(IF ~B THEN "p" ELSE "q")']),
    "S": (
        ["s", "{}", "(0..1)", "(DOMAIN log)", "(1..Len(log))"],
        [
            "(~S \\cup ~S)",
            "(~S \\cap ~S)",
            "(~S \\ ~S)",
            "{~I, ~I}",
            "{# \\in ~S : # > ~I}",
            "{f[#] + ~I : # \\in Keys}",
            "UNION {log[#].seen : # \\in DOMAIN log}",
        ],
    ),
    "B": (
        [
            "flag",
            "(log \\in Seq(Entry))",
            "(f \\in [Keys -> 0..2])",
            "(log = <<>>)",
            "(s \\in SUBSET (0..2))",
            "(f \\in [p : 0..n, q : 0..1] \\cup [p : {3}, q : s] \\cup {<<>>})",
        ],
        [
            "(~I = ~I)",
            "(~I < ~I)",
            "(~I >= ~I)",
            "(Cardinality(~S) <= ~I)",
            "(~I < Cardinality(~S))",
            "(~S = ~S)",
            "(~I \\in ~S)",
            "(~I \\notin ~S)",
            "(~S \\subseteq ~S)",
            "(f \\in [Keys -> ~S])",
            "(f = [p |-> ~I, q |-> ~I])",
            "(~B /\\ ~B)",
            "(~B \\/ ~B \\/ ~B)",
            "(~B => ~B)",
            "(~B <=> ~B)",
            "(\\lnot ~B)",
            "Both(~B, ~B)",
            "(IF ~B THEN ~B ELSE ~B)",
            "(CASE ~B -> ~B [] OTHER -> ~B)",
            "(LET # == ~I IN # > 1 \\/ # = ~I)",
            "(\\A # \\in ~S : # < ~I \\/ ~B)",
            "(\\E # \\in ~S : # = ~I)",
            "(\\A # \\in 1..Len(log) : log[#].term < ~I)",
            "(\\E # \\in DOMAIN log : ~I \\in log[#].seen)",
            "(ENABLED (~B /\\ n' \\in ~S /\\ n' > ~I))",
        ],
    ),
    "A": (
        ["(UNCHANGED f)", "(n' >= n)", "(s \\subseteq s')", "(log' = log)"],
        ["((~I)' = ~I)", "(~B => (~B)')", "(~A \\/ ~A)", "(~B /\\ ~A)", "(UNCHANGED <<~I, ~S>>)"],
    ),
    "N": (
        ["(flag /\\ n' = 0)", "(n' \\in s)", "(n' = n + 1 /\\ n' < 2)"],
        [
            "(~B /\\ ~N)",
            "(~N /\\ ~B)",
            "(~N \\/ ~N)",
            "(\\E # \\in ~S : # > ~I /\\ ~N)",
            "(IF ~B THEN ~N ELSE ~N)",
            "(CASE ~B -> ~N [] OTHER -> ~N)",
            "Both(~B, ~N)",
            "(n' \\in ~S)",
        ],
    ),
    "T": (
        ["(<>flag)", "([]<>(n > 0))", "WF_n(n < 2 /\\ n' = n + 1)", "SF_f(flag /\\ f' = <<>>)"],
        [
            "(~B ~> ~B)",
            "(<>[]~B)",
            "([]<>~B)",
            "(~T \\/ ~T)",
            "(~T => ~T)",
            "(\\lnot ~T)",
            "([](~B => ~T))",
            "(<>(~B /\\ ~T))",
            "([]<><<~A>>_vars)",
            "(\\E # \\in Keys : <>[](f[#] > ~I))",
        ],
    ),
}


def formula(random, kind, depth):
    leaves, forms = GRAMMAR[kind]
    text = random.choice(forms if depth and random.random() < 0.85 else leaves)
    text = text.replace("#", f"v{random.randrange(10**9)}")
    first, *rest = text.split("~")
    for piece in rest:
        first += (
            formula(random, piece[0], depth - 1) + piece[1:] if piece[0] != ">" else f"~{piece}"
        )
    return first


def some_set(random):
    return frozenset(each for each in range(4) if random.random() < 0.4)


def some_entry(random):
    return function({"term": random.randrange(4), "seen": some_set(random)})


def some_state(random):
    return {
        "n": random.randrange(4),
        "f": function({"p": random.randrange(4), "q": random.randrange(4)}),
        "log": tuple(some_entry(random) for _ in range(random.randrange(4))),
        "s": some_set(random),
        "flag": boolean(random.random() < 0.5),
    }


def changed(random, value, kept):
    """Another value, which has the same parts at the paths in `kept`."""
    if () in kept:
        return value
    heads = {path[0] for path in kept}
    if isinstance(value, frozenset):
        return some_set(random) | heads
    if isinstance(value, tuple | Function):
        parts = {
            key: changed(random, item, {path[1:] for path in kept if path[0] == key})
            for key, item in entries(value)
        }
        if isinstance(value, Function):
            return function(parts)
        start = function(parts)[: max(heads, default=0)]
        return start + tuple(some_entry(random) for _ in range(random.randrange(3)))
    return random.randrange(4) if type(value) is int else boolean(random.random() < 0.5)


class Judge:
    def __init__(self, model):
        self.evaluator = Evaluator(model, Host())
        self.plan = plan(model, self.evaluator)

    def fails(self, name, states, loop):
        rows = [tuple(state[each] for each in NAMES) for state in states]
        holds, checks = self.evaluator.holds, self.plan
        if name is None:
            return not self.evaluator.successors(rows[0], 1, lambda state, taken: True)
        if loop is None:
            mine = [item for item in (*checks.invariants, *checks.steps) if item.name == name]
            return not all(holds(item.expr, rows[0], rows[-1], 1) for item in mine)
        rows.append(rows[loop])
        return any(
            obligation.violated_by(
                len(states),
                loop,
                lambda atom, i: holds(checks.state_atoms[atom], rows[i], level=1),
                lambda atom, i: holds(checks.step_atoms[atom], rows[i], rows[i + 1], 1),
            )
            for obligation in checks.obligations
            if obligation.name == name
        )


def try_property(random, model, judge, name, length):
    """Whether the property failed on a random trace, and so was put to the test."""
    states = [some_state(random) for _ in range(length)]
    loop = random.randrange(length) if length > 2 else None
    if not judge.fails(name, states, loop):
        return False
    verdict = Verdict.VIOLATION if loop is None else Verdict.LIVENESS
    verdict = verdict if name else Verdict.DEADLOCK
    trace = Trace(NAMES, tuple(map(Step, states)), loop)
    found = explain_failure(model, Counterexample(verdict, name, trace))
    assert name is None or found.tree.values[0] == "F", found
    assert not re.search(r"Cut short|no value|fault in", " ".join(found.notes)), found
    assert not found.summary.endswith(": .")
    reads = [read for cause in found.causes for read in cause.reads]
    for _ in range(12):
        others = [
            {
                each: changed(
                    random,
                    state[each],
                    {r.part.path for r in reads if (r.step, r.part.variable) == (step, each)},
                )
                for each in NAMES
            }
            for step, state in enumerate(states)
        ]
        assert judge.fails(name, others, loop), (found.formula, found.causes, states, others)
    return True


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("keyword", "shape", "kind", "depth", "length"),
    [
        ("INVARIANT", "{}", "B", 3, 1),
        ("PROPERTY", "[][{}]_vars", "A", 3, 2),
        ("PROPERTY", "FALSE \\/ {}", "T", 2, 4),
    ],
    ids=["invariant", "action", "temporal"],
)
def test_what_no_cause_reads_does_not_matter(load, seed, keyword, shape, kind, depth, length):
    random = Random(seed)
    texts = {f"P{index}": shape.format(formula(random, kind, depth)) for index in range(80)}
    body = HEAD + "Next == UNCHANGED vars\n"
    body += "\n".join(f"{name} == {text}" for name, text in texts.items())
    model = load(body, f"INIT Init\nNEXT Next\n{keyword} {' '.join(texts)}")

    def tested():
        judge = Judge(model)
        return sum(try_property(random, model, judge, name, length) for name in [*texts] * 3)

    assert DeepCall(tested).result() > 50


def test_what_no_guard_reads_does_not_end_a_deadlock(load):
    random = Random(0)
    texts = [
        f"N{i} == {formula(random, 'N', 3)} /\\ UNCHANGED <<f, log, s, flag>>" for i in range(80)
    ]
    names = " ".join(f"N{i}" for i in range(80))
    loaded = load(HEAD + "\n".join(texts), f"INIT Init\nNEXT N0\nACTION_CONSTRAINT {names}")
    models = [replace(loaded, next=item.expr) for item in loaded.action_constraints]

    def tested():
        return sum(try_property(random, each, Judge(each), None, 1) for each in models * 2)

    assert DeepCall(tested).result() > 50
