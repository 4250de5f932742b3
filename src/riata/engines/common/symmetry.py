"""The group that a `SYMMETRY` generates, and one representative for each orbit of states."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby, pairwise, permutations, product
from math import factorial, prod

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Call, Expr, Named, Op
from riata.core.values import (
    Function,
    ModelValue,
    Shape,
    SymbolicSet,
    Value,
    brief,
    entries,
    ordered,
    sort_key,
)
from riata.semantics.evaluate import Evaluator, State

MAX_MOVABLE = 256
MAX_LISTED_GROUP = 100_000
"""The largest group that is tried element by element."""

Permutation = Mapping[Value, Value]


@dataclass(frozen=True, eq=False)
class Symmetry:
    orbits: tuple[tuple[Value, ...], ...]
    """The model values that are moved, in the classes that they move within."""
    listed: tuple[tuple[Value, ...], ...] | None
    """Each element, as the images of `movable`. `None` if every order of each orbit is one."""

    @property
    def movable(self) -> list[Value]:
        return [value for orbit in self.orbits for value in orbit]

    @property
    def generators(self) -> list[Permutation]:
        if self.listed:
            return [dict(zip(self.movable, images, strict=True)) for images in self.listed]
        return [{a: b, b: a} for orbit in self.orbits for a, b in pairwise(orbit)]

    @staticmethod
    def of(source: Named, evaluator: Evaluator) -> Symmetry | None:
        def refuse(problem: str) -> RiataError:
            advice = "write it as in  Permutations(Nodes) \\cup Permutations(Values)"
            message = f"SYMMETRY {source.name} {problem}"
            span, stage = source.expr.span, Stage.CONFIGURATION
            return RiataError(Diagnostic("bad-symmetry", message, span, help=advice, stage=stage))

        declared = _generators(source.expr, evaluator)
        if not isinstance(declared, frozenset):
            raise refuse(f"is {brief(declared)}, which is not a set of permutations")
        generators: list[Permutation] = []
        for member in declared - {()}:
            if not _is_permutation(member):
                raise refuse(f"holds {brief(member)}, which is no permutation of model values")
            assert isinstance(member, Function)
            generators.append({old: new for old, new in member.mapping.items() if old is not new})
        orbits = _classes(generators)
        if sum(map(len, orbits)) > MAX_MOVABLE:
            raise refuse(f"moves more than {MAX_MOVABLE} model values")
        # Swaps that connect an orbit generate all its orders.
        if _classes([swap for swap in generators if len(swap) == 2]) == orbits:
            return Symmetry(orbits, None) if orbits else None
        group = _closure([value for orbit in orbits for value in orbit], generators)
        if group is None:
            raise refuse(f"generates more than {MAX_LISTED_GROUP:,} permutations")
        free = len(group) == prod(factorial(len(orbit)) for orbit in orbits)
        return Symmetry(orbits, None if free else group)

    def canonical(self, state: State) -> State:
        """The same for all the states that the group maps to each other."""
        movable = self.movable
        if self.listed:
            tried: Iterator[Permutation] = (dict(zip(movable, p, strict=True)) for p in self.listed)
        else:
            orders = product(*[self._orders(orbit, state) for orbit in self.orbits])
            tried = (dict(zip(sum(order, ()), movable, strict=True)) for order in orders)
        images = [tuple([permute(value, each) for value in state]) for each in tried]
        return images[0] if len(images) == 1 else min(images, key=sort_key)

    def _orders(self, orbit: tuple[Value, ...], state: State) -> list[tuple[Value, ...]]:
        """The orbit sorted by signature, with its ties in every order that makes a difference."""
        marks = {value: _signature(state, value, self) for value in orbit}
        choices = []
        for _, members in groupby(sorted(orbit, key=marks.__getitem__), marks.__getitem__):
            first, *rest = tie = tuple(members)
            alike = all(permute(state, {first: other, other: first}) == state for other in rest)
            choices.append([tie] if alike else list(permutations(tie)))
        return [sum(choice, ()) for choice in product(*choices)]


def permute(value: Value, permutation: Permutation) -> Value:
    if type(value) is ModelValue:
        return permutation.get(value, value)
    if type(value) is tuple:
        return tuple([permute(item, permutation) for item in value])
    if type(value) is frozenset:
        return frozenset([permute(element, permutation) for element in value])
    if type(value) is Function:
        pairs = value.mapping.items()
        return Function({permute(k, permutation): permute(v, permutation) for k, v in pairs})
    if type(value) is SymbolicSet:
        parts = [permute(part, permutation) for part in value.parts]
        if value.shape is Shape.FUNCTIONS and isinstance(domain := value.parts[0], frozenset):
            keys = [sort_key(permute(key, permutation)) for key in ordered(domain)]
            parts[1:] = [parts[1 + i] for i in sorted(range(len(keys)), key=keys.__getitem__)]
        return SymbolicSet(value.shape, tuple(parts))
    return value


@lru_cache(maxsize=1 << 16)
def _signature(value: Value, of: Value, symmetry: Symmetry) -> int:
    """A hash that tells `of` apart, but of the other movable values sees only the orbit."""
    if type(value) is ModelValue:
        orbit = next((orbit for orbit in symmetry.orbits if value in orbit), value)
        return 0 if value is of else hash(orbit)
    if type(value) is frozenset:
        return hash(tuple(sorted([_signature(element, of, symmetry) for element in value])))
    if type(value) is tuple or type(value) is Function:
        pairs = [[_signature(side, of, symmetry) for side in pair] for pair in entries(value)]
        return hash(frozenset(map(tuple, pairs)))
    return 1 if type(value) is SymbolicSet else hash(value)


def _generators(expr: Expr, evaluator: Evaluator) -> Value:
    """The value of `expr`, but with a few swaps in place of the n! of each `Permutations`."""
    if isinstance(expr, Op) and expr.operator.name == "\\cup":
        left, right = (_generators(arg, evaluator) for arg in expr.args)
        if isinstance(left, frozenset) and isinstance(right, frozenset):
            return left | right
    if isinstance(expr, Call) and not evaluator.analysis.is_recursive(callee := expr.definition):
        if not expr.args:
            return _generators(callee.body, evaluator)
        if callee.span.source.builtin and callee.span.text == "Permutations":
            moved = evaluator.value(expr.args[0])
            if isinstance(moved, frozenset) and all(isinstance(v, ModelValue) for v in moved):
                return frozenset(Function({a: b, b: a}) for a, b in pairwise(ordered(moved)))
    return evaluator.value(expr)


def _is_permutation(value: Value) -> bool:
    return (
        isinstance(value, Function)
        and all(isinstance(key, ModelValue) for key in value)
        and set(value.mapping.values()) == set(value)
    )


def _classes(generators: list[Permutation]) -> tuple[tuple[Value, ...], ...]:
    class_of: dict[Value, frozenset[Value]] = {}
    for old, new in {pair for generator in generators for pair in generator.items()}:
        joined = class_of.get(old, frozenset([old])) | class_of.get(new, frozenset([new]))
        class_of.update(dict.fromkeys(joined, joined))
    return tuple(sorted(map(ordered, set(class_of.values())), key=sort_key))


def _closure(
    movable: list[Value], generators: list[Permutation]
) -> tuple[tuple[Value, ...], ...] | None:
    group = {tuple(movable)}
    useful: list[Permutation] = []
    for generator in generators:
        if tuple(generator.get(value, value) for value in movable) in group:
            continue
        useful.append(generator)
        pending = list(group)
        while pending:
            images = pending.pop()
            found = {tuple(step.get(value, value) for value in images) for step in useful} - group
            group |= found
            pending += found
            if len(group) > MAX_LISTED_GROUP:
                return None
    return tuple(sorted(group, key=sort_key))
