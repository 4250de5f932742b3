"""Model-based tests of the lock service. Under pytest, the first one fails and says why."""

from pathlib import Path

from service import LockService, MendedLockService

from riata.runtime import Spec

spec = Spec(Path(__file__).with_name("Lock.tla"))


class Driver:
    """A method for each action of the spec, and the state in the spec's terms."""

    def __init__(self, service):
        self.service = service

    def Acquire(self, client):
        self.service.acquire(client)

    def Release(self, client):
        self.service.release(client)

    def Expire(self):
        self.service.expire()

    def state(self):
        return self.service.snapshot()


def test_the_service():
    spec.drive(lambda: Driver(LockService()), seed=7)


def test_the_mended_service():
    coverage = spec.drive(lambda: Driver(MendedLockService()), seed=7)
    print(coverage)
    assert coverage.untried == 0
