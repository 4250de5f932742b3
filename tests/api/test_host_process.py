"""A call leaves the caller's process as it was, while it runs and afterwards."""

import random
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import riata
from riata.core.stack import DeepCall
from riata.runtime import Spec

DEEP = """EXTENDS Naturals
VARIABLE x
RECURSIVE Sum(_)
Sum(n) == IF n = 0 THEN 0 ELSE n + Sum(n - 1)
Init == x = 0
Next == x' = 1 - x
Inv == Sum(2000 + x) < 2003001"""
CONFIG = "INIT Init NEXT Next INVARIANT Inv"


def settings():
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    return sys.getrecursionlimit(), threading.stack_size(), handlers, random.getstate()


def room(frames=0):
    try:
        return room(frames + 1)
    except RecursionError:
        return frames


def test_only_the_working_thread_recurses_deeply():
    def down(frames):
        return frames and 1 + down(frames - 1)

    before, release = room(), threading.Event()
    call = DeepCall(lambda: release.wait() and down(50_000))
    assert room() == before
    release.set()
    assert (call.result(), room()) == (50_000, before)


def test_concurrent_calls(write_spec):
    spec, before = write_spec(DEEP, CONFIG), settings()
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(riata.check, spec, engine="interpreted") for _ in range(2)]
        calls.append(pool.submit(riata.simulate, spec, engine="interpreted", workers=1))
    assert [call.result().verdict for call in calls] == [riata.Verdict.VIOLATION] * 3
    assert settings() == before


def test_objects_that_live_on(write_spec):
    spec, before = write_spec(DEEP, "INIT Init NEXT Next"), settings()
    explorer = riata.Explorer(spec)
    assert explorer.assume()
    with Spec(spec).follow() as run:
        run.step("Next")
        assert settings() == before


@pytest.mark.parametrize("workers", [1, 2])
def test_compiled_code_may_ask_python_about_a_deep_value(write_spec, workers):
    body = """EXTENDS Naturals, TLC, Sequences
VARIABLE x
RECURSIVE Nest(_)
Nest(n) == IF n = 0 THEN <<>> ELSE <<Nest(n - 1)>>
Init == x \\in 0..40
Next == UNCHANGED x
Inv == Len(ToString(Nest(600 + x))) = 4 * (601 + x)"""
    result = riata.check(write_spec(body, CONFIG), engine="compiled", workers=workers)
    assert result.verdict is riata.Verdict.OK, result.error
