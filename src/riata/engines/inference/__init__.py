"""Find an inductive invariant that implies a model's invariants.

A `system` is the model encoded over a `layout`, and `sampling` walks on it to find reachable
states. The `vocabulary` has the predicates from `mining` and `structure`. `proving` asks the solver
for counterexamples to induction, and `separating` finds a lemma against each.

Nothing here is trusted: the caller proves the text of the result again.
"""

from riata.engines.inference.run import Candidate, find_invariant
from riata.engines.inference.sizes import larger_sizes, sizes

__all__ = ["Candidate", "find_invariant", "larger_sizes", "sizes"]
