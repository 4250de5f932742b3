"""Unification, with generalisation by levels as in ML. It never fails: see `nodes`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations

from riata.core.diagnostics import Diagnostic, RiataError, Span, Stage
from riata.frontend.types import mixing
from riata.frontend.types.nodes import GENERIC, Form, Meeting, Node, Read, Shape

MAX_PARTS = 50_000
"""In the type of one definition. Each layer of definitions can double them."""


def _too_large(span: Span) -> RiataError:
    message = f"the type of this has more than {MAX_PARTS:,} parts"
    help = "a type doubles with each definition that uses the one before it twice"
    return RiataError(Diagnostic("type-too-large", message, span, help=help, stage=Stage.TYPES))


class Solver:
    def __init__(self) -> None:
        self.level = 0
        self.nodes: list[Node] = []
        self._changed: dict[Node, Span] = {}
        """Nodes whose shapes and reads are yet to be related to each other."""
        self._stating = False

    def fresh(self) -> Node:
        node = Node(self.level, len(self.nodes))
        self.nodes.append(node)
        return node

    def shaped(self, shape: Shape) -> Node:
        node = self.fresh()
        node.shapes[shape.form, shape.names, shape.tags] = shape
        return node

    def make(self, form: Form, origin: Span, *args: Node) -> Node:
        return self.shaped(Shape(form, origin, args))

    def read(self, subject: Node, read: Read) -> None:
        node = self.fresh()
        node.reads[read.identity] = read
        self.unify(subject, node, read.origin)

    def unify(self, one: Node, other: Node, site: Span) -> None:
        pending = [(one, other)]
        while pending:
            one, other = pending.pop()
            old, new = one.find(), other.find()
            if old is not new:
                if new.age < old.age:
                    old, new = new, old
                pending += self._merge(old, new, site)

    def unify_all(self, nodes: Iterable[Node], site: Span) -> Node:
        whole = self.fresh()
        for node in nodes:
            self.unify(whole, node, site)
        return whole

    def unite(self, one: Node, other: Node, site: Span) -> None:
        """Unify the sides of a stated union. Whatever meets here may mix from now on."""
        self.propagate()
        self._stating = True
        self.unify(one, other, site)
        self.propagate()
        self._stating = False

    def _merge(self, old: Node, new: Node, site: Span) -> list[tuple[Node, Node]]:
        """Return the pairs of parts that have to be unified in turn."""
        self.lower(old, new.level)
        self.lower(new, old.level)
        self._note_meeting(old, new, site)
        new.link = old
        size = len(old.shapes) + len(old.reads)
        pairs: list[tuple[Node, Node]] = []
        for key, shape in new.shapes.items():
            known = old.shapes.setdefault(key, shape)
            if known is not shape:
                old.shapes[key] = _both(known, shape)
                pairs += zip(known.args, shape.args, strict=True)
        for key, read in new.reads.items():
            same = old.reads.setdefault(key, read)
            pairs += ((same.key, read.key), (same.value, read.value))
        if len(old.shapes) + len(old.reads) > max(size, 1):
            self._changed[old] = site
        return pairs

    def _note_meeting(self, old: Node, new: Node, site: Span) -> None:
        # A union excuses what meets in it, and no conflict that one side had before.
        states = self._stating and not (mixing.clashes(old) or mixing.clashes(new))
        if new.stated:
            old.stated |= new.stated
        if new.met:
            old.met = new.met | old.met
        if states or (old.shapes and new.shapes and old.shapes.keys() != new.shapes.keys()):
            mine, theirs = ({each.family for each in node.shapes.values()} for node in (old, new))
            meeting = Meeting(len(self.nodes), site)
            old.met = {frozenset((a, b)): meeting for a in mine for b in theirs - mine} | old.met
            if states:
                old.stated |= mine | theirs | (set() if mine and theirs else {None})

    def lower(self, node: Node, level: int) -> None:
        node = node.find()
        if node.level > level:
            node.level = level
            for child in node.children():
                self.lower(child, level)

    def propagate(self) -> None:
        while self._changed:
            node, site = self._changed.popitem()
            self._relate_rows(node.find(), site)
            self._relate_functions(node.find(), site)
            for read in list(node.find().reads.values()):
                self._answer(node.find(), read)

    def _relate_rows(self, node: Node, site: Span) -> None:
        rows = node.having(*mixing.ROWS)
        for one, other in combinations(rows, 2):
            if one.family == other.family and not mixing.told_apart(one, other):
                self.unify_parts(one, other, site)

    def unify_parts(self, one: Shape, other: Shape, site: Span) -> None:
        for parts in zip(one.args, other.args, strict=True):
            self.unify(*parts, site)

    def _relate_functions(self, node: Node, site: Span) -> None:
        """Sequences, tuples and records are functions too."""
        wholes = node.having(Form.SEQ, Form.TEXT, Form.FUNCTION)
        if not wholes:
            return
        numbered = node.having(Form.SEQ, Form.TEXT, Form.TUPLE)
        others = numbered or node.having(Form.RECORD)
        values = [whole.args[-1] for whole in wholes] + [arg for row in others for arg in row.args]
        for function in node.having(Form.FUNCTION) if others else ():
            key = self.make(Form.INT if numbered else Form.STR, others[0].origin)
            self.unify(function.args[0], key, site)
        self.unify_all(values, site)

    def _answer(self, node: Node, read: Read) -> None:
        site = read.origin
        for function in node.having(Form.FUNCTION):
            self.unify(function.args[0], read.key, site)
            self.unify(function.args[1], read.value, site)
        if read.label is None:
            if numbered := node.having(Form.SEQ, Form.TEXT, Form.TUPLE):
                self.unify(read.key, self.make(Form.INT, numbered[0].origin), site)
            elif records := node.having(Form.RECORD):
                self.unify(read.key, self.make(Form.STR, records[0].origin), site)
            return
        sequences = node.having(Form.SEQ, Form.TEXT) if isinstance(read.label, int) else []
        for part in mixing.parts_read(node, read) + [each.args[0] for each in sequences]:
            self.unify(part, read.value, site)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """For the body of a definition."""
        self.level += 1
        yield
        self.propagate()
        self.level -= 1

    def generalise(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            node = node.find()
            if self.level < node.level < GENERIC:
                node.level = GENERIC
                self.generalise(node.children())

    def instance(self, node: Node, copies: dict[Node, Node], use: Span) -> Node:
        """A copy of what is generic in it. A place in the library becomes the place of its use."""
        node = node.find()
        if node.level != GENERIC:
            return node
        if node not in copies:
            if len(copies) > MAX_PARTS:
                raise _too_large(use)
            copy = copies[node] = self.fresh()
            node.copied, copy.stated, copy.met = True, node.stated, node.met
            for key, shape in node.shapes.items():
                args = tuple([self.instance(arg, copies, use) for arg in shape.args])
                copy.shapes[key] = shape._replace(args=args, origin=_visible(shape.origin, use))
            for key, read in node.reads.items():
                copy.reads[key] = self.instance_of_read(read, copies, use)
        return copies[node]

    def instance_of_read(self, read: Read, copies: dict[Node, Node], use: Span) -> Read:
        key, value = (self.instance(part, copies, use) for part in (read.key, read.value))
        return read._replace(key=key, value=value, origin=_visible(read.origin, use))

    def roots(self) -> list[Node]:
        return [node for node in self.nodes if node.link is None]

    def settle(self) -> None:
        """Once nothing more can be learnt, prefer one plain type to a union."""
        self.propagate()
        while True:
            roots = self.roots()
            for node in roots:
                if len(node.shapes) > 1 and node.link is None:
                    self._settle_tuples(node)
                    self._settle_rows(node)
                    self.propagate()
            if all(node.link is None for node in roots):
                return

    def _settle_tuples(self, node: Node) -> None:
        """Tuples of several lengths are sequences, unless they make a variant."""
        tuples = [shape for shape in mixing.leading(node) if shape.form is Form.TUPLE]
        lengths = {len(shape.args) for shape in tuples + node.having(Form.EMPTY)}
        if len(lengths) < 2 or any(shape.declared for shape in tuples):
            return
        is_variant = all(mixing.may_mix(node, *pair) for pair in combinations(tuples, 2))
        items = [arg for shape in tuples for arg in shape.args]
        if mixing.alike(items) or not (is_variant or mixing.is_stated(node, tuples)):
            site = tuples[-1].origin
            self.unify(node, self.make(Form.SEQ, site, self.fresh()), site)

    def _settle_rows(self, node: Node) -> None:
        """Records with the same fields are one type, unless a field's type turns on the tag."""
        kept: list[Shape] = []
        for row in node.having(*mixing.ROWS):
            for other in kept:
                if row.family == other.family and all(map(mixing.compatible, row.args, other.args)):
                    self.unify_parts(row, other, row.origin)
                    break
            else:
                kept.append(row)


def _both(known: Shape, other: Shape) -> Shape:
    """Two shapes of one family, as one."""
    if not (known.values or other.values or other.declared):
        return known
    first = other if other.declared and not known.declared else known
    if known.form is Form.INT and not (known.values and other.values):
        return other if known.values else first
    if known.form is Form.VARIANT and known.declared and other.declared:
        return known._replace(values=known.values & other.values)
    return first._replace(values=known.values | other.values)


def _visible(origin: Span, use: Span) -> Span:
    return use if origin.source.builtin else origin
