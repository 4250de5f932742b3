"""What monitors keep, and how they explain. `test_logic.py` has their verdicts."""

import pickle
import weakref
from dataclasses import dataclass, field
from enum import Enum
from functools import reduce
from types import SimpleNamespace

import pytest

from riata.runtime import (
    Monitor,
    Status,
    StrictVerificationFailed,
    Watch,
    all_of,
    always,
    any_of,
    check,
    eventually,
    historically,
    implies,
    monitor,
    next_,
    not_,
    once,
    present,
    since,
    until,
)

Gear = Enum("Gear", "PARK DRIVE")


@dataclass(slots=True)
class Rover:
    asked: bool = False
    answered: bool = False
    speed: float = 0.0
    gear: Gear = Gear.PARK
    route: list = field(default_factory=list)

    def is_moving(self):
        return self.speed > 0


def run(formula, states, **options):
    followed = Monitor(formula, **options)
    for state in states:
        followed.step(state, "drive")
    return followed


def causes(followed):
    return [(cause.step, cause.atom, cause.value) for cause in followed.violation.causes]


RESPONSE = always(implies("asked", eventually("answered", within=2)))
IGNORED = [Rover(), Rover(asked=True), Rover(speed=1.5), Rover(gear=Gear.DRIVE), Rover()]


def test_a_violation_has_its_trace_and_causes():
    followed = run(RESPONSE, IGNORED, name="Responsive")
    assert causes(followed) == [(1, "asked", True), *((s, "answered", False) for s in (1, 2, 3))]
    assert str(followed.violation) == "Responsive is violated"
    assert followed.violation.render() == (
        """\
Responsive fails: asked is true at step 1; answered is false at steps 1 to 3.

step                                                    0  1   2   3
always(implies(asked, eventually(answered, within=2)))  F  F   ?   ?
 implies(asked, eventually(answered, within=2))         T  F   T   T
  asked                                                 F *T*  F   F
  eventually(answered, within=2)                        F  F   ?   ?
   answered                                             F *F* *F* *F*

step action  asked  answered  gear   speed
0    drive   FALSE  FALSE     PARK   0.0
1    drive  *TRUE* *FALSE*    PARK   0.0
2    drive   FALSE *FALSE*    PARK   1.5
3    drive   FALSE *FALSE*    DRIVE  0.0

Causes (*marked* above)
  step 1: asked is TRUE
      asked was set at step 1 by drive
  steps 1-3: answered is FALSE
"""
    )


def test_the_report_shows_a_violation_with_the_users_text_as_text(page, tmp_path):
    states = [SimpleNamespace(asked=s.asked, answered=False, tag="<b>x</b>") for s in IGNORED]
    run(RESPONSE, states).violation.write_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    shown = page.inner_text("body")
    assert "asked is true at step 1; answered is false at steps 1 to 3" in shown
    assert "<b>x</b>" in shown


def test_the_trace_has_the_collections_that_the_formula_reads():
    class Desk:
        def __init__(self):
            self.stock, self._orders, self.unread, self.large = {"bolt": 1}, set(), {}, [0] * 999

        @property
        def is_busy(self):
            return bool(self._orders) or not self.large

    desk = Desk()
    followed = Monitor(always(lambda d: all(d.stock[k] >= 0 for k in d.stock) or not d.is_busy))
    followed.step(desk)
    desk.stock["bolt"], desk._orders = -1, {7}
    followed.step(desk)
    first, last = (step.state for step in followed.violation.trace.steps)
    assert (first["stock"]["bolt"], last["stock"]["bolt"], last["_orders"]) == (1, -1, {7})
    assert repr(last["large"]) == "[0, 0, 0, 0, 0, 0, ...]" and "unread" not in last
    assert "[bolt |-> -1]" in followed.violation.render()


def test_the_trace_keeps_copies():
    rover, followed = Rover(), Monitor(always(not_("asked")), show=["route", "lost"])
    for rover.asked in (False, True):
        rover.route.append("north")
        followed.step(rover)
    states = [step.state for step in followed.violation.trace.steps]
    assert [state["route"] for state in states] == [("north",), ("north", "north")]
    assert repr(states[0]["lost"]) == "(missing)"


def test_predicates_are_named_for_their_text_and_kept_apart():
    def above(least):
        return lambda rover: rover.speed > least

    pair = lambda r: r.speed < 0, lambda r: not r.gear
    formula = any_of(*pair, above(2), above(3), not_(Rover.is_moving))
    assert run(formula, [Rover(speed=1)]).violation.explanation.formula == (
        "any_of(r.speed < 0, not r.gear, rover.speed > least, rover.speed > least (2), "
        "not_(is_moving))"
    )
    assert repr(not_(eval("lambda rover: 1"))) == "not_(lambda of line 1)"


def test_an_open_eventually_is_pending_and_then_unmet():
    states = [Rover(asked=step == 40) for step in range(500)]
    followed = run(always(implies("asked", eventually("answered"))), states, history=10)
    assert (followed.status, followed.violation) == (Status.PENDING, None)
    assert followed.close() is Status.VIOLATED
    assert followed.violation.message.endswith("was unmet when the run ended")
    assert causes(followed) == [(step, "answered", False) for step in range(10)]
    _, forgotten, owed = followed.violation.explanation.notes
    assert forgotten.startswith("Step 0 here is step 490 of the run.")
    assert owed == "eventually(answered) was owed from step 40 of the run."


def test_a_deadline_that_passes_between_steps_is_named():
    followed = Monitor(eventually("answered", within_time=5), history=1)
    assert followed.step(Rover(), time=1) is Status.PENDING
    assert followed.step(Rover(answered=True), time=6.5) is Status.VIOLATED
    explanation = followed.violation.explanation
    assert explanation.summary.endswith("fails because of steps that are no longer kept.")
    assert explanation.notes[0].endswith("due by time 6, and the next step came at time 6.5.")


def test_a_run_with_no_step_settles_nothing():
    assert Monitor(always("asked")).close() is Status.PENDING


@pytest.mark.parametrize(
    "formula",
    [
        always(implies("asked", eventually("answered"))),
        always(implies("asked", eventually("answered", within_time=1e9))),
        always(any_of(eventually("answered", within=10**6), eventually("route", within=10**6))),
        until(eventually("answered"), eventually(always("route"))),
        eventually(all_of(always("asked", within_time=1e9), historically(once("asked", within=3)))),
    ],
    ids=repr,
)
def test_memory_does_not_grow_with_the_run(formula):
    followed, rover, sizes = Monitor(formula, history=5), Rover(asked=True), []
    for steps in (range(300), range(300, 1500)):
        for time in steps:
            followed.step(rover, time=time)
        sizes.append(len(pickle.dumps(followed)))
    assert followed.status is Status.PENDING
    assert sizes[1] == sizes[0]


def test_too_many_alternatives_are_refused():
    choices = [any_of(next_("asked"), next_("answered")) for _ in range(30)]
    with pytest.raises(OverflowError, match="more than 1,000 ways"):
        Monitor(all_of(*choices)).step(Rover())


def test_the_deepest_formula_is_explained():
    formula = reduce(lambda inner, _: always(inner, within=1), range(50), "asked")
    assert "asked is false at step 0" in run(formula, [Rover()]).violation.render()


def test_a_declared_monitor_steps_in_its_contexts_and_fails_once(caplog):
    @monitor(always("asked"), on="external")
    @monitor(eventually("answered"), strict=True, name="Answers")
    class Watched(Rover): ...

    rover, watch = Watched(), Watch()
    for time, context in enumerate(["init", "internal", "external", "external"]):
        watch.observe(rover, context, time)
    assert [one.status for one in watch.monitors(rover)] == [Status.VIOLATED, Status.PENDING]
    assert [(found.context, found.time) for found in watch.violations] == [("external", 2)]
    with pytest.raises(StrictVerificationFailed, match="Answers was unmet when the run ended"):
        watch.close()
    watch.close()
    assert [record.levelname for record in caplog.records] == ["ERROR", "CRITICAL"]
    with pytest.raises(ValueError, match="this watch has ended"):
        watch.observe(rover, "internal")


def test_an_exception_leaves_monitors_pending():
    @monitor(eventually("answered"), strict=True)
    class Watched(Rover): ...

    with pytest.raises(KeyError), Watch() as watch:
        watch.observe(rover := Watched(), "init")
        raise KeyError
    assert watch.monitors(rover)[0].status is Status.PENDING


def test_a_watch_keeps_the_first_violations_and_counts_all():
    @check("route", present())
    class Watched(Rover): ...

    rover, watch = Watched(), Watch()
    for time in range(1005):
        watch.observe(rover, "internal", time)
    assert (watch.count, len(watch.violations), watch.violations[-1].time) == (1005, 1000, 999)
    assert watch.violations[0].render() == "In Watched, 'route' can't be empty.\n"


def backwards():
    followed = Monitor(always("gear", within_time=9))
    followed.step(Rover(), time=2)
    followed.step(Rover(), time=1)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: always(True), "True is not a formula"),
        (lambda: always("speed > 0"), "not an attribute's name"),
        (lambda: always(lambda: True), r"must take the arguments \(model\)"),
        (lambda: always("a") and always("b"), "join formulas with all_of"),
        (lambda: once(not_(eventually("a"))), "once looks back"),
        (lambda: eventually("a", within=0.5), "within counts steps"),
        (lambda: since("a", "b", within_time=-1), "within_time must be a number from 0 up"),
        (lambda: always("a", within=1, within_time=1), "not both"),
        (lambda: reduce(lambda f, _: not_(f), range(51), "a"), "nested 50 deep"),
        (lambda: reduce(lambda f, _: all_of(f, f), range(40), "a"), "1,000 parts"),
        (lambda: monitor("a", history=0), "history must be from 1 to 1,000"),
        (lambda: monitor("a", show=[1]), "not an attribute's name"),
        (lambda: monitor("a", on="extern")(Rover), "Did you mean 'external'"),
        (lambda: Monitor("is_moving").step(Rover()), "'is_moving' is a method"),
        (lambda: Monitor("real.is_integer").step(1.5), "'real.is_integer' is a method"),
        (lambda: Monitor(lambda r: r.is_moving).step(Rover()), "r.is_moving gives a function"),
        (lambda: Monitor(lambda xs: (x > 0 for x in xs)).step([-1]), "gives a generator"),
        (lambda: Monitor(lambda xs: filter(None, xs)).step([0]), "gives a filter"),
        (lambda: bool(Monitor("real").step(0)), "a status has three values"),
        (lambda: Monitor(once("asked", within_time=1)).step(Rover()), "needs a time"),
        (backwards, "time went back from 2 to 1"),
    ],
)
def test_a_slip_is_refused(slip, message):
    with pytest.raises((TypeError, ValueError), match=message):
        slip()


def test_a_callback_is_an_atom_like_any_other():
    assert Monitor("then").step(SimpleNamespace(then=Rover().is_moving)) is Status.SATISFIED


def test_a_declared_monitor_that_saw_no_step_is_named():
    @monitor(eventually("answered"), on="external")
    class Deaf(Rover):
        pass

    watch = Watch()
    watch.observe(Deaf(), "internal")
    with pytest.warns(UserWarning, match=r"Deaf's monitor eventually\(answered\) saw no step"):
        watch.close()


def test_a_watch_with_nothing_to_check_keeps_no_model_and_says_so():
    watch, plain = Watch(), type("Plain", (), {})()
    watch.observe(plain, "internal")
    kept = weakref.ref(plain)
    del plain
    assert kept() is None
    with pytest.warns(UserWarning, match="observed no check or monitor"):
        watch.close()
