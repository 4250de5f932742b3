"""A flat module, in TLA+ or as JSON, checks as its spec does."""

import json

import pytest

import riata
from riata.apalache.flat import lift, written
from riata.core.stack import DeepCall
from riata.frontend.elaborate.flat import flatten
from riata.frontend.types import infer

formats = pytest.mark.parametrize("output", ["Flat.tla", "Flat.json"])

PART = """
EXTENDS Naturals, SequencesExt
CONSTANTS Limit, Next(_)
VARIABLE count
LOCAL Helper == 1
a ++ b == (a + b) % Limit
sum[n \\in Nat] == IF n = 0 THEN Limit - Limit ELSE n + sum[n - 1]
Step == count' = Next(count) ++ Helper /\\ sum[2] = FoldLeft(+, 0, <<1, 2>>)
"""
WHOLE = """
EXTENDS Integers, TLC
CONSTANT N
VARIABLES x, y, r
ASSUME Positive == N > 0
Helper == 2
a ++ b == a - b
Last == "not the one of SequencesExt"
P(limit) == INSTANCE Part WITH Limit <- limit, Next <- LAMBDA v : v + Helper, count <- x
RECURSIVE Even(_), Odd(_)
Even(n) == n = 0 \\/ Odd(n ++ 1)
Odd(n) == n # 0 /\\ Even(n - 1)
Init == x = 0 /\\ y = [i, j \\in 1..2 |-> -1] /\\ r = [a |-> <<0, 0>>, b |-> "\\"\\\\"]
Next ==
    \\/ P(N)!Step /\\ UNCHANGED <<y, r>>
    \\/ \\E <<i, j>> \\in DOMAIN y :
        LET Q == INSTANCE Part WITH Limit <- i + 1, Next <- LAMBDA v : v, count <- x
        IN  /\\ y[i, j] < 0
            /\\ y' = [y EXCEPT ![i, j] = @ + 1, ![1, 1] = IF @ < 0 THEN @ ELSE 0]
            /\\ r' = [r EXCEPT !.a[i] = (@ + 1) % 2, !.a = [@ EXCEPT ![j] = 1 - @]]
            /\\ Q!Step
Inv == CASE Even(x) -> x % 2 = 0 [] OTHER -> (1 :> x @@ 2 :> 0)[1] % 2 = 1
Few == \\E p \\in DOMAIN y : y[p] < 0 \\/ x = 0
"""


@formats
@pytest.mark.parametrize("invariant", ["Inv", "Few"])
def test_it_checks_the_same(output, invariant, cli, write_spec, tmp_path):
    write_spec(PART, None, "Part")
    spec = write_spec(WHOLE, f"CONSTANT N = 5\nINIT Init\nNEXT Next\nINVARIANT {invariant}")
    assert cli("parse", spec, "--output", output).code == 0
    whole = riata.check(spec, engine="interpreted")
    (tmp_path / "Part.tla").unlink()
    flat = riata.check(output, config="Spec.cfg", engine="interpreted")
    assert whole.verdict == ("ok" if invariant == "Inv" else "violation")
    assert (flat.verdict, flat.distinct, flat.error) == (whole.verdict, whole.distinct, None)
    if whole.trace:
        assert [s.state for s in flat.trace.steps] == [s.state for s in whole.trace.steps]


@formats
@pytest.mark.parametrize("config", ["Lease", "LeaseFenced", "CourierWeak"])
def test_the_examples_check_the_same(output, config, cli, repository):
    cfg = repository / "examples" / f"{config}.cfg"
    spec = cfg.with_name(config.removesuffix("Fenced").removesuffix("Weak") + ".tla")
    assert cli("parse", spec, "--output", output).code == 0
    whole, flat = (riata.check(each, config=cfg, engine="interpreted") for each in (spec, output))
    assert (flat.verdict, flat.distinct) == (whole.verdict, whole.distinct)


@pytest.mark.parametrize(("fairness", "verdict"), [("WF_n(Next)", "ok"), ("TRUE", "liveness")])
def test_fairness_under_a_refinement_mapping_keeps_its_meaning(cli, write_spec, fairness, verdict):
    write_spec(
        "VARIABLE done\n"
        "Fair(goal) == LET Finish == done # goal /\\ done' = goal IN WF_done(Finish)",
        None,
        "Abstract",
    )
    spec = write_spec(
        "EXTENDS Naturals\nVARIABLE n\nNext == n < 3 /\\ n' = n + 1\n"
        f"Spec == n = 0 /\\ [][Next]_n /\\ {fairness}\n"
        "A(k) == INSTANCE Abstract WITH done <- n >= k\nRefines == A(3)!Fair(TRUE)",
        "SPECIFICATION Spec\nPROPERTY Refines\nCHECK_DEADLOCK FALSE",
    )
    assert cli("parse", spec, "--output", "Flat.tla") == (0, "", "")
    for each in (spec, "Flat.tla"):
        assert riata.check(each, config="Spec.cfg", engine="interpreted").verdict == verdict
    assert "substituted-enabled" in cli("parse", spec, "--output", "Flat.json").err


def test_the_small_models_of_the_suite_check_the_same(cli, suites):
    folder = suites / "examples"
    cases = json.loads((folder / "models.json").read_text())
    small = [c for c in cases if "core" in c["tags"] and 0 < c.get("distinct", 0) < 1000]
    assert len(small) > 10
    for number, case in enumerate(small):
        output, home = ("Flat.tla", "Flat.json")[number % 2], folder / case["dir"]
        assert cli("parse", home / case["spec"], "--output", output).code == 0
        flat = riata.check(output, config=home / case["config"], engine="interpreted")
        assert (flat.verdict, flat.distinct) == (case["result"], case["distinct"]), case["id"]


def test_annotations_are_kept_with_their_aliases_written_out(cli, write_spec, tmp_path):
    spec = write_spec("\\* @typeAlias: id = Str;\nVARIABLE\n\\* @type: Set($id);\nx")
    assert cli("parse", spec, "--output", "Flat.tla").code == 0
    assert "\\* @type: Set(Str);\n  x" in (tmp_path / "Flat.tla").read_text()


def test_the_json_has_the_forms_of_apalache(cli, write_spec, tmp_path):
    spec = write_spec("EXTENDS Naturals\nVARIABLE f\nA == [f EXCEPT !.a = @ + 4294967296]")
    assert cli("parse", spec, "--output", "Flat.json").code == 0

    def short(node):
        if node["kind"] == "OperEx":
            return [node["oper"], *map(short, node["args"])]
        return node.get("name") or node["value"]["value"]

    variable, operator = json.loads((tmp_path / "Flat.json").read_text())["modules"][0][
        "declarations"
    ]
    assert (variable["kind"], variable["type"]) == ("TlaVarDecl", "Untyped")
    assert operator["body"]["source"]["from"] == {"line": 4, "column": 6}
    new = ["PLUS", ["FUN_APP", "f", "a"], {"bigInt": "4294967296"}]
    assert short(operator["body"]) == ["EXCEPT", "f", ["TUPLE", "a"], new]


@pytest.mark.parametrize(
    ("output", "code", "message"),
    [
        ("Spec.tla", 151, "would replace"),
        ("Flat.txt", 2, "must end in .tla or .json"),
        ("my-spec.tla", 2, "not a name in TLA+"),
        ("missing/Flat.tla", 2, "cannot write"),
    ],
)
def test_a_bad_output_is_refused(cli, write_spec, output, code, message):
    spec = write_spec("A == 1 \\* A comment.")
    ended = cli("parse", spec, "--output", output)
    assert ended.code == code and message in ended.out + ended.err
    assert "A comment" in spec.read_text()


def test_a_faulty_spec_leaves_the_output_alone(cli, write_spec, tmp_path):
    (tmp_path / "Flat.tla").write_text("earlier")
    assert cli("parse", write_spec("A == B"), "--output", "Flat.tla").code == 150
    assert (tmp_path / "Flat.tla").read_text() == "earlier"


def module(*declarations):
    modules = [{"kind": "TlaModule", "name": "M", "declarations": list(declarations)}]
    return json.dumps({"name": "ApalacheIR", "version": "1.0", "modules": modules})


def defined(body):
    return {"kind": "TlaOperDecl", "name": "A", "formalParams": [], "body": body}


def test_json_with_the_habits_of_apalaches_own(apalache, tmp_path):
    def oper(name, *args):
        return {"kind": "OperEx", "oper": name, "args": list(args)}

    def name(text):
        return {"kind": "NameEx", "name": text}

    def operator(text, body, *params, type="(() => Bool)"):
        formal = [{"kind": "OperParam", "name": each, "arity": 0} for each in params]
        return {**defined(body), "name": text, "formalParams": formal, "type": type}

    one, x = {"kind": "ValEx", "value": {"kind": "TlaInt", "value": 1}}, name("x")
    reason = {"kind": "ValEx", "value": {"kind": "TlaStr", "value": "no such thing"}}
    capacity = oper("ApalacheInternal!__ApalacheSeqCapacity", name("x"))
    (tmp_path / "M.json").write_text(
        module(
            {"kind": "TlaVarDecl", "name": "x", "type": "Seq(Int)", "source": "UNKNOWN"},
            operator("I!Size$1", capacity, "x", type="((Seq(a21)) => Int)"),
            operator("Init", oper("Apalache!:=", x, oper("TUPLE"))),
            operator("Next", oper("EQ", oper("PRIME", x), oper("Sequences!Append", x, one))),
            operator("I!Inv", oper("LE", oper("OPER_APP", name("I!Size$1"), x), one)),
            operator("Odd", oper("ApalacheInternal!__NotSupportedByModelChecker", reason)),
        )
    )
    assert "State 2: state invariant 0 violated." in apalache("check", "--inv=I!Inv", "M.json").out
    ended = apalache("check", "--inv=Odd", "M.json")
    assert ended.code == 75 and "no such thing" in ended.out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": ', "not valid JSON"),
        ("[]", "neither Apalache's IR nor Quint's"),
        ('{"states": []}', "is a trace"),
        ('{"a":' * 9000 + "1" + "}" * 9000, "nested more than"),
        (module({"kind": "TlaVarDecl"}), "$.modules[0].declarations[0].name must be a string"),
        (module({"kind": "TlaVarDecl", "name": "x", "type": "Int; *) B == 1"}), "is not a type"),
        (module(defined({"kind": "NameEx", "name": "y"})), "`y` is not declared"),
        (module(defined({"kind": "OperEx", "oper": "NOT", "args": []})), "NOT cannot take"),
        (module(defined({"kind": "OperEx", "oper": "NOPE", "args": []})), "no operator NOPE"),
    ],
    ids=lambda each: each[:30],
)
def test_faulty_json_is_refused(cli, tmp_path, text, message):
    (tmp_path / "M.json").write_text(text)
    ended = cli("parse", "M.json")
    assert ended.code == 150 and message in ended.out


@formats
@pytest.mark.parametrize(
    ("body", "types", "warnings"),
    [
        ("Twice(n) == n + n\nInit == x = <<Twice(1)>> \\o <<>>", ["Seq(Int)", "(Int) => Int"], []),
        (
            "Range(f) == {f[i] : i \\in DOMAIN f}\nInit == x = Append(<<>>, 1) /\\ 1 \\in Range(x)",
            ["Seq(Int)"],
            ["unstated-types"],
        ),
        ("CONSTANT Nil\nInit == x \\in Nat \\cup {Nil}", [], ["unstated-types"]),
    ],
)
def test_inferred_annotations_pass_a_strict_check(output, body, types, warnings, write_spec):
    spec = write_spec(f"EXTENDS Naturals, Sequences\nVARIABLE x\n{body}", None)
    path = spec.with_name(output)

    def round_trip():
        flat = flatten(spec)
        module, warned = lift(flat, infer(flat, strict=True))
        path.write_text(written(module, path), encoding="utf-8")
        infer(flatten(path), strict=True)
        return [warning.code for warning in warned]

    assert DeepCall(round_trip).result() == warnings
    assert all(type in path.read_text(encoding="utf-8") for type in types)
