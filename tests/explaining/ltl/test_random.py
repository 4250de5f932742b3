"""Seeded formulas against the textbook definitions: values, sufficiency and minimality."""

import random
from functools import cache

import pytest
from explaining.ltl.written import blamed, explained

NO, MAYBE, YES = 0, 1, 2
UNARY = ["!", "X", "F", "G", "Y", "Z", "O", "H"]
BINARY = ["&", "|", "->", "<->", "xor", "U", "V", "S", "T"]
DUALS = {"G": "F", "H": "O", "V": "U", "T": "S", "Z": "Y", "|": "&"}
DEPTH, LONGEST_BOUND = 3, 6


def random_formula(chance, depth):
    if depth == 0 or chance.random() < 0.1:
        return chance.choice(["p", "p", "q", "q", "r", "TRUE"])
    symbol = chance.choice([*UNARY, *BINARY, "?"])
    bounds = None
    if symbol in "FGOH" and chance.random() < 0.4:
        bounds = tuple(sorted(chance.choices(range(LONGEST_BOUND + 1), k=2)))
    count = 1 if symbol in UNARY else 2 if symbol in BINARY else 3
    return symbol, bounds, *(random_formula(chance, depth - 1) for _ in range(count))


def text(formula):
    if type(formula) is str:
        return formula
    symbol, bounds, *operands = formula
    parts = [f"({text(operand)})" for operand in operands]
    if symbol == "?":
        return "{} ? {} : {}".format(*parts)
    if symbol in UNARY:
        return f"{symbol}{list(bounds) if bounds else ''} {parts[0]}"
    return f" {symbol} ".join(parts)


def meaning(columns, loop, known=None):
    """A formula's value at a time, when only the `known` values of atoms are given."""
    steps = len(columns["p"])
    period = 0 if loop is None else steps - loop
    settled = steps + DEPTH * max(period, LONGEST_BOUND)

    @cache
    def value(formula, time):
        if time >= steps and not period:
            return MAYBE
        if time >= settled + period:
            return value(formula, time - period)
        if formula == "TRUE":
            return YES
        if type(formula) is str:
            step = time if time < steps else loop + (time - loop) % period
            if known is not None and (step, formula) not in known:
                return MAYBE
            return YES if columns[formula][step] == "T" else NO
        symbol, bounds, *operands = formula
        if symbol in DUALS:
            return YES - value((DUALS[symbol], bounds, *(("!", None, o) for o in operands)), time)
        first, last = operands[0], operands[-1]
        future = range(time, max(time, settled) + period + 1)
        past = range(time, -1, -1)
        if bounds:
            future, past = range(time + bounds[0], time + bounds[1] + 1), past[bounds[0] :]
            past = past[: bounds[1] - bounds[0] + 1]
        if symbol in "FOUS":
            best, so_far = NO, YES
            for then in future if symbol in "FU" else past:
                best = max(best, min(so_far, value(last, then)))
                so_far = min(so_far, value(first, then)) if symbol in "US" else YES
            return best
        if symbol in "XY":
            then = time + (1 if symbol == "X" else -1)
            return value(first, then) if then >= 0 else NO
        a, b = value(first, time), value(last, time)
        if symbol == "?":
            chosen = value(operands[1], time)
            return {YES: chosen, NO: b, MAYBE: b if b == chosen else MAYBE}[a]
        same = MAYBE if MAYBE in (a, b) else YES * (a == b)
        others = {"!": YES - a, "&": min(a, b), "->": max(YES - a, b)}
        return (others | {"<->": same, "xor": YES - same})[symbol]

    return value


@pytest.mark.parametrize("seed", range(8))
def test_causes_force_the_verdict_and_none_can_go(seed):
    chance = random.Random(seed)
    for _ in range(150):
        formula, steps = random_formula(chance, DEPTH), chance.randint(1, 6)
        bias = [chance.random(), chance.random()]
        columns = {name: "".join(chance.choices("TF", bias, k=steps)) for name in "pqr"}
        loop = chance.choice([None, *range(steps)])
        case = text(formula), columns, *([] if loop is None else [loop])
        result, value = explained(*case), meaning(columns, loop)
        expected = ["F?T"[value(formula, time)] for time in range(len(result.tree.values))]
        assert list(result.tree.values) == expected, case
        verdict = value(formula, 0)
        assert result.verdict == {NO: False, MAYBE: None, YES: True}[verdict], case
        known = set(blamed(result))
        assert meaning(columns, loop, known)(formula, 0) == verdict, case
        for cause in result.causes:
            assert cause.value == (columns[cause.atom][cause.step] == "T")
            fewer = known - {(cause.step, cause.atom)}
            assert meaning(columns, loop, fewer)(formula, 0) == MAYBE, case
