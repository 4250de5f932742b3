"""JSON-RPC's transport: whatever is sent, the server answers and carries on."""

import gzip
import json
import re
import socket
import sys

import psutil
import pytest
import zstandard
from apalache.servers.running import HOST, Server, request, started

HEALTHY = {"jsonrpc": "2.0", "id": 1, "result": {"status": "OK"}}
CODECS = {"gzip": gzip, "zstd": zstandard}


@pytest.fixture(scope="module")
def server():
    with started("--max-message", "1M") as running:
        yield running


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    addresses = {
        each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"
    }
    assert addresses == {HOST}


def test_a_port_in_use_is_an_error(server, start_riata):
    process = start_riata("server", "--port", server.port)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 2
    assert f"cannot listen on {server.address}" in errors


def test_a_folder_from_which_python_loads_code_is_refused(start_riata):
    process = start_riata("server", "--port", 0, "--folder", sys.prefix)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 2
    assert "unsafe-folder" in errors


@pytest.mark.parametrize(("kind", "status"), [("checker", 404), ("explorer", 200)])
def test_apalaches_command_serves_one_protocol(start_riata, kind, status):
    process = start_riata("apalache", "server", "--port=0", f"--server-type={kind}")
    line = next(line for line in process.stdout if "is running" in line)
    server = Server(process, int(re.search(r"port (\d+)", line)[1]))
    assert server.post(b"[" * 500_000)[0] == status
    process.terminate()
    assert process.wait(60) == 0


def test_one_connection_carries_many_requests(server):
    with server.connect() as connection:
        for body in (request("health"), iter([request("health")[:9], request("health")[9:]])):
            connection.request("POST", "/rpc", body)  # The second is sent in chunks.
            assert json.load(connection.getresponse()) == HEALTHY


@pytest.mark.parametrize("encoding", CODECS)
def test_compression_in_both_directions(server, encoding):
    batch = json.dumps([json.loads(request("health"))] * 20).encode()
    headers = {"Content-Encoding": encoding, "Accept-Encoding": f"br, {encoding};q=0.5"}
    _, answered, body = server.post(CODECS[encoding].compress(batch), headers)
    assert answered["Content-Encoding"] == encoding
    assert json.loads(CODECS[encoding].decompress(body)) == [HEALTHY] * 20


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"", -32700),
        (b"{", -32700),
        (b"\xff\xfe\xfd", -32700),
        (b'{"id": NaN}', -32700),
        pytest.param(b"[" * 500_000, -32700, id="deep"),
        (b"[]", -32600),
        (b"3", -32600),
        (b'{"id": 1}', -32600),
        (b'{"id": [], "method": "health"}', -32600),
        (b'{"id": 1, "method": "health", "params": [1]}', -32602),
        (b'{"id": 1, "method": "health", "parms": {}}', -32600),
        (request("health", verbose=True), -32602),
        (request("disposeSpec", sessionId="1", all=True), -32602),
        (request("explode"), -32601),
        (request("nextStep"), -32602),
        (request("nextStep", sessionId="1"), -32404),
        (request("disposeSpec", sessionId="1"), -32404),
    ],
)
def test_a_malformed_request_gets_its_error_code(server, body, code):
    status, _, answer = server.post(body)
    assert (status, json.loads(answer)["error"]["code"]) == (200, code)


@pytest.mark.parametrize(
    ("body", "headers", "status", "message"),
    [
        (b" " * 3_000_000, {}, 413, "more than 1,048,576 bytes"),
        (iter([b" " * 600_000] * 2), {}, 413, "more than 1,048,576 bytes"),
        (gzip.compress(b" " * 3_000_000), {"Content-Encoding": "gzip"}, 413, "more than"),
        (zstandard.compress(b" " * 3_000_000), {"Content-Encoding": "zstd"}, 413, "more than"),
        (b"{}", {"Content-Encoding": "gzip"}, 400, "not valid gzip"),
        (b"{}{}{}{}", {"Content-Encoding": "zstd"}, 400, "not valid zstd"),
        (b"{}", {"Content-Encoding": "compress"}, 415, "gzip or zstd"),
        (request("health"), {"Origin": "null"}, 403, "web page"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_body_that_cannot_be_read_is_refused(server, body, headers, status, message):
    answered, _, text = server.post(body, headers)
    assert answered == status
    assert message in json.loads(text)["error"]["message"]


@pytest.mark.parametrize("header", [b"Content-Length: -1", b"Transfer-Encoding: chunked"])
def test_broken_framing_is_refused(server, header):
    with socket.create_connection((HOST, server.port)) as client:
        client.sendall(b"POST /rpc HTTP/1.1\r\nHost: x\r\n%s\r\n\r\nzz\r\n" % header)
        assert client.recv(100).split()[1] == b"400"


def test_another_path_is_not_found(server):
    assert server.post(request("health"), path="/")[0] == 404


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"\0\1\2 nonsense\r\n\r\n",
        b"GET /rpc HTTP/1.1\r\n\r\n",
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\nnonsense",
        b"POST /rpc HTTP/1.1\r\nContent-Length: 99\r\n\r\n{",
    ],
)
def test_a_client_that_breaks_off_harms_no_other(server, sent):
    with socket.create_connection((HOST, server.port)) as client:
        client.sendall(sent)
        assert server.ask("health") == HEALTHY
    assert server.ask("health") == HEALTHY
