"""Copy a model with some of its expressions replaced. Spans stay, so results read the same."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from riata.core.ir.model import Model, Named
from riata.core.ir.nodes import Bound, Definition, Expr, Literal, Var

Change = Callable[[Expr, Expr], Expr]
"""Takes an expression and its copy, in which the parts are changed already; gives what to use."""


def rewrite(model: Model, change: Change) -> Model:
    copies: dict[Expr | Definition, Any] = {}

    def copy(part: Any) -> Any:
        if type(part) is tuple:
            return tuple([copy(item) for item in part])
        if isinstance(part, Bound | Named):
            return with_copies(part)
        if not isinstance(part, Expr | Definition):
            return part
        if part not in copies:
            if isinstance(part, Definition):
                copies[part] = replace(part)  # Before its body, which may call it.
                copies[part].body = copy(part.body)
            else:
                is_leaf = isinstance(part, Literal | Var)
                copies[part] = change(part, part if is_leaf else with_copies(part))
        return copies[part]

    def with_copies(whole: Any) -> Any:
        return type(whole)(*[copy(getattr(whole, field.name)) for field in fields(whole)])

    changed: Model = with_copies(model)
    return changed
