"""The figures of a simulation, for the user and for the spec."""

import json

import pytest

import riata
from riata.engines.simulation.sketch import Sketches
from riata.explaining.coverage.findings import Kind, findings
from riata.formats.statistics import Statistics

both_engines = pytest.mark.parametrize("engine", ["interpreted", "compiled"])
PLAIN = "INIT Init\nNEXT Next\n"
FUSE = """
EXTENDS Naturals, TLC
VARIABLE left
Init == left \\in {2, 4}
Burn == left > 0 /\\ left' = left - 1
Never == left > 9 /\\ left' = 0
Next == Burn \\/ Never
"""


def test_estimates_are_within_three_percent_of_a_search(write_spec):
    body = """
    EXTENDS Naturals
    VARIABLES chosen, pair
    Init == chosen = {} /\\ pair = [a |-> 0, b |-> "x"]
    Flip(n) == chosen' = (chosen \\cup {n}) \\ (chosen \\cap {n}) /\\ UNCHANGED pair
    Put(a, b) == pair' = [a |-> a, b |-> b] /\\ UNCHANGED chosen
    Next == (\\E n \\in 1..11 : Flip(n)) \\/ \\E a \\in 0..9, b \\in {"x", "y", "z"} : Put(a, b)
    """
    spec = write_spec(body)
    sample = riata.simulate(spec, seed=1, max_run=2000, length=1000).simulation.samples[-1]
    assert sample.distinct == pytest.approx(riata.check(spec).distinct, rel=0.03)
    assert sample.distinctvalues == pytest.approx({"chosen": 2048, "pair": 30}, rel=0.03)


@pytest.mark.parametrize("count", [0, 1, 20, 3000, 200_000])
def test_a_sketch_counts_what_its_halves_saw(count):
    one, other = Sketches(1), Sketches(1)
    for number in range(count):
        (one if number % 2 else other).add((number,))
    one.merge(bytes(other.cells))
    assert one.estimates() == pytest.approx([count, count], rel=0.015)


@both_engines
def test_counts_and_lengths(engine, write_spec):
    lengths = []
    result = riata.simulate(
        write_spec(FUSE),
        engine=engine,
        check_deadlock=False,
        max_run=40,
        on_behaviour=lambda trace: lengths.append(len(trace.steps) - 1),
    )
    sample, mean = result.simulation.samples[-1], sum(lengths) / 40
    assert (result.verdict, result.bound, sample.traces, sample.distinct) == ("ok", 100, 40, 5)
    assert sample.actions == {"Burn": sum(lengths), "Never": 0}
    assert sample.generated == 2 + sum(lengths)
    assert 2 * 40 < sample.retries < 2 * 40 + sum(lengths)
    variance = sum((length - mean) ** 2 for length in lengths) / 40
    assert (sample.levelmean, sample.levelvariance) == pytest.approx((mean, variance), abs=1e-3)


def test_samples_are_appended_after_a_half_written_line(write_spec, tmp_path):
    stats = tmp_path / "stats.ndjson"
    stats.write_text('{"duration":')
    riata.simulate(write_spec(FUSE), check_deadlock=False, max_run=7, stats=stats)
    first, *_, last = stats.read_text().splitlines()
    assert first == '{"duration":'
    assert json.loads(last).keys() >= {
        *("duration", "traces", "generated", "distinct", "distinctvalues", "retries", "actions"),
        *("levelmean", "levelvariance", "worker"),
    }
    assert json.loads(last)["traces"] == 7


def test_a_file_that_cannot_be_written_does_not_end_the_run(write_spec, tmp_path):
    result = riata.simulate(write_spec(FUSE), check_deadlock=False, max_run=7, stats=tmp_path)
    assert (result.verdict, [w.code for w in result.warnings]) == ("ok", ["stats-unwritten"])


def test_without_coverage_there_are_no_estimates(write_spec):
    result = riata.simulate(write_spec(FUSE), check_deadlock=False, max_run=7, coverage=False)
    assert (result.distinct, result.simulation.samples, result.simulation.behaviours) == (
        None,
        (),
        7,
    )


@both_engines
def test_the_spec_sees_the_statistics(engine, write_spec):
    more = """
ASSUME TLCGet("config").mode = "simulate" /\\ TLCGet("config").traces = 30
Say == LET it == TLCGet("stats") IN PrintT(<<it.traces, it.distinct, it.actions.Never>>)
Many == TLCGet("stats").distinctvalues.left > 5
"""
    spec = write_spec(FUSE + more, PLAIN + "_PERIODIC Say POSTCONDITION Many")
    printed = []
    result = riata.simulate(
        spec, engine=engine, check_deadlock=False, max_run=30, seed=1, on_print=printed.append
    )
    assert (printed[-1], result.verdict, result.property) == ("<<30, 5, 0>>", "assumption", "Many")


@both_engines
def test_the_spec_sees_its_behaviour(engine, write_spec):
    more = 'Burnt == Trace[1].left - left = Len(Trace) - 1 /\\ Len(Trace) = TLCGet("level")'
    spec = write_spec(
        FUSE.replace("TLC", "Sequences, TLC, TLCExt") + more, PLAIN + "INVARIANT Burnt"
    )
    assert riata.simulate(spec, engine=engine, check_deadlock=False, max_run=9).verdict == "ok"


@both_engines
def test_a_false_periodic_condition_ends_the_run(engine, write_spec):
    spec = write_spec(FUSE + 'Few == TLCGet("stats").traces < 2', PLAIN + "_PERIODIC Few")
    result = riata.simulate(spec, engine=engine, check_deadlock=False, timeout=600)
    assert (result.verdict, result.property) == ("assumption", "Few")


@both_engines
def test_the_spec_may_end_the_run(engine, write_spec):
    spec = write_spec(FUSE + 'Enough == TLCSet("exit", TLCGet("stats").traces > 5)')
    result = riata.simulate(spec, engine=engine, invariants=["Enough"], check_deadlock=False)
    assert (result.verdict, result.stopped, result.simulation.behaviours) == ("ok", "exit", 6)


def test_a_file_that_the_spec_writes_is_read_as_a_simulation_by_riata(write_spec, tmp_path):
    file = tmp_path / "own.ndjson"
    more = f"""
Options == [format |-> "NDJSON", charset |-> "UTF-8", openOptions |-> <<"CREATE", "APPEND">>]
Stats == Serialize(<<TLCGet("stats")>>, {json.dumps(str(file))}, Options)
"""
    spec = write_spec(FUSE.replace("TLC", "TLC, IOUtils") + more, PLAIN + "_PERIODIC Stats")
    result = riata.simulate(spec, check_deadlock=False, max_run=30, seed=1 << 47)
    (statistics := Statistics(str(file))).read()
    (run,) = statistics.runs
    latest = run.samples[-1]
    assert (latest.riata, latest.diameter) == (result.simulation.samples[-1].riata, None)
    found = {finding.subject: finding.kind for finding in findings(run)}
    assert found["Never"] is Kind.NEVER and found["discovery"] is not Kind.SEARCH
