"""`riata pcal`, and which text counts once an algorithm or its translation has been edited."""

import re

import pytest

from riata import Verdict
from riata.frontend.pluscal import checksums
from riata.frontend.pluscal.rewriting import translated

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


WORKERS = """--{}algorithm Pair {{ variable n = 0;
{}process (W \\in 1..2) {{ Up: n := n + 1 }} }}"""
LIVE = "SPECIFICATION Spec PROPERTY Termination"


def translate_as_the_reference(spec, command=""):
    """It records neither its command line nor the tree of a fair algorithm."""
    text = translated(spec, command=command).decode()
    text = re.sub(r"\\\* (Checksum of|Options from) .*\n", "", text)
    body = re.search(r"BEGIN TRANSLATION.*\n((?s:.*))\\\* END", text)[1]
    spec.write_text(re.sub(r'(?<=chksum\(tla\) = ")\w+', checksums.of_text(body), text))


def verdict_and_warnings(result):
    return result.verdict, *(w.code for w in result.warnings if w.code != "no-fairness")


@pytest.mark.parametrize(
    ("text", "command", "verdict"),
    [
        (COUNT.format(""), "-wf", "ok"),
        (COUNT.format(""), "-termination", "ok"),
        (WORKERS.format("", ""), "-wfNext", "ok"),
        (WORKERS.format("", "fair "), "-nof", "liveness"),
        # These two files are the same as after deleting `fair`, so it is not assumed.
        (WORKERS.format("", ""), "-wf", "liveness"),
        (WORKERS.format("", ""), "-sf", "liveness"),
    ],
)
def test_fairness_from_the_command_line_is_named_only_where_it_matters(
    algorithm, check, text, command, verdict
):
    spec = algorithm(text, config=LIVE)
    translate_as_the_reference(spec, command)
    assert verdict_and_warnings(check(spec)) == (verdict, "unstated-fairness")
    assert verdict_and_warnings(check(spec, invariants=["n < 9"])) == ("ok",)


@pytest.mark.parametrize(
    ("text", "command", "verdict"),
    [
        (COUNT.format(""), "-noDoneDisjunct", "deadlock"),
        (COUNT.format("").replace("Up:", ""), "-labelRoot Step", "ok"),
        (WORKERS.format("", "").replace("Up:", ""), "-label -labelRoot L", "ok"),
    ],
)
def test_other_options_from_the_command_line_draw_no_remark(
    algorithm, check, text, command, verdict
):
    spec = algorithm(text)
    translate_as_the_reference(spec, command)
    assert verdict_and_warnings(check(spec)) == (verdict,)


@pytest.mark.parametrize("translate", [translate_as_the_reference, None])
@pytest.mark.parametrize(
    ("unfair", "fair"),
    [
        (COUNT.format(""), COUNT.format("fair ")),
        (WORKERS.format("", ""), WORKERS.format("fair ", "")),
        (WORKERS.format("", ""), WORKERS.format("", "fair ")),
    ],
)
def test_adding_or_removing_fair_is_never_missed(algorithm, check, run, translate, unfair, fair):
    for old, new, verdict in ((fair, unfair, "liveness"), (unfair, fair, "ok")):
        spec = algorithm(old, config=LIVE)
        translate(spec) if translate else run("pcal", spec)
        spec.write_text(spec.read_text().replace(old, new))
        found, notice = verdict_and_warnings(check(spec))
        assert found == verdict and notice in ("stale-translation", "unstated-fairness")


@pytest.mark.parametrize("fair", ["", "fair "])
def test_a_change_of_grouping_alone_is_noticed(algorithm, outcome, fair):
    spec = algorithm(COUNT.format(fair).replace("n + 1", "2 * n + 1"))
    translate_as_the_reference(spec)
    spec.write_text(spec.read_text().replace(":= 2 * n + 1", ":= 2 * (n + 1)"))
    assert outcome(spec) == (6, 4, "stale-translation")


def test_the_stand_in_for_the_translator_records_its_command_line(algorithm, check, run):
    spec = algorithm(WORKERS.format("", ""), config=LIVE)
    assert run("tlc", "--java", "pcal.trans", "-wf", "-lineWidth", "99", spec).code == 0
    assert verdict_and_warnings(check(spec)) == ("ok",)
    edit(spec, IN_ALGORITHM)
    assert verdict_and_warnings(check(spec)) == ("ok", "stale-translation")
    assert run("tlc", "--java", "pcal.trans", spec).code == 0
    assert verdict_and_warnings(check(spec)) == ("liveness",)


def test_termination_on_the_command_line_is_not_dropped(algorithm, run):
    ended = run("tlc", "--java", "pcal.trans", "-termination", algorithm(COUNT.format("")))
    assert ended.code == 1 and "PROPERTY Termination" in ended.out


ENDLESS = "--algorithm Flip { variable n = 0; { Up: while (n < 2) { n := 1 - n } } }"


def test_the_option_termination_counts_for_an_untranslated_algorithm(algorithm, check):
    """Translating is what would have added the property to the cfg."""
    assert check(algorithm(f"PlusCal options (termination nocfg) {ENDLESS}")).verdict == "ok"
    assert check(algorithm(f"PlusCal options (termination) {ENDLESS}")).property == "Termination"


def test_a_definition_that_clashes_with_the_translation_is_named(algorithm, check):
    error = check(algorithm(ENDLESS, "Spec == Init /\\ [][Next]_vars /\\ WF_vars(Next)")).error
    assert "`Spec` is already defined" in error.message
