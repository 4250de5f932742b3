"""Runs the specs in `cases/`.

A case is the body of module `Spec`, then any `[module Name]` and `[config]` parts. A comment
`\\* E: code: words` or `\\* W: code: words` marks the line of the expected error or of a warning.
Without an error, every assumption must hold, and `[expect]` lists facts about the model.
"""

import re
from pathlib import Path

import pytest
from frontend.elaborate.well_formed import assert_well_formed

from riata.core.diagnostics import RiataError
from riata.core.stack import DeepCall
from riata.core.values import show
from riata.frontend.elaborate import load
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host


def cases(folder):
    for path in sorted(folder.glob("*.txt")):
        _, *rest = re.split(r"^\[case (.*)\]\n", path.read_text(encoding="utf-8"), flags=re.M)
        for name, text in zip(rest[::2], rest[1::2], strict=True):
            yield pytest.param(text, id=f"{path.stem}: {name}")


def write(folder, text):
    """Writes the files of a case. Gives its marks, and the facts that it expects."""
    parts = ["module Spec", *re.split(r"^\[(module \w+|config|expect)\]\n", text, flags=re.M)]
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    expected = dict(line.split(": ", 1) for line in sections.pop("expect", "").splitlines() if line)
    files = {"Spec.cfg": sections.pop("config", "")}
    for heading, body in sections.items():
        name = heading.split()[1]
        files[f"{name}.tla"] = f"---- MODULE {name} ----\n{body}====\n"
    marks = []
    for file, content in files.items():
        (folder / file).write_text(content, encoding="utf-8")
        for number, line in enumerate(content.splitlines(), 1):
            if mark := re.search(r"\\\* ([EW]): ([\w-]+): (.*)", line):
                marks.append((mark[1], (mark[2], file, number), mark[3]))
    return marks, expected


def assert_marked(diagnostics, marks):
    found = [(each.code, Path(each.span.file).name, each.span.line) for each in diagnostics]
    assert sorted(found) == sorted(where for _, where, _ in marks), diagnostics
    for _, where, words in marks:
        each = diagnostics[found.index(where)]
        assert words in " ".join([each.message, each.help or "", *each.notes])


def reachable_states(evaluator):
    states = []

    def add(state, *_):
        if state not in states:
            states.append(state)
        return False

    evaluator.initial_states(add)
    for state in states:
        evaluator.successors(state, 1, add)
    return states


def facts(model, evaluator):
    states = reachable_states(evaluator) if model.init else []

    def text(chosen):
        return " ".join(sorted(",".join(map(show, state)) for state in chosen))

    return {
        "states": text(states),
        "variables": " ".join(variable.name for variable in model.variables),
        "instance variables": " ".join(v.name for v in model.instance_variables) or "none",
        "assumptions": ", ".join(named.name for named in model.assumptions),
        "fairness": " ; ".join(expr.span.text for expr in model.fairness),
        "next": model.next and model.next.span.text,
        **{
            f"{named.name} holds in": text(s for s in states if evaluator.holds(named.expr, s))
            for named in model.invariants
        },
    }


@pytest.mark.parametrize("text", list(cases(Path(__file__).parent / "cases")))
def test_case(text, tmp_path):
    marks, expected = write(tmp_path, text)
    loading = DeepCall(lambda: load(tmp_path / "Spec.tla"))
    if any(kind == "E" for kind, _, _ in marks):
        with pytest.raises(RiataError) as failure:
            loading.result()
        assert_marked([failure.value.diagnostic], marks)
        return
    model = loading.result()
    assert model.assumptions or expected or marks
    assert_marked([warning for warning in model.warnings if warning.span], marks)
    assert_well_formed(model)
    evaluator = Evaluator(model, Host())
    assert [a.expr.span.text for a in model.assumptions if not evaluator.holds(a.expr)] == []
    actual = facts(model, evaluator)
    assert {key: actual[key] for key in expected} == expected
