"""JSON-RPC 2.0: its envelope and its error codes."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from typing import Any

from riata.core.decoding import decode
from riata.core.json_loading import BadJson, JsonLoader, TooDeep

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
UNKNOWN_METHOD = -32601
INVALID_PARAMS = -32602
INTERNAL = -32603
UNKNOWN_SESSION = -32404
LIMIT = -32000

STEPS = (
    *("assumeTransition", "assumeState", "nextStep", "checkInvariant"),
    *("query", "nextModel", "rollback", "compact"),
)
"""The methods that `applyInOrder` may list."""
_MAX_NESTING = 500
"""More than the deepest ITF value that is read, and within Python's usual recursion limit."""

Json = dict[str, Any]
Dispatch = Callable[[str, Json], str]
"""From a method and its parameters to the JSON text of an outcome."""


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code

    def json(self) -> Json:
        return {"code": self.code, "message": str(self)}


def success(result: Json) -> str:
    """An outcome. It stays text, so that only a worker ever holds a deeply nested value."""
    return f'"result": {json.dumps(result)}'


def failure(error: RpcError) -> str:
    return f'"error": {json.dumps(error.json())}'


def is_failure(outcome: str) -> bool:
    return outcome.startswith('"error"')


def response(outcome: str, id: object = None) -> str:
    return f'{{"jsonrpc": "2.0", "id": {json.dumps(id)}, {outcome}}}'


def respond(body: bytes, dispatch: Dispatch) -> str:
    """The response to a request or to a batch. As from Apalache, one without an id gets one too."""
    try:
        loader = JsonLoader(_MAX_NESTING, parse_constant=_finite, parse_float=_finite)
        request = loader.load(decode(body, strict=True))
    except TooDeep:
        return response(failure(RpcError(PARSE_ERROR, "the request is nested too deeply")))
    except ValueError as error:
        return response(failure(RpcError(PARSE_ERROR, f"the request is not JSON: {error}")))
    if isinstance(request, list) and request:
        return f"[{', '.join([_respond(each, dispatch) for each in request])}]"
    return _respond(request, dispatch)


def _finite(word: str) -> float:
    """Any other could not be written back as an id."""
    if not math.isfinite(number := float(word)):
        raise BadJson(f"{word} is no finite number")
    return number


def _respond(request: object, dispatch: Dispatch) -> str:
    if not isinstance(request, dict) or isinstance(request.get("id"), list | dict):
        message = "a request is an object, and its id a string or a number"
        return response(failure(RpcError(INVALID_REQUEST, message)))
    try:
        outcome = dispatch(*method_and_params(request))
    except RpcError as error:
        outcome = failure(error)
    return response(outcome, request.get("id"))


def method_and_params(call: object) -> tuple[str, Json]:
    if not isinstance(call, dict) or not isinstance(call.get("method"), str):
        raise RpcError(INVALID_REQUEST, "a call needs a method, which is a string")
    if unknown := sorted(call.keys() - {"jsonrpc", "id", "method", "params"}):
        raise RpcError(INVALID_REQUEST, f"a call has a method and params, but no {unknown[0]}")
    params = call.get("params") or {}
    if not isinstance(params, dict):
        raise RpcError(INVALID_PARAMS, "params must be an object")
    return call["method"], params
