"""TLC's console and `-tool` output."""

import re

import pytest

from riata.core.diagnostics import RiataError, Source
from riata.core.finding import Claim
from riata.core.trace import Action
from riata.core.values import FALSE, TRUE, ModelValue, Shape, SymbolicSet, function, show
from riata.formats.reading import load, read

AT = "line 4, col 1 to line 5, col 9 of module Lift"
STATES = f"""\
State 1: <Initial predicate>
/\\ floor = 0
/\\ calls = {{}}

State 2: <Call(2,[by |-> "a) line 1 >>"]) {AT}>
/\\ floor = 0
/\\ calls = {{ 2,
  3 }}

State 3: <Rise {AT}>
/\\ floor = 10
/\\ calls = 2..3

"""
SAFETY = f"Error: Invariant Low is violated.\nError: The behavior up to this point is:\n{STATES}"
LASSO = (
    "Error: Temporal properties Served, Fair, and Home were violated.\n\n"
    f"Error: The following behavior constitutes a counter-example:\n\n{STATES}"
    f"Back to state 2: <Fall(1) {AT}>\n"
)
SUMMARY = "3 states generated, 3 distinct states found, 0 states left on queue.\n"


def findings(text):
    return read(Source("tlc.out", text))


def refusal(text):
    with pytest.raises(RiataError) as caught:
        findings(text)
    diagnostic = caught.value.diagnostic
    return diagnostic.code, diagnostic.span and diagnostic.span.line


def frame(code, kind, text):
    return f"@!@!@STARTMSG {code}:{kind} @!@!@\n{text}\n@!@!@ENDMSG {code} @!@!@\n"


def test_a_safety_trace_has_its_property_states_and_actions():
    [finding] = findings(SAFETY)
    assert (finding.claim, finding.names, finding.verdict) == (Claim.INVARIANT, ("Low",), False)
    trace = finding.trace
    assert (trace.variables, trace.loop) == (("floor", "calls"), None)
    assert [step.state["calls"] for step in trace.steps] == [set(), {2, 3}, {2, 3}]
    call = Action("Call", (2, function({"by": "a) line 1 >>"})))
    assert [step.action for step in trace.steps] == [None, call, Action("Rise")]


def test_a_lasso_names_its_properties_and_its_closing_action():
    [finding] = findings(LASSO)
    assert (finding.claim, finding.names) == (Claim.TEMPORAL, ("Served", "Fair", "Home"))
    assert (finding.trace.loop, finding.trace.loop_action) == (1, Action("Fall", (1,)))


def test_a_finite_trace_can_break_a_temporal_property():
    text = LASSO.partition("Back")[0]
    [whole], [excerpt] = findings(text + SUMMARY), findings(text)
    assert (whole.trace.loop, whole.warnings, excerpt.trace) == (None, (), whole.trace)
    assert [warning.code for warning in excerpt.warnings] == ["trace-cut-short"]


def test_stuttering_adds_no_state():
    [finding] = findings(f"Error: Temporal properties were violated.\n{STATES}State 4: Stuttering")
    assert (finding.names, len(finding.trace.steps), finding.trace.loop) == ((), 3, 2)


@pytest.mark.parametrize("glue", ["\n", ""])
def test_tool_output_gives_what_the_console_gives(glue):
    frames = [frame(2116, 1, "Temporal properties Served, Fair, and Home were violated.")]
    frames += [frame(2217, 4, state) for state in STATES.split("State ")[1:]]
    frames += [frame(2122, 4, f"2: Back to state: <Fall(1) {AT}>")]
    frames += [frame(2773, 0, f"<Init {AT}>: 1:1")]
    text = "".join(frames).replace("@!@!@\n", "@!@!@" + glue)
    assert findings(text) == findings(LASSO)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-3", -3),
        ("<<TRUE, 1, FALSE>>", (TRUE, 1, FALSE)),
        ('{r1, "r1"}', frozenset([ModelValue("r1"), "r1"])),
        ("<<<<>>>>", ((),)),
        ('(2 :> "b" @@ 1 :> "a")', ("a", "b")),
        ("([k |-> 1] :> -2..-1)", function({function({"k": 1}): frozenset([-2, -1])})),
        (r'"\"\\ /\\ y = 1\nState 2: <x>"', '"\\ /\\ y = 1\nState 2: <x>'),
        ('"hard\xa0space"', "hard\xa0space"),
        ("3..2", frozenset()),
        ("0..2000000000", SymbolicSet(Shape.RANGE, (0, 2_000_000_000))),
        ("null", ModelValue("null")),
    ],
)
def test_values(text, value):
    [finding] = findings(f"Error: Invariant I is violated by the initial state:\nx = {text}\n")
    assert finding.trace.steps[0].state == {"x": value}


def test_an_incomplete_successor_lacks_its_variable():
    reason = "Successor state is not completely specified by the next-state action."
    [finding] = findings(f"Error: {reason}\n" + STATES.replace("2..3", "null"))
    assert (finding.claim, finding.reason) == (Claim.ERROR, reason)
    assert finding.trace.steps[-1].state == {"floor": 10}


def test_each_of_several_traces_keeps_its_own_reason():
    nested = "Error: The error occurred when TLC was evaluating the nested\nexpressions\n"
    text = f"{SAFETY}Error: Evaluating invariant Sane failed.\nwhy\n{STATES}{nested}{STATES}"
    found = findings(text + "Model checking completed. No error has been found.\n")
    assert [finding.names for finding in found] == [("Low",), ("Sane",), ()]


def test_difftrace_carries_values_forward_and_warns():
    text = "State 1: \n/\\ a = 0\n/\\ b = 0\n\nState 2: \n/\\ a = 1\n\nState 3: \n/\\ b = 1\n\n"
    [finding] = findings(text + "State 4: \n/\\ a = 2\n/\\ b = 1\n")
    assert finding.trace.steps[2].state == {"a": 1, "b": 1}
    assert [warning.code for warning in finding.warnings] == ["difftrace"]


def test_an_argument_that_is_no_plain_value_costs_only_the_arguments():
    [finding] = findings(STATES.replace("<Rise", "<Rise(<Operator line 3>)"))
    assert finding.trace.steps[2].action == Action("Rise")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: f"Hello,\nfloor = 7\nState 3 looks odd:\n```\n{text}```\nfloor = 8\nThanks",
        lambda text: re.sub("(?m)^", "> ", text),
        lambda text: re.sub("(?m)^", "    ", text),
        lambda text: re.sub("(?m)^", "2030-01-02T03:04:05.678Z ", text),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("State ", "State\xa0"),
        lambda text: text.replace(" to line", "\nto line"),
        lambda text: text + "\nMy Init is\n/\\ floor = 0\n",
        lambda text: text.replace("State 3", '<<"printed", 1>>\n[floor |-> 9]\nState 3'),
    ],
)
def test_the_way_a_trace_is_saved_does_not_matter(save, tmp_path):
    (tmp_path / "saved").write_bytes(save(LASSO).encode())
    assert read(load(str(tmp_path / "saved"))) == findings(LASSO)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ("no-trace", None)),
        ("\nDear all,\n", ("no-trace", 2)),
        ("TLC2 Version 2\nModel checking completed. No error has been found.\n", ("no-trace", 2)),
        ("TLC2 Version 2\n\nError: Parsing or semantic analysis failed.\n", ("no-trace", 3)),
        (SAFETY.partition("State 1")[0], ("trace-cut-short", 1)),
        (SAFETY.partition("  3 }")[0], ("trace-cut-short", 9)),
        (SAFETY.partition("/\\ calls = 2..3")[0], ("trace-cut-short", 13)),
        ("TLC2 Version 2\n" + LASSO.partition("Back")[0], ("trace-cut-short", 17)),
        (SAFETY + "Error: Deadlock reached.\n", ("trace-cut-short", 16)),
        (STATES[STATES.index("State 2") :], ("trace-cut-short", 1)),
        (LASSO.replace("to state 2", "to state 9"), ("malformed-trace", 18)),
        (STATES.replace("State 3", "State 2"), ("malformed-trace", 10)),
        (STATES.replace("State 3", "Stage 3"), ("malformed-trace", 11)),
        (STATES.replace("= 10", "= 10 11"), ("malformed-trace", 11)),
        (STATES.replace("= 10", '= "ten'), ("malformed-trace", 11)),
        (STATES.replace("= 10", "= " + "<<" * 100_000), ("too-deep", 11)),
        (STATES.replace("= 10", "= " + "9" * 5000), ("too-large", 11)),
        (STATES.replace("= 10", "= 1..16000000"), ("too-large", 11)),
    ],
    ids=lambda value: value[0] if type(value) is tuple else "text",
)
def test_a_refusal_names_its_line(text, expected):
    assert refusal(text) == expected


@pytest.mark.parametrize("trace", [SAFETY, LASSO], ids=["safety", "lasso"])
def test_no_cut_of_a_whole_output_goes_unremarked(trace):
    text = f"TLC2 Version 2\n{trace}{SUMMARY}"
    [whole] = findings(text)
    assert not whole.warnings
    for length in range(len(text)):
        try:
            [part] = findings(text[:length])
        except RiataError:
            continue
        assert part.warnings or (part.trace.steps, part.trace.loop) == (
            whole.trace.steps,
            whole.trace.loop,
        )


def test_files_that_are_not_text_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "trace"
    with pytest.raises(RiataError, match="cannot read"):
        load(str(path))
    path.write_text(SAFETY, encoding="utf-16-le")
    with pytest.raises(RiataError, match="not UTF-8"):
        load(str(path))
    path.write_text(SAFETY)
    monkeypatch.setattr("riata.formats.problems.MAX_CHARACTERS", 50)
    with pytest.raises(RiataError, match="more than 50 characters"):
        read(load(str(path)))


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("SUBSET (1..2)", "{{}, {1}, {2}, {1, 2}}"),
        ("SUBSET {a}", "{{}, {a}}"),
        ("SUBSET (1..30)", f"SUBSET ({{{', '.join(map(str, range(1, 31)))}}})"),
        ("[{a} -> 1..2]", "{(a :> 1), (a :> 2)}"),
        ("[b: {1}, a: {[c |-> 2]}]", "{[a |-> [c |-> 2], b |-> 1]}"),
        ("({1} \\X 2..3)", "{<<1, 2>>, <<1, 3>>}"),
        ("({1} :> Seq({1}) @@ {2} :> Nat)", "({1} :> Seq({1}) @@ {2} :> Nat)"),
        ("Nat \\ {0}", "(Nat \\ {0})"),
        ("UNION({{1}, {2}})", "{1, 2}"),
        ("[a-b c |-> 1, x[0] |-> [y.z |-> 2]]", '("a-b c" :> 1 @@ "x[0]" :> ("y.z" :> 2))'),
    ],
)
def test_unlisted_sets_and_fields_from_json(printed, expected):
    [finding] = read(Source("out", f"State 1: <Initial predicate>\n/\\ x = {printed}\n/\\ y = 1\n"))
    assert show(finding.trace.steps[0].state["x"]) == expected
