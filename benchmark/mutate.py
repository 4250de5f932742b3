#!/usr/bin/env python3
"""Break models by one edit each, and add the failures to a file of cases for `blame.py`.

An edit drops a guard that has a line of its own, or changes `+ 1`, `- 1`, a union or a comparison
in an action. The culprits of a failure are its steps that the unedited spec forbids.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from riata.core.diagnostics import RiataError, Span
from riata.core.ir import Analysis, Level, Model, Op, reachable
from riata.core.results import Progress, Stop, Verdict
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.engines.common.options import Options
from riata.engines.explicit.run import run
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.formats.itf import encode_trace
from riata.frontend.elaborate import load

LEAST_STATES = 6
OTHER_EDITS = 0.2
"""The share of edits that drop no guard."""
SLIPS = {"+ 1": "+ 0", "- 1": "- 0", ">=": ">", ">": ">=", "<=": "<", "<": "<="}
SLIPS |= {"#": "=", "\\cup": "\\cap"}


class Edit(NamedTuple):
    file: str
    line: int
    column: int
    old: str
    new: str


def edited_copy(source: Path, folder: Path, edit: Edit | None) -> None:
    for file in (*source.glob("*.tla"), *source.glob("*.cfg")):
        shutil.copyfile(file, folder / file.name)
    if edit:
        lines = (folder / edit.file).read_bytes().split(b"\n")
        line, start = lines[edit.line - 1], edit.column - 1
        changed = line[start:].replace(edit.old.encode(), edit.new.encode(), 1)
        lines[edit.line - 1] = line[:start] + changed
        (folder / edit.file).write_bytes(b"\n".join(lines))


def edits(model: Model) -> Iterator[Edit]:
    assert model.next
    analysis = Analysis()
    for expr in reachable(model.next):
        if not isinstance(expr, Op) or expr.span.source.builtin:
            continue
        name = expr.operator.name
        if name == "/\\":
            for part in expr.args:
                reads = {variable.name for variable in analysis[part].reads}
                if analysis[part].level < Level.ACTION and reads != {"pc"}:
                    yield from _dropped(part.span)
        elif (old := f"{name} {expr.args[-1].span.text}" if name in ("+", "-") else name) in SLIPS:
            span = expr.span
            if "\n" not in span.text and (found := span.text.rfind(f" {old}")) >= 0:
                yield Edit(
                    Path(span.file).name, span.line, span.column + found + 1, old, SLIPS[old]
                )


def _dropped(span: Span) -> Iterator[Edit]:
    line = span.source.text.split("\n")[span.line - 1]
    bullet = re.search(r"/\\ +$", line[: span.column - 1])
    if bullet and "\n" not in span.text.rstrip():
        old = bullet[0] + span.text.rstrip()
        yield Edit(Path(span.file).name, span.line, bullet.start() + 1, old, "")


def counterexample(model: Model, seconds: float) -> Trace | None:
    """The shortest one, if the search finds it in so many seconds of processor time."""
    end = time.process_time() + seconds

    def watch(progress: Progress) -> None:
        if time.process_time() > end:
            raise KeyboardInterrupt

    result = run(model, Options("compiled", 1, on_progress=watch, on_print=lambda line: None))
    if result.stopped is Stop.INTERRUPTED and time.process_time() <= end:
        raise KeyboardInterrupt
    return result.trace if result.verdict in (Verdict.VIOLATION, Verdict.DEADLOCK) else None


def culprits(original: Model, trace: Trace) -> list[int]:
    behaviour, found = Behaviour(original, trace), []
    assert original.next
    for step, at in enumerate(behaviour.contexts[:-1], 1):
        try:
            if not behaviour.test(Site(original.next, {}, at)):
                found.append(step)
        except NO_VALUE:
            found.append(step)
    return found


def make(spec: Path, config: Path, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    original, chance = load(spec, config=config), random.Random(0)
    every = sorted({each for each in edits(original) if (spec.parent / each.file).exists()})
    chance.shuffle(every)
    slips = [each for each in every if each.new][: int(options.tries * OTHER_EDITS)]
    chosen = [each for each in every if not each.new][: options.tries - len(slips)] + slips
    if options.lines:
        chosen = [each for each in every if each.line in options.lines]
    chance.shuffle(chosen)
    for edit in chosen:
        with tempfile.TemporaryDirectory() as name:
            edited_copy(spec.parent, Path(name), edit)
            try:
                model = load(Path(name, spec.name), config=config)
            except RiataError:
                continue
            if options.only_invariants:
                model = replace(model, properties=())
            trace = counterexample(model, options.seconds)
        print(f"line {edit.line}: {len(trace.steps) if trace else 'no'} states of failure")
        if trace and len(trace.steps) >= LEAST_STATES and (steps := culprits(original, trace)):
            label = f"{spec.parent.name}-{spec.stem}-{edit.line}-{edit.column}"
            file = options.cases.parent / f"{label}.itf.json"
            file.write_text(json.dumps(encode_trace(trace)), encoding="utf-8")
            yield {
                "id": f"{spec.parent.name}/{config.stem}@{Path(edit.file).stem}:{edit.line}",
                "dir": os.path.relpath(spec.parent, options.cases.parent),
                "spec": spec.name,
                "config": config.name,
                "edit": edit._asdict(),
                "file": file.name,
                "states": len(trace.steps),
                "culprits": steps,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the JSON file to add to; traces go beside it")
    parser.add_argument("spec", type=Path, help="a model that has no error")
    parser.add_argument("--config", type=Path, help="in the folder of the spec")
    parser.add_argument("--tries", type=int, default=20, help="how many edits to try")
    parser.add_argument("--most", type=int, default=6, help="how many cases to keep")
    parser.add_argument("--lines", type=int, nargs="+", help="try only the edits of these lines")
    parser.add_argument("--seconds", type=float, default=1.5, help="of search, for one edit")
    parser.add_argument("--only-invariants", action="store_true")
    options = parser.parse_args()
    config = options.config or options.spec.with_suffix(".cfg")
    found = DeepCall(lambda: [*islice(make(options.spec, config, options), options.most)]).result()
    known = json.loads(options.cases.read_text(encoding="utf-8")) if options.cases.exists() else []
    options.cases.write_text(json.dumps(known + found, indent=1), encoding="utf-8")
    print(f"{len(found)} cases from {options.spec}")


if __name__ == "__main__":
    main()
