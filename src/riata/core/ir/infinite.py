"""Which sets and functions are plainly, from the way that they are written, beyond listing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from riata.core.ir.nodes import (
    Binder,
    Binds,
    Call,
    Definition,
    Expr,
    Let,
    Local,
    Op,
    Record,
    Ref,
    children,
    reachable,
)

INFINITE_SETS = {"Nat", "Int", "STRING", "Seq"}
_IF_ANY_PART_IS = {"\\cup", "\\X", "SUBSET", "[S -> T]"}


def is_infinite(
    expr: Expr,
    local_is: Callable[[Local], bool] = lambda local: False,
    entered: tuple[Definition, ...] = (),
) -> bool:
    """Whether a set is made from an infinite one, in a way that leaves it impossible to list."""

    def part_is(part: Expr) -> bool:
        return is_infinite(part, local_is, entered)

    match expr:
        case Ref(args=()):
            return local_is(expr.local)
        case Call(definition=callee) if callee not in entered:
            args = dict(zip(callee.params, expr.args, strict=True))
            return is_infinite(
                callee.body,
                lambda local: part_is(args[local]) if local in args else local_is(local),
                (*entered, callee),
            )
        case Let():
            return part_is(expr.body)
        case Binder(kind=Binds.FILTER):
            return any(bound.domain and part_is(bound.domain) for bound in expr.bounds)
        case Record(is_set=True):
            return any(map(part_is, expr.values))
        case Op() if expr.operator.name in _IF_ANY_PART_IS:
            return any(map(part_is, expr.args))
        case Op() if expr.operator.name == "\\cap":
            return all(map(part_is, expr.args))
        case Op() if expr.operator.name == "\\":
            return part_is(expr.args[0])
    return isinstance(expr, Op) and expr.operator.name in INFINITE_SETS


def binds_over_sets(*roots: Expr) -> bool:
    """Whether a filter or a function is written there, whose set may be one that is passed in."""
    kinds = (Binds.FILTER, Binds.FUNCTION)
    return any(isinstance(expr, Binder) and expr.kind in kinds for expr in reachable(*roots))


@lru_cache(maxsize=1 << 12)
def has_infinite_domain(function: Binder) -> bool:
    return any(bound.domain and is_infinite(bound.domain) for bound in function.bounds)


@lru_cache(maxsize=1 << 12)
def finite_side(operation: Op) -> int | None:
    """Which operand of `\\cap` or `\\` to list, if the other is a filter of an infinite set."""
    for side in (0, 1) if operation.operator.name == "\\cap" else (0,):
        own, other = operation.args[side], operation.args[1 - side]
        if is_infinite(other) and binds_over_sets(other) and not is_infinite(own):
            return side
    return None


@lru_cache(maxsize=1 << 12)
def rows_need_themselves(function: Expr) -> bool:
    """Whether it is like `f[i \\in S] == [j \\in T |-> ... f[i][j - 1]]`."""
    if not (isinstance(function, Binder) and function.kind is Binds.FUNCTION):
        return False
    own = [local for bound in function.bounds for local in bound.parts or (bound.local,)]
    for expr in _within(function.body):
        if isinstance(expr, Op) and expr.operator.name == "f[x]":
            head, key = expr.args
            if isinstance(head, Call) and head.definition.body is function:
                is_tuple = isinstance(key, Op) and key.operator.name == "<<,>>"
                parts = children(key) if is_tuple else (key,)
                if [isinstance(part, Ref) and part.local for part in parts] == own:
                    return True
    return False


def _within(root: Expr) -> Iterator[Expr]:
    pending = [root]
    while pending:
        yield (expr := pending.pop())
        pending.extend(children(expr))
        if isinstance(expr, Let):
            pending.extend(definition.body for definition in expr.definitions)
