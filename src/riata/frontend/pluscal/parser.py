"""Parse the parts of an algorithm: variables, definitions, macros, procedures and processes."""

from __future__ import annotations

from riata.core.diagnostics import Span
from riata.frontend.pluscal.options import Options
from riata.frontend.pluscal.statements import MEMBERSHIP, Statements
from riata.frontend.pluscal.tokens import Token, fault, made
from riata.frontend.pluscal.tree import DEFAULT_VALUE, Algorithm, Binding, Block, Fairness, Routine

_PARTS = ("variable", "variables", "define", "macro", "procedure", "process", "fair")
_ORDER = "the order is: variables, define, macros, procedures, and then processes or one body"
_BY_OPTION: dict[str, Fairness] = {"wf": "WF", "sf": "SF"}


def parse(text: Span, is_fair: bool, options: Options) -> Algorithm:
    """`text` starts with the algorithm's name. Whatever follows the algorithm's end is ignored."""
    return _Parser(text, is_fair).whole(options)


class _Parser(Statements):
    def whole(self, options: Options) -> Algorithm:
        algorithm = self.algorithm
        algorithm.variables = self._variables()
        if keyword := self.accept("define"):
            if self.has_braces:
                self.expect("{")
            algorithm.definitions = self.optional_expr(has_commas=True)
            if self.at(";"):
                raise fault("a definition does not end with `;`", self.peek(), "remove it")
            self.end("define", keyword)
            self.semicolon()
        while self.at("macro"):
            algorithm.macros.append(self._macro())
        while self.at("procedure"):
            algorithm.procedures.append(self._procedure())
        if options.version == 1.5 and self.at("fair") and self.peek(1).text in ("{", "begin"):
            self.take()
            algorithm.has_fair_body = True
        while self.at("process", "fair"):
            algorithm.processes.append(self._process(_BY_OPTION.get(options.fairness, "")))
        if self.at(*_PARTS):
            raise fault(f"`{self.peek().text}` is out of place", self.peek(), _ORDER)
        if not algorithm.processes:
            algorithm.main = self.routine = Routine(algorithm.name, Block([]))
            opener = self._body()
            if self.has_braces:
                self.end("body", opener)
        self.end("algorithm", algorithm.name)
        return algorithm

    def _variables(self, *, may_choose: bool = True) -> list[Binding]:
        variables: list[Binding] = []
        if self.accept("variable", "variables"):
            while not self.at("begin", "{", *_PARTS):
                variables.append(self._variable(may_choose))
                if not self.accept(","):
                    self.semicolon()
        return variables

    def _variable(self, may_choose: bool = False) -> Binding:
        if self.peek(1).text in ("=", *MEMBERSHIP):
            variable = self.binding("the name of a variable")
            if variable.is_choice and not may_choose:
                message = "a variable of a procedure cannot start with any element of a set"
                raise fault(message, variable.name, "choose it in the body, in a `with` statement")
            return variable
        name = self.name("the name of a variable")
        if self.at(":="):
            raise self.expected("`=`", f"a variable is declared as  {name.text} = value")
        if self.at(":"):
            raise fault(f"expected `{self._opener}` before the first statement", name)
        self.algorithm.has_default_values = True
        return Binding(name, made(DEFAULT_VALUE, name.span))

    @property
    def _opener(self) -> str:
        return "{" if self.has_braces else "begin"

    def _body(self) -> Token:
        opener = self.expect(self._opener)
        self.routine.body = Block(self.sequence())
        return opener

    def _finish(self, keyword: Token) -> Routine:
        self._body()
        self.end(keyword.text, keyword)
        self.accept(";")
        return self.routine

    def _heading(self) -> Token:
        keyword = self.take()
        self.routine = Routine(self.name(f"the name of the {keyword.text}"), Block([]))
        self.expect("(", f"write  {self.routine.name.text}()  if it has no parameters")
        while not self.accept(")"):
            if self.routine.params:
                self.expect(",")
            param = Binding(self.name("a parameter"), ()) if self.in_macro else self._variable()
            self.routine.params.append(param)
        return keyword

    def _macro(self) -> Routine:
        self.in_macro = True
        macro = self._finish(self._heading())
        self.in_macro = False
        return macro

    def _procedure(self) -> Routine:
        keyword = self._heading()
        self.routine.variables = self._variables(may_choose=False)
        return self._finish(keyword)

    def _process(self, fairness: Fairness) -> Routine:
        if self.accept("fair"):
            fairness = "SF" if self.accept("+") else "WF"
        keyword = self.expect("process")
        if self.has_braces:
            self.expect("(", "with braces, the form is  process (Name \\in Set) { ... }")
        identity = self.binding("the name of the process")
        if self.has_braces:
            self.expect(")")
        self.routine = Routine(identity.name, Block([]), identity=identity, fairness=fairness)
        self.routine.variables = self._variables()
        return self._finish(keyword)
