#!/usr/bin/env python3
"""Time whole processes of `riata explain` on long NuSMV traces, and print a Markdown table.

The environment variable LTL_VISUALIZER holds the command of the NuSMV counterexample
visualizer's console mode, such as `java -jar visualizer-console.jar`. Without it only Riata is
timed. The tools take turns, and a run counts only if it finds the formula false.
"""

from __future__ import annotations

import argparse
import os
import random
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import measure
from subject import RIATA, compile_source

State = dict[str, object]
BYSTANDERS = 16


def response(step: int, steps: int) -> State:
    """Requests are granted until the loop, which is the second half."""
    return {"request": step % 5 == 0, "grant": step % 5 == 2 and step < steps // 2}


def safety(step: int, steps: int) -> State:
    """An alarm comes without an overload before it, near the end."""
    return {"load": step % 10, "alarm": step % 10 == 9 or step == steps - 7}


def recurrence(step: int, steps: int) -> State:
    return {"idle": step < steps // 4 and step % 3 == 0, "queue": step % 4}


CASES: dict[str, Callable[[int, int], State]] = {
    "G (request -> F grant)": response,
    "G (alarm -> Y load > 7)": safety,
    "G (F (idle & queue = 0))": recurrence,
}


def output_of_nusmv(formula: str, steps: int) -> str:
    """A lasso of this many steps that breaks the formula, with other variables that change."""
    chance = random.Random(0)
    others: State = {f"other{index}": 0 for index in range(BYSTANDERS)}
    states = []
    for step in range(steps):
        others |= {name: chance.randrange(100) for name in chance.sample(sorted(others), 3)}
        states.append(CASES[formula](step, steps) | others)
    lines = [f"-- specification {formula}  is false"]
    before: State = {}
    for step, state in enumerate([*states, states[steps // 2]]):
        lines += ["  -- Loop starts here"] * (step == steps // 2)
        lines.append(f"  -> State: 1.{step + 1} <-")
        changed = [name for name in state if state[name] != before.get(name)]
        lines += [f"    {name} = {str(state[name]).upper()}" for name in changed]
        before = state
    return "\n".join(lines) + "\n"


def time_riata(folder: Path, timeout: float) -> float:
    run = measure([*RIATA, "explain", "trace.txt"], folder, {}, timeout)
    if run.code != 0 or " fails" not in run.output:
        raise SystemExit(f"Riata did not explain the trace:\n{run.errors[-2000:]}")
    return run.seconds


def time_visualizer(command: list[str], folder: Path, timeout: float) -> float:
    result = folder / "result.txt"
    result.unlink(missing_ok=True)
    run = measure([*command, "trace.txt", result.name], folder, {}, timeout)
    if run.code == 0 and result.exists():
        with result.open(encoding="utf-8", errors="replace") as file:
            if "is FALSE" in file.readline():
                return run.seconds
    raise SystemExit(f"The visualizer did not explain the trace:\n{run.errors[:2000]}")


def row(formula: str, steps: int, peers: list[list[str]], runs: int, timeout: float) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "trace.txt").write_text(output_of_nusmv(formula, steps), encoding="utf-8")
        turns = [
            [time_riata(folder, timeout), *(time_visualizer(p, folder, timeout) for p in peers)]
            for _ in range(runs)
        ]
    ours, *theirs = map(median, zip(*turns, strict=True))
    cells = [f"{seconds:.2f} s | {ours / seconds:.2f} |" for seconds in theirs]
    return " ".join([f"| `{formula}` | {steps:,} | {ours:.2f} s |", *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is shown")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one run")
    options = parser.parse_args()
    compile_source()
    visualizer = shlex.split(os.environ.get("LTL_VISUALIZER", ""))
    # Only with this option does it compute the subformulas' values and a verdict, as Riata does.
    peers = [visualizer, [*visualizer, "--annotateFormulas"]] if visualizer else []
    columns = ["steps", "Riata", *["visualizer", "ratio", "annotating", "ratio"] * bool(peers)]
    print(f"| formula | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for formula in CASES:
        for steps in options.steps:
            print(row(formula, steps, peers, options.runs, options.timeout), flush=True)


if __name__ == "__main__":
    main()
