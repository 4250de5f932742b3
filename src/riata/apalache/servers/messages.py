"""Shai's messages and services, described to protobuf.

The descriptions are built here and not generated, so they fit every version of protobuf.
"""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_ERROR_TYPES = {"PASS_FAILURE": 0, "UNEXPECTED": 1}
_RESULT = "result "
"""Before a type, it puts the field in the `oneof result`."""
_REPEATED = "repeated "

POOL = descriptor_pool.DescriptorPool()
EXECUTOR = "shai.cmdExecutor.CmdExecutor"
EXPLORER = "shai.transExplorer.TransExplorer"


def _describe(
    service: str,
    methods: dict[str, tuple[str, str]],
    messages: dict[str, dict[str, str]],
    enums: dict[str, dict[str, int]],
) -> None:
    """A message is its fields' names and types, numbered from 1."""
    package, _, name = service.rpartition(".")
    file = descriptor_pb2.FileDescriptorProto(
        name=f"{package.removeprefix('shai.')}.proto", package=package, syntax="proto3"
    )
    for enum, values in enums.items():
        described = file.enum_type.add(name=enum)
        for label, number in values.items():
            described.value.add(name=label, number=number)
    messages = {**messages, "PingRequest": {}, "PongResponse": {}}
    for message, fields in messages.items():
        holder = file.message_type.add(name=message)
        for number, (label, type) in enumerate(fields.items(), 1):
            field = holder.field.add(name=label, number=number, label=_Field.LABEL_OPTIONAL)
            if type.startswith(_RESULT):
                field.oneof_index = 0
            if type.startswith(_REPEATED):
                field.label = _Field.LABEL_REPEATED
            if (type := type.rpartition(" ")[2]) == "string":
                field.type = _Field.TYPE_STRING
            else:
                field.type = _Field.TYPE_ENUM if type in enums else _Field.TYPE_MESSAGE
                field.type_name = f".{package}.{type}"
        if any(field.HasField("oneof_index") for field in holder.field):
            holder.oneof_decl.add(name=_RESULT.strip())
    calls = file.service.add(name=name).method
    for method, (takes, gives) in (methods | {"ping": ("PingRequest", "PongResponse")}).items():
        calls.add(name=method, input_type=f".{package}.{takes}", output_type=f".{package}.{gives}")
    POOL.Add(file)


_describe(
    EXECUTOR,
    {"run": ("CmdRequest", "CmdResponse")},
    {
        "CmdRequest": {"cmd": "Cmd", "config": "string"},
        "CmdResponse": {"success": "result string", "failure": "result CmdError"},
        "CmdError": {"errorType": "CmdErrorType", "data": "string"},
    },
    {"Cmd": {"PARSE": 0, "CHECK": 1, "TYPECHECK": 3, "TLA": 4}, "CmdErrorType": _ERROR_TYPES},
)
_describe(
    EXPLORER,
    {
        "openConnection": ("ConnectRequest", "Connection"),
        "loadModel": ("LoadModelRequest", "LoadModelResponse"),
    },
    {
        "ConnectRequest": {},
        "Connection": {"id": "string"},
        "LoadModelRequest": {"conn": "Connection", "spec": "string", "aux": "repeated string"},
        "LoadModelResponse": {"spec": "result string", "err": "result TransExplorerError"},
        "TransExplorerError": {"errorType": "TransExplorerErrorType", "data": "string"},
    },
    {"TransExplorerErrorType": _ERROR_TYPES},
)


def message_classes(service: str, method: str) -> tuple[Any, Any]:
    """Those of a method's request and of its response."""
    described = POOL.FindServiceByName(service).methods_by_name[method]
    takes, gives = described.input_type, described.output_type
    return message_factory.GetMessageClass(takes), message_factory.GetMessageClass(gives)
