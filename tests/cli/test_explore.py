"""`riata explore`, driven through its standard input."""

import io

import pytest

SPEC = """EXTENDS Naturals
VARIABLES x, last
Init == x \\in {0, 1} /\\ last = 0
Add(n) == x + n < 4 /\\ x' = x + n
Reset == x = 3 /\\ x' = 0
Next == (Reset \\/ \\E n \\in {1, 3} : Add(n)) /\\ last' = x
Small == x < 3
Rising == [][x' > x]_x
Bound == x # 2"""


@pytest.fixture
def explore(run, write_spec, monkeypatch):
    write_spec(SPEC, "INIT Init NEXT Next INVARIANT Small PROPERTY Rising CONSTRAINT Bound")

    def session(*lines, flags=()):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
        return run("explore", "Spec.tla", *flags)

    return session


def test_steps_are_taken_by_number_or_name_and_taken_back(explore):
    assert explore("1", "Add(3)", "<<x, last>>").lines[-1] == "<<3, 0>>"
    assert explore("1", "Add(3)", "back", "1", "<<x, last>>").lines[-1] == "<<1, 0>>"
    assert explore("1", "back", "2", "x").lines[-1] == "1"


def test_violations_and_constraints_are_pointed_out(explore):
    shown = explore("1", "Add(3)", "Reset").out
    assert shown.index("Small is violated here.") < shown.index("Rising is violated here.")
    assert "Add(1)  [outside Bound] x = 2, last = 1" in explore("2").out


def test_why_names_the_guard_of_each_disabled_action(explore):
    ran = explore("2", "why")
    assert sorted(line.split(",")[0] for line in ran.lines[-2:]) == [
        "Add(3) needs x + 3 < 4",
        "Reset needs x = 3",
    ]
    assert explore("2", "why Add(1)").lines[-1] == "Add(1) is enabled: type 1."


def test_steps_can_be_listed_by_where_they_lead(explore):
    assert explore("list x > 0").lines[-1].split() == ["2", "x", "=", "1,", "last", "=", "0"]
    assert explore("1", "list x > 3").lines[-1] == "No step leads to such a state."


def test_a_saved_walk_can_be_gone_on_with(explore):
    explore("1", "2", "save way.json")
    assert explore("back", "x", flags=("--from", "way.json")).lines[-1] == "0"


def test_a_slip_ends_only_its_line(explore):
    ran = explore("why", "9", "1", "why Nothing", "x")
    assert (ran.err.count("error["), ran.lines[-1], ran.code) == (3, "0", 75)
