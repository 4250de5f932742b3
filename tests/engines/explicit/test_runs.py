"""What holds of a run as a whole: its limits, its workers, its cache, and its trust in replay."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import riata
from riata.core.values import show
from riata.engines.common import limits
from riata.engines.compiled import build, programs
from riata.engines.compiled.codegen import expressions
from riata.engines.compiled.codegen.generator import Generator
from riata.engines.explicit import interpreted, run
from riata.frontend import elaborate
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import OPERATORS, Host

ENGINES = ["interpreted", "compiled"]
GRID = """EXTENDS Integers, TLC
VARIABLE p
Init == p = <<0, 0, 0, 0>>
Move(i) == p' = [p EXCEPT ![i] = @ + 1]
Next == \\E i \\in 1..4 : Move(i)
Inv == p[1] * p[2] * p[3] * p[4] < 24
"""
CHECKED = "INIT Init\nNEXT Next\nINVARIANT Inv"


def states(trace):
    return [show(step.state["p"]) for step in trace.steps]


def test_the_counterexamples_do_not_depend_on_engine_or_workers(write_spec):
    spec = write_spec(GRID, CHECKED)
    answers = []
    for engine, workers in [("interpreted", 1), *[("compiled", n) for n in (1, 2, 3, 8, 8)]]:
        result = riata.check(spec, engine=engine, workers=workers, max_errors=5)
        traces = [result.trace, *(more.trace for more in result.further)]
        answers.append((result.distinct, [states(trace) for trace in traces]))
    assert all(answer == answers[0] for answer in answers)
    assert [len(trace) for trace in answers[0][1]] == [10, 10, 10, 10, 11]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bounded_run_names_its_bound(engine, write_spec):
    spec = write_spec(GRID, CHECKED)
    result = riata.check(spec, engine=engine, length=8)
    assert (result.verdict, result.bound, result.distinct, result.depth) == ("ok", 8, 495, 9)
    assert riata.check(spec, engine=engine, length=9).verdict == "violation"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "endless",
    [
        "x' = x + 1",
        "x' = CHOOSE n \\in 1..(10^15) : n < x",
        "x' = CHOOSE S \\in SUBSET (1..60) : x \\in S",
        "LET RECURSIVE F(_) F(n) == n = 0 \\/ (F(n - 1) /\\ F(n - 1) /\\ JavaTime > x) IN F(99)",
    ],
)
def test_a_timeout_ends_any_evaluation(engine, endless, write_spec):
    spec = write_spec(f"EXTENDS Integers, TLC\nVARIABLE x\nInit == x = 0\nNext == {endless}")
    result = riata.check(spec, engine=engine, timeout=0.5)
    assert (result.verdict, result.stopped) == ("unknown", "timeout")


@pytest.mark.parametrize("engine", ["auto", *ENGINES])
def test_a_model_with_ever_new_values_ends_within_its_memory(engine, write_spec):
    """A function this long is one value, and values do not move to disk."""
    wide = GRID.replace("<<0, 0, 0, 0>>", "[i \\in 1..400 |-> 0]")
    megabytes = 80 if engine == "interpreted" else 200
    command = ["check", write_spec(wide), "--engine", engine, "--memory", f"{megabytes}M", "--json"]
    # A process starts with its parent's peak, so a small one has to stand between.
    measure = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]); "
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", measure, sys.executable, "-m", "riata", *command],
        capture_output=True,
        text=True,
    )
    answer, (status, kilobytes) = json.loads(ended.stdout), ended.stderr.split()[-2:]
    assert (answer["result"], answer["stopped"]) == ("unknown", "memory")
    assert status == "3" and answer["depth"] > 5
    assert int(kilobytes) < megabytes << 10


def test_ctrl_c_stops_the_native_search_and_gives_the_counts(write_spec, start_riata):
    noisy = GRID.replace("Move(i) ==", 'Move(i) == (p = <<9, 9, 9, 9>> => PrintT("far")) /\\')
    process = start_riata("check", write_spec(noisy), "--engine", "compiled", "--json")
    while "far" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["stopped"]) == (3, "interrupted")
    assert answer["distinct"] > 50_000


def test_a_fair_cycle_is_found_in_an_endless_search(write_spec):
    spec = write_spec(
        GRID + "Spec == Init /\\ [][Next]_p\nMoves == <>(p[1] > 0)",
        "SPECIFICATION Spec\nPROPERTY Moves",
    )
    result = riata.check(spec, engine="compiled")
    assert (result.verdict, states(result.trace), result.trace.loop) == (
        "liveness",
        ["<<0, 0, 0, 0>>"],
        0,
    )


def test_auto_prints_once_though_it_starts_twice(write_spec):
    spec = write_spec(
        GRID + 'ASSUME PrintT("start")\nNear == \\A i \\in 1..4 : p[i] < 25',
        "INIT Init\nNEXT Next\nCONSTRAINT Near",
    )
    lines = []
    result = riata.check(spec, on_print=lines.append)
    assert (result.engine, result.distinct, lines) == ("compiled", 25**4, ['"start"'])


def test_auto_does_not_interpret_what_it_has_compiled_before(write_spec, monkeypatch):
    spec = write_spec(
        GRID + "Near == \\A i \\in 1..4 : p[i] < 25\nOdd == \\EE q : q = p",
        "INIT Init\nNEXT Next\nCONSTRAINT Near",
    )
    assert riata.check(spec).engine == "compiled"
    refused = riata.check(spec, properties=["Odd"])
    assert (refused.verdict, refused.warnings) == ("error", ())
    started = []
    monkeypatch.setattr(run, "_LONGEST_HOLD", 60)
    monkeypatch.setattr(interpreted, "InterpretedSearch", started.append)
    assert (riata.check(spec).distinct, started) == (25**4, [])


def test_auto_does_not_wait_for_the_runtime_to_be_built(write_spec, monkeypatch, tmp_path):
    spec = write_spec(
        GRID + "Near == \\A i \\in 1..4 : p[i] < 5", "INIT Init\nNEXT Next\nCONSTRAINT Near"
    )
    monkeypatch.setenv("RIATA_CACHE", str(tmp_path / "new"))
    monkeypatch.setattr(run, "_MOMENT", 0.001)
    monkeypatch.setattr(run, "_LONGEST_HOLD", 600)
    threads = set(threading.enumerate())
    result = riata.check(spec)
    assert (result.engine, result.distinct) == ("interpreted", 5**4)
    for thread in set(threading.enumerate()) - threads:  # The cancelled build has been waited for.
        thread.join(0.1)
        assert not thread.is_alive()


def test_a_wrong_counterexample_is_an_internal_error(write_spec, monkeypatch):
    spec = write_spec(GRID, CHECKED)
    for name, wrong in [("*", "rt_add"), ("+", "rt_subtract")]:
        with monkeypatch.context() as patch:
            patch.setitem(expressions.NATIVE, name, wrong)
            patch.setattr(programs, "code_stamp", lambda *packages, stamp=wrong: stamp)
            result = riata.check(spec, engine="compiled")
        assert (result.verdict, result.error.code, result.trace) == ("error", "internal", None)


def test_every_special_form_is_in_both_engines(write_spec):
    model = elaborate.load(write_spec(GRID))
    evaluator = Evaluator(model, Host())
    compiled = Generator(evaluator, hash).expressions
    special = {name for name, operator in OPERATORS.items() if operator.function is None}
    assert special == set(evaluator._eval.forms)
    assert special <= {*compiled.tests, *compiled.values, "'", "IF", "CASE"}
    assert {*compiled.tests, *compiled.values, *expressions.NATIVE} <= set(OPERATORS)


def test_no_text_of_the_spec_reaches_the_c(write_spec, monkeypatch):
    sources, model = [], build.Builder.model
    monkeypatch.setattr(
        build.Builder,
        "model",
        lambda self, c, optimised: sources.append(c) or model(self, c, optimised),
    )
    spec = write_spec(
        'VARIABLE secret\nInit == secret = [hidden |-> "*/ \\" @1@"]\n'
        'Next == secret\' = [secret EXCEPT !.hidden = "#include"]'
    )
    assert riata.check(spec, engine="compiled").distinct == 2
    assert sources and not any(word in sources[0] for word in ("secret", "hidden", "*/", "@"))


def test_runs_share_a_process_and_a_cache(write_spec):
    spec = write_spec(GRID.replace("24", "25"), CHECKED)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: riata.check(spec, engine="compiled"), range(3)))
    assert {(result.verdict, len(result.trace.steps)) for result in results} == {("violation", 11)}


def test_a_cache_that_cannot_be_written(write_spec, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RIATA_CACHE", str(tmp_path / "file" / "cache"))
    spec = write_spec(GRID.replace("24", "250"), CHECKED)
    refused = riata.check(spec, engine="compiled")
    assert refused.verdict == "error" and "RIATA_CACHE" in refused.error.help
    slowly = riata.check(spec)
    assert (slowly.verdict, slowly.engine) == ("violation", "interpreted")
    assert [warning.code for warning in slowly.warnings] == ["build"]


@pytest.mark.parametrize(
    ("line", "folder", "limit", "stat"),
    [
        ("0::/outer/inner", "outer", "memory.max", "anon 300\nfile 9"),
        ("4:memory:/docker/x", "memory", "memory.limit_in_bytes", "cache 9\ntotal_rss 300"),
    ],
)
def test_the_limit_of_an_enclosing_cgroup_is_found(tmp_path, line, folder, limit, stat):
    group = tmp_path / "sys/fs/cgroup" / folder
    files = {
        tmp_path / "proc/self/cgroup": line,
        group / limit: "1000\n",
        group / "memory.stat": stat,
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert limits._cgroup_room(tmp_path) == [700]


def test_what_cannot_be_compiled_is_refused_and_auto_says_so(write_spec):
    spec = write_spec(
        "EXTENDS Integers\nVARIABLE x\nRECURSIVE Or(_, _)\n"
        "Or(n, A) == IF n = 0 THEN A ELSE Or(n - 1, A \\/ x' = (x + n) % 5000)\n"
        "Init == x = 0\nNext == Or(2, FALSE)"
    )
    assert riata.check(spec, engine="compiled").error.code == "unsupported"
    result = riata.check(spec)
    assert (result.verdict, result.engine, result.distinct) == ("ok", "interpreted", 5000)
    assert [warning.code for warning in result.warnings] == ["unsupported"]
