"""`dataclasses.dataclass` at a third of its cost, for the classes that every check defines.

The standard decorator compiles up to six functions for each class, which comes to a quarter of a
small run. This one leaves the fields to it, so `fields` and `replace` work, compiles only
`__init__`, when that is first needed, and shares the code of the rest. It has fewer options, and no
`__post_init__`. A class that extends another dataclass takes the standard decorator.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, field, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(field_specifiers=(field,))
def dataclass(
    *, eq: bool = True, frozen: bool = False, slots: bool = False
) -> Callable[[type[_T]], type[_T]]:
    def decorate(plain: type[_T]) -> type[_T]:
        if dataclasses.is_dataclass(plain) or not _GENERATED.isdisjoint(vars(plain)):
            raise TypeError(f"{plain.__name__} needs the standard decorator")
        plain.__doc__ = plain.__doc__ or plain.__name__  # Or one is made from the signature.
        made: Any = dataclasses.dataclass(init=False, repr=False, eq=False, slots=slots)(plain)
        if any(each.kw_only or not each.init for each in fields(made)):
            raise TypeError(f"{plain.__name__} needs the standard decorator")
        made.__init__, made.__repr__ = _LateInitialiser(made, frozen), _repr
        if eq:
            _compare_by_fields(made, frozen)
        if frozen:
            _freeze(made, slots)
        options = made.__dataclass_params__  # Subclasses are checked against these.
        options.init, options.repr, options.eq, options.frozen = True, True, eq, frozen
        return made  # type: ignore[no-any-return]

    return decorate


_GENERATED = {"__init__", "__post_init__", "__repr__", "__eq__", "__hash__", "__setattr__"}


class _LateInitialiser:
    """Puts the real `__init__` in its own place when it is first looked up."""

    def __init__(self, cls: Any, frozen: bool) -> None:
        self._cls, self._frozen = cls, frozen

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        function = self._cls.__init__ = _initialiser(self._cls, self._frozen)
        return function.__get__(instance, owner)


def _initialiser(cls: type, frozen: bool) -> Any:
    scope: dict[str, Any] = {"_set": object.__setattr__, "_MISSING": MISSING}
    parameters, lines = ["self"], ["pass"]
    for each in fields(cls):
        name = value = each.name
        has_factory = each.default_factory is not MISSING
        scope[f"_{name}"] = each.default_factory if has_factory else each.default
        if has_factory:
            parameters.append(f"{name}=_MISSING")
            value = f"_{name}() if {name} is _MISSING else {name}"
        else:
            parameters.append(name if each.default is MISSING else f"{name}=_{name}")
        lines.append(f"_set(self, {name!r}, {value})" if frozen else f"self.{name} = {value}")
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(lines)}", scope)
    function = scope["__init__"]
    function.__qualname__, function.__module__ = f"{cls.__qualname__}.__init__", cls.__module__
    function.__annotations__ = {each.name: each.type for each in fields(cls)} | {"return": None}
    return function


@recursive_repr()
def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _values_of(chosen: list[Field[Any]]) -> Callable[[Any], tuple[Any, ...]]:
    names = [each.name for each in chosen]
    if len(names) > 1:
        return attrgetter(*names)
    return lambda self: tuple([getattr(self, name) for name in names])


def _compare_by_fields(cls: Any, frozen: bool) -> None:
    values = _values_of([each for each in fields(cls) if each.compare])

    def equals(self: Any, other: Any) -> Any:
        return values(self) == values(other) if type(other) is type(self) else NotImplemented

    cls.__eq__ = equals
    cls.__hash__ = (lambda self: hash(values(self))) if frozen else None


def _freeze(cls: Any, slots: bool) -> None:
    names = [each.name for each in fields(cls)]

    def refusing(method: str) -> Callable[..., None]:
        def change(self: Any, name: str, *value: Any) -> None:
            if type(self) is cls or name in names:
                raise FrozenInstanceError(f"cannot change field {name!r}")
            getattr(super(cls, self), method)(name, *value)

        return change

    cls.__setattr__, cls.__delattr__ = refusing("__setattr__"), refusing("__delattr__")
    if slots:  # Copying and unpickling would otherwise assign to the slots.
        values = _values_of(list(fields(cls)))
        cls.__reduce__ = lambda self: (type(self), values(self))
