"""A spec that a client sends reaches only the server's folder, and runs no program."""

import json

import pytest
from apalache.servers.running import encoded, module, started
from apalache.servers.wire import CHECK, connect, run


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    inside = outside / "inside"
    inside.mkdir()
    (inside / "open.json").write_text("7")
    (outside / "secret.json").write_text("8")
    (inside / "link.json").symlink_to(outside / "secret.json")
    return outside


@pytest.fixture(scope="module")
def confined(place):
    with started("--folder", place / "inside") as running:
        yield running


def spec(value):
    body = f"VARIABLE n\nInit == n = ({value})\nNext == n' = n\nNever == FALSE"
    return module(body).replace("Integers", "Integers, Json, IOUtils")


def over_json_rpc(server, text):
    loaded = server.ask("loadSpec", sources=encoded(text))
    if "error" in loaded:
        return json.dumps(loaded)
    id = loaded["result"]["sessionId"]
    calls = [
        {"method": "assumeTransition", "params": {"transitionId": 0}},
        {"method": "nextStep"},
        {"method": "query", "params": {"kinds": ["STATE"]}},
    ]
    answer = server.call("applyInOrder", sessionId=id, calls=calls)
    server.call("disposeSpec", sessionId=id)
    return json.dumps(answer)


def over_grpc(server, text):
    with connect(server) as channel:
        return json.dumps(run(channel, CHECK, text, inv=["Never"], length=0))


pytestmark = pytest.mark.parametrize("ask", [over_json_rpc, over_grpc])


def test_only_the_given_folder_can_be_read(ask, server, confined):
    text = spec('JsonDeserialize("open.json")')
    assert '{"#bigint": "7"}' in ask(confined, text)
    assert "cannot read" in ask(server, text)


@pytest.mark.parametrize(
    ("value", "refusal"),
    [
        ('JsonDeserialize("../secret.json")', "outside-folder"),
        ('JsonDeserialize("PLACE/secret.json")', "outside-folder"),
        ('JsonDeserialize("link.json")', "outside-folder"),
        ('JsonSerialize("PLACE/made", 1)', "cannot run JsonSerialize"),
        ("IOEnv.HOME", "outside-folder"),
        ('IOExec(<<"touch", "PLACE/made">>).exitValue', "IOExec"),
    ],
)
def test_what_lies_outside_is_refused(ask, confined, place, value, refusal):
    assert refusal in ask(confined, spec(value.replace("PLACE", str(place))))
    assert not (place / "made").exists()


def test_modules_are_not_looked_for_on_disk(ask, confined, place):
    (place / "inside" / "Secret.tla").write_text(module("", "Secret"))
    assert "cannot find module `Secret`" in ask(confined, module("INSTANCE Secret"))
