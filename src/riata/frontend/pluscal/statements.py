"""Parse statements, in the syntax with braces or in the one with `begin` and `end`."""

from __future__ import annotations

from riata.core.diagnostics import Span
from riata.frontend.pluscal.cursor import ASSIGN, PARALLEL, RESERVED, Cursor
from riata.frontend.pluscal.tokens import Expr, Token, fault
from riata.frontend.pluscal.tree import (
    DONE,
    FELL_OFF,
    Algorithm,
    Binding,
    Block,
    Kind,
    Routine,
    Statement,
    Update,
)
from riata.frontend.syntax.source import syntax_error

MAX_DEPTH = 90
"""Each level becomes a bulleted list, and a module may nest only so many of those."""
MEMBERSHIP = ("\\in", "∈")

_WITH_OPERAND: dict[str, Kind] = {
    "await": "await",
    "when": "await",
    "print": "print",
    "assert": "assert",
}
_STARTS = {"if", "either", "while", "with", "call", "return", "goto", "skip", *_WITH_OPERAND}


class Statements(Cursor):
    def __init__(self, text: Span, is_fair: bool) -> None:
        super().__init__(text)
        self.algorithm = Algorithm(self.name("the name of the algorithm"), is_fair)
        self.has_braces = bool(self.accept("{"))
        self.routine = Routine(self.algorithm.name, Block([]))
        self.in_macro = False
        self._depth = 0

    def sequence(self) -> list[Statement]:
        statements: list[Statement] = []
        while not (self.at("}") if self.has_braces else self.at("end", "else", "elsif", "or")):
            statements += self._labelled()
        if not statements:
            raise self.expected("a statement", "to do nothing, write  skip")
        return statements

    def end(self, word: str, opener: Token) -> None:
        closer = "}" if self.has_braces else f"end {word}"
        if not all(self.accept(part) for part in closer.split()):
            raise self.expected(
                f"`{closer}`", f"the {word} on line {opener.span.line} is still open"
            )

    def binding(self, what: str) -> Binding:
        name = self.name(what)
        if not (relation := self.accept("=", *MEMBERSHIP)):
            raise self.expected("`=` or `\\in`")
        return Binding(name, self.expr("an expression"), relation.text != "=")

    def _labelled(self) -> list[Statement]:
        self._enter()
        label = self._label()
        if self.has_braces and (brace := self.accept("{")):
            statements = self.sequence()
            self.end("block", brace)
            self.semicolon()
        else:
            statements = [self._statement()]
        if label and statements[0].label:
            raise fault("this statement has two labels", statements[0].label, "keep one of them")
        statements[0].label = label or statements[0].label
        self._depth -= 1
        return statements

    def _enter(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH * (1 + self.has_braces):
            message = f"statements are nested more than {MAX_DEPTH} deep"
            raise syntax_error("too-deep", message, self.peek().span)

    def _label(self) -> Token | None:
        if not (self.peek().is_name and self.peek(1).text == ":") or self.at(*_STARTS):
            return None
        label, _ = self.take(), self.take()
        if self.in_macro:
            help = "a macro runs within one step; label its call, or make it a procedure"
            raise fault("a macro cannot contain a label", label, help)
        if label.text in (DONE, FELL_OFF):
            raise fault(f"the label `{label.text}` is reserved", label, "choose another name")
        if sign := self.accept("+", "-"):
            self.routine.marked[label.text] = sign.text
        self.algorithm.labels.add(label.text)
        return label

    def _block(self) -> Block:
        return Block(self._labelled() if self.has_braces else self.sequence())

    def _close(self, opener: Token) -> None:
        if not self.has_braces:
            self.end(opener.text, opener)
            self.semicolon()

    def _statement(self) -> Statement:
        first = self.peek()
        match first.text:
            case "if":
                statement = self._conditional()
            case "while":
                test = self._test("do")
                statement = Statement("while", self.since(first), (test,), (self._block(),))
            case "either":
                statement = self._either()
            case "with":
                self.take()
                if self.has_braces:
                    self.expect("(")
                statement = self._with(first)
            case _:
                statement = self._simple()
                self.semicolon()
                if statement.kind == "call" and self.at("return", "goto"):
                    statement.then = self._simple()
                    self.semicolon()
                return statement
        self._close(first)
        return statement

    def _test(self, follower: str) -> Expr:
        keyword = self.take().text
        if self.has_braces:
            self.expect("(", f"with braces, the form is  {keyword} (condition) {{ ... }}")
        test = self.expr("a condition")
        help = "equality is written  =" if self.at(*ASSIGN) else None
        self.expect(")" if self.has_braces else follower, help)
        return test

    def _conditional(self) -> Statement:
        first = self.peek()
        test = self._test("then")
        span, chosen, other = self.since(first), self._block(), Block([])
        if not self.has_braces and self.at("elsif"):
            self._enter()
            other = Block([self._conditional()])
            self._depth -= 1
        elif self.accept("else") and not self.at("end"):
            other = self._block()
        return Statement("if", span, (test,), (chosen, other))

    def _either(self) -> Statement:
        first = self.take()
        blocks = [self._block()]
        while self.accept("or"):
            blocks.append(self._block())
        if len(blocks) == 1:
            raise fault("this `either` has no `or`", first, "to allow doing nothing, add  or skip")
        return Statement("either", first.span, blocks=tuple(blocks))

    def _with(self, first: Token) -> Statement:
        name, value, is_choice = self.binding("the name of a new variable")
        span = self.since(first)
        closer = ")" if self.has_braces else "do"
        is_separated = self.accept(",", ";")
        if is_separated and not self.at(closer):
            self._enter()
            body = Block([self._with(self.peek())])
            self._depth -= 1
        else:
            self.expect(closer)
            body = self._block()
        return Statement("with", span, (value,), (body,), name=name, is_choice=is_choice)

    def _simple(self) -> Statement:
        first = self.peek()
        if not first.is_name or (first.text in RESERVED and first.text not in _STARTS):
            closer = "`}`" if self.has_braces else "`end`"
            raise self.expected(f"a statement or {closer}")
        if first.text not in _STARTS and self.peek(1).text != "(":
            updates = [self._update()]
            while self.accept(*PARALLEL):
                updates.append(self._update())
            return Statement(":=", self.since(first), updates=tuple(updates))
        self.take()
        match first.text:
            case "skip" | "return" as kind:
                return Statement(kind, first.span)
            case "goto":
                label = self.take() if self.peek().text[:1] == '"' else self.name("a label")
                label = label.spelt(label.text.strip('"'))
                self.algorithm.jumps.add(label.text)
                return Statement("goto", self.since(first), name=label)
            case "call":
                name, args = self.name("the name of a procedure"), self._arguments()
                if name.text not in self.routine.calls:
                    self.routine.calls.append(name.text)
                return Statement("call", self.since(first), args, name=name)
            case word if word in _WITH_OPERAND:
                operand = self.expr("an expression")
                return Statement(_WITH_OPERAND[word], self.since(first), (operand,))
        args = self._arguments()
        return Statement("macro", self.since(first), args, name=first)

    def _arguments(self) -> tuple[Expr, ...]:
        self.expect("(")
        args = [] if self.at(")") else [self.expr("an argument")]
        while self.accept(","):
            args.append(self.expr("an argument"))
        self.expect(")")
        return tuple(args)

    def _update(self) -> Update:
        variable = self.name("a variable")
        path = self.optional_expr()
        if path and path[0].text not in ("[", "."):
            message = f"expected `:=` after `{variable.text}`, found `{path[0].text[:40]}`"
            raise fault(message, path[0], f"an assignment is written  {variable.text} := value")
        if not self.accept(*ASSIGN):
            raise self.expected("`:=`", "an assignment is written  variable := value")
        return Update(variable, path, self.expr("a value"))
