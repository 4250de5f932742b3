#!/usr/bin/env python3
"""Time the symbolic engine on the `symbolic` and `real` suites, and print a Markdown table.

The whole process is `riata check --json`, with its explanation. The split into encoding and
solving is from a second run, inside this process; encoding includes the replay. A run counts only
if it gives the expected result. A `real` case runs as `riata apalache`, whose log has the split.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from measure import measure
from subject import EXAMPLES, RIATA, compile_source

from riata.api.models import loader
from riata.engines.common.options import Options
from riata.engines.symbolic import solve


def whole(case: dict[str, Any], folder: Path, timeout: float) -> float:
    command = [*RIATA, "check", case["spec"], "--config", case["config"]]
    measured = measure([*command, *case["flags"], "--json"], folder, {}, timeout)
    found = json.loads(measured.output)["result"] if measured.output else "no result"
    if found != case["result"]:
        sys.exit(f"{case['id']}: expected {case['result']}, got {found}\n{measured.errors}")
    return measured.seconds


def split(case: dict[str, Any], folder: Path) -> tuple[float, float]:
    flags = dict(zip(case["flags"], case["flags"][1:], strict=False))
    model = loader(
        folder / case["spec"],
        config=folder / case["config"],
        invariants=flags["--inv"].split(",") if "--inv" in flags else None,
        check_deadlock=False if "--no-deadlock" in case["flags"] else None,
        symbolic=True,
    )()
    found = solve(model, Options("symbolic", length=int(flags["--length"])))
    return found.encoding, found.solving


def real(case: dict[str, Any], folder: Path, timeout: float) -> tuple[str, list[float]]:
    """A check by `riata apalache`: its outcome, and the three times."""
    _, command, *flags, spec = case["args"]
    with TemporaryDirectory() as scratch:
        arguments = [*RIATA, "apalache", command, f"--out-dir={scratch}", *flags, spec]
        measured = measure(arguments, folder, {}, timeout)
    times = re.search(r"^Encoding took (.*) sec and solving (.*) sec", measured.output, re.M)
    if measured.code not in case["exit"] or not times:
        sys.exit(f"{case['id']}: expected {case['exit']}, got {measured.code}\n{measured.output}")
    return "violation" if measured.code else "ok", [measured.seconds, *map(float, times.groups())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=Path, default=EXAMPLES, help="the suite's folder")
    parser.add_argument("--only", default="", help="a regular expression over case ids")
    parser.add_argument("--runs", type=int, default=3, help="processes for each median")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each process")
    options = parser.parse_args()
    listing = options.examples / "symbolic.json"
    if not listing.exists():
        sys.exit(f"cannot find {listing}; name its folder with --examples")
    cases = json.loads(listing.read_text(encoding="utf-8"))
    published = options.examples.parent / "real" / "cases.json"
    cases += json.loads(published.read_text(encoding="utf-8")) if published.exists() else []
    cases = [case for case in cases if re.search(options.only, case["id"])]
    if not cases or options.runs < 1:
        sys.exit("there is nothing to run")
    compile_source()
    print("| case | result | whole process, s | encoding, s | solving, s |\n|---|---|--:|--:|--:|")
    times = {}
    for case in cases:
        folder, name = options.examples / case["dir"], case["id"]
        if "args" in case:
            folder = published.parent / case["dir"]
            runs = [real(case, folder, options.timeout) for _ in range(options.runs)]
            medians = [median(each) for each in zip(*(run[1] for run in runs), strict=True)]
            figures = " | ".join(f"{each:.2f}" for each in medians)
            print(f"| real/{name} | {runs[0][0]} | {figures} |", flush=True)
            continue
        times[name] = median(whole(case, folder, options.timeout) for _ in range(options.runs))
        figures = " | ".join(f"{each:.2f}" for each in (times[name], *split(case, folder)))
        print(f"| {name} | {case['result']} | {figures} |", flush=True)
    if not times:
        return
    slowest = sorted(times, key=times.__getitem__, reverse=True)[:5]
    print(
        f"\nMedian of {len(times)} whole processes of `symbolic`: {median(times.values()):.2f} s."
    )
    print(f"Slowest: {', '.join(f'{name} ({times[name]:.2f} s)' for name in slowest)}.")


if __name__ == "__main__":
    main()
