"""The steps of a failure that most likely hold the bug.

`signs`, `unused`, `unlisted`, `staleness`, `origins`, `flow` and `choices` find what is odd about
each step. `repairs` tries the spec's `conditions` as further guards, on all the `orders` of the
steps. `passing` finds the nearest behaviour that does not fail, `ranking` weighs it all, and
`reasons` puts it into words. The searches keep to the steps of the failure: random walks from it
take several times as long, and rank the steps no better.
"""

from riata.explaining.tla.suspects.ranking import suspects

__all__ = ["suspects"]
