"""Infer each definition once, and give each of its uses a copy of its type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from riata.core import ir
from riata.core.diagnostics import Diagnostic, Span, Stage
from riata.core.values import ModelValue
from riata.frontend.types import making, mixing
from riata.frontend.types.annotations import Annotation, Annotations
from riata.frontend.types.narrowing import Fact, Facts, Narrowing, Tests, about, path
from riata.frontend.types.nodes import GENERIC, Form, Node, Read, Shape
from riata.frontend.types.signatures import library_name, signature
from riata.frontend.types.solver import Solver
from riata.frontend.types.survey import Survey, exclusion
from riata.frontend.types.terms import Kind


@dataclass(eq=False)
class Scheme:
    params: list[Node]
    result: Node
    level: int
    reads: dict[tuple[int, object], Read] = field(default_factory=dict)
    """Fields that the body reads of its parameters, by their place. Each call reads them of its
    own arguments, of which it may know more."""
    is_done: bool = False
    is_recursive: bool = False
    is_called: bool = False


class Definitions(ABC):
    def __init__(
        self, roots: Iterable[ir.Expr], open: Collection[ir.Definition], annotations: Annotations
    ) -> None:
        self.solver = Solver()
        self.narrowing = Narrowing(open)
        self.survey = Survey(roots, open, self.narrowing)
        self.nodes: dict[ir.Expr | ir.Variable | ir.Definition | ir.Local, Node] = {}
        self.sorts: dict[str, frozenset[ModelValue]] = {}
        """The sets of model values that constants name."""
        self.warnings: list[Diagnostic] = []
        self.schemes: dict[ir.Definition, Scheme] = {}
        self.facts: Facts = frozenset()
        self._open = open
        self._annotations = annotations
        self._owners: dict[Hashable, tuple[Scheme, int]] = {}

    @abstractmethod
    def expr(self, expr: ir.Expr) -> Node: ...

    @contextmanager
    def knowing(self, facts: Facts) -> Iterator[None]:
        outer, self.facts = self.facts, facts
        yield
        self.facts = outer

    def variable(self, variable: ir.Variable) -> Node:
        if variable not in self.nodes:
            node = self.nodes[variable] = self.solver.fresh()
            if annotation := self._annotations.before(variable.span):
                self._annotate([node], annotation, variable.span)
            self.solver.lower(node, 0)
        return self.nodes[variable]

    def scheme(self, definition: ir.Definition) -> Scheme:
        if definition not in self.schemes:
            with self.knowing(self.facts if definition.nested else frozenset()):
                self._define(definition)
        return self.schemes[definition]

    def _define(self, definition: ir.Definition) -> None:
        solver, span = self.solver, definition.span
        annotation = self._annotations.before(span)
        with solver.deeper():
            *params, result = parts = [solver.fresh() for _ in (*definition.params, span)]
            scheme = self.schemes[definition] = Scheme(params, result, solver.level)
            for place, param in enumerate(definition.params):
                self.nodes[param], self._owners[param] = params[place], (scheme, place)
            self.nodes[definition] = making.operator(solver, parts, span) if params else result
            general = annotation and self._annotate(parts[definition.hidden :], annotation, span)
            if definition in self._open and (annotation or definition not in self.survey.nones):
                solver.lower(self.nodes[definition], 0)
            else:
                self._meaning(definition, parts)
            for (place, _), read in scheme.reads.items() if scheme.is_recursive else ():
                solver.read(params[place], read)
        if annotation and general:
            self._check_generality(definition, annotation, general)
        solver.generalise(parts + [n for r in scheme.reads.values() for n in (r.key, r.value)])
        scheme.is_done = True
        if isinstance(definition.body, ir.Literal):
            self.name_sort(definition)

    def _meaning(self, definition: ir.Definition, parts: list[Node]) -> None:
        solver, body = self.solver, definition.body
        if type := signature(library_name(definition)):
            written = making.Written(solver, definition.span)
            for part, arg in zip(parts[::-1], type.args[::-1], strict=False):
                solver.unify(part, written.node(arg), definition.span)
        elif (none := self._none(definition)) is not None:
            self.nodes[body] = parts[-1]
            solver.unify(parts[-1], making.none(solver, none, definition.span), body.span)
        else:
            solver.unify(parts[-1], self.expr(body), body.span)

    def _none(self, definition: ir.Definition) -> str | ModelValue | None:
        """The "none" value that it names, if it does."""
        name, body = definition.name.rpartition("!")[2], definition.body
        if definition in self._open:
            return ModelValue(name)
        if isinstance(body, ir.Binder) and body.kind is ir.Binds.CHOOSE:
            bound, excluded = body.bounds[0], exclusion(body.body)
            if bound.domain is None and excluded and path(excluded[0]) is bound.local:
                self.expr(body)
                return ModelValue(name)
        if isinstance(body, ir.Literal) and isinstance(body.value, str) and mixing.means_none(name):
            return None if "_OF_" in body.value else body.value
        return None

    def _annotate(self, parts: list[Node], annotation: Annotation, name: Span) -> list[Node]:
        """Return the nodes of its type variables."""
        type, span = annotation
        written = making.Written(self.solver, span, declared=True)
        is_operator = len(parts) > 1 or type.kind is Kind.OPERATOR
        own = making.operator(self.solver, parts, name) if is_operator else parts[0]
        self.solver.unify(own, written.node(type), span)
        return list(written.variables.values())

    def _check_generality(
        self, definition: ir.Definition, annotation: Annotation, variables: list[Node]
    ) -> None:
        roots = {node.find() for node in variables}
        is_exact = len(roots) == len(variables) and not any(node.shapes for node in roots)
        if not (is_exact or definition.nested or annotation.span.source.builtin):
            message = f"this type is more general than the definition of `{definition.name}`"
            warning = Diagnostic("general-annotation", message, annotation.span, stage=Stage.TYPES)
            self.warnings.append(warning)

    def name_sort(self, constant: ir.Definition) -> None:
        """A set of model values is a type of its own, and not a choice of "none" values."""
        for shape in self.nodes[constant].having(Form.SET):
            element = shape.args[0].find()
            if members := mixing.model_values(element):
                self.sorts[constant.name] = members
                sort = self.solver.shaped(Shape(Form.MODEL, shape.origin, values=members))
                element.shapes = sort.shapes | {
                    key: each for key, each in element.shapes.items() if each.declared
                }

    def call(self, call: ir.Call) -> Node:
        args = [self.expr(arg) for arg in call.args]
        solver, scheme = self.solver, self.scheme(call.definition)
        scheme.is_called = True
        scheme.is_recursive |= not scheme.is_done
        copies: dict[Node, Node] = {}
        for param, arg, expr in zip(scheme.params, args, call.args, strict=True):
            solver.unify(solver.instance(param, copies, call.span), arg, expr.span)
        for (place, _), read in list(scheme.reads.items()) if scheme.is_done else ():
            read = solver.instance_of_read(read, copies, call.span)
            expr = call.args[place]
            self.read(args[place], path(expr), read, self.narrowing.passed(expr))
        return solver.instance(scheme.result, copies, call.span)

    def read(self, subject: Node, place: Hashable, read: Read, tests: Tests) -> None:
        """`place` is the path of the subject, and `tests` are those by which it was chosen."""
        solver = self.solver
        read = read._replace(tests=read.tests | tests | about(self.facts, place))
        if place not in self._owners or not isinstance(read.label, str):
            solver.read(subject, read)
            return
        scheme, index = self._owners[place]
        same = scheme.reads.setdefault((index, read.identity), read)
        for known, part in ((same.key, read.key), (same.value, read.value)):
            solver.unify(known, part, read.origin)
            solver.lower(part, scheme.level)

    def facts_of(self, bound: ir.Bound) -> Facts:
        tests = self.narrowing.passed(bound.domain, True) if bound.domain else ()
        return frozenset(Fact(bound.local, test) for test in tests)

    def finish(self) -> None:
        """Let a definition's own type show the fields that it reads, if each has one type."""
        self.solver.level = GENERIC  # What is added now makes no type less general.
        self.solver.settle()
        for scheme in self.schemes.values():
            for (place, _), read in scheme.reads.items():
                parts = mixing.parts_read(scheme.params[place], read)
                if not scheme.is_called or mixing.alike([read.value, *parts]):
                    self.solver.read(scheme.params[place], read)
                    self.solver.propagate()
        self.solver.settle()
