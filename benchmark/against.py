#!/usr/bin/env python3
"""Time `riata check`, warm and with one worker, against other programs than TLC.

`release` compares it with another installation of Riata, on a list of models like that of run.py.
A model there may have `flags`. `limit` compares its search with C that was written for one model.
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from measure import Measurement, measure
from subject import MODELS, RIATA, compile_source

TIMEOUT = 3600
Case = dict[str, Any]
Row = tuple[str, int, float, float]
"""A model, its states, the other program's seconds and Riata's."""


def best(command: Sequence[str], folder: Path, options: argparse.Namespace) -> Measurement:
    """The quickest of some runs, after one that fills the cache."""
    cache = {"RIATA_CACHE": options.cache}
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name, "spec"))
        timed = [measure(command, copy, cache, TIMEOUT) for _ in range(1 + options.runs)]
    if failed := [run for run in timed if run.code]:
        sys.exit(f"{shlex.join(command)} failed:\n{failed[0].output}{failed[0].errors}")
    return min(timed[1:], key=lambda run: run.seconds)


def checked(riata: Sequence[str], case: Case, options: argparse.Namespace) -> tuple[int, float]:
    command = [*riata, "check", case["spec"], "--config", case["config"], *case.get("flags", [])]
    folder = options.models.parent / case["dir"]
    run = best([*command, "--workers=1", "--json"], folder, options)
    return json.loads(run.output)["distinct"], run.seconds


def against_release(cases: list[Case], options: argparse.Namespace) -> Iterator[Row]:
    for case in cases:
        counted, theirs = checked(shlex.split(options.command), case, options)
        states, ours = checked(RIATA, case, options)
        if states != counted:
            sys.exit(f"{case['id']} has {states} states here, and {counted} there")
        yield case["id"], states, theirs, ours


def against_limit(cases: list[Case], options: argparse.Namespace) -> Iterator[Row]:
    """The search's time is the whole run's, less that of a run that takes no step."""
    for pair in options.pairs:
        name, _, source = pair.partition("=")
        case = next(case for case in cases if case["id"].endswith(name))
        with tempfile.TemporaryDirectory() as folder:
            build = ["cc", "-O2", "-march=native", "-o", f"{folder}/search", source]
            subprocess.run(build, check=True)
            theirs = best(["./search"], Path(folder), options).seconds
        states, whole = checked(RIATA, case, options)
        _, start = checked(RIATA, case | {"flags": ["--length=0", "--engine=compiled"]}, options)
        yield case["id"], states, theirs, whole - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=MODELS, help="the list of models")
    parser.add_argument("--runs", type=int, default=2, help="take the best of this many")
    kinds = parser.add_subparsers(required=True)
    release, limit = kinds.add_parser("release"), kinds.add_parser("limit")
    release.add_argument("command", help="the other installation's riata")
    release.set_defaults(rows=against_release, ratio=lambda theirs, ours: theirs / ours)
    limit.add_argument("pairs", nargs="+", metavar="MODEL=FILE.c")
    limit.set_defaults(rows=against_limit, ratio=lambda theirs, ours: ours / theirs)
    options = parser.parse_args()
    compile_source()
    print("| model | states | the other | Riata | ratio |\n|---|--:|--:|--:|--:|")
    ratios = []
    cases = json.loads(options.models.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as options.cache:
        for name, states, theirs, ours in options.rows(cases, options):
            ratios.append(options.ratio(theirs, ours))
            times = f"{theirs:.2f} s | {ours:.2f} s"
            print(f"| {name} | {states:,} | {times} | {ratios[-1]:.1f} |", flush=True)
    print(f"| **geometric mean** | | | | **{geometric_mean(ratios):.1f}** |")


if __name__ == "__main__":
    main()
