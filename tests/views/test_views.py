"""The views, on results made here."""

import io
import re
import threading
from dataclasses import replace

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riata.core.diagnostics import Diagnostic, Source, Span
from riata.core.results import Counterexample, Progress, Result, Stop, Verdict
from riata.core.trace import Action, Step, Trace
from riata.core.values import FALSE, TRUE, ModelValue, function, show
from riata.views.diagnostic import diagnostic_lines
from riata.views.document import document
from riata.views.layout import block
from riata.views.progress import ProgressView
from riata.views.result import render
from riata.views.screen import Screen, Style
from riata.views.trace import trace_lines

N1, N2 = ModelValue("n1"), ModelValue("n2")
PLAIN, COLOUR, NARROW = Screen(), Screen(colour=True), Screen(width=40)

VALUES = st.recursive(
    st.integers(-9, 99) | st.sampled_from(["a", "bb", "c d", N1, N2, TRUE, FALSE]),
    lambda inner: (
        st.lists(inner, max_size=5).map(tuple)
        | st.frozensets(inner, max_size=5)
        | st.dictionaries(st.sampled_from(["a", "bb", "c d", N1, 0, 1, 2]), inner).map(function)
    ),
    max_leaves=25,
)


def trace_of(*values, loop=None, loop_action=None):
    steps = [Step({"x": value}, Action("Go") if i else None) for i, value in enumerate(values)]
    return Trace(("x",), tuple(steps), loop, loop_action)


def middle_state(old, new, screen=PLAIN):
    """The lines under a step that is neither the first nor the last."""
    return "\n".join(trace_lines(trace_of(old, new, new), screen)).split("\n\n")[1].split("\n")[1:]


def pointing_at(text, part):
    start = text.index(part)
    return Diagnostic("slip", "wrong", Span(Source("A.tla", text), start, start + len(part)))


def test_a_counterexample():
    source = Source("Lock.tla", "\nTake(p) == TRUE")
    steps = (
        Step({"pc": function({N1: "idle", N2: "idle"}), "count": 0, "spare": TRUE}),
        Step(
            {"pc": function({N1: "idle", N2: "cs"}), "count": 1, "spare": TRUE},
            Action("Take", (N2, "now"), Span(source, 1, 5)),
        ),
    )
    trace = Trace(("pc", "count", "spare"), steps)
    figures = {"distinct": 1234, "generated": 5678, "depth": 2, "seconds": 0.5}
    assert render(Result(Verdict.VIOLATION, "compiled", "Mutex", trace, **figures), PLAIN) == (
        "Counterexample to Mutex (* marks a change)\n"
        "\n"
        "State 0: initial state\n"
        '    pc = (n1 :> "idle" @@ n2 :> "idle")\n'
        "    count = 0\n"
        "    spare = TRUE\n"
        "\n"
        'State 1: Take(n2, "now")  at Lock.tla:2\n'
        '  * pc = (n1 :> "idle" @@ n2 :> "cs")  (pc[n2] was "idle")\n'
        "  * count = 1  (was 0)\n"
        "    spare = TRUE\n"
        "\n"
        "Mutex is violated after 1 step.\n"
        "1,234 distinct states, 5,678 generated, depth 2; 0.50 s on the compiled engine.\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (1, TRUE, "x = TRUE  (was 1)"),
        (frozenset({1, 2}), frozenset({2, 3}), "x = {2, 3}  (loses 1; gains 3)"),
        ((1, 2, 3), (2, 3), "x = <<2, 3>>  (loses 1)"),
        ((1, 3), (1, 2, 3), "x = <<1, 2, 3>>  (gains 2)"),
        ((), (0,), "x = <<0>>  (gains 0)"),
        ((1, 2), (1, 5), "x = <<1, 5>>  (x[2] was 2)"),
        ((1, 2), (5,), "x = <<5>>  (x[2] is gone, was 2; x[1] was 1)"),
        ((), function({N1: 1}), "x = (n1 :> 1)  (x[n1] is new)"),
        (function({(1, 2): 0}), function({(1, 2): 1}), "x = (<<1, 2>> :> 1)  (x[1, 2] was 0)"),
        (function({"a b": 0}), function({"a b": 1}), 'x = ("a b" :> 1)  (x["a b"] was 0)'),
    ],
)
def test_a_small_variable_is_shown_whole_with_what_changed(old, new, line):
    assert middle_state(old, new) == [f"  * {line}"]


def logs(*terms):
    entries = tuple(function({"term": term, "value": "a long value"}) for term in terms)
    return function({N1: ("another long value",) * 6, N2: entries})


def test_a_large_variable_is_shown_by_the_parts_that_changed():
    assert middle_state(logs(1, 1, 1), logs(1, 1, 2)) == ["  * x[n2][3].term = 2  (was 1)"]
    assert middle_state(logs(1), logs(1, 4)) == [
        '  * x[n2] gains [term |-> 4, value |-> "a long value"]'
    ]
    assert middle_state(logs(1), logs(1)) == ["    x is unchanged"]


def test_the_last_state_is_shown_whole():
    last = "".join(trace_lines(trace_of(logs(1), logs(2)), PLAIN)).split("State 1")[1]
    assert last.count("another long value") == 6
    assert "(x[n2][1].term was 1)" in last


def test_very_many_changes_are_counted():
    lines = middle_state(tuple(range(50)), tuple(range(100, 150)))
    assert lines[0] == "  * x = <<"
    assert lines[-1].strip() == "(50 parts changed)"


def test_only_the_changed_part_is_coloured():
    [line] = middle_state(("a", ("b", "c")), ("a", ("b", "d")), COLOUR)
    changed = [word for word in ('"a"', '"b"', '"d"') if COLOUR.paint(word, Style.CHANGED) in line]
    assert changed == ['"d"']


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES, VALUES)
def test_every_change_is_marked_and_colour_adds_no_text(old, new):
    plain = middle_state(old, new, NARROW)
    assert any(line.startswith("  * ") for line in plain) == (old != new)
    coloured = middle_state(old, new, Screen(width=40, colour=True))
    assert [click.unstyle(line) for line in coloured] == plain


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_wrapping_changes_only_white_space(value):
    lines = block(value, PLAIN).lines(0, 60)
    assert "".join("".join(lines).split()) == "".join(show(value).split())
    assert max(map(len, lines)) <= 60


def test_a_loop_and_stuttering_are_marked():
    lasso = trace_lines(trace_of(0, 1, 2, loop=1, loop_action=Action("Undo", (N1,))), PLAIN)
    assert "State 1, start of the loop: Go" in lasso
    assert lasso[-3:] == ["Back to state 1: Undo(n1)", "  * x = 1  (was 2)", ""]
    assert trace_lines(trace_of(0, 1, loop=1), PLAIN)[-2] == "State 1 repeats for ever: stuttering"


def test_an_alias_is_shown_in_place_of_the_state():
    steps = (Step({"x": 1}, alias={"odd": TRUE}), Step({"x": 2}, Action("Go"), {"odd": FALSE}))
    shown = render(Result(Verdict.VIOLATION, property="P", trace=Trace(("x",), steps)), PLAIN)
    assert "ALIAS" in shown
    assert "  * odd = FALSE  (was TRUE)" in shown
    assert "x =" not in shown


@pytest.mark.parametrize("stop", Stop)
def test_a_stopped_run_claims_only_the_depth_that_it_finished(stop):
    shown = render(Result(Verdict.UNKNOWN, "compiled", distinct=9, depth=4, stopped=stop), PLAIN)
    assert shown.startswith("No verdict: the ")
    assert "complete to depth 4." in shown
    assert "No error" not in shown


def test_a_bounded_run_names_its_bound():
    assert render(Result(Verdict.OK, bound=0), PLAIN).startswith("No error found within 0 steps.")
    assert "\nLonger behaviours were not explored." in render(Result(Verdict.OK, bound=3), PLAIN)


def test_warnings_and_unused_actions_come_before_the_verdict():
    result = Result(Verdict.OK, warnings=(Diagnostic("odd", "hm"),), unused_actions=("A", "B"))
    assert render(result, PLAIN) == (
        "warning[odd]: hm\n\nwarning[unused-action]: never took a step: A, B\n\nNo error found.\n"
    )


def test_further_counterexamples_are_numbered():
    other = Counterexample(Verdict.DEADLOCK, None, trace_of(0, 1, 2))
    result = Result(Verdict.VIOLATION, property="P", trace=trace_of(5), further=(other,))
    shown = render(result, PLAIN)
    assert "1. Counterexample to P\n" in shown
    assert "2. The way to a deadlock" in shown
    assert "P is violated in an initial state.\nDeadlock after 2 steps" in shown
    [further] = document(result)["further"]
    assert (further["result"], len(further["trace"]["states"])) == ("deadlock", 3)


def test_a_diagnostic():
    span = pointing_at("\n" * 30 + "Refund(c) == TRUE\n", "Refund(c)").span
    diagnostic = Diagnostic("unset", "no next value", span, ("one\ntwo",), "add UNCHANGED")
    assert diagnostic_lines(diagnostic, PLAIN) == [
        "error[unset]: no next value",
        "  --> A.tla:31:1",
        "   |",
        "31 | Refund(c) == TRUE",
        "   | ^^^^^^^^^",
        "   = note: one",
        "           two",
        "   = help: add UNCHANGED",
    ]


@pytest.mark.parametrize(
    ("screen", "text", "part", "line", "carets"),
    [
        (PLAIN, "a\tb", "b", "a       b", "        ^"),
        (PLAIN, '"日本" = 語', "語", '"日本" = 語', "         ^^"),
        (PLAIN, '"e\u0301" x', "x", '"e\u0301" x', "    ^"),
        (PLAIN, '"\x1b" x', "x", '"\\x1b" x', "       ^"),
        (Screen(encoding="ascii"), "a ∧ b", "b", "a \\u2227 b", "         ^"),
    ],
)
def test_carets_stand_under_the_place(screen, text, part, line, carets):
    assert diagnostic_lines(pointing_at(text, part), screen)[3:] == [f"1 | {line}", f"  | {carets}"]


def test_a_place_at_the_end_of_the_file_gets_one_caret():
    diagnostic = Diagnostic("cut", "ends early", Span(Source("A.tla", "a\n"), 2, 2))
    assert diagnostic_lines(diagnostic, PLAIN)[3:] == ["2 |", "  | ^"]


def test_a_very_long_line_is_cut_around_the_place():
    *_, line, carets = diagnostic_lines(pointing_at("a " * 500 + "X" + " b" * 500, "X"), PLAIN)
    assert len(line) <= PLAIN.width
    assert line.index("X") == carets.index("^")


def test_a_long_span_shows_its_first_lines():
    text = "\n" * 8 + "A ==\n" + "  /\\ x\n" * 20
    lines = diagnostic_lines(pointing_at(text, text[8:]), PLAIN)
    assert lines[3:7] == [" 9 | A ==", "   | ^^^^", "10 |   /\\ x", "   |   ^^^^"]
    assert lines[-1] == "   | ..."


def test_a_specs_text_cannot_drive_the_terminal():
    nasty = "\x1b[2J\x07\x9b\u202e"
    trace = Trace(("x",), (Step({"x": ""}), Step({"x": nasty}, Action("Go", (nasty,)))))
    error = Diagnostic("bad", nasty, pointing_at(nasty, nasty).span, (nasty,), nasty)
    shown = render(Result(Verdict.ERROR, trace=trace, error=error), PLAIN)
    assert shown.replace("\n", "").isprintable()
    assert "\\x1b[2J" in shown


def test_the_document_leaves_out_what_does_not_apply():
    assert document(Result(Verdict.OK)) == {"result": "ok", "seconds": 0}
    assert document(Result(Verdict.OK, "compiled", distinct=0, generated=0, depth=0)) == {
        "result": "ok",
        "engine": "compiled",
        "distinct": 0,
        "generated": 0,
        "depth": 0,
        "bound": None,
        "seconds": 0,
    }
    assert document(Result(Verdict.ERROR, error=pointing_at("a\n bc", "c")))["error"] == {
        "code": "slip",
        "message": "wrong",
        "file": "A.tla",
        "line": 2,
        "column": 3,
    }


def progress(seconds, distinct, engine="compiled"):
    return Progress(engine, "searching", distinct, 2 * distinct, 7, 5, seconds, 300 * 2**20)


def on_screen(written):
    """What a terminal is left showing."""
    return [line.rpartition("\r\x1b[K")[2] for line in written.getvalue().split("\n")]


def test_a_log_gets_an_occasional_plain_line():
    written = io.StringIO()
    with ProgressView(written.write, PLAIN) as view:
        for second in range(25):
            view.update(progress(second, 1000 * second))
    assert written.getvalue() == (
        "Searching: 10,000 states, 1,000/s, depth 5, 7 queued, 300M, 10 s (compiled)\n"
        "Searching: 20,000 states, 1,000/s, depth 5, 7 queued, 300M, 20 s (compiled)\n"
    )


def test_progress_says_where_the_queue_tends_and_gives_each_notice_once():
    written = io.StringIO()
    with ProgressView(written.write, PLAIN) as view:
        for depth, queued in enumerate([5, 900, 900, 80]):
            figures = {"depth": depth, "queued": queued, "disk": 2**31, "notices": ("On disk.",)}
            view.update(replace(progress(10 * depth, 1000), **figures))
    assert written.getvalue().splitlines() == [
        "On disk.",
        *(
            f"Searching: 1,000 states, 0/s, depth {n}, {queue}, 300M + 2.0G on disk, {n}0 s "
            "(compiled)"
            for n, queue in enumerate(
                ["900 queued and growing", "900 queued and steady", "80 queued and shrinking"], 1
            )
        ),
    ]


def test_the_status_line_fits_and_survives_a_change_of_engine():
    written = io.StringIO()
    with ProgressView(written.write, Screen(width=50, live=True)) as view:
        view.update(progress(0.1, 500, "interpreted"))
        assert written.getvalue() == ""
        view.update(progress(1, 100))
        view.update(progress(2, 400))
        [status] = on_screen(written)
        assert status.startswith("Searching: 400 states, 300/s, depth 5, 300M")
        assert len(status) < 50
    assert on_screen(written) == [""]


def test_printed_lines_and_the_status_line_do_not_mix():
    written = io.StringIO()
    printed = [f"line {number}" for number in range(300)]
    with ProgressView(written.write, Screen(live=True)) as view:
        printer = threading.Thread(target=lambda: [view.print(line) for line in printed])
        view.update(progress(1, 1))
        printer.start()
        for second in range(2, 300):
            view.update(progress(second, second))
        printer.join()
        assert re.match(r"Searching: 299 states", on_screen(written)[-1])
    assert on_screen(written) == [*printed, ""]
