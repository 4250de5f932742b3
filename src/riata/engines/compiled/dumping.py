"""Write what the compiler made of a model, for a person to read."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Variable
from riata.engines.common.job import Job
from riata.engines.compiled.lowering import Lowered, faults


def dump(job: Job, lowered: Lowered, source: str, folder: Path) -> None:
    lines = [*(f"fault: {fault}" for fault in faults(lowered, job)), *_printed(lowered), ""]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "lowered.txt").write_text("\n".join(lines), encoding="utf-8")
        (folder / "model.c").write_text(source, encoding="utf-8")
    except OSError as error:
        message = f"cannot write to {folder}: {error.strerror}"
        raise RiataError(Diagnostic("build", message, stage=Stage.INTERNAL)) from None


def _printed(lowered: Lowered) -> Iterator[str]:
    yield f"states are told apart by {_names(lowered.columns)}"
    for number, piece in enumerate(lowered.pieces):
        span, role = piece.expr.span, piece.formula.group.name.lower().replace("_", " ")
        yield f"{number}: {role} {piece.formula.name}, at line {span.line}"
        yield f"    {' '.join(span.text.split())}"
        if piece.after is not None:
            yield f"    evaluated after a change to {_names(piece.after)}"


def _names(variables: frozenset[Variable]) -> str:
    ordered = sorted(variables, key=lambda variable: variable.index)
    return ", ".join(variable.name for variable in ordered) or "no variable"
