"""The steps of a failure that most likely hold the bug.

`walks` samples the behaviours around the failing one. `signs`, `unused`, `siblings`, `staleness`,
`origins` and `preconditions` find what is odd about each step, `passing` finds the nearest
behaviour that does not fail, `ranking` weighs it all, and `reasons` puts it into words.
"""

from riata.explaining.tla.suspects.ranking import suspects

__all__ = ["suspects"]
