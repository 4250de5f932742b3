"""What other parts of Riata ask of inference, and its limits."""

import pytest

from riata.api.typechecking import typecheck
from riata.core import ir
from riata.core.diagnostics import RiataError
from riata.core.stack import DeepCall
from riata.frontend import elaborate
from riata.frontend.elaborate.flat import flatten
from riata.frontend.elaborate.modules import Modules
from riata.frontend.elaborate.symbols import Defined, origin
from riata.frontend.elaborate.symbols import signature as arities
from riata.frontend.types import Kind, infer, infer_model, parse_type
from riata.frontend.types.signatures import signature
from riata.semantics.library import MODULES, OPERATORS

WITH_RULES = {"/\\", "\\/", "IF", "CASE", "{,}", "<<,>>", "\\X", "f[x]", "DOMAIN"}


def test_every_primitive_has_a_type():
    for name in OPERATORS.keys() - WITH_RULES:
        assert len(signature(name).args) == OPERATORS[name].arity + 1, name


@pytest.mark.parametrize("module", sorted(path.stem for path in MODULES.glob("*.tla")))
def test_every_library_operator_can_be_used(module, write_spec):
    root = DeepCall(Modules(write_spec(f"EXTENDS {module}", None), ()).root).result()
    lines = [f"EXTENDS {module}"]
    for number, (name, symbol) in enumerate(root.names.items()):
        source = origin(symbol)
        if isinstance(source, Defined) and source.module.name == module and name.isidentifier():
            names = [f"p{index}" for index in range(len(arities(symbol)))]
            blanks = [f"({', '.join('_' * arity)})" * bool(arity) for arity in arities(symbol)]
            params, args = (
                f"({', '.join(parts)})" * bool(names)
                for parts in (map(str.__add__, names, blanks), names)
            )
            lines.append(f"Use{number}{params} == {name}{args}")
    assert typecheck(write_spec("\n".join(lines), None)).result.error is None


@pytest.mark.parametrize(
    "text",
    [
        "Set(<<Int, Str>>) -> Seq(NODE) -> Bool",
        "(Int -> Int) -> Real",
        "((a) => b, { f: a, c }) => {}",
        "() => A(Int) | B({ x: Str }) | a",
        "Variant(a1)",
    ],
)
def test_a_type_is_written_as_it_is_read(text):
    assert str(parse_type(text)) == text


def test_apalaches_syntax_has_no_unions_or_none_values(write_spec):
    spec = write_spec(
        'VARIABLE x\nInit == x \\in {"none", [type |-> "a", n |-> 1], [type |-> "b", s |-> "x"]}'
    )
    flat = flatten(spec)
    assert str(infer(flat).of(flat.variables[0])) == "{ n: Int, s: Str, type: Str }"


def test_an_unknown_type_has_one_name_throughout(write_spec):
    flat = flatten(write_spec("VARIABLES x, y, z\nInit == y = {x}"))
    assert [str(t) for t in map(infer(flat).of, flat.variables)] == ["a1", "Set(a1)", "a2"]


@pytest.mark.parametrize(
    ("type", "formula"),
    [
        ("Int", 'x = "none"'),
        ("Int -> Int", "Len(x) = 1"),
        ("<<Int, Int>>", "x = Append(x, 1)"),
        ("a", "x = [next |-> x]"),
    ],
)
def test_strict_inference_allows_what_apalache_does(type, formula, write_spec):
    body = f"EXTENDS Sequences\nVARIABLE\n\\* @type: {type};\nx\nInit == {formula}"
    flat = flatten(write_spec(body))
    infer(flat)
    with pytest.raises(RiataError):
        infer(flat, strict=True)


def test_a_model_gives_each_gen_the_type_of_its_use(write_spec):
    spec = write_spec(
        "EXTENDS Apalache, Naturals, Aliases\nCONSTANTS Proc, Limit\n"
        "VARIABLES seen,\n\\* @type: $queue;\nqueue\n"
        "Some == Gen(2)\n"
        "Init == seen = Some /\\ queue = Gen(3) /\\ (1 = TRUE)\n"
        "Next == \\E p \\in Proc : seen' = seen \\cup {<<p, Limit + 1>>} /\\ UNCHANGED queue",
        "INIT Init NEXT Next CONSTANT Proc = {p, q}",
    )
    write_spec("\\* @typeAlias: queue = Seq(Str);", None, "Aliases")
    model = elaborate.load(spec, symbolic=True)
    typing = infer_model(model)
    calls = [expr for expr in ir.reachable(model.init) if isinstance(expr, ir.Call)]
    pairs, queue = (typing.of(call) for call in calls if call.definition.name == "Gen")
    assert (str(pairs), str(queue)) == ("Set(<<PROC, Int>>)", "Seq(Str)")
    assert [member.name for member in pairs.args[0].args[0].members] == ["p", "q"]
    assert typing.of(model.constants[0]).kind is Kind.INT


def test_a_type_that_doubles_with_each_definition_is_refused(write_spec):
    layers = [f"D{n + 1} == <<D{n}, D{n}>>" for n in range(60)]
    error = typecheck(write_spec("\n".join(["D0 == 1", *layers]), None)).result.error
    assert error.code == "type-too-large"


def test_a_type_that_is_too_long_to_write_is_cut_short(write_spec):
    names = ", ".join(f"x{n}" for n in range(41))
    steps = " /\\ ".join(f"x{n + 1} = <<x{n}, x{n}>>" for n in range(40))
    flat = flatten(write_spec(f"VARIABLES {names}\nInit == x0 = 1 /\\ {steps}"))
    typing = infer(flat)
    assert typing.of(flat.variables[1]).exactly() == "<<Int, Int>>"
    assert typing.of(flat.variables[40]).exactly().endswith("...>>")


def test_a_definition_is_inferred_once_however_often_it_is_reached(write_spec):
    layers = [f"D{n + 1}(r) == D{n}(r) + D{n}(r)" for n in range(60)]
    types = typecheck(write_spec("\n".join(["EXTENDS Naturals\nD0(r) == r.n", *layers]), None))
    assert types.operators["D60"] == "({ n: Int, a }) => Int"


@pytest.mark.parametrize(
    "comments",
    [
        ["@type: " + "Set(" * 200 + "Int" + ")" * 200 + ";"],
        [f"@typeAlias: t{n + 1} = <<$t{n}, $t{n}>>;" for n in range(50)]
        + ["@typeAlias: t0 = Int;"],
    ],
)
def test_a_huge_annotation_is_refused(comments, write_spec):
    body = "".join(f"\\* {comment}\n" for comment in comments) + "X == {}"
    assert typecheck(write_spec(body, None)).result.error.code == "bad-annotation"


def test_a_table_is_a_sequence_of_one_type_of_record(write_spec):
    rows = ", ".join(f'[name |-> "n{n}", size |-> {n}]' for n in range(500))
    types = typecheck(write_spec(f'Table == <<{rows}>>\nIs(i) == Table[i].name = "n1"', None))
    assert types.operators["Table"] == "Seq({ name: Str, size: Int })"
