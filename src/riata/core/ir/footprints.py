"""The parts of the state that each action of the action tree may read and write."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from riata.core.ir.action_tree import ActionTree, Form, Node
from riata.core.ir.facts import Analysis
from riata.core.ir.nodes import (
    Binder,
    Call,
    Definition,
    Enabled,
    Except,
    Expr,
    Lambda,
    Literal,
    Local,
    Mapped,
    Op,
    Ref,
    Var,
    Variable,
    children,
)
from riata.core.values import show


class Path(NamedTuple):
    """A variable, or a part of it such as `log[i]`. A key of `None` may be any."""

    variable: Variable
    keys: tuple[Expr | None, ...] = ()

    def __str__(self) -> str:
        return self.variable.name + "".join(map(_key_text, self.keys))


class Footprint(NamedTuple):
    """Upper bounds. A variable that is left unchanged is neither read nor written."""

    reads: frozenset[Path] = frozenset()
    writes: frozenset[Path] = frozenset()


def footprints(tree: ActionTree) -> dict[Definition, Footprint]:
    """For each of the tree's actions. It includes the guards and conjuncts that it shares."""
    paths = _Paths(tree.analysis)
    found: dict[Definition, list[Footprint]] = {action: [] for action in tree.actions}

    def visit(node: Node, name: Definition | None, shared: Footprint) -> None:
        if not node.branches:
            if name:
                found[name].append(_joined([shared, paths.of(node.expr)]))
            return
        if node.form is Form.CALL:
            outer = _joined([shared, *map(paths.of, children(node.expr))])
            name, shared = node.definition, paths.renamed(outer, {}, keep_free=False)
        else:
            followed = [part.expr for part in node.branches]
            beside = [each for each in children(node.expr) if each not in followed]
            shared = _joined([shared, *map(paths.of, beside)])
        for part in node.branches:
            visit(part, name, shared)

    visit(tree.root, None, Footprint())
    return {action: _joined(parts) for action, parts in found.items()}


def outermost(paths: Iterable[Path]) -> list[str]:
    """As text, in the order of the variables, without those that are part of another."""
    ordered = sorted(paths, key=lambda path: (path.variable.index, str(path)))
    texts = dict.fromkeys(map(str, ordered))
    return [
        text
        for text in texts
        if not any(text.startswith((f"{other}[", f"{other}.")) for other in texts)
    ]


class _Paths:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._known: dict[Expr, Footprint] = {}

    def of(self, expr: Expr) -> Footprint:
        if expr not in self._known:
            self._known[expr] = self._compute(expr)
        return self._known[expr]

    def _compute(self, expr: Expr) -> Footprint:
        if path := _path(expr):
            keys = [self.of(key) for key in path.keys if key]
            return _joined([Footprint(reads=frozenset([path])), *keys])
        match expr:
            case Op() if expr.operator.name == "UNCHANGED":
                return Footprint()
            case Op() if expr.operator.name == "=" and (update := self._update(*expr.args)):
                return update
            case Op() if expr.operator.name == "'":
                return self._primed(expr.args[0])
            case Enabled():
                return Footprint(_whole(self._analysis[expr].reads))
            case Call():
                return self._of_call(expr)
        inner = _joined(map(self.of, children(expr)))
        if isinstance(expr, Binder):
            bound = [name for each in expr.bounds for name in (each.local, *each.parts)]
            return self.renamed(inner, dict.fromkeys(bound))
        return (
            self.renamed(inner, dict.fromkeys(expr.params)) if isinstance(expr, Lambda) else inner
        )

    def _primed(self, expr: Expr) -> Footprint:
        return Footprint(writes=_whole(self._analysis[expr].reads))

    def _update(self, left: Expr, right: Expr) -> Footprint | None:
        """Of `v' = v` or `v' = [v EXCEPT ...]`."""
        if not (isinstance(left, Op) and left.operator.name == "'"):
            return None
        updates = []
        while isinstance(right, Except):
            updates.append(right)
            right = right.base
        whole = _path(right)
        if not whole or whole.keys or _path(left.args[0]) != whole:
            return None
        parts = []
        for update in updates:
            place = frozenset([Path(whole.variable, update.path)])
            reads_old = update.old in self._analysis[update.value].free
            parts += [Footprint(place if reads_old else frozenset(), place)]
            parts += map(self.of, (*update.path, update.value))
        return _joined(parts)

    def _of_call(self, call: Call) -> Footprint:
        callee, facts = call.definition, self._analysis[call]
        if self._analysis.is_recursive(callee) or any(param.arity for param in callee.params):
            return Footprint(_whole(facts.reads), _whole(facts.reads_next))
        given = dict(zip(callee.params, call.args, strict=True))
        primed = [self._primed(given[p]) for p in self._analysis[callee.body].primed if p in given]
        return _joined(
            [self.renamed(self.of(callee.body), given), *map(self.of, call.args), *primed]
        )

    def renamed(
        self, footprint: Footprint, given: Mapping[Local, Expr | None], keep_free: bool = True
    ) -> Footprint:
        """As it reads outside the scope of the `given` locals, or else of all locals."""

        def key_outside(key: Expr | None) -> Expr | None:
            if isinstance(key, Ref) and not key.args and key.local in given:
                return given[key.local]
            free = self._analysis[key].free if key else frozenset()
            return None if free & given.keys() or (free and not keep_free) else key

        def outside(paths: frozenset[Path]) -> frozenset[Path]:
            return frozenset(Path(p.variable, tuple(map(key_outside, p.keys))) for p in paths)

        return Footprint(outside(footprint.reads), outside(footprint.writes))


def _path(expr: Expr) -> Path | None:
    if isinstance(expr, Var):
        return Path(expr.variable)
    if isinstance(expr, Mapped):
        return _path(expr.expr)
    if isinstance(expr, Op) and expr.operator.name == "f[x]" and (outer := _path(expr.args[0])):
        return Path(outer.variable, (*outer.keys, expr.args[1]))
    return None


def _whole(variables: Iterable[Variable]) -> frozenset[Path]:
    return frozenset(map(Path, variables))


def _joined(parts: Iterable[Footprint]) -> Footprint:
    reads: set[Path] = set()
    writes: set[Path] = set()
    for part in parts:
        reads |= part.reads
        writes |= part.writes
    return Footprint(frozenset(reads), frozenset(writes))


def _key_text(key: Expr | None) -> str:
    if isinstance(key, Literal):
        is_field = isinstance(key.value, str) and key.value.isidentifier()
        return f".{key.value}" if is_field else f"[{show(key.value)}]"
    return f"[{' '.join(key.span.text.split())}]" if key else "[_]"
