"""`simulate --ray`, on a real cluster of two nodes on loopback."""

import json
import socket

import psutil
import pytest
from apalache.servers.running import eventually
from engines.simulation.heads import LOCAL, started_head, tell

import riata

GRID = """
EXTENDS Naturals, TLC
VARIABLES x, y
Init == x = 0 /\\ y = 0
Right == x' = (x + 1) % 40 /\\ UNCHANGED y
Up(n) == y' = (y + n) % 40 /\\ UNCHANGED x
Next == Right \\/ \\E n \\in 1..2 : Up(n)
OffTheEdge == x < 30 \\/ y > 25
Counting == Next /\\ TLCSet(1, x)
"""


@pytest.fixture(scope="module")
def head():
    with started_head() as process:
        yield process


def actors(head):
    found = []
    for process in psutil.Process(head.pid).children(recursive=True):
        try:
            found += [process] * " ".join(process.cmdline()).startswith("ray::RemoteWalker")
        except psutil.NoSuchProcess:
            continue
    return found


def test_the_first_failure_is_the_local_one_and_stops_every_worker(head, write_spec, start_riata):
    spec = write_spec(GRID)
    local = riata.simulate(spec, invariants=["OffTheEdge"], seed=3, length=50)
    assert local.simulation.failed > 100
    flags = ["--inv", "OffTheEdge", "--seed", 3, "--length", 50, "--timeout", 600, "--json"]
    run = start_riata("simulate", spec, "--ray", head.address, *flags, env=LOCAL)
    answer = json.loads(run.communicate()[0])
    assert (run.returncode, answer["failed"]) == (12, local.simulation.failed)
    assert len(answer["trace"]["states"]) == len(local.trace.steps) == 31
    eventually(lambda: not actors(head), seconds=300)


def test_the_environment_is_that_of_the_command(head, write_spec, start_riata):
    body = 'Init == x = ""\nNext == x\' = IOEnv.RIATA_WORD\nInv == x # "typed"'
    spec = write_spec(f"EXTENDS IOUtils\nVARIABLE x\n{body}", "INIT Init NEXT Next INVARIANT Inv")
    flags = ["--ray", head.address, "--engine", "interpreted", "--workers", 1]
    run = start_riata("simulate", spec, *flags, env=LOCAL | {"RIATA_WORD": "typed"})
    output = run.communicate()
    assert run.returncode == 12, output


def test_statistics_are_merged_exactly_though_a_worker_and_a_node_are_lost(
    head, write_spec, start_riata, tmp_path
):
    spec, stats = write_spec(GRID), tmp_path / "stats.ndjson"
    flags = ["--seed", 5, "--max-run", 300_000, "--stats", stats, "--json"]
    run = start_riata("simulate", spec, "--ray", head.address, *flags, env=LOCAL)
    eventually(lambda: stats.exists() and actors(head), seconds=300)
    for actor in actors(head):
        actor.kill()
    tell(head, "remove")
    answer = json.loads(run.communicate()[0])
    assert (answer["result"], [w["code"] for w in answer["warnings"]]) == ("ok", ["worker-lost"])
    local = json.loads(riata.simulate(spec, seed=5, max_run=300_000).simulation.samples[-1].line())
    for figure in ("traces", "generated", "distinct", "distinctvalues", "actions", "levelmean"):
        assert answer["statistics"][figure] == local[figure]


@pytest.mark.parametrize("address", ["here", "127.0.0.1", "127.0.0.1:port", ":1"])
def test_what_is_no_address_is_refused(address, write_spec):
    result = riata.simulate(write_spec(GRID), ray=address)
    assert result.error.message == f"{address!r} is not the address of a Ray cluster"


def test_an_address_that_does_not_answer_is_refused(write_spec):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        result = riata.simulate(write_spec(GRID), ray=address)
    assert result.error.message == f"no Ray cluster answers at {address}"


def test_registers_cannot_be_spread(write_spec):
    result = riata.simulate(write_spec(GRID), next="Counting", ray="local")
    assert "TLCSet" in result.error.message
