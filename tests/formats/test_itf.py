"""The ITF writer."""

import json

import pytest

from riata.core.trace import Action, Step, Trace
from riata.core.values import FALSE, TRUE, ModelValue, Shape, SymbolicSet, function
from riata.formats.itf import encode_trace, encode_value

N1 = ModelValue("n1")


def big(number):
    return {"#bigint": str(number)}


@pytest.mark.parametrize(
    ("value", "encoded"),
    [
        (TRUE, True),
        (FALSE, False),
        (-5, big(-5)),
        (2**70, big(2**70)),
        ('a "b"\n', 'a "b"\n'),
        (N1, "n1"),
        ((), []),
        ((1, "a"), [big(1), "a"]),
        (frozenset(), {"#set": []}),
        (frozenset({10, 2, -1}), {"#set": [big(-1), big(2), big(10)]}),
        (function({"b": 1, "a": TRUE}), {"a": True, "b": big(1)}),
        (function({"two words": 1}), {"two words": big(1)}),
        (function({0: "x", 1: "y"}), {"#map": [[big(0), "x"], [big(1), "y"]]}),
        (function({N1: ()}), {"#map": [["n1", []]]}),
        (function({"#set": ()}), {"#map": [["#set", []]]}),
        (SymbolicSet(Shape.NAT), {"#unserializable": "Nat"}),
    ],
)
def test_values(value, encoded):
    assert json.dumps(encode_value(value)) == json.dumps(encoded)


def test_an_integer_may_have_more_digits_than_python_prints():
    assert encode_value(10**5000) == {"#bigint": "1" + "0" * 5000}


def test_each_step_names_its_action():
    trace = Trace(("x",), (Step({"x": 0}), Step({"x": 1}, Action("Send", (N1, 2)))))
    assert encode_trace(trace) == {
        "#meta": {"format": "ITF"},
        "vars": ["x"],
        "states": [
            {"#meta": {"index": 0}, "x": big(0)},
            {"#meta": {"index": 1, "action": "Send", "args": ["n1", big(2)]}, "x": big(1)},
        ],
    }


def test_a_lasso_back_to_the_first_state():
    steps = (Step({"x": 0}), Step({"x": 1}, Action("Up")))
    document = encode_trace(Trace(("x",), steps, 0, Action("Down")))
    assert document["loop"] == 0
    assert document["#meta"]["loop"] == {"action": "Down", "args": []}


def test_an_alias_does_not_replace_the_state():
    [state] = encode_trace(Trace(("x",), (Step({"x": 3}, alias={"odd": TRUE}),)))["states"]
    assert state == {"#meta": {"index": 0, "alias": {"odd": True}}, "x": big(3)}
