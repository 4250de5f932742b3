"""The ways in which an evaluation can end without a value."""

from __future__ import annotations

from riata.core.diagnostics import Diagnostic, RiataError, Span
from riata.core.ir import Variable


class EvaluationError(RiataError):
    """The spec asks for something that has no value."""


class AssertionFailed(EvaluationError):
    """The condition of an `Assert` is false."""


class NoTable(EvaluationError):
    """A function cannot be built whole, though it may have a value at the point that is needed."""

    retries = 0
    """How many applications around it have asked for just their point, and failed."""


class Unassigned(EvaluationError):
    """A variable was read before it was given a value."""

    def __init__(self, variable: Variable, span: Span, primed: bool) -> None:
        name = f"{variable.name}'" if primed else variable.name
        advice = f"put a conjunct such as  {name} = ...  or  {name} \\in ...  before this one"
        message = f"`{name}` is read before it has a value"
        super().__init__(Diagnostic("unassigned-variable", message, span, help=advice))
        self.variable = variable


class Cancelled(Exception):
    """Another thread asked the evaluator to stop."""
