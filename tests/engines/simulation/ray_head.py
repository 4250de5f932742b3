"""Run a Ray cluster of two nodes on loopback, print its address, and end when the input does.

Even with usage statistics and the dashboard off, a head starts an API server that asks the cloud
providers' metadata addresses where it runs. So that server is never started here. The caller sets
RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0, without which Ray finds its own address by a route to 8.8.8.8,
and no accelerator is looked for, since finding a TPU leads to a metadata address too.

Each line of input takes the second node away.
"""

import sys

from ray._private import ray_constants
from ray._private.accelerators import get_all_accelerator_resource_names
from ray._private.node import Node
from ray.cluster_utils import Cluster

assert not ray_constants.ENABLE_RAY_CLUSTER
assert hasattr(Node, "start_api_server")
Node.start_api_server = lambda *_, **__: None

node = {
    "num_cpus": 1,
    "num_gpus": 0,
    "resources": {name: 0 for name in get_all_accelerator_resource_names() if name != "GPU"},
    "node_ip_address": "127.0.0.1",
    "object_store_memory": 80 << 20,
    "include_dashboard": False,
    "include_log_monitor": False,
    "no_monitor": True,
}
quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}
cluster = Cluster()
try:
    cluster.add_node(_system_config=quick_to_notice, **node)
    second = cluster.add_node(**node)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        print("removed", flush=True)
finally:
    cluster.shutdown()
