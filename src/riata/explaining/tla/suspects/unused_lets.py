"""The definitions in a `LET` that nothing uses. The model has none, so the text is parsed again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from riata.core.diagnostics import RiataError, Source, Span
from riata.frontend.syntax import read_module, tree


def unused_in_lets(source: Source) -> Iterator[tuple[str, Span, Span]]:
    """Each name, with its place and that of the body of its `LET`."""
    try:
        lets = [node for node in _nodes(read_module(source)) if isinstance(node, tree.Let)]
    except RiataError:
        return
    for let in lets:
        uses = Counter(node.name for node in _nodes(let) if isinstance(node, tree.Apply))
        for unit in let.units:
            if isinstance(unit, tree.Definition) and not uses[unit.name.name]:
                yield unit.name.name, unit.name.span, let.body.span


def _nodes(root: object) -> Iterator[object]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            pending += node
        elif is_dataclass(node) and not isinstance(node, Span):
            yield node
            pending += [getattr(node, field.name) for field in fields(node)]
