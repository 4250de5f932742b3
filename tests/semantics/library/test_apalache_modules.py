"""What the modules Apalache and Variants do besides computing values."""

import pytest

import riata
from riata.core.results import Verdict


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_the_assignment_operator_assigns(engine, write_spec):
    spec = write_spec(
        "EXTENDS Naturals, Apalache\nVARIABLES x, y\nInit == x := 0 /\\ y := x\n"
        "Next == x' := (x + 1) % 3 /\\ y' := x' + 1"
    )
    result = riata.check(spec, engine=engine)
    assert (result.verdict, result.distinct) == (Verdict.OK, 4)


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_gen_is_refused_by_name(engine, write_spec):
    spec = write_spec("EXTENDS Apalache\nVARIABLE x\nInit == x = Gen(2)\nNext == UNCHANGED x")
    error = riata.check(spec, engine=engine).error
    assert error.span.text == "Gen(2)" and "--engine symbolic" in error.message


def test_a_variant_has_no_value_under_another_tag(failure):
    assert "tag" in failure("Variants", 'VariantGetUnsafe("A", Variant("B", 1))').message
