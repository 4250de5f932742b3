"""Shorthands for the diagnostics of this package."""

from __future__ import annotations

from riata.core.diagnostics import Diagnostic, RiataError, Span, Stage


def error(
    code: str, message: str, span: Span | None, help: str | None = None, *notes: str
) -> RiataError:
    """A fault of a module."""
    return RiataError(Diagnostic(code, message, span, notes, help, Stage.SYNTAX))


def config_error(
    code: str, message: str, span: Span | None, help: str | None = None, *notes: str
) -> RiataError:
    """A fault of the cfg, or of how it fits the spec."""
    return RiataError(Diagnostic(code, message, span, notes, help, Stage.CONFIGURATION))


def config_warning(
    code: str, message: str, span: Span | None, help: str | None = None
) -> Diagnostic:
    return Diagnostic(code, message, span, (), help, Stage.CONFIGURATION)


def arguments(count: int) -> str:
    return {0: "no arguments", 1: "1 argument"}.get(count, f"{count} arguments")
