"""The wording, and the cells that are read, for each kind of failure."""

import re
from pathlib import Path

import pytest

CASES = re.findall(
    r"^\[case (.*?)\]\n(.*?)^\[config\]\n(.*?)^\[expect\]\n(.*?)(?=^\[case |\Z)",
    (Path(__file__).parent / "sentences.txt").read_text(encoding="utf-8"),
    re.DOTALL | re.MULTILINE,
)


def lines_of(found):
    reads = {(read.step, read.part.text) for cause in found.causes for read in cause.reads}
    cells = " ".join(f"{text}@{step}" for step, text in sorted(reads))
    return [found.summary, *found.notes, f"reads: {cells or 'nothing'}"]


@pytest.mark.parametrize(
    ("body", "config", "expected"), [case[1:] for case in CASES], ids=[case[0] for case in CASES]
)
def test_case(explain, body, config, expected):
    behaviour = "" if "SPECIFICATION" in config else "INIT Init\nNEXT Next\n"
    assert lines_of(explain(body, behaviour + config)) == expected.strip().splitlines()
