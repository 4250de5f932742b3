"""Which causes are chosen, and how they are told."""

import pytest
from explaining.ltl.written import blamed, explained, finding

from riata.explaining.ltl import causes as pruning
from riata.explaining.ltl import explain, settled


@pytest.mark.parametrize(
    ("formula", "columns", "loop", "expected"),
    [
        ("G p", {"p": "TFTF"}, 2, [(1, "p")]),
        ("G p & G q", {"p": "TTF", "q": "TFT"}, 0, [(1, "q")]),
        ("G (p -> X q)", {"p": "FTTT", "q": "TTFF"}, 3, [(1, "p"), (2, "q")]),
        ("G (p -> F q)", {"p": "TFTT", "q": "FTFF"}, 3, [(2, "p"), (2, "q"), (3, "q")]),
        ("G F p", {"p": "TFFF"}, 2, [(2, "p"), (3, "p")]),
        ("X X X H p", {"p": "TFFT"}, 3, [(1, "p")]),
        ("G[2,999999999999] p", {"p": "FTTF"}, 1, [(3, "p")]),
        ("F[1000000,1000000] p", {"p": "TFT"}, 1, [(2, "p")]),
        ("Y p", {"p": "T"}, 0, []),
    ],
)
def test_the_earliest_failure_is_blamed(formula, columns, loop, expected):
    assert blamed(explained(formula, columns, loop)) == expected


def test_the_summary_gives_steps_and_values():
    result = explained("G (n > 1 -> F ok)", {"n": [0, 2, 0], "ok": "TFF"}, 2)
    assert result.summary == (
        "G (n > 1 -> F ok) fails: n > 1 is true at step 1 (n = 2); "
        "ok is false from step 1 on, for ever."
    )


def test_a_cause_says_what_it_reads_and_when_that_changed():
    columns = {"i": [0, 0, 1], "a[0]": [0, 0, 0], "a[1]": [0, 5, 5]}
    [cause] = explained("a[i] < 5 is false", columns, kind="invariant").causes
    reads = [(read.part.text, read.step, read.value, read.written) for read in cause.reads]
    assert (cause.step, reads) == (2, [("i", 2, 1, 2), ("a[1]", 2, 5, 1)])


def test_next_reads_round_the_loop():
    [cause] = explained("G next(n) > n", {"n": [0, 1, 2]}, 1).causes
    assert (cause.step, [read.step for read in cause.reads]) == (2, [1, 2])


def test_a_finite_trace_has_an_unknown_future():
    assert explained("G p", {"p": "TF"}).verdict is False
    result = explained("F p", {"p": "FF"})
    assert (result.verdict, result.tree.values) == (None, "??")
    assert "what follows step 1" in result.summary


def test_past_operators_show_further_passes_of_the_loop():
    result = explained("G (q -> H p)", {"p": "TF", "q": "TF"}, 0)
    assert result.tree.operands[0].values == "TTFT"
    assert blamed(result) == [(0, "q"), (1, "p")]


def test_the_loop_is_the_first_marker_that_gives_the_stated_verdict():
    found = finding("G F p is false", {"p": "FTFF"}, 0, 2, 3)
    assert (found.loops, settled(found).loop, explain(found).trace.loop) == ((0, 2, 3), 2, 2)
    assert settled(finding("AG p is false", {"p": "FTFF"}, 0, 2)).loop == 0


def test_a_stated_verdict_that_the_trace_contradicts_is_a_warning():
    result = explained("G p is false", {"p": "T"}, 0)
    assert (result.verdict, [warning.code for warning in result.warnings]) == (True, ["verdict"])


@pytest.mark.parametrize(
    ("formula", "causes"),
    [
        ("G F !p", 1500),
        ("F (q V p)", 1500),
        ("G (!q -> F p)", 1),
        ("F[0,700] G[0,700] p", 701),
        ("G (p S q | H p)", 3000),
    ],
)
def test_long_traces_are_pruned_within_the_linear_allowance(formula, causes, monkeypatch):
    monkeypatch.setattr(pruning, "_LEAST_WORK", 0)
    result = explained(formula, {"p": "T" * 3000, "q": "F" * 3000}, 1500)
    assert (len(result.causes), result.notes) == (causes, ())


def test_pruning_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr(pruning, "_LEAST_WORK", -(10**9))
    result = explained("G F p", {"p": "FFF"}, 2)
    assert (2, "p") in blamed(result)
    assert "too long" in result.notes[0]
