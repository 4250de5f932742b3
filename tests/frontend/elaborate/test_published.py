"""A user's copy of Apalache.tla or Variants.tla means what it says."""

import pytest

import riata

START = "EXTENDS Naturals, Apalache\nVARIABLE x\nNext == UNCHANGED x\n"


def verdict(write_spec, library, formulas, engine):
    write_spec(f"LOCAL INSTANCE Naturals\n{library}", None, "Apalache")
    spec = write_spec(START + formulas, "INIT Init NEXT Next INVARIANT Inv")
    return riata.check(spec, engine=engine, length=1).verdict


@pytest.mark.parametrize("engine", ["interpreted", "symbolic"])
@pytest.mark.parametrize(
    ("library", "value"),
    [
        ("Guess(S) == 7", "Guess({1, 2})"),
        ("Gen(n) == n + 5", "Gen(2)"),
        ("Expand(S) == 7", "Expand(1)"),
        ("ApaFoldSet(F(_, _), v, S) == 7", "ApaFoldSet(+, 0, {1})"),
    ],
)
def test_a_changed_definition_is_evaluated(write_spec, library, value, engine):
    assert verdict(write_spec, library, f"Init == x = {value}\nInv == x = 7", engine) == "ok"


def test_an_unchanged_guess_is_any_element_for_the_solver(write_spec):
    library = "Guess(options) == CHOOSE one \\in options : \\* for TLC\n  TRUE"
    formulas = "Init == x = Guess({1, 2})\nInv == x = 1"
    assert verdict(write_spec, library, formulas, "symbolic") == "violation"
    assert verdict(write_spec, library, formulas, "interpreted") == "ok"


def test_an_empty_gen_is_never_evaluated(write_spec):
    library, formulas = "Gen(most) == {}", "Init == x = Gen(2)\nInv == 1 \\notin x"
    assert verdict(write_spec, library, formulas, "symbolic") == "violation"
    assert verdict(write_spec, library, formulas, "interpreted") == "error"
