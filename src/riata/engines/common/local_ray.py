"""Run a Ray cluster on loopback, print its address, and end when the input does.

Even with usage statistics and the dashboard off, a head starts an API server that asks the cloud
providers' metadata addresses where it runs. So that server is never started here. Nor is any
accelerator looked for, since finding a TPU leads to a metadata address too.
"""

from __future__ import annotations

import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from riata.engines.common.job import cores

_OBJECT_STORE = 256 << 20


def environment() -> dict[str, str]:
    """What the cluster and its clients need before they import Ray."""
    return {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Or Ray finds its address by a route outside.
        "RAY_worker_niceness": "0",  # Or any other program starves the workers.
        "RAY_raylet_start_wait_time_s": "300",  # The machine may be busy.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),  # Or Ray leaves one in the home folder.
    }


@contextmanager
def loopback_cluster() -> Iterator[Any]:
    """It has no nodes yet."""
    from ray._private import ray_constants
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    if ray_constants.ENABLE_RAY_CLUSTER or not hasattr(Node, "start_api_server"):
        raise SystemExit("this version of Ray cannot be kept to this machine")
    Node.start_api_server = lambda *_, **__: None
    cluster = Cluster()
    try:
        yield cluster
    finally:
        cluster.shutdown()


def add_node(cluster: Any, cpus: int, object_store: int, **more: Any) -> Any:
    from ray._private.accelerators import get_all_accelerator_resource_names

    return cluster.add_node(
        num_cpus=cpus,
        num_gpus=0,
        resources={name: 0 for name in get_all_accelerator_resource_names() if name != "GPU"},
        node_ip_address="127.0.0.1",
        object_store_memory=object_store,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        **more,
    )


def main() -> None:
    short = "/tmp" if os.name == "posix" else None  # The path of a socket must be.
    with tempfile.TemporaryDirectory(prefix="riata-", dir=short, ignore_cleanup_errors=True) as own:
        os.environ["RAY_TMPDIR"] = own
        with loopback_cluster() as cluster:
            add_node(cluster, cores(), _OBJECT_STORE)
            print(cluster.address, flush=True)
            sys.stdin.read()


if __name__ == "__main__":
    main()
