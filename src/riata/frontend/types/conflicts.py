"""Judge what the nodes have collected, and word the conflicts in terms of TLA+."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, combinations

from riata.core.diagnostics import Diagnostic, Span, Stage
from riata.core.text import clipped, count
from riata.core.values import ModelValue, Value, ordered, show
from riata.frontend.syntax.spelling import did_you_mean
from riata.frontend.types import mixing
from riata.frontend.types.nodes import Form, Meeting, Node, Read, Shape

MAX_ERRORS = 20
_QUOTED = 70


def conflicts(
    roots: list[Node], declared: Mapping[str, Node], strict: bool, loose_records: bool
) -> Diagnostic | None:
    """The first, with the others as `further`. A generic node is judged by its copies."""
    used = [node for node in roots if not node.copied]
    for node in used if loose_records else ():
        node.stated |= {mixing.LOOSE_RECORDS}
    clashes = sorted(_clashes(used, strict), key=lambda clash: clash[0].time)
    mismatches = (
        _mismatch(one, other, meeting.site, _place(node, declared))
        for meeting, node, one, other in clashes
    )
    clashing = {node for _, node, _, _ in clashes}
    reads = _bad_reads([node for node in used if node not in clashing])
    found: dict[Span | None, Diagnostic] = {}
    for error in chain(mismatches, reads):
        if not (loose_records and error.code == "missing-field"):
            found.setdefault(error.span, error)
        if len(found) == MAX_ERRORS:
            break
    if not found:
        return _cycle(roots, strict)
    first, *further = found.values()
    return replace(first, further=tuple(further))


def _clashes(nodes: list[Node], strict: bool) -> Iterator[tuple[Meeting, Node, Shape, Shape]]:
    for node in nodes:
        if len(node.shapes) > 1 and (pair := _clash(node, strict)):
            one, other = pair
            meeting = node.met.get(frozenset((one.family, other.family)))
            yield meeting or Meeting(node.age, other.origin), node, one, other


def _clash(node: Node, strict: bool) -> tuple[Shape, Shape] | None:
    shapes = mixing.leading(node)
    for declared in node.shapes.values():
        if declared.declared and (other := _contradiction(node, declared, shapes, strict)):
            return declared, other
    if mixing.is_stated(node, shapes):
        return None
    pairs = [pair for pair in combinations(shapes, 2) if not mixing.may_mix(node, *pair)]
    return next((pair for pair in pairs if not mixing.is_stated(node, list(pair))), None)


def _contradiction(node: Node, declared: Shape, shapes: list[Shape], strict: bool) -> Shape | None:
    if declared not in shapes and not strict:
        return None
    for shape in shapes:
        if shape.form is declared.form is Form.VARIANT:
            if not declared.values.issuperset(shape.names):
                return shape
        elif shape.family != declared.family:
            return shape
    for shape in node.shapes.values() if strict else ():
        if shape.declared and shape.form is not declared.form:
            return shape
        if shape.form is Form.NONE and declared.form is not Form.STR:
            are_members = all(isinstance(value, ModelValue) for value in shape.values)
            if not (declared.form is Form.SORT and are_members):
                return shape
    return None


def _place(node: Node, declared: Mapping[str, Node]) -> str:
    """What it is of a variable or constant, as in "an element of `msgs`", if anything."""
    pending = [(each.find(), f"`{name}`") for name, each in declared.items()]
    seen = set()
    for each, text in pending:
        if each is node:
            return text
        if each not in seen:
            seen.add(each)
            for shape in each.shapes.values():
                for index, arg in enumerate(shape.args):
                    pending.append((arg.find(), _step(shape, index, text)))
    return ""


def _step(shape: Shape, index: int, whole: str) -> str:
    if shape.form is Form.SET:
        return f"an element of {whole}"
    if shape.form is Form.FUNCTION and index == 0:
        return f"an argument of {whole}"
    if shape.form in (Form.RECORD, Form.TUPLE, Form.VARIANT):
        what = {Form.RECORD: "field", Form.TUPLE: "element", Form.VARIANT: "the case"}[shape.form]
        return f"{what} {shape.names[index]} of {whole}"
    if shape.form is Form.OPERATOR and index < len(shape.names):
        return f"argument {index + 1} of {whole}"
    return f"a value of {whole}"


def _mismatch(one: Shape, other: Shape, site: Span, place: str) -> Diagnostic:
    if site.source.builtin:
        site = one.origin if other.origin.source.builtin else other.origin
    first, second, help = _described(one), _described(other), None
    if one.declared:
        message = f"{place or 'this'} is annotated as {first}, but is used as {second}"
    elif place:
        message = f"{place} cannot be both {first} and {second}"
        help = "if it may be either, state that in TypeOK with \\cup"
    else:
        message = f"{first} and {second} meet here, but they are different types"
    if one.form is other.form is Form.RECORD and not one.declared:
        help = "records with different fields need a field such as `type` that tells them apart"
    return _error("type-mismatch", message, site, (_source(one), _source(other)), help)


def _bad_reads(nodes: list[Node]) -> Iterator[Diagnostic]:
    for node in nodes:
        if node.reads and (shapes := mixing.leading(node)):
            for read in node.reads.values():
                if fault := _bad_read(node, read, shapes):
                    yield fault


def _bad_read(node: Node, read: Read, shapes: list[Shape]) -> Diagnostic | None:
    forms = {shape.form for shape in shapes}
    suited = {Form.FUNCTION, Form.EMPTY}
    if not isinstance(read.label, str):
        suited |= {Form.SEQ, Form.TEXT}
    if read.label is None:
        suited |= set(mixing.ROWS)
    if forms & suited or mixing.parts_read(node, read):
        return None
    what = f"field `{read.label}`" if isinstance(read.label, str) else f"element {read.label}"
    if (Form.RECORD if isinstance(read.label, str) else Form.TUPLE) not in forms:
        message = f"{_described(shapes[0])} has no {'DOMAIN' if read.label is None else what}"
        return _error("type-mismatch", message, read.origin, (_source(shapes[0]),))
    rows = mixing.candidates(node, read)
    if not rows:  # The tests around it never pass.
        return None
    known = " and ".join(sorted(_test(*test) for test in read.tests))
    message = f"there is no {what} here" + (f", where {known}" if known else "")
    notes = tuple(map(_source, {row.names: row for row in rows[::-1]}.values()))[::-1]
    help = did_you_mean(str(read.label), [str(name) for row in rows for name in row.names])
    return _error("missing-field", message, read.origin, notes[:5], help)


def _test(label: str | int, values: frozenset[Value], holds: bool) -> str:
    listed = " or ".join(map(show, ordered(values)))
    return f"`{label}` is {'' if holds else 'not '}{listed}"


def _cycle(roots: list[Node], strict: bool) -> Diagnostic | None:
    """A record or a union may hold its own type, as a tree does. Apalache allows neither."""
    done: set[Node] = set()
    trail: dict[Node, Shape] = {}

    def visit(node: Node) -> list[Shape]:
        if node in trail:
            return list(trail.values())[list(trail).index(node) :]
        if node in done or (not strict and (node.having(Form.RECORD) or _is_union(node))):
            return []
        for shape in node.shapes.values():
            trail[node] = shape
            for arg in shape.args:
                if found := visit(arg.find()):
                    return found
            del trail[node]
        done.add(node)
        return []

    for node in roots:
        if loop := visit(node):
            message = f"{_described(loop[0])} would have to contain values of its own type"
            notes = tuple(map(_source, loop[:5]))
            return _error("infinite-type", message, loop[-1].origin, notes)
    return None


def _is_union(node: Node) -> bool:
    return len(node.shapes) > 1 and len(mixing.leading(node)) > 1


def _described(shape: Shape) -> str:
    names = ", ".join(map(str, shape.names))
    match shape.form:
        case Form.RECORD:
            return f"a record [{names}]" if names else "a record without fields"
        case Form.TUPLE:
            return f"a tuple of {len(shape.names)}"
        case Form.OPERATOR:
            return f"an operator of {count(len(shape.names), 'argument')}"
        case Form.SORT:
            return f"a value of type {names}"
        case Form.VARIANT if names:
            return f"a variant {' | '.join(sorted(map(str, shape.values))) or names}"
        case Form.NONE:
            return show(ordered(shape.values)[0])
    return shape.form.value


def _source(shape: Shape) -> str:
    text = clipped(" ".join(shape.origin.text.split()), _QUOTED)
    return f"{_described(shape)}, from {shape.origin}\n  {'@type: ' * shape.declared}{text}"


def _error(
    code: str, message: str, span: Span, notes: tuple[str, ...], help: str | None = None
) -> Diagnostic:
    return Diagnostic(code, message, span, notes, help, Stage.TYPES)
