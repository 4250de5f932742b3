#!/usr/bin/env python3
"""Time an xdevs run without checks, with checks that are off, and with them on.

The models do next to nothing in a transition, and every one of them has two range checks, so a
real simulation pays less. Times are of the CPU. The variants take turns in one process, and the
overhead is the median of the ratios within a turn. The second row repeats the first, to show how
much of a difference is noise.
"""

from __future__ import annotations

import argparse
import logging
import time
from statistics import median

from xdevs.models import Atomic, Coupled, Port
from xdevs.sim import Coordinator

from riata.runtime import check, number, watch_xdevs


def wheel_class() -> type[Atomic]:
    """A new class each time: variants that shared one would share Python's inline caches."""

    class Wheel(Atomic):
        def __init__(self, index: int) -> None:
            super().__init__(f"wheel {index}")
            self.angle, self.speed, self.period = 0, 1.5, 2 + index % 3
            self.inlet, self.outlet = Port(object, "in"), Port(object, "out")
            self.add_in_port(self.inlet)
            self.add_out_port(self.outlet)

        def initialize(self) -> None:
            self.hold_in("turning", self.period)

        def lambdaf(self) -> None:
            self.outlet.add(self.angle)

        def deltint(self) -> None:
            self.angle = (self.angle + 7) % 360
            self.hold_in("turning", self.period)

        def deltext(self, elapsed: float) -> None:
            self.speed = self.inlet.get() / 36
            self.continuef(elapsed)

        def exit(self) -> None:
            pass

    return Wheel


def with_checks(cls: type[Atomic]) -> type[Atomic]:
    return check("angle", number(ge=0, lt=360))(check("speed", number(ge=0, le=10))(cls))


VARIANTS = {
    "no checks": (wheel_class(), False),
    "no checks, again": (wheel_class(), False),
    "two range checks, off": (with_checks(wheel_class()), False),
    "two range checks, on": (with_checks(wheel_class()), True),
}


def seconds(cls: type[Atomic], on: bool, models: int, iterations: int) -> float:
    ring, wheels = Coupled("ring"), [cls(index) for index in range(models)]
    for wheel in wheels:
        ring.add_component(wheel)
    for index, wheel in enumerate(wheels):
        ring.add_coupling(wheels[index - 1].outlet, wheel.inlet)
    coordinator = Coordinator(ring)
    started = time.process_time()
    coordinator.initialize()
    watch = watch_xdevs(coordinator) if on else None
    coordinator.simulate(iterations)
    elapsed = time.process_time() - started
    if watch:
        # A hook that was not in place would be very fast.
        wheels[0].angle = float("nan")
        clean = watch.count == 0
        logging.disable()
        coordinator.simulate(3)
        if not clean or not watch.count:
            raise SystemExit("The checks did not tell a valid run from an invalid one.")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=8)
    parser.add_argument("--iterations", type=int, default=2000, help="of the coordinator")
    parser.add_argument("--runs", type=int, default=31)
    options = parser.parse_args()
    turns = [
        [seconds(cls, on, options.models, options.iterations) for cls, on in VARIANTS.values()]
        for _ in range(options.runs)
    ]
    print("| xdevs run | time | overhead |\n|---|---:|---:|")
    for index, name in enumerate(VARIANTS):
        taken = median(turn[index] for turn in turns)
        overhead = median(turn[index] / turn[0] for turn in turns) - 1
        print(f"| {name} | {taken * 1000:.1f} ms | {overhead:+.1%} |")


if __name__ == "__main__":
    main()
