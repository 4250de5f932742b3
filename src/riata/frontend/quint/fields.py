"""Take a JSON document apart, with a message for each way in which it can be wrong."""

from __future__ import annotations

from typing import Any, TypeVar

from riata.core.diagnostics import JSON_KINDS
from riata.frontend.flat.ir_json import Malformed

T = TypeVar("T")


def field(node: Any, key: str, kind: type[T]) -> T:
    if not isinstance(node, dict):
        raise Malformed(f'expected an object with "{key}"')
    value = node.get(key)
    if type(value) is not kind:
        place = f" of node {node['id']}" if type(node.get("id")) is int else ""
        raise Malformed(f'"{key}"{place} must be {JSON_KINDS[kind]}')
    return value
