"""Events that give parts of variables, and some of the arguments."""

import json

import pytest

from riata import Verdict
from riata.runtime import Rejected

RAFTISH = """CONSTANTS n1, n2
VARIABLES log, link
Nodes == {n1, n2}
Init == /\\ log = [n \\in Nodes |-> <<>>]
        /\\ link = [p \\in Nodes \\X {0, -1} |-> [up |-> TRUE, seen |-> {}]]
Write(n, term, v) == /\\ log' = [log EXCEPT ![n] = Append(@, [term |-> term, value |-> v])]
                     /\\ link' = [link EXCEPT ![n, 0].seen = @ \\cup {term}]
Next == \\E n \\in Nodes, term \\in 1..3, v \\in {"a", "b]"} : Write(n, term, v)"""


@pytest.fixture
def spec(spec_of):
    return spec_of(RAFTISH, "INIT Init\nNEXT Next\nCONSTANTS n1 = n1 n2 = n2")


@pytest.fixture(params=["interpreted", "compiled"])
def validate(request, spec, tmp_path):
    def validate(*events):
        (log := tmp_path / "run.ndjson").write_text("\n".join(map(json.dumps, events)))
        return spec.validate(log, engine=request.param)

    return validate


FIRST = {"action": "Write", "args": ["n2", 3, "b]"]}
IDLE = {"action": "Write", "args": ["n1", 1, "a"]}


def test_a_key_may_be_a_path(validate):
    right = {
        "log[n2][1].term": 3,
        'log["n2"][1]["value"]': "b]",
        "log.n2": [{"term": 3, "value": "b]"}],
        'log[n2]["1"].term': 3,
        "link[n2, 0].seen": [3],
        'link[ <<"n2", -1>> ].up': True,
    }
    result = validate(FIRST, IDLE | {"state": right})
    assert (result.verdict, result.unobserved) == (Verdict.OK, ())
    for state, note in [
        ({"log[n2][1].term": 2}, 'log[n2][1].term is 2, but Write(n1, 1, "a") gives 3'),
        ({"link[n2, 0].seen": []}, "link[n2, 0].seen lacks 3"),
        ({"log[n2][2].term": 3}, "log[n2] has [term |-> 3]"),
        ({"log[n3]": []}, "log[n3] is <<>>"),
        ({"log[n2][0]": 1}, "log[n2][0] is 1"),
        ({"log[n2][1].term.x": 3}, "log[n2][1].term is [x |-> 3]"),
    ]:
        result = validate(FIRST, IDLE | {"state": state})
        assert (result.verdict, result.error.span.line) == (Verdict.VIOLATION, 2)
        assert note in " ".join(result.error.notes)


@pytest.mark.parametrize("args", [["n2", "_", "_"], {"n": "n2"}, {"term": 3, "v": "_", "n": "n2"}])
def test_arguments_may_be_left_open(validate, args):
    later = {"state": {"log[n2]": [{"term": 3, "value": "a"}], "link[n1, 0].seen": [1]}}
    assert validate(FIRST | {"args": args}, IDLE | later)
    result = validate(IDLE, FIRST | {"args": args, "state": {"log[n2]": []}})
    assert (result.verdict, result.error.span.line) == (Verdict.VIOLATION, 2)


@pytest.mark.parametrize(
    ("event", "says"),
    [
        ({"state": {"log[n1": 1}}, "neither a name nor the path"),
        ({"state": {"log[]": 1}}, "neither a name nor the path"),
        ({"state": {"log[n1]x": 1}}, "neither a name nor the path"),
        ({"state": {"log[n1 n2]": 1}}, "neither a name nor the path"),
        ({"state": {"log" + "[1]" * 200: 1}}, "over 100 levels deep"),
        ({"state": {"links[n1]": 1}}, "did you mean `link`?"),
        ({"action": "Write", "log[n1]": 1}, 'put variables under "state"'),
        ({"action": "Write", "args": {"trem": 1}}, "did you mean `term`?"),
        ({"args": {"term": 1}}, 'need an "action"'),
        ({"action": "Write", "args": ["n1", None, "a"]}, '"_" leaves an argument open'),
    ],
)
def test_a_slip_is_an_error_at_its_line(spec, event, says):
    result = spec.validate([FIRST, event])
    assert result.verdict is Verdict.ERROR
    assert "at event 2" in result.error.message
    assert says in f"{result.error.message} {result.error.help}"


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_an_argument_may_be_known_in_part(spec_of, tmp_path, engine):
    spec = spec_of(
        "VARIABLES net, got\nInit == got = 0 /\\ net = [to : {1, 2}, body : {<<5>>, <<6, 7>>}]\n"
        "Take(m) == net' = net \\ {m} /\\ got' = m.body[1]\nNext == \\E m \\in net : Take(m)"
    )

    def validate(*all_args):
        lines = [json.dumps({"action": "Take", "args": args}) for args in all_args]
        (log := tmp_path / "run.ndjson").write_text("\n".join(lines))
        return spec.validate(log, engine=engine)

    first = [{"m.to": 1}, {"m.to": 1, "m.body[1]": 5}]
    assert [step.state["got"] for step in validate(*first).trace.steps] == [0, 6, 5]
    summary = validate(*first, {"m.to": 1}).explanation.summary
    assert summary.startswith("Line 3 is not a step of Spec: Take([to |-> 1]) needs m \\in net")
    assert "net does not contain [to |-> 1]" in summary
    assert not validate({"m.to": 2, "m": {"to": 1, "body": [5]}})


def test_an_underscore_that_the_spec_has_is_no_open_argument(spec_of, event):
    spec = spec_of('VARIABLE x\nInit == x = ""\nSet(v) == x\' = v\nNext == Set("a") \\/ Set("_")')
    assert not spec.validate([event("Set", "_", x="a")])
    assert spec.validate([event("Set", ..., x="a")])


def test_the_parts_of_an_initial_state_choose_from_an_infinite_set(spec_of):
    spec = spec_of('VARIABLE f\nInit == f \\in [{"a", "b"} -> Nat]\nNext == UNCHANGED f')
    a, b = ([{"action": "Init", "state": {f"f.{key}": n}}] for key, n in (("a", 7), ("b", 10**20)))
    assert spec.validate([*a, {"state": {"f.b": 10**20}}], b)
    assert spec.validate([*a, {"state": {"f.b": 1}}], b).verdict is Verdict.VIOLATION


def test_a_live_run_and_a_driver_may_give_parts(spec):
    with pytest.raises(Rejected, match=r"log\[n1\]\[1\].term is 2"), spec.follow() as run:
        run.step("Write", "n1", 1, ..., state={"log[n1][1].value": "a"})
        run.step("Write", "n2", ..., "a", state={"log[n1][1].term": 2})

    class Driver:
        def __init__(self):
            self.seen = set()

        def Write(self, node, term, value):
            self.seen.add(term if node == "n1" else None)

        def state(self):
            return {"link[n1, 0].seen": self.seen - {None, self.lost}}

    Driver.lost = None
    assert spec.drive(Driver, runs=2, steps=4, seed=1).unobserved == ("log",)
    Driver.lost = 2
    with pytest.raises(Rejected, match=r"the steps are Write\(n1, 2, "):
        spec.drive(Driver, runs=5, steps=6, seed=1)
