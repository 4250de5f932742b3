"""Replace each call of a macro by its body."""

from __future__ import annotations

from dataclasses import replace

from riata.core.diagnostics import Span
from riata.core.text import count
from riata.frontend.pluscal.tokens import (
    Expr,
    Token,
    expression,
    fault,
    joined,
    parenthesised,
    substitute,
)
from riata.frontend.pluscal.tree import Algorithm, Block, Routine, Statement, Update
from riata.frontend.syntax.source import syntax_error
from riata.frontend.syntax.spelling import did_you_mean

MAX_TOKENS = 200_000
"""In all expansions together. Each layer of macros can double their size."""


def expand_macros(algorithm: Algorithm) -> None:
    expander = _Expander(algorithm)
    for macro in algorithm.macros:
        if macro.name.text in expander.known:
            raise fault(f"there are two macros `{macro.name.text}`", macro.name, "rename one")
        expander.expand(macro.body)
        expander.known[macro.name.text] = macro
    for routine in algorithm.routines:
        expander.expand(routine.body)


def check_arguments(call: Statement, callee: Routine) -> None:
    if len(call.exprs) != len(callee.params):
        name, params = callee.name.text, [param.name.span.text for param in callee.params]
        takes = count(len(params), "argument")
        message = f"`{name}` takes {takes}, but is given {len(call.exprs) or 'none'}"
        raise fault(message, call.span, f"it is declared as  {name}({', '.join(params)})")


class _Expander:
    def __init__(self, algorithm: Algorithm) -> None:
        self.known: dict[str, Routine] = {}
        self._algorithm = algorithm
        self._allowance = MAX_TOKENS

    def expand(self, block: Block) -> None:
        statements: list[Statement] = []
        for statement in block.statements:
            for inner in statement.blocks:
                self.expand(inner)
            statements += self._expansion(statement) if statement.kind == "macro" else [statement]
        block.statements = statements

    def _expansion(self, call: Statement) -> list[Statement]:
        macro = self.known.get(call.target.text)
        if macro is None:
            name = call.target.text
            help = did_you_mean(name, self.known)
            if any(each.name.text == name for each in self._algorithm.procedures):
                help = f"it is a procedure; write  call {name}(...)"
            elif any(each.name.text == name for each in self._algorithm.macros):
                help = "a macro can use only the macros above it"
            raise fault(f"there is no macro `{name}` at this point", call.target, help)
        check_arguments(call, macro)
        args = {param.name.text: arg for param, arg in zip(macro.params, call.exprs, strict=True)}
        statements = [self._instance(each, args, call.span) for each in macro.body.statements]
        statements[0].label = call.label
        return statements

    def _instance(self, statement: Statement, args: dict[str, Expr], call: Span) -> Statement:
        def rewrite(expr: Expr) -> Expr:
            def argument(token: Token) -> Expr | None:
                if (arg := args.get(token.text)) is None:
                    return None
                self._spend(len(arg), call)
                arg = _placed(arg, token)
                return parenthesised(arg) if len(arg) > 1 and len(expr) > 1 else arg

            self._spend(len(expr), call)
            return substitute(expr, argument)

        self._spend(1, call)
        copy = statement.rewritten(rewrite)
        return replace(
            copy,
            updates=tuple(_retargeted(update, args) for update in copy.updates),
            blocks=tuple(
                Block([self._instance(each, args, call) for each in block.statements])
                for block in copy.blocks
            ),
            expanded_at=call,
        )

    def _spend(self, tokens: int, call: Span) -> None:
        self._allowance -= tokens
        if self._allowance < 0:
            message = f"the macros expand to more than {MAX_TOKENS:,} tokens"
            raise syntax_error("too-large", message, call, "use definitions or procedures")


def _placed(arg: Expr, param: Token) -> Expr:
    return tuple([token._replace(site=param.site) for token in arg])


def _retargeted(update: Update, args: dict[str, Expr]) -> Update:
    if update.variable.text not in args:
        return update
    variable, *path = _placed(args[update.variable.text], update.variable)
    if not variable.is_name or (path and path[0].text not in ("[", ".")):
        message = f"the macro assigns to `{update.variable.text}`, and this is no variable"
        raise fault(message, variable, "pass a variable, or a part of one such as  x[i].field")
    return Update(variable, joined(expression(path), update.path), update.value)
