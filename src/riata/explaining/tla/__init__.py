"""Why a TLA+ property fails on a trace.

`terms` opens a formula, `proofs` walks down it to atoms, and `reads` goes on from an atom to the
parts of variables. `facts`, `narration` and `sentences` put that into words. Another tool's
trace goes to `findings.explain_finding`, which is not imported here since it needs the front end.
Both entry points recurse as deeply as the spec nests: run them in a `riata.core.stack.DeepCall`.
"""

from riata.explaining.tla.failures import explain_failure

__all__ = ["explain_failure"]
