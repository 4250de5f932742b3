"""Operators that print, write, run programs, draw numbers or look at the search."""

import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest

from riata.core.values import TRUE, show
from riata.semantics.library import OPERATORS, Host, sets

PYTHON = json.dumps(sys.executable)
TEXT = '[format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<>>]'


@pytest.mark.parametrize(("replaying", "expected"), [(False, ['"a"  1', "{2}"]), (True, [])])
def test_printing(evaluate, replaying, expected):
    lines = []
    host = Host(print=lines.append, replaying=replaying)
    assert evaluate("TLC", '<<Print("a", 1), PrintT({2})>>', host) == (1, TRUE)
    assert lines == expected


@pytest.mark.parametrize(
    "write",
    [
        'JsonSerialize("out", <<1>>)',
        'ndJsonSerialize("out", <<1>>)',
        'CSVWrite("%s", <<1>>, "out")',
        'CSVWriteRecord([a |-> 1], ",", TRUE, "out")',
        'IOSerialize(1, "out", TRUE)',
        f'Serialize("1", "out", {TEXT})',
    ],
)
def test_a_replay_has_the_same_value_and_writes_nothing(evaluate, write):
    value = evaluate("Json, CSV, IOUtils", write)
    Path("out").unlink()
    assert evaluate("Json, CSV, IOUtils", write, Host(replaying=True)) == value
    assert not Path("out").exists()


def test_a_replay_repeats_a_failed_write(evaluate):
    write = f'Serialize("1", "missing/out", {TEXT}).exitValue'
    host = Host()
    assert evaluate("IOUtils", write, host) == 1
    Path("missing").mkdir()
    assert evaluate("IOUtils", write, replace(host, replaying=True)) == 1
    assert evaluate("IOUtils", write, Host(replaying=True)) == 0  # Another run knows nothing of it.


@pytest.mark.parametrize(
    "call",
    [
        "IOExec({})",
        "IOEnvExec(<<>>, {})",
        "IOExecTemplate({}, <<>>)",
        "IOEnvExecTemplate(<<>>, {}, <<>>)",
    ],
)
def test_programs_need_permission(evaluate, failure, call):
    expression = call.format(f"""<<{PYTHON}, "-c", "open('ran', 'w')">>""")
    message = failure("IOUtils", expression).message
    assert message.startswith(call.split("(")[0] + " ") and "--allow-exec" in message
    assert not Path("ran").exists()
    host = Host(allow_exec=True)
    evaluate("IOUtils", expression, host)
    Path("ran").unlink()
    evaluate("IOUtils", expression, replace(host, replaying=True))
    assert not Path("ran").exists()


def test_a_program_gets_its_arguments_and_environment(evaluate):
    script = "import os, sys; print(sys.argv[1], os.environ['N'], end=''); sys.exit(3)"
    run = f'IOEnvExecTemplate([N |-> 5], <<{PYTHON}, "-c", "{script}", "%s!">>, <<"a; b">>)'
    first = Host(allow_exec=True)
    for host in (first, replace(first, replaying=True)):
        result = evaluate("IOUtils", run, host)
        assert show(result) == '[exitValue |-> 3, stderr |-> "", stdout |-> "a; b! 5"]'


@pytest.mark.parametrize(
    ("command", "reason"), [("<<>>", "names a program"), ('<<"./absent">>', "No such file")]
)
def test_a_program_that_cannot_start(failure, command, reason):
    assert reason in failure("IOUtils", f"IOExec({command})", Host(allow_exec=True)).message


def test_environment(evaluate, monkeypatch):
    monkeypatch.setenv("RIATA_TEST_NODES", "12")
    assert evaluate("IOUtils", "atoi(IOEnv.RIATA_TEST_NODES)") == 12


def test_facts_about_the_search(evaluate):
    counts = {"generated": 9, "distinct": 5, "queue": 2, "diameter": 3, "duration": 1}
    host = Host(statistics=lambda: counts, workers=4, seed=77)
    for key, count in counts.items():
        assert evaluate("TLC", f'<<TLCGet("{key}"), TLCGet("stats").{key}>>', host) == (count,) * 2
    assert evaluate("TLC", '<<TLCGet("config").worker, TLCGet("config").seed>>', host) == (4, "77")


@pytest.mark.parametrize("wanted", [True, False])
def test_exit(evaluate, wanted):
    host = Host()
    evaluate("TLC", f'TLCSet("exit", {str(wanted).upper()})', host)
    assert host.exit_requested is wanted


def test_draws_depend_only_on_the_seed(evaluate):
    draw = (
        "<<RandomElement([1..40 -> 1..9]), RandomSubset(5, 1..10^30),"
        " RandomSetOfSubsets(3, 9, 1..30)>>"
    )
    first, again, other = (
        evaluate("TLC, Randomization", draw, Host(random=Random(seed))) for seed in (1, 1, 2)
    )
    assert first == again
    assert all(a != b for a, b in zip(first, other, strict=True))


@pytest.mark.parametrize(
    "described",
    [
        sets.describe_range(-3, 4),
        sets.describe_subsets(frozenset("abc")),
        sets.describe_product(frozenset("ab"), sets.describe_range(1, 4)),
    ],
    ids=["range", "subsets", "product"],
)
def test_each_element_of_a_described_set_is_as_likely(described):
    host = Host(random=Random(0))
    one, some = OPERATORS["RandomElement"].function, OPERATORS["RandomSubset"].function
    for drawn in (
        Counter(one(host, described) for _ in range(4000)),
        Counter(x for _ in range(1000) for x in some(host, 4, described)),
    ):
        assert len(drawn) == 8 and all(sets.contains(described, x) for x in drawn)
        assert all(400 < count < 600 for count in drawn.values())


def test_text_in_a_drawing_stays_text(evaluate):
    text = "</text> & 'more'"
    markup = evaluate("SVG", f'SVGElemToString(Text(0, 0, "{text}", [id |-> "{text}"]))')
    element = ElementTree.fromstring(markup)
    assert (element.text, element.get("id")) == (text, text)
