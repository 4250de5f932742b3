"""Lower the units of a module from tree-sitter's nodes to `tree`. Proofs are dropped here."""

from __future__ import annotations

from contextlib import suppress

from tree_sitter import Node

from riata.core.diagnostics import RiataError, Source, Span
from riata.core.ir import Binds
from riata.frontend.syntax import grammar, tree
from riata.frontend.syntax.expressions import Expressions
from riata.frontend.syntax.layout import HEADER, lay_out
from riata.frontend.syntax.source import syntax_error

_DECLARATIONS = {
    "constant_declaration": "CONSTANT",
    "variable_declaration": "VARIABLE",
    "recursive_declaration": "RECURSIVE",
}
_AROUND_A_CONCLUSION = {"assume_prove", "bounded_quantification", "unbounded_quantification"}
_AROUND_A_CONCLUSION |= {"parentheses", "conj_list", "conj_item"}


def read_module(source: Source, start: int = 0, without: Span | None = None) -> tree.Module:
    """The first module of the source from `start` on, read as if `without` were blank."""
    header = HEADER.search(source.text, start)
    if header is None:
        raise syntax_error(
            "no-module",
            "this file has no module header",
            Span(source, 0, 0),
            "a module starts with  ---- MODULE Name ----  and ends with  ====",
        )
    layout = lay_out(source, header.start(), without)
    return Units(layout).module(grammar.parse(layout))


class Units(Expressions):
    def module(self, node: Node) -> tree.Module:
        _, name, _, *rest = node.named_children
        extends = rest[0].named_children if rest[0].type == "extends" else []
        return tree.Module(
            self.name(name), self.names(extends), self.units(rest), self.span(node).end
        )

    def units(self, nodes: list[Node]) -> tuple[tree.Unit, ...]:
        return tuple(unit for node in nodes if (unit := self._unit(node)))

    def _unit(self, node: Node, local: bool = False) -> tree.Unit | None:
        parts = node.named_children
        match node.type:
            case "operator_definition":
                name, params = self._heading(node)
                return tree.Definition(name, params, self.expr(parts[-1]), local=local)
            case "function_definition":
                body = self.binder(node, Binds.FUNCTION, parts[1:-2], parts[-1])
                return tree.Definition(self.name(parts[0]), (), body, True, local)
            case "local_definition":
                return self._unit(parts[0], local=True)
            case "instance":
                return self._instance(node, None, (), local)
            case "module_definition":
                return self._instance(parts[-1], *self._heading(node), local)
            case "assumption" | "theorem":
                return self._statement(node)
            case "module":
                return self.module(node)
            case kind if kind in _DECLARATIONS:
                return tree.Declaration(_DECLARATIONS[kind], self.names(parts))
            case "use_or_hide" if node.children[0].type == "HIDE":
                self._check_hidden(parts[0])
        return None  # A separating line, or USE or HIDE.

    def _check_hidden(self, body: Node) -> None:
        lists = (part for part in body.named_children if part.type == "use_body_expr")
        for fact in (fact for facts in lists for fact in facts.named_children):
            if fact.type not in ("identifier_ref", "prefixed_op", "module_ref"):
                message = "only the name of a theorem or of an assumption can be hidden"
                raise syntax_error("syntax", message, self.span(fact))

    def _heading(self, node: Node) -> tuple[tree.Name, tuple[tree.Name, ...]]:
        [name] = node.children_by_field_name("name")
        params = [part for part in node.children_by_field_name("parameter") if part.is_named]
        return self.name(name), self.names(params)

    def _instance(
        self, node: Node, name: tree.Name | None, params: tuple[tree.Name, ...], local: bool
    ) -> tree.Instance:
        module, *rest = node.named_children
        pairs = (substitution.named_children for substitution in rest)
        substitutions = tuple((self.name(pair[0]), self.expr(pair[-1])) for pair in pairs)
        return tree.Instance(self.span(node), name, params, self.name(module), substitutions, local)

    def _statement(self, node: Node) -> tree.Statement:
        keyword = "THEOREM"
        if node.type == "assumption":
            keyword = "AXIOM" if node.children[0].type == "AXIOM" else "ASSUME"
        name = node.child_by_field_name("name")
        claim = node.named_children[2 if name else 0]
        body = None if claim.type == "assume_prove" else self.expr(claim)
        span = self.layout.span(node.start_byte, claim.end_byte)
        statement = tree.Statement(span, keyword, name and self.name(name), body)
        if keyword == "THEOREM" and _concludes_membership(claim):
            outer = self._depth, self._operators
            with suppress(RiataError):  # What only a prover can read states no type.
                params, formula = self._sequent(claim) if body is None else ((), body)
                statement.typing = tree.Definition(tree.Name(span, keyword), params, formula)
            self._depth, self._operators = outer
        return statement

    def _sequent(self, node: Node) -> tuple[tuple[tree.Name, ...], tree.Expr]:
        """The `NEW` names of an `ASSUME ... PROVE`, and the implication between its two sides."""
        *assumed, conclusion = node.named_children
        names: list[tree.Name] = []
        facts: list[tree.Expr] = []
        for part in assumed:
            span = self.span(part)
            if part.type == "new":
                declared, *rest = (n for n in part.named_children if n.type != "statement_level")
                names.append(name := self.name(declared))
                if rest:
                    use = tree.Apply(name.span, name.name, (), name.span)
                    facts.append(tree.Apply(span, "\\in", (use, self.expr(rest[-1])), span))
            elif part.type == "inner_assume_prove":
                inner, fact = self._sequent(part.named_children[-1])
                bounds = (tree.Bound(inner, None),)
                facts.append(tree.Binder(span, Binds.FORALL, bounds, fact) if inner else fact)
            else:
                facts.append(self.expr(part))
        formula, span = self.expr(conclusion), self.span(node)
        for fact in reversed(facts):
            formula = tree.Apply(span, "=>", (fact, formula), span)
        return tuple(names), formula


def _concludes_membership(node: Node) -> bool:
    """Whether a claim ends in `\\in` or `\\subseteq`, under any hypotheses and quantifiers."""
    while True:
        parts = node.named_children
        symbol = parts[1].type if node.type == "bound_infix_op" else None
        if symbol not in ("implies", "land") and node.type not in _AROUND_A_CONCLUSION:
            return symbol in ("in", "subseteq")
        node = parts[-1]
