"""`riata typecheck`, as a user runs it."""

import json

from riata.views.screen import Screen
from riata.views.types import type_lines

COUNTER = "EXTENDS Naturals\nCONSTANT Limit\nVARIABLE n\nBelow(k) == n < k + Limit"


def run(start_riata, *arguments):
    process = start_riata("typecheck", *arguments)
    return process.communicate()[0], process.returncode


def test_it_prints_the_types_and_needs_no_cfg(write_spec, start_riata):
    assert run(start_riata, write_spec(COUNTER, None)) == (
        "CONSTANTS\n  Limit : Int\n\nVARIABLES\n  n : Int\n\n"
        "OPERATORS\n  Below : (Int) => Bool\n\nNo error found.\n",
        0,
    )


def test_json_has_the_types_whatever_the_line_ends(write_spec, start_riata):
    spec = write_spec(f"{COUNTER}\n\\* @type: Set(\n\\*   Str);\nNames == {{}}", None)
    spec.write_bytes(b"\xef\xbb\xbf" + spec.read_bytes().replace(b"\n", b"\r\n"))
    output, code = run(start_riata, spec, "--json")
    found = json.loads(output)
    assert (code, found["result"]) == (0, "ok")
    assert (found["constants"], found["variables"]) == ({"Limit": "Int"}, {"n": "Int"})
    assert found["operators"] == {"Below": "(Int) => Bool", "Names": "Set(Str)"}


def test_a_conflict_with_the_cfg_exits_120_and_shows_both_files(write_spec, start_riata):
    output, code = run(start_riata, write_spec(COUNTER, 'CONSTANT Limit = "ten"').name, "--json")
    found = json.loads(output)
    assert (code, found["result"], found["error"]["line"]) == (120, "error", 5)
    notes = " ".join(found["error"]["notes"])
    assert "a string, from Spec.cfg:1:" in notes
    assert "an integer, from Spec.tla:5:" in notes
    assert "variables" not in found


def test_a_cfg_that_is_named_must_exist(write_spec, start_riata):
    output, code = run(start_riata, write_spec(COUNTER, None), "--config", "Other.cfg")
    assert code == 151
    assert "Other.cfg" in output


def test_a_long_variant_has_a_line_for_each_record():
    variant = 'Set({ type: "ask", round: Int } | { type: "ok" } | { type: "no" })'
    assert type_lines({"variables": {"net": variant}}, Screen(width=50)) == [
        "VARIABLES",
        '  net : Set({ type: "ask", round: Int }',
        '          | { type: "ok" }',
        '          | { type: "no" })',
        "",
    ]
