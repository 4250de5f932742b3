"""`riata pcal`, and which text counts once an algorithm or its translation has been edited."""

import re

import pytest

from riata import Verdict

COUNT = "--{}algorithm Count {{ variable n = 0; {{ Up: while (n < 4) {{ n := n + 1 }} }} }}"
IN_ALGORITHM, IN_TRANSLATION = ("n := n + 1", "n := n + 3"), ("n' = n + 1", "n' = n + 2")


def edit(spec, *changes):
    text = spec.read_text()
    for old, new in changes:
        assert re.search(old.replace("+", r"\+"), text)
        text = re.sub(old.replace("+", r"\+"), new, text)
    spec.write_text(text)


@pytest.fixture(params=["", "fair "])
def spec(request, algorithm, run):
    path = algorithm(COUNT.format(request.param))
    assert run("pcal", path).code == 0
    return path


@pytest.fixture
def outcome(check):
    """The last n, the length of the way to it, and any warnings: these tell the texts apart."""

    def outcome(spec):
        result = check(spec, invariants=['pc # "Done"'])
        return (
            result.trace.steps[-1].state["n"],
            len(result.trace.steps),
            *(warning.code for warning in result.warnings),
        )

    return outcome


def test_a_fresh_translation_draws_no_remark(spec, outcome, run):
    assert outcome(spec) == (4, 6)
    edit(spec, ("Up:", "(* a remark *)\n\n Up:"))
    assert outcome(spec) == (4, 6)


def test_a_changed_algorithm_is_checked(spec, outcome, run):
    edit(spec, IN_ALGORITHM)
    assert outcome(spec) == (6, 4, "stale-translation")
    run("pcal", spec)
    assert outcome(spec) == (6, 4)


def test_an_edited_translation_is_checked_and_kept(spec, outcome, run):
    edit(spec, IN_TRANSLATION)
    assert outcome(spec) == (4, 4, "translation-checked")
    edited = spec.read_bytes()
    assert (run("pcal", spec).code, spec.read_bytes()) == (150, edited)
    assert run("pcal", spec, "--force").code == 0
    assert outcome(spec) == (4, 6)


def test_both_edited_is_an_error(spec, check):
    edit(spec, IN_ALGORITHM, IN_TRANSLATION)
    assert check(spec).error.code == "translation-conflict"


def test_without_checksums_the_translation_is_checked(spec, outcome):
    edit(spec, (r" \(chksum.*", ""))
    assert outcome(spec) == (4, 6)
    edit(spec, IN_ALGORITHM)
    assert outcome(spec) == (4, 6, "translation-checked")


def test_a_faulty_algorithm_does_not_pass_on_its_old_translation(spec, check, run):
    edit(spec, ("n := n", "m := n"))
    before = spec.read_bytes()
    assert check(spec).error.span.line == 3
    assert (run("pcal", spec).code, spec.read_bytes()) == (150, before)


def test_a_removed_option_counts_as_a_change(algorithm, run, check):
    spec = algorithm("PlusCal options (wf) " + COUNT.format(""), config="PROPERTY Termination")
    run("pcal", spec)
    assert check(spec).verdict is Verdict.OK
    edit(spec, (r"PlusCal options \(wf\)", ""))
    assert check(spec).verdict is Verdict.LIVENESS


def test_another_layout_of_the_same_translation_draws_no_remark(algorithm, check):
    old = r"""\* BEGIN TRANSLATION
VARIABLES n, pc
vars == << n, pc >>
Init == n = 0 /\ pc = "Up"
Up == pc = "Up" /\ IF n < 4 THEN n' = n + 1 /\ pc' = "Up" ELSE pc' = "Done" /\ n' = n
Next == Up \/ (pc = "Done" /\ UNCHANGED vars)
Spec == Init /\ [][Next]_vars
Termination == <>(pc = "Done")
\* END TRANSLATION"""
    result = check(algorithm(COUNT.format(""), old), invariants=["n = 0"])
    assert (result.warnings, result.trace.steps[1].action.span.line) == ((), 3)


@pytest.mark.parametrize(
    ("mark", "encoding", "line_end"),
    [
        ("", "utf-8", "\r\n"),
        ("\ufeff", "utf-8", "\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("", "latin-1", "\r"),
    ],
)
def test_the_rest_of_the_file_keeps_its_bytes(algorithm, run, mark, encoding, line_end):
    spec = algorithm(COUNT.format(""), "\\* café")

    def saved():
        return (mark + spec.read_text(encoding="utf-8").replace("\n", line_end)).encode(encoding)

    before = saved()
    run("pcal", spec)
    expected = saved()
    spec.write_bytes(before)
    assert "Wrote" in run("pcal", spec).out
    assert spec.read_bytes() == expected
    assert "up to date" in run("pcal", spec).out


def test_the_translation_goes_between_its_markers(algorithm, run):
    spec = algorithm(COUNT.format(""), "A == 1\n\\* BEGIN TRANSLATION here\n\\* END TRANSLATION")
    run("pcal", spec)
    assert re.search(r"A == 1\n\\\* BEGIN TRANSLATION \(.*\) here\n", spec.read_text())


def test_a_file_without_an_algorithm_is_refused(write_spec, run):
    ended = run("pcal", write_spec("A == 1"))
    assert ended.code == 150 and "has no PlusCal algorithm" in ended.out
