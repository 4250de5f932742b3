"""A trace in each of the four forms in which Apalache writes one."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from riata.apalache.values import encode, value_term
from riata.core.trace import Trace
from riata.core.values import Value, show
from riata.frontend.flat import ir_json
from riata.frontend.flat.terms import Declaration, Literal, Module, Name, Oper, Term, conjunction
from riata.frontend.flat.text import module_text
from riata.frontend.types import Type

_CREATED = "Created by Riata"


@dataclass(frozen=True)
class Context:
    """What every trace of one spec has in common."""

    module: str
    variables: tuple[str, ...]
    types: Mapping[str, Type]
    """Of the variables and the constants."""
    defined: tuple[str, ...] = ()
    original_names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    context: Context
    trace: Trace | None
    """`None` if there is no initial state."""
    constants: Mapping[str, Value]
    violated: str | None = None
    """The invariant that is false in the last state, or on the last step."""

    @property
    def _states(self) -> list[Mapping[str, Value]]:
        return [step.state for step in self.trace.steps] if self.trace else []

    def itf(self) -> dict[str, Any]:
        context = self.context

        def original(name: str) -> str:
            return context.original_names.get(name, name)

        def state(index: int, values: Mapping[str, Value]) -> dict[str, Any]:
            encoded = {original(n): encode(values[n], context.types.get(n)) for n in sorted(values)}
            return {"#meta": {"index": index}, **encoded}

        first, *later = self._states or [{}]
        document = {
            "#meta": {
                "format": "ITF",
                "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
                "description": _CREATED,
                "varTypes": {original(n): str(context.types[n]) for n in context.variables},
            },
            "params": list(map(original, self.constants)) or None,
            "vars": list(map(original, context.variables)),
            "states": [state(*each) for each in enumerate([{**self.constants, **first}, *later])],
            "loop": self.trace and self.trace.loop,
        }
        return {key: value for key, value in document.items() if value is not None}

    def files(self) -> dict[str, str]:
        """The text of each form, by the name of its file with `{}` for the stem."""
        module = self._module()
        return {
            "{}.tla": self._tla(module),
            "MC{}.out": self._tlc(),
            "{}.json": json.dumps(ir_json.write(module)) + "\n",
            "{}.itf.json": json.dumps(self.itf(), indent=2) + "\n",
        }

    def _equations(self, values: Mapping[str, Value]) -> list[Term]:
        terms = {name: value_term(values[name], self.context.types.get(name)) for name in values}
        return [
            Oper("EQ", (Name(name, type=terms[name].type), terms[name]), type="Bool")
            for name in sorted(terms)
        ]

    def _module(self) -> Module:
        bodies = {"ConstInit": conjunction(self._equations(self.constants))}
        for index, state in enumerate(self._states):
            bodies[f"State{index}"] = conjunction(self._equations(state))
        bodies["InvariantViolation"] = Literal(True, type="Bool")
        context = self.context
        if self.violated in context.defined:
            invariant = Oper("OPER_APP", (Name(self.violated, type="() => Bool"),), type="Bool")
            bodies["InvariantViolation"] = Oper("NOT", (invariant,), type="Bool")
        declarations = [
            Declaration("Oper", name, body=body, type="() => Bool") for name, body in bodies.items()
        ]
        inherited = (*context.types, *self.constants, *context.defined)
        return Module("counterexample", declarations, [context.module], inherited)

    def _tla(self, module: Module) -> str:
        remarks = [_CREATED]
        if self.trace and self.trace.loop is not None:
            remarks.append(f"The last state is followed by State{self.trace.loop}, for ever")
        return module_text(module) + "".join(f"(* {remark} *)\n" for remark in remarks)

    def _tlc(self) -> str:
        messages = [
            ("2262:0", _CREATED),
            ("2110:1", "Invariant is violated."),
            ("2121:1", "The behavior up to this point is:"),
        ]
        for number, state in enumerate(self._states, 1):
            lines = [f"/\\ {name} = {show(state[name])}" for name in sorted(state)]
            title = f"{number}: <{'Initial predicate' if number == 1 else 'Next'}>"
            messages.append(("2217:4", "\n".join([title, *(lines or ["TRUE"]), ""])))
        if self.trace and self.trace.loop is not None:
            messages.append(("2122:4", f"{self.trace.loop + 1}: Back to state: <Next>\n"))
        return "".join(
            f"@!@!@STARTMSG {code} @!@!@\n{text}\n@!@!@ENDMSG {code[:4]} @!@!@\n"
            for code, text in messages
        )
