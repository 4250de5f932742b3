"""The C of a model, which is kept on disk so that a second run need not generate it again."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from enum import Enum
from typing import Any

from riata.core.cache import Cache, code_stamp, key_of
from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.core.ir import Call, Definition, Expr, Literal, Operator
from riata.core.values import show
from riata.engines.common.branches import branches_of
from riata.engines.common.job import Group, Job
from riata.engines.compiled.heap import Heap
from riata.engines.compiled.lowering import Lowered
from riata.semantics.library import OPERATORS

_PACKAGES = ("core", "semantics", "engines")
"""Those whose code can change the C."""


@dataclass(frozen=True)
class Program:
    """A model as C, and what the numbers in it mean."""

    source: str
    constants: int
    sites: list[Span]
    """The places that may warn, or that remember results."""
    actions: list[Definition | None]
    branches: list[Expr]
    host_operations: list[Operator | Call]
    """What `rt_host` asks for: an operator, or a constant that replay must agree on."""


class _Outline:
    """Numbers all that some formulas are made of, and writes it down without its places."""

    def __init__(self, roots: Sequence[object]) -> None:
        self.nodes: list[Any] = []
        self.numbers: dict[object, int] = {}
        rows = [self._written(tuple(roots))]
        for node in self.nodes:
            if type(node) is Literal:
                rows.append(show(node.value))
            else:
                fields = [getattr(node, name) for name in node.__slots__ if name != "span"]
                rows.append((type(node).__name__, *map(self._written, fields)))
        self.text = repr(rows)

    def _written(self, field: Any) -> object:
        if (number := self.numbers.get(field)) is not None:
            return [number]
        if type(field) is tuple:
            return tuple(map(self._written, field))
        if type(field) is frozenset:
            return sorted(variable.index for variable in field)
        if isinstance(field, Operator | Enum):
            return field.name
        if field is None or isinstance(field, str | int):
            return field
        self.numbers[field] = len(self.nodes)
        self.nodes.append(field)
        return [len(self.nodes) - 1]

    def stored(self, program: Program) -> tuple[object, ...]:
        number = self.numbers.__getitem__
        owners = {id(it.span): at for it, at in self.numbers.items() if hasattr(it, "span")}
        return (
            program.source,
            program.constants,
            [owners[id(span)] for span in program.sites],
            [action and number(action) for action in program.actions],
            list(map(number, program.branches)),
            [it.name if isinstance(it, Operator) else number(it) for it in program.host_operations],
        )

    def restored(self, stored: tuple[Any, ...]) -> Program:
        nodes, (source, constants, sites, actions, branches, operations) = self.nodes, stored
        return Program(
            source,
            constants,
            [nodes[at].span for at in sites],
            [None if at is None else nodes[at] for at in actions],
            [nodes[at] for at in branches],
            [OPERATORS[it] if isinstance(it, str) else nodes[it] for it in operations],
        )


def program_of(job: Job, lowered: Lowered, heap: Heap) -> Program:
    """The C names values by their words, so it is used again only if each gets the same one."""
    model, cache = job.model, Cache("models")
    branches = branches_of(job.evaluator.action_tree) if model.next else ()
    pieces = [(piece.formula.group, piece.expr) for piece in lowered.pieces]
    outline = _Outline([*model.variables, *model.instance_variables, *pieces, *branches])
    texts = [source.text for source in model.sources]
    key = key_of("program", code_stamp(*_PACKAGES), outline.text, *texts)
    if content := cache.read(key):
        nodes, stored = pickle.loads(content)
        if heap.restore(nodes):
            return outline.restored(stored)
    with heap.noting() as nodes:
        program = _generated(job, lowered, branches, heap)
    cache.write(key, pickle.dumps((nodes, outline.stored(program))))
    return program


def _generated(job: Job, lowered: Lowered, branches: Sequence[Expr], heap: Heap) -> Program:
    from riata.engines.compiled.codegen.generator import Generator

    generator = Generator(job.evaluator, heap.word)
    generator.note_branches(branches)
    for formula, expr, _ in lowered.pieces:
        if formula.group in (Group.INIT, Group.NEXT):
            generator.add_relation(expr, initial=formula.group is Group.INIT)
        elif formula.group is Group.VIEW:
            generator.add_value(expr)
        else:
            generator.add_test(expr)
    return generator.program()
