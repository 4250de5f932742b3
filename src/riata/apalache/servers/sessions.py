"""The open specs of the JSON-RPC protocol, and which of them a call is for."""

from __future__ import annotations

import json
import secrets
import threading
import time
from dataclasses import dataclass

from riata.apalache.servers import parameters, rpc
from riata.apalache.servers.limits import Refusal
from riata.apalache.servers.rpc import Json, RpcError
from riata.apalache.servers.workers import Gone, Worker, Workers

_IN_A_SESSION = (*rpc.STEPS, "applyInOrder")
_GRACE = 5.0
"""Seconds in which the solver may notice that its time is up, which spares the session."""


@dataclass
class _Session:
    worker: Worker
    last_used: float = 0
    calls: int = 0
    """Those under way."""


class Sessions:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._open: dict[str, _Session] = {}
        self._lock = threading.Lock()

    def dispatch(self, method: str, params: Json, gone: Gone) -> str:
        if method == "health":
            parameters.read(params, parameters.Parameters)
            return rpc.success({"status": "OK"})
        if method not in ("loadSpec", "disposeSpec", *_IN_A_SESSION):
            raise RpcError(rpc.UNKNOWN_METHOD, f"Method not found: {method}")
        try:
            if method == "loadSpec":
                return self._load(params, gone)
            if not isinstance(id := params.get("sessionId"), str):
                raise RpcError(rpc.INVALID_PARAMS, "sessionId must be a string")
            if method != "disposeSpec":
                return self._call(id, method, params, gone)
        except Refusal as refusal:
            raise RpcError(rpc.LIMIT, str(refusal)) from None
        if not self._dispose(parameters.read(params, parameters.InSession).session_id):
            raise _unknown(id)
        return rpc.success({"sessionId": id})

    def expire(self) -> None:
        """Dispose of the sessions that their clients have left behind."""
        oldest = time.monotonic() - self._workers.limits.idle
        with self._lock:
            idle = [id for id, s in self._open.items() if not s.calls and s.last_used < oldest]
        for id in idle:
            self._dispose(id)

    def _load(self, params: Json, gone: Gone) -> str:
        id = secrets.token_hex(16)  # No client can guess another's.
        session = _Session(self._workers.start("exploration"), time.monotonic())
        with self._lock:
            self._open[id] = session
        is_loaded = False
        try:
            outcome = self._call(id, "loadSpec", params | {"sessionId": id}, gone)
            is_loaded = not rpc.is_failure(outcome) and not gone()
            return outcome
        finally:
            if not is_loaded:
                self._dispose(id)

    def _call(self, id: str, method: str, params: Json, gone: Gone) -> str:
        with self._lock:
            if (session := self._open.get(id)) is None:
                raise _unknown(id)
            session.calls += 1
        try:
            arguments = (method, json.dumps(params), self._workers.limits.seconds)
            return str(session.worker.call("answer", *arguments, gone=gone, grace=_GRACE))
        except Refusal:
            self._dispose(id)
            raise
        finally:
            with self._lock:
                session.calls -= 1
                session.last_used = time.monotonic()

    def _dispose(self, id: str) -> bool:
        with self._lock:
            session = self._open.pop(id, None)
        if session:
            session.worker.close()
        return session is not None


def _unknown(id: str) -> RpcError:
    return RpcError(rpc.UNKNOWN_SESSION, f"Session not found: {id}")
