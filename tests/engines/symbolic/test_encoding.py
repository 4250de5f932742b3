"""The encoding against the reference evaluator, on seeded random expressions and specs.

RIATA_SEEDS=1000:2000 tries other seeds.
"""

from collections import Counter
from itertools import product
from random import Random

import pytest
from engines import generate
from seeding import seeds

import riata
from riata.core.stack import DeepCall
from riata.engines.symbolic import SymbolicOptions, actions, binders, solver
from riata.engines.symbolic.comparing import equal
from riata.engines.symbolic.terms import all_of, both, negate
from riata.engines.symbolic.unrolling import Unrolling
from riata.frontend import elaborate
from riata.semantics.evaluate import EvaluationError, Evaluator
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.library import OPERATORS, Host

INPUTS = {
    "few values": "i \\in 0..2 /\\ j \\in -1..2 /\\ k \\in {0, 2}",
    "bounded integers": "i \\in 0..99 /\\ j \\in -1..99 /\\ k \\in {0, 2}",
    "any integers": "i \\in Nat /\\ j \\in Int /\\ k \\in Int",
}
DERIVED = """
S = (IF k = 0 THEN {i, j} ELSE {1, i, k})
/\\ s = (CASE i = 0 -> <<j, 2, k>> [] i = 1 -> <<k>> [] OTHER -> <<j, i>>)
/\\ f = (IF j = 2 THEN s ELSE j :> i @@ k :> 1)
/\\ r = [a |-> j, b |-> S] /\\ u = (IF k = 0 THEN M1 ELSE IF i = 1 THEN "a" ELSE j)
""".replace("\n", " ")
NAMES = {"int": ["i", "j"], "set": ["S"], "seq": ["s"], "fun": ["f"], "rec": ["r"], "any": ["u"]}


def compare(spec, names):
    """How often the expressions had a value, had none, or were refused."""
    model = elaborate.load(spec, symbolic=True, exports=names)
    evaluator, outcomes = Evaluator(model, Host()), Counter()
    unrolling = Unrolling(model, SymbolicOptions(), 0, CancelToken())
    unrolling.take(unrolling.transition(model.init))
    unrolling.advance()
    state = unrolling.own(unrolling.path.states[0])
    inputs = [all_of(map(equal, state, each)) for each in product((0, 1, 2), (-1, 2), (0, 2))]
    solutions = [unrolling.solve(each) for each in inputs]
    for export in model.exports:
        value, found = unrolling.value(export.expr, unrolling.at(0))
        text, claims = export.expr.definition.body.span.text, []
        for given, solution in zip(inputs, solutions, strict=True):
            concrete = tuple(map(solution.value, state))
            causes = [cause for cause, guard in found.items() if solution.holds(guard)]
            try:
                expected = evaluator.value(export.expr, concrete)
            except EvaluationError as error:
                expected = error.diagnostic.code
                if not any(causes):
                    assert causes or expected in LAZIER, (text, concrete, error)
                    outcomes["undefined"] += 1
                continue
            if any(causes):
                outcomes["refused"] += 1
                continue
            assert not causes and solution.value(value) == expected, (text, concrete)
            claims.append(both(given, negate(equal(value, expected))))
            outcomes["defined"] += 1
        # Z3 must read the terms as `Solution` does.
        assert not any(map(unrolling.is_possible, claims[:2])), text
    unrolling.close()
    return outcomes


LAZIER = {"cannot-enumerate", "cannot-compare", "too-large"}
"""The evaluator's limits, which are no statement that TLA+ defines no value."""


@pytest.fixture
def budget(seed, monkeypatch):
    """With every other seed, the solver makes nearly all choices and few are written out."""
    if seed % 2:
        monkeypatch.setattr(binders, "MAX_COPIES", 1)
        monkeypatch.setattr(actions, "_MAX_BRANCHES", 1)
        monkeypatch.setattr(solver, "_MAX_SIZE", 20)
    if seed % 4 > 1:  # Each query on integers then goes to a solver of its own.
        monkeypatch.setattr(solver, "_INCREMENTAL", 8)


@pytest.mark.parametrize("seed", seeds(24))
def test_expressions_have_the_same_value_or_none(seed, write_spec):
    random = Random(seed)
    writer = generate.Writer(random, NAMES, slips=0.01)
    kinds = ("int", "bool", "set", "seq", "fun", "rec", "any")
    exprs = {f"E{n}": writer.write(random.choice(kinds), random.randint(1, 3)) for n in range(60)}
    init = list(INPUTS.values())[seed % 3]
    module = f"{generate.PRELUDE}\nVARIABLES i, j, k, S, s, f, r, u\n"
    module += f"Init == {init} /\\ {DERIVED}\nNext == FALSE\n"
    module += "\n".join(f"{name} == {text}" for name, text in exprs.items())
    spec = write_spec(module, f"INIT Init NEXT Next {generate.CONSTANTS}")
    outcomes = DeepCall(lambda: compare(spec, list(exprs))).result()
    assert outcomes["defined"] > 3 * outcomes["refused"] and outcomes["undefined"], outcomes


def outcome(result):
    """Of failures that are equally far away, the engines may report different ones."""
    steps = len(result.trace.steps) if result.trace and result.verdict != "liveness" else None
    return result.verdict, steps


@pytest.mark.parametrize("seed", seeds(40))
def test_systems_give_the_same_result(seed, write_spec, budget):
    module, config = generate.system(Random(seed))
    spec = write_spec(module, config.replace("VIEW Seen", ""))
    reference = riata.check(spec, engine="interpreted", length=3)
    found = riata.check(spec, engine="symbolic", length=3)
    assert outcome(found) == outcome(reference), found.error


def mailboxes(random):
    """Nested choices that send and take messages, whose numbers are too many to list."""

    def number():
        return random.choice(["a", "b", "a + b", "n", "n + a", "70 - b"])

    def send():
        tag, field = random.choice([("put", "v"), ("get", "w")])
        message = f'[t |-> "{tag}", to |-> a, {field} |-> big]'
        return (
            f"\\E a \\in 0..1 : \\E b \\in 0..2, big \\in 0..70 : big > 68 /\\ {number()} # 1"
            f" /\\ box' = box \\cup {{{message}}} /\\ (\\E c \\in 0..1 : n' = n + c * a)"
            f" /\\ seen' = ({message} :> b) @@ seen"
        )

    take = (
        "\\E m \\in box : box' = box \\ {m} /\\ n' = n + seen[m] + m.to"
        " /\\ seen' = [seen EXCEPT ![m] = 0]"
    )
    claims = [
        f"n < {random.randint(2, 6)}",
        f"Cardinality(box) + n < {random.randint(3, 5)}",
        "\\A m, k \\in box : m.to = k.to \\/ seen[m] + seen[k] < 4",
        "box \\subseteq DOMAIN seen",
    ]
    return (
        "EXTENDS Integers, FiniteSets, TLC\nVARIABLES box, seen, n\n"
        "Init == box = {} /\\ seen = <<>> /\\ n = 0\n"
        f"Next == ({send()}) \\/ ({send()}) \\/ ({take})\nInv == {random.choice(claims)}"
    )


@pytest.mark.parametrize("seed", seeds(8))
def test_choices_give_the_same_result(seed, write_spec, budget):
    spec = write_spec(mailboxes(Random(seed)), "INIT Init NEXT Next INVARIANT Inv")
    reference = riata.check(spec, engine="interpreted", length=2)
    found = riata.check(spec, engine="symbolic", length=2)
    assert outcome(found) == outcome(reference) and not found.warnings, found.error


def test_every_special_form_has_a_rule(write_spec):
    model = elaborate.load(write_spec("VARIABLE x\nInit == x = 0\nNext == x' = x"))
    unrolling = Unrolling(model, SymbolicOptions(), 0, CancelToken())
    unrolling.close()
    special = {name for name, operator in OPERATORS.items() if operator.function is None}
    assert special == set(unrolling.encoder.forms)
