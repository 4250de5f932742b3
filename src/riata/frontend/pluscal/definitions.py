"""Write the units of a translation: its declarations, `Init`, the actions, `Next` and `Spec`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from riata.frontend.pluscal.actions import Actions, Variables, process_of
from riata.frontend.pluscal.options import Options
from riata.frontend.pluscal.page import Page
from riata.frontend.pluscal.tokens import Expr, Token, fault, joined, made
from riata.frontend.pluscal.tree import DEFAULT_VALUE, DONE, Algorithm, Binding, Routine

_Formula: TypeAlias = Sequence[str | Token | Expr] | Callable[[], None]


def write(algorithm: Algorithm, options: Options, remarks: Sequence[str]) -> Page:
    return _Writer(algorithm, options).whole(remarks)


class _Writer:
    def __init__(self, algorithm: Algorithm, options: Options) -> None:
        self._algorithm = algorithm
        self._options = options
        self._page = Page(algorithm.name.span)
        self._variables = Variables(algorithm)
        self._identities = [each.identity for each in algorithm.processes if each.identity]
        self._stutters = algorithm.can_end and not options.deadlocks_at_end

    def whole(self, remarks: Sequence[str]) -> Page:
        algorithm, page = self._algorithm, self._page
        for remark in remarks:
            page.put(f"\\* {remark}")
            page.line()
        self._declarations()
        if self._identities:
            self._define("ProcSet", self._process_set)
        self._define("Init", partial(self._list, "/\\", self._initial_conditions()))
        for routine in algorithm.routines:
            self._routine(routine)
        is_done = f'pc = "{DONE}"'
        if self._identities:
            is_done = f'\\A self \\in ProcSet : pc[self] = "{DONE}"'
        if self._stutters:
            self._define("Terminating", partial(self._list, "/\\", [[is_done], ["UNCHANGED vars"]]))
        if algorithm.has_pc or algorithm.processes:
            self._define("Next", partial(self._list, "\\/", self._next_steps()))
        safety: _Formula = ["Init /\\ [][Next]_vars"]
        self._define("Spec", partial(self._list, "/\\", [safety, *self._fairness()]))
        if algorithm.can_end:
            self._define("Termination", [f"<>({is_done})"])
        return page

    def _formula(self, formula: _Formula) -> None:
        if callable(formula):
            formula()
        else:
            self._page.put(*formula)

    def _list(self, bullet: str, items: Sequence[_Formula]) -> None:
        if len(items) == 1:
            self._formula(items[0])
        else:
            self._page.bullets(bullet, items, self._formula)

    def _define(self, name: str | Token, body: _Formula, params: str = "") -> None:
        page = self._page
        page.about = (name if isinstance(name, Token) else self._algorithm.name).span
        page.put(name, f"{params} == ")
        self._formula(body)
        page.line(breaks=2)

    def _declarations(self) -> None:
        algorithm, page, variables = self._algorithm, self._page, self._variables
        if not variables.names:
            raise fault("the algorithm has no variables", algorithm.name, "declare one")
        if algorithm.has_default_values:
            page.put(f"CONSTANT {DEFAULT_VALUE}")
            page.line()
        if algorithm.definitions:
            self._declare(variables.shared)
            page.put(algorithm.definitions)
            page.line(breaks=2)
            self._declare(variables.local)
        else:
            self._declare(variables.shared + variables.local)
        page.put("vars == <<")
        page.listing(variables.names)
        page.put(">>")
        page.line(breaks=2)

    def _declare(self, names: list[Token]) -> None:
        if names:
            self._page.put("VARIABLES ")
            self._page.listing(names)
            self._page.line(breaks=2)

    def _process_set(self) -> None:
        for index, (_, value, is_set) in enumerate(self._identities):
            opener, closer = "()" if is_set else "{}"
            self._page.put(" \\cup " * bool(index), opener, value, closer)

    def _initial_conditions(self) -> list[_Formula]:
        algorithm = self._algorithm
        conditions: list[_Formula] = [partial(self._start, each) for each in algorithm.variables]
        for routine in algorithm.routines:
            owners = None
            if routine.identity:
                owners = routine.identity.value if routine.identity.is_choice else None
            elif algorithm.processes:
                owners = made("ProcSet", routine.name.span)
            own = (*routine.params, *routine.variables)
            conditions += [partial(self._start, each, owners) for each in own]
        if algorithm.procedures:
            empty = "[self \\in ProcSet |-> <<>>]" if algorithm.processes else "<<>>"
            conditions.append([f"stack = {empty}"])
        return [*conditions, self._first_labels] if algorithm.has_pc else conditions

    def _start(self, variable: Binding, owners: Expr | None = None) -> None:
        page, (name, value, is_choice) = self._page, variable
        page.about = name.span
        page.put(name, " \\in " if is_choice else " = ")
        if owners is None:
            page.operand(value)
        elif is_choice:
            opening, closing = made("CHOOSE self \\in (", name.span), made(") : TRUE", name.span)
            value = self._variables.read(value, joined(opening, owners, closing))
            page.put("[", owners, " -> ", value, "]")
        else:
            value = self._variables.read(value, made("self", name.span))
            page.put("[self \\in ", owners, " |-> ", value, "]")

    def _first_labels(self) -> None:
        page = self._page
        labels = [f'"{each.body.steps[0].label.text}"' for each in self._algorithm.threads]
        if not self._identities:
            page.put(f"pc = {labels[0]}")
            return
        page.put("pc = [self \\in ProcSet |-> ")
        column = page.column
        for index, ((_, value, is_set), label) in enumerate(
            zip(self._identities, labels, strict=True)
        ):
            if index:
                page.line(column + 2)
            if len(labels) > 1:
                page.put("[] " if index else "CASE ", "self \\in " if is_set else "self = ")
                page.operand(value)
                page.put(" -> ")
            page.put(label)
        page.put("]")

    def _params(self, routine: Routine) -> str:
        is_shared = routine.identity.is_choice if routine.identity else bool(self._identities)
        return "(self)" * is_shared

    def _routine(self, routine: Routine) -> None:
        algorithm, params = self._algorithm, self._params(routine)
        actions = Actions(self._page, self._variables, routine)
        for label, statements in routine.actions:
            name = label
            if not algorithm.has_pc:
                name = label.spelt("Next" if algorithm.main else routine.name.text)
            self._define(name, partial(actions.action, statements), params)
        if algorithm.has_pc and routine is not algorithm.main:
            steps: list[_Formula] = [[step.label, params] for step in routine.actions]
            self._define(routine.name, partial(self._list, "\\/", steps), params)

    def _next_steps(self) -> list[_Formula]:
        algorithm = self._algorithm
        steps: list[_Formula] = []
        if algorithm.main:
            steps += [[each.name] for each in algorithm.procedures]
            steps += [[step.label] for step in algorithm.main.actions]
        else:
            steps += [[each.name] for each in algorithm.processes if not self._params(each)]
            if algorithm.procedures:
                steps.append(self._procedure_steps)
            steps += [
                ["\\E self \\in ", process_set, " : ", each.name, "(self)"]
                for each, (_, process_set, is_set) in zip(
                    algorithm.processes, self._identities, strict=True
                )
                if is_set
            ]
        return [*steps, ["Terminating"]] if self._stutters else steps

    def _procedure_steps(self) -> None:
        self._page.put("\\E self \\in ProcSet : ")
        self._list("\\/", [[each.name, "(self)"] for each in self._algorithm.procedures])

    def _fairness(self) -> list[_Formula]:
        algorithm, option = self._algorithm, self._options.fairness
        of_next: list[_Formula] = [["WF_vars(Next)"]]
        if algorithm.main:
            is_fair = algorithm.is_fair or algorithm.has_fair_body or option not in ("", "nof")
            return of_next * is_fair
        if option == "nof":
            return []
        fair = [partial(self._fair_process, each) for each in algorithm.processes if each.fairness]
        return [*of_next * (algorithm.is_fair or option == "wfNext"), *fair]

    def _fair_process(self, process: Routine) -> None:
        self._page.about = process.name.span
        if process.identity and process.identity.is_choice:
            self._page.put("\\A self \\in ", process.identity.value, " : ")
        procedures = {each.name.text: each for each in self._algorithm.procedures}
        who = process_of(process)
        conditions: list[_Formula] = []
        for routine in (process, *(procedures[name] for name in process.calls)):
            args: Sequence[str | Expr] = ["(", who, ")"] if self._params(routine) else []
            guard: Sequence[str | Expr] = []
            if unfair := [f'"{label}"' for label in routine.labels_marked("-")]:
                test = f"\\notin {{{', '.join(unfair)}}}" if unfair[1:] else f"# {unfair[0]}"
                guard = ["(pc[", who, f"] {test}) /\\ "]
            conditions.append([f"{process.fairness}_vars(", *guard, routine.name.text, *args, ")"])
            if process.fairness == "WF":
                conditions += [
                    ["SF_vars(", each, *args, ")"] for each in routine.labels_marked("+")
                ]
        self._list("/\\", conditions)
