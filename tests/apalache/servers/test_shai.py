"""The gRPC services."""

import uuid

import grpc
import pytest
from apalache.servers.running import Server, eventually, module, started
from apalache.servers.wire import (
    CHECK,
    PARSE,
    RUN,
    TLA,
    TYPECHECK,
    command,
    connect,
    field,
    fields,
    result,
    run,
)
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

EXPLORER = "/shai.transExplorer.TransExplorer/"
PASS_FAILURE, UNEXPECTED = 0, 1
COUNTER = module(
    "VARIABLE\n\\* @type: Int;\nn\nInit == n = 0\nNext == n < 3 /\\ n' = n + 1\nSmall == n < 2"
)
ENDLESS = {"length": 10**9, "next": "Forever"}


@pytest.fixture
def channel(server):
    with connect(server) as opened:
        yield opened


def status(channel, method, data):
    with pytest.raises(grpc.RpcError) as raised:
        channel.unary_unary(method)(data)
    return raised.value.code()


def test_reflection_describes_both_services(channel):
    database = ProtoReflectionDescriptorDatabase(channel)
    pool = descriptor_pool.DescriptorPool(database)
    methods = {
        name: [method.name for method in pool.FindServiceByName(name).methods]
        for name in database.get_services()
        if name.startswith("shai.")
    }
    assert methods == {
        "shai.cmdExecutor.CmdExecutor": ["run", "ping"],
        "shai.transExplorer.TransExplorer": ["openConnection", "loadModel", "ping"],
    }
    assert all(channel.unary_unary(f"/{name}/ping")(b"") == b"" for name in methods)


@pytest.mark.parametrize(
    ("cmd", "type"), [(PARSE, "Untyped"), (TYPECHECK, "Bool"), (CHECK, "Bool")]
)
def test_success_is_the_ir(channel, cmd, type):
    kind, root = run(channel, cmd, COUNTER, length=2)
    assert (kind, root["name"]) == ("success", "ApalacheIR")
    declared = {each["name"]: each for each in root["modules"][0]["declarations"]}
    assert declared["Init"]["body"]["type"] == type


def test_tla_is_one_flat_module(channel):
    kind, text = run(channel, TLA, module("INSTANCE Part"), [module("Two == 2", "Part")])
    assert kind == "success"
    assert "MODULE Spec" in text
    assert "Two == 2" in text


@pytest.mark.parametrize(
    ("checker", "verdict", "last"), [({"inv": ["Small"]}, "Error", "2"), ({}, "Deadlock", "3")]
)
def test_a_counterexample_is_a_failure_of_the_checker(channel, checker, verdict, last):
    kind, failure = run(channel, CHECK, COUNTER, **checker)
    assert (kind, failure["pass_name"], failure["exit_code"]) == (
        PASS_FAILURE,
        "BoundedChecker",
        12,
    )
    assert failure["error_data"]["checking_result"] == verdict
    [trace] = failure["error_data"]["counterexamples"]
    assert trace["states"][-1]["n"] == {"#bigint": last}


def test_faults_in_the_spec_name_their_pass(channel):
    _, failure = run(channel, PARSE, module("A == B"))
    assert failure["pass_name"] == "SanyParser"
    assert "Spec.tla:3:6" in failure["error_data"][0]
    _, failure = run(channel, TYPECHECK, module('A == 1 + "a"'))
    assert (failure["pass_name"], failure["exit_code"]) == ("TypeCheckerSnowcat", 120)
    assert failure["error_data"][0][0].startswith("Spec.tla:3:")
    kind, failure = run(channel, CHECK, COUNTER, inv=["Smal"])
    assert kind == UNEXPECTED
    assert "Smal" in failure["msg"]


@pytest.mark.parametrize(
    "data",
    [
        b"\xff\xff\xff",
        field(1, 2) + field(2, "{}"),
        field(2, "{"),
        field(2, "[" * 100_000),
        field(2, '{"source": "Spec.tla"}'),
        field(2, '{"out-dir": "results"}'),
        command(CHECK, COUNTER, config="Spec.cfg"),
    ],
    ids=range(7),
)
def test_a_faulty_request_is_an_invalid_argument(channel, data):
    assert status(channel, RUN, data) is grpc.StatusCode.INVALID_ARGUMENT


def test_load_model_needs_an_open_connection(channel):
    def load(id):
        texts = field(2, module("INSTANCE Part")) + field(3, module("Two == 2", "Part"))
        return field(1, field(1, id)) + texts

    method = EXPLORER + "loadModel"
    id = fields(channel.unary_unary(EXPLORER + "openConnection")(b""))[1]
    kind, root = result(channel.unary_unary(method)(load(id)))
    assert (kind, root["modules"][0]["declarations"][0]["name"]) == ("success", "Two")
    kind, failure = result(channel.unary_unary(method)(field(1, field(1, id)) + field(2, "?")))
    assert (kind, failure["pass_name"]) == (PASS_FAILURE, "SanyParser")
    assert status(channel, method, b"") is grpc.StatusCode.INVALID_ARGUMENT
    assert status(channel, method, load("seven")) is grpc.StatusCode.INVALID_ARGUMENT
    assert status(channel, method, load(str(uuid.uuid4()))) is grpc.StatusCode.FAILED_PRECONDITION


def test_eight_commands_at_once_get_their_own_answers(channel):
    specs = [COUNTER.replace("n = 0", f"n = {-number}") for number in range(8)]
    calls = [channel.unary_unary(RUN).future(command(CHECK, s, inv=["Small"])) for s in specs]
    traces = [result(call.result())[1]["error_data"]["counterexamples"][0] for call in calls]
    assert [len(trace["states"]) for trace in traces] == list(range(3, 11))


def endless():
    return command(CHECK, COUNTER.replace("Small", "Forever == n' = n + 1\nSmall"), **ENDLESS)


def test_a_client_that_vanishes_frees_its_place():
    with started("--max-specs", 1, "--max-message", "1M") as server, connect(server) as other:
        with connect(server) as leaving:
            _call = leaving.unary_unary(RUN).future(endless())
            eventually(server.workers)
            assert status(other, RUN, command(PARSE, COUNTER)) is grpc.StatusCode.RESOURCE_EXHAUSTED
        eventually(lambda: not server.workers())
        assert run(other, PARSE, COUNTER)[0] == "success"
        assert status(other, RUN, field(2, " " * 2**21)) is grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--timeout", 0.5), "more than 0.5 seconds"), (("--memory", "2M"), "more than 2 MiB")],
)
def test_a_limit_is_never_a_success(flags, message):
    with started(*flags) as server, connect(server) as channel:
        kind, failure = result(channel.unary_unary(RUN)(endless()))
        assert kind == UNEXPECTED
        assert message in failure["msg"]
        assert not server.workers()


def test_work_ends_when_the_server_is_killed(start_riata):
    process = start_riata("server", "--port", 0)
    server = Server(process, int(process.stdout.readline().split("port ")[1].split(".")[0]))
    with connect(server) as channel:
        _call = channel.unary_unary(RUN).future(endless())
        eventually(server.workers)
        [worker] = server.workers()
        process.kill()
        eventually(lambda: not worker.is_running() or worker.status() == "zombie")
