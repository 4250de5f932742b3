"""Write a step as a TLA+ action."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from riata.core.diagnostics import Span
from riata.frontend.pluscal.page import Page
from riata.frontend.pluscal.tokens import Expr, Token, fault, joined, made, substitute
from riata.frontend.pluscal.tree import Algorithm, Block, Routine, Statement, Update
from riata.frontend.syntax.spelling import did_you_mean

Names = frozenset[str]


class Variables:
    """The variables of the translation, in the order of their declaration."""

    def __init__(self, algorithm: Algorithm) -> None:
        [pc, stack] = made("pc stack", algorithm.name.span)
        self.shared = [pc] * algorithm.has_pc + [each.name for each in algorithm.variables]
        self.shared += [stack] * bool(algorithm.procedures)
        self.local: list[Token] = []
        self.indexed: set[str] = set()
        """Those with a value for each process, which the algorithm names without an index."""
        for routine in algorithm.routines:
            names = [each.name for each in (*routine.params, *routine.variables)]
            self.local += names
            if algorithm.processes and (routine.identity is None or routine.identity.is_choice):
                self.indexed.update(name.text for name in names)
        self.names = [name.text for name in (*self.shared, *self.local)]
        self.of_control = {
            name.text for name in self.shared if name.is_made and algorithm.processes
        }
        """Those with a value for each process, which the algorithm must index itself."""

    def read(self, expr: Expr, process: Expr | None, changed: Names = frozenset()) -> Expr:
        """With primes on what the step has changed, and an index on what belongs to a process."""

        def completed(token: Token) -> Expr | None:
            name = token.text
            is_own = name in self.indexed or (token.is_made and name in self.of_control)
            if not is_own and name not in changed:
                return None
            parts = [(token._replace(text=name + "'" * (name in changed), row=0, column=0),)]
            index = [made("[", token.span), process, made("]", token.span)] if process else []
            whole = joined(*parts, *(index if is_own else ()))
            return tuple([each._replace(span=token.span, site=token.site) for each in whole])

        return substitute(expr, completed)


def process_of(routine: Routine) -> Expr:
    """What names the process that is running a routine."""
    identity = routine.identity
    return (
        identity.value if identity and not identity.is_choice else made("self", routine.name.span)
    )


def _assigned(statements: Iterable[Statement]) -> Names:
    return frozenset().union(
        *({update.variable.text for update in each.updates} for each in statements),
        *(_assigned(block.statements) for each in statements for block in each.blocks),
    )


class Actions:
    def __init__(self, page: Page, variables: Variables, routine: Routine) -> None:
        self._page = page
        self._variables = variables
        self._process = process_of(routine)

    def action(self, statements: list[Statement]) -> None:
        self._conjunction(statements, frozenset(), frozenset(self._variables.names))

    def _conjunction(self, statements: list[Statement], changed: Names, owed: Names) -> None:
        """`owed` are the variables that must have their next value by the end."""
        page, column, about = self._page, self._page.column, self._page.about
        if not statements:
            page.put("/\\ TRUE")
        for index, statement in enumerate(statements):
            if index:
                page.line(column)
            page.about = statement.span
            page.put("/\\ ")
            self._statement(statement, changed)
            changed |= _assigned([statement])
        if kept := [name for name in self._variables.names if name in owed - changed]:
            page.about = about
            page.line(column)
            page.put("/\\ UNCHANGED ", "<<" * (len(kept) > 1))
            page.listing(kept)
            page.put(">>" * (len(kept) > 1))

    def _statement(self, statement: Statement, changed: Names) -> None:
        page, column = self._page, self._page.column
        operand = self._read(statement.exprs[0], changed) if statement.exprs else ()

        def branch(block: Block) -> None:
            page.about = statement.span
            self._conjunction(block.statements, changed, _assigned([statement]))

        match statement.kind:
            case ":=":
                self._assignment(statement, changed)
            case "if":
                page.put("IF ", operand)
                for word, block in zip(("THEN ", "ELSE "), statement.blocks, strict=True):
                    page.line(column + 3)
                    page.put(word)
                    branch(block)
            case "either":
                page.bullets("\\/", statement.blocks, branch)
            case "with":
                if statement.is_choice:
                    page.put("\\E ", statement.target, " \\in ", operand, " :")
                else:
                    page.put("LET ", statement.target, " == ", operand, " IN")
                page.line(column + 2)
                [body] = statement.blocks
                if len(body.statements) == 1:
                    page.about = body.statements[0].span
                    self._statement(body.statements[0], changed)
                else:
                    branch(body)
            case "await":
                page.put(operand)
            case "print":
                page.put("PrintT(", operand, ")")
            case "assert":
                page.put("Assert(", operand, ",")
                page.line(column + len("Assert("))
                page.put(f'"{_failure(statement.span, statement.expanded_at)}")')
            case _:
                page.put("TRUE")

    def _read(self, expr: Expr, changed: Names) -> Expr:
        return self._variables.read(expr, self._process, changed)

    def _assignment(self, statement: Statement, changed: Names) -> None:
        by_name = groupby(statement.updates, key=lambda update: update.variable.text)
        groups = [list(group) for _, group in by_name]
        if len(groups) == 1:
            self._equation(groups[0], changed)
        else:
            self._page.bullets("/\\", groups, lambda group: self._equation(group, changed))

    def _equation(self, updates: list[Update], changed: Names) -> None:
        page, variables = self._page, self._variables
        variable, path, value = updates[0]
        name = variable.text
        if name not in variables.names:
            help = did_you_mean(name, variables.names) or "declare it after `variables`"
            raise fault(
                f"`{name}` is assigned, but is no variable of the algorithm", variable, help
            )
        if name in changed or (len(updates) > 1 and not all(each.path for each in updates)):
            help = "keep one of the assignments, or put a label between them"
            raise fault(f"`{name}` is assigned twice in one step", updates[-1].variable, help)
        is_indexed = name in variables.indexed or name in variables.of_control
        if not path and not is_indexed:
            page.put(f"{name}' = ")
            page.operand(self._read(value, changed))
            return
        page.put(f"{name}' = [", variable, " EXCEPT ")
        column = page.column
        for index, (_, path, value) in enumerate(updates):
            if index:
                page.put(",")
                page.line(column)
            page.put("!", *(("[", self._process, "]") if is_indexed else ()))
            page.put(self._read(path, changed), " = ", self._read(value, changed))
        page.put("]")


def _failure(span: Span, expanded_at: Span | None) -> str:
    macro = f", in the macro that is called on line {expanded_at.line}" if expanded_at else ""
    return f"The assertion on line {span.line} is false{macro}."
