"""Documents that `quint compile` does not print."""

import json
import random

import pytest

import riata
from riata import RiataError
from riata.frontend.inputs import from_json


def apply(opcode, *args):
    return {"kind": "app", "opcode": opcode, "args": list(args)}


def number(value):
    return {"kind": "int", "value": value}


def document(*declarations):
    return {"modules": [{"name": "m", "declarations": list(declarations)}], "types": {}}


def defined(name, expr):
    return {"kind": "def", "name": name, "qualifier": "val", "expr": expr}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"modules": [{}]}, "it has no types"),
        ({"modules": [{}, {}], "types": {}}, "it has 2 modules"),
        ({"modules": [], "errors": [{}]}, "Quint found errors"),
        (document({"kind": "import"}), "without --flatten=false"),
        (document(defined("a", {"kind": "int", "id": 7})), '"value" of node 7 must be an integer'),
        (document(defined("a", apply("iadd", number(1)))), "`iadd` is applied to 1 argument"),
        (document(defined("a", number(1)), defined("a", number(2))), "declares a name twice"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(tmp_path, given, message):
    path = tmp_path / "spec.json"
    path.write_text(json.dumps(given))
    error = riata.parse(path).error
    assert error.code == "bad-json"
    assert message in error.message


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_damage_anywhere_is_an_error_or_harmless(compiled):
    whole = json.loads(compiled("edges").read_text())
    damaged = {"modules": whole["modules"], "types": whole["types"]}
    targets = list(places(damaged["modules"]))
    chance = random.Random(1)
    refused = 0
    for holder, key in chance.sample(targets, 150):
        kept = holder[key]
        holder[key] = chance.choice([None, [], {}, "", "n", "matchVariant", 3, [[]], number(0)])
        try:
            from_json(json.dumps(damaged), "damaged.json")
        except RiataError as error:
            assert error.diagnostic.code == "bad-json"
            refused += 1
        holder[key] = kept
    assert refused > 50
