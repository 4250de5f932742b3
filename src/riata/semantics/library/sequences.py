"""The operators of Sequences. As in TLC, all but `Head` and `Append` also take strings."""

from __future__ import annotations

from riata.core.values import MAX_SET_SIZE, Undefined, Value, brief
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import comparable, integer, sequence, string, too_large


def _items(value: Value) -> str | tuple[Value, ...]:
    return value if type(value) is str else sequence(value)


def _empty(operator: str) -> Undefined:
    return Undefined(
        "empty-sequence",
        f"cannot take the {operator} of an empty sequence",
        "guard it with a test such as  s # <<>>",
    )


@primitive("Len")
def _length(of: Value) -> Value:
    return len(_items(of))


@primitive("\\o")
def _concatenate(left: Value, right: Value) -> Value:
    if len(_items(left)) + len(_items(right)) > MAX_SET_SIZE:
        raise too_large("this sequence")
    return left + string(right) if type(left) is str else sequence(left) + sequence(right)


@primitive("Append")
def _append(to: Value, item: Value) -> Value:
    return (*sequence(to), comparable(item))


@primitive("Head")
def _head(of: Value) -> Value:
    if not sequence(of):
        raise _empty("Head")
    return sequence(of)[0]


@primitive("Tail")
def _tail(of: Value) -> Value:
    if not _items(of):
        raise _empty("Tail")
    return _items(of)[1:]


@primitive("SubSeq")
def _subsequence(of: Value, first: Value, last: Value) -> Value:
    items, low, high = _items(of), integer(first), integer(last)
    if low > high:
        return items[:0]
    if low < 1 or high > len(items):
        raise Undefined(
            "outside-domain",
            f"{brief(low)}..{brief(high)} is not within 1..{len(items)}, the domain of {brief(of)}",
        )
    return items[low - 1 : high]
