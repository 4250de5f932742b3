"""The output of NuSMV and nuXmv, and `riata convert`."""

import json
import re
import subprocess

import pytest

from riata.core.diagnostics import RiataError, Source
from riata.core.finding import Claim
from riata.core.values import FALSE, TRUE, ModelValue
from riata.formats.reading import read

OUTPUT = """\
*** This is NuSMV 2.6.0
-- invariant level < 9  is true
-- specification  G (valve = half-open ->  F level = 0)  is false
-- as demonstrated by the following execution sequence
Trace Description: LTL Counterexample
Trace Type: Counterexample
  -> State: 1.1 <-
    valve = shut
    level = -1
  -> Input: 1.2 <-
    tank.cmd[0] = TRUE
  -- Loop starts here
  -> State: 1.2 <-
    valve = half-open
  -> Input: 1.3 <-
  -> State: 1.3 <-
    level = 12
  -> Input: 1.4 <-
    tank.cmd[0] = FALSE
  -> State: 1.4 <-
    level = -1
"""


def findings(text):
    return read(Source("nusmv.out", text))


def test_verdicts_changes_inputs_and_the_closing_repeat():
    holds, fails = findings(OUTPUT)
    assert (holds.claim, holds.verdict, holds.trace) == (Claim.INVARIANT, True, None)
    assert (fails.formula.text, fails.verdict) == ("G (valve = half-open ->  F level = 0)", False)
    assert (fails.trace.variables, fails.trace.loop) == (("valve", "level", "tank.cmd[0]"), 1)
    assert [tuple(step.state.values()) for step in fails.trace.steps] == [
        (ModelValue("shut"), -1, TRUE),
        (ModelValue("half-open"), -1, TRUE),
        (ModelValue("half-open"), 12, FALSE),
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: re.sub("(?m)^  ", "", text),
        lambda text: re.sub("(?m)^", "> ", text),
        lambda text: text.replace("\n", " \n\n").rstrip(),
        lambda text: text.replace("-- spec", "nuXmv > nuXmv > -- spec") + "nuXmv > ",
        lambda text: text.replace("= 12", "= 12  -- too high"),
        lambda text: f"I set\nlevel = 3\n{text}\nlevel = 4 is what I want, or\nlevel = 5\n- Ann",
    ],
)
def test_the_way_a_trace_is_saved_does_not_matter(save):
    assert findings(save(OUTPUT))[1].trace == findings(OUTPUT)[1].trace


def test_a_formula_with_a_case_spans_lines():
    [finding] = findings("-- specification G case\np : q;\nTRUE : r;\nesac  is false\n-> <-\np = 1")
    assert (finding.formula.text, finding.verdict) == ("G case\np : q;\nTRUE : r;\nesac", False)


def test_traces_without_formulas_share_nothing():
    text = "-> State: 1.1 <-\na = 1\n-> State: 1.2 <-\n-- Loop starts here\n-> State: 2.1 <-\nb = 2"
    first, second = (finding.trace for finding in findings(text))
    assert (first.variables, len(first.steps), first.loop) == (("a",), 2, None)
    assert (second.variables, len(second.steps), second.loop) == (("b",), 1, 0)


def test_a_loop_written_by_hand_needs_no_repeat():
    [finding] = findings("-- specification G p\n-- Loop starts here\n-> <-\np = 1\n-> <-\np = 0\n")
    assert (finding.verdict, len(finding.trace.steps), finding.warnings) == (None, 2, ())


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("*** This is NuSMV 2.6.0\nfile m.smv: line 3: syntax error\n", "no-trace", 2),
        (OUTPUT.partition("  -> State: 1.1")[0], "trace-cut-short", 5),
        (OUTPUT.partition("  -> State: 1.2")[0], "trace-cut-short", 12),
        (OUTPUT.partition("  -> State: 1.3")[0], "trace-cut-short", 15),
        (OUTPUT.partition("12\n")[0], "trace-cut-short", 17),
        (OUTPUT.partition("  -> Input: 1.4")[0], "trace-cut-short", 16),
        (OUTPUT.replace("= 12", "= 1 2"), "malformed-trace", 17),
        (OUTPUT.replace("State: 1.3 <-", "State: 1.3"), "malformed-trace", 16),
        (OUTPUT.replace("    level = 12", "noise\n    level = 12"), "malformed-trace", 18),
        (OUTPUT.replace("= 12", "= " + "1" * 5000), "too-large", 17),
    ],
    ids=lambda value: str(value)[:15],
)
def test_a_refusal_names_its_line(text, code, line):
    with pytest.raises(RiataError) as caught:
        findings(text)
    assert (caught.value.diagnostic.code, caught.value.diagnostic.span.line) == (code, line)


def test_a_small_file_cannot_imply_a_huge_trace(monkeypatch):
    monkeypatch.setattr("riata.formats.problems.MAX_CELLS", 100)
    with pytest.raises(RiataError, match="more than 100 values"):
        findings("-> <-\na = 1\nb = 2\n" + "-> <-\n" * 60)


def test_convert_prints_a_line_for_each_trace_of_a_pipe(start_riata):
    process = start_riata("convert", "-", stdin=subprocess.PIPE)
    output, errors = process.communicate(OUTPUT * 2)
    traces = [json.loads(line) for line in output.splitlines()]
    assert (process.returncode, errors, len(traces)) == (0, "", 2)
    assert (traces[1]["loop"], traces[1]["states"][2]["level"]) == (1, {"#bigint": "12"})


def test_convert_says_where_there_is_no_trace(start_riata, tmp_path):
    (tmp_path / "holds.out").write_text("\n-- invariant p  is true\n")
    process = start_riata("convert", "holds.out")
    output, errors = process.communicate()
    assert (process.returncode, output) == (2, "")
    assert "there is no trace" in errors
    assert "holds.out:2:" in errors


@pytest.mark.parametrize("ending", ["G (level", "G level < 9  is fal", "G level < 9\n"])
def test_a_text_that_ends_in_a_formula_may_be_cut_short(ending):
    *_, whole, cut = findings(f"{OUTPUT}-- specification {ending}")
    assert whole.warnings == ()
    assert [(w.code, w.span.line) for w in cut.warnings] == [("trace-cut-short", 22)]


def test_a_terminals_colours_change_nothing():
    coloured = "".join(f"\x1b[1;31m{line}\x1b[0m\x1b[K\n" for line in OUTPUT.splitlines())
    clean, read = findings(OUTPUT), findings(coloured)
    assert [(f.formula.text, f.trace) for f in read] == [(f.formula.text, f.trace) for f in clean]


def test_nuxmv_withdraws_a_spurious_trace_and_gives_the_size_of_a_real_one():
    trace = "-- as demonstrated by the following execution sequence\n-> State: 1.1 <-\n  a = TRUE\n"
    text = (
        f"-- invariant b is false\n{trace}-- Counterexample is SPURIOUS at bound 0\n"
        f"-- invariant b is true\n-- invariant !a is false, a counter-example of size 0 exists\n"
    )
    found = read(Source("out", text + trace))
    assert [(each.formula.text, each.verdict) for each in found] == [("b", True), ("!a", False)]
