"""Let `CHOOSE`, `Guess` and `SetToSeq` give what another tool chose.

TLA+ does not say which element they give, and each tool has its own order. So a step that the spec
does not take with Riata's choices is tried again with other ones, the fewest changes first.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial

from riata.core.ir import Binder, Binds, Call, Effect, Expr, Model, Op, Operator
from riata.core.ir.rewrite import rewrite
from riata.core.values import Undefined, Value, ordered
from riata.semantics.library import Host
from riata.semantics.library.operands import listed_set

_Set = frozenset[Value]
_Changes = dict[Hashable, Value]
"""The element to take, by a `CHOOSE`'s set of candidates or by one use of a `Guess`."""


class Choices:
    """`model` makes whatever choices `attempts` has set up last."""

    def __init__(self, model: Model) -> None:
        self._original = model
        self._kept: _Changes = {}
        self._changes: _Changes = {}
        self._met: dict[Hashable, _Set] = {}
        self._uses: Counter[Expr] = Counter()
        self.model = rewrite(model, partial(self._opened, Effect.STATEFUL))

    def attempts(self) -> Iterator[None]:
        """Set up each combination of choices in turn. Solve the step once for each."""
        waiting: deque[Iterator[tuple[_Changes, int]]] = deque([iter([({}, 0)])])
        while waiting:
            for changes, settled in waiting.popleft():
                self._changes, self._met = changes, {}
                self.rewind()
                yield
                waiting.append(self._variations(changes, [*self._met.items()], settled))

    def _variations(
        self, changes: _Changes, met: list[tuple[Hashable, _Set]], settled: int
    ) -> Iterator[tuple[_Changes, int]]:
        """Only choices after the last changed one vary, so no combination comes twice."""
        for place, (key, candidates) in enumerate(met[settled:], settled + 1):
            usual = self._usual(key, candidates)
            for element in ordered(candidates - {usual}):
                yield changes | {key: element}, place

    def rewind(self) -> None:
        """Make the same choices again from the start."""
        self._uses.clear()

    def keep(self) -> None:
        """A `CHOOSE` that has fitted one step is likely to give the same in the next."""
        self._kept |= {key: item for key, item in self._changes.items() if type(key) is frozenset}

    def as_chosen(self) -> Model:
        """The model in which each `CHOOSE` gives what was kept."""
        self._changes = {}
        if not self._kept:
            return self._original
        return rewrite(self._original, partial(self._opened, Effect.PURE))

    def _opened(self, effect: Effect, _original: Expr, expr: Expr) -> Expr:
        """With an effect, no result is remembered from one attempt to the next."""

        def applied(name: str, function: Callable[[_Set], Value], among: Expr) -> Expr:
            def pure(candidates: Value) -> Value:
                return function(listed_set(candidates))

            def hosted(_host: Host, candidates: Value) -> Value:
                return pure(candidates)

            return Op(expr.span, Operator(name, 1, hosted if effect else pure, effect), (among,))

        match expr:
            case Binder(kind=Binds.CHOOSE) if all(bound.domain for bound in expr.bounds):
                return applied("Choose", self._choose, replace(expr, kind=Binds.FILTER))
            case Op() if expr.operator.name == "SetToSeq":
                return applied("Arrange", self._arrange, expr.args[0])
            case Call(definition=named) if effect and named.span.source.builtin:
                if named.span.text == "Guess":
                    return applied("Guess", partial(self._guess, expr), expr.args[-1])
        return expr

    def _choose(self, candidates: _Set) -> Value:
        return self._take(candidates, candidates)

    def _guess(self, call: Expr, candidates: _Set) -> Value:
        self._uses[call] += 1
        return self._take((call, self._uses[call], candidates), candidates)

    def _arrange(self, left: _Set) -> Value:
        items: list[Value] = []
        while left:
            items.append(self._choose(left))
            left -= {items[-1]}
        return tuple(items)

    def _take(self, key: Hashable, candidates: _Set) -> Value:
        if not candidates:
            raise Undefined("nothing-to-choose", "no element satisfies this CHOOSE")
        if len(candidates) > 1:
            self._met[key] = candidates
        return self._changes[key] if key in self._changes else self._usual(key, candidates)

    def _usual(self, key: Hashable, candidates: _Set) -> Value:
        return self._kept[key] if key in self._kept else ordered(candidates)[0]
