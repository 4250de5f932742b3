#!/usr/bin/env python3
"""Measure `riata simulate`, and print Markdown tables.

speed   Steps a second of whole processes, against `tlc -simulate`, whose jar is named by the
        environment variable TLA2TOOLS_JAR. Then what statistics cost, and the peak memory of a
        run and of one ten times as long.
guided  How soon uniform and guided choice find the bug in Wraparound.tla, over many seeds.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from measure import Measurement, measure
from subject import MODELS, RIATA

import riata

CHOSEN = (
    "transaction_commit/PaxosCommit",
    "MultiPaxos-SMR/MultiPaxos_MC_small",
    "SimplifiedFastPaxos/FastPaxos",
    "ewd998/EWD998Safety",
    "lamport_mutex/MCLamportMutex",
)
DEEP_BUG = Path(__file__).with_name("Wraparound.tla")
TLC_PROGRESS = re.compile(r"Progress: ([\d,]+) states checked, ([\d,]+) traces generated")


def tlc_steps(output: str, length: int) -> int:
    """TLC counts only successors and behaviours. These are the most steps it can have taken."""
    counts = TLC_PROGRESS.findall(output)
    if not counts or "Error:" in output:
        sys.exit(f"TLC did not simulate the model:\n{output}")
    successors, behaviours = (int(count.replace(",", "")) for count in counts[-1])
    return min(successors, behaviours * length)


@dataclass(frozen=True)
class Trial:
    """One model, in a scratch copy of its folder."""

    case: dict[str, Any]
    scratch: Path
    options: argparse.Namespace

    def run(self, *command: object) -> Measurement:
        environment = {"RIATA_CACHE": str(self.scratch.parent / "cache")}
        patience = 60 + 20 * self.options.seconds
        return measure(list(map(str, command)), self.scratch, environment, patience)

    def riata(self, *flags: object) -> tuple[Measurement, dict[str, Any]]:
        case, options = self.case, self.options
        run = self.run(
            *(*RIATA, "simulate", case["spec"], "--config", case["config"], "--json", "--seed", 1),
            *("--workers", options.workers, "--length", options.length, "--no-deadlock", *flags),
        )
        answer = json.loads(run.output) if run.code in (0, 3) else {}
        if answer.get("stopped", "timeout") != "timeout" or not answer.get("steps"):
            sys.exit(f"Riata did not simulate {case['id']}:\n{run.output}{run.errors}")
        return run, answer

    def tlc_rate(self) -> float:
        case, options = self.case, self.options
        run = self.run(
            *("java", "-XX:+UseParallelGC", f"-Dtlc2.TLC.stopAfter={options.seconds}"),
            *("-cp", options.jar, "tlc2.TLC", "-simulate", "-deadlock", "-depth", options.length),
            *("-workers", options.workers, "-metadir", "states", "-noGenerateSpecTE"),
            *("-config", case["config"], case["spec"]),
        )
        return tlc_steps(run.output, options.length) / run.seconds

    def row(self) -> str:
        theirs = self.tlc_rate()
        run, answer = self.riata("--timeout", self.options.seconds, "--stats", "stats.ndjson")
        ours, many = answer["steps"] / run.seconds, max(10, answer["behaviours"])
        bare, counted = [], []
        for _ in range(self.options.repeat):
            bare.append(self.riata("--max-run", many, "--no-coverage")[0])
            counted.append(self.riata("--max-run", many, "--stats", "stats.ndjson")[0])
        cost = min(it.seconds for it in counted) / min(it.seconds for it in bare) - 1
        short = self.riata("--max-run", many // 10, "--stats", "stats.ndjson")[0].memory
        long = max(it.memory for it in counted)
        return (
            f"| {self.case['id']} | {theirs:,.0f} | {ours:,.0f} | {ours / theirs:.1f} | {cost:.1%}"
            f" | {short / 2**20:.1f} MiB | {long / 2**20:.1f} MiB | {long / short - 1:+.1%} |"
        )


def speed(options: argparse.Namespace) -> None:
    if not (options.jar and Path(options.jar).is_file()):
        sys.exit("Set TLA2TOOLS_JAR to the path of tla2tools.jar.")
    cases = {case["id"]: case for case in json.loads(options.models.read_text(encoding="utf-8"))}
    if unknown := set(options.only) - cases.keys():
        sys.exit(f"{options.models} has no model {unknown.pop()}.")
    print(f"Workers: {options.workers}. Steps in a behaviour: at most {options.length}.\n")
    print(
        "| model | TLC, steps/s, at most | Riata, steps/s | times faster | cost of statistics",
        end="",
    )
    print(" | memory | ten times as long | growth |\n|---|--:|--:|--:|--:|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as name:
        for number, case in enumerate(map(cases.__getitem__, options.only)):
            scratch = shutil.copytree(options.models.parent / case["dir"], Path(name) / str(number))
            scratch.chmod(0o700)
            print(Trial(case, scratch, options).row(), flush=True)


def summary(name: str, results: Sequence[riata.Result]) -> str:
    """A seed that does not find the bug counts with what it spent, so that figure is too low."""
    found = sum(result.verdict is riata.Verdict.VIOLATION for result in results)
    steps = [result.simulation.steps or 0 for result in results if result.simulation]
    over = "" if 2 * found > len(results) else "over "
    return (
        f"| {name} | {found} of {len(results)} | {over}{median(steps):,.0f}"
        f" | {'' if found == len(results) else 'over '}{max(steps):,}"
        f" | {over}{median(result.seconds for result in results):.2f} s |"
    )


def guided(options: argparse.Namespace) -> None:
    riata.simulate(DEEP_BUG, seed=-1, max_run=100_000)  # So that no timed run has to compile.
    print("| choice | seeds that find the bug | median steps | most steps | median time |")
    print("|---|--:|--:|--:|--:|", flush=True)
    for name in ("uniform", "guided"):
        settings = {"guided": name == "guided", "max_run": options.max_run, "workers": 1}
        results = [riata.simulate(DEEP_BUG, seed=seed, **settings) for seed in range(options.seeds)]
        print(summary(name, results), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = parser.add_subparsers(required=True)
    first = parts.add_parser("speed")
    first.set_defaults(work=speed, jar=os.environ.get("TLA2TOOLS_JAR"))
    first.add_argument("--models", type=Path, default=MODELS, help="a list of cases, as JSON")
    first.add_argument("--only", nargs="+", default=CHOSEN, metavar="ID")
    first.add_argument("--workers", type=int, default=1)
    first.add_argument("--length", type=int, default=100)
    first.add_argument("--seconds", type=int, default=20, help="of each timed run")
    first.add_argument("--repeat", type=int, default=2, help="runs with and without statistics")
    second = parts.add_parser("guided")
    second.set_defaults(work=guided)
    second.add_argument("--seeds", type=int, default=30)
    second.add_argument("--max-run", type=int, default=1_000_000, help="behaviours for one seed")
    options = parser.parse_args()
    options.work(options)


if __name__ == "__main__":
    main()
