"""What algorithms do. Each count and checksum here is also that of TLC and its translator."""

import pytest

from riata import Verdict

PROCEDURES = r"""--algorithm Sums
variables total = 0, log = [p \in 1..2 |-> <<>>];
define
  Expected == /\ total = 8
              /\ log[2] = <<2, 1, 0>>
end define;
macro note(place, value) begin place := Append(place, value); end macro;
procedure Sum(n = 0) variable rest = n - 1; begin
  A: note(log[self], n);
     if n = 0 then return;
     else total := total + n + self - 1;
          call Sum(rest); return;
     end if;
end procedure;
process Adder \in 1..2 variable n \in {0, 1}; begin
  A: call Sum(2);
  B: skip;
end process;
end algorithm"""

BRACES = r"""--algorithm Swap {
  variables x = 1, y = 2, f = [a |-> 0, b |-> 0], spare;
  { x := y || y := x;
    f.a := x || f["b"] := y;
    while (x > 0) {
      either { with (d \in 1..2; next = x - d) { await next >= 0; x := next } }
      or { x := 0; spare := y }
    };
    assert f = [a |-> 2, b |-> 1];
    x := -1
} }"""

WITHOUT_PC = r"""--algorithm Clock {
  variable hour = 0;
  process (Tick = "t") { T: while (TRUE) { hour := (hour + 1) % 3 } }
}"""

ALIGNED = r"""--algorithm Aligned {
  variable ok = FALSE;
  macro test(b) { ok := (b /\ \/ b
                              \/ FALSE) }
  process (P \in {1}) variable n = 0; {
    A: n := 1;
       await n = 1 /\ \/ /\ n = 2
                         /\ TRUE
                      \/ n = 1;
       test(n > 0);
       if (ok) goto Done;
    B: assert FALSE } }"""


@pytest.mark.parametrize(
    ("text", "final", "distinct", "checksum"),
    [
        (PROCEDURES, r"Expected /\ n_[1] \in {0, 1}", 144, "899908d3"),
        (BRACES, "x = -1", 7, "17345b2e"),
        (WITHOUT_PC, None, 3, "dfea213c"),
        (ALIGNED, "ok", 2, "b915b68c"),
    ],
)
def test_counts_and_checksums(algorithm, check, run, text, final, distinct, checksum):
    done = r'\A p \in ProcSet : pc[p] = "Done"' if "process" in text else 'pc = "Done"'
    claim = f"({done}) => {final}" if final else "vars = <<hour>>"
    config = "SPECIFICATION Spec INVARIANT Inv" + " CONSTANT defaultInitValue = d" * (
        text == BRACES
    )
    spec = algorithm(text, f"Inv == {claim}", config)
    direct = check(spec)
    assert run("pcal", spec).code == 0
    assert (direct.verdict, direct.distinct, direct.warnings) == (Verdict.OK, distinct, ())
    assert f'chksum(pcal) = "{checksum}"' in spec.read_text()
    spec.write_text(spec.read_text().replace("--algorithm", ""))  # Only the written text is left.
    assert check(spec).distinct == distinct


FLICKER = """{options} --algorithm F {{ variables on = FALSE, seen = FALSE;
  fair process (Lamp = 1) {{ L: while (TRUE) {{ on := ~on }} }}
  {process} process (Eye = 2) {{ E:{mark} await {guard}; seen := TRUE }} }}"""


@pytest.mark.parametrize(
    ("options", "process", "mark", "guard", "holds"),
    [
        ("", "", "", "TRUE", False),
        ("", "fair", "", "TRUE", True),
        ("", "fair", "-", "TRUE", False),
        ("", "fair", "", "on", False),
        ("", "fair", "+", "on", True),
        ("", "fair+", "", "on", True),
        ("PlusCal options (wf)", "", "", "TRUE", True),
        ("PlusCal options (-sf, -label)", "", "", "on", True),
        ("PlusCal options (nof)", "fair", "", "TRUE", False),
    ],
)
def test_fairness(algorithm, check, options, process, mark, guard, holds):
    text = FLICKER.format(options=options, process=process, mark=mark, guard=guard)
    result = check(algorithm(text, "Seen == <>seen", "SPECIFICATION Spec PROPERTY Seen"))
    assert result.verdict is (Verdict.OK if holds else Verdict.LIVENESS)


def test_a_fair_process_is_fair_in_the_procedures_that_it_calls(algorithm, check):
    text = """--algorithm F { variable x = 0;
      procedure Inner() { I: x := 1; return }
      procedure Outer() { O: call Inner(); goto P; P: return }
      fair process (Main = 1) { M: call Outer() } }"""
    assert check(algorithm(text, config="PROPERTY Termination")).verdict is Verdict.OK


def test_no_cfg_is_needed(algorithm, check):
    text = "PlusCal options (termination) --algorithm A { variable x; { x := 1; await x = 2 } }"
    assert check(algorithm(text, config=None)).verdict is Verdict.DEADLOCK
    assert check(algorithm(text, config=None), check_deadlock=False).property == "Termination"


def test_the_end_can_count_as_a_deadlock(algorithm, check):
    text = "PlusCal options (noDoneDisjunct) --algorithm A { variable x = 0; { x := 1 } }"
    assert check(algorithm(text)).verdict is Verdict.DEADLOCK


def test_steps_and_errors_are_placed_in_the_algorithm(algorithm, check):
    text = """--algorithm A { variable q = <<1>>;
      process (P \\in {7}) variable i = 1; {
        Advance: i := i + 1;
        Read: print q[i] } }"""
    result = check(algorithm(text))
    action = result.trace.steps[-1].action
    assert (str(action), action.span.line) == ("Advance(7)", 5)
    span = result.error.span
    assert (span.line, span.column, span.written.text, span.text) == (6, 21, "q[i]", "q[i[self]]")


def test_an_error_shows_the_line_of_the_algorithm(algorithm, run):
    text = "--algorithm A { variable x = 0;\n macro m(v) { x := v }\n { m(x + typo) } }"
    lines = run("check", algorithm(text)).lines
    assert lines[3:5] == ["5 |  { m(x + typo) } }", "  |          ^^^^"]


def test_an_algorithm_is_translated_in_a_module_that_is_extended(algorithm, write_spec, check):
    algorithm("--algorithm A { variable x = 0; { x := 1 } }")
    top = write_spec("EXTENDS Spec\nInv == x = 0", "SPECIFICATION Spec INVARIANT Inv", "Top")
    assert check(top).property == "Inv"


def test_prose_is_no_algorithm(write_spec, check):
    spec = write_spec("(* Write --algorithm to start one. *)\nASSUME TRUE", None)
    assert check(spec).verdict is Verdict.OK
