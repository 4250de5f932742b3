"""The one operator of Statistics, which needs real numbers."""

from __future__ import annotations

from riata.core.values import Value, boolean, entries
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import any_function, integer, string
from riata.semantics.library.refusals import bad_argument


def _counts(of: Value, least: int) -> list[int]:
    counts = [integer(count) for _, count in entries(any_function(of))]
    if len(counts) < 2 or not any(counts) or not all(least <= n < 1 << 63 for n in counts):
        need = f"ChiSquare needs two or more counts from {least} to 2^63 - 1, not all 0"
        raise bad_argument(need, of)
    return counts


def _significance(alpha: Value) -> float:
    try:
        level = float(string(alpha))
    except ValueError:
        level = 0
    if not 0 < level <= 0.5:
        raise bad_argument('ChiSquare needs a level above "0" and at most "0.5"', alpha)
    return level


@primitive("ChiSquare")
def _chi_square(expected: Value, observed: Value, alpha: Value) -> Value:
    """Whether Pearson's test accepts that the observed counts have the expected proportions."""
    weights, counts, level = _counts(expected, 1), _counts(observed, 0), _significance(alpha)
    if len(weights) != len(counts):
        raise bad_argument("ChiSquare needs two functions of one size", (expected, observed))
    from scipy.special import chdtrc

    scale = sum(counts) / sum(weights)
    pairs = zip(counts, weights, strict=True)
    statistic = sum((count - weight * scale) ** 2 / (weight * scale) for count, weight in pairs)
    return boolean(chdtrc(len(counts) - 1, statistic) >= level)
