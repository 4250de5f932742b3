"""A flat module as TLA+ text, with its types as annotations."""

from __future__ import annotations

import re
from collections.abc import Sequence

from riata.frontend.flat.expressions import Expressions, Text, applied
from riata.frontend.flat.imports import Imports, needed
from riata.frontend.flat.ir_json import Malformed
from riata.frontend.flat.layout import hanging, listed, row
from riata.frontend.flat.naming import fresh, identifier, is_identifier, is_symbol
from riata.frontend.flat.terms import Declaration, Instance, LetIn, Module, Name, Oper, walk

_TYPE_VARIABLE = re.compile(r"\b(?:[a-z]|a[0-9]+)\b(?! *[:(])")


def module_text(module: Module) -> str:
    """Raises `Malformed` if a term makes no sense."""
    return Writer(module).text()


class Writer(Expressions):
    def __init__(self, module: Module) -> None:
        self._module = module
        self._inner: list[str] = []
        """The inner modules that the definition at hand uses."""
        terms = [term for declaration in module.declarations for term in walk(declaration)]
        self._arities = {
            term.args[0].name: len(term.args) - 1
            for term in terms
            if isinstance(term, Oper) and term.oper == "OPER_APP" and term.args
            if isinstance(term.args[0], Name)
        }
        spellings = self._spell()
        spellings |= {name: name for name in module.inherited if name not in spellings}
        super().__init__(Imports([*module.extends, *needed(terms)], set(spellings.values())))
        self.spellings = {"@": "@", **spellings}
        self.taken.update(spellings.values())

    def _spell(self) -> dict[str, str]:
        """A name that TLA+ allows stays as it is, and the others make way for it."""
        named: dict[str, Declaration] = {}
        for each in self._module.declarations:
            if each.name is not None and named.setdefault(each.name, each) is not each:
                raise Malformed(f"`{each.name}` is declared twice")
        spellings = {
            name: name
            for name, each in named.items()
            if is_identifier(name) or is_symbol(name, self._arity(each))
        }
        spellings |= self._module.preferred
        taken = set(spellings.values())
        for name in named:
            if name not in spellings:
                spellings[name] = fresh(identifier(name), taken)
                taken.add(spellings[name])
        return spellings

    def _arity(self, declaration: Declaration) -> int:
        """JSON gives that of a constant only by its uses and its type."""
        if declaration.kind != "Const" or declaration.params:
            return len(declaration.params)
        return self._arities.get(declaration.name or "") or _arity_of(declaration.type or "")

    def text(self) -> str:
        def kind(*kinds: str) -> list[Declaration]:
            return [each for each in self._module.declarations if each.kind in kinds]

        imports = self.imports
        parts = [f"EXTENDS {', '.join(imports.extended)}"] if imports.extended else []
        parts += [f"{name} == INSTANCE {module}" for module, name in imports.instances.items()]
        for keyword, declarations in (("CONSTANTS", kind("Const")), ("VARIABLES", kind("Var"))):
            if declarations:
                names = ",\n".join([self._parameter(each) for each in declarations])
                parts.append(f"{keyword}\n{row('  ', names)}")
        parts += self.definitions(kind("Oper"), is_top=True)
        parts += [self._statement(each) for each in kind("Assume", "Theorem")]
        header = f" MODULE {identifier(self._module.name)} ".center(72, "-")
        return f"----{header}----\n" + "\n\n".join([*parts, "=" * 80]) + "\n"

    def _parameter(self, declaration: Declaration) -> str:
        name = self.spellings[declaration.name or ""]
        return _annotation(declaration.type) + _blanks(name, self._arity(declaration))

    def _statement(self, statement: Declaration) -> str:
        assert statement.body
        name = "" if statement.name is None else f" {self.spellings[statement.name]} =="
        return hanging(statement.kind.upper() + name, self.term(statement.body).text)

    def definitions(self, definitions: Sequence[Declaration], is_top: bool = False) -> list[str]:
        awaited = {self.spellings[each.name or ""]: each for each in definitions}
        if len(awaited) < len(definitions):
            raise Malformed("a LET defines a name twice")
        texts = []
        for name, definition in list(awaited.items()):
            outer, self.mentioned = self.mentioned, set()
            head, body = self._definition(name, definition)
            if head.endswith("]"):  # A function may mention itself.
                self.mentioned.discard(name)
            early = sorted(self.mentioned & awaited.keys())
            announced = ", ".join([_blanks(each, len(awaited.pop(each).params)) for each in early])
            awaited.pop(name, None)
            self.mentioned |= outer
            # In a LET, a type variable may be that of an operator around it. No annotation can
            # say so.
            is_closed = is_top or not _TYPE_VARIABLE.search(definition.type or "")
            while is_top and self._inner:
                texts.append(self._inner.pop(0))
            texts.append(
                (f"RECURSIVE {announced}\n" if early else "")
                + _annotation(definition.type if is_closed else None)
                + hanging(f"{head} ==", body)
            )
        return texts

    def instance(self, instance: Instance) -> Text:
        block, *replacements = instance.args
        assert isinstance(block, LetIn)
        values = [self.term(each).ended for each in replacements]
        module = fresh("Unsubstituted", self.taken)
        self.taken.add(module)
        with self.binding([*instance.variables, *[each.name or "" for each in block.definitions]]):
            variables = [self.spellings[name] for name in instance.variables]
            parts = [f"---- MODULE {module} ----", f"VARIABLES {', '.join(variables)}"]
            self._inner.append("\n".join([*parts, *self.definitions(block.definitions), "===="]))
            use = self.term(block.body).text
        pairs = [row(f"{name} <- ", value) for name, value in zip(variables, values, strict=True)]
        head = _head(module, [Text(self.spellings[name]) for name in instance.params])
        self._inner.append(hanging(f"{head} == INSTANCE {module} WITH", listed("", pairs, "")))
        return Text(row(head, "!", use))

    def _definition(self, name: str, definition: Declaration) -> tuple[str, str]:
        body = definition.body
        assert body
        if isinstance(body, Oper) and body.oper == "FUN_REC_CTOR" and not definition.params:
            outer, self.function = self.function, name
            try:
                bounds, value = self.bounded(body.args[1:], body.args[0])
            except (IndexError, ValueError):
                raise Malformed("FUN_REC_CTOR takes a body, then names and sets") from None
            self.function = outer
            return row(f"{name}[", bounds, "]"), value.text
        with self.binding([param for param, _ in definition.params]) as names:
            arities = [arity for _, arity in definition.params]
            params = [Text(_blanks(*pair)) for pair in zip(names, arities, strict=True)]
            return _head(name, params), self.term(body).text


def _head(name: str, params: list[Text]) -> str:
    return f"-. {params[0].text}" if name == "-." else applied(name, params).text


def _blanks(name: str, arity: int) -> str:
    return _head(name, [Text("_")] * arity)


def _annotation(type: str | None) -> str:
    return f"\\* @type: {type};\n" if type else ""


def _arity_of(type: str) -> int:
    """The number of parameters in the type of an operator, such as `((a, b) => c)`."""
    params, arrow, _ = type.partition("=>")
    count = 1
    while (simpler := re.sub(r"\w\([^()]*\)|\{[^{}]*\}|<<[^<>]*>>", "T", params)) != params:
        params = simpler
    count += params.count(",")
    return count if arrow and params.strip("() ") else 0
