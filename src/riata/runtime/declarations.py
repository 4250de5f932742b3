"""Record checks and monitors on a class, and find those that it inherits.

A declaration adds one attribute to its class and nothing else: no base class, no descriptor, no
wrapper. That is why checks cost nothing until an adapter is attached.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

TRANSITIONS = ("internal", "external", "confluent")
CONTEXTS = ("init", *TRANSITIONS, "event", "instant")
"""The name of a method of the model is a context too."""
_OWN = "__riata_checks__"

Class = TypeVar("Class", bound=type)
Contexts = str | Iterable[str] | None


@dataclass(frozen=True, eq=False)
class Declaration:
    on: tuple[str, ...]
    """Empty for every context."""
    strict: bool

    def applies(self, context: str | None) -> bool:
        return not self.on or context in self.on

    def require_fit(self, cls: type) -> None:
        for context in self.on:
            require_context(cls, context)


@dataclass(frozen=True)
class _OwnDeclarations:
    declarations: tuple[Declaration, ...] = ()
    inherits: bool = True


def declaring(declaration: Declaration) -> Callable[[Class], Class]:
    """The class decorator that records a declaration."""
    require_flag("strict", declaration.strict)

    def declare(cls: Class) -> Class:
        _require_class(cls)
        declaration.require_fit(cls)
        # Decorators are applied from the bottom up, and are to run from the top down.
        own = _own(cls)
        setattr(cls, _OWN, _OwnDeclarations((declaration, *own.declarations), own.inherits))
        return cls

    return declare


def declared(cls: type) -> list[Declaration]:
    """Those of base classes first, each once."""
    reached, pending = set(), [cls]
    while pending:
        reached.add(base := pending.pop())
        if _own(base).inherits:
            pending += set(base.__bases__) - reached
    bases = [base for base in reversed(cls.__mro__) if base in reached]
    return [declaration for base in bases for declaration in _own(base).declarations]


def list_checks(cls: type) -> list[str]:
    """A line for each check and monitor of a class, inherited ones first."""
    _require_class(cls)
    return [
        str(declaration)
        + (f" on {', '.join(declaration.on)}" if declaration.on else "")
        + (" (strict)" if declaration.strict else "")
        for declaration in declared(cls)
    ]


def clear_checks(cls: Class) -> Class:
    """Drop the checks and monitors that a class has so far, inherited ones too. A decorator."""
    _require_class(cls)
    setattr(cls, _OWN, _OwnDeclarations(inherits=False))
    return cls


def contexts(on: Contexts) -> tuple[str, ...]:
    if on is None:
        return ()
    named = tuple(on) if isinstance(on, Iterable) and not isinstance(on, str) else (on,)
    if not named:
        raise ValueError("`on` names no context; leave it out to check in every context")
    return named


def require_context(cls: type, context: object) -> None:
    if not isinstance(context, str):
        raise TypeError(f"a context is a string, not {context!r}")
    if context in CONTEXTS or callable(getattr(cls, context, None)):
        return
    from difflib import get_close_matches

    methods = [name for name in dir(cls) if name[0] != "_" and callable(getattr(cls, name, None))]
    close = get_close_matches(context, [*CONTEXTS, *methods], 1, 0.4)
    raise ValueError(
        f"unknown context {context!r}: use {', '.join(CONTEXTS)} or a method of {cls.__name__}"
        + (f". Did you mean {close[0]!r}?" if close else "")
    )


def require_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be True or False, not {value!r}")


def require_path(path: object) -> None:
    if not isinstance(path, str) or not all(part.isidentifier() for part in path.split(".")):
        raise ValueError(f"{path!r} is not an attribute's name, or a path such as 'state.north'")


def require_arguments(function: Callable[..., object], *names: str) -> None:
    """A function that cannot be called as it will be is refused now, not in the midst of a run."""
    import inspect

    name = getattr(function, "__qualname__", repr(function))
    deferring = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    if any(test(function) for test in deferring):
        raise TypeError(f"{name} must be a plain function, not a generator or a coroutine")
    try:
        inspect.signature(function).bind(*names)
    except TypeError:
        raise TypeError(f"{name} must take the arguments ({', '.join(names)})") from None
    except ValueError:
        pass  # Some built-in functions have no signature.


def _require_class(cls: object) -> None:
    if not isinstance(cls, type):
        raise TypeError(f"checks are declared on a class, not on {cls!r}")


def _own(cls: type) -> _OwnDeclarations:
    own: _OwnDeclarations = vars(cls).get(_OWN, _OwnDeclarations())
    return own
