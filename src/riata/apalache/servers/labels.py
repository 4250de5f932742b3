"""The labels in a transition or an invariant, by which a client knows it.

A label means nothing, so the IR has none. A formula has those whose text holds one of its nodes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass

from riata.core.diagnostics import Source, Span
from riata.core.ir import Expr, reachable
from riata.frontend.syntax import read_module, tree

_IN_QUINT = "__label_"
"""Quint has no labels, so a definition with this prefix stands for one."""


class Labels:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._labelled = {
            source: list(_labelled(read_module(source)))
            for source in sources
            if not source.builtin and ("::" in source.text or _IN_QUINT in source.text)
        }

    def of(self, formula: Expr) -> list[str]:
        spans = (expr.span for expr in reachable(formula))
        found = {
            name
            for span in spans
            for name, body in self._labelled.get(span.source, ())
            if body.start <= span.start and span.end <= body.end
        }
        return sorted(found)


def _labelled(module: tree.Module) -> Iterator[tuple[str, Span]]:
    pending: list[object] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, tree.Label):
            yield node.name.name, node.body.span
        elif isinstance(node, tree.Let):
            names = (unit.name.name for unit in node.units if isinstance(unit, tree.Definition))
            labels = (name for name in names if name.startswith(_IN_QUINT))
            yield from ((name.removeprefix(_IN_QUINT), node.body.span) for name in labels)
        if isinstance(node, tuple):
            pending += node
        elif is_dataclass(node) and not isinstance(node, Span):
            pending += [getattr(node, each.name) for each in fields(node)]
