"""The modules of assumptions in `cases`, on both engines."""

import re
import shutil
from pathlib import Path

import pytest

import riata
from riata.core.results import Verdict
from riata.semantics.library import MODULES, OPERATORS

CASES = sorted((Path(__file__).parent / "cases").glob("*.tla"))
ENGINES = ["interpreted", "compiled"]


def as_invariants(case, write_spec):
    """The case as a model in which each literal depends on the state.

    An assumption, like any other constant, would be left to the evaluator instead of run as C.
    """
    head, body = case.read_text().removesuffix("====\n").split("\n\n", 1)
    extends = head.split("\n", 1)[1]
    body = re.sub(r'"(?:\\.|[^"\\])*"|\b\d+\b', r"Varying(\g<0>)", body)
    first, *formulas = re.split(r"^ASSUME ", body, flags=re.MULTILINE)
    names = [f"Case{number}" for number, _ in enumerate(formulas, 1)]
    cases = "".join(f"{name} ==\n       {text}" for name, text in zip(names, formulas, strict=True))
    return write_spec(
        f"{extends}\nVARIABLE on\nInit == on = TRUE\nNext == UNCHANGED on\n"
        f"Varying(literal) == IF on THEN literal ELSE FALSE\n{first}{cases}",
        f"INIT Init\nNEXT Next\nINVARIANTS {' '.join(names)}",
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_assumptions_hold(case, tmp_path):
    spec = Path(shutil.copy(case, tmp_path))
    spec.with_suffix(".cfg").write_text("")
    result = riata.check(spec, engine="interpreted")
    assert (result.verdict, result.error) == (Verdict.OK, None)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_compiled_engine_agrees(case, write_spec):
    result = riata.check(as_invariants(case, write_spec), engine="compiled", workers=1)
    assert (result.verdict, result.error) == (Verdict.OK, None)


@pytest.mark.parametrize("module", sorted(MODULES.glob("*.tla")), ids=lambda module: module.stem)
def test_module_loads_without_warnings(module, write_spec):
    result = riata.parse(write_spec(f"EXTENDS {module.stem}"))
    assert (result.verdict, result.error, result.warnings) == (Verdict.OK, None, ())


def test_every_named_primitive_is_declared_with_its_arity():
    for module in MODULES.glob("*.tla"):
        found = re.findall(r"^(?:LOCAL )?(\w+)(?:\((.*)\))? == PRIMITIVE", module.read_text(), re.M)
        for name, parameters in found:
            arity = len(re.findall(r"[A-Za-z]\w*", parameters))
            assert OPERATORS[name].arity == arity, f"{module.stem}!{name}"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_small_nat_in_the_cfg_leaves_bags_alone(engine, write_spec):
    spec = write_spec(
        "EXTENDS Naturals, Bags\nVARIABLE bag\nFew == 0..1\nInit == bag = EmptyBag\n"
        'Next == bag\' = IF BagCardinality(bag) < 4 THEN bag (+) SetToBag({"m"}) ELSE bag\n'
        "Typed == IsABag(bag)",
        "INIT Init\nNEXT Next\nINVARIANT Typed\nCONSTANT Nat <- Few",
    )
    assert riata.check(spec, engine=engine).verdict is Verdict.OK


@pytest.mark.parametrize("engine", ENGINES)
def test_real_time_is_checkable_once_real_is_replaced(engine, write_spec):
    spec = write_spec(
        "EXTENDS RealTime\nVARIABLE x\nTimes == 0..3\nInit == now = 0 /\\ x = 0\n"
        "Next == now' \\in Real /\\ now' > now /\\ UNCHANGED x\nFair == WF_now(Next)\n"
        "Spec == Init /\\ [][Next]_<<now, x>> /\\ Fair\nTimed == RTnow(x)",
        "SPECIFICATION Spec\nPROPERTY Timed\nCONSTANT Real <- Times\nCHECK_DEADLOCK FALSE",
    )
    result = riata.check(spec, engine=engine)
    assert (result.verdict, result.error) == (Verdict.OK, None)


def test_helpers_of_built_in_modules_leave_their_names_free(write_spec):
    spec = write_spec(
        "EXTENDS Graphs, BagsExt\nTake == 1\nReject == 2\nBeyond == 3\nRepeat == 4\n"
        "ASSUME Front(<<Take, Reject>>) = <<1>> /\\ SumBag(Beyond :> Repeat) = 12",
        config="",
    )
    result = riata.check(spec, engine="interpreted")
    assert (result.verdict, result.error, result.warnings) == (Verdict.OK, None, ())


@pytest.mark.parametrize("engine", ENGINES)
def test_level_counts_the_states_so_far(engine, write_spec):
    spec = write_spec(
        'EXTENDS Naturals, TLC\nVARIABLE x\nASSUME TLCGet("level") = 0\n'
        'Init == x = TLCGet("level")\nNext == x < 3 /\\ x\' = TLCGet("level")\n'
        'Counted == TLCGet("level") = x + 1',
        "INIT Init\nNEXT Next\nINVARIANT Counted\nCHECK_DEADLOCK FALSE",
    )
    result = riata.check(spec, engine=engine)
    assert (result.verdict, result.distinct) == (Verdict.OK, 4)


def test_rtbound_is_refused_by_name(write_spec):
    spec = write_spec(
        "EXTENDS RealTime\nNext == now' = 0\n"
        "Spec == now = 0 /\\ [][Next]_now /\\ RTBound(Next, now, 1, 2)",
        "SPECIFICATION Spec",
    )
    error = riata.check(spec, engine="interpreted").error
    assert error.message.startswith("RTBound") and not error.span.source.builtin
