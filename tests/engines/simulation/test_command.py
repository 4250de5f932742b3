"""`riata simulate` and the arguments of `riata.simulate`."""

import json
import re
import signal
import time
from urllib.request import ProxyHandler, build_opener

import pytest

import riata

CLOCK = """
EXTENDS Naturals
VARIABLE hour
Init == hour = 0
Tick(n) == hour' = (hour + n) % 12
Stop == hour = 12 /\\ hour' = 0
Next == Stop \\/ \\E n \\in 1..2 : Tick(n)
Early == hour < 11
"""


@pytest.fixture
def simulate(write_spec, run):
    def call(*flags, body=CLOCK, **files):
        code, out, err = run("simulate", write_spec(body, **files), *flags)
        return code, out + err

    return call


def test_a_passing_run_says_what_it_covered(simulate, tmp_path):
    code, shown = simulate("--max-run", 500, "--seed", 3, "--report", tmp_path / "report.html")
    assert code == 0
    assert "No error found in 500 random behaviours of up to 100 steps." in shown
    assert "50,000 steps, about 12 distinct states (error 0.4%)" in shown
    assert re.search(r"Never.*Stop", shown) and "--seed 3" in shown
    assert "Coverage" in (tmp_path / "report.html").read_text()


def test_the_printed_flags_repeat_a_failure(simulate):
    code, shown = simulate("--inv", "Early", "--length", 6, "--no-shrink")
    flags = re.search(r"To repeat it, add (.*)", shown)[1].split()
    again = simulate("--inv", "Early", "--length", 6, "--no-shrink", "--max-run", 1, *flags)
    assert code == again[0] == 12
    assert shown.split("violated after")[0] == again[1].split("violated after")[0]


def test_json(simulate):
    answer = json.loads(simulate("--max-run", 5, "--length", 40, "--seed", 3, "--json")[1])
    expected = {"result": "ok", "bound": 40, "seed": 3, "behaviours": 5, "steps": 200}
    assert answer.items() >= expected.items()
    assert answer["statistics"]["actions"] == {"Stop": 0, "Tick": 200}
    assert "Stop" in [finding["subject"] for finding in answer["findings"]]


def test_a_time_alone_is_a_pass_but_a_time_that_cuts_the_run_short_is_not(simulate):
    code, shown = simulate("--timeout", 0.3, "--engine", "interpreted")
    assert (code, "No error found in" in shown) == (0, True)
    code, shown = simulate("--timeout", 0.3, "--engine", "interpreted", "--max-run", 10**12)
    assert (code, "No verdict: the time limit" in shown) == (3, True)


def test_a_time_alone_is_a_pass_on_the_symbolic_engine_too(simulate, monkeypatch):
    from riata.core.results import Stop
    from riata.engines.common.limits import Limits
    from riata.engines.symbolic.search import Search

    begun, run = [], Search.run
    monkeypatch.setattr(Search, "run", lambda *given: begun.append(None) or run(*given))
    monkeypatch.setattr(Limits, "reached", lambda self: Stop.TIMEOUT if begun[1:] else None)
    code, shown = simulate("--engine", "symbolic", "--timeout", 600, "--length", 2)
    assert (code, "No error found in" in shown) == (0, True)


def test_the_symbolic_engine_claims_only_its_behaviours(simulate):
    code, shown = simulate("--engine", "symbolic", "--max-run", 2, "--length", 3)
    assert (code, "No error found in 2 random behaviours of up to 3 steps." in shown) == (0, True)


def test_behaviours_are_saved_by_number(simulate, tmp_path):
    assert simulate("--save", tmp_path / "out", "--max-run", 2, "--start", 5, "--length", 3)[0] == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "5.itf.json",
        "6.itf.json",
    ]
    states = json.loads((tmp_path / "out" / "6.itf.json").read_text())["states"]
    assert len(states) == 4 and "Tick" in json.dumps(states[1]["#meta"])


def test_a_live_run_goes_on_until_it_is_interrupted(write_spec, start_riata, tmp_path):
    stats = tmp_path / "stats.ndjson"
    flags = ["--live", "--stats", stats, "--json", "--workers", 1]
    process = start_riata("simulate", write_spec(CLOCK), *flags, env={"BROWSER": ""})
    address = re.search(r"http://127\.0\.0\.1:\S+", process.stderr.readline())[0]
    with build_opener(ProxyHandler({})).open(address) as page:
        assert b"Spec.tla" in page.read()
    while not stats.exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["stopped"]) == (3, "interrupted")
    assert json.loads(stats.read_text().splitlines()[-1]) == answer["statistics"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--guided --engine interpreted", "--guided cannot be used with --engine interpreted"),
        ("--live --no-coverage", "--live cannot be used with --no-coverage"),
        ("--save out --ray auto --max-run 1", "--save cannot be used with --ray"),
        ("--save out", "--save needs --max-run"),
        ("--cinit Init", "--cinit needs --engine symbolic"),
        ("--max-run 0", "--max-run"),
        ("--length 100000001", "--length"),
        ("--stats missing/stats.ndjson", "cannot write"),
    ],
)
def test_a_slip_is_a_usage_error(flags, message, simulate):
    code, shown = simulate(*flags.split())
    assert (code, message in shown) == (2, True)


@pytest.mark.parametrize(
    "given",
    [
        *({"max_run": 0}, {"max_run": 1.5}, {"start": -1}, {"length": 10**9}, {"guided": "no"}),
        *({"ray": ""}, {"on_sample": 3}, {"stats": ""}, {"stats": "f", "coverage": False}),
    ],
)
def test_a_bad_argument_raises_before_any_file_is_read(given):
    with pytest.raises(ValueError, match=next(iter(given))):
        riata.simulate("Missing.tla", **given)


def test_a_fault_in_a_callback_reaches_the_caller(write_spec):
    with pytest.raises(ZeroDivisionError):
        riata.simulate(write_spec(CLOCK), on_behaviour=lambda trace: 1 / 0)


def test_a_model_without_a_behaviour_is_refused(simulate):
    code, shown = simulate(body="ASSUME TRUE", config="")
    assert (code, "no behaviour to simulate" in shown) == (151, True)


def test_no_initial_state_is_said(simulate):
    code, shown = simulate(body="VARIABLE x\nInit == x \\in {}\nNext == x' = x")
    assert (code, "there is no initial state" in shown) == (3, True)
