"""Monitors against the recursive definition of their logic, on every short trace.

A formula is written here as a tuple: the operator, its bound, and its operands. Values are
Kleene's, ordered so that a conjunction is a minimum.
"""

import random
from itertools import product
from types import SimpleNamespace

import pytest

from riata import runtime
from riata.runtime import Monitor, Status

FALSE, UNKNOWN, TRUE = 0, 1, 2
STATUS = {FALSE: Status.VIOLATED, UNKNOWN: Status.PENDING, TRUE: Status.SATISFIED}
STATES = [{"p": p, "q": q} for p in (FALSE, TRUE) for q in (FALSE, TRUE)]
TIMES = [0, 1, 1, 3, 4]
"""Two steps share an instant, and one comes after a gap."""
BOUNDS = [{}, {"within": 0}, {"within": 2}, {"within_time": 0}, {"within_time": 2}]
AHEAD = {"next_": 1, "weak_next": 1, "always": 1, "eventually": 1, "until": 2}
PRESENT = {"not_": 1, "all_of": 2, "any_of": 2, "implies": 2}
BACK = {"previously": 1, "historically": 1, "once": 1, "since": 2}
BOUNDED = {"always", "eventually", "until", "historically", "once", "since"}


def value(formula, trace, at, ended):
    if isinstance(formula, str):
        return trace[at][formula]
    word, bound, *operands = formula

    def of(operand, position=at):
        return value(operand, trace, position, ended)

    def near(position):
        steps, time = abs(position - at), abs(TIMES[position] - TIMES[at])
        return steps <= bound.get("within", steps) and time <= bound.get("within_time", time)

    first, last, end = operands[0], operands[-1], len(trace)
    later, earlier = list(filter(near, range(at, end))), list(filter(near, range(at + 1)))
    # A step to come might share the last one's instant, but has a higher number.
    more = not ended and near(end - 1) and end - at <= bound.get("within", end)
    match word:
        case "not_":
            return TRUE - of(first)
        case "all_of":
            return min(map(of, operands))
        case "any_of":
            return max(map(of, operands))
        case "implies":
            return max(TRUE - of(first), of(last))
        case "next_" | "weak_next" if at + 1 < end:
            return of(first, at + 1)
        case "next_" | "weak_next":
            return UNKNOWN if not ended else TRUE if word == "weak_next" else FALSE
        case "always":
            return min(UNKNOWN if more else TRUE, *(of(first, j) for j in later))
        case "eventually":
            return max(UNKNOWN if more else FALSE, *(of(first, j) for j in later))
        case "until":
            goals = [(j, of(last, j)) for j in later] + [(end, UNKNOWN)] * more
            return max(min([goal, *(of(first, k) for k in range(at, j))]) for j, goal in goals)
        case "previously":
            return of(first, at - 1) if at else FALSE
        case "historically":
            return min(of(first, j) for j in earlier)
        case "once":
            return max(of(first, j) for j in earlier)
        case "since":
            return max(
                min([of(last, j), *(of(first, k) for k in range(j + 1, at + 1))]) for j in earlier
            )


def built(formula):
    if isinstance(formula, str):
        return formula
    word, bound, *operands = formula
    return getattr(runtime, word)(*map(built, operands), **bound)


def drawn(chance, depth, operators=AHEAD | PRESENT | BACK):
    if not depth:
        return chance.choice("pq")
    word = chance.choice(sorted(operators))
    inner = PRESENT | BACK if word in BACK else operators
    depths = [depth - 1, chance.randrange(depth)][: operators[word]]
    chance.shuffle(depths)
    bound = chance.choice([{}, {}, *BOUNDS]) if word in BOUNDED else {}
    return word, bound, *(drawn(chance, each, inner) for each in depths)


def each_operator():
    """Under `always` an operator is tried at every position, and its requirements pile up."""
    for word, arity in (AHEAD | PRESENT | BACK).items():
        for bound in BOUNDS if word in BOUNDED else [{}]:
            alone = word, bound, *"pq"[-arity:]
            yield "always", {}, ("implies", {}, "p", alone)
            yield "eventually", {}, ("all_of", {}, ("not_", {}, "p"), alone)


def traces(longest):
    for length in range(1, longest + 1):
        yield from product(STATES, repeat=length)


def followed(formula, trace, **options):
    monitor = Monitor(formula, **options)
    for state, time in zip(trace, TIMES, strict=False):
        monitor.step(SimpleNamespace(p=bool(state["p"]), q=bool(state["q"])), time=time)
    return monitor


def failure(formula, trace):
    """The shortest prefix that fails, and whether it takes the end of the run to make it fail."""
    for length in range(1, len(trace) + 1):
        if value(formula, trace[:length], 0, False) == FALSE:
            return trace[:length], False
    return trace, True


NESTED = [drawn(random.Random(seed), 3) for seed in range(30)]


def text(formula):
    return repr(built(formula))


@pytest.mark.parametrize("formula", [*each_operator(), *NESTED], ids=text)
def test_verdicts_are_those_of_the_definition(formula):
    made = built(formula)
    for trace in traces(4):
        monitor = followed(made, trace, history=1, show=())
        assert monitor.status is STATUS[value(formula, trace, 0, False)], trace
        assert monitor.close() is STATUS[value(formula, trace, 0, True)], trace


@pytest.mark.parametrize("formula", NESTED, ids=text)
def test_causes_force_the_violation_and_none_is_spare(formula):
    def forced(causes, length, ended):
        known = [{"p": UNKNOWN, "q": UNKNOWN} for _ in range(length)]
        for cause in causes:
            known[cause.step][cause.atom] = TRUE if cause.value else FALSE
        return value(formula, known, 0, ended) == FALSE

    for trace in traces(3):
        monitor = followed(built(formula), trace)
        if monitor.close() is Status.VIOLATED:
            prefix, ended = failure(formula, trace)
            causes = set(monitor.violation.causes)
            assert len(monitor.violation.trace.steps) == len(prefix)
            assert forced(causes, len(prefix), ended), trace
            assert not any(forced(causes - {one}, len(prefix), ended) for one in causes), trace


@pytest.mark.parametrize("formula", [("always", {}, inner) for inner in NESTED], ids=text)
def test_forgotten_steps_do_not_change_the_values_that_are_shown(formula):
    def compare(shown, formula, prefix, ended):
        kept = range(len(prefix))[-2:]
        assert shown.values == "".join("F?T"[value(formula, prefix, at, ended)] for at in kept)
        for operand, written in zip(shown.operands, formula[2:], strict=True):
            compare(operand, written, prefix, ended)

    for trace in random.Random(0).sample(list(product(STATES, repeat=5)), 40):
        monitor = followed(built(formula), trace, history=2)
        if monitor.close() is Status.VIOLATED:
            compare(monitor.violation.explanation.tree, formula, *failure(formula, trace))
