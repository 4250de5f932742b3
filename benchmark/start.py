#!/usr/bin/env python3
"""Time `riata check` on a model whose search takes no time, and print a Markdown table.

What is left is the cost of starting. Python with click alone is timed too, since no run can be
quicker than that.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from measure import measure
from subject import RIATA, ROOT, compile_source

CHECK = (*RIATA, "check", "Lease.tla", "--config", "LeaseFenced.cfg", "--length", "3", "--json")
INTERPRETED, COMPILED = (*CHECK, "--engine", "interpreted"), (*CHECK, "--engine", "compiled")
TIMEOUT = 120


def seconds(command: Sequence[str], cache: Path, emptied: Path | None) -> float:
    if emptied:
        shutil.rmtree(emptied, ignore_errors=True)
    run = measure(command, ROOT / "examples", {"RIATA_CACHE": str(cache)}, TIMEOUT)
    if run.code != 0:
        sys.exit(f"{' '.join(command)} failed:\n{run.output}{run.errors}")
    return run.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="report the median of this many")
    runs = max(1, parser.parse_args().runs)
    compile_source()
    with tempfile.TemporaryDirectory() as name:
        cache = Path(name) / "cache"
        rows = (
            ("Python, importing click", (sys.executable, "-c", "import click"), None, runs),
            ("Compiled, the first time on a machine", COMPILED, cache, 1),
            ("Compiled, after an edit", COMPILED, cache / "models", runs),
            ("Compiled, again", COMPILED, None, runs),
            ("Interpreted, after an edit", INTERPRETED, cache / "models", runs),
            ("Interpreted, again", INTERPRETED, None, runs),
        )
        print("| run | time |\n|---|--:|")
        for title, command, emptied, times in rows:
            typical = median(seconds(command, cache, emptied) for _ in range(times))
            print(f"| {title} | {typical:.3f} s |", flush=True)


if __name__ == "__main__":
    main()
