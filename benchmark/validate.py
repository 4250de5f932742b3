"""Time `riata validate` on fully logged runs of the lock example, at several lengths.

    python benchmark/validate.py [EVENTS ...]

Each figure is of the whole process, start-up included. A steady rate with a steady peak means
linear time and flat memory.
"""

from __future__ import annotations

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import measure
from subject import RIATA, ROOT

EXAMPLE = ROOT / "examples" / "lock"
CLIENTS = ("ann", "bob", "cy")


def events(count: int) -> Iterator[dict[str, Any]]:
    """A seeded run of the mended service."""
    sys.path.insert(0, str(EXAMPLE))
    from service import MendedLockService

    service, chance = MendedLockService(), random.Random(0)
    for _ in range(count):
        idle = [client for client in CLIENTS if client not in service.waiting]
        steps = [("Release", client) for client in idle]
        steps += [("Acquire", client) for client in idle if client != service.owner]
        action, *args = chance.choice(steps + [("Expire",)] * (service.owner is not None))
        getattr(service, action.lower())(*args)
        yield {"action": action, "args": args, "state": service.snapshot()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("events", nargs="*", type=int, default=[25_000, 100_000, 400_000])
    counts = parser.parse_args().events
    print("| events | time | events/s | memory |\n|--:|--:|--:|--:|")
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "run.ndjson"
            with log.open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(event) + "\n" for event in events(count))
            command = [*RIATA, "validate", "Lock.tla", str(log), "--json"]
            run = measure(command, EXAMPLE, {}, timeout=3600)
        if run.code != 0 or json.loads(run.output)["events"] != count:
            sys.exit(f"the log was not accepted whole:\n{run.output}{run.errors}")
        rate, peak = count / run.seconds, run.memory / 2**20
        print(f"| {count:,} | {run.seconds:.2f} s | {rate:,.0f} | {peak:.1f} MiB |", flush=True)


if __name__ == "__main__":
    main()
