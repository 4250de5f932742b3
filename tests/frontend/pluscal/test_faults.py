"""Each faulty algorithm has `§` before the place that its error must point at."""

import pytest

import riata

MAIN = "--algorithm A variables x = 0, f = <<0>>; {} end algorithm"
PROCEDURE = "procedure P(a) begin p: return; end procedure; "
MACRO = "macro m(v) begin v := 1; end macro; "


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("begin a: x := 1; §while x < 2 do skip; end while;", "because it is a `while`"),
        ("begin a: x := 1; §x := 2;", "join the assignments with  ||"),
        ("begin a: x := 1; §with y = 1 do x := y; end with;", "`x` is assigned earlier"),
        ("begin a: if x = 0 then b: skip; end if; §skip;", "the `if` before it contains a label"),
        (PROCEDURE + "begin a: call P(1); §skip;", "follows a `call`"),
        ("process Q = 1 begin §skip; end process;", "the first of its body"),
        ("begin s: with y = 1 do §a: skip; end with;", "cannot contain a label"),
        ("begin with y = 1 do x := 1; §x := 2; end with;", "inside a `with`"),
        ("begin f[1] := 1 || §f := <<>>;", "assigned twice"),
        ("begin §xx := 1;", "no variable of the algorithm"),
        ("begin x §= 1;", "x := value"),
        ("begin x := §1 f[1] := 2;", "`;` is missing before `f`"),
        ("y = §0 { skip }", "`;` is missing before `{`"),
        ("begin x := 1 §+;", "unfinished after `+`"),
        ("begin x := (1§;", "the `(` on line 3 is still open"),
        ("begin x := §y;", "`y` is not defined"),
        ("begin await x §== 1;", "equality is written"),
        ("begin if x = 0 then skip; end §while;", "expected `end if`"),
        ("begin §either skip; end either;", "has no `or`"),
        ("begin §return;", "not in a procedure"),
        ("begin again: goto §agian;", "did you mean `again`?"),
        ("begin a: skip; §a: skip;", "already a label `a`"),
        ("begin §Done: skip;", "is reserved"),
        (PROCEDURE + "begin a: §call P(1, 2);", "takes 1 argument, but is given 2"),
        (PROCEDURE + "begin a: §P(1);", "write  call P"),
        (MACRO + "begin call §m(x);", "leave out `call`"),
        (MACRO + "begin m(§1);", "this is no variable"),
        ("macro m() begin §m(); end macro; begin m();", "only the macros above it"),
        ("macro m() begin §a: skip; end macro; begin m();", "cannot contain a label"),
        (PROCEDURE + "§" + MACRO + "begin skip;", "the order is"),
        ("process Q = 1 variable §x; begin a: skip; end process;", "already a variable `x`"),
        ("process Q = 1 begin a: x := §self; end process;", "the process's own value"),
        ("§pc = 0; begin skip;", "needs the name `pc`"),
        ("(* PlusCal options (§fast) *) begin skip;", "the options are wf"),
    ],
)
def test_a_fault_is_located(algorithm, text, words):
    whole = MAIN.format(text)
    error = riata.parse(algorithm(whole.replace("§", ""))).error
    assert (error.span.line, error.span.column) == (3, whole.index("§") + 4)
    assert words in f"{error.message} {error.help}"


def test_deep_nesting_is_refused(algorithm):
    body = "if x = 0 then " * 500 + "skip " + "end if " * 500
    assert riata.parse(algorithm(MAIN.format(f"begin {body}"))).error.code == "too-deep"


def test_macros_cannot_multiply_without_bound(algorithm, monkeypatch):
    monkeypatch.setattr("riata.frontend.pluscal.macros.MAX_TOKENS", 1000)
    layers = [f"macro m{n + 1}() begin m{n}(); m{n}(); end macro;" for n in range(40)]
    text = f"macro m0() begin skip; end macro; {' '.join(layers)} begin m40();"
    assert riata.parse(algorithm(MAIN.format(text))).error.code == "too-large"
