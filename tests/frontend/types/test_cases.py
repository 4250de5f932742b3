"""Runs the specs in `cases/`, which are written as those in `tests/elaborate/cases` are.

Here `[expect]` gives the types of names. A comment `\\* A: words` marks another line that the
error must show.
"""

import re
from pathlib import Path

import pytest
from frontend.elaborate.test_cases import assert_marked, cases, write

from riata.api.typechecking import typecheck


@pytest.mark.parametrize("text", list(cases(Path(__file__).parent / "cases")))
def test_case(text, tmp_path):
    marks, expected = write(tmp_path, text)
    assert marks or expected
    spec = tmp_path / "Spec.tla"
    types = typecheck(spec)
    error = types.result.error
    assert_marked([error] if error else list(types.result.warnings), marks)
    found = {**types.constants, **types.variables, **types.operators}
    assert {name: found.get(name) for name in expected} == expected
    for number, line in enumerate(spec.read_text(encoding="utf-8").splitlines(), 1):
        if mark := re.search(r"\\\* A: (.*)", line):
            assert any(note.startswith(f"{mark[1]}, from {spec}:{number}:") for note in error.notes)
