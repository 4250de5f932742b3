"""Searches under generated symmetries and views, sound and unsound, against plain ones."""

from dataclasses import replace
from random import Random

import pytest
from engines.explicit.test_agreement import outcome
from seeding import seeds

import riata
from riata.engines.common.options import Options
from riata.engines.explicit import probe
from riata.engines.explicit.run import run
from riata.frontend import elaborate

GUARDS = ["TRUE", "at[p] < 2", "p \\notin held", "\\A q \\in P : at[q] >= at[p]"]
EFFECTS = ["held \\cup {p}", "held \\ {p}", "{p}", "held", "{q \\in P : at[q] = at[p]}"]
CHECKS = ["Cardinality(held) < 3", "held \\subseteq P", "\\A q \\in held : at[q] < 3"]
BIASED_GUARDS = ["p # Last", "(p = Last) = (at[p] = 1)", "turns # 3", "turns > 2", "p # First"]
BIASED_CHECKS = [
    "turns # 1 \\/ at[Last] = 0",
    "at[Last] = 0 \\/ \\E q \\in P \\ {Last} : at[q] > 0",
    "turns = 0 \\/ \\E q \\in P : at[q] > 0",
    "turns < 4 \\/ at[First] > 0 \\/ at[Last] = 0",
]
VIEWS = ["<<at, held>>", "<<at, held>>", "at", "<<at, Cardinality(held), turns % 2>>"]


def reducible(random):
    """A module and a cfg with at most 1,080 states. Most single out a process or a turn."""
    is_biased = random.random() < 0.7
    guards = random.choices(GUARDS + BIASED_GUARDS * is_biased, k=2)
    actions = [
        f"\\/ ({guard}) /\\ at' = [at EXCEPT ![p] = (@ + {step}) % 3] /\\ held' = {effect}"
        for guard, step, effect in zip(guards, (1, 2), random.sample(EFFECTS, 2), strict=True)
    ]
    module = f"""EXTENDS Naturals, FiniteSets, TLC
CONSTANTS P, Last
VARIABLES at, held, turns
First == CHOOSE p \\in P : TRUE
Init == at = [p \\in P |-> 0] /\\ held = {{}} /\\ turns = 0
Move(p) ==
    {actions[0]}
    {actions[1]}
Next == (\\E p \\in P : Move(p)) /\\ turns' = (turns + 1) % 5
Inv == {random.choice(BIASED_CHECKS if is_biased and random.random() < 0.7 else CHECKS)}
All == Permutations(P)
Seen == {random.choice(VIEWS)}
"""
    reductions = random.choice(["SYMMETRY All", "VIEW Seen", "SYMMETRY All VIEW Seen"])
    return (
        module,
        f"INIT Init NEXT Next CONSTANTS P = {{a, b, c}} Last = c\nINVARIANT Inv {reductions}",
    )


def search(model, engine="interpreted", **options):
    return run(model, Options(engine, seed=0, **options))


@pytest.mark.parametrize("seed", seeds(40))
def test_a_reduction_hides_no_failure(seed, write_spec, monkeypatch):
    model = elaborate.load(write_spec(*reducible(Random(seed))))
    length = 4 if seed % 4 == 0 else None
    plain = search(replace(model, view=None, symmetry=None), length=length)
    reduced = search(model, length=length)
    assert plain.verdict in ("ok", "violation", "deadlock"), plain.error
    assert (reduced.verdict == "ok", reduced.error) == (plain.verdict == "ok", None)
    monkeypatch.setattr(probe.Probe, "_suspects", lambda self: [])
    unprobed = search(model, length=length)
    assert (reduced.distinct, reduced.depth) == (unprobed.distinct, unprobed.depth)
    was_hidden = any(warning.code.startswith("unsound") for warning in reduced.warnings)
    assert was_hidden == (unprobed.verdict != plain.verdict and unprobed.verdict == "ok")


@pytest.mark.parametrize("seed", seeds(10))
def test_the_engines_probe_alike(seed, write_spec, monkeypatch):
    monkeypatch.setattr(probe, "LEAST_STATES", 20)
    model = elaborate.load(write_spec(*reducible(Random(seed))))
    assert outcome(search(model, "compiled", workers=1 + seed % 3)) == outcome(search(model))


LATE = """EXTENDS Naturals
VARIABLES x, busy, tries
Init == x = 0 /\\ busy = FALSE /\\ tries = 0
Next == \\/ x < 2000 /\\ x' = x + 1 /\\ UNCHANGED <<busy, tries>>
        \\/ x = 1000 /\\ busy' = ~busy /\\ tries' = tries + 1 /\\ x' = x
        \\/ x = 2000 /\\ UNCHANGED <<x, busy, tries>>
Patient == tries < 6
Seen == <<x, busy /\\ x = 1000>>"""


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_a_merge_is_followed_up_however_far_it_is_from_the_start(engine, write_spec, monkeypatch):
    monkeypatch.setattr(probe, "LEAST_STATES", 400)
    spec = write_spec(LATE, "INIT Init NEXT Next INVARIANT Patient VIEW Seen")
    result = search(elaborate.load(spec), engine)
    assert (result.property, result.distinct) == ("Patient", 2002)
    assert result.trace.steps[-1].state["tries"] == 6


def test_a_counter_that_is_left_out_on_purpose_keeps_verdict_and_count(write_spec, monkeypatch):
    monkeypatch.setattr(probe, "LEAST_STATES", 300)
    module = """EXTENDS Naturals, TLC
VARIABLES x, n
Init == x = 0 /\\ n = 0
Next == x' = 1 - x /\\ n' = n + 1 /\\ PrintT(n)
Typed == n \\in Nat
Seen == x
Counted == TLCGet("distinct") = 2"""
    spec = write_spec(module, "INIT Init NEXT Next INVARIANT Typed VIEW Seen POSTCONDITION Counted")
    printed = []
    result = riata.check(spec, engine="interpreted", on_print=printed.append)
    assert (result.verdict, result.distinct, result.warnings, printed) == ("ok", 2, (), ["0", "1"])
    assert result.extent.rests_on == (("view", "Seen"),)
