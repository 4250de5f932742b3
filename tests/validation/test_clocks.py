"""Several logs of one run."""

import json
import subprocess
import sys

import pytest

from riata import Verdict
from riata.runtime import Spec

ORDER = """VARIABLE s
Init == s = <<>>
Say(x) == s' = Append(s, x)
Next == \\E x \\in {"a", "b"} : Say(x)"""


@pytest.fixture(params=["interpreted", "compiled"])
def validate(request, spec_of, tmp_path):
    spec = spec_of(ORDER)

    def validate(*logs):
        paths = [tmp_path / f"{name}.ndjson" for name in "abc"[: len(logs)]]
        for path, log in zip(paths, logs, strict=True):
            path.write_text("".join(json.dumps(event) + "\n" for event in log))
        return spec.validate(*paths, engine=request.param)

    return validate


def says(word, clock=None, then=None):
    return {"action": "Say", "args": [word], "clock": clock, "state": then and {"s": list(then)}}


@pytest.mark.parametrize(
    ("a", "b", "orders"),
    [
        ([None, None], [None], "aab aba baa"),
        ([1, 3], [2], "aba"),
        ([1, 2], [2], "aab aba"),
        ([1, 10**30], [2 * 10**18], "aba"),
        ([1, 2], [None], "aab aba baa"),
        ([{"a": 1}, {"a": 2}], [{"a": 1, "b": 1}], "aab aba"),
        ([{"a": 1}, {"a": 2, "b": 1}], [{"a": 0, "b": 1}], "aba baa"),
        ([[1, 0], [2, 0]], [[2, 1]], "aab"),
    ],
)
def test_just_the_orders_that_the_clocks_allow_are_tried(validate, a, b, orders):
    for order in ("aab", "aba", "baa"):
        first = [says("a", clock) for clock in a]
        second = [says("b", b[0], order[: order.index("b") + 1])]
        assert bool(validate(first, second)) == (order in orders), order


@pytest.mark.parametrize(
    ("a", "b", "problem"),
    [
        ([1, 5, 4], [1], "the clock goes back from 5 to 4"),
        ([{"a": 1}, {"a": 2, "b": 1}, {"a": 3}], [{"b": 1}], "the clock goes back"),
        ([1, 2, None], [1], "this event has no clock"),
        ([None, None, 1], [1], "this event has the log's first clock"),
        ([1, 2, 2.5], [1], 'in "clock", 2.5 is not'),
        ([1, 2, "12:00"], [1], "is not a clock"),
        ([[1], [2], [3, -1]], [[0]], "is not a clock"),
        ([1, 2, {"a": 3}], [1], "this clock is an object, but another is a number"),
    ],
)
def test_a_faulty_clock_is_an_error_at_its_line(validate, a, b, problem):
    result = validate([says("a", clock) for clock in a], [says("b", clock) for clock in b])
    assert result.verdict is Verdict.ERROR
    assert problem in result.error.message
    assert (result.error.span.file[-8:], result.error.span.line) == ("a.ndjson", 3)


def test_a_log_may_be_empty_but_not_all(validate):
    assert validate([], [says("b")]).events == 1
    assert "nothing was checked" in validate([], []).error.message


def test_generators_and_wrong_starts_are_told_apart(spec_of):
    spec, start = spec_of(ORDER), {"action": "Init", "state": {"s": []}}
    result = spec.validate(iter([start, says("a")]), iter([start, says("b", then="bb")]))
    assert result.error.message.startswith("event 2 of log 2 is not a step")
    result = spec.validate([start], [start | {"state": {"s": ["a"]}}])
    assert (result.verdict, result.error.notes) == (
        Verdict.VIOLATION,
        ('s has "a", but Init gives no such element',),
    )


def test_an_event_that_only_waits_for_the_faulty_one_is_not_blamed(spec_of, event):
    spec = spec_of(
        "VARIABLES sent, net, got\nInit == sent = 0 /\\ net = {0} /\\ got = -1\n"
        "Send == sent' = sent + 1 /\\ net' = net \\cup {sent'} /\\ UNCHANGED got\n"
        "Take == got' \\in net /\\ UNCHANGED <<sent, net>>\nNext == Send \\/ Take"
    )
    sender, receiver = [event("Send", net=[0, 2])], [event("Take", got=1, net=[0, 1])]
    assert spec.validate(sender, receiver).error.message.startswith("event 1 of log 1 is")
    error = spec.validate(receiver, sender).error
    assert error.message.startswith("event 1 of log 2 is")
    assert error.notes[-1] == "nor can event 1 of log 1 come next: Take does not allow this step"


@pytest.fixture(scope="module")
def jobs(repository):
    return repository / "examples" / "jobs"


def cluster_logs(jobs, folder, *options):
    subprocess.run([sys.executable, jobs / "cluster.py", folder, *options], check=True, timeout=300)
    return sorted(folder.glob("*.ndjson"))


def without_clocks(logs):
    for log in logs:
        events = [json.loads(line) | {"clock": None} for line in log.read_text().splitlines()]
        log.write_text("".join(json.dumps(event) + "\n" for event in events))
    return logs


def test_three_real_processes_are_accepted(jobs, tmp_path):
    spec = Spec(jobs / "Jobs.tla", invariants=["NeverTwice"])
    logs = cluster_logs(jobs, tmp_path)
    for result in (spec.validate(*logs), spec.validate(*without_clocks(logs))):
        assert (result.verdict, result.events, result.unobserved) == (Verdict.OK, 28, ("msgs",))


def test_their_planted_bug_is_found_at_its_line(jobs, tmp_path, run):
    logs = cluster_logs(jobs, tmp_path, "--bug")
    for prepare in (list, without_clocks):
        ended = run("validate", jobs / "Jobs.tla", *prepare(logs), "--json", "--diagram", "d.mmd")
        found = ended.document
        assert (ended.code, found["error"]["file"], found["error"]["line"]) == (12, str(logs[2]), 4)
        assert 'job.w2 is 4, but Report("w2", "failed") gives None' in found["error"]["notes"]
        assert found["story"]["steps"] and found["suspects"]
        assert "Line 4 of w2.ndjson is not a step of Jobs" in (tmp_path / "d.mmd").read_text()
    assert "w2.ndjson:3" in run("validate", jobs / "Jobs.tla", *logs).out
    assert run("validate", jobs / "Jobs.tla", logs[0], logs[0]).code == 2
