"""Lower expressions from tree-sitter's nodes to `tree`."""

from __future__ import annotations

from abc import ABC, abstractmethod

from tree_sitter import Node

from riata.core.diagnostics import RiataError, Span
from riata.core.ir import Binds
from riata.frontend.syntax import tree
from riata.frontend.syntax.layout import Layout
from riata.frontend.syntax.operators import APPLICATION, SYMBOLS
from riata.frontend.syntax.precedence import Row
from riata.frontend.syntax.source import integer_value, string_value, syntax_error

MAX_NESTING = 1_000
MAX_OPERATORS = 10_000
"""In a chain such as `a + b + c`, together with the chains around it. Each deepens the tree."""

_NUMBER_SETS = {"nat_number_set": "Nat", "int_number_set": "Int", "real_number_set": "Real"}
_SYMBOL_NODES = {"prefix_op_symbol", "infix_op_symbol", "postfix_op_symbol"}
_NAMES = {"identifier_ref", "boolean", "boolean_set", "string_set", "prev_func_val"}
_NAMES |= {*_NUMBER_SETS, *_SYMBOL_NODES}
_ROWS = {"bound_infix_op", "bound_prefix_op", "bound_postfix_op"}
_ROWS |= {"function_evaluation", "record_value"}
_BY_NAME = {symbol.name: symbol for symbol in SYMBOLS.values()}
_BASES = {"binary_number": 2, "octal_number": 8, "hex_number": 16}
_FORMS = {
    "finite_set_literal": "{,}",
    "tuple_literal": "<<,>>",
    "set_of_functions": "[S -> T]",
    "if_then_else": "IF",
    "step_expr_or_stutter": "[A]_v",
    "step_expr_no_stutter": "<<A>>_v",
}
_PUNCTUATION = {"langle_bracket", "rangle_bracket", "rangle_bracket_sub", "maps_to", "all_map_to"}
_PUNCTUATION |= {"case_box", "case_arrow", "set_in", "label_as"}
_QUANTIFIERS = {
    "forall": Binds.FORALL,
    "exists": Binds.EXISTS,
    "temporal_forall": Binds.TEMPORAL_FORALL,
    "temporal_exists": Binds.TEMPORAL_EXISTS,
}
_SELECTORS = {"langle_bracket": "<<", "rangle_bracket": ">>", "operator_args": "()"}


def _parts(node: Node) -> list[Node]:
    return [part for part in node.named_children if part.type not in _PUNCTUATION]


def _is_prefix_call(node: Node) -> bool:
    """Whether this is `~(a)`. The grammar may read that as a call even in `~(a) = b`."""
    return node.type == "bound_nonfix_op" and node.children[0].type == "prefix_op_symbol"


class Expressions(ABC):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._depth = self._operators = 0

    @abstractmethod
    def units(self, nodes: list[Node]) -> tuple[tree.Unit, ...]:
        """Lower the definitions of a `LET`."""

    def span(self, node: Node) -> Span:
        return self.layout.span(node.start_byte, node.end_byte)

    def name(self, node: Node) -> tree.Name:
        if node.type == "operator_declaration":
            [name] = node.children_by_field_name("name")
            return tree.Name(self.span(name), self.name(name).name, node.named_child_count - 1)
        span = self.span(node)
        return tree.Name(span, self._spelling(node, span))

    def names(self, nodes: list[Node]) -> tuple[tree.Name, ...]:
        return tuple([self.name(node) for node in nodes])

    def expr(self, node: Node) -> tree.Expr:
        kind = node.type
        if kind in _NAMES:
            span = self.span(node)
            return tree.Apply(span, self._spelling(node, span), (), span)
        outer = self._depth, self._operators
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._too_deep(node, f"is nested more than {MAX_NESTING:,} deep")
        expr = self._row(node) if kind in _ROWS or _is_prefix_call(node) else self._compound(node)
        self._depth, self._operators = outer
        return expr

    def binder(self, node: Node, kind: Binds, bounds: list[Node], body: Node) -> tree.Binder:
        lowered = tuple(self._bound(parts[:-1], parts[-1]) for parts in map(_parts, bounds))
        return tree.Binder(self.span(node), kind, lowered, self.expr(body))

    def _too_deep(self, node: Node, how: str) -> RiataError:
        start = self.span(node).start
        span = Span(self.layout.source, start, start + 1)
        help = "give parts of it names of their own"
        return syntax_error("too-deep", f"this expression {how}", span, help)

    def _spelling(self, node: Node, span: Span) -> str:
        kind = node.type
        if kind in _SYMBOL_NODES:
            return SYMBOLS[node.children[0].type].name
        return _NUMBER_SETS.get(kind) or span.text

    def _all(self, nodes: list[Node]) -> tuple[tree.Expr, ...]:
        return tuple([self.expr(node) for node in nodes])

    def _form(self, node: Node, name: str, args: list[Node]) -> tree.Apply:
        span = self.span(node)
        return tree.Apply(span, name, self._all(args), span)

    def _compound(self, node: Node) -> tree.Expr:
        kind, span, parts = node.type, self.span(node), _parts(node)
        if kind in _FORMS:
            return self._form(node, _FORMS[kind], parts)
        match kind:
            case "nat_number":
                return tree.Literal(span, integer_value(span.text, span))
            case "string":
                return tree.Literal(span, string_value(span))
            case "parentheses":
                return self.expr(parts[0])
            case "bound_op" | "bound_nonfix_op":
                return self._step(node)
            case "conj_list" | "disj_list":
                items = self._all([item.named_children[-1] for item in parts])
                span = Span(span.source, *self._extent_of_list(parts))
                return tree.Apply(span, "/\\" if kind == "conj_list" else "\\/", items, span)
            case "bounded_quantification":
                return self.binder(node, _QUANTIFIERS[parts[0].type], parts[1:-1], parts[-1])
            case "unbounded_quantification":
                bounds = (self._bound(parts[1:-1], None),)
                return tree.Binder(span, _QUANTIFIERS[parts[0].type], bounds, self.expr(parts[-1]))
            case "choose":
                bounds = (self._bound(parts[:1], parts[1] if len(parts) == 3 else None),)
                return tree.Binder(span, Binds.CHOOSE, bounds, self.expr(parts[-1]))
            case "set_filter":
                return self.binder(node, Binds.FILTER, parts[:1], parts[1])
            case "set_map":
                return self.binder(node, Binds.MAP, parts[1:], parts[0])
            case "function_literal":
                return self.binder(node, Binds.FUNCTION, parts[:-1], parts[-1])
            case "record_literal" | "set_of_records":
                fields, values = self.names(parts[::2]), self._all(parts[1::2])
                return tree.Record(span, fields, values, kind == "set_of_records")
            case "except":
                return tree.Except(span, self.expr(parts[0]), tuple(map(self._update, parts[1:])))
            case "let_in":
                return tree.Let(span, self.units(parts[:-1]), self.expr(parts[-1]))
            case "case":
                return self._form(node, "CASE", [part for arm in parts for part in _parts(arm)])
            case "fairness":
                return self._form(node, span.text[:3], parts)
            case "lambda":
                return tree.Lambda(span, self.names(parts[:-1]), self.expr(parts[-1]))
            case "label":
                name, params = self.name(parts[0]), self.names(parts[1:-1])
                return tree.Label(span, name, params, self.expr(parts[-1]))
            case "prefixed_op" | "subexpression":
                steps = [*parts[0].named_children, parts[1]]
                return tree.Path(span, tuple(map(self._step, steps)))
            case "real_number":
                reason = f"{span.text} is a real number, and only integers can be evaluated"
                return tree.Apply(span, "1.0", (tree.Literal(span, reason),), span)
            case _ if kind in _BASES:
                return tree.Literal(span, integer_value(span.text[2:], span, _BASES[kind]))
        raise syntax_error("syntax", f"`{span.text}` has a meaning only inside a proof", span)

    def _extent_of_list(self, items: list[Node]) -> tuple[int, int]:
        first, last = items[0].named_children[0], items[-1].named_children[-1]
        return self.span(first).start, self.span(last).end

    def _row(self, node: Node) -> tree.Expr:
        row = Row()
        self._feed(row, node)
        return row.result()

    def _feed(self, row: Row, node: Node) -> None:
        """Give `row` the operators and operands under `node`, in the order of the text."""
        kind = node.type
        if _is_prefix_call(node):
            symbol, operand = node.named_children
            row.prefix(SYMBOLS[symbol.children[0].type], self.span(symbol))
            row.operand(self.expr(operand), self.span(node))
            return
        if kind not in _ROWS:
            item = self.expr(node)
            if kind == "label" and isinstance(item, tree.Label):
                self._check_label(row, item, node)
            row.operand(item, self.span(node))
            return
        self._operators += 1
        if self._operators > MAX_OPERATORS:
            raise self._too_deep(node, f"chains more than {MAX_OPERATORS:,} operators")
        first, *rest = node.named_children
        if kind == "bound_prefix_op":
            row.prefix(SYMBOLS[first.type], self.span(first))
            self._feed(row, rest[0])
            return
        self._feed(row, first)
        if kind == "bound_infix_op":
            row.infix(SYMBOLS[rest[0].type], self.span(rest[0]))
            self._feed(row, rest[1])
        elif kind == "bound_postfix_op":
            row.postfix(SYMBOLS[rest[0].type], self.span(rest[0]))
        else:
            keys = (self._field(rest[0]),) if kind == "record_value" else self._all(rest)
            row.postfix(APPLICATION, self.layout.span(first.end_byte, node.end_byte), keys)

    def _check_label(self, row: Row, label: tree.Label, node: Node) -> None:
        body: tree.Expr = label
        while node.type == "label" and isinstance(body, tree.Label):
            node, body = node.named_children[-1], body.body
        if node.type in _ROWS and isinstance(body, tree.Apply) and body.name in _BY_NAME:
            is_prefix = body.head.start == body.span.start
            if not is_prefix:
                row.label(label, _BY_NAME[body.name])

    def _field(self, node: Node) -> tree.Literal:
        span = self.span(node)
        return tree.Literal(span, span.text)

    def _bound(self, intro: list[Node], domain: Node | None) -> tree.Bound:
        is_tuple = intro[0].type == "tuple_of_identifiers"
        names = self.names(_parts(intro[0]) if is_tuple else intro)
        return tree.Bound(names, domain and self.expr(domain), is_tuple)

    def _update(self, node: Node) -> tree.Update:
        specifier, value = node.named_children
        path: list[tree.Expr] = []
        for step in specifier.named_children:
            keys = step.named_children
            if step.type == "except_update_record_field":
                path.append(self._field(keys[0]))
            else:
                path.append(self._form(step, "<<,>>", keys) if keys[1:] else self.expr(keys[0]))
        return tree.Update(tuple(path), tree.Name(self.span(specifier), "@"), self.expr(value))

    def _step(self, node: Node) -> tree.Apply:
        """A name with its arguments, or a selector."""
        if node.type in ("subexpr_component", "subexpr_tree_nav"):
            node = node.children[0]
        span = self.span(node)
        if node.type in _SELECTORS:
            return self._form(node, _SELECTORS[node.type], node.named_children)
        if node.type in ("bound_op", "bound_nonfix_op"):
            head, *args = node.named_children
            name = self.name(head)
            return tree.Apply(span, name.name, self._all(args), name.span)
        return tree.Apply(span, self._spelling(node, span), (), span)
