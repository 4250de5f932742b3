"""The special forms of TLA+, and the operators on functions that need no module."""

from __future__ import annotations

from riata.core.values import Function, Undefined, Value, boolean, brief, entries, function
from riata.semantics.library.declare import primitive, special
from riata.semantics.library.operands import any_function, comparable
from riata.semantics.library.sets import admits, check_across, decided, domain

special("/\\", None)
special("\\/", None)
special("~", 1)
special("=>", 2)
special("<=>", 2)
special("=", 2)
special("#", 2)
special("\\in", 2)
special("\\notin", 2)
special("\\subseteq", 2)
special("IF", 3)
special("CASE", None)  # guard, value, guard, value, ..., and last the value of OTHER, if any
special("f[x]", 2)  # `r.a` is `r["a"]`, and `f[x, y]` is `f[<<x, y>>]`
special("DOMAIN", 1)
special("FoldLeft", 3)  # op(so far, item), base, sequence: the one loop that library modules need
special("Assert", 2)
special("Fails", 1)  # whether evaluating the argument is an error

special("'", 1)
special("UNCHANGED", 1)
special("[A]_v", 2)  # action, subscript
special("<<A>>_v", 2)
special("\\cdot", 2)

special("[]", 1)
special("<>", 1)
special("~>", 2)
special("-+->", 2)


def lookup(of: Value, key: Value) -> Value | None:
    """`of[key]`, or `None` outside the domain."""
    if type(of) is Function:
        return of.mapping.get(key)
    if type(of) is tuple:
        return of[key - 1] if type(key) is int and 0 < key <= len(of) else None
    any_function(of)
    return None


def apply(of: Value, key: Value) -> Value:
    value = lookup(of, key)
    if value is None:
        keys = brief(domain(any_function(of)))
        raise Undefined(
            "outside-domain", f"{brief(key)} is not in the domain of {brief(of)}, which is {keys}"
        )
    return value


def check_absent_key(of: Value, key: Value) -> None:
    """Fail if the key, which `of` lacks, cannot be compared with those that it has."""
    decided(admits(domain(any_function(of)), key))


def replace(of: Value, key: Value, value: Value) -> Value:
    """`of` with another value at a key of its domain."""
    comparable(value)
    if type(of) is Function:
        return Function({**of.mapping, key: value})
    assert isinstance(of, tuple) and isinstance(key, int)
    return (*of[: key - 1], value, *of[key:])


@primitive("<<,>>")
def _tuple(*items: Value) -> Value:
    return tuple(map(comparable, items))


@primitive(":>")
def _singleton(key: Value, value: Value) -> Value:
    return function({comparable(key): comparable(value)})


@primitive("@@")
def _merge(left: Value, right: Value) -> Value:
    check_across(domain(any_function(left)), domain(any_function(right)))
    return function(dict(entries(any_function(right))) | dict(entries(any_function(left))))


@primitive("IsFunction")
def _is_function(value: Value) -> Value:
    """Library modules ask for a value's kind, which TLA+ itself cannot do without an error."""
    return boolean(isinstance(value, tuple | Function))


@primitive("IsInteger")
def _is_integer(value: Value) -> Value:
    return boolean(type(value) is int)


@primitive("Refuse")
def _refuse(reason: Value) -> Value:
    """Stands for whatever can be written but not evaluated, such as a real number."""
    raise Undefined("unsupported", str(reason))
