"""Shai's messages, put together by hand so that the tests pin the wire format."""

import json

import grpc
from google.protobuf import empty_pb2
from google.protobuf.unknown_fields import UnknownFieldSet

RUN = "/shai.cmdExecutor.CmdExecutor/run"
PARSE, CHECK, TYPECHECK, TLA = 0, 1, 3, 4


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def fields(data):
    return {
        each.field_number: each.data for each in UnknownFieldSet(empty_pb2.Empty.FromString(data))
    }


def connect(server):
    return grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])


def result(data):
    """`"success"` or the type of the error, and the JSON that goes with it."""
    if 1 in (found := fields(data)):
        return "success", json.loads(found[1])
    error = fields(found[2])
    return error.get(1, 0), json.loads(error[2])


def command(cmd, text, aux=(), **checker):
    source = {"kind": "string", "content": text, "aux": aux}
    return field(1, cmd) + field(2, json.dumps({"source": source, "checker": checker}))


def run(channel, *arguments, **options):
    return result(channel.unary_unary(RUN)(command(*arguments, **options)))
