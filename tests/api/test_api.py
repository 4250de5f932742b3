"""The public Python API."""

import subprocess
import sys

import pytest

import riata
from riata import Stop, Verdict

DIAL = """EXTENDS Naturals
VARIABLE angle
Init == angle = 0
Halfway == angle = 180
Turn(by) == angle < 360 /\\ angle' = angle + by
Next == Turn(120)
Round == angle' = (angle + 90) % 360
InRange == angle < 360
Whole == angle \\in Nat
Returns == []<>(angle = 0)"""
CONFIG = "INIT Init\nNEXT Next\nINVARIANT InRange"


def test_importing_the_package_loads_nothing_else():
    code = (
        "import sys; old = set(sys.modules); import riata; print(*sorted(set(sys.modules) - old))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "riata\n"


def test_every_public_name_exists_and_is_documented(repository):
    page = (repository / "docs" / "api.md").read_text(encoding="utf-8")
    for name in riata.__all__:
        assert getattr(riata, name).__name__ == name
        assert f"`{name}" in page or f"`riata.{name}" in page
    assert not hasattr(riata, "Evaluator")


def test_a_counterexample_can_be_read(write_spec):
    result = riata.check(str(write_spec(DIAL, CONFIG)))
    assert (result.verdict, result.property) == (Verdict.VIOLATION, "InRange")
    assert [step.state["angle"] for step in result.trace.steps] == [0, 120, 240, 360]
    assert str(result.trace.steps[1].action) == "Turn(120)"


@pytest.mark.parametrize(
    ("arguments", "verdict", "distinct"),
    [
        ({"invariants": ["Whole"]}, Verdict.DEADLOCK, 4),
        ({"invariants": [], "check_deadlock": False}, Verdict.OK, 4),
        ({"next": "Round"}, Verdict.OK, 4),
        ({"init": "Halfway", "invariants": iter(["Whole"]), "check_deadlock": False}, "ok", 3),
        ({"next": "Round", "properties": ("Returns",)}, Verdict.LIVENESS, 4),
        ({"length": 2}, Verdict.OK, 3),
    ],
)
def test_arguments_override_the_cfg(write_spec, arguments, verdict, distinct):
    result = riata.check(write_spec(DIAL, CONFIG), engine="interpreted", **arguments)
    assert (result.verdict, result.distinct) == (verdict, distinct)


def test_a_fault_in_the_spec_is_a_result(write_spec):
    spec = write_spec("VARIABLE x\nInit == y = 0\nNext == x' = x")
    for result in (riata.check(spec), riata.parse(spec)):
        assert result.verdict is Verdict.ERROR
        assert (result.error.span.line, result.error.span.text) == (3, "y")


def test_a_missing_file_is_a_result(tmp_path):
    result = riata.check(tmp_path / "Absent.tla")
    assert result.verdict is Verdict.ERROR
    assert "Absent.tla" in result.error.message


def test_modules_are_found_in_lib(write_spec, tmp_path):
    (tmp_path / "lib").mkdir()
    write_spec("One == 1", None, "Helper").rename(tmp_path / "lib" / "Helper.tla")
    spec = write_spec("EXTENDS Helper\nTwo == {One}")
    assert riata.parse(spec).verdict is Verdict.ERROR
    assert riata.parse(spec, lib=[tmp_path / "lib"]).verdict is Verdict.OK


def test_printing_and_progress_reach_the_callbacks(write_spec, capfd):
    spec = write_spec(
        "EXTENDS Naturals, TLC\nVARIABLE x\nASSUME PrintT(42)\nInit == x = 0\nNext == x' = x + 1"
    )
    printed, reports = [], []

    def interrupt(progress):
        reports.append(progress)
        if progress.distinct:
            raise KeyboardInterrupt

    result = riata.check(spec, engine="interpreted", on_print=printed.append, on_progress=interrupt)
    assert (result.verdict, result.stopped) == (Verdict.UNKNOWN, Stop.INTERRUPTED)
    assert printed == ["42"]
    assert reports[-1].memory > 0
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("spec", None),
        ("spec", ""),
        ("config", 3),
        ("lib", "folder"),
        ("lib", ["no such folder"]),
        ("init", ""),
        ("invariants", "InRange"),
        ("properties", [1]),
        ("check_deadlock", "no"),
        ("engine", "fast"),
        ("workers", 0),
        ("workers", True),
        ("workers", 10**6),
        ("length", -1),
        ("memory", "4G"),
        ("timeout", 0),
        ("timeout", float("nan")),
        ("max_errors", None),
        ("allow_exec", "no"),
        ("seed", 1.5),
        ("on_print", "stdout"),
    ],
)
def test_misuse_raises_and_names_the_argument(argument, value):
    with pytest.raises(ValueError, match=f"{argument} must be"):
        riata.check(**{"spec": "Absent.tla", argument: value})
