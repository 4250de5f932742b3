"""Time `riata validate` on runs of the lock example, fully logged and with only their actions.

    python benchmark/validate.py [--against COMMAND]

Each figure is of the whole process, start-up included. A cold run has an empty cache, and so builds
the runtime and the spec. A steady peak means flat memory. `--against` names another Riata, such as
an earlier release, and times it on the same logs.
"""

from __future__ import annotations

import argparse
import json
import random
import shlex
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from measure import measure
from subject import RIATA, ROOT, compile_source

EXAMPLE = ROOT / "examples" / "lock"
CLIENTS = ("ann", "bob", "cy")
LOGS = (("full", 400_000), ("full", 1_200_000), ("actions", 40_000), ("actions", 400_000))
TOO_SLOW_FOR_OTHERS = (("full", 1_200_000), ("actions", 400_000))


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


def timed(riata: Sequence[str], log: Path, count: int, cache: Path) -> tuple[float, float]:
    """The seconds, and the peak in MiB."""
    command = [*riata, "validate", "Lock.tla", str(log), "--json"]
    run = measure(command, EXAMPLE, {"RIATA_CACHE": str(cache)}, timeout=3600)
    if run.code != 0 or json.loads(run.output)["events"] != count:
        sys.exit(f"the log was not accepted whole:\n{run.output}{run.errors}")
    return run.seconds, run.memory / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--against", metavar="COMMAND", type=shlex.split)
    other = parser.parse_args().against
    compile_source()
    print("| log | events | cold | warm | events/s | memory | the other | times as fast |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for kind, count in LOGS:
        with tempfile.TemporaryDirectory() as folder:
            log, cache = Path(folder, "run.ndjson"), Path(folder, "cache")
            with log.open("w", encoding="utf-8") as file:
                for event in events(count):
                    kept = event if kind == "full" else {"action": event["action"]}
                    print(json.dumps(kept), file=file)
            cold, _ = timed(RIATA, log, count, cache)
            warm, peak = timed(RIATA, log, count, cache)
            cells = [kind, f"{count:,}", f"{cold:.2f} s", f"{warm:.2f} s", f"{count / warm:,.0f}"]
            cells += [f"{peak:.1f} MiB", "", ""]
            if other and (kind, count) not in TOO_SLOW_FOR_OTHERS:
                theirs, _ = timed(other, log, count, cache)
                cells[-2:] = (
                    f"{theirs:.1f} s",
                    f"{theirs / cold:.1f} cold, {theirs / warm:.1f} warm",
                )
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
