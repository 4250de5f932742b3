"""The parameters of a JSON-RPC call, checked as they are read."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from typing import Any, TypeVar

from riata.apalache.servers.rpc import INVALID_PARAMS, Json, RpcError
from riata.apalache.settings import Inline, Settings
from riata.core.decoding import decode
from riata.core.diagnostics import JSON_KINDS, RiataError, Source
from riata.core.values import Value
from riata.formats import documents

T = TypeVar("T")


def invalid(message: str) -> RpcError:
    return RpcError(INVALID_PARAMS, message)


def get(params: Json, key: str, kind: type[T], default: T | None = None) -> T:
    value: Any = default if params.get(key) is None else params[key]
    if type(value) is not kind:
        raise invalid(f"{key} must be {JSON_KINDS[kind]}")
    return value


def strings(params: Json, key: str) -> tuple[str, ...]:
    items = get(params, key, list, [])
    if not all(isinstance(item, str) for item in items):
        raise invalid(f"{key} must be an array of strings")
    return tuple(items)


def among(key: str, value: str, *choices: str) -> str:
    if value not in choices:
        raise invalid(f"{key} must be one of {', '.join(choices)}, not {value!r}")
    return value


def settings(params: Json) -> Settings:
    """Those of `loadSpec`."""
    try:
        texts = [
            decode(base64.b64decode("".join(each.split()), validate=True))
            for each in strings(params, "sources")
        ]
    except ValueError:
        raise invalid("sources must be in base64") from None
    format = among("format", get(params, "format", str, "tla"), "tla", "qnt", "json")
    if not texts or (len(texts) > 1 and format != "tla"):
        raise invalid(f"sources must have {'at least ' * (format == 'tla')}one text")
    return Settings(
        source=Inline(texts[0], tuple(texts[1:]), format),
        init=get(params, "init", str, "Init"),
        next=get(params, "next", str, "Next"),
        cinit=get(params, "cinit", str, "") or None,
        inv=strings(params, "invariants"),
    )


def state(equalities: Json) -> Mapping[str, Value]:
    """Values in ITF, by the names of their variables."""
    text = json.dumps({"states": [equalities]})
    try:
        [finding] = documents.read(Source("equalities", text), text)
    except RiataError as error:
        raise invalid(f"equalities are not a state in ITF: {error}") from None
    assert finding.trace
    return finding.trace.steps[0].state
