"""`check --ray`, on a real cluster of two nodes on loopback, against one machine."""

import json
import os
import subprocess
import sys

import pytest
from engines.compiled.storage.post import check, essence, write_post
from engines.simulation.heads import LOCAL, started_head, tell

DRIVER = """
import json, sys, time
import ray
from engines.compiled.storage.post import check, essence
from riata.api import checking
from riata.engines.compiled import machine
from riata.engines.compiled.storage import cluster

checking.explained = lambda model, result, *_: result
machine._OPTIMISE_AFTER = 1000
cluster._LEAST_SHARE = 2
ray.init(sys.argv[1], log_to_driver=False)
commit = cluster.ClusterStore._commit

def commit_or_pause(store, *arguments):
    global pause
    if store.at.depth == pause:
        pause = print("paused", flush=True) or input()
        while all(node["Alive"] for node in ray.nodes()):
            time.sleep(0.05)
    commit(store, *arguments)

cluster.ClusterStore._commit = commit_or_pause
for line in sys.stdin:
    spec, pause, options = json.loads(line)
    result, said = check(spec, ray=sys.argv[1], **options)
    print(json.dumps([repr(essence(result)), said]), flush=True)
"""


@pytest.fixture(scope="module")
def head():
    with started_head() as process:
        yield process


@pytest.fixture(scope="module")
def spread(head):
    """Checks a spec on the cluster, from one process: Ray is slow to import and to join."""
    environment = os.environ | LOCAL | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", DRIVER, head.address]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as driver:

        def spread(spec, at_depth=None, then=None, **options):
            print(json.dumps([spec, at_depth, options], default=str), file=driver.stdin, flush=True)
            while not (line := driver.stdout.readline()).startswith("["):
                assert line, "the driver has ended"
                if line == "paused\n":
                    then()
                    print(file=driver.stdin, flush=True)
            return json.loads(line)

        yield spread


@pytest.mark.parametrize("name", ["plain", "symmetry and view"])
def test_the_result_is_that_of_one_machine(name, spread, write_spec):
    spec = write_post(write_spec, name)
    found, said = spread(spec)
    assert found == repr(essence(check(spec)[0]))
    assert "Searching on 2 nodes" in said and "bytes for each distinct state" in said


def test_a_killed_node_changes_nothing(spread, head, write_spec, tmp_path):
    spec, folder = write_post(write_spec, "violation"), tmp_path / "saved"
    expected = essence(check(spec)[0])
    found, said = spread(spec, 8, lambda: tell(head, "remove"), checkpoint=folder)
    assert found == repr(expected)
    assert "A node was lost" in said and "Searching on 1 node," in said
    result, said = check(spec, checkpoint=folder)
    assert essence(result) == expected and "Resuming" in said


def test_a_node_without_a_cpu_is_named_and_a_checkpoint_moves_to_the_cluster(
    spread, head, write_spec, tmp_path
):
    spec, folder = write_post(write_spec, "hiding view"), tmp_path / "saved"
    expected, _ = check(spec, checkpoint=folder, workers=1)
    tell(head, "add 0")
    found, said = spread(spec, checkpoint=folder)
    assert found == repr(essence(expected)) and "hides this failure" in found
    assert "Resuming" in said and "has no CPU to give" in said


@pytest.mark.parametrize(
    ("name", "options", "named"),
    [("registers", {}, "TLCSet"), ("violation", {"max_errors": 7}, "first error")],
)
def test_what_cannot_be_spread_is_refused_by_name(name, options, named, write_spec):
    result, _ = check(write_post(write_spec, name), ray="local", **options)
    assert result.error.code == "cluster" and named in result.error.message
