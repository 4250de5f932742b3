"""The two checksums on the line `BEGIN TRANSLATION`, as TLC and the Toolbox verify them.

That of the algorithm is the CRC-32 of its tree, printed in a fixed format. Each space counts.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from zlib import crc32

from riata.frontend.pluscal.options import Options
from riata.frontend.pluscal.tokens import Expr
from riata.frontend.pluscal.tree import Algorithm, Binding, Block, Routine, Statement, Step

_BREAK = "\r"
"""A line end after which the text is indented. Those inside an expression are not."""
_FORMATS = {
    "main": '[type     |-> "uniprocess", \r name  |-> "%", \r decls  |-> %,\r defs   |-> %,'
    "\r prcds  |-> %,\r body  |-> %]",
    "processes": '[type    |-> "multiprocess", \r name  |-> "%", \r decls |-> %,\r defs  |-> %,'
    "\r prcds |-> %,\r procs |-> %]",
    "procedure": '[name   |-> "%", \r params |-> %,\r decls  |-> %,\r body   |-> %]',
    "process": '[name   |-> "%",\r eqOrIn |-> %,\r id     |-> %,\r decls  |-> %,\r body   |-> %]',
    "marks": "minusLabels |-> %, plusLabels |->%, proceduresCalled |->%,",
    "variable": '[var |-> "%", eqOrIn |-> %, val |-> %]',
    "step": '[label |-> "%",\r stmts |-> %]',
    "while": '[type    |-> "while", \r test    |-> %,\r labDo   |-> %,\r unlabDo |-> %]',
    ":=": '[type |-> "assignment",\r ass  |-> %]',
    "update": '[lhs |-> [var |-> "%", sub |-> %],\r rhs |-> %]',
    "if": '[type    |-> "if", \r test    |-> %,\r then |-> %,\r else |-> %]',
    "labelled if": '[type      |-> "labelIf",\r test      |-> %,\r unlabThen |-> %,'
    "\r labThen   |-> %,\r unlabElse |-> %,\r labElse   |-> %]\r",
    "either": '[type |-> "either", \r ors  |-> << % >>]',
    "labelled either": '[type    |-> "labelEither",\r clauses |-> %]\r',
    "clause": "[unlabOr |-> %,\r labOr   |-> %]\r",
    "with": '[type   |-> "with", \r var    |-> "%",\r eqOrIn |-> %,\r exp    |-> %,'
    "\r do     |-> %]",
    "await": '[type |-> "when", \r exp |-> %]',
    "print": '[type |-> "print", \r exp |-> %]',
    "assert": '[type |-> "assert", \r exp |-> %]',
    "skip": '[type |-> "skip"]',
    "call": '[type     |-> "call",\r returnTo |-> "",\r to       |-> "%",\r args     |-> %]',
    "call return": '[type     |-> "callReturn",\r from     |-> "%",\r to       |-> "%",'
    "\rargs     |-> %]\r             ",
    "call goto": '[type     |-> "callGoto",\r after    |-> "%",\r to       |-> "%",'
    "\rargs     |-> %]\r             ",
    "return": '[type |-> "return", from |-> "%"]',
    "goto": '[type |-> "goto",  to |-> "%"]',
    "list": "<<%>>",
}


def of_text(text: str) -> str:
    return format(crc32(text.replace("\n", "").encode()), "x")


def of_algorithm(algorithm: Algorithm, options: Options) -> str:
    """All fair algorithms have the same one."""
    return of_text("fair") if algorithm.is_fair else of_tree(algorithm, options)


def of_tree(algorithm: Algorithm, options: Options, *, with_columns: bool = True) -> str:
    """Older translators leave out the columns of bullets."""
    tree = _Printer(options, with_columns).whole(algorithm)
    return format(crc32(tree.replace(_BREAK, "\n").encode()), "x")


def _filled(format: str, *values: str) -> str:
    text, *rest = _FORMATS[format].split("%")
    for value, literal in zip(values, rest, strict=True):
        column = len(text) - text.rfind(_BREAK) - 1
        text += value.replace(_BREAK, _BREAK + " " * column) + literal
    return text


def _listed(items: Iterable[str]) -> str:
    return _filled("list", f", {_BREAK}".join(items))


def _quoted(names: Iterable[str]) -> str:
    return _filled("list", ", ".join(f'"{name}"' for name in names))


def _relation(is_choice: bool) -> str:
    return r'"\\in"' if is_choice else '"="'


class _Printer:
    def __init__(self, options: Options, with_columns: bool) -> None:
        self._with_marks = options.version >= 1.5
        self._with_columns = with_columns
        self._owner = ""

    def whole(self, algorithm: Algorithm) -> str:
        main, procedures = algorithm.main, list(algorithm.procedures)
        if main and procedures:  # The format counts these for the last procedure.
            last = procedures[-1]
            calls = list(dict.fromkeys(last.calls + main.calls))
            procedures[-1] = replace(last, calls=calls, marked=last.marked | main.marked)
        return _filled(
            "main" if main else "processes",
            algorithm.name.text,
            self._variables(algorithm.variables),
            self._expr(algorithm.definitions),
            _listed(map(self._routine, procedures)),
            self._steps(main.body.steps)
            if main
            else _listed(map(self._routine, algorithm.processes)),
        )

    def _routine(self, routine: Routine) -> str:
        self._owner = name = routine.name.text
        lists = routine.labels_marked("-"), routine.labels_marked("+"), routine.calls
        marks = _filled("marks", *map(_quoted, lists))
        rest = self._variables(routine.variables), self._steps(routine.body.steps)
        if routine.identity is None:
            text = _filled("procedure", name, self._variables(routine.params), *rest)
            extra = marks + _BREAK
            return text.replace(_BREAK, _BREAK + extra, 1) if self._with_marks else text
        _, identity, is_set = routine.identity
        text = _filled("process", name, _relation(is_set), self._expr(identity), *rest)
        extra = f'{_BREAK} fairness |-> "{routine.fairness.lower() or "unfair"}", {marks}'
        return text.replace(_BREAK, (extra if self._with_marks else " ") + _BREAK, 1)

    def _variables(self, variables: list[Binding]) -> str:
        return _listed(
            _filled("variable", name.text, _relation(is_choice), self._expr(value))
            for name, value, is_choice in variables
        )

    def _steps(self, steps: list[Step]) -> str:
        return _listed(_filled("step", label.text, self._statements(body)) for label, body in steps)

    def _statements(self, statements: list[Statement]) -> str:
        return _listed(map(self._statement, statements))

    def _block(self, block: Block, is_labelled: bool) -> str:
        if is_labelled and not block.statements:
            return _listed([])
        return self._statements(block.completed or block.statements)

    def _statement(self, statement: Statement) -> str:
        kind, then = statement.kind, statement.then
        exprs = list(map(self._expr, statement.exprs))
        blocks = [self._block(block, statement.has_labels) for block in statement.blocks]
        steps = [self._steps(block.steps) for block in statement.blocks]
        match kind:
            case ":=":
                updates = (
                    _filled("update", variable.text, self._expr(path), self._expr(value))
                    for variable, path, value in statement.updates
                )
                return _filled(kind, _listed(updates))
            case "while":
                return _filled(kind, *exprs, *steps, *blocks)
            case "if" if statement.has_labels:
                return _filled("labelled if", *exprs, blocks[0], steps[0], blocks[1], steps[1])
            case "either" if statement.has_labels:
                clauses = (_filled("clause", *pair) for pair in zip(blocks, steps, strict=True))
                return _filled("labelled either", _listed(clauses))
            case "either":
                return _filled(kind, f", {_BREAK}".join(blocks))
            case "with":
                relation = _relation(statement.is_choice)
                return _filled(kind, statement.target.text, relation, *exprs, *blocks)
            case "call" if then:
                back = then.target.text if then.name else self._owner
                return _filled(f"call {then.kind}", back, statement.target.text, _listed(exprs))
            case "call":
                return _filled(kind, statement.target.text, _listed(exprs))
            case "return" | "goto":
                return _filled(kind, statement.target.text if statement.name else self._owner)
        return _filled(kind, *exprs, *blocks)

    def _expr(self, expr: Expr) -> str:
        pieces: list[str] = []
        row = 0
        for token in expr:
            text = token.text
            if text[0] == '"':
                text = rf'\"", {text}, "\"'
            elif text in ("/\\", "\\/"):
                text = f"(col{token.column}) " * self._with_columns + text.replace("\\", "\\\\")
            elif text[0] == "\\":
                text = "\\" + text
            pieces.append("\n" * (token.row - row) + ", " * bool(pieces) + f'"{text}"')
            row = token.row
        return f"<< {''.join(pieces)} >>"
