"""The steps of a failure that most likely hold the bug.

`walks` samples the behaviours around the failing one. `signs`, `unused`, `origins` and `habits`
find what is odd about each step, `passing` finds the nearest behaviour that does not fail, and
`ranking` weighs it all.
"""

from riata.explaining.tla.suspects.ranking import suspects

__all__ = ["suspects"]
