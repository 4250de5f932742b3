"""Shai, Apalache's two gRPC services."""

from __future__ import annotations

import contextlib
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_reflection.v1alpha import reflection

from riata.apalache.servers.limits import MAX_CONNECTIONS, Busy, Lost
from riata.apalache.servers.messages import EXECUTOR, EXPLORER, POOL, message_classes
from riata.apalache.servers.replies import Kind, Reply, unexpected
from riata.apalache.servers.workers import Workers

LOOPBACK = "127.0.0.1"
_REMEMBERED = 10_000
"""Connections. The protocol cannot close one, so the least recently used is forgotten."""
_INVALID = grpc.StatusCode.INVALID_ARGUMENT

Method = Callable[[Any, grpc.ServicerContext], dict[str, Any]]
"""It gives the fields of its response."""


@contextlib.contextmanager
def listening(workers: Workers) -> Iterator[tuple[str, int]]:
    """Serve on a free loopback port, and give its address."""
    options = {
        "grpc.max_receive_message_length": min(workers.limits.message, 2**31 - 1),
        "grpc.max_send_message_length": -1,
        "grpc.so_reuseport": 0,
    }
    server = grpc.server(
        ThreadPoolExecutor(MAX_CONNECTIONS),
        _Services(workers).handlers(),
        options=list(options.items()),
        maximum_concurrent_rpcs=MAX_CONNECTIONS,
    )
    names = (EXECUTOR, EXPLORER, reflection.SERVICE_NAME)
    reflection.enable_server_reflection(names, server, POOL)
    port = server.add_insecure_port(f"{LOOPBACK}:0")
    server.start()
    try:
        yield LOOPBACK, port
    finally:
        server.stop(None).wait()


class _Services:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._connections: OrderedDict[uuid.UUID, None] = OrderedDict()
        self._lock = threading.Lock()

    def handlers(self) -> list[grpc.GenericRpcHandler]:
        services: dict[str, dict[str, Method]] = {
            EXECUTOR: {"run": self._run},
            EXPLORER: {"openConnection": self._open_connection, "loadModel": self._load_model},
        }
        return [
            grpc.method_handlers_generic_handler(
                service,
                {
                    name: _handler(service, name, method)
                    for name, method in {**methods, "ping": lambda *_: {}}.items()
                },
            )
            for service, methods in services.items()
        ]

    def _run(self, request: Any, context: grpc.ServicerContext) -> dict[str, Any]:
        command = request.DESCRIPTOR.fields_by_name["cmd"].enum_type.values_by_number.get(
            request.cmd
        )
        if command is None:
            context.abort(_INVALID, f"{request.cmd} is no value of Cmd")
        reply = self._carry_out(context, "run", command.name, request.config)
        return _result(reply, "success", "failure")

    def _open_connection(self, _request: Any, _context: grpc.ServicerContext) -> dict[str, Any]:
        connection = uuid.uuid4()
        with self._lock:
            self._connections[connection] = None
            if len(self._connections) > _REMEMBERED:
                self._connections.popitem(last=False)
        return {"id": str(connection)}

    def _load_model(self, request: Any, context: grpc.ServicerContext) -> dict[str, Any]:
        try:
            connection = uuid.UUID(request.conn.id)
            with self._lock:
                self._connections.move_to_end(connection)
        except ValueError:
            context.abort(_INVALID, "conn must have the UUID that openConnection gave")
        except KeyError:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"{connection} is not open")
        reply = self._carry_out(context, "load", request.spec, tuple(request.aux))
        return _result(reply, "spec", "err")

    def _carry_out(self, context: grpc.ServicerContext, method: str, *args: object) -> Reply:
        try:
            with contextlib.closing(self._workers.start("commands")) as worker:
                reply: Reply = worker.call(method, *args, gone=lambda: not context.is_active())
        except Busy as refusal:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(refusal))
        except Lost as refusal:
            return unexpected(str(refusal))
        if reply.kind is Kind.INVALID:
            context.abort(_INVALID, reply.data[:500])  # It travels in a header.
        return reply


def _result(reply: Reply, success: str, failure: str) -> dict[str, Any]:
    if reply.kind is Kind.SUCCESS:
        return {success: reply.data}
    return {failure: {"errorType": reply.kind.name, "data": reply.data}}


def _handler(service: str, name: str, method: Method) -> Any:
    request_class, response_class = message_classes(service, name)

    def handle(data: bytes, context: grpc.ServicerContext) -> Any:
        try:
            request = request_class.FromString(data)
        except DecodeError:
            context.abort(_INVALID, f"the request is not a {request_class.__name__}")
        return response_class(**method(request, context)).SerializeToString()

    return grpc.unary_unary_rpc_method_handler(handle)
