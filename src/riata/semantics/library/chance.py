"""Random choices, also from sets that are too large to list.

A choice is a random index into the set, so it depends on nothing but `host.random`.
"""

from __future__ import annotations

from math import comb

from riata.core.ir import Effect
from riata.core.values import MAX_SET_SIZE, Shape, SymbolicSet, Value, brief, function, ordered
from riata.semantics.library import sets
from riata.semantics.library.declare import primitive
from riata.semantics.library.host import Host
from riata.semantics.library.operands import integer, listed_set, too_large
from riata.semantics.library.refusals import bad_argument


def _size(of: Value) -> int:
    count = sets.size(of)
    if count is None:
        raise too_large(brief(of))
    return count


def _element(of: Value, index: int) -> Value:
    """The element at this place in the order, so that a set gives the same one listed or not."""
    if type(of) is not SymbolicSet:
        return ordered(listed_set(of))[index]
    if of.shape is Shape.RANGE:
        return integer(of.parts[0]) + index
    base = ordered(listed_set(of.parts[0]))
    if of.shape is Shape.K_SUBSETS:
        return _subset(base, integer(of.parts[1]), index)
    if of.shape is Shape.SUBSETS:
        size, ways = 0, 1
        while index >= ways:
            index, ways, size = index - ways, ways * (len(base) - size) // (size + 1), size + 1
        return _subset(base, size, index)
    mapping = {}
    for key, choices in reversed(list(zip(base, of.parts[1:], strict=True))):
        index, digit = divmod(index, _size(choices))
        mapping[key] = _element(choices, digit)
    return function(mapping)


def _subset(base: tuple[Value, ...], size: int, index: int) -> Value:
    taken: list[Value] = []
    ways = comb(len(base), size)
    for position, element in enumerate(base):
        taking = ways * (size - len(taken)) // (len(base) - position)
        if index < taking:
            taken.append(element)
            ways = taking
        else:
            index, ways = index - taking, ways - taking
    return frozenset(taken)


@primitive("RandomElement", Effect.VARIES)
def _random_element(host: Host, of: Value) -> Value:
    count = _size(of)
    if count == 0:
        raise bad_argument("RandomElement needs a set that is not empty", of)
    return _element(of, host.random.randrange(count))


@primitive("RandomSubset", Effect.VARIES)
def _random_subset(host: Host, size: Value, of: Value) -> Value:
    count = _size(of)
    wanted = min(integer(size), count)
    if not 0 <= wanted <= MAX_SET_SIZE:
        raise bad_argument(f"RandomSubset needs a size from 0 to {MAX_SET_SIZE:,}", size)
    # Floyd's method, since `Random.sample` cannot take a range longer than a machine word.
    indices: set[int] = set()
    for top in range(count - wanted, count):
        index = host.random.randint(0, top)
        indices.add(top if index in indices else index)
    return frozenset(_element(of, index) for index in indices)


@primitive("RandomSetOfSubsets", Effect.VARIES)
def _random_subsets(host: Host, draws: Value, mean_size: Value, of: Value) -> Value:
    base = ordered(listed_set(of))
    most = min(1 << len(base), MAX_SET_SIZE)
    if not 0 <= integer(draws) <= most:
        raise bad_argument(f"RandomSetOfSubsets needs from 0 to {most:,} draws", draws)
    if not 0 <= integer(mean_size) <= len(base):
        raise bad_argument(f"RandomSetOfSubsets needs a mean size from 0 to {len(base)}", mean_size)
    return frozenset(
        frozenset(x for x in base if host.random.randrange(len(base)) < integer(mean_size))
        for _ in range(integer(draws))
    )
