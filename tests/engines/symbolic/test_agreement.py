"""The symbolic engine against the compiled one, on the `core` models and their mutants."""

import json
import shutil

import pytest
from programs import SUITES

from riata.api.models import loader
from riata.engines.common.options import Options
from riata.engines.explicit.run import run
from riata.engines.symbolic import solve

EXAMPLES = SUITES / "examples"
LENGTH = 4


def core(suite):
    file = EXAMPLES / f"{suite}.json"
    cases = json.loads(file.read_text(encoding="utf-8")) if file.exists() else []
    return [pytest.param(case, id=case["id"]) for case in cases if "core" in case["tags"]]


def model_of(case, scratch):
    folder = EXAMPLES / case["dir"]
    if edit := case.get("edit"):
        lines = (folder / edit["file"]).read_bytes().decode().split("\n")
        line, start = lines[edit["line"] - 1], edit["column"] - 1
        lines[edit["line"] - 1] = line[:start] + line[start:].replace(edit["old"], edit["new"], 1)
        for file in (*folder.glob("*.tla"), *folder.glob("*.cfg")):
            shutil.copyfile(file, scratch / file.name)
        (scratch / edit["file"]).write_bytes("\n".join(lines).encode())
        folder = scratch
    return loader(folder / case["spec"], config=folder / case["config"])()


def outcome(result):
    return result.verdict, len(result.trace.steps) if result.trace else None


@pytest.mark.parametrize("case", core("models") + core("mutants"))
def test_same_verdict_and_length(case, tmp_path):
    model = model_of(case, tmp_path)
    if not model.init:
        pytest.skip("it has only assumptions")
    options = Options("compiled", workers=1, length=LENGTH, on_print=lambda line: None)
    found, reference = solve(model, options).result, run(model, options)
    assert outcome(found) == outcome(reference), found.error
    assert "unconfirmed" not in [warning.code for warning in found.warnings]
