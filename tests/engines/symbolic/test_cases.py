"""The cases in `cases.txt`, and those of the explicit engines that a bounded search can decide.

A case is as in `engines/test_cases.py`, and may give keyword arguments for `riata.check`.
"""

import re
from pathlib import Path

import pytest
from engines.explicit import test_cases as explicit

import riata
from riata.core.values import show

CASES = [
    pytest.param(*case, id=name)
    for name, *case in re.findall(
        r"^\[case (.*?)\]\n(.*?)(?:^\[config\]\n(.*?))?(?:^\[options\]\n(.*?))?"
        r"^\[expect\]\n(.*?)(?=^\[case |\Z)",
        (Path(__file__).parent / "cases.txt").read_text(encoding="utf-8"),
        re.MULTILINE | re.DOTALL,
    )
]


def facts(result):
    causes = result.explanation.causes if result.explanation else ()
    return explicit.facts(result) | {
        "bound": str(result.bound),
        "steps": result.trace and str(len(result.trace.steps) - 1),
        "constants": ", ".join(f"{k} = {show(v)}" for k, v in sorted(result.constants.items())),
        "induction": result.induction,
        "further": str(len(result.further)),
        "causes": causes and causes[-1].atom,
        "notes": result.error and "; ".join(result.error.notes),
        "help": result.error and result.error.help,
    }


@pytest.mark.parametrize(("module", "config", "options", "expected"), CASES)
def test_case(module, config, options, expected, write_spec):
    spec = write_spec(f"{explicit.EXTENDS}, Apalache\n{module}", config or None)
    result = riata.check(spec, engine="symbolic", **eval(f"dict({options})"))
    explicit.assert_expected(result, facts(result), expected)


# This engine reduces by no symmetry or view. Thousands of nested calls at each step take too long.
SHARED = [
    c
    for c in explicit.CASES
    if not re.search("SYMMETRY|VIEW|12000|runaway", c.id + "".join(c.values))
]


@pytest.mark.parametrize(("module", "config", "expected"), SHARED)
def test_explicit_case_agrees_or_is_refused(module, config, expected, write_spec):
    spec = write_spec(*explicit.completed(module, config))
    found = riata.check(spec, engine="symbolic", length=5)
    if not (
        found.error and found.error.code in ("unsupported-symbolic", "unchecked-postcondition")
    ):
        reference = riata.check(spec, engine="interpreted", length=5)
        assert found.verdict == reference.verdict, found.error
        assert (found.error and found.error.code) == (reference.error and reference.error.code)
