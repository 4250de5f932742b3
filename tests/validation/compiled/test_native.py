"""The C reads and matches as Python does, and builds wherever the runtime does."""

import json
import random
import subprocess
from pathlib import Path

import pytest
from programs import needed

from riata import Verdict
from riata.engines.compiled import build
from riata.validation.compiled import answers, native
from riata.validation.outcomes import validation_document

VALUES = {
    # A value of the spec: ways to write it, and near misses.
    "-7": (["-7", "-7.0", '{"#bigint": "-7"}'], ["7", '"-7"', "-07", "-7.5", "-", "-7e"]),
    "10^18": (["1000000000000000000"], ["1000000000000000001", "19446744073709551616"]),
    "TRUE": (["true"], ["1", '"TRUE"', "True", "truer"]),
    '"a\\"\\n"': ([r'"a\"\n"', r'"\u0061\u0022\u000A"'], [r'"a\"n"', r'"a\"\x"', r'"\ud83d"']),
    "m": (['"m"', '"ModelValue_m"'], ['"n"', '["m"]', '"ModelValue_n"']),
    '"m"': (['"m"'], ['"ModelValue_m"']),
    '"nil"': (["null"], ['"null"']),
    "{1, 2}": (["[2, 1]", '{"#set": [1, 2, 1]}'], ["[1, 1]", '{"#tup": [1, 2]}', "[1, 2,]"]),
    "<<1, 2>>": (['{"#tup": [1,2]}', '{"1": 1, "2": 2}', '{"#map": [[2,2],[1,1]]}'], ["[2, 1]"]),
    "<<>>": (["[]", "{ }"], ['{"#set": []}']),
    "{}": (["[ ]"], ["{}", '{"#sett": []}']),
    "[x |-> 1, y |-> 2]": (['{"y":2,"x":1}'], ['{"x": 1}', "[1, 2]", '{"x":1,"y":2,"x":1}']),
    "[i \\in 0..1 |-> {i}]": (['{"0": [0], "1": [1]}', "[[0], [1]]"], ['{"#tup": [[0], [1]]}']),
    "{1} :> 3 @@ {2} :> 4": (
        ['{"#map": [[[2], 4], [[1], 3]]}'],
        ['{"#map": [[[2], 3], [[1], 4]]}'],
    ),
    "{<<1, 2>>, <<2, 1>>}": (["[[2, 1], [1, 2]]"], ["[[1, 2], [1, 2]]"]),
    '{m, "m"}': ([], ['["m", "m"]']),
    '{[tag |-> "UNIT"]}': (["[[]]", '["U_OF_UNIT"]'], ["[[1]]"]),
    "{Nat}": (['["Nat"]'], ['["Int"]']),
}


def test_both_engines_read_every_spelling_alike(spec_of, tmp_path):
    steps = [f"Set{n} == v' = {value}" for n, value in enumerate(VALUES)]
    names = " \\/ ".join(f"Set{n}" for n in range(len(VALUES)))
    body = "\n".join(["CONSTANT m\nVARIABLE v\nInit == v = 0", *steps, f"Next == {names}"])
    spec, log = spec_of(body, "INIT Init\nNEXT Next\nCONSTANT m = m"), tmp_path / "run.ndjson"

    def lines(which):
        for n, spellings in enumerate(VALUES.values()):
            for text in spellings[which]:
                yield f'{{"action": "Set{n}", "state": {{"v": {text}}}}}\n'

    log.write_text("".join(lines(0)))
    assert spec.validate(log, engine="compiled").verdict is Verdict.OK
    for line in lines(1):
        log.write_text('{"action": "Set0"}\n' + line)
        result = spec.validate(log, engine="compiled")
        assert result.error.span.line == 2, line
        assert result.error.code in ("rejected", "bad-log"), line


def test_damaged_lines_get_the_evaluators_verdict(lock, tmp_path):
    chance, log = random.Random(1), tmp_path / "run.ndjson"
    state = {"owner": "ann", "waiting": ["bob"], "token": 1}
    good = json.dumps(
        {"action": "Acquire", "args": ["bob"], "state": state, "meta": {"t": -1.5e30}}
    )
    for _ in range(25):
        at = chance.randrange(len(good))
        line = (
            good[:at]
            + chance.choice(["", *'{}[]",:\\0.e \t\0x'])
            + good[at + chance.randrange(2) :]
        )
        log.write_text(f'{{"action": "Acquire", "args": ["ann"]}}\n{line}')
        one, other = (lock.validate(log, engine=each) for each in ("interpreted", "compiled"))
        assert validation_document(other).get("error") == validation_document(one).get("error")
        assert (other.verdict, other.warnings) == (one.verdict, one.warnings)


def test_plain_lines_need_no_python(lock, tmp_path, monkeypatch):
    for method in ("_event_at", "_steps_from", "_does_fit"):
        monkeypatch.setattr(answers.Answers, method, None)
    with (log := tmp_path / "run.ndjson").open("w") as file:
        for token in range(1, 40_000):
            state = {"owner": "ann", "waiting": [], "token": token}
            print(
                json.dumps({"action": "Acquire", "args": {"c": "ann"}, "state": state}), file=file
            )
            print('{"action": "Expire", "state": {"owner": null}, "time": 1.5}', file=file)
    assert lock.validate(log, engine="compiled").events == 2 * token


@pytest.mark.parametrize("target", ["aarch64-macos", "x86_64-windows-gnu", "aarch64-linux-gnu"])
def test_it_cross_compiles(target, tmp_path, monkeypatch):
    strict = ("-target", target, "-Werror=implicit-function-declaration")
    monkeypatch.setattr(build, "_COMMON", (*(f for f in build._COMMON if f != "-w"), *strict))
    (tmp_path / "unit.c").write_text(native.unit())
    build.Builder()._compile(tmp_path, ["-c", "unit.c", "-o", "unit.o"])
    assert b"riata_validate" in Path(tmp_path, "unit.o").read_bytes()


def test_it_has_no_warnings_and_python_agrees_with_its_header():
    needed("gcc")
    claims = [f"{m.name} == {m.value}" for e in (native.Question, native.Ending) for m in e]
    claims += [
        f"{m.name} == {m.value}" for e in (native.Bound, native.Way, native.Shown) for m in e
    ]
    for kind in (native.Settings, native.Cut, native.Status):
        offsets = {name: getattr(kind, name).offset for name, _ in kind._fields_}
        claims += [f"offsetof({kind.__name__}, {name}) == {at}" for name, at in offsets.items()]
    for name in ("log", "level", "words"):
        claims.append(f"offsetof(Entry, {name}) == 4 * {getattr(native, name.upper())}")
    source = native.unit() + "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    warnings = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"]
    command = ["gcc", "-fsyntax-only", *warnings, "-I", build.RUNTIME, "-x", "c", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
