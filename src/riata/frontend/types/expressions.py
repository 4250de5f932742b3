"""The typing rule of each construct."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from riata.core import ir
from riata.core.diagnostics import Span
from riata.frontend.types import making, mixing
from riata.frontend.types.definitions import Definitions
from riata.frontend.types.narrowing import Tests, path
from riata.frontend.types.nodes import Form, Label, Node, Read, Shape, Tags
from riata.frontend.types.signatures import library_name, signature, takes_tag
from riata.frontend.types.terms import Type


class Expressions(Definitions):
    def expr(self, expr: ir.Expr) -> Node:
        node = self.nodes[expr] = self._rule(expr)
        return node

    def _rule(self, expr: ir.Expr) -> Node:
        solver, span = self.solver, expr.span
        match expr:
            case ir.Op():
                return self._op(expr)
            case ir.Literal():
                return making.of_value(solver, expr.value, span)
            case ir.Var():
                return self.variable(expr.variable)
            case ir.Mapped():
                return self.expr(expr.expr)
            case ir.Ref():
                if not expr.args:
                    return self.nodes[expr.local]
                parts = [*map(self.expr, expr.args), solver.fresh()]
                solver.unify(self.nodes[expr.local], making.operator(solver, parts, span), span)
                return parts[-1]
            case ir.Call():
                return self._call(expr)
            case ir.Lambda():
                params = [self._bind(param, solver.fresh()) for param in expr.params]
                return making.operator(solver, [*params, self.expr(expr.body)], span)
            case ir.Let():
                return self._let(expr)
            case ir.Binder():
                return self._binder(expr)
            case ir.Record():
                return self._row(Form.RECORD, expr.names, expr.values, expr.is_set, span)
            case ir.Except():
                return self._except(expr)
            case ir.Enabled():
                return self.formula(expr.action, span)
            case ir.Fairness():
                self.expr(expr.subscript)
                return self.formula(expr.action, span)

    def formula(self, expr: ir.Expr, user: Span) -> Node:
        self._expect(expr, self.solver.make(Form.BOOL, user))
        return self.solver.make(Form.BOOL, user)

    def _expect(self, expr: ir.Expr, wanted: Node) -> None:
        """A "none" value may stand beside any type, but it is itself no number or set."""
        node = self.expr(expr)
        is_none = node.forms() == {Form.NONE} and self.narrowing.literal(expr) is not None
        if is_none and mixing.leading(wanted):
            node = self.solver.make(Form.STR if mixing.is_text(node) else Form.MODEL, expr.span)
        self.solver.unify(wanted, node, expr.span)

    def _element(self, expr: ir.Expr, user: Span) -> Node:
        element = self.solver.fresh()
        self._expect(expr, self.solver.make(Form.SET, user, element))
        return element

    def _bind(self, local: ir.Local, node: Node) -> Node:
        self.nodes[local] = node
        return node

    def _let(self, let: ir.Let) -> Node:
        for definition in let.definitions:  # A model may have this `LET` in several scopes.
            self.schemes.pop(definition, None)
        for definition in let.definitions:
            self.scheme(definition)
        return self.expr(let.body)

    def _call(self, call: ir.Call) -> Node:
        name = library_name(call.definition)
        tag = self.narrowing.literal(call.args[0]) if takes_tag(name) else None
        if isinstance(tag, str) and (type := signature(name, tag)):
            return self._apply(type, call)
        if takes_tag(name):  # Nothing is known of a tag that is computed.
            for arg in call.args:
                self.expr(arg)
            return self.solver.fresh()
        return self.call(call)

    def _apply(self, type: Type, use: ir.Op | ir.Call) -> Node:
        written = making.Written(self.solver, use.span)
        *params, result = map(written.node, type.args)
        for arg, param, declared in zip(use.args, params, type.args, strict=False):
            if declared.name in written.variables:
                self.solver.unify(param, self.expr(arg), use.span)
            else:
                self._expect(arg, param)
        return result

    def _op(self, op: ir.Op) -> Node:
        solver, span, args, name = self.solver, op.span, op.args, op.operator.name
        match name:
            case "/\\" | "\\/" | "=>":
                return self._connective(op)
            case "IF" | "CASE":
                return self._branches(op)
            case "{,}":
                return solver.make(Form.SET, span, solver.unify_all(map(self.expr, args), span))
            case "<<,>>" if not args:
                return solver.make(Form.EMPTY, span)
            case "<<,>>" | "\\X":
                return self._row(Form.TUPLE, making.places(len(args)), args, name == "\\X", span)
            case "f[x]":
                tests = self.narrowing.passed(args[0])
                return self._part(self.expr(args[0]), path(args[0]), args[1], tests, span)
            case "DOMAIN":
                read = Read(None, solver.fresh(), solver.fresh(), span)
                solver.read(self.expr(args[0]), read)
                return solver.make(Form.SET, span, read.key)
            case "\\cup" if op in self.survey.stated:
                left, right = (self._element(arg, span) for arg in args)
                solver.unite(left, right, span)
                return solver.make(Form.SET, span, left)
            case "@@":
                return self._merge(op)
            case "Refuse" if span.text[:1].isdigit():
                return solver.make(Form.REAL, span)
        type = signature(name)
        assert type, f"the operator {name} has no type"
        return self._apply(type, op)

    def _connective(self, op: ir.Op) -> Node:
        with self.knowing(self.facts):
            for arg in op.args:
                self.formula(arg, op.span)
                if arg is not op.args[-1]:
                    self.facts |= self.narrowing.known(arg, op.operator.name != "\\/")
        return self.solver.make(Form.BOOL, op.span)

    def _branches(self, op: ir.Op) -> Node:
        """The arguments are guards and values in turn. A last one without a guard is the rest."""
        result, otherwise = self.solver.fresh(), self.facts
        for guard, value in zip(op.args[::2], op.args[1::2], strict=False):
            self.formula(guard, op.span)
            with self.knowing(self.facts | self.narrowing.known(guard, True)):
                self.solver.unify(result, self.expr(value), value.span)
            otherwise |= self.narrowing.known(guard, False)
        if len(op.args) % 2:
            with self.knowing(otherwise):
                self.solver.unify(result, self.expr(op.args[-1]), op.args[-1].span)
        return result

    def _row(
        self,
        form: Form,
        labels: tuple[Label, ...],
        values: Sequence[ir.Expr],
        is_set: bool,
        span: Span,
    ) -> Node:
        parts = tuple(self._element(v, span) if is_set else self.expr(v) for v in values)
        tags: Tags = frozenset(
            (label, found)
            for label, value in zip(labels, values, strict=True)
            if self.survey.discriminates(label) and (found := self.narrowing.tags(value, is_set))
        )
        row = self.solver.shaped(Shape(form, span, parts, labels, tags))
        return self.solver.make(Form.SET, span, row) if is_set else row

    def _part(
        self,
        whole: Node,
        place: Hashable,
        key: ir.Expr,
        tests: Tests,
        span: Span,
        writes: bool = False,
    ) -> Node:
        solver = self.solver
        index, value, label = self.expr(key), solver.fresh(), self.narrowing.label(key)
        if label is None:
            solver.unify(whole, solver.make(Form.FUNCTION, span, index, value), span)
        else:
            self.read(whole, place, Read(label, index, value, span, writes=writes), tests)
        return value

    def _except(self, update: ir.Except) -> Node:
        part = whole = self.expr(update.base)
        place = path(update.base)
        for key in update.path:
            part = self._part(part, place, key, frozenset(), key.span, writes=True)
            place = ("f[x]", place, path(key))
        self._bind(update.old, part)
        self.solver.unify(part, self.expr(update.value), update.value.span)
        return whole

    def _merge(self, op: ir.Op) -> Node:
        """`@@` joins two functions of one type, or gives a record more fields."""
        solver, span = self.solver, op.span
        sides = [self.expr(arg) for arg in op.args]
        solver.propagate()
        if not any(side.forms() == {Form.RECORD} for side in sides):
            function = solver.make(Form.FUNCTION, span, solver.fresh(), solver.fresh())
            return solver.unify_all([function, *sides], span)
        left, right = map(self._fields, op.args)
        if left is None or right is None:
            return solver.fresh()
        fields = right | left
        names = tuple(sorted(fields, key=str))
        return solver.shaped(Shape(Form.RECORD, span, tuple(fields[name] for name in names), names))

    def _fields(self, expr: ir.Expr) -> dict[Label, Node] | None:
        """Those of an expression that has been inferred, if it has just one choice of them."""
        if isinstance(expr, ir.Op) and expr.operator.name == ":>":
            label = self.narrowing.label(expr.args[0])
            return {label: self.nodes[expr.args[1]]} if isinstance(label, str) else None
        shapes = mixing.leading(self.nodes[expr])
        if len({shape.family for shape in shapes}) == 1 and shapes[0].form is Form.RECORD:
            return dict(zip(shapes[0].names, shapes[0].args, strict=True))
        return None

    def _binder(self, binder: ir.Binder) -> Node:
        solver, span = self.solver, binder.span
        bound = [self._bound(each, span) for each in binder.bounds]
        with self.knowing(self.facts.union(*map(self.facts_of, binder.bounds))):
            if binder.kind is ir.Binds.MAP:
                return solver.make(Form.SET, span, self.expr(binder.body))
            if binder.kind is ir.Binds.FUNCTION:
                key = bound[0] if len(bound) == 1 else self._tuple(bound, span)
                return solver.make(Form.FUNCTION, span, key, self.expr(binder.body))
            truth = self.formula(binder.body, span)
        if binder.kind is ir.Binds.FILTER:
            return solver.make(Form.SET, span, bound[0])
        return bound[0] if binder.kind is ir.Binds.CHOOSE else truth

    def _bound(self, bound: ir.Bound, span: Span) -> Node:
        node = self._element(bound.domain, span) if bound.domain else self.solver.fresh()
        if bound.parts:
            parts = [self._bind(part, self.solver.fresh()) for part in bound.parts]
            self.solver.unify(node, self._tuple(parts, span), span)
        return self._bind(bound.local, node)

    def _tuple(self, parts: list[Node], span: Span) -> Node:
        return self.solver.shaped(Shape(Form.TUPLE, span, tuple(parts), making.places(len(parts))))
