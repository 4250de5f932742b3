"""Find inputs of a circuit that force its output, none of which can be left out.

A walk down from the output gives a sufficient set (after Beer et al., CAV 2009). Pruning then
tries to do without each input, latest first, by following the loss upwards. That would take
quadratic time, but a trial stops at the first wire that is known to be needed, and most inputs
are known to be needed without any trial.

Of a gate's two wires, only the true one is spoken of. A plain wire is true for two reasons, which
are its operands. A negated wire is true for either of two, which are its operands negated.
"""

from __future__ import annotations

from collections.abc import Callable

from riata.explaining.ltl.circuit import ALWAYS, INPUT, TRUE, Circuit

_WORK_PER_GATE = 50
_LEAST_WORK = 500_000
"""Pruning may visit this many gates, and more in a large circuit. So time stays linear."""
_LONG_TRIAL = 32
_FEW_TRIALS = 4
"""So many long trials cost no more than learning from one."""


def causes(circuit: Circuit, output: int, step_of: Callable[[int], int]) -> tuple[list[int], bool]:
    """The true wires of the inputs, and whether pruning finished. The output must have a value."""
    output ^= circuit.values[output] != TRUE
    inputs, chosen = _sufficient(circuit, output)
    if not chosen:
        return inputs, True
    pruning = _Pruning(circuit, output, inputs)
    finished = all(map(pruning.try_without, sorted(pruning.doubtful, key=step_of, reverse=True)))
    return [wire for wire in inputs if pruning.forced[wire]], finished


def _sufficient(circuit: Circuit, output: int) -> tuple[list[int], bool]:
    """Also says whether there was any choice. Without one, every input is needed."""
    values, left, right = circuit.values, circuit.left, circuit.right
    seen = bytearray(len(values))
    seen[ALWAYS] = True
    inputs, pending, chosen = [], [output], False
    while pending:
        wire = pending.pop()
        if seen[wire]:
            continue
        seen[wire] = True
        first, second = left[wire >> 1], right[wire >> 1]
        if first == INPUT:
            inputs.append(wire)
        elif not wire & 1:
            pending += first, second
        elif values[first ^ 1] != TRUE:
            pending.append(second ^ 1)
        else:
            chosen = chosen or values[second ^ 1] == TRUE
            if not seen[second ^ 1]:
                pending.append(first ^ 1)
    return inputs, chosen


class _Pruning:
    def __init__(self, circuit: Circuit, output: int, inputs: list[int]) -> None:
        self._left, self._right = circuit.left, circuit.right
        self.forced = bytearray(len(circuit.values))
        """Whether a wire's truth follows from the inputs that are left."""
        self._force(inputs, output)
        self._needed = bytearray(len(circuit.values))
        """Whether the output is known to be lost if this wire is."""
        self._need([output])
        self.doubtful = [wire for wire in inputs if not self._needed[wire]]
        self._users: list[list[int]] = [[]] * len(circuit.values)
        """The wires of which each is a reason, on the way to the output. Empty lists are one."""
        if self.doubtful:
            self._link(output)
        self._work = _LEAST_WORK + _WORK_PER_GATE * self.forced.count(True)

    def try_without(self, wire: int) -> bool:
        """Drop an input if the others force the output. False if there is no time left to try."""
        if self._needed[wire]:
            return True
        if self._work < 0:
            return False
        lost: list[int] = []
        if not self._lose(wire, lost):
            self._restore(lost)
            self._need([wire])
            if len(lost) > _LONG_TRIAL and len(self.doubtful) > _FEW_TRIALS:
                self._learn(sorted(lost))
            return True
        for gone in lost:
            for user in self._users[gone]:
                if self._needed[user]:
                    # It stands, so it is a negated wire, and now rests on its other reason alone.
                    first, second = self._left[user >> 1] ^ 1, self._right[user >> 1] ^ 1
                    self._need([second if first == gone else first])
        return True

    def _force(self, inputs: list[int], output: int) -> None:
        forced = self.forced
        for wire in inputs:
            forced[wire] = True
        wires = range(0, output + 1, 2)
        for wire, first, second in zip(wires, self._left, self._right, strict=False):
            if first == INPUT:
                continue
            if forced[first ^ 1] or forced[second ^ 1]:
                forced[wire + 1] = True
            elif forced[first] and forced[second]:
                forced[wire] = True

    def _link(self, output: int) -> None:
        left, right, forced, users = self._left, self._right, self.forced, self._users
        reached = [output]
        for wire in reached:
            sign = wire & 1
            for reason in left[wire >> 1] ^ sign, right[wire >> 1] ^ sign:
                if not forced[reason]:
                    continue
                if others := users[reason]:
                    others.append(wire)
                else:
                    users[reason] = [wire]
                    reached.append(reason)

    def _need(self, wires: list[int]) -> None:
        left, right, forced, needed = self._left, self._right, self.forced, self._needed
        for wire in wires:
            if needed[wire]:
                continue
            needed[wire] = True
            first, second = left[wire >> 1], right[wire >> 1]
            if first == INPUT:
                continue
            if not wire & 1:
                wires += first, second
            elif not forced[first ^ 1]:
                wires.append(second ^ 1)
            elif not forced[second ^ 1]:
                wires.append(first ^ 1)

    def _lose(self, start: int, lost: list[int]) -> bool:
        """Unforce a wire and all that rests on it, and add them to `lost`.

        Stops at the first that is needed. Returns whether the output stands.
        """
        left, right, users = self._left, self._right, self._users
        forced, needed = self.forced, self._needed
        forced[start] = False
        falling, work = [start], 0
        try:
            for gone in falling:
                for user in users[gone]:
                    work += 1
                    if not forced[user]:
                        continue
                    if user & 1 and (forced[left[user >> 1] ^ 1] or forced[right[user >> 1] ^ 1]):
                        continue
                    if needed[user]:
                        return False
                    forced[user] = False
                    falling.append(user)
            return True
        finally:
            lost += falling
            self._work -= work + len(falling)

    def _restore(self, lost: list[int]) -> None:
        forced = self.forced
        for wire in lost:
            forced[wire] = True

    def _learn(self, path: list[int]) -> None:
        """After a long and fatal trial, look for a late wire of it that is needed on its own.

        `F G p` has many ways to hold, and all of them pass through the gate for `G p` round the
        loop. Once that is known to be needed, so is `p` at every step of the loop.
        """
        low, middle = 0, self._last_that_may_be_needed(path)
        high = middle + 1
        while high - low > 1:
            if not self._needed[path[middle]]:
                lost: list[int] = []
                stands = self._lose(path[middle], lost)
                self._restore(lost)
                if not stands:
                    self._need([path[middle]])
            low, high = (middle, high) if self._needed[path[middle]] else (low, middle)
            middle = (low + high) // 2

    def _last_that_may_be_needed(self, path: list[int]) -> int:
        """Lose the wires one after another from the end, until the output falls."""
        lost: list[int] = []
        for index in reversed(range(len(path))):
            wire = path[index]
            if self._needed[wire] or (self.forced[wire] and not self._lose(wire, lost)):
                break
        self._restore(lost)
        return index
