"""ITF and TLC's JSON dumps."""

import json

import pytest

from riata.core.diagnostics import RiataError, Source
from riata.core.finding import Claim, Format
from riata.core.trace import Action, Step, Trace
from riata.core.values import FALSE, TRUE, ModelValue, function
from riata.formats.itf import encode_trace
from riata.formats.reading import read

TRACE = Trace(
    ("owner", "n"),
    (
        Step({"owner": function({(1, 2): frozenset([TRUE, 1])}), "n": -(10**30)}),
        Step({"owner": function({"#set": "x"}), "n": ()}, Action("Take", ("a", 1)), {"shown": 2}),
    ),
    0,
    Action("Drop", (FALSE,)),
)
TEXT = json.dumps(encode_trace(TRACE))


def findings(document):
    return read(Source("t.json", document if type(document) is str else json.dumps(document)))


def test_what_is_written_is_read_back():
    [finding] = findings(TEXT)
    assert (finding.format, finding.trace) == (Format.ITF, TRACE)


@pytest.mark.parametrize("text", ["{0}\n{0}\n", "{0}{0}", "See:\n```json\n{0}\n```\nand\n{0}\nBye"])
def test_a_file_may_hold_several_objects_and_prose(text):
    assert [finding.trace for finding in findings(text.format(TEXT))] == [TRACE, TRACE]


def test_the_result_of_check_names_its_property():
    [finding] = findings({"result": "liveness", "property": "Live", "trace": json.loads(TEXT)})
    assert (finding.claim, finding.names, finding.trace) == (Claim.TEMPORAL, ("Live",), TRACE)


def test_older_and_looser_itf():
    first = {"N": 3, "x": {"#unserializable": "Int"}}
    states = [first, {"x": {"tag": "None", "value": {}}}]
    [finding] = findings({"params": ["N"], "vars": ["x", "x"], "states": states, "loop": None})
    assert finding.trace.variables == ("x", "N")
    assert [step.state for step in finding.trace.steps] == [
        {"N": 3, "x": ModelValue("Int")},
        {"N": 3, "x": function({"tag": "None", "value": ()})},
    ]


def test_quint_records_its_actions_in_variables():
    picks = {"who": {"tag": "Some", "value": "ann"}, "sum": {"tag": "None", "value": {"#tup": []}}}
    states = [{"mbt::actionTaken": name, "mbt::nondetPicks": picks} for name in ("init", "pay")]
    [finding] = findings({"states": states})
    assert [step.action for step in finding.trace.steps] == [None, Action("pay", ("ann",))]


def test_apalache_marks_its_loop_with_a_flag():
    states = [{"x": x, "__InLoop": step >= 2} for step, x in enumerate([0, 1, 2, 1])]
    [finding] = findings({"states": states})
    assert (len(finding.trace.steps), finding.trace.loop) == (3, 1)


@pytest.mark.parametrize(("target", "closing"), [(1, Action("Go", (7, 8))), (2, None)])
def test_a_dump_is_sorted_and_its_back_edge_is_the_loop(target, closing):
    state = {1: [1, {"x": {"#set": 0}}], 2: [2, {"x": [True]}]}
    go = {"name": "Go", "parameters": ["p", "q"], "context": {"q": 8, "p": 7}}
    edges = [[state[2], go, state[target]], [state[1], go, state[2]]]
    dump = {"state": [state[2], state[1]], "action": edges}
    steps = Step({"x": function({"#set": 0})}), Step({"x": (TRUE,)}, Action("Go", (7, 8)))
    for document in (dump, {"counterexample": dump, "vars": ["x"]}):
        [finding] = findings(document)
        assert finding.format is Format.TLC_JSON
        assert finding.trace == Trace(("x",), steps, target - 1, closing)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"name": "package"}, "there is no trace"),
        ({"states": []}, "there is no trace"),
        ({"states": {}}, '"states" must be an array'),
        ({"states": [3]}, "in step 0, a state is not an object"),
        ({"states": [{}, {"x": 1.5}]}, "in x at step 1, 1.5 is not a TLA+ value"),
        ({"states": [{"x": None}]}, "null is not a TLA+ value"),
        ({"states": [{"x": {"#bigint": "1_0"}}]}, "not an integer"),
        ({"states": [{"x": {"#bigint": "1" * 5000}}]}, "digits"),
        ({"states": [{"x": {"#map": [[1]]}}]}, "must list pairs"),
        ({"states": [{"x": {"#bag": []}}]}, "not a form of ITF"),
        ({"states": [{"x": 1}], "loop": 1}, '"loop" is not a step'),
        ({"states": [{"x": 1}, {"x": 1}], "loop": True}, '"loop" is not a step'),
        ({"states": [{"x": 1}], "vars": [[]]}, "must list names"),
        ({"counterexample": {"state": [[1, {}]], "action": [[[1, {}], {}, [5, {}]]]}}, "missing"),
        ('{"states": [{"x": 1},]}', "this is not JSON"),
        pytest.param('{"states": [{"x": ' + "1" * 5000 + "}]}", "digits", id="long"),
        pytest.param('{"states": [{"x": ' + "[" * 1_000_000, "levels deep", id="deep"),
        pytest.param('{"states": [{"x": ' + "[" * 150 + "]" * 150 + "}]}", "levels deep", id="150"),
    ],
)
def test_refusals(document, message):
    with pytest.raises(RiataError) as caught:
        findings(document)
    assert message in caught.value.diagnostic.message
    assert caught.value.diagnostic.span.line == 1


@pytest.mark.parametrize("indent", [None, 1])
def test_every_cut_is_reported_with_its_line(indent):
    text = json.dumps(encode_trace(TRACE), indent=indent)
    for length in range(1, len(text)):
        with pytest.raises(RiataError) as caught:
            findings(text[:length])
        diagnostic = caught.value.diagnostic
        assert diagnostic.code == "trace-cut-short", text[:length]
        assert diagnostic.span.line == text[:length].rstrip().count("\n") + 1


def test_a_whole_number_may_have_a_point():
    [finding] = read(Source("trace", '{"states": [{"x": 2.0}]}'))
    assert repr(finding.trace.steps[0].state["x"]) == "2"
