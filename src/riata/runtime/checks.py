"""Declare checks on a class, and run them on one of its objects."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from types import FunctionType
from typing import Any

from riata.runtime import declarations
from riata.runtime.declarations import Class, Contexts, Declaration
from riata.runtime.errors import Errors, StrictVerificationFailed
from riata.runtime.rules import Rule


class Check(Declaration, ABC):
    @abstractmethod
    def run(self, model: object, errors: Errors) -> None: ...


@dataclass(frozen=True)
class _Custom:
    """A user's checker, as a function whose last argument is the errors."""

    name: str
    function: Callable[..., object]

    def __call__(self, *arguments: object) -> None:
        # A checker that answers False would otherwise pass in silence.
        if (answer := self.function(*arguments)) is not None:
            raise TypeError(
                f"{self.name} returned {answer!r}; a checker returns nothing, "
                "and reports with errors.add(attribute, message)"
            )

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class AttributeCheck(Check):
    paths: tuple[str, ...]
    rules: tuple[Rule | _Custom, ...]
    allow_none: bool

    def require_fit(self, cls: type) -> None:
        """A method is always present."""
        super().require_fit(cls)
        for path in self.paths if any(isinstance(rule, Rule) for rule in self.rules) else ():
            found = getattr(cls, path, None)
            if isinstance(found, FunctionType) and found.__qualname__.endswith(f".{path}"):
                raise TypeError(
                    f"{cls.__name__}.{path} is a method: check an attribute or property"
                )

    def run(self, model: object, errors: Errors) -> None:
        for path in self.paths:
            try:
                value = attrgetter(path)(model)
            except AttributeError as error:
                errors.add(path, f"is missing ({error})")
                continue
            if value is None and self.allow_none:
                continue
            for rule in self.rules:
                if isinstance(rule, Rule):
                    for complaint in rule.complaints(value):
                        errors.add(path, complaint)
                else:
                    rule(model, path, value, errors)

    def __str__(self) -> str:
        rules = ", ".join(map(str, self.rules))
        return f"{', '.join(self.paths)}: {rules}{' or None' * self.allow_none}"


@dataclass(frozen=True, eq=False)
class _ModelCheck(Check):
    checker: _Custom

    def run(self, model: object, errors: Errors) -> None:
        self.checker(model, errors)

    def __str__(self) -> str:
        return str(self.checker)


def check(
    *attributes_and_rules: object,
    on: Contexts = None,
    allow_none: bool = False,
    strict: bool = False,
) -> Callable[[Class], Class]:
    """A class decorator: each of these attributes must meet each of these rules.

    Args:
        attributes_and_rules: Names or dotted paths, and rules. A rule is `number(...)`,
            `present()`, a function `(model, attribute, value, errors)`, or a class or an object
            with such a method named `check_each`.
        on: The context or contexts in which to check; by default all.
        allow_none: Skip an attribute whose value is `None`.
        strict: A failure raises `StrictVerificationFailed`, and is not merely logged.
    """
    paths = tuple(item for item in attributes_and_rules if isinstance(item, str))
    rules = tuple(
        item if isinstance(item, Rule) else _custom(item, "check_each", "attribute", "value")
        for item in attributes_and_rules
        if not isinstance(item, str)
    )
    if not paths or not rules:
        raise TypeError("check needs an attribute and a rule, as in check('x', number(ge=0))")
    for path in paths:
        declarations.require_path(path)
    declarations.require_flag("allow_none", allow_none)
    return declarations.declaring(
        AttributeCheck(declarations.contexts(on), strict, paths, rules, allow_none)
    )


def check_with(
    checker: object, *, on: Contexts = None, strict: bool = False
) -> Callable[[Class], Class]:
    """A class decorator: check the whole model.

    The checker is a function `(model, errors)`, or a class or an object with such a method named
    `check`. `on` and `strict` are those of `check`.
    """
    return declarations.declaring(
        _ModelCheck(declarations.contexts(on), strict, _custom(checker, "check"))
    )


def verify(model: object, context: str | None = None) -> Errors:
    """Run the model's checks now, and log nothing. The result is empty if the model is valid.

    Without a context, checks that name theirs are skipped. Monitors take no part.

    Raises:
        StrictVerificationFailed: If a strict check fails. Later checks do not run.
    """
    if isinstance(model, type):
        raise TypeError(f"verify takes an object, not the class {model.__name__}")
    if context is not None:
        declarations.require_context(type(model), context)
    errors = Errors(model, context)
    found = declarations.declared(type(model))
    if run([c for c in found if isinstance(c, Check) and c.applies(context)], model, errors):
        raise StrictVerificationFailed(errors)
    return errors


def run(checks: Iterable[Check], model: object, errors: Errors) -> bool:
    """Add to the errors. Stop at the first strict check that fails, and say whether one did."""
    for one in checks:
        before = len(errors)
        one.run(model, errors)
        if one.strict and len(errors) > before:
            return True
    return False


def _custom(checker: Any, method: str, *between: str) -> _Custom:
    arguments = "model", *between, "errors"
    name = getattr(checker, "__name__", type(checker).__name__)
    if hasattr(checker, method):
        checker = getattr(checker() if isinstance(checker, type) else checker, method)
    if isinstance(checker, type) or not callable(checker):
        raise TypeError(
            f"{checker!r} is not a checker: give a function ({', '.join(arguments)}), "
            f"or a class with such a method named {method}"
        )
    declarations.require_arguments(checker, *arguments)
    return _Custom(name, checker)
