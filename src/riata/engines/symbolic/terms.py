"""Boolean and integer terms, simplified as they are made.

What is known stays a plain value: `TRUE`, `FALSE` or an `int`. Any other term exists once in the
pool that its variables come from, so terms compare by identity and no table is global.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from enum import IntEnum, auto
from itertools import count
from typing import Any, Protocol, TypeAlias

from riata.core.values import FALSE, TRUE, Boolean, boolean

Guard: TypeAlias = "Boolean | SmtTerm"
Number: TypeAlias = "int | SmtTerm"
Bounds: TypeAlias = "tuple[int, int] | None"

_LOOK = 48
"""The most parts of a term that `plainly_excludes` looks at."""


class Form(IntEnum):
    VARIABLE = auto()
    NOT = auto()
    AND = auto()
    OR = auto()
    IF = auto()
    EQUAL = auto()
    EXISTS = auto()
    """The body, then the variables that it binds."""
    AT_MOST = auto()
    ADD = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    """This and `REMAINDER` are Euclidean, as in SMT-LIB."""
    REMAINDER = auto()


class SmtTerm:
    __slots__ = ("args", "bounds", "form", "is_boolean", "is_named", "negation", "newest", "pool")

    def __init__(self, pool: Pool, form: Form, args: tuple[Any, ...], is_boolean: bool) -> None:
        self.pool, self.form, self.args, self.is_boolean = pool, form, args, is_boolean
        self.negation: SmtTerm | None = None
        self.bounds: Bounds = None
        """The least and the greatest value that an integer can have, if both are known."""
        self.is_named = False
        """Whether the solver should give it a variable, because many queries will use it."""
        newest = 0
        for arg in args:
            if type(arg) is SmtTerm and arg.newest > newest:
                newest = arg.newest
        self.newest: int = newest
        """The number of the last variable that it mentions."""


class Variables(Protocol):
    def variable(self, is_boolean: bool = True) -> SmtTerm: ...


class Pool:
    def __init__(self) -> None:
        self.made: dict[Hashable, SmtTerm] = {}
        self._codes: dict[str, int] = {}
        self._strings: dict[int, str] = {}
        self._numbers = count(1)

    def variable(self, is_boolean: bool = True) -> SmtTerm:
        variable = SmtTerm(self, Form.VARIABLE, (), is_boolean)
        variable.newest = next(self._numbers)
        return variable

    def code_of(self, string: str) -> int:
        """The number that stands for a string, where it is compared with an unknown one."""
        if string not in self._codes:
            code = next(n for n in count(len(self._strings)) if n not in self._strings)
            self._codes[string], self._strings[code] = code, string
        return self._codes[string]

    def string_of(self, code: int, suffix: str) -> str:
        """A string with this ending. One is made up if the number stands for none yet."""
        known = self._strings.get(code)
        if known is not None and known.endswith(suffix):
            return known
        name = f"fresh{code}".replace("-", "_")
        while self._codes.setdefault(name + suffix, code) != code:
            name += "_"
        self._strings.setdefault(code, name + suffix)
        return name + suffix

    def mark(self) -> int:
        """Variables that are made after this have a greater number."""
        return next(self._numbers)

    def one_of(self, options: int) -> list[Guard]:
        """New guards, of which exactly one holds whatever their variables are."""
        return first_of([*(self.variable() for _ in range(options - 1)), TRUE])[0]


def _make(form: Form, args: tuple[Any, ...], is_boolean: bool, bounds: Bounds = None) -> SmtTerm:
    pool, key = (args[0] if type(args[0]) is SmtTerm else args[1]).pool, (form, args)
    term: SmtTerm | None = pool.made.get(key)
    if term is None:
        term = pool.made[key] = SmtTerm(pool, form, args, is_boolean)
        term.bounds = bounds
    return term


def _junction(is_conjunction: bool, parts: tuple[SmtTerm, ...]) -> SmtTerm:
    pool, key = parts[0].pool, (is_conjunction, frozenset(parts))
    term = pool.made.get(key)
    if term is None:
        term = pool.made[key] = SmtTerm(pool, Form.AND if is_conjunction else Form.OR, parts, True)
    return term


# Booleans


def negate(guard: Guard) -> Guard:
    if not isinstance(guard, SmtTerm):
        return FALSE if guard is TRUE else TRUE
    if guard.negation is None:
        guard.negation = SmtTerm(guard.pool, Form.NOT, (guard,), True)
        guard.negation.negation = guard
    return guard.negation


def both(a: Guard, b: Guard) -> Guard:
    if not isinstance(a, SmtTerm):
        return b if a is TRUE else FALSE
    if not isinstance(b, SmtTerm):
        return a if b is TRUE else FALSE
    if a is b:
        return a
    return FALSE if a.negation is b else _junction(True, (a, b))


def either(a: Guard, b: Guard) -> Guard:
    if not isinstance(a, SmtTerm):
        return TRUE if a is TRUE else b
    if not isinstance(b, SmtTerm):
        return TRUE if b is TRUE else a
    if a is b:
        return a
    return TRUE if a.negation is b else _junction(False, (a, b))


def _joined(guards: Iterable[Guard], neutral: Boolean, decisive: Boolean) -> Guard:
    """Guards after one that decides the result are not read."""
    parts: dict[SmtTerm, None] = {}
    for guard in guards:
        if isinstance(guard, SmtTerm):
            if guard.negation in parts:
                return decisive
            parts[guard] = None
        elif guard is decisive:
            return decisive
    if len(parts) > 1:
        return _junction(neutral is TRUE, tuple(parts))
    return next(iter(parts), neutral)


def all_of(guards: Iterable[Guard]) -> Guard:
    return _joined(guards, TRUE, FALSE)


def any_of(guards: Iterable[Guard]) -> Guard:
    return _joined(guards, FALSE, TRUE)


def implies(a: Guard, b: Guard) -> Guard:
    return TRUE if b is TRUE else either(negate(a), b)


def equivalent(a: Guard, b: Guard) -> Guard:
    return select(a, b, negate(b))


def select(condition: Guard, a: Guard, b: Guard) -> Guard:
    if condition is TRUE or a is b:
        return a
    if condition is FALSE:
        return b
    if a is TRUE or a is condition:
        return either(condition, b)
    if b is FALSE or b is condition:
        return both(condition, a)
    if a is FALSE:
        return both(negate(condition), b)
    if b is TRUE:
        return implies(condition, a)
    return _make(Form.IF, (condition, a, b), True)


def first_of(guards: Iterable[Guard]) -> tuple[list[Guard], Guard]:
    """For each guard, that it is the first to hold; and that none holds."""
    firsts: list[Guard] = []
    none: Guard = TRUE
    for guard in guards:
        firsts.append(both(none, guard))
        none = both(none, negate(guard))
    return firsts, none


def plainly_excludes(guard: Guard, other: Guard) -> bool:
    """Whether a look at the first few parts of each shows that they cannot both hold."""
    if not (isinstance(guard, SmtTerm) and isinstance(other, SmtTerm)):
        return False
    facts: set[SmtTerm] = set()
    pending = [guard]
    while pending and len(facts) < _LOOK:
        facts.add(fact := pending.pop())
        if fact.form is Form.AND:
            pending += fact.args[-_LOOK:]
        elif fact.form is Form.NOT and fact.args[0].form is Form.OR:
            pending += map(negate, fact.args[0].args[-_LOOK:])  # type: ignore[arg-type]
    left, refuted = _LOOK, {fact.negation for fact in facts}

    def has_value(term: SmtTerm, truth: bool) -> bool:
        nonlocal left
        if (term if truth else term.negation) in facts:
            return True
        if term.form is Form.NOT:
            return has_value(term.args[0], not truth)
        if (left := left - 1) < 0 or term.form not in (Form.AND, Form.OR):
            return False
        if (term.form is Form.AND) is truth:
            return all(has_value(arg, truth) for arg in term.args)
        is_at_hand = not (facts if truth else refuted).isdisjoint(term.args)
        return is_at_hand or any(has_value(arg, truth) for arg in term.args[:4])

    return has_value(other, False)


def exactly_one(guards: Iterable[Guard]) -> Guard:
    some: Guard = FALSE
    twice = []
    for guard in guards:
        twice.append(both(some, guard))
        some = either(some, guard)
    return all_of([some, *map(negate, twice)])


def _parts_since(term: Guard, since: int) -> Iterator[SmtTerm]:
    """Each part that mentions a variable made after a mark, once."""
    seen: set[SmtTerm] = set()
    pending = [term]
    while pending:
        part = pending.pop()
        if isinstance(part, SmtTerm) and part.newest > since and part not in seen:
            seen.add(part)
            pending += part.args
            yield part


def variables_of(term: Guard, since: int = 0) -> list[SmtTerm]:
    """The free variables of a term that were made after a mark."""
    found: list[SmtTerm] = []
    bound: set[SmtTerm] = set()
    for part in _parts_since(term, since):
        if part.form is Form.VARIABLE:
            found.append(part)
        elif part.form is Form.EXISTS:
            bound.update(part.args[1:])
    return [variable for variable in found if variable not in bound]


def is_linear(term: SmtTerm, since: int) -> bool:
    """Whether no product or quotient of unknowns mentions a variable made after a mark."""
    for part in _parts_since(term, since):
        if part.form is Form.MULTIPLY and type(part.args[0]) is SmtTerm:
            return False
        if part.form in (Form.DIVIDE, Form.REMAINDER) and type(part.args[1]) is SmtTerm:
            return False
    return True


def exists(since: int, body: Guard) -> Guard:
    """That the body holds for some values of the variables that were made after a mark."""
    variables = variables_of(body, since)
    return _make(Form.EXISTS, (body, *variables), True) if variables else body


# Integers


def bounds_of(number: Number) -> Bounds:
    return number.bounds if isinstance(number, SmtTerm) else (number, number)


def select_number(condition: Guard, a: Number, b: Number, bounds: Bounds = None) -> Number:
    if condition is TRUE or a == b:
        return a
    if condition is FALSE:
        return b
    if (first := bounds_of(a)) and (second := bounds_of(b)):
        bounds = bounds or (min(first[0], second[0]), max(first[1], second[1]))
    return _make(Form.IF, (condition, a, b), False, bounds)


def at_most(a: Number, b: Number) -> Guard:
    if a is b:
        return TRUE
    if (first := bounds_of(a)) and (second := bounds_of(b)):
        if first[1] <= second[0]:
            return TRUE
        if first[0] > second[1]:
            return FALSE
    return _make(Form.AT_MOST, (a, b), True)


def below(a: Number, b: Number) -> Guard:
    return negate(at_most(b, a))


def same_number(a: Number, b: Number) -> Guard:
    if a is b or (isinstance(a, int) and isinstance(b, int)):
        return boolean(a == b)
    first, second = bounds_of(a), bounds_of(b)
    if first and second and (first[1] < second[0] or second[1] < first[0]):
        return FALSE
    return _make(Form.EQUAL, (b, a) if isinstance(a, int) else (a, b), True)


def offset(number: Number) -> tuple[Number, int]:
    """A number as the sum of a term and a constant."""
    if isinstance(number, int):
        return 0, number
    if number.form is Form.ADD and isinstance(number.args[1], int):
        return number.args[0], number.args[1]
    return number, 0


def add(a: Number, b: Number) -> Number:
    if isinstance(a, int):
        a, b = b, a
    if isinstance(b, int):
        a, constant = offset(a)
        b += constant
        if isinstance(a, int) or b == 0:
            return b if isinstance(a, int) else a
    first, second = bounds_of(a), bounds_of(b)
    bounds = first and second and (first[0] + second[0], first[1] + second[1])
    return _make(Form.ADD, (a, b), False, bounds)


def multiply(a: Number, b: Number) -> Number:
    if isinstance(b, int):
        a, b = b, a
    if isinstance(a, int):
        if isinstance(b, int):
            return a * b
        if a in (0, 1):
            return b if a else 0
    products = [x * y for x in bounds_of(a) or () for y in bounds_of(b) or ()]
    return _make(Form.MULTIPLY, (a, b), False, (min(products), max(products)) if products else None)


def subtract(a: Number, b: Number) -> Number:
    (left, x), (right, y) = offset(a), offset(b)
    return x - y if left == right else add(a, multiply(-1, b))


def quotient(a: Number, b: Number) -> Number:
    """Rounded down, if `b` is positive."""
    if isinstance(a, int) and isinstance(b, int):
        return a // b
    first = bounds_of(a)
    bounds = (first[0] // b, first[1] // b) if first and isinstance(b, int) and b > 0 else None
    return _make(Form.DIVIDE, (a, b), False, bounds)


def remainder(a: Number, b: Number) -> Number:
    """For a positive `b`."""
    second = bounds_of(b)
    bounds = (0, second[1] - 1) if second and second[0] > 0 else None
    return _make(Form.REMAINDER, (a, b), False, bounds)
