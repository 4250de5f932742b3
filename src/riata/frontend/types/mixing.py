"""Which shapes are views of one value, and which may stand beside each other."""

from __future__ import annotations

import re

from riata.core.values import ModelValue, Value
from riata.frontend.types.nodes import Form, Label, Node, Read, Shape

ROWS = (Form.RECORD, Form.TUPLE)
LOOSE_RECORDS = (Form.RECORD, ("...",))
"""Stated for an annotation in the old syntax, whose records may have any fields."""

_NONE = re.compile(
    r"(?i:none|nil|null|nothing|nobody|undef(ined)?|unknown|unset|empty|absent|missing|bot(tom)?"
    r"|defaultInitValue|n/a)|[Nn]ot?[A-Z_ -].*|NOT?_.*|[-_?⊥]?"
)
_SEQUENCES = {Form.SEQ, Form.FUNCTION, Form.TUPLE, Form.EMPTY}
_COVERS = {
    Form.REAL: {Form.INT},
    Form.SORT: {Form.MODEL},
    Form.SEQ: {Form.TEXT, Form.FUNCTION, Form.TUPLE, Form.EMPTY},
    Form.TEXT: {Form.FUNCTION, Form.TUPLE, Form.EMPTY},
    Form.FUNCTION: {Form.TUPLE, Form.RECORD, Form.EMPTY},
    Form.TUPLE: {Form.EMPTY},
    Form.RECORD: {Form.EMPTY},
}


def means_none(word: str) -> bool:
    """Whether a string, or the name of one, is a usual way to say "no value"."""
    return bool(_NONE.fullmatch(word))


def leading(node: Node) -> list[Shape]:
    """Its shapes, less "none" values and those that another shape says more exactly."""
    shapes, forms = node.find().shapes.values(), node.forms()
    covered = {Form.NONE}.union(*(_COVERS.get(form, ()) for form in forms))
    if forms & {Form.SEQ, Form.TEXT}:
        covered.discard(Form.RECORD)
    if is_text(node) and not forms & _SEQUENCES:
        covered.add(Form.TEXT)
    if any(shape.declared for shape in node.having(Form.STR)):
        covered.add(Form.MODEL)
    if Form.MODEL in forms and any(shape.values for shape in node.having(Form.INT)):
        covered.add(Form.INT)  # Only 0 or -1, beside a set of model values.
    return [shape for shape in shapes if shape.form not in covered]


def is_text(node: Node) -> bool:
    return Form.STR in node.forms() or any(isinstance(value, str) for value in nones(node))


def nones(node: Node) -> frozenset[Value]:
    return frozenset().union(*(shape.values for shape in node.having(Form.NONE)))


def model_values(node: Node) -> frozenset[ModelValue]:
    """Those of a node that is nothing but model values, whatever an annotation calls them."""
    if any(not (shape.declared and shape.form in (Form.SORT, Form.STR)) for shape in leading(node)):
        return frozenset()
    found = frozenset(value for value in nones(node) if isinstance(value, ModelValue))
    return found if found == nones(node) else frozenset()


def told_apart(one: Shape, other: Shape) -> bool:
    tags = dict(one.tags)
    return any(label in tags and tags[label].isdisjoint(values) for label, values in other.tags)


def may_mix(node: Node, one: Shape, other: Shape) -> bool:
    """Whether two of its leading shapes make a variant."""
    if one.family == other.family or one.form is other.form is Form.VARIANT:
        return True
    if one.form is not other.form or one.form not in ROWS:
        return False
    if told_apart(one, other):
        return True
    if one.form is Form.TUPLE:
        return False
    # A tag that is a parameter or a variable might be any.
    tagged = {label for label, _ in one.tags} ^ {label for label, _ in other.tags}
    is_tested = any(read.label is None for read in node.reads.values())
    return is_tested or LOOSE_RECORDS in node.stated or bool(tagged & {*one.names} & {*other.names})


def is_stated(node: Node, shapes: list[Shape]) -> bool:
    """Whether a union in the style of `TypeOK` lists these shapes."""
    others = {shape.family for shape in shapes} - node.stated
    return len(others) <= (None in node.stated)


def clashes(node: Node) -> bool:
    """Whether it has shapes of different forms, and no stated union that allows it."""
    shapes = leading(node)
    return len({shape.form for shape in shapes}) > 1 and not is_stated(node, shapes)


def candidates(node: Node, read: Read) -> list[Shape]:
    """The records or tuples that it may be where it is read."""
    rows = node.having(Form.TUPLE if isinstance(read.label, int) else Form.RECORD)
    if not read.tests:
        return rows
    changed = {other.label for other in node.find().reads.values() if other.writes}

    def passes(label: Label, values: frozenset[Value]) -> bool:
        for test in read.tests:
            if test.label == label:
                values = values & test.values if test.holds else values - test.values
        return bool(values) or label in changed

    return [row for row in rows if all(passes(*tag) for tag in row.tags)]


def parts_read(node: Node, read: Read) -> list[Node]:
    rows = [row for row in candidates(node, read) if read.label in row.names]
    return [row.args[row.names.index(read.label)] for row in rows]


def compatible(one: Node, other: Node, assumed: set[tuple[Node, Node]] | None = None) -> bool:
    """Whether unifying them would plainly be no conflict."""
    pair = one.find(), other.find()
    assumed = set() if assumed is None else assumed
    if pair[0] is pair[1] or pair in assumed:
        return True
    assumed.add(pair)
    mine, theirs = ({shape.family: shape for shape in leading(node)} for node in pair)
    forms = {form for form, _ in (*mine, *theirs)}
    if Form.EMPTY in forms and forms <= _SEQUENCES | {Form.TEXT}:
        return True
    if not (mine.keys() <= theirs.keys() or theirs.keys() <= mine.keys()):
        return False
    return all(
        compatible(*parts, assumed)
        for family in mine.keys() & theirs.keys()
        for parts in zip(mine[family].args, theirs[family].args, strict=True)
    )


def best_known(nodes: list[Node]) -> Node:
    return max(nodes, key=lambda node: len(leading(node)))


def alike(nodes: list[Node]) -> bool:
    """Whether they are all compatible with the one of which most is known."""
    best = best_known(nodes)
    return all(compatible(best, node) for node in nodes)
