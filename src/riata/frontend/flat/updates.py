"""Write out the `@` of each `EXCEPT`, since the JSON IR has no such name."""

from __future__ import annotations

from dataclasses import replace

from riata.frontend.flat.terms import Declaration, LetIn, Literal, Name, Oper, Term, walk


class Updates:
    def __init__(self) -> None:
        self._named = 0

    def declaration(self, declaration: Declaration, old: Term | None = None) -> Declaration:
        return replace(declaration, body=declaration.body and self._term(declaration.body, old))

    def _term(self, term: Term, old: Term | None) -> Term:
        match term:
            case Name("@") if old:
                return replace(old, type=term.type, span=term.span)
            case LetIn():
                definitions = tuple([self.declaration(each, old) for each in term.definitions])
                return replace(term, definitions=definitions, body=self._term(term.body, old))
            case Oper("EXCEPT"):
                return self._except(term, old)
            case Oper():
                return replace(term, args=tuple([self._term(arg, old) for arg in term.args]))
        return term

    def _except(self, term: Oper, outer: Term | None) -> Term:
        """An `@` reads the function as the updates before it have left it."""
        definitions: list[Declaration] = []
        args = [self._term(term.args[0], outer)]
        for written, value in zip(term.args[1::2], term.args[2::2], strict=True):
            path = self._term(written, outer)
            assert isinstance(path, Oper)
            if any(isinstance(each, Name) and each.name == "@" for each in walk(value)):
                if not all(_are_apart(path, earlier) for earlier in args[1::2]):
                    args = [replace(term, args=tuple(args))]
                if not _is_name(args[0]):  # Copies of copies would grow exponentially.
                    args[0] = self._define(args[0], definitions)
            old = args[0]
            for key in path.args:
                old = Oper("FUN_APP", (old, key))
            args += [path, self._term(value, old)]
        updated = replace(term, args=tuple(args))
        return LetIn(tuple(definitions), updated, type=term.type) if definitions else updated

    def _define(self, value: Term, definitions: list[Declaration]) -> Term:
        self._named += 1
        name = Name(f"Updated${self._named}", type=value.type and f"() => {value.type}")
        definitions.append(Declaration("Oper", name.name, body=value, type=name.type))
        return Oper("OPER_APP", (name,), type=value.type)


def _are_apart(path: Oper, other: Term) -> bool:
    assert isinstance(other, Oper)
    return any(
        isinstance(left, Literal) and isinstance(right, Literal) and left.value != right.value
        for left, right in zip(path.args, other.args, strict=False)
    )


def _is_name(term: Term) -> bool:
    is_use = isinstance(term, Oper) and term.oper in ("OPER_APP", "PRIME") and len(term.args) == 1
    return isinstance(term.args[0] if isinstance(term, Oper) and is_use else term, Name)
