"""The reference semantics, in plain Python.

It is written to be trusted, not to be fast: it runs the `interpreted` engine, replays every
counterexample of the compiled one, and words every evaluation error.
"""

from riata.semantics.evaluate.errors import AssertionFailed, Cancelled, EvaluationError
from riata.semantics.evaluate.evaluator import Evaluator
from riata.semantics.evaluate.scope import MAX_RECURSION, State
from riata.semantics.evaluate.steps import Taken

__all__ = [
    "MAX_RECURSION",
    "AssertionFailed",
    "Cancelled",
    "EvaluationError",
    "Evaluator",
    "State",
    "Taken",
]
