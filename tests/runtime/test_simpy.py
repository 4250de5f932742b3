"""The adapter on the real SimPy."""

import contextlib
import gc
import weakref

import pytest
import simpy

from riata.runtime import (
    StrictVerificationFailed,
    check,
    check_with,
    eventually,
    monitor,
    number,
    watch_simpy,
)


class Tank:
    level = 0

    def fill(self, env, *levels):
        for self.level in levels:
            yield env.timeout(1)


@check_with(lambda model, errors: errors.add("level", "seen"))
class Recorded(Tank): ...


@check("level", number(le=5), strict=True)
class Strict(Tank): ...


@check("level", number(le=5), on="instant")
class Settled(Tank): ...


@pytest.fixture
def env():
    return simpy.Environment()


def seen(watch):
    return [(found.time, found.context, found.value) for found in watch.violations]


def test_an_object_is_checked_after_every_event(env):
    tank = Recorded()
    env.process(tank.fill(env, 1, 2))
    with watch_simpy(env, tank) as watch:
        env.run()
    assert seen(watch) == [(0, "init", 0), (0, "event", 1), (1, "event", 2), *[(2, "event", 2)] * 2]
    assert "step" not in vars(env)


def test_a_process_has_transitions_and_behaves_as_it_did(env):
    def life(tank):
        tank.level = yield env.timeout(1, value=1)
        tank.level = yield bell
        try:
            yield env.timeout(10)
        except simpy.Interrupt as interrupt:
            tank.level = interrupt.cause
        return "done"

    def world():
        yield env.timeout(2)
        bell.succeed(2)
        yield env.timeout(1)
        process.interrupt(3)

    tank, bell = Recorded(), env.event()
    with watch_simpy(env) as watch:
        process = watch.process(tank, life(tank))
        env.process(world())
        assert (env.run(until=process), process.name) == ("done", "life")
    assert seen(watch) == [
        (0, "init", 0),
        (1, "internal", 1),
        (2, "external", 2),
        (3, "external", 3),
    ]


def test_a_wait_with_a_timeout_is_internal_if_the_timeout_fires(env):
    def life(tank):
        yield env.timeout(1) | env.event()
        yield env.timeout(5) | env.event().succeed()
        yield (env.timeout(1) & env.timeout(2)) | env.event()

    tank = Recorded()
    with watch_simpy(env) as watch:
        watch.process(tank, life(tank))
        env.run()
    assert [found[:2] for found in seen(watch)[1:]] == [
        (1, "internal"),
        (1, "external"),
        (3, "internal"),
    ]


def test_an_object_with_a_process_is_still_checked_once_per_event(env):
    tank = Recorded()
    with watch_simpy(env, tank) as watch:
        watch.process(tank, tank.fill(env, 1))
        env.run()
    assert [found.context for found in watch.violations] == [
        "init",
        "external",
        "internal",
        "event",
    ]


@pytest.mark.parametrize(("cls", "context"), [(Strict, "event"), (Settled, "instant")])
def test_the_step_that_ends_a_run_is_checked(env, cls, context):
    tank, end = cls(), env.timeout(1)
    end.callbacks.append(lambda event: setattr(tank, "level", 9))
    with contextlib.suppress(StrictVerificationFailed), watch_simpy(env, tank) as watch:
        env.run(until=end)
    assert seen(watch) == [(1, context, 9)]


def test_a_rule_for_instants_may_lapse_within_one(env):
    def slosh():
        tank.level = 9
        yield env.timeout(0)
        yield from tank.fill(env, 1, 7, 2)

    tank = Settled()
    env.process(slosh())
    with watch_simpy(env, tank) as watch:
        env.run()
    assert seen(watch) == [(1, "instant", 7)]


def test_a_parent_cannot_swallow_a_strict_failure(env):
    def parent():
        with contextlib.suppress(Exception):
            yield watch.process(tank, tank.fill(env, 1, 9))

    tank = Strict()
    with pytest.raises(StrictVerificationFailed, match="'internal'"), watch_simpy(env) as watch:
        env.process(parent())
        env.run()


def test_an_error_in_a_process_is_its_own(env):
    tank = Strict()
    with pytest.raises(ZeroDivisionError), watch_simpy(env) as watch:
        watch.process(tank, (env.timeout(1 / delay) for delay in (1, 0)))
        env.run()


def test_a_model_is_settled_and_forgotten_when_its_last_process_ends(env):
    @monitor(eventually(lambda tank: tank.level == 9))
    class Hopeful(Tank): ...

    tank, watch = Hopeful(), watch_simpy(env)
    watch.process(tank, tank.fill(env, 1))
    watch.process(tank, tank.fill(env, 2, 3))
    tank = weakref.ref(tank)
    env.run()
    gc.collect()
    assert [(f.time, f.message) for f in watch.violations] == [
        (2, "eventually(tank.level == 9) was unmet when the run ended")
    ]
    assert tank() is None


def test_checks_that_would_never_run_are_warned_of(env):
    @check("level", number(), on=("internal", "confluent"))
    class Devs(Tank): ...

    with pytest.warns(UserWarning, match="'confluent', which watch_simpy never reports"):
        watch = watch_simpy(env, Devs())
    with pytest.warns(UserWarning, match=r"'internal', which watch_simpy without watch\.process"):
        watch.close()
    with pytest.warns(UserWarning, match="no check or monitor"):
        watch_simpy(env).close()


def test_misuse_is_refused(env):
    with pytest.raises(TypeError, match="takes a SimPy Environment"):
        watch_simpy(Strict(), env)
    with watch_simpy(env, tank := Strict()) as watch:
        with pytest.raises(ValueError, match="already watched"):
            watch_simpy(env, tank)
        with pytest.raises(TypeError, match="is not a generator"):
            watch.process(tank, tank.fill)
