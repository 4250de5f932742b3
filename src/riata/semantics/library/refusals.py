"""How a built-in module written in TLA+ says that it has no value to give."""

from __future__ import annotations

from riata.core.values import Undefined, Value, brief
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import string


def bad_argument(need: str, got: Value) -> Undefined:
    return Undefined("bad-argument", f"{need}, but got {brief(got)}")


@primitive("Reject")
def _reject(need: Value, got: Value) -> Value:
    raise bad_argument(string(need), got)


@primitive("ForProofs")
def _for_proofs(name: Value) -> Value:
    raise Undefined("unsupported", f"{string(name)} is for proofs, and cannot be evaluated")
