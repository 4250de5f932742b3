"""Explain another tool's output."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from riata.api import arguments
from riata.api.models import loader
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.explanations import Explanation
from riata.core.stack import DeepCall

if TYPE_CHECKING:
    from riata.core.finding import Finding


def explain(
    file: str | os.PathLike[str],
    *,
    spec: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    init: str | None = None,
    next: str | None = None,
    invariants: Iterable[str] | None = None,
    properties: Iterable[str] | None = None,
) -> tuple[Explanation, ...]:
    """Say why each property in a checker's output fails or holds.

    Args:
        file: The output of TLC, Apalache, Quint, NuSMV or nuXmv; `-` is standard input.
        spec: The module whose properties a TLA+ trace is explained by. Without it, such a trace
            comes back with no causes.
        config: The model's cfg file; by default the one named like `spec`.
        lib: Further folders in which to look for modules.
        init: The initial predicate, in place of the cfg's.
        next: The next-state action, in place of the cfg's.
        invariants: With `properties`, what to explain in place of what the cfg lists.
        properties: Temporal properties.

    Raises:
        RiataError: If the file has no readable trace, or the spec is faulty or does not fit it.
        ValueError: If an argument is not as described here.
    """
    path, folders = arguments.path("file", file), arguments.folders(lib)
    spec_path = None if spec is None else arguments.spec(spec)
    config_path = None if config is None else arguments.path("config", config)
    needs_spec = config_path or folders or init or next or invariants or properties
    wanted = "given with config, lib, init, next, invariants or properties"
    arguments.require(bool(spec_path) or not needs_spec, "spec", wanted, spec)

    def work() -> tuple[Explanation, ...]:
        from riata.core.finding import Format
        from riata.formats.reading import load, read

        findings = read(load(os.fspath(file)))
        if findings[0].format is Format.NUSMV:
            if spec_path:
                message = f"{path} is NuSMV's output, which a TLA+ spec cannot explain"
                raise RiataError(Diagnostic("trace-mismatch", message, help="leave the spec out"))
            from riata.explaining.ltl import explain as explain_formula

            return tuple(map(explain_formula, findings))
        if spec_path is None:
            return tuple(map(_without_spec, findings))
        from riata.explaining.tla.findings import explain_finding, is_from_solver

        model = loader(
            spec_path,
            config=config_path,
            lib=folders,
            init=init,
            next=next,
            invariants=invariants,
            properties=properties,
            symbolic=is_from_solver(findings[0], spec_path, config_path),
        )()
        return tuple(
            found
            for finding in findings
            for found in explain_finding(model, finding, with_suspects=finding is findings[0])
        )

    return DeepCall(work).result()


def _without_spec(finding: Finding) -> Explanation:
    names = ", ".join(finding.names)
    return Explanation(
        formula=names,
        verdict=False if finding.claim else None,
        summary=finding.one_line_reason
        or "The file does not say which property this trace is about.",
        trace=finding.trace,
        name=names or (finding.claim.value if finding.claim else "trace"),
        notes=("To see the causes, give the spec with --spec.",),
        warnings=finding.warnings,
    )
