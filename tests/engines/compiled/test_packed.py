"""Packed states and recorded actions give what the evaluator gives."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from engines.protocols import protocol
from programs import needed
from seeding import seeds

import riata
from riata.core.stack import DeepCall
from riata.engines.common.job import Job
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.compiled import engine, lowering, machine
from riata.engines.compiled.build import Builder
from riata.engines.compiled.engine import CompiledSearch
from riata.engines.explicit.interpreted import InterpretedSearch
from riata.frontend import elaborate

PLAIN = "INIT Init\nNEXT Next\nCHECK_DEADLOCK FALSE\n"


def explored(search, job):
    """All that a search knows after the first level that takes it past 300 states."""
    findings = search.advance(30, 300) or []
    found = [(each.kind, each.key, each.formula.name) for each in findings]
    if found:
        return found
    counts = search.counts()
    states = [(search.parent(n), search.state(n)) for n in range(counts.distinct)]
    if not job.plan.obligations:
        return counts, states
    graph = search.graph(lambda allocation: None)
    edges = zip(graph.sources, graph.targets, map(tuple, graph.step_bits), strict=True)
    return counts, states, graph.state_bits.tolist(), set(edges)


def compare(spec, workers):
    options, model = Options(workers=workers), elaborate.load(spec)
    jobs = [Job(model, options, print) for _ in range(2)]
    for job in jobs:
        job.prepare()
    assert not list(lowering.faults(lowering.lower(jobs[1]), jobs[1]))
    search = CompiledSearch(jobs[1], Builder(), Limits(options))
    try:
        assert explored(search, jobs[1]) == explored(InterpretedSearch(jobs[0]), jobs[0])
    finally:
        search.close()


@pytest.mark.parametrize("seed", seeds(16))
def test_both_engines_find_the_same_states_in_the_same_order(seed, write_spec, monkeypatch):
    monkeypatch.setattr(machine, "_WORTH_RELEASING", 1)
    spec = write_spec(*protocol(Random(seed)))
    DeepCall(lambda: compare(spec, 1 + seed % 2)).result()


def test_values_that_no_state_holds_are_released(write_spec, monkeypatch):
    """Each state makes 1,000 bytes of its own, and there are ten times as many as would fit."""
    monkeypatch.setattr(engine, "room_for_runs", lambda limits: 24 << 20)
    body = r"""EXTENDS Naturals, Sequences
VARIABLES x, y
Init == x = 0 /\ y = 0
Next == (x < 499 /\ x' = x + 1 /\ y' = y) \/ (y < 499 /\ y' = y + 1 /\ x' = x)
Inv == Len(Tail([i \in 1..120 |-> 1000 * x + y + i])) = 119"""
    result = riata.check(write_spec(body, PLAIN + "INVARIANT Inv"), engine="compiled", workers=2)
    assert (result.verdict, result.distinct) == ("ok", 250_000)


def test_a_set_that_outgrows_its_slots_is_still_one_state(write_spec):
    body = r"""EXTENDS Naturals, FiniteSets
VARIABLES s, k, flag
Init == s = {} /\ k = 0 /\ flag = FALSE
Next == \/ k < 300 /\ k' = k + 1 /\ s' = s \cup {<<k>>} /\ UNCHANGED flag
        \/ k > 0 /\ k' = k - 1 /\ s' = s \ {<<k - 1>>} /\ UNCHANGED flag
        \/ flag' = ~flag /\ k' = k /\ s' = IF flag THEN s \ {<<999>>} ELSE s \cup {<<999>>}
Inv == Cardinality(s) = k + IF flag THEN 1 ELSE 0"""
    result = riata.check(write_spec(body, PLAIN + "INVARIANT Inv"), engine="compiled")
    assert (result.verdict, result.distinct) == ("ok", 602)


@pytest.mark.parametrize(
    ("one", "few", "join", "members"),
    [
        ("{<<1000 + n>>}", r"{<<30 * k + i>> : i \in 1..30}", r" \cup ", "s"),
        (
            "[v |-> 1000 + n] :> 1",
            r"[m \in [v : 30 * k + 1..30 * k + 30] |-> 1]",
            " @@ ",
            "DOMAIN s",
        ),
    ],
)
def test_a_step_that_outgrows_the_slots_keeps_unread_members(one, few, join, members, write_spec):
    body = rf"""EXTENDS Naturals, FiniteSets, TLC
VARIABLES s, n
Few(k) == {few}
Init == n \in 1..4 /\ s = ({one})
Next == s' = ({"(" * 8}s{join}{f"){join}".join(f"Few({k})" for k in range(9))}) /\ UNCHANGED n
Inv == LET first == {one} IN Cardinality({members}) \in {{1, 271}} /\ (s{join}first) = s"""
    result = riata.check(write_spec(body, PLAIN + "INVARIANT Inv"), engine="compiled", workers=1)
    assert (result.verdict, result.distinct) == ("ok", 8)


def test_a_part_of_another_shape_is_replaced_and_then_all_around_it(write_spec):
    body = r"""EXTENDS Naturals
VARIABLES x, n
Init == x = <<<<<<0, 0>>, 0>>, 0>> /\ n = 0
Next == \/ n < 3 /\ n' = n + 1 /\ x' = <<<<9, 0>>, n>>
        \/ n \in 1..3 /\ n' = 4 /\ x' = [x EXCEPT ![1][1] = 5, ![1] = 200000000]"""
    result = riata.check(write_spec(body, PLAIN), engine="compiled")
    assert (result.verdict, result.distinct) == ("ok", 7)


def test_a_draw_within_a_constant_level_operator_is_not_recorded(write_spec):
    body = r"""EXTENDS Naturals, TLC
VARIABLES x, n
RECURSIVE Pick(_)
Pick(k) == IF k = 0 THEN RandomElement(1..1000000) ELSE Pick(k - 1)
Init == x = 0 /\ n \in 1..50
Next == x = 0 /\ x' = Pick(2) /\ UNCHANGED n
Seen == <<IF x = 0 THEN n ELSE 0, x>>"""
    spec = write_spec(body, PLAIN + "VIEW Seen")
    assert riata.check(spec, engine="compiled", workers=1).distinct > 95


def test_a_remembered_test_of_one_element_still_meets_a_later_clash(write_spec):
    body = r"""EXTENDS Naturals
VARIABLES s, k
Init == s = {<<1, 1>>} /\ k = 0
Next == \/ <<"a">> \notin s /\ k < 3 /\ k' = k + 1 /\ s' = s
        \/ k = 2 /\ s' = s \cup {<<2>>} /\ k' = 0"""
    result = riata.check(write_spec(body, PLAIN), engine="compiled")
    assert (result.verdict, result.error.code) == ("error", "different-kinds")


def test_ten_values_in_a_set_of_pairs_are_told_apart_up_to_symmetry(write_spec):
    """The states are the graphs on ten points that are made of at most five separate edges."""
    body = r"""EXTENDS FiniteSets, TLC
CONSTANT Node
VARIABLE pairs
Init == pairs = {}
Next == \E a, b \in Node \ UNION pairs : a # b /\ pairs' = pairs \cup {{a, b}}
Swaps == Permutations(Node)"""
    config = PLAIN + "SYMMETRY Swaps\nCONSTANT Node = {a, b, c, d, e, f, g, h, i, j}"
    assert riata.check(write_spec(body, config), engine="compiled").distinct == 6


def test_symmetry_leaves_one_state_for_each_graph(write_spec):
    """There are 156 graphs on six points, some of which no count of neighbours tells apart."""
    body = r"""EXTENDS TLC
CONSTANT Node
VARIABLE edges
Init == edges = {}
Next == \E a, b \in Node : a # b /\ edges' = edges \cup {{a, b}}
Swaps == Permutations(Node)"""
    config = PLAIN + "SYMMETRY Swaps\nCONSTANT Node = {a, b, c, d, e, f}"
    assert riata.check(write_spec(body, config), engine="compiled").distinct == 156


def test_the_lowered_model_and_its_c_are_dumped(run, write_spec, tmp_path):
    body = r"""EXTENDS Naturals
VARIABLES x, y
Init == x = 0 /\ y = 0
Next == x' = 1 - x /\ y' = y
Inv == x < 2 /\ y = 0
Seen == <<x>>"""
    spec = write_spec(body, PLAIN + "INVARIANT Inv\nVIEW Seen")
    assert run("check", spec, "--dump", "out").code == 0
    lines = (tmp_path / "out" / "lowered.txt").read_text().splitlines()
    assert lines[0] == "states are told apart by x"
    assert lines[-3:] == [
        "3: invariant Inv, at line 6",
        "    y = 0",
        "    evaluated after a change to y",
    ]
    assert "riata_formulas" in (tmp_path / "out" / "model.c").read_text()


def test_generated_code_passes_the_sanitizers(write_spec, repository, tmp_path):
    library = subprocess.check_output([needed("gcc"), "-print-file-name=libasan.so"], text=True)
    specs = [write_spec(*protocol(Random(seed)), name=f"Spec{seed}") for seed in (1, 2, 5)]
    specs += [repository / "examples" / name for name in ("Lease.tla", "Courier.tla")]
    settings = {"LD_PRELOAD": library.strip(), "ASAN_OPTIONS": "detect_leaks=0"}
    command = [sys.executable, Path(__file__).with_name("sanitized.py"), tmp_path, *specs]
    ran = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    expected = [riata.check(spec, engine="compiled", length=3) for spec in specs]
    assert all(each.distinct for each in expected)
    assert ran.stdout.splitlines() == [f"{each.verdict} {each.distinct}" for each in expected]
