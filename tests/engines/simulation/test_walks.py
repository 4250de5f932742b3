"""What a simulation finds, on both engines."""

from itertools import islice
from random import Random

import pytest
from engines import generate

import riata
from riata.core.stack import DeepCall
from riata.engines.simulation import compiled
from riata.engines.simulation.behaviours import behaviours
from riata.engines.simulation.choices import Choices
from riata.engines.simulation.scheduler import campaign_of
from riata.frontend import elaborate
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host

both_engines = pytest.mark.parametrize("engine", ["interpreted", "compiled"])
PLAIN = "INIT Init\nNEXT Next\n"

JUGS = """
EXTENDS Naturals
VARIABLE held
Size == <<3, 5>>
Init == held = <<0, 0>>
Fill(j) == held' = [held EXCEPT ![j] = Size[j]]
Empty(j) == held' = [held EXCEPT ![j] = 0]
Pour(j, k) ==
    LET room == Size[k] - held[k]
        moved == IF held[j] < room THEN held[j] ELSE room
    IN held' = [held EXCEPT ![j] = @ - moved, ![k] = @ + moved]
Next == \\E j \\in 1..2 : Fill(j) \\/ Empty(j) \\/ \\E k \\in (1..2) \\ {j} : Pour(j, k)
Unsolved == held[2] # 4
"""
DIAL = """
EXTENDS Integers, TLC
VARIABLES x, noise
vars == <<x, noise>>
Init == x = 0 /\\ noise = 0
Up == x < 3 /\\ x' = x + 1 /\\ UNCHANGED noise
Buzz == x < 3 /\\ noise' = (noise + 1) % 3 /\\ UNCHANGED x
Next == Up \\/ Buzz
Spec == Init /\\ [][Next]_vars
Done == <>(x = 3)
"""


def states(result, name):
    return [step.state[name] for step in result.trace.steps]


def story(result):
    """All that must depend only on the seed."""
    trace, simulation = result.trace, result.simulation
    steps = trace and ([(step.state, str(step.action)) for step in trace.steps], trace.loop)
    error = result.error and (result.error.code, str(result.error.span))
    return result.verdict, result.property, error, steps, simulation.failed, simulation.unshrunk


@pytest.mark.parametrize(("engine", "seed"), [("interpreted", 2), *(("auto", n) for n in range(6))])
def test_the_jugs_shrink_to_seven_states(engine, seed, write_spec):
    spec = write_spec(JUGS, PLAIN + "INVARIANT Unsolved")
    result = riata.simulate(spec, engine=engine, seed=seed)
    assert states(result, "held") == [(0, 0), (0, 5), (3, 2), (0, 2), (2, 0), (2, 5), (3, 4)]
    assert str(result.trace.steps[2].action) == "Pour(2, 1)"
    assert result.explanation.causes[0].step == 6
    whole = riata.simulate(spec, engine=engine, seed=seed, shrink=False)
    assert len(whole.trace.steps) - 1 == result.simulation.unshrunk > 6


def test_shrinking_drops_what_is_beside_the_point_in_a_huge_space(write_spec):
    body = """
    EXTENDS Naturals, Sequences
    VARIABLES count, log
    Init == count = 0 /\\ log = <<>>
    Count == count' = count + 1 /\\ UNCHANGED log
    Note(n) == log' = Append(log, n) /\\ UNCHANGED count
    Next == Count \\/ \\E n \\in 1..9 : Note(n)
    Low == count < 20
    """
    result = riata.simulate(write_spec(body), invariants=["Low"], seed=1, length=400)
    assert result.simulation.unshrunk > 100
    assert (states(result, "count"), set(states(result, "log"))) == (list(range(21)), {()})


@pytest.mark.parametrize("guided", [False, True])
def test_a_failure_is_the_same_for_any_workers_and_from_its_start(guided, repository, tmp_path):
    spec = repository / "benchmark" / "Wraparound.tla"
    config = tmp_path / "Shallow.cfg"
    config.write_text(PLAIN + "CONSTANT Numbers = 3 INVARIANT InOrder")
    given = {"config": config, "seed": 4, "guided": guided, "max_run": 10**7, "start": 4000}
    alone = riata.simulate(spec, workers=1, **given)
    assert alone.simulation.failed > 4000
    assert story(riata.simulate(spec, workers=3, **given)) == story(alone)
    again = riata.simulate(spec, **given | {"start": alone.simulation.start})
    assert story(again) == story(alone)


def test_guidance_finds_a_deep_bug_sooner(repository):
    spec = repository / "benchmark" / "Wraparound.tla"

    def finds(guided):
        runs = [riata.simulate(spec, seed=n, guided=guided, max_run=4000) for n in range(5)]
        return sum(run.verdict == "violation" for run in runs)

    assert finds(guided=True) >= 4 > 1 >= finds(guided=False)


def test_campaigns_tile_the_numbers():
    campaign = campaign_of(0)
    while campaign.start < 2_000_000:
        assert campaign_of(campaign[-1]) == campaign
        assert campaign_of(campaign.stop).start == campaign.stop
        campaign = campaign_of(campaign.stop)


@pytest.mark.parametrize("seed", range(16))
def test_the_engines_take_the_same_behaviours(seed, write_spec):
    spec = write_spec(*generate.system(Random(seed)))
    given = {"seed": seed, "max_run": 20, "length": 12, "workers": 1}
    reference = riata.simulate(spec, engine="interpreted", **given)
    assert not reference.error or reference.error.code != "internal"
    other = riata.simulate(spec, engine="compiled", **given)
    assert story(other) == story(reference)
    assert other.simulation.steps == reference.simulation.steps
    if riata.check(spec, engine="interpreted").verdict == "ok":
        assert reference.verdict == "ok"


def test_the_choices_have_exactly_the_successors_of_next(write_spec):
    body = """
    EXTENDS Integers
    VARIABLES x, box
    Init == x = 1 /\\ box = {<<1, 2>>, <<3, 4>>}
    Set(v) == x' = v /\\ UNCHANGED box
    Near(c) == \\E d \\in c..(c + 1) : Set(10 * d)
    Next ==
        \\/ \\E <<a, b>> \\in {<<5, 6>>, <<7, 8>>} : Set(a * b) \\/ Near(a)
        \\/ \\E <<a, b>> \\in box, k \\in 1..2 : Near(b + k) \\/ \\E n \\in 0..k : Set(100 + a + n)
        \\/ LET far == 1000 Jump(n) == \\E m \\in {n, far} : Set(m + n) IN Jump(200) \\/ Jump(x)
        \\/ \\E n \\in {} : Set(-1)
        \\/ \\E n \\in {m \\in 1..3 : m > x + 5} : \\E m \\in {1 \\div 0} : Set(m)
        \\/ \\E n \\in 1..5000 : n % 2500 = 0 /\\ Set(n)
    """

    def compare():
        evaluator = Evaluator(elaborate.load(write_spec(body)), Host())
        choices, state = Choices(evaluator), (1, frozenset({(1, 2), (3, 4)}))

        def successors(relation):
            found = set()
            evaluator.successors(
                state,
                1,
                lambda to, taken: bool(found.add((to, taken.definition.name))),
                None,
                relation,
            )
            return found

        parts = [successors(choices.relation(n)) for n in range(len(choices.all))]
        assert set().union(*parts) == successors(None)
        return [len(branch.picks) for branch in choices.branches]

    assert DeepCall(compare).result() == [2, 4, 2, 5, 2, 1, 1, 1]


LARGE = """
EXTENDS Naturals
VARIABLES n, f, s
Tables == [1..12 -> 0..9]
Init == n = 0 /\\ f = <<>> /\\ s = {}
Pick(v) == n' = v /\\ UNCHANGED <<f, s>>
Fill == n > 0 /\\ f' \\in Tables /\\ \\E t \\in SUBSET (1..40) : s' = t /\\ UNCHANGED n
Next == Fill \\/ \\E v \\in 1..10^12 : Pick(v)
Plain == f = <<>> \\/ f[1] # f[2] \\/ n % 7 # 0
Climb == \\E v \\in 1..4100 : v = n + 1 /\\ v < 3 /\\ Pick(v)
"""


def test_a_huge_set_is_sampled(write_spec):
    given = {"invariants": ["Plain"], "seed": 1, "timeout": 600}
    result = riata.simulate(write_spec(LARGE), **given)
    assert (result.verdict, result.warnings) == ("violation", ())
    assert [step.action.name for step in result.trace.steps[1:]] == ["Pick", "Fill"]
    assert story(result) == story(riata.simulate(write_spec(LARGE), engine="interpreted", **given))


@both_engines
def test_a_sample_that_misses_is_no_deadlock(engine, write_spec):
    result = riata.simulate(write_spec(LARGE), next="Climb", engine=engine, seed=1)
    assert (result.verdict, states(result, "n")) == ("deadlock", [0, 1, 2])


@pytest.mark.parametrize(("most", "warnings"), [(5, ["draws-ruled-out"]), (10**6, [])])
def test_constraints_that_rule_out_the_draws_are_warned_of(most, warnings, write_spec):
    body = f"""
    EXTENDS Naturals
    VARIABLE x
    Init == x = 0
    Next == x' \\in 1..1000000
    Small == x <= {most}
    """
    spec = write_spec(body, "INIT Init NEXT Next CONSTRAINT Small")
    result = riata.simulate(spec, engine="interpreted", max_run=5, length=4, seed=1)
    assert (result.verdict, [warning.code for warning in result.warnings]) == ("ok", warnings)


def test_a_state_that_has_passed_can_fail_by_its_step_or_its_level(write_spec):
    body = """
    EXTENDS Naturals, TLC
    VARIABLE x
    Init == x = 0
    Next == x' = (x + 1) % 3 \\/ (x = 2 /\\ x' = 1)
    NeverBack == [][x' # x - 1]_x
    Early == TLCGet("level") < 50
    """
    for checked in ({"properties": ["NeverBack"]}, {"invariants": ["Early"]}):
        assert riata.simulate(write_spec(body), max_run=1, seed=1, **checked).verdict == "violation"


def test_only_the_chosen_action_is_evaluated(write_spec):
    body = "EXTENDS Naturals, TLC\nVARIABLE x\nInit == x = 0\n"
    body += "Next == \\E n \\in 1..50 : PrintT(n) /\\ x' = n"
    printed = []
    result = riata.simulate(write_spec(body), max_run=3, length=10, on_print=printed.append)
    assert len(printed) == result.simulation.steps == 30


@both_engines
@pytest.mark.parametrize(
    ("more", "config", "verdict", "name", "xs"),
    [
        ("", PLAIN, "deadlock", None, [0, 1, 2, 3]),
        ("P == [][x' # 2]_x", PLAIN + "PROPERTY P", "violation", "P", [0, 1, 2]),
        ("P == x = 1", PLAIN + "PROPERTY P", "violation", "P", [0]),
        ("I == 6 \\div (2 - x) > 0", PLAIN + "INVARIANT I", "error", None, [0, 1, 2]),
        ('N == Next /\\ Assert(x < 2, "high")', "INIT Init NEXT N", "violation", None, [0, 1, 2]),
        ("N == Next \\/ (x = 1 /\\ x' = 0)", "INIT Init NEXT N", "error", None, [0, 1]),
        ("C == x < 2\nI == x < 2", PLAIN + "CONSTRAINT C INVARIANT I", "violation", "I", [0, 1, 2]),
        ('I == TLCGet("level") < 3 \\/ x < 2', PLAIN + "INVARIANT I", "violation", "I", [0, 1, 2]),
    ],
)
def test_each_kind_of_failure_is_shrunk(engine, more, config, verdict, name, xs, write_spec):
    result = riata.simulate(write_spec(DIAL + more, config), engine=engine, seed=2)
    assert (result.verdict, result.property, states(result, "x")) == (verdict, name, xs)
    assert not result.warnings


@both_engines
def test_a_step_out_of_the_constraints_is_not_taken_and_is_no_deadlock(engine, write_spec):
    spec = write_spec(
        DIAL + "C == x < 2\nA == noise' >= noise", PLAIN + "CONSTRAINT C ACTION_CONSTRAINT A"
    )
    result = riata.simulate(spec, engine=engine, max_run=50, seed=1)
    assert (result.verdict, result.distinct, result.simulation.steps) == ("ok", 6, 150)


@both_engines
@pytest.mark.parametrize(
    ("fairness", "noises", "loop"),
    [("TRUE", [0], 0), ("WF_vars(Next)", [0, 1, 2], 0), ("WF_vars(Up)", None, None)],
)
def test_only_fair_lassos_are_reported(engine, fairness, noises, loop, write_spec):
    spec = write_spec(DIAL + f"Fair == Spec /\\ {fairness}", "SPECIFICATION Fair PROPERTY Done")
    result = riata.simulate(spec, engine=engine, check_deadlock=False, max_run=100, seed=6)
    if noises is None:
        assert result.verdict == "ok"
    else:
        assert (result.verdict, result.property) == ("liveness", "Done")
        assert (states(result, "noise"), result.trace.loop) == (noises, loop)


@both_engines
@pytest.mark.parametrize(("kind", "verdict"), [("WF", "liveness"), ("SF", "ok")])
def test_strong_fairness_rules_out_a_loop_that_weak_fairness_allows(
    engine, kind, verdict, write_spec
):
    more = f"""Leap == noise = 1 /\\ x' = 3 /\\ UNCHANGED noise
Fair == Init /\\ [][Buzz \\/ Leap]_vars /\\ WF_vars(Buzz) /\\ {kind}_vars(Leap)"""
    spec = write_spec(DIAL + more, "SPECIFICATION Fair PROPERTY Done")
    assert (
        riata.simulate(spec, engine=engine, max_run=60, check_deadlock=False, seed=1).verdict
        == verdict
    )


@both_engines
def test_a_temporal_formula_without_a_value_is_an_error(engine, write_spec):
    more = "Fair == Spec /\\ WF_vars(Up)\nP == <>(6 \\div (2 - x) = 0)"
    spec = write_spec(DIAL + more, "SPECIFICATION Fair PROPERTY P")
    result = riata.simulate(spec, engine=engine, seed=1)
    assert (result.verdict, result.error.span.text) == ("error", "6 \\div (2 - x)")
    assert states(result, "x")[-1] == 2


def test_random_numbers_are_repeated_and_confirmed(write_spec):
    body = """
    EXTENDS Naturals, TLC
    VARIABLE x
    Init == x = RandomElement(0..9)
    Next == x' = RandomElement(0..99) \\/ x' = x + RandomElement(100..199)
    Low == x < 1200
    """
    given = {"invariants": ["Low"], "seed": 8}
    result = riata.simulate(write_spec(body), workers=2, **given)
    assert (result.verdict, result.warnings) == ("violation", ())
    assert story(result) == story(riata.simulate(write_spec(body), engine="interpreted", **given))


def test_recycling_keeps_constants_and_changes_no_behaviour(write_spec, monkeypatch):
    body = """
    EXTENDS Naturals, Sequences, TLC
    VARIABLES log, name
    Late == {<<n, n>> : n \\in 1..2000}
    Init == log = <<>> /\\ name = ""
    Next == \\E n \\in 1..5 : log' = Append(log, n) /\\ name' = ToString(<<n, Len(log)>>)
    Sound == /\\ log # <<>> => name = ToString(<<log[Len(log)], Len(log) - 1>>)
             /\\ Len(log) > 3 /\\ SubSeq(log, 1, 3) = <<1, 2, 3>> => <<log[4], log[4]>> \\in Late
    """
    given = {"invariants": ["Sound"], "seed": 1, "max_run": 2000, "length": 20, "workers": 1}
    roomy = riata.simulate(write_spec(body), **given)
    monkeypatch.setattr(compiled, "_HEAP_BYTES", 0)
    tight = riata.simulate(write_spec(body), **given)
    assert (tight.verdict, tight.distinct) == ("ok", roomy.distinct)


def test_behaviours_are_those_that_a_simulation_takes(write_spec):
    spec, taken = write_spec(JUGS), []
    riata.simulate(spec, seed=9, start=2, max_run=3, length=15, on_behaviour=taken.append)
    model = DeepCall(lambda: elaborate.load(spec)).result()

    def told(traces):
        return [[(step.state, str(step.action)) for step in trace.steps] for trace in traces]

    assert told(taken) == told(islice(behaviours(model, 9, 15), 2, 5))
    assert all(step.action.args for trace in taken for step in trace.steps[1:])
    assert [len(trace.steps) for trace in taken] == [16] * 3
