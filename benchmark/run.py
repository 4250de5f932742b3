#!/usr/bin/env python3
"""Time whole processes of Riata and of TLC on the same models, and print Markdown tables.

The two tools take turns, so that a change in the machine's load falls on both. Riata runs
twice: with none of the model's code in its cache, and then warm. A run counts only if its verdict
and its number of states are the expected ones. TLC's jar is named by the environment variable
TLA2TOOLS_JAR.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from measure import Measurement, measure
from subject import MODELS, RIATA, ROOT, compile_source

TLC_VERDICTS = {0: "ok", 10: "assumption", 11: "deadlock", 12: "violation", 13: "liveness"}
TLC_VERDICTS[14] = "violation"  # A failed Assert.
TLC_STATES = re.compile(r"^\d+ states generated, (\d+) distinct states found", re.MULTILINE)

Case = dict[str, Any]


class WrongAnswer(Exception):
    """A run that must not be timed, since it did not do the job."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: float


@dataclass(frozen=True)
class Row:
    case: Case
    tlc: Cost
    cold: Cost
    warm: Cost


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    cache: Path

    def prepare(self) -> None:
        """Build what a user builds only once: Python's byte code, and the shared C runtime."""
        compile_source()
        spec = ROOT / "examples" / "Lease.tla"
        command = [*RIATA, "check", str(spec), "--config", "LeaseFenced.cfg", "--engine=compiled"]
        run = measure(command, spec.parent, {"RIATA_CACHE": str(self.cache)}, self.options.timeout)
        if run.code != 0:
            sys.exit(f"Riata could not build its runtime:\n{run.output}{run.errors}")

    def compare(self, case: Case, workers: int) -> Row:
        theirs, cold, warm = [], [], []
        for _ in range(self.options.repeat):
            theirs.append(self.tlc(case, workers))
            if (self.cache / "models").exists():
                shutil.rmtree(self.cache / "models")
            cold.append(self.riata(case, workers))
            warm.append(self.riata(case, workers))
        return Row(case, typical(theirs), typical(cold), typical(warm))

    def riata(self, case: Case, workers: int) -> Measurement:
        flags = ["--engine", self.options.engine, "--workers", str(workers), "--json"]
        run = self.in_copy(
            case, lambda _: [*RIATA, "check", case["spec"], "--config", case["config"], *flags]
        )
        answer = json.loads(run.output) if run.code >= 0 and run.output.strip() else {}
        confirm("Riata", case, run, answer.get("result"), answer.get("distinct"))
        return run

    def tlc(self, case: Case, workers: int) -> Measurement:
        def command(scratch: Path) -> list[str]:
            return [
                *("java", "-XX:+UseParallelGC", "-Dtlc2.tool.impl.Tool.cdot=true"),
                *("-cp", self.options.jar, "tlc2.TLC", "-noGenerateSpecTE"),
                *("-metadir", str(scratch / "states"), "-workers", str(workers)),
                *("-config", case["config"], case["spec"]),
            ]

        run = self.in_copy(case, command)
        counts = TLC_STATES.findall(run.output)
        confirm("TLC", case, run, TLC_VERDICTS.get(run.code), int(counts[-1]) if counts else None)
        return run

    def in_copy(self, case: Case, command: Callable[[Path], list[str]]) -> Measurement:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            folder = shutil.copytree(self.options.models.parent / case["dir"], scratch / "spec")
            folder.chmod(0o700)  # The original may be read-only, and some specs write files.
            environment = {**case.get("env", {}), "RIATA_CACHE": str(self.cache)}
            return measure(command(scratch), folder, environment, self.options.timeout)


def confirm(
    tool: str, case: Case, run: Measurement, verdict: str | None, distinct: int | None
) -> None:
    if verdict != case["result"]:
        ending = f"exit code {run.code} after {run.seconds:.1f} s"
        raise WrongAnswer(f"{tool} gave {verdict or 'no verdict'} ({ending}), not {case['result']}")
    if verdict == "ok" and distinct != case.get("distinct", distinct):
        raise WrongAnswer(f"{tool} found {distinct} states, not {case['distinct']}")


def typical(runs: Sequence[Measurement]) -> Cost:
    return Cost(median(run.seconds for run in runs), median(run.memory for run in runs))


def table(rows: Sequence[Row]) -> str:
    lines = [
        "| model | states | TLC | Riata | ratio | warm | ratio | TLC's memory | Riata's |",
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for row in rows:
        tlc, runs = row.tlc.seconds, (row.cold.seconds, row.warm.seconds)
        cells = [row.case["id"], f"{row.case['distinct']:,}" if "distinct" in row.case else ""]
        cells += [f"{tlc:.2f} s", *(f"{ours:.2f} s | {tlc / ours:.1f}" for ours in runs)]
        cells += [f"{cost.memory / 2**20:,.0f} MiB" for cost in (row.tlc, row.cold)]
        lines.append(f"| {' | '.join(cells)} |")
    cold = geometric_mean(row.tlc.seconds / row.cold.seconds for row in rows)
    warm = geometric_mean(row.tlc.seconds / row.warm.seconds for row in rows)
    share = geometric_mean(row.cold.memory / row.tlc.memory for row in rows)
    means = f"**{cold:.1f}** | | **{warm:.1f}** | | **{share:.0%}**"
    return "\n".join([*lines, f"| **geometric mean** | | | | {means} |"])


def selected(options: argparse.Namespace) -> list[Case]:
    wanted = {*options.tag} if options.only else {*options.tag, "benchmark"}
    return [
        case
        for case in json.loads(options.models.read_text(encoding="utf-8"))
        if re.search(options.only or "", case["id"])
        and wanted <= set(case.get("tags", []))
        and set(options.without).isdisjoint(case.get("tags", []))
    ]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def worker_counts(text: str) -> list[int]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return sorted({cores if part == "all" else positive(part) for part in text.split(",")})


def arguments() -> tuple[argparse.Namespace, list[Case]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--models", type=Path, default=MODELS, help="the list of models")
    add("--tag", action="append", default=[], help="only models with this tag")
    add("--without", action="append", default=[], help="no models with this tag")
    add("--only", help="a regular expression over ids; it selects untagged models too")
    add("--workers", type=worker_counts, default="1,all", help="default: %(default)s")
    add("--engine", default="auto", help="Riata's engine; default: %(default)s")
    add("--repeat", type=positive, default=1, help="report the median of this many runs")
    add("--timeout", type=positive, default=3600, help="seconds for one run; default: %(default)s")
    options = parser.parse_args()
    jar = os.environ.get("TLA2TOOLS_JAR", "")
    if not os.path.isfile(jar):
        parser.error("set TLA2TOOLS_JAR to the path of tla2tools.jar")
    options.jar = os.path.abspath(jar)
    if not shutil.which("java"):
        parser.error("TLC needs java on the path")
    try:
        cases = selected(options)
    except (OSError, ValueError, re.error) as error:
        parser.error(f"cannot select models: {error}")
    if not cases:
        parser.error("no model is selected")
    given = [[], ["--workers", ",".join(map(str, options.workers))]]
    if flagged := [case["id"] for case in cases if case.get("flags", []) not in given]:
        parser.error(f"these models need flags of their own: {', '.join(flagged)}")
    return options, cases


def main() -> int:
    options, cases = arguments()
    failed = False
    with tempfile.TemporaryDirectory() as cache:
        bench = Bench(options, Path(cache))
        bench.prepare()
        for workers in options.workers:
            rows, wrong = [], []
            for case in cases:
                print(f"{case['id']}, workers: {workers}", file=sys.stderr)
                try:
                    rows.append(bench.compare(case, workers))
                except WrongAnswer as error:
                    wrong.append(f"- Left out, {case['id']}: {error}")
            failed |= bool(wrong)
            title = f"### Workers: {workers}"
            parts = [title, table(rows) if rows else "", "\n".join(wrong)]
            print(*filter(None, parts), sep="\n\n", end="\n\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
