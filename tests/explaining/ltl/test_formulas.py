"""NuSMV's notation: precedence, arithmetic, words, names, and what is refused."""

import pytest
from explaining.ltl.written import blamed, explained

from riata.core.explanations import Operator

STATE = {
    "p": "T",
    "q": "F",
    "n": [-7],
    "i": [1],
    "x": ["-f'1/3"],
    "y": ["1.5e-1"],
    "u": ["0ud4_13"],
    "s": ["-0sd4_8"],
    "door": ["half-open"],
    "a$b#c": [2],
    "n-max": [5],
    "m.row[1][-2]": [4],
    "m.on": "T",
    "T": [3],
}


def shape(node):
    if node.operator is Operator.ATOM:
        return node.text
    return f"{node.operator}({', '.join(map(shape, node.operands))})"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("G n = 2 & p", "and(always(n = 2), p)"),
        ("G p U q", "until(always(p), q)"),
        ("!p = q", "!p = q"),
        ("! X n + 1 < 2", "not(next(n + 1 < 2))"),
        ("p U q V p & q", "and(release(until(p, q), p), q)"),
        ("p | q xor p & q", "xor(or(p, q), and(p, q))"),
        ("p->q->p<->q", "implies(p, implies(q, iff(p, q)))"),
        ("p | q ? p : q <-> p", "iff(if(or(p, q), p, q), p)"),
        ("((p & q) & p) & q", "and(p, q, p, q)"),
        ("p S q T p", "triggered(since(p, q), p)"),
        ("( X p) != q", "xor(next(p), q)"),
        ("( (n  +  1) * 2 > 0)", "(n + 1) * 2 > 0"),
        ("case p : X q; q : p; TRUE : q; esac", "if(p, next(q), if(q, p, q))"),
    ],
)
def test_precedence(formula, expected):
    result = explained(formula, STATE, 0)
    assert shape(result.tree) == expected
    assert result.formula[slice(*result.tree.place)] == result.tree.text


@pytest.mark.parametrize(
    "atom",
    [
        "n / 2 = -3",
        "n mod 2 = -1",
        "1 + 2 * 3 - -1 = +8",
        "x * 3 = -1",
        "y / 2 = 0.075",
        "0.1 + 0.2 = f'3/10",
        "floor(x) + abs(n) + min(1, 2) + max(1, 2) = 9",
        "count(p, q, n < 0) = 2",
        "(q ? 1 / 0 : 2) = 2",
        "case q : 1; p : 2; esac = 2",
        "(p & q | !q) = TRUE",
        "n in {1, -7}",
        "n in 1 union -9..-2",
        "door in {shut, half-open}",
        "door != wide-open",
        "a$b#c = 2",
        "n-max = 5",
        "n-i-1 = -9",
        "T = 3",
        "m.row[i][-1 - i] = 4",
        "u + 0ud4_4 = 0ub4_0001",
        "s - 0sd4_1 = 0sd4_7",
        "s < 0sd4_0",
        "(u & 0uh_6 | !u) = 0ub_0110",
        "u << 1 = 0ud4_10",
        "s >> 2 = -0sd4_2",
        "u[3:2] :: s = 0ub6_11_1000",
        "toint(signed(u)) = -3",
        "unsigned(extend(s, 4)) = 0uh8_f8",
        "resize(s, 2) = -0sd2_2",
        "resize(u, 2) = uwconst(1, 2)",
        "bool(word1(p))",
        "sizeof(swconst(-1, 5)) = 5",
    ],
)
def test_atoms(atom):
    tree = explained(atom, STATE, 0).tree
    assert (tree.operator, tree.text, tree.values) == (Operator.ATOM, atom, "T")


def test_a_formula_of_an_instance_reads_its_variables():
    [cause] = explained("G !on IN m  is false", STATE, 0).causes
    assert [read.part.variable for read in cause.reads] == ["m.on"]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("G hidden", "the trace does not give hidden"),
        ("hidden = 3", "the trace does not give hidden"),
        ("m.row[2][0] > 0", "the trace does not give m.row[2][0]"),
        ("1 / (n + 7) = 0", "divides by zero"),
        ("n", "a Boolean is needed"),
        ("u + 1 = u", "needs words of one width"),
        ("0ud99999_1 = u", "from 1 to 4,096 bits"),
        ("0ub2_77 = u", "is not a number"),
        ("case q : p; esac", "no branch of the case applies"),
    ],
)
def test_an_atom_without_a_value_is_named_and_the_stated_verdict_stands(formula, reason):
    result = explained(f"{formula} is false", STATE, 0)
    assert (result.verdict, result.tree.values, blamed(result)) == (False, "?", [])
    assert reason in result.summary


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("G (p ->", "ends where an expression should be"),
        ("p q", "has q where an operator should be"),
        ("G[3,1] p", "upper bound is below"),
        ("sin(x) > 0", "the function sin is not supported"),
        ("abs(1, 2) > 0", "wrong number of arguments"),
        ("count(X p) > 0", "a temporal operator stands where a value is needed"),
        ("O[0,999999999] p", "more than 10,000,000 values"),
        pytest.param("(" * 40_000 + "p" + ")" * 40_000, "levels deep", id="parentheses"),
        pytest.param("p xor " * 2000 + "p", "levels deep", id="chain"),
        pytest.param("p & " * 30_000 + "p", "more than 100,000 characters", id="long"),
    ],
)
def test_a_formula_that_cannot_be_evaluated_says_why_and_where(formula, reason):
    result = explained(formula, STATE, 0)
    assert (result.tree, result.verdict, len(result.trace.steps)) == (None, None, 1)
    assert reason in result.summary
    assert [warning.span.line for warning in result.warnings] == [1]


@pytest.mark.parametrize("formula", ["AG (p -> EF q)", "E [ p U q ]"])
def test_ctl_keeps_its_trace_and_verdict(formula):
    result = explained(f"{formula} is false", STATE, 0)
    assert (result.tree, result.verdict, result.warnings) == (None, False, ())
    assert "CTL" in result.summary


def test_a_formula_at_the_limit_of_depth_is_explained():
    assert blamed(explained("X (" * 990 + "q" + ")" * 990, STATE, 0)) == [(0, "q")]


@pytest.mark.parametrize("atom", ["dor = half-open", "half-open != dor", "dor in {half-open}"])
def test_a_missing_variable_is_not_taken_for_a_symbol(atom):
    result = explained(f"G {atom}", STATE, 0)
    assert result.verdict is None
    assert result.summary.endswith("since the trace does not give dor.")
