#!/usr/bin/env python3
"""Check large models on all cores, and print a Markdown table.

`memory` checks examples/Register.tla with and without a limit, and with a checkpoint.
`growth` compares the time for each state up to 50 million with that up to 500 million.
`cluster` compares a Ray cluster of two nodes on loopback with one process on the same two cores.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from measure import Measurement, measure
from subject import RIATA, ROOT

import riata
from riata.engines.common import local_ray

REGISTER = ROOT / "examples" / "Register.tla"
CONFIG = """SPECIFICATION Spec
CONSTANTS Server = {{s1, s2}}  Clients = 3  MaxOps = {operations}
INVARIANTS TypeOK Linearizable Durable
"""
DIALS = r"""---- MODULE Dials ----
EXTENDS Naturals
VARIABLE dial
Init == dial = [i \in 1..4 |-> 0]
Next == \E i \in 1..4 : dial' = [dial EXCEPT ![i] = (@ + 1) % 153]
====
"""
"""547,981,281 states that cost little to find, so that most of the time goes on storing them."""
MEBIBYTE = 2**20


def register_config(folder: Path, operations: int) -> Path:
    config = folder / "Register.cfg"
    config.write_text(CONFIG.format(operations=operations), encoding="utf-8")
    return config


def checked(config: Path, flags: list[str], environment: Mapping[str, str]) -> Measurement:
    command = [*RIATA, "check", str(REGISTER), "--config", str(config), "--json", *flags]
    run = measure(command, config.parent, environment, timeout=3600)
    if run.code != 0:
        sys.exit(f"Riata ended with {run.code}:\n{run.output}{run.errors}")
    return run


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def memory(options: argparse.Namespace, folder: Path) -> None:
    saving = ["--checkpoint", "saved"]
    runs = {"no limit": [], "limit": ["--memory", options.limit], "save": saving, "resume": saving}
    checked(register_config(folder, 2), ["--checkpoint", "to build the archive"], {})
    config = register_config(folder, options.operations or 5)
    print("| run | states | time | CPU time | memory |\n|---|--:|--:|--:|--:|")
    for name in options.only or runs:
        before, run = cpu_of_children(), checked(config, runs[name], {})
        states, cpu = json.loads(run.output)["distinct"], cpu_of_children() - before
        costs = f"{run.seconds:.1f} s | {cpu:.1f} s | {run.memory / MEBIBYTE:,.0f} MiB"
        print(f"| {' '.join([name, *runs[name]])} | {states:,} | {costs} |", flush=True)
    for journal in folder.glob("saved/*.bin"):
        print(f"\nThe checkpoint takes {journal.stat().st_size / states:.1f} bytes for each state.")


def growth(options: argparse.Namespace, folder: Path) -> None:
    milestones = [50_000_000 * n for n in (1, 2, 4, 6, 8, 10)]
    print("| states | time | CPU time | CPU for each state | disk |\n|--:|--:|--:|--:|--:|")

    def note(at: riata.Progress) -> None:
        if milestones and at.distinct >= milestones[0]:
            cpu = time.process_time()
            costs = f"{at.seconds:.0f} s | {cpu:.0f} s | {cpu / at.distinct * 1e9:,.0f} ns"
            print(f"| {at.distinct:,} | {costs} | {at.disk / MEBIBYTE:,.0f} MiB |", flush=True)
            del milestones[0]
            if not milestones:
                raise KeyboardInterrupt

    spec, config = REGISTER, register_config(folder, options.operations or 7)
    if options.dials:
        (spec := folder / "Dials.tla").write_text(DIALS, encoding="utf-8")
        config.write_text("INIT Init NEXT Next", encoding="utf-8")
    result = riata.check(spec, config=config, memory=options.mebibytes * MEBIBYTE, on_progress=note)
    print(f"\nIt ended at {result.distinct:,} states: {result.error or result.stopped or 'ok'}.")


def cluster(options: argparse.Namespace, folder: Path) -> None:
    environment = local_ray.environment() | {"RAY_TMPDIR": str(folder)}
    head = [sys.executable, str(ROOT / "tests" / "engines" / "simulation" / "ray_head.py")]
    print("| run | start | search | CPU of the command | bytes for a state |")
    print("|---|--:|--:|--:|--:|")
    with subprocess.Popen(
        head, env=os.environ | environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        address = process.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        alone = ["--engine", "compiled", "--workers", "2"]
        for name, flags in {"one process": alone, "two nodes": ["--ray", address]}.items():
            config = register_config(folder, options.operations or 4)
            clock, runs = [], []
            for more in (["--length", "1"], ["--length", "1"], []):  # The first fills the cache.
                runs.append(checked(config, [*flags, *more], environment))
                clock.append(cpu_of_children())
            (_, start, run), cpu = runs, clock[2] - 2 * clock[1] + clock[0]
            sent = re.search(r"([\d,]+) bytes for each", run.errors)
            times = f"{start.seconds:.1f} s | {run.seconds - start.seconds:.1f} s | {cpu:.2f} s"
            print(f"| {name} | {times} | {sent[1] if sent else ''} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {part.__name__: part for part in (memory, growth, cluster)}
    parser.add_argument("part", choices=parts, nargs="?", default="memory")
    parser.add_argument("--operations", type=int, help="Register's MaxOps; by default 5, 7 and 4")
    parser.add_argument("--limit", default="400M", help="the --memory of `memory`")
    parser.add_argument("--only", nargs="+", choices=["no limit", "limit", "save", "resume"])
    parser.add_argument("--mebibytes", type=int, default=400, help="the memory of `growth`")
    parser.add_argument("--dials", action="store_true", help="a cheaper model for `growth`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Ray's sockets need a short path.
        parts[options.part](options, Path(folder))


if __name__ == "__main__":
    main()
