"""A server that a test starts, and the means to talk to it."""

import base64
import contextlib
import http.client
import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil

HOST = "127.0.0.1"


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    @property
    def address(self):
        return f"{HOST}:{self.port}"

    def workers(self):
        """They are forked by a child of the server."""
        children = psutil.Process(self.process.pid).children()
        return [worker for child in children for worker in child.children()]

    def memory(self):
        server = psutil.Process(self.process.pid)
        return sum(each.memory_info().rss for each in (server, *server.children(recursive=True)))

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection(HOST, self.port, timeout=120))

    def post(self, body, headers=None, path="/rpc"):
        """The status, the headers and the body of the response."""
        with self.connect() as connection:
            connection.request("POST", path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def ask(self, method, **params):
        status, _, body = self.post(request(method, **params))
        assert status == 200
        return json.loads(body)

    def call(self, method, **params):
        response = self.ask(method, **params)
        assert "error" not in response, response["error"]["message"]
        return response["result"]

    def error(self, method, **params):
        error = self.ask(method, **params)["error"]
        return error["code"], error["message"]

    @contextlib.contextmanager
    def session(self, *texts, **params):
        """A function that calls a method in a fresh session."""
        loaded = self.call("loadSpec", sources=encoded(*texts), **params)

        def call(method, **params):
            return self.call(method, sessionId=call.id, **params)

        call.id, call.spec = loaded["sessionId"], loaded["specParameters"]
        try:
            yield call
        finally:
            self.ask("disposeSpec", sessionId=call.id)


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def encoded(*texts):
    return [base64.b64encode(text.encode()).decode() for text in texts]


def module(body, name="Spec"):
    return f"---- MODULE {name} ----\nEXTENDS Integers\n{body}\n====\n"


@contextlib.contextmanager
def started(*flags):
    """It must outlive whatever the test does to it, end when told to, and complain of nothing."""
    command = [sys.executable, "-m", "riata", "server", "--port", "0", *map(str, flags)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **streams) as process:
        try:
            port = re.search(r"port (\d+)", process.stdout.readline())
            assert port, process.stderr.read()
            yield Server(process, int(port[1]))
            assert process.poll() is None
            process.terminate()
            assert process.communicate(timeout=60) == ("", "")
            assert process.returncode == 0
        finally:
            process.kill()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
