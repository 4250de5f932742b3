"""What a search says of its actions and their branches, on both engines."""

import pytest

import riata

SPEC = """EXTENDS Naturals, TLC
VARIABLES x, y
Init == x \\in {0, 1} /\\ y = 0
Larger(a, b) == IF a > b THEN a ELSE b
IsLow == x < 2 \\/ x > 70 \\/ x = 2
Up(n) == x + n < 4 /\\ IsLow /\\ x' = Larger(9, x) - 9 + x + n
Idle == x > 50 /\\ x' = IF x > 60 THEN 1 ELSE 2
Step == \\/ Up(1)
        \\/ Up(9)
        \\/ Idle
        \\/ x > 40 /\\ x' = IF x > 41 THEN 3 ELSE 4
Next == /\\ Step
        /\\ \\/ y' = CASE x = 0 -> 1 [] x = 30 -> 30 [] x < 4 -> 0 [] OTHER -> Assert(FALSE, "")
           \\/ y' = 5 /\\ x' = 20"""


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_a_pass_names_the_outermost_branches_that_were_never_taken(write_spec, engine):
    result = riata.check(write_spec(SPEC), engine=engine, check_deadlock=False, workers=1)
    assert result.unused_actions == ("Idle", "Step")
    assert [span.text for span in result.untaken_branches] == [
        "x > 70",
        "Up(9)",
        "x > 40 /\\ x' = IF x > 41 THEN 3 ELSE 4",
        "30",
        "y' = 5 /\\ x' = 20",
    ]
    counts = [(each.name, each.steps, each.distinct) for each in result.coverage.actions]
    assert (result.coverage.initial, counts[0]) == (2, ("Up", 4, 3))
