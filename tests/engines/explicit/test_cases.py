"""The cases in `cases`, on every engine.

A case is a module body, an optional cfg, and the expected result: the verdict with its property or
error code, then any of the facts that `facts` lists. `INIT Init` and `NEXT Next` are implied.
"""

import re
from pathlib import Path

import pytest

import riata
from riata.core.values import show

CASES = [
    pytest.param(*case, id=name)
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt"))
    for name, *case in re.findall(
        r"^\[case (.*?)\]\n(.*?)(?:^\[config\]\n(.*?))?^\[expect\]\n(.*?)(?=^\[case |\Z)",
        file.read_text(encoding="utf-8"),
        re.MULTILINE | re.DOTALL,
    )
]
EXTENDS = "EXTENDS Integers, Sequences, FiniteSets, TLC"


def facts(result):
    steps = result.trace.steps if result.trace else ()
    found = {
        name: ", ".join(show(step.state[name]) for step in steps)
        for name in (result.trace.variables if result.trace else ())
    }
    return found | {
        "actions": ", ".join(str(step.action) for step in steps[1:]),
        "loop": str(result.trace and result.trace.loop),
        "distinct": str(result.distinct),
        "depth": str(result.depth),
        "unused": ", ".join(result.unused_actions),
        "warnings": ", ".join(warning.code for warning in result.warnings),
        **{
            part.replace("_", " "): ", ".join(map(str, entries))
            for part, entries in (vars(result.extent) if result.extent else {}).items()
        },
        "message": result.error and result.error.message,
        "at": result.error and result.error.span and result.error.span.text,
    }


def completed(module, config):
    """The module's body and the cfg, with what a case leaves implied."""
    if "Init ==" in module and "SPECIFICATION" not in config:
        config += "INIT Init\nNEXT Next"
    constants = "CONSTANT M\n" if "M = M" in config else ""
    return f"{EXTENDS}\n{constants}{module}", config


def assert_expected(result, found, expected):
    verdict, *lines = expected.strip().splitlines()
    detail = result.error.code if result.verdict in ("error", "unknown") else result.property or ""
    assert f"{result.verdict} {detail}".strip() == verdict, result.error
    wanted = {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}
    assert {name: found[name] for name in wanted} == wanted


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
@pytest.mark.parametrize(("module", "config", "expected"), CASES)
def test_case(module, config, expected, engine, write_spec):
    result = riata.check(write_spec(*completed(module, config)), engine=engine)
    assert_expected(result, facts(result), expected)
