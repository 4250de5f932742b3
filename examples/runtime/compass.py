"""A compass on xdevs, whose heading must stay in [0, 360).

The pilot turns it left past north, and the model forgets to wrap round. That is logged, and the run
goes on. With `--strict` the same fault stops the run.

    pip install xdevs
    python compass.py [--strict]
"""

import logging
import sys

from xdevs.models import Atomic, Coupled, Port
from xdevs.sim import Coordinator

from riata.runtime import StrictVerificationFailed, check, clear_checks, number, watch_xdevs


@check("north", number(ge=0, lt=360))
class Compass(Atomic):
    """Turns as it is told, and drifts two degrees to the right every four seconds."""

    def __init__(self):
        super().__init__("compass")
        self.north = 20
        self.turns = Port(int, "turns")
        self.add_in_port(self.turns)

    def initialize(self):
        self.hold_in("drifting", 4)

    def deltint(self):
        self.north = (self.north + 2) % 360
        self.hold_in("drifting", 4)

    def deltext(self, elapsed):
        self.north += sum(self.turns.values)  # The fault: there is no `% 360`.
        self.continuef(elapsed)

    def lambdaf(self):
        pass

    def exit(self):
        pass


@check("north", number(ge=0, lt=360), strict=True)
@clear_checks
class StrictCompass(Compass):
    pass


class Pilot(Atomic):
    """Orders a turn every three seconds."""

    def __init__(self, orders):
        super().__init__("pilot")
        self.orders = list(orders)
        self.turns = Port(int, "turns")
        self.add_out_port(self.turns)

    def initialize(self):
        self.hold_in("steering", 3)

    def lambdaf(self):
        self.turns.add(self.orders[0])

    def deltint(self):
        del self.orders[0]
        if not self.orders:
            self.passivate()

    def deltext(self, elapsed):
        pass

    def exit(self):
        pass


def fly(compass):
    pilot, plane = Pilot([15, -45, -30]), Coupled("plane")
    plane.add_component(pilot)
    plane.add_component(compass)
    plane.add_coupling(pilot.turns, compass.turns)
    coordinator = Coordinator(plane)
    coordinator.initialize()
    with watch_xdevs(coordinator) as watch:
        coordinator.simulate_time(10)
    return watch


if __name__ == "__main__":
    logging.basicConfig(format="%(levelname)s %(message)s", stream=sys.stdout)
    try:
        watch = fly(StrictCompass() if "--strict" in sys.argv else Compass())
    except StrictVerificationFailed as failure:
        sys.exit(f"Stopped with north = {next(iter(failure.errors)).value}.")
    print(f"Landed. Violations: {watch.count}.")
