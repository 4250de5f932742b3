"""A boss and two workers, as three processes. Each logs only its own state, to its own file.

python cluster.py FOLDER [--bug]
riata validate Jobs.tla FOLDER/*.ndjson
"""

import json
import sys
from multiprocessing import Process, Queue
from pathlib import Path

SHARES = {"w1": [1, 3, 5], "w2": [2, 4, 6]}
FLAKY_JOB = 4


class Node:
    """What every process has: an inbox, a log and a vector clock."""

    def __init__(self, name, inboxes, folder):
        self.name, self.inboxes, self.clock = name, inboxes, {}
        self.path = Path(folder, f"{name}.ndjson")
        self.path.write_text("")

    def log(self, action, args, state):
        self.clock[self.name] = self.clock.get(self.name, 0) + 1
        event = {"action": action, "args": args, "state": state, "clock": self.clock}
        with self.path.open("a") as file:
            print(json.dumps(event), file=file)

    def send(self, to, *message):
        self.inboxes[to].put((dict(self.clock), message))

    def receive(self):
        clock, message = self.inboxes[self.name].get()
        for name, count in clock.items():
            self.clock[name] = max(count, self.clock.get(name, 0))
        return message


def boss(inboxes, folder):
    node = Node("boss", inboxes, folder)
    todo = {job for share in SHARES.values() for job in share}
    given, done = dict.fromkeys(SHARES), set()

    def state():
        return {"todo": sorted(todo), "given": given, "done": sorted(done)}

    while todo or any(given.values()):
        for name, share in SHARES.items():
            if not given[name] and (job := min(todo.intersection(share), default=None)):
                todo.remove(job)
                given[name] = job
                node.log("Assign", [name, job], state())
                node.send(name, job)
        name, outcome = node.receive()
        (done if outcome == "done" else todo).add(given[name])
        given[name] = None
        node.log("Collect", [name, "_"], state())
    for name in SHARES:
        node.send(name, None)


def worker(name, inboxes, folder, has_bug):
    node, own, tried = Node(name, inboxes, folder), f'job["{name}"]', set()
    while job := node.receive()[0]:
        node.log("Start", {"w": name}, {own: job})
        outcome = "failed" if job == FLAKY_JOB and job not in tried else "done"
        tried.add(job)
        if outcome == "done" or not has_bug:  # The bug: it holds on to a job that failed.
            job = None
        node.log("Report", [name, outcome], {own: job})
        node.send("boss", name, outcome)


def run(folder, has_bug):
    Path(folder).mkdir(exist_ok=True)
    inboxes = {name: Queue() for name in ("boss", *SHARES)}
    processes = [Process(target=boss, args=(inboxes, folder))]
    processes += [Process(target=worker, args=(name, inboxes, folder, has_bug)) for name in SHARES]
    for process in processes:
        process.start()
    for process in processes:
        process.join()


if __name__ == "__main__":
    run(sys.argv[1], "--bug" in sys.argv[2:])
