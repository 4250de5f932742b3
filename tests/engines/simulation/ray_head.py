"""Run a Ray cluster of two nodes on loopback, print its address, and end when the input does.

The caller sets `local_ray.environment()`. A line of input says `remove`, to kill the second node,
or `add N`, for a new second node with N CPUs.
"""

import sys

from riata.engines.common.local_ray import add_node, loopback_cluster

OBJECT_STORE = 80 << 20
QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}

with loopback_cluster() as cluster:
    add_node(cluster, 1, OBJECT_STORE, _system_config=QUICK_TO_NOTICE)
    second = add_node(cluster, 1, OBJECT_STORE)
    print(cluster.address, flush=True)
    for order, *cpus in map(str.split, sys.stdin):
        if order == "remove":
            cluster.remove_node(second, allow_graceful=False)
        else:
            second = add_node(cluster, int(*cpus), OBJECT_STORE)
        print("done", flush=True)
