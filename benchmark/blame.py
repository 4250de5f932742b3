#!/usr/bin/env python3
"""Measure how often the suspects of a failure include a step that the unedited spec forbids.

A file of cases is that of the `blame` suite, or one that `mutate.py` made.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from mutate import Edit, edited_copy
from subject import EXAMPLES

import riata

SUITE = EXAMPLES.parent / "blame" / "cases.json"


class Outcome(NamedTuple):
    is_first: bool
    is_named: bool
    is_last: bool
    """Whether the last step is a culprit."""
    seconds: float


def explain(case: dict[str, Any], root: Path) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        edited_copy(root / case["dir"], folder, Edit(**case["edit"]))
        spec, config, start = folder / case["spec"], folder / case["config"], time.process_time()
        found, *_ = riata.explain(root / case["file"], spec=spec, config=config)
        seconds = time.process_time() - start
    named, culprits = [each.step for each in found.suspects], set(case["culprits"])
    print(f"{case['id']}: suspects {named}, culprits {case['culprits']}, {seconds:.1f} s")
    is_last = case["states"] - 1 in culprits
    return Outcome(bool(culprits & set(named[:1])), bool(culprits & set(named)), is_last, seconds)


def row(file: Path) -> str:
    cases = json.loads(file.read_text(encoding="utf-8"))
    *hits, seconds = zip(*(explain(case, file.parent) for case in cases), strict=True)
    shares = " | ".join(f"{sum(each)} ({sum(each) / len(cases):.0%})" for each in hits)
    times = f"{median(seconds):.1f} s | {max(seconds):.1f} s"
    return f"| {file.name} | {len(cases)} | {shares} | {times} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="*", default=[SUITE])
    rows = [row(file) for file in parser.parse_args().cases]
    print("\n| cases | number | first suspect | any suspect | last step | median | longest |")
    print(f"|---|{'---:|' * 6}", *rows, sep="\n")


if __name__ == "__main__":
    main()
