"""Finding files, the caller's choices, and the shape of the IR."""

import json

import pytest
from frontend.elaborate.well_formed import assert_well_formed

import riata
from riata.core import ir
from riata.core.diagnostics import RiataError, Stage
from riata.core.stack import DeepCall
from riata.frontend.elaborate import load, parse
from riata.semantics.library import MODULES

COUNTER = """EXTENDS Naturals
VARIABLE x
Init == x = 0
Other == x = 1
Next == x' = (x + 1) % 3
Spec == Init /\\ [][Next]_x /\\ WF_x(Next)
Small == x < 3 /\\ x < 4 /\\ x < 5
Often == []<>(x = 0)"""


def failure(call, *args, **options):
    with pytest.raises(RiataError) as caught:
        call(*args, **options)
    return caught.value.diagnostic


def test_parts_of_a_specification_keep_their_names(write_spec):
    model = load(write_spec(COUNTER, "SPECIFICATION Spec"))
    assert (model.init.definition.name, model.next.definition.name) == ("Init", "Next")
    assert [type(expr) for expr in model.fairness] == [ir.Fairness]


def test_a_chain_of_conjunctions_is_one_node(write_spec):
    [small] = load(write_spec(COUNTER, "SPECIFICATION Spec INVARIANT Small")).invariants
    assert [arg.span.text for arg in small.expr.definition.body.args] == ["x < 3", "x < 4", "x < 5"]


def test_every_keyword_reaches_its_field(write_spec):
    config = """INIT Init NEXT Next CONSTRAINTS Small ACTION-CONSTRAINT Next PROPERTIES Often
        VIEW Other ALIAS Small SYMMETRY None POSTCONDITIONS Done CHECK_DEADLOCK FALSE"""
    model = load(write_spec(COUNTER + "\nNone == {}\nDone == TRUE", config))
    lists = (model.constraints, model.action_constraints, model.properties, model.postconditions)
    assert [named.name for [named] in lists] == ["Small", "Next", "Often", "Done"]
    assert (model.view.name, model.alias.name, model.symmetry.name) == ("Other", "Small", "None")
    assert not model.check_deadlock


def test_definitions_of_an_instance_are_named_and_shared(write_spec):
    write_spec("CONSTANT k\nGet(n) == <<k, n>>", None, "Lib")
    body = "I(p) == INSTANCE Lib WITH k <- {p}\nASSUME I(1)!Get(2) # I(3)!Get(4)"
    first, second = load(write_spec(body, None)).assumptions[0].expr.args
    assert first.definition is second.definition
    assert (first.definition.name, first.definition.hidden) == ("I!Get", 1)


def test_a_decimal_is_refused_only_when_evaluated(write_spec):
    number = load(write_spec("ASSUME 1.5 = 1", None)).assumptions[0].expr.args[0]
    assert (number.operator.name, number.span.text) == ("Refuse", "1.5")


def test_either_list_replaces_both_of_the_cfgs(write_spec):
    spec = write_spec(COUNTER, "SPECIFICATION Spec INVARIANT Small PROPERTY Often")
    model = load(spec, invariants=["Other"], check_deadlock=False)
    assert ([named.name for named in model.invariants], model.properties) == (["Other"], ())
    assert not model.check_deadlock


def test_init_alone_replaces_that_part_of_a_specification(write_spec):
    model = load(write_spec(COUNTER, "SPECIFICATION Spec"), init="Other")
    assert (model.init.definition.name, model.next.definition.name) == ("Other", "Next")
    assert len(model.fairness) == 1


def test_a_missing_cfg_names_the_ones_there_are(write_spec, tmp_path):
    spec = write_spec(COUNTER, None)
    (tmp_path / "Big.cfg").write_text("SPECIFICATION Spec")
    problem = failure(load, spec)
    assert (problem.code, problem.stage) == ("missing-config", Stage.CONFIGURATION)
    assert "Spec.cfg" in problem.message and "Big.cfg" in problem.help
    assert load(spec, init="Init", next="Next").next.definition.name == "Next"
    assert failure(load, spec, config=tmp_path / "No.cfg", init="Init").code == "missing-config"


def test_modules_are_found_beside_the_spec_then_in_lib(write_spec, tmp_path):
    lib = tmp_path / "lib"
    lib.mkdir()
    write_spec("FromLib == 1", None, "A").rename(lib / "A.tla")
    spec = write_spec("EXTENDS A\nB == FromLib", None)
    assert str(tmp_path) in failure(parse, spec).notes[0]
    assert parse(spec, lib=[lib]) == ()
    write_spec("Beside == 1", None, "A")
    assert failure(parse, spec, lib=[lib]).code == "unknown-name"


def test_modules_are_found_in_the_working_folder(write_spec, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    write_spec("Shared == 1", None, "A")
    spec = write_spec("EXTENDS A\nASSUME Shared = 1", None).rename(tmp_path / "models/Spec.tla")
    monkeypatch.chdir(tmp_path)
    assert len(load(spec).assumptions) == 1


def test_a_java_override_is_refused(write_spec, tmp_path):
    write_spec("Fits == TRUE", None, "Limits")
    spec = write_spec("EXTENDS Limits\nASSUME Fits", None)
    (tmp_path / "Limits.class").touch()
    assert "Limits.class" in failure(load, spec).message
    assert parse(spec) == ()


def test_one_file_may_carry_modules_and_a_cfg(write_spec):
    spec = write_spec("EXTENDS Counter", None)
    with spec.open("a") as file:
        file.write(f"---- MODULE Counter ----\n{COUNTER}\n====\n")
        file.write("---- CONFIG Spec ----\nSPECIFICATION Spec\n====\n")
    assert load(spec, config=spec).next.span.line == 10


def test_instances_cannot_multiply_names_without_bound(write_spec):
    write_spec("A == 1", None, "M0")
    for n in range(1, 30):
        spec = write_spec(f"L == INSTANCE M{n - 1}\nR == INSTANCE M{n - 1}", None, f"M{n}")
    assert failure(DeepCall(lambda: parse(spec)).result).code == "too-large"


@pytest.mark.parametrize("module", sorted(path.stem for path in MODULES.glob("*.tla")))
def test_every_built_in_module_can_be_extended(write_spec, module):
    assert DeepCall(lambda: parse(write_spec(f"EXTENDS {module}", None))).result() == ()


def test_the_conformance_models_are_well_formed(suites):
    examples = suites / "examples"

    def check(case):
        folder = examples / case["dir"]
        assert_well_formed(load(folder / case["spec"], config=folder / case["config"]))

    cases = json.loads((examples / "models.json").read_text())
    assert len(DeepCall(lambda: [check(case) for case in cases]).result()) > 100


INNER = """EXTENDS Naturals
VARIABLE x
Limit == 2
Init == x = 0
Next == x' = (x + 1) % Limit"""
OUTER = """VARIABLE x
I == INSTANCE Inner
Limit == {}
Nine == 9
Init == I!Init
Next == I!Next"""


@pytest.mark.parametrize("entry", ["Limit = 9", "Limit <- Nine"])
def test_a_replacement_reaches_a_constant_that_is_passed_on_from_an_instance(write_spec, entry):
    write_spec(INNER, name="Inner")
    spec = write_spec(OUTER.format("I!Limit"), f"INIT Init NEXT Next CONSTANT {entry}")
    assert riata.check(spec, engine="interpreted").distinct == 9


@pytest.mark.parametrize("entry", ["Limit = 9", "Limit <- Nine"])
def test_a_replacement_that_misses_the_namesake_in_use_is_refused(write_spec, entry):
    write_spec(INNER, name="Inner")
    spec = write_spec(OUTER.format("2"), f"INIT Init NEXT Next CONSTANT {entry}")
    error = riata.check(spec, engine="interpreted").error
    assert (error.code, "[Inner]" in error.help) == ("missed-override", True)
