#!/usr/bin/env python3
"""Check examples/Register.tla at two sizes, on all cores, and print a Markdown table."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import measure
from subject import RIATA, ROOT

CONFIG = """SPECIFICATION Spec
CONSTANTS Server = {{s1, s2}}  Clients = 3  MaxOps = {operations}
INVARIANTS TypeOK Linearizable Durable
"""


def row(operations: int, timeout: float) -> str:
    with tempfile.TemporaryDirectory() as name:
        config = Path(name) / "Register.cfg"
        config.write_text(CONFIG.format(operations=operations), encoding="utf-8")
        command = [*RIATA, "check", "Register.tla", "--config", str(config), "--json"]
        run = measure(command, ROOT / "examples", {}, timeout)
    if run.code != 0:
        sys.exit(f"Riata ended with {run.code}:\n{run.output}{run.errors}")
    states = json.loads(run.output)["distinct"]
    speed, memory = states / run.seconds, run.memory / 2**20
    return f"| {states:,} | {run.seconds:.1f} s | {speed:,.0f} | {memory:,.0f} MiB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, nargs="+", default=[4, 5], help="MaxOps")
    parser.add_argument("--timeout", type=float, default=3600, help="seconds for one run")
    options = parser.parse_args()
    print("| states | time | states/s | memory |\n|--:|--:|--:|--:|")
    for operations in options.operations:
        print(row(operations, options.timeout), flush=True)


if __name__ == "__main__":
    main()
