"""Statistics as the JSON that `coverage --json` prints. What was not measured is `null`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from riata.core.samples import Run
from riata.explaining.coverage.findings import Finding, caveats, findings
from riata.formats.statistics import Statistics


def statistics_document(file: Statistics, run: Run) -> dict[str, Any]:
    totals = asdict(run.samples[-1])
    for name in ("riata", "queue", "diameter"):
        if totals[name] is None:
            del totals[name]
    return {
        "samples": file.samples,
        "runs": len(file.runs),
        **totals,
        "findings": findings_document(findings(run)),
        "notes": caveats(run),
    }


def findings_document(found: Sequence[Finding]) -> list[dict[str, str]]:
    return [{"kind": f.kind.value, "subject": f.subject, "message": f.message} for f in found]
