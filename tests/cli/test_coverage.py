"""`riata coverage` in a terminal and as JSON."""

import json
import socket
import subprocess
from pathlib import Path

import pytest
from explaining.coverage.written import own_sample, queue_lines, queue_sample, tlc_line
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from riata.core.samples import Riata, Run, Sample
from riata.views.coverage.charts import charts
from riata.views.coverage.console import render_coverage
from riata.views.coverage.panel import panel_data
from riata.views.coverage.summary import NamedRun
from riata.views.screen import Screen


@pytest.fixture
def coverage(run):
    """Gives the exit code, the output and the errors, in a folder with two files."""
    Path("a.ndjson").write_text(queue_lines(1, 2, 3, 4))
    Path("b.ndjson").write_text(queue_lines(1, 2, drops=111) + tlc_line(60))
    return lambda *words: run("coverage", *words)


def test_json_has_the_latest_totals_and_the_findings(coverage):
    code, out, err = coverage("a.ndjson", "--json")
    found = json.loads(out)
    assert (code, err) == (0, "")
    assert [found[k] for k in ("samples", "traces", "generated", "distinct")] == [4, 40, 4000, 2000]
    assert found["actions"] == {"Put": 2400, "Get": 1596, "Drop": 4, "Crash": 0}
    assert found["distinctvalues"] == {"items": 1600, "open": 2}
    assert [f["subject"] for f in found["findings"]] == ["discovery", "Crash", "Drop", "open"]


def test_a_real_run_of_tlc(coverage, suites):
    file = suites / "traces/stats/ccf.ndjson"
    found = json.loads(coverage(file, "--json")[1])["findings"]
    assert {f["subject"]: f["kind"] for f in found} == {
        "discovery": "rising",
        **dict.fromkeys(["ByzPrimaryEquivocate", "ReceiveNewView"], "rare"),
        **dict.fromkeys(["BecomePrimary", "ByzOmitEntries"], "rare"),
        **dict.fromkeys(["byzActions", "primary"], "stuck"),
    }


def test_the_terminal_has_every_plot_and_ends_with_the_findings(coverage):
    code, out, _ = coverage("a.ndjson")
    assert code == 0
    for legend in ("distinct 2k", "generated 4k", "new states 500", "100 ± 2", "retries 30"):
        assert legend in out
    rows = [line.split()[:3] for line in out.splitlines()]
    assert ["Drop", "4", "0.1%"] in rows
    assert ["items", "1.6k"] in [row[:2] for row in rows]
    assert out.splitlines()[-3:] == [
        "Never taken: Crash.",
        "Rare actions: Drop (0.1%).",
        "No longer growing, at a few values: open (2 values).",
    ]


def test_the_last_run_is_shown_unless_another_is_named(coverage):
    out = coverage("b.ndjson")[1]
    assert "b.ndjson, run 2 of 2 (TLC)" in out
    assert "extendedStatistics=true" in out
    assert "b.ndjson, run 1 of 2 (Riata, seed 1)" in coverage("b.ndjson", "--run", 1)[1]


def test_two_runs_are_compared(coverage):
    words = ("a.ndjson", "b.ndjson", "--run", 1, "--run", 1)
    assert "Differ twofold or more: Drop (0.1% against 10%), items" in coverage(*words)[1]
    found = json.loads(coverage(*words, "--json")[1])
    assert (found["distinct"], found["other"]["distinct"]) == (2000, 1000)
    assert [d["subject"] for d in found["differences"]] == ["discovery", "Drop", "items"]


def test_standard_input(start_riata):
    process = start_riata("coverage", "-", "--json", stdin=subprocess.PIPE)
    out, err = process.communicate(f"noise\n{queue_lines(1, 2)}", timeout=60)
    assert (process.returncode, json.loads(out)["samples"]) == (0, 2)
    assert "<stdin>:1:1" in err


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["missing.ndjson"], "cannot read missing.ndjson"),
        (["."], "cannot read ."),
        (["a.ndjson", "--run", 2], "the last run in a.ndjson is 1"),
        (["a.ndjson", "--run", 1, "--run", 1], "at most one --run"),
        (["a.ndjson", "--report", "a.ndjson"], "would overwrite"),
        (["a.ndjson", "--no-open"], "need --follow"),
        (["a.ndjson", "--follow", "--run", 1], "takes no --report or --run"),
        (["-", "--follow"], "needs a regular file"),
    ],
)
def test_mistakes_are_refused(coverage, words, why):
    code, out, err = coverage(*words)
    assert (code, out) == (2, "")
    assert why in err
    assert Path("a.ndjson").read_text() == queue_lines(1, 2, 3, 4)


def test_a_port_in_use_is_refused(coverage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = coverage("a.ndjson", "--follow", "--port", taken.getsockname()[1])
    assert code == 2
    assert "cannot serve the page on port" in err


@pytest.mark.parametrize("width", [40, 60, 80, 100, 200])
@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_the_plots_fit_the_terminal(width, encoding):
    long = own_sample(5, distinct=9, actions={"Long" * 30: 5}, distinctvalues={"名前" * 30: 1})
    runs = [NamedRun("a", Run(map(queue_sample, (1, 2, 3)))), NamedRun("b", Run([long]))]
    screen = Screen(width, encoding=encoding)
    text = render_coverage(runs, screen)
    assert text.encode(encoding)
    assert max(map(screen.cells, text.splitlines())) <= width


def test_a_name_cannot_steer_the_terminal():
    run = Run([own_sample(1, actions={"\x1b[2J": 0, "A": 1}, distinctvalues={"\x1b[2J": 1})])
    text = render_coverage([NamedRun("\x1b[2J", run)], Screen())
    assert "\x1b" not in text
    assert r"Never taken: \x1b[2J." in text


def test_the_first_moments_do_not_set_the_scales():
    run = Run(own_sample(time, distinct=n) for time, n in [(0.001, 50), (1, 100), (2, 110)])
    [rate] = next(c for c in charts([run.samples]) if c.key == "discovery").runs[0]
    assert rate.points == [(1, 100), (2, 10)]


def test_a_time_next_to_zero_is_zero(coverage):
    Path("a.ndjson").write_text(own_sample(5e-324, distinct=9).line())
    code, out, _ = coverage("a.ndjson")
    assert code == 0
    assert "0 s elapsed" in out


COUNTS = st.none() | st.integers(0, 3) | st.integers(0, 10**29)
NAMED = st.dictionaries(st.sampled_from(["Init", "A", "B"]), COUNTS)
SAMPLES = st.builds(
    Sample,
    duration=st.integers(0, 3) | st.floats(1e-6, 1e29),
    **dict.fromkeys(["generated", "distinct", "retries", "levelmean", "levelvariance"], COUNTS),
    queue=COUNTS,
    distinctvalues=NAMED,
    actions=NAMED,
    riata=st.none() | st.just(Riata(0, 0)),
)


@settings(max_examples=100, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(st.lists(st.lists(SAMPLES, min_size=1, max_size=4), min_size=1, max_size=2))
def test_any_figures_can_be_shown(runs):
    shown = [NamedRun("run", Run(sorted(run, key=lambda sample: sample.duration))) for run in runs]
    assert "elapsed" in render_coverage(shown, Screen())
    assert json.dumps(panel_data(shown), allow_nan=False)
