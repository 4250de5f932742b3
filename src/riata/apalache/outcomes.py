"""What comes of a command, in Apalache's terms."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from riata.core.diagnostics import Diagnostic, Span, Stage

if TYPE_CHECKING:
    from riata.apalache.examples import Example
    from riata.engines.symbolic import SymbolicResult
    from riata.frontend.elaborate.flat import FlatModule
    from riata.frontend.flat.terms import Module
    from riata.frontend.types import Typing

OK, COUNTEREXAMPLE, UNSUPPORTED, ILL_TYPED, BAD_JSON, ERROR = 0, 12, 75, 120, 150, 255
_CODES = dict.fromkeys(("unsupported", "unsupported-symbolic", "outside-retla"), UNSUPPORTED)
_CODES |= {"bad-json": BAD_JSON}


@dataclass
class Outcome:
    code: int = OK
    message: str = ""
    """The closing line."""
    failed_pass: str | None = None
    """Apalache's name for it. `None` after a success, and after an error that no pass owns."""
    error: Diagnostic | None = None
    warnings: list[Diagnostic] = field(default_factory=list)
    checking_result: str | None = None
    counterexamples: tuple[Example, ...] = ()
    examples: tuple[Example, ...] = ()
    vmt: str | None = None
    flat: FlatModule | None = None
    typing: Typing | None = None
    search: SymbolicResult | None = None

    def module(self) -> Module:
        """The flat module, with its types if they were inferred. Call it on a deep stack."""
        from riata.apalache.flat import lift

        assert self.flat
        module, warnings = lift(self.flat, self.typing)
        self.warnings += [each for each in warnings if each not in self.warnings]
        return module

    def fail(self, error: Diagnostic) -> None:
        from riata.frontend.types import MALFORMED

        self.error, self.code = error, _CODES.get(error.code, ERROR)
        if error.stage is Stage.SYNTAX:
            self.failed_pass = "SanyParser"
        elif error.stage is Stage.TYPES:
            self.failed_pass = "TypeCheckerSnowcat"
            self.code = ERROR if error.code in MALFORMED else ILL_TYPED


def location(span: Span) -> str:
    """`F.tla:21:9-21:26`, which includes its last character."""
    span = span.written
    last = Span(span.source, max(span.start, span.end - 1), span.end)
    return f"{Path(span.file).name}:{span.line}:{span.column}-{last.line}:{last.column}"
