"""A queue on SimPy, with a temporal monitor: a call is answered within five minutes.

The desk takes the newest call first, so under load the oldest one starves. The monitor finds that,
and says why. With `--fair` the desk takes the oldest call first, and all is well.

    pip install simpy
    python help_desk.py [--fair] [--report FILE.html]
"""

import argparse
from dataclasses import dataclass

import simpy

from riata.runtime import always, check, eventually, implies, monitor, number, watch_simpy


@monitor(always(implies("waiting", eventually("answered", within_time=5))))
@dataclass
class Call:
    name: str
    waiting: bool = False
    answered: bool = False

    def run(self, desk):
        self.waiting = True
        priority = desk.env.now if desk.fair else -desk.env.now
        with desk.clerk.request(priority) as turn:
            yield turn
            self.waiting, self.answered = False, True
            yield desk.env.timeout(3)


@check("queued", number(le=3))
class Desk:
    def __init__(self, env, fair):
        self.env, self.fair = env, fair
        self.clerk = simpy.PriorityResource(env)

    @property
    def queued(self):
        return len(self.clerk.queue)


def ring(desk, watch):
    for count in range(1, 6):
        call = Call(f"call {count}")
        watch.process(call, call.run(desk))
        yield desk.env.timeout(2)


def work(fair):
    env = simpy.Environment()
    desk = Desk(env, fair)
    with watch_simpy(env, desk) as watch:
        env.process(ring(desk, watch))
        env.run()
    return watch


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--fair", action="store_true")
    parser.add_argument("--report")
    options = parser.parse_args()
    watch = work(options.fair)
    for violation in watch.violations:
        print(violation.render())
    if options.report and watch.violations:
        watch.violations[0].write_report(options.report)
    print(f"Violations: {watch.count}.")
