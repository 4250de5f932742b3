"""A lock service with a planted bug. `python service.py` prints the log of a short run."""

import json
from collections import deque


class LockService:
    def __init__(self):
        self.owner = None
        self.waiting = deque()
        self.token = 0
        self._leases = set()

    def acquire(self, client):
        if self.owner is None:
            self._grant(client)
        else:
            self.waiting.append(client)

    def release(self, client):
        if client in self._leases:
            self._leases.remove(client)
            self._hand_over()

    def expire(self):
        # The bug: the lease stays on record, so its late release frees someone else's lock.
        self._hand_over()

    def _grant(self, client):
        self.owner = client
        self.token += 1
        self._leases.add(client)

    def _hand_over(self):
        self.owner = None
        if self.waiting:
            self._grant(self.waiting.popleft())

    def snapshot(self):
        return {"owner": self.owner, "waiting": list(self.waiting), "token": self.token}


class MendedLockService(LockService):
    def expire(self):
        self.release(self.owner)


def log_of_a_run(service):
    for action, *args in [
        ("Acquire", "ann"),
        ("Acquire", "bob"),
        ("Expire",),
        ("Release", "ann"),
        ("Acquire", "cy"),
    ]:
        getattr(service, action.lower())(*args)
        yield {"action": action, "args": args, "state": service.snapshot()}


if __name__ == "__main__":
    for event in log_of_a_run(LockService()):
        print(json.dumps(event))
