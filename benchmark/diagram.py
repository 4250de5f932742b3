#!/usr/bin/env python3
"""Time whole processes of `riata diagram`, and print Markdown tables.

To compare with tlsd, set TLSD to its command and TLSD_INPUT to a file of TLC's output for its
ping-pong example. The tools take turns, and a run counts only if it writes a picture.
"""

from __future__ import annotations

import argparse
import os
import random
import shlex
import tempfile
from pathlib import Path
from statistics import median

from measure import measure
from subject import RIATA, compile_source

NODES = [f"n{number}" for number in range(1, 6)]
FORMATS = ("svg", "pdf", "mmd")
TIMEOUT = 120


def output_of_tlc(steps: int) -> str:
    """Five nodes send to each other at random, with a few messages on their way at any time."""
    chance = random.Random(0)
    clock = dict.fromkeys(NODES, 0)
    flying: list[tuple[str, str]] = []
    lines = ["Error: Invariant Short is violated.", "Error: The behavior up to this point is:"]
    action = "Initial predicate"
    for step in range(1, steps + 2):
        lines += [
            f"State {step}: <{action}>",
            f"/\\ clock = ({' @@ '.join(f'{node} :> {time}' for node, time in clock.items())})",
            f"/\\ net = {{{', '.join(message for _, message in flying)}}}\n",
        ]
        if len(flying) > chance.randrange(8):
            name, (node, _) = "Receive", flying.pop(chance.randrange(len(flying)))
        else:
            name, (node, peer) = "Send", chance.sample(NODES, 2)
            fields = f'type |-> "ping", src |-> {node}, dst |-> {peer}, n |-> {step}'
            flying.append((peer, f"[{fields}]"))
        clock[node] += 1
        action = f"{name}({node}) line 1, col 1 to line 1, col 9 of module Chatter"
    return "\n".join(lines) + "\n"


def timed(command: list[str], picture: Path) -> float:
    picture.unlink(missing_ok=True)
    run = measure(command, picture.parent, {}, TIMEOUT)
    if run.code != 0 or not picture.exists():
        raise SystemExit(f"{shlex.join(command)} drew nothing:\n{run.errors[-2000:]}")
    return run.seconds


def medians(commands: list[tuple[list[str], Path]], runs: int) -> list[float]:
    turns = [[timed(*command) for command in commands] for _ in range(runs)]
    return [median(times) for times in zip(*turns, strict=True)]


def ours(trace: Path, picture: Path) -> tuple[list[str], Path]:
    return [*RIATA, "diagram", str(trace), "-o", str(picture)], picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is shown")
    options = parser.parse_args()
    tlsd, example = shlex.split(os.environ.get("TLSD", "")), os.environ.get("TLSD_INPUT")
    if bool(tlsd) != bool(example):
        parser.error("set both TLSD and TLSD_INPUT, or neither")
    compile_source()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| steps | SVG | PDF | Mermaid |\n|---:|---:|---:|---:|")
        for steps in options.steps:
            (trace := folder / "trace.txt").write_text(output_of_tlc(steps), encoding="utf-8")
            times = medians([ours(trace, folder / f"out.{f}") for f in FORMATS], options.runs)
            print(f"| {steps:,} | {' | '.join(f'{time:.2f} s' for time in times)} |", flush=True)
        if example:
            trace = Path(example).resolve()
            theirs = [*tlsd, str(trace)], folder / "sequence.svg"
            own, peer = medians([ours(trace, folder / "out.svg"), theirs], options.runs)
            print("\n| input | Riata | tlsd | ratio |\n|---|---:|---:|---:|")
            print(f"| ping-pong | {own:.2f} s | {peer:.2f} s | {own / peer:.2f} |")


if __name__ == "__main__":
    main()
