"""VMT, as Z3's own parser reads it, unrolled to a verdict."""

import re

import pytest
import z3

MARKED = re.compile(r"\(define-fun (\S+) \(.*?\) .*\(! \(?(\S+).* (:[a-z-]+) (\S+)\)\)")


def first_violation(vmt, steps):
    """The least number of steps after which an invariant can be false, or None."""
    marks = [MARKED.fullmatch(line) for line in vmt.splitlines() if line.startswith("(define")]
    context = z3.Context()

    def formulas(*attributes):
        claims = "".join(f"(assert {m[1]})" for m in marks if m[3] in attributes)
        return list(z3.parse_smt2_string(vmt + claims, ctx=context))

    axioms, init, invariants = formulas(":axiom"), formulas(":init"), formulas(":invar-property")
    step = z3.Or(formulas(":trans", ":action"))
    symbols = dict(declarations(z3.And(*axioms, *init, step, *invariants)))
    state = [m[2] for m in marks if m[3] == ":next"]

    def at(formula, k):
        pairs = []
        for name in state:
            for symbol, time in ((name, k), (f"{name}^", k + 1)):
                if (old := symbols.get(symbol)) is not None:
                    sorts = [old.domain(i) for i in range(old.arity())]
                    new = z3.Function(f"{name}@{time}", *sorts, old.range())
                    pairs.append((old, new(*[z3.Var(i, sort) for i, sort in enumerate(sorts)])))
        return z3.substitute_funs(formula, *pairs)

    solver = z3.Solver(ctx=context)
    solver.add(*axioms, at(z3.And(init), 0))
    for k in range(steps + 1):
        assert solver.check() == z3.sat
        broken = solver.check(z3.Not(at(z3.And(invariants), k)))
        assert broken != z3.unknown
        if broken == z3.sat:
            return k
        solver.add(at(step, k))
    return None


def declarations(term):
    if z3.is_quantifier(term):
        yield from declarations(term.body())
    elif z3.is_app(term):
        if term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
            yield term.decl().name(), term.decl()
        for child in term.children():
            yield from declarations(child)


@pytest.fixture(params=["standard", "dialect"])
def transpile(request, cli, apalache, tmp_path):
    def transpile(spec, *flags):
        if request.param == "standard":
            ended = cli("transpile", spec, *flags)
            assert ended.code == 0, ended.err
            assert ended.out.count(":trans true") == 1 and ":action" not in ended.out
            return ended.out
        ended = apalache("transpile", *flags, spec)
        assert ended.code == 0, ended.out
        assert ended.lines[-4] == "VMT constraints successfully generated at"
        return (tmp_path / ended.lines[-3]).read_text()

    return transpile


@pytest.mark.parametrize(("next", "expected"), [("Next", None), ("HastyNext", 3)])
def test_the_baton(transpile, repository, next, expected):
    vmt = transpile(repository / "examples/retla/Baton.tla", f"--next={next}", "--inv=OneHolder")
    assert "(declare-sort RUNNER 0)" in vmt
    assert first_violation(vmt, 3) == expected


MEANINGS = {
    "Nat has no negative element": ("x \\in Nat", "x' \\in Nat", "x # -1", None),
    "Int has": ("x \\in Nat", "\\E n \\in Int : x' = n", "x # -1", 1),
    "strings differ": ('x = "a b"', 'x\' = ") (|"', 'x # "a_b"', None),
    "a literal is the same in each step": (
        'x = "a_OF_T"',
        "UNCHANGED <<x>>",
        'x = "a_OF_T" /\\ x # "b_OF_T"',
        None,
    ),
    "an argument is primed where it is used": (
        "x = TRUE",
        "LET Flip(v) == v' := ~v IN Flip(x)",
        "x",
        1,
    ),
    "an operator is an argument": (
        "x = 0",
        "LET Twice(F(_), v) == F(F(v)) IN x' = Twice(LAMBDA v : IF v = 0 THEN 1 ELSE 2, x)",
        "x # 1",
        None,
    ),
    "bound names do not capture": (
        "x = TRUE",
        "LET All(v) == \\A b \\in BOOLEAN : b = v IN x' = ~(\\E b \\in BOOLEAN : All(b))",
        "x",
        None,
    ),
    "@ is the value so far": (
        "x = [b \\in BOOLEAN |-> b]",
        "x' = [x EXCEPT ![TRUE] = ~@, ![TRUE] = ~@]",
        "x[TRUE]",
        None,
    ),
    "functions over Nat are compared on Nat": (
        "x = [n \\in Nat |-> FALSE]",
        "x' = [x EXCEPT ![-1] = TRUE]",
        "x = [n \\in Nat |-> FALSE]",
        None,
    ),
    "a set of functions bounds the values": (
        "x \\in [BOOLEAN -> Nat]",
        "x' = IF x[TRUE] = 7 THEN [x EXCEPT ![FALSE] = -1] ELSE x",
        "x[FALSE] \\in Nat",
        1,
    ),
}


@pytest.mark.parametrize("case", MEANINGS)
def test_meaning(case, transpile, write_spec):
    init, next, inv, expected = MEANINGS[case]
    body = f"EXTENDS Integers, Apalache\nVARIABLE x\nInit == {init}\nNext == {next}\nInv == {inv}"
    assert first_violation(transpile(write_spec(body, None), "--inv=Inv"), 2) == expected


def test_constants_are_declared_and_constrained(transpile, write_spec):
    spec = write_spec(
        "EXTENDS Integers\nCONSTANTS and, 1st\nVARIABLE select\nASSUME and # 0\n"
        "CInit == 1st \\in Nat\nInit == select = 1st\nNext == select' = 1st\n"
        "Inv == select # -1 /\\ and # 0 /\\ select = 1st",
        None,
    )
    assert first_violation(transpile(spec, "--inv=Inv", "--cinit=CInit"), 2) is None
    assert first_violation(transpile(spec, "--inv=Inv"), 2) == 0


def test_a_cfg_for_a_finite_model_still_gives_a_whole_sort(cli, write_spec, tmp_path):
    spec = write_spec(
        "CONSTANT S\nVARIABLE x\nInit == x \\in S\nNext == x' \\in S\nInv == \\A s \\in S : x = s",
        "CONSTANT S = {a}\nINIT Init\nNEXT Next\nINVARIANT Inv",
    )
    ended = cli("transpile", spec, "--output", "out.vmt")
    assert ended.code == 0 and "stands for a whole sort" in ended.err
    assert first_violation((tmp_path / "out.vmt").read_text(), 0) == 0


@pytest.mark.parametrize(
    ("body", "place", "what"),
    [
        ("Step == x' = x + 1\nInit == x \\in {0}\nNext == Step", "4:14", "`+`"),
        ("Init == x = [a |-> 1]\nNext == UNCHANGED x", "4:13", "a record"),
        ("Init == x = CHOOSE n \\in Int : TRUE\nNext == UNCHANGED x", "4:13", "`CHOOSE`"),
        ("Init == x = Int\nNext == UNCHANGED x", "3:10", "`x`, which has the type Set(Int),"),
        ("RECURSIVE F(_)\nF(n) == F(n)\nInit == x = 0\nNext == F(x)", "7:9", "the recursive `F`"),
        (
            "Init == x = [n \\in Nat |-> 0]\nNext == x' = [n \\in Int |-> 0]",
            "4:20",
            "a function over Nat beside one over Int",
        ),
    ],
)
def test_the_first_construct_outside_the_fragment(cli, write_spec, body, place, what):
    ended = cli("transpile", write_spec(f"EXTENDS Integers\nVARIABLE x\n{body}"))
    assert (ended.code, ended.out) == (75, "")
    assert f"{what} is outside reTLA" in ended.err and f"Spec.tla:{place}" in ended.err


def test_definitions_that_double_are_refused(cli, write_spec):
    layers = "\n".join(f"D{n + 1} == D{n} /\\ D{n}" for n in range(60))
    ended = cli("transpile", write_spec(f"VARIABLE x\nD0 == x\n{layers}\nInit == D60\nNext == x'"))
    assert ended.code == 75 and "too-large" in ended.err
