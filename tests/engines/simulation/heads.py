"""A real Ray cluster of two nodes on loopback, for the tests of simulation and of search."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from riata.engines.common import local_ray

LOCAL = local_ray.environment()


@contextmanager
def started_head():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.
        command = [sys.executable, Path(__file__).with_name("ray_head.py")]
        environment = os.environ | LOCAL | {"RAY_TMPDIR": folder}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=environment, **pipes) as process:
            process.address = process.stdout.readline().strip()
            assert process.address.startswith("127.0.0.1:")
            yield process


def tell(head, order):
    print(order, file=head.stdin, flush=True)
    assert head.stdout.readline() == "done\n"
