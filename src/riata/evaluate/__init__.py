"""The reference semantics, in plain Python.

It is written to be trusted, not to be fast: it runs the `interpreted` engine, replays every
counterexample of the compiled one, and words every evaluation error.
"""

from riata.evaluate.errors import AssertionFailed, Cancelled, EvaluationError
from riata.evaluate.evaluator import Evaluator, Taken
from riata.evaluate.scope import MAX_RECURSION, State

__all__ = [
    "MAX_RECURSION",
    "AssertionFailed",
    "Cancelled",
    "EvaluationError",
    "Evaluator",
    "State",
    "Taken",
]
